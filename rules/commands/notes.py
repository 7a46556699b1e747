"""Commands that write notes in the log, and correct them."""

from functools import partial

from tableside.rules.engine.command import CommandDefinition
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.default_seats import GM
from tableside.rules.engine.entities import AMENDMENTS, SEATS, Amendment
from tableside.rules.engine.log_entry import MAX_ENTRY_NUMBER, LogEntry, RedactedText
from tableside.rules.errors import RuleError
from tableside.rules.text import parse_integer
from tableside.rules.views.log_formatter import format_entry


def add_note(context: AnyContext, is_secret: bool = False) -> None:
    with context.prompter.open_form("note", "Secret note" if is_secret else "Note") as form:
        text = form.read_text("text", "Note", required=True)
    seat = context.seat
    with context.log.restrict_audience((seat.id,) if is_secret else None):
        context.log.add_announcement(text if seat.id == GM.id else f"{seat.name}: {text}")


def _require_own_note(context: AnyContext, note: LogEntry | None, number: int | None) -> LogEntry:
    """A player gets one error for every other entry, so that it discloses nothing."""
    if note and (context.seat.is_gm or note.seat_id == context.seat.id):
        return note
    if number is None:
        raise RuleError("You have written no note.", "Write one with “note”.", code="not_a_note")
    cause = f"Entry {number} is not a note, or is undone." if context.seat.is_gm else "That is not a note of yours."
    raise RuleError(cause, "Choose the note on the Log page, and press e.", code="not_a_note")


def _get_author_prefix(context: AnyContext, note: LogEntry) -> str:
    if note.seat_id == GM.id:
        return ""
    text, author = format_entry(note, GM), context.campaign.get_entity(SEATS, note.seat_id)
    return f"{author.name if author and text.startswith(f'{author.name}: ') else text.partition(': ')[0]}: "


def amend_note(context: AnyContext) -> None:
    """Store the corrected text, which readers of the log show in place of the note's own."""
    arguments, number_text = context.command.arguments, context.prompter.take_argument("entry")
    if number_text is None and "text" in arguments:
        raise RuleError("The note's number is missing.", context.prompter.format_usage(), code="invalid_argument")
    number = None if number_text is None else parse_integer(number_text, "An entry's number", 1, MAX_ENTRY_NUMBER)
    if context.find_note is None:
        context.prompter.take_argument("text")
        return
    note = _require_own_note(context, context.find_note(number, context.seat.id), number)
    amendment, prefix = context.campaign.get_entity(AMENDMENTS, str(note.number)), _get_author_prefix(context, note)
    current_text = (amendment.text if amendment else format_entry(note, GM)).removeprefix(prefix)
    with context.prompter.open_form("amend", "Correct a note") as form:
        form.is_never_skipped = "text" not in arguments
        text = form.read_text("text", "Note", current_text, required=True)
    if text == current_text:
        raise RuleError("The note already says that.", "Type its new text.", code="unchanged_note")
    context.campaign.put_entity(AMENDMENTS, str(note.number), Amendment(prefix + text))
    with context.log.restrict_audience(note.parts[0].audience):
        context.log.add_announcement(RedactedText(f"Note {note.number} is corrected.", "A note is corrected."))


COMMANDS = (
    CommandDefinition(
        "note", "TEXT", "Write in the log", add_note, ("text...",), key="N", topic="note", allows_players=True
    ),
    CommandDefinition(
        "secret note",
        "TEXT",
        "Write in the log, for your own eyes and the GM's",
        partial(add_note, is_secret=True),
        ("text...",),
        topic="note",
        allows_players=True,
    ),
    CommandDefinition(
        "amend",
        "[ENTRY TEXT]",
        "Correct a note in the log; without ENTRY, your last",
        amend_note,
        ("text...",),
        (("entry", r"(?:entry=|#)?(\d+):?(?!\S)"),),
        topic="note",
        allows_players=True,
        yields_prefix=True,
    ),
)
