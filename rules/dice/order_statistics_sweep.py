"""Computes the sum of the dice kept by rank, by dynamic programming over the faces.

Faces are visited in order, and at each some unassigned dice are assigned that face. A state holds
the count of unassigned dice per kind, and the counts at which keeping starts and stops. A table
holds the distribution of the remaining sum for each state. It is filled backward from the last
face, so one pass serves every initial state.
"""

from collections.abc import Sequence
from math import lgamma, prod
from typing import NamedTuple

import numpy as np

from tableside.rules.dice.computation_budget import ComputationBudget
from tableside.rules.dice.probability_mass import (
    FloatArray,
    IntArray,
    ProbabilityMass,
    convolve,
    estimate_convolution_cost,
    sum_by_index,
)


class RankedPool(NamedTuple):
    counts: tuple[int, ...]
    """The number of dice of each kind."""
    kept: range
    """The ranks of the kept dice, where 0 is the lowest."""


def compute_state_shape(pools: Sequence[RankedPool]) -> list[int]:
    """Return each kind's maximum dice count over `pools`, plus 1."""
    return [max(counts) + 1 for counts in zip(*[pool.counts for pool in pools], strict=True)]


def should_sweep_downward(pools: Sequence[RankedPool]) -> bool:
    """Return whether a sweep from the highest face reaches the kept dice sooner."""
    counts, kept = max(pools, key=lambda pool: sum(pool.counts))
    return sum(counts) - kept.start <= kept.stop


class OrderStatisticsSweep:
    """The constructor finds the states and `cost`; `compute_totals` runs the sweep."""

    def __init__(
        self,
        pools: Sequence[RankedPool],
        is_downward: bool,
        chances: FloatArray,
        scores: Sequence[ProbabilityMass],
        budget: ComputationBudget,
    ) -> None:
        """`chances` (a column for each kind) and `scores` have a row for each face, in order."""
        self.chances, self.scores, self.budget = chances, scores, budget
        shape = compute_state_shape(pools)
        step_cost = 30 + 15 * len(shape)
        budget.charge_cost(60_000 + (len(pools) + 1) * prod(shape) * step_cost + 1_500 * len(scores))
        self.grid = np.array(np.unravel_index(np.arange(prod(shape)), shape)).T
        """Every combination of unassigned dice counts per kind."""
        self.sizes = self.grid.sum(1)
        self.base = sum(shape)
        starts = np.array([(*pool.counts, *_compute_keep_window(pool, is_downward)) for pool in pools])
        source, _, keys = self._list_transitions(starts[:, :-2], starts[:, -2], starts[:, -1])
        self.states = np.array(sorted({0, *keys.tolist()}))
        # A pool's last transition assigns no dice, so its target is the initial state.
        self.starts = self.states.searchsorted(keys[np.bincount(source).cumsum() - 1]).tolist()
        self.kept = [len(pool.kept) for pool in pools]
        self.max_kept = max(self.kept)
        self.spans = self._compute_spans()
        lowest, self.width = self.spans[-1]
        minimum = scores[0].low + lowest // self.max_kept
        self.score_bounds = minimum, minimum + (self.width - 1) // self.max_kept
        """The minimum and maximum score of one die."""
        self.cost = self._estimate_cost(step_cost)

    def _list_transitions(
        self, remaining: IntArray, keep_starts: IntArray, keep_stops: IntArray
    ) -> tuple[IntArray, IntArray, IntArray]:
        """Return each transition's source index, grid index and target state key.

        Keys sort by the number of dice still to keep. Key 0 is the only state with none.
        """
        source, grid_index = np.nonzero((self.grid <= remaining[:, None]).all(2))
        keep_stops = keep_stops[source]
        to_keep = np.minimum(keep_starts[source], self.sizes[grid_index]) - keep_stops
        keys = ((to_keep * self.base + keep_stops) * len(self.grid) + grid_index) * (to_keep > 0)
        return source, grid_index, keys

    def _compute_spans(self) -> list[tuple[int, int]]:
        """Return the table's minimum sum and width at each face, in reverse order."""
        spans = []
        minimum = maximum = self.scores[-1].low
        for low, chances in self.scores[::-1]:
            minimum, maximum = min(minimum, low), max(maximum, low + len(chances) - 1)
            spans.append((self.max_kept * (minimum - low), self.max_kept * (maximum - minimum) + 1))
        return spans

    def _estimate_cost(self, step_cost: int) -> int:
        count = len(self.states)
        steps = count * len(self.grid)
        cost = 2 * steps * step_cost + len(self.scores) * (15_000 + 1_500 * self.max_kept + 8 * steps)
        for score, (_, width) in zip(self.scores[::-1], self.spans, strict=True):
            size = count * width
            product = 4 * size + count * (size // 12 + 4 * count)
            if len(score.chances) > 1:
                product = (self.max_kept + 1) * (product + estimate_convolution_cost(size, len(score.chances)))
            cost += product
        return cost

    def compute_totals(self) -> list[ProbabilityMass]:
        """Return the distribution of each pool's total.

        Table sums exclude the current face's minimum score, once per die still to keep. Assigning
        dice therefore changes only the state (one matrix product), and advancing to another face
        shifts each row in proportion to its number of dice still to keep.
        """
        self.budget.charge_cost(self.cost)
        count = len(self.states)
        rest, grid_index = np.divmod(self.states, len(self.grid))
        to_keep, keep_stops = np.divmod(rest, self.base)
        remaining = self.grid[grid_index]
        source, grid_index, keys = self._list_transitions(remaining, to_keep + keep_stops, keep_stops)
        cells = source * count + self.states.searchsorted(keys)
        before, after = remaining[source], self.grid[grid_index]
        assigned = before - after
        log_factorial = np.array([lgamma(n + 1) for n in range(self.base)])
        log_combinations = (log_factorial[before] - log_factorial[assigned] - log_factorial[after]).sum(1)
        powers = np.concatenate((assigned, after), 1, dtype=np.float64)

        edges = to_keep.searchsorted(np.arange(self.max_kept + 2)).tolist()
        rows = [slice(edges[n], edges[n + 1]) for n in range(self.max_kept + 1)]
        table, low, previous = np.zeros((count, 1)), 0, self.scores[-1].low
        table[0] = 1
        faces = zip(_compute_log_splits(self.chances[::-1]), self.scores[::-1], self.spans, strict=True)
        for log_split, score, (new_low, width) in faces:
            shifted = np.zeros((count, width))
            for dice_count, group in enumerate(rows):
                shift = low - new_low + dice_count * (previous - score.low)
                start, end = max(shift, 0), min(shift + table.shape[1], width)
                if start < end:
                    shifted[group, start:end] = table[group, start - shift : end - shift]
            step = sum_by_index(cells, np.exp(powers.dot(log_split) + log_combinations), count**2).reshape(count, -1)
            if len(score.chances) == 1:
                table = step.dot(shifted)
            else:
                table = self._convolve_step(step, shifted, score, to_keep[:, None] - to_keep)
            low, previous = new_low, score.low
        return [
            ProbabilityMass(low + dice_count * previous, table[state]).trim_zeros()
            for state, dice_count in zip(self.starts, self.kept, strict=True)
        ]

    def _convolve_step(self, step: FloatArray, table: FloatArray, score: ProbabilityMass, kept: IntArray) -> FloatArray:
        """Apply `step` at a face whose `score` is random, convolving once per kept die."""
        result = np.zeros(table.shape)
        for count in range(self.max_kept, -1, -1):
            # No sum passes the end of its row, so the rows can be convolved as one.
            result = convolve(result.ravel(), score.chances)[: table.size].reshape(table.shape)
            result += (step * (kept == count)).dot(table)
        return result


def _compute_log_splits(backward: FloatArray) -> FloatArray:
    """Return per face the log probabilities that an unassigned die shows it or a later one."""
    cumulative = backward.cumsum(0)
    split = np.concatenate((backward, cumulative), 1)
    split[1:, backward.shape[1] :] = cumulative[:-1]
    split[0, backward.shape[1] :] = 0
    split /= np.concatenate((cumulative, cumulative), 1) + 1e-300
    logs: FloatArray = np.log(split, out=np.full(split.shape, -1e4), where=split > 0)
    return logs


def _compute_keep_window(pool: RankedPool, is_downward: bool) -> tuple[int, int]:
    """Return the unassigned dice counts at which keeping starts and stops."""
    size = sum(pool.counts)
    if is_downward:
        return pool.kept.stop, pool.kept.start
    return size - pool.kept.start, size - pool.kept.stop
