"""RandomAnime's check: Action Total + 2d6, with criticals, closed or open."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import product

from tableside.rules.dice.check_parser import CheckParser
from tableside.rules.dice.term import (
    NEGLIGIBLE_CHANCE,
    DrawFunction,
    Term,
    Verdict,
    get_die_faces,
    parse_announced_number,
)
from tableside.rules.errors import RuleError

D6 = get_die_faces(6)
MAX_CLOSED_RESULT = 10
USAGE = ("check 7 vs 12", "check 7 vs 12 open")


def is_critical(first_face: int, second_face: int) -> bool:
    return first_face == second_face >= 5


@cache
def _compute_dice_chances() -> dict[int, float]:
    totals: defaultdict[int, float] = defaultdict(float)
    for first_face, second_face in product(D6, D6):
        total, chance = first_face + second_face, 1 / 36
        if not is_critical(first_face, second_face):
            totals[total] += chance
            continue
        while chance > NEGLIGIBLE_CHANCE / 2:
            chance /= 6
            for last_face in D6:
                if last_face != first_face:
                    totals[total + last_face] += chance
            total += first_face
    return dict(totals)


class Check(Term[int], frozen=True):
    """The term's value is the Final Total."""

    action_total: int
    difficulty: int | None = None
    is_open: bool = False

    def roll_dice(self, draw: DrawFunction) -> int:
        first_face, second_face = draw(2, D6)
        total = self.action_total + first_face + second_face
        face = first_face if is_critical(first_face, second_face) else None
        while face == first_face:
            (face,) = draw(1, D6)
            total += face
        return total

    def compute_chances(self) -> Mapping[int, float]:
        return {self.action_total + dice: chance for dice, chance in _compute_dice_chances().items()}

    def compute_result(self, final_total: int) -> int | None:
        """Return the Result of `final_total`, or None on a failure."""
        if self.difficulty is None or final_total < self.difficulty:
            return None
        result = final_total - self.difficulty
        return result if self.is_open else min(result, MAX_CLOSED_RESULT)

    def get_verdict(self, value: int) -> Verdict:
        if self.difficulty is None:
            return Verdict(value)
        result = self.compute_result(value)
        return Verdict(value, "failure" if result is None else "success", result)

    def list_outcomes(self) -> Sequence[str]:
        return () if self.difficulty is None else ("failure", "success")

    def parse_announced(self, text: str) -> int:
        total = parse_announced_number(text)
        if total < self.action_total + 2:
            cause = f"The lowest Final Total here is {self.action_total + 2}."
            raise RuleError(cause, "Call it with the Action Total added.", code="total_out_of_range")
        return total

    def format_dice(self) -> str:
        return "2d6"

    def format_description(self) -> str:
        difficulty_text = "" if self.difficulty is None else f" against {self.difficulty}"
        return f"2d6 {self.action_total:+}{difficulty_text}, {'open' if self.is_open else 'closed'} roll"


def parse_check(line: str) -> Check | None:
    """Return the check that `line` describes, or None if it is not a check."""
    parser = CheckParser(line, USAGE)
    if parser.check_name != "check":
        return None
    action_total = parser.parse_number()
    difficulty = parser.parse_number() if parser.accept_word("vs") else None
    is_open = not parser.accept_word("closed") and parser.accept_word("open")
    parser.require_end()
    return Check(action_total, difficulty, is_open)
