"""Structural differences between decoded JSON values. A patch preserves the order of keys."""

from collections.abc import Iterator
from typing import Any
lazy from difflib import SequenceMatcher

import msgspec

type PatchOperation = list[Any]
"""`["set", path, value]`, or `["splice", path, slices]`, where each `[start, stop, items]` replaces
part of an array or of an object's `[key, value]` pairs. A path is a list of keys and indices."""

_encode_json = msgspec.json.encode


def create_patch(source: Any, target: Any) -> list[PatchOperation]:
    return list(_compare_values(source, target, []))


def _compare_values(source: Any, target: Any, path: list[Any]) -> Iterator[PatchOperation]:
    if _encode_json(source) == _encode_json(target):  # unlike ==, this distinguishes 1 from true
        return
    if isinstance(source, dict) and isinstance(target, dict):
        if list(source) == list(target):
            for key in source:
                yield from _compare_values(source[key], target[key], [*path, key])
        else:
            yield ["splice", path, _find_slices([*source.items()], [*target.items()])]
    elif isinstance(source, list) and isinstance(target, list):
        yield ["splice", path, _find_slices(source, target)]
    else:
        yield ["set", path, target]


def _find_slices(source: list[Any], target: list[Any]) -> list[tuple[int, int, list[Any]]]:
    """Return the slices in descending order, so that no replacement shifts the indices of the next."""
    matcher = SequenceMatcher(None, [*map(_encode_json, source)], [*map(_encode_json, target)])
    return [
        (start, stop, target[target_start:target_stop])
        for tag, start, stop, target_start, target_stop in reversed(matcher.get_opcodes())
        if tag != "equal"
    ]


def apply_patch(source: Any, patch: list[PatchOperation]) -> Any:
    """Return the patched value. `source` is modified in place."""
    root = [source]
    for operation, path, argument in patch:
        parent, key = root, 0
        for next_key in path:
            parent, key = parent[key], next_key
        parent[key] = argument if operation == "set" else _splice_items(parent[key], argument)
    return root[0]


def _splice_items(container: Any, slices: list[tuple[int, int, list[Any]]]) -> Any:
    items = [*container.items()] if isinstance(container, dict) else container
    for start, stop, replacement in slices:
        items[start:stop] = replacement
    return dict(items) if isinstance(container, dict) else items
