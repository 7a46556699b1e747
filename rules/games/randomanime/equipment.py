"""Changing what a character holds."""

from tableside.rules.engine import effects
from tableside.rules.engine.entities import Character
from tableside.rules.errors import RuleError
from tableside.rules.games.randomanime.action_economy import spend_action
from tableside.rules.games.randomanime.combatant import GameContext, get_combatant
from tableside.rules.games.randomanime.profile import SHIELD
from tableside.rules.games.randomanime.schema import Weapon
from tableside.rules.serialization import replace

BRACED = "Set against a charge"


def draw_weapon(context: GameContext, character: Character, weapon: Weapon, action_count: int) -> None:
    spend_action(context, character, "F" if weapon.kind == "heavy" else "S", action_count)
    context.campaign.set_state(character, replace(context.campaign.get_state(character), wielded_weapon=weapon.name))
    effects.end_effect(context, context.campaign.find_effect(character, BRACED))
    context.log.add_message(character, f" takes up the {weapon.name.lower()}.")


def drop_item(context: GameContext, character: Character, item_name: str) -> None:
    state = context.campaign.get_state(character)
    if item_name == SHIELD:
        context.campaign.set_state(character, replace(state, is_shield_stowed=True))
    else:
        context.campaign.set_state(character, replace(state, wielded_weapon=""))
        effects.end_effect(context, context.campaign.find_effect(character, BRACED))
    context.log.add_message(character, f" drops the {item_name.lower()}.")


def equip_shield(context: GameContext, character: Character) -> None:
    state = context.campaign.get_state(character)
    if not state.is_shield_stowed:
        raise RuleError(f"{character.name} has not dropped a shield.", code="shield_not_dropped")
    context.campaign.set_state(character, replace(state, is_shield_stowed=False))
    effects.end_effect(context, context.campaign.find_effect(character, BRACED))
    context.log.add_message(character, " takes up the shield.")


def reload_weapon(context: GameContext, character: Character) -> None:
    combatant = get_combatant(context.campaign, character)
    weapon = combatant.stats.weapon
    if not weapon or not combatant.stats.is_unloaded(weapon):
        raise RuleError(f"{character.name} holds nothing that needs loading.", code="nothing_to_reload")
    context.campaign.set_state(character, combatant.state.reload_weapon(weapon.name))
    context.log.add_message(character, " reloads.")
