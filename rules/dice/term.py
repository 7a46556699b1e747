"""The Term interface: a rule that can be rolled and whose exact odds can be computed."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import msgspec

from tableside.rules.errors import RuleError

DrawFunction = Callable[[int, range], Sequence[int]]
"""Returns `count` faces of a die, given its face range. They may be random or user input."""

NEGLIGIBLE_CHANCE = 1e-12
"""Unbounded distributions are listed until the remaining probability is below this."""

_SUCCESSES = r"(?:total )?(no|-?[0-9]{1,9}) ?(?:s|suc+|sux+|success(?:es)?|hits?)"


@lru_cache(maxsize=64)
def get_die_faces(sides: int) -> range:
    return range(1, sides + 1)


class Verdict(msgspec.Struct, frozen=True):
    """A rolled value interpreted for display and JSON output."""

    total: int
    outcome: str | None = None
    margin: int | None = None
    total_text: str = ""
    """The total in the game's terms ("3 successes"); "" for a plain number. Never the margin."""
    gm_hint: str = ""
    """Logged for the GM after a character's roll, with the character's name in place of "{name}"."""


class Odds(msgspec.Struct, frozen=True):
    totals: Mapping[int, float]
    mean: float
    outcomes: Mapping[str, float] = {}


class OddsTooLargeError(RuleError):
    """The odds exceed the computation budget. The term can still be rolled."""


class Term[T: Hashable](msgspec.Struct, frozen=True):
    """A roll with its modifiers and difficulty. `T` is the value that the rules read."""

    def roll_dice(self, draw: DrawFunction) -> T:
        """Roll with `draw`, requesting in one call the dice that a player would roll together."""
        raise NotImplementedError

    def compute_chances(self) -> Mapping[T, float]:
        """Return the probability of each value that `roll_dice` can return."""
        raise NotImplementedError

    def get_verdict(self, value: T) -> Verdict:
        raise NotImplementedError

    def parse_announced(self, text: str) -> T:
        """Parse an announced result: "15" (modifiers included), "4 successes", "botch".

        `text` is in lower case, with single spaces. Raise RuleError with an example if it is
        invalid or impossible for these dice.
        """
        raise NotImplementedError

    def format_dice(self) -> str:
        """Return the dice to roll in short form: "2d6", "8d10"."""
        raise NotImplementedError

    def format_description(self) -> str:
        """Return an English description of the roll, shown before it is made."""
        raise NotImplementedError

    def list_outcomes(self) -> Sequence[str]:
        """Return every possible outcome label, worst first."""
        return ()

    def compute_odds(self) -> Odds:
        totals: defaultdict[int, float] = defaultdict(float)
        outcomes = dict.fromkeys(self.list_outcomes(), 0.0)
        for value, chance in self.compute_chances().items():
            verdict = self.get_verdict(value)
            totals[verdict.total] += chance
            if verdict.outcome is not None:
                outcomes[verdict.outcome] += chance
        mean = sum(total * chance for total, chance in totals.items())
        return Odds(dict(sorted(totals.items())), mean, outcomes)


class TwoSidedTerm[T: Hashable](Term[T], frozen=True):
    """Two terms combined into one for the odds; each side rolls its own dice."""

    first: Term[Any]
    second: Term[Any]

    def combine_values(self, first: Any, second: Any) -> T:
        raise NotImplementedError

    def find_early_result(self, first: Any) -> T | None:
        """Return the final value if `first` makes the second roll unnecessary, else None."""
        return None

    def roll_dice(self, draw: DrawFunction) -> T:
        first = self.first.roll_dice(draw)
        early_result = self.find_early_result(first)
        return self.combine_values(first, self.second.roll_dice(draw)) if early_result is None else early_result

    def compute_chances(self) -> Mapping[T, float]:
        return self.compute_chances_given(self.first.compute_chances())

    def compute_chances_given(self, first_chances: Mapping[Any, float]) -> Mapping[T, float]:
        merged: defaultdict[T, float] = defaultdict(float)
        second_chances = self.second.compute_chances()
        for first, chance in first_chances.items():
            if (early_result := self.find_early_result(first)) is not None:
                merged[early_result] += chance
                continue
            for second, second_chance in second_chances.items():
                merged[self.combine_values(first, second)] += chance * second_chance
        return merged

    def format_dice(self) -> str:
        return f"{self.first.format_dice()} against {self.second.format_dice()}"


def parse_announced_number(text: str, example: str = "15") -> int:
    """Parse the integer in an announced result such as "15" or "total 15".

    A success count ("4 successes", "no hits") is accepted only if `example` is one.
    """
    if "success" in example and (successes := re.fullmatch(_SUCCESSES, text)):
        return 0 if successes[1] == "no" else int(successes[1])
    if match := re.fullmatch(r"(?:total )?([-+]?[0-9]{1,9})(?: total)?", text):
        return int(match[1])
    raise RuleError(f"Cannot read “{text}” as a result. Call it like ={example}.")
