"""Key bindings. One list per page or dialog drives dispatch, the footer and the help."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import NamedTuple

from tableside.tui.widgets.styled_text import StyledRow, measure_row

_KEY_LABELS = {"up": "↑", "down": "↓", "left": "←", "right": "→", "escape": "esc", "pageup": "pgup", "pagedown": "pgdn"}
VI_KEYS = frozendict(j="down", k="up")
"""These act as the arrow keys on a page that does not bind them."""
_ARROW_OFFSETS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
TILE_OFFSETS = _ARROW_OFFSETS | {f"shift+{key}": (5 * x, 5 * y) for key, (x, y) in _ARROW_OFFSETS.items()}
"""The columns and rows by which each key moves a cursor on the map."""
_PINNED_BINDING_COUNT = 3
_ALTERNATIVE_KEY = re.compile(r" (ctrl\+p|f1)$")
"""The footer has room for only the first key of the palette and the help."""


class LegendEntry(NamedTuple):
    symbol: StyledRow
    meaning: str


class KeyBinding(NamedTuple):
    keys: str
    """Space-separated key names: a character, or Textual's name ("up", "ctrl+t")."""
    help: str
    handler: Callable[[str], object] | None = None
    """Called with the pressed key's name. None if a dialog handles the key itself."""
    footer_label: str = ""
    """If empty, the binding is omitted from the footer."""
    command_name: str = ""
    """If set, the binding is available only to seats that may run this command."""
    group: str = ""
    """The heading in the help. If empty, it is the page's name."""
    palette_name: str = ""
    """If set, the command palette lists the binding under this name. Commands are listed anyway."""

    @property
    def key_label(self) -> str:
        names = [_format_key(name) for name in self.keys.split()]
        if names[0] == "tab" or names[1:2] in (["delete"], ["enter"], ["ctrl+q"], ["esc"]):
            return names[0]
        if names[:4] == [*"↑↓←→"]:
            return "↑↓←→"
        if names[0][-1] in "↑←":
            return names[0] + "".join(names[1:2]).rpartition("+")[2]
        return f"{names[0]}-{names[-1]}" if names[0].isdigit() and names[1:] else " ".join(names[:2])


bind_map_key = partial(KeyBinding, group="The map")


def offset_tile(tile: tuple[int, int], key: str) -> tuple[int, int]:
    """Return `tile` moved by `key`, which must be in `TILE_OFFSETS`."""
    return tile[0] + TILE_OFFSETS[key][0], tile[1] + TILE_OFFSETS[key][1]


def _format_key(key: str) -> str:
    modifiers, plus, base = key.rpartition("+")
    return modifiers + plus + _KEY_LABELS.get(base, base)


def apply_custom_keys(
    bindings: list[KeyBinding], custom_keys: Mapping[str, str], run_line: Callable[[str], None]
) -> list[KeyBinding]:
    """Return `bindings` remapped by `custom_keys`, so that the footer and the help show the user's keys."""

    def remap_binding(binding: KeyBinding) -> KeyBinding:
        names, handler = binding.keys.split(), binding.handler
        added_names = [custom_key for name in names for custom_key, target in custom_keys.items() if target == name]
        kept_names = [name for name in names if name not in custom_keys]
        # The first name is displayed, so a custom key comes first only if it replaces a single key.
        keys = " ".join([*added_names, *kept_names] if len(names) == 1 else [*kept_names, *added_names])
        return binding._replace(keys=keys, handler=handler and (lambda key: handler(custom_keys.get(key, key))))

    if not custom_keys:
        return bindings
    lines = {key: target[1:] for key, target in custom_keys.items() if target[1:] and target[0] == ":"}
    line_bindings = [KeyBinding(key, line, lambda key: run_line(lines[key])) for key, line in lines.items()]
    return line_bindings + [binding for binding in map(remap_binding, bindings) if binding.keys]


def get_key_text(key: str) -> str:
    """Return the text that `key` types, or "" if it types none."""
    return " " if key == "space" else key if len(key) == 1 else ""


def render_footer(bindings: Iterable[KeyBinding], width: int) -> list[tuple[KeyBinding, StyledRow]]:
    """Return the labelled `bindings` that fit in `width`. The last three (undo, palette, help) are always kept."""
    segments: list[tuple[KeyBinding, StyledRow]] = [
        (
            binding,
            ((f" {_ALTERNATIVE_KEY.sub('', binding.key_label)}", "accent bold"), (f" {binding.footer_label} ", "")),
        )
        for binding in bindings
        if binding.footer_label
    ]
    while len(segments) > _PINNED_BINDING_COUNT and sum(measure_row(row) for _, row in segments) > width:
        del segments[-_PINNED_BINDING_COUNT - 1]
    return segments
