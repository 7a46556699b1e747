"""Using a power: its form fields, its costs, and its steps."""

from collections.abc import Sequence
from math import ceil
from typing import Any

import msgspec

from tableside.rules.combat.targeting import list_side_targets, select_opponents
from tableside.rules.engine import durations, effects
from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.entities import Character, Effect
from tableside.rules.engine.events import PowerUsed
from tableside.rules.engine.form import Form
from tableside.rules.engine.prompts import AttackOutcome
from tableside.rules.powers.amounts import UNITS
from tableside.rules.powers.model import PowerDefinition
from tableside.rules.powers.operations import EffectOperation
from tableside.rules.powers.power_rules import get_power_rules
from tableside.rules.powers.power_run import PowerRun
from tableside.rules.serialization import replace
from tableside.rules.text import format_count
lazy from tableside.rules.combat.attack_odds import TAKES_EFFECT
lazy from tableside.rules.combat.reach import apply_reach, check_reach

MAX_UNITS = 999


class PowerDeclaration(msgspec.Struct, frozen=True):
    user: Character
    definition: PowerDefinition
    targets: Sequence[Character]
    units: int = 1


def compute_costs(
    campaign: AnyCampaignState, user: Character, definition: PowerDefinition, units: int, *kinds: str
) -> dict[str, int]:
    """Return the total of each resource over the costs of `kinds` (default: those paid on use)."""
    rules = get_power_rules(campaign.game)
    totals: dict[str, int] = {}
    for cost in definition.costs:
        if cost.kind in (kinds or ("spent", "committed")):
            amount = rules.compute_amount(campaign, user, cost.amount, units)
            totals[cost.meter_key] = totals.get(cost.meter_key, 0) + max(0, amount)
    return totals


def can_afford(campaign: AnyCampaignState, user: Character, definition: PowerDefinition, units: int = 1) -> bool:
    rules, costs = get_power_rules(campaign.game), compute_costs(campaign, user, definition, units)
    return all(amount <= rules.get_available(campaign, user, key) for key, amount in costs.items())


def get_max_units(campaign: AnyCampaignState, user: Character, definition: PowerDefinition) -> int:
    if definition.max_units is None:
        return MAX_UNITS
    return max(1, min(MAX_UNITS, get_power_rules(campaign.game).compute_amount(campaign, user, definition.max_units)))


def select_targets(form: Form, user: Character, definition: PowerDefinition) -> list[Character]:
    """Add the field "target", and on a map the fields that aim the power."""
    return aim_power(form, user, definition, select_unaimed_targets(form, user, definition))


def aim_power(form: Form, user: Character, definition: PowerDefinition, targets: list[Character]) -> list[Character]:
    """`apply_reach` for a power whose field "target" has given `targets`."""
    campaign = form.campaign
    if campaign.battle_map is None or definition.effective_targeting.side == "self":
        return targets
    return apply_reach(form, user, targets, get_power_rules(campaign.game).get_reach(campaign, user, definition))


def select_unaimed_targets(form: Form, user: Character, definition: PowerDefinition) -> list[Character]:
    """Add the field "target". Any character can be named; the targeting sets the order and the default."""
    targeting = definition.effective_targeting
    if targeting.side == "self":
        return form.select_characters(candidates=[user], required=False)
    if targeting.side == "enemy" and not targeting.selects_all:
        return select_opponents(form, user, targeting.max_count)
    candidates, default = list_side_targets(form, user, targeting.side == "ally")
    if not targeting.selects_all:
        default = [each for each in default if each.id in form.prompter.command.focus_ids] or [user]
    return form.select_characters(candidates=candidates, default=default, required=False, max_count=targeting.max_count)


def ask_units(form: Form, user: Character, definition: PowerDefinition) -> int:
    if not definition.has_units:
        return 1
    return form.read_number(UNITS, "Units", 1, get_max_units(form.campaign, user, definition), 1)


def show_notes(form: Form, definition: PowerDefinition) -> None:
    """Append the notes of `definition` to the title, which stays visible while other fields have the focus."""
    form.title = " · ".join([form.title, *definition.notes])


def offer_dice_source(form: Form, user: Character, definition: PowerDefinition) -> None:
    """Add the field "dice" if an amount of `definition` has dice and `form` lacks that field."""
    has_field = any(field.key == f"{form.key}.dice" for field in form.fields)
    if not has_field and any(amount.has_dice for amount in definition.list_amounts()):
        form.select_dice_source(user)


def declare_power(form: Form, user: Character, definition: PowerDefinition) -> PowerDeclaration:
    """Add the fields that follow the choice of `definition`."""
    return PowerDeclaration(user, definition, select_targets(form, user, definition), ask_units(form, user, definition))


def format_gathering_label(definition: PowerDefinition) -> str:
    return f"Gathering {definition.name}"


def count_gathering_turns(campaign: AnyCampaignState, user: Character, definition: PowerDefinition, units: int) -> int:
    """Return the number of further turns before the power can be used. Outside a fight there are none."""
    if definition.gather_rate is None or not campaign.fight.round:
        return 0
    rules, progress = get_power_rules(campaign.game), campaign.find_effect(user, format_gathering_label(definition))
    rate = max(1, rules.compute_amount(campaign, user, definition.gather_rate, units))
    required = next(iter(compute_costs(campaign, user, definition, units).values()))
    missing = required - (progress.accumulated if progress else rate)
    return max(0, ceil(missing / rate))


def begin_gathering(context: AnyContext, declaration: PowerDeclaration) -> bool:
    """Return True if the power is not ready, after starting to accumulate its cost. That takes no action."""
    user, definition, campaign = declaration.user, declaration.definition, context.campaign
    turn_count = count_gathering_turns(campaign, user, definition, declaration.units)
    if not turn_count:
        return False
    label, wait = format_gathering_label(definition), format_count(turn_count, "more turn")
    if campaign.find_effect(user, label):
        context.require_rule(
            False, f"{definition.name} needs {wait} of gathering.", "Pass the turn with “next”.", code="gathering"
        )
        return False
    context.require_turn(user)
    context.require_rule(
        can_afford(campaign, user, definition, declaration.units),
        f"{user.name} cannot pay for {definition.name}.",
        code="insufficient_resource",
    )
    assert definition.gather_rate
    run = create_run(context, declaration)
    rate = max(1, run.evaluate_amount(definition.gather_rate))
    trigger_steps = (f"at turn start: accumulate {rate}", *filter(None, [definition.interruption]))
    effect = Effect("", user.id, label, effects.UNTIL_FIGHT_END, origin=definition.origin)
    effects.add_effect(context, replace(effect, triggers=trigger_steps, accumulated=rate))
    context.log.add_message(user, redact_text(user, f" can use it after {wait}", " is not ready yet"), ".")
    return True


def create_run(context: AnyContext, declaration: PowerDeclaration, details: Any = None) -> PowerRun:
    rules = get_power_rules(context.game)
    return PowerRun(context, rules, declaration.definition, declaration.user, {UNITS: declaration.units}, details)


def _end_superseded_uses(context: AnyContext, declaration: PowerDeclaration, label: str) -> None:
    """End each sustained use of the power whose recipients all receive it again. One on others keeps its own cost."""
    user, targets = declaration.user, declaration.targets
    affects_user = not targets or any(step.recipient == "self" for step in declaration.definition.steps)
    recipient_ids = {each.id for each in ([*targets, user] if affects_user else targets)}
    for effect in context.campaign.list_effects(user):
        if effect.label == label and effect.is_sustained:
            previous_ids = {child.target_id for child in effects.list_children(context.campaign, effect)}
            if effect.modifiers or effect.dice_modifiers or effect.triggers or effect.temporary_health:
                previous_ids.add(user.id)
            if previous_ids <= recipient_ids:
                effects.end_effect(context, effect)


def pay_for_power(context: AnyContext, declaration: PowerDeclaration, details: Any = None) -> PowerRun:
    """Pay the costs, log the notes, and start any upkeep or commitment. Return the run for the steps."""
    user, definition, units, campaign = declaration.user, declaration.definition, declaration.units, context.campaign
    run = create_run(context, declaration, details)
    if campaign.battle_map and user.id == context.permissions.actor_id and (reach := run.rules.get_run_reach(run)):
        check_reach(context, user, declaration.targets, reach)
    effects.end_effect(
        context, campaign.find_effect(user, format_gathering_label(definition)) if definition.gather_rate else None
    )
    run.rules.pay_for_use(run, compute_costs(campaign, user, definition, units))
    context.emit_event(PowerUsed(user, definition.name))
    for note in definition.notes:
        context.log.add_message(user, f": {note}", origin=definition.origin)
    if not definition.is_maintained:
        return run
    committed = compute_costs(campaign, user, definition, units, "committed")
    upkeep = compute_costs(campaign, user, definition, units, "turn", "minute", "day")
    period = next((cost.kind for cost in definition.costs if not cost.is_paid_on_use), "turn")
    anchor = run.build_effect(user, EffectOperation())
    _end_superseded_uses(context, declaration, anchor.label)
    if period == "day" and not definition.duration:
        anchor = replace(anchor, expiration=effects.UNTIL_REMOVED)
    if period != "turn":
        seconds = durations.DAY if period == "day" else durations.MINUTE
        anchor = replace(anchor, upkeep_due=campaign.clock.seconds + seconds, upkeep_seconds=seconds)
    anchor = replace(anchor, committed=frozendict(committed), upkeep=frozendict(upkeep))
    run.parent_id, run.parent_expiration = run.put_effect(anchor).id, anchor.expiration
    run.hit_ids.clear()
    return run


def run_power_steps(run: PowerRun, targets: Sequence[Character]) -> None:
    """Run the steps of the power on `targets`, and report the first target's outcome to a preview."""
    campaign, rules, steps = run.campaign, run.rules, run.definition.steps
    if not (run.context.roller.reports_outcomes and targets and run.definition.is_harmful):
        run.run_steps(steps, targets)
        return
    target, get_status = targets[0], run.context.game.get_status
    health, status = rules.get_remaining_health(campaign, target), get_status(campaign, target)
    run.run_steps(steps, targets)
    is_present = run.find_present(target) is not None
    damage = health - (rules.get_remaining_health(campaign, target) if is_present else 0)
    has_save = any(step.save for step in steps)
    is_hit = target.id in (run.failed_save_ids if has_save else run.hit_ids - run.missed_ids)
    is_dropped = not is_present or (get_status(campaign, target) not in (status, "up"))
    drop_chance = is_dropped or run.drop_chances.get(target.id, 0)
    takes_effect = rules.reports_resisted_effects and has_save and is_hit and damage <= 0
    outcome = AttackOutcome(is_hit, max(0, damage), drop_chance, (TAKES_EFFECT,) if takes_effect else ())
    run.context.roller.report_outcome(target, outcome)


def resolve_power(context: AnyContext, declaration: PowerDeclaration, details: Any = None) -> None:
    """Pay for a power and run its steps. The caller has called `begin_gathering`, then spent the action."""
    run_power_steps(pay_for_power(context, declaration, details), declaration.targets)
