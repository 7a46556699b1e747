"""The health track. Marks fill it from -0: aggravated, then lethal, then bashing."""

from collections.abc import Sequence
from functools import lru_cache

import msgspec

from tableside.rules.games.exalted.schema import DamageType


class HealthTrack(msgspec.Struct, frozen=True):
    level_penalties: tuple[int, ...]
    """The penalties above Incapacitated."""
    bashing: int = 0
    lethal: int = 0
    aggravated: int = 0
    overflow: int = 0

    @property
    def size(self) -> int:
        return len(self.level_penalties) + 1

    @property
    def marked_count(self) -> int:
        return self.bashing + self.lethal + self.aggravated

    @property
    def remaining_levels(self) -> int:
        return max(0, len(self.level_penalties) + 1 - self.bashing - self.lethal - self.aggravated)

    @property
    def is_dying(self) -> bool:
        return self.lethal + self.aggravated >= self.size

    @property
    def penalty(self) -> int:
        """The penalty of the last marked level. Incapacitated uses that of the preceding level."""
        return self.level_penalties[min(self.marked_count, len(self.level_penalties)) - 1] if self.marked_count else 0

    def with_damage(self, count: int, damage_type: DamageType) -> HealthTrack:
        new_marks = min(count, self.remaining_levels)
        bashing = self.bashing + (new_marks if damage_type == "bashing" else 0)
        upgraded_marks = min(count - new_marks, bashing)
        severe_marks = upgraded_marks + (0 if damage_type == "bashing" else new_marks)
        return HealthTrack(
            self.level_penalties,
            bashing - upgraded_marks,
            self.lethal + (0 if damage_type == "aggravated" else severe_marks),
            self.aggravated + (severe_marks if damage_type == "aggravated" else 0),
            self.overflow + count - new_marks - upgraded_marks,
        )

    def with_healing(self, count: int, *damage_types: DamageType) -> HealthTrack:
        """Clear up to `count` marks of `damage_types`, the least severe type first."""
        marks = {"bashing": self.bashing, "lethal": self.lethal, "aggravated": self.aggravated}
        for damage_type in marks:
            cleared = min(count, marks[damage_type]) if damage_type in damage_types else 0
            marks[damage_type] -= cleared
            count -= cleared
        overflow = self.overflow if sum(marks.values()) == self.marked_count else 0
        return HealthTrack(self.level_penalties, overflow=overflow, **marks)

    def format_wounds(self) -> str:
        marks = zip((self.aggravated, self.lethal, self.bashing), "ALB", strict=True)
        wounds = " ".join([f"{count}{letter}" for count, letter in marks if count])
        if not wounds:
            return "unhurt"
        return f"{wounds} in all, {f'penalty -{-self.penalty}' if self.remaining_levels else 'Incapacitated'}"


@lru_cache(256)
def list_boxes(health: HealthTrack) -> Sequence[tuple[str, str]]:
    """Return the caption and the mark of each level."""
    marks = "*" * min(health.size, health.aggravated) + "X" * health.lethal + "/" * health.bashing
    captions = [*[f"-{-level}" for level in health.level_penalties], "I"]
    return tuple(zip(captions, marks.ljust(health.size), strict=False))
