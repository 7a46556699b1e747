"""The geometry of hex and square grids, without terrain. All arithmetic on lines is exact."""

from collections.abc import Iterator
from functools import lru_cache

from tableside.rules.tactical_map.model import GridName, Tile

type Offset = tuple[int, int]
"""A difference between tiles that means the same anywhere: axial coordinates on a hex grid."""


class Grid:
    """Squares, on which a diagonal step counts as one tile."""

    directions: tuple[Offset, ...] = ((1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1))
    cone_cosine_squared = 1 / 2
    """Of half a cone's angle."""
    _corners: tuple[Offset, ...] = ((1, 1), (1, -1))
    """One of each opposite pair, in the units of `_project_offset`."""
    _even_core: tuple[Offset, ...] = ((0, 0), (1, 0), (0, 1), (1, 1))
    _horizontal_weight = 1

    def __init__(self) -> None:
        self.trace_offsets = lru_cache(4096)(self._trace_offsets)
        self.get_footprint = lru_cache(4096)(self._build_footprint)

    def get_offset(self, start: Tile, end: Tile) -> Offset:
        return end[0] - start[0], end[1] - start[1]

    def translate_tile(self, tile: Tile, offset: Offset) -> Tile:
        return tile[0] + offset[0], tile[1] + offset[1]

    def measure_distance(self, start: Tile, end: Tile) -> int:
        return max(abs(end[0] - start[0]), abs(end[1] - start[1]))

    def _project_offset(self, offset: Offset) -> Offset:
        """Return the centre of the tile at `offset`, in units that make every corner an integer."""
        return 2 * offset[0], 2 * offset[1]

    def _round_offset(self, column: float, row: float) -> Offset:
        return round(column), round(row)

    def compute_dot_product(self, first: Offset, second: Offset) -> int:
        (first_x, first_y), (second_x, second_y) = self._project_offset(first), self._project_offset(second)
        return self._horizontal_weight * first_x * second_x + first_y * second_y

    def list_neighbors(self, tile: Tile) -> list[Tile]:
        return [self.translate_tile(tile, direction) for direction in self.directions]

    def _build_footprint(self, tile: Tile, size: int) -> frozenset[Tile]:
        """Return the tiles of a token that is `size` tiles wide."""
        tiles = {tile} if size % 2 else {self.translate_tile(tile, offset) for offset in self._even_core}
        for _ in range((size - 1) // 2):
            tiles |= {neighbor for each in tiles for neighbor in self.list_neighbors(each)}
        return frozenset(tiles)

    def iterate_ray(self, start: Tile, offset: Offset, length: int) -> Iterator[Tile]:
        """Yield `length` adjacent tiles after `start`, in the direction of `offset`."""
        distance = self.measure_distance(start, self.translate_tile(start, offset))
        for index in range(1, length + 1) if distance else ():
            # The small terms break ties the same way at every index.
            column, row = offset[0] * index / distance + 1e-6, offset[1] * index / distance + 2e-6
            yield self.translate_tile(start, self._round_offset(column, row))

    def _trace_offsets(self, end: Offset, side: int) -> tuple[Offset, ...]:
        """Return the tiles strictly between (0, 0) and `end` that the line between their centres crosses.

        The line is shifted infinitesimally to `side`, which is 1 or -1, so that it never runs along an edge.
        """
        end_x, end_y = self._project_offset(end)
        half_width = max(abs(end_x * y - end_y * x) for x, y in self._corners)
        # The nearest centre ahead comes first: along a line, cells are ordered as their centres' projections.
        steps = sorted(
            (advance, direction, side * (end_x * y - end_y * x))
            for direction in self.directions
            for x, y in [self._project_offset(direction)]
            if (advance := self.compute_dot_product(direction, end)) > 0
        )
        offsets, current, deviation = [], (0, 0), 0
        while current != end:
            direction, change = next(step[1:] for step in steps if -half_width < deviation + step[2] <= half_width)
            current, deviation = (current[0] + direction[0], current[1] + direction[1]), deviation + change
            offsets.append(current)
        return tuple(offsets[:-1])

    def trace_line(self, start: Tile, end: Tile, side: int) -> Iterator[Tile]:
        return (self.translate_tile(start, each) for each in self.trace_offsets(self.get_offset(start, end), side))


class HexGrid(Grid):
    """Hexes in rows. Even rows are shifted half a tile to the right."""

    directions = ((1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1))
    cone_cosine_squared = 3 / 4
    _corners = ((0, 2), (1, 1), (1, -1))
    _even_core = ((0, 0), (1, 0), (0, 1))
    _horizontal_weight = 3

    def get_offset(self, start: Tile, end: Tile) -> Offset:
        return end[0] - start[0] - (end[1] + 1) // 2 + (start[1] + 1) // 2, end[1] - start[1]

    def translate_tile(self, tile: Tile, offset: Offset) -> Tile:
        row = tile[1] + offset[1]
        return tile[0] + offset[0] + (row + 1) // 2 - (tile[1] + 1) // 2, row

    def measure_distance(self, start: Tile, end: Tile) -> int:
        rows = end[1] - start[1]
        columns = end[0] - start[0] - (end[1] + 1) // 2 + (start[1] + 1) // 2
        return (abs(columns) + abs(rows) + abs(columns + rows)) // 2

    def _project_offset(self, offset: Offset) -> Offset:
        return 2 * offset[0] + offset[1], 3 * offset[1]

    def _round_offset(self, column: float, row: float) -> Offset:
        exact = (column, row, -column - row)
        rounded = [round(each) for each in exact]
        rounded[max(range(3), key=lambda axis: abs(rounded[axis] - exact[axis]))] -= sum(rounded)
        return rounded[0], rounded[1]


GRIDS: dict[GridName, Grid] = {"hex": HexGrid(), "square": Grid()}
