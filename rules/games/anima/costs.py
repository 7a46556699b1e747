"""Levels, class changes, and the Development Point (DP) cost of purchases.

A rating is the total number of points bought. A class change stores a copy of each rating,
so every point keeps the price of the class in which it was bought.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from tableside.rules.games.anima.martial_arts import ART_PREFIX
from tableside.rules.games.anima.schema import COMBAT_ABILITIES, KI_POOLS, Class, Rules
from tableside.rules.sheet.model import Budget, Sheet

AREAS = ("Combat", "Supernatural", "Psychic")
MIN_LEVELS_BEFORE_CHANGE = 2
MAX_ATTACK_GAP = 50
ZEON_STEP = 5
WEAPON_SLOTS = range(1, 7)
MODULE_COSTS = {"Unarmed module": 20, "Weapon class module": 50, "Projectile module": 50, "Throwing module": 50}

_XP_THRESHOLDS = (0, 100, 225, 375, 550, 750, 975, 1225, 1500, 1800, 2125, 2475, 2850, 3250, 3675)
_XP_PER_EXTRA_LEVEL = 450
_DEFAULT_COSTS = {
    "Life multiples": 20,
    "Accumulation": 20,
    "MA multiples": 60,
    "Psychic Points": 20,
    "Resistant life": 1,
    "Magic Level": 1,
}
_DEFAULT_COST = 2
_MARTIAL_ART_COST = 50
_ART_MODULE_SUFFIX = " art module"
RESISTANT_LIFE = "Resistant life"
"""The purchase of Life Points by a creature with Damage Resistance, in DP."""
DAMAGE_RESISTANCE_KEY = "damage resistance"


class Likeness(NamedTuple):
    """The effects of a weapon's similarity to the main weapon."""

    module_cost: int
    penalty: int
    """Applies to Attack and Block without the module."""


LIKENESSES = {"similar": Likeness(10, -20), "mixed": Likeness(15, -40), "different": Likeness(20, -60)}


def get_likeness(name: str) -> Likeness:
    return LIKENESSES.get(name, LIKENESSES["different"])


def format_weapon_module(slot: int) -> str:
    return f"Weapon {slot} module"


def format_art_module(name: str) -> str:
    """Return the name of the martial art `name` among a sheet's purchases."""
    return name + _ART_MODULE_SUFFIX


_KI_COST_KEYS = {f"{kind} {pool}": kind for kind in ("Ki", "Accumulation") for pool in KI_POOLS}
_WEAPON_MODULES = {format_weapon_module(slot): slot for slot in WEAPON_SLOTS}
AREA_BY_ABILITY = {
    **dict.fromkeys([*COMBAT_ABILITIES, "Wear Armor", *_KI_COST_KEYS, *MODULE_COSTS, *_WEAPON_MODULES], "Combat"),
    **dict.fromkeys(["Zeon", "MA multiples", "Magic Projection", "Magic Level", "Recovery multiples"], "Supernatural"),
    **dict.fromkeys(["Summon", "Control", "Bind", "Banish"], "Supernatural"),
    **dict.fromkeys(["Psychic Points", "Psychic Projection"], "Psychic"),
}


def get_xp_threshold(level: int) -> int:
    extra_level_count = max(0, level - len(_XP_THRESHOLDS))
    return _XP_THRESHOLDS[max(level - extra_level_count, 1) - 1] + _XP_PER_EXTRA_LEVEL * extra_level_count


def format_class_key(number: int) -> str:
    return "class" if number == 1 else f"class:{number}"


def format_retained_prefix(number: int) -> str:
    return f"kept {number}:"


def compute_class_change_cost(old_class: Class, new_class: Class) -> int:
    is_same_archetype = len(old_class.archetypes) == 1 and old_class.archetypes == new_class.archetypes
    if is_same_archetype or old_class.changes_freely or new_class.changes_freely:
        return 20
    return 40 if set(old_class.archetypes) & set(new_class.archetypes) else 60


class ClassPeriod(NamedTuple):
    """The levels spent in one class."""

    character_class: Class
    levels: range


class ClassHistory:
    def __init__(self, rulebook: Rules, sheet: Sheet, discounts: Mapping[str, int]) -> None:
        self.rulebook, self.sheet, self.discounts = rulebook, sheet, discounts
        max_level = rulebook.settings.highest_level
        start = level = min(max(sheet["level"], 1), max_level)
        self.xp = get_xp_threshold(start) + sheet.earned_experience
        for advantage_name, rank in (
            sheet.get_ratings_by_prefix("advantage:").items() if sheet.creation_method == "built" else ()
        ):
            if (row := rulebook.advantages.get(advantage_name)) and "Starting XP" in row.stats and rank > 0:
                self.xp += row.amounts[:rank][-1]
        while sheet.creation_method != "quick" and level < max_level and get_xp_threshold(level + 1) <= self.xp:
            level += 1
        self.level = level
        self.copied_level_count = 0 if sheet.creation_method == "built" else start
        """The number of levels whose purchases are included in the values entered from paper."""
        self.purchases = sheet.get_ratings_by_prefix("ability:")
        self.purchases |= {format_art_module(name): 1 for name in sheet.get_ratings_by_prefix(ART_PREFIX)}
        names, first_levels = [sheet.choices.get("class", "")], [1]
        while name := sheet.choices.get(format_class_key(len(names) + 1)):
            names.append(name)
            first_levels.append(max(first_levels[-1], sheet[f"since:{len(names)}"]))
        self.class_periods = [
            ClassPeriod(rulebook.classes.get(name) or Class(name=name), range(first_level, min(end, level + 1)))
            for name, first_level, end in zip(names, first_levels, [*first_levels[1:], level + 1], strict=True)
        ]
        self.current_class = self.class_periods[-1].character_class

    def get_editable_levels(self, levels: range) -> range:
        """Return the part of `levels` whose gains are assigned in the builder, not entered from paper."""
        return range(max(levels.start, self.copied_level_count + 1), levels.stop)

    @property
    def talents_per_level(self) -> list[int]:
        """The number of talents for each editable level that grants any."""
        return [
            row.talents for row, levels in self.class_periods if row.talents for _ in self.get_editable_levels(levels)
        ]

    def get_price(self, name: str, character_class: Class) -> int:
        """Return the DP cost of one unit of `name`: a point, a multiple, a module, or `ZEON_STEP` Zeon."""
        costs = character_class.costs
        if row := self.rulebook.secondaries.get(name):
            cost = costs.get(name) or costs.get(row.field, _DEFAULT_COST)
            return max(1, cost - self.discounts.get(name, 0) - self.discounts.get(row.field, 0))
        if slot := _WEAPON_MODULES.get(name):
            likeness = self.sheet.choices.get(f"likeness:{slot}", "")
            return get_likeness(likeness).module_cost * character_class.module_percent // 100
        if name.endswith(_ART_MODULE_SUFFIX):
            return costs.get("Martial arts", _MARTIAL_ART_COST)
        if name == "Recovery multiples":
            return costs.get(name) or self.get_price("MA multiples", character_class) // 2
        if name in MODULE_COSTS:
            return MODULE_COSTS[name] * character_class.module_percent // 100
        name = _KI_COST_KEYS.get(name, name)
        return costs.get(name) or _DEFAULT_COSTS.get(name, _DEFAULT_COST)

    @cached_property
    def spending_by_period(self) -> list[dict[str, int]]:
        """The cumulative DP spent on each purchase, at the end of each class period."""
        spent = dict.fromkeys(self.purchases, 0)
        paid_units = spent.copy()
        history = []
        has_art_discount = self.sheet.choices.get("weapon:1", "Unarmed") == "Unarmed"
        for number, (character_class, _) in enumerate(self.class_periods, 1):
            is_last = number == len(self.class_periods)
            period_purchases = (
                self.purchases if is_last else self.sheet.get_ratings_by_prefix(format_retained_prefix(number))
            )
            for name, points in period_purchases.items():
                points = min(points, self.purchases.get(name, 0))
                units = -(-points // ZEON_STEP) if name == "Zeon" else points
                if name in spent and units > paid_units[name]:
                    spent[name] += (units - paid_units[name]) * self.get_price(name, character_class)
                    paid_units[name] = units
                    if has_art_discount and name.endswith(_ART_MODULE_SUFFIX):
                        spent[name], has_art_discount = spent[name] // 2, False
            history.append(spent.copy())
        return history

    def list_budgets(self, class_periods: Sequence[ClassPeriod], martial_arts_dp: int = 0) -> list[Budget]:
        """Return the DP budget and its limits at the end of the last of `class_periods`."""
        spent = self.spending_by_period[len(class_periods) - 1]
        total, area_limits, areas = 0, [0, 0, 0], dict.fromkeys(AREAS, 0)
        for character_class, levels in class_periods:
            editable_levels = self.get_editable_levels(levels)
            points = 100 * len(editable_levels) + 500 * (1 in editable_levels)
            total += points
            area_limits = [
                subtotal + points * percent // 100
                for subtotal, percent in zip(area_limits, character_class.limits, strict=True)
            ]
        for name, points in spent.items():
            if area := "Combat" if name.endswith(_ART_MODULE_SUFFIX) else AREA_BY_ABILITY.get(name):
                areas[area] += points
        areas["Combat"] += martial_arts_dp
        class_change_cost = sum(
            compute_class_change_cost(old_class.character_class, new_class.character_class)
            for old_class, new_class in pairwise(class_periods)
            if new_class.levels.start > self.copied_level_count
        )
        attack, *defenses = (spent.get(name, 0) for name in COMBAT_ABILITIES)
        is_one_sided = bool(attack) != any(defenses) and not (
            self.copied_level_count or self.sheet[DAMAGE_RESISTANCE_KEY]
        )
        combat_label = "Attack+defence"
        if is_one_sided:
            combat_label = "Attack alone" if attack else "Defence alone"
        return [
            Budget("DP", sum(spent.values()) + martial_arts_dp + class_change_cost, total),
            *(Budget(area, areas[area], limit, True) for area, limit in zip(AREAS, area_limits, strict=True)),
            Budget(combat_label, attack + sum(defenses), total // (4 if is_one_sided else 2), True),
            Budget("Magic Proj.", spent.get("Magic Projection", 0), area_limits[1] // 2, True),
            Budget("Psychic Proj.", spent.get("Psychic Projection", 0), area_limits[2] // 2, True),
        ]
