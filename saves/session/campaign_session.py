"""Runs one seat's commands on a campaign. Every change is committed to disk before its method returns."""

import os
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress

import msgspec

from tableside.rules.commands.registry import REDO, UNDO
from tableside.rules.dice.random_source import RandomSource
from tableside.rules.engine import entities, executor, permissions, prompt_routing
from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.command import Action, Command, CommandDefinition
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.default_seats import AUDIENCE, GM
from tableside.rules.engine.entities import Seat
from tableside.rules.engine.log_entry import MAX_ENTRY_NUMBER, LogEntry, MessagePart, RedactedText, RollPart
from tableside.rules.engine.prompt_routing import redact_names
from tableside.rules.engine.prompts import InputRequired, Prompt
from tableside.rules.engine.roll_executor import format_dice_input
from tableside.rules.errors import RuleError
from tableside.rules.games import load_game
from tableside.rules.serialization import replace
from tableside.rules.text import parse_integer, parse_name
from tableside.rules.views.log_formatter import FormattedLine, format_parts
from tableside.saves.session import undo_history
from tableside.saves.session.campaign_replica import CampaignReplica
from tableside.saves.storage.atomic_write import SaveError
from tableside.saves.storage.campaign_loader import open_campaign
from tableside.saves.storage.database import IN_MEMORY, LOCK_TIMEOUT_SECONDS, CampaignFile
from tableside.saves.storage.repository import CampaignRepository, EntryStatus, PendingAction
lazy from tableside.saves.importers.submissions import import_submission
lazy from tableside.saves.storage.backups import back_up_unlinked

__all__ = ["LOCK_TIMEOUT_SECONDS", "AlreadyAnsweredError", "PendingAction", "Session", "SuspendedAction"]

MAX_USES_PER_MINUTE = 30
"""Of each rate-limited command, by one seat."""
_RATE_SCAN_LENGTH = 2000
_CANCEL_COMMAND = CommandDefinition("cancel", "", "", None, topic="roll")


class SuspendedAction(msgspec.Struct, frozen=True):
    action: Action
    prompt: Prompt | None
    """None if only other seats can answer."""
    log_lines: Sequence[FormattedLine]
    awaited_seat_ids: Sequence[str]


class AlreadyAnsweredError(RuleError):
    """Another seat answered or cancelled the action first."""


class Session(CampaignReplica):
    is_remote = False
    """Whether the user is connected over SSH, and so must not access this machine's files."""
    character_path = ""
    """The character file, if the session edits one instead of a campaign."""

    def __init__(self, file: CampaignFile, seat: Seat = GM, dice_source: RandomSource | None = None) -> None:
        self.dice_source = dice_source or RandomSource()
        super().__init__(file, seat)

    @classmethod
    def open(cls, path: str, seat: Seat = GM, dice_source: RandomSource | None = None) -> Session:
        with ExitStack() as on_error:
            file = open_campaign(path, LOCK_TIMEOUT_SECONDS)
            on_error.callback(file.close)
            session = cls(file, seat, dice_source)
            on_error.pop_all()
        if seat.is_gm:
            file.on_unlink = lambda unlinked: back_up_unlinked(unlinked)  # keeps the import lazy
        return session

    @classmethod
    def create_in_memory(
        cls,
        game_key: str,
        name: str,
        demo: bool = False,
        dice_source: RandomSource | None = None,
        has_map: bool = False,
    ) -> Session:
        """Create a campaign without a file. `file.save_as` writes it to one."""
        game = load_game(game_key)
        file = CampaignFile.create(IN_MEMORY, game_key, LOCK_TIMEOUT_SECONDS)
        CampaignRepository(file).insert_config(entities.CampaignConfig(parse_name(name or game.demo_name)))
        session = cls(file, dice_source=RandomSource(game.demo_seed))
        map_lines = game.demo_map_lines if has_map else ()
        for line in [*game.demo_lines[:-1], *map_lines, *game.demo_lines[-1:]] if demo else ():
            session.run_line(line)
        session.repository.clear_undo_history()
        session.dice_source = dice_source or RandomSource()
        return session

    def copy_to_memory(self, dice_source: RandomSource) -> Session:
        return Session(self.file.copy(IN_MEMORY), self.seat, dice_source)

    # Commands

    def parse_command(self, line: str) -> Command:
        return self.view.parse_command(line)

    def run_line(self, line: str) -> LogEntry:
        """Run `line` with the default answer to every prompt."""
        self.poll_changes()
        outcome = self.submit_action(Action(self.parse_command(line), self.seat.id), is_interactive=False)
        assert isinstance(outcome, LogEntry)
        return outcome

    def submit_action(self, action: Action, is_interactive: bool = True) -> LogEntry | SuspendedAction:
        """Run `action` until it completes or needs an answer."""
        if self.seat.id == AUDIENCE.id:
            raise RuleError("This view only watches.", "Play in the GM's own window.", code="spectator")
        with self._begin_write():
            if self.is_revoked:
                raise RuleError("This seat has been revoked.", "Ask the GM for a new invitation.", code="seat_revoked")
            is_own_action = not action.ticket or action.seat_id == self.seat.id
            try:
                outcome, campaign = self._execute_action(action, is_interactive)
            except SaveError, AlreadyAnsweredError:
                raise
            except RuleError as error:
                if not self.seat.is_gm:  # the message was written for the acting seat, and may contain secrets
                    redacted_message = redact_names(self.campaign, self.seat, str(error))
                    error.args = (redacted_message if is_own_action else "That cannot be done now. Ask the GM.",)
                raise
            self._write_screen_state()
        self._saved_screen_state = self.screen_state
        if campaign is not self.campaign:
            self._set_campaign(campaign)
        return outcome

    def _execute_action(
        self, action: Action, is_interactive: bool
    ) -> tuple[LogEntry | SuspendedAction, AnyCampaignState]:
        command = action.command
        if command.name in (UNDO.name, REDO.name):
            return self._undo_or_redo(command)
        definition = self.campaign.game.command_registry[command.name]
        if definition.topic == "chat" and "text" in command.arguments and not action.ticket:
            with suppress(InputRequired):  # a complete message leaves the seat's pending action alone
                context = self._create_context(replace(action, seat_id=self.seat.id, dice={}), is_interactive)
                context.run_handler()
                return self._commit_context(context)
        owner_id = action.seat_id if action.ticket else self.seat.id
        pending = self.repository.find_pending_action(owner_id) if is_interactive else None
        if not action.ticket:
            focus_ids = tuple(id for id in command.focus_ids if self.view.has_character(id))
            action = replace(action, command=replace(command, focus_ids=focus_ids), seat_id=self.seat.id, dice={})
            if pending and pending.action.dice:
                raise RuleError("An action with dice rolled is unfinished.", "Finish it first.", code="action_pending")
        elif pending is None or pending.action.ticket != action.ticket:
            raise AlreadyAnsweredError("That was answered at another seat first.", code="already_answered")
        else:
            prompt_routing.require_own_answers(self.seat, pending.action, action, pending.respondents)
        context = self._create_context(action, is_interactive)
        context.prompter.open_form_keys = pending.respondents if pending and action.ticket else ()
        try:
            context.run_handler()
        except InputRequired as input_required:
            return self._suspend_action(context, input_required, pending), self.campaign
        if is_interactive:
            self.repository.delete_pending_action(action.seat_id)
        return self._commit_context(context)

    def _create_context(self, action: Action, is_interactive: bool) -> AnyContext:
        """Return a context with the permissions of the seat that started `action`, whichever seat answers."""
        known_seat = {GM.id: GM, self.seat.id: self.seat}.get(action.seat_id)
        acting_seat = known_seat or self.campaign.get_entity(entities.SEATS, action.seat_id) or AUDIENCE
        characters = self.campaign.get_entities(entities.CHARACTERS)
        focus_ids = tuple(id for id in action.command.focus_ids if id in characters)
        action = replace(action, command=replace(action.command, focus_ids=focus_ids))
        context = executor.create_context(self.campaign, action, self.dice_source, acting_seat, is_interactive)
        context.find_note = self.repository.find_note
        context.import_character = lambda context, request: import_submission(context, request)  # keeps the import lazy
        return context

    def _suspend_action(
        self, context: AnyContext, input_required: InputRequired, previous: PendingAction | None
    ) -> SuspendedAction:
        respondents = prompt_routing.assign_respondents(self.campaign, context.seat, input_required.prompt)
        action = replace(context.prompter.action, dice=context.roller.dice)
        is_same_prompt = previous and (previous.respondents, previous.action.dice) == (respondents, action.dice)
        if not (is_same_prompt and action.ticket):
            action = replace(action, ticket=os.urandom(8).hex())
        if (pending := PendingAction(action, respondents)) != previous:
            self.repository.save_pending_action(pending)
        prompt = prompt_routing.filter_prompt(self.campaign, self.seat, input_required.prompt, respondents)
        return SuspendedAction(
            action, prompt, format_parts(input_required.log_parts, self.seat), list(dict.fromkeys(respondents.values()))
        )

    def run_definition(self, definition: CommandDefinition, force: bool = False) -> LogEntry:
        """Run a command that is not in the registry, such as an import, as one undoable log entry."""
        with self._begin_write():
            action = Action(Command(definition.name, is_forced=force), self.seat.id)
            context = executor.create_context(self.campaign, action, self.dice_source, self.seat, definition=definition)
            context.run_handler()
            entry, campaign = self._commit_context(context)
        self._set_campaign(campaign)
        return entry

    def preview_command(self, command: Command) -> list[FormattedLine]:
        """Return the lines that `command` would log, without committing it."""
        context = self._create_context(Action(command, self.seat.id), is_interactive=False)
        context.run_handler()
        return format_parts(context.log.parts, self.seat)

    def _commit_context(self, context: AnyContext) -> tuple[LogEntry, AnyCampaignState]:
        definition, changes = context.prompter.definition, context.campaign.list_changes()
        status: EntryStatus = "fixed" if definition.is_irreversible else "done"
        if definition.is_rate_limited and not context.seat.is_gm:
            self._require_rate_allowed(context.seat, definition.name)
        if definition.topic != "chat":
            self.repository.clear_redo_history(context.seat.id)
        return self._write_entry(
            definition,
            context.log.parts,
            changes,
            status,
            context.seat.id,
            None,
            tuple(context.log.character_ids),
            context.log.list_highlights(changes),
        )

    def _require_rate_allowed(self, seat: Seat, command_name: str) -> None:
        now, after_number = int(time.time()), self.campaign.version - _RATE_SCAN_LENGTH
        use_count = self.repository.count_entries(seat.id, command_name, after_number, range(now - 59, now + 1))
        if use_count >= MAX_USES_PER_MINUTE:
            cause = f"A seat can use “{command_name}” {MAX_USES_PER_MINUTE} times in a minute."
            raise RuleError(cause, "Wait a moment, and send it again.", code="rate_limited")

    # Pending actions

    def list_pending_actions(self) -> list[PendingAction]:
        """Return the pending actions that this seat started or may answer, its own first."""
        return [
            pending
            for pending in self.repository.list_pending_actions(self.seat.id)
            if self.seat.is_gm or self.seat.id in (pending.action.seat_id, *pending.respondents.values())
        ]

    def cancel_action(self, action: Action) -> None:
        """Delete the pending `action`, and log any dice that it had rolled."""
        with self._begin_write():
            campaign, pending = self.campaign, self.repository.find_pending_action(action.seat_id)
            if pending is None or pending.action.ticket != action.ticket:
                return
            action = pending.action
            entered_dice = [dice for dice in action.dice.values() if dice.faces or dice.announced]
            if not self.seat.is_gm and (entered_dice or action.seat_id != self.seat.id):
                raise RuleError("Only the GM can cancel this now.", "Answer it, or ask them.", code="gm_only")
            self.repository.delete_pending_action(action.seat_id)
            if entered_dice:
                dice_text = RedactedText(f" after rolling {' '.join(map(format_dice_input, entered_dice))}")
                roll_parts = self._list_completed_rolls(action)
                audience = None if any(part.audience is None for part in roll_parts) else ()
                message = MessagePart((f"Cancelled “{action.command.name}”", dice_text, "."), audience)
                _, campaign = self._write_entry(_CANCEL_COMMAND, [message, *roll_parts], [], "fixed", self.seat.id)
        self._set_campaign(campaign)

    def _list_completed_rolls(self, action: Action) -> list[RollPart]:
        try:
            self._create_context(action, is_interactive=True).run_handler()
        except InputRequired as input_required:
            return [part for part in input_required.log_parts if isinstance(part, RollPart)]
        except RuleError:
            pass
        return []

    def _undo_or_redo(self, command: Command) -> tuple[LogEntry, AnyCampaignState]:
        definition = UNDO if command.name == UNDO.name else REDO
        permissions.require_command_allowed(self.seat, definition)
        if definition is REDO:
            reversal = undo_history.redo_entry(self.repository, self.campaign, self.seat)
        else:
            input_text = command.arguments.get("entry")
            number = None if input_text is None else parse_integer(input_text, "An entry's number", 1, MAX_ENTRY_NUMBER)
            reversal = undo_history.undo_entry(self.repository, self.campaign, self.seat, number)
        return self._write_entry(definition, reversal.parts, reversal.changes, "fixed", self.seat.id, reversal.entry)
