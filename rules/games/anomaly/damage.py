"""Pool changes and their consequences: dying, collapse and panic."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Literal

from tableside.rules.engine import effects
from tableside.rules.engine.combatant import RULE_CACHE_SIZE
from tableside.rules.engine.command_log import CommandLog, Event, redact_text
from tableside.rules.engine.entities import Character, Effect
from tableside.rules.engine.events import DamageApplied
from tableside.rules.engine.log_entry import EVERYONE, Audience
from tableside.rules.engine.prompts import Continuation, RollRequest
from tableside.rules.games.anomaly import roll_modifiers
from tableside.rules.games.anomaly.combatant import AIMING, PANICKED, Combatant, CombatStats, GameContext, get_combatant
from tableside.rules.games.anomaly.dice_terms import Check
from tableside.rules.games.anomaly.schema import POOLS, VITALS
from tableside.rules.serialization import replace

type PanicOutcome = Literal["calm", "panicked", "backgrounds lost"]

_HEALTH_POOLS = ("blood", "endurance")


class PoolsChanged(Event, frozen=True):
    character: Character
    before: Combatant
    after: Combatant
    description: str = ""
    """Empty for a cost, which `CostPaid` logs. Only the resulting conditions are logged then."""
    redacted_description: str = ""
    """Replaces `description` for the seats that may not know the numbers."""

    def write_to(self, log: CommandLog) -> None:
        character, before, after = self.character, self.before, self.after
        if self.description:
            changes = ", ".join(
                f"{pool.title()} {before.pool_values[pool]} → {value}"
                for pool, value in after.pool_values.items()
                if value != before.pool_values[pool]
            )
            text = f" {self.description}: {changes}" if changes else f" {self.description}"
            replacement = f" {self.redacted_description or self.description}"
            log.add_message(character, redact_text(character, text, replacement), ".")
        if _describe_status(after) != _describe_status(before):
            log.add_message(character, _describe_status(after), origin="house")
        with log.restrict_audience(_get_private_audience(character)):
            for label in after.empty_pool_conditions if after.status == "up" else ():
                if label not in before.empty_pool_conditions:
                    log.add_message(character, f" is {label}.", origin="text")


def _get_private_audience(character: Character) -> Audience:
    """Return the seats that may know the numbers of `character`."""
    return tuple(filter(None, [character.owner_id])) if character.is_concealed else EVERYONE


def _describe_status(combatant: Combatant) -> str:
    if combatant.status != "down":
        return " dies." if combatant.status == "dead" else " wakes."
    return " is unconscious and dying." if combatant.is_dying else " is unconscious."


def resolve_panic(
    character: Character, before: Combatant, after: Combatant
) -> PanicOutcome | Continuation[PanicOutcome]:
    """Return the panic rolls that the Nerve lost between `before` and `after` requires, or "calm"."""
    nerve = after.pool_values["nerve"]
    is_shaken = nerve < before.pool_values["nerve"] and 2 * nerve <= after.profile.pool_maximums["nerve"]
    if not is_shaken or after.status != "up" or after.stats.is_panicked:
        return "calm"
    return _build_panic_rolls(after.stats, character, nerve <= 0)


@lru_cache(RULE_CACHE_SIZE)
def _build_panic_rolls(stats: CombatStats, character: Character, is_panic_certain: bool) -> Continuation[PanicOutcome]:
    check, difficulty = Check(0, stats.settings.backgrounds_lost_on), stats.settings.panic_difficulty
    background_roll: Continuation[PanicOutcome] = Continuation(
        RollRequest(character, "keeping backgrounds", check, difficulty_text=str(check.difficulty)),
        lambda face: "panicked" if check.is_success(face) else "backgrounds lost",
    )
    if is_panic_certain:
        return background_roll
    return Continuation(
        roll_modifiers.build_panic_roll(stats).build_request(character, difficulty),
        lambda total: "calm" if total > difficulty else background_roll,
    )


def build_panic_effect(combatant: Combatant, outcome: PanicOutcome) -> Effect:
    extra_modifiers = {"no_backgrounds": 1} if outcome == "backgrounds lost" else {}
    return combatant.build_condition_effect(PANICKED, panicked=1, **extra_modifiers)


def check_panic(context: GameContext, character: Character, before: Combatant) -> None:
    combatant = get_combatant(context.campaign, character)
    if not isinstance(panic_rolls := resolve_panic(character, before, combatant), Continuation):
        return
    if any("panic" in effect.dice_modifiers for effect in combatant.effects):
        context.begin_roll(character, "check")
        combatant = get_combatant(context.campaign, character)
        panic_rolls = resolve_panic(character, before, combatant)
    # The existence of the roll would disclose how much Nerve remains.
    with context.log.restrict_audience(_get_private_audience(character)):
        outcome: PanicOutcome = context.roller.run_continuation(panic_rolls)
    if outcome != "calm":
        effect = build_panic_effect(combatant, outcome)
        effects.apply_effect(context, character, PANICKED, effect.expiration, effect.modifiers, origin=effect.origin)
    if outcome == "backgrounds lost":
        origin = context.rulebook.get_setting_origin("backgrounds_lost_on", "house")
        with context.log.restrict_audience(_get_private_audience(character)):
            context.log.add_message(character, " loses all background dice until the panic ends.", origin=origin)


def end_condition(context: GameContext, character: Character, label: str) -> None:
    effects.end_effect(context, context.campaign.find_effect(character, label))


def commit_pool_changes(
    context: GameContext, character: Character, after: Combatant, description: str, redacted_description: str = ""
) -> None:
    """Store and log the state of `after`. A loss of Blood or Endurance cancels first aid."""
    before = get_combatant(context.campaign, character)
    health_loss = before.health - after.health
    if health_loss > 0 and after.state.is_stable:
        after = after.with_state(replace(after.state, is_stable=False))
    if after is not before:
        context.campaign.set_state(character, after.state)
    _apply_pool_consequences(context, PoolsChanged(character, before, after, description, redacted_description))
    if health_loss > 0:
        context.emit_event(DamageApplied(character, health_loss))


def _apply_pool_consequences(context: GameContext, change: PoolsChanged) -> None:
    if change.after.pool_values["nerve"] <= change.after.get_pool_minimum("nerve"):
        context.campaign.set_state(change.character, replace(change.after.state, is_collapsed=True))
    context.emit_event(change)


def apply_wound(context: GameContext, character: Character, damage: int) -> None:
    """Apply `damage` without the panic roll, which must follow any Impact feats."""
    damage = effects.absorb_damage(context, character, damage)
    after = get_combatant(context.campaign, character).with_damage(damage)
    commit_pool_changes(context, character, after, f"takes {damage} damage", "is hurt" if damage else "is unhurt")
    if damage:
        end_condition(context, character, AIMING)


def apply_damage(context: GameContext, character: Character, amount: int, kind: str) -> None:
    if kind in _HEALTH_POOLS:
        amount = effects.absorb_damage(context, character, amount)
    before = get_combatant(context.campaign, character)
    if kind in POOLS:
        after = before.with_pool_changes({kind: -amount})
        commit_pool_changes(context, character, after, f"loses {amount}", f"loses {kind.title()}")
        if amount and kind in _HEALTH_POOLS:
            end_condition(context, character, AIMING)
    else:
        apply_wound(context, character, amount)
    check_panic(context, character, before)


def burn_pools(context: GameContext, character: Character, cost: Mapping[str, int], purpose: str) -> None:
    """Pay `cost`. A cost in vitals has the same consequences as any other loss."""
    if not any(cost.values()):
        return
    before = get_combatant(context.campaign, character)
    context.pay_cost(character, cost, purpose)
    _apply_pool_consequences(context, PoolsChanged(character, before, get_combatant(context.campaign, character)))
    if not cost.keys().isdisjoint(VITALS):
        check_panic(context, character, before)
