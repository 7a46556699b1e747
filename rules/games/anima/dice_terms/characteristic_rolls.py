"""Anima's d10: characteristic checks and contests, and a new character's scores."""

from collections.abc import Mapping, Sequence

from tableside.rules.dice.opposed_roll import MarginRoll
from tableside.rules.dice.term import DrawFunction, Term, Verdict, get_die_faces, parse_announced_number
from tableside.rules.errors import RuleError

D10 = get_die_faces(10)
MAX_GAP_WITHOUT_BONUS = 4
_FACE_VALUES = {1: -2, 10: 13}


class ScoreRoll(Term[int], frozen=True):
    """A d10 for a new character, rerolled until it shows at least `min_face`."""

    min_face: int

    def roll_dice(self, draw: DrawFunction) -> int:
        while (face := draw(1, D10)[0]) < self.min_face:
            pass
        return face

    def compute_chances(self) -> Mapping[int, float]:
        faces = D10[self.min_face - 1 :]
        return dict.fromkeys(faces, 1 / len(faces))

    def get_verdict(self, value: int) -> Verdict:
        return Verdict(value)

    def parse_announced(self, text: str) -> int:
        if (score := parse_announced_number(text, "9")) not in self.compute_chances():
            raise RuleError(
                f"A rolled score is from {self.min_face} to 10, not {score}.",
                "Call it like =9.",
                code="impossible_result",
            )
        return score

    def format_dice(self) -> str:
        return "1d10"

    def format_description(self) -> str:
        return f"1d10, rolled again under {self.min_face}"


def get_face_value(face: int) -> int:
    """Return the value of `face` in a characteristic check."""
    return _FACE_VALUES.get(face, face)


class CharacteristicCheck(Term[int], frozen=True):
    """A roll-under check. Its value is `get_face_value` of one d10."""

    characteristic: int

    def roll_dice(self, draw: DrawFunction) -> int:
        return get_face_value(*draw(1, D10))

    def compute_chances(self) -> Mapping[int, float]:
        return dict.fromkeys(map(get_face_value, D10), 1 / len(D10))

    def compute_margin(self, value: int) -> int:
        return self.characteristic - value

    def get_verdict(self, value: int) -> Verdict:
        margin = self.compute_margin(value)
        natural = next((face for face in _FACE_VALUES if get_face_value(face) == value), None)
        text = f"{value} (natural {natural})" if natural else ""
        return Verdict(value, "success" if margin >= 0 else "failure", margin, text)

    def list_outcomes(self) -> Sequence[str]:
        return ("failure", "success")

    def parse_announced(self, text: str) -> int:
        # No face has the value 1 or 10, so either a face or its value is unambiguous.
        value = get_face_value(parse_announced_number(text, "4"))
        if value not in self.compute_chances():
            raise RuleError(
                f"A characteristic check is one d10, which cannot show {value}.",
                "Call its face, like =4.",
                code="impossible_result",
            )
        return value

    def format_dice(self) -> str:
        return "1d10"

    def format_description(self) -> str:
        return f"1d10, needing {self.characteristic} or less"


class OpposedCharacteristics(MarginRoll, frozen=True):
    """Build it with `from_scores`. Its value is the difference of the margins, or 0 if both sides fail."""

    first: CharacteristicCheck
    second: CharacteristicCheck

    @classmethod
    def from_scores(cls, first: int, second: int) -> OpposedCharacteristics:
        """The higher characteristic gains a point for each point of a gap beyond 4."""
        return cls(
            CharacteristicCheck(first + max(0, first - second - MAX_GAP_WITHOUT_BONUS)),
            CharacteristicCheck(second + max(0, second - first - MAX_GAP_WITHOUT_BONUS)),
        )

    def combine_values(self, first: int, second: int) -> int:
        first_margin, second_margin = self.first.compute_margin(first), self.second.compute_margin(second)
        return 0 if first_margin < 0 and second_margin < 0 else first_margin - second_margin
