"""Timed conditions, recovery over time, and Medicine."""

from functools import partial

from tableside.rules.engine import effects
from tableside.rules.engine.durations import DAY, HOUR, MINUTE, format_duration
from tableside.rules.engine.entities import Character
from tableside.rules.engine.game_interface import ActivityLevel, TimedHazard
from tableside.rules.engine.prompts import RollRequest
from tableside.rules.errors import RuleError
from tableside.rules.games.anima import action_economy, damage
from tableside.rules.games.anima.combatant import (
    Combatant,
    GameContext,
    build_resistance_roll,
    get_combatant,
    get_stats,
)
from tableside.rules.games.anima.schema import KI_POOL_KEYS, Regeneration
from tableside.rules.games.anima.state import BLEEDING, DYING, SURVIVAL_TIMER, TIMED_CONDITIONS, UNCONSCIOUS
from tableside.rules.modifiers import Modifier
from tableside.rules.serialization import replace

SURVIVAL_DIFFICULTY = 120
FATAL_FAILURE_MARGIN = 60
SURVIVOR_PENALTY = 60
PAIN_RECOVERY_PER_TURN = 5
MAX_REGENERATION = 9
MEDITATING, ILLNESS = "Meditating", "Illness"
STOP_BLEEDING_DIFFICULTY, STABILIZE_DIFFICULTY = 40, 80
HEALING_PERCENT_BY_DIFFICULTY = {120: 10, 140: 20, 180: 30, 240: 40, 280: 50}
"""The percentage of lost Life Points that a Medicine check restores if it passes each difficulty."""


def _get_timer_intervals(combatant: Combatant) -> dict[str, int]:
    """Map the key of each running timer to its interval in seconds."""
    settings = combatant.rulebook.settings
    minutes = {BLEEDING: 1, DYING: combatant.profile.scores["CON"], UNCONSCIOUS: settings.waking_minutes}
    intervals = {label: count * MINUTE for label, count in minutes.items() if label in combatant.effect_labels}
    if combatant.life_points < 0:
        intervals[SURVIVAL_TIMER] = settings.survival_minutes * MINUTE
    return intervals


def find_next_hazard(combatant: Combatant) -> TimedHazard | None:
    life_points, death_threshold, hazards = combatant.life_points, combatant.death_threshold, []
    remaining_seconds = {
        key: max(1, interval - combatant.state.timer_progress.get(key, 0))
        for key, interval in _get_timer_intervals(combatant).items()
    }
    if seconds := remaining_seconds.get(DYING):
        hazards.append(TimedHazard(f"dying, with {format_duration(seconds)} left", seconds, True))
    if seconds := remaining_seconds.get(BLEEDING):
        # The status changes only below 0 Life Points, and again at `death_threshold`.
        loss = life_points - death_threshold if life_points < 0 else life_points + 1
        is_fatal = life_points - loss <= death_threshold
        hazards.append(TimedHazard("bleeding 1 LP a minute", seconds + MINUTE * (loss - 1), is_fatal))
    if seconds := remaining_seconds.get(SURVIVAL_TIMER):
        max_failure_margin = SURVIVAL_DIFFICULTY - combatant.stats.compute_resistance("PhR").total - 1
        is_any_failure_fatal = life_points - 1 <= death_threshold or BLEEDING in remaining_seconds
        is_fatal = max_failure_margin > (0 if is_any_failure_fatal else FATAL_FAILURE_MARGIN)
        hazards.append(TimedHazard("between life and death", seconds, is_fatal))
    return min(hazards, key=lambda hazard: (hazard.seconds, not hazard.is_fatal), default=None)


def advance_timer(context: GameContext, character: Character, key: str, amount: int, interval: int) -> int:
    """Add `amount` to timer `key` and return the number of intervals completed."""
    state = context.campaign.get_state(character)
    interval_count, progress = divmod(state.timer_progress.get(key, 0) + amount, interval)
    context.campaign.set_state(character, state.with_timer(key, progress))
    return interval_count


def advance_conditions(context: GameContext, character: Character, seconds: int, turn_count: int) -> None:
    campaign = context.campaign
    combatant = get_combatant(campaign, character)
    state = combatant.state
    is_unaffected = combatant.status == "up" and not (state.pain or state.timer_progress or combatant.effects)
    if is_unaffected or combatant.status == "dead":
        return
    if state.pain:
        state = campaign.set_state(character, state.add_penalties(pain=-PAIN_RECOVERY_PER_TURN * turn_count))
    for key in state.timer_progress:
        if key in TIMED_CONDITIONS and key not in combatant.effect_labels:
            state = campaign.set_state(character, state.with_timer(key, 0))  # A reapplied condition starts at zero.
    for key, interval in _get_timer_intervals(combatant).items():
        interval_count = advance_timer(context, character, key, seconds, interval)
        if not interval_count or get_combatant(campaign, character).status == "dead":
            continue
        if key == BLEEDING:
            damage.lose_life_points(context, character, interval_count, "bleeds", "bleeds")
        elif key == DYING:
            damage.kill_character(context, character)
        elif key == UNCONSCIOUS:
            effects.end_effect(context, campaign.find_effect(character, UNCONSCIOUS))
        else:
            roll_survival(context, character)


def roll_survival(context: GameContext, character: Character) -> None:
    if "survival" in context.campaign.get_profile(character).grants:
        _stabilize_character(context, character)
        return
    context.begin_roll(character, "check")
    roll, resistance = build_resistance_roll(context.campaign, character, "PhR", SURVIVAL_DIFFICULTY)
    total = context.roller.make_roll(roll)
    if resistance.is_success(total):
        _stabilize_character(context, character)
    elif SURVIVAL_DIFFICULTY - total > FATAL_FAILURE_MARGIN:
        damage.kill_character(context, character)
    else:
        damage.lose_life_points(context, character, 1, public_verb="sinks")


def _stabilize_character(context: GameContext, character: Character) -> None:
    for label in (DYING, UNCONSCIOUS):
        effects.end_effect(context, context.campaign.find_effect(character, label))
    if (life_points := get_combatant(context.campaign, character).life_points) < 0:
        damage.heal_character(context, character, -life_points, "is stable, and regains", "is stable")
        damage.change_penalties(context, character, injury=SURVIVOR_PENALTY)


def _worsen_illness(context: GameContext, character: Character, penalty: int) -> None:
    effect = context.campaign.find_effect(character, ILLNESS)
    modifiers = {"all": (effect.modifiers.get("all", 0) if effect else 0) - penalty}
    effects.apply_effect(context, character, ILLNESS, effects.UNTIL_REMOVED, modifiers, origin="public")


def pass_time(context: GameContext, character: Character, seconds: int, activity: ActivityLevel) -> None:
    combatant, count_intervals = get_combatant(context.campaign, character), partial(advance_timer, context, character)
    profile, state, settings = combatant.profile, combatant.state, context.rulebook.settings
    advance_conditions(context, character, seconds, seconds // settings.turn_seconds)
    if profile["Monthly penalty"] and (month_count := count_intervals(ILLNESS, seconds, 30 * DAY)):
        _worsen_illness(context, character, month_count * profile["Monthly penalty"])
    if find_next_hazard(combatant):
        return
    level = str(min(profile["Regeneration"], MAX_REGENERATION))
    rates = context.rulebook.regeneration.get(level) or Regeneration(name=level)
    rate = rates.resting if activity == "resting" else rates.active
    if state.lost_life_points and (
        points := count_intervals("lp", profile.scale_amount("healing", rate * seconds), DAY)
    ):
        damage.heal_character(context, character, points)
    if state.injury and (points := count_intervals("injury", rates.penalty * seconds, DAY)):
        damage.change_penalties(context, character, injury=-points)
    hourly_rate = 0 if activity == "active" else settings.hourly_recovery
    for pool in profile.pools:
        rate, interval = (max(0, profile["Zeon recovery"]), DAY) if pool == "zeon" else (hourly_rate, HOUR)
        if pool == "pp":
            rate = settings.hourly_recovery + profile["PP recovery"]
        if pool in KI_POOL_KEYS:
            rate = max(0, profile["Hourly Ki"]) * (2 if MEDITATING in combatant.effect_labels else 1)
        if pool in state.spent_points and (points := count_intervals(pool, rate * seconds, interval)):
            damage.change_pool(context, character, pool, points)


def treat_patient(context: GameContext, healer: Character, patient: Character, modifier: Modifier) -> None:
    campaign = context.campaign
    context.begin_roll(healer, "check")
    stats, before = get_stats(campaign, healer), get_combatant(campaign, patient)
    if before.status == "dead":
        raise RuleError(f"{patient.name} is dead, and beyond Medicine.", code="target_dead")
    context.require_rule(stats.can_roll("Medicine"), f"{healer.name} is untrained in Medicine.", code="untrained")
    total = stats.compute_ability("Medicine").add_modifiers(action_economy.spend_action(context, healer), modifier)
    context.log.add_message(healer, " treats ", patient, ".")
    check, opponent = stats.build_check("Medicine", total), patient if campaign.is_secret(patient) else None
    result = context.roller.make_roll(RollRequest(healer, "Medicine", check, total, opponent=opponent))

    def is_passed(difficulty: int) -> bool:
        return replace(check, difficulty=difficulty).is_success(result)

    if is_passed(STOP_BLEEDING_DIFFICULTY):
        effects.end_effect(context, campaign.find_effect(patient, BLEEDING))
    if is_passed(STABILIZE_DIFFICULTY):
        _stabilize_character(context, patient)
    percents = [percent for difficulty, percent in HEALING_PERCENT_BY_DIFFICULTY.items() if is_passed(difficulty)]
    lost_life_points, treatment_count = before.state.lost_life_points, before.state.treatment_count
    if not percents or not lost_life_points:
        context.log.add_message(patient, " regains no Life Points.")
    elif treatment_count >= stats.settings.treatments:
        origin = context.rulebook.get_setting_origin("treatments", "house")
        context.log.add_message("Medicine has done all it can for ", patient, ".", origin=origin)
    else:
        campaign.set_state(patient, replace(campaign.get_state(patient), treatment_count=treatment_count + 1))
        amount = before.profile.scale_amount("healing", lost_life_points * max(percents) // 100)
        damage.heal_character(context, patient, amount)
