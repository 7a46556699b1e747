"""The strengths at which a power can be used: added effects, grades and psychic results.

Each is a copy of the power's row with other numbers, and compiles like any row.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from tableside.rules.engine.combatant import RULE_CACHE_SIZE
from tableside.rules.games.anima.schema import ADDED_EFFECT_ZEON, TIER_FIELDS, Grade, Power, PsychicResult
from tableside.rules.serialization import replace

_FIXED_COST_STEP = re.compile(r"\s*costs? +([0-9]{1,6}) +zeon\s*", re.IGNORECASE)


class SpellTier(NamedTuple):
    row: Power
    label: str
    """The name of the grade; "" for a spell with added effects."""
    zeon: int
    intelligence: int
    """The lowest INT that can cast it."""
    units: int
    """1 plus the number of added effects, or the number of the grade."""


def _apply_tier(row: Power, tier: Grade | PsychicResult) -> Power:
    numbers = {name: value for name in TIER_FIELDS if (value := getattr(tier, name))}
    note = " ".join(filter(None, [tier.note, row.note]))
    return replace(row, **numbers, modifiers=row.modifiers | tier.modifiers, note=note, grades=(), results=())


@lru_cache(RULE_CACHE_SIZE)
def build_grade_tier(row: Power, index: int) -> SpellTier:
    grade = row.grades[index]
    graded = replace(_apply_tier(row, grade), cost=row.cost | {"zeon": grade.zeon}, upkeep=grade.upkeep, upkeep_per=0)
    if grade.radius:
        graded = replace(graded, steps=(*graded.steps, f"area {grade.radius} m"))
    return SpellTier(graded, grade.name or f"grade {index + 1}", grade.zeon, grade.intelligence, index + 1)


@lru_cache(RULE_CACHE_SIZE)
def build_added_tier(row: Power, effect_count: int) -> SpellTier:
    field_cost = row.cost.get("zeon", 0) + ADDED_EFFECT_ZEON * effect_count
    zeon = field_cost + sum(int(found[1]) for step in row.steps if (found := _FIXED_COST_STEP.fullmatch(step)))
    if not effect_count:
        return SpellTier(row, "", zeon, 0, 1)
    gains = {key: amount * effect_count for key, amount in row.added.items()}
    numbers = {key: getattr(row, key) + gain for key, gain in gains.items() if key in TIER_FIELDS}
    modifiers = {key: row.modifiers.get(key, 0) + gain for key, gain in gains.items() if key not in TIER_FIELDS}
    stronger = replace(row, **numbers, modifiers=row.modifiers | modifiers, cost=row.cost | {"zeon": field_cost})
    return SpellTier(stronger, "", zeon, -(-zeon // row.max_factor), 1 + effect_count)


def build_base_tier(row: Power) -> SpellTier:
    return build_grade_tier(row, 0) if row.grades else build_added_tier(row, 0)


@lru_cache(RULE_CACHE_SIZE)
def find_strongest_tier(row: Power, intelligence: int, zeon: int) -> SpellTier:
    """Return the strongest tier that `intelligence` and `zeon` allow, or the base tier if they allow none."""
    if row.grades:
        tiers = [build_grade_tier(row, index) for index in range(len(row.grades))]
        return next((each for each in tiers[::-1] if each.zeon <= zeon and each.intelligence <= intelligence), tiers[0])
    spare_zeon = min(zeon, intelligence * row.max_factor) - build_base_tier(row).zeon
    return build_added_tier(row, max(0, spare_zeon // ADDED_EFFECT_ZEON))


def compute_upkeep(row: Power) -> int:
    return -(-row.upkeep * build_base_tier(row).zeon // row.upkeep_per) if row.upkeep_per else row.upkeep


@lru_cache(RULE_CACHE_SIZE)
def build_result_row(row: Power, result: PsychicResult) -> Power:
    return _apply_tier(row, result)


def find_result(row: Power, total: int, tie_passes: bool, extra_row_count: int = 0) -> PsychicResult:
    """Return the result `extra_row_count` above the highest whose difficulty `total` beats, or else the lowest."""
    results = row.sorted_results
    beaten_count = sum([total + tie_passes > each.potential for each in results])
    return results[min(max(0, beaten_count - 1 + extra_row_count), len(results) - 1)]


def find_innate_result(row: Power, potential: int, extra_row_count: int = 0) -> PsychicResult | None:
    """Return the result at which an innate slot keeps `row`, or None if every result is a failure."""
    results = row.sorted_results
    index = min(results.index(find_result(row, potential, True)) + extra_row_count, len(results) - 1)
    return next((each for each in results[index:] if not each.fatigue), None)


def build_base_row(row: Power) -> Power:
    """Return `row` at its first grade or its lowest working result."""
    if row.grades:
        return build_grade_tier(row, 0).row
    if row.results:
        return build_result_row(row, find_innate_result(row, 0) or row.results[0])
    return row


def format_added_effect(power: Power) -> str:
    gains = [f"{amount:+} {'healing' if key == 'heals' else key}" for key, amount in power.added.items()]
    return ", ".join(gains) or "an added effect"
