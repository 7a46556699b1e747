"""A list of characters in aligned columns. Conditions that do not fit wrap onto unused rows."""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from tableside.rules.engine.game_interface import Meter
from tableside.rules.views.seat_view import CharacterView
from tableside.tui.games import GameStyle
from tableside.tui.widgets.character_card import SIDE_MARKS, format_meter, get_meter_style, render_gauge
from tableside.tui.widgets.list_panel import ListPanel, render_cursor_row
from tableside.tui.widgets.styled_text import StyledRow, fit_row, flow_with_commas, measure_row, measure_text, pad_text

_MAX_BOXES = 14
_MIN_CONDITIONS_WIDTH = 14
"""A secondary meter gets a column only if this width remains for conditions."""


class _ColumnWidths(NamedTuple):
    width: int
    name: int
    """With the side's mark."""
    bar: int
    digits: int
    shows_maximum: bool
    """Whether health is formatted as "7/9" rather than "7"."""
    health: int
    meters: tuple[int, ...]
    """The width of the column for each character's first secondary meter, for its second, and so on."""


def _is_boxed(meter: Meter) -> bool:
    return meter.style == "boxes" and len(meter.boxes) <= _MAX_BOXES


def _format_amount(meter: Meter, shows_maximum: bool) -> str:
    return format_meter(meter) if shows_maximum else str(meter.current_value)


def _list_secondary_meters(character: CharacterView, game_style: GameStyle) -> list[tuple[str, str]]:
    """Return the label and the amount of each meter in `roster_meter_keys` that `character` has."""
    meters = {meter.key: meter for meter in character.meters if meter.maximum}
    return [
        (game_style.meter_labels.get(key, meters[key].label), format_meter(meters[key]))
        for key in game_style.roster_meter_keys
        if key in meters
    ]


def _measure_columns(characters: Sequence[CharacterView], width: int, game_style: GameStyle) -> _ColumnWidths:
    name = min(max(measure_text(character.name) for character in characters), max(10, width // 3, width - 40)) + 3
    available_width = width - name
    bar, shows_maximum = (7 if available_width < 32 else 10 if available_width < 64 else 16, available_width >= 23)
    health_meters = [character.meters[0] for character in characters if character.meters]
    digits = max(
        (len(_format_amount(meter, shows_maximum)) for meter in health_meters if not _is_boxed(meter)), default=0
    )
    health = 1 + max((len(meter.boxes) if _is_boxed(meter) else bar + 1 + digits for meter in health_meters), default=0)
    available_width -= health
    meters: tuple[int, ...] = ()
    secondary_meters = [_list_secondary_meters(character, game_style) for character in characters]
    for column in zip_longest(*secondary_meters, fillvalue=("", "")):
        meter_width = max(measure_text(label) + len(amount) for label, amount in column) + 3
        if (available_width := available_width - meter_width) >= _MIN_CONDITIONS_WIDTH:
            meters += (meter_width,)
    return _ColumnWidths(width, name, bar, digits, shows_maximum, health, meters)


def _render_name(character: CharacterView, columns: _ColumnWidths) -> StyledRow:
    width = columns.name - 3
    style = {"up": "bold" if character.side == "party" else "bad", "down": "dim", "dead": "dim strike"}
    stem, _, number = character.name.rpartition(" ")
    if stem and number.isdecimal() and measure_text(character.name) > width:
        name = pad_text(stem, width - len(number)) + number  # keep the distinguishing number
    else:
        name = pad_text(character.name, width).rstrip()
    mark, mark_style = SIDE_MARKS[character.side]
    padding = " " * (columns.name - 2 - measure_text(name))
    return ((f"{mark} ", mark_style), (name, style[character.status]), (padding, ""))


def _render_health_variants(character: CharacterView, columns: _ColumnWidths, game_style: GameStyle) -> list[StyledRow]:
    """Return alternative renderings of the character's health, widest first."""
    if not character.meters:
        return [((f"{character.health_text} ".ljust(columns.health), "dim"),)]
    meter = character.meters[0]
    if _is_boxed(meter):
        compact = (*render_gauge(meter, _MAX_BOXES, True, game_style), (" ", ""))
    else:
        amount = _format_amount(meter, columns.shows_maximum).rjust(columns.digits)
        compact = (*render_gauge(meter, columns.bar, True, game_style), (f" {amount} ", ""))
    padded = full = fit_row(compact, max(columns.health, measure_row(compact)))
    secondary_meters = [*_list_secondary_meters(character, game_style), *[("", "")] * len(columns.meters)]
    for (label, amount), meter_width in zip(secondary_meters, columns.meters, strict=False):
        full += ((f" {label} ", "dim"), (f"{amount.rjust(meter_width - measure_text(label) - 3)} ", ""))
    return [full, padded, compact, ((f"{format_meter(meter)} ", get_meter_style(meter)),)]


def _render_character(
    character: CharacterView, extra_row_count: int, columns: _ColumnWidths, game_style: GameStyle
) -> list[StyledRow]:
    """Render name, health, remaining actions and conditions, in at most `1 + extra_row_count` rows."""
    name_row, health_variants = (
        _render_name(character, columns),
        _render_health_variants(character, columns, game_style),
    )
    available_width = columns.width - measure_row(name_row)
    labels = [*character.tags, *(effect.summary for effect in character.effects)]
    if character.is_hidden:
        labels.append("hidden")
    style = "warn" if character.status == "up" else "bad"
    pips: StyledRow = ((character.pips + (" " if labels else ""), "accent"),) if character.pips else ()
    condition_row: StyledRow = ((", ".join(labels), style),)
    # Conditions may use the padding of a short health track, unless other columns follow it.
    for health in health_variants[: 1 if columns.meters else 3]:
        if measure_row(health + pips + condition_row) <= available_width:
            return [name_row + health + pips + condition_row]
    if extra_row_count and labels and measure_row(health_variants[0]) <= available_width:
        indent = measure_row(name_row) if measure_row(condition_row) <= available_width else 2
        wrapped_rows = flow_with_commas([((label, style),) for label in labels], columns.width - indent)
        if len(wrapped_rows) <= extra_row_count:
            first_row = name_row + health_variants[0]
            if pips and measure_row(health_variants[0]) + measure_text(character.pips) <= available_width:
                first_row += ((character.pips, "accent"),)
            return [first_row, *(((" " * indent, ""), *row) for row in wrapped_rows)]
    # On a single row, shorten the health and drop the pips before truncating the conditions.
    variants = [health + suffix for health in health_variants for suffix in (pips + condition_row, condition_row)]
    variants += [
        (*health_variants[-1], (f"{', '.join(labels[:count])}, …", style)) for count in range(len(labels) - 1, 0, -1)
    ]
    fitting_variants = (variant for variant in variants if measure_row(variant) <= available_width)
    return [name_row + next(fitting_variants, health_variants[-1] + condition_row)]


class Roster(ListPanel[str]):
    def __init__(
        self,
        get_character: Callable[[str], CharacterView],
        render_prefix: Callable[[str], StyledRow],
        game_style: GameStyle,
        on_cursor_move: Callable[[], None],
        empty_text: str,
    ) -> None:
        """`render_prefix` returns the text before a name, which must have the same width for every character."""
        super().__init__(self._render_single_row, on_cursor_move, "roster", empty_text)
        self._get_character, self._render_prefix, self._game_style = (get_character, render_prefix, game_style)
        self.prefix_heading = ""
        """If set, a first row labels the columns, provided that all items still fit."""
        self._columns: _ColumnWidths | None = None
        self._measured_size = (0, 0)
        self._row_cache: dict[str, tuple[CharacterView, int, list[StyledRow]]] = {}
        """Rendered rows with their inputs, by character id. Most commands change only one or two characters."""
        self._item_index_by_row: list[int | None] = []
        """Empty unless all items are visible."""

    def set_items(self, items: Sequence[str], is_preferred: Callable[[str], bool] | None = None) -> None:
        self._measured_size = (0, 0)
        super().set_items(items, is_preferred)

    def _get_character_rows(self, id: str, extra_row_count: int) -> list[StyledRow]:
        assert self._columns
        character, cached = self._get_character(id), self._row_cache.get(id)
        if not cached or cached[0] is not character or cached[1] != extra_row_count:
            rows = _render_character(character, extra_row_count, self._columns, self._game_style)
            cached = self._row_cache[id] = character, extra_row_count, rows
        return cached[2]

    def _render_single_row(self, id: str, width: int, _: bool) -> StyledRow:
        return self._render_prefix(id) + self._get_character_rows(id, 0)[0]

    def _render_column_headings(self, prefix_width: int) -> StyledRow:
        assert self._columns
        columns, characters = self._columns, list(map(self._get_character, self.items))
        meter = next((character.meters[0] for character in characters if character.meters), None)
        health_label = self._game_style.meter_labels.get(meter.key, meter.label) if meter else "Health"
        text = f"{self.prefix_heading:<{prefix_width + 3}}{'Name' if columns.name > 6 else '':<{columns.name - 2}}"
        text += f"{health_label:<{columns.health + sum(columns.meters)}}"
        has_pips = any(character.pips for character in characters)
        return ((text + "Actions" if has_pips and len(text) + 6 <= columns.width + prefix_width else text, "dim"),)

    def find_index_at(self, x: int, y: int) -> int | None:
        if not self._item_index_by_row:
            return super().find_index_at(x, y)
        return self._item_index_by_row[y] if 0 <= y < len(self._item_index_by_row) else None

    def draw_rows(self, width: int, height: int) -> Sequence[StyledRow]:
        self._item_index_by_row = []
        if not self.items or not height:
            return super().draw_rows(width, height)
        prefix_width = measure_row(self._render_prefix(self.items[0]))
        inner_width = width - prefix_width - 1
        if self._measured_size != (inner_width, height):
            self._measured_size = inner_width, height
            # Measure only the first page, since a campaign may have a thousand characters.
            columns = _measure_columns(
                [self._get_character(id) for id in self.items[:height]], inner_width, self._game_style
            )
            if columns != self._columns:
                self._columns, self._row_cache = columns, {}
        if len(self.items) >= height:
            return super().draw_rows(width, height)
        self.footer_text = ()
        rows = [self._render_column_headings(prefix_width)] if self.prefix_heading else []
        self._item_index_by_row += [None] * len(rows)
        for index, id in enumerate(self.items):
            prefix = self._render_prefix(id)
            for line in self._get_character_rows(id, height - len(rows) - (len(self.items) - index)):
                rows.append(render_cursor_row(prefix + line, width, index == self.cursor, self.is_highlighted))
                self._item_index_by_row.append(index)
                prefix = ((" " * prefix_width, ""),)
        return rows
