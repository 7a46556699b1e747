"""Displays the outcomes of a `SeatController` on the main screen."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from tableside.rules.content.rulebook import Rulebook
from tableside.rules.engine.command import Action
from tableside.rules.engine.default_seats import AUDIENCE
from tableside.rules.engine.prompts import FormPrompt
from tableside.rules.errors import RuleError
from tableside.rules.views.seat_view import SeatView
from tableside.saves.session.campaign_replica import RELOADED_MESSAGE
from tableside.saves.session.campaign_session import Session, SuspendedAction
from tableside.saves.session.seat_controller import (
    ActionCompleted,
    ActionRejected,
    Outcome,
    PromptClosed,
    SeatController,
)
from tableside.tui.dialogs.base import Notice
from tableside.tui.games import get_game_style
from tableside.tui.key_bindings import KeyBinding
from tableside.tui.widgets.log_panel import render_log_line
lazy from tableside.rules.content.reference import ReferenceTopic, build_topics
lazy from tableside.tui.dialogs.character_transfer import open_submission_review
lazy from tableside.tui.dialogs.chat import ChatDialog
lazy from tableside.tui.dialogs.dice_input import DiceDialog
lazy from tableside.tui.dialogs.form import FormDialog
lazy from tableside.tui.dialogs.page_editor import PageEditor
lazy from tableside.tui.dialogs.pending_action import PendingActionDialog
lazy from tableside.tui.dialogs.table_menu import open_welcome
lazy from tableside.tui.server_launcher import ServerLauncher

if TYPE_CHECKING:
    from tableside.tui.screens.main_screen import MainScreen

_DETACHED_MESSAGE = "The campaign file was deleted or moved. Press q to save it under a new name."


class CampaignPresenter:
    def __init__(self, main_screen: MainScreen, session: Session) -> None:
        self.main_screen, self.controller = main_screen, SeatController(session)
        self.position = self.controller.position
        self.game_style = get_game_style(session.view.game.key)
        self._session, self._reload_count, self._was_detached = session, session.reload_count, False
        self._displayed_view = self.view
        self._chat_dialog: ChatDialog | None = None
        self.server_launcher: ServerLauncher | None = None
        self.binding_cache: dict[object, tuple[object, list[KeyBinding]]] = {}
        self._rule_topics: tuple[Rulebook | None, bool, Sequence[ReferenceTopic]] = (None, False, ())

    @property
    def view(self) -> SeatView:
        return self.controller.view

    @property
    def active_prompt(self) -> SuspendedAction | None:
        return self.main_screen.dialog.active_prompt if self.main_screen.dialog else None

    def list_rule_topics(self) -> Sequence[ReferenceTopic]:
        """Return the seat's rules reference, which is cached until its rulebook or its role changes."""
        view = self.view
        rulebook, is_gm, topics = self._rule_topics
        if rulebook is not view.rulebook or is_gm != view.seat.is_gm:
            topics = build_topics(view.rulebook, view.seat.is_gm, view.game.power_rules.describe_row)
            self._rule_topics = view.rulebook, view.seat.is_gm, topics
        return topics

    def compute_in_background[K, V](
        self, produce_results: Callable[[], Iterator[tuple[K, V]]], results: dict[K, V]
    ) -> None:
        """Run `produce_results` on the odds thread, adding each key and value to `results` as it arrives."""
        self.main_screen.odds_worker.submit_job(produce_results, lambda result: results.update([result]))

    def run_command(
        self,
        command_name: str,
        arguments: Mapping[str, str] | None = None,
        answers: Mapping[str, str] | None = None,
        skip_form: bool = False,
    ) -> None:
        if command_name == "create" and self.position.page == "combat":
            answers = {"fight": "yes"}
        self.show_outcome(self.controller.run_command(command_name, arguments, answers, skip_form))

    def run_line(self, line: str) -> None:
        self.show_outcome(self.controller.run_line(line))

    def submit_action(self, action: Action) -> None:
        self.show_outcome(self.controller.submit_action(action))

    def resume_session(self) -> None:
        """Reopen what the seat left unfinished, or else welcome a new seat."""
        self.show_outcome(self.controller.resume_actions())
        view, position = self.view, self.position
        if self.main_screen.has_modal_dialog:
            return
        if position.draft:
            self.main_screen.open_dialog(PageEditor(self, position.draft))
        elif not view.seat.is_gm and view.seat.id != AUDIENCE.id:
            if not position.is_welcomed or (view.seat.role == "player" and not view.table.list_own_character_ids()):
                open_welcome(self)
            position.is_welcomed = True

    def get_server_launcher(self) -> ServerLauncher:
        self.server_launcher = self.server_launcher or ServerLauncher(self._session.file.path)
        return self.server_launcher

    def open_chat(self) -> None:
        """Closing the chat returns to the prompt that it was opened from, if that still waits."""
        has_prompt = self.active_prompt is not None

        def close_chat() -> None:
            self.main_screen.close_dialog()
            if has_prompt:
                self.show_outcome(self.controller.resume_actions())

        self._chat_dialog = self._chat_dialog or ChatDialog(self)
        self.main_screen.open_dialog(self._chat_dialog)
        self._chat_dialog.close = close_chat

    def answer_request(self, is_accepted: bool) -> None:
        """Approve, roll or deny the request that the attention bar displays."""
        if not (request := self.controller.attention.find_request()):
            raise RuleError("No request is displayed under the header.", code="no_request")
        if is_accepted and request.kind == "character":
            open_submission_review(self, request)
        else:
            accept_command = "answer" if request.kind == "roll" else "approve"
            self.run_command(accept_command if is_accepted else "deny", {"id": request.id}, skip_form=True)

    def poll_changes(self) -> bool:
        """Display other processes' changes and save the position. Return True if the screen must be redrawn."""
        controller, main_screen = self.controller, self.main_screen
        previous_view, previous_dialog = self.view, main_screen.dialog
        try:
            has_changes = controller.poll_changes()
            if self._report_file_changes():
                return True
            if has_changes:
                self.show_outcome(controller.sync_prompt(self.active_prompt, self.view is not previous_view))
            if not main_screen.has_modal_dialog:
                self.show_outcome(controller.open_incoming_prompt())
            if self.server_launcher and (error_message := self.server_launcher.poll_exit()) is not None:
                has_changes = True
                if error_message:
                    main_screen.show_error(error_message, is_warning=True)
            if main_screen.key_dispatcher.is_idle:
                controller.save_position()
        except RuleError:
            return self.view is not previous_view  # the file is locked or unwritable; the next action reports it
        return has_changes or main_screen.dialog is not previous_dialog

    def show_outcome(self, outcome: Outcome) -> None:
        match outcome:
            case ActionCompleted():
                self._show_result(outcome)
            case SuspendedAction():
                self._show_prompt(outcome)
            case PromptClosed():
                self.main_screen.close_dialog()
            case ActionRejected(error, is_forceable, closes_prompt):
                if closes_prompt:
                    self.main_screen.close_dialog()
                self.main_screen.show_error(f"{error} Press ! to force it." if is_forceable else str(error))
        # Any operation may have loaded other processes' writes.
        if self.view is not self._displayed_view and not self._report_file_changes():
            self.reload_page()

    def _report_file_changes(self) -> bool:
        """Warn if the file was deleted or replaced. Return True if its game changed, which replaces `self`."""
        main_screen, session = self.main_screen, self._session
        is_detached = session.file.is_detached and self.controller.needs_save_as()
        if is_detached and not self._was_detached:
            main_screen.show_error(_DETACHED_MESSAGE, is_warning=True)
        self._was_detached = is_detached
        if session.reload_count == self._reload_count:
            return False
        self._reload_count = session.reload_count
        if is_new_game := self.view.game is not self._displayed_view.game:
            main_screen.presenter = None  # so that `open_session` does not close the session
            main_screen.open_session(session)
        main_screen.show_error(RELOADED_MESSAGE, is_warning=True)
        return is_new_game

    def reload_page(self) -> None:
        self._displayed_view = self.view
        self.main_screen.page.reload_page()

    def _show_result(self, result: ActionCompleted) -> None:
        main_screen = self.main_screen
        if main_screen.dialog and main_screen.dialog.handle_result(result):
            return
        main_screen.close_dialog()
        if result.has_created_character:
            main_screen.show_page("builder")
        self.reload_page()
        if main_screen.page.displays_result(result) and not result.awaits_approval:
            main_screen.show_hint(result.command_name)
        else:
            main_screen.open_dialog(Notice([render_log_line(line) for line in result.lines]))

    def _show_prompt(self, suspended: SuspendedAction) -> None:
        main_screen, prompt, active_prompt = self.main_screen, suspended.prompt, self.active_prompt
        is_same_action = active_prompt and active_prompt.action.seat_id == suspended.action.seat_id
        previous = main_screen.dialog if is_same_action else None
        if prompt is None:
            main_screen.open_dialog(PendingActionDialog(self, suspended))
        elif not isinstance(prompt, FormPrompt):
            main_screen.open_dialog(DiceDialog(self, suspended, previous if isinstance(previous, DiceDialog) else None))
        elif isinstance(previous, FormDialog) and previous.form.key == prompt.key:
            previous.update_prompt(suspended)
        else:
            main_screen.open_dialog(FormDialog(self, suspended))
