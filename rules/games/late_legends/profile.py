"""The values derived from a sheet: battle stats, grips and powers."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import msgspec

from tableside.rules.games.late_legends import stat_keys
from tableside.rules.games.late_legends.schema import Artifact, Gear, Rules, Skill
from tableside.rules.modifiers import Modifier, ModifierTotal
from tableside.rules.serialization import Origin
from tableside.rules.sheet.model import Sheet

HAND_SLOTS = ("main_hand", "off_hand")


class Grip(msgspec.Struct, frozen=True):
    """A combination of held items to attack with. It determines only power, damage type and range."""

    name: str
    damage_type: str
    range: int
    power_modifiers: tuple[Modifier, ...] = ()
    is_armed: bool = True


class Profile(msgspec.Struct, frozen=True, eq=False):
    sheet: Sheet
    level: int
    stats: frozendict[str, ModifierTotal]
    """The battle stats, and any other key that gear or powers modify. Power excludes the grip's modifiers."""
    grips: Sequence[Grip]
    """Sorted by descending power."""
    skills: Sequence[Skill]
    artifacts: Sequence[Artifact]
    actions: int
    reactions: int
    element_statuses: frozendict[str, str]
    """The innate statuses, by element."""
    affinities: tuple[str, ...]

    @property
    def classes(self) -> list[str]:
        return list(dict.fromkeys([skill.klass for skill in self.skills]))

    def get_score(self, key: str) -> int:
        """Return the rating of the ability or core stat `key`. A quick NPC has one bonus for every d20 roll."""
        return self.sheet["d20" if self.sheet.creation_method == "quick" else key]

    def list_class_grips(self, rulebook: Rules, class_name: str) -> Sequence[Grip]:
        """Return the grips that the skills of `class_name` can be used with. A quick NPC has no restriction."""
        row = rulebook.classes.get(class_name)
        if row is None or row.weapon == "any" or self.sheet.creation_method == "quick":
            return self.grips
        return _select_grips(self, row.weapon)


@lru_cache(1024)
def _select_grips(profile: Profile, damage_type: str) -> Sequence[Grip]:
    return tuple(grip for grip in profile.grips if grip.is_armed and grip.damage_type == damage_type)


def _compute_base_stats(sheet: Sheet, level: int) -> dict[str, dict[str, int]]:
    strength, intelligence, endurance, agility, sensory, luck = (sheet[stat] for stat in stat_keys.CORE_STATS)
    return {
        "power": {"level": level, "from STR and INT": (strength + intelligence) // 4},
        "health": {"base": 50, "from level": 8 * level, "from END": 8 * endurance},
        "critical_chance": {"base": 10, "from LUC": 2 * luck},
        "critical_bonus": {"base": 10, "SEN": sensory},
        "physical_block": {"from STR": 3 * strength},
        "magical_block": {"from INT": 3 * intelligence},
        "block_bonus": {"base": 5, "END": endurance},
        "physical_armor": {"from STR": strength // 2},
        "magical_armor": {"from INT": intelligence // 2},
        "dodge": {"from AGI": 3 * agility},
        "movement": {"base": 3, "from AGI": agility // 3},
        "save_height": {"base": 10, "from level": level // 2, "LUC": luck},
        "bonus_true_damage": {"from AGI": agility // 2},
        "bonus_shield": {"from SEN": sensory // 2},
    }


def _list_grips(held_gear: Sequence[Gear]) -> list[Grip]:
    def build_grip(weapons: Sequence[Gear], *offhand_items: Gear) -> Grip:
        power = [Modifier(gear.name, gear.power, gear.origin) for gear in (*weapons, *offhand_items) if gear.power]
        if not weapons:
            return Grip("Unarmed", "physical", 1, tuple(power), is_armed=False)
        name = " + ".join([weapon.name for weapon in weapons])
        return Grip(name, weapons[0].type, min(weapon.range for weapon in weapons), tuple(power))

    weapons = [gear for gear in held_gear if gear.kind in ("big", "small")]
    if len(weapons) < 2:
        return [build_grip(weapons, *(gear for gear in held_gear if gear.kind == "offhand"))]
    shorter_weapon, longer_weapon = sorted(weapons, key=lambda weapon: weapon.range)
    if shorter_weapon.type != longer_weapon.type:
        return [build_grip([weapon]) for weapon in sorted(weapons, key=lambda weapon: -weapon.power)]
    if shorter_weapon.range == 1 < longer_weapon.range:
        return [build_grip(weapons), build_grip([longer_weapon])]
    return [build_grip(weapons)]


def list_owned_skills(rulebook: Rules, sheet: Sheet) -> list[Skill]:
    return sheet.list_owned_rows("skill:", rulebook.skills)


def build_profile(rulebook: Rules, sheet: Sheet) -> Profile:
    level, choices = max(1, sheet["level"]), sheet.choices
    skills = list_owned_skills(rulebook, sheet)
    artifacts = sheet.list_owned_rows("artifact:", rulebook.artifacts)
    equipped_gear = [
        row for gear_slot in (*HAND_SLOTS, "armor") if (row := rulebook.gear.get(choices.get(gear_slot, "")))
    ]
    if sheet.creation_method == "quick":
        parts = {key: [Modifier(stat_keys.STAT_LABELS[key], sheet[key])] for key in stat_keys.BATTLE_STATS}
        damage_type = "magical" if choices.get("type") == "magical" else "physical"
        grips = [Grip("Weapon", damage_type, max(1, sheet["range"]))]
        actions, reactions = (min(9, max(0, sheet[key])) for key in ("actions", "reactions"))
    else:
        parts = {
            key: [Modifier(reason, amount, "public") for reason, amount in terms.items() if amount]
            for key, terms in _compute_base_stats(sheet, level).items()
        }
        grips = _list_grips([gear for gear in equipped_gear if gear.kind != "armor"][:2])
        actions, reactions = rulebook.settings.actions, rulebook.settings.reactions

    # A quick NPC's numbers are final, so its skills bring no class passive.
    classes = dict.fromkeys([skill.klass for skill in skills if sheet.creation_method != "quick"])
    passives = [rulebook.classes[name] for name in classes if name in rulebook.classes]
    modifier_sources: list[tuple[str, Mapping[str, int], Origin]] = [
        *((row.name, row.modifiers, row.origin) for row in (*equipped_gear, *passives)),
        *((row.name, {"power": row.power}, row.origin) for row in equipped_gear if row.kind == "armor" and row.power),
        *((row.name, row.modifiers, row.origin) for row in (*skills, *artifacts)),
    ]
    for name, modifiers, origin in modifier_sources:
        for key, amount in modifiers.items():
            for stat in (f"physical_{key}", f"magical_{key}") if key in ("block", "armor") else (key,):
                parts.setdefault(stat, []).append(Modifier(name, amount, origin))

    statuses = frozendict(
        (element, status)
        for element in stat_keys.ELEMENTS
        for status in stat_keys.ELEMENT_STATUSES
        if f"{element} {status}" in parts or choices.get(f"element:{element}") == status
    )
    affinities = [
        element for key, element in stat_keys.AFFINITIES.items() if key in parts or choices.get("affinity") == element
    ]
    stat_totals = frozendict({key: ModifierTotal(tuple(modifiers)) for key, modifiers in parts.items()})
    return Profile(sheet, level, stat_totals, grips, skills, artifacts, actions, reactions, statuses, tuple(affinities))
