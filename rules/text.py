"""Sanitizing, parsing and matching the text that users type."""

import re
from collections.abc import Callable, Iterable, Sequence
from unicodedata import normalize
lazy from difflib import get_close_matches

from tableside.rules.errors import RuleError
from tableside.rules.search import remove_accents

MAX_NAME_LENGTH = 60
MAX_LINE_LENGTH = 4000
MAX_NUMBER = 999_999

# Terminal controls, bidi overrides, a BOM, and the surrogates that undecodable bytes turn into.
_UNSAFE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]")
_INTEGER = re.compile(r"(?:(?P<minus>[-\u2010-\u2015\u2212\uff0d])|[+\uff0b])?(?P<digits>\d{1,12})")
_BREAKS = re.compile("[\t-\r\u2028\u2029]")


def sanitize_text(text: str) -> str:
    """Return `text` as one line that is safe to store and to write to a terminal."""
    return _BREAKS.sub(" ", _UNSAFE.sub("", text)).strip()


def sanitize_lines(text: str) -> list[str]:
    """Split `text` at its line breaks, and remove control characters. Indentation is kept."""
    return [line.expandtabs(4) for line in re.split("\r\n|[\n-\r\u2028\u2029]", _UNSAFE.sub("", text))]


def normalize_name(text: str) -> str:
    """Return the form of `text` in which names are compared."""
    return " ".join((text if text.isascii() else normalize("NFC", text)).casefold().split())


def parse_name(text: str) -> str:
    name = " ".join(sanitize_text(text).split())
    if not name:
        raise RuleError("A name cannot be blank. Type one.", code="blank_name")
    # The number that the app appends to a copy's name does not count.
    if len(re.sub(r" [0-9]{1,7}$", "", name)) > MAX_NAME_LENGTH:
        raise RuleError(f"A name has at most {MAX_NAME_LENGTH} characters. Shorten it.", code="name_too_long")
    return name


def parse_integer(text: str, label: str, minimum: int, maximum: int) -> int:
    found = _INTEGER.fullmatch(text.strip())
    if not found:
        raise RuleError(f"{label} needs a whole number, not “{text}”.", code="invalid_number")
    number = -int(found["digits"]) if found["minus"] else int(found["digits"])
    if not minimum <= number <= maximum:
        raise RuleError(f"{label} goes from {minimum:,} to {maximum:,}, not {number:,}.", code="out_of_range")
    return number


def format_list(items: Iterable[str], conjunction: str = "or", max_count: int = 12) -> str:
    """Return "a, b or c", truncated after `max_count` items."""
    shown = list(items)
    if len(shown) > max_count:
        shown = [*shown[:max_count], f"{len(shown) - max_count} more"]
    return f"{', '.join(shown[:-1])} {conjunction} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def format_count(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def suggest_name(input_text: str, names: Sequence[str]) -> str:
    """Return advice for an unknown name: the closest of `names`, or a list of them."""
    normalized_names = {normalize_name(name): name for name in names}
    if closest := get_close_matches(normalize_name(input_text), normalized_names, n=1):
        return f"Did you mean {normalized_names[closest[0]]}?"
    return f"Choose {format_list(names)}." if names else "There are none yet."


def match_name[T](input_text: str, items: Sequence[T], get_names: Callable[[T], Sequence[str]], noun: str) -> T:
    """Return the item with this exact name, else this exact short name, else this unambiguous prefix.

    `get_names` returns an item's name, followed by any short names.
    """
    normalized = normalize_name(input_text)
    named_items = [(item, [normalize_name(name) for name in get_names(item) if name]) for item in items]
    predicates: tuple[Callable[[list[str]], bool], ...] = (
        lambda item_names: item_names[0] == normalized,
        lambda item_names: normalized in item_names,
        lambda item_names: item_names[0].startswith(normalized),
        lambda item_names: remove_accents(item_names[0]).startswith(remove_accents(normalized) or normalized),
    )
    for predicate in predicates if normalized else ():
        found = [item for item, item_names in named_items if predicate(item_names)]
        if len(found) == 1:
            return found[0]
        if found:
            descriptions = (
                f"{names[0]} ({names[1]})" if names[1:] and names[1] else names[0] for names in map(get_names, found)
            )
            raise RuleError(f"“{input_text}” could be {format_list(descriptions)}. Say which.", code="ambiguous_name")
    raise RuleError(
        f"No {noun} is called “{input_text}”. {suggest_name(input_text, [get_names(item)[0] for item in items])}",
        code="unknown_name",
    )
