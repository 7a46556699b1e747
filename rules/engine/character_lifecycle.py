"""Creating, numbering and deleting characters."""

import re
from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from tableside.rules.engine import entities, wallet
from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.default_seats import GM
from tableside.rules.engine.entities import CHARACTERS, Character, Seat
from tableside.rules.engine.handles import allocate_handle
from tableside.rules.errors import RuleError
from tableside.rules.serialization import replace
from tableside.rules.sheet.model import Sheet
from tableside.rules.text import normalize_name, parse_name
lazy from tableside.rules.engine import placement

MAX_CHARACTERS = 1000


def create_character(
    context: AnyContext, template: Character, sheet: Sheet, *, keep_visibility: bool = False
) -> Character:
    """Add `template` with a new id and handle.

    A character outside the party is hidden and concealed, unless the caller sets `keep_visibility`.
    """
    name = template.name
    if template.side != "party" and not keep_visibility:
        template = replace(template, is_hidden=True, is_concealed=True)
    if len(context.campaign.get_entities(CHARACTERS)) >= MAX_CHARACTERS:
        raise RuleError(f"A campaign holds at most {MAX_CHARACTERS:,} characters. Delete some.")
    for namesake in context.campaign.list_characters():
        if not namesake.handle and normalize_name(namesake.name) == normalize_name(name):
            context.campaign.put_character(replace(namesake, handle=generate_handle(context.campaign, name)))
    character = replace(template, id=context.campaign.generate_id(), handle=generate_handle(context.campaign, name))
    for text in filter(None, (name, character.alias)):
        parse_name(text)  # an export with an invalid name could not be imported
    context.campaign.put_character(character)
    context.campaign.put_entity(entities.SHEETS, character.id, sheet)
    if context.campaign.battle_map and character.is_hero and not context.campaign.fight.round:
        placement.place_joining_characters(context, [character])
    return character


def delete_character(context: AnyContext, character: Character) -> None:
    """Delete `character`, who is not in the fight, with their sheet, state, effects and belongings."""
    for effect in context.campaign.list_effects(character):
        context.campaign.put_entity(entities.EFFECTS, effect.id, None)
    delete_entered_data(context, character)
    entity_types: tuple[entities.EntityType[Any], ...] = (CHARACTERS, entities.SHEETS, entities.STATES, entities.TOKENS)
    for entity_type in entity_types:
        context.campaign.put_entity(entity_type, character.id, None)


def delete_entered_data(context: AnyContext, character: Character) -> None:
    """Delete the belongings, memo and macros of `character`."""
    for macro_id, macro in list(context.campaign.get_entities(entities.MACROS).items()):
        if macro.owner_id == character.id:
            context.campaign.put_entity(entities.MACROS, macro_id, None)
    context.campaign.put_entity(entities.BELONGINGS, character.id, None)


def list_macros(campaign: AnyCampaignState, character: Character) -> list[entities.Macro]:
    return [macro for macro in campaign.get_entities(entities.MACROS).values() if macro.owner_id == character.id]


def get_retention_reason(campaign: AnyCampaignState, character: Character) -> str:
    """Return what the GM entered for `character` that deleting it would lose, or ""."""
    belongings = campaign.get_entity(entities.BELONGINGS, character.id) or entities.Belongings()
    if belongings.items or wallet.has_money(campaign, character):
        return "what it carries"
    if belongings.memo:
        return "its memo"
    return "its macros" if list_macros(campaign, character) else ""


def release_temporary_character(context: AnyContext, character: Character, is_retained: bool = False) -> None:
    """Delete a temporary character that left the fight, unless it `is_retained` or has entered data."""
    reason = get_retention_reason(context.campaign, character)
    if not (is_retained or reason):
        delete_character(context, character)
        return
    unseen = context.campaign.is_secret(character)
    context.campaign.put_character(replace(character, is_temporary=False, is_hidden=unseen))
    explanation = "with the party" if is_retained else f"in the campaign for {reason}"
    context.log.add_gm_message(f"{character.name} stays {explanation}, until deleted.")


def generate_handle(campaign: AnyCampaignState, name: str) -> str:
    """Return a free handle for `name`, such as "b2" for Bandit 2, or "" if a prefix of `name` selects it."""
    others = campaign.get_entities(CHARACTERS).values()
    names = {normalize_name(character.name) for character in others}
    return allocate_handle(name, normalize_name(name) in names, names | {character.handle for character in others})


def strip_number(name: str) -> str:
    return re.sub(r" [0-9]+$", "", name)


def generate_numbered_names(campaign: AnyCampaignState, name: str, count: int, seat: Seat = GM) -> list[str]:
    """Return `count` unused names. A single free `name` is kept; otherwise numbers continue from the highest in use."""
    pattern = re.escape(normalize_name(name))
    visible = [
        character for character in campaign.get_entities(CHARACTERS).values() if campaign.is_visible(character, seat)
    ]
    # A secret permanent character is never renumbered, so it counts as 0: a gap at 1 would disclose it.
    numbers = [
        int(name_match[1] or (0 if campaign.is_secret(character) and not character.is_temporary else 1))
        for character in visible
        for other_name in (seat.get_display_name(character), character.alias)
        if (name_match := re.fullmatch(rf"{pattern}(?: ([0-9]{{1,6}}))?", normalize_name(other_name)))
    ]
    if count == 1 and not numbers:
        return [name]
    first = max(numbers, default=0) + 1
    return [f"{name} {number}" for number in range(first, first + count)]


def renumber_revealed(context: AnyContext, newcomers: Sequence[Character], unlogged: Sequence[Character] = ()) -> None:
    """Give `newcomers` the lowest numbers of their name, since a gap would disclose the hidden characters."""
    revealed_ids = [character.id for character in newcomers if character.is_temporary and not character.is_hidden]
    unseen_ids = [
        character.id
        for character in context.campaign.list_characters()
        if character.is_temporary
        and context.campaign.is_secret(character)
        and (character.is_unseen or not character.is_hidden)
    ]
    if not (revealed_ids and unseen_ids):
        return
    before = [context.campaign.get_character(macro_id) for macro_id in dict.fromkeys([*revealed_ids, *unseen_ids])]
    _reassign_numbers(context, before, "name", "handle")
    _reassign_numbers(context, [context.campaign.get_character(character.id) for character in before], "alias")
    for previous in sorted(before, key=lambda character: int(character.id)):
        if (new_name := context.campaign.get_character(previous.id).name) != previous.name and previous not in unlogged:
            context.log.add_gm_message(f"{previous.name} is now {new_name}, so that the players miss no number.")


def _reassign_numbers(context: AnyContext, characters: Sequence[Character], field: str, *linked_fields: str) -> None:
    """Within each base name, give hidden characters the highest numbers. `linked_fields` move with `field`."""
    get_name = attrgetter(field)
    groups: defaultdict[str, list[Character]] = defaultdict(list)
    for character in sorted(characters, key=lambda character: _parse_name_number(get_name(character))):
        groups[normalize_name(strip_number(get_name(character)))].append(character)
    for group in groups.values():
        if _parse_name_number(get_name(group[-1])) - _parse_name_number(get_name(group[0])) != len(group) - 1:
            continue  # not consecutive, so typed by the user: Agent 7 and Agent 47
        recipients = sorted(group, key=lambda character: (context.campaign.is_secret(character), character.is_hidden))
        for character, source in zip(recipients, group, strict=True):
            taken = {each: getattr(source, each) for each in (field, *linked_fields)}
            context.campaign.put_character(replace(character, **taken))


def _parse_name_number(name: str) -> int:
    return int(name.removeprefix(strip_number(name)) or 1)
