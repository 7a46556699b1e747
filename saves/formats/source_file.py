"""A file to import. Its type is detected from its content, and it is parsed at most once."""

import re
from functools import cached_property
from typing import Any
from xml.etree.ElementTree import Element

from tableside.rules.importing.source import JsonNode
from tableside.saves.formats.document_reader import InvalidFileError, decode_text, parse_value, read_bytes
lazy from tableside.saves.formats.workbook_reader import WorkbookFile
lazy from tableside.saves.formats.xml_reader import parse_xml

CSV_SUFFIXES = (".csv", ".tsv")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".ods")

_XML_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*<|\xff\xfe<\x00|\xfe\xff\x00<")
_JSON_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{")
_DELIMITED_LINE = re.compile(rb"^[^#:=\n]*?[A-Za-z]{3}[\" ]*[,;\t][\" ]*[A-Za-z]{3}", re.M)
_TOML_LINE = re.compile(rb'^[ \t]*(?!sep=)[\w"-]+ *=', re.M)
_SAMPLE_BYTES = 2000
_ZIP_SIGNATURE, _COMPOUND_FILE_SIGNATURE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def _is_delimited(sample: bytes) -> bool:
    """Return whether `sample` has a line of delimited words, which neither a map nor TOML begins with."""
    return bool(_DELIMITED_LINE.search(sample)) and not _TOML_LINE.search(sample)


class SourceFile:
    """Implements `ImportSource`. Each view raises `InvalidFileError` if the file is of its type but invalid."""

    def __init__(self, path: str) -> None:
        self.path, self._content = path, read_bytes(path)
        if self._content.startswith(_COMPOUND_FILE_SIGNATURE):
            raise InvalidFileError(path, "It is an .xls file, or has a password. Save it as .xlsx, without one.")
        self._is_workbook = self._content.startswith(_ZIP_SIGNATURE)
        has_csv_suffix, sample = path.lower().endswith(CSV_SUFFIXES), self._content[:_SAMPLE_BYTES].replace(b"\0", b"")
        self._is_xml = not has_csv_suffix and bool(_XML_START.match(self._content))
        self._is_json = bool(_JSON_START.match(self._content))
        self.has_signature = self._is_workbook or self._is_xml or self._is_json
        """Whether the content starts as a workbook, XML or JSON does."""
        self.is_csv = not self.has_signature and (
            has_csv_suffix or (not path.lower().endswith((".toml", ".json")) and _is_delimited(sample))
        )

    @cached_property
    def text(self) -> str:
        return decode_text(self._content, self.path, "Save it as .xlsx or CSV UTF-8." if self.is_csv else "")

    @cached_property
    def json(self) -> JsonNode:
        """The file as JSON or TOML."""
        if self.is_csv or self._is_xml or self._is_workbook:
            return JsonNode(None)
        if self.path.lower().endswith(WORKBOOK_SUFFIXES):
            raise InvalidFileError(self.path, "It is empty or not a workbook. Save it again as .xlsx.")
        is_json = self._is_json or self.path.lower().endswith(".json")
        return JsonNode(parse_value(self.text, self.path, is_json))

    @property
    def document(self) -> dict[str, Any]:
        """The top-level fields of `json`; empty if it has none."""
        return self.json.value if isinstance(self.json.value, dict) else {}

    @cached_property
    def xml(self) -> Element | None:
        return parse_xml(self._content, self.path) if self._is_xml else None

    @cached_property
    def workbook(self) -> WorkbookFile | None:
        return WorkbookFile(self._content, self.path) if self._is_workbook else None
