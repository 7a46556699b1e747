"""Applying effects to characters, and ending them when they expire."""

from collections.abc import Callable, Mapping
from typing import Literal

from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.command_log import CommandLog, Event, redact_text
from tableside.rules.engine.durations import format_duration
from tableside.rules.engine.effect_secrecy import has_secret_source
from tableside.rules.engine.entities import CHARACTERS, EFFECTS, Character, Effect, Expiration
from tableside.rules.engine.events import EffectExpired
from tableside.rules.engine.log_entry import EVERYONE, GM_ONLY, Audience, RedactedText
from tableside.rules.serialization import Origin, replace
from tableside.rules.text import format_count

UNTIL_FIGHT_END = Expiration("fight")
UNTIL_SCENE_END = Expiration("scene")
UNTIL_REMOVED = Expiration("removed")

HEALTH_STAT = "health"
"""The stat that raises a character's maximum health, in every game."""
DENIES_DEFENSE, IGNORES_ARMOR, DAMAGE_MULTIPLIER = "denies_defense", "ignores_armor", "damage_multiplier"
"""The modifier keys behind `AttackFlags`."""

SHIELD_LABEL = "Temporary health"
"""The effect that `heal NAME N shield` adds to."""
_DERIVED_MOMENTS = ("round", "time")
"""A rule may derive these expirations from the numbers of a concealed character."""

_OUTLAST_SCENE = ("removed", "time", "rest", "source")
_ROUND_MOMENTS = ("start", "end", "round")


class EffectApplied(Event, frozen=True):
    effect: Effect

    def write_to(self, log: CommandLog) -> None:
        campaign, effect, expiration = log.campaign, self.effect, self.effect.expiration
        target, anchor = (
            campaign.get_character(effect.target_id),
            campaign.get_entity(CHARACTERS, get_anchor_id(effect) or ""),
        )
        duration = f" {format_expiration(campaign, expiration, anchor.name if anchor else '')}".rstrip()
        is_secret = anchor is not None and (campaign.is_secret(anchor) or bool(anchor.alias))
        is_secret |= any(each.is_concealed for each in list_duration_owners(campaign, effect))
        stacks = f" ×{effect.stack_count}" if (effect.stack_count or 0) > 1 else ""
        with log.restrict_audience(get_audience(campaign, effect)):
            health = (
                [redact_text(target, f" ({effect.temporary_health} temporary health)")]
                if effect.temporary_health
                else []
            )
            pieces = f": {effect.label}{stacks}", *health, RedactedText(duration) if is_secret else duration, "."
            log.add_message(target, *pieces, origin=effect.origin)


class EffectTriggered(Event, frozen=True):
    effect: Effect

    def write_to(self, log: CommandLog) -> None:
        with log.restrict_audience(get_audience(log.campaign, self.effect)):
            log.add_message(log.campaign.get_character(self.effect.target_id), f": {self.effect.label} takes effect.")


class EffectEnded(Event, frozen=True):
    effect: Effect

    def write_to(self, log: CommandLog) -> None:
        with log.restrict_audience(get_audience(log.campaign, self.effect)):
            log.add_message(f"{self.effect.label} ends on ", log.campaign.get_character(self.effect.target_id), ".")


def expire_after_rounds(campaign: AnyCampaignState, round_count: int) -> Expiration:
    """Return the end of the current turn, `round_count` rounds from now."""
    fight = campaign.fight
    return Expiration("end" if fight.active_id else "round", fight.round + round_count, fight.active_id)


def expire_after_seconds(campaign: AnyCampaignState, seconds: int) -> Expiration:
    return Expiration("time", seconds=campaign.clock.seconds + seconds)


def expire_on_next_turn(
    campaign: AnyCampaignState, character: Character, moment: Literal["start", "end"]
) -> Expiration:
    """Return the start or the end of the next turn of `character` that has not begun."""
    fight = campaign.fight
    if campaign.get_slot(character) is None:
        return UNTIL_FIGHT_END
    has_started = character.id in fight.started_ids or character.id in fight.finished_ids
    return Expiration(moment, max(1, fight.round + has_started), character.id)


def apply_effect(
    context: AnyContext,
    character: Character,
    label: str,
    expiration: Expiration,
    modifiers: Mapping[str, int] | None = None,
    stack_count: int | None = None,
    source: Character | None = None,
    origin: Origin | None = None,
) -> None:
    """Apply an effect to `character`. A repeated `label` renews it, unless the game accumulates effects of its kind.

    Without `modifiers`, one of the game's conditions supplies its own.
    """
    if modifiers is None and (condition := context.rulebook.conditions.get(label)):
        modifiers, origin = condition.modifiers, condition.origin
    source_id = source.id if source else None
    add_effect(
        context,
        Effect("", character.id, label, expiration, frozendict(modifiers or {}), stack_count, source_id, origin),
    )


def add_effect(context: AnyContext, effect: Effect) -> Effect:
    """Store `effect` under a new id, or under that of the effect that it renews, and return it.

    A sustained effect neither renews nor is renewed, because that would cancel a cost that other effects depend on.
    """
    game, target = context.game, context.campaign.get_character(effect.target_id)
    is_separate = effect.is_sustained or game.effect_accumulates(effect.modifiers)
    candidates = () if is_separate else context.campaign.list_effects(target)
    existing = next((each for each in candidates if each.label == effect.label and not each.is_sustained), None)
    effect = replace(
        effect,
        id=existing.id if existing else context.campaign.generate_id(),
        # The end of each attack already takes a stack from an effect that lasts for one.
        is_spent_by_rolls=bool(effect.stack_count)
        and not game.effects_have_stacks
        and effect.expiration.moment != "attack",
    )
    context.campaign.put_entity(EFFECTS, effect.id, effect)
    context.emit_event(EffectApplied(effect))
    game.on_effect_applied(context, target, effect)
    return effect


def add_temporary_health(context: AnyContext, character: Character, amount: int) -> None:
    """Add `amount` to the effect `SHIELD_LABEL`, which lasts for the scene."""
    campaign = context.campaign
    if context.game.get_status(campaign, character) == "dead":
        context.log.add_message(character, " is dead, and beyond healing.")
        return
    effect = campaign.find_effect(character, SHIELD_LABEL) or Effect(
        campaign.generate_id(), character.id, SHIELD_LABEL, UNTIL_SCENE_END
    )
    if total := effect.temporary_health + amount:
        campaign.put_entity(EFFECTS, effect.id, replace(effect, temporary_health=total))
    text = redact_text(character, f" gains {amount} temporary health ({total} now)", " is shielded")
    context.log.add_message(character, text, ".")


def absorb_damage(context: AnyContext, character: Character, amount: int) -> int:
    """Take `amount` from the temporary health of `character`, oldest effect first, and return what is left of it."""
    for effect in context.campaign.list_effects(character):
        if absorbed := min(amount, effect.temporary_health):
            amount, remaining = amount - absorbed, effect.temporary_health - absorbed
            context.campaign.put_entity(EFFECTS, effect.id, replace(effect, temporary_health=remaining))
            numbers = redact_text(character, f" {absorbed} ({remaining} left)", " damage")
            with context.log.restrict_audience(get_audience(context.campaign, effect)):
                context.log.add_message(character, f": {effect.label} absorbs", numbers, ".")
            if not remaining and _is_only_shield(context.campaign, effect):
                end_effect(context, effect, is_expired=True)
    return amount


def _is_only_shield(campaign: AnyCampaignState, effect: Effect) -> bool:
    """Return whether `effect` does nothing once its temporary health is gone, except expire."""
    has_triggers = any(not text.startswith("on expiry") for text in effect.triggers)
    return not (effect.modifiers or effect.dice_modifiers or has_triggers or list_children(campaign, effect))


def list_children(campaign: AnyCampaignState, parent: Effect) -> list[Effect]:
    return [effect for effect in campaign.get_entities(EFFECTS).values() if effect.parent_id == parent.id]


def list_duration_owners(campaign: AnyCampaignState, effect: Effect) -> list[Character]:
    """Return the characters whose numbers the length of `effect` could disclose."""
    owner_ids = [effect.target_id] if effect.expiration.moment in _DERIVED_MOMENTS else []
    owner_ids += [effect.source_id or effect.target_id] if effect.expiration.is_derived else []
    return [owner for owner_id in owner_ids if (owner := campaign.get_entity(CHARACTERS, owner_id))]


def get_anchor_id(effect: Effect) -> str | None:
    """Return the id of the character whose turn or fall ends `effect`."""
    return effect.source_id if effect.expiration.moment == "source" else effect.expiration.anchor_id


def format_expiration(campaign: AnyCampaignState, expiration: Expiration, anchor: str) -> str:
    round_label = campaign.game.round_label.lower()
    match expiration.moment:
        case "start" | "end":
            return f"until the {expiration.moment} of {anchor}'s turn ({round_label} {expiration.round})"
        case "round":
            return f"until the end of {round_label} {expiration.round}"
        case "used":
            return "for one roll"
        case "fight" | "scene":
            return f"for the {expiration.moment}"
        case "time":
            return f"for {format_duration(expiration.seconds - campaign.clock.seconds)}"
        case "rest":
            return "until a rest"
        case "attack":
            return "for one attack"
        case "source":
            return f"until {anchor or 'its source'} falls"
    return ""


def format_remaining_rounds(campaign: AnyCampaignState, effect: Effect) -> str:
    remaining_rounds = effect.expiration.round - campaign.fight.round
    return (
        format_count(remaining_rounds, campaign.game.round_label.lower())
        if effect.expiration.moment in _ROUND_MOMENTS and remaining_rounds > 0
        else ""
    )


def end_effect(context: AnyContext, effect: Effect | None, is_expired: bool = False) -> None:
    if effect:
        context.campaign.put_entity(EFFECTS, effect.id, None)
        context.emit_event(EffectEnded(effect))
        if is_expired:
            context.emit_event(EffectExpired(effect))


def get_audience(campaign: AnyCampaignState, effect: Effect) -> Audience:
    return GM_ONLY if has_secret_source(campaign, effect) else EVERYONE


def spend_stacks(context: AnyContext, character: Character, *stat_keys: str) -> None:
    """Remove one stack from each effect of `character` that has stacks and modifies any of `stat_keys`."""
    for effect in context.campaign.list_effects(character):
        if effect.stack_count is not None and any(stat_key in effect.modifiers for stat_key in stat_keys):
            spend_stack(context, effect)


def spend_stack(context: AnyContext, effect: Effect) -> None:
    if (stack_count := effect.stack_count or 0) > 1:
        context.campaign.put_entity(EFFECTS, effect.id, replace(effect, stack_count=stack_count - 1))
    else:
        end_effect(context, effect, is_expired=True)


def _end_expired(context: AnyContext, is_expired: Callable[[Expiration], bool]) -> None:
    if expired := [each for each in context.campaign.get_entities(EFFECTS).values() if is_expired(each.expiration)]:
        for effect in sorted(expired, key=lambda effect: int(effect.id)):
            end_effect(context, effect, is_expired=True)


def end_turn_effects(context: AnyContext, character: Character, moment: Literal["start", "end"]) -> None:
    if context.campaign.get_entities(EFFECTS):
        now = context.campaign.fight.round
        _end_expired(
            context, lambda each: each.anchor_id == character.id and each.moment == moment and each.round <= now
        )


def end_round_effects(context: AnyContext) -> None:
    current_round = context.campaign.fight.round
    _end_expired(context, lambda each: each.moment in _ROUND_MOMENTS and each.round <= current_round)


def end_fight_effects(context: AnyContext) -> None:
    _end_expired(context, lambda expiration: expiration.moment not in ("scene", *_OUTLAST_SCENE))


def end_scene_effects(context: AnyContext) -> None:
    _end_expired(context, lambda expiration: expiration.moment not in _OUTLAST_SCENE)


def end_rest_effects(context: AnyContext) -> None:
    _end_expired(context, lambda expiration: expiration.moment == "rest")


def end_timed_effects(context: AnyContext) -> None:
    seconds = context.campaign.clock.seconds
    _end_expired(context, lambda expiration: expiration.moment == "time" and expiration.seconds <= seconds)


def end_attack_effects(context: AnyContext, attacker: Character) -> None:
    for effect in context.campaign.list_effects(attacker):
        if effect.expiration.moment == "attack":
            spend_stack(context, effect)


def transfer_expirations(context: AnyContext, departing: Character, successor_id: str | None) -> None:
    """Make effects timed by the turn of `departing` expire where that turn would have come."""
    for effect in list(context.campaign.get_entities(EFFECTS).values()):
        if effect.expiration.anchor_id == departing.id:
            expiration = replace(effect.expiration, moment="start" if successor_id else "round", anchor_id=successor_id)
            context.campaign.put_entity(EFFECTS, effect.id, replace(effect, expiration=expiration))
