"""Marking and healing health levels, and their consequences: stun, bleeding and death."""

from tableside.rules.engine import effects
from tableside.rules.engine.command_log import CommandLog, redact_text
from tableside.rules.engine.entities import CHARACTERS, Character, Expiration
from tableside.rules.engine.events import DamageApplied
from tableside.rules.engine.prompts import RollRequest
from tableside.rules.games.exalted.combatant import (
    CLINCHED,
    STUNNED,
    Combatant,
    CombatStats,
    GameContext,
    GameState,
    build_resistance_roll,
    get_combatant,
)
from tableside.rules.games.exalted.dice_terms import PoolResult
from tableside.rules.games.exalted.health_track import HealthTrack
from tableside.rules.games.exalted.schema import DamageType
from tableside.rules.games.exalted.state import State
from tableside.rules.serialization import replace
from tableside.rules.text import format_count

TURN_SECONDS = 3
BLEEDING_THRESHOLD = 2
STUN_TURNS = 6


class LevelsMarked(DamageApplied, frozen=True):
    damage_type: DamageType
    verb: str
    health: HealthTrack

    def write_to(self, log: CommandLog) -> None:
        detail_text = f" {self.verb} {self.amount} {self.damage_type}: {self.health.format_wounds()}"
        log.add_message(self.character, redact_text(self.character, detail_text, " is hurt"), ".")


def compute_seconds_to_live(combatant: Combatant) -> int:
    return (combatant["Stamina"] - combatant.health.overflow) * TURN_SECONDS - combatant.state.dying_seconds


def compute_turns_to_live(combatant: Combatant) -> int:
    return max(
        1, min(-(-compute_seconds_to_live(combatant) // TURN_SECONDS), combatant["Stamina"] - combatant.health.overflow)
    )


def kill_character(context: GameContext, character: Character, cause_text: str = "") -> None:
    context.campaign.set_state(character, context.campaign.get_state(character).with_death())
    context.log.add_message(character, f" dies{cause_text}.", origin="public")


def _record_wound(state: State, levels: int, damage_type: DamageType, is_in_fight: bool) -> State:
    is_open = levels > 0 and damage_type != "bashing" and not state.is_dead
    is_infection_pending = state.is_infection_pending or (is_open and is_in_fight)
    state = replace(state, last_wound=(levels, damage_type), is_infection_pending=is_infection_pending)
    return state.with_bleeding(levels) if is_open and levels >= BLEEDING_THRESHOLD else state


def mark_levels(
    context: GameContext,
    character: Character,
    levels: int,
    damage_type: DamageType,
    verb: str = "takes",
    is_wound: bool = False,
) -> HealthTrack:
    """Apply `levels` of damage, and return the new health track. Only what `is_wound` bleeds or becomes infected."""
    campaign = context.campaign
    before = get_combatant(campaign, character)
    health = before.health.with_damage(levels, damage_type)
    state, is_up = replace(before.state.with_health(health), healing_progress=0), health.remaining_levels > 0
    if is_wound:
        state = _record_wound(state, levels, damage_type, campaign.fight.round > 0)
    if not (is_up or state.is_dead):
        # The current turn does not count against the turns to live.
        starts_dying = health.is_dying and not before.health.is_dying and campaign.fight.round
        state = replace(state, mount="", dying_seconds=-TURN_SECONDS if starts_dying else state.dying_seconds)
    campaign.set_state(character, state)
    context.emit_event(LevelsMarked(character, levels, damage_type, verb, health))
    if is_up and state.bleeding and not before.state.bleeding:
        context.log.add_message(character, " is bleeding.", origin="public")
    if is_up or state.is_dead:
        return health
    combatant = get_combatant(campaign, character)
    if health.is_dying and (health.overflow >= combatant["Stamina"] or compute_seconds_to_live(combatant) <= 0):
        kill_character(context, character)
    elif health.is_dying:
        remaining_text = redact_text(character, f": {format_count(compute_turns_to_live(combatant), 'turn')} to live")
        context.log.add_message(character, " is dying", remaining_text, ".", origin="public")
    elif before.health.remaining_levels:
        context.log.add_message(character, " falls unconscious.", origin="public")
    release_clinch(context, character)
    return health


def apply_wound(context: GameContext, character: Character, levels: int, damage_type: DamageType) -> int:
    """Mark the `levels` of one hit that temporary health does not absorb, and return their number."""
    if levels and not (levels := effects.absorb_damage(context, character, levels)):
        context.emit_event(DamageApplied(character, 0))
        return 0
    mark_levels(context, character, levels, damage_type, is_wound=True)
    return levels


def find_stun_roll(stats: CombatStats, character: Character, levels: int) -> RollRequest[PoolResult] | None:
    """Return the roll that a hit of `levels` requires, if any. `stats` already include those levels."""
    stamina = stats["Stamina"]
    if levels <= stamina or stamina >= STUN_TURNS or not stats.remaining_levels:
        return None
    return build_resistance_roll(stats, character, "against stun", levels - stamina)


def get_timed_duration(campaign: GameState, character: Character, label: str) -> Expiration:
    """Return the expiry of Stunned or Unbalanced. A repeat keeps the longer duration."""
    turn_count = max(1, STUN_TURNS - get_combatant(campaign, character)["Stamina"]) if label == STUNNED else 1
    expiration, effect = Expiration("round", campaign.fight.round + turn_count), campaign.find_effect(character, label)
    return expiration if effect is None or 0 < effect.expiration.round < expiration.round else effect.expiration


def apply_timed_condition(context: GameContext, character: Character, label: str) -> None:
    expiration = get_timed_duration(context.campaign, character, label)
    effect = context.campaign.find_effect(character, label)
    if effect is None or effect.expiration != expiration:
        effects.apply_effect(context, character, label, expiration)


def heal_levels(
    context: GameContext, character: Character, levels: int, *damage_types: DamageType, time_text: str = ""
) -> None:
    before = get_combatant(context.campaign, character).health
    after = before.with_healing(levels, *damage_types)
    context.campaign.set_state(character, context.campaign.get_state(character).with_health(after))
    detail_text = (
        f" heals {format_count(before.marked_count - after.marked_count, 'level')}{time_text}: {after.format_wounds()}"
    )
    context.log.add_message(character, redact_text(character, detail_text, " heals"), ".")
    if after.remaining_levels and not before.remaining_levels:
        context.log.add_message(character, " comes round.")


def find_clinch_partner(campaign: GameState, character: Character) -> Character | None:
    effect = campaign.find_effect(character, CLINCHED)
    return campaign.get_entity(CHARACTERS, effect.source_id or "") if effect else None


def set_clinch_control(context: GameContext, character: Character, has_control: bool) -> None:
    context.campaign.set_state(character, replace(context.campaign.get_state(character), controls_clinch=has_control))


def release_clinch(context: GameContext, character: Character) -> None:
    partner = find_clinch_partner(context.campaign, character)
    is_mutual = partner and (other := find_clinch_partner(context.campaign, partner)) and other.id == character.id
    for participant in (character, partner) if partner and is_mutual else (character,):
        if effect := context.campaign.find_effect(participant, CLINCHED):
            effects.end_effect(context, effect)
            set_clinch_control(context, participant, False)
