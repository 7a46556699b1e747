"""Reads the cached values of an .xlsx, .xlsm or .ods workbook. No formula, macro or link is evaluated."""

import io
import posixpath
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any
from xml.etree.ElementTree import Element
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from tableside.rules.importing.source import Cell, FormulaError
from tableside.saves.formats.document_reader import MEGABYTE, InvalidFileError
from tableside.saves.formats.xml_reader import parse_xml

MAX_UNPACKED_BYTES = 100 * MEGABYTE
MAX_ROW_COUNT, MAX_COLUMN_COUNT = 9999, 702
MAX_CELL_COUNT = 10_000_000
"""Of all the worksheets together, counting the blank cells above and to the left of a value."""

_WORKBOOK_PART, _ODS_PART = "xl/workbook.xml", "content.xml"
_RANGE_PATTERN = re.compile(r"'?([^\[\]!]+?)'?!\$?([A-Z]{1,3})\$?([0-9]{1,7})(?::\$?[A-Z]{1,3}\$?([0-9]{1,7}))?")
# The library allocates the whole rectangle up to the last value, so a distant one is rejected before parsing.
_DISTANT_CELL_PATTERN = re.compile(rb""" r=["'](?:[A-Z]{3}[0-9]+|[A-Z]{1,2}[0-9]{5,})["'][^>/]{0,200}><(?!/)""")
_UNCALCULATED_CELL_PATTERN = re.compile(
    rb'<c r="([A-Z]{1,2})([0-9]{1,4})"(?![^>]* t="str")[^>/]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>'
)
_ODS_TAG_PATTERN = re.compile(rb"<table:(table-row|(?:covered-)?table-cell)(?=[\s/>])([^<>]*)")
_ODS_COUNT_PATTERN = re.compile(rb'table:number-(\w+-\w+)="([0-9]{1,9})')

type MergedRange = tuple[tuple[int, int], tuple[int, int]]
"""The row and column indexes of the first and the last cell."""


def _parse_column_index(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(letters[::-1])) - 1


def _scan_ods(content: bytes) -> Iterator[tuple[int, int, list[MergedRange]]]:
    """Yield the height, the width and the merged ranges of each worksheet.

    The library reads no merges from .ods, and allocates every worksheet on opening, whatever its size.
    """
    for table in re.split(rb"<table:table(?=[\s>])", content)[1:]:
        height = width = top = bottom = column_index = 0
        ranges = []
        for found in _ODS_TAG_PATTERN.finditer(table):
            tag, attributes = found.groups()
            counts = {name: int(count) for name, count in _ODS_COUNT_PATTERN.findall(attributes)}
            if tag == b"table-row":
                top, bottom, column_index = bottom, bottom + counts.get(b"rows-repeated", 1), 0
                continue
            if (row_count := counts.get(b"rows-spanned", 1)) > 1:
                last_index = column_index + counts.get(b"columns-spanned", 1) - 1
                ranges.append(((top, column_index), (top + row_count - 1, last_index)))
            column_index += counts.get(b"columns-repeated", 1)
            if b"value" in attributes or b"formula" in attributes:
                height, width = bottom, max(width, column_index)
        yield height, width, ranges


class WorkbookFile:
    def __init__(self, content: bytes, path: str) -> None:
        self._path, self._sheets = path, dict[tuple[str, bool], Cell]()
        self._cell_count = 0
        with self._convert_errors():
            self._archive = ZipFile(io.BytesIO(content))
            if sum(member.file_size for member in self._archive.infolist()) > MAX_UNPACKED_BYTES:
                reason = f"It unpacks to over {MAX_UNPACKED_BYTES // MEGABYTE} MB. Remove some worksheets."
                raise InvalidFileError(path, reason, code="file_too_large")
            self._is_excel = _WORKBOOK_PART in self._archive.namelist()
            if not (self._is_excel or _ODS_PART in self._archive.namelist()):
                raise InvalidFileError(
                    path, "It is an archive, not an .xlsx or .ods workbook. Unpack it, or save it as .xlsx."
                )
            self._ods_ranges: list[list[MergedRange]] = []
            for height, width, ranges in () if self._is_excel else _scan_ods(self._archive.read(_ODS_PART)):
                self._count_cells(f"number {len(self._ods_ranges) + 1}", height, width)
                self._ods_ranges.append(ranges)
            self._workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [sheet for sheet in self._workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.sheet_names = [sheet.name for sheet in sheets]
        self.hidden_sheet_names = {sheet.name for sheet in sheets if sheet.visible != SheetVisibleEnum.Visible}

    @contextmanager
    def _convert_errors(self) -> Iterator[None]:
        try:
            yield
        except (
            CalamineError,
            BadZipFile,
            zlib.error,
            EOFError,
            KeyError,
            IndexError,
            OSError,
            RuntimeError,
            ValueError,
        ) as error:
            reason = f"It is incomplete, damaged or not a workbook ({str(error)[:80]}). Save it again as .xlsx."
            raise InvalidFileError(self._path, reason) from None

    def _list_elements(self, part_name: str, tag: str) -> list[Element]:
        with self._convert_errors():
            return parse_xml(self._archive.read(part_name), self._path).findall(f".//{{*}}{tag}")

    @cached_property
    def _workbook_elements(self) -> list[Element]:
        return self._list_elements(_WORKBOOK_PART, "*") if self._is_excel else []

    @cached_property
    def _part_names_by_sheet(self) -> dict[str, str]:
        relationships = self._list_elements("xl/_rels/workbook.xml.rels", "Relationship")
        targets = {element.get("Id"): element.get("Target", "") for element in relationships}
        return {
            element.get("name", ""): posixpath.join("xl", targets.get(value, "")).lstrip("/")
            for element in self._workbook_elements
            for attribute, value in element.items()
            if element.tag.endswith("}sheet") and attribute.endswith("}id")
        }

    @cached_property
    def _ranges_by_name(self) -> dict[str, re.Match[str]]:
        """A name of the whole workbook takes precedence over that of one worksheet."""
        elements = [element for element in self._workbook_elements if element.tag.endswith("}definedName")]
        return {
            element.get("name", ""): found
            for element in sorted(elements, key=lambda element: "localSheetId" not in element.attrib)
            if (found := _RANGE_PATTERN.fullmatch(element.text or ""))
        }

    def load_sheet(self, sheet_name: str, is_table: bool = False) -> Cell:
        """With `is_table`, a cell that is merged downward fills its rows, and an uncalculated formula is an error."""
        if (key := (sheet_name, is_table)) not in self._sheets:
            with self._convert_errors():
                rows = self._read_rows(sheet_name, is_table) if sheet_name in self.sheet_names else []
            self._sheets[key] = Cell(sheet_name, rows)
        return self._sheets[key]

    def _count_cells(self, sheet_label: str, height: int, width: int) -> None:
        self._cell_count += height * width
        if height > MAX_ROW_COUNT or width > MAX_COLUMN_COUNT:
            limits = f"{MAX_ROW_COUNT:,} rows or {MAX_COLUMN_COUNT} columns"
            reason = f"The worksheet {sheet_label} has values beyond {limits}. Delete them."
            raise InvalidFileError(self._path, reason, code="file_too_large")
        if self._cell_count > MAX_CELL_COUNT:
            reason = f"Its worksheets span over {MAX_CELL_COUNT:,} cells. Delete stray values, or some worksheets."
            raise InvalidFileError(self._path, reason, code="file_too_large")

    def _read_rows(self, sheet_name: str, is_table: bool) -> list[list[object]]:
        content = self._archive.read(self._part_names_by_sheet[sheet_name]) if self._is_excel else b""
        if _DISTANT_CELL_PATTERN.search(content):
            self._count_cells(f"“{sheet_name}”", MAX_ROW_COUNT + 1, 1)
        sheet = self._workbook.get_sheet_by_name(sheet_name, load_merged_cells=is_table and self._is_excel)
        if self._is_excel and sheet.end:
            self._count_cells(f"“{sheet_name}”", sheet.end[0] + 1, sheet.end[1] + 1)
        rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        for row in (row for row in rows if CellError in map(type, row)):
            row[:] = [FormulaError(value.value) if type(value) is CellError else value for value in row]
        if not is_table:
            return rows
        for letters, number in _UNCALCULATED_CELL_PATTERN.findall(content):
            index = _parse_column_index(letters.decode())
            for row in rows[int(number) - 1 : int(number)]:
                row += [""] * (index + 1 - len(row))
                row[index] = FormulaError("=…")
        ranges = sheet.merged_cell_ranges if self._is_excel else self._ods_ranges[self.sheet_names.index(sheet_name)]
        for (top, left), (bottom, right) in ranges or ():
            for row in rows[top + 1 : bottom + 1]:
                if left == right < min(len(row), len(rows[top])):
                    row[left] = rows[top][left]
        return rows

    def list_named_cells(self, name: str) -> list[Cell]:
        if not (found := self._ranges_by_name.get(name)):
            return []
        sheet_name, letters, first_number, last_number = found.groups()
        origin = self.load_sheet(sheet_name.replace("''", "'"))
        column_index = _parse_column_index(letters)
        last_number = max(int(first_number), min(int(last_number or 0), len(origin.rows)))
        return [origin.get_neighbor(number - 1, column_index) for number in range(int(first_number), last_number + 1)]
