"""Putting tokens on the map, by choice or automatically."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from tableside.rules.engine.battlefield import Battlefield
from tableside.rules.engine.entities import BATTLE_MAP, CHARACTERS, SINGLETON_ID, TOKENS, Character
from tableside.rules.serialization import replace
from tableside.rules.tactical_map.model import WALL, BattleMap, Tile, Token, format_tile
from tableside.rules.tactical_map.pathfinding import iterate_free_tiles
from tableside.rules.tactical_map.terrain import list_rectangle

if TYPE_CHECKING:
    from tableside.rules.engine.command_context import AnyContext

_OPENING_DISTANCE = 6
"""The tiles between the two sides on a new map."""


def find_free_tile(battlefield: Battlefield, character: Character, token: Token) -> Tile | None:
    """Return the free tile nearest to `token`: on the same side of the walls if there is one."""
    mover = battlefield.build_mover(character, token)._replace(blocked_tiles=frozenset())

    def is_suitable(tile: Tile) -> bool:
        is_passable = battlefield.terrain.get_entry_cost(tile, token.size) and not battlefield.terrain.is_opaque(tile)
        return bool(is_passable) and mover.can_stop_at(tile)

    return next((tile for tile, _ in iterate_free_tiles(mover) if is_suitable(tile)), None) or min(
        filter(is_suitable, list_rectangle((1, 1), (battlefield.map.width, battlefield.map.height))),
        key=lambda tile: battlefield.grid.measure_distance(token.tile, tile),
        default=None,
    )


def place_nearby(context: AnyContext, character: Character, token: Token) -> Tile | None:
    """Put `character` on the free tile nearest to `token`, or take them off a map that has none."""
    if tile := find_free_tile(Battlefield(context.campaign), character, token):
        put_token(context, character, replace(token, tile=tile, run_start=None))
    else:
        context.campaign.put_entity(TOKENS, character.id, None)
        context.log.add_gm_message(f"The map has no free tile for {character.name}.")
    return tile


def put_token(context: AnyContext, character: Character, token: Token, displaces_all: bool = False) -> None:
    """Store `token`. Secret characters under it move aside, and with `displaces_all` so do the others."""
    campaign = context.campaign
    campaign.put_entity(TOKENS, character.id, token)
    if not (displaces_all or any(map(campaign.is_secret, campaign.get_entities(CHARACTERS).values()))):
        return
    battlefield = Battlefield(campaign)
    for other in battlefield.list_occupants(battlefield.get_footprint(token)):
        if other.id == character.id:
            continue
        if campaign.is_secret(other) or (displaces_all and not campaign.is_secret(character)):
            move_aside(context, other)
        elif displaces_all:  # a visible token that made room would disclose the secret one
            move_aside(context, character)
            return


def move_aside(context: AnyContext, character: Character) -> None:
    token = Battlefield(context.campaign).require_token(character)
    if (tile := place_nearby(context, character, token)) and tile != token.tile:
        context.log.add_gm_message(f"{character.name} moves aside to {format_tile(tile)}.")


def _find_entry_tile(battlefield: Battlefield, character: Character) -> Tile:
    """Return the tile of an ally, else that side's starting tile. A visible character ignores secret allies."""
    campaign = battlefield.campaign
    controller = battlefield.rules.get_controller(campaign, character)
    if controller.id != character.id and (controller_token := battlefield.find_token(controller)):
        return controller_token.tile
    for other, token in battlefield.list_tokens():
        is_known = campaign.is_secret(character) or not campaign.is_secret(other)
        if other.side == character.side and is_known and campaign.game.get_status(campaign, other) == "up":
            return token.tile
    offset = _OPENING_DISTANCE // 2 + 1
    column = (battlefield.map.width + 1) // 2 + (offset if character.side == "foes" else -offset)
    return battlefield.map.clamp_tile((column, (battlefield.map.height + 1) // 2))


def place_joining_characters(context: AnyContext, characters: Iterable[Character]) -> None:
    """Put those of `characters` who are not on the map beside their side, and reset the movement of the others."""
    battlefield = Battlefield(context.campaign)
    for character in sorted(characters, key=context.campaign.is_secret):
        if (token := battlefield.find_token(character)) and battlefield.map.contains_tile(token.tile):
            context.campaign.put_entity(TOKENS, character.id, Token(token.tile, token.size))
        else:
            place_nearby(
                context, character, Token(_find_entry_tile(battlefield, character), token.size if token else 1)
            )


def set_map(context: AnyContext, battle_map: BattleMap | None, tokens: Mapping[str, Token] = frozendict()) -> None:
    """Replace the map. Heroes and participants who are not in `tokens`, by character id, are placed."""
    campaign = context.campaign
    previous = dict(campaign.get_entities(TOKENS))
    campaign.put_entity(BATTLE_MAP, SINGLETON_ID, battle_map)
    campaign.put_entities(TOKENS, dict.fromkeys(previous))
    if battle_map is None:
        return
    place_tokens(context, tokens)
    battlefield = Battlefield(campaign)
    for character in sorted(campaign.list_characters(), key=campaign.is_secret):
        is_expected = campaign.get_slot(character) or (character.is_hero and not campaign.fight.round)
        if is_expected and character.id not in tokens:
            size = previous[character.id].size if character.id in previous else 1
            place_nearby(context, character, Token(_find_entry_tile(battlefield, character), size))


def place_tokens(context: AnyContext, tokens: Mapping[str, Token]) -> None:
    """Put the characters with the ids in `tokens` on their tiles, or as near as is free."""
    campaign, battlefield = context.campaign, Battlefield(context.campaign)
    characters = [character for id in tokens if (character := campaign.get_entity(CHARACTERS, id))]
    campaign.put_entities(TOKENS, dict.fromkeys(character.id for character in characters))
    for character in sorted(characters, key=campaign.is_secret):
        token = Token(tokens[character.id].tile, tokens[character.id].size)
        is_passable = battlefield.terrain.get_entry_cost(token.tile, token.size)
        if is_passable and not battlefield.list_occupants(battlefield.get_footprint(token)):
            campaign.put_entity(TOKENS, character.id, token)
        else:
            place_nearby(context, character, token)


def edit_map(context: AnyContext, battle_map: BattleMap) -> None:
    """Store a changed map of the same size. Tokens leave the tiles that have become walls."""
    before = Battlefield(context.campaign)
    context.campaign.put_entity(BATTLE_MAP, SINGLETON_ID, battle_map)
    battlefield = Battlefield(context.campaign)
    for character, token in battlefield.list_tokens():
        footprint = battlefield.get_footprint(token)
        if any(battlefield.terrain.get_symbol(tile) == WALL != before.terrain.get_symbol(tile) for tile in footprint):
            move_aside(context, character)
