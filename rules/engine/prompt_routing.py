"""Which seat answers a prompt, and what it may read of it."""

import re

from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.command import Action
from tableside.rules.engine.default_seats import GM
from tableside.rules.engine.effect_secrecy import redact_modifiers
from tableside.rules.engine.entities import BELONGINGS, CHARACTERS, SEATS, Character, Seat
from tableside.rules.engine.prompts import DicePrompt, DiceRequest, FormPrompt, Prompt
from tableside.rules.errors import RuleError
from tableside.rules.serialization import replace


def _get_player_seat_id(campaign: AnyCampaignState, character: Character) -> str:
    seat = campaign.get_entity(SEATS, character.owner_id or "")
    return seat.id if seat and seat.role == "player" else GM.id


def assign_respondents(campaign: AnyCampaignState, actor: Seat, prompt: Prompt) -> dict[str, str]:
    """Map the key of each pending form or roll to the id of the seat to ask. A GM may answer for any seat."""
    if isinstance(prompt, DicePrompt):
        respondents = {
            request.key: _get_player_seat_id(campaign, request.roll.character) if request.roll.character else actor.id
            for request in prompt.requests
        }
        private = ("blind", "secret") if actor.is_gm else ("blind",)
        return respondents | {request.key: GM.id for request in prompt.requests if request.roll.secrecy in private}
    character = prompt.character
    is_own = character is None or (actor.can_control(character) and not prompt.is_routine)
    return {prompt.key: actor.id if is_own or character is None else _get_player_seat_id(campaign, character)}


def require_own_answers(seat: Seat, before: Action, after: Action, respondents: dict[str, str]) -> None:
    """Raise `RuleError` if a player's `seat` changed anything but the answers assigned to it."""
    if seat.is_gm:
        return
    fields = [key for key, value in after.answers.items() if before.answers.get(key) != value]
    forms = {key.rpartition(".")[0] for key in fields}
    forms |= set(after.standing_order_forms) - set(before.standing_order_forms)
    rolls = {key for key, dice in after.dice.items() if before.dice.get(key) != dice}
    changed_keys = forms | rolls | (set(after.confirmed_forms) - set(before.confirmed_forms))
    if after.command != before.command or any(respondents.get(key) != seat.id for key in changed_keys):
        raise RuleError("That question is not yours to answer.")


def filter_prompt(campaign: AnyCampaignState, seat: Seat, prompt: Prompt, respondents: dict[str, str]) -> Prompt | None:
    """Return the part of `prompt` that `seat` may answer, with secret names redacted."""
    if seat.is_gm:
        return prompt
    if isinstance(prompt, DicePrompt):
        requests = [
            _redact_request(campaign, request) for request in prompt.requests if respondents[request.key] == seat.id
        ]
        return DicePrompt(requests) if requests else None
    if respondents[prompt.key] != seat.id:
        return None
    warnings = [redact_names(campaign, seat, warning) for warning in prompt.warnings]
    title = redact_names(campaign, seat, prompt.title)
    filtered: FormPrompt = replace(prompt, title=title, warnings=warnings)
    return filtered


def _redact_request(campaign: AnyCampaignState, request: DiceRequest) -> DiceRequest:
    roll = request.roll
    label = roll.label if roll.public_label is None else roll.public_label
    return replace(request, roll=replace(roll, label=label, modifiers=redact_modifiers(campaign, roll.modifiers)))


def _collect_own_text(campaign: AnyCampaignState, seat: Seat) -> str:
    """Return the item names, trait keys and choices of the characters that `seat` plays."""
    texts: list[str] = []
    for character in filter(seat.can_control, campaign.get_entities(CHARACTERS).values()):
        sheet, belongings = (campaign.get_sheet(character), campaign.get_entity(BELONGINGS, character.id))
        texts += [*sheet.ratings, *sheet.choices.values(), *(belongings.items if belongings else ())]
    return "\n".join(texts)


def redact_names(campaign: AnyCampaignState, seat: Seat, text: str) -> str:
    """Return `text` with each secret name replaced by what `seat` may read."""
    if seat.is_gm:
        return text
    everyone = campaign.get_entities(CHARACTERS).values()
    replacements = {
        character.name: character.name
        for character in everyone
        if not (campaign.is_secret(character) or character.alias)
    }
    secret_names = {
        character.name: "someone" if campaign.is_secret(character) else character.alias
        for character in everyone
        if character.name not in replacements
    }
    if not secret_names:
        return text
    # Redacting a name that the player wrote on their own character would confirm a guess.
    own_text = _collect_own_text(campaign, seat)
    for character in filter(campaign.is_secret, everyone):
        if character.name in own_text:
            secret_names.pop(character.name, None)
            replacements[character.name] = character.name
    replacements |= secret_names
    names = "|".join(map(re.escape, sorted(replacements, key=len, reverse=True)))
    # Quoted text was typed by the player, and redacting it would confirm a guess.
    return re.sub(
        rf"“[^”]*”|(?<!\w)(?:{names})(?!\w)", lambda name_match: replacements.get(name_match[0], name_match[0]), text
    )
