"""Creating a command's context, and adding answers to an action."""

from functools import partial

from tableside.rules.content.rulebook import list_power_names, list_table_names
from tableside.rules.dice.manual_input import parse_dice_input
from tableside.rules.dice.random_source import RandomSource
from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.command import Action, Command, CommandDefinition
from tableside.rules.engine.command_context import AnyContext, CommandContext
from tableside.rules.engine.command_log import CommandLog
from tableside.rules.engine.command_parser import parse_line
from tableside.rules.engine.default_seats import GM
from tableside.rules.engine.entities import BELONGINGS, Seat
from tableside.rules.engine.permissions import Permissions
from tableside.rules.engine.prompter import Prompter
from tableside.rules.engine.prompts import DiceRequest, FormPrompt
from tableside.rules.engine.roll_executor import LoggingRoller
from tableside.rules.engine.roller import Roller
from tableside.rules.engine.transaction import Transaction
from tableside.rules.serialization import replace
from tableside.rules.text import normalize_name


def _is_existing_name(campaign: AnyCampaignState, seat: Seat, command: Command, text: str) -> bool:
    """Return whether `text` names a row, a character or a carried item. `take` and `from=` also accept a prefix."""
    rulebook = campaign.rulebook
    names = [name for table_name in list_table_names(type(rulebook)) for name in getattr(rulebook, table_name)]
    for character in campaign.list_characters():
        if campaign.is_visible(character, seat):
            name, belongings = seat.get_display_name(character), campaign.get_entity(BELONGINGS, character.id)
            names += [name, name.rstrip("0123456789")]
            names += belongings.items if belongings and seat.knows_numbers(character) else ()
    matches = str.startswith if command.name == "take" or "from" in command.arguments else str.__eq__
    return any(matches(normalize_name(name), normalize_name(text)) for name in names)


def parse_command(campaign: AnyCampaignState, line: str, seat: Seat = GM) -> Command:
    visible = [character for character in campaign.list_characters() if campaign.is_visible(character, seat)]
    names = {normalize_name(seat.get_display_name(character)) for character in visible}
    power_names = list_power_names(campaign.rulebook).union(map(normalize_name, campaign.rulebook.consumables))
    return parse_line(
        line, campaign.game.command_registry, names, power_names, partial(_is_existing_name, campaign, seat)
    )


def create_context(
    campaign: AnyCampaignState,
    action: Action,
    source: RandomSource,
    seat: Seat = GM,
    is_interactive: bool = False,
    *,
    definition: CommandDefinition | None = None,
    log_type: type[CommandLog] = CommandLog,
    roller_type: type[Roller] = LoggingRoller,
) -> AnyContext:
    """Return the context for `action`. `definition` is for a command that is not in the registry."""
    permissions = Permissions(Transaction(campaign), seat)
    definition = definition or campaign.game.command_registry[action.command.name]
    prompter = Prompter(permissions, log_type(permissions), definition, action, is_interactive)
    return CommandContext(roller_type(prompter, source))


def add_answer(action: Action, key: str, value: str) -> Action:
    return replace(action, answers=action.answers | {key: value})


def confirm_form(action: Action, form: FormPrompt, as_standing_order: bool = False) -> Action:
    """Submit `form` with exactly the values that it showed."""
    return replace(
        action,
        answers=action.answers | {field.key: field.value for field in form.fields},
        confirmed_forms=(*action.confirmed_forms, form.key),
        standing_order_forms=(*action.standing_order_forms, form.key)
        if as_standing_order
        else action.standing_order_forms,
    )


def add_typed_dice(action: Action, request: DiceRequest, text: str, rest: bool = False) -> Action:
    """Add the faces in `text` to a roll. With `rest`, the app rolls the dice that are still missing."""
    dice = parse_dice_input(request.roll.term, request.entered_dice, text)
    return replace(
        action, dice=action.dice | {request.key: replace(dice, rolls_remaining=dice.rolls_remaining or rest)}
    )


def force_action(action: Action) -> Action:
    return replace(action, command=replace(action.command, is_forced=True))
