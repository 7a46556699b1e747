"""Dash, Aid and Brace, which every legend has."""

from tableside.rules.combat import move_forms, movement
from tableside.rules.combat.reach import Reach, apply_reach
from tableside.rules.engine import effects
from tableside.rules.engine.battlefield import Battlefield
from tableside.rules.engine.entities import Character
from tableside.rules.games.late_legends import action_economy, damage
from tableside.rules.games.late_legends.state import GameContext
from tableside.rules.tactical_map.pathfinding import Path

_DASH_TILES = _ALLY_REACH = 1
_AID_SHIELD = 3


def run_dash(context: GameContext) -> None:
    character, path = context.get_actor(), Path()
    if context.campaign.battle_map:
        with context.prompter.open_form("dash", f"{character.name} dashes") as form:
            path = move_forms.ask_path(form, character, _DASH_TILES)
        movement.require_distance(context, Battlefield(context.campaign), character, path, _DASH_TILES)
    action_economy.pay_cost(context, character, {"specials": 1}, "A dash")
    if path.tiles:
        movement.follow_path(context, character, path, " dashes")
    else:
        context.log.add_message(character, " dashes one tile.", origin="public")


def _pay_to_help_ally(context: GameContext, name: str) -> tuple[Character, Character]:
    campaign, character = context.campaign, context.get_actor()
    allies = [
        each
        for each in campaign.list_participants() or campaign.list_characters()
        if each.side == character.side and each.id != character.id and campaign.is_visible(each, context.seat)
    ]
    if campaign.battle_map:
        allies = Battlefield(campaign, context.seat).sort_by_distance(character, allies, _ALLY_REACH)
    with context.prompter.open_form(name.lower(), f"{character.name} uses {name}") as form:
        ally = form.select_character(label="Ally", candidates=allies)
        apply_reach(form, character, [ally], Reach(name, _ALLY_REACH))
    action_economy.pay_cost(context, character, {"actions": 1}, name)
    context.log.add_message(character, f" uses {name} on ", ally, ".", origin="public")
    return character, ally


def run_aid(context: GameContext) -> None:
    character, ally = _pay_to_help_ally(context, "Aid")
    damage.apply_healing(context, ally, context.campaign.get_profile(character).level + _AID_SHIELD, "shield")


def run_brace(context: GameContext) -> None:
    character, ally = _pay_to_help_ally(context, "Brace")
    modifiers = {"advantage": 1}
    effects.apply_effect(context, ally, "Advantage (Brace)", effects.UNTIL_FIGHT_END, modifiers, 1, character, "public")
