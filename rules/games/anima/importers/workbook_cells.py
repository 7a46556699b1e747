"""Locates values in the community workbook by defined name or by label, since its versions move them."""

from collections.abc import Iterator
from typing import NamedTuple

from tableside.rules.errors import RuleError
from tableside.rules.importing.draft import list_match_keys
from tableside.rules.importing.source import Cell, Workbook

_MAX_TABLE_WIDTH = 30
_BLANK_CELL = Cell("", ())


class Location(NamedTuple):
    """A defined name, and for the versions that lack it a label and the offset from that label."""

    name: str = ""
    sheet_name: str = ""
    label: str = ""
    row_offset: int = 0
    column_offset: int = 0
    label_column: int | None = None


class TableRow(NamedTuple):
    """A row of one of the workbook's reference tables."""

    first_cell: Cell
    offsets_by_heading: dict[str, int]

    def __call__(self, heading: str) -> Cell:
        offset = self.offsets_by_heading.get(heading)
        return _BLANK_CELL if offset is None else self.first_cell.get_neighbor(0, offset)


def find_cell(workbook: Workbook, location: Location) -> Cell:
    """Return a blank cell if this version has neither the name nor the label."""
    if cells := workbook.list_named_cells(location.name):
        return cells[0]
    labels = workbook.load_sheet(location.sheet_name).iterate_labels(location.label) if location.label else ()
    label = next((cell for cell in labels if location.label_column in (None, cell.column_index)), None)
    return label.get_neighbor(location.row_offset, location.column_offset) if label else _BLANK_CELL


def require_integer(workbook: Workbook, location: Location) -> int:
    cell = find_cell(workbook, location)
    if (value := cell.find_integer()) is None:
        cause = f"{location.name} is {f'blank, at {cell.address}' if cell.sheet_name else 'not defined'}."
        raise RuleError(cause, "Save version 8.6 or 8.7 from Excel, as .xlsm or .xlsx.", code="missing_field")
    return value


def iterate_column(workbook: Workbook, sheet_name: str, label: str, end_label: str = "") -> Iterator[Cell]:
    """Yield the cells with text between `label` and `end_label`."""
    cells = find_cell(workbook, Location("", sheet_name, label)).iterate_below(end_label)
    return (cell for cell in cells if cell.get_text())


def load_table(workbook: Workbook, name: str) -> dict[str, TableRow]:
    """Return the rows of the defined name `name` by match key. Its headings are in the row above."""
    cells = workbook.list_named_cells(name)
    offsets = {
        cells[0].get_neighbor(-1, offset).get_text(): offset for offset in range(_MAX_TABLE_WIDTH, -1, -1) if cells
    }
    return {list_match_keys(text)[0]: TableRow(cell, offsets) for cell in cells if (text := cell.get_text())}


def find_table_row(table: dict[str, TableRow], name: str) -> TableRow:
    if (row := table.get(list_match_keys(name)[0])) is None:
        raise RuleError("The workbook's own tables have no numbers for it.", code="unknown_name")
    return row


def is_affirmative(cell: Cell) -> bool:
    return cell.has_label("Sí")
