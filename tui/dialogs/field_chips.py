"""Draws the fields of a form as chips, each a label and its value, and finds the one that was clicked."""

from collections.abc import Sequence

from tableside.rules.engine.prompts import FormField
from tableside.rules.text import format_list
from tableside.tui.dialogs.line_editor import LineEditor
from tableside.tui.widgets.styled_text import StyledRow, apply_style, fit_row, flow_rows, measure_row


def _render_chip(field: FormField, editor: LineEditor | None, width: int) -> StyledRow:
    """`editor` is None unless `field` has the focus."""
    value: StyledRow
    if not field.accepts_text:
        labels = {option.id: option.label for option in field.options}
        selected_ids = field.value.split(",") if field.kind == "many" else [field.value]
        selected_labels = [labels[option_id] for option_id in selected_ids if option_id in labels]
        value = ((format_list(selected_labels, "and", 3) or "none", "bold"),)
        value += ((f" /{editor.text}", "warn"),) if editor and editor.text else ()
    elif editor:
        value = editor.render_row(max(8, width - len(field.label) - 4))
    else:
        value = ((field.value or "–", "bad bold" if field.error_message and field.value else "bold"),)
    marker, label_style = ("▌", "") if editor else (" ", "dim")
    chip: StyledRow = ((marker, "accent"), (f"{field.label} ", label_style), *value, (" ", ""))
    chip = fit_row(chip, min(width, measure_row(chip)))
    return apply_style(chip, "cursor") if editor else chip


class FieldChips:
    def __init__(self) -> None:
        self._chips: list[StyledRow] = []
        self._width = 0

    def draw_rows(
        self, fields: Sequence[FormField], focused_key: str, editor: LineEditor, width: int
    ) -> list[StyledRow]:
        self._chips = [_render_chip(field, editor if field.key == focused_key else None, width) for field in fields]
        self._width = width
        return flow_rows(self._chips, width, gap=0)

    def find_index_at(self, x: int, y: int) -> int | None:
        chip_x = chip_y = 0
        for index, chip_width in enumerate(map(measure_row, self._chips)):
            if chip_x + chip_width > self._width:
                chip_x, chip_y = 0, chip_y + 1
            if chip_y == y and chip_x <= x < chip_x + chip_width:
                return index
            chip_x += chip_width
        return None
