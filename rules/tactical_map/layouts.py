"""Generated terrain. On either grid, every tile that is not a wall can be reached from every other."""

from collections.abc import Callable
from random import Random

from tableside.rules.tactical_map.model import COVER, DOOR, FLOOR, ROUGH, WALL

type _Canvas = list[list[str]]

_MIN_ROOM_SIZE = 4


def _scatter_patches(canvas: _Canvas, random: Random, symbol: str, tiles_per_patch: int, patch_size: int) -> None:
    width, height = len(canvas[0]), len(canvas)
    for _ in range(max(1, width * height // tiles_per_patch)):
        x, y = random.randrange(width), random.randrange(height)
        for _ in range(patch_size):
            if 0 <= x < width and 0 <= y < height and canvas[y][x] == FLOOR:
                canvas[y][x] = symbol
            x, y = x + random.randint(-1, 1), y + random.randint(-1, 1)


def _draw_field(canvas: _Canvas, random: Random) -> None:
    _scatter_patches(canvas, random, ROUGH, 70, 6)
    _scatter_patches(canvas, random, COVER, 50, 2)


def _draw_forest(canvas: _Canvas, random: Random) -> None:
    """Each tree has its own 3 by 3 block, and no two touch."""
    for top in range(1, len(canvas) - 2, 3):
        for left in range(1, len(canvas[0]) - 2, 3):
            if random.random() < 0.7:
                canvas[top + random.randrange(2)][left + random.randrange(2)] = WALL
    _scatter_patches(canvas, random, ROUGH, 40, 5)
    _scatter_patches(canvas, random, COVER, 40, 2)


def _draw_river(canvas: _Canvas, random: Random) -> None:
    width, bridge_row = len(canvas[0]), random.randrange(len(canvas))
    x = width // 2 - 1
    for y, row in enumerate(canvas):
        for column in range(max(0, x), min(width, x + 3)) if y != bridge_row else ():
            row[column] = ROUGH
        x += random.choice((-1, 0, 0, 1))
    _scatter_patches(canvas, random, COVER, 60, 2)


def _divide_room(canvas: _Canvas, random: Random, columns: range, rows: range) -> None:
    """Walls have even indexes and doors odd ones, so that no later wall blocks a door."""
    is_vertical = len(columns) > len(rows)
    across, along = (columns, rows) if is_vertical else (rows, columns)
    if not (indexes := [index for index in across[_MIN_ROOM_SIZE:-_MIN_ROOM_SIZE] if index % 2 == 0]):
        return
    wall, door = random.choice(indexes), random.choice(along[::2])
    for index in along:
        x, y = (wall, index) if is_vertical else (index, wall)
        canvas[y][x] = DOOR if index == door else WALL
    for part in (range(across.start, wall), range(wall + 1, across.stop)):
        _divide_room(canvas, random, *((part, rows) if is_vertical else (columns, part)))


def _draw_rooms(canvas: _Canvas, random: Random) -> None:
    width, height = len(canvas[0]), len(canvas)
    if min(width, height) > 2:
        for y, row in enumerate(canvas):
            row[:] = WALL * width if y in (0, height - 1) else WALL + FLOOR * (width - 2) + WALL
        _divide_room(canvas, random, range(1, width - 1), range(1, height - 1))
    _scatter_patches(canvas, random, COVER, 60, 1)


LAYOUTS: dict[str, Callable[[_Canvas, Random], None]] = {
    "empty": lambda *_: None,
    "field": _draw_field,
    "forest": _draw_forest,
    "river": _draw_river,
    "rooms": _draw_rooms,
}


def generate_rows(layout: str, width: int, height: int, seed: int) -> tuple[str, ...]:
    canvas = [[FLOOR] * width for _ in range(height)]
    LAYOUTS[layout](canvas, Random(seed))
    return tuple(map("".join, canvas))
