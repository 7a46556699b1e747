"""Compiling a Charm's row, and deriving from its steps when it is used."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from tableside.rules.engine import effects
from tableside.rules.errors import RuleError
from tableside.rules.games.exalted import operations
from tableside.rules.games.exalted.operations import CharmOperation
from tableside.rules.games.exalted.schema import Charm
from tableside.rules.powers.amounts import UNITS, Amount, build_constant
from tableside.rules.powers.model import FOR_ONE_ATTACK, FOR_ONE_ROLL, Cost, Operation, PowerDefinition, Step
from tableside.rules.powers.operations import (
    AddTrigger,
    Counterattack,
    EffectOperation,
    GrantActions,
    ModifyAttack,
    ModifyStat,
    WeaponAttack,
)
from tableside.rules.powers.step_parser import StepVocabulary
from tableside.rules.serialization import replace

_ATTACK_STATS, _DEFENSE_STATS = ("attack", "damage"), ("dodge", "parry", "soak", "cover")
_EFFECT_BY_FLAG = {
    effects.DENIES_DEFENSE: "deny defence",
    effects.IGNORES_ARMOR: "ignore armor",
    effects.DAMAGE_MULTIPLIER: "multiply damage",
}
_TRIGGER_BY_ROLL_TYPE = {"attack": "after a hit", "defence": "when attacked"}


class RollSteps(NamedTuple):
    before: list[Step]
    """Run on the user before the dice."""
    after: list[Step]
    """Run on the opponent when the attack is over."""


def _build_operation(charm: Charm) -> Operation | None:
    if charm.effect == "note":
        return None
    if charm.effect in ("health levels", "dodge", "parry", "perfect"):
        return operations.build_operation(charm.effect)
    amount = build_constant(charm.amount)
    if charm.unit_motes:
        amount = Amount(str(charm.amount), f"{charm.amount}*{{0}}", (UNITS,))
    return operations.build_operation(charm.effect, amount)


def _list_row_costs(charm: Charm) -> tuple[Cost, ...]:
    fixed_costs = {"motes": 0 if charm.variable else charm.motes, "willpower": charm.willpower, "health": charm.health}
    costs = [Cost(key, build_constant(amount)) for key, amount in fixed_costs.items() if amount]
    if rate := 1 if charm.variable else charm.unit_motes:
        costs.insert(bool(fixed_costs["motes"]), Cost("motes", Amount(f"{rate}×{UNITS}", f"{rate}*{{0}}", (UNITS,))))
    return tuple(costs)


def expand_charm(charm: Charm, vocabulary: StepVocabulary) -> PowerDefinition:
    own_operations = list(filter(None, [_build_operation(charm)]))
    page_note = f"See page {charm.page}." if charm.page and not (own_operations or charm.steps) else ""
    if charm.duration_count:
        count = vocabulary.parse_amount(charm.duration_count, allow_dice=False)
        own_operations.append(operations.build_operation("duration", count, f"lasts {count.text} {charm.duration}s"))
    return PowerDefinition(
        name=charm.name,
        origin=charm.origin,
        costs=_list_row_costs(charm),
        steps=tuple([Step(operation, "self") for operation in own_operations]),
        notes=tuple(filter(None, [charm.note, page_note])),
    )


def multiply_motes(definition: PowerDefinition, factor: int) -> PowerDefinition:
    def multiply_cost(cost: Cost) -> Cost:
        rate, *suffix = cost.amount.text.partition(f"×{UNITS}")
        text = "".join([str(factor * int(rate)) if rate.isdecimal() else f"{factor}×({rate})", *suffix])
        return replace(cost, amount=Amount(text, f"{factor}*({cost.amount.template})", cost.amount.names))

    costs = [multiply_cost(cost) if cost.meter_key == "motes" else cost for cost in definition.costs]
    return definition if factor == 1 else replace(definition, costs=tuple(costs))


def _has_charm_operation(step: Step) -> bool:
    return any(isinstance(operation, CharmOperation) for operation in step.iter_operations())


def require_valid_steps(definition: PowerDefinition, is_charm: bool) -> None:
    """Refuse a `CharmOperation` that is not an unconditional step of a Charm, since no roll would read it."""
    for step in filter(_has_charm_operation, definition.steps):
        if not is_charm or step != Step(step.operation, "self") or not isinstance(step.operation, CharmOperation):
            description = step.format_description()
            raise RuleError(
                f"{definition.name}: “{description}” works only as a Charm's own step, with no save or trigger.",
                "Use a stat instead, like: attack +2.",
                code="invalid_step",
            )


def finalize_charm(charm: Charm, definition: PowerDefinition) -> PowerDefinition:
    """Direct the Charm's own operations at its user, and commit the motes of a lasting Charm."""
    steps = []
    is_for_one_attack = charm.duration == "instant" and not (
        definition.is_maintained or definition.targeting or definition.find_operation(WeaponAttack)
    )
    for step in definition.steps:
        operation, is_unconditional = step.operation, step == Step(step.operation)
        if is_unconditional and isinstance(operation, GrantActions) and not operation.amount.has_dice:
            operation = operations.build_operation("actions", operation.amount)
        elif (
            is_unconditional
            and is_for_one_attack
            and isinstance(operation, ModifyAttack)
            and _is_open_ended(definition, operation)
        ):
            operation = operations.build_operation(
                _EFFECT_BY_FLAG[operation.flag_key], operation.amount, operation.description
            )
        is_own = isinstance(operation, CharmOperation) or (
            isinstance(operation, ModifyAttack) and definition.is_harmful
        )
        steps.append(Step(operation, "self") if is_unconditional and is_own else step)
    if charm.duration == "permanent" and (
        definition.costs != _list_row_costs(charm)
        or not all(isinstance(step.operation, CharmOperation) for step in steps)
    ):
        raise RuleError(
            f"{charm.name} is permanent, so it is never activated.",
            "Keep to steps like “add 2 soak”, and set its committed motes with motes=.",
            code="invalid_step",
        )
    costs = [
        replace(cost, kind="committed")
        if charm.duration != "instant" and (cost.meter_key, cost.kind) == ("motes", "spent")
        else cost
        for cost in definition.costs
    ]
    return replace(definition, costs=tuple(costs), steps=tuple(steps))


def _is_open_ended(definition: PowerDefinition, operation: Operation) -> bool:
    """Return whether `operation` leaves an effect with no duration of its own."""
    return isinstance(operation, EffectOperation) and not (
        definition.duration or operation.duration or operation.stack_count
    )


def infer_roll_type(charm: Charm, definition: PowerDefinition) -> Literal["", "attack", "defence"]:
    """Return the roll that the shared steps of an instant Charm belong to, or "" if they need none."""
    if definition.find_operation(WeaponAttack) and charm.type != "supplemental":
        return "defence" if charm.on == "defence" else ""
    for step in definition.steps:
        match step.operation if _is_open_ended(definition, step.operation) else None:
            case ModifyAttack() | AddTrigger(trigger="after a hit"):
                return "attack"
            case AddTrigger(trigger="when attacked") if charm.type in ("reflexive", "supplemental"):
                return "defence"
            case ModifyStat(stat_key=key, is_harmful=False) if not definition.targeting and charm.type != "simple":
                if key in _ATTACK_STATS + _DEFENSE_STATS:
                    return "attack" if key in _ATTACK_STATS else "defence"
    if not definition.is_harmful:
        return ""
    return charm.on if charm.on != "any" else "attack" if charm.type == "supplemental" else ""


def _list_directed_steps(definition: PowerDefinition, roll_type: str) -> Iterator[tuple[Step, bool]]:
    """Yield each shared step, and whether it follows the attack. A trigger for this very roll yields its own step."""
    for step in definition.steps:
        operation = step.operation
        if isinstance(operation, CharmOperation):
            continue
        if (
            isinstance(operation, AddTrigger)
            and operation.trigger in (_TRIGGER_BY_ROLL_TYPE.get(roll_type), "before a roll")
            and _is_open_ended(definition, operation)
        ):
            step = operation.step
            is_on_opponent = step.recipient in ("target", "attacker") or step.operation.is_deferred
            is_after = is_on_opponent or operation.trigger == "after a hit"
        else:
            is_on_opponent = step.recipient == "target" or (operation.is_harmful and step.recipient != "self")
            is_after = is_on_opponent or bool(step.condition)
        yield replace(step, recipient="" if is_on_opponent else "self"), is_after


def split_roll_steps(definition: PowerDefinition, roll_type: str) -> RollSteps:
    """Return the shared steps of a Charm that is chosen with a roll of `roll_type`."""
    steps = RollSteps([], [])
    for step, is_after in _list_directed_steps(definition, roll_type):
        operation = step.operation
        if is_after:
            steps.after.append(replace(step, condition=step.condition or "hit") if roll_type == "attack" else step)
        elif isinstance(operation, ModifyStat) and _is_open_ended(definition, operation):
            duration = FOR_ONE_ATTACK if roll_type == "attack" else FOR_ONE_ROLL
            steps.before.append(replace(step, operation=replace(operation, duration=duration)))
        else:
            steps.before.append(step)
    return steps


def is_attack_step(step: Step) -> bool:
    return isinstance(step.operation, Counterattack | WeaponAttack)


def has_counterattack(definition: PowerDefinition) -> bool:
    return any(map(is_attack_step, split_roll_steps(definition, "defence").after))
