"""Commands that approve and deny requests."""

from tableside.rules.commands import characters, combat_actions, inventory, sheet_editing
from tableside.rules.engine.command import CommandDefinition
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.entities import CHARACTERS, CONFIG, REQUESTS, SINGLETON_ID, Request
from tableside.rules.engine.prompts import Option
from tableside.rules.engine.requests import filter_by_id_argument, list_requests
from tableside.rules.errors import RuleError
from tableside.rules.serialization import replace


def _take_requests(context: AnyContext, requests: list[Request], title: str) -> list[Request]:
    """Ask for some of `requests`, and delete them."""
    requests = filter_by_id_argument(context, requests)
    if not requests:
        raise RuleError("No request is waiting.", code="no_request")
    options = [
        Option(request.id, request.summary, context.campaign.get_seat_name(request.seat_id), str(number))
        for number, request in enumerate(requests, 1)
    ]
    with context.prompter.open_form(context.command.name, title) as form:
        form.add_option_group("all", [request.id for request in requests])
        ids = form.select_options("request", "Request", options, [requests[0].id], len(requests) > 1, min_count=1)
    context.campaign.put_entities(REQUESTS, dict.fromkeys(ids))
    return [request for request in requests if request.id in ids]


def _apply_request(context: AnyContext, request: Request) -> None:
    if request.kind == "character":
        if context.import_character:
            context.import_character(context, request)
        return
    if request.kind == "creation":
        characters.grant_creation(context, request)
        return
    character = context.campaign.get_character(request.character_id)
    match request.kind:
        case "item":
            inventory.change_quantity(context, character, request.detail, request.amount)
        case "money":
            inventory.add_money(context, character, request.amount)
        case "healing":
            combat_actions.heal_character(context, character, request.amount, request.detail)
        case "experience":
            context.game.award_experience(context, character, request.amount)
        case "trait":
            sheet_editing.grant_rating(context, character, request)
        case "design":
            context.game.grant_design(context, character, request)


def approve_requests(context: AnyContext) -> None:
    requests = [request for request in list_requests(context.campaign, context.seat) if request.kind != "roll"]
    for request in _take_requests(context, requests, "Approve"):
        _apply_request(context, request)


def deny_requests(context: AnyContext) -> None:
    seat = context.seat
    for request in _take_requests(context, list_requests(context.campaign, seat), "Deny or withdraw"):
        character = context.campaign.get_entity(CHARACTERS, request.character_id)
        owner_id = character.owner_id if character and not context.campaign.is_secret(character) else None
        reader_id = owner_id if request.kind == "roll" else request.seat_id
        text = f"{seat.name} {'withdraws' if request.seat_id == seat.id else 'declines'}: {request.summary}."
        context.log.add_text(text, (reader_id,) if reader_id else ())


def set_approvals(context: AnyContext) -> None:
    config = context.campaign.config
    with context.prompter.open_form("gains", "Players' own gains") as form:
        options = [Option("ask", "ask", "the GM approves each"), Option("free", "free", "they apply at once")]
        policy = form.select_option("policy", "Gains", options, "free" if config.requires_approval else "ask", True)
    context.campaign.put_entity(CONFIG, SINGLETON_ID, replace(config, requires_approval=policy == "ask"))
    context.log.add_announcement(f"Players' own gains {'wait for the GM' if policy == 'ask' else 'apply at once'}.")


COMMANDS = (
    CommandDefinition(
        "approve",
        "[N|all]",
        "Grant what a player has asked for",
        approve_requests,
        ("request+",),
        topic="table",
        yields_prefix=True,
    ),
    CommandDefinition(
        "deny",
        "[N|all]",
        "Decline a request, or withdraw your own",
        deny_requests,
        ("request+",),
        topic="table",
        allows_players=True,
        yields_prefix=True,
    ),
    CommandDefinition(
        "gains",
        "ask|free",
        "Whether players' own gains, such as money and experience, wait for approval",
        set_approvals,
        ("policy",),
        topic="table",
        yields_prefix=True,
    ),
)
