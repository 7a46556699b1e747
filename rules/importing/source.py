"""Read-only views of another program's file: JSON values and worksheet cells. Their errors name the location."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Protocol
from xml.etree.ElementTree import Element

from tableside.rules.errors import RuleError
from tableside.rules.search import normalize_for_search
from tableside.rules.text import MAX_NUMBER, parse_integer, sanitize_text

EMPTY_MARKS = ("", "-", "–", "—")


def parse_number(value: object, label: str) -> int:
    """Accept an integer, a whole float, or the text of one."""
    return parse_integer(str(value)[:40].removesuffix(".0"), label, -MAX_NUMBER, MAX_NUMBER)


class JsonNode:
    """A JSON value and its path. A missing field is null, and null reads as 0, "" or an empty collection."""

    def __init__(self, value: Any, path: str = "") -> None:
        self.value, self.path = value, path

    def __bool__(self) -> bool:
        return bool(self.value)

    def __getitem__(self, dotted_path: str) -> JsonNode:
        value = self.value
        for key in dotted_path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return JsonNode(value, f"{self.path}.{dotted_path}".removeprefix("."))

    def _require_type(self, expected_type: Any, description: str) -> Any:
        if self.value is not None and not isinstance(self.value, expected_type):
            raise RuleError(f"{self.path} must be {description}.", "Export the file again.", code="wrong_type")
        return self.value

    def get_integer(self) -> int:
        return 0 if self.value is None or self.value in EMPTY_MARKS else parse_number(self.value, self.path)

    def require_integer(self) -> int:
        if self.value is None:
            raise RuleError(f"{self.path} is missing.", "Export the file again.", code="missing_field")
        return parse_number(self.value, self.path)

    def get_text(self) -> str:
        return (
            ""
            if self._require_type(str | int | float, "text") is None
            else " ".join(sanitize_text(str(self.value)).split())
        )

    def list_items(self) -> list[JsonNode]:
        items = self._require_type(list, "a list") or ()
        return [JsonNode(item, f"{self.path}[{index}]") for index, item in enumerate(items)]

    def list_entries(self) -> list[JsonNode]:
        """Return the items of a list, or else this value alone."""
        return self.list_items() if isinstance(self.value, list) else [self]

    def get_fields(self) -> dict[str, JsonNode]:
        fields = self._require_type(dict, "an object") or {}
        return {key: JsonNode(item, f"{self.path}.{key}".removeprefix(".")) for key, item in fields.items()}


@lru_cache(4096)
def _normalize_label(text: str) -> str:
    return normalize_for_search(text).rstrip(":")


class FormulaError(NamedTuple):
    """The cached result of a failed formula."""

    text: str


class Cell(NamedTuple):
    """A position in a worksheet. Indexes are zero-based, and a position outside `rows` is blank."""

    sheet_name: str
    rows: Sequence[Sequence[object]]
    row_index: int = 0
    column_index: int = 0

    @property
    def value(self) -> object:
        row = self.rows[self.row_index] if 0 <= self.row_index < len(self.rows) else ()
        return row[self.column_index] if 0 <= self.column_index < len(row) else ""

    @property
    def address(self) -> str:
        letters, number = "", self.column_index + 1
        while number > 0:
            number, remainder = divmod(number - 1, 26)
            letters = chr(ord("A") + remainder) + letters
        return f"{self.sheet_name}!{letters}{self.row_index + 1}"

    def get_neighbor(self, row_count: int = 0, column_count: int = 0) -> Cell:
        return Cell(self.sheet_name, self.rows, self.row_index + row_count, self.column_index + column_count)

    def get_text(self) -> str:
        """Return "" for a number, a formula error or a dash."""
        text = sanitize_text(self.value) if isinstance(self.value, str) else ""
        return "" if text in EMPTY_MARKS else text

    def find_integer(self) -> int | None:
        """Return None for a blank cell or a dash. Raise `RuleError` for a formula error or other text."""
        value = self.value
        if isinstance(value, FormulaError):
            remedy = "Recalculate the workbook in a recent Excel, and save it."
            raise RuleError(f"{self.address} is {value.text}, not a number.", remedy, code="formula_error")
        return None if str(value).strip() in EMPTY_MARKS else parse_number(value, self.address)

    def get_integer(self) -> int:
        return self.find_integer() or 0

    def has_label(self, label: str) -> bool:
        return isinstance(value := self.value, str) and _normalize_label(value) == _normalize_label(label)

    def iterate_labels(self, label: str) -> Iterator[Cell]:
        """Yield the cells of this worksheet whose text is `label`, by row."""
        normalized_label = _normalize_label(label)
        for row_index, row in enumerate(self.rows):
            for column_index, value in enumerate(row):
                if value and isinstance(value, str) and _normalize_label(value) == normalized_label:
                    yield Cell(self.sheet_name, self.rows, row_index, column_index)

    def iterate_below(self, end_label: str = "") -> Iterator[Cell]:
        """Yield the cells below this one, to the end of the worksheet or the cell whose text is `end_label`."""
        for row_count in range(1, len(self.rows) - self.row_index):
            cell = self.get_neighbor(row_count)
            if end_label and cell.has_label(end_label):
                return
            yield cell


class Workbook(Protocol):
    @property
    def sheet_names(self) -> Sequence[str]: ...

    def load_sheet(self, sheet_name: str) -> Cell:
        """Return the cell A1. A missing worksheet is blank."""

    def list_named_cells(self, name: str) -> list[Cell]:
        """Return the first cell of each row of the defined name `name`; [] if it is not a range of this workbook."""


class ImportSource(Protocol):
    """A file, parsed at most once. The views of the other file types are null or None."""

    @property
    def json(self) -> JsonNode: ...

    @property
    def xml(self) -> Element | None: ...

    @property
    def workbook(self) -> Workbook | None: ...
