"""Applies the result of an attack: spent reactions, damage and spent stacks."""

from collections.abc import Sequence

from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.entities import Character
from tableside.rules.games.late_legends import damage, stat_keys
from tableside.rules.games.late_legends.attack.odds import TargetStates
from tableside.rules.games.late_legends.attack.resolution import AttackParameters, AttackState, HitResult, resolve_hit
from tableside.rules.games.late_legends.combatant import Combatant, store_remaining_stacks
from tableside.rules.games.late_legends.state import GameContext
from tableside.rules.serialization import replace
from tableside.rules.text import format_count
lazy from tableside.rules.combat.move_forms import step_aside

_DODGE_MESSAGES = ("", " dodges, and may move 1 m.", " dodges perfectly, and may move freely up to 3 m.")
_DODGE_METRES = (0, 1, 3)


def apply_attack(
    context: GameContext,
    parameters: AttackParameters,
    initial_states: TargetStates,
    final_states: Sequence[AttackState],
) -> list[tuple[Character, int]]:
    """Return each target that did not dodge, with its damage."""
    attacker = final_states[0].attacker
    for (target, initial_state), state in zip(initial_states, final_states, strict=True):
        _record_defense(context, target, initial_state, state)
    if not all(state.dodge_grade for state in final_states):
        _explain_advantage(context, parameters.attacker, attacker, "critical", parameters.advantage)
    hits = [resolve_hit(parameters, state) for state in final_states]
    for (target, initial_state), state, hit in zip(initial_states, final_states, hits, strict=True):
        _apply_hit(context, parameters, target, state, hit)
        if damage.is_present(context, target):
            store_remaining_stacks(context, initial_state.defender, hit.defender)
    store_remaining_stacks(context, attacker, *(hit.attacker for hit in hits))
    results = zip(initial_states, final_states, hits, strict=True)
    return [(target, hit.damage) for (target, _), state, hit in results if not state.dodge_grade]


def _explain_advantage(
    context: GameContext, character: Character, combatant: Combatant, roll_kind: str, extra_advantage: int = 0
) -> None:
    if (advantage := combatant.stats.compute_advantage(roll_kind, extra_advantage)).parts:
        context.explain_total(f"Advantage on the {roll_kind}", advantage, character)


def _record_defense(context: GameContext, target: Character, initial_state: AttackState, state: AttackState) -> None:
    defender, reactions = initial_state.defender, state.remaining_reactions
    for roll_kind in state.defense_rolls:
        _explain_advantage(context, target, defender, roll_kind)
        defender = defender.spend_stacks(*stat_keys.get_advantage_keys(roll_kind))
    if state.defense_rolls and defender.is_in_fight:
        context.campaign.set_state(target, replace(context.campaign.get_state(target), reactions=reactions))
        text = f" spends {format_count(initial_state.remaining_reactions - reactions, 'reaction')}"
        context.log.add_detail(target, text, redact_text(target, f" ({reactions} left)"), ".")


def _apply_hit(
    context: GameContext, parameters: AttackParameters, target: Character, state: AttackState, hit: HitResult
) -> None:
    if state.dodge_grade:
        context.log.add_message(target, _DODGE_MESSAGES[state.dodge_grade], origin="text")
        if context.campaign.battle_map:
            step_aside(context, target, parameters.actor, _DODGE_METRES[state.dodge_grade])
        return
    context.explain_total("Damage", hit.damage_breakdown, parameters.attacker, target)
    description = f"takes {hit.damage} damage"
    if state.defender.state.summoner_id:
        description = f"loses {format_count(hit.damage, 'stack')}"
    elif hit.absorbed_damage:
        description = f"absorbs {hit.absorbed_damage}" + (f" and {description}" if hit.damage else "")
    health = hit.compute_defender_health(state.defender.health)
    damage.set_health(context, target, health, description, "is hit", hit.damage)
    if hit.reflected_damage.parts and damage.is_present(context, parameters.actor):
        context.explain_total("True Damage", hit.reflected_damage, target)
        damage.apply_damage(context, parameters.actor, hit.reflected_damage.total, "true")
