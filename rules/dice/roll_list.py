"""Splits a line such as "d20+4; 2d6+1" into its rolls."""

import re
from collections.abc import Callable

from tableside.rules.errors import ParseError, RuleError

MAX_ROLLS_PER_LINE = 20

_SEPARATOR = re.compile(r"[;\uff1b](?![^\[\]]*\])")  # not inside a [label]


def split_rolls(line: str, parse_roll: Callable[[str], object]) -> list[str]:
    """Return the text of each roll. A semicolon ends a comment only if `parse_roll` accepts the text after it."""
    rolls: list[str] = []
    for text in _SEPARATOR.split(line):
        if rolls and "#" in rolls[-1] and not _is_roll(text, parse_roll):
            rolls[-1] += f";{text}"
        elif text.strip():
            rolls.append(text)
            require_roll_count(len(rolls))
    return [text.strip() for text in rolls] if len(rolls) > 1 else rolls or [line]


def require_roll_count(roll_count: int) -> None:
    if roll_count > MAX_ROLLS_PER_LINE:
        raise ParseError(f"A line has at most {MAX_ROLLS_PER_LINE} rolls. Split it up.", code="too_many_rolls")


def _is_roll(text: str, parse_roll: Callable[[str], object]) -> bool:
    try:
        parse_roll(text.strip())
    except RuleError:
        return False
    return not text.strip().isdecimal()
