"""A player's view of the table: the welcome, who plays whom, and the seat's alerts."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from tableside.rules.engine.prompts import Option
from tableside.rules.text import format_list
from tableside.rules.views.seat_view import SeatView
from tableside.tui.dialogs.base import CLOSE_BINDING, OPTION_NUMBER_KEYS, Dialog, Menu, Notice, OptionGrid
from tableside.tui.key_bindings import KeyBinding
from tableside.tui.widgets.list_panel import NAVIGATION_KEYS, clamp_index, get_key_offset
from tableside.tui.widgets.styled_text import StyledRow, flow_rows, highlight_keys, wrap_row, wrap_text
lazy from tableside.tui.dialogs.character_transfer import PasteCharacterDialog, open_character_export_menu

if TYPE_CHECKING:
    from tableside.tui.campaign_presenter import CampaignPresenter

_KEY_HINTS = highlight_keys("At the table, |;| chats, |J| shows who plays whom and |?| lists the keys.", "dim")


def _render_assignments(view: SeatView) -> list[StyledRow]:
    rows: list[StyledRow] = []
    for seat, names in view.table.list_assignments():
        role_text = {"gm": "is a GM", "spectator": "watches"}.get(seat.role)
        text = role_text or (f"plays {format_list(names, 'and')}" if names else "has no character yet")
        rows.append(((seat.name, "accent bold" if seat.id == view.seat.id else "bold"), (f" {text}.", "")))
    return rows


def open_welcome(presenter: CampaignPresenter) -> None:
    """Ask a player without a character to get one. Any other seat only reads who plays whom."""
    view = presenter.view
    title = f"Welcome to {view.name}, {view.seat.name}"
    if view.seat.role == "player" and not view.table.list_own_character_ids():
        presenter.main_screen.open_dialog(TableMenu(presenter, title))
    else:
        assignment_row = tuple(span for row in _render_assignments(view) for span in (*row, (" ", "")))
        presenter.main_screen.open_dialog(Notice([assignment_row, _KEY_HINTS], title))


def open_alert_menu(presenter: CampaignPresenter) -> None:
    position = presenter.position

    def toggle_setting(name: str) -> None:
        setattr(position, name, not getattr(position, name))
        open_alert_menu(presenter)

    options = [
        Option(name, label, "on" if getattr(position, name) else "off")
        for name, label in (("rings_bell", "Ring the bell"), ("sets_title", "Set the window title"))
    ]
    note = "For your turn, a question, a request or a whisper. Choose one to turn it on or off."
    presenter.main_screen.open_dialog(Menu("Alerts", options, toggle_setting, note))


class TableMenu(Dialog):
    """An unbound key closes the dialog and is passed to the page, so that it never blocks a player's input."""

    key_bindings = (KeyBinding("enter", "Choose", footer_label="choose"), CLOSE_BINDING)

    def __init__(self, presenter: CampaignPresenter, title: str = "The table") -> None:
        self.title, self._presenter, self._grid = title, presenter, OptionGrid()
        self._hero_ids: dict[str, None] = {}
        """The claimable heroes. One that another player picks stays listed, so that no number changes."""
        self._choices, self._own_ids = self._list_choices(), presenter.view.table.list_own_character_ids()
        self._cursor_index = self._header_height = 0

    def _list_choices(self) -> list[tuple[Option, Callable[[], None]]]:
        presenter, view = self._presenter, self._presenter.view
        choices: list[tuple[str, str, Callable[[], None]]] = []
        if view.seat.role == "player":
            if view.table.list_own_character_ids():
                choices.append(
                    ("Take a character home", "a file or a sheet", partial(open_character_export_menu, presenter))
                )
            else:
                self._hero_ids |= dict.fromkeys(view.table.list_claimable_ids())
                choices += [self._build_hero_choice(id) for id in self._hero_ids if view.has_character(id)]
            choices += [
                ("Build a character", "blank, ready-made or random", partial(presenter.run_command, "create")),
                ("Bring one in", "paste its file, for the GM to approve", self._open_paste_dialog),
            ]
        choices.append(("Alerts", "the bell and the window title", partial(open_alert_menu, presenter)))
        return [(Option(str(index), label, hint), run) for index, (label, hint, run) in enumerate(choices)]

    def _build_hero_choice(self, character_id: str) -> tuple[str, str, Callable[[], None]]:
        view = self._presenter.view
        name = view.get_name(character_id)
        if character_id not in view.table.list_claimable_ids():
            return name, "taken", partial(self._presenter.main_screen.show_error, f"{name} is taken. Pick another.")
        claim = partial(self._presenter.run_command, "claim", None, {"target": character_id}, skip_form=True)
        return f"Play {name}", view.describe_character(character_id), claim

    def _open_paste_dialog(self) -> None:
        self._presenter.main_screen.open_dialog(PasteCharacterDialog(self._presenter))

    def draw_rows(self, width: int, max_height: int) -> list[StyledRow]:
        view = self._presenter.view
        if (own_ids := view.table.list_own_character_ids()) != self._own_ids:
            self._own_ids, self._cursor_index = own_ids, 0
        self._choices = self._list_choices()
        self._cursor_index = min(self._cursor_index, len(self._choices) - 1)
        options = [option for option, _ in self._choices]
        rows = [*flow_rows(_render_assignments(view), width)[: max_height // 2], ()]
        if view.seat.role == "player" and not own_ids:
            rows += wrap_text("Pick a character, or make your own:", width, "bold")
        footer_rows = [(), *wrap_row(_KEY_HINTS, width), *self.render_error(width)]
        self._header_height, height = len(rows), max(1, min(len(options), max_height - len(rows) - len(footer_rows)))
        return [*rows, *self._grid.draw_rows(options, self._cursor_index, width, height), *footer_rows][:max_height]

    def _run_choice(self, index: int | None) -> None:
        if index is not None and index < len(self._choices):
            self._choices[index][1]()

    def handle_click(self, x: int, y: int) -> None:
        self._presenter.main_screen.run_guarded(
            lambda: self._run_choice(self._grid.find_index_at(x, y - self._header_height))
        )

    def handle_key(self, key: str) -> None:
        if key in NAVIGATION_KEYS:
            self._cursor_index = clamp_index(self._cursor_index + get_key_offset(key, 9), self._choices)
        elif key == "enter" or key in OPTION_NUMBER_KEYS:
            self._run_choice(self._cursor_index if key == "enter" else int(key) - 1)
        else:
            self.close()
            if key != "escape":
                self._presenter.main_screen.key_dispatcher.submit_key(key)
