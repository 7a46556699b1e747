"""Shortest paths for one token among the others."""

from collections.abc import Iterator
from functools import lru_cache
from heapq import heappop, heappush
from typing import NamedTuple

from tableside.rules.tactical_map.model import Tile
from tableside.rules.tactical_map.terrain import INDEX_STRIDE, Terrain, encode_tile


class Mover(NamedTuple):
    terrain: Terrain
    start: Tile
    size: int = 1
    blocked_tiles: frozenset[Tile] = frozenset()
    """They cannot be entered."""
    occupied_tiles: frozenset[Tile] = frozenset()
    """No move ends on them. They include `blocked_tiles`."""

    def overlaps_tiles(self, tile: Tile, tiles: frozenset[Tile]) -> bool:
        if self.size == 1:
            return tile in tiles
        return not tiles.isdisjoint(self.terrain.grid.get_footprint(tile, self.size))

    def can_stop_at(self, tile: Tile) -> bool:
        return not self.overlaps_tiles(tile, self.occupied_tiles)


class Path(NamedTuple):
    tiles: tuple[Tile, ...] = ()
    """Without the start."""
    costs: tuple[int, ...] = ()
    """The cumulative cost at each of `tiles`."""
    is_complete: bool = True
    """False if it only leads as near to its goal as possible."""

    @property
    def cost(self) -> int:
        return self.costs[-1] if self.costs else 0

    def truncate_to(self, mover: Mover, max_cost: int) -> Path:
        """Return the longest part that costs at most `max_cost` and ends on a free tile.

        A single step costs at most what is left, so that the slowest token can enter rough ground.
        """
        count = len(self.tiles)
        if count and 0 < max_cost < self.costs[0] and mover.can_stop_at(self.tiles[0]):
            return Path(self.tiles[:1], (max_cost,), self.is_complete and count == 1)
        while count and (self.costs[count - 1] > max_cost or not mover.can_stop_at(self.tiles[count - 1])):
            count -= 1
        return self if count == len(self.tiles) else Path(self.tiles[:count], self.costs[:count], False)


def iterate_free_tiles(mover: Mover, max_cost: float = float("inf")) -> Iterator[tuple[Tile, int]]:
    """Yield each tile on which `mover` can stop, with its cost, cheapest first."""
    costs, queue = {mover.start: 0}, [(0, 0, mover.start)]
    while queue:
        cost, _, tile = heappop(queue)
        if cost > costs[tile]:
            continue
        if mover.can_stop_at(tile):
            yield tile, cost
        for neighbor, step_cost in mover.terrain.get_steps(tile, mover.size).items():
            total = cost + step_cost
            is_better = total <= max_cost and total < costs.get(neighbor, total + 1)
            if is_better and not mover.overlaps_tiles(neighbor, mover.blocked_tiles):
                costs[neighbor] = total
                heappush(queue, (total, len(costs), neighbor))


@lru_cache(1024)
def find_path(mover: Mover, goal: Tile, reach: int | None = None, goal_size: int = 1) -> Path:
    """Return the cheapest path to `goal` or, with `reach`, to a free tile that sees a token there within it (A*)."""
    terrain, start, size, blocked_tiles, _ = mover
    grid, get_steps = terrain.grid, terrain.get_index_steps
    measure, goal_tiles = grid.measure_distance, grid.get_footprint(goal, goal_size)
    slack = 0 if reach is None else reach + size // 2 + goal_size // 2
    (goal_x, goal_y), (line_x, line_y) = goal, (goal[0] - start[0], goal[1] - start[1])

    def is_goal(tile: Tile) -> bool:
        if reach is None:
            return tile == goal
        pairs = ((own, other) for own in grid.get_footprint(tile, size) for other in goal_tiles)
        return any(measure(*pair) <= reach and terrain.has_sight(*pair) for pair in pairs)

    costs, parents = {encode_tile(start): 0}, dict[int, int]()
    nearest = (measure(start, goal), 0, start)
    queue = [(0, nearest[0], 0, 0, encode_tile(start))]
    while queue:
        _, distance, _, cost, index = heappop(queue)
        if cost > costs[index]:
            continue
        tile = divmod(index, INDEX_STRIDE)
        if (distance <= slack or distance < nearest[0]) and mover.can_stop_at(tile):
            if distance <= slack and is_goal(tile):
                return _build_path(parents, costs, index, True)
            nearest = min(nearest, (distance, cost, tile))
        for difference, step_cost in get_steps(tile, size):
            next_index, total = index + difference, cost + step_cost
            if next_index in costs and costs[next_index] <= total:
                continue
            neighbor = x, y = divmod(next_index, INDEX_STRIDE)
            if neighbor in blocked_tiles if size == 1 else mover.overlaps_tiles(neighbor, blocked_tiles):
                continue
            costs[next_index], parents[next_index], remaining = total, index, measure(neighbor, goal)
            # Among equal paths, the one nearest the straight line wins.
            deviation = abs((goal_x - x) * line_y - (goal_y - y) * line_x)
            estimate = total + remaining - slack if remaining > slack else total
            heappush(queue, (estimate, remaining, deviation, total, next_index))
    return _build_path(parents, costs, encode_tile(nearest[2]), False)


def _build_path(parents: dict[int, int], costs: dict[int, int], end: int, is_complete: bool) -> Path:
    indexes = []
    while end in parents:
        indexes.append(end)
        end = parents[end]
    indexes.reverse()
    tiles = tuple([divmod(index, INDEX_STRIDE) for index in indexes])
    return Path(tiles, tuple([costs[index] for index in indexes]), is_complete)
