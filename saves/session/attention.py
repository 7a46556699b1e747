"""What needs one seat's attention: its turn, prompts, requests, unread chat and newly shared pages."""

from collections import deque
from collections.abc import Hashable
from typing import Literal, NamedTuple

from tableside.rules.engine.entities import JournalPage, Request
from tableside.rules.errors import RuleError
from tableside.rules.text import format_list
from tableside.rules.views.log_formatter import format_entry
from tableside.saves.session.campaign_session import Session
from tableside.saves.session.pending_actions import PendingActionTracker
from tableside.saves.session.screen_position import ScreenPosition
from tableside.saves.storage.database import DatabaseBusyError

MAX_CHAT_HISTORY = 200
_CHAT_SCAN_LENGTH = 10_000
"""How many of the latest log entries are searched for chat when a campaign is opened."""


class ChatMessage(NamedTuple):
    number: int
    time: int
    text: str
    is_own: bool
    is_whisper: bool
    is_addressed: bool
    """Whether it is a whisper to this seat. The GM also reads the whispers between other seats."""


class Alert(NamedTuple):
    key: Hashable
    """Stays the same while the cause lasts, so that the bell rings once."""
    kind: Literal["question", "request", "whisper", "page", "turn"]
    text: str
    request: Request | None = None


class AttentionTracker:
    def __init__(self, session: Session, pending_actions: PendingActionTracker, position: ScreenPosition) -> None:
        self._session, self._pending_actions, self._position = session, pending_actions, position
        self._reload_count, self._version = session.reload_count, max(0, session.view.version - _CHAT_SCAN_LENGTH)
        self.messages: deque[ChatMessage] = deque(maxlen=MAX_CHAT_HISTORY)
        self.is_stale = False
        """Whether the last read of the chat failed because the file was locked."""

    def _load_messages(self) -> None:
        session, position = self._session, self._position
        seat, version = session.seat, session.view.version
        if session.reload_count != self._reload_count:
            self._reload_count, self._version = session.reload_count, max(0, version - _CHAT_SCAN_LENGTH)
            self.messages.clear()
        position.read_number = min(position.read_number, version)  # a reload may shorten the log
        if version == self._version:
            return
        for entry in session.repository.read_topic_entries("chat", self._version, version):
            if text := format_entry(entry, seat):
                audience, is_own = entry.parts[0].audience, entry.seat_id == seat.id
                is_addressed = bool(audience and not is_own and audience[-1] in self._pending_actions.own_seat_ids)
                message = ChatMessage(entry.number, entry.time, text, is_own, audience is not None, is_addressed)
                self.messages.append(message)
        self._version = version

    def list_unread(self) -> list[ChatMessage]:
        self.is_stale = False
        try:
            self._load_messages()
        except RuleError as error:
            self.is_stale = isinstance(error, DatabaseBusyError)
        return [each for each in self.messages if each.number > self._position.read_number and not each.is_own]

    def mark_chat_read(self) -> None:
        if unread := self.list_unread():
            self._position.read_number = unread[-1].number

    def list_unseen_pages(self) -> list[JournalPage]:
        """Return the pages shared with this seat since `mark_pages_seen`, the latest first."""
        view, seen_ids = self._session.view, set(self._position.seen_page_ids)
        pages = () if view.seat.is_gm else view.table.pages
        unseen_pages = [page for page in pages if not view.seat.can_edit(page) and page.id not in seen_ids]
        return sorted(unseen_pages, key=lambda page: page.share_numbers[:1], reverse=True)

    def mark_pages_seen(self) -> None:
        self._position.seen_page_ids += [page.id for page in self.list_unseen_pages()]

    def list_alerts(self) -> list[Alert]:
        """Return the most urgent first."""
        view, seat = self._session.view, self._session.seat
        alerts = [
            Alert(action.ticket, "question", "A question waits for you.")
            for action in self._pending_actions.list_incoming_actions()
        ]
        for request in view.table.requests:
            if (request.kind == "roll") != seat.is_gm:
                name = "The GM" if request.kind == "roll" else view.get_seat_name(request.seat_id)
                alerts.append(Alert(request.id, "request", f"{name} asks: {request.summary}", request))
        alerts += [
            Alert(each.number, "whisper", each.text) for each in reversed(self.list_unread()) if each.is_addressed
        ]
        alerts += [
            Alert(("page", each.id), "page", f"Shared with you: {each.title}") for each in self.list_unseen_pages()
        ]
        player = view.table.find_player(view.active_id)
        if view.active_id and (player.id == seat.id if player else seat.is_gm):
            alerts.append(Alert((view.round, view.active_id), "turn", f"Your turn: {view.get_name(view.active_id)}"))
        return alerts

    def find_request(self) -> Request | None:
        """Return the request that the seat's key answers: the one that is displayed."""
        return next((alert.request for alert in self.list_alerts()), None)

    def describe_awaited_seats(self) -> str:
        """Return the players whom the GM waits for, and why: "Ana (turn) and Sam (roll)"."""
        view = self._session.view
        if not view.seat.is_gm:
            return ""
        causes = {view.active_id: "turn"}
        causes |= {request.character_id: "roll" for request in view.table.requests if request.kind == "roll"}
        reasons = {player.id: reason for id, reason in causes.items() if (player := view.table.find_player(id))}
        for pending in self._pending_actions.actions:
            if awaited_ids := {*pending.respondents.values()} - {pending.action.seat_id}:
                reasons.pop(pending.action.seat_id, None)
                reasons |= dict.fromkeys(sorted(awaited_ids - self._pending_actions.own_seat_ids), "question")
        return format_list([f"{view.get_seat_name(seat_id)} ({reason})" for seat_id, reason in reasons.items()], "and")
