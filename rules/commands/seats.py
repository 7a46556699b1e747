"""Commands that manage seats, and who plays which character."""

from tableside.rules.engine.command import CommandDefinition
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.default_seats import GM
from tableside.rules.engine.entities import CHARACTERS, CONFIG, SEATS, SINGLETON_ID, Role, Seat
from tableside.rules.engine.form import Form
from tableside.rules.engine.prompts import Option
from tableside.rules.errors import RuleError
from tableside.rules.serialization import replace
from tableside.rules.text import normalize_name, parse_name

MAX_SEATS = 50

_ROLES: dict[str, Role] = {"player": "player", "spectator": "spectator", "gm": "gm"}


def _select_seat(context: AnyContext, form: Form, *first: Seat) -> Seat:
    seats = [*first, *context.campaign.list_seats()]
    if not seats:
        raise RuleError("There are no seats yet. Invite someone first.")
    return form.select_item("seat", "Seat", seats, lambda each: Option(each.id, each.name, each.role), required=True)


def create_seat(context: AnyContext) -> None:
    with context.prompter.open_form("seat", "Seat") as form:
        name = form.read_text("name", "Name", required=True)
        existing = next(
            (
                each
                for each in context.campaign.get_entities(SEATS).values()
                if normalize_name(each.name) == normalize_name(name)
            ),
            None,
        )
        role = _ROLES[form.select_option("role", "Role", list(_ROLES), existing.role if existing else None)]
    if normalize_name(name) == normalize_name(GM.name):
        raise RuleError(f"“{name}” is the host's own seat. Choose another name.")
    if not existing and len(context.campaign.get_entities(SEATS)) >= MAX_SEATS:
        raise RuleError(f"A table has at most {MAX_SEATS} seats. Revoke one first.")
    new = replace(existing, role=role) if existing else Seat(context.campaign.generate_id(), role, parse_name(name))
    context.campaign.put_entity(SEATS, new.id, new)
    context.log.add_announcement(f"{new.name} has a seat, as {'a GM' if new.is_gm else f'a {role}'}.")


def revoke_seat(context: AnyContext) -> None:
    with context.prompter.open_form("revoke", "Revoke a seat") as form:
        revoked = _select_seat(context, form)
    context.campaign.put_entity(SEATS, revoked.id, None)
    context.log.add_announcement(f"{revoked.name}'s seat is revoked.")


def assign_characters(context: AnyContext) -> None:
    with context.prompter.open_form("assign", "Give a character to a seat") as form:
        characters = form.select_characters(label="Character")
        recipient = _select_seat(context, form, GM)
    if recipient.role == "spectator":
        raise RuleError(f"{recipient.name} only watches. Change that first: seat {recipient.name} player")
    for character in characters:
        if character.is_hidden and not recipient.is_gm:
            raise RuleError(f"{character.name} is hidden from the players. “reveal” them first.")
        assigned = replace(character, owner_id=None if recipient is GM else recipient.id)
        context.campaign.put_entity(CHARACTERS, character.id, assigned)
        context.log.add_message(assigned, f" is played by {'the GM' if recipient is GM else recipient.name}.")


def claim_character(context: AnyContext) -> None:
    campaign, seat = context.campaign, context.seat
    characters = [character for character in campaign.list_characters() if campaign.is_visible(character, seat)]
    if seat.is_gm:
        raise RuleError("The GM already plays every character.", "Hand one out with “assign”.", code="players_only")
    if any(map(seat.can_control, characters)):
        raise RuleError("You already have a character.", "Ask the GM for another.", code="has_character")
    context.permissions.has_subject = True
    with context.prompter.open_form("claim", "Pick a character") as form:
        candidates = [character for character in characters if character.is_claimable]
        claimed = replace(form.select_character(label="Character", candidates=candidates), owner_id=seat.id)
    campaign.put_character(claimed)
    context.log.add_message(claimed, f" is played by {seat.name}.")


def set_typed_dice(context: AnyContext) -> None:
    with context.prompter.open_form("typed", "Players' own dice") as form:
        is_allowed = form.read_flag("allowed", "Allowed", not context.campaign.config.allows_typed_dice)
    context.campaign.put_entity(CONFIG, SINGLETON_ID, replace(context.campaign.config, allows_typed_dice=is_allowed))
    context.log.add_announcement(f"Players {'may' if is_allowed else 'may not'} type in their own dice.")


COMMANDS = (
    CommandDefinition(
        "claim",
        "NAME",
        "As a new player, pick a hero whom nobody plays",
        claim_character,
        ("target+",),
        topic="table",
        allows_players=True,
        yields_prefix=True,
    ),
    CommandDefinition(
        "seat",
        "NAME [player|spectator|gm]",
        "Make a seat, or change its role",
        create_seat,
        ("name", "role"),
        topic="table",
        is_irreversible=True,
    ),
    CommandDefinition(
        "revoke",
        "SEAT",
        "Take a seat away, ending its connection",
        revoke_seat,
        ("seat+",),
        topic="table",
        is_irreversible=True,
    ),
    CommandDefinition(
        "assign",
        "NAME SEAT",
        "Give a character to a seat, or back to the GM",
        assign_characters,
        ("target", "seat+"),
        topic="table",
    ),
    CommandDefinition(
        "typed", "[on|off]", "Whether players may type in their own dice", set_typed_dice, ("allowed",), topic="table"
    ),
)
