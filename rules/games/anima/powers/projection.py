"""What spells and psychic powers share: their range, their one action, and the start of their maintenance."""

from typing import Literal

from tableside.rules.engine import effects
from tableside.rules.engine.entities import EFFECTS, Character
from tableside.rules.engine.form import Form
from tableside.rules.engine.prompts import Option
from tableside.rules.games.anima import action_economy
from tableside.rules.games.anima.attack import sequence
from tableside.rules.games.anima.attack.declaration import AttackDeclaration
from tableside.rules.games.anima.casting import maintenance, zeon
from tableside.rules.games.anima.combatant import GameContext
from tableside.rules.games.anima.map_rules import PROJECTION_RANGES
from tableside.rules.games.anima.powers.operations import ManualEffect, PassiveUse, PowerAttack
from tableside.rules.games.anima.schema import RESISTANCES, Power
from tableside.rules.modifiers import Modifier
from tableside.rules.powers import usage
from tableside.rules.powers.model import PowerDefinition
from tableside.rules.powers.operations import EffectOperation
from tableside.rules.powers.usage import PowerDeclaration
from tableside.rules.serialization import replace
lazy from tableside.rules.combat.reach import Reach, check_reach

type PowerDetails = AttackDeclaration | Modifier
"""The choices for a power's attack, or the GM's modifier to its potential roll, else its saves."""

TOUCH = "touch"
TOUCH_BONUS = 40


def read_range(form: Form, row: Power, definition: PowerDefinition) -> str:
    attack = definition.find_operation(PowerAttack)
    if not (attack and attack.damage_type):
        return ""
    if form.campaign.battle_map:
        return _read_touch(form)
    distances = [Option(name, name, f"beat {difficulty}") for name, difficulty in PROJECTION_RANGES[row.kind].items()]
    return form.select_option("range", "Range", [Option("", "near"), TOUCH, *distances])


def _read_touch(form: Form) -> str:
    """On a map, each target's distance is measured, so the only choice is whether to touch them."""
    context, range_name = form.prompter.context, form.select_option("range", "Range", [Option("", "measured"), TOUCH])
    if range_name:
        ids = [context.permissions.actor_id, *form.get_field("target").value.split(",")]
        user, *targets = map(form.campaign.get_character, filter(None, ids))
        form.defer_action(lambda: check_reach(context, user, targets, Reach("a touch", 1)))
    return range_name


def adjust_attack(details: PowerDetails, row: Power, range_name: str, *modifiers: Modifier) -> PowerDetails:
    if not isinstance(details, AttackDeclaration) or not (range_name or modifiers):
        return details
    touch = Modifier(TOUCH, TOUCH_BONUS * (range_name == TOUCH and row.kind == "spell"), "public")
    difficulty = PROJECTION_RANGES[row.kind].get(range_name, 0)
    return replace(details, modifiers=(*details.modifiers, touch, *modifiers), range_difficulty=difficulty)


def spend_shared_action(
    context: GameContext,
    declaration: PowerDeclaration,
    details: PowerDetails,
    counter: Literal["spell_action_count", "psychic_action_count"],
) -> PowerDetails:
    """Spend the action that a turn's spells, or its psychic powers, share. Return `details` with its penalty."""
    user = declaration.user
    if declaration.definition.find_operation(PassiveUse):
        context.require_able(user)
        return details
    if isinstance(details, AttackDeclaration) and details.option.owned_weapon:
        return sequence.pay_for_power_attack(context, details)
    turn = action_economy.get_turn_state(context, user)
    if getattr(turn.casting_turn, counter):
        context.require_turn(user)
        action_economy.require_not_halted(context, user, turn)
        penalty = Modifier("further action", turn.casting_turn.action_penalty, "public")
    else:
        penalty = action_economy.spend_action(context, user)
        zeon.update_casting_turn(context, user, action_penalty=penalty.amount, **{counter: 1})
    return (
        replace(details, modifiers=(*details.modifiers, penalty)) if isinstance(details, AttackDeclaration) else details
    )


def run_power(
    context: GameContext, declaration: PowerDeclaration, details: PowerDetails | None, **variables: int
) -> None:
    """Pay for the power and run it. If it is maintained, store `variables` and what its later turns need."""
    run, definition = usage.pay_for_power(context, declaration, details), declaration.definition
    usage.run_power_steps(run, declaration.targets)
    if not (anchor := context.campaign.get_entity(EFFECTS, run.parent_id)):
        return
    variables[maintenance.CAST_SECONDS] = context.campaign.clock.seconds
    if effects.list_children(context.campaign, anchor):
        variables[maintenance.HAS_RECIPIENTS] = 1
    for save in (step.save for step in definition.steps):
        if save and save.trait in RESISTANCES and save.difficulty:
            variables.setdefault(save.trait, run.evaluate_amount(save.difficulty))
    context.campaign.put_entity(EFFECTS, anchor.id, replace(anchor, variables=anchor.variables | variables))
    has_manual_victim = definition.find_operation(ManualEffect) and run.failed_save_ids
    has_effect = definition.find_operation(EffectOperation) or definition.find_operation(ManualEffect)
    if definition.is_harmful and has_effect and not has_manual_victim:
        maintenance.end_if_idle(context, anchor.id)


def is_in_turn_order(context: GameContext, character: Character) -> bool:
    return bool(context.campaign.fight.round and context.campaign.get_slot(character))
