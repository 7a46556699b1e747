"""One seat's cache of the unfinished actions that concern it."""

from tableside.rules.engine.command import Action
from tableside.rules.engine.default_seats import GM
from tableside.saves.session.campaign_session import PendingAction, Session, SuspendedAction
from tableside.saves.storage.database import DatabaseBusyError


class PendingActionTracker:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.actions: list[PendingAction] = []
        self.deferred_tickets: set[str] = set()
        """Tickets of the actions whose prompt must not open automatically."""
        self.is_stale = False
        """Whether the last `reload_actions` failed because the file was locked."""

    def reload_actions(self) -> None:
        try:
            self.actions, self.is_stale = self._session.list_pending_actions(), False
        except DatabaseBusyError:
            self.actions, self.is_stale = [], True

    def find_seat_action(self, seat_id: str) -> Action | None:
        """Return the unfinished action that `seat_id` started. A seat has at most one."""
        return next((pending.action for pending in self.actions if pending.action.seat_id == seat_id), None)

    @property
    def own_seat_ids(self) -> set[str]:
        """The seats that this one answers for: a remote GM also answers for the host's."""
        seat = self._session.seat
        return {seat.id, GM.id} if seat.is_gm else {seat.id}

    def list_incoming_actions(self) -> list[Action]:
        """Return the other seats' actions that await this seat's answer."""
        return [
            each.action
            for each in self.actions
            if each.action.seat_id != self._session.seat.id and self.own_seat_ids & {*each.respondents.values()}
        ]

    def find_incoming_action(self) -> Action | None:
        """Return the first incoming action that is not deferred."""
        return next((each for each in self.list_incoming_actions() if each.ticket not in self.deferred_tickets), None)

    def list_waiting_actions(self, active_prompt: SuspendedAction | None) -> list[Action]:
        """Return the actions that are deferred or await another seat, except that of `active_prompt`."""
        return [
            pending.action
            for pending in self.actions
            if set(pending.respondents.values()) != {pending.action.seat_id}
            or pending.action.ticket in self.deferred_tickets
            if not (active_prompt and active_prompt.action.seat_id == pending.action.seat_id)
        ]

    def list_rolled_actions(self) -> list[Action]:
        """Return the actions that have already rolled dice."""
        return [pending.action for pending in self.actions if pending.action.dice]
