"""The cost limit for computing odds, in units of about one nanosecond.

A rejection must be immediate, so an expression starts with INITIAL_LIMIT. The limit is raised only
if the estimated total cost is at most MAX_ESTIMATED_COST.
"""

from collections.abc import Callable
from math import inf

from tableside.rules.dice.term import OddsTooLargeError

INITIAL_LIMIT = 80_000_000
MAX_ESTIMATED_COST = 1_000_000_000
_MARGIN = 3
"""The factor by which the actual cost may exceed MAX_ESTIMATED_COST before work is aborted."""


def build_too_large_error() -> OddsTooLargeError:
    return OddsTooLargeError("This line is too large for exact odds. It can still be rolled.")


class ComputationBudget:
    """Tracks cost, which callers charge before they run a computation."""

    def __init__(self) -> None:
        self.spent: float = 0
        self.limit = INITIAL_LIMIT
        self.estimate_total: Callable[[], float] = lambda: inf
        """Estimates the whole expression's cost. Called only if INITIAL_LIMIT is exceeded."""

    def require_capacity(self, cost: float) -> None:
        if self.spent + cost > self.limit == INITIAL_LIMIT and self.estimate_total() <= MAX_ESTIMATED_COST:
            self.limit = _MARGIN * MAX_ESTIMATED_COST
        if self.spent + cost > self.limit:
            raise build_too_large_error()

    def charge_cost(self, cost: float) -> None:
        self.require_capacity(cost)
        self.spent += cost
