"""The values derived from a sheet, each with its modifiers."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from tableside.rules.games.anima import equipment, supernatural_sheet
from tableside.rules.games.anima.costs import DAMAGE_RESISTANCE_KEY, RESISTANT_LIFE, ClassHistory
from tableside.rules.games.anima.dice_terms.open_rolls import FUMBLE_RANGE
from tableside.rules.games.anima.martial_arts import ART_PREFIX, UnarmedStyle
from tableside.rules.games.anima.schema import (
    CHARACTERISTIC_BY_NAME,
    CHARACTERISTICS,
    COMBAT_ABILITIES,
    DAMAGE_TYPES,
    GENERIC_KI,
    KI_POOLS,
    PRIMARIES,
    RESISTANCES,
    SUMMONING_ABILITIES,
    Advantage,
    Armor,
    Power,
    Rules,
    get_combined_origin,
)
from tableside.rules.modifiers import Modifier, ModifierTotal, sum_modifiers
from tableside.rules.serialization import replace
from tableside.rules.sheet.model import Sheet

MAX_SCORE = 20
DEATH_THRESHOLD_PER_CON = -5
MIN_TRAINED_POINTS = 5
UNTRAINED_PENALTY = -30
TALENT_BONUS = 10
MAX_CLASS_BONUS = 50
MAX_COPIES = 8
SIZES = {f"{change:+}": change for change in (*range(1, 6), *range(-1, -6, -1))}
QUICK_FINALS = ("Life Points", *COMBAT_ABILITIES, "Initiative", "Damage", "PhR", "MR", "PsR", "Secondaries")
BASE_ATTACKS_KEY = "base attacks"
ZERO_PREFIX = "zero:"
"""Marks an imported final value of 0, since a sheet stores no rating of 0."""

_ACTION_COUNT_BOUNDS, _ACTION_COUNTS = (10, 14, 19, 22, 25, 28, 31), (1, 2, 3, 4, 5, 6, 8, 10)
"""The upper bounds of DEX + AGI, and the active actions per turn for each range."""
_GAIN_KEY_PREFIXES = (
    supernatural_sheet.POTENTIAL_KEY,
    supernatural_sheet.INNATE_SLOTS_KEY,
    supernatural_sheet.LATER_PP_KEY,
    "ability:",
    "natural:",
    "raise:",
    "talent:",
)
_UNLIMITED_WEAR_ARMOR = 999
_BASE_FATIGUE_PER_TURN = 2
_SIZE_BOUNDS, _LIFE_MULTIPLES, _SIZE_ARMOR_TYPES = (
    (3, 8, 22, 24, 28, 33),
    (1, 2, 5, 5, 10, 15, 20),
    (1, 2, 3, 4, 6, 8, 10),
)
"""For Damage Resistance: the upper bounds of Size, and the Life Points per DP and the AT of each range."""


class SelectedAdvantage(NamedTuple):
    """One copy of an advantage."""

    row: Advantage
    cost: int
    amount: int
    pick: str
    pick_key: str


class Pool(NamedTuple):
    label: str
    size: int


def format_pick_key(advantage_name: str, copy_number: int) -> str:
    return f"pick:{advantage_name} {copy_number}"


def get_copy_numbers(row: Advantage, rank: int) -> range:
    return range(1, (min(rank, MAX_COPIES) if row.repeats else row.pick_count * (rank > 0)) + 1)


def _iter_selected_advantages(rulebook: Rules, sheet: Sheet) -> Iterator[SelectedAdvantage]:
    for name, rank in sorted(sheet.get_ratings_by_prefix("advantage:").items()):
        if row := rulebook.advantages.get(name):
            tier = 1 if row.repeats else rank
            for copy in get_copy_numbers(row, rank):
                key, cost, amount = format_pick_key(name, copy), row.cost[:tier], row.amounts[:tier]
                paid_cost = cost[-1] if row.repeats or copy == 1 else 0
                yield SelectedAdvantage(row, paid_cost, amount[-1], sheet.choices.get(key, ""), key)


def _build_public_modifier(reason: str, amount: int) -> Modifier:
    return Modifier(reason, amount, "public")


class Profile:
    def __init__(self, rulebook: Rules, sheet: Sheet) -> None:
        self.rulebook, self.sheet = rulebook, sheet
        self.is_quick = sheet.creation_method == "quick"
        self.advantages = list(_iter_selected_advantages(rulebook, sheet))
        self.base_attack_count = max(1, sheet[BASE_ATTACKS_KEY])
        """The attacks in a turn that carry no penalty for their number."""
        self.grants: set[str] = {advantage.row.grants for advantage in self.advantages}
        self.powers = supernatural_sheet.add_path_spells(
            rulebook, sheet, sheet.list_owned_rows("power:", rulebook.powers)
        )
        self.passive_powers = [power for power in self.powers if power.is_passive]
        self.grants.update(power.grants for power in self.passive_powers)
        self.has_unified_ki = "unified ki" in self.grants
        """Whether any pool pays a cost in Ki. Accumulation is still by characteristic."""
        self.has_techniques = any(power.kind == "technique" for power in self.powers)
        self.martial_arts = sheet.list_owned_rows(ART_PREFIX, rulebook.martial_arts)
        self.has_damage_resistance = sheet[DAMAGE_RESISTANCE_KEY] > 0
        discounts: Counter[str] = Counter()
        self.class_history = ClassHistory(rulebook, sheet, discounts)
        self.level = self.class_history.level
        self._permanent_modifiers: defaultdict[str, list[Modifier]] = defaultdict(list)
        self.get_final_total = cache(self._compute_final_total)
        self._values: dict[str, int] = {}
        self.affinities: Counter[str] = Counter()
        """By the name of a path, a discipline or a damage type."""
        self.free_path_levels: dict[str, int] = {}
        for row, _, amount, pick, _ in self.advantages:
            if row.effect == "affinity":
                path = rulebook.paths.get(pick) if row.pick == "path" else None
                self.affinities.update(
                    {pick: amount, **dict.fromkeys(path.opposes if path else (), -amount)} if pick else {}
                )
                continue
            if row.effect == "free levels":
                self.free_path_levels[pick] = amount
                continue
            if row.pick == "size":
                amount, pick = SIZES.get(pick, 0), "Size"
            is_field_bonus = row.pick == "field" and row.effect != "cheaper"
            picks = (
                [each.name for each in rulebook.secondaries.values() if each.field == pick]
                if is_field_bonus
                else [pick]
            )
            for stat in (*row.stats, *picks):
                if row.effect == "cheaper":
                    discounts[stat] += amount
                elif row.effect != "becomes":
                    multiplier = self.level if row.effect == "each level" else 1
                    self._permanent_modifiers[stat].append(Modifier(row.name, amount * multiplier, row.origin))
        for power in self.passive_powers:
            for stat, amount in power.modifiers.items():
                self._permanent_modifiers[stat].append(Modifier(power.name, amount, power.origin))
        for art in self.martial_arts:
            self._permanent_modifiers["Martial Knowledge"].append(Modifier(art.name, art.mk, art.origin))
        self.choice_counts = Counter((key.partition(":")[0], value) for key, value in sheet.choices.items())
        self.score_totals = {name: self._compute_score(name) for name in CHARACTERISTICS}
        self.scores = {name: min(max(total.total, 1), MAX_SCORE) for name, total in self.score_totals.items()}
        self._score_rows = {name: rulebook.get_score_row(score) for name, score in self.scores.items()}
        self._score_modifiers = {
            name: Modifier(name, row.modifier, row.origin) for name, row in self._score_rows.items()
        }
        self._class_bonus_totals = self._compute_class_bonuses()
        self._class_origin = get_combined_origin("public", *[row for row, _ in self.class_history.class_periods])

    def _compute_score(self, name: str) -> ModifierTotal:
        total = sum_modifiers(Modifier("score", self.sheet[f"score:{name}"]))
        if self.sheet.creation_method == "built":
            for row, _, amount, pick, _ in self.advantages:
                if row.effect == "becomes" and pick == name:
                    total = total.add_modifiers(Modifier(row.name, amount - total.total, row.origin))
            total = total.add_modifiers(*self.list_permanent_modifiers(name))
        return total.add_modifiers(_build_public_modifier("levels", self.choice_counts["raise", name]))

    def _compute_class_bonuses(self) -> dict[str, int]:
        totals: defaultdict[str, int] = defaultdict(int)
        for character_class, levels in self.class_history.class_periods:
            bonuses = list(character_class.bonuses.items())
            if self.sheet["forgo"]:
                bonuses = [bonus for bonus in bonuses if bonus[0] not in character_class.may_forgo]
                bonuses += character_class.instead.items()
            for name, amount in bonuses:
                totals[name] += amount * len(levels)
            later_level_count = len(levels) - (1 in levels)
            totals["Psychic Points"] += later_level_count // character_class.levels_per_pp
        for name in COMBAT_ABILITIES:
            totals[name] = min(totals[name], MAX_CLASS_BONUS)
        return totals

    def list_permanent_modifiers(self, name: str) -> list[Modifier]:
        """Return the modifiers to value `name` from advantages, martial arts and race."""
        return self._permanent_modifiers.get(name, [])

    def scale_amount(self, stat_name: str, amount: int) -> int:
        """Return `amount` scaled by each advantage's percentage for `stat_name`, rounded toward zero."""
        for advantage in self.advantages:
            amount = int(amount * advantage.row.percent.get(stat_name, 100) / 100)
        if stat_name in ("fatigue", "pain", "injury") and "penalty reduction" in self.grants:
            amount = int(amount / 2)
        return amount

    def get_affinity(self, name: str) -> Modifier:
        return _build_public_modifier(f"affinity to {name}", self.affinities[name])

    def get_characteristic_modifier(self, characteristic: str) -> Modifier:
        return self._score_modifiers[characteristic]

    def find_entered_value(self, name: str) -> int | None:
        """Return the final value entered for `name` on a paper or quick sheet, or None if it is derived."""
        if self.is_quick and not self.sheet[f"final:{name}"]:
            name = "Secondaries" if name in self.rulebook.secondaries else name
            name = "PhR" if name in ("DR", "VR") else name
            if name in QUICK_FINALS:
                return self.sheet[f"final:{name}"]
        return self.sheet.ratings.get(f"final:{name}", 0 if ZERO_PREFIX + name in self.sheet.ratings else None)

    def _has_quick_value(self, name: str) -> bool:
        return self.is_quick and self.sheet[f"final:{name}"] > 0

    def is_trained(self, name: str) -> bool:
        bought = self.class_history.purchases.get(name, 0)
        return bought >= MIN_TRAINED_POINTS or "training" in self.grants or self.find_entered_value(name) is not None

    def __getitem__(self, name: str) -> int:
        if (value := self._values.get(name)) is None:
            value = self._values[name] = self.get_final_total(name).total
        return value

    def get_trait(self, name: str) -> int:
        """Return the characteristic or the sheet value `name`."""
        if name == "Movement":
            return self.movement.total
        return self.scores[CHARACTERISTIC_BY_NAME[name]] if name in CHARACTERISTIC_BY_NAME else self[name]

    def _compute_final_total(self, name: str) -> ModifierTotal:
        """Return the sheet value `name`, such as an ability, a Resistance or a pool size."""
        entered_value = self.find_entered_value(name)
        if entered_value is None:
            return self._compute_derived_total(name)
        total = sum_modifiers(Modifier(name if self.is_quick else "as copied", entered_value))
        if name == "Initiative":
            equipment_speed = sum(part.amount for part in self.list_equipment_speed_modifiers(self.held_equipment))
            total = sum_modifiers(Modifier("without gear", entered_value - equipment_speed))
        if self.is_quick:
            return total
        gained = self._compute_derived_total(name).total - self._paper_profile._compute_derived_total(name).total
        return total.add_modifiers(Modifier("gained since", gained))

    @cached_property
    def _paper_profile(self) -> Profile:
        """This profile as entered from paper, without later purchases and levels."""
        sheet = self.sheet
        ratings = {key: value for key, value in sheet.ratings.items() if not key.startswith(_GAIN_KEY_PREFIXES)}
        choices = {key: value for key, value in sheet.choices.items() if not key.startswith(_GAIN_KEY_PREFIXES)}
        return Profile(
            self.rulebook, replace(sheet, ratings=frozendict(ratings), choices=frozendict(choices), earned_experience=0)
        )

    def count_points(self, name: str) -> int:
        """Return the points bought in `name`, including those implied by a value entered from paper."""
        entered_value = self.find_entered_value(name)
        implied = 0 if entered_value is None else entered_value - self._paper_profile._compute_derived_total(name).total
        return max(0, implied) + self.class_history.purchases.get(name, 0)

    @cached_property
    def attack_gap(self) -> int:
        """The points in Attack minus those in the higher defence; 0 if either has none."""
        attack, *defenses = map(self.count_points, COMBAT_ABILITIES)
        return attack - max(defenses) if attack and any(defenses) else 0

    def _compute_derived_total(self, name: str) -> ModifierTotal:
        class_bonus = Modifier("class", self._class_bonus_totals.get(name, 0), self._class_origin)
        total = sum_modifiers(*self._list_components(name), class_bonus, *self.list_permanent_modifiers(name))
        if name in RESISTANCES:
            total = total.add_modifiers(
                _build_public_modifier("weakness", self.scale_amount(name, total.total) - total.total)
            )
        return total

    def _list_components(self, name: str) -> list[Modifier]:
        bought = Modifier("bought", self.class_history.purchases.get(name, 0))
        if row := self.rulebook.secondaries.get(name):
            characteristic_modifier = self._score_modifiers[row.characteristic]
            return [
                bought,
                characteristic_modifier,
                _build_public_modifier(
                    "natural bonus", characteristic_modifier.amount * self.choice_counts.get(("natural", name), 0)
                ),
                _build_public_modifier("talent", TALENT_BONUS * self.sheet[f"talent:{name}"]),
                _build_public_modifier("untrained", 0 if self.is_trained(name) else UNTRAINED_PENALTY),
                *self.list_permanent_modifiers("Secondaries"),
            ]
        if name in PRIMARIES:
            return [bought, self._score_modifiers[PRIMARIES[name]]]
        if name in RESISTANCES:
            return [_build_public_modifier("Presence", self["Presence"]), self._score_modifiers[RESISTANCES[name]]]
        return self._list_other_components(name, bought)

    def _list_other_components(self, name: str, bought: Modifier) -> list[Modifier]:
        scores, rows, purchases = self.scores, self._score_rows, self.class_history.purchases
        match name.split():
            case ["Life", "Points"]:
                multiples = scores["CON"] * purchases.get("Life multiples", 0)
                parts = [_build_public_modifier("base", rows["CON"].base), Modifier("multiples", multiples)]
                if self.has_damage_resistance:
                    amount = purchases.get(RESISTANT_LIFE, 0) * _LIFE_MULTIPLES[bisect_left(_SIZE_BOUNDS, self["Size"])]
                    parts.append(_build_public_modifier("Damage Resistance", amount))
                return parts
            case ["Initiative"]:
                return [_build_public_modifier("base", 20), self._score_modifiers["DEX"], self._score_modifiers["AGI"]]
            case ["Presence"]:
                return [_build_public_modifier("base", 25), _build_public_modifier("level", 5 * self.level)]
            case ["Level"]:
                return [_build_public_modifier("level", self.level)]
            case ["Fatigue"]:
                return [_build_public_modifier("CON", scores["CON"])]
            case ["Size"]:
                return [_build_public_modifier("STR", scores["STR"]), _build_public_modifier("CON", scores["CON"])]
            case ["Regeneration"]:
                return [_build_public_modifier("CON", rows["CON"].regeneration)]
            case ["Actions"]:
                index = bisect_left(_ACTION_COUNT_BOUNDS, scores["DEX"] + scores["AGI"])
                return [_build_public_modifier("DEX + AGI", _ACTION_COUNTS[index])]
            case ["Ki", "Detection" | "Concealment" as kind]:
                ability = "Notice" if kind == "Detection" else "Hide"
                return [
                    _build_public_modifier(f"half of MK + {ability}", (self["Martial Knowledge"] + self[ability]) // 2)
                ]
            case ["Total", "accumulation"]:
                return [_build_public_modifier(pool, self[f"Accumulation {pool}"]) for pool in KI_POOLS]
            case ["Hourly", "Ki"]:
                return [Modifier("base", self.rulebook.settings.hourly_recovery)]
            case ["Fatigue", "per", "turn"]:
                return [_build_public_modifier("base", _BASE_FATIGUE_PER_TURN)]
            case ["Ki", pool]:
                return [_build_public_modifier(pool, scores[pool] + max(0, scores[pool] - 10)), bought]
            case ["Accumulation", pool]:
                return [_build_public_modifier(pool, rows[pool].accumulation), bought]
            case ["Zeon"]:
                return [_build_public_modifier("POW", rows["POW"].base), bought]
            case ["MA"]:
                multiples = rows["POW"].ma * purchases.get("MA multiples", 0)
                return [_build_public_modifier("POW", rows["POW"].ma), Modifier("multiples", multiples)]
            case ["Psychic", "Points"]:
                return [_build_public_modifier("base", 1), bought]
            case ["Psychic", "potential"]:
                gain = supernatural_sheet.PSYCHIC_STEP * self.sheet[supernatural_sheet.POTENTIAL_KEY]
                return [_build_public_modifier("WP", rows["WP"].potential), _build_public_modifier("PP", gain)]
            case ["Free", "PP"]:
                invested = 0 if self.is_quick else self.invested_psychic_points
                if self.find_entered_value(name) is not None:
                    invested += self.sheet[supernatural_sheet.LATER_PP_KEY]
                return [Modifier("Psychic Points", self["Psychic Points"]), Modifier("permanent", -invested)]
            case ["Innate", "slots"]:
                return [Modifier("bought", self.sheet[supernatural_sheet.INNATE_SLOTS_KEY])]
            case ["Magic", "Level"]:
                return [_build_public_modifier("INT", supernatural_sheet.get_magic_level(scores["INT"])), bought]
            case ["Spell", "INT"]:
                return [_build_public_modifier("INT", scores["INT"])]
            case ["Innate", "magic"]:
                return [_build_public_modifier("MA", supernatural_sheet.get_innate_zeon(self["MA"]))]
            case ["Zeon", "recovery"]:
                multiples = rows["POW"].ma * purchases.get("Recovery multiples", 0)
                change = (self["MA"] + multiples) * max(-100, self["Zeon recovery %"]) // 100
                return [Modifier("MA", self["MA"]), Modifier("multiples", multiples), Modifier("advantages", change)]
            case ["Defensive", "Projection"]:
                imbalance = _build_public_modifier("imbalance", -self.sheet[supernatural_sheet.IMBALANCE_KEY])
                return [Modifier("Magic Projection", self["Magic Projection"]), imbalance]
            case ["Fumble", "range"]:
                return [Modifier("base", FUMBLE_RANGE, "text")]
        return [_build_public_modifier("base", 0)]

    @cached_property
    def life_point_limits(self) -> tuple[int, int]:
        """The Life Points at which the character dies, and the maximum."""
        return DEATH_THRESHOLD_PER_CON * self.scores["CON"], max(1, self["Life Points"])

    @cached_property
    def owned_weapons(self) -> dict[str, equipment.OwnedWeapon]:
        weapons = equipment.build_owned_weapons(self.rulebook, self.sheet)
        if self.martial_arts:
            types = tuple(dict.fromkeys(name for art in self.martial_arts for name in art.types))
            weapons[equipment.UNARMED] = weapons[equipment.UNARMED]._replace(unlearned_penalty=0, art_types=types)
        return weapons

    @cached_property
    def unarmed_style(self) -> UnarmedStyle:
        limits = {name.lower(): MAX_CLASS_BONUS - self._class_bonus_totals[name] for name in COMBAT_ABILITIES}
        return UnarmedStyle(self.martial_arts, "block" if self["Block"] > self["Dodge"] else "dodge", limits)

    @cached_property
    def can_accumulate_ki(self) -> bool:
        """A technique without a level is a free entry, and implies Ki Control."""
        techniques = (power for power in self.powers if power.kind == "technique")
        return "techniques" in self.grants or any(self.is_quick or not power.level for power in techniques)

    @cached_property
    def _equipment_by_main_weapon(self) -> dict[str, equipment.HeldEquipment]:
        weapons, off_hand_name = self.owned_weapons, self.sheet.choices.get(equipment.OFF_HAND, "")
        has_kick = any("kick" in art.bonuses for art in self.martial_arts)
        return {
            name: equipment.build_held_equipment(self.rulebook, weapons, name, off_hand_name, has_kick)
            for name in weapons
        }

    @cached_property
    def held_equipment(self) -> equipment.HeldEquipment:
        """The equipment held with the sheet's main weapon."""
        return next(iter(self._equipment_by_main_weapon.values()))

    def get_held_equipment(self, main_name: str) -> equipment.HeldEquipment:
        return self._equipment_by_main_weapon.get(main_name) or self.held_equipment

    @cached_property
    def worn_armor(self) -> equipment.WornArmor:
        natural_layers = [Armor(name=row.name, at=row.at, origin=row.origin) for row, *_ in self.advantages if row.at]
        if hide := self.sheet["hide"]:
            natural_layers.append(Armor(name="hide", at=(hide, hide, hide, hide, hide, hide, 0)))
        for modifier in self.list_permanent_modifiers("Energy armor"):
            natural_layers.append(Armor(name=modifier.reason, at=(0, 0, 0, 0, 0, 0, modifier.amount), origin="public"))
        if self.has_damage_resistance:
            at = _SIZE_ARMOR_TYPES[bisect_left(_SIZE_BOUNDS, self["Size"])]
            natural_layers.append(Armor(name="Damage Resistance", at=(at, at, at, at, at, at, at), origin="public"))
        wear_armor = _UNLIMITED_WEAR_ARMOR if self.is_quick else self["Wear Armor"]
        worn_armor = equipment.WornArmor(
            equipment.list_armor_layers(self.rulebook, self.sheet), natural_layers, wear_armor
        )
        for damage_type in DAMAGE_TYPES:
            if entered_value := self.sheet[f"final:{damage_type} AT"]:
                worn_armor.armor_types[damage_type] = sum_modifiers(
                    Modifier(f"{damage_type} AT", max(0, entered_value))
                )
        return worn_armor

    def list_equipment_speed_modifiers(self, held_equipment: equipment.HeldEquipment) -> list[Modifier]:
        worn_armor = self.worn_armor
        return [
            *held_equipment.list_speed_modifiers(),
            *(
                self.unarmed_style.list_modifiers("initiative")
                if self.martial_arts and held_equipment.main.is_unarmed
                else ()
            ),
            Modifier("armor", worn_armor.natural_penalties["reducible"], worn_armor.origin),
        ]

    @cached_property
    def movement(self) -> ModifierTotal:
        if entered_value := self.sheet["final:Movement"]:
            return sum_modifiers(Modifier("Movement", max(0, entered_value)))
        total = sum_modifiers(
            _build_public_modifier("AGI", min(10, self.scores["AGI"])),
            Modifier("armor", self.worn_armor.movement_penalty, self.worn_armor.origin),
        )
        shortfall = max(0, self.rulebook.settings.least_movement - total.total)
        return total.add_modifiers(
            Modifier("the least", shortfall, self.rulebook.get_setting_origin("least_movement", "house"))
        )

    @property
    def feet_per_turn(self) -> int:
        return self.rulebook.get_score_row(self.movement.total).feet if self.movement.total else 0

    @cached_property
    def disciplines(self) -> set[str]:
        ticked_names = self.sheet.get_ratings_by_prefix(supernatural_sheet.DISCIPLINE_PREFIX)
        return {power.discipline for power in self.psychic_powers}.union(ticked_names)

    @cached_property
    def spells(self) -> list[Power]:
        return [power for power in self.powers if power.kind == "spell"]

    @cached_property
    def psychic_powers(self) -> list[Power]:
        return [power for power in self.powers if power.kind == "psychic"]

    @cached_property
    def shield_powers(self) -> list[Power]:
        """The spells and psychic powers that can raise a shield in answer to an attack."""
        return [row for row in (*self.spells, *self.psychic_powers) if row.action == "passive" and row.has_shield]

    @cached_property
    def can_accumulate_zeon(self) -> bool:
        return "zeon" in self.pools and bool(self.spells or "magic" in self.grants)

    @cached_property
    def can_summon(self) -> bool:
        """A class bonus alone does not count, or every Paladin would have a Zeon meter."""
        ratings = self.sheet.ratings
        return any(f"ability:{name}" in ratings or f"final:{name}" in ratings for name in SUMMONING_ABILITIES)

    @property
    def invested_psychic_points(self) -> int:
        return len(self.disciplines) + len(self.psychic_powers) + supernatural_sheet.compute_permanent_pp(self.sheet)

    @cached_property
    def pools(self) -> dict[str, Pool]:
        """The pools that this character can use, by meter key."""
        cost_keys = {key for power in self.powers for key in power.list_pool_keys()}
        pools = {"fatigue": ("Fatigue", self["Fatigue"])}
        if (
            "magic" in self.grants
            or "zeon" in cost_keys
            or self.sheet["ability:Zeon"]
            or self.can_summon
            or self._has_quick_value("Zeon")
        ):
            pools["zeon"] = "Zeon", self["Zeon"]
        if (
            self.grants & {"one discipline", "any discipline"}
            or "pp" in cost_keys
            or self.sheet["final:Free PP"]
            or self._has_quick_value("Psychic Points")
        ):
            pools["pp"] = "PP", self["Free PP"]
        uses_all_ki = GENERIC_KI in cost_keys or any(power.kind == "ki ability" for power in self.powers)
        for pool in KI_POOLS:
            key, name = f"ki_{pool.lower()}", f"Ki {pool}"
            if uses_all_ki or key in cost_keys or name in self.class_history.purchases or self.find_entered_value(name):
                pools[key] = name, self[name]
        return {key: Pool(label, max(0, size)) for key, (label, size) in pools.items()}
