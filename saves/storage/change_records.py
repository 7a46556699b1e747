"""The log's `changes` column, whose size is proportional to what an entry changed.

A record is `[kind, id, before, after]`, or `[kind, id, patch]` where the patch turns the value
after into the value before. Every write is logged, so the values at any entry are recovered by
applying patches backward from the `objects` table.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import msgspec

from tableside.rules.engine.entities import EntityChange
from tableside.saves.storage.atomic_write import SaveError
from tableside.saves.storage.codec import EntityCodec, decode_json, encode_json
from tableside.saves.storage.database import CampaignFile
from tableside.saves.storage.json_patch import apply_patch, create_patch

type ChangeRecord = list[Any]

_PAGE_SIZE = 256
_PATCH_RECORD_LENGTH = 3


def _read_entity_json(file: CampaignFile, type_name: str, id: str) -> str:
    return file.fetch_value("SELECT body FROM objects WHERE kind = ? AND id = ?", type_name, id) or "null"


def _create_record(type_name: str, id: str, before: Any, after: Any) -> ChangeRecord:
    if before is None or after is None:
        return [type_name, id, before, after]
    return [type_name, id, create_patch(after, before)]


def write_changes(file: CampaignFile, changes: Sequence[EntityChange]) -> str:
    """Update the `objects` table, and return the value of the `changes` column."""
    records = []
    for change in changes:
        key, body = (change.type_name, change.id), encode_json(change.after)
        # The stored JSON, which earlier patches apply to, may lack fields that have defaults.
        before = decode_json(_read_entity_json(file, *key), object)
        records.append(_create_record(*key, before, decode_json(body, object)))
        if change.after is None:
            file.execute("DELETE FROM objects WHERE kind = ? AND id = ?", *key)
        else:
            file.execute("REPLACE INTO objects VALUES (?, ?, ?)", *key, body)
    return encode_json(records)


class _EntityKey(msgspec.Struct, frozen=True, array_like=True):
    """The first two items of a record."""

    type_name: str
    id: str


def read_changes_since(file: CampaignFile, codec: EntityCodec, entry_number: int) -> list[EntityChange]:
    """Return the current value of each entity changed after `entry_number`. `before` is always None."""
    rows = file.execute("SELECT changes FROM log WHERE number > ? ORDER BY number", entry_number)
    return [
        EntityChange(type_name, id, None, codec.decode_entity(type_name, _read_entity_json(file, type_name, id)))
        for type_name, id in dict.fromkeys(key for (text,) in rows for key in _decode_keys(text))
    ]


def _decode_keys(changes_json: str) -> list[tuple[str, str]]:
    return [(key.type_name, key.id) for key in decode_json(changes_json, list[_EntityKey])]


class _Rewinder:
    """Reconstructs entity values by reverting change records from newest to oldest."""

    def __init__(self, file: CampaignFile) -> None:
        self._file = file
        self._values: dict[tuple[str, str], Any] = {}

    def get_value(self, type_name: str, id: str) -> Any:
        if (type_name, id) not in self._values:
            self._values[type_name, id] = decode_json(_read_entity_json(self._file, type_name, id), object)
        return self._values[type_name, id]

    def revert_record(self, record: ChangeRecord) -> None:
        try:
            type_name, id, value = record[:_PATCH_RECORD_LENGTH]
            if len(record) == _PATCH_RECORD_LENGTH:
                value = apply_patch(self.get_value(type_name, id), value)
            self._values[type_name, id] = value
        except (LookupError, TypeError, ValueError) as error:
            raise SaveError(
                f"The log has an invalid patch ({error!r}).", "Restore a backup.", code="invalid_patch"
            ) from None

    def expand_record(self, record: ChangeRecord) -> ChangeRecord:
        """Revert `record`, and return it with before and after as raw JSON."""
        key = record[:2]
        is_patch = len(record) == _PATCH_RECORD_LENGTH
        after = msgspec.Raw(encode_json(self.get_value(*key) if is_patch else record[-1]))
        self.revert_record(record)
        return [*key, msgspec.Raw(encode_json(self.get_value(*key))), after]

    def compact_record(self, record: ChangeRecord) -> ChangeRecord:
        """Revert the full `record`, and return it as a patch if its after value can be reconstructed."""
        type_name, id, _, after = record
        # In an export edited by hand, an object may differ from its last logged value.
        is_recoverable = encode_json(self.get_value(type_name, id)) == encode_json(after)
        self.revert_record(record)
        return _create_record(*record) if is_recoverable else record


def _read_records_backward(file: CampaignFile, first_number: int = 0) -> Iterator[tuple[int, list[ChangeRecord]]]:
    query = (
        "SELECT number, changes FROM log WHERE number BETWEEN ? AND ? AND changes != '[]' ORDER BY number DESC LIMIT ?"
    )
    last_number = file.fetch_value("SELECT max(number) FROM log")
    while rows := file.execute(query, first_number, last_number, _PAGE_SIZE):
        for entry_number, text in rows:
            yield entry_number, decode_json(text, list[list[Any]])
        last_number = rows[-1][0] - 1


def read_changes(file: CampaignFile, codec: EntityCodec, entry_number: int) -> list[EntityChange]:
    """Return the complete before and after values of `entry_number`."""
    text = file.fetch_value("SELECT changes FROM log WHERE number = ?", entry_number)
    keys, rewinder = set(_decode_keys(text)), _Rewinder(file)
    for _, later_records in _read_records_backward(file, entry_number + 1) if keys else ():
        for record in reversed(later_records):
            if tuple(record[:2]) in keys:
                rewinder.revert_record(record)
    records = [*map(rewinder.expand_record, reversed(decode_json(text, list[list[Any]])))]
    return [
        EntityChange(type_name, id, codec.decode_entity(type_name, before), codec.decode_entity(type_name, after))
        for type_name, id, before, after in reversed(records)
    ]


def expand_log(file: CampaignFile) -> None:
    """Rewrite every record with its before and after values."""
    _rewrite_log(file, _Rewinder(file).expand_record)


def compact_log(file: CampaignFile) -> None:
    """The inverse of `expand_log`."""
    _rewrite_log(file, _Rewinder(file).compact_record)


def _rewrite_log(file: CampaignFile, convert_record: Callable[[ChangeRecord], ChangeRecord]) -> None:
    for entry_number, records in _read_records_backward(file):
        converted = [*map(convert_record, reversed(records))][::-1]
        file.execute("UPDATE log SET changes = ? WHERE number = ?", encode_json(converted), entry_number)
