"""Generic dice notation: `parse_notation` converts a line of input to a term."""

from collections.abc import Mapping, Sequence
from itertools import islice
from math import floor

from tableside.rules.dice.bounds import compute_bounds, is_unbounded
from tableside.rules.dice.computation_budget import ComputationBudget
from tableside.rules.dice.description import counts_successes, describe_expression, format_total
from tableside.rules.dice.evaluator import Evaluator
from tableside.rules.dice.hints import NotationError, verify_hints
from tableside.rules.dice.parser import NotationParser
from tableside.rules.dice.syntax_tree import Node
from tableside.rules.dice.term import DrawFunction, Odds, Term, Verdict, parse_announced_number
from tableside.rules.errors import RuleError

# Lazy because it loads numpy, which a plain roll does not need.
lazy from tableside.rules.dice.expression_distribution import compute_expression_odds


class Notation(Term[int], frozen=True):
    """A parsed line, whose value is the total. The caller rolls it `repeat_count` times."""

    tree: Node
    segments: tuple[str, ...]
    """The normalized expression, split where each term's faces are inserted."""
    repeat_count: int = 1
    is_secret: bool = False
    comment: str = ""

    def roll_dice(self, draw: DrawFunction) -> int:
        return Evaluator(draw).evaluate_total(self.tree)

    def format_breakdown(self, faces: Sequence[int]) -> str:
        """Return the expression with `faces` inserted: `4d6kh3 [~1~ 5 3 6] + 2`."""
        remaining = iter(faces)

        def replay_faces(count: int, _: range) -> Sequence[int]:
            drawn = list(islice(remaining, count))
            if len(drawn) < count:
                raise RuleError(f"{self.format_dice()} needs more than these {len(faces)} faces.")
            return drawn

        evaluator = Evaluator(replay_faces)
        evaluator.evaluate_total(self.tree)
        terms = zip(self.segments, evaluator.format_terms(), strict=False)
        return "".join([f"{segment} [{faces_text}]" for segment, faces_text in terms]) + self.segments[-1]

    def compute_chances(self) -> Mapping[int, float]:
        return self.compute_odds().totals

    def compute_odds(self) -> Odds:
        return compute_expression_odds(self.tree, ComputationBudget())

    def get_verdict(self, value: int) -> Verdict:
        return Verdict(value, total_text=format_total(self.tree, value))

    def parse_announced(self, text: str) -> int:
        low, high = compute_bounds(self.tree)
        example = min(max(floor(low), 4), floor(high))
        is_success_count = counts_successes(self.tree)
        total = parse_announced_number(text, format_total(self.tree, example) if is_success_count else str(example))
        if floor(low) <= total <= floor(high):
            return total
        if is_unbounded(high):
            range_text = f"at least {floor(low)}"
        else:
            range_text = f"at most {floor(high)}" if is_unbounded(low) else f"{floor(low)} to {floor(high)}"
        raise RuleError(f"{self.format_dice()} gives {range_text}. Call its total, with modifiers included.")

    def format_dice(self) -> str:
        return "".join(self.segments)

    def format_description(self) -> str:
        repeats = f"{self.repeat_count} separate rolls of " if self.repeat_count > 1 else ""
        return repeats + describe_expression(self.tree) + (", in secret" if self.is_secret else "")


def parse_notation(line: str) -> Notation:
    """Parse `line`. Raise ParseError, with the error's offset, if it is invalid."""
    try:
        return _parse_line(line)
    except NotationError as error:
        raise verify_hints(error, _parse_line) from None


def _parse_line(line: str) -> Notation:
    parser = NotationParser(line)
    secret, repeats = parser.parse_prefix()
    tree = parser.parse_expression()
    return Notation(tree, parser.format_segments(), repeats, secret, parser.scanner.comment)
