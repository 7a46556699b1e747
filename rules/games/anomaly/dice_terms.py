"""Anomaly's check: one kept d10 plus modifiers, with good and bad dice."""

from collections.abc import Sequence

from tableside.rules.dice.check_parser import SCORE_LIMITS, CheckParser, NumberLimits
from tableside.rules.dice.keep_check import OUTCOMES, KeepCheck
from tableside.rules.dice.opposed_roll import MarginRoll

USAGE = ("check 2 vs 7", "check 2 vs 7 good 2 bad 1", "check 2 good 1 against 3 bad 1")
EXTRA_DICE = NumberLimits(0, 20, default=1)


class Check(KeepCheck, frozen=True):
    """Its value is the total. Initiative, Damage and each side of a contest have no difficulty."""

    SIDES = 10
    TIE_PASSES = False

    good: int = 0
    bad: int = 0

    def count_extra_dice(self) -> int:
        return self.good - self.bad


class OpposedCheck(MarginRoll, frozen=True):
    """Two `Check`s; the second's total is the first's difficulty. Its value is the margin."""

    def get_outcome(self, margin: int) -> str:
        return "success" if margin > 0 else "failure"

    def list_outcomes(self) -> Sequence[str]:
        return OUTCOMES


def parse_check(line: str) -> Check | OpposedCheck | None:
    """Return the check that `line` describes, or None if `line` is not a check."""
    parser = CheckParser(line, USAGE)
    if parser.check_name != "check":
        return None
    check = _parse_check_operand(parser, vs=SCORE_LIMITS)
    is_opposed = check.difficulty is None and parser.accept_word("against")
    term = OpposedCheck(check, _parse_check_operand(parser)) if is_opposed else check
    parser.require_end()
    return term


def _parse_check_operand(parser: CheckParser, **extra_limits: NumberLimits) -> Check:
    bonus = parser.parse_number()
    option_values = parser.parse_options({"good": EXTRA_DICE, "bad": EXTRA_DICE, **extra_limits})
    return Check(bonus, option_values.get("vs"), option_values.get("good", 0), option_values.get("bad", 0))
