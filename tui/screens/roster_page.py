"""The base of the party and combat pages: a character list with a cursor and marks, and a card."""

from collections.abc import Sequence

from tableside.tui.campaign_presenter import CampaignPresenter
from tableside.tui.dialogs.base import TextViewer
from tableside.tui.key_bindings import KeyBinding, LegendEntry
from tableside.tui.screens.base_page import (
    CampaignPage,
    build_command_bindings,
    build_navigation_binding,
    guard_selection,
)
from tableside.tui.widgets import character_card
from tableside.tui.widgets.panel import Panel
from tableside.tui.widgets.roster import Roster
from tableside.tui.widgets.styled_text import StyledRow, highlight_keys
lazy from tableside.tui.widgets.sheet_summary import render_legality, render_summary


class RosterPage(CampaignPage):
    def __init__(self, presenter: CampaignPresenter, empty_text: str) -> None:
        super().__init__(presenter)
        self.roster = Roster(
            lambda character_id: self.view.get_character(character_id),
            self._render_marked_prefix,
            presenter.game_style,
            self._handle_cursor_move,
            empty_text,
        )
        self.card = Panel(self.draw_card, "card")

    def show_characters(self, character_ids: Sequence[str]) -> None:
        self.set_class(not character_ids, "-empty")
        self.roster.set_items(
            character_ids, is_preferred=lambda character_id: character_id == self.position.character_id
        )
        self.position.character_id = self.roster.current_item or self.position.character_id

    def render_prefix(self, character_id: str) -> StyledRow:
        """Return the spans that precede the character's name."""
        return ()

    def _render_marked_prefix(self, character_id: str) -> StyledRow:
        marker = "✓" if character_id in self.controller.marked_ids else " "
        return (*self.render_prefix(character_id), (marker, "good bold"))

    def draw_card(self, width: int, height: int) -> Sequence[StyledRow]:
        return self._draw_stats(width, height)

    def _draw_stats(self, width: int, height: int) -> Sequence[StyledRow]:
        return character_card.render_card(
            self.card, self.view, self.roster.current_item, self.presenter.game_style, width, height
        )

    def draw_sheet(self, width: int, height: int, min_height: int) -> Sequence[StyledRow]:
        """Draw the card, which may use at least `min_height` rows, followed by the sheet summary."""
        character_id = self.roster.current_item
        validation = self.view.validate_sheet(character_id) if character_id else None
        if not character_id or not validation:
            return self._draw_stats(width, height)
        items = self.view.get_belongings(character_id).list_labels()
        summary = render_summary(self.view, character_id, validation, items, width)
        rows = [*self._draw_stats(width, max(min_height, height - len(summary) - 1))]
        rows += [(), *summary] if summary else []
        self.card.footer_text = render_legality(validation)
        return rows if len(rows) <= height else [*rows[: height - 1], highlight_keys("… |2| opens the sheet", "dim")]

    def _handle_cursor_move(self) -> None:
        self.position.character_id = self.roster.current_item
        self.roster.redraw()
        self.card.redraw()

    def _toggle_mark(self, key: str) -> None:
        character_id, marked_ids = self.roster.current_item, self.controller.marked_ids
        if key == "escape" or character_id is None:
            marked_ids.clear()
        elif character_id in marked_ids:
            marked_ids.remove(character_id)
        else:
            marked_ids.append(character_id)
        self.roster.move_cursor(key == "space")

    def _show_breakdown(self, _: str) -> None:
        if not (character_id := self.roster.current_item):
            return
        stats, effects = self.view.list_card_stats(character_id), self.view.get_character(character_id).effects

        def render_rows(width: int) -> list[StyledRow]:
            return character_card.render_effects(effects, width) + character_card.render_breakdowns(stats, width)

        if stats or effects:
            self.open_dialog(TextViewer(f"{self.view.get_name(character_id)}: how the numbers add up", render_rows))

    def list_legend(self) -> Sequence[LegendEntry]:
        marks = character_card.SIDE_MARKS
        return [
            LegendEntry((marks["party"],), "On the party's side"),
            LegendEntry((marks["foes"],), "A foe"),
            LegendEntry((("◆ ◇", "accent"),), "Actions left and spent"),
            *(LegendEntry(((mark, "accent"),), text) for mark, text in self.presenter.game_style.glossary.items()),
            LegendEntry((("✓", "good"),), "Marked with space, for the next command"),
            LegendEntry((("✎", "accent"),), "The GM's private note"),
            LegendEntry((("b2", "dim"),), "Short for Bandit 2 in a typed command; the start of a name also works"),
        ]

    def list_roster_bindings(self) -> Sequence[KeyBinding]:
        command_names = ("set", "clear", "spend", "consume", "dice", "orders", "hide", "reveal", "keep", "memo")
        return [
            *guard_selection(self.presenter, build_command_bindings(self.presenter, other_names=command_names)),
            KeyBinding(
                "y", "Why? How this character's numbers add up", self._show_breakdown, group="The selected character"
            ),
            KeyBinding("space escape", "Mark several for one command; esc unmarks all", self._toggle_mark, "", "check"),
            build_navigation_binding(self.roster.handle_navigation_key),
        ]
