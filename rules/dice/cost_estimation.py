"""Cost constants for distribution arithmetic, and the cost estimate of an expression."""

from collections.abc import Iterator, Sequence
from math import gcd, inf
from typing import NamedTuple

from tableside.rules.dice.probability_mass import MAX_VALUE, MassPlan, estimate_convolution_cost
from tableside.rules.dice.syntax_tree import COMPARISON_OPERATORS, FUNCTIONS, OPERATIONS, CallNode, DiceNode, Node

SCALING_COST = 25
PAIRING_COST = 40
LISTING_COST = 250


def is_dense(count: int, span: int) -> bool:
    """Return whether `count` values over `span` are cheaper to bin than to sort."""
    return span < 8 * count + 1_000


def estimate_merge_cost(count: int, span: int | None) -> int:
    """Return the cost of merging `count` values. `span` is None if denominators differ."""
    if span is None:
        return 500 * count
    return 10 * count + 5 * span if is_dense(count, span) else 150 * count


def should_convolve(span: int, pair_count: int) -> bool:
    """Return whether convolution over `span` is cheaper than adding `pair_count` pairs."""
    return span < pair_count // 4


def estimate_cost(node: Node, plans: Sequence[MassPlan]) -> float:
    """Return a high estimate of the cost of `node`. `plans` has one entry per dice term."""
    estimator = _CostEstimator(iter(plans))
    total = estimator.merge_duplicates(_round_size(estimator.estimate_size(node)))
    return estimator.cost + LISTING_COST * total.length


class _SizeBound(NamedTuple):
    """Upper bounds on the length and magnitude of a list of rational values."""

    length: int
    span: int | None
    """The highest numerator minus the lowest; None if denominators differ."""
    numerator: int
    """The largest absolute numerator; for a constant, its signed numerator."""
    denominator: int = 1
    max_value: int = 0
    """The largest absolute value, used if `span` is None."""
    is_random: bool = True

    def get_max_value(self) -> int:
        return self.max_value if self.span is None else abs(self.numerator) // self.denominator + 1


def _build_constant(numerator: int, denominator: int) -> _SizeBound:
    divisor = gcd(numerator, denominator)
    return _SizeBound(1, 0, numerator // divisor, denominator // divisor, is_random=False)


def _round_size(size: _SizeBound) -> _SizeBound:
    if size.span is None:
        return _SizeBound(size.length, 2 * size.max_value, size.numerator)
    return _SizeBound(size.length, size.span // size.denominator + (size.denominator > 1), abs(size.numerator))


class _CostEstimator:
    def __init__(self, plans: Iterator[MassPlan]) -> None:
        self.plans = plans
        self.cost: float = 0

    def estimate_size(self, node: Node) -> _SizeBound:
        if isinstance(node, int):
            return _build_constant(node, 1)
        if isinstance(node, DiceNode):
            plan = next(self.plans)
            self.cost += plan.cost
            return self._check_limits(_SizeBound(plan.width, plan.width - 1, max(-plan.low, plan.high) + 1))
        if isinstance(node, CallNode):
            size = self.estimate_size(node.operand)
            if not size.is_random:
                return _build_constant(*FUNCTIONS[node.name](size.numerator, size.denominator))
            self.cost += SCALING_COST * size.length
            return size if node.name == "-" else _round_size(size)
        size = self.estimate_size(node.first)
        for symbol, operand in node.rest:
            other = self.estimate_size(operand)
            if size.is_random or other.is_random:
                size = self._apply_operator(symbol, size, other)
            else:
                size = _build_constant(
                    *OPERATIONS[symbol](size.numerator, size.denominator, other.numerator, other.denominator)
                )
        return size

    def merge_duplicates(self, size: _SizeBound) -> _SizeBound:
        self.cost += estimate_merge_cost(size.length, size.span)
        return size if size.span is None else size._replace(length=min(size.length, size.span + 1))

    def _check_limits(self, size: _SizeBound) -> _SizeBound:
        if max(size.numerator, size.denominator) > MAX_VALUE // 2 or size.length > MAX_VALUE:
            self.cost = inf
            return _SizeBound(1, 0, 1)
        return size

    def _apply_operator(self, symbol: str, left: _SizeBound, right: _SizeBound) -> _SizeBound:
        are_both_random = left.is_random and right.is_random
        if are_both_random:
            left, right = self.merge_duplicates(left), self.merge_duplicates(right)
        count = left.length * right.length
        a, b, c, d = (abs(left.numerator) or 1, left.denominator, abs(right.numerator) or 1, right.denominator)
        numerator, denominator = OPERATIONS[symbol if symbol in ("*", "/") else "+"](a, b, c, d)
        span, max_value = None, 0
        if left.span is None or right.span is None or (symbol == "/" and right.is_random):
            max_values = left.get_max_value(), right.get_max_value()
            max_value = {"*": max_values[0] * max_values[1], "/": max_values[0] * d}.get(symbol, sum(max_values))
        elif symbol in ("*", "/"):
            span = left.span * d if symbol == "/" else left.span * c + right.span * a
        else:
            spans = left.span * d, right.span * b
            span = sum(spans)
            if are_both_random and should_convolve(span, count):
                self.cost += estimate_convolution_cost(*spans) + 30 * span
                return self._check_limits(_SizeBound(span + 1, span, numerator, denominator))
        size = self._check_limits(_SizeBound(count, span, numerator, denominator, max_value))
        self.cost += (PAIRING_COST if are_both_random else SCALING_COST) * size.length
        return _SizeBound(size.length, 1, 1) if symbol in COMPARISON_OPERATORS else size
