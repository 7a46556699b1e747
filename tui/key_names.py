"""Canonical key names, which are the same with and without the kitty keyboard protocol."""

import re
from collections.abc import Set
from unicodedata import category

from textual import events

from tableside.rules.errors import RuleError

_CONTROL_ALIASES = frozendict({"h": "backspace", "i": "tab", "m": "enter", "[": "escape", "@": "ctrl+space"})
_ABBREVIATIONS = frozendict(esc="escape", pgup="pageup", pgdn="pagedown")
_SINGLE_BYTE_KEYS = ("space", "enter", "tab", "backspace", "escape")
_SEQUENCE_KEYS = (
    *("up", "down", "left", "right", "home", "end", "pageup", "pagedown", "insert", "delete"),
    *(f"f{number}" for number in range(1, 13)),
)
_CHORD = re.compile(r"((?:(?:ctrl|shift|alt)\+)*)(.+)")


class EscapePrefixedKey(events.Key):
    """A key received right after ESC: either esc and then that key, or that key with alt."""


def get_key_name(event: events.Key) -> str:
    """Return the canonical name of the key: the character itself if it types one."""
    character = event.character
    if character == " ":
        return "space"
    if character and len(character) == 1 and category(character) != "Cc":
        return character
    return "ctrl+space" if event.key == "ctrl+@" else event.key


def normalize_key(base: str, modifiers: Set[str]) -> str:
    """Return the name of `base` with `modifiers`, without those that legacy terminals omit."""
    kept_modifiers = set(modifiers)
    if len(base) == 1 or base in _SINGLE_BYTE_KEYS:
        if "shift" in kept_modifiers and "ctrl" not in kept_modifiers and len(base) == len(base.upper()) == 1:
            base = base.upper()
        if base != "tab":
            kept_modifiers.discard("shift")
        if "ctrl" in kept_modifiers and base in _CONTROL_ALIASES:
            base = _CONTROL_ALIASES[base]
            kept_modifiers.remove("ctrl")
        elif base in _SINGLE_BYTE_KEYS and base != "space":
            kept_modifiers.discard("ctrl")
    return "+".join([*sorted(kept_modifiers), base])


def parse_key(text: str) -> str:
    """Return the canonical name of a key in the config file, if every terminal can send it."""
    spelling = text if len(text) == 1 else text.lower().replace(" ", "")
    chord = _CHORD.fullmatch("space" if text == " " else spelling)
    prefix, base = chord.groups() if chord else ("", "")
    base, modifiers = _ABBREVIATIONS.get(base, base), set(prefix.split("+")) - {""}
    is_character = len(base) == 1 and base.isprintable()
    if not (is_character or base in _SINGLE_BYTE_KEYS or base in _SEQUENCE_KEYS):
        raise RuleError(f"“{text}” is not a key.", "Write one like j, f2, down or ctrl+n.", code="unknown_key")
    name = normalize_key(base, modifiers)
    if reason := _explain_unreachable(name, base, modifiers):
        raise RuleError(f"“{text}” cannot be used: {reason}.", code="unreachable_key")
    return name


def _explain_unreachable(name: str, base: str, modifiers: set[str]) -> str:
    """Return why the key `name` would never fire, or "" if it would."""
    if name == "ctrl+q":
        return "it always quits. Choose another key"
    if len(base) == 1 and "shift" in modifiers and "ctrl" not in modifiers:
        if name[-1] == base:
            return "write the character that it types, such as ! for shift+1"
    elif name != "+".join([*sorted(modifiers), base]):
        return f"terminals send it as {name}. Choose another key"
    if (
        (len(base) == 1 and "ctrl" in modifiers and not "a" <= base <= "z")
        or (base == "f3" and modifiers)  # the same sequence as a cursor position report
        or name in ("alt+[", "alt+O", "alt+escape", "alt+shift+tab")
    ):
        return "terminals have no distinct code for it. Choose another key"
    return ""
