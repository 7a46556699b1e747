"""The interface of another program's file format. Each format is a module, listed in the games' registry."""

from typing import Any, Protocol

from tableside.rules.importing.draft import ImportDraft
from tableside.rules.importing.source import ImportSource


class Importer(Protocol):
    FORMAT_NAME: str
    """A noun phrase with its article, for the report and for errors."""
    IS_CHARACTER: bool

    def detect_format(self, source: ImportSource) -> bool:
        """Return whether the content of `source` is in this format, valid or not."""

    def read_source(self, source: ImportSource, draft: ImportDraft[Any]) -> None:
        """Add the character or the rows of `source` to `draft`. Raises `RuleError`."""
