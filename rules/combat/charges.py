"""The straight run that must precede a charge."""

from tableside.rules.combat.movement import get_current_token
from tableside.rules.engine.battlefield import Battlefield
from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.entities import TOKENS, Character
from tableside.rules.serialization import replace
from tableside.rules.tactical_map.model import Token


def has_charge_run(campaign: AnyCampaignState, charger: Character, target: Character, distance: float) -> bool:
    """Return whether `charger` has just run `distance` straight toward `target`, or either is off the map."""
    battlefield = Battlefield(campaign)
    if not (battlefield.find_token(charger) and (goal := battlefield.find_token(target))):
        return True
    token = get_current_token(battlefield, charger)
    start = Token(token.run_start or token.tile, token.size)
    is_long_enough = battlefield.grid.measure_distance(start.tile, token.tile) * battlefield.map.scale >= distance
    return is_long_enough and battlefield.measure_tiles(start, goal) > battlefield.measure_tiles(token, goal)


def require_charge(context: AnyContext, charger: Character, target: Character, distance: float) -> None:
    if context.campaign.battle_map and not has_charge_run(context.campaign, charger, target, distance):
        run_text = context.game.map_rules.format_distance(distance)
        rule = f"A charge follows a straight run of {run_text} toward its target."
        context.require_rule(False, rule, "Start further off, and attack with approach=yes.", code="no_run")


def end_run(context: AnyContext, character: Character) -> None:
    token = context.campaign.get_entity(TOKENS, character.id)
    if token and token.run_start:
        context.campaign.put_entity(TOKENS, character.id, replace(token, run_start=None))
