"""Scenes and game time."""

from collections.abc import Sequence

from tableside.rules.engine import effects
from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.durations import DAY, HOUR, MINUTE, format_duration
from tableside.rules.engine.entities import CLOCK, EFFECTS, SINGLETON_ID, Character, Clock
from tableside.rules.engine.events import TimePassed
from tableside.rules.engine.game_interface import ActivityLevel, TimedHazard
from tableside.rules.engine.log_entry import RedactedText
from tableside.rules.serialization import replace


def format_clock(clock: Clock) -> str:
    day, seconds = divmod(clock.seconds, DAY)
    return f"Day {day + 1}, {seconds // HOUR:02}:{seconds % HOUR // MINUTE:02}"


def advance_clock(context: AnyContext, seconds: int) -> None:
    clock = context.campaign.clock
    context.campaign.put_entity(CLOCK, SINGLETON_ID, replace(clock, seconds=clock.seconds + seconds))
    context.emit_and_run_triggers(TimePassed())  # first, since upkeep may be due before its effect expires
    effects.end_timed_effects(context)
    context.run_triggers()


def start_scene(context: AnyContext, title: str) -> None:
    effects.end_scene_effects(context)
    for character in context.campaign.list_characters():
        context.game.on_scene_end(context, character)
    context.campaign.put_entity(
        CLOCK, SINGLETON_ID, replace(context.campaign.clock, scene=context.campaign.clock.scene + 1, title=title)
    )


def list_hazards(campaign: AnyCampaignState) -> list[tuple[Character, TimedHazard]]:
    return [
        (character, hazard)
        for character in _list_living(campaign)
        if (hazard := campaign.game.get_next_hazard(campaign, character))
    ]


def _list_living(campaign: AnyCampaignState) -> Sequence[Character]:
    return [
        character for character in campaign.list_characters() if campaign.game.get_status(campaign, character) != "dead"
    ]


def pass_time(context: AnyContext, seconds: int, activity: ActivityLevel) -> None:
    """Advance the clock by `seconds` for all characters, stopping one second before any fatal hazard."""
    elapsed_seconds = 0
    while elapsed_seconds < seconds:
        hazards = list_hazards(context.campaign)
        step = min([seconds - elapsed_seconds, *(max(1, hazard.seconds) for _, hazard in hazards)])
        if any(effect.upkeep_due is not None for effect in context.campaign.get_entities(EFFECTS).values()):
            step = min(step, DAY)  # each day's recovery pays that day's upkeep
        fatal_hazards = [
            (character, hazard) for character, hazard in hazards if hazard.is_fatal and hazard.seconds <= step
        ]
        should_stop = bool(fatal_hazards) and not context.command.is_forced
        if fatal_hazards and (not should_stop or elapsed_seconds + step <= 1):
            character, hazard = fatal_hazards[0]
            context.require_rule(False, f"{character.name} may die if time passes ({hazard.text}).")
        step -= should_stop
        for character in _list_living(context.campaign) if step else ():
            context.game.pass_time(context, character, step, activity)
        elapsed_seconds += step
        advance_clock(context, step)
        if should_stop:
            _log_interruption(
                context,
                [character for character, _ in fatal_hazards],
                f"Stopped after {format_duration(elapsed_seconds)}",
            )
            return


def _log_interruption(context: AnyContext, fatal_hazards: Sequence[Character], prefix: str) -> None:
    for character in fatal_hazards:
        hazard = context.game.get_next_hazard(context.campaign, character)
        detail = redact_text(character, f" ({hazard.text})" if hazard else "")
        context.log.add_message(f"{prefix}: ", character, " may die", detail, ".")
    if all(map(context.campaign.is_secret, fatal_hazards)):
        context.log.add_announcement(RedactedText("", f"{prefix}."))
