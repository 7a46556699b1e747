"""Renders a sheet's legality, traits, budgets and problems."""

from collections.abc import Sequence

from tableside.rules.sheet.model import Budget, Problem
from tableside.rules.sheet.validation import ValidationResult
from tableside.rules.text import format_count
from tableside.rules.views.seat_view import SeatView
from tableside.tui.games import get_game_style
from tableside.tui.widgets.styled_text import (
    StyledRow,
    arrange_columns,
    compute_column_width,
    justify_row,
    measure_row,
    measure_text,
    pad_text,
    render_bar,
    render_divider,
    render_pips,
    wrap_row,
)
lazy from tableside.rules.views.sheet_summary import SummaryItem, group_by_layout

_MAX_COLUMN_WIDTH = 24
_MIN_DOTS_WIDTH = 60
_PROBLEM_MARKERS = {
    "illegal": ("✗", "bad"),
    "unfinished": ("○", "warn"),
    "waived": ("!", "warn"),
    "warning": ("·", "dim"),
}


def render_legality(validation: ValidationResult) -> StyledRow:
    sheet = validation.sheet
    origin_labels = {"built": "in play" if sheet.is_locked else "creation", "paper": "from paper", "quick": "quick NPC"}
    stage: StyledRow = ((f"{origin_labels[sheet.creation_method]} · ", "dim"),)
    if errors := validation.errors:
        return (*stage, (f"✗ {format_count(len(errors), 'problem')}", "bad"))
    is_forced = any(problem.severity == "waived" for problem in validation.problems)
    if validation.unspent_labels and not sheet.is_locked and not is_forced:
        return (*stage, ("legal, points left", "warn"))
    return (*stage, ("! forced by the GM", "warn") if is_forced else ("✓ legal", "good"))


def _render_section(title: str, entries: Sequence[tuple[str, StyledRow]], width: int) -> list[StyledRow]:
    """Render labels and their values in as many aligned columns as fit. Long ones follow, a row each."""
    widths = [measure_text(label) + measure_row(value) + bool(value) for label, value in entries]
    max_width = max(_MAX_COLUMN_WIDTH, (width - 2) // 2) if any(value for _, value in entries) else width
    column_width = max((each for each in widths if each <= max_width), default=1)
    column_count = max(1, (width + 2) // (max(column_width, width // 4 - 2) + 2))
    cell_width = min(compute_column_width(width, column_count), column_width + 4)
    cells, long_rows = [], []
    for (label, value), entry_width in zip(entries, widths, strict=True):
        if entry_width <= min(max_width, cell_width):
            cells.append(justify_row(((label, ""),), value, cell_width))
        else:
            long_rows += wrap_row(((f"{label} ", ""), *value), width, 2)
    heading = render_divider(((f"{title} ", "accent bold"),), width)
    return [heading, *arrange_columns(cells, width, column_count if cells else 1), *long_rows]


def render_summary(
    view: SeatView, id: str, validation: ValidationResult, item_names: Sequence[str], width: int
) -> list[StyledRow]:
    """Render the items and the owned traits that the card omits, grouped as on the game's sheet."""
    game_style = get_game_style(view.game.key)

    def render_value(item: SummaryItem) -> StyledRow:
        trait, rating = item.trait, item.value
        if item.is_checked:
            return ()
        if (
            isinstance(rating, int)
            and width >= _MIN_DOTS_WIDTH
            and 0 < rating <= trait.maximum <= game_style.max_dot_rating
        ):
            return render_pips(rating, trait.maximum, game_style.pips)
        return ((str(rating), "bold"),)

    sections: dict[str, list[tuple[str, StyledRow]]] = {"Carries": [(name, ()) for name in item_names]}
    if validation.sheet.creation_method != "quick":
        meters = [meter for meter in view.get_character(id).meters if meter.is_drawn]
        groups = group_by_layout(game_style.load_layout(), view.rulebook, validation, meters, view.list_card_stats(id))
        for title, items in groups.items():
            sections[title] = [(item.label, render_value(item)) for item in items if item.stored_value]
    return [row for title, entries in sections.items() if entries for row in _render_section(title, entries, width)]


def render_budgets(budgets: Sequence[Budget], width: int) -> list[StyledRow]:
    amounts = [f"{budget.format_amount(budget.spent)}/{budget.format_amount(budget.total)}" for budget in budgets]
    amount_width = max(map(len, amounts), default=0)
    name_width = min(width - amount_width - 5, max((measure_text(budget.name) for budget in budgets), default=0))
    rows = []
    for budget, amount in zip(budgets, amounts, strict=True):
        bar_style = "bad" if budget.spent > budget.total else "good" if budget.spent == budget.total else "accent"
        bar_row = render_bar(budget.spent, budget.total, max(3, width - name_width - amount_width - 2), bar_style)
        amount_style = "bad bold" if budget.spent > budget.total else "bold"
        amount_span = (pad_text(amount, amount_width + 1, align_right=True), amount_style)
        rows.append(((pad_text(budget.name, name_width) + " ", ""), *bar_row, amount_span))
    return rows


def render_problems(problems: Sequence[Problem], width: int) -> list[StyledRow]:
    rows: list[StyledRow] = []
    for problem in problems:
        marker, style = _PROBLEM_MARKERS[problem.severity]
        suffix = " Forced by the GM." if problem.severity == "waived" else ""
        rows += wrap_row(((f"{marker} {problem.message}{suffix}", style),), width, 2)
    return rows
