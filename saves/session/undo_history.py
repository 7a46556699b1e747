"""Selects the entry to undo or redo, and checks that no later entry depends on it."""

from collections.abc import Iterable

import msgspec

from tableside.rules.engine import entities
from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.entities import EntityChange, Seat
from tableside.rules.engine.log_entry import (
    FORCED_PREFIX,
    LogEntry,
    LogPart,
    MessagePart,
    RedactedText,
    RollPart,
    is_amount_roll,
)
from tableside.rules.errors import RuleError
from tableside.saves.storage.repository import CampaignRepository

_CHARACTER_TYPE_NAMES = {entity_type.name for entity_type in (entities.CHARACTERS, entities.SHEETS, entities.STATES)}


class Reversal(msgspec.Struct, frozen=True):
    entry: LogEntry
    changes: list[EntityChange]
    parts: list[LogPart]


def undo_entry(repository: CampaignRepository, campaign: AnyCampaignState, seat: Seat, number: int | None) -> Reversal:
    """Undo entry `number`, which only the GM may give, or else the last done entry of `seat`."""
    if number is not None and not seat.is_gm:
        raise RuleError("Only the GM can pick an action to undo.", "Ask them.", code="gm_only")
    entry = repository.find_last_done_entry(seat.id) if number is None else repository.find_done_entry(number)
    if entry is None:
        cause = f"Entry {number} does not exist, is already undone, or can never be undone."
        raise RuleError(cause if number else "There is nothing to undo.", code="nothing_to_undo")
    if not seat.is_gm and any(isinstance(part, RollPart) for part in entry.parts):
        raise RuleError("Its dice have been shown, so only the GM can undo it.", "Ask them.", code="dice_shown")
    inverse_changes = [
        EntityChange(change.type_name, change.id, change.after, change.before)
        for change in repository.read_entry_changes(campaign, entry.number)
    ]
    _require_no_conflict(repository, campaign, inverse_changes, entry.number, "undone")
    # Only the undoing seat can redo the entry, so a player cannot restore what the GM undid.
    repository.set_entry_status(entry.number, "undone", seat.id)
    return Reversal(entry, inverse_changes, [_build_reversal_message(entry, "Undone")])


def redo_entry(repository: CampaignRepository, campaign: AnyCampaignState, seat: Seat) -> Reversal:
    if (entry := repository.find_first_undone_entry(seat.id)) is None:
        raise RuleError("There is nothing to redo.", code="nothing_to_redo")
    changes = repository.read_entry_changes(campaign, entry.number)
    _require_no_conflict(repository, campaign, changes, entry.number, "redone")
    repository.set_entry_status(entry.number, "done", seat.id)
    return Reversal(entry, changes, [_build_reversal_message(entry, "Redone")])


def _require_no_conflict(
    repository: CampaignRepository, campaign: AnyCampaignState, changes: list[EntityChange], number: int, operation: str
) -> None:
    """Raise if an entry after `number` changed or read an entity in `changes`."""
    is_changed = any(campaign.stores[change.type_name].get(change.id) != change.before for change in changes)
    if is_changed or (changes and _has_dependents(campaign, changes, repository.read_done_entries_after(number))):
        raise RuleError(
            f"That cannot be {operation}: a later action has {'changed' if is_changed else 'used'} what it wrote.",
            "The GM can undo the later one first.",
            code="changed_later" if is_changed else "used_later",
        )


def _has_dependents(campaign: AnyCampaignState, changes: list[EntityChange], later_entries: Iterable[LogEntry]) -> bool:
    written_ids = {change.id for change in changes if change.type_name in _CHARACTER_TYPE_NAMES}
    # A house rule may have affected any later entry that involves a character.
    changes_rules = any(change.type_name == entities.RULE_OVERRIDES.name for change in changes)
    if any(changes_rules or id in written_ids for entry in later_entries for id in entry.character_ids):
        return True
    characters = campaign.with_changes(changes, campaign.version).get_entities(entities.CHARACTERS)
    return any(
        change.after is not None and id not in characters
        for change in changes
        for id in _list_required_character_ids(change)
    )


def _list_required_character_ids(change: EntityChange) -> list[str]:
    """Return the ids of the characters that `change.after` refers to."""
    entity = change.after
    if isinstance(entity, entities.Fight):
        return [slot.character_id for slot in entity.order]
    if isinstance(entity, entities.Effect):
        return [entity.target_id]
    return (
        [change.id]
        if change.type_name in (*_CHARACTER_TYPE_NAMES, entities.BELONGINGS.name, entities.TOKENS.name)
        else []
    )


def _is_forced_notice(part: LogPart) -> bool:
    segment = part.segments[0] if isinstance(part, MessagePart) and part.segments else ""
    return isinstance(segment, RedactedText) and segment.text.startswith(FORCED_PREFIX)


def _build_reversal_message(entry: LogEntry, operation: str) -> MessagePart:
    """Quote the first part of `entry`, to the audience of that part."""
    parts = (part for part in entry.parts if not (_is_forced_notice(part) or is_amount_roll(part)))
    first_part = next(parts, MessagePart((entry.command_name,), ()))
    if isinstance(first_part, RollPart):
        roller_segments = (" by ", first_part.roller_name) if first_part.roller_name else ()
        return MessagePart((f"{operation}: the {entry.command_name}", *roller_segments, "."), first_part.audience)
    segments = first_part.segments if isinstance(first_part, MessagePart) else (entry.command_name,)
    return MessagePart((f"{operation}: ", *segments), first_part.audience)
