"""Exalted's rolls: pools of d10s that count successes, and the one d10 of initiative."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from itertools import accumulate
from math import exp, log

import msgspec

from tableside.rules.dice.check_parser import CheckParser, NumberLimits
from tableside.rules.dice.keep_check import KeepRoll
from tableside.rules.dice.opposed_roll import MarginRoll
from tableside.rules.dice.term import (
    DrawFunction,
    OddsTooLargeError,
    Term,
    Verdict,
    get_die_faces,
    parse_announced_number,
)
from tableside.rules.errors import RuleError

USAGE = (
    "pool 8 vs 2",
    "pool 8 vs 2 stunt 2 willpower",
    "pool 8 channel 3 bought 1",
    "pool 5 extra against 4",
    "damage 6",
    "initiative 7",
)
D10 = get_die_faces(10)
TARGET_NUMBER = 7
DEFAULT_DIFFICULTY = 1
POOL_SIZE_LIMITS = NumberLimits(-100, 100)
MAX_DICE_FOR_ODDS = 200
SUCCESS_LIMITS = NumberLimits(0, 100)
POOL_OPTIONS = {
    "stunt": NumberLimits(0, 3),
    "channel": NumberLimits(1, 10),
    "bought": SUCCESS_LIMITS,
    "willpower": None,
    "extra": None,
}


class PoolResult(msgspec.Struct, frozen=True, gc=False):
    successes: int
    is_botch: bool = False


BOTCH = PoolResult(0, is_botch=True)


@cache
def _build_success_table(successes_per_ten: int, target_number: int) -> bytes:
    """Return a table for `bytes.translate` that maps a face to its successes."""
    return bytes([successes_per_ten if face == 10 else face >= target_number for face in range(256)])


@lru_cache(maxsize=256)
def _compute_success_probabilities(dice_count: int, successes_per_ten: int, target_number: int) -> tuple[float, ...]:
    """Return the probability of each success count on `dice_count` dice, from 0."""
    if dice_count > MAX_DICE_FOR_ODDS:
        raise OddsTooLargeError(f"Over {MAX_DICE_FOR_ODDS} dice have no exact odds. They can still be rolled.")
    face_successes = bytes(D10).translate(_build_success_table(successes_per_ten, target_number))
    p_zero, p_one, p_two = (face_successes.count(successes) / len(D10) for successes in range(3))
    if not p_two:
        # The binomial recurrence is faster, and an attack's odds need dozens of damage pools.
        log_probabilities = accumulate(
            [log((dice_count - k) * p_one / ((k + 1) * p_zero)) for k in range(dice_count)],
            initial=dice_count * log(p_zero),
        )
        return tuple(map(exp, log_probabilities))
    chances = [1.0]
    for _ in range(dice_count):
        chances = [
            same * p_zero + one_fewer * p_one + two_fewer * p_two
            for same, one_fewer, two_fewer in zip(
                [*chances, 0.0, 0.0], [0.0, *chances, 0.0], [0.0, 0.0, *chances], strict=True
            )
        ]
    return tuple(chances)


class DicePool(Term[PoolResult], frozen=True):
    """`size` includes every modifier except `stunt_dice` and `virtue_dice`."""

    size: int
    difficulty: int | None = None
    automatic_successes: int = 0
    """Successes that need no roll, such as a Charm's."""
    is_extra: bool = False
    """Whether the roller is an extra, whose tens count once."""
    stunt_dice: int = 0
    virtue_dice: int = 0
    spends_willpower: bool = False
    """Whether a point of Willpower buys one more success."""
    target_number: int = TARGET_NUMBER

    def count_dice(self) -> int:
        return max(0, self.size + self.stunt_dice + self.virtue_dice)

    def count_automatic_successes(self) -> int:
        return self.automatic_successes + self.spends_willpower

    def get_successes_per_ten(self) -> int:
        return 1 if self.is_extra else 2

    def can_botch(self) -> bool:
        return self.count_dice() > 0 and not self.count_automatic_successes()

    def roll_dice(self, draw: DrawFunction) -> PoolResult:
        dice_count = self.size + self.stunt_dice + self.virtue_dice
        faces = draw(dice_count, D10) if dice_count > 0 else ()
        table = _build_success_table(self.get_successes_per_ten(), self.target_number)
        successes = self.automatic_successes + self.spends_willpower + sum(bytes(faces).translate(table))
        return BOTCH if not successes and 1 in faces and self.can_botch() else PoolResult(successes)

    def compute_chances(self) -> Mapping[PoolResult, float]:
        dice_count = self.count_dice()
        rolled = enumerate(
            _compute_success_probabilities(dice_count, self.get_successes_per_ten(), self.target_number),
            self.count_automatic_successes(),
        )
        chances = {PoolResult(successes): chance for successes, chance in rolled}
        if self.can_botch():
            no_success_and_no_one = (len(range(2, self.target_number)) / len(D10)) ** dice_count
            chances[BOTCH] = chances[PoolResult(0)] - no_success_and_no_one
            chances[PoolResult(0)] = no_success_and_no_one
        return chances

    def is_success(self, value: PoolResult) -> bool:
        return self.get_verdict(value).outcome == "success"

    def get_verdict(self, value: PoolResult) -> Verdict:
        successes = value.successes
        margin = None if self.difficulty is None else successes - self.difficulty
        if value.is_botch:
            return Verdict(successes, "botch", margin, _format_successes(successes))
        outcome = None if margin is None else "success" if margin >= 0 else "failure"
        return Verdict(successes, outcome, margin, _format_successes(successes))

    def list_outcomes(self) -> Sequence[str]:
        return ("botch",) if self.difficulty is None else ("botch", "failure", "success")

    def parse_announced(self, text: str) -> PoolResult:
        if text in ("botch", "botched"):
            if not self.can_botch():
                raise RuleError("This roll cannot botch.", "Call its successes, like =1.", code="impossible_result")
            return BOTCH
        successes = parse_announced_number(text, "4 successes")
        minimum = self.count_automatic_successes()
        maximum = minimum + self.count_dice() * self.get_successes_per_ten()
        if not minimum <= successes <= maximum:
            raise RuleError(
                f"This roll gives from {minimum} to {maximum} successes.",
                "Call them all, bought ones included.",
                code="impossible_result",
            )
        return PoolResult(successes)

    def format_dice(self) -> str:
        return f"{self.count_dice()}d10" if self.count_dice() else "no dice"

    def format_description(self) -> str:
        parts = [
            self.format_dice(),
            self.stunt_dice and f"{self.stunt_dice} from a stunt",
            self.virtue_dice and f"{self.virtue_dice} from a Virtue",
            self.target_number != TARGET_NUMBER and f"target number {self.target_number}",
            self.get_successes_per_ten() == 1 and "tens count once",
            self.automatic_successes and f"{_format_successes(self.automatic_successes)} bought",
            self.spends_willpower and "1 success from Willpower",
            self.difficulty is not None and f"difficulty {self.difficulty}",
        ]
        return ", ".join(part for part in parts if part)


class DamagePool(DicePool, frozen=True):
    """Each success is a health level. Against an extra, some dice become `automatic_successes`."""

    def get_successes_per_ten(self) -> int:
        return 1

    def can_botch(self) -> bool:
        return False

    def format_dice(self) -> str:
        return super().format_dice() + (f" + {self.automatic_successes} unrolled" if self.automatic_successes else "")

    def format_description(self) -> str:
        difficulty_text = "" if self.difficulty is None else f", difficulty {self.difficulty}"
        return f"{self.format_dice()} of damage, tens count once{difficulty_text}"

    def list_outcomes(self) -> Sequence[str]:
        return () if self.difficulty is None else ("failure", "success")


class OpposedPools(MarginRoll, frozen=True):
    """Two opposed pools, as in a clinch. The value is the first pool's successes minus the second's."""

    def combine_values(self, first: PoolResult, second: PoolResult) -> int:
        return first.successes - second.successes


class InitiativeRoll(KeepRoll, frozen=True):
    SIDES = 10


def _format_successes(successes: int) -> str:
    return "1 success" if successes == 1 else f"{successes} successes"


def parse_check(line: str) -> DicePool | OpposedPools | InitiativeRoll | None:
    """Parse `line` as a check. Return None if it names no Exalted check."""
    parser = CheckParser(line, USAGE)
    term: DicePool | OpposedPools | InitiativeRoll
    if parser.check_name == "pool":
        term = _parse_pool(parser, vs=SUCCESS_LIMITS)
        if term.difficulty is None and parser.accept_word("against"):
            term = OpposedPools(term, _parse_pool(parser))
        elif term.difficulty is None:
            term = msgspec.structs.replace(term, difficulty=DEFAULT_DIFFICULTY)
    elif parser.check_name == "damage":
        term = DamagePool(parser.parse_number(NumberLimits(0, POOL_SIZE_LIMITS.maximum)), DEFAULT_DIFFICULTY)
    elif parser.check_name == "initiative":
        term = InitiativeRoll(parser.parse_number())
    else:
        return None
    parser.require_end()
    return term


def _parse_pool(parser: CheckParser, **extra_options: NumberLimits) -> DicePool:
    size = parser.parse_number(POOL_SIZE_LIMITS)
    options = parser.parse_options(POOL_OPTIONS | extra_options)
    if "willpower" in options and "channel" in options:
        parser.raise_error("Willpower buys a success or channels a Virtue, not both on one roll.")
    return DicePool(
        size,
        options.get("vs"),
        automatic_successes=options.get("bought", 0),
        is_extra="extra" in options,
        stunt_dice=options.get("stunt", 0),
        virtue_dice=options.get("channel", 0),
        spends_willpower="willpower" in options,
    )
