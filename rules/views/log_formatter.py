"""Formats a log entry for one seat, without the parts that the seat may not read."""

from collections.abc import Iterable, Sequence
from typing import Literal

import msgspec

from tableside.rules.engine.entities import Seat
from tableside.rules.engine.log_entry import (
    Audience,
    BreakdownPart,
    LogEntry,
    LogPart,
    MessagePart,
    RollPart,
    TextSegment,
    format_faces,
)
from tableside.rules.modifiers import Modifier, format_modifiers
from tableside.rules.serialization import Origin, replace

_DEGREES_OF_SUCCESS = ("great", "absolute", "perfect")


class FormattedLine(msgspec.Struct, frozen=True):
    text: str
    kind: Literal["said", "rolled", "summed", "summary"]
    outcome: str | None = None
    is_secret: bool = False
    """Whether the line is secret from the players."""
    modifiers: Sequence[Modifier] = ()
    origin: Origin | None = None


def format_parts(parts: Iterable[LogPart], seat: Seat) -> list[FormattedLine]:
    lines = [
        _format_part(part, seat) for part in parts if _is_in_audience(part.audience, seat) and not _is_summary(part)
    ]
    return [line for line in lines if line.text]


def _is_summary(part: LogPart) -> bool:
    return isinstance(part, MessagePart) and part.replaces is not msgspec.UNSET


def summarize_parts(parts: Sequence[LogPart], seat: Seat) -> list[FormattedLine]:
    """Return the lines with each summary in place of the parts that it covers, or [] if `seat` sees no summary."""
    visible = [(index, part) for index, part in enumerate(parts) if _is_in_audience(part.audience, seat)]
    if not any(_is_summary(part) for _, part in visible):
        return []
    kept: list[tuple[int, LogPart]] = []
    for index, part in visible:
        if isinstance(part, MessagePart) and part.replaces is not msgspec.UNSET:
            start, covered = index - len(part.replaces), []
            while kept and kept[-1][0] >= start:
                covered.append(kept.pop())
            sentences = [each for offset, each in reversed(covered) if not part.replaces[offset - start]]
            # A nested attack, such as a counterattack, and whatever follows it keep their own lines.
            own_count = next((count for count, each in enumerate(sentences) if _is_summary(each)), len(sentences))
            summary = _continue_summary(part, sentences[:own_count], seat)
            kept += [(index, each) for each in (summary, *sentences[own_count:])]
        else:
            kept.append((index, part))
    return [line for _, part in kept if (line := _format_part(part, seat)).text]


def _continue_summary(summary: MessagePart, sentences: Sequence[LogPart], seat: Seat) -> MessagePart:
    """Append `sentences`. The first about the only target become clauses: "A hits B, who takes 3; is stunned."."""
    text, clauses, others = _format_part(summary, seat).text, [], []
    target = summary.segments[2:-1]
    prefix = f"{_format_segment(target[0], seat)} " if len(target) == 1 else None
    is_run_over = False
    for part in sentences:
        sentence = _format_part(part, seat).text
        is_about_target = isinstance(part, MessagePart) and part.segments[:1] == target
        if prefix and is_about_target and sentence.startswith(prefix) and not is_run_over:
            clauses.append(sentence.removeprefix(prefix).removesuffix("."))
        elif sentence:
            others.append(sentence)
            is_run_over = bool(clauses)
    text = f"{text.removesuffix('.')}, who {'; '.join(clauses)}." if clauses else text
    return replace(summary, segments=(" ".join([text, *others]),))


def format_outcome(outcome: str) -> str:
    return f"{outcome} success" if outcome in _DEGREES_OF_SUCCESS else outcome


def format_entry(entry: LogEntry, seat: Seat) -> str:
    return "\n".join(line.text for line in format_parts(entry.parts, seat))


def _is_in_audience(audience: Audience, seat: Seat) -> bool:
    return audience is None or seat.is_gm or seat.id in audience


def _format_segment(segment: TextSegment, seat: Seat) -> str:
    if isinstance(segment, str):
        return segment
    return segment.text if seat.is_gm else segment.replacement


def _format_part(part: LogPart, seat: Seat) -> FormattedLine:
    is_secret = part.audience is not None
    if isinstance(part, MessagePart):
        text = "".join([_format_segment(segment, seat) for segment in part.segments])
        return FormattedLine(text, "summary" if _is_summary(part) else "said", is_secret=is_secret, origin=part.origin)
    if isinstance(part, BreakdownPart):
        total = sum(modifier.amount for modifier in part.modifiers)
        text = f"{part.label} {total} = {format_modifiers(part.modifiers)}"
        return FormattedLine(text, "summed", is_secret=is_secret, modifiers=part.modifiers)
    return _format_roll(part, seat)


def _format_roll(part: RollPart, seat: Seat) -> FormattedLine:
    heading = " ".join(filter(None, [_format_segment(part.roller_name, seat), _format_segment(part.label, seat)]))
    if not _is_in_audience(part.number_audience, seat):
        return FormattedLine(f"{heading}: rolled unseen", "rolled")
    if part.announced_result is not None:
        text = f"{part.dice} called as “{part.announced_result}”"
    elif part.expanded_notation:
        typed = {face.is_manual for face in part.faces}
        origins = format_faces(part.faces) if len(typed) > 1 else "typed"
        text = f"{part.expanded_notation} ({origins})" if True in typed else part.expanded_notation
    else:
        text = f"{part.dice} [{format_faces(part.faces)}]" if part.faces else part.dice
    if part.modifiers:
        text += f" ({format_modifiers(part.modifiers)})"
    text += f" = {part.total}"
    if difficulty_text := _format_segment(part.difficulty_text, seat):
        text += f" vs {difficulty_text}"
    if part.outcome:
        text += f": {format_outcome(part.outcome)}{_format_segment(part.margin, seat)}"
    is_secret = part.audience is not None or part.number_audience is not None
    return FormattedLine(f"{heading}: {text}" if heading else text, "rolled", part.outcome, is_secret, part.modifiers)
