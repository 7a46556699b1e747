"""The settings and tables of Coins."""

from typing import Annotated

from tableside.rules.content.rulebook import Rulebook, StepRow, declare_setting
from tableside.rules.serialization import Stored
from tableside.rules.sheet.builder import TemplateRow


class Settings(Stored, frozen=True):
    points: Annotated[int, declare_setting("Points for Might and Hearts", ge=1, le=6)] = 4


class Rules(Rulebook, frozen=True, kw_only=True):
    settings: Settings
    people: frozendict[str, TemplateRow]
    tricks: frozendict[str, StepRow]
