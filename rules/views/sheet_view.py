"""One character's sheet, arranged by a game's layout: its tabs, their cells, and the steps of creation."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from tableside.rules.engine.game_interface import Meter
from tableside.rules.serialization import replace
from tableside.rules.sheet.model import Budget, DerivedStat, Problem, Trait
from tableside.rules.sheet.validation import ValidationResult
from tableside.rules.views.seat_view import SeatView
from tableside.rules.views.sheet_layout import Box, Group, SheetLayout, Step, place_traits
from tableside.rules.views.sheet_summary import list_distinct_stats

type SheetValue = DerivedStat | Meter | Budget

_MAX_INSPECTED_TRAITS = 64


class Cell(NamedTuple):
    key: str
    """A trait key, the selector of a value, or "add:" and a title."""
    label: str
    source: Trait | SheetValue | Group
    """A `Group` stands for the cell that adds one of its unowned traits."""


class GroupView(NamedTuple):
    group: Group
    cells: Sequence[Cell]


class BoxView(NamedTuple):
    box: Box
    groups: Sequence[GroupView]


class StepView(NamedTuple):
    step: Step
    budgets: Sequence[Budget]
    problems: Sequence[Problem]
    is_done: bool


def _get_entry_key(cells: Sequence[Cell]) -> str:
    """Return the cell at which to start filling a group: the one that adds to a list, or else the first."""
    return cells[-1 if isinstance(cells[-1].source, Group) else 0].key


class SheetView:
    def __init__(
        self, view: SeatView, character_id: str, validation: ValidationResult, layout: SheetLayout, size_class: int = 0
    ) -> None:
        self.view, self.character_id, self.validation, self.layout = view, character_id, validation, layout
        self.sheet, self.traits = validation.sheet, validation.traits
        self.placement = place_traits(layout, view.rulebook, self.sheet, self.traits, size_class)
        self.tabs = self.placement.tabs
        self.is_in_play = self.sheet.is_locked and self.sheet.creation_method != "quick"
        self.budgets = {budget.name: budget for budget in validation.budgets}
        self.owned_keys = self.sheet.ratings.keys() | self.sheet.choices.keys()
        self.owned_keys.update([trait.key for trait in self.traits.values() if trait.is_granted])

    @cached_property
    def stats(self) -> Sequence[DerivedStat]:
        return self.view.list_derived_stats(self.validation)

    @cached_property
    def _values(self) -> dict[str, SheetValue]:
        meters = self.view.get_character(self.character_id).meters
        labels = {meter.label for meter in meters}
        return {
            **{f"meter:{meter.key}": meter for meter in meters},
            **{
                f"stat:{stat.label}": stat
                for stat in list_distinct_stats(self.stats, meters)
                if stat.label not in labels
            },
            **{f"budget:{name}": budget for name, budget in self.budgets.items()},
        }

    @cached_property
    def unplaced_budgets(self) -> list[Budget]:
        """The budgets that no box, group or tree displays."""
        names = {name for _, box, group in self.placement.iterate_groups() for name in (*box.budgets, *group.budgets)}
        names.update(name for tab in self.tabs if tab.tree for name in tab.tree.budgets)
        return [
            budget
            for name, budget in self.budgets.items()
            if name not in names and f"budget:{name}" not in self.placement.selectors
        ]

    def list_budgets(self, names: Sequence[str]) -> list[Budget]:
        """Return those of the budgets `names` that apply to the sheet, renamed by the layout's labels."""
        labels = self.layout.labels
        return [
            replace(self.budgets[name], name=labels.get(f"budget:{name}", name))
            for name in names
            if name in self.budgets
        ]

    def _list_unplaced_values(self, prefix: str) -> list[str]:
        if prefix == "budget:":
            return [prefix + budget.name for budget in self.unplaced_budgets]
        traits = [self.traits[key] for key in self.sheet.ratings if key in self.traits]
        shown = {(trait.label, str(self.sheet[trait.key])) for trait in traits}
        shown.update((trait.final_stat.label, trait.final_stat.text) for trait in traits if trait.final_stat)
        return [
            key
            for key, value in self._values.items()
            if key.startswith(prefix)
            and key not in self.placement.selectors
            and not (isinstance(value, Meter) and not value.is_drawn)
            and not (isinstance(value, DerivedStat) and (value.label, value.text) in shown)
        ]

    def _iterate_cells(self, box: Box, group: Group, pinned_key: str) -> Iterator[Cell]:
        labels, keys, power_rows = self.layout.labels, self.placement.group_keys[group], self.placement.power_rows
        has_unowned = False
        if box.is_list or (keys and keys[0] in power_rows):
            shown_keys = self.owned_keys | self.placement.unrated_keys | {pinned_key}
            unowned = (self.traits[key] for key in reversed(keys) if key not in shown_keys)
            has_unowned = any(
                not (self.is_in_play and trait.is_creation_only) for trait in islice(unowned, _MAX_INSPECTED_TRAITS)
            )
            keys = list(filter(shown_keys.__contains__, keys))
            has_unowned &= box.is_list or bool(keys) or not self.is_in_play  # the tree is there for the first one
        for key in keys:
            if trait := self.traits.get(key):
                yield Cell(key, labels.get(key, trait.label), trait)
                continue
            for selector in self._list_unplaced_values(key[:-1]) if key.endswith("*") else [key]:
                if value := self._values.get(selector):
                    label = value.name if isinstance(value, Budget) else getattr(value, "full_label", value.label)
                    if label := labels.get(selector, label):
                        yield Cell(selector, label, value)
        if has_unowned:
            yield Cell(f"add:{box.title} {group.title}", group.title or box.title, group)

    def list_boxes(self, tab_index: int, pinned_key: str = "") -> list[BoxView]:
        """Return the non-empty boxes of a tab. A list shows the trait `pinned_key` even if it is unowned."""
        views = []
        for box in self.tabs[tab_index].boxes:
            groups = [GroupView(group, list(self._iterate_cells(box, group, pinned_key))) for group in box.groups]
            if groups := [group for group in groups if group.cells]:
                views.append(BoxView(box, groups))
        return views

    def list_tab_indexes(self) -> list[int]:
        """Return the tabs to offer: those with content, except the optional ones that a character in play lacks."""
        used = set(self.placement.tab_indexes.values())
        owned = {self.placement.tab_indexes.get(key) for key in self.owned_keys}
        for index, _, group in self.placement.iterate_groups():
            if not self.tabs[index].is_optional:
                used.add(index)
            elif not self.owned_keys.isdisjoint(self.placement.group_keys[group]):
                owned.add(index)
        return [
            index
            for index, tab in enumerate(self.tabs)
            if index in owned or not index or (index in used and not (tab.is_optional and self.sheet.is_locked))
        ]

    # Problems and creation steps

    def locate_title(self, title: str) -> tuple[int, str] | None:
        """Return the tab and the first cell of the box or tab called `title`."""
        for index, tab in enumerate(self.tabs):
            if tab.tree and tab.title == title and index in self.placement.tree_keys:
                return index, ""
        for index, tab in enumerate(self.tabs):
            titles = [box.title for box in tab.boxes]
            for box, groups in self.list_boxes(index) if title in (tab.title, *titles) else ():
                if title == box.title or title not in titles:
                    return index, _get_entry_key(groups[0].cells)
        return None

    def locate_budget(self, name: str) -> tuple[int, str] | None:
        """Return the tab and the first cell that spend the budget `name`, or that fix the problem with that key."""
        for index, box, group in self.placement.iterate_groups():
            if name in (*box.budgets, *group.budgets) and (cells := list(self._iterate_cells(box, group, ""))):
                return index, _get_entry_key(cells)
        titles = [tab.title for tab in self.tabs if tab.tree and name in tab.tree.budgets]
        titles += [step.locations[0] for step in self.layout.steps if name in step.budgets]
        titles += [
            box.title for _, box, group in self.placement.iterate_groups() if f"budget:{name}" in group.selectors
        ]
        return next(filter(None, map(self.locate_title, titles)), None)

    def locate_problem(self, problem: Problem) -> tuple[int, str] | None:
        for key in (problem.trait_key, *problem.remedy_trait_keys):
            if key in self.traits:
                return self.placement.tab_indexes[key], key
        return self.locate_budget(problem.trait_key)

    @cached_property
    def steps(self) -> list[StepView]:
        """The steps of creation that apply to this sheet; none once it is locked, or if it is copied from paper."""
        if self.sheet.is_locked or self.sheet.creation_method != "built":
            return []
        return [view for step in self.layout.steps if (view := self._build_step_view(step))]

    def _build_step_view(self, step: Step) -> StepView | None:
        placement, keys, names = self.placement, set[str](), set(step.budgets)
        for index, tab in enumerate(self.tabs):
            if tab.tree and tab.title in step.locations:
                keys.update(placement.tree_keys.get(index, ()))
                names.update(tab.tree.budgets)
        for index, box, group in placement.iterate_groups():
            if box.title in step.locations or self.tabs[index].title in step.locations:
                keys.update(placement.group_keys[group])
                names.update(box.budgets, group.budgets)
        budgets = [self.budgets[name] for name in step.budgets if name in self.budgets]
        if not keys or (step.budgets and not budgets):
            return None
        if step.is_for_companions:
            keys = {other for key, other in placement.companion_keys.items() if key in keys}
        keys |= names
        problems = [
            problem
            for problem in self.validation.problems
            if not keys.isdisjoint(problem.remedy_trait_keys or (problem.trait_key,))
            and (problem.severity in ("illegal", "unfinished") or problem.rule_id == "blank")
        ]
        is_filled = all(budget.spent >= budget.total for budget in budgets) if budgets else keys & self.owned_keys
        return StepView(step, budgets, problems, bool(is_filled) and not problems)

    def locate_step(self, view: StepView) -> tuple[int, str] | None:
        """Return where to continue with a step: at an unspent budget, else at a problem, else at its start."""
        unspent_names = [budget.name for budget in view.budgets if budget.spent < budget.total]
        locations = chain(
            map(self.locate_budget, unspent_names),
            map(self.locate_problem, view.problems),
            map(self.locate_title, view.step.locations),
        )
        return next(filter(None, locations), None)
