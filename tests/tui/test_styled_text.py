from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from tableside.tui.widgets.styled_text import measure_text


def test_measure_text_of_each_symbol_agrees_with_rich():
    assert [code for code in range(0x2800) if measure_text(chr(code)) != cell_len(chr(code))] == []


@given(st.text("a ±×→━▁█山🐉\u0308\u200d\ufe0f"))
def test_measure_text_of_mixed_widths_agrees_with_rich(text):
    assert measure_text(text) == cell_len(text)
