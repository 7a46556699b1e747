"""Draws the visible part of the battle map, and converts mouse positions to tiles."""

from collections.abc import Callable, Container, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from rich.cells import chop_cells, set_cell_size
from textual import events

from tableside.rules.tactical_map.model import COVER, DOOR, FLOOR, OPEN_DOOR, ROUGH, UNREVEALED, WALL, Tile, Token
from tableside.rules.views.map_view import MapView
from tableside.rules.views.seat_view import SeatView
from tableside.tui.widgets.character_card import SIDE_MARKS, get_meter_style
from tableside.tui.widgets.panel import Panel
from tableside.tui.widgets.styled_text import Span, StyledRow, flow_rows, measure_text, pad_rows, render_bar

_TILE_WIDTH, _MIN_SQUARE_WIDTH = 4, 3
_TERRAIN: Mapping[str, Span] = {
    FLOOR: (" · ", "faint"),
    WALL: ("████", "faint"),
    DOOR: ("+++", "warn bold"),
    OPEN_DOOR: ("/ /", "warn"),
    ROUGH: ("≈≈≈", "dim"),
    COVER: ("▄▄▄", "dim"),
    UNREVEALED: (" ? ", "faint"),
    " ": ("", "faint"),
}
_UNREVEALED_TERRAIN = {symbol: (text, "faint") for symbol, (text, _) in _TERRAIN.items()} | {
    FLOOR: _TERRAIN[UNREVEALED],
    WALL: ("░░░░", "faint"),
}
"""How the GM sees the tiles that the players do not."""
_LOWER_HALVES = str.maketrans(FLOOR + ROUGH + COVER + UNREVEALED, "    ")
"""Only walls and doors fill both rows of a tall tile."""
_REACHABLE, _PAID_REACH, _PATH, _AREA = ("•", "dim"), ("◦", "warn"), ("◆", "good bold"), ("×", "warn bold")
_ASCII_TRANSLATION = str.maketrans("·≈▄░•◦▔", ".~%:o-=")
_SCROLL_MARGIN, _WHEEL_STEP, _MAX_FOCUS_TILES = 1, 3, 16

type _Cells = tuple[tuple[int, Span], ...]
"""Spans by column. One character replaces only the centre of the terrain; an empty one is the cursor."""


class MapOverlay(NamedTuple):
    """What is drawn over the terrain and the tokens."""

    focus_tiles: tuple[Tile, ...] = ()
    """The viewport scrolls to these when they change. The last has priority."""
    selected_id: str | None = None
    cursor: Tile | None = None
    reachable_tiles: Mapping[Tile, int] = frozendict()
    """The cost of each."""
    path: Sequence[Tile] = ()
    area: Container[Tile] = ()
    target_ids: Sequence[str] = ()
    free_cost: int = 0
    """If not 0, reachable tiles that cost more have another mark."""
    title: str = ""
    status: StyledRow = ()
    key_hints: Sequence[StyledRow] = ()
    moved_tokens: Mapping[str, Token] = frozendict()
    """The positions that an unfinished action has reached, by character id."""


@lru_cache(512)
def _render_row(symbols: str, fog: str, left: int, layers: tuple[_Cells, ...], width: int, is_ascii: bool) -> StyledRow:
    """`symbols` and `fog` start at column `left`. `width` is that of one tile."""
    terrain = [
        (_UNREVEALED_TERRAIN if fog[index : index + 1] == UNREVEALED else _TERRAIN)[symbol]
        for index, symbol in enumerate(symbols)
    ]
    translation = _ASCII_TRANSLATION if is_ascii else {}
    terrain = [(text.ljust(width)[:width].translate(translation), style) for text, style in terrain]
    cells = terrain.copy()
    for layer in layers:
        for x, (text, style) in layer:
            if not 0 <= (index := x - left) < len(cells):
                continue
            if not text:
                text, style = f"[{terrain[index][0][1]}]".ljust(width), "accent bold reverse"
            elif len(text) == 1:
                text = terrain[index][0][0] + text.translate(translation) + terrain[index][0][2:]
            cells[index] = text, style
    spans: list[Span] = []
    for text, style in cells:
        is_decorated = style.endswith(("reverse", "underline"))
        spans += [(text.rstrip(), style), (text[len(text.rstrip()) :], "")] if is_decorated else [(text, style)]
    return tuple([("".join(map(itemgetter(0), group)), style) for style, group in groupby(spans, itemgetter(1))])


def _group_by_row(cells: Mapping[Tile, Span]) -> dict[int, _Cells]:
    rows: dict[int, list[tuple[int, Span]]] = {}
    for (x, y), span in cells.items():
        rows.setdefault(y, []).append((x, span))
    return {y: tuple(row) for y, row in rows.items()}


def _scroll_axis(start: int, count: int, length: int, indexes: Sequence[int]) -> int:
    """Return the first visible index. It changes by half a page, so that few keys repaint every row."""
    margin = _SCROLL_MARGIN if count > 4 else 0
    indexes = indexes[-_MAX_FOCUS_TILES:]
    while indexes and max(indexes) - min(indexes) >= count - 2 * margin:
        indexes = indexes[1:]
    if indexes and not start + margin <= min(indexes) <= max(indexes) < start + count - margin:
        start = (min(indexes) + max(indexes) - count + 2) // 2
    return max(1, min(start, length - count + 1))


class MapPanel(Panel):
    ALLOW_SELECT = False

    def __init__(self, view: SeatView, is_ascii: bool) -> None:
        super().__init__(id="map")
        self.view, self.overlay, self._is_ascii = view, MapOverlay(), is_ascii
        self.visible_height = 1 << 10
        """The rows above any dialog, with the top border."""
        self.tile_click_handler: Callable[[Tile], None] = lambda tile: None
        self.drag_handler: Callable[[Tile, Tile, bool], None] = lambda start, end, is_released: None
        self._left = self._top = 1
        self._columns = self._visible_rows = range(0)
        self._indent, self._tile_width, self._tile_height = 0, _TILE_WIDTH, 1
        self._drag_tiles: tuple[Tile, Tile] | None = None
        self._is_dragging = False
        self._cache: dict[str, tuple[object, dict[int, _Cells]]] = {}
        self._scroll_key: object = None
        self._pending_map: tuple[SeatView, Mapping[str, Token], MapView] | None = None
        self.wheel_handler = lambda direction: self._scroll_by(0, direction)

    @property
    def _map(self) -> MapView:
        assert self.view.map
        if not (tokens := self.overlay.moved_tokens):
            return self.view.map
        if not self._pending_map or self._pending_map[:2] != (self.view, tokens):
            self._pending_map = self.view, tokens, self.view.map.with_tokens(tokens)
        return self._pending_map[2]

    def _get_layer(self, name: str, key: object, build: Callable[[], Mapping[Tile, Span]]) -> dict[int, _Cells]:
        if name not in self._cache or self._cache[name][0] != key:
            self._cache[name] = key, _group_by_row(build())
        return self._cache[name][1]

    def _render_token(self, character_id: str) -> Span:
        view, overlay, width = self.view, self.overlay, self._tile_width
        token = self._map.tokens[character_id]
        mark, style = SIDE_MARKS[token.side]
        label = view.handles[character_id] or view.get_name(character_id)[:2]
        label = label.capitalize() if token.side == "party" else label.lower()
        if token.status != "up":
            mark, style = "✗", "faint" if token.status == "dead" else "dim"
        elif token.is_hidden:
            mark, style = "?", f"{style} italic"
        if character_id == view.active_id:
            mark = "▶"
        style += " bold underline" if character_id == overlay.selected_id else " bold"
        if character_id in overlay.target_ids:
            mark, style = _AREA[0], f"{style} reverse"
        is_numbered = label[-1].isdecimal() and measure_text(label) >= width
        return set_cell_size(label[0] + label[1:][1 - width :] if is_numbered else mark + label, width), style

    def _render_cursor(self, tile: Tile) -> Span:
        if (character_id := self._map.occupant_ids.get(tile)) is None:
            return "", ""
        text, style = self._render_token(character_id)
        return text, f"{style.removesuffix(' reverse')} reverse"

    def _build_token_cells(self) -> dict[Tile, Span]:
        columns, rows = self._columns, self._visible_rows
        occupant_ids = self._map.occupant_ids.items()
        return {tile: self._render_token(id) for tile, id in occupant_ids if tile[0] in columns and tile[1] in rows}

    def _build_label_cells(self) -> dict[Tile, Span]:
        """A label continues over the floor to its right. On other terrain, only the status row has it."""
        battle_map, cells = self._map, {}
        width = self._tile_width
        for (left, y), text in sorted(battle_map.labels.items()):
            for x, chunk in enumerate(chop_cells(text, width), left):
                if battle_map.rows[y - 1][x - 1 : x] != FLOOR:
                    break
                cells[x, y] = set_cell_size(chunk, width), "dim italic"
        return cells

    def _build_health_cells(self) -> dict[Tile, Span]:
        """Return the bars for the second row of tall tiles. A bar has one style, so lost health is blank."""
        cells, width = {}, self._tile_width
        for character_id, token in self._map.tokens.items():
            character = self.view.get_character(character_id)
            if character.meters and character.status == "up" and self._map.occupant_ids[token.tile] == character_id:
                meter = character.meters[0]
                bar, _ = render_bar(meter.current_value, meter.maximum, width - 1, "")[0]
                cells[token.tile] = ("▔" * len(bar)).ljust(width), get_meter_style(meter)
        return cells

    def _build_reach_cells(self) -> dict[Tile, Span]:
        tiles, free_cost = self.overlay.reachable_tiles, self.overlay.free_cost
        return {tile: _PAID_REACH if 0 < free_cost < cost else _REACHABLE for tile, cost in tiles.items()}

    def _build_area_cells(self) -> dict[Tile, Span]:
        area, rows = self.overlay.area, self._map.rows
        tiles = ((x, y) for y in self._visible_rows for x in self._columns) if area else ()
        is_gm = self.view.seat.is_gm
        return {(x, y): _AREA for x, y in tiles if (x, y) in area and (is_gm or rows[y - 1][x - 1] != UNREVEALED)}

    def _update_viewport(self, width: int, height: int) -> None:
        battle_map, tiles = self._map, self.overlay.focus_tiles
        shift = _TILE_WIDTH // 2 if battle_map.grid_name == "hex" else 0
        cell_width = _TILE_WIDTH if shift or battle_map.width * _TILE_WIDTH <= width else _MIN_SQUARE_WIDTH
        self._tile_width, self._tile_height = cell_width, 2 if 2 * battle_map.height <= height else 1
        column_count = max(1, (width - shift) // cell_width)
        uncovered_height = max(1, min(height, self.visible_height - 1) // self._tile_height)
        scroll_key = tiles, column_count, uncovered_height
        tiles, self._scroll_key = tiles if scroll_key != self._scroll_key else (), scroll_key
        self._left = _scroll_axis(self._left, column_count, battle_map.width, [x for x, _ in tiles])
        self._top = _scroll_axis(self._top, uncovered_height, battle_map.height, [y for _, y in tiles])
        self._columns = range(self._left, min(self._left + column_count, battle_map.width + 1))
        self._visible_rows = range(self._top, min(self._top + height, battle_map.height + 1))
        self._indent = max(0, width - shift - len(self._columns) * cell_width) // 2

    def _render_scroll_hint(self) -> StyledRow:
        """Return an arrow for each side on which the map continues, with the number of tokens there."""
        battle_map, columns, rows = self._map, self._columns, self._visible_rows
        xs, ys = ([token.tile[axis] for token in battle_map.tokens.values()] for axis in (0, 1))
        sides = (
            ("←", columns.start > 1, sum([x < columns.start for x in xs])),
            ("↑", rows.start > 1, sum([y < rows.start for y in ys])),
            ("↓", rows.stop <= battle_map.height, sum([y >= rows.stop for y in ys])),
            ("→", columns.stop <= battle_map.width, sum([x >= columns.stop for x in xs])),
        )
        text = " ".join(f"{arrow}{count or ''}" for arrow, continues, count in sides if continues)
        return ((text, "dim"),) if text else ()

    def draw_rows(self, width: int, height: int) -> Sequence[StyledRow]:
        if self.view.map is None:
            return ()
        battle_map, overlay, hint_rows = self._map, self.overlay, flow_rows(self.overlay.key_hints, width)
        height = max(1, height - len(hint_rows))
        self._update_viewport(width, height)
        viewport = self._columns, self._visible_rows, self._tile_width
        token_key = battle_map, viewport, overlay.selected_id, overlay.target_ids
        is_tall, label_key = self._tile_height == 2, (battle_map.labels, battle_map.rows, self._tile_width)
        labels = self._get_layer("labels", label_key, self._build_label_cells)
        layers = (
            {} if is_tall else labels,
            self._get_layer("reach", (overlay.reachable_tiles, overlay.free_cost), self._build_reach_cells),
            self._get_layer("area", (battle_map, viewport, overlay.area), self._build_area_cells),
            _group_by_row(dict.fromkeys(overlay.path, _PATH)),
            self._get_layer("tokens", token_key, self._build_token_cells),
            _group_by_row({overlay.cursor: self._render_cursor(overlay.cursor)} if overlay.cursor else {}),
        )
        self.heading = (
            (overlay.title or battle_map.title or "Map", "accent bold" if overlay.title else "bold"),
            (f" · {battle_map.scale_text} a tile", "dim"),
        )
        self.right_heading, self.legend = self._render_scroll_hint(), overlay.status
        self.border_style = "accent" if overlay.title else "faint"
        columns, fog = slice(self._left - 1, self._columns.stop - 1), battle_map.fog
        rows = []
        health_layer = self._get_layer("health", (battle_map, viewport), self._build_health_cells) if is_tall else {}
        for y in self._visible_rows:
            cells, indent = tuple([layer[y] for layer in layers if y in layer]), (" " * self._get_row_indent(y), "")
            symbols, fog_row = battle_map.rows[y - 1][columns], fog[y - 1][columns] if fog else ""
            rows.append((indent, *_render_row(symbols, fog_row, self._left, cells, self._tile_width, self._is_ascii)))
            if is_tall:
                symbols, cells = symbols.translate(_LOWER_HALVES), (labels.get(y, ()), health_layer.get(y, ()))
                rows.append(
                    (indent, *_render_row(symbols, fog_row, self._left, cells, self._tile_width, self._is_ascii))
                )
        return [*pad_rows(rows, height), *hint_rows]

    def _get_row_indent(self, y: int) -> int:
        return self._indent + (2 if self._map.grid_name == "hex" and y % 2 == 0 else 0)

    # The mouse

    def _find_tile(self, event: events.MouseEvent) -> Tile | None:
        if self.view.map is None or (y := self._top + (event.y - 1) // self._tile_height) not in self._visible_rows:
            return None
        x = self._left + (event.x - 2 - self._get_row_indent(y)) // self._tile_width
        return (x, y) if x in self._columns else None

    def on_mouse_down(self, event: events.MouseDown) -> None:
        tile = self._find_tile(event) if event.button == 1 else None
        self._drag_tiles, self._is_dragging = tile and (tile, tile), False

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._drag_tiles and event.button and (tile := self._find_tile(event)) and tile != self._drag_tiles[1]:
            self._drag_tiles, self._is_dragging = (self._drag_tiles[0], tile), True
            self.drag_handler(*self._drag_tiles, False)

    def on_mouse_up(self) -> None:
        tiles, self._drag_tiles = self._drag_tiles, None
        if tiles and self._is_dragging:
            self.drag_handler(*tiles, True)
        elif tiles:
            self.tile_click_handler(tiles[0])

    def _scroll_by(self, columns: int, rows: int) -> None:
        self._left, self._top = self._left + columns * _WHEEL_STEP, self._top + rows * _WHEEL_STEP
        self.redraw()

    def on_mouse_scroll_left(self) -> None:
        self._scroll_by(-1, 0)

    def on_mouse_scroll_right(self) -> None:
        self._scroll_by(1, 0)

    def list_legend(self) -> list[tuple[StyledRow, str]]:
        """Return each mark with its meaning."""
        entries = (
            ((f"{SIDE_MARKS['party'][0]}Wr", "good bold"), "one of the party, with a capital"),
            ((f"{SIDE_MARKS['foes'][0]}r1", "bad bold"), "a foe, in lower case"),
            (("✗r1", "dim"), "fallen"),
            (("?r1", "bad italic"), "hidden from the players"),
            (("×r1", "bad reverse"), "a target, or caught in the area"),
            (_TERRAIN[WALL], "a wall"),
            (("+++ / /", "warn"), "a closed door; an open one"),
            (_TERRAIN[ROUGH], "rough ground, which costs double"),
            (_TERRAIN[COVER], "cover"),
            (("? ░░░░", "faint"), "not revealed to the players"),
            (_REACHABLE, "within one move"),
            (_PAID_REACH, "beyond the free move: it takes an action"),
            (_PATH, "the path"),
            (_AREA, "the area, or the selected rectangle"),
            (("→2", "dim"), "it continues that way, with 2 tokens out of view"),
        )
        translation = _ASCII_TRANSLATION if self._is_ascii else {}
        return [(((text.translate(translation), style),), f"Map: {meaning}") for (text, style), meaning in entries]
