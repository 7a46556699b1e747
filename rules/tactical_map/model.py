"""The stored map and its tokens."""

import re
from typing import Annotated, Literal
from unicodedata import normalize

from msgspec import Meta

from tableside.rules.errors import RuleError
from tableside.rules.serialization import Stored

type Tile = tuple[int, int]
"""A column and a row, from (1, 1) at the top left."""
GridName = Literal["hex", "square"]

MAX_MAP_SIZE = 200
MAX_TOKEN_SIZE = 9
MIN_SCALE, MAX_SCALE = 0.1, 1000

FLOOR, WALL, DOOR, OPEN_DOOR, ROUGH, COVER = ".", "#", "+", "/", "~", "%"
TERRAIN_SYMBOLS = {"wall": WALL, "door": DOOR, "rough": ROUGH, "cover": COVER, "clear": FLOOR, "open door": OPEN_DOOR}
DOORS = (DOOR, OPEN_DOOR)
UNREVEALED = "?"

_TILE = re.compile(r"[(\[]?\s*([0-9]{1,6})\s*,\s*([0-9]{1,6})\s*[)\]]?")


def format_tile(tile: Tile) -> str:
    return f"{tile[0]},{tile[1]}"


def match_tile(text: str) -> Tile | None:
    found = _TILE.fullmatch(normalize("NFKC", text).strip())
    return (int(found[1]), int(found[2])) if found else None


class BattleMap(Stored, frozen=True, cache_hash=True):
    """One string for each row, so that the log's patch for an edit holds only the rows that changed."""

    rows: tuple[str, ...]
    """A value of `TERRAIN_SYMBOLS` for each tile."""
    grid: GridName = "hex"
    scale: Annotated[float, Meta(ge=MIN_SCALE, le=MAX_SCALE)] = 1
    """The width of a tile, in the game's unit."""
    title: str = ""
    labels: frozendict[str, str] = frozendict()
    """Text by "X,Y"."""
    fog: tuple[str, ...] = ()
    """Like `rows`, with `UNREVEALED` or `FLOOR` for each tile. Empty if every tile is revealed."""

    def __post_init__(self) -> None:
        if not (0 < self.height <= MAX_MAP_SIZE and 0 < self.width <= MAX_MAP_SIZE):
            raise ValueError(f"A map has 1 to {MAX_MAP_SIZE} rows and columns")
        if len(self.fog) not in (0, self.height) or {*map(len, self.rows + self.fog)} != {self.width}:
            raise ValueError("The rows of a map and of its fog must be equal in number and length")
        if not {*"".join(self.rows)} <= {*TERRAIN_SYMBOLS.values()}:
            raise ValueError(f"A map's tiles are among {' '.join(TERRAIN_SYMBOLS.values())}")
        if not all((tile := match_tile(key)) and self.contains_tile(tile) for key in self.labels):
            raise ValueError("A label's key is a tile of the map, as X,Y")

    @property
    def width(self) -> int:
        return len(self.rows[0])

    @property
    def height(self) -> int:
        return len(self.rows)

    def contains_tile(self, tile: Tile) -> bool:
        return 0 < tile[1] <= len(self.rows) and 0 < tile[0] <= len(self.rows[0])

    def clamp_tile(self, tile: Tile) -> Tile:
        return min(max(1, tile[0]), self.width), min(max(1, tile[1]), self.height)

    def is_revealed(self, tile: Tile) -> bool:
        return not self.fog or (self.contains_tile(tile) and self.fog[tile[1] - 1][tile[0] - 1] != UNREVEALED)

    def parse_tile(self, text: str) -> Tile:
        tile, remedy = match_tile(text), f"Give X,Y from 1,1 to {self.width},{self.height}."
        if tile is None:
            raise RuleError(f"“{text}” is not a tile.", remedy, code="invalid_tile")
        if not self.contains_tile(tile):
            raise RuleError(f"“{text}” is off the map.", remedy, code="off_map")
        return tile


class Token(Stored, frozen=True, omit_defaults=True):
    """A character's position. Its id is the character's."""

    tile: tuple[int, int]
    size: Annotated[int, Meta(ge=1, le=MAX_TOKEN_SIZE)] = 1
    """The width in tiles."""
    round: int = 0
    """The round that the remaining fields describe."""
    moved_tiles: int = 0
    extra_tiles: int = 0
    """The movement that was paid for or granted."""
    run_start: tuple[int, int] | None = None
    """Where the last move began, if it was straight and no attack has followed it."""
