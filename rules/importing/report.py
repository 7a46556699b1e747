"""What an import read, where the file differs from the campaign's rules, and what it skipped."""

from collections import defaultdict
from typing import Literal, get_args

from tableside.rules.text import format_list, sanitize_text

Section = Literal["Read", "Differs", "Skipped"]
SECTIONS: tuple[Section, ...] = get_args(Section)
NO_FIELD_HEADING = "The sheet has no field for"

_MAX_LISTED_ITEMS = {"Read": 12, "Differs": 40, "Skipped": 40}
_MAX_ITEM_LENGTH = 200


class ImportReport:
    def __init__(self) -> None:
        self._groups: defaultdict[tuple[Section, str], dict[str, None]] = defaultdict(dict)

    def add_items(self, section: Section, heading: str, *items: str) -> None:
        """The items of one `heading` share a line. Blank items are ignored."""
        for item in filter(None, items):
            self._groups[section, heading][item[:_MAX_ITEM_LENGTH]] = None

    def format_lines(self) -> list[str]:
        lines: list[str] = []
        for section in SECTIONS:
            texts = [
                sanitize_text(f"{heading}: {format_list(items, 'and', _MAX_LISTED_ITEMS[section])}")
                for (group_section, heading), items in self._groups.items()
                if group_section == section
            ]
            lines += [section, *(f"  {text}" for text in texts)] if texts else []
        return lines
