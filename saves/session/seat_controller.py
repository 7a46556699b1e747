"""The interactive logic of one seat, independent of any user interface.

Operations return an `Outcome` for the interface to display. `active_prompt` is always the prompt on display.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial

import msgspec

from tableside.rules.engine import executor
from tableside.rules.engine.command import Action, Command, CommandDefinition
from tableside.rules.engine.log_entry import LogEntry
from tableside.rules.engine.prompts import Option
from tableside.rules.errors import RuleError, RuleViolation
from tableside.rules.serialization import replace
from tableside.rules.views.log_formatter import FormattedLine, format_parts
from tableside.rules.views.seat_view import SeatView
from tableside.saves.session.attack_history import plan_repeat, record_attack
from tableside.saves.session.attention import AttentionTracker
from tableside.saves.session.campaign_session import AlreadyAnsweredError, Session, SuspendedAction
from tableside.saves.session.pending_actions import PendingActionTracker
from tableside.saves.session.screen_position import ScreenPosition
from tableside.saves.storage import backups
from tableside.saves.storage.codec import encode_json
from tableside.saves.storage.database import DatabaseBusyError

_MAX_HISTORY_LENGTH = 50
_LOCK_TIMEOUT_SECONDS = 0.015
"""Shorter than one frame; a longer wait is a series of `retry_operation` calls."""
_ROUTINE_RETRY_COUNT = 10
"""The retries within which another seat's ordinary commit ends."""


class ActionCompleted(msgspec.Struct, frozen=True):
    command_name: str
    lines: list[FormattedLine]
    has_created_character: bool
    awaits_approval: bool
    """Whether the command left a request for the GM, which no page displays."""


class ActionRejected(msgspec.Struct, frozen=True):
    error: RuleError
    is_forceable: bool
    closes_prompt: bool


class PromptClosed(msgspec.Struct, frozen=True):
    """The active prompt was cancelled, deferred, or answered at another seat."""


type Outcome = ActionCompleted | ActionRejected | SuspendedAction | PromptClosed | None
"""None means that there is nothing to display."""


class SeatController:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.is_remote, self.character_path = session.is_remote, session.character_path
        self.create_log_reader = session.create_log_reader
        self.pending_actions = PendingActionTracker(session)
        self.marked_ids: list[str] = []
        self.last_error: RuleError | None = None
        self.blocked_operation: Callable[[], Outcome] | None = None
        """The operation that found the file locked. `retry_operation` runs it again."""
        self._retry_count = 0
        self._forceable_action: Action | None = None
        try:
            self.position = msgspec.json.decode(session.screen_state, type=ScreenPosition)
        except ValueError:
            self.position = ScreenPosition()
        self.attention = AttentionTracker(session, self.pending_actions, self.position)
        session.file.set_timeout(_LOCK_TIMEOUT_SECONDS)

    # Access

    @property
    def view(self) -> SeatView:
        return self._session.view

    @property
    def is_revoked(self) -> bool:
        return self._session.is_revoked

    @property
    def has_file_access(self) -> bool:
        return self.view.seat.is_gm and not self.is_remote

    def require_gm_session(self) -> Session:
        """Return the session, whose campaign is unfiltered. Raise `RuleError` unless the seat is a GM's."""
        if not self.view.seat.is_gm:
            raise RuleError("Only the GM can do that.", "Ask the GM.", code="gm_only")
        return self._session

    def require_file_session(self) -> Session:
        """Like `require_gm_session`, but also reject a remote GM, who must not reach the host's files."""
        if self.is_remote:
            raise RuleError("A remote seat cannot use the host's files.", "Ask the host.", code="host_only")
        return self.require_gm_session()

    def render_character(self, character_id: str, render: Callable[[Session], Iterable[str]]) -> str:
        """Return an export of a character that this seat controls."""
        if not (self.view.has_character(character_id) and self.view.can_control(character_id)):
            raise RuleError("That character is not yours to play.", "Ask the GM.", code="not_controlled")
        return "".join(render(self._session))

    def get_focus_ids(self) -> tuple[str, ...]:
        """Return the ids of the marked characters, or else of the character under the cursor."""
        return tuple(filter(self.view.has_character, self.marked_ids or [self.position.character_id or ""]))

    def require_focus_control(self) -> None:
        """Raise `RuleError` unless this seat controls every selected character.

        A key that acts on the selection must not fall back to the seat's own character.
        """
        for character_id in self.get_focus_ids():
            if not self.view.can_control(character_id):
                name = self.view.get_name(character_id)
                raise RuleError(f"{name} is not yours to play.", "Ask the GM.", code="selection_not_controlled")

    # Submitting

    def build_action(self, command: Command, focus_ids: tuple[str, ...]) -> Action:
        return Action(replace(command, focus_ids=focus_ids), self.view.seat.id)

    def run_command(
        self,
        command_name: str,
        arguments: Mapping[str, str] | None = None,
        answers: Mapping[str, str] | None = None,
        skip_form: bool = False,
    ) -> Outcome:
        """Start a command on the selection. `answers` prefill its first form, which `skip_form` confirms."""
        form_answers = {f"{command_name}.{key}": value for key, value in (answers or {}).items()}
        action = self.build_action(Command(command_name, dict(arguments or {})), self.get_focus_ids())
        confirmed_forms = (command_name,) if skip_form else ()
        return self.submit_action(replace(action, answers=form_answers, confirmed_forms=confirmed_forms))

    def list_field_options(self, command_name: str, field_key: str) -> Sequence[Option]:
        """Return the options of a field of the form that `run_command` would open, or none if it would be refused."""
        field = self.view.list_form_fields(self.build_action(Command(command_name), self.get_focus_ids())).get(
            field_key
        )
        return field.options if field else ()

    def repeat_attack(self) -> Outcome:
        return self.run_command("attack", *plan_repeat(self.position.attacks, self.view))

    def run_line(self, line: str) -> Outcome:
        history = [previous for previous in self.position.history if previous != line]
        self.position.history = [*history, line][-_MAX_HISTORY_LENGTH:]
        try:
            command = self.view.parse_command(line)
        except RuleError as error:
            return self._reject_action(error)
        return self.submit_action(self.build_action(command, self.get_focus_ids()))

    def submit_action(self, action: Action) -> Outcome:
        self.clear_error()
        self._session.screen_state = encode_json(self.position)
        previous_view = self.view
        try:
            result = self._session.submit_action(action)
        except DatabaseBusyError:
            self.blocked_operation = partial(self.submit_action, action)
            return None
        except RuleError as error:
            return self._reject_action(error, action, closes_prompt=isinstance(error, AlreadyAnsweredError))
        self.position.attacks = record_attack(self.position.attacks, self.view, action, previous_view.active_id)
        self.pending_actions.reload_actions()
        if isinstance(result, LogEntry):
            return self._complete_action(result, previous_view)
        self.pending_actions.deferred_tickets.discard(result.action.ticket)
        return PromptClosed() if result.prompt is None and not self._is_own_action(result.action) else result

    def run_definition(self, definition: CommandDefinition) -> Outcome:
        """Run a command that is not in the registry, and opens no form."""
        previous_view = self.view
        try:
            return self._complete_action(self._session.run_definition(definition), previous_view)
        except DatabaseBusyError:
            self.blocked_operation = partial(self.run_definition, definition)
            return None
        except RuleError as error:
            return self._reject_action(error)

    def preview_command(self, command_name: str, arguments: Mapping[str, str]) -> list[FormattedLine]:
        return self._session.preview_command(Command(command_name, dict(arguments)))

    def _complete_action(self, entry: LogEntry, previous_view: SeatView) -> ActionCompleted:
        if entry.command_name not in ("undo", "redo") and entry.topic != "chat":
            self.marked_ids = []
        added_ids = [id for id in self.view.character_ids if not previous_view.has_character(id)]
        if has_created_character := entry.command_name == "create" and bool(added_ids):
            self.position.character_id, self.position.trait_key = added_ids[0], ""
        seat, previous_requests = self.view.seat, previous_view.table.requests
        awaits_approval = not seat.is_gm and any(
            request.seat_id == seat.id and request not in previous_requests for request in self.view.table.requests
        )
        return ActionCompleted(
            entry.command_name, format_parts(entry.parts, seat), has_created_character, awaits_approval
        )

    def _reject_action(
        self, error: RuleError, action: Action | None = None, closes_prompt: bool = False
    ) -> ActionRejected:
        is_forceable = isinstance(error, RuleViolation) and self.view.seat.is_gm
        self.last_error, self._forceable_action = error, action if is_forceable else None
        return ActionRejected(error, is_forceable, closes_prompt)

    def clear_error(self) -> None:
        self.last_error = self._forceable_action = None

    @property
    def can_force_action(self) -> bool:
        return self._forceable_action is not None

    def force_rejected_action(self) -> Outcome:
        """Resubmit the last rejected action with its rule violations ignored, if `can_force_action`."""
        return self.submit_action(executor.force_action(self._forceable_action)) if self._forceable_action else None

    def retry_operation(self) -> Outcome:
        """Run `blocked_operation`, which is set again if the file is still locked."""
        operation, self.blocked_operation = self.blocked_operation, None
        outcome = operation() if operation else None
        self._retry_count = self._retry_count + 1 if self.blocked_operation is not None else 0
        return outcome

    @property
    def is_stalled(self) -> bool:
        """Whether `blocked_operation` has waited long enough for the user to be told, and to abandon it."""
        return self._retry_count >= _ROUTINE_RETRY_COUNT

    def abandon_operation(self) -> None:
        self.blocked_operation, self._retry_count = None, 0

    # Pending actions

    def _is_own_action(self, action: Action) -> bool:
        return action.seat_id == self.view.seat.id

    def dismiss_prompt(self, action: Action) -> Outcome:
        """Cancel `action` if this seat started it; otherwise defer it until `open_waiting_prompt`."""
        if self._is_own_action(action):
            return self.cancel_action(action)
        self.pending_actions.deferred_tickets.add(action.ticket)
        return PromptClosed()

    def cancel_action(self, action: Action) -> Outcome:
        try:
            self._session.cancel_action(action)
        except DatabaseBusyError:
            self.blocked_operation = partial(self.cancel_action, action)
            return None
        except RuleError as error:
            self.pending_actions.deferred_tickets.add(action.ticket)
            return self._reject_action(error, closes_prompt=True)
        self.pending_actions.reload_actions()
        return PromptClosed()

    def resume_actions(self) -> Outcome:
        """On opening a campaign, resume this seat's unfinished action, or else one that awaits its answer."""
        self.pending_actions.reload_actions()
        if self.pending_actions.is_stale:
            self.blocked_operation = self.resume_actions
            return None
        action = self.pending_actions.find_seat_action(self.view.seat.id)
        return self._resume_action(action) if action else self.open_incoming_prompt()

    def _resume_action(self, action: Action) -> Outcome:
        """Resubmit `action`, and cancel it if the campaign's changes have made it invalid."""
        outcome = self.submit_action(action)
        if isinstance(outcome, ActionRejected) and not isinstance(outcome.error, AlreadyAnsweredError):
            self.pending_actions.deferred_tickets.add(action.ticket)
            if self._is_own_action(action) or self.view.seat.is_gm:
                self.cancel_action(action)
                cause = f"The unfinished “{action.command.name}” was dropped. {outcome.error}"
                return self._reject_action(RuleError(cause, code="pending_action_dropped"), closes_prompt=True)
        return outcome

    def open_incoming_prompt(self) -> Outcome:
        action = self.pending_actions.find_incoming_action()
        return self._resume_action(action) if action else None

    def open_waiting_prompt(self, active_prompt: SuspendedAction | None = None) -> Outcome:
        """Open a deferred prompt or, for the GM, one that awaits an absent player."""
        self.pending_actions.reload_actions()
        actions = self.pending_actions.list_waiting_actions(active_prompt) or self.pending_actions.list_rolled_actions()
        if not actions:
            raise RuleError("No question is waiting.", code="no_waiting_prompt")
        return self._resume_action(actions[0])

    # Changes by other processes

    def poll_changes(self) -> bool:
        """Load other processes' writes. Return True if `sync_prompt` must be called."""
        return self._session.poll_changes() or self.pending_actions.is_stale or self.attention.is_stale

    def sync_prompt(self, active_prompt: SuspendedAction | None, has_view_changed: bool) -> Outcome:
        """Reload the pending actions, and rebuild or close `active_prompt` if other seats have affected it."""
        self.pending_actions.reload_actions()
        if not active_prompt or self.pending_actions.is_stale:
            return None
        action = self.pending_actions.find_seat_action(active_prompt.action.seat_id)
        if action is None:
            return PromptClosed()
        return self.submit_action(action) if has_view_changed or action.ticket != active_prompt.action.ticket else None

    # The campaign file

    def save_position(self) -> None:
        self._session.screen_state = encode_json(self.position)
        with suppress(RuleError):  # losing a cursor position is not worth an error
            self._session.save_screen_state()

    def start_backup(self, on_failure: Callable[[str], object]) -> None:
        if self.has_file_access and not self._session.file.is_detached:
            backups.start_background_backup(self._session.file.path, on_failure)

    def needs_save_as(self) -> bool:
        """Return whether the campaign file was deleted or moved, and this seat may save a new one."""
        return self.has_file_access and self._session.file.check_detached()

    def save_as(self, path: str) -> Session:
        """Write the campaign to `path`, and return a session on that file."""
        self.require_file_session().file.save_as(path)
        session = Session.open(path, self._session.seat, self._session.dice_source)
        session.screen_state = encode_json(self.position)
        return session

    def close_session(self, on_backup_failure: Callable[[str], object]) -> None:
        self.save_position()
        self.start_backup(on_backup_failure)
        self._session.file.close()
