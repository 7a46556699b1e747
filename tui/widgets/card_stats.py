"""Renders the derived stats of a card, in the sections and words of the game's `card_sections`."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from tableside.rules.sheet.model import DerivedStat
from tableside.tui.games import CardSections, GameStyle
from tableside.tui.widgets.styled_text import StyledRow, flow_rows, measure_row, measure_text, pad_text, wrap_row

_LEADING_NUMBER = re.compile(r"([+-]?[\d./]*)(.*)", re.DOTALL)
_SUFFIX = re.compile(r"(?<=\d)[A-Z]\b/?")
_MAX_HEADING_WIDTH = 10


class _Item(NamedTuple):
    heading: str
    row: StyledRow
    stat: DerivedStat


@lru_cache(512)
def _find_template(sections: CardSections, label: str) -> tuple[int, str, str] | None:
    """Return the position, the heading and the template of the first pattern that matches `label`."""
    entries = [(heading, *entry) for heading, templates in sections.items() for entry in templates.items()]
    matches = [(index, *entry) for index, entry in enumerate(entries) if fnmatchcase(label, entry[1])]
    if not matches:
        return None
    index, heading, pattern, template = matches[0]
    prefix, _, suffix = pattern.partition("*")
    return index, heading, template.replace("*", label.removeprefix(prefix).removesuffix(suffix))


def _render_item(template: str, text: str) -> StyledRow:
    """Put `text` in place of "{}". Whatever follows in `template` is a unit, which stays next to the number."""
    caption, _, unit = template.rpartition("{}")
    match = _LEADING_NUMBER.fullmatch(text)
    assert match
    spans = ((caption, "dim"), (match[1], "bold"), (unit, "dim"), (match[2], "" if match[1] else "bold"))
    return tuple(span for span in spans if span[0])


def _list_items(stats: Sequence[DerivedStat], game_style: GameStyle) -> list[_Item]:
    """A stat that `card_sections` does not name comes last, under its own label."""
    sections = game_style.card_sections
    items: list[tuple[int, _Item]] = []
    for stat in stats:
        found = _find_template(sections, stat.label) or _find_template(sections, stat.full_label)
        index, heading, template = found or (1 << 20, "", f"{stat.full_label} {{}}")
        text = _SUFFIX.sub(lambda match: game_style.suffix_words.get(match[0], match[0]), stat.text)
        if template:
            items.append((index, _Item(heading, _render_item(template, text), stat)))
    return [item for _, item in sorted(items, key=lambda pair: pair[0])]


def render_stats(
    stats: Sequence[DerivedStat], game_style: GameStyle, width: int, has_breakdowns: bool = False
) -> list[StyledRow]:
    """Render a row for each section or, with `has_breakdowns`, for each stat."""
    items = _list_items(stats, game_style)
    heading_width = min(_MAX_HEADING_WIDTH, max((measure_text(item.heading) for item in items), default=0)) + 1
    pieces: dict[str, list[StyledRow]] = {}
    for heading, row, stat in items:
        if has_breakdowns and len(stat.breakdown.parts) > 1:
            breakdown = f"{' ' * max(2, 22 - measure_row(row))}{stat.breakdown.format_breakdown()}"
            row += ((breakdown, "dim"),) if heading_width + measure_row(row) + measure_text(breakdown) <= width else ()
        pieces.setdefault(heading, []).append(row)
    result: list[StyledRow] = []
    for heading, rows in pieces.items():
        indent = heading_width if heading else 0
        flowed_rows = rows if has_breakdowns else flow_rows(rows, width - indent)
        lines = [part for row in flowed_rows for part in wrap_row(row, width - indent)]
        result += [((pad_text("" if index else heading, indent), "accent"), *line) for index, line in enumerate(lines)]
    return result
