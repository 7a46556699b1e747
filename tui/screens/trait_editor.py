"""Turns the keys pressed on a sheet's cell into commands, through a menu or an input if they need one."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from tableside.rules.engine.game_interface import Meter
from tableside.rules.engine.prompts import Option
from tableside.rules.errors import RuleError
from tableside.rules.sheet.model import Trait, TraitKey
from tableside.rules.views.sheet_layout import Group
from tableside.rules.views.sheet_view import SheetView
from tableside.rules.views.trait_preview import compute_next_value, format_gear_numbers, list_stat_changes
from tableside.tui.campaign_presenter import CampaignPresenter
from tableside.tui.dialogs.base import Menu, TextInputDialog
from tableside.tui.dialogs.trait_input import NumberInput, PreviewMenu
from tableside.tui.widgets.styled_text import StyledRow, wrap_row
from tableside.tui.widgets.trait_card import render_changes, render_quote


class TraitEditor:
    def __init__(self, presenter: CampaignPresenter, sheet_view: SheetView) -> None:
        self._presenter, self._main_screen = presenter, presenter.main_screen
        self._sheet_view, self._sheet = sheet_view, sheet_view.sheet

    def set_trait(self, trait: Trait, value: str) -> None:
        answers = {"target": self._sheet_view.character_id, "trait": trait.key, "value": value}
        self._presenter.run_command("buy", answers=answers, skip_form=True)

    def step_trait(self, trait: Trait, key: str) -> None:
        """Buy or refund one step. "space" buys, or at the maximum refunds."""
        is_at_maximum = trait.kind == "rating" and self._sheet[trait.key] >= trait.maximum
        direction = -1 if key == "left" or (key == "space" and is_at_maximum) else 1
        if (new_value := compute_next_value(self._sheet, trait, direction)) is not None:
            self.set_trait(trait, new_value if isinstance(new_value, str) else f"={new_value}")
        elif trait.kind == "rating" and trait.minimum:
            raise RuleError(f"{trait.label} is at least {trait.minimum}.", code="trait_at_minimum")
        elif trait.kind != "rating" and direction > 0:
            self.edit_trait(trait)

    def cycle_trait(self, trait: Trait) -> None:
        """Buy one step if that is legal, or else refund them all."""
        rating = self._sheet[trait.key]
        quote = self._sheet_view.view.quote_purchase(self._sheet_view.validation, trait, rating + 1)
        self.set_trait(trait, "0" if rating and quote.objections else str(rating + 1))

    def _submit_text(self, trait: Trait, text: str) -> None:
        if text.strip() == self._get_text(trait):
            self._main_screen.close_dialog()
        else:
            self.set_trait(trait, f"={text.strip()}" if trait.minimum < 0 else text)

    def _get_text(self, trait: Trait) -> str:
        return str(self._sheet[trait.key]) if trait.kind == "rating" else self._sheet.choices.get(trait.key, "")

    def edit_trait(self, trait: Trait, on_finish: Callable[[str], None] = lambda key: None) -> None:
        def submit_text(text: str) -> None:
            self._submit_text(trait, text)
            if not self._main_screen.has_modal_dialog:
                on_finish("enter")

        def open_input() -> None:
            note = trait.note if trait.kind != "rating" else f"From {trait.minimum} to {trait.maximum}."
            self._main_screen.open_dialog(TextInputDialog(trait.label, submit_text, self._get_text(trait), note))

        if trait.kind == "text" and trait.options:
            options = [*(Option(name, name) for name in trait.options), Option("", "Your own words")]
            self._main_screen.open_dialog(
                Menu(trait.label, options, lambda name: submit_text(name) if name else open_input(), trait.note)
            )
        elif trait.kind == "choice":
            options = [
                Option(name, name or "none", format_gear_numbers(self._sheet_view, name)) for name in trait.options
            ]
            self._main_screen.open_dialog(
                PreviewMenu(
                    trait.label, options, submit_text, lambda name, width: self._render_preview(trait, name, width)
                )
            )
        elif trait.is_checkbox or (trait.key in self._sheet_view.placement.power_rows and not self._sheet[trait.key]):
            self.step_trait(trait, "space")
        else:
            open_input()

    def type_number(self, source: Trait | Meter, label: str, digit: str, on_finish: Callable[[str], None]) -> None:
        """Open an input that holds `digit`. `on_finish` takes the key that closed it."""

        def submit_number(text: str, key: str) -> None:
            if key == "escape":
                self._main_screen.close_dialog()
            elif isinstance(source, Trait):
                self._submit_text(source, text)
            else:
                answers = {"target": self._sheet_view.character_id, "meter": source.key, "value": text}
                self._presenter.run_command("set", answers=answers, skip_form=True)
            if not self._main_screen.has_modal_dialog:
                on_finish(key)

        def render_preview(text: str, width: int) -> Sequence[StyledRow]:
            if isinstance(source, Trait) and text.isdecimal() and len(text) < 6:
                with suppress(RuleError):
                    return self._render_preview(source, int(text), width, has_note=False)
            return ()

        self._main_screen.open_dialog(NumberInput(label, digit, submit_number, render_preview))

    def open_group_menu(self, title: str, group: Group, on_select: Callable[[str], None]) -> None:
        """Offer the unowned traits of a list. `on_select` takes the key of the chosen one before it is bought."""
        sheet_view = self._sheet_view
        keys = [key for key in sheet_view.placement.group_keys[group] if key not in sheet_view.owned_keys]
        traits = {key: trait for key in keys if (trait := sheet_view.traits.get(key)) and trait.kind == "rating"}

        def format_hint(trait: Trait) -> str:
            return "  ".join(filter(None, [format_gear_numbers(sheet_view, trait.label), trait.annotation]))

        def buy_trait(key: str) -> None:
            self._main_screen.close_dialog()
            on_select(key)
            self.step_trait(traits[key], "right")

        options = [Option(key, trait.label, format_hint(trait)) for key, trait in traits.items()]
        self._main_screen.open_dialog(
            PreviewMenu(
                title, options, buy_trait, lambda key, width: self._render_preview(traits[key], traits[key].step, width)
            )
        )

    def _render_preview(self, trait: Trait, value: int | str, width: int, has_note: bool = True) -> list[StyledRow]:
        """Render the price of setting `trait` to `value`, the stats that would change, and the resulting note."""
        sheet_view = self._sheet_view
        quote = sheet_view.view.quote_purchase(sheet_view.validation, trait, value)
        changes = render_changes(list_stat_changes(sheet_view, trait, quote), width)
        name = value if isinstance(value, str) else TraitKey.parse(trait.key).name
        is_listed = changes and format_gear_numbers(sheet_view, name)
        note = quote.validation.traits.get(trait.key, trait).note if has_note and not is_listed else ""
        row = (*render_quote("", quote), (note, "dim"))
        return [*(wrap_row(row, width) if any(text for text, _ in row) else ()), *changes]
