"""Commands for free rolls, macros, and checks from the sheet."""

from contextlib import suppress
from functools import partial
from typing import Any, Literal

from tableside.rules.commands.macro_expansion import ParsedRoll, RollLineParser
from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.command import CommandDefinition
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.default_seats import GM
from tableside.rules.engine.entities import MACROS, Character, Macro, Seat
from tableside.rules.engine.game_interface import CheckFactory
from tableside.rules.engine.prompts import Continuation, RollRequest
from tableside.rules.errors import RuleError
from tableside.rules.serialization import replace
from tableside.rules.text import normalize_name, parse_name
lazy from tableside.rules.dice.notation import Notation

Secrecy = Literal["", "secret", "blind"]

_ACTOR_PATTERNS = (("by", r'by=("[^"]*"|\S+)'),)
SECRECY: dict[str, Secrecy] = {"open": "", "secret": "secret", "blind": "blind"}


def list_available_macros(campaign: AnyCampaignState, character: Character | None, seat: Seat) -> dict[str, Macro]:
    """Return the campaign's macros that `seat` may use, overridden by those of `character`."""
    owners = (None, character.id if character else None)
    usable = [
        macro for macro in campaign.get_entities(MACROS).values() if seat.is_gm or macro.owner_id or macro.is_shared
    ]
    return {normalize_name(macro.name): macro for owner in owners for macro in usable if macro.owner_id == owner}


def _is_public(campaign: AnyCampaignState, macro: Macro) -> bool:
    """Return whether every player may read the name and the line of `macro`."""
    if macro.owner_id is None:
        return macro.is_shared
    character = campaign.get_character(macro.owner_id)
    return character.is_player_character and not character.is_concealed


def _build_requests(
    context: AnyContext, character: Character | None, roll: ParsedRoll, secrecy: Secrecy
) -> list[RollRequest[Any]]:
    term, campaign = roll.term, context.campaign
    prefix = context.seat.name if character is None and context.seat.id != GM.id else ""
    is_private = secrecy == "blind" or not all(_is_public(campaign, macro) for macro in roll.macros)
    if isinstance(term, Notation):
        label, repeat_count, expand_notation = term.comment, term.repeat_count, term.format_breakdown
    else:
        label, repeat_count, expand_notation = " ".join(roll.text.split()), 1, None
        is_private |= character is not None and character.is_concealed  # the label has the character's numbers
    request = RollRequest(
        character,
        f"{prefix} {label}".strip() or roll.name,
        term,
        secrecy=secrecy,
        expand_notation=expand_notation,
        public_label=prefix if is_private else None,
    )
    return [request] * repeat_count


def _find_macro_owner(campaign: AnyCampaignState, parser: RollLineParser, line: str) -> Character | None:
    """Return the character whose macro `line` uses. It may be half typed."""
    with suppress(RuleError):
        owner_ids = (macro.owner_id for roll in parser.parse_line(line) for macro in roll.macros)
        return next(map(campaign.get_character, filter(None, owner_ids)), None)
    return None


def _take_actor_argument(context: AnyContext) -> Character | None:
    input_text = context.prompter.take_argument("by")
    return (
        None
        if input_text is None
        else context.permissions.require_control(context.permissions.find_character(input_text))
    )


def roll_line(context: AnyContext, secrecy: Secrecy = "") -> None:
    character = _take_actor_argument(context)
    # Without by=, the macros of the focused or active character are available too.
    candidates = [
        context.campaign.get_character(macro_id)
        for macro_id in (*context.command.focus_ids, context.campaign.fight.active_id)
        if macro_id
    ]
    macros_by_name = list_available_macros(
        context.campaign, character or next(filter(context.seat.can_control, candidates), None), context.seat
    )
    with context.prompter.open_form("roll", f"{secrecy} roll".strip().capitalize()) as form:
        line = form.read_text("line", "Roll", required=True, hints=[macro.name for macro in macros_by_name.values()])
        parser = RollLineParser(context.campaign, macros_by_name)
        character = character or _find_macro_owner(context.campaign, parser, line)
        form.select_dice_source(character)
    rolls = parser.parse_line(line)
    if not secrecy and any(isinstance(roll.term, Notation) and roll.term.is_secret for roll in rolls):
        secrecy = "secret"
    context.roller.roll_all([each for roll in rolls for each in _build_requests(context, character, roll, secrecy)])


def _log_macro(context: AnyContext, macro: Macro, *pieces: str | Character) -> None:
    author = () if context.seat.is_gm else (context.seat.id,)
    with context.log.restrict_audience(None if _is_public(context.campaign, macro) else author):
        context.log.add_announcement(*pieces)


def set_macro(context: AnyContext) -> None:
    character = _take_actor_argument(context) or (
        None if context.seat.is_gm else context.permissions.list_controlled()[0]
    )
    with context.prompter.open_form("macro", "Macro") as form:
        name, _, line = form.read_text("text", "Name, then roll", required=True).partition(" ")
        is_shared = character is None and form.read_flag("shared", "Players may use it")
    name, line = parse_name(name), line.strip()
    macro_id = f"{character.id if character else ''}:{normalize_name(name)}"
    owner_pieces = (" for ", character) if character else ()
    if not line:
        if not (deleted := context.campaign.get_entity(MACROS, macro_id)):
            raise RuleError(f"There is no macro “{name}” to delete. Make one like: macro {name} 2d6")
        context.campaign.put_entity(MACROS, macro_id, None)
        _log_macro(context, deleted, f"Macro {name} deleted", *owner_pieces, ".")
        return
    try:
        RollLineParser(context.campaign, {}).parse_line(name)
    except RuleError:
        created = Macro(name, line, character.id if character else None, is_shared)
    else:
        raise RuleError(f"“{name}” is itself a roll. Give the macro a word for a name.")
    context.campaign.put_entity(MACROS, macro_id, created)
    macros_by_name = list_available_macros(context.campaign, character, context.seat)
    RollLineParser(context.campaign, macros_by_name).parse_line(name)
    _log_macro(context, created, f"Macro {name}", *owner_pieces, f": {line}")


def roll_check(context: AnyContext) -> None:
    focus = [
        character
        for character in map(context.campaign.get_character, context.command.focus_ids)
        if context.seat.can_control(character)
    ]
    with context.prompter.open_form("check", "Roll from the sheet") as form:
        characters = (
            form.select_characters(label="Character") if "target" in context.command.arguments or not focus else focus
        )
        context.permissions.has_subject = True
        form.title = f"{', '.join(map(context.seat.get_display_name, characters))}: roll"
        create_roll = context.game.prepare_check(context, form, characters[0])
        secrecy = SECRECY[form.select_option("seen", "Seen", list(SECRECY))]
        if len(characters) == 1:
            form.select_dice_source(characters[0])
    run_checks(context, characters, create_roll, secrecy)


def run_checks(context: AnyContext, characters: list[Character], create_roll: CheckFactory, secrecy: Secrecy) -> None:
    with context.log.restrict_audience({"": None, "secret": (context.seat.id,), "blind": None}[secrecy]):
        for character in characters:
            context.begin_roll(character, "check")
        steps = [create_roll(character) for character in characters]
    requests = [step.request if isinstance(step, Continuation) else step for step in steps]
    rolls = [replace(request, secrecy=secrecy) for request in requests if isinstance(request, RollRequest)]
    for step, value in zip(steps, context.roller.roll_all(rolls), strict=True):
        if isinstance(step, Continuation):
            with context.log.restrict_audience({"": None, "secret": (context.seat.id,), "blind": ()}[secrecy]):
                context.roller.run_continuation(step.resume(value))


def _define_roll_command(name: str, secrecy: Secrecy, help: str, key: str = "") -> CommandDefinition:
    return CommandDefinition(
        name, "LINE", help, partial(roll_line, secrecy=secrecy), ("line...",), _ACTOR_PATTERNS, key, "roll", True
    )


COMMANDS = (
    CommandDefinition(
        "check",
        "NAME|party TRAIT [vs N]",
        "Roll an attribute or skill from the sheet",
        roll_check,
        ("target", "trait+"),
        (("difficulty", r"vs (\S+)"),),
        key="r",
        topic="roll",
        allows_players=True,
    ),
    _define_roll_command("roll", "", "Roll dice notation, a macro, or one of the game's checks", "R"),
    _define_roll_command("secret roll", "secret", "Roll for your own eyes and the GM's"),
    _define_roll_command("blind roll", "blind", "Roll for the GM's eyes alone"),
    CommandDefinition(
        "macro",
        "[by=NAME|shared=yes] WORD [LINE]",
        "Name a roll, for the campaign or one character; without LINE, delete it",
        set_macro,
        ("text...",),
        (*_ACTOR_PATTERNS, ("shared", r"shared=(\S+)")),
        topic="table",
        allows_players=True,
    ),
)
