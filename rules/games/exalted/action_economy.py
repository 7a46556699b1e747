"""Declaring and spending a turn's actions, and the actions that need no attack roll."""

from tableside.rules.engine import effects
from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.entities import Character
from tableside.rules.engine.form import Form
from tableside.rules.engine.prompts import RollRequest
from tableside.rules.games.exalted.combatant import (
    CLINCHED,
    DISARMED,
    PRONE,
    Combatant,
    CombatStats,
    GameContext,
    get_combatant,
)
from tableside.rules.games.exalted.dice_terms import PoolResult
from tableside.rules.games.exalted.schema import Weapon
from tableside.rules.games.exalted.state import TurnState
from tableside.rules.modifiers import Modifier
from tableside.rules.serialization import replace

NO_SPLIT_PENALTY = Modifier("split", 0)


def get_turn(context: GameContext, character: Character) -> TurnState:
    return context.campaign.get_state(character).turn


def set_turn(context: GameContext, character: Character, turn: TurnState) -> None:
    """Store `turn`. Outside a fight there are no turns, so nothing is stored."""
    campaign = context.campaign
    if campaign.fight.round:
        campaign.set_state(character, replace(campaign.get_state(character), turn=turn))


def roll_check(context: GameContext, roll: RollRequest[PoolResult]) -> bool:
    return roll.term.get_verdict(context.roller.make_roll(roll)).outcome == "success"


def needs_ride_roll(combatant: Combatant) -> bool:
    return bool(combatant.state.mount and combatant.mount_control_difficulty) and not combatant.turn.has_rolled_ride


def ask_action_count(context: GameContext, form: Form, character: Character, required_count: int = 1) -> int:
    """Return the number of actions in the split. The field is omitted once they are declared."""
    combatant = get_combatant(context.campaign, character)
    if combatant.turn.declared_actions or not context.campaign.fight.round:
        return combatant.turn.declared_actions or 1
    default_count = required_count + needs_ride_roll(combatant)
    return form.select_count(
        "actions", "Actions", combatant.settings.most_actions, default_count, lambda count: f"from -{count} dice"
    )


def require_unclinched_turn(context: GameContext, character: Character) -> None:
    context.require_turn(character)
    if context.campaign.find_effect(character, CLINCHED):
        context.require_rule(False, f"{character.name} is in a clinch: roll for it with “clinch”.", code="clinched")


def require_undeclared(context: GameContext, character: Character, action_name: str) -> None:
    context.require_rule(
        not get_turn(context, character).declared_actions,
        f"{action_name} must come before {character.name} has acted.",
        code="already_acted",
    )


def _log_split(context: GameContext, character: Character, action_count: int) -> None:
    if action_count > 1:
        count_text = redact_text(character, f" into {action_count} actions")
        context.log.add_message(character, " splits the pool", count_text, ".", origin="public")


def declare_actions(context: GameContext, character: Character, action_count: int) -> None:
    set_turn(context, character, replace(get_turn(context, character), declared_actions=action_count))
    _log_split(context, character, action_count)


def _consume_action(context: GameContext, character: Character, action_count: int = 1) -> Modifier:
    """The turn's first action also declares `action_count`."""
    turn = get_turn(context, character)
    if not turn.declared_actions:
        turn = replace(turn, declared_actions=action_count)
        _log_split(context, character, action_count)
    if not turn.remaining_actions:
        remedy = "More must be declared with the first, as in actions=2."
        context.require_rule(False, f"{character.name} has no action left this turn.", remedy, code="no_actions_left")
    set_turn(context, character, replace(turn, used_actions=turn.used_actions + 1))
    return turn.compute_split_penalty()


def spend_action(context: GameContext, character: Character, action_count: int) -> Modifier | None:
    """Spend one action and return its split penalty. Return None if the rider fell before acting."""
    if not context.campaign.fight.round:
        context.require_able(character)
        return NO_SPLIT_PENALTY
    require_unclinched_turn(context, character)
    if context.campaign.get_state(character).mount and needs_ride_roll(get_combatant(context.campaign, character)):
        if not get_turn(context, character).declared_actions:
            declare_actions(context, character, action_count)
        context.require_rule(
            get_turn(context, character).remaining_actions > 1,
            f"{character.name}'s first action goes on the mount.",
            "Declare actions=2.",
            code="mount_needs_action",
        )
        if not roll_mount_control(context, character):
            return None
    return _consume_action(context, character, action_count)


def resolve_stand_up(context: GameContext, character: Character, action_count: int) -> None:
    if spend_action(context, character, action_count):
        effects.end_effect(context, context.campaign.find_effect(character, PRONE))


def list_spare_weapons(stats: CombatStats) -> list[Weapon]:
    return [weapon for weapon in stats.weapons.values() if not weapon.natural and weapon is not stats.weapon]


def get_default_spare_weapon(stats: CombatStats) -> Weapon:
    """Return the dropped weapon if there is one, else the first spare weapon."""
    weapons, name = (
        list_spare_weapons(stats),
        stats.roll_state.wielded_weapon or stats.profile.sheet.choices.get("weapon"),
    )
    return next((weapon for weapon in weapons if weapon.name == name), weapons[0])


def resolve_weapon_draw(context: GameContext, character: Character, weapon: Weapon, action_count: int) -> bool:
    """Return whether `weapon` was drawn."""
    if spend_action(context, character, action_count) is None:
        return False
    context.campaign.set_state(character, replace(context.campaign.get_state(character), wielded_weapon=weapon.name))
    context.log.add_message(character, f" readies the {weapon.name}.", origin="house")
    effects.end_effect(context, context.campaign.find_effect(character, DISARMED))
    return True


def roll_mount_control(context: GameContext, character: Character) -> bool:
    """Return whether the rider stays mounted. A rider with no action for a required roll falls."""
    if not context.campaign.get_state(character).mount:
        return True
    combatant = get_combatant(context.campaign, character)
    if not needs_ride_roll(combatant):
        return True
    set_turn(context, character, replace(combatant.turn, has_rolled_ride=True))
    if combatant.turn.remaining_actions:
        total = combatant.stats.compute_pool("Wits", "Ride").add_modifiers(_consume_action(context, character))
        if roll_check(
            context,
            combatant.stats.build_check(character, "control of the mount", total, combatant.mount_control_difficulty),
        ):
            return True
    context.log.add_message(character, " falls from the saddle.", origin="text")
    context.campaign.set_state(character, replace(context.campaign.get_state(character), mount=""))
    effects.apply_effect(context, character, PRONE, effects.UNTIL_FIGHT_END)
    return False


def describe_economy(combatant: Combatant, is_waiting: bool) -> tuple[str, str]:
    turn = combatant.turn
    if turn.full_defense:
        return "∞", f"full {turn.full_defense}: next at -{turn.defense_count}"
    if turn.forfeit_reason:
        # The Clinched effect already names the cause.
        return "◇", "no action left" if CLINCHED in combatant.effect_labels else turn.forfeit_reason
    if not turn.declared_actions:
        if is_waiting:
            return "", "yet to act; may abort to a defence"
        return "◆", "first action goes on the mount" if needs_ride_roll(combatant) else "one action, or a split"
    pips = "◆" * turn.remaining_actions + "◇" * min(turn.used_actions, turn.declared_actions)
    if not turn.remaining_actions:
        return pips, "no action left"
    penalty = turn.compute_split_penalty().amount
    penalty_text = f"{penalty} dice" if penalty else "full pool"
    return (pips, f"{turn.remaining_actions} of {turn.declared_actions} left, next at {penalty_text}")
