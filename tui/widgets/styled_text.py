"""Rows of styled text, as plain tuples: cheap to build and compare, and never parsed as markup."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from operator import itemgetter

lazy from rich.cells import cell_len, chop_cells, set_cell_size

type Span = tuple[str, str]
"""Text, and the names of its styles in the palette: ("17", "accent bold")."""
type StyledRow = tuple[Span, ...]

_WORD_PATTERN = re.compile(r"\S+\s*|\s+")
# Printable ASCII, and the symbols of bars and tables. Measuring these needs no import of rich.
_SINGLE_CELL_TEXT = re.compile(r"[ -~±×→─-▟]*")


@lru_cache(maxsize=8192)
def measure_text(text: str) -> int:
    """Return the width of `text` in terminal cells, as Textual measures it."""
    return len(text) if _SINGLE_CELL_TEXT.fullmatch(text) else cell_len(text)


def measure_row(row: Iterable[Span]) -> int:
    return sum(map(measure_text, map(itemgetter(0), row)))


def pad_text(text: str, width: int, align_right: bool = False) -> str:
    """Return `text` padded to `width` cells, or truncated with an ellipsis."""
    padding = width - measure_text(text)
    if padding < 0:
        return set_cell_size(text, width - 1) + "…" if width > 0 else ""
    return " " * padding + text if align_right else text + " " * padding


def fit_row(row: StyledRow, width: int) -> StyledRow:
    """Return `row` padded or truncated to `width` cells."""
    padding = width - measure_row(row)
    if padding >= 0:
        return (*row, (" " * padding, "")) if padding else row
    spans: list[Span] = []
    for text, style in row:
        if measure_text(text) >= width:
            return (*spans, (pad_text(text + " ", width), style))
        spans.append((text, style))
        width -= measure_text(text)
    return tuple(spans)


def pad_rows(rows: Sequence[StyledRow], height: int) -> list[StyledRow]:
    """Return `rows`, followed by empty rows up to `height`."""
    return [*rows, *[()] * (height - len(rows))]


def justify_row(left: StyledRow, right: StyledRow, width: int) -> StyledRow:
    """Align `left` and `right` to opposite ends of `width`, truncating `left` if both do not fit."""
    return (*fit_row(left, max(0, width - measure_row(right))), *right)


def render_divider(caption: StyledRow, width: int) -> StyledRow:
    """Return a horizontal rule that starts with `caption`."""
    return fit_row((*caption, ("─" * (width - measure_row(caption)), "faint")), width)


def apply_style(row: StyledRow, style: str) -> StyledRow:
    return tuple([(text, f"{span_style} {style}") for text, span_style in row])


def highlight_matches(row: StyledRow, query: str) -> StyledRow:
    """Highlight each case-insensitive occurrence of `query` in `row`."""
    if not query:
        return row
    pattern = re.compile(f"({re.escape(query)})", re.IGNORECASE)
    pieces = ((enumerate(pattern.split(text)), style) for text, style in row)
    return tuple([(text, "warn reverse" if index % 2 else style) for split, style in pieces for index, text in split])


def wrap_row(row: StyledRow, width: int, indent: int = 0) -> list[StyledRow]:
    if measure_row(row) <= width or width <= indent + 1:
        return [row]
    rows: list[list[Span]] = [[]]
    used_width = 0
    for text, style in row:
        for token in _WORD_PATTERN.findall(text):
            for word in chop_cells(token, width - indent) if measure_text(token) > width - indent else [token]:
                if used_width + measure_text(word.rstrip()) > width:
                    rows.append([(" " * indent, "")])
                    used_width = indent
                line = rows[-1]
                if line and line[-1][1] == style:
                    line[-1] = (line[-1][0] + word, style)
                else:
                    line.append((word, style))
                used_width += measure_text(word)
    return [(*line[:-1], (line[-1][0].rstrip(), line[-1][1])) for line in rows]


def wrap_text(text: str, width: int, style: str = "", indent: int = 0) -> list[StyledRow]:
    return wrap_row(((text, style),), width, indent)


def highlight_keys(text: str, style: str = "") -> StyledRow:
    """Highlight the key names between bars in `text`, as in "|n| passes the turn". Not for user input."""
    return tuple((piece, "accent bold" if index % 2 else style) for index, piece in enumerate(text.split("|")))


def render_placeholder(text: str, width: int) -> list[StyledRow]:
    """Render `text` as the hint of an empty panel."""
    return [row for line in text.splitlines() for row in wrap_row(highlight_keys(line, "dim"), width)]


def flow_rows(pieces: Iterable[StyledRow], width: int, gap: int = 2) -> list[StyledRow]:
    """Lay out `pieces` left to right, wrapping only between pieces."""
    rows: list[StyledRow] = []
    used_width = width
    for piece in pieces:
        piece_width = measure_row(piece)
        if used_width + gap + piece_width > width:
            rows.append(piece)
            used_width = piece_width
        else:
            rows[-1] += ((" " * gap, ""), *piece)
            used_width += gap + piece_width
    return rows


def flow_with_commas(pieces: Sequence[StyledRow], width: int) -> list[StyledRow]:
    """Lay out `pieces` as a comma-separated list. A piece is split only if it is wider than `width`."""
    items = [(*piece, (",", piece[-1][1])) for piece in pieces[:-1]] + list(pieces[-1:])
    return [part for row in flow_rows(items, width, gap=1) for part in wrap_row(row, width)]


def compute_column_width(width: int, column_count: int, gap: int = 2) -> int:
    return (width - gap * (column_count - 1)) // column_count


def arrange_columns(
    items: Sequence[StyledRow], width: int, column_count: int, height: int = 0, gap: int = 2
) -> list[StyledRow]:
    """Lay out `items` in `column_count` columns, in column-major order."""
    if column_count <= 1:
        return list(items)
    height = height or -(-len(items) // column_count)
    column_width = compute_column_width(width, column_count, gap)
    return [
        tuple([span for item in items[y::height] for span in ((" " * gap, ""), *fit_row(item, column_width))][1:])
        for y in range(min(height, len(items)))
    ]


def render_pips(value: int, maximum: int, glyphs: Sequence[str], style: str = "accent") -> StyledRow:
    """Render `value` out of `maximum`. `glyphs` are the filled pip and the empty one."""
    return ((glyphs[0] * value, style), (glyphs[1] * (maximum - value), "faint"))


def render_bar(value: int, maximum: int, width: int, style: str) -> StyledRow:
    """Render a progress bar, which is empty only at 0 or below and full only at `maximum` or above."""
    filled_width = round(width * min(1, max(0, value / maximum))) if maximum > 0 else 0
    filled_width = min(max(filled_width, value > 0), width - (value < maximum))
    return (("━" * filled_width, style), ("─" * (width - filled_width), "faint"))
