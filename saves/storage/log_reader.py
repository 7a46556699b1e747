"""Paged reading of the log, formatted for one seat."""

from collections.abc import Iterator, Sequence

import msgspec

from tableside.rules.engine.entities import AMENDMENTS, Seat
from tableside.rules.engine.log_entry import LogEntry
from tableside.rules.search import normalize_for_search
from tableside.rules.views.log_formatter import FormattedLine, format_parts, summarize_parts
from tableside.saves.storage.codec import decode_json
from tableside.saves.storage.database import CampaignFile
from tableside.saves.storage.repository import CampaignRepository

SHEET_COMMANDS = ("create", "buy", "lock", "unlock")
_MAX_ENTRY_NUMBER = 2**62
# The `words` column keeps accents, so rows that may have one are compared in Python. The
# pattern skips ASCII and the punctuation, arrows and shapes that most entries contain.
_ACCENT_GLOB = "*[^\x01-\xd7\u2010-\u205e\u2190-\u2199\u2212\u2500-\u27bf]*"


class FormattedEntry(msgspec.Struct, frozen=True):
    number: int
    time: int
    seat_id: str
    command_name: str
    topic: str
    round: int
    is_undone: bool
    lines: Sequence[FormattedLine]
    highlights: Sequence[FormattedLine] = ()
    summary_lines: Sequence[FormattedLine] = ()
    """The collapsed form of `lines`, if they have one."""

    @property
    def text(self) -> str:
        return "\n".join([line.text for line in self.lines])


class LogReader(msgspec.Struct, frozen=True):
    """Reads the entries visible to `seat`, filtered by `topics` and `search_text` if they are given."""

    file: CampaignFile
    seat: Seat
    topics: tuple[str, ...] = ()
    search_text: str = ""
    omits_building: bool = False

    def read_before(self, number: int | None = None, page_size: int = 32) -> Iterator[FormattedEntry]:
        """Yield the entries before `number`, newest first."""
        return self._read_pages("<", "DESC", _MAX_ENTRY_NUMBER if number is None else number, page_size)

    def read_after(self, number: int = 0, page_size: int = 32) -> Iterator[FormattedEntry]:
        return self._read_pages(">", "ASC", number, page_size)

    def _read_pages(self, comparison: str, order: str, number: int, page_size: int) -> Iterator[FormattedEntry]:
        search_text = normalize_for_search(self.search_text)
        amendments = CampaignRepository(self.file).read_amendments()
        topic_condition = f"AND topic IN ({','.join('?' * len(self.topics))})" if self.topics else ""
        if self.omits_building:
            topic_condition += f" AND (topic != 'build' OR json_extract(body, '$.verb') NOT IN {SHEET_COMMANDS})"
        query = (
            f"SELECT number, standing, words, body FROM log WHERE number {comparison} ? "
            "AND (instr(words, ?) OR words GLOB ? "
            f"OR number IN (SELECT CAST(id AS INTEGER) FROM objects WHERE kind = '{AMENDMENTS.name}')) "
            f"{topic_condition} ORDER BY number {order} LIMIT ?"
        )
        while rows := self.file.execute(query, number, search_text, _ACCENT_GLOB, *self.topics, page_size):
            for entry_number, status, indexed_text, body in rows:
                if search_text and search_text not in normalize_for_search(
                    amendments.get(str(entry_number), indexed_text)
                ):
                    continue
                entry = decode_json(body, LogEntry).apply_amendments(amendments)
                lines = format_parts(entry.parts, self.seat)
                is_undone = status in ("undone", "dropped")
                formatted_entry = FormattedEntry(
                    entry.number,
                    entry.time,
                    entry.seat_id,
                    entry.command_name,
                    entry.topic,
                    entry.round,
                    is_undone,
                    lines,
                    format_parts(entry.highlights, self.seat) if entry.highlights else (),
                    summarize_parts(entry.parts, self.seat),
                )
                # The `words` column includes secrets, so a match is confirmed against the seat's own text.
                if lines and (not search_text or search_text in normalize_for_search(formatted_entry.text)):
                    yield formatted_entry
            number = rows[-1][0]
