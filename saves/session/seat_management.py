"""The GM's operations on seats, shared by the app and the command line."""

from collections.abc import Sequence

import msgspec

from tableside.rules.engine.command import Action, Command
from tableside.rules.engine.default_seats import GM
from tableside.rules.engine.entities import Seat
from tableside.rules.errors import RuleError
from tableside.rules.text import normalize_name, parse_name
from tableside.saves.session.campaign_session import Session
from tableside.saves.session.invitations import INVITATION_DAYS, AccessStore, ServerAddress
from tableside.saves.storage.database import IN_MEMORY


class Invitation(msgspec.Struct, frozen=True):
    seat: Seat
    address: ServerAddress
    code: str
    notes: Sequence[str]
    """Messages for the GM, not for the invited player."""


class SeatSummary(msgspec.Struct, frozen=True):
    seat: Seat
    status: str
    character_names: Sequence[str]


class SeatManager:
    def __init__(self, session: Session) -> None:
        self._session = session

    def _require_access_store(self) -> AccessStore:
        """Check for a GM seat here, because issuing a code is not a command and has no other permission check."""
        session, access_store = self._session, AccessStore(self._session.file)
        seat = (access_store.read_seats() | {GM.id: GM}).get(session.seat.id)
        if not (seat and seat.is_gm):
            raise RuleError("Only the GM can see or invite seats.", code="gm_only")
        if session.file.path == IN_MEMORY:
            raise RuleError(
                "Friends can join only a campaign that is kept in a file.", "Make one.", code="unsaved_campaign"
            )
        return access_store

    def _run_command(self, command_name: str, **answers: str) -> None:
        form_answers = {f"{command_name}.{key}": value for key, value in answers.items()}
        self._session.submit_action(
            Action(Command(command_name), self._session.seat.id, form_answers), is_interactive=False
        )

    def _find_seat(self, name: str) -> Seat | None:
        seats = self._require_access_store().read_seats().values()
        return next((seat for seat in seats if normalize_name(seat.name) == normalize_name(name)), None)

    def list_seats(self) -> list[SeatSummary]:
        characters = self._session.campaign.list_characters()
        return [
            SeatSummary(seat, status, [character.name for character in characters if character.owner_id == seat.id])
            for seat, status in self._require_access_store().list_seat_statuses()
        ]

    def find_server_address(self) -> ServerAddress | None:
        """Return None unless a server is running."""
        access_store = self._require_access_store()
        return access_store.read_address() if access_store.is_served() else None

    def describe_server_status(self) -> str:
        if address := self.find_server_address():
            return f"The table is open: {address.ssh_command}"
        return "The table is closed. Open it in the app with J and then s, or with: tableside serve FILE"

    def ensure_seat(self, name: str, role: str | None = None) -> Seat:
        """Return the seat `name`, creating it or updating its `role`. A new seat is a player's by default."""
        name = parse_name(name)
        existing = self._find_seat(name)
        if existing is None or role not in (None, existing.role):
            self._run_command("seat", name=name, role=role or "player")
        seat = self._find_seat(name)
        assert seat
        return seat

    def create_invitation(self, seat: Seat) -> Invitation:
        access_store = self._require_access_store()
        address = access_store.read_address()
        notes = [f"The code works once, within {INVITATION_DAYS} days, and is not shown again."]
        if not access_store.is_served():
            notes.append(self.describe_server_status())
        if address.is_local:
            notes.append(
                "That address works only on this computer. For friends, open the table to your network: "
                "in the app, w before s; or serve --host."
            )
        if address.fingerprint:
            notes.append(f"Their ssh will show {address.fingerprint}")
        return Invitation(seat, address, access_store.create_invitation_code(seat.id), notes)

    def assign_character(self, character_id: str, seat: Seat) -> None:
        self._run_command("assign", target=character_id, seat=seat.id)

    def revoke_seat(self, seat: Seat) -> None:
        self._run_command("revoke", seat=seat.id)
