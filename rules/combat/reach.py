"""Range, sight and areas: who an attack or a power can affect on a map."""

from collections.abc import Callable, Sequence
from functools import partial
from math import inf
from typing import NamedTuple

from tableside.rules.combat import move_forms, movement
from tableside.rules.engine.battlefield import Battlefield
from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.default_seats import GM
from tableside.rules.engine.entities import Character
from tableside.rules.engine.form import Form
from tableside.rules.engine.prompts import Option
from tableside.rules.engine.tactics import OPPOSING_SIDES
from tableside.rules.errors import RuleError, RuleViolation
from tableside.rules.tactical_map.areas import Area
from tableside.rules.tactical_map.model import Tile, Token
from tableside.rules.tactical_map.pathfinding import Path
from tableside.rules.text import format_list, normalize_name

_APPROACH_REMEDY = "Move first, or add approach=yes."


class Reach(NamedTuple):
    name: str
    """The weapon or the power, as a refusal names it."""
    distance: float = inf
    """In the game's unit. For a radius, it limits the centre."""
    area: Area | None = None
    selects_all: bool = False
    """Whether the default targets are all of one side within `distance`."""
    affects_user: bool = False
    """Whether the user is caught by their own area."""
    origin: Character | None = None
    """The character from whose tile the range is measured, if not the user."""


class OutOfReach(RuleViolation):
    """Tactics respond to it by moving."""

    def __init__(self, cause: str, remedy: str, code: str, target: Token | None, tile_count: int) -> None:
        super().__init__(cause, remedy, code=code)
        self.target, self.tile_count = target, tile_count


def get_weapon_reach(campaign: AnyCampaignState, character: Character) -> Reach:
    return Reach("the attack", campaign.game.map_rules.get_reach(campaign, character))


def _count_aim_tiles(battlefield: Battlefield, reach: Reach) -> int:
    """Return the maximum distance in tiles to a target, or to the tile at which an area is aimed."""
    distance = reach.area.size if reach.area and reach.area.shape != "radius" else reach.distance
    return max(1, battlefield.count_tiles(distance))


def _refuse_target(
    context: AnyContext, battlefield: Battlefield, user: Token, target: Token | None, label: str, reach: Reach
) -> None:
    tile_count = _count_aim_tiles(battlefield, reach)
    cause, code = f"{label} is not in sight.", "no_sight"
    if target and (distance := battlefield.measure_tiles(user, target)) > tile_count:
        limit = battlefield.format_tiles(tile_count)
        cause, code = (
            f"{label} is {battlefield.format_tiles(distance)} away, and {reach.name} reaches {limit}.",
            "out_of_range",
        )
    if not context.command.is_forced:
        remedy = "One move does not get there." if "approach" in context.command.arguments else _APPROACH_REMEDY
        remedy = remedy if context.command.skip_first_form else "Move closer first."
        raise OutOfReach(cause, remedy if target else "", code, target, tile_count)
    context.log.add_forced_rule(cause)


def _list_unreached(
    battlefield: Battlefield, token: Token, targets: Sequence[Character], tile_count: int
) -> list[tuple[Character, Token | None]]:
    """The GM's targets who are not on the map count as within reach."""
    unreached = []
    for target in targets:
        other = battlefield.find_token(target)
        if not (battlefield.is_in_range(token, other, tile_count) if other else battlefield.seat.is_gm):
            unreached.append((target, other))
    return unreached


def _list_reached(
    battlefield: Battlefield, token: Token, targets: Sequence[Character], reach: Reach
) -> list[Character]:
    tile_count = _count_aim_tiles(battlefield, reach)
    unreached_ids = {target.id for target, _ in _list_unreached(battlefield, token, targets, tile_count)}
    return [target for target in targets if target.id not in unreached_ids]


def is_within_reach(campaign: AnyCampaignState, user: Character, target: Character, distance: float = 0) -> bool:
    """The default `distance` is that of the weapon in hand."""
    if campaign.battle_map is None:
        return True
    distance = distance or campaign.game.map_rules.get_reach(campaign, user)
    battlefield = Battlefield(campaign)
    token = battlefield.find_token(user)
    return not (token and _list_unreached(battlefield, token, [target], max(1, battlefield.count_tiles(distance))))


def check_reach(context: AnyContext, user: Character, targets: Sequence[Character], reach: Reach) -> bool:
    """Refuse if one of `targets` is beyond `reach`. Once dice have been rolled, return False instead.

    An area was checked when it was aimed.
    """
    is_automatic = context.prompter.get_tactics(user) is not None
    battlefield = Battlefield(context.campaign, context.seat if user.id == context.permissions.actor_id else GM)
    if reach.area or (token := battlefield.find_token(reach.origin or user)) is None:
        return True
    for target, other in _list_unreached(battlefield, token, targets, _count_aim_tiles(battlefield, reach)):
        if context.roller.dice and not (is_automatic or context.command.is_forced):
            context.log.add_message(target, " is out of reach.")
            return False
        _refuse_target(context, battlefield, token, other, target.name, reach)
    return True


def _offer_approach(
    form: Form, battlefield: Battlefield, user: Character, goal: Token | None, reach: Reach, free_distance: float
) -> Token:
    """Add the field "approach" if one move brings `goal` within `reach`. Return the token after the chosen move."""
    context, token, tile_count = (
        form.prompter.context,
        battlefield.require_token(user),
        _count_aim_tiles(battlefield, reach),
    )
    path = Path(is_complete=False)
    if goal and not battlefield.is_in_range(token, goal, tile_count):
        allowance = movement.get_allowance(battlefield, user, 1)
        max_cost = battlefield.count_tiles(free_distance) or allowance.total
        is_forced = context.command.is_forced and "approach" in context.command.arguments
        path = movement.plan_approach(
            battlefield, user, goal, tile_count, movement.UNLIMITED_TILES if is_forced else max_cost
        )
    if not (path.is_complete and path.tiles):
        form.prompter.take_argument("approach")
        return token
    is_paid = not free_distance and path.cost > allowance.free
    hint = (
        f"{'a move of' if is_paid else 'moves'} {battlefield.format_tiles(path.cost)}{'' if is_paid else ' at no cost'}"
    )
    options = [Option("yes", "yes", hint, "on"), Option("no", "no", short_name="off")]
    if form.select_option("approach", "Approach", options, "no" if context.command.skip_first_form else "yes") == "no":
        return token
    form.update_field("approach", tiles=path.tiles)
    if free_distance:
        form.defer_action(partial(movement.require_can_move, context, user))
        form.defer_action(partial(movement.follow_path, context, user, path, " moves"))
    else:
        form.defer_action(partial(movement.resolve_move, context, user, path))
    return Token(path.tiles[-1], token.size)


def _has_named_targets(form: Form) -> bool:
    text = normalize_name(form.prompter.command.arguments.get("target", ""))
    return f"{form.key}.target" in form.prompter.action.answers or text not in ("", *OPPOSING_SIDES)


def _select_default_targets(
    form: Form, battlefield: Battlefield, token: Token, targets: Sequence[Character], reach: Reach
) -> list[Character]:
    """Narrow targets that nobody named to those within `reach`."""
    campaign, candidates = form.campaign, list(targets)
    if reach.selects_all:
        offered = [campaign.get_character(option.id) for option in form.get_field("target").options]
        candidates += [
            each
            for each in offered
            if each not in targets and each.side == targets[0].side and campaign.game.get_status(campaign, each) == "up"
        ]
    selected = _list_reached(battlefield, token, candidates, reach) or candidates[:1]
    form.update_field("target", value=",".join(each.id for each in selected))
    if reach.selects_all:
        form.update_field("target", error_message="")
    return selected


def apply_reach(
    form: Form, user: Character, targets: Sequence[Character], reach: Reach, free_distance: float = 0
) -> list[Character]:
    """Add the map's fields after the field "target", and return the actual targets.

    Once `form` is submitted, the user makes any chosen approach, and the range is checked. `free_distance` is a
    move that the action itself includes.
    """
    context, user = form.prompter.context, reach.origin or user
    if form.campaign.battle_map is None or not targets:
        return list(targets)
    battlefield = Battlefield(form.campaign, context.seat)
    if (token := battlefield.find_token(user)) is None:
        return list(targets)
    if reach.area:
        return _aim_area(form, battlefield, user, targets, reach, free_distance)
    if (len(targets) > 1 or reach.selects_all) and not _has_named_targets(form):
        targets = _select_default_targets(form, battlefield, token, targets, reach)
    others, tile_count = [each for each in targets if each.id != user.id], _count_aim_tiles(battlefield, reach)
    goal = next((other for _, other in _list_unreached(battlefield, token, others, tile_count)), None)
    token = _offer_approach(form, battlefield, user, goal, reach, free_distance)
    for target, other in _list_unreached(battlefield, token, others, tile_count):
        form.defer_action(partial(_refuse_target, context, battlefield, token, other, target.name, reach))
    return list(targets)


def _aim_area(
    form: Form,
    battlefield: Battlefield,
    user: Character,
    targets: Sequence[Character],
    reach: Reach,
    free_distance: float,
) -> list[Character]:
    """Aim at the field "at", else at the first of `targets`. A forced command keeps the targets that it names."""
    context, token, area = form.prompter.context, battlefield.require_token(user), reach.area
    assert area
    is_named = "target" in context.command.arguments and _has_named_targets(form)
    if context.command.is_forced and is_named and "at" not in context.command.arguments:
        return list(targets)
    aim: Token | None = token
    if area.shape == "around":
        form.update_field("target", error_message="")
    else:
        if location := move_forms.read_location(form, battlefield, "at", "At (blank: the target)"):
            form.update_field("target", error_message="")
        location = location or targets[0]
        aim = battlefield.find_token(location) if isinstance(location, Character) else location
        if aim and isinstance(location, Token) and battlefield.terrain.is_opaque(aim.tile):
            aim = None
        is_direction = area.shape != "radius" and isinstance(location, Token)
        token = _offer_approach(form, battlefield, user, None if is_direction else aim, reach, free_distance)
        if aim is None or not (
            is_direction or battlefield.is_in_range(token, aim, _count_aim_tiles(battlefield, reach))
        ):
            label = location.name if isinstance(location, Character) else "That tile"
            form.defer_action(partial(_refuse_target, context, battlefield, token, aim, label, reach))
        if aim is None:
            return list(targets)
    assert aim
    form.aim_tile = aim.tile
    victims = _list_victims(battlefield, user, token, aim, reach)
    names = format_list(map(context.seat.get_display_name, victims), "and") or "nobody"
    tiles = battlefield.build_area(area, token, aim.tile)
    form.update_field("target" if area.shape == "around" else "at", tiles=tiles, help=f"Catches {names}.")
    form.title += f" · catches {names}"
    if not victims:
        form.defer_action(partial(_refuse_empty_area, reach))
        return list(targets)
    for target in targets if is_named else ():
        if target not in victims:
            rule = f"{target.name} is outside the area of {reach.name}."
            form.defer_action(partial(context.require_rule, False, rule, "Aim it with at=X,Y.", code="outside_area"))
    victims.sort(key=lambda each: (form.campaign.is_secret(each), each != targets[0], each.side != targets[0].side))
    if not (context.seat.is_gm or context.roller.reports_outcomes):
        # The player's form, preview and refusals are complete without those whom the player cannot see.
        victims += [
            each for each in _list_victims(Battlefield(form.campaign), user, token, aim, reach) if each not in victims
        ]
    return victims


def _refuse_empty_area(reach: Reach) -> None:
    raise RuleError(f"{reach.name} catches nobody there.", "Aim it elsewhere.", code="empty_area")


def _list_victims(battlefield: Battlefield, user: Character, token: Token, aim: Token, reach: Reach) -> list[Character]:
    """`token` is where `user` will stand."""
    assert reach.area
    tiles = battlefield.build_area(reach.area, token, aim.tile)
    others = [each for each in battlefield.list_occupants(tiles) if each.id != user.id]
    is_user_caught = reach.affects_user and any(tile in tiles for tile in battlefield.get_footprint(token))
    return [*others, user] if is_user_caught else others


def list_area_victims(campaign: AnyCampaignState, user: Character, tile: Tile, reach: Reach) -> list[Character] | None:
    """Return everyone in the area of `reach` when it is aimed at `tile`, or None if `user` has no token."""
    battlefield = Battlefield(campaign)
    token = battlefield.find_token(user)
    if token is None or reach.area is None:
        return None
    return _list_victims(battlefield, user, token, token if reach.area.shape == "around" else Token(tile), reach)


def select_reachable(
    campaign: AnyCampaignState, user: Character, candidates: Sequence[Character], reach: Reach, max_count: int | None
) -> Sequence[Character]:
    """For tactics: return the first `candidates` within `reach`, or the best area's victims.

    The best area catches the most `candidates` and nobody of the other side.
    """
    battlefield = Battlefield(campaign)
    if (token := battlefield.find_token(user)) is None:
        return candidates[:max_count]
    reached = _list_reached(battlefield, token, candidates, reach)
    if not reach.area:
        return reached[:max_count]
    aims = [token] if reach.area.shape == "around" else filter(None, map(battlefield.find_token, reached))
    groups = [_list_victims(battlefield, user, token, aim, reach) for aim in aims] if reached else []
    safe_groups = [group for group in groups if all(each.side == reached[0].side for each in group)]
    return max(safe_groups, key=lambda group: sum(each in candidates for each in group), default=[])


def plan_pursuit(context: AnyContext, character: Character, error: OutOfReach) -> Callable[[AnyContext], None] | None:
    """Return the move that brings `character` nearer to the target of `error`, if there is one."""
    if error.target is None:
        return None
    battlefield = Battlefield(context.campaign)
    allowance = movement.get_allowance(battlefield, character)
    for max_cost in filter(None, dict.fromkeys((allowance.free, allowance.total))):
        if (path := movement.plan_approach(battlefield, character, error.target, error.tile_count, max_cost)).tiles:
            return partial(movement.resolve_move, character=character, path=path)
    return None
