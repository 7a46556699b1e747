"""The dialogs of the sheet: a menu that previews the option under its cursor, and a number input."""

from collections.abc import Callable, Sequence

from tableside.rules.engine.prompts import Option
from tableside.tui.dialogs.base import Menu, TextInputDialog
from tableside.tui.key_bindings import KeyBinding
from tableside.tui.widgets.styled_text import StyledRow, pad_rows, render_divider

type PreviewFunction = Callable[[str, int], Sequence[StyledRow]]
"""Takes an option's id or the typed text, and a width."""

_PREVIEW_HEIGHT = 3


class PreviewMenu(Menu):
    def __init__(
        self, title: str, options: Sequence[Option], on_select: Callable[[str], None], render_preview: PreviewFunction
    ) -> None:
        super().__init__(title, options, on_select)
        self._render_preview = render_preview

    def draw_rows(self, width: int, max_height: int) -> list[StyledRow]:
        rows = super().draw_rows(width, max_height - _PREVIEW_HEIGHT - 1)
        options = self._visible_options
        preview = self._render_preview(options[self._cursor_index].id, width) if options else ()
        return [*rows, render_divider((), width), *pad_rows(preview[:_PREVIEW_HEIGHT], _PREVIEW_HEIGHT)]


class NumberInput(TextInputDialog):
    """Opened by a digit. The cursor keys submit it too, so that a column of numbers is typed without enter."""

    key_bindings: Sequence[KeyBinding] = (  # type: ignore[assignment]
        KeyBinding("enter", "Set it", footer_label="set"),
        KeyBinding("up down tab", "Set it, and move the cursor", footer_label="set and move"),
        KeyBinding("n", "Set it, and go to the next step"),
        KeyBinding("escape", "Cancel; digits then change the page", footer_label="cancel; then digits change page"),
    )

    def __init__(
        self, title: str, digit: str, on_submit: Callable[[str, str], None], render_preview: PreviewFunction
    ) -> None:
        """`on_submit` takes the text and the key that ended it, which may be "escape"."""
        super().__init__(title, lambda _: None)
        self._on_finish, self._render_preview = on_submit, render_preview
        self.editor.insert_text(digit)

    def draw_rows(self, width: int, max_height: int) -> list[StyledRow]:
        preview = () if self.error_message else self._render_preview(self.editor.text, width) or [()]
        return [*super().draw_rows(width, max_height), *preview][:max_height]

    def handle_key(self, key: str) -> None:
        if key in ("enter", "up", "down", "tab", "shift+tab", "escape", "n"):
            self._on_finish(self.editor.text, key)
        else:
            super().handle_key(key)
