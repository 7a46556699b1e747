"""The layout of a form's fields, and clicks on them."""

import pytest

from tableside.rules.engine.prompts import FormField
from tableside.tui.dialogs.field_chips import FieldChips
from tableside.tui.dialogs.line_editor import LineEditor


@pytest.mark.parametrize("width", [16, 30, 80])
def test_click_on_label_finds_its_field_at_any_wrapping(width):
    fields = [FormField(f"form.{label}", label, "text", "12") for label in ("Width", "Height", "Scale", "Title")]
    chips = FieldChips()
    lines = ["".join(text for text, _ in row) for row in chips.draw_rows(fields, "", LineEditor(), width)]
    for index, field in enumerate(fields):
        y = next(y for y, line in enumerate(lines) if field.label in line)
        assert chips.find_index_at(lines[y].index(field.label), y) == index
    assert chips.find_index_at(len(lines[-1]), len(lines) - 1) is None
    assert chips.find_index_at(0, len(lines)) is None
