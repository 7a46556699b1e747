"""The builder page: a character's sheet in its game's layout, for both creation and play."""

from collections.abc import Sequence
from functools import lru_cache, partial

from textual.app import ComposeResult
from textual.containers import Horizontal

from tableside.rules.engine.command import Command
from tableside.rules.engine.game_interface import Meter
from tableside.rules.engine.prompts import Option
from tableside.rules.errors import RuleError
from tableside.rules.serialization import replace
from tableside.rules.sheet.model import Budget, DerivedStat, Trait, TraitKey
from tableside.rules.views.sheet_layout import Group, Placement
from tableside.rules.views.sheet_view import SheetView, StepView
from tableside.saves.session.seat_controller import ActionCompleted
from tableside.tui.campaign_presenter import CampaignPresenter
from tableside.tui.dialogs.base import Menu, TextViewer
from tableside.tui.key_bindings import KeyBinding, LegendEntry
from tableside.tui.screens.base_page import (
    CampaignPage,
    build_command_bindings,
    build_import_export_bindings,
    build_navigation_binding,
    guard_selection,
)
from tableside.tui.screens.sheet_panels import SheetPanels
from tableside.tui.screens.trait_editor import TraitEditor
from tableside.tui.widgets import character_card
from tableside.tui.widgets.power_tree import ADD_KEY, STATUS_MARKERS
from tableside.tui.widgets.sheet_summary import render_budgets, render_problems
from tableside.tui.widgets.styled_text import StyledRow, render_pips

_EMPTY_TEXT = "Nobody to build yet.\n\n|c| makes a character."
_SHEET_COMMANDS = ("buy", "lock", "check", "set")
_SIZE_CLASSES = ((130, 40), (180, 50))
_DIGITS = "0 1 2 3 4 5 6 7 8 9"


@lru_cache(4)
def _list_search_options(placement: Placement) -> list[Option]:
    return [Option(key, trait.label, trait.section) for key, trait in placement.traits.items()]


class BuilderPage(CampaignPage):
    def __init__(self, presenter: CampaignPresenter) -> None:
        super().__init__(presenter)
        self._sheet = SheetPanels(presenter.game_style, self.position, lambda is_tree: self.set_class(is_tree, "-tree"))
        self.panels = self._sheet.panels
        self._size_class, self._visited_problem_key = 0, ""
        self._binding_cache: dict[object, Sequence[KeyBinding]] = {}

    def compose(self) -> ComposeResult:
        sheet = self._sheet
        yield sheet.bar
        yield sheet.grid
        yield Horizontal(sheet.index, sheet.tree, sheet.card, id="browser")
        yield Horizontal(sheet.detail, sheet.todo, id="details")

    def load_data(self) -> None:
        view, position, sheet = self.view, self.position, self._sheet
        self.controller.marked_ids, self._binding_cache = [], {}
        if not view.has_character(position.character_id):
            position.character_id = next(iter(view.character_ids), None)
        character_id = position.character_id
        validation = view.validate_sheet(character_id) if character_id else None
        self.set_class(not validation, "-empty")
        if not character_id or not validation:
            sheet.show_placeholder("These numbers are the GM's." if character_id else _EMPTY_TEXT)
            return
        sheet_view = SheetView(
            view, character_id, validation, self.presenter.game_style.load_layout(), self._size_class
        )
        is_just_locked = sheet_view.is_in_play and sheet.sheet_view and not sheet.sheet_view.is_in_play
        if is_just_locked or self.main_screen.page is not self:  # so that the next digit can still be a page
            sheet.is_cursor_active = not sheet_view.is_in_play
        sheet.show_sheet(sheet_view, can_add_rows="rule add" in view.commands)
        self.arrange_panels()

    def arrange_panels(self) -> None:
        width, height = self.main_screen.app.size
        self.set_class(width >= 110, "-wide")
        self.set_class(height >= 34, "-tall")
        self._sheet.has_todo = width >= 110
        size_class = sum(width >= min_width and height >= min_height for min_width, min_height in _SIZE_CLASSES)
        if size_class != self._size_class:
            self._size_class, self._sheet.sheet_view = size_class, None  # its tab indexes no longer apply
            self.reload_page()

    def redraw(self) -> None:
        if not self.main_screen.dialog:
            for panel in self.panels:
                panel.adjust_for_dialog(0, has_modal_dialog=False)
        self._sheet.redraw()

    def displays_result(self, result: ActionCompleted) -> bool:
        return result.command_name in ("buy", "create")

    def list_legend(self) -> Sequence[LegendEntry]:
        pips = self.presenter.game_style.pips
        return [
            LegendEntry(render_pips(2, 3, pips), "A rating, out of its cap"),
            LegendEntry((("5/6", "warn bold"),), "Points spent, out of those to spend"),
            LegendEntry((("✗", "bad bold"),), "This cell has a problem"),
            *(LegendEntry((marker,), f"A power that is {status}") for status, marker in STATUS_MARKERS.items()),
        ]

    @property
    def _sheet_view(self) -> SheetView:
        assert self._sheet.sheet_view
        return self._sheet.sheet_view

    @property
    def _editor(self) -> TraitEditor:
        return TraitEditor(self.presenter, self._sheet_view)

    # Editing

    def _step_trait(self, key: str) -> None:
        if isinstance(source := self._sheet.current_source, Trait):
            self._editor.step_trait(source, key)
        elif key != "left" and self._sheet.cursor_key.startswith("add:"):
            self._activate_cell(key)

    def _buy_maximum(self, _: str) -> None:
        if isinstance(trait := self._sheet.current_source, Trait) and trait.kind == "rating":
            self._editor.set_trait(trait, "max")

    def _activate_cell(self, key: str) -> None:
        sheet, sheet_view, source = self._sheet, self._sheet_view, self._sheet.current_source
        if sheet.cursor_key == ADD_KEY:
            self._add_power(key)
        elif isinstance(source, Group):
            keys = sheet_view.placement.group_keys[source]
            if all(map(sheet_view.placement.power_rows.__contains__, keys)):
                first_key = "" if source.selectors[0].endswith("*") else keys[0]
                sheet.select_location((sheet_view.placement.tab_indexes[keys[0]], first_key))
            else:
                self._editor.open_group_menu(sheet.current_label, source, self._select_added_trait)
        elif isinstance(source, Trait):
            if not (sheet_view.is_in_play and self._use_or_roll_trait(source)):
                self._editor.edit_trait(source, self._finish_input)
        elif isinstance(source, Meter) and "set" in self.view.commands:
            self._type_number("")
        elif not (isinstance(source, DerivedStat) and self._try_check(source.label)):
            self._show_breakdown(key)

    def _select_added_trait(self, key: str) -> None:
        """A power's own cell is in its tree, so the cursor stays on the list for the next one."""
        if key not in self._sheet_view.placement.power_rows:
            self._sheet.select_cell(key)

    def _use_or_roll_trait(self, trait: Trait) -> bool:
        """Use a known power, or roll a rating. Return False if `trait` is neither."""
        if trait.key in self._sheet_view.placement.power_rows:
            if is_known := trait.key in self._sheet_view.owned_keys:
                self.presenter.run_command("use", {"power": trait.label})
            return is_known
        return trait.kind == "rating" and not trait.is_checkbox and self._try_check(trait.label)

    def _try_check(self, label: str) -> bool:
        outcome = self.controller.run_command("check", {"trait": label})
        if is_rollable := not self.controller.last_error:
            self.presenter.show_outcome(outcome)
        self.controller.clear_error()
        return is_rollable

    def _roll_trait(self, _: str) -> None:
        source = self._sheet.current_source
        if not (isinstance(source, Trait | DerivedStat) and self._try_check(source.label)):
            self.presenter.run_command("check")

    def _type_number(self, digit: str) -> None:
        source, label = self._sheet.current_source, self._sheet.current_label
        if isinstance(source, Trait) or (isinstance(source, Meter) and "set" in self.view.commands):
            self._editor.type_number(source, label, digit, self._finish_input)
        else:
            remedy = "y shows how. After esc, digits change the page."
            raise RuleError(f"{label} is worked out from the rest of the sheet.", remedy, code="derived_value")

    def _finish_input(self, key: str) -> None:
        sheet, source = self._sheet, self._sheet.current_source
        if key == "escape":
            sheet.set_cursor_active(False)
        elif key == "n":
            self._go_to_next_step(key)
        elif key.endswith("tab"):
            sheet.jump_to_group(key)
        elif key != "enter":
            sheet.move_cursor(key)
        elif (
            isinstance(source, Trait) and source.kind == "rating" and self._sheet_view.sheet.creation_method != "built"
        ):
            sheet.move_cursor("down")  # a paper sheet is entered row by row

    def _cycle_companion(self, _: str) -> None:
        if companion := self._sheet.current_companion:
            self._editor.cycle_trait(companion[1])

    def _add_power(self, _: str) -> None:
        """Open the form of a new row, in the table and of the kinds of the power at or above the cursor."""
        key = self._sheet.nearest_power_key
        row, table_name = self._sheet_view.placement.power_rows[key], f"{TraitKey.parse(key).category}s"
        names = dict(zip(row.__struct_fields__, row.__struct_encode_fields__, strict=True))
        action = self.controller.build_action(Command("rule add", {"table": table_name}), ())
        answers = {f"row.{names[field]}": str(getattr(row, field)) for field in row.kind_fields[:1]}
        self._sheet.selects_new_power = True
        self.presenter.submit_action(replace(action, answers=answers))

    def _edit_power(self, _: str) -> None:
        category, name = TraitKey.parse(self._sheet.nearest_power_key)
        self.presenter.run_command("rule edit", {"row": f"{category}s.{name}"})

    def _lock_sheet(self, _: str) -> None:
        """Lock the sheet without a form, unless the command has a warning."""
        arguments = {"target": self.position.character_id or ""}
        self.presenter.submit_action(self.controller.build_action(Command("lock", arguments, skip_first_form=True), ()))

    # Navigation

    def _open_trait_search(self, _: str) -> None:
        def select_trait(key: str) -> None:
            self.main_screen.close_dialog()
            self._sheet.select_cell(key)

        self.open_dialog(Menu("Find a trait", _list_search_options(self._sheet_view.placement), select_trait))

    def _open_problem_menu(self, _: str) -> None:
        sheet_view = self._sheet_view
        problems = sheet_view.validation.problems

        def select_problem(index: str) -> None:
            self.main_screen.close_dialog()
            self._sheet.select_location(sheet_view.locate_problem(problems[int(index)]))

        if problems:
            options = [Option(str(index), problem.message) for index, problem in enumerate(problems)]
            self.open_dialog(Menu("Go to a problem", options, select_problem))
        else:
            self.main_screen.show_notice("The sheet has no problems.")

    def _go_to_next_step(self, _: str) -> None:
        """Go once to a problem of the current step, then to the next unfinished step, or else to any problem."""
        sheet_view, current = self._sheet_view, self._sheet.current_step
        steps: list[StepView] = sheet_view.steps
        start = steps.index(current) + 1 if current else 0
        location = sheet_view.locate_problem(current.problems[0]) if current and current.problems else None
        if location and location[1] not in (self._sheet.cursor_key, self._visited_problem_key):
            self._visited_problem_key = location[1]
            self._sheet.select_location(location)
        elif step := next((view for view in (*steps[start:], *steps[:start]) if not view.is_done), None):
            self._sheet.select_step(step)
        elif errors := sheet_view.validation.errors:
            self._sheet.select_location(sheet_view.locate_problem(errors[0]))
        else:
            self.main_screen.show_notice("Nothing is left to do.")

    def _switch_character(self, key: str) -> None:
        if self.position.character_id:
            index = self.view.character_ids.index(self.position.character_id) + (1 if key == "]" else -1)
            self.position.character_id = self.view.character_ids[index % len(self.view.character_ids)]
            self.reload_page()

    def _show_breakdown(self, _: str) -> None:
        sheet, validation = self._sheet, self._sheet_view.validation

        def render_rows(width: int) -> list[StyledRow]:
            blocks: list[Sequence[StyledRow]] = [
                [((sheet.current_label, "accent bold"),), *sheet.render_description(width)],
                render_problems(validation.problems, width),
                render_budgets(validation.budgets, min(width, 60)),
                character_card.render_breakdowns(self._sheet_view.stats, width),
            ]
            return [row for block in blocks if block for row in (*block, ())][:-1]

        self.open_dialog(TextViewer("Problems, and how the numbers add up", render_rows))

    # Keys

    def list_bindings(self) -> Sequence[KeyBinding]:
        sheet = self._sheet
        if not sheet.sheet_view:
            return build_command_bindings(self.presenter, "create")
        source, companion = sheet.current_source, sheet.current_companion
        is_rating = isinstance(source, Trait) and source.kind == "rating" and not source.is_checkbox
        is_rating = is_rating and sheet.cursor_key not in sheet.sheet_view.placement.power_rows
        takes_digits = sheet.is_cursor_active and (is_rating or isinstance(source, Meter | DerivedStat | Budget))
        state = (takes_digits, sheet.is_tree, companion[0].verb if companion else "")
        if state not in self._binding_cache:
            self._binding_cache[state] = self._build_bindings(*state)
        return self._binding_cache[state]

    def _build_bindings(self, takes_digits: bool, is_tree: bool, companion_verb: str) -> list[KeyBinding]:
        presenter, sheet, sheet_view = self.presenter, self._sheet, self._sheet_view
        is_locked, enter_label = sheet_view.sheet.is_locked, "roll/use" if sheet_view.is_in_play else "choose"
        enter_help = "Choose or type the value; in play, roll the trait or use the power"
        optional_bindings = {
            KeyBinding("f", "Show only the known powers, or all", sheet.toggle_filter, "filter"): is_tree,
            KeyBinding("+", "Add a power of your own", self._add_power, "add own", "rule add"): is_tree,
            KeyBinding("e", "Edit this power, or give it your own text", self._edit_power, "", "rule edit"): is_tree,
            KeyBinding("f", companion_verb.capitalize(), self._cycle_companion, companion_verb, "buy"): companion_verb,
        }
        bindings = [
            KeyBinding("left right space", "Refund or buy a step; space ticks", self._step_trait, "refund/buy", "buy"),
            KeyBinding("enter", enter_help, self._activate_cell, enter_label, "buy"),
            *(binding for binding, is_available in optional_bindings.items() if is_available),
            KeyBinding("tab shift+tab", "Next or last section", sheet.jump_to_group, "section"),
            KeyBinding("/", "Find a trait or a power", self._open_trait_search, "search", palette_name="find trait"),
            KeyBinding("l", "Lock: end creation", self._lock_sheet, "" if is_locked else "lock", "lock"),
            *([KeyBinding(_DIGITS, "Type the number", self._type_number, "type", "buy")] if takes_digits else []),
            KeyBinding(", .", "The tab before or after", sheet.switch_tab, "tab"),
            KeyBinding("n", "The next step of creation", self._go_to_next_step, palette_name="next step"),
            KeyBinding(
                "p",
                "Go to a problem",
                self._open_problem_menu,
                "" if is_locked else "problems",
                palette_name="problems",
            ),
            KeyBinding("r", "Roll this trait", self._roll_trait, "", "check"),
            KeyBinding("m", "Buy as much as is legal", self._buy_maximum, "max", command_name="buy"),
            KeyBinding("y", "Why? Every problem, and how the numbers add up", self._show_breakdown, "why"),
            KeyBinding("[ ]", "The character before or after", self._switch_character),
            KeyBinding("X", "Award experience", lambda _: presenter.run_command("award"), command_name="award"),
            build_navigation_binding(sheet.move_cursor),
            KeyBinding("shift+left shift+right", "The column to the left or right", sheet.move_cursor),
        ]

        def handle_key(binding: KeyBinding, key: str) -> None:
            sheet.set_cursor_active(True)
            if binding.handler:
                binding.handler(key)

        bindings = [binding._replace(handler=partial(handle_key, binding)) for binding in bindings]
        return [
            *(
                guard_selection(presenter, [each])[0] if each.command_name in _SHEET_COMMANDS else each
                for each in bindings
            ),
            KeyBinding(
                "escape", "Leave the cell, so that digits change the page", lambda _: sheet.set_cursor_active(False)
            ),
            *build_command_bindings(presenter, other_names=("create",)),
            *build_import_export_bindings(presenter),
        ]
