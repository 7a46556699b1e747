"""The interface that each game implements for character creation and advancement."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from random import Random
from typing import Any

from tableside.rules.content.rulebook import ContentRow, Rulebook
from tableside.rules.sheet.model import Budget, DerivedStat, Problem, Sheet, Trait


class TemplateRow(ContentRow, frozen=True, kw_only=True):
    """A row that defines a character template or a quick NPC grade."""

    ratings: frozendict[str, int] = frozendict()
    choices: frozendict[str, str] = frozendict()


class CharacterBuilder[RulebookT: Rulebook](ABC):
    """A game's character rules under one `rulebook`.

    `validate_sheet` checks trait ranges, unknown traits and overspending; subclasses add game-specific rules.
    """

    currency: str | None = None
    """The name of the advancement currency, or None if levels raise the creation budgets instead."""
    max_quick_level = 1
    """The highest level of a quick NPC."""

    def __init__(self, rulebook: RulebookT) -> None:
        self.rulebook = rulebook
        self.validation_cache: dict[int, Any] = {}
        """Recent `ValidationResult`s, keyed by `id(sheet)`."""
        self.last_quote: Any = None
        """The latest quote with its arguments, reused when a previewed purchase is confirmed."""

    @abstractmethod
    def create_blank_sheet(self) -> Sheet: ...

    @abstractmethod
    def get_templates(self) -> Mapping[str, TemplateRow]: ...

    @abstractmethod
    def get_npc_grades(self) -> Mapping[str, TemplateRow]:
        """Return the quick NPC grades by name. The first is the default."""

    @abstractmethod
    def generate_random_sheet(self, rng: Random) -> Sheet:
        """Return a legal, unlocked sheet. See `spend_at_random`."""

    @abstractmethod
    def list_traits(self, sheet: Sheet) -> Sequence[Trait]:
        """Return the traits in display order. For a quick NPC these are its final stats."""

    @abstractmethod
    def compute_budgets(self, sheet: Sheet) -> Sequence[Budget]:
        """Return the creation budgets, which must not depend on the order of edits."""

    @abstractmethod
    def list_problems(self, sheet: Sheet) -> Sequence[Problem]: ...

    @abstractmethod
    def list_derived_stats(self, sheet: Sheet) -> Sequence[DerivedStat]: ...

    def list_power_problems(self, sheet: Sheet, key: str) -> Iterable[Problem]:
        """Return the problems of the owned power `key`. A tree asks for each visible row, so override it if slow."""
        return [problem for problem in self.list_problems(sheet) if problem.trait_key == key]

    def get_step_price(self, sheet: Sheet, key: str, new_rating: int) -> int | None:
        """Return the price in `currency` of one step up to `new_rating`, or None if experience does not buy `key`."""
        return None

    def reconcile_edit(self, before: Sheet, after: Sheet) -> Sheet:
        """Return `after` with dependent changes applied, such as unequipping a weapon that is no longer owned."""
        return after

    def validate_edit(self, before: Sheet, after: Sheet) -> Sequence[Problem]:
        """Return the problems that are detectable only by comparing `before` with `after`."""
        return ()

    def itemize_price(self, before: Sheet, after: Sheet) -> Sequence[str]:
        """Return the parts of an edit's price that are not for the edited trait."""
        return ()

    def create_quick_sheet(self, grade: str, level: int = 1) -> Sheet:
        """Return the sheet of a quick NPC of `grade`. Games with levels override this to scale it by `level`."""
        row = self.get_npc_grades()[grade]
        ratings = {key: value for key, value in row.ratings.items() if value}
        return Sheet("quick", frozendict(ratings), row.choices, is_locked=True)

    def copy_template(self, name: str) -> Sheet:
        row, blank_sheet = self.get_templates()[name], self.create_blank_sheet()
        return Sheet("built", blank_sheet.ratings | row.ratings, blank_sheet.choices | row.choices)
