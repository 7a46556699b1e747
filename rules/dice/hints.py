"""Suggested corrections for a parse error. A hint is shown only if it parses."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tableside.rules.errors import ParseError

MAX_HINTS = 4
MAX_PARSES = 60
"""Per error, since each ambiguity in a line multiplies the number of candidates."""


class Hint(NamedTuple):
    line: str
    purpose: str = ""
    """What distinguishes it from the other hints: "to reroll once"."""


class NotationError(ParseError):
    """A parse error in dice notation, with complete corrected lines as `hints`."""

    def __init__(self, cause: str, offset: int, hints: Sequence[Hint] = ()) -> None:
        super().__init__(f"{cause} {_format_hints(hints)}".rstrip(), offset)
        self.cause = cause
        self.hints = tuple(hints)


def _format_hints(hints: Sequence[Hint]) -> str:
    if not hints:
        return ""
    choices = ", or ".join(f"{hint.line} {hint.purpose}".rstrip() for hint in hints)
    return f"Write {choices}{'.' if hints[-1].purpose else ''}"


def verify_hints(error: NotationError, parse_line: Callable[[str], object]) -> NotationError:
    """Return `error` with only hints that parse. Invalid hints are corrected recursively."""
    verified: dict[str, Hint] = {}
    pending = list(reversed(error.hints))
    next_cause = ""
    for _ in range(MAX_PARSES):
        if not pending or len(verified) == MAX_HINTS:
            break
        hint = pending.pop()
        try:
            parse_line(hint.line)
        except NotationError as next_error:
            if not next_error.hints:
                next_cause = next_cause or next_error.cause
            pending += [
                Hint(line, _join_purposes(hint.purpose, purpose)) for line, purpose in reversed(next_error.hints)
            ]
        else:
            verified.setdefault(hint.line, hint)
    if not verified and next_cause:
        return NotationError(f"{error.cause} Also: {next_cause}", error.offset)
    return NotationError(error.cause, error.offset, list(verified.values()))


def _join_purposes(first: str, second: str) -> str:
    return first if second in first else " and ".join(filter(None, (first, second)))
