"""The steps of the feats that are selected on the form of an attack, a defence or a check."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Literal

from tableside.rules.engine import effects
from tableside.rules.engine.entities import Character, Expiration
from tableside.rules.games.anomaly.combatant import GameContext
from tableside.rules.games.anomaly.feats import compile_power
from tableside.rules.games.anomaly.schema import Feat
from tableside.rules.powers import usage
from tableside.rules.powers.amounts import build_constant
from tableside.rules.powers.model import PowerDefinition, Step
from tableside.rules.powers.operations import ModifyStat
from tableside.rules.powers.power_run import PowerRun
from tableside.rules.serialization import replace


def _is_for_opponent(step: Step) -> bool:
    is_harmful = step.operation.is_harmful and step.recipient != "self"
    return bool(step.condition) or step.recipient == "target" or is_harmful


def list_opponent_steps(definition: PowerDefinition) -> list[Step]:
    """Return the steps that run after the attack: those that are harmful, conditional, or for the target."""
    return [step for step in definition.steps if _is_for_opponent(step)]


def list_user_steps(definition: PowerDefinition) -> list[Step]:
    """Return the steps that run on the user, before the roll."""
    return [step for step in definition.steps if not _is_for_opponent(step)]


def _roll_modifier_dice(run: PowerRun, step: Step) -> Step:
    """The roll has already begun, so the dice of a modifier for that roll alone are rolled here."""
    operation = step.operation
    if isinstance(operation, ModifyStat) and not (operation.duration or run.definition.duration):
        return replace(step, operation=replace(operation, change=build_constant(run.evaluate_amount(operation.change))))
    return step


def run_steps_for_roll(run: PowerRun, steps: Sequence[Step], moment: Literal["attack", "used"]) -> None:
    """Run `steps` on the user. An effect without a duration or an upkeep ends at `moment`."""
    parent_expiration = run.parent_expiration
    run.parent_expiration = parent_expiration or Expiration(moment)
    run.run_steps([_roll_modifier_dice(run, step) for step in steps], [run.user])
    run.parent_expiration = parent_expiration


def expect_hit_steps(context: GameContext, attacker: Character, feat: Feat) -> AbstractContextManager[None]:
    """Declare the steps of `feat` that follow a hit, so that an attack's odds include their damage."""
    definition = compile_power(context.campaign, feat)
    steps = definition.steps if feat.impact else list_opponent_steps(definition)
    run = usage.create_run(context, usage.PowerDeclaration(attacker, definition, ()), feat)
    run.required_side_effect = feat.name.lower() if feat.impact else ""
    return run.expect_steps([replace(step, condition=step.condition or "hit") for step in steps])


def run_opponent_steps(run: PowerRun, opponent: Character, damage: int | None) -> None:
    """Run the steps that follow an attack, which dealt `damage`; None is a miss."""
    if damage is not None:
        run.record_hit(opponent, damage)
    run.run_steps(list_opponent_steps(run.definition), [opponent])


def end_roll_effects(run: PowerRun) -> None:
    """End the one-roll effects of a defence, including any that no roll consumed."""
    for effect in run.campaign.list_effects(run.user):
        if effect.expiration.moment == "used" and effect.label.startswith(run.definition.name):
            effects.end_effect(run.context, effect, is_expired=True)
