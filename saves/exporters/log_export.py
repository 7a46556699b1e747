"""Exports the log: play sessions as a Markdown recap, or every entry as CSV."""

import csv
import io
import re
import time
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from tableside.rules.engine.entities import JournalPage
from tableside.rules.engine.requests import REQUEST_INFIX
from tableside.rules.engine.turn_order import REMOVAL_PREFIX
from tableside.rules.errors import RuleError
from tableside.rules.games import GAME_TITLES
from tableside.rules.serialization import replace
from tableside.rules.text import format_count, format_list, normalize_name
from tableside.rules.views.log_formatter import FormattedLine
from tableside.rules.views.seat_view import SeatView
from tableside.saves.formats.markdown_escaping import escape_markdown, quote_markdown
from tableside.saves.storage.log_reader import FormattedEntry, LogReader

MAX_PAUSE_SECONDS = 6 * 3600
"""A longer gap between entries starts a new play session."""

_STORY_TOPICS = ("fight", "roll", "note", "chat")
_STORY_COMMANDS = ("award", "rest", "give", "take", "money", "approve")
_ARRIVAL_COMMANDS = ("add", "copy", "join", "encounter", "reveal")
_JOURNAL_EDITS = ("journal", "unshare", "erase")
_ADMINISTRATIVE_COMMANDS = ("undo", "redo", "cancel", "init", "reorder", "skip", "memo", "amend", *_JOURNAL_EDITS)
# A spreadsheet whose separator is ";" or a tab ignores our quotes, and starts a cell after it.
_FORMULA_PATTERN = re.compile(r'(^|[;\t\r\n])(?=[ \xa0\u3000"]*+[-=+@])')


class PlaySession(NamedTuple):
    first_number: int
    last_number: int
    start_time: int

    @property
    def start_text(self) -> str:
        return time.strftime("%Y-%m-%d %H:%M", time.localtime(self.start_time))

    @property
    def date(self) -> str:
        return self.start_text.split()[0]

    @property
    def title(self) -> str:
        start_time = time.localtime(self.start_time)
        return time.strftime(f"%A {start_time.tm_mday} %B %Y, from %H:%M", start_time)


def _filter_story_entries(entries: Iterable[FormattedEntry]) -> Iterator[FormattedEntry]:
    for entry in entries:
        is_story = entry.topic in _STORY_TOPICS or entry.command_name in _STORY_COMMANDS
        if is_story and not entry.is_undone and entry.command_name not in _ADMINISTRATIVE_COMMANDS:
            yield entry


def find_play_sessions(log_reader: LogReader) -> Iterator[PlaySession]:
    """Yield the play sessions newest first, reading the log lazily."""
    play_session = None
    for entry in _filter_story_entries(log_reader.read_before(page_size=500)):
        if play_session and play_session.start_time - entry.time > MAX_PAUSE_SECONDS:
            yield play_session
            play_session = None
        play_session = PlaySession(entry.number, play_session.last_number if play_session else entry.number, entry.time)
    if play_session:
        yield play_session


def select_play_sessions(log_reader: LogReader, selector: str = "last") -> list[PlaySession]:
    """Return the matching sessions, oldest first. `selector` is "last", "all", a date or a 1-based index."""
    selector = normalize_name(selector)
    play_sessions: list[PlaySession] = []
    for play_session in find_play_sessions(log_reader):
        play_sessions.insert(0, play_session)
        if selector in ("last", play_session.start_text):
            return [play_session]
    if not play_sessions:
        raise RuleError("Nothing has been played yet, so there is nothing to recap.", code="no_play_sessions")
    numbered = list(enumerate(play_sessions, 1))
    selected_sessions = [
        candidate for number, candidate in numbered if selector in ("all", str(number), candidate.date)
    ]
    if not selected_sessions:
        choices_text = format_list(f"{number} ({listed_session.date})" for number, listed_session in reversed(numbered))
        raise RuleError(f"There is no evening “{selector}”. Choose last, all, a date, or {choices_text}.")
    return selected_sessions


def render_recap(
    view: SeatView, log_reader: LogReader, selected_sessions: Iterable[PlaySession], includes_rolls: bool = False
) -> Iterator[str]:
    """Yield the story of each session. With `includes_rolls`, fights are told roll by roll instead of summarized."""
    render_blocks = _render_roll_blocks if includes_rolls else _render_story_blocks
    audience_label = "The GM's recap, secrets included" if view.seat.is_gm else "The players' recap"
    yield f"# {escape_markdown(view.name)}\n\n*{GAME_TITLES[view.game.key]}. {audience_label}.*\n"
    for play_session in selected_sessions:
        yield f"\n## {play_session.title}\n"
        entries = takewhile(
            lambda entry: entry.number <= play_session.last_number,  # noqa: B023
            log_reader.read_after(play_session.first_number - 1, page_size=500),
        )
        is_in_list = False
        for block in render_blocks(view, _filter_story_entries(entries)):
            is_bullet = block.startswith("- ")
            yield f"{block}\n" if is_bullet and is_in_list else f"\n{block}\n"
            is_in_list = is_bullet


def _render_roll_blocks(view: SeatView, entries: Iterable[FormattedEntry]) -> Iterator[str]:
    round_label, round_number, pages = view.game.round_label, 0, _index_shared_pages(view)
    for entry in entries:
        lines = [line for line in entry.lines if _is_recap_line(line, round_label, entry)]
        if entry.round and (entry.round != round_number or entry.command_name == "start"):
            if entry.command_name == "start" or not round_number:
                yield "### A fight"
            yield f"**{round_label} {entry.round}**"
        yield from _render_entry(entry, lines, pages)
        round_number = 0 if entry.command_name == "end" else entry.round


def _render_story_blocks(view: SeatView, entries: Iterable[FormattedEntry]) -> Iterator[str]:
    """A fight keeps who took part, who fell and how long it lasted. A check keeps only its outcome."""
    round_label, is_in_fight, pages = view.game.round_label, False, _index_shared_pages(view)
    for entry in entries:
        if entry.round and (entry.command_name == "start" or not is_in_fight):
            yield "### A fight"
        lines = [line for line in entry.lines if _is_recap_line(line, round_label, entry)]
        if entry.topic == "fight" and entry.round and entry.command_name not in _ARRIVAL_COMMANDS:
            lines = [line for line in lines[:1] if entry.command_name in ("start", "use") and line.kind == "said"]
        elif entry.command_name in _ARRIVAL_COMMANDS and not entry.round:
            lines = []
        yield from _render_entry(entry, [*filter(None, map(_summarize_line, lines))], pages)
        if entry.highlights:
            yield f"- {round_label} {entry.round}: {' '.join(map(_format_line, entry.highlights))}"
        if entry.command_name == "end" and entry.round:
            yield f"- The fight ends after {format_count(entry.round, round_label.lower())}."
        is_in_fight = bool(entry.round) and entry.command_name != "end"


def _summarize_line(line: FormattedLine) -> FormattedLine | None:
    if line.kind != "rolled":
        return line
    if not line.outcome:
        return None
    heading, _, _ = line.text.rpartition(f": {line.outcome}")[0].rpartition(": ")
    return replace(line, kind="said", text=f"{heading or 'A roll'}: {line.outcome}.")


def _index_shared_pages(view: SeatView) -> dict[int, JournalPage]:
    return {number: page for page in view.table.pages for number in page.share_numbers}


def _render_entry(entry: FormattedEntry, lines: list[FormattedLine], pages: dict[int, JournalPage]) -> Iterator[str]:
    """A shared page is quoted as it now reads, once: this removes it from `pages`."""
    if entry.command_name == "share":
        if page := pages.get(entry.number):
            yield f"**{_format_line(lines[0])}**"
            yield quote_markdown(page.lines)
            for number in page.share_numbers:
                pages.pop(number, None)
        return
    if entry.command_name == "scene" and lines:
        yield f"### {_format_line(lines.pop(0))}"
    if entry.command_name in ("note", "say"):
        yield f"> {' '.join(map(_format_line, lines))}"
    elif lines:
        yield _format_bullet(lines)


def _is_recap_line(line: FormattedLine, round_label: str, entry: FormattedEntry) -> bool:
    """Exclude breakdowns, requests, and lines that the recap's headings and ordering make redundant."""
    if entry.topic not in ("note", "chat") and REQUEST_INFIX in line.text:
        return False
    if entry.topic != "fight":
        return line.kind != "summed"
    if line.kind == "rolled":
        return not (line.text.endswith(": rolled unseen") or " initiative: " in line.text)
    if line.text.startswith(REMOVAL_PREFIX):
        return False
    routine_endings = ("The fight begins.", "'s turn.", "'s turn goes on.", f"{round_label} {entry.round}.")
    return line.kind == "said" and not line.text.endswith(routine_endings)


def _format_line(line: FormattedLine) -> str:
    return escape_markdown(line.text) + (" *(secret)*" if line.is_secret else "")


def _format_bullet(lines: list[FormattedLine]) -> str:
    """Return one bullet with the messages in `lines`, and a nested bullet for each roll."""
    message_text = " ".join([_format_line(line) for line in lines if line.kind == "said"])
    rolls = [_format_line(line) for line in lines if line.kind == "rolled"]
    return "\n  - ".join([f"- {message_text}", *rolls]) if message_text else "- " + "\n- ".join(rolls)


def _escape_formulas(text: str) -> str:
    return _FORMULA_PATTERN.sub(r"\1'", text)


def render_log_csv(log_reader: LogReader) -> Iterator[str]:
    def format_row(*cells: object) -> str:
        csv.writer(text := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC).writerow(cells)
        return text.getvalue()

    # Without the BOM, Excel decodes the file in the system code page.
    yield "\ufeff" + format_row("number", "time", "round", "topic", "verb", "undone", "text")
    for row_number, entry in enumerate(log_reader.read_after(page_size=500), 1):
        yield format_row(
            entry.number if log_reader.seat.is_gm else row_number,  # a gap would reveal a secret entry
            time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(entry.time)),
            entry.round or "",
            *map(_escape_formulas, (entry.topic, entry.command_name, "yes" if entry.is_undone else "no", entry.text)),
        )
