"""A log entry, stored as parts that each have their own audience."""

from collections.abc import Mapping, Sequence
from itertools import groupby

import msgspec

from tableside.rules.dice.manual_input import RolledFace
from tableside.rules.modifiers import Modifier
from tableside.rules.serialization import Origin, Stored, replace

Audience = tuple[str, ...] | None
"""The ids of the seats, besides the GM's, that may see a part. None is every seat."""

GM_ONLY: Audience = ()
"""The default of every part: a wider audience is always explicit."""
EVERYONE: Audience = None


class RedactedText(Stored, frozen=True, array_like=True):
    """`text` for the GM, and the `replacement` that other seats read."""

    text: str
    replacement: str = ""


TextSegment = str | RedactedText

FORCED_PREFIX = "Forced by the GM"
MAX_ENTRY_NUMBER = 10**11


class MessagePart(Stored, frozen=True, tag="said"):
    segments: tuple[TextSegment, ...] = msgspec.field(name="words")
    audience: Audience = msgspec.field(default=GM_ONLY, name="seen_by")
    origin: Origin | None = None
    replaces: tuple[bool, ...] | msgspec.UnsetType = msgspec.UNSET
    """Set on a summary, which only a collapsed log shows. It has an item for each part that it covers, ending with
    the previous one: True if the summary replaces that part, False if it continues with that part's sentence.
    """


class BreakdownPart(Stored, frozen=True, tag="summed"):
    """The modifiers that add up to a number."""

    label: str
    modifiers: tuple[Modifier, ...]
    audience: Audience = msgspec.field(default=GM_ONLY, name="seen_by")


class RollPart(Stored, frozen=True, tag="rolled"):
    roller_name: TextSegment = msgspec.field(name="who")
    label: TextSegment
    dice: str
    faces: tuple[RolledFace, ...]
    announced_result: str | None = msgspec.field(name="called")
    modifiers: tuple[Modifier, ...]
    total: str
    difficulty_text: TextSegment = msgspec.field(name="against")
    outcome: str | None
    margin: TextSegment
    expanded_notation: str = msgspec.field(default="", name="worked")
    """A dice expression with the rolled faces inserted."""
    audience: Audience = msgspec.field(default=GM_ONLY, name="seen_by")
    number_audience: Audience = msgspec.field(default=GM_ONLY, name="numbers_seen_by")
    is_amount: bool | msgspec.UnsetType = msgspec.UNSET
    """Whether the dice were typed in place of a number, as in "damage b1 2d6". Not stored unless true."""


LogPart = MessagePart | BreakdownPart | RollPart


class LogEntry(Stored, frozen=True):
    number: int
    time: int
    """Unix time, in seconds."""
    seat_id: str = msgspec.field(name="seat")
    command_name: str = msgspec.field(name="verb")
    topic: str
    round: int
    parts: tuple[LogPart, ...]
    target_number: int | None = msgspec.field(default=None, name="about")
    """The entry that this one undoes or redoes."""
    character_ids: tuple[str, ...] = msgspec.field(default=(), name="cast")
    """The characters that took part."""
    highlights: tuple[MessagePart, ...] | msgspec.UnsetType = msgspec.UNSET
    """Who fell or got up in a fight, for the recap's summary. Not stored unless there are any."""

    @property
    def is_note(self) -> bool:
        return self.command_name in ("note", "secret note") and bool(self.parts)

    def apply_amendments(self, texts: Mapping[str, str]) -> LogEntry:
        """Return the entry with its note, or the note that its undo quotes, corrected. `texts` is by entry number."""
        text = texts.get(str(self.target_number or self.number))
        if text is None or not self.parts or not isinstance(part := self.parts[0], MessagePart):
            return self
        return replace(self, parts=(replace(part, segments=(*part.segments[:-1], text)),))


def is_amount_roll(part: LogPart) -> bool:
    return isinstance(part, RollPart) and part.is_amount is True


def format_faces(faces: Sequence[RolledFace]) -> str:
    """Return "3 5", or with physical dice the origin of each face: "3 typed, 5 rolled"."""
    if not any(face.is_manual for face in faces):
        return " ".join([str(face.value) for face in faces])
    return ", ".join(
        f"{' '.join(str(face.value) for face in run)} {'typed' if typed else 'rolled'}"
        for typed, run in groupby(faces, lambda face: face.is_manual)
    )
