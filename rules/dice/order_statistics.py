"""The distribution of the sum of the dice that a pool keeps by rank.

Die kinds whose face ranges overlap form a band. All dice of a band rank above those of lower bands,
so each band is summed separately, which keeps a sweep's state count low.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from tableside.rules.dice.computation_budget import ComputationBudget
from tableside.rules.dice.die_distribution import DieDistribution, build_constant_mass
from tableside.rules.dice.order_statistics_sweep import OrderStatisticsSweep, RankedPool, should_sweep_downward
from tableside.rules.dice.probability_mass import (
    ZERO,
    FloatArray,
    IntArray,
    MassPlan,
    ProbabilityMass,
    add_independent,
    build_completed_plan,
    estimate_convolution_cost,
    merge_cases,
)
from tableside.rules.dice.syntax_tree import DiceModifier

_ONE = ZERO.chances


def group_into_bands(kinds: Sequence[ProbabilityMass]) -> list[list[int]]:
    """Return indexes of `kinds` by band, lowest first. Adjacent bands may share one face."""
    bands: list[list[int]] = []
    band_maximum = 0
    for low, width, index in sorted([(k.low, len(k.chances), n) for n, k in enumerate(kinds)]):
        if not bands or low >= band_maximum:
            bands.append([])
            band_maximum = low
        bands[-1].append(index)
        band_maximum = max(band_maximum, low + width - 1)
    return bands


def plan_ranked_sum(
    kinds: Sequence[ProbabilityMass],
    pools: Mapping[RankedPool, float],
    die: DieDistribution,
    later_modifiers: Sequence[DiceModifier],
) -> MassPlan:
    """Plan the sum of the kept dice of `pools`, with `later_modifiers` applied to each."""
    budget = die.budget
    if len(kinds) == len(pools) == 1:
        ((counts, kept),) = pools
        if len(kept) == 1 and kept.start in (0, counts[0] - 1):
            return build_completed_plan(
                die.compute_score(_compute_extreme_mass(kinds[0], counts[0], kept.start > 0), later_modifiers)
            )
        if kept:
            sweep = _build_sweep(kinds, list(pools), die, later_modifiers)
            low, high = (len(kept) * end for end in sweep.score_bounds)
            return MassPlan(low, high, sweep.width, sweep.cost, lambda: sweep.compute_totals()[0])
    groups = group_into_bands(kinds)
    band_pools, cases = _partition_pools(pools, groups, kinds, budget)
    sweeps = {
        band_index: _build_sweep([kinds[index] for index in groups[band_index]], subpools, die, later_modifiers)
        for band_index, subpools in enumerate(band_pools)
        if subpools
    }
    if not sweeps:
        return build_completed_plan(ZERO)
    score_bounds = [sweep.score_bounds for sweep in sweeps.values()]
    sizes = [len(pool.kept) for pool in pools]
    sums = [size * end for size in (min(sizes), max(sizes)) for pair in score_bounds for end in pair]
    low, high = min(sums), max(sums)
    sweep_cost = sum([sweep.cost for sweep in sweeps.values()])
    join_cost, width = 5_000 + high - low, 0
    for sweep in sweeps.values():
        join_cost += estimate_convolution_cost(width, sweep.width) if width else 0
        width += sweep.width

    def compute_mass() -> ProbabilityMass:
        totals = {band_index: sweep.compute_totals() for band_index, sweep in sweeps.items()}
        parts = []
        for case, chance in cases.items():
            total = ZERO
            for band_index, index in case:
                total = add_independent(total, totals[band_index][index], budget)
            parts.append(total.scale_by(chance))
        return merge_cases(parts, budget)

    return MassPlan(low, high, high - low + 1, sweep_cost + len(cases) * join_cost, compute_mass)


type BandCase = tuple[tuple[int, int], ...]
"""A (band index, subpool index) pair for each band in which a pool keeps dice."""


def _partition_pools(
    pools: Mapping[RankedPool, float],
    groups: list[list[int]],
    kinds: Sequence[ProbabilityMass],
    budget: ComputationBudget,
) -> tuple[list[list[RankedPool]], dict[BandCase, float]]:
    """Return the distinct subpools of each band, and the probability of each combination."""
    budget.charge_cost(2_500 * len(pools) * len(groups))
    indexes: list[dict[RankedPool, int]] = [{} for _ in groups]
    cases: defaultdict[BandCase, float] = defaultdict(float)
    for pool, chance in pools.items():
        case, start, stop_case = [], pool.kept.start, pool.kept.stop
        for band_index, group in enumerate(groups):
            counts = tuple([pool.counts[index] for index in group])
            size = sum(counts)
            if kept := range(max(start, 0), min(stop_case, size)):
                # Among equal dice it does not matter how many are left out.
                if len(group) == len(kinds[group[0]].chances) == 1:
                    counts, kept = (len(kept),), range(len(kept))
                case.append(
                    (band_index, indexes[band_index].setdefault(RankedPool(counts, kept), len(indexes[band_index])))
                )
            start, stop_case = start - size, stop_case - size
        cases[tuple(case)] += chance
    return [list(band_pools) for band_pools in indexes], cases


def _build_sweep(
    kinds: Sequence[ProbabilityMass],
    pools: Sequence[RankedPool],
    die: DieDistribution,
    later_modifiers: Sequence[DiceModifier],
) -> OrderStatisticsSweep:
    is_downward = should_sweep_downward(pools)
    faces, chances = _build_face_matrix(kinds, is_downward, die.budget)
    if later_modifiers:
        die.budget.require_capacity(len(faces) * len(later_modifiers) * 30_000)
        scores = [die.compute_score(build_constant_mass(face), later_modifiers).trim_zeros() for face in faces.tolist()]
    else:
        die.budget.charge_cost(500 * len(faces))
        scores = [ProbabilityMass(score, _ONE) for score in die.dice.compute_score(faces).tolist()]
    return OrderStatisticsSweep(pools, is_downward, chances, scores, die.budget)


def _compute_extreme_mass(die: ProbabilityMass, count: int, is_highest: bool) -> ProbabilityMass:
    order = 1 if is_highest else -1
    chances = die.chances[::order].cumsum()
    chances = (chances / chances[-1]) ** count
    chances[1:] -= chances[:-1].copy()
    return ProbabilityMass(die.low, chances[::order])


def _build_face_matrix(
    kinds: Sequence[ProbabilityMass], is_downward: bool, budget: ComputationBudget
) -> tuple[IntArray, FloatArray]:
    """Return the possible faces in sweep order, and a face-by-kind probability matrix."""
    low = min([kind.low for kind in kinds])
    width = max([kind.low + len(kind.chances) for kind in kinds]) - low
    budget.charge_cost(20 * width * len(kinds))
    chances = np.zeros((width, len(kinds)))
    for column, kind in enumerate(kinds):
        chances[kind.low - low : kind.low - low + len(kind.chances), column] = kind.chances
    rows = chances.sum(1).nonzero()[0][:: -1 if is_downward else 1]
    return rows + low, chances[rows]
