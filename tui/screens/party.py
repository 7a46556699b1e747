"""The party page: every character, and the sheet of the selected one."""

from collections.abc import Sequence
from functools import partial

from textual.app import ComposeResult

from tableside.saves.session.seat_controller import ActionCompleted
from tableside.tui.campaign_presenter import CampaignPresenter
from tableside.tui.key_bindings import KeyBinding
from tableside.tui.screens.base_page import build_command_bindings, build_import_export_bindings, guard_selection
from tableside.tui.screens.roster_page import RosterPage
from tableside.tui.widgets.styled_text import StyledRow, highlight_keys

_MAX_UNCOLLAPSED_FOES = 4
_EMPTY_TEXT = """Nobody is here yet.

|c| makes a character: blank, ready-made, random, copied from paper, or a quick NPC.
|<| imports one from a file."""


class PartyPage(RosterPage):
    def __init__(self, presenter: CampaignPresenter) -> None:
        super().__init__(presenter, _EMPTY_TEXT)
        self.roster.heading = (("Party", "bold"),)
        self.panels = (self.roster, self.card)
        self._is_collapsed = True
        """Whether the foes in the fight are omitted, if there are more than `_MAX_UNCOLLAPSED_FOES`."""

    def compose(self) -> ComposeResult:
        yield from self.panels

    def load_data(self) -> None:
        view = self.view
        ids = sorted(view.character_ids, key=lambda id: (not view.is_hero(id), view.is_foe(id)))
        foe_ids = set(filter(view.is_foe, view.order))
        if self._is_collapsed and _MAX_UNCOLLAPSED_FOES < len(foe_ids) < len(ids):
            ids = [id for id in ids if id not in foe_ids or id == self.position.character_id]
        omitted_count = len(view.character_ids) - len(ids)
        self.roster.legend = highlight_keys(f"|f| shows {omitted_count} more foes", "dim") if omitted_count else ()
        self.show_characters(ids)

    def _toggle_foes(self, _: str) -> None:
        self._is_collapsed ^= True
        self.reload_page()

    def draw_card(self, width: int, height: int) -> Sequence[StyledRow]:
        return self.draw_sheet(width, height, min_height=12)

    def displays_result(self, result: ActionCompleted) -> bool:
        return result.command_name == "rename"

    def list_bindings(self) -> Sequence[KeyBinding]:
        presenter = self.presenter
        bind_commands = partial(build_command_bindings, presenter)

        def bind_key(keys: str, help_text: str, command_name: str, footer_label: str = "") -> KeyBinding:
            return KeyBinding(
                keys, help_text, lambda _: presenter.run_command(command_name), footer_label, command_name
            )

        build_command_names = [definition.name for definition in self.view.game.commands if definition.topic == "build"]
        rename_binding = KeyBinding("m", "Rename", self._rename_selected, "rename", command_name="rename")
        return [
            *bind_commands("create"),
            KeyBinding(
                "enter", "Open the sheet in the Builder", lambda _: presenter.main_screen.show_page("builder"), "open"
            ),
            *guard_selection(presenter, bind_commands("check", other_names=("damage", "heal", "effect", "use"))),
            *bind_commands(other_names=("add", "start")),
            *guard_selection(presenter, [*bind_commands(other_names=("give", "take", "money")), rename_binding]),
            bind_key("X", "Award experience", "award", "award"),
            bind_key("j", "Bring into the fight", "join"),
            bind_key("D delete", "Delete; undo brings them back", "delete", "delete"),
            *guard_selection(presenter, bind_commands(other_names=build_command_names)),
            KeyBinding("f", "Show or fold a crowd of foes", self._toggle_foes),
            *build_import_export_bindings(presenter),
            *self.list_roster_bindings(),
        ]

    def _rename_selected(self, _: str) -> None:
        if character_id := self.roster.current_item:
            self.presenter.run_command("rename", answers={"target": character_id})
