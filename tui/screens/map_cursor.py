"""The base class of the map's cursors: the current tile, and the keys that move it."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from tableside.rules.engine.command import Action, Command
from tableside.rules.tactical_map import model
from tableside.rules.tactical_map.model import Tile, format_tile
from tableside.rules.views.map_view import MapView
from tableside.tui.key_bindings import TILE_OFFSETS, KeyBinding, bind_map_key, offset_tile
from tableside.tui.widgets.map_panel import MapOverlay
from tableside.tui.widgets.styled_text import StyledRow, highlight_keys

if TYPE_CHECKING:
    from tableside.tui.screens.combat import CombatPage

_TERRAIN_NAMES = {symbol: name for name, symbol in model.TERRAIN_SYMBOLS.items()} | {
    model.FLOOR: "",
    model.ROUGH: "rough ground",
    model.UNREVEALED: "unrevealed",
}


def render_status(facts: Sequence[str], key_hint: str = "") -> StyledRow:
    text = " · ".join(filter(None, facts))
    return ((text, ""), *highlight_keys(f" · {key_hint}", "dim")) if key_hint else ((text, ""),)


class MapCursor:
    """While it is open, its bindings take precedence over the page's. The token under it becomes the selection."""

    is_editor = False
    key_hints: Sequence[StyledRow] = ()

    def __init__(self, page: CombatPage, on_close: Callable[[], None]) -> None:
        self._page, self._presenter, self._on_close = page, page.presenter, on_close
        self._reset_tile()

    def _reset_tile(self) -> None:
        token = self._map.tokens.get(self._page.position.character_id or "")
        self._map_size = self._map.width, self._map.height
        self.tile: Tile = token.tile if token else ((self._map.width + 1) // 2, (self._map.height + 1) // 2)

    @property
    def _map(self) -> MapView:
        assert self._page.view.map
        return self._page.view.map

    @property
    def _occupant_id(self) -> str | None:
        return self._map.occupant_ids.get(self.tile)

    @property
    def _symbol(self) -> str:
        return self._map.rows[self.tile[1] - 1][self.tile[0] - 1]

    def sync_with_view(self) -> bool:
        """Adapt to a new view that has a map. Return False if the cursor must close."""
        if self._map_size != (self._map.width, self._map.height):
            self._reset_tile()
        return True

    def build_overlay(self) -> MapOverlay:
        raise NotImplementedError

    def confirm_tile(self) -> None:
        raise NotImplementedError

    def handle_drag(self, start: Tile, end: Tile, is_released: bool) -> None:
        raise NotImplementedError

    def _list_mode_bindings(self) -> list[KeyBinding]:
        raise NotImplementedError

    def move_to(self, tile: Tile) -> None:
        self.tile = self._map.clamp_tile(tile)
        self._page.select_character(self._occupant_id)

    def select_tile(self, tile: Tile) -> None:
        """Handle the first click on `tile`."""
        self.move_to(tile)

    def _step_cursor(self, key: str) -> None:
        self.move_to(offset_tile(self.tile, key))

    def _list_token_ids(self) -> list[str]:
        """Return the tokens in the order in which tab visits them."""
        return list(self._map.tokens)

    def _jump_to_token(self, key: str) -> None:
        if tiles := list(dict.fromkeys(self._map.tokens[id].tile for id in self._list_token_ids())):
            if self.tile in tiles:
                self.move_to(tiles[(tiles.index(self.tile) + (1 if key == "tab" else -1)) % len(tiles)])
            else:
                self.move_to(tiles[0 if key == "tab" else -1])

    def _describe_tile(self) -> list[str]:
        name = self._page.view.get_name(self._occupant_id) if self._occupant_id else ""
        return [format_tile(self.tile), name, self._map.labels.get(self.tile, ""), _TERRAIN_NAMES[self._symbol]]

    def _run_at_cursor(self, command_name: str, **arguments: str) -> None:
        """Run a command without its first form."""
        self._presenter.submit_action(self._build_action(Command(command_name, arguments, skip_first_form=True)))

    def _build_action(self, command: Command) -> Action:
        return self._page.controller.build_action(command, self._page.controller.get_focus_ids())

    @cached_property
    def bindings(self) -> list[KeyBinding]:
        return [
            bind_map_key(
                " ".join(TILE_OFFSETS), "Move the cursor; with shift, by 5 tiles", self._step_cursor, "cursor"
            ),
            bind_map_key("tab shift+tab", "Jump to the next token", self._jump_to_token, "next token"),
            *self._list_mode_bindings(),
        ]
