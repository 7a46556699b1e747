"""Moves a token along a path, within the allowance that the game's movement rules give."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from tableside.rules.engine.battlefield import Battlefield, measure_distance
from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.entities import BATTLE_MAP, SINGLETON_ID, TOKENS, Character
from tableside.rules.engine.log_entry import RedactedText, TextSegment
from tableside.rules.engine.placement import put_token
from tableside.rules.serialization import replace
from tableside.rules.tactical_map.model import DOOR, OPEN_DOOR, Tile, Token, format_tile
from tableside.rules.tactical_map.pathfinding import Path, find_path
from tableside.rules.tactical_map.terrain import paint_tiles

UNLIMITED_TILES = 10**6


class Allowance(NamedTuple):
    """The tiles that a character can still move at no cost, and those that one paid move adds."""

    free: int
    paid: int = 0

    @property
    def total(self) -> int:
        return self.free + self.paid


def get_current_token(battlefield: Battlefield, character: Character) -> Token:
    """Return the token of `character`, without the movement of earlier rounds."""
    token, current_round = battlefield.require_token(character), battlefield.campaign.fight.round
    return token if token.round == current_round else Token(token.tile, token.size, current_round)


def get_allowance(battlefield: Battlefield, character: Character, reserved_actions: int | None = 0) -> Allowance:
    """Include a paid move if it leaves `reserved_actions`. With None, ignore whether `character` may move or pay."""
    campaign, rules = battlefield.campaign, battlefield.rules
    if not campaign.fight.round:
        return Allowance(UNLIMITED_TILES)
    if reserved_actions is not None and rules.find_restraint(campaign, character):
        return Allowance(0)
    token, speed = get_current_token(battlefield, character), rules.get_speed(campaign, character)
    free = battlefield.count_tiles(speed.free)
    can_pay = (
        speed.paid > 0
        and (rules.repeats_paid_move or not token.extra_tiles)
        and (reserved_actions is None or rules.can_pay_for_move(campaign, character, reserved_actions))
    )
    paid = battlefield.count_tiles(speed.free + speed.paid) - free if can_pay else 0
    return Allowance(max(0, free + token.extra_tiles - token.moved_tiles), paid)


def measure_approach(campaign: AnyCampaignState, character: Character, target: Character) -> tuple[float, float]:
    """Return the distance to `target`, and how far `character` can still move for free. Off a map, both are 0."""
    if campaign.battle_map is None or (distance := measure_distance(campaign, character, target)) is None:
        return 0, 0
    return distance, get_allowance(Battlefield(campaign), character).free * campaign.battle_map.scale


def grant_movement(context: AnyContext, character: Character, distance: float) -> None:
    """Let `character` move `distance` further this turn, if they are on a map."""
    campaign = context.campaign
    if campaign.battle_map and campaign.fight.round and (battlefield := Battlefield(campaign)).find_token(character):
        token = get_current_token(battlefield, character)
        extra_tiles = token.extra_tiles + battlefield.count_tiles(distance)
        campaign.put_entity(TOKENS, character.id, replace(token, extra_tiles=extra_tiles))


def describe_path(battlefield: Battlefield, start: Tile, tiles: tuple[Tile, ...]) -> TextSegment:
    """Players read the distance only if they know every tile of the path."""
    distance = f" {battlefield.format_tiles(len(tiles))}"
    is_public = all(map(battlefield.map.is_revealed, (start, *tiles)))
    return RedactedText(f"{distance} to {format_tile(tiles[-1])}", distance if is_public else "")


def follow_path(
    context: AnyContext, character: Character, path: Path, verb: str, spent_tiles: int = 0, bought_tiles: int = 0
) -> None:
    """Move `character` along `path`, opening its doors. The two counts change the turn's allowance."""
    campaign = context.campaign
    battlefield = Battlefield(campaign)
    token, end = get_current_token(battlefield, character), path.tiles[-1]
    is_straight = len(path.tiles) == battlefield.grid.measure_distance(token.tile, end)
    is_straight = is_straight and bool(campaign.fight.round) and battlefield.terrain.has_sight(token.tile, end)
    context.log.add_message(character, verb, describe_path(battlefield, token.tile, path.tiles), ".")
    if path.cost > len(path.tiles):
        entered = [each for tile in path.tiles for each in battlefield.grid.get_footprint(tile, token.size)]
        if doors := [tile for tile in entered if battlefield.terrain.get_symbol(tile) == DOOR]:
            opened = replace(battlefield.map, rows=paint_tiles(battlefield.map.rows, doors, OPEN_DOOR))
            campaign.put_entity(BATTLE_MAP, SINGLETON_ID, opened)
    moved_tiles, extra_tiles = token.moved_tiles + spent_tiles, token.extra_tiles + bought_tiles
    moved = Token(end, token.size, token.round, moved_tiles, extra_tiles, token.tile if is_straight else None)
    put_token(context, character, moved, context.command.is_forced)
    battlefield.rules.on_moved(context, character)
    battlefield.rules.on_tiles_left(context, character, (token.tile, *path.tiles[:-1]))


def require_can_move(context: AnyContext, character: Character) -> None:
    campaign, rules = context.campaign, context.game.map_rules
    if campaign.fight.round:
        context.require_turn(rules.get_controller(campaign, character))
    else:
        context.require_able(character)
    if restraint := rules.find_restraint(campaign, character):
        context.require_rule(False, f"{character.name} cannot move: {restraint}.", code="cannot_move")


def require_distance(
    context: AnyContext, battlefield: Battlefield, character: Character, path: Path, limit: int
) -> None:
    if path.cost > limit:
        cost_text, limit_text = battlefield.format_tiles(path.cost), battlefield.format_tiles(limit)
        rule = f"That takes {cost_text}, and {character.name} can move {limit_text}."
        context.require_rule(False, rule, "Choose a nearer tile." if limit else "", code="too_far")


def resolve_move(
    context: AnyContext, character: Character, path: Path, pay: Callable[[], object] | None = None
) -> None:
    """Move along `path`, with one paid move if the free distance is too short. `pay` replaces the game's payment."""
    require_can_move(context, character)
    battlefield = Battlefield(context.campaign)
    allowance, extra_tiles = get_allowance(battlefield, character, None), 0
    require_distance(context, battlefield, character, path, allowance.total)
    if path.cost > allowance.free and allowance.paid:
        if pay:
            pay()
        else:
            battlefield.rules.pay_for_move(context, character)
        extra_tiles = allowance.paid if battlefield.rules.is_move_divisible else path.cost - allowance.free
    follow_path(context, character, path, " moves", path.cost if context.campaign.fight.round else 0, extra_tiles)


def plan_approach(battlefield: Battlefield, character: Character, target: Token, reach: int, max_cost: int) -> Path:
    """Return the part of the path into `reach` of `target` that costs at most `max_cost`.

    It ends on a fallen character, as in a doorway, only if nothing else gets there.
    """
    token = battlefield.require_token(character)
    mover = battlefield.build_mover(character, token)
    whole_path = find_path(mover, target.tile, reach, target.size)
    if not (whole_path.is_complete and whole_path.truncate_to(mover, max_cost).tiles):
        mover = battlefield.build_mover(character, token, avoids_fallen=False)
        whole_path = find_path(mover, target.tile, reach, target.size)
    if (path := whole_path.truncate_to(mover, max_cost)).tiles or not whole_path.tiles:
        return path
    # The move is too short to cross the allies in the way, so it goes around them.
    mover = mover._replace(blocked_tiles=mover.occupied_tiles)
    return find_path(mover, target.tile, reach, target.size).truncate_to(mover, max_cost)


def plan_free_approach(
    campaign: AnyCampaignState, character: Character, target: Character, reach: float, distance: float
) -> Callable[[AnyContext], None] | None:
    """For tactics: return the move of at most `distance` that brings `target` within `reach`, if one is needed."""
    battlefield = Battlefield(campaign)
    goal = battlefield.find_token(target)
    if not (goal and battlefield.find_token(character)) or battlefield.rules.find_restraint(campaign, character):
        return None
    path = plan_approach(
        battlefield, character, goal, battlefield.count_tiles(reach), battlefield.count_tiles(distance)
    )
    is_usable = path.is_complete and path.tiles
    return partial(follow_path, character=character, path=path, verb=" moves") if is_usable else None
