"""The key bindings of every page."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from tableside.rules.engine.default_seats import AUDIENCE
from tableside.rules.engine.prompts import Option
from tableside.tui import preferences
from tableside.tui.campaign_presenter import CampaignPresenter
from tableside.tui.dialogs.base import Menu
from tableside.tui.key_bindings import KeyBinding
from tableside.tui.screens.base_page import build_command_bindings
from tableside.tui.screens.page_router import get_pages_by_key
lazy from tableside.tui.dialogs.command_bar import CommandBar
lazy from tableside.tui.dialogs.help_dialog import HelpDialog
lazy from tableside.tui.dialogs.line_editor import EDITING_BINDINGS
lazy from tableside.tui.dialogs.seat_list import SeatList
lazy from tableside.tui.dialogs.table_menu import TableMenu
lazy from tableside.tui.screens.palette_sources import build_palette

if TYPE_CHECKING:
    from tableside.tui.screens.main_screen import MainScreen

_MULTI_CHARACTER_KEYS = ("[ ]", "space escape")
"""The bindings that switch or mark characters, which a single character file lacks."""
_bind = partial(KeyBinding, group="Everywhere")


def is_binding_available(binding: KeyBinding, presenter: CampaignPresenter | None) -> bool:
    if presenter and presenter.controller.character_path and binding.keys in _MULTI_CHARACTER_KEYS:
        return False
    return not binding.command_name or (presenter is not None and binding.command_name in presenter.view.commands)


def build_global_bindings(main_screen: MainScreen) -> list[KeyBinding]:
    """The last three that have a footer label stay in the footer at any width."""
    presenter, open_dialog = main_screen.presenter, main_screen.open_dialog
    suspend_help = "" if main_screen.is_remote else "Suspend the app; fg in the shell resumes it"
    return [
        *(_build_campaign_bindings(presenter) if presenter else ()),
        _bind("~", "Choose a theme", lambda _: open_dialog(_build_theme_menu(main_screen)), palette_name="theme"),
        _bind("ctrl+z", suspend_help, lambda _: suspend_app(main_screen)),
        *(
            []
            if presenter
            else [_bind("q ctrl+q", "Quit", lambda _: main_screen.app.exit(), "quit", palette_name="quit")]
        ),
        _bind(
            "x ctrl+p",
            "Find any command, character, power or rule",
            lambda _: open_dialog(build_palette(main_screen)),
            "find" if presenter else "",
        ),
        _bind(
            "? f1", "This help; f1 also works in a form", lambda _: open_help(main_screen), "help", palette_name="help"
        ),
    ]


def _build_campaign_bindings(presenter: CampaignPresenter) -> list[KeyBinding]:
    main_screen, controller, pages_by_key = presenter.main_screen, presenter.controller, get_pages_by_key(presenter)
    is_gm, is_campaign, open_dialog = presenter.view.seat.is_gm, not controller.character_path, main_screen.open_dialog
    leave_label = "Back to the campaigns" if main_screen.has_campaign_list else "Quit"
    on_leave = partial(main_screen.open_session, None) if main_screen.has_campaign_list else main_screen.app.exit
    page_titles = ", ".join(name.capitalize() for name in pages_by_key.values())
    waiting_binding = _bind(
        "@", "Open a question that is waiting", lambda _: presenter.show_outcome(controller.open_waiting_prompt())
    )
    return [
        _bind(" ".join(pages_by_key), page_titles, lambda key: main_screen.show_page(pages_by_key[key])),
        _bind(":", "Type a command, such as: damage b1 2d6", lambda _: open_dialog(CommandBar(presenter)), "command"),
        *build_command_bindings(presenter, "undo", other_names=("redo", "roll", "note", "rest")),
        *([_bind("!", "Force what was just refused")] if is_gm else []),
        *(_build_table_bindings(presenter) if is_campaign and presenter.view.seat.id != AUDIENCE.id else ()),
        _bind("ctrl+c", "", lambda _: main_screen.show_notice("q leaves. Everything is saved.")),
        *([waiting_binding] if is_campaign else []),
        _bind("q", f"{leave_label}; all is saved", lambda _: _confirm_leave(presenter, on_leave), palette_name="quit"),
    ]


def _build_table_bindings(presenter: CampaignPresenter) -> list[KeyBinding]:
    bind, open_dialog = partial(KeyBinding, group="The table"), presenter.main_screen.open_dialog
    if presenter.view.seat.is_gm:
        table_binding = bind(
            "J", "Host the table over SSH; invite; who is on", lambda _: open_dialog(SeatList(presenter))
        )
        accept_help = "Approve the request under the header"
    else:
        table_binding = bind(
            "J", "Who plays whom; pick a character; alerts", lambda _: open_dialog(TableMenu(presenter))
        )
        accept_help = "Make the roll that the GM asks for"
    return [
        table_binding._replace(palette_name="players"),
        bind(";", "Chat with everyone, or whisper to a seat", lambda _: presenter.open_chat(), palette_name="chat"),
        bind("ctrl+y", accept_help, lambda _: presenter.answer_request(is_accepted=True), command_name="deny"),
        bind("ctrl+n", "Decline it", lambda _: presenter.answer_request(is_accepted=False), command_name="deny"),
    ]


def _confirm_leave(presenter: CampaignPresenter, on_leave: Callable[[], None]) -> None:
    main_screen, launcher = presenter.main_screen, presenter.server_launcher

    def handle_answer(answer: str) -> None:
        main_screen.close_dialog()
        if answer == "leave":
            main_screen.confirm_leave(on_leave)

    if launcher and launcher.is_running and not launcher.is_stopping:
        options = [Option("stay", "Stay"), Option("leave", "Leave", "everything is saved")]
        main_screen.open_dialog(Menu("Leaving closes the table for everyone", options, handle_answer))
    else:
        main_screen.confirm_leave(on_leave)


def open_help(main_screen: MainScreen) -> None:
    """Show the help for the open dialog, which then reopens, or else for the page."""
    if dialog := main_screen.dialog:
        help_dialog = HelpDialog("This dialog", [*dialog.key_bindings, *EDITING_BINDINGS], (), dialog)
        main_screen.open_dialog(help_dialog)
        help_dialog.close = partial(main_screen.open_dialog, dialog)
    else:
        bindings = [*main_screen.key_dispatcher.list_bindings(), *EDITING_BINDINGS]
        main_screen.open_dialog(HelpDialog("This page", bindings, main_screen.page.list_legend()))


def suspend_app(main_screen: MainScreen) -> None:
    if main_screen.is_remote:  # there is no shell that could resume the process
        main_screen.show_error("A remote seat cannot be suspended. q leaves, and u undoes.", is_warning=True)
    elif main_screen.file_tasks.active_description:  # a stopped process would keep its lock on the file
        main_screen.show_error("A file is being read or written. Try again in a moment.", is_warning=True)
    else:
        main_screen.app.action_suspend_process()


def _build_theme_menu(main_screen: MainScreen) -> Menu:
    def select_theme(theme: str) -> None:
        main_screen.close_dialog()
        main_screen.apply_theme(theme)
        if not main_screen.is_remote:
            preferences.save_theme(theme)

    return Menu("Theme", [Option(name, name) for name in preferences.THEMES], select_theme)
