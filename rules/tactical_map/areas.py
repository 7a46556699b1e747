"""The tiles that a radius, a line or a cone covers."""

import re
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from tableside.rules.tactical_map.model import MAX_MAP_SIZE, Tile
from tableside.rules.tactical_map.terrain import Terrain

type Shape = Literal["radius", "around", "line", "cone"]
"""A "radius" is centred on the tile that is aimed at. The others start at the user."""


class Area(NamedTuple):
    shape: Shape
    size: float
    """The radius or the length, in the game's unit."""
    width: float = 0
    """Of a line that is wider than one tile."""


_NUMBER = r"[0-9]+(?:\.[0-9]+)?"
_METRES_PER_UNIT = {"mi": 1609.344, "km": 1000, "ki": 1000, "m": 1, "y": 0.9144, "f": 0.3048}
"""By the unit's first letters."""
_UNIT = re.compile(r"[0-9][ -]?(m|met(?:re|er)s?|km|kilomet(?:re|er)s?|miles?|yd|yards?|ft|foot|feet)\b")


def _convert_unit(number: float, text: str, game_unit: str) -> float:
    """Convert `number` from the unit that `text` names, if any."""
    found = _UNIT.search(text.lower())
    source, target = (
        next(metres for prefix, metres in _METRES_PER_UNIT.items() if unit.startswith(prefix))
        for unit in (found[1] if found else game_unit, game_unit)
    )
    return number * source / target


@lru_cache(1024)
def parse_distance(text: str, game_unit: str) -> float:
    """Return the distance at the start of `text`, such as "30 feet", in `game_unit`."""
    found = re.match(_NUMBER, re.sub(r"(?<=[0-9]),(?=[0-9]{3})", "", text))
    return _convert_unit(float(found[0]), text, game_unit) if found else 0


@lru_cache(1024)
def parse_area(text: str, game_unit: str) -> Area:
    """Parse "5 m", "5 m around", "10 m line", "6 m cone", or the width and length of a line: "3 x 10 m"."""
    if found := re.match(rf"({_NUMBER})(?: ?[a-z]+)?? ?(?:[x×]|by) ?([0-9].*)", text, re.IGNORECASE):
        return Area("line", parse_distance(found[2], game_unit), _convert_unit(float(found[1]), text, game_unit))
    shapes: tuple[Shape, ...] = ("around", "line", "cone")
    return Area(next((each for each in shapes if each in text.lower()), "radius"), parse_distance(text, game_unit))


class AreaTiles:
    """Supports only `in`, so that a huge area costs no more than the tiles that are asked about. Walls stop it."""

    def __init__(self, terrain: Terrain, shape: Shape, length: int, user: Tile, aim: Tile, width: int = 0) -> None:
        self._terrain, self._shape, self._length, self._width = terrain, shape, length, width
        self._origin = aim if shape == "radius" else user
        self._direction = terrain.grid.get_offset(user, aim)
        ray_length = min(length, 2 * MAX_MAP_SIZE) if shape == "line" else 0
        self._line = frozenset(terrain.grid.iterate_ray(user, self._direction, ray_length))

    def __contains__(self, tile: Any) -> bool:
        terrain, origin = self._terrain, self._origin
        if terrain.grid.measure_distance(origin, tile) > self._length or terrain.is_opaque(tile):
            return False
        is_directed = self._shape in ("line", "cone")
        return (not is_directed or tile in self._line or self._is_near_axis(tile)) and terrain.has_sight(origin, tile)

    def _is_near_axis(self, tile: Tile) -> bool:
        grid, direction = self._terrain.grid, self._direction
        offset, dot = grid.get_offset(self._origin, tile), grid.compute_dot_product
        if (projection := dot(offset, direction)) <= 0:
            return False
        squared_product = dot(offset, offset) * dot(direction, direction)
        if self._shape == "cone":
            return projection**2 >= grid.cone_cosine_squared * squared_product
        squared_width = self._width**2 * dot((1, 0), (1, 0))
        return self._width > 1 and 4 * (squared_product - projection**2) <= squared_width * dot(direction, direction)
