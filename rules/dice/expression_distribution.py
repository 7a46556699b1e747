"""Computes the exact distribution of a dice expression."""

from collections.abc import Iterator
from math import gcd
from typing import Any, NamedTuple

import numpy as np

from tableside.rules.dice import cost_estimation
from tableside.rules.dice.bounds import compute_bounds, is_unbounded
from tableside.rules.dice.computation_budget import ComputationBudget, build_too_large_error
from tableside.rules.dice.pool_distribution import plan_dice_term
from tableside.rules.dice.probability_mass import (
    MAX_VALUE,
    FloatArray,
    MassPlan,
    ProbabilityMass,
    add_independent,
    build_mass,
    compute_min_max,
    sum_by_index,
)
from tableside.rules.dice.syntax_tree import FUNCTIONS, OPERATIONS, CallNode, DiceNode, Node
from tableside.rules.dice.term import NEGLIGIBLE_CHANCE, Odds


class RationalDistribution(NamedTuple):
    """Rational values and their probabilities. A value may occur more than once.

    A constant has scalar fields and `chances` None. `denominators` is a shared scalar until a value
    is divided by dice.
    """

    numerators: Any
    denominators: Any
    chances: FloatArray | None
    magnitude: tuple[int, int]
    """Upper bounds on the numerators and denominators, since numpy overflows silently."""
    mass: ProbabilityMass | None = None
    """The same distribution, if the values are consecutive integers."""


def compute_expression_odds(node: Node, budget: ComputationBudget) -> Odds:
    plans = [plan_dice_term(dice, budget) for dice in _list_dice_nodes(node)]
    budget.estimate_total = lambda: cost_estimation.estimate_cost(node, plans)
    budget.require_capacity(sum([plan.cost for plan in plans]))
    distribution = _evaluate_node(node, iter(plans), budget)
    if distribution.chances is None:
        total = FUNCTIONS["floor"](distribution.numerators, distribution.denominators)[0]
        if abs(total) > MAX_VALUE:
            raise build_too_large_error()
        return Odds({total: 1.0}, float(total))
    if not (isinstance(distribution.denominators, int) and distribution.denominators == 1):
        distribution = _apply_function("floor", distribution)
    totals, _, chances, *_ = _merge_duplicates(distribution, budget)
    assert chances is not None
    budget.charge_cost(cost_estimation.LISTING_COST * len(totals))
    if chances[chances.argmin()] < NEGLIGIBLE_CHANCE:
        # Dividing by the sum cancels the rounding error that long sums accumulate.
        chances = chances / chances.sum()
        mean = float(chances.dot(totals))
        totals, chances = _trim_unbounded_tails(node, totals[chances > 0], chances[chances > 0])
    else:
        mean = float(chances.dot(totals))
    return Odds(dict(zip(totals.tolist(), chances.tolist(), strict=True)), mean)


def _list_dice_nodes(node: Node) -> list[DiceNode]:
    if isinstance(node, int):
        return []
    if isinstance(node, DiceNode):
        return [node]
    if isinstance(node, CallNode):
        return _list_dice_nodes(node.operand)
    return _list_dice_nodes(node.first) + [dice for _, operand in node.rest for dice in _list_dice_nodes(operand)]


def _trim_unbounded_tails(node: Node, totals: Any, chances: FloatArray) -> tuple[Any, FloatArray]:
    """Trim unbounded tails by half of NEGLIGIBLE_CHANCE; the rest is margin for rounding."""
    is_unbounded_below, is_unbounded_above = map(is_unbounded, compute_bounds(node))
    tail_chance = NEGLIGIBLE_CHANCE / (4 if is_unbounded_below and is_unbounded_above else 2)
    start = chances.cumsum().searchsorted(tail_chance) if is_unbounded_below else 0
    end = len(chances) - (chances[::-1].cumsum().searchsorted(tail_chance) if is_unbounded_above else 0)
    return totals[start:end], chances[start:end]


def _evaluate_node(node: Node, plans: Iterator[MassPlan], budget: ComputationBudget) -> RationalDistribution:
    if isinstance(node, int):
        return _build_constant(node, 1)
    if isinstance(node, DiceNode):
        return _convert_mass(next(plans).compute_mass())
    if isinstance(node, CallNode):
        return _apply_function(node.name, _evaluate_node(node.operand, plans, budget))
    distribution = _evaluate_node(node.first, plans, budget)
    for symbol, operand in node.rest:
        distribution = _apply_operator(symbol, distribution, _evaluate_node(operand, plans, budget), budget)
    return distribution


def _build_constant(numerator: int, denominator: int) -> RationalDistribution:
    divisor = gcd(numerator, denominator)
    numerator, denominator = numerator // divisor, denominator // divisor
    return RationalDistribution(numerator, denominator, None, (abs(numerator), denominator))


def _convert_mass(mass: ProbabilityMass, denominator: int = 1) -> RationalDistribution:
    magnitude = max(-mass.low, mass.low + len(mass.chances))
    if magnitude > MAX_VALUE:
        raise build_too_large_error()
    return RationalDistribution(
        mass.list_values(), denominator, mass.chances, (magnitude, denominator), mass if denominator == 1 else None
    )


def _apply_function(name: str, distribution: RationalDistribution) -> RationalDistribution:
    if distribution.mass and name != "-":
        return distribution
    numerators, denominators = FUNCTIONS[name](distribution.numerators, distribution.denominators)
    if distribution.chances is None:
        return _build_constant(numerators, denominators)
    magnitude = distribution.magnitude if name == "-" else (distribution.magnitude[0], 1)
    return RationalDistribution(numerators, denominators, distribution.chances, magnitude)


def _compute_magnitude(symbol: str, left: RationalDistribution, right: RationalDistribution) -> tuple[int, int]:
    (a, b), (c, d) = left.magnitude, right.magnitude
    magnitude = OPERATIONS[symbol if symbol in ("*", "/") else "+"](a or 1, b, c or 1, d)
    # Rounding to the nearest doubles both numbers and adds them.
    if max(magnitude) > MAX_VALUE // 2:
        raise build_too_large_error()
    return magnitude if symbol in ("+", "-", "*", "/") else (1, 1)


def _apply_operator(
    symbol: str, left: RationalDistribution, right: RationalDistribution, budget: ComputationBudget
) -> RationalDistribution:
    operation = OPERATIONS[symbol]
    if left.chances is None and right.chances is None:
        return _build_constant(*operation(left.numerators, left.denominators, right.numerators, right.denominators))
    if left.mass and symbol in ("+", "-"):
        if right.chances is None and right.denominators == 1:
            low = operation(left.mass.low, 1, right.numerators, 1)[0]
            budget.charge_cost(3 * len(left.numerators))
            return _convert_mass(ProbabilityMass(low, left.mass.chances))
        if right.mass:
            other = right.mass if symbol == "+" else _negate_mass(right.mass)
            return _convert_mass(add_independent(left.mass, other, budget))
    if left.chances is None or right.chances is None:
        chances = right.chances if left.chances is None else left.chances
        assert chances is not None
        budget.charge_cost(cost_estimation.SCALING_COST * len(chances))
        magnitude = _compute_magnitude(symbol, left, right)
        return RationalDistribution(
            *operation(left.numerators, left.denominators, right.numerators, right.denominators), chances, magnitude
        )
    return _combine_pairwise(symbol, _merge_duplicates(left, budget), _merge_duplicates(right, budget), budget)


def _negate_mass(mass: ProbabilityMass) -> ProbabilityMass:
    return ProbabilityMass(1 - mass.low - len(mass.chances), mass.chances[::-1])


def _combine_pairwise(
    symbol: str, left: RationalDistribution, right: RationalDistribution, budget: ComputationBudget
) -> RationalDistribution:
    """Apply `symbol` to the non-constant `left` and `right`, which have no duplicates."""
    assert left.chances is not None and right.chances is not None
    magnitude = _compute_magnitude(symbol, left, right)
    pair_count = len(left.numerators) * len(right.numerators)
    if symbol in ("+", "-") and isinstance(left.denominators, int) and isinstance(right.denominators, int):
        first = left.numerators * right.denominators
        second = right.numerators * (left.denominators if symbol == "+" else -left.denominators)
        if cost_estimation.should_convolve(int(first[-1] - first[0]) + abs(int(second[-1] - second[0])), pair_count):
            masses = (build_mass(first, left.chances, budget), build_mass(second, right.chances, budget))
            return _convert_mass(add_independent(*masses, budget), left.denominators * right.denominators)
    budget.charge_cost(cost_estimation.PAIRING_COST * pair_count)
    column = left.denominators if isinstance(left.denominators, int) else left.denominators[:, None]
    numerators, denominators = OPERATIONS[symbol](
        left.numerators[:, None], column, right.numerators, right.denominators
    )
    if not isinstance(denominators, int):
        denominators = (denominators + np.zeros_like(numerators)).ravel()
    return RationalDistribution(
        numerators.ravel(), denominators, (left.chances[:, None] * right.chances).ravel(), magnitude
    )


def _merge_duplicates(distribution: RationalDistribution, budget: ComputationBudget) -> RationalDistribution:
    """Merge equal values. The result is sorted if the values share a denominator."""
    if distribution.mass:
        return distribution
    numerators, denominators, chances, *_ = distribution
    assert chances is not None
    if isinstance(denominators, int):
        low, high = compute_min_max(numerators)
        magnitude = max(-low, high), denominators
        budget.charge_cost(cost_estimation.estimate_merge_cost(len(numerators), high - low))
        if cost_estimation.is_dense(len(numerators), high - low):
            chances = sum_by_index(numerators - low, chances)
            (indexes,) = chances.nonzero()
            return RationalDistribution(indexes + low, denominators, chances[indexes], magnitude)
        numerators, indexes = np.unique(numerators, return_inverse=True)
        return RationalDistribution(numerators, denominators, sum_by_index(indexes, chances), magnitude)
    budget.charge_cost(cost_estimation.estimate_merge_cost(len(numerators), None))
    divisor = np.gcd(numerators, denominators)
    numerators, denominators = numerators // divisor, denominators // divisor
    order = np.lexsort((numerators, denominators))
    numerators, denominators = numerators[order], denominators[order]
    (starts,) = np.r_[True, (numerators[1:] != numerators[:-1]) | (denominators[1:] != denominators[:-1])].nonzero()
    magnitude = int(abs(numerators).max()), int(denominators[-1])
    return RationalDistribution(
        numerators[starts], denominators[starts], np.add.reduceat(chances[order], starts), magnitude
    )
