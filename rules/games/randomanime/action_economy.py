"""Declaring and spending a turn's actions."""

from tableside.rules.engine.entities import Character
from tableside.rules.engine.form import Form
from tableside.rules.games.randomanime.combatant import CombatStats, GameContext, GameState, get_combatant
from tableside.rules.modifiers import Modifier
from tableside.rules.serialization import replace

_IMMOBILIZING_CONDITIONS = ("Prone", "Bound", "Frost Bind")


def reset_turn_state(context: GameContext, character: Character) -> None:
    context.campaign.set_state(character, context.campaign.get_state(character).reset_turn())


def add_extra_actions(context: GameContext, character: Character, count: int) -> None:
    state = context.campaign.get_state(character)
    if context.campaign.fight.round:
        context.campaign.set_state(character, replace(state, extra_actions=state.extra_actions + count))


def ask_action_count(context: GameContext, form: Form, character: Character, default_count: int = 1) -> int:
    """Return the turn's number of Standard actions. It is asked with the first, since each takes the penalty."""
    state = context.campaign.get_state(character)
    if state.declared_actions:
        return state.declared_actions
    if not context.campaign.fight.round or (state.has_used_full_action and state.extra_actions):
        return 1
    max_count, step = context.rulebook.settings.max_standard_actions, context.rulebook.settings.multi_action_step
    return form.select_count(
        "actions", "Actions", max_count, default_count, lambda count: f"{-step * (count - 1)} to each"
    )


def require_no_heavy_weapon(context: GameContext, stats: CombatStats) -> None:
    rule = "A heavy weapon leaves no action but to attack with it or set it."
    context.require_rule(not stats.has_heavy_weapon, rule, "Drop it first.", code="heavy_weapon")


def spend_action(
    context: GameContext,
    character: Character,
    action_type: str,
    action_count: int = 1,
    allows_heavy_weapon: bool = False,
) -> Modifier:
    """Spend one action, and return its multiple action penalty. Outside a fight, actions are free."""
    campaign, combatant = context.campaign, get_combatant(context.campaign, character)
    state, stats, name = combatant.state, combatant.stats, character.name
    context.require_able(character)
    if campaign.fight.round and action_type != "N":
        context.require_rule(campaign.fight.active_id == character.id, f"It is not {name}'s turn.", code="wrong_turn")
    if not campaign.fight.round or action_type in ("N", "I"):
        return stats.compute_multiple_action_penalty(1)
    if not allows_heavy_weapon:
        require_no_heavy_weapon(context, stats)
    if state.extra_actions and not state.remaining_actions:
        campaign.set_state(character, replace(state, extra_actions=state.extra_actions - 1))
        return stats.compute_multiple_action_penalty(1)
    context.require_rule(
        state.remaining_actions, f"{name} has no action left this turn.", "Pass it with “next”.", code="no_actions_left"
    )
    if action_type == "F":
        rule = f"A Full action takes the whole turn, and {name} has declared Standard ones."
        context.require_rule(not (state.declared_actions and state.remaining_actions), rule, code="actions_declared")
        campaign.set_state(character, replace(state, has_used_full_action=True))
        return stats.compute_multiple_action_penalty(1)
    state = campaign.set_state(character, state.spend_standard_action(action_count))
    return stats.compute_multiple_action_penalty(state.declared_actions)


def find_restraint(campaign: GameState, character: Character) -> str:
    return next((each.label for each in campaign.list_effects(character) if each.label in _IMMOBILIZING_CONDITIONS), "")


def require_can_move(context: GameContext, character: Character) -> None:
    label = find_restraint(context.campaign, character)
    context.require_rule(not label, f"{character.name} cannot move: {label}.", code="cannot_move")
