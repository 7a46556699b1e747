"""Base classes and shared key bindings of the pages."""

from collections.abc import Callable, Sequence
from functools import partial

from textual.widget import Widget

from tableside.rules.engine.command import CommandDefinition
from tableside.rules.views.seat_view import SeatView
from tableside.saves.session.seat_controller import ActionCompleted
from tableside.tui.campaign_presenter import CampaignPresenter
from tableside.tui.key_bindings import KeyBinding, LegendEntry
from tableside.tui.widgets.list_panel import NAVIGATION_KEYS
from tableside.tui.widgets.panel import Panel
lazy from tableside.tui.dialogs.character_transfer import PasteCharacterDialog, open_character_export_menu
lazy from tableside.tui.dialogs.import_export import ask_import_path, open_export_menu

_FOOTER_LABELS = {"check": "roll", "roll": "dice", "use": "power", "create": "new"}
_COMMANDS_BY_GROUP = {
    "Taking a turn": "attack use consume check next auto",
    "Health and effects": "damage heal effect clear spend set",
    "Setting up a fight": "start end add create encounter copy remove",
    "Turn order": "init delay resume go",
    "The selected character": "dice orders hide reveal keep memo give take money",
    "Everywhere": "roll note rest undo redo",
}
_GROUPS_BY_COMMAND = {name: group for group, names in _COMMANDS_BY_GROUP.items() for name in names.split()}
_MIN_WIDE_WIDTH = 160
LOG_LEGEND = (
    LegendEntry((("▸ ▾", "accent"),), "A log line with its dice folded away, or shown; click to switch"),
    LegendEntry((("↶", "accent"),), "A log entry that was undone"),
)


class Page(Widget, inherit_css=False):
    """Creates its panels in `__init__`, so that it can handle keys before Textual has mounted it."""

    panels: Sequence[Panel] = ()

    def list_bindings(self) -> Sequence[KeyBinding]:
        return ()

    def list_legend(self) -> Sequence[LegendEntry]:
        """Return the marks that the page draws, with their meanings, for the help."""
        return ()

    def select_item(self, item_id: str) -> None:
        """Move the cursor to `item_id`, which the command palette chose. The page is reloaded afterwards."""

    def load_data(self) -> None:
        """Reload the displayed data from the current view."""

    def reload_page(self) -> None:
        self.load_data()
        self.redraw()

    def redraw(self) -> None:
        for panel in self.panels:
            panel.redraw()

    def set_covered_height(self, row_count: int) -> None:
        """Adapt to a dialog that covers the bottom `row_count` rows."""

    def displays_result(self, result: ActionCompleted) -> bool:
        """Return whether the page already shows `result`, so that no notice is needed."""
        return False


class CampaignPage(Page):
    def __init__(self, presenter: CampaignPresenter) -> None:
        super().__init__()
        self.presenter, self.main_screen, self.controller = presenter, presenter.main_screen, presenter.controller
        self.position, self.open_dialog = presenter.position, self.main_screen.open_dialog
        self._layout_screen_size = (0, 0)

    @property
    def view(self) -> SeatView:
        return self.presenter.view

    @property
    def is_wide(self) -> bool:
        """Whether the terminal fits a second full-width column."""
        return self.main_screen.app.size.width >= _MIN_WIDE_WIDTH

    def select_item(self, item_id: str) -> None:
        """By default, `item_id` is a character's id."""
        self.position.character_id = item_id

    def arrange_panels(self) -> None:
        """Size the panels for the current terminal."""

    def set_covered_height(self, row_count: int) -> None:
        # Textual sends no Resize to a page, which is invisible under its panels.
        if self.main_screen.app.size != self._layout_screen_size:
            self._layout_screen_size = self.main_screen.app.size
            self.arrange_panels()
        for panel in self.panels:
            if panel.adjust_for_dialog(row_count, self.main_screen.has_modal_dialog):
                panel.redraw()

    def redraw(self) -> None:
        if not self.main_screen.dialog:  # avoids drawing each panel twice after a form closes
            for panel in self.panels:
                panel.adjust_for_dialog(0, has_modal_dialog=False)
        super().redraw()


def build_navigation_binding(handler: Callable[[str], object], footer_label: str = "") -> KeyBinding:
    return KeyBinding(
        " ".join(NAVIGATION_KEYS), "Move the cursor; so do j and k, unless listed here", handler, footer_label
    )


def guard_selection(presenter: CampaignPresenter, bindings: Sequence[KeyBinding]) -> list[KeyBinding]:
    """Make `bindings`, which act on the selection, reject characters that the seat does not control."""

    def handle_key(binding: KeyBinding, key: str) -> None:
        presenter.controller.require_focus_control()
        if binding.handler:
            binding.handler(key)

    return [binding._replace(handler=partial(handle_key, binding)) for binding in bindings]


def build_command_bindings(
    presenter: CampaignPresenter, *footer_names: str, other_names: Sequence[str] = ()
) -> list[KeyBinding]:
    """Return the bindings of the named commands. A command has the same key on every page and in every game."""

    def build_binding(definition: CommandDefinition) -> KeyBinding:
        name = definition.name
        footer_label = _FOOTER_LABELS.get(name, name) if name in footer_names else ""
        group = "This game" if definition in presenter.view.game.commands else _GROUPS_BY_COMMAND.get(name, "")
        return KeyBinding(
            definition.key, definition.help, lambda _: presenter.run_command(name), footer_label, group=group
        )

    commands, names = presenter.view.commands, (*footer_names, *other_names)
    # Every key lists the bindings twice: to dispatch it, and for the footer.
    cached_commands, bindings = presenter.binding_cache.get((footer_names, names), (None, []))
    if cached_commands is not commands:
        bindings = [build_binding(commands[name]) for name in names if name in commands and commands[name].key]
        presenter.binding_cache[footer_names, names] = commands, bindings
    return list(bindings)


def _build_transfer_bindings(presenter: CampaignPresenter) -> list[KeyBinding]:
    """Return the export and import of a seat that has only its own terminal."""
    export_binding = KeyBinding(">", "Take a character home", lambda _: open_character_export_menu(presenter), "export")
    import_binding = KeyBinding(
        "<", "Bring a character in", lambda _: presenter.main_screen.open_dialog(PasteCharacterDialog(presenter))
    )
    return [] if presenter.view.seat.role == "spectator" else [export_binding, import_binding]


def build_import_export_bindings(presenter: CampaignPresenter) -> list[KeyBinding]:
    if not presenter.controller.has_file_access:
        return _build_transfer_bindings(presenter)
    if presenter.controller.character_path:
        export_subject, import_subject = "the sheet, or its house rules", "a pack, or another version of the sheet"
    else:
        export_subject, import_subject = "a character, a recap, a pack or the campaign", "a character, a pack or a map"
    return [
        KeyBinding(
            ">", f"Export {export_subject}", lambda _: open_export_menu(presenter), "export", palette_name="export"
        ),
        KeyBinding(
            "<", f"Import {import_subject}", lambda _: ask_import_path(presenter), "import", palette_name="import"
        ),
    ]
