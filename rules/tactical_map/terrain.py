"""Steps, sight and cover on a map, as the GM or the players know it."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import cache, lru_cache

from tableside.rules.tactical_map.grid import GRIDS
from tableside.rules.tactical_map.model import COVER, DOOR, FLOOR, OPEN_DOOR, ROUGH, UNREVEALED, WALL, BattleMap, Tile

_ENTRY_COSTS = {FLOOR: 1, OPEN_DOOR: 1, COVER: 1, ROUGH: 2, DOOR: 2}
"""In tiles of movement. Entering a closed door opens it."""
_OPAQUE_SYMBOLS = WALL + DOOR + UNREVEALED


INDEX_STRIDE = 256


def encode_tile(tile: Tile) -> int:
    """Return an index that is cheaper to hash than `tile`. `divmod` by `INDEX_STRIDE` decodes it."""
    return tile[0] * INDEX_STRIDE + tile[1]


class Terrain:
    """For the players, an unrevealed tile blocks sight and movement, so no answer depends on what it holds."""

    def __init__(self, battle_map: BattleMap, is_fogged: bool) -> None:
        self.grid, self.rows = GRIDS[battle_map.grid], battle_map.rows
        self.width, self.height = battle_map.width, battle_map.height
        if is_fogged:
            self.rows = tuple(map(_apply_fog, battle_map.rows, battle_map.fog, strict=True))
        symbols = "".join(self.rows)
        self.has_obstacles = any(symbol in symbols for symbol in _OPAQUE_SYMBOLS)
        border = WALL * (self.width + 2)
        self._padded_rows = [border, *(f"{WALL}{row}{WALL}" for row in self.rows), border]
        self._steps_by_pattern: dict[Hashable, list[tuple[int, int]]] = {}
        self.get_steps = cache(self._build_steps)
        self.has_sight = lru_cache(1 << 16)(self._has_sight)
        self.has_cover = lru_cache(1 << 16)(self._has_cover)

    def get_symbol(self, tile: Tile) -> str:
        """A tile off the map is a wall."""
        x, y = tile
        return self.rows[y - 1][x - 1] if 0 < x <= self.width and 0 < y <= self.height else WALL

    def is_opaque(self, tile: Tile) -> bool:
        return self.get_symbol(tile) in _OPAQUE_SYMBOLS

    def get_entry_cost(self, tile: Tile, size: int = 1) -> int:
        """Return 0 if a token of `size` does not fit at `tile`."""
        if size == 1:
            return _ENTRY_COSTS.get(self.get_symbol(tile), 0)
        costs = [_ENTRY_COSTS.get(self.get_symbol(each), 0) for each in self.grid.get_footprint(tile, size)]
        return min(costs) and max(costs)

    def _build_steps(self, tile: Tile, size: int) -> Mapping[Tile, int]:
        """Return the cost of each step from `tile`. A diagonal step cannot pass between two walls."""
        is_square = len(self.grid.directions) == 8
        return {
            neighbor: cost
            for neighbor in self.grid.list_neighbors(tile)
            if (cost := self.get_entry_cost(neighbor, size))
            and not (is_square and self.has_obstacles and self._is_squeezed(tile, neighbor))
        }

    def get_index_steps(self, tile: Tile, size: int) -> list[tuple[int, int]]:
        """Return `get_steps` as differences of `encode_tile`. Tiles with equal surroundings share one list."""
        (x, y), rows = tile, self._padded_rows
        key: Hashable = (tile, size)
        if size == 1:
            key = y % 2, rows[y - 1][x - 1 : x + 2], rows[y][x - 1 : x + 2], rows[y + 1][x - 1 : x + 2]
        if (steps := self._steps_by_pattern.get(key)) is None:
            steps = [
                (encode_tile(end) - encode_tile(tile), cost) for end, cost in self._build_steps(tile, size).items()
            ]
            self._steps_by_pattern[key] = steps
        return steps

    def _is_squeezed(self, start: Tile, end: Tile) -> bool:
        is_diagonal = start[0] != end[0] and start[1] != end[1]
        return is_diagonal and self.is_opaque((start[0], end[1])) and self.is_opaque((end[0], start[1]))

    def _list_clear_lines(self, start: Tile, end: Tile) -> Iterator[list[Tile]]:
        lines = (list(self.grid.trace_line(start, end, side)) for side in (1, -1))
        return (line for line in lines if not any(map(self.is_opaque, line)))

    def _has_sight(self, start: Tile, end: Tile) -> bool:
        """Sight runs from centre to centre. A line that only touches walls, all on one side, is clear."""
        return not self.has_obstacles or any(
            not any(map(self.is_opaque, self.grid.trace_line(start, end, side))) for side in (1, -1)
        )

    def _has_cover(self, attacker: Tile, target: Tile) -> bool:
        """Return whether `target` is in cover, or next to cover that every clear line from `attacker` crosses."""
        measure = self.grid.measure_distance
        if measure(attacker, target) <= 1:
            return False
        return self.get_symbol(target) == COVER or all(
            any(self.get_symbol(tile) == COVER and measure(tile, target) == 1 for tile in line[-3:])
            for line in self._list_clear_lines(attacker, target)
        )

    def find_room(self, start: Tile) -> set[Tile]:
        """Return the tiles connected to `start` without passing a door, and the walls and doors around them."""
        room, frontier = {start}, [start]
        while frontier:
            tile = frontier.pop()
            for neighbor in self.get_steps(tile, 1):
                if neighbor not in room and self.get_symbol(neighbor) not in (DOOR, OPEN_DOOR):
                    room.add(neighbor)
                    frontier.append(neighbor)
        border = {neighbor for tile in room for neighbor in self.grid.list_neighbors(tile)} - room
        return room | {tile for tile in border if self.get_symbol(tile) in (WALL, DOOR, OPEN_DOOR)}


def _apply_fog(row: str, fog_row: str) -> str:
    if UNREVEALED not in fog_row:
        return row
    return "".join([UNREVEALED if fog == UNREVEALED else symbol for symbol, fog in zip(row, fog_row, strict=True)])


get_terrain = lru_cache(8)(Terrain)


def paint_tiles(rows: tuple[str, ...], tiles: Iterable[Tile], symbol: str) -> tuple[str, ...]:
    """Return `rows` with `symbol` on each of `tiles` that is inside them."""
    changed: dict[int, list[str]] = {}
    for x, y in tiles:
        if 0 < y <= len(rows) and 0 < x <= len(rows[0]):
            if y not in changed:
                changed[y] = list(rows[y - 1])
            changed[y][x - 1] = symbol
    return tuple("".join(changed[y]) if y in changed else row for y, row in enumerate(rows, 1))


def list_rectangle(first: Tile, second: Tile) -> list[Tile]:
    (left, right), (top, bottom) = sorted((first[0], second[0])), sorted((first[1], second[1]))
    return [(x, y) for y in range(top, bottom + 1) for x in range(left, right + 1)]
