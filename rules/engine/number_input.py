"""Numbers as users type them in a command: an integer, arithmetic or dice notation."""

import re
from math import floor

import msgspec

from tableside.rules.dice.symbols import normalize_symbols
from tableside.rules.errors import ParseError, RuleError
from tableside.rules.text import parse_integer
lazy from tableside.rules.dice.bounds import compute_bounds, is_unbounded
lazy from tableside.rules.dice.notation import Notation, parse_notation

COUNT_PATTERN = r"[x×](-?\d+|[-\d(]*\d[-+*/][-+*/\d() ]*[\d)]|[-+*/\d() ]*d[\d%]\S*(?: [-+*/] \S+)*)"
"""Matches a suffix such as "x3", "x2+1" or "x1d4". Group 1 is the count."""

_DICE = re.compile(r"(?<![a-z])d(?:[\d%]|f\b)", re.IGNORECASE)
_ARITHMETIC = re.compile(r"[\d)] *[-+*/]|\(\d")


class DiceAmount(msgspec.Struct, frozen=True):
    """Dice that stand for the number called `label`. A total outside the limits counts as the nearer limit."""

    label: str
    notation: Notation
    minimum: int
    maximum: int


class AmountsRolled(Exception):
    """Raised when a submitted form has rolled its dice, so that the handler runs again with the totals."""


def has_dice(text: str) -> bool:
    return bool(_DICE.search(normalize_symbols(text)))


def parse_amount(text: str, label: str, minimum: int, maximum: int) -> int | DiceAmount:
    """Return the value of `text`, or its dice. Dice that can exceed the limits are refused before they are rolled.

    The exceptions are a total below a `minimum` of 0, as with 1d4-2 damage, and exploding dice.
    """
    normalized = normalize_symbols(text).strip()
    if not (has_dice(text) or _ARITHMETIC.search(normalized)):
        return parse_integer(text, label, minimum, maximum)
    try:
        notation = parse_notation(normalized.removeprefix("+"))
    except ParseError as error:
        raise RuleError(f"Invalid value “{text}” for {label}. {error}", code="invalid_number") from None
    if notation.repeat_count > 1 or notation.is_secret:
        raise RuleError(f"{label} needs one total, not “{text}”.", "Type dice such as 2d6+1.", code="invalid_number")
    low, high = compute_bounds(notation.tree)
    is_too_low = floor(high) < minimum or (floor(low) < minimum != 0 and not is_unbounded(low))
    if is_too_low or floor(low) > maximum or (floor(high) > maximum and not is_unbounded(high)):
        extreme = low if is_too_low or is_unbounded(high) else high
        total = "less" if is_unbounded(extreme) else f"{floor(extreme):,}"
        raise RuleError(
            f"{label} goes from {minimum:,} to {maximum:,}, and {text} {'is' if low == high else 'can be'} {total}.",
            code="out_of_range",
        )
    return max(minimum, floor(low)) if low == high else DiceAmount(label, notation, minimum, maximum)


def get_highest_total(amount: DiceAmount) -> int:
    return min(amount.maximum, floor(compute_bounds(amount.notation.tree)[1]))
