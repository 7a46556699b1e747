"""The distribution of one dice term, and of the pools that its keeps and drops select from."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from math import comb, exp, lgamma, log, prod

from tableside.rules.dice.computation_budget import ComputationBudget
from tableside.rules.dice.die_distribution import DieDistribution, build_constant_mass
from tableside.rules.dice.order_statistics import group_into_bands, plan_ranked_sum
from tableside.rules.dice.order_statistics_sweep import RankedPool, compute_state_shape
from tableside.rules.dice.probability_mass import (
    IMPOSSIBLE,
    TAIL_CUTOFF,
    ZERO,
    MassPlan,
    ProbabilityMass,
    add_independent,
    build_completed_plan,
    merge_cases,
    plan_repeated_sum,
)
from tableside.rules.dice.syntax_tree import Clamp, DiceModifier, DiceNode, Explode, Select

type PoolKey = tuple[int, ...]
"""A pool as the sorted kind indexes of its dice."""
type PoolChances = dict[PoolKey, float]
type PoolCase = tuple[PoolKey, float]

# The costs of enumeration, which runs in pure Python.
_JOIN_COST = 3_000
_POOL_COST = 600
_DIE_COST = 25


def plan_dice_term(dice: DiceNode, budget: ComputationBudget) -> MassPlan:
    if not dice.count:
        return build_completed_plan(ZERO)
    die, modifiers = DieDistribution(dice, budget), dice.modifiers
    selects = [index for index, modifier in enumerate(modifiers) if isinstance(modifier, Select)]
    if not selects:
        return plan_repeated_sum(die.compute_score(die.initial, modifiers), dice.count, budget)
    pools = PoolDistribution(die)
    pending: list[Select] = []
    for modifier in modifiers[: selects[-1] + 1]:
        if isinstance(modifier, Select):
            pending.append(modifier)
            continue
        # A clamp leaves the dice in order, so a selection can be deferred past it.
        if pending and not isinstance(modifier, Clamp):
            pools.apply_selections(pending)
            pending = []
        if isinstance(modifier, Explode):
            pools.apply_explosion(modifier)
        else:
            pools.kinds = [die.apply_modifier(kind, modifier) for kind in pools.kinds]
    return pools.plan_total(pending, modifiers[selects[-1] + 1 :])


def _compute_kept_ranks(selects: Sequence[Select], size: int) -> range:
    ranks = range(size)
    for select in selects:
        ranks = ranks[select.get_kept_slice(len(ranks))]
    return ranks


class PoolDistribution:
    """The probability of every pool that a term can produce.

    A die is represented by its kind (such as "an initial die that did not explode"), which
    determines its distribution. Dice are independent given their kinds, so few pools are needed.
    """

    def __init__(self, die: DieDistribution) -> None:
        self.die = die
        self.budget = die.budget
        self.kinds = [die.initial]
        self.pool_chances: PoolChances = {(0,) * die.dice.count: 1.0}
        self._kind_indexes: dict[tuple[int, bytes], int] = {}

    def apply_explosion(self, explode: Explode) -> None:
        previous_kinds, initial = self.kinds, self.die.initial
        self.kinds, self._kind_indexes = [], {}
        repeat_case, stop_case = map(self._register_case, self.die.split_by_trigger(initial, explode))
        cases = [
            [self._register_case(case) for case in self.die.split_by_trigger(kind, explode)] for kind in previous_kinds
        ]
        extra_by_hits: dict[int, PoolChances] = {0: {(): 1.0}}
        pool_chances: PoolChances = {}
        for pool_key, chance in self.pool_chances.items():
            by_hits: dict[int, PoolChances] = {0: {(): chance}}
            for kind, count in Counter(pool_key).items():
                by_hits = self._add_dice_by_hits(by_hits, count, *cases[kind])
            for hits, first_group in by_hits.items():
                if hits not in extra_by_hits:
                    extra = self._enumerate_single_explosions if explode.is_once else self._enumerate_chains
                    extra_by_hits[hits] = extra(hits, repeat_case, stop_case)
                self._join_pools(first_group, extra_by_hits[hits], pool_chances)
        self.pool_chances = pool_chances

    def apply_selections(self, selects: Sequence[Select]) -> None:
        """Apply `selects` before further dice are rolled, which enumerates every value."""
        listed = self._enumerate_kept_values(selects)
        seen = sorted({value for values in listed for value in values})
        indexes = {value: index for index, value in enumerate(seen)}
        self.kinds = [build_constant_mass(value) for value in seen]
        self.pool_chances = {tuple([indexes[value] for value in values]): chance for values, chance in listed.items()}

    def plan_total(self, selects: Sequence[Select], later_modifiers: Sequence[DiceModifier]) -> MassPlan:
        """Plan the term's score after the final `selects` and then `later_modifiers`."""
        kinds = range(len(self.kinds))
        size = max(map(len, self.pool_chances))
        self.budget.charge_cost(len(self.pool_chances) * (_JOIN_COST + len(kinds) * (100 + 10 * size)))
        pools: defaultdict[RankedPool, float] = defaultdict(float)
        for pool_key, chance in self.pool_chances.items():
            pools[RankedPool(tuple(map(pool_key.count, kinds)), _compute_kept_ranks(selects, len(pool_key)))] += chance
        if len(kinds) == 1 or self._is_ranking_cheaper(list(pools)):
            return plan_ranked_sum(self.kinds, pools, self.die, later_modifiers)
        compute_score = cache(lambda value: self.die.compute_score(build_constant_mass(value), later_modifiers))
        cases = []
        for values, chance in self._enumerate_kept_values(selects).items():
            total = ZERO
            for value in values:
                total = add_independent(total, compute_score(value), self.budget)
            cases.append(total.scale_by(chance))
        return build_completed_plan(merge_cases(cases, self.budget))

    def _is_ranking_cheaper(self, pools: Sequence[RankedPool]) -> bool:
        """Ranking is quadratic in a band's state count, so many kinds favour enumeration."""
        shape = compute_state_shape(pools)
        cost = sum(20 * prod(shape[kind] for kind in band) ** 2 for band in group_into_bands(self.kinds))
        return self._estimate_enumeration_cost(threshold=cost) > cost

    def _estimate_enumeration_cost(self, threshold: float) -> int:
        """Return the cost of enumeration, stopping early once it exceeds `threshold`."""
        sides = [len(kind.chances.nonzero()[0]) for kind in self.kinds]
        cost = 0
        for pool_key in self.pool_chances:
            counts = Counter(pool_key).items()
            combination_count = prod(comb(sides[kind] + n - 1, n) for kind, n in counts)
            cost += _JOIN_COST * (len(counts) + combination_count)
            if cost > threshold:
                break
        return cost

    def _enumerate_kept_values(self, selects: Sequence[Select]) -> PoolChances:
        """Return the probability of each sorted tuple of values that `selects` keep."""
        self.budget.require_capacity(self._estimate_enumeration_cost(threshold=self.budget.limit))

        @cache
        def enumerate_faces(kind: int, count: int) -> PoolChances:
            low, chances = self.kinds[kind]
            faces: PoolChances = {(low + index,): p for index, p in enumerate(chances.tolist()) if p}
            pool_chances: PoolChances = {(): 1.0}
            if len(faces) == 1:
                return {next(iter(faces)) * count: 1.0}
            for _ in range(count):
                pool_chances = self._join_pools(pool_chances, faces, {})
            return pool_chances

        kept: PoolChances = defaultdict(float)
        for pool_key, chance in self.pool_chances.items():
            outcomes: PoolChances = {(): chance}
            for kind, count in Counter(pool_key).items():
                outcomes = self._join_pools(outcomes, enumerate_faces(kind, count), {})
            ranks = _compute_kept_ranks(selects, len(pool_key))
            for values, likelihood in outcomes.items():
                kept[values[ranks.start : ranks.stop]] += likelihood
        return kept

    def _register_case(self, case: ProbabilityMass) -> PoolCase:
        """Register `case` as a die kind, reusing an existing kind of equal distribution."""
        if case is IMPOSSIBLE:
            return (), 0.0
        mass = case.sum_chances()
        kind = case.scale_by(1 / mass)
        key = kind.low, kind.chances.round(15).tobytes()
        if key not in self._kind_indexes:
            self._kind_indexes[key] = len(self.kinds)
            self.kinds.append(kind)
        return (self._kind_indexes[key],), mass

    def _add_dice_by_hits(
        self, by_hits: dict[int, PoolChances], count: int, hit: PoolCase, miss: PoolCase
    ) -> dict[int, PoolChances]:
        """Add `count` dice of one kind to `by_hits`, which groups pools by explosion count."""
        extended: defaultdict[int, PoolChances] = defaultdict(dict)
        self.budget.charge_cost((count + 1) * (_JOIN_COST + 5 * count))
        for hits in range(count + 1):
            dice, chance = _combine_cases(hit, hits, miss, count - hits, count)
            if chance > TAIL_CUTOFF:
                for earlier, pool_chances in by_hits.items():
                    self._join_pools(pool_chances, {dice: chance}, extended[earlier + hits])
        return extended

    def _enumerate_single_explosions(self, count: int, repeat_case: PoolCase, stop_case: PoolCase) -> PoolChances:
        """Return the pools of `count` dice that cannot explode, reusing the existing kinds."""
        by_hits = self._add_dice_by_hits({0: {(): 1.0}}, count, repeat_case, stop_case)
        return {pool_key: chance for pool_chances in by_hits.values() for pool_key, chance in pool_chances.items()}

    def _enumerate_chains(self, chain_count: int, repeat_case: PoolCase, stop_case: PoolCase) -> PoolChances:
        """Return the pools of `chain_count` chains, each ending on a non-exploding die."""
        expected_count = chain_count * repeat_case[1] / stop_case[1]
        self.budget.require_capacity(5 * (expected_count + 40 / stop_case[1]) ** 2)
        pool_chances: PoolChances = {}
        for extra in itertools.count():
            self.budget.charge_cost(_JOIN_COST // 2 + 5 * (extra + chain_count))
            dice, chance = _combine_cases(repeat_case, extra, stop_case, chain_count, extra + chain_count - 1)
            if chance > TAIL_CUTOFF:
                pool_chances[dice] = chance
            elif extra > expected_count:
                break
        return pool_chances

    def _join_pools(self, first_group: PoolChances, second_group: PoolChances, joined: PoolChances) -> PoolChances:
        size = max(map(len, first_group), default=0) + max(map(len, second_group), default=0)
        self.budget.charge_cost(_JOIN_COST + len(first_group) * len(second_group) * (_POOL_COST + _DIE_COST * size))
        for first, chance in first_group.items():
            for second, other in second_group.items():
                if (joint_chance := chance * other) > TAIL_CUTOFF:
                    pool_key = tuple(sorted(first + second))
                    joined[pool_key] = joined.get(pool_key, 0.0) + joint_chance
        return joined


def _combine_cases(
    first: PoolCase, first_count: int, second: PoolCase, second_count: int, position_count: int
) -> PoolCase:
    """Return the pool and probability of both cases, in any order over `position_count`."""
    if (first_count and not first[1]) or (second_count and not second[1]):
        return (), 0.0
    log_orderings = lgamma(position_count + 1) - lgamma(first_count + 1) - lgamma(position_count - first_count + 1)
    chance = exp(log_orderings + first_count * log(first[1] or 1) + second_count * log(second[1] or 1))
    return first[0] * first_count + second[0] * second_count, chance
