"""Commands that make, draw and reveal the map, and put tokens on it."""

from functools import partial

from tableside.rules.engine.command import CommandDefinition
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.entities import TOKENS, Character
from tableside.rules.engine.form import Form
from tableside.rules.engine.log_entry import EVERYONE, GM_ONLY
from tableside.rules.errors import RuleError
from tableside.rules.serialization import replace
from tableside.rules.tactical_map import model
from tableside.rules.tactical_map.model import BattleMap, Tile, Token, format_tile
from tableside.rules.text import parse_name
lazy from tableside.rules.combat import move_forms, movement
lazy from tableside.rules.engine import placement
lazy from tableside.rules.engine.battlefield import Battlefield, require_map
lazy from tableside.rules.tactical_map.layouts import LAYOUTS, generate_rows
lazy from tableside.rules.tactical_map.terrain import list_rectangle, paint_tiles

_ORIGIN: Tile = (1, 1)


def _read_tile(form: Form, key: str, label: str, required: bool = True) -> Tile | None:
    text = form.read_text(key, label, required=required)
    try:
        return require_map(form.campaign).parse_tile(text) if text else None
    except RuleError as error:
        form.reject_field(key, error)
        return None


def _read_scale(form: Form) -> float:
    rules = form.campaign.game.map_rules
    text = form.read_text("scale", f"{'Metres' if rules.unit == 'm' else 'Yards'} a tile", f"{rules.default_scale:g}")
    try:
        if model.MIN_SCALE <= (scale := float(text.replace(",", "."))) <= model.MAX_SCALE:
            return scale
    except ValueError:
        pass
    remedy = f"Give a number from {model.MIN_SCALE} to {model.MAX_SCALE}."
    form.reject_field("scale", RuleError(f"“{text}” is not a scale.", remedy, code="invalid_argument"))
    return rules.default_scale


def create_map(context: AnyContext) -> None:
    rules = context.game.map_rules
    with context.prompter.open_form("new_map", "New map") as form:
        width = form.read_number("width", "Width", 1, model.MAX_MAP_SIZE, 20, allows_dice=False)
        height = form.read_number("height", "Height", 1, model.MAX_MAP_SIZE, 12, allows_dice=False)
        is_hex = form.select_option("grid", "Grid", ["hex", "square"], rules.default_grid) == "hex"
        scale, layout, seed = _read_scale(form), form.select_option("layout", "Layout", LAYOUTS), 0
        if layout != "empty":
            seed = form.read_number("seed", "Seed", 0, default=context.campaign.version, allows_dice=False)
        is_fogged = form.read_flag("fog", "Unrevealed")
        title = form.read_text("title", "Title")
    fog = (model.UNREVEALED * width,) * height if is_fogged else ()
    rows, title = generate_rows(layout, width, height, seed), title and parse_name(title)
    context.log.add_announcement(f"A map of {width} by {height} tiles, {rules.format_distance(scale)} each.")
    placement.set_map(context, BattleMap(rows, "hex" if is_hex else "square", scale, title, fog=fog))


def remove_map(context: AnyContext) -> None:
    require_map(context.campaign)
    placement.set_map(context, None)
    context.log.add_announcement("Play goes on without a map.")


def place_characters(context: AnyContext) -> None:
    campaign, battlefield = context.campaign, Battlefield(context.campaign)
    with context.prompter.open_form("place", "Place on the map") as form:
        characters = form.select_characters(label="Character")
        size = form.read_optional_number("size", "Size in tiles", 1, model.MAX_TOKEN_SIZE, allows_dice=False)
        is_required = size is None or not all(map(battlefield.find_token, characters))
        tile = _read_tile(form, "at", "At", is_required)
        form.move_field_to_end("size")
    previous = {character.id: battlefield.find_token(character) or Token(_ORIGIN) for character in characters}
    campaign.put_entities(TOKENS, dict.fromkeys(previous))
    for character in characters:
        token = previous[character.id]
        token = replace(token, tile=tile or token.tile, size=size or token.size, run_start=None)
        fits = all(map(battlefield.map.contains_tile, battlefield.get_footprint(token)))
        if len(characters) == 1 and fits:
            placement.put_token(context, character, token, displaces_all=True)
        else:
            placement.place_nearby(context, character, token)
        if placed := battlefield.find_token(character):
            with context.log.restrict_audience(EVERYONE if battlefield.map.is_revealed(placed.tile) else GM_ONLY):
                context.log.add_message(character, f" is placed at {format_tile(placed.tile)}.")
            battlefield.rules.on_moved(context, character)


def _format_region(first: Tile, second: Tile | None) -> str:
    return format_tile(first) + (f" to {format_tile(second)}" if second else "")


def draw_terrain(context: AnyContext) -> None:
    battle_map = require_map(context.campaign)
    with context.prompter.open_form("terrain", "Draw terrain") as form:
        kind = form.select_option("kind", "Terrain", model.TERRAIN_SYMBOLS, required=True)
        first = _read_tile(form, "at", "At") or _ORIGIN
        second = _read_tile(form, "to", "To", False)
    rows = paint_tiles(battle_map.rows, list_rectangle(first, second or first), model.TERRAIN_SYMBOLS[kind])
    context.log.add_gm_message(f"Terrain at {_format_region(first, second)}: {kind}.")
    placement.edit_map(context, replace(battle_map, rows=rows))


def set_label(context: AnyContext) -> None:
    battle_map = require_map(context.campaign)
    with context.prompter.open_form("label", "Label a tile") as form:
        key = format_tile(_read_tile(form, "at", "At") or _ORIGIN)
        text = form.read_text("text", "Label (blank: none)")
    if not (text or key in battle_map.labels):
        raise RuleError(f"{key} has no label.", "Give its text after the tile.", code="no_label")
    labels = {tile: label for tile, label in battle_map.labels.items() if tile != key}
    labels |= {key: parse_name(text)} if text else {}
    placement.edit_map(context, replace(battle_map, labels=frozendict(labels)))
    context.log.add_gm_message(f"{key} is labelled {labels[key]}." if text else f"{key} loses its label.")


def _set_fog(context: AnyContext, is_revealed: bool) -> None:
    battlefield = Battlefield(context.campaign)
    battle_map, corner = battlefield.map, (battlefield.map.width, battlefield.map.height)
    with context.prompter.open_form("region", "Reveal a region" if is_revealed else "Hide a region") as form:
        first = _read_tile(form, "at", "At", False)
        second = _read_tile(form, "to", "To", False)
    if first and not second:
        tiles, region = list(battlefield.terrain.find_room(first)), f"The room at {format_tile(first)}"
    else:
        tiles = list_rectangle(first or _ORIGIN, second or corner)
        region = f"The region {_format_region(first or _ORIGIN, second)}" if second else "The whole map"
    fog = battle_map.fog or (model.FLOOR * battle_map.width,) * battle_map.height
    fog = paint_tiles(fog, tiles, model.FLOOR if is_revealed else model.UNREVEALED)
    placement.edit_map(context, replace(battle_map, fog=fog if any(model.UNREVEALED in row for row in fog) else ()))
    context.log.add_gm_message(f"{region} is {'revealed to' if is_revealed else 'hidden from'} the players.")


def toggle_door(context: AnyContext) -> None:
    battlefield = Battlefield(context.campaign, context.seat)
    with context.prompter.open_form("door", "Open or close a door") as form:
        tile = _read_tile(form, "at", "At") or _ORIGIN
    if (symbol := battlefield.terrain.get_symbol(tile)) not in model.DOORS:
        raise RuleError(f"No door is in sight at {format_tile(tile)}.", code="no_door")
    if not context.seat.is_gm:
        actor = context.get_actor()
        movement.require_can_move(context, actor)
        is_adjacent = battlefield.is_in_range(battlefield.require_token(actor), Token(tile), 1)
        context.require_rule(is_adjacent, f"{actor.name} is not next to that door.", code="out_of_range")
    is_closing = symbol == model.OPEN_DOOR
    context.require_rule(
        not (is_closing and battlefield.list_occupants({tile})), "Someone is in the doorway.", code="no_room"
    )
    rows = paint_tiles(battlefield.map.rows, [tile], model.DOOR if is_closing else model.OPEN_DOOR)
    placement.edit_map(context, replace(battlefield.map, rows=rows))
    with context.log.restrict_audience(EVERYONE if battlefield.map.is_revealed(tile) else GM_ONLY):
        context.log.add_announcement(f"The door at {format_tile(tile)} {'closes' if is_closing else 'opens'}.")


def measure_between(context: AnyContext) -> None:
    battlefield = Battlefield(context.campaign, context.seat)
    with context.prompter.open_form("measure", "Measure") as form:
        ends = [
            move_forms.read_location(form, battlefield, key, label) for key, label in (("target", "From"), ("to", "To"))
        ]
        for key in ("target", "to"):
            if not form.get_field(key).value.strip():
                form.update_field(key, error_message="Give two names or tiles.")
    first, second = (
        battlefield.require_token(end) if isinstance(end, Character) else end or Token(_ORIGIN) for end in ends
    )
    names = [end if isinstance(end, Character) else format_tile(end.tile) for end in ends if end]
    sight = "in sight" if battlefield.is_in_range(first, second) else "out of sight"
    cover = ", behind cover" if battlefield.has_cover(first, second) else ""
    with context.log.restrict_audience(GM_ONLY if context.seat.is_gm else (context.seat.id,)):
        distance = battlefield.format_tiles(battlefield.measure_tiles(first, second))
        context.log.add_announcement(names[0], " to ", names[1], f": {distance}, {sight}{cover}.")


def define_move_command(game_move: CommandDefinition | None) -> CommandDefinition:
    """Return `move`, which without a map runs the game's own command of that name, if there is one."""

    def run_move(context: AnyContext) -> None:
        if context.campaign.battle_map or not (game_move and game_move.handler):
            move_forms.run_move(context)
            return
        if not context.command.arguments.keys().isdisjoint(("to", "toward")):
            require_map(context.campaign)
        game_move.handler(context)

    definition = game_move or _define_command("move", "", "Move on the map", None, allows_players=True)
    return replace(definition, usage="[to=X,Y|toward=NAME]", handler=run_move, positional_fields=("to+",), key="m")


_define_command = partial(CommandDefinition, yields_prefix=True)
_REGION_FIELDS = ("at", "to")

COMMANDS = (
    _define_command(
        "map new", "WIDTH HEIGHT [LAYOUT]", "Give the fight a map", create_map, ("width", "height", "layout")
    ),
    _define_command("map off", "", "Play without a map", remove_map),
    _define_command(
        "map reveal",
        "[X,Y [X2,Y2]]",
        "Show the players a room, a rectangle or the whole map",
        partial(_set_fog, is_revealed=True),
        _REGION_FIELDS,
    ),
    _define_command(
        "map hide",
        "[X,Y [X2,Y2]]",
        "Hide a room, a rectangle or the whole map from the players",
        partial(_set_fog, is_revealed=False),
        _REGION_FIELDS,
    ),
    _define_command("place", "NAMES X,Y [size=N]", "Put someone on a tile", place_characters, ("target", "at+")),
    _define_command(
        "terrain",
        "wall|door|rough|cover|clear X,Y [X2,Y2]",
        "Draw on a tile or a rectangle",
        draw_terrain,
        ("kind", *_REGION_FIELDS),
    ),
    _define_command("label", "X,Y [TEXT]", "Name a tile", set_label, ("at", "text+")),
    _define_command("door", "X,Y", "Open or close a door", toggle_door, ("at+",), allows_players=True),
    _define_command(
        "measure",
        "NAME OTHER",
        "Distance and line of sight",
        measure_between,
        ("target", "to+"),
        allows_players=True,
        is_irreversible=True,
    ),
)
