"""Routes keys and pastes to the open dialog or the page.

Each is handled to completion before the next, so that fast typing is applied in order.
"""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from tableside.tui.key_bindings import VI_KEYS, KeyBinding, apply_custom_keys
from tableside.tui.screens.global_bindings import build_global_bindings, is_binding_available, open_help, suspend_app
lazy from tableside.tui.dialogs.line_editor import WORD_KEYS, normalize_paste

if TYPE_CHECKING:
    from tableside.tui.screens.main_screen import MainScreen

_IDLE_DELAY_SECONDS = 0.25


class KeyDispatcher:
    def __init__(self, main_screen: MainScreen) -> None:
        self._screen = main_screen
        self._queued_input: list[Callable[[], None]] = []
        self._last_key_time = 0.0

    @property
    def is_idle(self) -> bool:
        return time.monotonic() - self._last_key_time > _IDLE_DELAY_SECONDS

    @property
    def is_waiting_for_lock(self) -> bool:
        presenter = self._screen.presenter
        return presenter is not None and presenter.controller.blocked_operation is not None

    @property
    def is_blocked(self) -> bool:
        """Whether input is queued until the file lock is released or a blocking file task ends."""
        return self.is_waiting_for_lock or self._screen.file_tasks.is_blocking_input

    @property
    def _custom_keys(self) -> Mapping[str, str]:
        """The config's key bindings, or none while a modal dialog is open."""
        return {} if self._screen.has_modal_dialog else self._screen.preferences.keys

    def is_alt_key_bound(self, key: str) -> bool:
        editor = self._screen.dialog and self._screen.dialog.focused_editor
        return key in (WORD_KEYS if editor and editor.text else self._custom_keys)

    def list_bindings(self) -> Sequence[KeyBinding]:
        """Return the bindings of the page and the global ones. Of two with one key, the first applies."""
        screen, presenter = self._screen, self._screen.presenter
        all_bindings = (*screen.page.list_bindings(), *build_global_bindings(screen))
        bindings = [binding for binding in all_bindings if is_binding_available(binding, presenter)]
        return apply_custom_keys(bindings, screen.preferences.keys, presenter.run_line if presenter else lambda _: None)

    def submit_key(self, key: str) -> None:
        screen = self._screen
        self._last_key_time = time.monotonic()
        if screen.presenter and screen.presenter.controller.is_stalled and key in ("escape", "ctrl+c"):
            screen.presenter.controller.abandon_operation()
            self._queued_input = []
            screen.show_error("Another program holds the campaign file, so that was not done.")
        elif self.is_blocked:
            self._queued_input.append(lambda: self.submit_key(key))
        else:
            screen.run_guarded(lambda: self._route_key(key))
        screen.redraw_frame()

    def submit_paste(self, text: str) -> None:
        """Pass `text` to the open modal dialog. Elsewhere it is ignored, since it would act as keys."""
        screen = self._screen
        if self.is_blocked:
            self._queued_input.append(lambda: self.submit_paste(text))
        elif (dialog := screen.dialog) and dialog.is_modal:
            self._clear_errors()
            screen.run_guarded(
                lambda: dialog.handle_paste(text if dialog.accepts_line_breaks else normalize_paste(text))
            )
            screen.redraw_frame()

    def flush_queue(self) -> None:
        while self._queued_input and not self.is_blocked:
            self._queued_input.pop(0)()

    def _clear_errors(self) -> None:
        if self._screen.dialog:
            self._screen.dialog.error_message = ""
        if self._screen.presenter:
            self._screen.presenter.controller.clear_error()

    def _route_key(self, key: str) -> None:
        screen, presenter, dialog = self._screen, self._screen.presenter, self._screen.dialog
        if presenter and self._custom_keys.get(key, key) == "!" and presenter.controller.can_force_action:
            if dialog:
                dialog.error_message = ""
            presenter.show_outcome(presenter.controller.force_rejected_action())
            return
        self._clear_errors()
        if self._handle_clipboard_key(key):
            return
        if not (dialog and dialog.is_modal):
            screen.close_dialog()
            if not (dialog and key == "escape"):  # which only dismisses the notice
                self._run_binding(key)
        elif key == "ctrl+z":
            suspend_app(screen)
        elif key == "f1" and dialog.has_help:
            open_help(screen)
        else:
            dialog.handle_key("escape" if key == "ctrl+c" else key)

    def _handle_clipboard_key(self, key: str) -> bool:
        """Copy, cut or paste, and return True, if `key` does so now. Any key ends a selection made with the mouse."""
        screen, dialog = self._screen, self._screen.dialog
        editor = dialog.focused_editor if dialog else None
        dragged_text = screen.get_selected_text()
        if screen.selections:
            screen.clear_selection()
        if key == "ctrl+c" and dragged_text:
            screen.app.copy_to_clipboard(dragged_text)
        elif dialog and editor and editor.selected_text and key in ("ctrl+c", "ctrl+x"):
            screen.app.copy_to_clipboard(editor.selected_text)
            if key == "ctrl+x":
                dialog.handle_key("delete")
        elif dialog and editor and key == "ctrl+v" and screen.app.clipboard:
            dialog.handle_paste(normalize_paste(screen.app.clipboard))
        else:
            return bool(dragged_text) and key == "escape"
        return True

    def _run_binding(self, key: str) -> None:
        bindings = self.list_bindings()
        for name in (key, VI_KEYS.get(key)):
            if name and (binding := next((each for each in bindings if name in each.keys.split()), None)):
                if binding.handler:
                    binding.handler(name)
                return
