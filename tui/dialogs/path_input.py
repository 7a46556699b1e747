"""The dialog that asks for a local file path."""

import os
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from tableside.rules.errors import RuleError
from tableside.rules.search import normalize_for_search
from tableside.rules.text import sanitize_text
from tableside.tui.dialogs.base import TextInputDialog
from tableside.tui.widgets.styled_text import StyledRow, flow_rows, pad_text

_MAX_SCANNED_ENTRIES = 5000


class PathInputDialog(TextInputDialog):
    """Lists the paths that complete the input; tab cycles through them."""

    def __init__(self, title: str, on_submit: Callable[[str], None], suffixes: tuple[str, ...], text: str = "") -> None:
        note = sanitize_text(f"In {Path.cwd()} · tab completes")
        super().__init__(title, lambda _: on_submit(self._parse_path()), text, note)
        self._suffixes = suffixes
        self._matches, self._match_index = self._find_matches(), -1

    def _parse_path(self) -> str:
        # A file dropped on a terminal comes in quotes.
        if not (input_text := self.editor.text.strip().strip("'\"")):
            raise RuleError("Type the name of a file, or press tab.", code="empty_path")
        return os.path.expanduser(input_text)

    def _find_matches(self) -> list[str]:
        # `os.path` keeps the typed spelling, such as "./" and a trailing separator; `Path` would normalize it.
        directory, name_prefix = os.path.split(self.editor.text)
        matches, prefix = [], normalize_for_search(name_prefix) + (" " if name_prefix.endswith(" ") else "")
        with suppress(OSError), os.scandir(os.path.expanduser(directory) or ".") as entries:
            for entry in islice(entries, _MAX_SCANNED_ENTRIES):
                name = normalize_for_search(entry.name)
                is_hidden = name.startswith(".") and not name_prefix
                if name.startswith(prefix) and not is_hidden and entry.name.isprintable():
                    if entry.is_dir():
                        matches.append((True, name, os.path.join(directory, entry.name, "")))
                    elif name.endswith(self._suffixes):
                        matches.append((False, name, os.path.join(directory, entry.name)))
        return [path for _, _, path in sorted(matches)]

    def handle_paste(self, text: str) -> None:
        super().handle_paste(text)
        self._matches, self._match_index = self._find_matches(), -1

    def handle_key(self, key: str) -> None:
        if key == "tab" and self._matches:
            self._match_index = (self._match_index + 1) % len(self._matches)
            self.editor.set_text(self._matches[self._match_index])
        else:
            super().handle_key(key)
        if key != "tab" or len(self._matches) == 1:
            self._matches, self._match_index = self._find_matches(), -1

    def draw_rows(self, width: int, max_height: int) -> list[StyledRow]:
        rows = super().draw_rows(width, max_height)
        first_index = max(0, self._match_index - 3)
        segments: list[StyledRow] = []
        if self._matches != [self.editor.text]:
            for index, path in enumerate(self._matches[first_index : first_index + 40], first_index):
                name = path[len(os.path.dirname(path.rstrip(os.sep))) :].lstrip(os.sep)
                segments.append(
                    ((pad_text(name, width).rstrip(), "accent bold" if index == self._match_index else "dim"),)
                )
        return rows + flow_rows(segments, width)[: max(0, min(4, max_height - len(rows)))]
