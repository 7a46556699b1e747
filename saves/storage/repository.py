"""Typed queries on a campaign file. The caller opens any transaction."""

from collections.abc import Iterator, Sequence
from typing import Literal

import msgspec

from tableside.rules.engine import entities
from tableside.rules.engine.campaign_state import AnyCampaignState, CampaignState, EntityStores
from tableside.rules.engine.command import Action
from tableside.rules.engine.entities import EntityChange
from tableside.rules.engine.log_entry import MAX_ENTRY_NUMBER, LogEntry
from tableside.rules.games import load_game
from tableside.rules.serialization import Stored
from tableside.saves.storage import change_records
from tableside.saves.storage.atomic_write import SaveError
from tableside.saves.storage.codec import EntityCodec, build_search_text, decode_json, encode_json
from tableside.saves.storage.database import CampaignFile
from tableside.saves.storage.schema import FORMAT_VERSION, create_token
lazy from tableside.saves.storage.migration import migrate_row

type EntryStatus = Literal["done", "undone", "dropped", "fixed"]
"""A "dropped" entry can no longer be redone, and a "fixed" entry can never be undone."""


class PendingAction(Stored, frozen=True):
    """An action that awaits an answer, stored with the dice rolled so far."""

    action: Action
    respondents: dict[str, str] = msgspec.field(name="asked")
    """The id of the seat that must answer, by form or roll key."""


class CampaignRepository:
    def __init__(self, file: CampaignFile) -> None:
        self._file = file

    # Entities

    def read_game_key(self) -> str:
        return str(self._file.fetch_value("SELECT game FROM campaign"))

    def read_config(self) -> entities.CampaignConfig:
        body = self._file.fetch_value("SELECT body FROM objects WHERE kind = ?", entities.CONFIG.name)
        return decode_json(body, entities.CampaignConfig)

    def insert_config(self, config: entities.CampaignConfig) -> None:
        self._file.execute(
            "INSERT INTO objects VALUES (?, ?, ?)", entities.CONFIG.name, entities.SINGLETON_ID, encode_json(config)
        )

    def load_state(self) -> AnyCampaignState:
        """Return the current entities. Those of an older format are converted without modifying the file."""
        game, format_version = load_game(self.read_game_key()), self._file.get_format_version()
        codec = EntityCodec(game)
        stores: EntityStores = {}
        for type_name, id, body in self._file.execute("SELECT kind, id, body FROM objects"):
            if format_version < FORMAT_VERSION:
                row = {"kind": type_name, "id": id, "body": decode_json(body, object)}
                body = encode_json(migrate_row(game.key, format_version, "objects", row)["body"])
            stores.setdefault(type_name, {})[id] = codec.decode_entity(type_name, body)
        campaign: AnyCampaignState = CampaignState(game, stores, self.read_last_entry_number())
        if inconsistency := campaign.find_inconsistency():
            cause = f"The campaign is damaged, and was left as it is. {inconsistency}"
            raise SaveError(cause, "Use a backup.", code="damaged_campaign")
        return campaign

    def read_changes_since(self, campaign: AnyCampaignState) -> list[EntityChange]:
        return change_records.read_changes_since(self._file, EntityCodec(campaign.game), campaign.version)

    def read_entry_changes(self, campaign: AnyCampaignState, entry_number: int) -> list[EntityChange]:
        return change_records.read_changes(self._file, EntityCodec(campaign.game), entry_number)

    # Log entries

    def read_last_entry_number(self) -> int:
        return self._file.fetch_value("SELECT max(number) FROM log") or 0

    def find_entry_token(self, entry_number: int) -> int | None:
        token: int | None = self._file.fetch_value("SELECT token FROM log WHERE number = ?", entry_number)
        return token

    def append_entry(self, entry: LogEntry, changes: Sequence[EntityChange], status: EntryStatus) -> None:
        """Insert `entry`, and apply `changes` to the stored entities."""
        self._file.execute(
            "INSERT INTO log VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            *(entry.number, entry.seat_id, entry.topic, status, build_search_text(entry)),
            *(encode_json(entry), change_records.write_changes(self._file, changes), create_token()),
        )

    def _find_entry(self, condition: str, parameter: object) -> LogEntry | None:
        body = self._file.fetch_value(f"SELECT body FROM log WHERE {condition} LIMIT 1", parameter)
        return None if body is None else decode_json(body, LogEntry)

    def find_done_entry(self, entry_number: int) -> LogEntry | None:
        return self._find_entry("standing = 'done' AND number = ?", entry_number)

    def find_last_done_entry(self, seat_id: str) -> LogEntry | None:
        return self._find_entry("standing = 'done' AND seat = ? ORDER BY number DESC", seat_id)

    def find_first_undone_entry(self, seat_id: str) -> LogEntry | None:
        return self._find_entry("standing = 'undone' AND seat = ? ORDER BY number", seat_id)

    def find_note(self, entry_number: int | None, seat_id: str) -> LogEntry | None:
        """Return the note `entry_number` unless it is undone, or without a number the last one by `seat_id`."""
        rows = self._file.execute(
            "SELECT body FROM log WHERE topic = 'note' AND standing IN ('done', 'fixed') AND number BETWEEN ? AND ? "
            "ORDER BY number DESC",
            entry_number or 1,
            entry_number or MAX_ENTRY_NUMBER,
        )
        entries = (decode_json(body, LogEntry) for (body,) in rows)
        return next((each for each in entries if each.is_note and (entry_number or each.seat_id == seat_id)), None)

    def read_topic_entries(self, topic: str, after_number: int, last_number: int) -> Iterator[LogEntry]:
        query = "SELECT body FROM log WHERE number > ? AND number <= ? AND topic = ? ORDER BY number"
        return (decode_json(body, LogEntry) for (body,) in self._file.execute(query, after_number, last_number, topic))

    def count_entries(self, seat_id: str, command_name: str, after_number: int, times: range) -> int:
        query = (
            "SELECT count(*) FROM log WHERE number > ? AND json_extract(body, '$.seat') = ? "
            "AND json_extract(body, '$.verb') = ? AND json_extract(body, '$.time') BETWEEN ? AND ?"
        )
        return int(self._file.fetch_value(query, after_number, seat_id, command_name, times[0], times[-1]))

    def read_amendments(self) -> dict[str, str]:
        """Return the corrected texts of notes, by entry number."""
        rows = self._file.execute("SELECT id, body FROM objects WHERE kind = ?", entities.AMENDMENTS.name)
        return {id: decode_json(body, entities.Amendment).text for id, body in rows}

    def read_done_entries_after(self, entry_number: int) -> Iterator[LogEntry]:
        rows = self._file.execute("SELECT body FROM log WHERE standing = 'done' AND number > ?", entry_number)
        return (decode_json(body, LogEntry) for (body,) in rows)

    def set_entry_status(self, entry_number: int, status: EntryStatus, seat_id: str) -> None:
        """Set `status`, and move the entry to the undo history of `seat_id`."""
        self._file.execute("UPDATE log SET standing = ?, seat = ? WHERE number = ?", status, seat_id, entry_number)

    def clear_redo_history(self, seat_id: str) -> None:
        self._file.execute("UPDATE log SET standing = 'dropped' WHERE standing = 'undone' AND seat = ?", seat_id)

    def clear_undo_history(self) -> None:
        self._file.execute("UPDATE log SET standing = 'fixed'")

    # Pending actions

    def find_pending_action(self, seat_id: str) -> PendingAction | None:
        body = self._file.fetch_value("SELECT body FROM actions WHERE seat = ?", seat_id)
        return decode_json(body, PendingAction) if body else None

    def list_pending_actions(self, first_seat_id: str) -> list[PendingAction]:
        rows = self._file.execute("SELECT body FROM actions ORDER BY seat != ?, seat", first_seat_id)
        return [decode_json(body, PendingAction) for (body,) in rows]

    def save_pending_action(self, pending: PendingAction) -> None:
        self._file.execute("REPLACE INTO actions VALUES (?, ?)", pending.action.seat_id, encode_json(pending))

    def delete_pending_action(self, seat_id: str) -> None:
        self._file.execute("DELETE FROM actions WHERE seat = ?", seat_id)

    # Screen states

    def read_screen_state(self, seat_id: str) -> str:
        return self._file.fetch_value("SELECT body FROM places WHERE seat = ?", seat_id) or ""

    def save_screen_state(self, seat_id: str, screen_state: str) -> None:
        self._file.execute("REPLACE INTO places VALUES (?, ?)", seat_id, screen_state)
