"""One die plus a bonus, optionally keeping the highest or lowest of several dice."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import ClassVar

from tableside.rules.dice.term import DrawFunction, Term, Verdict, get_die_faces, parse_announced_number
from tableside.rules.errors import RuleError

OUTCOMES = ("failure", "success")


class KeepRoll(Term[int], frozen=True):
    """The value is the kept die plus `bonus`. Subclasses set SIDES and classify the total."""

    SIDES: ClassVar[int]

    bonus: int = 0

    def count_extra_dice(self) -> int:
        """Return the extra dice count: positive keeps the highest die, negative the lowest."""
        return 0

    def roll_dice(self, draw: DrawFunction) -> int:
        extra_count = self.count_extra_dice()
        faces = draw(1 + abs(extra_count), get_die_faces(self.SIDES))
        if not extra_count:
            return self.bonus + faces[0]
        return self.bonus + (max(faces) if extra_count > 0 else min(faces))

    def compute_chances(self) -> Mapping[int, float]:
        extra_count = self.count_extra_dice()
        totals = range(self.bonus + 1, self.bonus + self.SIDES + 1)
        if not extra_count:
            return dict.fromkeys(totals, 1 / self.SIDES)
        count = 1 + abs(extra_count)
        cumulative = [(face / self.SIDES) ** count for face in range(self.SIDES + 1)]
        highest = [current - previous for previous, current in pairwise(cumulative)]
        return dict(zip(totals, highest if extra_count > 0 else reversed(highest), strict=True))

    def get_verdict(self, value: int) -> Verdict:
        return Verdict(value)

    def parse_announced(self, text: str) -> int:
        total = parse_announced_number(text, str(self.bonus + self.SIDES // 2))
        if total - self.bonus not in get_die_faces(self.SIDES):
            raise RuleError(
                f"The total here is from {self.bonus + 1} to {self.bonus + self.SIDES}. "
                f"Call it with the {self.bonus:+} counted in."
            )
        return total

    def format_dice(self) -> str:
        extra_count = self.count_extra_dice()
        suffix = "kh" if extra_count > 0 else "kl" if extra_count else ""
        return f"{1 + abs(extra_count)}d{self.SIDES}{suffix}"

    def format_description(self) -> str:
        extra_count = self.count_extra_dice()
        if not extra_count:
            return f"{self.format_dice()} {self.bonus:+}"
        kept = "highest" if extra_count > 0 else "lowest"
        return f"{kept} of {1 + abs(extra_count)}d{self.SIDES} {self.bonus:+}"


class KeepCheck(KeepRoll, frozen=True):
    """A roll against `difficulty`. If that is None, the verdict has only a total."""

    TIE_PASSES: ClassVar[bool] = True

    difficulty: int | None = None

    def is_success(self, total: int) -> bool:
        if self.difficulty is None:
            return False
        return total >= self.difficulty if self.TIE_PASSES else total > self.difficulty

    def get_verdict(self, value: int) -> Verdict:
        if self.difficulty is None:
            return Verdict(value)
        return Verdict(value, OUTCOMES[self.is_success(value)], value - self.difficulty)

    def list_outcomes(self) -> Sequence[str]:
        return () if self.difficulty is None else OUTCOMES

    def format_description(self) -> str:
        if self.difficulty is None:
            return super().format_description()
        return f"{super().format_description()} to {'meet' if self.TIE_PASSES else 'beat'} {self.difficulty}"
