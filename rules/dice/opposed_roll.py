"""Base classes for the games' opposed rolls."""

from collections.abc import Hashable, Sequence
from typing import Any

from tableside.rules.dice.term import TwoSidedTerm, Verdict
from tableside.rules.errors import RuleError

OPPOSED_OUTCOMES = ("lose", "tie", "win")


def classify_margin(margin: int) -> str:
    return "win" if margin > 0 else "lose" if margin else "tie"


class OpposedRoll[T: Hashable](TwoSidedTerm[T], frozen=True):
    def parse_announced(self, text: str) -> T:
        """Parse both sides' results from `text`: "15 against 12" or "15 vs 12"."""
        first_text, _, second_text = text.replace(" vs ", " against ").partition(" against ")
        first = self.first.parse_announced(first_text)
        if (early_result := self.find_early_result(first)) is not None:
            return early_result
        if not second_text:
            raise RuleError(f"An opposed roll has two results. Call it like ={first_text} against 12.")
        return self.combine_values(first, self.second.parse_announced(second_text))

    def format_description(self) -> str:
        return f"{self.first.format_description()}, opposed by {self.second.format_description()}"


class MarginRoll(OpposedRoll[int], frozen=True):
    """The value and the total are the first side's result minus the second's."""

    def combine_values(self, first: Any, second: Any) -> int:
        margin: int = first - second
        return margin

    def get_outcome(self, margin: int) -> str:
        return classify_margin(margin)

    def get_verdict(self, value: int) -> Verdict:
        return Verdict(value, self.get_outcome(value), value)

    def list_outcomes(self) -> Sequence[str]:
        return OPPOSED_OUTCOMES
