"""Compiling a gimmick: its short form, and the meaning that its action type gives to its steps."""

from collections.abc import Iterator, Mapping

from tableside.rules.engine.effects import HEALTH_STAT
from tableside.rules.games.randomanime import operations
from tableside.rules.games.randomanime.action_totals import get_gimmick_skill
from tableside.rules.games.randomanime.schema import WEAPON_REQUIREMENT_LABELS, Gimmick, Rules
from tableside.rules.powers.amounts import UNITS, Amount, build_constant, parse_amount
from tableside.rules.powers.model import (
    FOR_ONE_ATTACK,
    FOR_ONE_ROLL,
    FOR_THE_SCENE,
    Cost,
    Duration,
    PowerDefinition,
    Step,
    Targeting,
)
from tableside.rules.powers.operations import ApplyCondition, EffectOperation, ModifyAttack, ModifyStat, WeaponAttack
from tableside.rules.serialization import replace
from tableside.rules.text import format_count, format_list

_FOR_THIS_TURN = Duration("rounds", "for this turn", build_constant(0))
_ATTACK_STATS = ("strike", "damage", "exposed", "trip_percent")
_MODIFIER_SUFFIXES = {
    "dt": " DT",
    "melee_dt": " Melee DT",
    "dodge_dt": " Dodge DT",
    "rf": " RF",
    "ward": " damage absorbed",
    "exposed": " damage against an exposed target",
    "mp_regain": " MP regained",
    "multiple_action": " against the multiple action penalty",
    "trip_percent": "% of the shove penalty back",
}


def _format_modifiers(modifiers: Mapping[str, int]) -> str:
    terms = [
        f"{amount:+}{_MODIFIER_SUFFIXES.get(key) or ' ' + key.replace('_', ' ')}" for key, amount in modifiers.items()
    ]
    return format_list(terms, "and")


def _list_passive_clauses(gimmick: Gimmick) -> tuple[str, ...]:
    scope = " for each MP" if gimmick.most_mp else f" with the chosen {gimmick.pick}" if gimmick.pick else ""
    reach = "everyone in an area" if not gimmick.targets else format_count(gimmick.targets, "target")
    clauses: list[tuple[object, str]] = [
        (gimmick.attack, f"makes a {gimmick.attack} attack on {reach}"),
        (gimmick.harmless, "deals no damage"),
        (gimmick.attack in ("spell", "touch") and gimmick.attribute, f"adds {gimmick.attribute} to damage"),
        (gimmick.modifiers, f"gives {_format_modifiers(gimmick.modifiers)}{scope}"),
        *((True, f"gives {_format_modifiers(each)} instead with {pick}") for pick, each in gimmick.instead.items()),
        (gimmick.wounds, f"inflicts {format_count(gimmick.wounds, 'Wound')}"),
        (gimmick.wounds_unaware, f"inflicts {format_count(gimmick.wounds_unaware, 'Wound')} on an unaware target"),
        (gimmick.wounds_need_damage, "wounds only if damage gets through"),
        (gimmick.temporary_wounds, f"inflicts {format_count(gimmick.temporary_wounds, 'temporary Wound')}"),
        (gimmick.extra_at_result, f"adds a temporary Wound on a Result of {gimmick.extra_at_result}"),
        (gimmick.substitute, f"rolls {gimmick.substitute} in one check"),
        (gimmick.opens, f"makes {gimmick.opens} rolls open"),
        (gimmick.least_armor, "raises Armor Grade to its rank"),
        (gimmick.consecrates, "can consecrate a focus"),
        (gimmick.needs, f"needs {WEAPON_REQUIREMENT_LABELS.get(gimmick.needs)}"),
        (gimmick.daily, f"works once a day for each {gimmick.daily}"),
    ]
    return tuple(text for is_present, text in clauses if is_present)


def _list_short_form_steps(rulebook: Rules, gimmick: Gimmick) -> Iterator[Step]:
    skill = get_gimmick_skill(rulebook, gimmick)
    if gimmick.frees and not gimmick.attack:
        yield Step(operations.LeaveCondition(labels=gimmick.frees), "self")
    if gimmick.hides and not gimmick.attack:
        yield Step(operations.Hide(trait=skill), "self")
        return
    if gimmick.aids and not gimmick.attack:
        hp: Amount | None = None
        if gimmick.difficulty:
            yield Step(operations.SkillCheck(trait=skill, amount=build_constant(gimmick.difficulty)), "self")
            names = (*filter(None, [gimmick.attribute]), operations.RESULT)
            hp = Amount("+".join(names), "+".join(f"{{{index}}}" for index in range(len(names))), names)
        if hp or gimmick.heals_all or gimmick.heals_wounds or gimmick.clears_temporary:
            healing = operations.HealInjuries(
                amount=hp,
                heals_all_hp=gimmick.heals_all,
                wound_count=gimmick.heals_wounds,
                clears_temporary_wounds=gimmick.clears_temporary,
            )
            yield Step(healing)
    if gimmick.condition and (gimmick.aids or gimmick.attack):
        duration = None if gimmick.rounds else FOR_THE_SCENE
        yield Step(ApplyCondition(label=gimmick.condition, is_beneficial=not gimmick.attack, duration=duration))


def expand_gimmick(rulebook: Rules, gimmick: Gimmick) -> PowerDefinition:
    costs = {key: build_constant(amount) for key, amount in gimmick.cost.items() if amount}
    if gimmick.has_variable_cost:
        costs["mp"] = parse_amount(UNITS, ())
    steps, passive_clauses = tuple(_list_short_form_steps(rulebook, gimmick)), _list_passive_clauses(gimmick)
    targeting = None
    if gimmick.attack:
        targeting = Targeting("enemy", gimmick.targets or None)
    elif gimmick.aids == "anyone":
        targeting = Targeting("ally", gimmick.targets or None, selects_all=not gimmick.targets)
    elif gimmick.aids:
        targeting = Targeting("self")
    # The note of a published short form only restates what the log shows.
    has_own_note = gimmick.steps or gimmick.origin == "table" or not (steps or gimmick.attack or gimmick.action in "IR")
    rounds = Duration("rounds", f"for {format_count(gimmick.rounds, 'round')}", build_constant(gimmick.rounds))
    return PowerDefinition(
        name=gimmick.name,
        origin=gimmick.origin,
        costs=tuple(Cost(key, amount) for key, amount in costs.items()),
        max_units=build_constant(gimmick.most_mp) if gimmick.has_variable_cost else None,
        targeting=targeting,
        duration=rounds if gimmick.rounds else None,
        steps=steps,
        notes=(gimmick.note,) if gimmick.note and has_own_note else (),
        passive_clauses=passive_clauses,
    )


def _find_default_duration(gimmick: Gimmick, operation: EffectOperation) -> Duration | None:
    """Return how long an effect on the user lasts, in a gimmick that accompanies a roll."""
    if gimmick.action == "R":
        return FOR_ONE_ROLL
    if not isinstance(operation, ModifyStat) or operation.stat_key in (HEALTH_STAT, "mp_regain"):
        return None
    if operation.stat_key == "multiple_action":
        return _FOR_THIS_TURN
    return FOR_ONE_ATTACK if operation.stat_key in _ATTACK_STATS else FOR_ONE_ROLL


def _adapt_step(gimmick: Gimmick, definition: PowerDefinition, step: Step) -> Step:
    operation = step.operation
    has_attack = gimmick.attack or definition.find_operation(WeaponAttack)
    aids_others = definition.targeting is not None and definition.targeting.side == "ally"
    if aids_others or not (has_attack or gimmick.action in "IRP"):
        return step
    if gimmick.action == "P" or not (step.recipient or operation.is_harmful):
        step = replace(step, recipient="self")
    if step.recipient != "self":
        return replace(step, condition=step.condition or "hit") if gimmick.attack else step
    if (
        not isinstance(operation, EffectOperation)
        or operation.duration
        or definition.duration
        or definition.is_maintained
    ):
        return step
    if gimmick.action == "P":
        duration: Duration | None = FOR_THE_SCENE
    else:
        is_own_short_form = gimmick.aids and isinstance(operation, ApplyCondition)
        duration = (
            None
            if is_own_short_form or isinstance(operation, ModifyAttack)
            else _find_default_duration(gimmick, operation)
        )
    return replace(step, operation=replace(operation, duration=duration))


def adapt_steps(gimmick: Gimmick, definition: PowerDefinition) -> PowerDefinition:
    """Fill in the recipients, conditions and durations that the steps of `gimmick` leave implicit.

    In an attack, an Instant or a Response, a beneficial step applies to the user, for that roll.
    The other steps of an attack need a hit. All steps of a Permanent gimmick apply to its owner.
    """
    definition = replace(definition, steps=tuple(_adapt_step(gimmick, definition, step) for step in definition.steps))
    if definition.targeting is None and gimmick.targets != 1 and definition.effective_targeting.side != "self":
        return replace(definition, targeting=replace(definition.effective_targeting, max_count=gimmick.targets or None))
    return definition
