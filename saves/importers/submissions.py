"""A character file that a player submits as text, and its import when the GM approves."""

import msgspec

from tableside.rules.engine.command import CommandDefinition
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.entities import Request
from tableside.rules.engine.requests import submit_request
from tableside.rules.errors import RuleError
from tableside.rules.serialization import replace
from tableside.rules.text import sanitize_lines
from tableside.saves.formats.character_file import parse_character_document, serialize_character
from tableside.saves.formats.document_reader import parse_document
from tableside.saves.importers import import_service
from tableside.saves.importers.import_service import ImportRequest

MAX_SUBMISSION_LENGTH = 50_000
_SOURCE_NAME = "The pasted character"


def _parse_submission(context: AnyContext, text: str) -> ImportRequest:
    data = parse_document(text, _SOURCE_NAME, is_json=text.lstrip().startswith("{"))
    document = replace(parse_character_document(data, _SOURCE_NAME), role="hero")
    return import_service.build_character_request(document, _SOURCE_NAME, context.campaign)


def build_submission(text: str) -> CommandDefinition:
    """Return the command that submits `text`. It checks only the format: other errors could disclose secret names."""

    def submit_character(context: AnyContext) -> None:
        if len(text) > MAX_SUBMISSION_LENGTH:
            cause = f"A pasted character has at most {MAX_SUBMISSION_LENGTH:,} characters."
            raise RuleError(cause, "Send the file to the GM instead.", code="text_too_long")
        # A terminal pastes each line break as a carriage return, and a chat message may have a code fence.
        lines = ["" if line.startswith("```") else line for line in sanitize_lines(text)]
        document = _parse_submission(context, "\n".join(lines)).character_file
        assert document
        detail = msgspec.json.encode(serialize_character(document)).decode()
        submit_request(context, "character", f"bring in the character {document.name}", detail=detail)

    return CommandDefinition(
        "submit", "", "", submit_character, topic="build", allows_players=True, is_rate_limited=True
    )


def import_submission(context: AnyContext, request: Request) -> None:
    """Import the character for the seat that submitted it. It replaces no rule, and no other seat's character."""
    import_request = _parse_submission(context, request.detail)
    assert import_request.character_file
    name = import_request.character_file.name
    namesakes = import_service.list_characters_named(context.campaign, name)
    if any(character.owner_id != request.seat_id for character in namesakes):
        seat_name = context.campaign.get_seat_name(request.seat_id)
        cause = f"{name} is already in the campaign, and is not played by {seat_name}."
        raise RuleError(cause, "Rename or assign that character first.", code="duplicate_character")
    import_service.apply_import(context, replace(import_request, allow_replace=True, keep_rules=True))
    (character,) = import_service.list_characters_named(context.campaign, name)
    context.campaign.put_character(replace(character, owner_id=request.seat_id))
    if not namesakes:  # a replacement lists its differences instead
        context.log.add_gm_message(import_service.describe_holdings(context.campaign, character))
