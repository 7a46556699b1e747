"""Lower and upper bounds of an expression, computed without rolling it."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from tableside.rules.dice.syntax_tree import (
    FUNCTIONS,
    OPERATIONS,
    CallNode,
    Clamp,
    Compound,
    DiceModifier,
    DiceNode,
    Explode,
    Node,
    Reroll,
    Select,
    TriggeredModifier,
    list_boundary_values,
)

UNBOUNDED: int = 10**1200
"""Represents infinity in exact arithmetic: no literal that fits in a line brings it near 0."""


def is_unbounded(bound: Fraction) -> bool:
    return abs(bound.numerator).bit_length() - bound.denominator.bit_length() > 2000


def can_match(modifier: TriggeredModifier, low: int, high: int) -> bool:
    return any(map(modifier.matches_face, list_boundary_values(modifier.conditions, low, high)))


def list_non_triggering_values(modifier: TriggeredModifier, low: int, high: int) -> list[int]:
    """Return boundary values in `low`..`high` that do not match, including the min and max."""
    points = list_boundary_values(modifier.conditions, low, high)
    return [value for value in points if not modifier.matches_face(value)]


def compute_die_bounds(faces: range, modifiers: Sequence[DiceModifier]) -> tuple[int, int]:
    """Return the minimum and maximum value of one die after `modifiers`."""
    initial = faces[0], faces[-1]
    low, high = initial
    for modifier in modifiers:
        if isinstance(modifier, Clamp):
            low, high = modifier.apply(low), modifier.apply(high)
        elif isinstance(modifier, Select) or not can_match(modifier, low, high):
            continue
        elif isinstance(modifier, Reroll):
            rerolled = initial if modifier.is_once else list_non_triggering_values(modifier, *initial)
            limits = [*list_non_triggering_values(modifier, low, high), *rerolled]
            low, high = min(limits), max(limits)
        else:
            low, high = min(low, faces[0]), max(high, faces[-1])
            if isinstance(modifier, Compound):
                low = -UNBOUNDED if can_match(modifier, low, -1) else low
                high = UNBOUNDED if can_match(modifier, 1, high) else high
    return low, high


def _list_extreme_totals(dice: DiceNode) -> list[int]:
    sizes = [dice.count, dice.count]
    for modifier in dice.modifiers:
        if isinstance(modifier, Select):
            kept = [range(size)[modifier.get_kept_slice(size)] for size in sizes]
            sizes = [ranks.stop - ranks.start for ranks in kept]
        elif isinstance(modifier, Explode) and sizes[1]:
            sizes[1] = sizes[1] * 2 if modifier.is_once else UNBOUNDED
    conditions = [condition for condition in (dice.success, dice.failure) if condition]
    values = list_boundary_values(conditions, *compute_die_bounds(dice.faces, dice.modifiers))
    return [size * dice.compute_score(value) for size in sizes for value in values]


def _compute_ratio_bounds(ratios: Iterable[tuple[int, int]]) -> tuple[Fraction, Fraction]:
    values = [Fraction(*ratio) for ratio in ratios]
    return min(values), max(values)


def compute_bounds(node: Node) -> tuple[Fraction, Fraction]:
    """Return the minimum and maximum of `node`. With explosions they may not be tight."""
    if isinstance(node, int):
        return Fraction(node), Fraction(node)
    if isinstance(node, DiceNode):
        totals = _list_extreme_totals(node)
        return Fraction(min(totals)), Fraction(max(totals))
    if isinstance(node, CallNode):
        return _compute_ratio_bounds(
            FUNCTIONS[node.name](*limit.as_integer_ratio()) for limit in compute_bounds(node.operand)
        )
    limits = compute_bounds(node.first)
    for symbol, operand in node.rest:
        limits = _compute_ratio_bounds(
            OPERATIONS[symbol](*left.as_integer_ratio(), *right.as_integer_ratio())
            for right in compute_bounds(operand)
            for left in limits
        )
    return limits
