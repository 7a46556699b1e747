"""Parsing and formatting lengths of game time."""

import re
from collections.abc import Callable, Mapping

from tableside.rules.engine.number_input import DiceAmount, parse_amount
from tableside.rules.errors import RuleError
from tableside.rules.text import MAX_NUMBER, format_count, format_list, normalize_name

MINUTE, HOUR, DAY, WEEK = 60, 3600, 86_400, 604_800
MAX_REST_SECONDS = 366 * DAY

_UNITS = {"weeks": WEEK, "days": DAY, "hours": HOUR, "minutes": MINUTE, "seconds": 1}
_NUMBER_WORDS = "one two three four five six seven eight nine ten eleven twelve"
_COUNTS = {"a": 1, "an": 1} | {word: number for number, word in enumerate(_NUMBER_WORDS.split(), 1)}
_SPAN = re.compile(rf"(?:([0-9]{{1,9}}) ?|({'|'.join(_COUNTS)}) )?([a-z]+),? ?(?:and )?")

# Followed by a space, since "1d12h" is a day and 12 hours.
_COMPUTED_COUNT = re.compile(r"(?<!\S)(?:\d*d\d+|\d+(?= ?[+*]))(?: ?[-+*/] ?(?:\d*d)?\d+)*(?= )", re.IGNORECASE)


def roll_duration(text: str, named_durations: Mapping[str, int], roll: Callable[[DiceAmount], int]) -> int:
    """`parse_duration` for a `text` whose counts may be dice or arithmetic: "1d4 hours"."""

    def roll_count(count_match: re.Match[str]) -> str:
        amount = parse_amount(count_match[0], "How long", 1, MAX_NUMBER)
        return str(amount if isinstance(amount, int) else roll(amount))

    parse_duration(_COMPUTED_COUNT.sub("1", text), named_durations)  # refuse before any roll
    return parse_duration(_COMPUTED_COUNT.sub(roll_count, text), named_durations)


def parse_duration(text: str, named_durations: Mapping[str, int]) -> int:
    """Return the seconds in "3 days", "three days", "1h 30m", or one of the game's `named_durations`."""
    text = normalize_name(text).removeprefix("for ")
    spans = list(_SPAN.finditer(text))
    seconds = 0
    for span in spans:
        word = span[3].removesuffix("s") or "s"
        units = [unit_seconds for name, unit_seconds in {**_UNITS, **named_durations}.items() if name.startswith(word)]
        if not units or sum(len(span[0]) for span in spans) != len(text):
            seconds = 0
            break
        seconds += (int(span[1]) if span[1] else _COUNTS.get(span[2], 1)) * units[0]
    if not seconds:
        examples = format_list([*named_durations, "3 days", "90 minutes"])
        raise RuleError(f"Cannot read “{text}” as a length of time.", f"Try {examples}.", code="invalid_duration")
    if seconds > MAX_REST_SECONDS:
        raise RuleError(f"“{text}” is too long. At most a year passes at once.", "Give less.", code="out_of_range")
    return seconds


def format_duration(seconds: int) -> str:
    parts = []
    for name, unit_seconds in list(_UNITS.items())[1:]:
        count, seconds = divmod(seconds, unit_seconds)
        if count:
            parts.append(format_count(count, name[:-1]))
    return " ".join(parts) or "no time"


def abbreviate_duration(seconds: int) -> str:
    """Return `seconds` in its largest unit up to days, rounded down: "10min", "2h"."""
    units = ((DAY, "d"), (HOUR, "h"), (MINUTE, "min"))
    return next((f"{seconds // length}{suffix}" for length, suffix in units if seconds >= length), f"{seconds}s")
