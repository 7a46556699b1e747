"""Commands that send messages between seats."""

from tableside.rules.engine.command import CommandDefinition
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.default_seats import GM
from tableside.rules.engine.log_entry import EVERYONE
from tableside.rules.engine.prompts import Option
from tableside.rules.errors import RuleError


def send_message(context: AnyContext) -> None:
    with context.prompter.open_form("say", "Say to everyone") as form:
        text = form.read_text("text", "Message", required=True)
    context.log.add_text(f"{context.seat.name} says: {text}", EVERYONE)


def send_whisper(context: AnyContext) -> None:
    sender = context.seat
    seats = [seat for seat in (GM, *context.campaign.list_seats()) if seat.id != sender.id]
    if not seats:
        raise RuleError("There are no seats yet.", "Invite someone first.", code="no_seats")
    with context.prompter.open_form("whisper", "Whisper (the GM reads it too)") as form:
        recipient = form.select_item(
            "seat", "Seat", seats, lambda seat: Option(seat.id, seat.name, seat.role), required=sender.is_gm
        )
        text = form.read_text("text", "Message", required=True)
    context.log.add_text(f"{sender.name} whispers to {recipient.name}: {text}", (sender.id, recipient.id))


COMMANDS = (
    CommandDefinition(
        "say",
        "TEXT",
        "Write to everyone at the table",
        send_message,
        ("text...",),
        topic="chat",
        allows_players=True,
        is_irreversible=True,
        yields_prefix=True,
        is_rate_limited=True,
    ),
    CommandDefinition(
        "whisper",
        "[to=SEAT] TEXT",
        "Write to the GM alone; with to=, also to that seat",
        send_whisper,
        ("text...",),
        (("seat", r'to=("[^"]*"|“[^”]*”|\S+)'),),
        topic="chat",
        allows_players=True,
        is_irreversible=True,
        is_rate_limited=True,
    ),
)
