"""Commands for the campaign's title, scenes and rest."""

from tableside.rules.engine import clock, durations, effects
from tableside.rules.engine.command import CommandDefinition
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.entities import CONFIG, SINGLETON_ID
from tableside.rules.engine.game_interface import ActivityLevel
from tableside.rules.errors import RuleError
from tableside.rules.serialization import replace
from tableside.rules.text import parse_name

_ACTIVITY_OPTIONS: dict[str, ActivityLevel] = {"resting": "resting", "easy": "easy", "active": "active"}


def set_title(context: AnyContext) -> None:
    with context.prompter.open_form("title", "Rename the campaign") as form:
        name = form.read_text("name", "Name", context.campaign.config.name, required=True)
    context.campaign.put_entity(CONFIG, SINGLETON_ID, replace(context.campaign.config, name=parse_name(name)))
    context.log.add_announcement(f"The campaign is now called {context.campaign.config.name}.")


def _require_no_fight(context: AnyContext) -> None:
    if context.campaign.fight.round:
        raise RuleError("A fight is running. Close it with “end” first.")


def start_scene(context: AnyContext) -> None:
    _require_no_fight(context)
    with context.prompter.open_form("scene", "New scene") as form:
        title = form.read_text("title", "Title")
    context.log.add_announcement(f"Scene {context.campaign.clock.scene + 1}{f': {title}' if title else '.'}")
    clock.start_scene(context, title)


def take_rest(context: AnyContext) -> None:
    _require_no_fight(context)
    rests = context.game.get_rest_lengths(context.rulebook)
    with context.prompter.open_form("rest", "Let time pass") as form:
        length = form.read_text("length", "How long", hints=list(rests)) or next(iter(rests))
        activity = _ACTIVITY_OPTIONS[form.select_option("ease", "Spent", list(_ACTIVITY_OPTIONS))]
        for character, hazard in clock.list_hazards(context.campaign):
            form.add_warning(f"{character.name}: {hazard.text}")
    seconds = durations.roll_duration(length, rests, context.roller.roll_amount)
    context.log.add_announcement(f"Time passes: {durations.format_duration(seconds)}, {activity}.")
    clock.start_scene(context, "")
    effects.end_rest_effects(context)
    clock.pass_time(context, seconds, activity)


COMMANDS = (
    CommandDefinition("title", "NAME", "Rename the campaign", set_title, ("name...",), topic="table"),
    CommandDefinition(
        "scene", "[TITLE]", "End this scene and begin the next", start_scene, ("title...",), topic="note"
    ),
    CommandDefinition(
        "rest", "[LENGTH]", "Let time pass, as in: rest 3 days", take_rest, ("length+",), key="z", topic="table"
    ),
)
