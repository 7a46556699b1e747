"""Physical dice: parses the faces that users type, and replays recorded faces."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import msgspec

from tableside.rules.dice.symbols import normalize_symbols
from tableside.rules.dice.syntax_tree import FUDGE_FACES
from tableside.rules.dice.term import DrawFunction, Term
from tableside.rules.errors import RuleError
from tableside.rules.serialization import Stored
from tableside.rules.text import normalize_name

_NUMBER = re.compile(r"[-+]?(0|[1-9][0-9]*)")
_NATURAL = re.compile(r"^nat(ural)? ?(?=[0-9])")
_AMBIGUOUS_D100_INPUTS = ("0", "101")
"""On a d100 these are as likely to be a typo for 100 as a total."""


class RolledFace(Stored, frozen=True, array_like=True):
    value: int
    max_face: int
    """The die's highest face."""
    is_manual: bool = False


class DiceInput(Stored, frozen=True):
    """The input received so far for one roll."""

    faces: tuple[RolledFace, ...] = ()
    announced: str | None = msgspec.field(default=None, name="called")
    """A result that was announced instead of the faces."""
    rolls_remaining: bool = msgspec.field(default=False, name="rest")
    """Whether the app should roll the missing dice."""


class DiceRequired(Exception):
    def __init__(self, count: int, die: range) -> None:
        self.count, self.die = count, die

    def __str__(self) -> str:
        return f"{self.count}{format_die(self.die)}"


class DiceMismatchError(Exception):
    """The recorded faces belong to a different die than the one requested."""


def format_die(die: range) -> str:
    return "dF" if die == FUDGE_FACES else f"d{die[-1]}"


def split_faces(text: str) -> list[str]:
    return [token for token in re.split(r"[\s,;]+", normalize_symbols(text)) if token]


def parse_face(token: str, die: range) -> int:
    if die == FUDGE_FACES and token in ("+", "-"):
        return 1 if token == "+" else -1
    # Ten-sided and percentile dice print their top face as zeros.
    if (token, die[-1]) in (("0", 10), ("00", 100), ("000", 100)):
        return die[-1]
    if re.fullmatch(r"[-+]?[0-9]{1,6}", token) and int(token) in die:
        return int(token)
    raise RuleError(f"A {format_die(die)} shows {die[0]} to {die[-1]}, not “{token}”.")


class ReplaySource:
    """A DrawFunction that returns the recorded `faces`, then draws from `fallback`."""

    def __init__(self, faces: Sequence[RolledFace], fallback: DrawFunction | None, is_manual: bool = False) -> None:
        self.faces = list(faces)
        self.used_count = 0
        self.fallback = fallback
        self.is_manual = is_manual

    def __call__(self, count: int, die: range) -> Sequence[int]:
        max_face = die[-1]
        faces = self.faces[self.used_count : self.used_count + count]
        if any(face.max_face != max_face for face in faces):
            raise DiceMismatchError
        values = [face.value for face in faces]
        if missing_count := count - len(values):
            if self.fallback is None:
                raise DiceRequired(missing_count, die)
            drawn = self.fallback(missing_count, die)
            self.faces += [RolledFace(value, max_face, self.is_manual) for value in drawn]
            values += drawn
        self.used_count += count
        return values


class _TokenSource:
    """A DrawFunction that parses faces from the tokens of `text`."""

    def __init__(self, text: str) -> None:
        self.tokens = split_faces(text)
        self.faces: list[RolledFace] = []
        self.die = range(0)
        """The most recently requested die."""

    def __call__(self, count: int, die: range) -> Sequence[int]:
        self.die = die
        values = []
        for remaining_count in range(count, 0, -1):
            if not self.tokens:
                raise DiceRequired(remaining_count, die)
            values.append(self._parse_next_face(die, remaining_count))
            self.faces.append(RolledFace(values[-1], die[-1], is_manual=True))
        return values

    def _parse_next_face(self, die: range, remaining_count: int) -> int:
        token = self.tokens.pop(0)
        if die == FUDGE_FACES and re.fullmatch(r"[-+0]{2,}", token):
            token, self.tokens[:0] = token[0], token[1:]
        # A tens die and a units die, unless each word is needed for a d100 of its own.
        has_spare_token = len(self.tokens) >= remaining_count
        pair = f"{token} {self.tokens[0]}" if has_spare_token and die[-1] == 100 else ""
        if re.fullmatch(r"[0-9]0 [0-9]", pair):
            return int(token) + int(self.tokens.pop(0)) or 100
        return parse_face(token, die)


def parse_dice_input(term: Term[Any], previous: DiceInput, text: str) -> DiceInput:
    """Add `text` to `previous`: faces, an announced result, or "" to roll the remainder."""
    text = normalize_name(normalize_symbols(text))
    if not text:
        return DiceInput(previous.faces, rolls_remaining=True)
    faces = _NATURAL.sub("", text)
    if faces.startswith("=") or re.search(r"[^\W\d]", faces):
        announced = text.removeprefix("=").strip()
        term.parse_announced(announced)
        return DiceInput(announced=announced)
    token_source = _TokenSource(faces)
    try:
        term.roll_dice(ReplaySource(previous.faces, token_source))
    except DiceRequired:
        pass
    except RuleError as face_error:
        if not _NUMBER.fullmatch(text):
            raise
        if total_error := _get_announcement_error(term, text):
            raise RuleError(f"{face_error} {total_error}") from None
        # A typo must not discard the faces already entered.
        if previous.faces or (token_source.die[-1] == 100 and text in _AMBIGUOUS_D100_INPUTS):
            raise RuleError(f"{face_error} {_format_total_hint(text)}") from None
        return DiceInput(announced=text)
    if token_source.tokens:
        raise RuleError(f"Too many dice: “{' '.join(token_source.tokens)}” is left over. Type them again.")
    return DiceInput((*previous.faces, *token_source.faces))


def describe_dice_input(term: Term[Any], previous: DiceInput, text: str) -> str:
    """Explain how `parse_dice_input` interprets `text`; "" if that is obvious."""
    try:
        dice_input = parse_dice_input(term, previous, text)
    except RuleError:
        return ""
    if dice_input.announced is not None:
        if _NUMBER.fullmatch(dice_input.announced):
            return f"Announced: a total of {dice_input.announced}, modifiers included."
        return f"Announced: {dice_input.announced}."
    if _NUMBER.fullmatch(text := normalize_name(normalize_symbols(text))) and not _get_announcement_error(term, text):
        face = dice_input.faces[-1].value
        with suppress(DiceRequired):
            if term.roll_dice(ReplaySource(dice_input.faces, None)) == term.parse_announced(text):
                return ""
        return f"One die showing {face}. {_format_total_hint(text)}"
    return ""


def _get_announcement_error(term: Term[Any], announced: str) -> str:
    """Return the error message if `term` cannot have the result `announced`, else ""."""
    try:
        term.parse_announced(announced)
    except RuleError as error:
        return str(error)
    return ""


def _format_total_hint(total: str) -> str:
    return f"To call a total, type ={total}."
