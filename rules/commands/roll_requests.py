"""Commands that ask players for a check, and answer with it."""

from collections.abc import Mapping

from tableside.rules.commands.rolls import SECRECY, run_checks
from tableside.rules.engine.command import CommandDefinition
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.entities import REQUESTS, Character, Request
from tableside.rules.engine.form import Form
from tableside.rules.engine.requests import filter_by_id_argument, list_requests
from tableside.rules.errors import RuleError

_GM_FIELDS = ("trait", "difficulty", "modifier", "seen")
"""The fields that the player cannot change, even if the GM left them at their defaults."""


class _PresetForm(Form):
    """A form whose fields in `values` are fixed, and not shown."""

    def __init__(self, context: AnyContext, name: str, title: str, values: Mapping[str, str]) -> None:
        super().__init__(context.prompter, name, title, None, False)
        self._values = values
        self._standing_orders = {f"{name}.{key}": value for key, value in values.items()}

    def _get_input(self, key: str) -> tuple[str | None, str | None]:
        return (None, None) if key in self._values else super()._get_input(key)

    def submit(self) -> None:
        self.fields = [field for field in self.fields if field.name not in self._values]
        super().submit()


def _get_values(form: Form) -> dict[str, str]:
    return {field.name: field.value for field in form.fields}


def _find_chosen_values(context: AnyContext, form: Form, character: Character) -> dict[str, str]:
    """Return the GM's choices. The other fields keep the default of whichever character rolls."""
    values = _get_values(form)
    default_form = _PresetForm(context, "defaults", "", {"trait": values["trait"]})
    context.game.prepare_check(context, default_form, character)
    defaults = _get_values(default_form)
    return {key: value for key, value in values.items() if key in _GM_FIELDS or value != defaults.get(key, value)}


def request_roll(context: AnyContext) -> None:
    campaign = context.campaign
    player_ids = {seat.id for seat in campaign.list_seats() if seat.role == "player"}
    candidates = [each for each in campaign.list_characters() if each.owner_id in player_ids and not each.is_hidden]
    if not candidates:
        raise RuleError("No player has a character.", "Roll it yourself with “check”.", code="no_players")
    with context.prompter.open_form("ask", "Ask for a roll") as form:
        characters = form.select_characters(
            "target", "Character", candidates, candidates, exclusion_reason="has no player. Use “check”."
        )
        context.game.prepare_check(context, form, characters[0])
        form.select_option("seen", "Seen", list(SECRECY))
    values = _find_chosen_values(context, form, characters[0])
    label = next(option.label for option in form.get_field("trait").options if option.id == values["trait"])
    for character in characters:
        summary = f"{character.alias or character.name} rolls {label}"
        request = Request(campaign.generate_id(), "roll", context.seat.id, summary, character.id, values=values)
        campaign.put_entity(REQUESTS, request.id, request)
        audience = None if values["seen"] == "open" else (character.owner_id or "",)
        context.log.add_text(f"{context.seat.name} asks for a roll: {summary}.", audience)


def answer_roll_request(context: AnyContext) -> None:
    """Roll the oldest request."""
    requests = [request for request in list_requests(context.campaign, context.seat) if request.kind == "roll"]
    requests = filter_by_id_argument(context, requests)
    if (name := context.prompter.take_argument("target")) is not None:
        character_id = context.permissions.find_character(name).id
        requests = [request for request in requests if request.character_id == character_id]
    if not requests:
        raise RuleError("No roll has been asked for.", "Roll your own with “check”.", code="no_request")
    request, context.permissions.has_subject = requests[0], True
    character = context.campaign.get_character(request.character_id)
    with _PresetForm(context, "answer", request.summary, request.values) as form:
        create_roll = context.game.prepare_check(context, form, character)
        form.select_dice_source(character)
    context.campaign.put_entity(REQUESTS, request.id, None)
    run_checks(context, [character], create_roll, SECRECY[request.values["seen"]])


COMMANDS = (
    CommandDefinition(
        "ask",
        "NAMES|party TRAIT [vs N]",
        "Ask players for a roll, which each answers with one key",
        request_roll,
        ("target", "trait+"),
        (("difficulty", r"vs (\S+)"),),
        topic="table",
        yields_prefix=True,
    ),
    CommandDefinition(
        "answer",
        "[NAME]",
        "Make the roll that the GM asked for",
        answer_roll_request,
        ("target+",),
        topic="roll",
        allows_players=True,
        yields_prefix=True,
    ),
)
