"""Edits values in a hand-written TOML file, preserving its comments and layout."""

import re
import tomllib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, MutableMapping, MutableSequence
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from tableside.rules.content.type_coercion import normalize_field_name
from tableside.saves.storage.atomic_write import SaveError

type TomlData = Mapping[str, Any]

_BOM = "\ufeff"
_LINE_END = re.compile(r"\r\n?|\n")
_STRING_OR_COMMENT = re.compile(r'''"""(?:\\.|[^\\])*?"{3,5}|'{3}.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|(#[^\n]*)''', re.S)


class TomlEditError(SaveError):
    def __init__(self, path: str) -> None:
        super().__init__(
            f"The change cannot be applied to {path} without altering its layout, so nothing was changed.",
            "Make the change in an editor.",
            code="toml_edit_failed",
        )


def edit_toml(original_text: str, before: TomlData, after: TomlData, path: str) -> str:
    """Return `original_text`, which was parsed as `before`, with only the values that differ in `after` edited."""
    text = _LINE_END.sub("\n", original_text.removeprefix(_BOM))
    line_ending = next(iter(_LINE_END.findall(original_text)), "\n")
    text = text.removesuffix("\n") + "\n" if text else ""
    expected = tomllib.loads(text)
    _update_table(expected, before, after, lambda value: value)
    # A new [table] among dotted keys would capture the keys below it, so the second attempt uses inline tables.
    for build_item in (tomlkit.item, _build_inline_item):
        with suppress(TOMLKitError, ValueError):
            document = tomlkit.parse(text)
            _update_table(document, before, after, build_item)
            edited_text = "".join(_restore_comments(text, document.as_string()))
            if tomllib.loads(edited_text) == expected:
                return (_BOM if original_text.startswith(_BOM) else "") + edited_text.replace("\n", line_ending)
    raise TomlEditError(path)


def _build_inline_item(value: Any) -> Any:
    array = tomlkit.array()
    array.append(value)
    return array.item(0)


def _normalize_key(key: str) -> list[str]:
    return [normalize_field_name(part) for part in key.split(":")]


def _update_table(
    table: MutableMapping[str, Any], before: TomlData, after: TomlData, build_item: Callable[[Any], Any]
) -> None:
    keys = {**before, **after}
    for key in keys:
        old, new = before.get(key), after.get(key)
        if old == new:
            continue
        equivalent_keys = (
            candidate
            for candidate in table
            if candidate not in keys and _normalize_key(candidate) == _normalize_key(key)
        )
        document_key = key if key in table else next(equivalent_keys, key)
        existing = table.get(document_key)
        if isinstance(existing, MutableMapping) and isinstance(new, dict):
            _update_table(existing, old or {}, new, build_item)
        elif new is None:
            table.pop(document_key, None)
        elif isinstance(existing, list) and isinstance(old, list) and len(existing) == len(old) > 0:
            _update_list(existing, old, new)
        else:
            table[document_key] = build_item(new)


def _update_list(items: MutableSequence[Any], before: list[Any], after: list[Any]) -> None:
    opcodes = SequenceMatcher(None, [*map(repr, before)], [*map(repr, after)], False).get_opcodes()
    for tag, start, end, new_start, new_end in reversed(opcodes):
        if tag != "equal":
            for index in reversed(range(start, end)):
                del items[index]
            for index, item in enumerate(after[new_start:new_end], start):
                items.insert(index, item)


def _find_comments(text: str) -> dict[int, str]:
    """Return the comments in `text`, by zero-based line index."""
    matches = (match for match in _STRING_OR_COMMENT.finditer(text) if match[1])
    return {text.count("\n", 0, match.start()): match[1].rstrip() for match in matches}


def _restore_comments(before: str, after: str) -> Iterator[str]:
    """Yield the lines of `after`, with the comments that tomlkit deleted along with their keys."""
    old, new = (re.findall(r".*\n|.+", text) for text in (before, after))
    comments = _find_comments(before)
    dropped_comments = Counter(comments.values()) - Counter(_find_comments(after).values())
    for tag, start, end, new_start, new_end in _compute_opcodes(old, new):
        for index in range(start, end) if tag != "equal" else ():
            if dropped_comments[comments.get(index, "")] > 0:
                yield old[index] if old[index].lstrip()[:1] == "#" else f"# {old[index].lstrip()}"
        yield from new[new_start:new_end]


def _compute_opcodes(old: list[str], new: list[str]) -> list[tuple[str, int, int, int, int]]:
    """Return diff opcodes, with lines inserted just before a [table] moved above that table's comments."""
    opcodes: list[tuple[str, int, int, int, int]] = []
    for opcode in SequenceMatcher(None, old, new, False).get_opcodes():
        tag, insert_index = opcode[:2]
        if tag == "insert" and opcodes and insert_index < len(old) and old[insert_index].lstrip().startswith("["):
            _, start, _, new_start, new_end = opcodes.pop()
            comment_start = insert_index
            while comment_start > start and old[comment_start - 1].lstrip()[:1] in ("", "#"):
                comment_start -= 1
            split_index = new_end - (insert_index - comment_start)
            has_extra_blank_line = (
                comment_start < insert_index and not old[comment_start].strip() and not new[opcode[4] - 1].strip()
            )
            insertion = (*opcode[:4], opcode[4] - has_extra_blank_line)
            opcodes += [
                ("equal", start, comment_start, new_start, split_index),
                insertion,
                ("equal", comment_start, insert_index, split_index, new_end),
            ]
        else:
            opcodes.append(opcode)
    return opcodes
