"""Anima's d100: the open roll with its fumbles, initiative, and Resistances."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import msgspec
lazy import numpy as np

from tableside.rules.dice.keep_check import KeepCheck, KeepRoll
from tableside.rules.dice.term import DrawFunction, Term, Verdict, get_die_faces, parse_announced_number
from tableside.rules.errors import RuleError
from tableside.rules.serialization import replace

D100 = get_die_faces(100)
OPEN_ROLL_THRESHOLD = 90
FUMBLE_RANGE = 3
MASTERY_THRESHOLD = 200
GREAT_SUCCESS_MARGIN = 40
ABSOLUTE_SUCCESS_MARGIN = 80
AUTOMATIC_RESISTANCE_MARGIN = 50


class AbilityResult(msgspec.Struct, frozen=True):
    total: int
    fumble_level: int = 0
    """0 if the roll did not fumble."""


class InitiativeResult(msgspec.Struct, frozen=True):
    """A character who fumbles acts last, regardless of `total`."""

    total: int
    is_fumble: bool = False


def compute_fumble_level(natural: int, face: int) -> int:
    return max(1, face + {1: 15, 2: 0}.get(natural, -15))


def get_fumble_severity(level: int) -> str:
    return "plain" if level <= 50 else "harmful" if level <= 100 else "disastrous"


def _roll_open_total(face: int, draw: DrawFunction) -> int:
    """Return the sum of `face` and every further die of the open roll."""
    total, open_threshold = face, OPEN_ROLL_THRESHOLD
    while face >= open_threshold:
        (face,) = draw(1, D100)
        total += face
        open_threshold += 1
    return total


@cache
def _compute_open_probabilities(fumble_range: int) -> dict[int, float]:
    """Return the probability of each dice sum of an open roll, excluding fumbles."""
    sums = np.zeros(len(D100) * (len(D100) + 2 - OPEN_ROLL_THRESHOLD) + 1)
    # The probabilities of the sums that are still open, starting at `min_open_sum`.
    open_probabilities, min_open_sum = np.ones(1), 0
    face_probabilities = np.full(len(D100), 1 / len(D100))
    for open_threshold in range(OPEN_ROLL_THRESHOLD, len(D100) + 2):
        closed = np.convolve(open_probabilities, face_probabilities[: open_threshold - 1])
        sums[min_open_sum + 1 : min_open_sum + 1 + len(closed)] += closed
        if open_threshold in D100:
            open_probabilities = np.convolve(open_probabilities, face_probabilities[open_threshold - 1 :])
            min_open_sum += open_threshold
    sums[: fumble_range + 1] = 0
    return {total: probability for total, probability in enumerate(sums.tolist()) if probability}


def _parse_announced_total(text: str, score: int, fumble_range: int, fumble_example: str) -> int:
    total = parse_announced_number(text, f"{score + 50} or ={fumble_example}")
    if total - score not in _compute_open_probabilities(fumble_range):
        raise RuleError(
            f"An open roll at {score:+} cannot total {total}.",
            f"Call it with the {score:+} counted in, or call a fumble like ={fumble_example}.",
            code="impossible_result",
        )
    return total


def _format_fumble_range(fumble_range: int) -> str:
    if fumble_range == FUMBLE_RANGE:
        return ""
    return f" (fumbles up to {fumble_range})" if fumble_range > 0 else " (never fumbles)"


class AbilityCheck(Term[AbilityResult], frozen=True):
    """`ability` is the value on the sheet, which alone decides mastery."""

    ability: int
    difficulty: int | None = None
    modifier: int = 0
    fumble_range: int = FUMBLE_RANGE
    """Includes Good or Bad Luck, but not the reduction for mastery."""
    tie_passes: bool = False

    def get_score(self) -> int:
        return self.ability + self.modifier

    def get_fumble_threshold(self) -> int:
        return max(0, self.fumble_range - (self.ability >= MASTERY_THRESHOLD))

    def build_fumble(self, level: int) -> AbilityResult:
        return AbilityResult(self.get_score() - level, level)

    def roll_dice(self, draw: DrawFunction) -> AbilityResult:
        (natural,) = draw(1, D100)
        if natural <= self.get_fumble_threshold():
            return self.build_fumble(compute_fumble_level(natural, *draw(1, D100)))
        return AbilityResult(self.get_score() + _roll_open_total(natural, draw))

    def compute_chances(self) -> Mapping[AbilityResult, float]:
        score, fumble_threshold = self.get_score(), self.get_fumble_threshold()
        probabilities = {
            self.build_fumble(level): probability
            for level, probability in _compute_fumble_probabilities(fumble_threshold).items()
        }
        for dice_total, probability in _compute_open_probabilities(fumble_threshold).items():
            probabilities[AbilityResult(score + dice_total)] = probability
        return probabilities

    def is_success(self, value: AbilityResult) -> bool:
        return self.get_verdict(value).outcome in ("success", "great", "absolute")

    def get_verdict(self, value: AbilityResult) -> Verdict:
        total, level = value.total, value.fumble_level
        margin = None if self.difficulty is None else total - self.difficulty
        if level:
            text = f"{total} (fumble level {level}, {get_fumble_severity(level)})"
            severity = get_fumble_severity(level)
            hint = "" if severity == "plain" else f"A {severity} fumble: “fumble {{name}}”, or F, offers an effect."
            return Verdict(total, "fumble", margin, text, hint)
        if margin is None:
            return Verdict(total)
        if margin >= GREAT_SUCCESS_MARGIN:
            return Verdict(total, "absolute" if margin >= ABSOLUTE_SUCCESS_MARGIN else "great", margin)
        is_passed = margin > 0 or (margin == 0 and self.tie_passes)
        return Verdict(total, "success" if is_passed else "failure", margin)

    def list_outcomes(self) -> Sequence[str]:
        if self.difficulty is None:
            return ("fumble",)
        return ("fumble", "failure", "success", "great", "absolute")

    def parse_announced(self, text: str) -> AbilityResult:
        if not text.startswith("fumble"):
            return AbilityResult(
                _parse_announced_total(text, self.get_score(), self.get_fumble_threshold(), "fumble 40")
            )
        level = _parse_announced_fumble(
            text, _compute_fumble_probabilities(self.get_fumble_threshold()), "its level", "fumble 40"
        )
        return self.build_fumble(level)

    def format_dice(self) -> str:
        return "1d100"

    def format_description(self) -> str:
        roll = f"open 1d100 {self.get_score():+}{_format_fumble_range(self.get_fumble_threshold())}"
        if self.difficulty is None:
            return roll
        return f"{roll} to {'meet' if self.tie_passes else 'beat'} {self.difficulty}"


@cache
def _compute_fumble_probabilities(fumble_range: int) -> dict[int, float]:
    """Return the probability of each fumble level."""
    levels: defaultdict[int, float] = defaultdict(float)
    for natural in get_die_faces(fumble_range):
        for face in D100:
            levels[compute_fumble_level(natural, face)] += 1 / 10_000
    return dict(levels)


def _parse_announced_fumble(text: str, valid_values: Mapping[int, Any], value_description: str, example: str) -> int:
    if not valid_values:
        raise RuleError("This roll cannot fumble.", "Call its total.", code="cannot_fumble")
    number = text.split()[-1].removeprefix("fumble")
    if not number or parse_announced_number(number, example) not in valid_values:
        raise RuleError(
            f"Call a fumble with {value_description}, from {min(valid_values)} to {max(valid_values)}, "
            f"like ={example}.",
            code="invalid_fumble",
        )
    return int(number)


class UnrolledAbility(Term[AbilityResult], frozen=True):
    """An unusable ability with a total of 0, such as an unconscious character's defence."""

    def roll_dice(self, draw: DrawFunction) -> AbilityResult:
        return AbilityResult(0)

    def compute_chances(self) -> Mapping[AbilityResult, float]:
        return {AbilityResult(0): 1.0}

    def get_verdict(self, value: AbilityResult) -> Verdict:
        return Verdict(0)

    def parse_announced(self, text: str) -> AbilityResult:
        return AbilityResult(0)

    def format_dice(self) -> str:
        return "no dice"

    def format_description(self) -> str:
        return "no roll: the total is 0"


class InitiativeRoll(Term[InitiativeResult], frozen=True):
    """An open roll without mastery, whose fumble is a fixed penalty and rolls no level."""

    initiative: int
    fumble_range: int = FUMBLE_RANGE

    def build_fumble(self, natural: int) -> InitiativeResult:
        return InitiativeResult(self.initiative + {1: -125, 2: -100}.get(natural, -75), is_fumble=True)

    def roll_dice(self, draw: DrawFunction) -> InitiativeResult:
        (natural,) = draw(1, D100)
        if natural <= self.fumble_range:
            return self.build_fumble(natural)
        return InitiativeResult(self.initiative + _roll_open_total(natural, draw))

    def compute_chances(self) -> Mapping[InitiativeResult, float]:
        probabilities: defaultdict[InitiativeResult, float] = defaultdict(float)
        for natural in get_die_faces(self.fumble_range):
            probabilities[self.build_fumble(natural)] += 1 / len(D100)
        for dice_total, probability in _compute_open_probabilities(self.fumble_range).items():
            probabilities[InitiativeResult(self.initiative + dice_total)] = probability
        return probabilities

    def get_verdict(self, value: InitiativeResult) -> Verdict:
        return Verdict(value.total, "fumble" if value.is_fumble else None)

    def list_outcomes(self) -> Sequence[str]:
        return ("fumble",)

    def parse_announced(self, text: str) -> InitiativeResult:
        fumbles = {natural: self.build_fumble(natural) for natural in get_die_faces(self.fumble_range)}
        if text.startswith("fumble"):
            return fumbles[_parse_announced_fumble(text, fumbles, "its die", "fumble 2")]
        return InitiativeResult(_parse_announced_total(text, self.initiative, self.fumble_range, "fumble 2"))

    def format_dice(self) -> str:
        return "1d100"

    def format_description(self) -> str:
        return f"open 1d100 {self.initiative:+}{_format_fumble_range(self.fumble_range)} for initiative"


class ClosedRoll(KeepRoll, frozen=True):
    """A d100 that neither opens nor fumbles, as for a critical's level or location."""

    SIDES = 100


class ResistanceCheck(KeepCheck, frozen=True):
    """Its value is the total. For an automatic pass, that is the Resistance (`bonus`) alone."""

    SIDES = 100

    def is_automatic_pass(self) -> bool:
        return self.difficulty is not None and self.bonus - self.difficulty >= AUTOMATIC_RESISTANCE_MARGIN

    def roll_dice(self, draw: DrawFunction) -> int:
        return self.bonus if self.is_automatic_pass() else super().roll_dice(draw)

    def compute_chances(self) -> Mapping[int, float]:
        return {self.bonus: 1.0} if self.is_automatic_pass() else super().compute_chances()

    def is_success(self, total: int) -> bool:
        """A tie passes, and so does a natural 100."""
        return total - self.bonus == self.SIDES or super().is_success(total)

    def get_verdict(self, value: int) -> Verdict:
        """Add the cause of an automatic pass to `total_text`."""
        verdict = super().get_verdict(value)
        if self.is_automatic_pass():
            return replace(verdict, total_text=f"{value} (passes without a roll)")
        if self.is_success(value) and not super().is_success(value):
            return replace(verdict, total_text=f"{value} (a natural {self.SIDES} always passes)")
        return verdict

    def parse_announced(self, text: str) -> int:
        return self.bonus if self.is_automatic_pass() else super().parse_announced(text)

    def format_dice(self) -> str:
        return "no dice" if self.is_automatic_pass() else super().format_dice()

    def format_description(self) -> str:
        if self.is_automatic_pass():
            return f"Resistance {self.bonus} passes {self.difficulty} without a roll"
        return f"closed {super().format_description()}"
