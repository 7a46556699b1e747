"""Reads the tables of named rows from CSV or a worksheet, as a GM lays it out."""

import csv
import io
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from itertools import islice, pairwise
from typing import NamedTuple

from tableside.rules.content.rulebook import Rulebook, list_table_names, load_first_release
from tableside.rules.content.schema import READ_ONLY_FIELDS, get_editable_fields
from tableside.rules.content.type_coercion import SchemaError, cache, normalize_field_name, resolve_name
from tableside.rules.house_rules.overrides import MAX_OVERRIDES
from tableside.rules.importing.report import ImportReport
from tableside.rules.importing.source import EMPTY_MARKS, FormulaError
from tableside.rules.text import format_list, sanitize_text
from tableside.saves.formats.document_reader import InvalidFileError

_MAX_TITLE_ROWS = 20
_MAX_COLUMNS = 200
_TOO_MANY_ROWS_MESSAGE = f"It has over {MAX_OVERRIDES:,} rows. Remove some."
_SUMMARY_LABELS = ("total", "totals", "subtotal", "grand total")
_NAME_HEADINGS = ("item", "title", "nombre")
_FIELD_ALIASES = {"notes": "note", "armour": "armor", "defense": "defence"}


class UnknownTableError(InvalidFileError):
    """The rows are not those of any one table."""


class Row(NamedTuple):
    line_number: int
    texts: dict[int, str]
    """The text of each cell that has one, by column index."""
    values: Sequence[object] = ()

    def list_headings(self) -> list[str]:
        return [*map(_normalize_heading, self.texts.values())]


class Table(NamedTuple):
    name: str
    records: list[tuple[int, dict[str, str]]]
    """The line number, and the cell of each field that has a column, including blank cells."""
    skipped_headings: list[str]


def _normalize_heading(text: str) -> str:
    return normalize_field_name(text).strip('"').rstrip(": ")


def _format_cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.15g}"
    text = value.text if isinstance(value, FormulaError) else str(value)
    text = "\n".join(map(sanitize_text, text.splitlines())).strip()
    return "" if text in EMPTY_MARKS else text


@cache
def _index_fields(rulebook_type: type[Rulebook]) -> dict[str, dict[str, str]]:
    """Return the field of each normalized heading, by table."""
    indexes = {}
    for table_name in list_table_names(rulebook_type):
        fields = {normalize_field_name(name): name for name in get_editable_fields(rulebook_type, table_name)}
        aliases = {alias: fields[name] for alias, name in _FIELD_ALIASES.items() if name in fields}
        indexes[table_name] = aliases | fields
    return indexes


@cache
def _collect_field_headings(rulebook_type: type[Rulebook]) -> frozenset[str]:
    return frozenset(heading for fields in _index_fields(rulebook_type).values() for heading in fields) - {"name"}


def _rank_header(row: Row, rulebook_type: type[Rulebook]) -> int:
    """Return 0 if `row` cannot be a header. With 4 it is certainly one; with 3, if it begins a table."""
    headings, field_headings = row.list_headings(), _collect_field_headings(rulebook_type)
    field_count, has_name = len(field_headings.intersection(headings)), "name" in headings
    if not any(heading.lstrip("+ ")[:1].isdecimal() for heading in headings):
        if has_name and field_count:
            return 4
        if field_count >= 2 and 2 * field_count > len(headings):
            return 3
    return 2 if has_name else int(not field_headings.isdisjoint(headings[1:]))


def _find_header_index(rows: Sequence[Row], rulebook_type: type[Rulebook]) -> int | None:
    """Return the index of the first row that is certainly a header, else of the likeliest."""
    ranks = [min(3, _rank_header(row, rulebook_type)) for row in rows]
    return ranks.index(max(ranks)) if any(ranks) else None


def build_rows(numbered_values: Iterable[tuple[int, Sequence[object]]]) -> list[Row]:
    """Return the rows that are not blank."""
    return [
        Row(line_number, texts, values)
        for line_number, values in numbered_values
        if (
            texts := {
                index: text for index, value in enumerate(values) if value != "" and (text := _format_cell(value))
            }
        )
    ]


def parse_csv(text: str, path: str, rulebook_type: type[Rulebook]) -> list[Row]:
    """The delimiter is the one that makes a line the header. The lines above it need not be valid CSV."""
    lines = io.StringIO(text).readlines()
    first_lines = islice(
        ((number, line) for number, line in enumerate(lines, 1) if line.strip(",;|\t\n ")), _MAX_TITLE_ROWS
    )
    candidates = [
        (row, delimiter)
        for number, line in first_lines
        for delimiter in ",;\t|"
        for row in build_rows([(number, line.split(delimiter, _MAX_COLUMNS))])
    ]
    if (index := _find_header_index([row for row, _ in candidates], rulebook_type)) is None:
        return []
    (first_number, *_), delimiter = candidates[index]
    rows = [
        row
        for row, each in candidates[:index]
        if each == delimiter and not lines[row.line_number - 1].startswith("sep=")
    ]
    reader = csv.reader(lines[first_number - 1 :], delimiter=delimiter, skipinitialspace=True, strict=True)
    line_number = first_number
    try:
        for cells in reader:
            rows += build_rows([(line_number, cells)])
            if len(rows) > 2 * MAX_OVERRIDES:
                raise InvalidFileError(path, _TOO_MANY_ROWS_MESSAGE, line_number)
            line_number = first_number + reader.line_num
    except csv.Error as error:
        raise InvalidFileError(path, f"It is not valid CSV ({error}). Check its quotes.", line_number) from None
    return rows


def _is_noun_of(text: str, table_name: str) -> bool:
    words, noun = f" {normalize_field_name(text).replace('armour', 'armor')} ", normalize_field_name(table_name)
    return any(f" {form} " in words for form in (noun, f"{noun}s", noun.removesuffix("s"), noun.removesuffix("es")))


def _infer_table_name(
    titles: Sequence[str], hints: Sequence[str], headings: Sequence[str], rulebook_type: type[Rulebook]
) -> str:
    """Return the one table that a title or the first heading names, else the one with the most of `headings`.

    `hints` break a tie.
    """
    nouns, headings = ([], [*{*headings} - {*READ_ONLY_FIELDS}]) if "name" in headings else (headings[:1], headings[1:])
    counts = {name: len(fields.keys() & set(headings)) for name, fields in _index_fields(rulebook_type).items()}
    closest = [name for name, count in counts.items() if count == max(counts.values())]
    plausible = [name for name, count in counts.items() if 2 * count >= max(counts.values())]
    # A file that the first release could read keeps its table, unless it is named after a later one that fits as well.
    released_names, candidates = load_first_release(rulebook_type), list(counts)
    fitting = [name for name in closest if name in released_names and counts[name] == len(headings) and not nouns]
    if fitting:
        candidates = [name for name in counts if name in released_names or name in closest]
    for texts, names in ((titles, candidates), (nouns, plausible), (hints, closest)):
        for text in texts:
            if len(matches := [name for name in names if _is_noun_of(text, name)]) == 1:
                return matches[0]
    closest = fitting if len(fitting) == 1 else closest
    if len(closest) > 1:
        raise SchemaError((), f"It could hold {format_list(closest)}. Name it after its table, such as {closest[0]}.")
    return closest[0]


def _assign_fields(header: Row, rows: Sequence[Row], table_name: str, fields: dict[str, str]) -> dict[int, str]:
    """Return the field of each column that has one, by index."""
    fields_by_column: dict[int, str] = {}
    for index, heading in header.texts.items():
        if field := (fields | {name: name for name in READ_ONLY_FIELDS}).get(_normalize_heading(heading)):
            if field in fields_by_column.values():
                raise SchemaError((), f"Two columns are headed “{heading}”. Remove one.")
            fields_by_column[index] = field
    if "name" not in fields_by_column.values():
        headings = {index: text for index, text in header.texts.items() if index not in fields_by_column}
        columns = [
            *(index for index, text in headings.items() if _is_noun_of(text, table_name)),
            *(index for index, text in headings.items() if _normalize_heading(text) in _NAME_HEADINGS),
            *(
                index
                for index in headings
                if index < min(fields_by_column, default=index + 1)
                and not all(row.texts.get(index, "0").isdecimal() for row in rows if len(row.texts) > 1)
            ),
        ]
        if not columns:
            raise SchemaError((), "No column is headed “name”. Give that heading to the column of names.")
        fields_by_column[columns[0]] = "name"
    return fields_by_column


def _is_title(rows: Sequence[Row]) -> bool:
    """Return whether the last of `rows`, which has one cell, stands apart from the table that `rows` begin with."""
    return len(rows) > 1 and (len(rows[-2].texts) > 1 or rows[-2].line_number < rows[-1].line_number - 1)


class TableReader(NamedTuple):
    """Reads one worksheet or CSV file."""

    location: str
    """The prefix of errors."""
    titles: list[str]
    """The names of the worksheet and the file, which may name the table."""
    rulebook_type: type[Rulebook]
    report: ImportReport
    table_name: str | None = None
    is_worksheet: bool = False

    def read_tables(self, rows: Sequence[Row]) -> list[Table]:
        """Tables may stand side by side with a blank column between them, or one below another."""
        if (index := _find_header_index(rows[:_MAX_TITLE_ROWS], self.rulebook_type)) is None:
            raise UnknownTableError(self.location, "No column is headed “name”. Head each column with a field's name.")
        if len(rows[index].texts) > _MAX_COLUMNS:
            reason = f"It has over {_MAX_COLUMNS} columns. Remove some."
            raise InvalidFileError(self.location, reason, rows[index].line_number)
        blocks = []
        for strip in self._split_columns(rows[index:]):
            titles = (
                text for row in rows[:index][-1:] for column, text in row.texts.items() if column in strip[0].texts
            )
            blocks += self._split_rows(strip, next(titles, ""))
        tables, errors = [], []
        for title, (header, *body) in blocks:
            try:
                tables.append(self._read_table(header, body, title, len(blocks) == 1))
            except UnknownTableError as error:
                errors.append(error)
        if not tables:
            raise errors[0]
        self.report.add_items("Skipped", "Not a table of this game", *(str(error).rstrip(".") for error in errors))
        texts = (" ".join(row.texts.values()) for row in rows[:index])
        self.report.add_items("Skipped", "Rows above the headings", *texts)
        return tables

    def _split_columns(self, rows: Sequence[Row]) -> Iterator[Sequence[Row]]:
        texts = rows[0].texts
        starts = [index for index in texts if index - 1 not in texts]
        boundaries = [0]
        for start, end in pairwise([*starts[1:], max(texts) + 1]):
            segment = Row(0, {index: text for index, text in texts.items() if start <= index < end})
            rank, first_heading = _rank_header(segment, self.rulebook_type), segment.list_headings()[0]
            is_noun = any(_is_noun_of(first_heading, name) for name in list_table_names(self.rulebook_type))
            has_own_names = first_heading == "name" or (is_noun and rank and " " not in first_heading)
            # A spacer column may also divide the fields of one table.
            if has_own_names and (first_heading == "name" or not self._is_spaced_field(rows[0], start)):
                boundaries.append(start)
        if len(boundaries) == 1:
            yield rows
            return
        for start, end in pairwise([*boundaries, sys.maxsize]):
            strip = (
                row._replace(texts={index: text for index, text in row.texts.items() if start <= index < end})
                for row in rows
            )
            yield [row for row in strip if row.texts]

    def _is_spaced_field(self, header: Row, start: int) -> bool:
        """Return whether one table has a field for each of the fields in `header`, among them that at `start`."""
        field_headings = _collect_field_headings(self.rulebook_type)
        headings = [heading for heading in header.list_headings()[1:] if heading in field_headings]
        return (
            _normalize_heading(header.texts[start]) in headings
            and len(headings) == len(set(headings))
            and any(fields.keys() >= set(headings) for fields in _index_fields(self.rulebook_type).values())
        )

    def _split_rows(self, rows: Sequence[Row], title: str) -> list[tuple[str, list[Row]]]:
        """Return the title and the rows, header first, of each table. A repetition of the header is dropped."""
        blocks = [(title, [rows[0]])]
        for previous, row in pairwise(rows):
            header = blocks[-1][1][0]
            if all(
                _normalize_heading(text) == _normalize_heading(header.texts.get(index, ""))
                for index, text in row.texts.items()
            ):
                continue
            has_title = len(previous.texts) == 1 and previous is not header
            follows_gap = has_title or previous.line_number < row.line_number - 1
            rank = _rank_header(row, self.rulebook_type)
            if rank == 4 or (follows_gap and rank >= 2 and len(row.texts) > 1):
                title = next(iter(previous.texts.values())) if has_title and _is_title(blocks[-1][1]) else ""
                if title:
                    blocks[-1][1].pop()
                    self.report.add_items("Skipped", "Rows above the headings", title)
                blocks.append((title, []))
            blocks[-1][1].append(row)
        return blocks

    def _has_section_rows(self, table: Table, header: Row, rows: Sequence[Row]) -> bool:
        """Return whether a row with one cell is a heading. In a plain CSV file, it is a row of defaults."""
        fields = get_editable_fields(self.rulebook_type, table.name)
        return bool(
            self.is_worksheet
            or table.skipped_headings
            or "name" not in header.list_headings()
            or any(field.required for name, field in fields.items() if name != "name")
            or (rows[1:] and len(rows[0].texts) == 1 < len(rows[1].texts))
        )

    def _read_table(self, header: Row, rows: Sequence[Row], title: str, is_alone: bool) -> Table:
        location, headings, report = self.location, header.list_headings(), self.report
        titles, hints = (self.titles, [title]) if is_alone else ([], [title, *self.titles * (len(headings) > 2)])
        error_type: type[InvalidFileError] = UnknownTableError
        try:
            table_name = self.table_name or _infer_table_name(titles, hints, headings, self.rulebook_type)
            error_type = InvalidFileError
            table_name = resolve_name(table_name, list_table_names(self.rulebook_type), "table", ())
            fields = _index_fields(self.rulebook_type)[table_name]
            fields_by_column = _assign_fields(header, rows, table_name, fields)
        except SchemaError as error:
            raise error_type(location, error, header.line_number) from None
        data_column_count = len({*fields_by_column.values()} - {*READ_ONLY_FIELDS, "note"})
        table = Table(table_name, [], [])
        unused_fields = [name for name, field in fields.items() if field not in fields_by_column.values()]
        for heading in (sanitize_text(text) for index, text in header.texts.items() if index not in fields_by_column):
            close_names = get_close_matches(
                _normalize_heading(re.split(r"[(\[]", heading[:80])[0]), unused_fields, 1, 0.8
            )
            table.skipped_headings.append(f"“{heading}”" + "".join(f" (did you mean {name}?)" for name in close_names))
        # A worksheet of the GM's own notes is likely to share a heading or two with some table.
        has_enough_fields = data_column_count >= (
            1 if _is_noun_of(" ".join([*titles, *hints, headings[0]]), table_name) else 2
        )
        if (self.is_worksheet or not is_alone) and table.skipped_headings and not has_enough_fields:
            reason = f"Its columns are not fields of {table_name}. Rename them."
            raise UnknownTableError(location, reason, header.line_number)
        has_sections = data_column_count > 1 and self._has_section_rows(table, header, rows)
        for row in rows:
            first_text = next(iter(row.texts.values()))
            if len(row.texts) == 1 and has_sections:
                report.add_items("Skipped", f"Rows of {table_name} with one cell, as section headings", first_text)
            elif _normalize_heading(first_text) in _SUMMARY_LABELS:
                report.add_items("Skipped", f"Summary rows of {table_name}", first_text)
            else:
                self._add_record(table, header, row, fields_by_column)
        if not table.records:
            raise UnknownTableError(location, "It has headings but no rows. Add some.", header.line_number)
        report.add_items("Skipped", f"Columns that are not fields of {table_name}", *table.skipped_headings)
        return table

    def _add_record(self, table: Table, header: Row, row: Row, fields_by_column: dict[int, str]) -> None:
        for index, text in row.texts.items():
            if index not in header.texts and not self.is_worksheet:  # an unquoted delimiter has shifted the cells
                reason = f"“{text[:40]}” is in a column with no heading. Add a heading, or remove the cell."
                raise InvalidFileError(self.location, reason, row.line_number)
            if index not in header.texts:
                self.report.add_items("Skipped", f"Cells of {table.name} with no heading", text)
            elif index in fields_by_column and not isinstance(value := row.values[index], str | int | float):
                kind = "a formula without a valid result" if isinstance(value, FormulaError) else "a date or time"
                reason = f"“{text}” under “{header.texts[index]}” is {kind}. Type the value as text or a number."
                raise InvalidFileError(self.location, reason, row.line_number)
        if not row.texts.keys().isdisjoint(fields_by_column):
            cells = {field: row.texts.get(index, "") for index, field in fields_by_column.items()}
            table.records.append((row.line_number, cells))
        if len(table.records) > MAX_OVERRIDES:
            raise InvalidFileError(self.location, _TOO_MANY_ROWS_MESSAGE, row.line_number)
