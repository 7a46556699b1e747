"""Probability mass functions over consecutive integers, and their sums within a budget."""

from collections.abc import Callable, Sequence
from math import isqrt, log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tableside.rules.dice.computation_budget import ComputationBudget

type FloatArray = NDArray[np.float64]
type IntArray = NDArray[np.int64]

TAIL_CUTOFF = 1e-18
"""Infinite series are truncated here: 1,000 dice still lose far less than NEGLIGIBLE_CHANCE."""

MAX_VALUE = 2**62
"""Values must fit numpy's integers."""

_MAX_DIRECT_PRODUCTS = 40_000_000
_MAX_DIRECT_WIDTH = 2 * isqrt(_MAX_DIRECT_PRODUCTS)
_MAX_SPARSE_COUNT = 24


class ProbabilityMass(NamedTuple):
    """`chances[i]` is the probability of `low + i`. A partial case sums to less than 1."""

    low: int
    chances: FloatArray

    def list_values(self) -> IntArray:
        return np.arange(self.low, self.low + len(self.chances))

    def scale_by(self, factor: float | NDArray[np.bool_]) -> ProbabilityMass:
        return ProbabilityMass(self.low, self.chances * factor)

    def sum_chances(self) -> float:
        return float(self.chances.sum())

    def trim_zeros(self) -> ProbabilityMass:
        (nonzero,) = self.chances.nonzero()
        if not len(nonzero):
            return IMPOSSIBLE
        return ProbabilityMass(self.low + int(nonzero[0]), self.chances[nonzero[0] : nonzero[-1] + 1])

    def trim_tails(self) -> ProbabilityMass:
        start = int(self.chances.cumsum().searchsorted(TAIL_CUTOFF))
        end = len(self.chances) - int(self.chances[::-1].cumsum().searchsorted(TAIL_CUTOFF))
        return ProbabilityMass(self.low + start, self.chances[start:end]) if start < end else IMPOSSIBLE


ZERO = ProbabilityMass(0, np.ones(1))
IMPOSSIBLE = ProbabilityMass(0, np.zeros(1))


class MassPlan(NamedTuple):
    """A deferred ProbabilityMass whose size and cost are known before `compute_mass` runs."""

    low: int
    high: int
    width: int
    """The approximate length of the result. A long sum loses its far tails."""
    cost: float
    compute_mass: Callable[[], ProbabilityMass]


def build_completed_plan(mass: ProbabilityMass) -> MassPlan:
    width = len(mass.chances)
    return MassPlan(mass.low, mass.low + width - 1, width, 0, lambda: mass)


def sum_by_index(indexes: IntArray, chances: FloatArray | list[float], length: int = 0) -> FloatArray:
    """Return the sum of `chances` for each value in `indexes`."""
    return np.bincount(indexes, chances, length).astype(np.float64, copy=False)


def compute_min_max(values: IntArray) -> tuple[int, int]:
    # On short arrays this is several times quicker than min and max.
    return int(values[values.argmin()]), int(values[values.argmax()])


def build_mass(values: IntArray, chances: FloatArray, budget: ComputationBudget) -> ProbabilityMass:
    low, high = compute_min_max(values)
    budget.charge_cost(5_000 + 10 * len(values) + 20 * (high - low))
    return ProbabilityMass(low, sum_by_index(values - low, chances))


def merge_cases(cases: Sequence[ProbabilityMass], budget: ComputationBudget) -> ProbabilityMass:
    """Return the union of the mutually exclusive `cases`."""
    cases = [case for case in cases if case is not IMPOSSIBLE]
    if len(cases) < 2:
        return cases[0] if cases else IMPOSSIBLE
    low = min([case.low for case in cases])
    width = max([case.low + len(case.chances) for case in cases]) - low
    budget.charge_cost(20 * width + 3_000 * len(cases))
    chances = np.zeros(width)
    for case in cases:
        chances[case.low - low : case.low - low + len(case.chances)] += case.chances
    return ProbabilityMass(low, chances)


def estimate_convolution_cost(first: int, second: int) -> int:
    if first * second <= _MAX_DIRECT_PRODUCTS:
        return 5_000 + first * second // 3 + 20 * (first + second)
    return 200 * (first + second)


def convolve(first: FloatArray, second: FloatArray) -> FloatArray:
    if len(first) * len(second) <= _MAX_DIRECT_PRODUCTS:
        return np.correlate(first, second[::-1], "full")
    width = len(first) + len(second) - 1
    for sparse, other in ((first, second), (second, first)):
        if np.count_nonzero(sparse) <= _MAX_SPARSE_COUNT:
            sums = np.zeros(width)
            for index in sparse.nonzero()[0]:
                sums[index : index + len(other)] += sparse[index] * other
            return sums
    size = 1 << (width - 1).bit_length()
    sums = np.fft.irfft(np.fft.rfft(first, size) * np.fft.rfft(second, size), size)[:width]
    # The transform's rounding would otherwise give impossible totals a chance.
    sums[sums < 1e-15 * np.linalg.norm(first) * np.linalg.norm(second)] = 0
    return sums


def add_independent(first: ProbabilityMass, second: ProbabilityMass, budget: ComputationBudget) -> ProbabilityMass:
    """Return the distribution of the sum of the independent `first` and `second`."""
    if first is ZERO or second is ZERO:
        return second if first is ZERO else first
    budget.charge_cost(estimate_convolution_cost(len(first.chances), len(second.chances)))
    total = ProbabilityMass(first.low + second.low, convolve(first.chances, second.chances))
    return total if total.chances[0] and total.chances[-1] else total.trim_zeros()


def plan_repeated_sum(single: ProbabilityMass, count: int, budget: ComputationBudget) -> MassPlan:
    """Plan the sum of `count` independent copies of `single`, by repeated doubling."""
    if count == 1:
        return build_completed_plan(single)

    def compute_mass() -> ProbabilityMass:
        total = ZERO
        for bit in f"{count:b}":
            total = add_independent(total, total, budget)
            if bit == "1":
                total = add_independent(total, single, budget)
        return total

    span = len(single.chances) - 1
    width = span * count + 1
    if width > _MAX_DIRECT_WIDTH:
        # Only some 17 standard deviations of a long sum survive the transform.
        offsets = np.arange(span + 1)
        variance = single.chances.dot((offsets - single.chances.dot(offsets)) ** 2)
        width = min(width, max(_MAX_DIRECT_WIDTH, span + int(17 * (count * variance) ** 0.5)))
    cost = 4 * estimate_convolution_cost(width // 2, width // 2)
    return MassPlan(single.low * count, (single.low + span) * count, width, cost, compute_mass)


def sum_geometric_chain(
    repeat_case: ProbabilityMass, stop_case: ProbabilityMass, budget: ComputationBudget
) -> ProbabilityMass:
    """Return the sum of any number of `repeat_case` values followed by one `stop_case`."""
    total, remaining = stop_case, repeat_case.sum_chances()
    if remaining > 0.5:
        mean_step = abs(repeat_case.chances.dot(repeat_case.list_values())) / remaining
        budget.require_capacity(500 * mean_step * log(TAIL_CUTOFF) / log(remaining))
    while remaining > TAIL_CUTOFF:
        total = merge_cases([total, add_independent(total, repeat_case, budget)], budget)
        remaining *= remaining
        if remaining > TAIL_CUTOFF:
            repeat_case = add_independent(repeat_case, repeat_case, budget)
    return total.trim_tails()
