"""Compiles the fields of a power's row to steps, and applies Anima's defaults to all its steps."""

from collections.abc import Mapping

from tableside.rules.games.anima.casting import tiers
from tableside.rules.games.anima.powers.operations import (
    GrantAttacks,
    ManualEffect,
    PassiveUse,
    PotentialCheck,
    PowerAttack,
    RaiseShield,
)
from tableside.rules.games.anima.schema import (
    ATTACK_STATS,
    PROJECTION_BY_POWER_KIND,
    SHIELD_ABILITY_BY_POWER_KIND,
    Power,
)
from tableside.rules.powers import operations
from tableside.rules.powers.amounts import build_constant
from tableside.rules.powers.model import (
    FOR_THE_SCENE,
    Cost,
    Duration,
    Operation,
    PowerDefinition,
    Save,
    Step,
    Targeting,
)
from tableside.rules.powers.operations import ModifyAttack, ModifyStat
from tableside.rules.serialization import replace
from tableside.rules.text import format_count


def expand_fields(power: Power, base: PowerDefinition, stat_labels: Mapping[str, str]) -> PowerDefinition:
    """Return `base` with the steps and the duration that the fields of `power` stand for."""
    modifiers = tuple(
        ModifyStat(stat_key=key, stat_label=stat_labels.get(key, key), change=build_constant(amount))
        for key, amount in power.modifiers.items()
        if not power.is_passive and (not power.attack or power.resistance or key in ATTACK_STATS)
    )
    adjustments = tuple(each for each in modifiers if power.attack and each.stat_key in ATTACK_STATS)
    damage = build_constant(power.damage) if power.damage else None
    steps = [Step(PotentialCheck(amount=build_constant(power.potential)))] if power.potential else []
    steps += [Step(PassiveUse())] if power.action == "passive" else []
    if power.shield:
        barrier = build_constant(power.barrier) if power.barrier else None
        steps.append(Step(RaiseShield(amount=build_constant(power.shield), barrier=barrier)))
    resisted: list[Operation] = []
    if power.attack:
        damage_type = power.type if power.attack == "projection" else None
        steps.append(Step(PowerAttack(amount=damage, damage_type=damage_type, adjustments=adjustments)))
    elif damage:
        resisted.append(operations.DealDamage(amount=damage))
    if power.heals:
        resisted.append(operations.RestoreHealth(amount=build_constant(power.heals)))
    if power.condition:
        resisted.append(operations.ApplyCondition(label=power.condition))
    resisted += [each for each in modifiers if each not in adjustments]
    save = Save(power.resistance, build_constant(power.difficulty)) if power.resistance else None
    steps += [Step(operation, save=save) for operation in resisted or ([ManualEffect()] if save else [])]
    duration = FOR_THE_SCENE if power.condition and not (power.steps or power.upkeep) else None
    if power.turns:
        duration = Duration("rounds", f"for {format_count(power.turns, 'turn')}", build_constant(power.turns))
    upkeep = [Cost("zeon", build_constant(tiers.compute_upkeep(power)), "day" if power.daily else "turn")]
    return replace(base, costs=(*base.costs, *(upkeep if power.upkeep else ())), steps=tuple(steps), duration=duration)


def _find_adjustment(step: Step) -> ModifyStat | ModifyAttack | None:
    """Return the operation of `step` if it changes the power's own attack: one with no recipient or duration."""
    operation = step.operation
    if not isinstance(operation, ModifyStat | ModifyAttack) or step != Step(operation):
        return None
    changes_attack = isinstance(operation, ModifyAttack) or operation.stat_key in ATTACK_STATS
    return operation if changes_attack and not (operation.duration or operation.stack_count) else None


def _arrange_attack_steps(power: Power, steps: list[Step]) -> list[Step]:
    """Merge the adjustments into each attack, and make the later steps on its target depend on it."""
    adjustments = tuple(filter(None, map(_find_adjustment, steps)))
    arranged: list[Step] = []
    last_attack = None
    for step in steps:
        operation = PowerAttack() if isinstance(step.operation, operations.WeaponAttack) else step.operation
        if isinstance(operation, PowerAttack):
            ability = PROJECTION_BY_POWER_KIND.get(power.kind, "Attack")
            is_spiritual = power.kind == "spell" and not operation.amount
            is_unseen = (is_spiritual or power.kind == "psychic") and not power.visible
            adjusted = operation.adjustments + adjustments
            last_attack = replace(operation, ability=ability, adjustments=adjusted, is_unseen=is_unseen)
            arranged.append(replace(step, operation=last_attack))
        elif isinstance(operation, GrantAttacks | operations.GrantActions):
            arranged.append(replace(step, recipient=step.recipient or "self"))
        elif _find_adjustment(step):
            continue
        elif last_attack and step.recipient != "self" and not step.condition:
            deals_damage = last_attack.amount or last_attack.damage_type is None
            arranged.append(replace(step, condition="damaged" if deals_damage else "hit"))
        else:
            arranged.append(step)
    return arranged


def _infer_targeting(power: Power, definition: PowerDefinition) -> Targeting:
    if (power.on_self or (power.shield and not (power.heals or power.resistance))) and not definition.find_operation(
        PowerAttack
    ):
        return Targeting("self")
    if power.steps:
        return replace(definition.effective_targeting, max_count=power.targets or None)
    return Targeting("enemy" if power.attack or power.resistance or power.damage else "ally", power.targets or None)


def apply_defaults(power: Power, definition: PowerDefinition) -> PowerDefinition:
    """Return `definition` with its potential roll first, its attacks arranged, and its targets set."""
    leading = [step for step in definition.steps if isinstance(step.operation, PassiveUse | PotentialCheck)]
    steps = [step for step in definition.steps if step not in leading]
    shield_ability = SHIELD_ABILITY_BY_POWER_KIND.get(power.kind, "")
    steps = [
        replace(step, operation=replace(step.operation, ability=shield_ability), recipient="self")
        if isinstance(step.operation, RaiseShield)
        else step
        for step in steps
    ]
    if any(isinstance(step.operation, PowerAttack | operations.WeaponAttack) for step in steps):
        steps = _arrange_attack_steps(power, steps)
    definition = replace(definition, steps=(*(replace(step, recipient="self") for step in leading), *steps))
    return replace(definition, targeting=definition.targeting or _infer_targeting(power, definition))
