"""The plain-text map format: "key: value" lines, and a character for each tile."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from tableside.rules.engine import placement
from tableside.rules.engine.battlefield import Battlefield
from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.map_rules import AnyMapRules
from tableside.rules.errors import RuleError
from tableside.rules.tactical_map import model
from tableside.rules.tactical_map.areas import parse_distance
from tableside.rules.tactical_map.model import MAX_MAP_SIZE, BattleMap, GridName, Tile, Token, format_tile
from tableside.rules.text import format_list, normalize_name, parse_integer, parse_name, sanitize_text
from tableside.saves.formats.document_reader import MEGABYTE, InvalidFileError, read_text

MAP_SUFFIXES = (".map", ".txt")
MAX_MAP_FILE_BYTES = MEGABYTE

_KEY_LINE = re.compile(r"\s*([^\W\d_]+)([^:=]*)[:=]\s*(.*)")
_SCALE = re.compile(r"[0-9]{1,6}(\.[0-9]{1,20})? ?(m|met(re|er)s?|yd|yards?|ft|foot|feet)?")
_SIZE_SUFFIX = re.compile(r"(.*), ?size ?([0-9]{1,6})", re.IGNORECASE)
_KEYS = "title, grid, scale, fog, label X,Y and token X,Y"
_SYMBOLS = format_list(f"{symbol} {name}" for name, symbol in model.TERRAIN_SYMBOLS.items())
_GRID_NAMES: dict[str, GridName] = {"hex": "hex", "hexes": "hex", "square": "square", "squares": "square"}


class MapFile(NamedTuple):
    battle_map: BattleMap
    tokens: tuple[tuple[str, Token], ...]
    """With the name of each one's character."""


class _Position(NamedTuple):
    line_number: int
    column: int


class _MapParser:
    """Each `RuleError` refers to `position`."""

    def __init__(self, rules: AnyMapRules) -> None:
        self.position, self._unit = _Position(1, 1), rules.unit
        self._grid, self._scale, self._title = rules.default_grid, rules.default_scale, ""
        self._rows: list[str] = []
        self._fog: list[str] = []
        self._fog_position: _Position | None = None
        """Of the line "fog:", after which the rows are those of the fog."""
        self._is_unrevealed = False
        self._seen_keys: set[str] = set()
        self._labels: dict[str, str] = {}
        self._tokens: list[tuple[str, Token]] = []
        self._tile_positions: dict[Tile, _Position] = {}

    def parse_text(self, text: str) -> MapFile:
        for line_number, line in enumerate(text.split("\n"), 1):
            self.position = _Position(line_number, 1)
            if found := _KEY_LINE.match(line):
                self._parse_key_line(found)
            elif (content := sanitize_text(line)) and not content.startswith(";"):
                self._parse_row(line)
        if not self._rows:
            self.position = _Position(1, 1)
            raise RuleError("It has no row of tiles.", "Type one line for each row, such as #..+..#")
        width, height = len(self._rows[0]), len(self._rows)
        if self._fog_position and len(self._fog) != height:
            self.position = self._fog_position
            cause = f"The fog has {len(self._fog)} rows, and the map {height}."
            raise RuleError(cause, "Give as many, or write “fog: yes” to leave every tile unrevealed.")
        for (x, y), self.position in self._tile_positions.items():  # noqa: B020
            if not (0 < x <= width and 0 < y <= height):
                raise RuleError(f"{x},{y} is off the map.", f"Give X,Y from 1,1 to {width},{height}.")
        fog = (model.UNREVEALED * width,) * height if self._is_unrevealed else tuple(self._fog)
        battle_map = BattleMap(tuple(self._rows), self._grid, self._scale, self._title, frozendict(self._labels), fog)
        return MapFile(battle_map, tuple(self._tokens))

    def _move_to_column(self, index: int) -> None:
        self.position = self.position._replace(column=index + 1)

    def _parse_row(self, line: str) -> None:
        if self._fog_position:
            rows, symbols, remedy = self._fog, {model.UNREVEALED, model.FLOOR}, "In the fog, use ? or a full stop."
        else:
            rows, symbols, remedy = self._rows, {*model.TERRAIN_SYMBOLS.values()}, f"Use {_SYMBOLS}."
        expected_width, row = len(self._rows[0]) if self._rows else MAX_MAP_SIZE, ""
        if len(rows) == MAX_MAP_SIZE:
            raise RuleError(f"A map has at most {MAX_MAP_SIZE} rows.", "Split it.")
        for found in re.finditer(r"\S", line):
            self._move_to_column(found.start())
            # An editor may replace three full stops with an ellipsis.
            if not {*(tiles := normalize("NFKC", sanitize_text(found[0])))} <= symbols:
                key_hint = f" Other lines are KEY: VALUE, for {_KEYS}." if tiles.isalpha() else ""
                raise RuleError(f"“{tiles}” is not a tile.", remedy + key_hint)
            if len(row := row + tiles) > expected_width:
                if not self._rows:
                    raise RuleError(f"A map has at most {MAX_MAP_SIZE} columns.", "Split it.")
                raise RuleError(f"This row is longer than the first, of {expected_width} tiles.", "Make them equal.")
        if self._rows and len(row) < expected_width:
            self._move_to_column(len(line.rstrip()))
            cause = f"This row has {len(row)} tiles, and the first {expected_width}."
            raise RuleError(cause, "Make them equal. Spaces are ignored: an empty tile is a full stop.")
        rows.append(row)

    def _parse_key_line(self, found: re.Match[str]) -> None:
        key, argument, value = found[1].lower(), found[2].strip(), sanitize_text(found[3])
        self._move_to_column(found.start(1))
        if key in ("label", "token"):
            self._move_to_column(found.end(2) - len(found[2].lstrip()))
            if (tile := model.match_tile(argument)) is None:
                raise RuleError(f"The {key} has no tile.", f"Write it as: {key} 4,2: NAME")
            self._tile_positions.setdefault(tile, self.position)
            argument = format_tile(tile)
        elif argument or key not in ("title", "grid", "scale", "fog"):
            raise RuleError(f"“{(found[1] + found[2]).strip()[:40]}” is not a key.", f"The keys are {_KEYS}.")
        if key != "token" and (full_key := f"{key} {argument}".strip()) in self._seen_keys:
            raise RuleError(f"“{full_key}” is given twice.", "Remove one.")
        self._seen_keys.add(f"{key} {argument}".strip())
        self._move_to_column(found.start(3))
        if key == "token":
            sized = _SIZE_SUFFIX.fullmatch(value)
            size = parse_integer(sized[2], "The size", 1, model.MAX_TOKEN_SIZE) if sized else 1
            assert tile
            self._tokens.append((parse_name(sized[1] if sized else value), Token(tile, size)))
        elif key == "label":
            self._labels[argument] = parse_name(value)
        elif key == "title":
            self._title = value and parse_name(value)
        else:
            self._parse_setting(key, normalize_name(value))

    def _parse_setting(self, key: str, value: str) -> None:
        if key == "grid":
            if value not in _GRID_NAMES:
                raise RuleError(f"“{value[:40]}” is not a grid.", "Write hex or square.")
            self._grid = _GRID_NAMES[value]
        elif key == "scale":
            is_valid = _SCALE.fullmatch(text := re.sub(r",(?![0-9]{3})", ".", value))
            self._scale = round(parse_distance(text, self._unit), 9) if is_valid else 0
            if not model.MIN_SCALE <= self._scale <= model.MAX_SCALE:
                remedy = f"Give a tile's width, from {model.MIN_SCALE} to {model.MAX_SCALE}, such as 2 m or 5 ft."
                raise RuleError(f"“{value[:40]}” is not a scale.", remedy)
        elif value in ("yes", "no") or (not value and self._rows):
            self._is_unrevealed, self._fog_position = value == "yes", None if value else self.position
        else:
            raise RuleError(
                "“fog” takes yes or no.", "Or, after the map's rows, leave it empty and add rows of ? and ."
            )


def read_map_file(path: str, rules: AnyMapRules) -> MapFile:
    text, parser = read_text(path, MAX_MAP_FILE_BYTES), _MapParser(rules)
    try:
        return parser.parse_text(text)
    except RuleError as error:
        raise InvalidFileError(f"{path}, line {parser.position[0]}, column {parser.position[1]}", error) from None


def format_map_file(campaign: AnyCampaignState) -> Iterator[str]:
    battlefield = Battlefield(campaign)
    battle_map = battlefield.map

    def format_rows(rows: tuple[str, ...]) -> list[str]:
        is_hex = battle_map.grid == "hex"
        return [" " * (is_hex and y % 2 == 0) + " ".join(row) for y, row in enumerate(rows, 1)]

    lines = [f"; {_SYMBOLS}", *([f"title: {battle_map.title}"] if battle_map.title else [])]
    lines += [f"grid: {battle_map.grid}", f"scale: {battle_map.scale:.10g} {battlefield.rules.unit}"]
    lines += ["", *format_rows(battle_map.rows), ""]
    lines += [f"label {tile}: {text}" for tile, text in battle_map.labels.items()]
    for character, token in battlefield.list_tokens():
        has_size = token.size > 1 or bool(_SIZE_SUFFIX.fullmatch(character.name))
        if battle_map.contains_tile(token.tile):
            lines.append(f"token {format_tile(token.tile)}: {character.name}" + f", size {token.size}" * has_size)
    lines += ["", "fog:", *format_rows(battle_map.fog)] if battle_map.fog else []
    return (f"{line}\n" for line in lines)


def install_map(context: AnyContext, map_file: MapFile, path: str) -> None:
    """Replace the campaign's map. Tokens go to the characters of the same names, in order."""
    ids_by_name: dict[str, list[str]] = {}
    for character in context.campaign.list_characters():
        ids_by_name.setdefault(normalize_name(character.name), []).append(character.id)
    tokens, unknown_names = {}, []
    for name, token in map_file.tokens:
        if character_ids := ids_by_name.get(normalize_name(name)):
            tokens[character_ids.pop(0)] = token
        else:
            unknown_names.append(name)
    battle_map, verb = map_file.battle_map, "replaces the map" if context.campaign.battle_map else "is the map"
    size_text = f"{battle_map.width} by {battle_map.height} tiles"
    context.log.add_gm_message(f"{sanitize_text(Path(path).name)} {verb}: {size_text}.")
    if unknown_names:
        names = format_list(unknown_names, "and")
        context.log.add_gm_message(f"Warning: the tokens of {names} match no character, and are left out.")
    placement.set_map(context, battle_map, tokens)
