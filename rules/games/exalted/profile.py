"""The values derived from a character sheet."""

from collections.abc import Mapping, Sequence

import msgspec

from tableside.rules.content.rulebook import ContentRow
from tableside.rules.games.exalted import holdings
from tableside.rules.games.exalted.charms import KnownCharm
from tableside.rules.games.exalted.schema import (
    ATTRIBUTES,
    DAMAGE_TYPES,
    Armor,
    Caste,
    CharacterType,
    Charm,
    Equipment,
    Flaw,
    Material,
    Rules,
    Shield,
    Spell,
    Weapon,
    resolve_origin,
)
from tableside.rules.modifiers import Modifier, ModifierTotal, sum_modifiers
from tableside.rules.serialization import replace
from tableside.rules.sheet.model import Sheet
from tableside.rules.text import normalize_name

VIRTUES = ("Compassion", "Conviction", "Temperance", "Valor")
MOTE_POOLS = ("personal", "peripheral")
HEALTH_LEVELS = (0, -1, -1, -2, -2, -4)
EXTRA_HEALTH_LEVELS = (-1, -3)
LEVEL_COUNT_KEYS = {-penalty: f"levels_{penalty}" for penalty in (0, 1, 2, 3, 4)}
"""The keys of a quick NPC's number of health levels, by penalty."""
LEVEL_ADJUSTMENT_KEYS = {-penalty: f"further_levels_{penalty}" for penalty in (0, 1, 2, 4)}
"""The keys of the health levels that a paper sheet adds or removes, by penalty."""
MAX_LEVEL_COUNT = 30
MAX_DOTS = 5
MAX_CHARM_PURCHASES = 10
QUICK_TRAIT_KEYS = {"Stamina": "stamina", "Resistance": "resistance"}
STAT_BLOCK_KEYS = ("attack", "dodge", "parry", "damage", "bashing_soak", "lethal_soak", "attacks")
"""A quick NPC's final numbers. Each replaces the derived value unless it is 0."""

FIST = Weapon(name="Fist", ability="Brawl", harm="bashing", natural=True)
_NO_ARMOR = Armor(name="armour")
_NO_SHIELD = Shield(name="shield")
_DEFAULT_CHARACTER_TYPE = CharacterType(name="Mortal")


class Profile(msgspec.Struct, frozen=True, eq=False):
    sheet: Sheet
    character_type: CharacterType
    caste: Caste | None
    traits: Mapping[str, int]
    """Attributes, Abilities, Virtues, Willpower and Essence."""
    base_initiative: ModifierTotal
    is_extra: bool
    health_levels: tuple[int, ...]
    """The penalties of the health levels above Incapacitated."""
    mote_pools: Mapping[str, ModifierTotal]
    """The size of each pool, minus the motes committed to attunement and permanent Charms."""
    max_motes: Mapping[str, int]
    weapons: Mapping[str, Weapon]
    """The weapons by name, including their material bonuses."""
    armor: Armor
    shield: Shield
    charms: Mapping[str, KnownCharm]
    combos: Mapping[str, Sequence[str]]
    specialties: Mapping[str, Mapping[str, int]]
    stat_block: Mapping[str, int]
    """The values of `STAT_BLOCK_KEYS` that are set."""
    spells: Mapping[str, Spell]

    @property
    def pool_names(self) -> Sequence[str]:
        """The mote pools that the character has. A spirit has only a personal one."""
        has_one_pool = self.character_type.typed_only and not self.max_motes["peripheral"]
        return MOTE_POOLS[: 1 if has_one_pool else 2] if self.character_type.exalted else ()


def get_character_type(rulebook: Rules, sheet: Sheet) -> CharacterType:
    return rulebook.types.get(sheet.choices.get("type", ""), _DEFAULT_CHARACTER_TYPE)


def find_caste(rulebook: Rules, sheet: Sheet) -> Caste | None:
    caste = rulebook.castes.get(sheet.choices.get("caste", ""))
    return caste if caste and caste.type == sheet.choices.get("type") else None


def find_listed_flaw(rulebook: Rules, sheet: Sheet) -> Flaw | None:
    """Return the row that the sheet's Virtue Flaw names, if any."""
    name = normalize_name(sheet.choices.get("flaw", ""))
    return next((row for row in rulebook.flaws.values() if normalize_name(row.name) == name), None)


def sum_highest_virtues(sheet: Sheet, count: int) -> int:
    return sum(sorted([sheet[f"virtue:{name}"] for name in VIRTUES], reverse=True)[:count])


def split_specialty(rulebook: Rules, name: str) -> tuple[str, str]:
    """Split "Melee/Swords" or "melee swords" into Ability and specialty. An unknown Ability gives ("", name)."""
    return holdings.split_qualified_name(rulebook.abilities, name)


def get_specialties(rulebook: Rules, sheet: Sheet) -> dict[str, dict[str, int]]:
    specialties: dict[str, dict[str, int]] = {}
    for key, dots in sheet.get_ratings_by_prefix("specialty:").items():
        ability, name = split_specialty(rulebook, key)
        ability_specialties = specialties.setdefault(ability, {})
        ability_specialties[name] = ability_specialties.get(name, 0) + dots
    return specialties


def get_combos(rulebook: Rules, sheet: Sheet) -> dict[str, list[str]]:
    return {
        combo: [name for name in sheet.get_ratings_by_prefix(f"part:{combo}/") if name in rulebook.charms]
        for combo in sheet.get_ratings_by_prefix("combo:")
    }


def list_health_level_options(character_type: CharacterType, charm: Charm) -> tuple[str, ...]:
    if charm.effect != "health levels":
        return ()
    return (charm.levels,) if charm.levels else character_type.ox_body


def list_health_level_keys(sheet: Sheet, charm: Charm) -> list[str]:
    """Return one sheet choice key per purchase of `charm`, such as Ox-Body."""
    purchase_count = min(sheet[f"charm:{charm.name}"], MAX_CHARM_PURCHASES)
    return [f"levels:{charm.name} {number + 1}" for number in range(purchase_count)]


def _compute_health_levels(sheet: Sheet, character_type: CharacterType, charms: Sequence[Charm]) -> tuple[int, ...]:
    levels = list(EXTRA_HEALTH_LEVELS if sheet["extra"] else HEALTH_LEVELS)
    if any(counts := [sheet[key] for key in LEVEL_COUNT_KEYS.values()]):
        levels = [
            penalty
            for penalty, count in zip(LEVEL_COUNT_KEYS, counts, strict=True)
            for _ in range(min(count, MAX_LEVEL_COUNT))
        ]
    for charm in charms:
        if options := list_health_level_options(character_type, charm):
            for key in list_health_level_keys(sheet, charm):
                selection = sheet.choices.get(key, "")
                levels += map(int, (selection if selection in options else options[0]).split())
    for penalty, key in LEVEL_ADJUSTMENT_KEYS.items():
        if change := sheet[key]:
            count = min(levels.count(penalty) + change, levels.count(penalty) + MAX_LEVEL_COUNT)
            levels = [level for level in levels if level != penalty] + [penalty] * count
    return tuple(sorted(levels or [0], reverse=True))


def compute_mote_pools(rulebook: Rules, sheet: Sheet) -> dict[str, ModifierTotal]:
    character_type = get_character_type(rulebook, sheet)
    if not character_type.exalted:
        return dict.fromkeys(MOTE_POOLS, ModifierTotal())
    if sheet.creation_method == "quick":
        return {pool: sum_modifiers(Modifier("motes", sheet[pool])) for pool in MOTE_POOLS}

    def list_parts(essence_factor: int, willpower_factor: int, virtue_count: int) -> list[Modifier]:
        willpower_label = "Willpower" if willpower_factor == 1 else f"Willpower ×{willpower_factor}"
        return [
            Modifier(f"Essence ×{essence_factor}", sheet["essence"] * essence_factor, character_type.origin),
            Modifier(willpower_label, sheet["willpower"] * willpower_factor),
            Modifier("Virtues", sum_highest_virtues(sheet, virtue_count) * character_type.virtue_motes),
        ]

    breeding = max(0, sheet["background:Breeding"]) if character_type.breeding else 0
    breeding_motes = (
        character_type.breeding[min(breeding, len(character_type.breeding) - 1)] if character_type.breeding else 0
    )
    personal = sum_modifiers(
        *list_parts(character_type.personal, character_type.personal_willpower, character_type.personal_virtues),
        Modifier("Breeding", breeding),
    )
    peripheral = sum_modifiers(
        *list_parts(character_type.peripheral, character_type.peripheral_willpower, character_type.peripheral_virtues),
        Modifier("Breeding", breeding_motes, character_type.origin),
    )
    pools = {"personal": personal, "peripheral": peripheral}
    commitments: list[tuple[ContentRow, int, str]] = [
        (item, item.attune, sheet.choices.get(f"attune:{item.name}", ""))
        for item in holdings.list_attunable_items(rulebook, sheet)
    ]
    for name, purchase_count in sheet.get_ratings_by_prefix("charm:").items():
        if (charm := rulebook.charms.get(name)) and charm.duration == "permanent":
            commitments.append((charm, (charm.motes + charm.unit_motes) * purchase_count, "peripheral"))
    for row, committed, primary_pool in commitments:
        if committed and primary_pool in pools:
            secondary_pool = "peripheral" if primary_pool == "personal" else "personal"
            primary_motes = min(committed, max(0, pools[primary_pool].total))
            for pool, motes in ((primary_pool, primary_motes), (secondary_pool, committed - primary_motes)):
                pools[pool] = pools[pool].add_modifiers(Modifier(row.name, -motes, row.origin))
    return pools


def _find_material(rulebook: Rules, sheet: Sheet, item: Equipment) -> Material | None:
    """Return the material of `item` if the item is attuned and the material matches the character type."""
    material = rulebook.materials.get(sheet.choices.get(f"material:{item.name}", ""))
    is_attuned = sheet.choices.get(f"attune:{item.name}") or not item.attune
    return material if material and is_attuned and material.type == get_character_type(rulebook, sheet).name else None


def _build_weapons(rulebook: Rules, sheet: Sheet) -> dict[str, Weapon]:
    weapons = {}
    for name, row in rulebook.weapons.items():
        if row.natural or sheet[f"weapon:{name}"] or sheet.choices.get("weapon") == name:
            if material := _find_material(rulebook, sheet, row):
                row = replace(
                    row,
                    speed=row.speed + material.speed,
                    accuracy=row.accuracy + material.accuracy,
                    damage=row.damage + material.damage,
                    defence=row.defence + material.defence,
                    origin=resolve_origin(material, row.origin),
                )
            weapons[name] = row
    weapons = {FIST.name: FIST} | weapons
    if harm := DAMAGE_TYPES.get(sheet.choices.get("harm", "")):
        name = sheet.choices.get("weapon", "")
        weapon = weapons.get(name, weapons[FIST.name])
        weapons[weapon.name] = replace(weapon, harm=harm)
    return weapons


def _build_armor(rulebook: Rules, sheet: Sheet) -> Armor:
    row = rulebook.armor.get(sheet.choices.get("armor", ""), _NO_ARMOR)
    if material := _find_material(rulebook, sheet, row):
        lethal, bashing = row.lethal + material.soak, row.bashing + material.soak
        fatigue, origin = (0 if material.tireless else row.fatigue, resolve_origin(material, row.origin))
        return replace(row, lethal=lethal, bashing=bashing, fatigue=fatigue, origin=origin)
    return row


def _get_mote_factor(rulebook: Rules, sheet: Sheet, charm: Charm) -> int:
    caste = find_caste(rulebook, sheet)
    is_foreign = caste and caste.foreign_charms and get_character_type(rulebook, sheet).is_foreign(charm)
    return rulebook.settings.foreign_charm_motes if is_foreign else 1


def build_profile(rulebook: Rules, sheet: Sheet) -> Profile:
    character_type = get_character_type(rulebook, sheet)
    if sheet.creation_method == "quick":
        ability_rating = sheet["pool"] // 2
        traits = dict.fromkeys(ATTRIBUTES, sheet["pool"] - ability_rating)
        traits |= dict.fromkeys(rulebook.abilities, ability_rating) | dict.fromkeys(VIRTUES, sheet["valor"])
        traits |= {name: sheet[key] for name, key in QUICK_TRAIT_KEYS.items() if sheet[key]}
        base_initiative = sum_modifiers(Modifier("base", sheet["base"]))
    else:
        traits = (
            holdings.get_ability_ratings(sheet)
            | holdings.get_crafts(sheet)
            | sheet.get_ratings_by_prefix("attribute:")
            | sheet.get_ratings_by_prefix("virtue:")
        )
        base_initiative = sum_modifiers(*(Modifier(name, traits.get(name, 0)) for name in ("Dexterity", "Wits")))
    traits |= {"Willpower": sheet["willpower"], "Essence": sheet["essence"]}
    charms = sheet.list_owned_rows("charm:", rulebook.charms)
    mote_pools = compute_mote_pools(rulebook, sheet)
    return Profile(
        sheet,
        character_type,
        find_caste(rulebook, sheet),
        traits,
        base_initiative,
        bool(sheet["extra"]),
        _compute_health_levels(sheet, character_type, charms),
        mote_pools,
        {pool: max(0, motes.total) for pool, motes in mote_pools.items()},
        _build_weapons(rulebook, sheet),
        _build_armor(rulebook, sheet),
        rulebook.shields.get(sheet.choices.get("shield", ""), _NO_SHIELD),
        {row.name: KnownCharm(rulebook, row, traits, _get_mote_factor(rulebook, sheet, row)) for row in charms},
        get_combos(rulebook, sheet),
        get_specialties(rulebook, sheet),
        {key: sheet[key] for key in STAT_BLOCK_KEYS if sheet[key] > 0},
        {row.name: row for row in sheet.list_owned_rows("spell:", rulebook.spells)},
    )
