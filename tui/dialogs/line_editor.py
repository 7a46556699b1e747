"""A single-line text editor."""

import re
from itertools import groupby

from tableside.rules.errors import RuleError
from tableside.rules.text import MAX_LINE_LENGTH, sanitize_text
from tableside.tui.key_bindings import KeyBinding, get_key_text
from tableside.tui.widgets.styled_text import StyledRow, measure_text

WORD_KEYS = ("alt+b", "alt+f", "alt+d", "alt+backspace")
"""Terminals send these as ESC and a key; macOS sends the first two for option+← and option+→."""
EDITING_BINDINGS = [
    KeyBinding(keys, text, group="Text fields")
    for keys, text in (
        ("ctrl+left ctrl+right", "Move by a word; so do alt+b and alt+f"),
        ("home end", "Move to the start or the end"),
        ("shift+left shift+right", "Select; add ctrl for a word. Dragging the mouse selects any text"),
        ("ctrl+c", "Copy the selection; ctrl+x cuts it, and ctrl+v pastes"),
        ("ctrl+w", "Delete a word; ctrl+u and ctrl+k delete to the start and the end"),
    )
]
_MOTIONS = ("left", "right", "ctrl+left", "ctrl+right", "home", "end")
_MOTION_ALIASES = {
    **dict.fromkeys(("alt+left", "alt+b"), "ctrl+left"),
    **dict.fromkeys(("alt+right", "alt+f"), "ctrl+right"),
    "ctrl+a": "home",
    "ctrl+e": "end",
}
_MOTIONS_BY_DELETION_KEY = {
    "backspace": "left",
    "delete": "right",
    "ctrl+d": "right",
    "ctrl+u": "home",
    "ctrl+k": "end",
    **dict.fromkeys(("ctrl+w", "alt+backspace"), "ctrl+left"),
    **dict.fromkeys(("ctrl+delete", "alt+d"), "ctrl+right"),
}
MAX_PASTE_LENGTH = 100_000
"""A shorter paste that exceeds a field's limit stays in the field, to be shortened there."""


def normalize_paste(text: str) -> str:
    """Return `text` as one line without control characters. Its outer spaces are kept."""
    if len(text) > MAX_PASTE_LENGTH:
        raise RuleError(
            f"Nothing was pasted: the text has {len(text):,} characters, and a field takes at "
            f"most {MAX_LINE_LENGTH:,}.",
            "Paste a shorter part.",
            code="paste_too_long",
        )
    line = " ".join(filter(None, text.splitlines()))
    return sanitize_text(f"<{line}>")[1:-1]


def _measure_first_word(text: str) -> int:
    """Return the length of the first word of `text`, with the spaces before it."""
    return len(text) - len(re.sub(r"^\s*\S*", "", text, count=1))


class LineEditor:
    """Applies keys synchronously. Textual's `Input` queues them, so they could overtake a focus change."""

    def __init__(self, text: str = "", is_selected: bool = False) -> None:
        self.set_text(text)
        self.is_selected = is_selected and bool(text)
        """Whether the whole text is a default, which the next character replaces."""

    def set_text(self, text: str, caret: int | None = None) -> None:
        self.text, self.is_selected = text, False
        self.caret = self._anchor = len(self.text) if caret is None else min(caret, len(self.text))

    @property
    def _selection(self) -> tuple[int, int]:
        return (
            (0, len(self.text)) if self.is_selected else (min(self._anchor, self.caret), max(self._anchor, self.caret))
        )

    @property
    def selected_text(self) -> str:
        """The text that the user has selected, which excludes a default."""
        return "" if self.is_selected else self.text[slice(*self._selection)]

    def insert_text(self, text: str) -> None:
        start, end = self._selection
        self.set_text(self.text[:start] + text + self.text[end:], start + len(text))

    def _find_destination(self, motion: str) -> int:
        before, after = self.text[: self.caret], self.text[self.caret :]
        match motion:
            case "left" | "right":
                return self.caret - bool(before) if motion == "left" else self.caret + bool(after)
            case "ctrl+left":
                return self.caret - _measure_first_word(before[::-1])
            case "ctrl+right":
                return self.caret + _measure_first_word(after)
        return 0 if motion == "home" else len(self.text)

    def handle_key(self, key: str) -> bool:
        """Apply `key`. Return False if it is not an editing key, or would move the caret out of the line."""
        motion = key.replace("shift+", "")
        motion, (start, end) = _MOTION_ALIASES.get(motion, motion), self._selection
        if text := get_key_text(key):
            self.insert_text(text)
        elif key in _MOTIONS_BY_DELETION_KEY:
            if start == end:
                self._anchor = self._find_destination(_MOTIONS_BY_DELETION_KEY[key])
            self.insert_text("")
        elif motion not in _MOTIONS:
            return False
        elif "shift+" in key:
            self.caret, self.is_selected = self._find_destination(motion), False
        elif key in ("left", "right") and self.selected_text:
            self.set_text(self.text, start if key == "left" else end)
        elif key in ("left", "right") and (self.is_selected or self._find_destination(key) == self.caret):
            return False
        else:
            self.set_text(self.text, self._find_destination(motion))
        return True

    def render_row(self, width: int, error_offset: int | None = None) -> StyledRow:
        """Render the `width` columns around the caret, marking the character at `error_offset`."""
        if self.is_selected:
            return ((self.text[:MAX_LINE_LENGTH], "reverse"),)
        text = self.text[: self.caret + MAX_LINE_LENGTH] + " "  # the rest is off screen
        start = max(0, self.caret + 1 - width)
        while start < self.caret and measure_text(text[start : self.caret + 1]) > width:
            start += 1
        selection = range(*self._selection) or range(self.caret, self.caret + 1)

        def get_style(index: int) -> str:
            return "reverse" if index in selection else "bad bold underline" if index == error_offset else ""

        indexes = range(start, min(len(text) - (len(text) - 1 not in selection), start + 2 * width))
        return tuple(("".join([text[index] for index in run]), style) for style, run in groupby(indexes, get_style))
