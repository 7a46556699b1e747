"""Pushes and pulls a token in a straight line, up to the first obstacle."""

from tableside.rules.combat.movement import describe_path
from tableside.rules.engine.battlefield import Battlefield
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.entities import Character
from tableside.rules.engine.placement import put_token
from tableside.rules.serialization import replace
from tableside.rules.tactical_map.model import Tile, Token


def _trace_push(
    context: AnyContext, battlefield: Battlefield, target: Character, origin: Token, token: Token, distance: float
) -> tuple[list[Tile], int]:
    """Return the tiles from `token` to where a push from `origin` stops, and the length of an unobstructed push."""
    mover, tiles = battlefield.build_mover(target, token), [token.tile]
    # Where a player's push stops must not depend on an unrevealed tile.
    terrain = Battlefield(context.campaign, context.seat).terrain
    offset = battlefield.grid.get_offset(*((origin.tile, token.tile) if distance > 0 else (token.tile, origin.tile)))
    length = battlefield.count_tiles(abs(distance))
    length = length if distance > 0 else min(length, battlefield.measure_tiles(origin, token) - 1)
    for tile in battlefield.grid.iterate_ray(token.tile, offset, length):
        is_closed = any(map(terrain.is_opaque, battlefield.grid.get_footprint(tile, token.size)))
        if is_closed or tile not in terrain.get_steps(tiles[-1], token.size) or not mover.can_stop_at(tile):
            break
        tiles.append(tile)
    return tiles, length


def measure_push(context: AnyContext, source: Character, target: Character, distance: float) -> float:
    """Return how much of a push of `distance` away from `source` is unobstructed; 0 unless both are on the map."""
    battlefield = Battlefield(context.campaign)
    origin, token = battlefield.find_token(source), battlefield.find_token(target)
    tiles = _trace_push(context, battlefield, target, origin, token, distance)[0] if origin and token else []
    return len(tiles[1:]) * battlefield.map.scale


def push_character(context: AnyContext, source: Character, target: Character, distance: float, verb: str = "") -> bool:
    """Move `target` straight away from `source`, or toward it if `distance` is negative, up to a wall or a body.

    Return False unless both are on a map.
    """
    if context.campaign.battle_map is None:
        return False
    battlefield = Battlefield(context.campaign)
    origin, token = battlefield.find_token(source), battlefield.find_token(target)
    if not (origin and token):
        return False
    tiles, length = _trace_push(context, battlefield, target, origin, token, distance)
    if len(tiles) == 1:
        context.log.add_message(target, " has no room to be moved.")
        return True
    text = describe_path(battlefield, token.tile, tuple(tiles[1:]))
    suffix = ", and stops at an obstacle." if len(tiles) <= length else "."
    context.log.add_message(target, verb or (" is pushed" if distance > 0 else " is pulled"), text, suffix)
    put_token(context, target, replace(token, tile=tiles[-1], run_start=None))
    battlefield.rules.on_moved(context, target)
    return True
