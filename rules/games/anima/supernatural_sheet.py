"""What magic and psychic powers take from a sheet: Magic Level, paths, free-access slots and permanent PP."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from tableside.rules.games.anima.schema import MagicPath, Power, Rules
from tableside.rules.sheet.model import Sheet

PATH_PREFIX, LATER_PATH_PREFIX, BOOST_PREFIX, DISCIPLINE_PREFIX = "path:", "later path:", "boost:", "discipline:"
IMBALANCE_KEY, INNATE_SLOTS_KEY, POTENTIAL_KEY = "imbalance", "innate slots", "potential steps"
LATER_PP_KEY = "later pp"
"""The PP put into disciplines and powers since the free PP were copied from paper."""
MAX_PATH_LEVEL = 100
MAX_IMBALANCE, IMBALANCE_PER_LEVEL = 30, 10
MAX_POTENTIAL_STEPS = 10
PSYCHIC_STEP = 10
"""The potential that one permanent step adds."""
PP_PER_INNATE_SLOT = 2

_MAGIC_LEVELS = (10, 20, 30, 40, 50, 75, 100, 150, 200, 300, 400, 500, 600, 700, 800)
"""By INT, from 6."""
_INNATE_THRESHOLDS = (10, 55, 75, 95, 115, 135, 155, 185, 205)
"""The MA from which each further 10 Zeon is innate."""


class Slot(NamedTuple):
    path_name: str
    band: int


def get_magic_level(intelligence: int) -> int:
    return _MAGIC_LEVELS[min(intelligence, 20) - 6] if intelligence >= 6 else 0


def get_innate_zeon(ma: int) -> int:
    return 10 * sum(ma >= threshold for threshold in _INNATE_THRESHOLDS)


def get_band(level: int) -> int:
    """Return the number of tens of levels begun."""
    return -(-level // 10)


def _are_opposed(first: MagicPath, second: MagicPath) -> bool:
    return first.name != second.name and (first.name in second.opposes or second.name in first.opposes)


def list_opposed_paths(rulebook: Rules, sheet: Sheet, name: str) -> list[str]:
    """Return the paths of `sheet` that oppose the path `name`."""
    path = rulebook.paths.get(name)
    owned_paths = sheet.list_owned_rows(PATH_PREFIX, rulebook.paths)
    return [other.name for other in owned_paths if path and _are_opposed(path, other)]


def get_level_price(rulebook: Rules, sheet: Sheet, name: str) -> int:
    """Return the Magic Level that a level of path `name` costs. Unless one is marked later, the higher came first."""

    def get_order(path_name: str) -> tuple[int, int, str]:
        level = sheet[PATH_PREFIX + path_name]
        return sheet[LATER_PATH_PREFIX + path_name] if level else 2, -level, path_name

    return 1 + any(get_order(other) < get_order(name) for other in list_opposed_paths(rulebook, sheet, name))


def list_slot_levels(path: MagicPath, level: int) -> list[int]:
    return [each for each in range(1, level + 1) if each % 10 in ((4, 8) if path.minor else (4,))]


def is_path_spell(sheet: Sheet, row: Power) -> bool:
    """Return whether a path of `sheet` gives the spell `row`."""
    return row.kind == "spell" and bool(row.path) and 0 < row.level <= sheet[PATH_PREFIX + row.path]


@lru_cache(16)
def _list_path_spells(rulebook: Rules) -> Sequence[Power]:
    return [row for row in rulebook.powers.values() if row.path]


def add_path_spells(rulebook: Rules, sheet: Sheet, powers: list[Power]) -> list[Power]:
    """Return the ticked `powers`, followed by the other spells that the paths of `sheet` give."""
    if not any(PATH_PREFIX + name in sheet.ratings for name in rulebook.paths):
        return powers
    spells = _list_path_spells(rulebook)
    return powers + [row for row in spells if is_path_spell(sheet, row) and not sheet[f"power:{row.name}"]]


def list_slots(rulebook: Rules, sheet: Sheet) -> list[Slot]:
    return [
        Slot(path.name, get_band(level))
        for path in sheet.list_owned_rows(PATH_PREFIX, rulebook.paths)
        for level in list_slot_levels(path, min(sheet[PATH_PREFIX + path.name], MAX_PATH_LEVEL))
    ]


def fill_slots(slots: Sequence[Slot], spells: Iterable[Power]) -> list[Power]:
    """Return the free-access `spells` that take `slots`: a maximum matching that prefers the dearest."""
    spells_by_slot: dict[int, Power] = {}

    def assign_slot(spell: Power, visited: set[int]) -> bool:
        for index, slot in enumerate(slots):
            if index not in visited and get_band(spell.level) <= slot.band and slot.path_name not in spell.closed_paths:
                visited.add(index)
                if index not in spells_by_slot or assign_slot(spells_by_slot[index], visited):
                    spells_by_slot[index] = spell
                    return True
        return False

    for spell in sorted(spells, key=lambda row: -row.level):
        if spell.level and not spell.path and len(spells_by_slot) < len(slots):
            assign_slot(spell, set())
    return list(spells_by_slot.values())


def compute_spent_magic_level(
    rulebook: Rules, sheet: Sheet, spells: Sequence[Power], free_levels: Mapping[str, int] = frozendict()
) -> int:
    slotted = fill_slots(list_slots(rulebook, sheet), spells)
    single_spells = [row for row in spells if row not in slotted and not is_path_spell(sheet, row)]
    path_costs = [
        max(0, level - free_levels.get(name, 0)) * get_level_price(rulebook, sheet, name)
        for name, level in sheet.get_ratings_by_prefix(PATH_PREFIX).items()
    ]
    return sum(path_costs) + sum(2 * get_band(row.level) for row in single_spells)


def mark_later_paths(rulebook: Rules, before: Sheet, after: Sheet) -> Sheet:
    """Record that a path was begun after one that opposes it, and forget it once either is gone."""
    for name in rulebook.paths:
        key, later_key = PATH_PREFIX + name, LATER_PATH_PREFIX + name
        if after[later_key] or (after[key] and not before[key]):
            after = after.with_rating(later_key, int(bool(after[key] and list_opposed_paths(rulebook, after, name))))
    return after


def compute_permanent_pp(sheet: Sheet) -> int:
    """Return the PP in innate slots, potential and the bonuses of single powers."""
    step_count = sheet[POTENTIAL_KEY]
    boost_count = sum(sheet.get_ratings_by_prefix(BOOST_PREFIX).values())
    return PP_PER_INNATE_SLOT * sheet[INNATE_SLOTS_KEY] + step_count * (step_count + 1) // 2 + boost_count
