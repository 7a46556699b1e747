"""The map cursor of the GM's editor, which draws terrain, reveals regions and places tokens."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from tableside.rules.tactical_map import model
from tableside.rules.tactical_map.model import Tile, format_tile
from tableside.tui.key_bindings import KeyBinding, bind_map_key
from tableside.tui.screens.map_cursor import MapCursor, render_status
from tableside.tui.widgets.map_panel import MapOverlay
from tableside.tui.widgets.styled_text import highlight_keys
lazy from tableside.tui.dialogs.import_export import ask_import_path, ask_map_export_path

if TYPE_CHECKING:
    from tableside.tui.screens.combat import CombatPage


@dataclass(frozen=True)
class _Rectangle:
    columns: range
    rows: range

    def __contains__(self, tile: object) -> bool:
        return isinstance(tile, tuple) and tile[0] in self.columns and tile[1] in self.rows


class EditCursor(MapCursor):
    is_editor = True
    _BRUSHES: Mapping[str, str] = {
        symbol: name for name, symbol in model.TERRAIN_SYMBOLS.items() if symbol != model.OPEN_DOOR
    }
    key_hints = tuple(
        highlight_keys(hint, "dim")
        for hint in (
            *(f"|{symbol}| {name}" for symbol, name in _BRUSHES.items()),
            *("|space| rectangle", "|l| label", "|r| reveal", "|h| hide", "|p| place", "|d| distance"),
            *("|n| new map", "|<| import", "|>| export", "|D| no map"),
        )
    )

    def __init__(self, page: CombatPage, on_close: Callable[[], None]) -> None:
        super().__init__(page, on_close)
        self._anchor: Tile | None = None
        self._dragged_id: str | None = None

    def sync_with_view(self) -> bool:
        self._anchor = self._anchor and self._map.clamp_tile(self._anchor)
        self._dragged_id = self._dragged_id if self._dragged_id in self._map.tokens else None
        return super().sync_with_view() and self._page.view.seat.is_gm

    def build_overlay(self) -> MapOverlay:
        facts, area, view = self._describe_tile(), None, self._page.view
        facts.append("" if self._map.is_revealed(self.tile) else "unrevealed")
        if self._anchor:
            area = _Rectangle(*(range(min(pair), max(pair) + 1) for pair in zip(self._anchor, self.tile, strict=True)))
            distance = self._map.format_tiles(self._map.grid.measure_distance(self._anchor, self.tile))
            facts += [f"{len(area.columns)} by {len(area.rows)} tiles", distance]
            hint = "now draw, reveal or hide"
        elif self._dragged_id:
            facts.append(f"holding {view.get_name(self._dragged_id)}")
            hint = "|enter| puts down"
        else:
            door_hint = "|enter| opens or closes" if self._symbol in model.DOORS else ""
            hint = "|enter| picks up" if self._occupant_id else door_hint
        return MapOverlay(
            (self.tile,),
            self._dragged_id,
            self.tile,
            area=area or (),
            title=f"{self._map.title or 'Map'}: editing",
            status=render_status(facts, hint),
            key_hints=self.key_hints,
        )

    def _run_on_region(self, command_name: str, _: str, **arguments: str) -> None:
        anchor, self._anchor = self._anchor, None
        corners = {"at": format_tile(anchor or self.tile)} | ({"to": format_tile(self.tile)} if anchor else {})
        self._run_at_cursor(command_name, **arguments, **corners)

    def _toggle_anchor(self, key: str) -> None:
        self._anchor, self._dragged_id = None if self._anchor else self.tile, None
        if key == "ctrl+a":
            self._anchor, self.tile = (self._map.width, self._map.height), (1, 1)

    def confirm_tile(self, _: str = "") -> None:
        dragged_id, self._dragged_id, self._anchor = self._dragged_id, None, None
        if dragged_id and self.tile != self._map.tokens[dragged_id].tile:
            self._run_at_cursor("place", target=dragged_id, at=format_tile(self.tile))
        elif self._occupant_id:
            self._dragged_id = None if dragged_id else self._occupant_id
        elif self._symbol in model.DOORS:
            self._run_at_cursor("door", at=format_tile(self.tile))

    def handle_drag(self, start: Tile, end: Tile, is_released: bool) -> None:
        """Dragging a token places it, and dragging from any other tile selects a rectangle."""
        self._dragged_id = self._map.occupant_ids.get(start)
        self._anchor = None if self._dragged_id else start
        self.move_to(end)
        if is_released and self._dragged_id:
            self.confirm_tile()

    def _cancel_selection(self, _: str) -> None:
        if not (self._anchor or self._dragged_id):
            self._on_close()
        self._anchor = self._dragged_id = None

    def _ask_label(self, _: str) -> None:
        text = self._map.labels.get(self.tile)
        self._presenter.run_command("label", {"at": format_tile(self.tile)}, {"text": text} if text else {})

    def _measure_distance(self, _: str) -> None:
        self._presenter.run_command("measure", {"target": format_tile(self._anchor or self.tile)})

    def _list_mode_bindings(self) -> list[KeyBinding]:
        presenter, run_on_region = self._presenter, self._run_on_region
        return [
            bind_map_key("escape", "Drop the selection, or leave the editor", self._cancel_selection, "done"),
            bind_map_key("enter", "Pick up or put down a token; open or close a door", self.confirm_tile),
            bind_map_key("space ctrl+a", "Start a rectangle here; select the whole map", self._toggle_anchor),
            *(
                bind_map_key(symbol, f"Draw: {name}", partial(run_on_region, "terrain", kind=name))
                for symbol, name in self._BRUSHES.items()
            ),
            bind_map_key("l", "Label this tile", self._ask_label),
            bind_map_key("r", "Reveal this room, or the rectangle", partial(run_on_region, "map reveal")),
            bind_map_key("h", "Hide this room, or the rectangle", partial(run_on_region, "map hide")),
            bind_map_key(
                "p",
                "Place anyone here, or resize them",
                lambda _: presenter.run_command("place", {"at": format_tile(self.tile)}),
            ),
            bind_map_key("d", "Log the distance from here", self._measure_distance),
            bind_map_key(
                "n", "Replace the map with an empty or generated one", lambda _: presenter.run_command("map new")
            ),
            bind_map_key("<", "Import a map from a text file", lambda _: ask_import_path(presenter)),
            bind_map_key(">", "Export the map as a text file", lambda _: ask_map_export_path(presenter)),
            bind_map_key("D", "Remove the map; u restores it", lambda _: self._run_at_cursor("map off")),
        ]
