"""The only screen: a header, a page, a dialog over the bottom of the page, and a footer."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.screen import Screen
from textual.theme import BUILTIN_THEMES

from tableside.rules.errors import RuleError
from tableside.rules.text import sanitize_text
from tableside.saves.session.campaign_session import Session
from tableside.saves.storage.campaign_directory import write_crash_log
from tableside.tui import preferences
from tableside.tui.campaign_presenter import CampaignPresenter
from tableside.tui.demo_hints import DEMO_HINTS
from tableside.tui.dialogs.base import Dialog, Notice
from tableside.tui.dialogs.dialog_host import DialogHost
from tableside.tui.file_tasks import FileTask, FileTaskQueue, StartedTask
from tableside.tui.games import DEFAULT_STYLE
from tableside.tui.odds_worker import OddsWorker
from tableside.tui.preferences import Preferences
from tableside.tui.screens.backup_scheduler import BackupScheduler
from tableside.tui.screens.base_page import Page
from tableside.tui.screens.key_dispatcher import KeyDispatcher
from tableside.tui.screens.page_router import PageRouter
from tableside.tui.screens.status_bars import FooterBar, HeaderBar
from tableside.tui.textual_internals import release_frames
from tableside.tui.widgets.attention_bar import AttentionBar
from tableside.tui.widgets.palette import ColourDepth, Palette
from tableside.tui.widgets.styled_text import highlight_keys
lazy from tableside.tui.dialogs.save_as import SaveAsMenu

if TYPE_CHECKING:
    from tableside.tui.app import TablesideApp

_POLL_INTERVAL_SECONDS = 0.05


class MainScreen(Screen[None], inherit_css=False):
    """Owns the open campaign and the parts of the interface, which call each other through it."""

    AUTO_FOCUS = ""
    app: TablesideApp

    def __init__(self, session: Session | None, is_demo: bool = False) -> None:
        super().__init__()
        self.has_campaign_list = session is None
        self.presenter: CampaignPresenter | None = None
        # A remote seat must not use the host's config.
        self.is_remote = session is not None and session.is_remote
        self.preferences, self._config_warning = (
            (Preferences(), "") if self.is_remote else preferences.load_preferences()
        )
        self.theme = self.preferences.theme
        self._initial_session, self._hints = session, dict(DEMO_HINTS) if is_demo else {}
        self.key_dispatcher, self._page_router = KeyDispatcher(self), PageRouter(self)
        self.show_page = self._page_router.show_page
        self._header, self._footer, self._dialog_host = HeaderBar(self), FooterBar(self), DialogHost()
        self._attention_bar = AttentionBar(self)
        self._dialog_host.on_mouse_handled = self.redraw_frame
        self._backup_scheduler = BackupScheduler(self)
        self.odds_worker = OddsWorker(self.call_later, self.redraw_frame, self._report_internal_error)
        self.file_tasks = FileTaskQueue()
        self._has_size = False

    def compose(self) -> ComposeResult:
        self.open_session(self._initial_session)
        self.show_hint("")
        if self._config_warning:
            self.show_error(self._config_warning)
        self._initial_session, self._page_router.mounts_pages = None, True
        yield from (self._header, self._attention_bar, self.page, self._dialog_host, self._footer)

    def on_mount(self) -> None:
        self.set_interval(_POLL_INTERVAL_SECONDS, self._poll_changes)
        self._backup_scheduler.schedule_periodic_backups()

    def on_unmount(self) -> None:
        self.odds_worker.close()

    def on_resize(self) -> None:
        self.redraw_frame()
        if not self._has_size:
            self._has_size = True
            # Through a panel's queue, so that the panels have first handled their own resize.
            self._footer.call_after_refresh(release_frames, self.app)

    def on_text_selected(self) -> None:
        self._footer.redraw()

    # Pages

    @property
    def page(self) -> Page:
        return self._page_router.page

    def open_item(self, page_name: str, item_id: str) -> None:
        """Display the page `page_name` with its cursor on `item_id`."""
        self.show_page(page_name)
        self.page.select_item(item_id)
        self.page.reload_page()

    def open_session(self, session: Session | None) -> None:
        """Open the campaign of `session`, or the campaign list if it is None."""
        self.close_session()
        self._page_router.remove_pages()
        self.close_dialog()
        self.presenter = CampaignPresenter(self, session) if session else None
        self.apply_theme(self.theme)
        self._page_router.show_initial_page()
        if self.presenter:
            self.presenter.resume_session()
            self._backup_scheduler.schedule_first_backup()

    def confirm_leave(self, on_leave: Callable[[], None]) -> None:
        """Call `on_leave`, after offering to save a campaign whose file was deleted or moved."""
        if self.presenter and self.presenter.controller.needs_save_as():
            self.open_dialog(SaveAsMenu(self.presenter, on_leave))
            self.redraw_frame()
        else:
            on_leave()

    def close_session(self) -> None:
        if self.presenter:
            self.presenter.controller.close_session(on_backup_failure=lambda _: None)
            if self.presenter.server_launcher:
                self.presenter.server_launcher.stop_server()
            self.presenter = None
            self._attention_bar.update_alerts()

    def apply_theme(self, theme: str) -> None:
        app, accent = self.app, (self.presenter.game_style if self.presenter else DEFAULT_STYLE).accent
        has_few_colours = app.console.color_system in ("standard", None)
        colour_depth: ColourDepth = "none" if app.no_color else "sixteen" if has_few_colours else "many"
        self.theme = theme
        app.palette = Palette(BUILTIN_THEMES[theme], accent, colour_depth, self.preferences.ascii)
        for panel in (self._header, self._attention_bar, self._footer, self._dialog_host, *self.page.panels):
            panel.repaint()

    # Dialogs

    @property
    def dialog(self) -> Dialog | None:
        return self._dialog_host.dialog

    @property
    def has_modal_dialog(self) -> bool:
        """Whether a dialog receives the keys instead of the page."""
        return self.dialog is not None and self.dialog.is_modal

    def open_dialog(self, dialog: Dialog) -> None:
        dialog.close = self.close_dialog
        self._dialog_host.set_dialog(dialog)

    def show_hint(self, command_name: str) -> None:
        if hint := self._hints.pop(command_name, ""):
            self.open_dialog(Notice([highlight_keys(hint)]))

    def close_dialog(self) -> None:
        self.odds_worker.cancel_job()
        self._dialog_host.set_dialog(None)

    def show_notice(self, text: str) -> None:
        self.open_dialog(Notice([((sanitize_text(text), ""),)]))

    def show_error(self, text: str, is_warning: bool = False) -> None:
        """Show `text` inside the open modal dialog, which keeps its input, or else as a notice."""
        if self.dialog and self.dialog.is_modal:
            self.dialog.error_message = text
        else:
            title, border_style = ("", "warn") if is_warning else ("✗ Refused", "bad")
            self.open_dialog(Notice([((text, ""),)], title, border_style))

    def run_guarded(self, operation: Callable[[], None]) -> None:
        try:
            operation()
        except RuleError as error:
            self.show_error(str(error))
        except Exception as error:
            self._report_internal_error(error)

    def _report_internal_error(self, error: Exception) -> None:
        """Log an unexpected exception and keep running. Its command was rolled back."""
        if self.app.is_headless:
            raise error
        report_path = write_crash_log(error)
        location = "on the host" if self.is_remote else f"in {report_path}"
        self.show_error(f"An internal error stopped that; nothing is lost. Please report it: details {location}.")

    def _poll_changes(self) -> None:
        if self.presenter and self.key_dispatcher.is_waiting_for_lock:
            self.presenter.show_outcome(self.presenter.controller.retry_operation())
        elif started := self.file_tasks.pop_finished_task(self.dialog):
            self.run_guarded(lambda: self._finish_file_task(started))
        elif self.key_dispatcher.is_blocked or not (self.presenter and self.presenter.poll_changes()):
            if self._header.task_description != self.file_tasks.active_description:
                self._header.redraw()
            return
        self._attention_bar.update_alerts(may_ring=True)
        self.key_dispatcher.flush_queue()
        if self.presenter and self.presenter.controller.is_revoked:
            self.app.exit(return_code=1, message="Your seat was revoked.")
        self.redraw_frame()

    # File tasks

    def start_file_task(self, task: FileTask) -> None:
        hint = "" if task.blocks_input else " You can carry on meanwhile."
        notice = Notice([((sanitize_text(f"{task.description}…"), ""), (hint, "dim"))])
        self.file_tasks.submit_task(task, notice, self.dialog)
        self.open_dialog(notice)

    def _finish_file_task(self, started: StartedTask) -> None:
        is_foreground = started.task.blocks_input or self.dialog is started.notice
        if is_foreground and started.source_dialog:
            self.open_dialog(started.source_dialog)
        message = started.future.result()
        if is_foreground and started.task.on_success:
            started.task.on_success()
        elif not self.presenter:
            self.page.reload_page()
        if message:
            self.show_notice(message)

    # Drawing

    def redraw_frame(self) -> None:
        self.odds_worker.dispatch_job()
        self._attention_bar.update_alerts()
        dialog_area = self.size - (0, self._attention_bar.is_shown)  # no dialog covers an alert
        self.page.set_covered_height(self._dialog_host.fit_to_screen(dialog_area))
        self._header.redraw()
        self._footer.redraw()
