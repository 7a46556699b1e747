"""The price of a technique, and the power that results."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from tableside.rules.games.anima.martial_schema import EffectVariant, TechniqueDisadvantage, TechniqueEffect
from tableside.rules.games.anima.schema import ATTACK_STATS

MK_RANGES = {1: (20, 50), 2: (40, 100), 3: (60, 200)}
"""The lowest and the highest MK of a technique, by level."""
MAINTENANCE_MK_PER_LEVEL = 10


class Grade(NamedTuple):
    value: int
    primary: int
    secondary: int
    mk: int
    upkeep: int
    level: int

    def add_variant(self, variant: EffectVariant) -> Grade:
        return self._replace(
            primary=self.primary + variant.ki, secondary=self.secondary + variant.ki, mk=self.mk + variant.mk
        )


def list_grades(row: TechniqueEffect, level: int) -> list[Grade]:
    columns = zip(row.values, row.primary, row.secondary, row.mk, row.upkeep, row.levels, strict=False)
    return [grade for grade in map(Grade._make, columns) if grade.level <= level]


class ChosenEffect(NamedTuple):
    row: TechniqueEffect
    grade: Grade
    moved_ki: frozendict[str, int] = frozendict()
    """The Ki moved from the effect's own pool, by optional pool."""
    variant: EffectVariant | None = None
    """`grade` includes its price."""

    def list_steps(self, is_maintained: bool) -> list[str]:
        template = self.variant.step if self.variant else (is_maintained and self.row.maintained_step) or self.row.step
        return [step.strip() for step in re.sub(r"\bN\b", str(self.grade.value), template).split(";")]


def list_effect_steps(effects: Sequence[ChosenEffect], is_maintained: bool) -> list[str]:
    """A state follows the attack, whose damage it needs. A repeated bonus becomes an effect with stacks."""
    repeat_count = sum(effect.grade.value for effect in effects if effect.row.repeats_effects)
    steps = [step for effect in effects for step in effect.list_steps(is_maintained)]
    has_range = any(step.startswith("range") for step in steps)
    before: list[str] = []
    after: list[str] = []
    for step in steps:
        if repeat_count and step.startswith((*(f"{stat} +" for stat in ATTACK_STATS), "multiply")):
            step = f"self {step} ({1 + repeat_count}) for one attack"
        elif not has_range and re.fullmatch(r"area \d+ m", step):
            step += " around"
        (after if step.startswith(("save", "destroy", "if ")) else before).append(step)
    return [*before, "attack" if any(effect.row.attacks for effect in effects) else "passive", *after]


class TechniqueDesign(NamedTuple):
    level: int
    effects: Sequence[ChosenEffect]
    """The first is the primary effect."""
    is_maintained: bool = False
    disadvantages: Sequence[tuple[TechniqueDisadvantage, int]] = ()
    """Each with the MK that it takes off."""

    def compute_mk(self) -> int:
        total = sum(effect.grade.mk for effect in self.effects) - sum(mk for _, mk in self.disadvantages)
        return max(MK_RANGES[self.level][0], total + MAINTENANCE_MK_PER_LEVEL * self.level * self.is_maintained)

    def compute_upkeep(self) -> Counter[str]:
        upkeep = Counter[str]()
        for effect in self.effects if self.is_maintained else ():
            upkeep[f"ki_{effect.row.pool.lower()}"] += effect.grade.upkeep
        return +upkeep

    def compute_costs(self) -> Counter[str]:
        """Return the Ki of one use by meter key. It includes the first turn's upkeep."""
        costs = self.compute_upkeep()
        for index, (row, grade, moved_ki, _) in enumerate(self.effects):
            costs[f"ki_{row.pool.lower()}"] += (grade.secondary if index else grade.primary) - sum(moved_ki.values())
            for pool, surcharge in row.surcharges.items():
                if pool in moved_ki:
                    costs[f"ki_{pool.lower()}"] += moved_ki[pool] + surcharge
        return +costs

    def iter_violations(self) -> Iterator[str]:
        if (mk := self.compute_mk()) > (max_mk := MK_RANGES[self.level][1]):
            yield f"A technique of level {self.level} has at most {max_mk} MK, not {mk}."
        if len(self.disadvantages) > self.level:
            yield f"A technique has at most one disadvantage for each level, here {self.level}."

    def build_row(self, note: str) -> dict[str, Any]:
        """Return the fields of the technique's row in the table "powers"."""
        steps = [
            *(f"upkeep {amount} {key.replace('_', ' ')} a turn" for key, amount in self.compute_upkeep().items()),
            *list_effect_steps(self.effects, self.is_maintained),
        ]
        return {
            "kind": "technique",
            "level": self.level,
            "mk": self.compute_mk(),
            "cost": dict(self.compute_costs()),
            "steps": steps,
            "in_advance": any(row.in_advance for row, _ in self.disadvantages),
            "note": " ".join(filter(None, [*(row.note for row, _ in self.disadvantages), note])),
        }
