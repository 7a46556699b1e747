"""What effects do by themselves: triggers, dice modifiers, upkeep, commitment and dependent ends.

For one event, effects run oldest first, and an effect's steps in the order written. Within the
chain that one event starts, each trigger of an effect fires at most once for each other party,
and a trigger cannot add a trigger. So no chain loops.
"""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tableside.rules.engine import effects, events
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.command_log import Event
from tableside.rules.engine.effect_secrecy import SECRET_EFFECT_LABEL, has_secret_source
from tableside.rules.engine.entities import CHARACTERS, EFFECTS, Character, Effect
from tableside.rules.engine.prompts import RollRequest
from tableside.rules.errors import RuleError
from tableside.rules.powers.amounts import DAMAGE
from tableside.rules.powers.model import FOR_ONE_ROLL, PowerDefinition, Step, Trigger
from tableside.rules.powers.operations import AddTrigger
from tableside.rules.powers.power_run import PowerRun
from tableside.rules.serialization import replace
lazy from tableside.rules.dice.notation import parse_notation

if TYPE_CHECKING:
    from tableside.rules.powers.power_rules import AnyPowerRules


def handle_event(context: AnyContext, rules: AnyPowerRules, event: Event) -> None:
    match event:
        case events.TurnStarted(character):
            _pay_upkeep(
                context, rules, [each for each in context.campaign.list_effects(character) if each.upkeep_due is None]
            )
            _fire_triggers(context, rules, character, "at turn start")
        case events.TurnEnded(character):
            _fire_triggers(context, rules, character, "at turn end")
        case events.RollStarting(character, role):
            _fire_triggers(context, rules, character, "before a roll")
            _roll_dice_modifiers(context, character, role)
        case events.AttackDeclared(attacker, target):
            _fire_triggers(context, rules, target, "when attacked", attacker)
        case events.AttackFinished(attacker, target, is_hit):
            if is_hit:
                _fire_triggers(context, rules, attacker, "after a hit", target)
            _fire_triggers(context, rules, target, "when attacked", attacker, is_deferred=True)
        case events.DamageApplied(character, amount) if amount > 0:
            _fire_triggers(context, rules, character, "on damage", damage=amount)
        case events.EffectExpired(effect):
            if bearer := context.campaign.get_entity(CHARACTERS, effect.target_id):
                _fire_effect(context, rules, bearer, effect, "on expiry")
        case events.TimePassed():
            _pay_timed_upkeep(context, rules)
        case events.ActionFinished():
            _settle_effects(context, rules)


def list_triggered_steps(context: AnyContext, rules: AnyPowerRules, effect: Effect, trigger: Trigger) -> list[Step]:
    texts = tuple([text for text in effect.triggers if text.startswith(trigger)])
    if not texts:
        return []
    try:
        definition = rules.compile_steps(context.rulebook, effect.label, texts)
    except RuleError as error:  # a house rule has since removed a name that the step uses
        context.log.add_gm_message(f"{error} The step was skipped.")
        return []
    return [step.operation.step for step in definition.steps if isinstance(step.operation, AddTrigger)]


def create_trigger_run(
    context: AnyContext,
    rules: AnyPowerRules,
    bearer: Character,
    effect: Effect,
    trigger: Trigger,
    other: Character | None,
    damage: int = 0,
) -> PowerRun:
    duration = FOR_ONE_ROLL if trigger in ("before a roll", "when attacked") else None
    definition = PowerDefinition(name=effect.label, origin=effect.origin or "table", duration=duration)
    run = PowerRun(context, rules, definition, bearer, effect.variables | {DAMAGE: damage})
    run.effect_id, run.other = effect.id, other
    run.source = context.campaign.get_entity(CHARACTERS, effect.source_id or "")
    return run


def _fire_triggers(
    context: AnyContext,
    rules: AnyPowerRules,
    bearer: Character,
    trigger: Trigger,
    other: Character | None = None,
    damage: int = 0,
    is_deferred: bool = False,
) -> None:
    for listed in context.campaign.list_effects(bearer):
        if trigger not in "".join(listed.triggers):
            continue
        # An earlier trigger may have changed or ended this effect.
        effect = context.campaign.get_entity(EFFECTS, listed.id)
        if effect and not _has_lost_source(context, effect):
            _fire_effect(context, rules, bearer, effect, trigger, other, damage, is_deferred)


def _fire_effect(
    context: AnyContext,
    rules: AnyPowerRules,
    bearer: Character,
    effect: Effect,
    trigger: Trigger,
    other: Character | None = None,
    damage: int = 0,
    is_deferred: bool = False,
) -> None:
    all_steps = list_triggered_steps(context, rules, effect, trigger)
    steps = [step for step in all_steps if trigger != "when attacked" or step.operation.is_deferred == is_deferred]
    key = effect.id, trigger, is_deferred, other and other.id
    if not steps or key in context.fired_triggers or context.game.get_status(context.campaign, bearer) == "dead":
        return
    context.fired_triggers.add(key)
    context.emit_event(effects.EffectTriggered(effect))
    run = create_trigger_run(context, rules, bearer, effect, trigger, other, damage)
    if trigger == "after a hit":
        run.record_hit(bearer, 0)
    run.run_steps(steps, [bearer])
    is_last_phase = is_deferred or len(steps) == len(all_steps)
    if is_last_phase and (current := context.campaign.get_entity(EFFECTS, effect.id)) and current.stack_count:
        effects.spend_stack(context, current)


def _roll_dice_modifiers(context: AnyContext, character: Character, role: events.RollRole) -> None:
    """Store a rolled value in `modifiers` for each relevant dice modifier. `_settle_effects` removes it."""
    for effect in context.campaign.list_effects(character):
        rolled = {}
        for stat_key, dice in effect.dice_modifiers.items():
            if role in context.game.list_roll_roles(stat_key):
                notation = parse_notation(dice)
                request = RollRequest(
                    character, effect.label, notation, expand_notation=notation.format_breakdown, classify=int
                )
                if has_secret_source(context.campaign, effect):
                    request = replace(request, public_label=SECRET_EFFECT_LABEL)
                rolled[stat_key] = context.roller.make_roll(request)
        if rolled:
            context.campaign.put_entity(EFFECTS, effect.id, replace(effect, modifiers=effect.modifiers | rolled))


def _pay_upkeep(context: AnyContext, rules: AnyPowerRules, due_effects: Sequence[Effect]) -> None:
    for effect in due_effects:
        if not (effect.upkeep and rules.is_upkeep_due(context.campaign, effect)):
            continue
        payer = context.campaign.get_character(effect.target_id)
        if all(rules.get_available(context.campaign, payer, key) >= amount for key, amount in effect.upkeep.items()):
            rules.pay_costs(context, payer, dict(effect.upkeep), f"the upkeep of {effect.label}")
        else:
            context.log.add_message(payer, f" cannot pay the upkeep of {effect.label}.")
            effects.end_effect(context, effect, is_expired=True)


def _pay_timed_upkeep(context: AnyContext, rules: AnyPowerRules) -> None:
    campaign = context.campaign
    for effect_id in sorted(campaign.get_entities(EFFECTS), key=int):
        while (effect := campaign.get_entity(EFFECTS, effect_id)) and effect.upkeep_due is not None:
            has_expired = effect.expiration.moment == "time" and effect.expiration.seconds <= effect.upkeep_due
            if has_expired or effect.upkeep_due > campaign.clock.seconds:
                break
            campaign.put_entity(
                EFFECTS, effect_id, replace(effect, upkeep_due=effect.upkeep_due + effect.upkeep_seconds)
            )
            _pay_upkeep(context, rules, [effect])


def _has_lost_source(context: AnyContext, effect: Effect) -> bool:
    campaign = context.campaign
    if effect.parent_id and effect.parent_id not in campaign.get_entities(EFFECTS):
        return True
    if effect.is_sustained and context.game.get_status(campaign, campaign.get_character(effect.target_id)) == "dead":
        return True
    if effect.expiration.moment != "source":
        return False
    source = campaign.get_entity(CHARACTERS, effect.source_id or "")
    return source is None or context.game.get_status(campaign, source) != "up"


def _settle_effects(context: AnyContext, rules: AnyPowerRules) -> None:
    """End effects that lost their source, discard rolled dice modifiers, and enforce commitments."""
    campaign = context.campaign
    # One end can cause another: that of a child, or of an effect whose source falls to an "on expiry" step.
    while orphans := [each for each in campaign.get_entities(EFFECTS).values() if _has_lost_source(context, each)]:
        for effect in sorted(orphans, key=lambda each: int(each.id)):
            effects.end_effect(context, effect, is_expired=True)
        context.run_triggers()
    committed: Counter[tuple[str, str]] = Counter()
    for effect in sorted(campaign.get_entities(EFFECTS).values(), key=lambda each: int(each.id)):
        if effect.dice_modifiers and not effect.dice_modifiers.keys().isdisjoint(effect.modifiers):
            fixed = {key: amount for key, amount in effect.modifiers.items() if key not in effect.dice_modifiers}
            campaign.put_entity(EFFECTS, effect.id, replace(effect, modifiers=frozendict(fixed)))
        committed.update({(effect.target_id, key): amount for key, amount in effect.committed.items()})
    for (character_id, key), amount in committed.items():
        rules.limit_resource(context, campaign.get_character(character_id), key, amount)
