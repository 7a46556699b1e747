"""The effects of elapsed time: bleeding, fever, death, healing, and regained motes and Willpower."""

from tableside.rules.engine import effects
from tableside.rules.engine.clock import format_clock
from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.durations import DAY, HOUR, MINUTE
from tableside.rules.engine.entities import Character, Clock
from tableside.rules.engine.game_interface import ActivityLevel, TimedHazard
from tableside.rules.games.exalted import action_economy, damage, essence, holdings
from tableside.rules.games.exalted.combatant import Combatant, GameContext, GameState, get_combatant
from tableside.rules.games.exalted.health_track import HealthTrack
from tableside.rules.games.exalted.schema import HealingRate
from tableside.rules.modifiers import Modifier, ModifierTotal, sum_modifiers
from tableside.rules.serialization import replace
from tableside.rules.text import format_count

INFECTION_DIFFICULTY, EXALTED_INFECTION_REDUCTION = 3, 2
MANSE_MOTES, HEARTHSTONE_MOTES = 4, 2

_SLOWEST_HEALING_RATE = HealingRate(name="-4", exalted=168, mortal=672)


def _compute_bleed_interval(combatant: Combatant) -> int:
    return max(1, combatant.settings.bleed_interval or combatant["Stamina"]) * MINUTE


def _compute_fever_interval(combatant: Combatant) -> int:
    return (max(1, combatant["Stamina"]) if combatant.state.is_fever_fatal else 1) * DAY


def find_next_hazard(campaign: GameState, character: Character) -> TimedHazard | None:
    combatant = get_combatant(campaign, character)
    state, hazards = combatant.state, []
    if combatant.health.is_dying:
        hazards.append(TimedHazard("dying", damage.compute_seconds_to_live(combatant), True))
    if state.bleeding:
        # Only magic saves the dying, so a rest must stop while the bleeding can still be treated.
        is_fatal = combatant.health.with_damage(1, "lethal").is_dying
        hazards.append(TimedHazard("bleeding", _compute_bleed_interval(combatant) - state.bleeding_seconds, is_fatal))
    if state.fever:
        text = "a fatal fever" if state.is_fever_fatal else "fever"
        hazards.append(
            TimedHazard(text, _compute_fever_interval(combatant) - state.fever_seconds, state.is_fever_fatal)
        )
    if not hazards:
        return None
    earliest = min(hazards, key=lambda hazard: (hazard.seconds, not hazard.is_fatal))
    return TimedHazard(", ".join([hazard.text for hazard in hazards]), max(1, earliest.seconds), earliest.is_fatal)


def stop_bleeding(context: GameContext, character: Character) -> None:
    context.campaign.set_state(
        character, replace(context.campaign.get_state(character), bleeding=0, bleeding_seconds=0)
    )
    context.log.add_message(character, " stops bleeding.", origin="text")


def roll_stanch(context: GameContext, character: Character, *modifiers: Modifier) -> None:
    context.begin_roll(character, "check")
    combatant = get_combatant(context.campaign, character)
    total = combatant.stats.compute_pool("Stamina", combatant.settings.stanch_ability).add_modifiers(*modifiers)
    if action_economy.roll_check(context, combatant.stats.build_check(character, "to stop bleeding", total)):
        stop_bleeding(context, character)


def compute_infection_difficulty(combatant: Combatant) -> ModifierTotal:
    """Return the difficulty of the infection roll for a mortal."""
    battlefield_penalty = combatant.settings.battlefield_infection if combatant.state.site == "battlefield" else 0
    origin = combatant.rulebook.get_setting_origin("battlefield_infection", "house")
    return sum_modifiers(
        Modifier("base", INFECTION_DIFFICULTY, "text"), Modifier("battlefield", battlefield_penalty, origin)
    )


def roll_infection(context: GameContext, character: Character, mortal_difficulty: ModifierTotal) -> None:
    campaign = context.campaign
    context.begin_roll(character, "check")
    combatant = get_combatant(campaign, character)
    campaign.set_state(character, replace(combatant.state, is_infection_pending=False))
    reduction = min(EXALTED_INFECTION_REDUCTION if combatant.is_exalted else 0, mortal_difficulty.total - 1)
    difficulty = mortal_difficulty.add_modifiers(Modifier("Exalted", -reduction, "text"))
    if len(mortal_difficulty.parts) > 1:
        context.explain_total("Difficulty", difficulty, character)
    total = combatant.stats.compute_pool("Stamina", "Resistance", includes_wounds=False)
    if not action_economy.roll_check(
        context, combatant.stats.build_check(character, "against infection", total, difficulty.total, "illness")
    ):
        campaign.set_state(character, replace(campaign.get_state(character), fever=1, fever_seconds=0))
        context.log.add_message(character, " has a fever.", origin="text")


def cure_fever(context: GameContext, character: Character) -> None:
    context.campaign.set_state(
        character, replace(context.campaign.get_state(character), fever=0, fever_seconds=0, is_fever_fatal=False)
    )
    context.log.add_message(character, "'s fever breaks.", origin="text")


def _roll_against_fever(context: GameContext, character: Character) -> None:
    combatant = get_combatant(context.campaign, character)
    total = combatant.stats.compute_pool("Stamina", "Endurance", includes_wounds=False, includes_fever=False)
    difficulty = 1 if combatant.is_exalted else combatant.state.fever
    result = context.roller.make_roll(
        combatant.stats.build_check(character, "against fever", total, difficulty, "illness")
    )
    if result.successes >= difficulty:
        cure_fever(context, character)
    elif not combatant.is_exalted:
        is_fatal = result.is_botch or difficulty + 1 > combatant["Stamina"] + combatant["Endurance"]
        context.campaign.set_state(character, replace(combatant.state, fever=difficulty + 1, is_fever_fatal=is_fatal))
        context.log.add_message(
            character, "'s fever worsens", redact_text(character, f": -{difficulty + 1} dice"), ".", origin="text"
        )
        if is_fatal:
            days_text = redact_text(character, f" in {format_count(combatant['Stamina'], 'day')}")
            context.log.add_message(character, " will die of it", days_text, ", barring magic.", origin="public")


def advance_hazards(context: GameContext, character: Character, seconds: int) -> None:
    """Advance dying, bleeding and fever by `seconds`, which must not exceed the time to the next hazard."""
    campaign = context.campaign
    combatant = get_combatant(campaign, character)
    state = combatant.state
    if state.is_dead:
        return
    if combatant.health.is_dying:
        campaign.set_state(character, replace(state, dying_seconds=state.dying_seconds + seconds))
        if damage.compute_seconds_to_live(combatant) <= seconds:
            damage.kill_character(context, character)
            return
    if state.bleeding:
        is_due = state.bleeding_seconds + seconds >= _compute_bleed_interval(combatant)
        campaign.set_state(
            character,
            replace(campaign.get_state(character), bleeding_seconds=0 if is_due else state.bleeding_seconds + seconds),
        )
        if is_due and effects.absorb_damage(context, character, 1):
            damage.mark_levels(context, character, 1, "lethal", "bleeds for")
    if campaign.get_state(character).fever:
        is_due = state.fever_seconds + seconds >= _compute_fever_interval(combatant)
        campaign.set_state(
            character,
            replace(campaign.get_state(character), fever_seconds=0 if is_due else state.fever_seconds + seconds),
        )
        if is_due and state.is_fever_fatal:
            damage.kill_character(context, character, " of fever")
        elif is_due:
            _roll_against_fever(context, character)


def _find_healing_hours(combatant: Combatant, health: HealthTrack, is_active: bool) -> int | None:
    """Return the hours of rest that heal the next level, or None if it cannot heal now."""
    if (
        not health.marked_count
        or health.is_dying
        or (is_active and not combatant.is_exalted and not health.bashing and health.penalty <= -2)
    ):
        return None
    row = combatant.rulebook.healing.get("bashing" if health.bashing else f"-{-health.penalty}")
    row = row or combatant.rulebook.healing.get(_SLOWEST_HEALING_RATE.name, _SLOWEST_HEALING_RATE)
    return row.exalted if combatant.is_exalted else row.mortal


def _heal_over_time(
    context: GameContext, character: Character, seconds: int, is_active: bool, offset_seconds: int
) -> None:
    campaign = context.campaign
    combatant, healing_rate = get_combatant(campaign, character), 1 if is_active else 2
    if not combatant.health.marked_count:
        return
    progress = combatant.state.healing_progress + seconds * healing_rate
    while (
        hours := _find_healing_hours(combatant, get_combatant(campaign, character).health, is_active)
    ) and progress >= 2 * hours * HOUR:
        progress -= 2 * hours * HOUR
        healed_at = campaign.clock.seconds + offset_seconds + seconds - progress // healing_rate
        time_text = f" ({format_clock(Clock(max(campaign.clock.seconds, healed_at)))})"
        damage.heal_levels(context, character, 1, "bashing", "lethal", "aggravated", time_text=time_text)
    if hours is None:
        # Activity pauses the healing of a deep wound, but keeps its progress.
        progress = (
            combatant.state.healing_progress if get_combatant(campaign, character).health == combatant.health else 0
        )
    campaign.set_state(character, replace(campaign.get_state(character), healing_progress=progress))


def _regain_motes_over_time(context: GameContext, character: Character, seconds: int, activity: ActivityLevel) -> None:
    campaign = context.campaign
    combatant = get_combatant(campaign, character)
    state, sheet, settings = combatant.state, combatant.profile.sheet, combatant.settings
    if not (state.personal or state.peripheral):
        return
    rate = {"resting": settings.motes_relaxing, "easy": settings.motes_at_ease}.get(activity, 0)
    rate += HEARTHSTONE_MOTES * holdings.sum_hearthstone_dots(sheet)
    if state.site == "manse":
        rate += MANSE_MOTES * max(holdings.list_background_dots(context.rulebook, sheet, "Manse"), default=0)
    motes, progress = divmod(state.mote_progress + max(0, rate) * seconds, HOUR)
    essence.regain_motes(context, character, motes)
    state = campaign.get_state(character)
    campaign.set_state(character, replace(state, mote_progress=progress if state.personal or state.peripheral else 0))


def pass_time(context: GameContext, character: Character, seconds: int, activity: ActivityLevel) -> None:
    campaign = context.campaign
    combatant = get_combatant(campaign, character)
    if combatant.state.bleeding and combatant.is_exalted and combatant.status == "up":
        roll_stanch(context, character)
    _regain_motes_over_time(context, character, seconds, activity)
    if combatant.state.fatigue and activity != "active" and seconds >= combatant.settings.fatigue_hours * HOUR:
        campaign.set_state(character, replace(campaign.get_state(character), fatigue=0))
        context.log.add_message(character, " is no longer fatigued.", origin="house")
    elapsed_seconds = 0
    while elapsed_seconds < seconds:
        # While Willpower is spent, advance one day at a time, so that each roll uses that day's wound penalty.
        seconds_to_next_day = DAY - (campaign.clock.seconds + elapsed_seconds) % DAY
        has_spent_willpower = campaign.get_state(character).spent_willpower > 0
        step_seconds = (
            min(seconds - elapsed_seconds, seconds_to_next_day) if has_spent_willpower else seconds - elapsed_seconds
        )
        _heal_over_time(context, character, step_seconds, activity == "active", elapsed_seconds)
        elapsed_seconds += step_seconds
        if (
            has_spent_willpower
            and step_seconds == seconds_to_next_day
            and (combatant := get_combatant(campaign, character)).status == "up"
        ):
            result = context.roller.make_roll(
                combatant.stats.build_check(character, "Conviction", combatant.stats.compute_pool("Conviction"))
            )
            essence.regain_willpower(context, character, result.successes)
    advance_hazards(context, character, seconds)
