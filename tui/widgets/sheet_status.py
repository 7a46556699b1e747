"""Renders what surrounds a sheet: its tabs, the steps of creation, and the character's condition."""

from collections.abc import Sequence

from tableside.rules.views.sheet_view import SheetView, StepView
from tableside.tui.widgets.character_card import format_meter, render_effects
from tableside.tui.widgets.sheet_cells import render_budget_labels
from tableside.tui.widgets.sheet_summary import render_legality, render_problems
from tableside.tui.widgets.styled_text import (
    StyledRow,
    fit_row,
    flow_rows,
    highlight_keys,
    justify_row,
    measure_row,
    wrap_row,
    wrap_text,
)

_READY_TEXT = "Every step is done. |l| ends creation."


def _render_step(view: StepView, is_current: bool) -> StyledRow:
    if view.is_done:
        return (("✓", "good"), (f" {view.step.title}  ", "dim"))
    remaining = [budget for budget in view.budgets if budget.spent < budget.total]
    count = remaining[0].format_amount(sum(budget.total - budget.spent for budget in remaining)) if remaining else ""
    has_error = any(problem.severity != "warning" for problem in view.problems)
    marker = ("▶", "accent") if is_current else ("✗", "bad") if has_error and not count else ("○", "warn")
    return (marker, (f" {view.step.title}", "bold" if is_current else ""), (f" {count}  " if count else "  ", "warn"))


def _render_steps(steps: Sequence[StepView], current: StepView | None, width: int) -> StyledRow:
    """Render each step with its unspent points. If they exceed `width`, drop the finished and then the last ones."""
    if all(view.is_done for view in steps):
        return (("✓ ", "good"), *highlight_keys(_READY_TEXT))
    prefix = highlight_keys("|n| next: ", "dim")
    pieces = [_render_step(view, view is current) for view in steps]
    if measure_row(sum(pieces, prefix)) > width:
        pieces = [piece for piece, view in zip(pieces, steps, strict=True) if not view.is_done]
    count = len(pieces)
    while count > 1 and measure_row(sum(pieces[:count], prefix)) + (2 if count < len(pieces) else 0) > width:
        count -= 1
    return (*sum(pieces[:count], prefix), (f"+{len(pieces) - count}" if count < len(pieces) else "", "dim"))


def render_hint(view: StepView, width: int) -> list[StyledRow]:
    return wrap_row(((f"{view.step.title}: ", "bold"), *highlight_keys(view.step.hint)), width)


def render_todo(sheet_view: SheetView, current: StepView | None, width: int) -> list[StyledRow]:
    """Render the current step's hint, and the problems."""
    problems = [
        problem
        for problem in sheet_view.validation.problems
        if problem.trait_key not in sheet_view.budgets or problem.severity != "warning"
    ]
    return [
        *(render_hint(current, width) if current and not current.is_done else ()),
        *render_problems(problems, width),
    ]


def render_condition(sheet_view: SheetView, width: int) -> list[StyledRow]:
    view, character_id = sheet_view.view, sheet_view.character_id
    items = view.get_belongings(character_id).list_labels()
    rows = wrap_text(", ".join(items), width) if items else []
    return rows + render_effects(view.get_character(character_id).effects, width) or [(("Nothing.", "dim"),)]


def render_tab_row(
    sheet_view: SheetView, indexes: Sequence[int], current_index: int, width: int
) -> tuple[StyledRow, list[tuple[int, int]]]:
    """Return the name, tabs and legality, and for clicks each tab's end column and index; the name's is -1."""
    view, legality = sheet_view.view, (*render_legality(sheet_view.validation), (" ", ""))
    tabs = {index: (f" {sheet_view.tabs[index].title} ", "") for index in indexes}
    tabs[current_index] = (f"[{sheet_view.tabs[current_index].title}]", "accent bold")
    row: StyledRow = ((f" {view.get_name(sheet_view.character_id)}", "accent bold"),)
    description = ((f" · {view.describe_character(sheet_view.character_id)}".rstrip(" ·"), "dim"),)
    hint = highlight_keys(" |, .| tabs", "dim") if len(tabs) > 1 else ()
    free_width = width - measure_row((*tabs.values(), *legality, *hint)) - 3
    if measure_row(row) > free_width:
        legality, free_width = legality[1:], free_width + measure_row(legality[:1])
    has_description = measure_row(row + description) <= free_width
    row = row + description if has_description else fit_row(row, min(measure_row(row), max(6, free_width)))
    row += (("  ", ""),)
    ends = [(measure_row(row), -1)]
    for index, span in tabs.items():
        row += (span,)
        ends.append((measure_row(row), index))
    return justify_row(row + hint if measure_row(row + hint + legality) < width else row, legality, width), ends


def render_status_row(sheet_view: SheetView, current: StepView | None, width: int) -> StyledRow:
    """Render the steps of creation or else the meters, and the budgets that no box shows."""
    budgets = () if sheet_view.placement.has_budget_box else sheet_view.unplaced_budgets
    amounts = (*render_budget_labels(budgets), (" ", ""))
    free_width = width - measure_row(amounts) - 2
    if sheet_view.steps:
        return justify_row(((" ", ""), *_render_steps(sheet_view.steps, current, free_width)), amounts, width)
    character = sheet_view.view.get_character(sheet_view.character_id)
    pieces: list[StyledRow] = [
        ((f"{meter.label} ", "dim"), (format_meter(meter), "bold")) for meter in character.meters if meter.is_drawn
    ]
    pieces += [((tag, "warn"),) for tag in character.tags]
    return justify_row(((" ", ""), *next(iter(flow_rows(pieces, free_width)), ())), amounts, width)
