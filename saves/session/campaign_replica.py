"""One seat's copy of a campaign, synchronized with the file that other processes also write."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Self

import msgspec

from tableside.rules.engine import entities
from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.command import CommandDefinition
from tableside.rules.engine.default_seats import AUDIENCE, GM
from tableside.rules.engine.entities import EntityChange, Seat
from tableside.rules.engine.log_entry import LogEntry, LogPart, MessagePart
from tableside.rules.serialization import replace
from tableside.rules.views.seat_view import SeatView
from tableside.saves.storage.atomic_write import SaveError
from tableside.saves.storage.database import CampaignFile
from tableside.saves.storage.log_reader import LogReader
from tableside.saves.storage.repository import CampaignRepository, EntryStatus

RELOADED_MESSAGE = "Another program replaced the campaign file, so it was reloaded."
_REVOKED_SEAT_ID = "revoked"


class CampaignReplica:
    view: SeatView

    def __init__(self, file: CampaignFile, seat: Seat) -> None:
        self.file, self.seat = file, seat
        self.repository = CampaignRepository(file)
        self.is_revoked = False
        self.reload_count = 0
        """How many times the file was replaced by one whose log diverges from this session's."""
        with file.transaction(is_write=False):
            campaign = self.repository.load_state()
            self._token = self.repository.find_entry_token(campaign.version)
            self.screen_state = self._saved_screen_state = self.repository.read_screen_state(seat.id)
            """The seat's page and cursor position as JSON, saved with each change."""
            self._data_version = file.get_data_version()
        self._set_campaign(campaign)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.file.close()

    def _set_campaign(self, campaign: AnyCampaignState) -> None:
        self.campaign = campaign
        if self.seat.id not in (GM.id, AUDIENCE.id):
            seat = campaign.get_entity(entities.SEATS, self.seat.id)
            self.is_revoked = seat is None
            self.seat = seat or replace(self.seat, role="spectator")
        self.view = SeatView(campaign, self.seat, getattr(self, "view", None))

    def create_log_reader(self, topics: tuple[str, ...] = (), search_text: str = "") -> LogReader:
        return LogReader(self.file, self.seat, topics, search_text)

    # Changes by other processes

    def poll_changes(self) -> bool:
        """Load what other processes have written. Return whether the file changed."""
        if self.file.get_data_version() == self._data_version:
            return False
        with self.file.transaction(is_write=False):
            self._load_new_changes()
            self._data_version = self.file.get_data_version()
        return True

    def _load_new_changes(self) -> None:
        version = self.repository.read_last_entry_number()
        if self.repository.find_entry_token(self.campaign.version) != self._token:
            self._reload_campaign(self.repository.load_state())
        elif not self.campaign.version:
            self._load_from_empty_log()
        elif version > self.campaign.version:
            self._set_campaign(self.campaign.with_changes(self.repository.read_changes_since(self.campaign), version))
        self._token = self.repository.find_entry_token(version)

    def _load_from_empty_log(self) -> None:
        """Load the whole state, because an empty log has no token to identify the campaign by."""
        if self.file.get_data_version() != self._data_version:
            campaign = self.repository.load_state()
            if campaign.game is self.campaign.game:
                self._set_campaign(campaign)
            else:
                self._reload_campaign(campaign)

    def _reload_campaign(self, campaign: AnyCampaignState) -> None:
        if self.seat.id not in (GM.id, AUDIENCE.id):
            seat = campaign.get_entity(entities.SEATS, self.seat.id)
            if not (seat and seat.name == self.seat.name):  # a diverged copy reuses ids
                self.seat = replace(self.seat, id=_REVOKED_SEAT_ID)
        del self.view  # so that its caches are not inherited
        self._set_campaign(campaign)
        self.reload_count += 1

    @contextmanager
    def _begin_write(self) -> Iterator[None]:
        """Open a write transaction, after loading the changes of other processes."""
        with self.file.transaction(is_write=True):
            reload_count = self.reload_count
            self._load_new_changes()
            if self.reload_count != reload_count:
                raise SaveError(RELOADED_MESSAGE, "That action was not done. Check, and repeat it.", code="reloaded")
            yield
            token = self.repository.find_entry_token(self.repository.read_last_entry_number())
        self._token = token

    # Writing

    def _write_entry(
        self,
        definition: CommandDefinition,
        parts: Sequence[LogPart],
        changes: Sequence[EntityChange],
        status: EntryStatus,
        seat_id: str,
        target_entry: LogEntry | None = None,
        character_ids: tuple[str, ...] = (),
        highlights: tuple[MessagePart, ...] = (),
    ) -> tuple[LogEntry, AnyCampaignState]:
        campaign = self.campaign.with_changes(changes, self.campaign.version + 1)
        entry = LogEntry(
            campaign.version,
            int(time.time()),
            seat_id,
            definition.name,
            target_entry.topic if target_entry else definition.topic,
            campaign.fight.round or self.campaign.fight.round,
            tuple(parts),
            target_entry.number if target_entry else None,
            character_ids,
            highlights or msgspec.UNSET,
        )
        self.repository.append_entry(entry, changes, status)
        return entry, campaign

    @property
    def _has_unsaved_screen_state(self) -> bool:
        return self.screen_state != self._saved_screen_state and self.seat.id != AUDIENCE.id

    def _write_screen_state(self) -> None:
        if self._has_unsaved_screen_state:
            self.repository.save_screen_state(self.seat.id, self.screen_state)

    def save_screen_state(self) -> None:
        if self._has_unsaved_screen_state:
            with self.file.transaction(is_write=True):
                self._write_screen_state()
        self._saved_screen_state = self.screen_state
