"""The panel that overlays the current dialog on the bottom of the page."""

from collections.abc import Callable, Sequence

from textual.geometry import Size

from tableside.tui.dialogs.base import Dialog
from tableside.tui.widgets.panel import Panel
from tableside.tui.widgets.styled_text import StyledRow


class DialogHost(Panel):
    def __init__(self) -> None:
        super().__init__(id="prompt")
        self.dialog: Dialog | None = None
        self.on_mouse_handled: Callable[[], None] = lambda: None
        self._content: Sequence[StyledRow] = ()
        self._outer_height = self._peak_content_height = 0
        self.click_handler, self.wheel_handler = self._handle_click, self._handle_wheel

    def set_dialog(self, dialog: Dialog | None) -> None:
        self.dialog, self._peak_content_height = dialog, 0

    def fit_to_screen(self, screen_size: Size) -> int:
        """Draw the dialog and return its height, which never decreases while it is open, so text does not shift."""
        max_height = max(1, screen_size.height - 4)
        if dialog := self.dialog:
            self._content = dialog.draw_rows(max(8, screen_size.width - 4), max_height)
            self.heading = ((dialog.title, f"{dialog.border_style} bold"),) if dialog.title else ()
            self.border_style = dialog.border_style
            self._peak_content_height = min(max_height, max(self._peak_content_height, len(self._content)))
        outer_height = self._peak_content_height + 2 if dialog else 0
        if outer_height != self._outer_height:
            self._outer_height, self.display = outer_height, bool(dialog)
            if dialog:
                self.styles.height = outer_height
            self.repaint()
        elif dialog:
            self.redraw()
        return outer_height

    def draw_rows(self, width: int, height: int) -> Sequence[StyledRow]:
        return self._content

    def _handle_click(self, x: int, y: int) -> None:
        if self.dialog and self.dialog.is_modal:
            self.dialog.handle_click(x, y)
        else:
            self.set_dialog(None)
        self.on_mouse_handled()

    def _handle_wheel(self, direction: int) -> None:
        if self.dialog and self.dialog.is_modal:
            self.dialog.handle_key("down" if direction > 0 else "up")
            self.on_mouse_handled()
