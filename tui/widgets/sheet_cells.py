"""Renders the cells of a sheet: traits, stats, meters and budgets."""

from collections.abc import Sequence

from tableside.rules.content.prerequisites import get_kinds
from tableside.rules.engine.game_interface import Meter
from tableside.rules.sheet.model import Budget, DerivedStat, Sheet, Trait
from tableside.rules.views.sheet_layout import Box
from tableside.rules.views.sheet_view import Cell, SheetView
from tableside.tui.games import GameStyle
from tableside.tui.widgets.character_card import format_meter, render_gauge
from tableside.tui.widgets.styled_text import (
    StyledRow,
    fit_row,
    flow_rows,
    measure_row,
    measure_text,
    pad_text,
    render_bar,
    render_pips,
    wrap_row,
)

_MAX_BAR_WIDTH = 24


def get_budget_style(budget: Budget) -> str:
    if budget.spent > budget.total:
        return "bad"
    return "" if budget.is_limit else "good" if budget.spent == budget.total else "warn"


def format_budget(budget: Budget) -> str:
    return f"{budget.format_amount(budget.spent)}/{budget.format_amount(budget.total)}"


def render_budget_labels(budgets: Sequence[Budget], title: str = "") -> StyledRow:
    """Render each budget as spent/total, with its name unless that repeats `title`."""
    row: StyledRow = ()
    for budget in budgets:
        name = "" if budget.name == title else f"{budget.name} "
        row += ((f"{' · ' if row else ''}{name}", "dim"), (format_budget(budget), f"{get_budget_style(budget)} bold"))
    return row


def render_trait_value(trait: Trait, sheet: Sheet, game_style: GameStyle) -> StyledRow:
    if trait.kind == "new":
        return (("+", "accent"),)
    if trait.kind != "rating":
        chosen = sheet.choices.get(trait.key, "")
        is_required = trait.kind == "choice" and "" not in trait.options
        placeholder = ("choose", "warn") if is_required else ("none", "dim")
        return ((chosen, "bold") if chosen else placeholder,)
    value = sheet[trait.key]
    if trait.is_checkbox and value in (0, 1):
        return (("[✓]", "accent bold"),) if value else (("[ ]", "dim"),)
    if trait.result:
        return ((str(value), "" if value else "dim"),)
    if trait.minimum >= 0 and 0 <= value <= trait.maximum <= game_style.max_dot_rating:
        return render_pips(value, trait.maximum, game_style.pips)
    return ((str(value), "bold" if value else "dim"),)


def get_annotation(sheet_view: SheetView, trait: Trait) -> str:
    """Return the annotation, unless it only names a power's kind, as the heading above it does."""
    row = sheet_view.placement.power_rows.get(trait.key)
    return "" if row and trait.annotation in get_kinds(row).values() else trait.annotation


def _join_label(label: StyledRow, value: StyledRow, width: int, annotation: str = "") -> list[StyledRow]:
    """Align `value` to the right of `label`, or below it if they do not fit. `annotation` is dropped first."""
    free_width = width - measure_row(label) - measure_row(value)
    if annotation and measure_text(annotation) + 2 <= free_width:
        return [(*label, (pad_text(f"{annotation} ", free_width, align_right=True), "dim"), *value)]
    if free_width > 0:
        return [(*label, (" " * free_width, ""), *value)]
    if measure_row(value) <= 3:
        rows = wrap_row(label, width - 4, 2)
        return [*rows[:-1], (*fit_row(rows[-1], width - measure_row(value)), *value)]
    return wrap_row((*label, (" ", ""), *value), width, 2)


class CellRenderer:
    """Renders the cells of one group, whose numbers line up in columns."""

    def __init__(self, sheet_view: SheetView, box: Box, cells: Sequence[Cell], game_style: GameStyle) -> None:
        self._sheet_view, self._box, self._game_style = sheet_view, box, game_style
        self._markers = dict(box.markers)
        results = [cell.source for cell in cells if isinstance(cell.source, Trait) and cell.source.result]
        self._result_widths = [
            max((len(trait.result[index]) for trait in results if trait.result), default=0) for index in (0, 1)
        ]
        self._rating_width = max((len(str(sheet_view.sheet[trait.key])) for trait in results), default=0)
        gauges = [cell for cell in cells if isinstance(cell.source, Meter | Budget) or box.bar_maximum]
        self._label_width = max((measure_text(cell.label) for cell in gauges), default=0)

    def render_cell(self, cell: Cell, width: int) -> list[StyledRow]:
        label: StyledRow = ((cell.label, ""),)
        match source := cell.source:
            case Trait():
                return self._render_trait(cell.label, source, width)
            case DerivedStat():
                value: StyledRow = ((source.text, "accent bold"),)
                if self._box.bar_maximum and source.text.lstrip("-").isdecimal():
                    bar = render_bar(int(source.text), self._box.bar_maximum, self._measure_bar(width, 4), "accent")
                    value = (*bar, (f"{source.text:>3}%".rjust(5), "accent bold"))
                return _join_label(label, value, width)
            case Budget():
                style, bar_width = get_budget_style(source), self._measure_bar(width, 9)
                bar = render_bar(source.spent, source.total, bar_width, style or "accent") if bar_width > 2 else ()
                return _join_label(
                    label, (*bar, (format_budget(source).rjust(10 if bar else 0), f"{style} bold")), width
                )
            case Meter():
                return self._render_meter(label, source, width)
        return [(("+ add", "dim"),)]

    def _measure_bar(self, width: int, number_width: int) -> int:
        return min(_MAX_BAR_WIDTH, width - self._label_width - number_width - 2)

    def _render_meter(self, label: StyledRow, meter: Meter, width: int) -> list[StyledRow]:
        text = format_meter(meter)
        if any(caption for caption, _ in meter.boxes):
            levels: dict[str, StyledRow] = {}
            for caption, mark in meter.boxes:
                box = (f"[{mark}]", "" if mark == " " else "bad bold")
                levels[caption] = (*levels.get(caption, ((f"{caption} " if caption else "", "dim"),)), box)
            rows = [part for row in flow_rows(levels.values(), width, 1) for part in wrap_row(row, width)]
            return [*_join_label(label, ((text, "bold"),), width), *rows]
        number_width = max(5, len(text))
        gauge_width = self._measure_bar(width, number_width)
        gauge = render_gauge(meter, gauge_width, False, self._game_style) if gauge_width > 2 else ()
        return _join_label(label, (*gauge, (text.rjust(number_width + 1 if gauge else 0), "bold")), width)

    def _render_trait(self, text: str, trait: Trait, width: int) -> list[StyledRow]:
        sheet_view, box, annotation = self._sheet_view, self._box, get_annotation(self._sheet_view, trait)
        sheet = sheet_view.sheet
        is_owned = trait.key in sheet_view.owned_keys
        is_listed = box.is_list or trait.key in sheet_view.placement.power_rows
        label: StyledRow = ((text, "" if is_owned or trait.kind != "rating" else "dim"),)
        value = render_trait_value(trait, sheet, self._game_style)
        if self._markers:
            label, annotation = ((f"{self._markers.get(annotation, ' ')} ", "accent"), *label), ""
        if box.companion and box.companion.glyph and (key := sheet_view.placement.companion_keys.get(trait.key)):
            label += ((f" {box.companion.glyph * min(sheet[key], 5)}" if sheet[key] else "", "good"),)
        if trait.result:
            connective, final = map(str.rjust, trait.result, self._result_widths, strict=True)
            rating = (value[0][0].rjust(self._rating_width + 1), value[0][1])
            value = (rating, (f" {connective} " if connective else " ", "dim"), (final, "accent bold"))
        elif is_owned and is_listed and trait.kind == "rating" and (trait.is_checkbox or trait.maximum > 5):
            value = ((f"×{sheet[trait.key]}", "bold"),) if sheet[trait.key] > 1 else (("✓", "accent"),)
        return _join_label(label, value, width, annotation)
