"""Renders Markdown as styled rows. HTML stays text, and a link is only its text and its address."""

from collections.abc import Iterator
from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from tableside.rules.text import sanitize_text
from tableside.tui.widgets.styled_text import Span, StyledRow, apply_style, fit_row, measure_row, wrap_row

# One reference definition could repeat a long address thousands of times.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable("strikethrough").disable("reference")
_MAX_TABLE_CELLS = 10_000
_INLINE_STYLES = {"strong": "bold", "em": "italic", "s": "strike", "code_inline": "accent", "link": "underline"}
_MIN_WIDTH = 8
_MAX_INLINE_DEPTH = 8
_LINE_BREAK: Span = ("\n", "")


@lru_cache(8)
def render_markdown(text: str, width: int) -> list[StyledRow]:
    # Each row of a table is padded to the width of its header, so a short text could have very many cells.
    lines = text.split("\n")
    allows_tables = max(line.count("|") for line in lines) * len(lines) <= _MAX_TABLE_CELLS
    tokens = (_PARSER.enable if allows_tables else _PARSER.disable)("table").parse(text)
    for token in tokens:  # emphasis has no nesting limit, and the tree is built recursively
        children = token.children or []
        token.children = [child for child in children if not child.nesting or child.level < _MAX_INLINE_DEPTH]
    return _render_children(SyntaxTreeNode(tokens), width)


def _sanitize_span(text: str, style: str) -> Span:
    """A character reference, such as &#x202e;, can produce a control character."""
    return sanitize_text(f"|{text}|")[1:-1], style


def _render_spans(node: SyntaxTreeNode, style: str = "") -> Iterator[Span]:
    style = f"{style} {_INLINE_STYLES.get(node.type, '')}".strip()
    if node.type in ("softbreak", "hardbreak"):
        yield _LINE_BREAK
    elif node.type in ("text", "text_special", "code_inline"):
        yield _sanitize_span(node.content, style)
    for child in node.children:
        yield from _render_spans(child, style)
    if node.markup != "autolink" and (address := node.attrs.get("href") or node.attrs.get("src")):
        yield _sanitize_span(f" ({address})", "dim")


def _wrap_spans(node: SyntaxTreeNode, width: int, style: str = "") -> list[StyledRow]:
    lines: list[list[Span]] = [[]]
    for span in _render_spans(node, style):
        if span is _LINE_BREAK:
            lines.append([])
        else:
            lines[-1].append(span)
    return [row for line in lines for row in wrap_row(tuple(line), width)]


def _render_children(node: SyntaxTreeNode, width: int) -> list[StyledRow]:
    rows: list[StyledRow] = []
    for child in node.children:
        if rows and node.type != "list_item":
            rows.append(())
        rows += _render_block(child, max(_MIN_WIDTH, width))
    return rows


def _render_block(node: SyntaxTreeNode, width: int) -> list[StyledRow]:
    match node.type:
        case "heading":
            return _wrap_spans(node, width, "accent bold" if node.tag in ("h1", "h2") else "bold")
        case "blockquote":
            return [(("│ ", "faint"), *row) for row in _render_children(node, width - 2)]
        case "bullet_list" | "ordered_list":
            rows: list[StyledRow] = []
            for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
                marker = "• " if node.type == "bullet_list" else f"{number}. "
                for index, row in enumerate(_render_children(item, width - len(marker)) or [()]):
                    rows.append(((" " * len(marker) if index else marker, "accent"), *row))
            return rows
        case "fence" | "code_block":
            return [row for line in node.content.splitlines() for row in wrap_row(((line, "dim"),), width) or [()]]
        case "hr":
            return [(("─" * width, "faint"),)]
        case "table":
            return _render_table(node, width)
    return _wrap_spans(node, width)


def _render_table(node: SyntaxTreeNode, width: int) -> list[StyledRow]:
    """Align the columns if they fit. Otherwise wrap each row."""
    lines = [[tuple(_render_spans(cell)) for cell in row.children] for part in node.children for row in part.children]
    lines[0] = [apply_style(cell, "bold") for cell in lines[0]]
    widths = [max(map(measure_row, column)) for column in zip(*lines, strict=True)]
    if sum(widths) + 3 * (len(widths) - 1) <= width:
        lines = [list(map(fit_row, cells, widths, strict=True)) for cells in lines]
    joined = [tuple(span for cell in cells for span in ((" │ ", "faint"), *cell))[1:] for cells in lines]
    return [row for line in joined for row in wrap_row(line, width, 2)]
