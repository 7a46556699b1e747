"""The syntax tree of dice notation, and the semantics shared by rolling and the odds.

Each operation takes a scalar or a numpy array, hence `Any`.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any, Literal

from msgspec import Struct

FUDGE_FACES = range(-1, 2)

type Ratio = tuple[Any, Any]
"""A rational value as (numerator, positive denominator)."""

OPERATIONS: dict[str, Callable[[Any, Any, Any, Any], Ratio]] = {
    "+": lambda a, b, c, d: (a * d + c * b, b * d),
    "-": lambda a, b, c, d: (a * d - c * b, b * d),
    "*": lambda a, b, c, d: (a * c, b * d),
    "/": lambda a, b, c, d: (a * d * (c // abs(c)), b * abs(c)),
    ">=": lambda a, b, c, d: ((a * d >= c * b) * 1, 1),
    "<=": lambda a, b, c, d: ((a * d <= c * b) * 1, 1),
}
COMPARISON_OPERATORS = (">=", "<=")

FUNCTIONS: dict[str, Callable[[Any, Any], Ratio]] = {
    "-": lambda a, b: (-a, b),
    "floor": lambda a, b: (a // b, 1),
    "ceil": lambda a, b: (-(-a // b), 1),
    "round": lambda a, b: ((2 * a + b) // (2 * b), 1),
}

_COMPARISONS = {"=": operator.eq, ">=": operator.ge, "<=": operator.le}


class FaceCondition(Struct, frozen=True):
    symbol: str
    number: int

    def matches_face(self, value: Any) -> Any:
        return _COMPARISONS[self.symbol](value, self.number)


class TriggeredModifier(Struct, frozen=True):
    """A modifier that rolls another die for each die that matches any of `conditions`."""

    conditions: tuple[FaceCondition, ...]
    is_once: bool = False

    def matches_face(self, value: Any) -> Any:
        is_match = False
        for condition in self.conditions:
            is_match = is_match | condition.matches_face(value)
        return is_match


class Explode(TriggeredModifier, frozen=True):
    """The new die joins the pool."""


class Compound(TriggeredModifier, frozen=True):
    """The new die is added to the old one."""


class Reroll(TriggeredModifier, frozen=True):
    """The new die replaces the old one."""


class Clamp(Struct, frozen=True):
    side: Literal["min", "max"]
    number: int

    def apply(self, value: int) -> int:
        return max(value, self.number) if self.side == "min" else min(value, self.number)


class Select(Struct, frozen=True):
    is_keep: bool
    is_highest: bool
    number: int

    def get_kept_slice(self, size: int) -> slice:
        """Return the slice of `size` dice, sorted ascending, that is kept."""
        selected_count = min(self.number, size)
        kept_count = selected_count if self.is_keep else size - selected_count
        return slice(size - kept_count, size) if self.is_keep == self.is_highest else slice(kept_count)


DiceModifier = Explode | Compound | Reroll | Clamp | Select


class DiceNode(Struct, frozen=True):
    count: int
    faces: range
    modifiers: tuple[DiceModifier, ...] = ()
    success: FaceCondition | None = None
    failure: FaceCondition | None = None

    def compute_score(self, value: Any) -> Any:
        """Return what a kept die showing `value` adds to the term."""
        if self.success is None:
            return value
        hit = self.success.matches_face(value) * 1
        return hit if self.failure is None else hit - self.failure.matches_face(value) * 1


class CallNode(Struct, frozen=True):
    """Applies `FUNCTIONS[name]` to `operand`."""

    name: str
    operand: Node


class ChainNode(Struct, frozen=True):
    """OPERATIONS of one precedence, left to right. It is flat so that long sums do not recurse."""

    first: Node
    rest: tuple[tuple[str, Node], ...]


Node = int | DiceNode | CallNode | ChainNode


def list_boundary_values(conditions: Sequence[FaceCondition], low: int, high: int) -> list[int]:
    """Return `low`, `high` and the values between them on or next to a condition's number."""
    candidates = {condition.number + step for condition in conditions for step in (-1, 0, 1)}
    return sorted(value for value in candidates | {low, high} if low <= value <= high)
