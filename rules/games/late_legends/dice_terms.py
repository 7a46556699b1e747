"""Late Legends' rolls: a d20 for abilities and saves, a d100 for criticals, blocks and dodges."""

from collections.abc import Sequence

from tableside.rules.dice.check_parser import SCORE_LIMITS, CheckParser, NumberLimits
from tableside.rules.dice.keep_check import KeepCheck, KeepRoll
from tableside.rules.dice.opposed_roll import MarginRoll, classify_margin
from tableside.rules.dice.term import Verdict

USAGE = (
    "ability 3 vs 16",
    "ability 3 adv 1 against 2",
    "save 3 vs 16 dis 2",
    "critical 40 adv 2",
    "block 40",
    "dodge 40 dis 1",
)
CHANCE_DIFFICULTY = 100
PERFECT_THRESHOLD = 131
ADVANTAGE_LIMITS = {"adv": NumberLimits(0, 20, default=1), "dis": NumberLimits(0, 20, default=1)}
GRADES = ("failure", "success", "perfect")
PERFECT_GRADE = GRADES.index("perfect")


def compute_grade(total: int) -> int:
    """Return the index in `GRADES` for the d100 roll's `total`."""
    return (total > CHANCE_DIFFICULTY) + (total >= PERFECT_THRESHOLD)


class D20Check(KeepCheck, frozen=True):
    """An ability or saving roll. Its value is the total."""

    SIDES = 20

    advantage: int = 0
    """Advantages minus disadvantages."""

    def count_extra_dice(self) -> int:
        return self.advantage


class ChanceRoll(KeepRoll, frozen=True):
    """A critical, block or dodge roll, whose bonus is that chance. Its value is the total."""

    SIDES = 100

    advantage: int = 0
    """Advantages minus disadvantages."""

    def count_extra_dice(self) -> int:
        return self.advantage

    def get_grade_name(self, total: int) -> str:
        return GRADES[compute_grade(total)]

    def get_verdict(self, value: int) -> Verdict:
        return Verdict(value, self.get_grade_name(value), value - CHANCE_DIFFICULTY)

    def list_outcomes(self) -> Sequence[str]:
        return GRADES

    def compute_grade_probabilities(self) -> tuple[float, float, float]:
        """Return the probability of each grade in closed form, without enumerating the totals."""

        def compute_probability_at_least(total: int) -> float:
            per_die = min(1.0, max(0.0, (self.bonus + self.SIDES + 1 - total) / self.SIDES))
            die_count = 1 + abs(self.advantage)
            return 1 - (1 - per_die) ** die_count if self.advantage > 0 else per_die**die_count

        success = compute_probability_at_least(CHANCE_DIFFICULTY + 1)
        perfect = compute_probability_at_least(PERFECT_THRESHOLD)
        return 1 - success, success - perfect, perfect

    def format_description(self) -> str:
        return f"{super().format_description()} to beat {CHANCE_DIFFICULTY}, perfect from {PERFECT_THRESHOLD}"


class OpposedD20Check(MarginRoll, frozen=True):
    """On equal totals the higher ability score wins. The narrator decides a remaining tie."""

    first: D20Check
    second: D20Check
    scores: tuple[int, int] | None = None
    """The two ability scores, if the bonuses include other modifiers."""

    def get_outcome(self, lead: int) -> str:
        first_score, second_score = self.scores or (self.first.bonus, self.second.bonus)
        return classify_margin(lead or first_score - second_score)


def parse_check(line: str) -> D20Check | ChanceRoll | OpposedD20Check | None:
    """Return None if `line` does not start with the name of a check."""
    parser = CheckParser(line, USAGE)
    term: D20Check | ChanceRoll | OpposedD20Check
    if parser.check_name in ("critical", "block", "dodge"):
        term = ChanceRoll(parser.parse_number(), _compute_net_advantage(parser.parse_options(ADVANTAGE_LIMITS)))
    elif parser.check_name in ("ability", "save"):
        term = _parse_d20_check(parser, vs=SCORE_LIMITS)
        if term.difficulty is None and parser.accept_word("against"):
            term = OpposedD20Check(term, _parse_d20_check(parser))
    else:
        return None
    parser.require_end()
    return term


def _parse_d20_check(parser: CheckParser, **extra_limits: NumberLimits) -> D20Check:
    bonus = parser.parse_number()
    options = parser.parse_options(ADVANTAGE_LIMITS | extra_limits)
    return D20Check(bonus, options.get("vs"), _compute_net_advantage(options))


def _compute_net_advantage(options: dict[str, int]) -> int:
    return options.get("adv", 0) - options.get("dis", 0)
