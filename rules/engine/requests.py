"""Requests between seats: a player's gain that awaits the GM, and a roll that awaits a player."""

from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.entities import CHARACTERS, REQUESTS, SEATS, Character, Request, RequestKind, Seat
from tableside.rules.errors import RuleError

MAX_OPEN_REQUESTS = 20
"""Per player."""
REQUEST_INFIX = " asks the GM: "


def list_requests(campaign: AnyCampaignState, seat: Seat) -> list[Request]:
    """Return the requests that `seat` may read, oldest first. One whose seat or character is gone is omitted."""

    def is_listed(request: Request) -> bool:
        character = campaign.get_entity(CHARACTERS, request.character_id)
        if request.kind == "roll":
            return character is not None and seat.can_control(character) and campaign.is_visible(character, seat)
        is_valid = campaign.get_entity(SEATS, request.seat_id) and (character or not request.character_id)
        return bool(is_valid) and (seat.is_gm or seat.id == request.seat_id)

    return sorted(filter(is_listed, campaign.get_entities(REQUESTS).values()), key=lambda request: int(request.id))


def filter_by_id_argument(context: AnyContext, requests: list[Request]) -> list[Request]:
    """Keep only the request named by the argument `id`, if there is one. The app passes the one on display."""
    if "id" not in context.command.arguments:
        return requests
    request_id = context.prompter.take_argument("id")
    return [request for request in requests if request.id == request_id]


def needs_approval(context: AnyContext) -> bool:
    return not context.seat.is_gm and context.campaign.config.requires_approval


def submit_request(
    context: AnyContext,
    kind: RequestKind,
    summary: str,
    character_id: str = "",
    amount: int = 0,
    detail: str = "",
    **values: str,
) -> None:
    campaign, seat = context.campaign, context.seat
    if sum(each.kind != "roll" for each in list_requests(campaign, seat)) >= MAX_OPEN_REQUESTS:
        cause = f"{MAX_OPEN_REQUESTS} of your requests already wait for the GM."
        raise RuleError(cause, "Withdraw one with “deny”.", code="too_many_requests")
    request = Request(campaign.generate_id(), kind, seat.id, summary, character_id, amount, detail, values)
    campaign.put_entity(REQUESTS, request.id, request)
    context.log.add_text(f"{seat.name}{REQUEST_INFIX}{summary}.", (seat.id,))


def defer_gain(context: AnyContext, character: Character, kind: RequestKind, amount: int, detail: str = "") -> bool:
    """Store a request and return True if the gain needs the GM's approval. Otherwise the caller applies it.

    `detail` is the item's name, or the kind of healing.
    """
    if not needs_approval(context):
        return False
    # The amount comes first, so that a narrow screen never truncates it.
    description = {
        "item": f"× {detail}",
        "money": "in money",
        "healing": f"of healing ({detail})",
        "experience": context.game.award_label,
    }[kind]
    summary = f"{amount:,} {description} for {context.seat.get_display_name(character)}"
    submit_request(context, kind, summary, character.id, amount, detail)
    return True
