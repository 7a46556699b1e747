"""The traits that the builder lists for a sheet."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain

from tableside.rules.games.exalted import combos, formatting, holdings
from tableside.rules.games.exalted.builder import charm_purchases, costs, holding_traits, spells, validation
from tableside.rules.games.exalted.builder.validation import is_in_creation
from tableside.rules.games.exalted.profile import (
    LEVEL_COUNT_KEYS,
    MAX_CHARM_PURCHASES,
    MAX_DOTS,
    MAX_LEVEL_COUNT,
    MOTE_POOLS,
    VIRTUES,
    find_caste,
    find_listed_flaw,
    get_character_type,
    get_combos,
    list_health_level_keys,
    list_health_level_options,
    split_specialty,
    sum_highest_virtues,
)
from tableside.rules.games.exalted.schema import ATTRIBUTE_GROUPS, DAMAGE_TYPES, CharacterType, Charm, Rules
from tableside.rules.serialization import replace
from tableside.rules.sheet.model import TRAIT_CACHE_SIZE, Sheet, Trait
from tableside.rules.sheet.trait_catalog import TraitCatalog

MAX_WILLPOWER = 10

_TEXT_LABELS = {"nature": "Nature", "concept": "Concept", "totem": "Totem"}
_QUICK_NPC_TRAITS = (
    Trait("extra", "Extra", "Quick NPC", note="Three health levels, and tens count once."),
    Trait("base", "Initiative base", "Quick NPC", 0, 30, note="Stands for Dexterity + Wits."),
    Trait("pool", "Dice pool", "Quick NPC", 1, 30, note="Stands for any Attribute + Ability."),
    Trait("valor", "Valor", "Quick NPC", 1, MAX_DOTS, note="Stands for the other Virtues too."),
    Trait("willpower", "Willpower", "Quick NPC", 1, MAX_WILLPOWER),
    Trait("essence", "Essence", "Quick NPC", 1, 10),
)
_STAT_BLOCK_LABELS = {
    "attack": "Attack",
    "dodge": "Dodge",
    "parry": "Parry",
    "damage": "Damage",
    "bashing_soak": "Bashing soak",
    "lethal_soak": "Lethal soak",
    "stamina": "Stamina",
    "resistance": "Resistance",
}
_STAT_BLOCK_TRAITS = (
    *(
        Trait(key, label, "Stat block", 0, 99, note="The final number. 0 derives it from the pool and the gear.")
        for key, label in _STAT_BLOCK_LABELS.items()
    ),
    Trait("attacks", "Attacks a turn", "Stat block", 0, 20, note="At the full pool. 0 or 1 splits as usual."),
    *(
        Trait(key, f"Levels {-penalty}", "Stat block", 0, MAX_LEVEL_COUNT, note="Any of these replace the usual track.")
        for penalty, key in LEVEL_COUNT_KEYS.items()
    ),
)


def _build_choice_trait(key: str, label: str, section: str, *options: str, note: str = "") -> Trait:
    return Trait(key, label, section, kind="choice", options=options, note=note)


def list_traits(rulebook: Rules, sheet: Sheet) -> Sequence[Trait]:
    character_type = get_character_type(rulebook, sheet)
    if sheet.creation_method == "quick":
        return list(_list_quick_npc_traits(rulebook, sheet, character_type))
    parts = (
        _list_concept_traits,
        _list_ability_traits,
        _list_advantage_traits,
        _list_charm_traits,
        spells.list_spell_traits,
        _list_combo_traits,
        _list_equipment_traits,
        holding_traits.list_artifact_traits,
        holding_traits.list_health_traits,
    )
    return list(chain.from_iterable(part(rulebook, sheet, character_type) for part in parts))


def _list_quick_npc_traits(rulebook: Rules, sheet: Sheet, character_type: CharacterType) -> Iterator[Trait]:
    yield _build_choice_trait("type", "Type", "Quick NPC", *rulebook.types)
    yield from _QUICK_NPC_TRAITS
    for pool in MOTE_POOLS:
        if character_type.exalted or sheet[pool]:
            yield Trait(pool, f"{pool.capitalize()} motes", "Quick NPC", 0, 999)
    yield from _list_loadout_traits(rulebook, [name for name, row in rulebook.weapons.items() if not row.natural])
    yield from _STAT_BLOCK_TRAITS
    yield _build_choice_trait("harm", "Damage type", "Stat block", "", *DAMAGE_TYPES)
    yield from _list_charm_traits(rulebook, sheet, character_type)
    yield from spells.list_spell_traits(rulebook, sheet, character_type)


def _list_concept_traits(rulebook: Rules, sheet: Sheet, character_type: CharacterType) -> Iterator[Trait]:
    types = [name for name, row in rulebook.types.items() if not row.typed_only or sheet.creation_method == "paper"]
    yield replace(
        _build_choice_trait("type", "Type", "Concept", *types, note=character_type.note), is_creation_only=True
    )
    if castes := [name for name, caste in rulebook.castes.items() if caste.type == character_type.name]:
        caste = find_caste(rulebook, sheet)
        if (
            not caste
            and character_type.origin == "table"
            and all(rulebook.castes[each].origin != "table" for each in castes)
        ):
            castes.append("")  # a campaign's own type may predate the bundled castes of its name
        traits_text = ", ".join(costs.list_caste_traits(caste))
        note = ". ".join(filter(None, [traits_text, caste.note or " "])).rstrip() if caste else ""
        yield replace(_build_choice_trait("caste", "Caste", "Concept", *castes, note=note), is_creation_only=True)
    note = f"The groups get {', '.join(map(str, costs.get_attribute_dots(rulebook, sheet)))} dots, in this order."
    ranks = _build_choice_trait("ranks", "Ranks", "Concept", *costs.RANKINGS, note=note)
    yield replace(ranks, is_creation_only=True)
    if character_type.renegade_backgrounds or sheet["renegade"]:
        note = f"A renegade has {character_type.renegade_backgrounds} dots of Backgrounds."
        yield Trait("renegade", "Renegade", "Concept", note=note, is_creation_only=True)
    if character_type.limit or "flaw" in sheet.choices or "flawed" in sheet.choices:
        note = "What takes over at Limit 10. A listed Flaw brings its own modifiers and length."
        yield Trait("flaw", "Virtue Flaw", "Concept", kind="text", options=tuple(rulebook.flaws), note=note)
        if "flawed" in sheet.choices or ("flaw" in sheet.choices and not find_listed_flaw(rulebook, sheet)):
            note = "The Virtue of a Flaw of your own. Without one, it is the highest."
            yield _build_choice_trait("flawed", "Flawed Virtue", "Concept", "", *VIRTUES, note=note)
    note_labels = [*character_type.notes, *[key[5:] for key in sheet.choices if key.startswith("note:")]]
    for key, label in (_TEXT_LABELS | {f"note:{label}": label for label in note_labels}).items():
        yield Trait(key, label, "Concept", kind="text")
    max_rating = _get_max_rating(sheet)
    for group, names in ATTRIBUTE_GROUPS.items():
        for name in names:
            yield Trait(f"attribute:{name}", name, group, 1, max_rating)


def _get_max_rating(sheet: Sheet) -> int:
    return MAX_DOTS if is_in_creation(sheet) else max(MAX_DOTS, sheet["essence"])


def _list_ability_traits(rulebook: Rules, sheet: Sheet, character_type: CharacterType) -> Iterator[Trait]:
    caste, max_rating = (find_caste(rulebook, sheet), _get_max_rating(sheet))
    caste_abilities, favored = (caste.abilities if caste else (), sheet.get_ratings_by_prefix("favoured:"))
    note = "Cheaper to raise, as are its Charms. It needs at least one dot."
    for name in rulebook.abilities:
        if name in favored or (character_type.favoured and name not in caste_abilities and not sheet.is_locked):
            yield Trait(f"favoured:{name}", f"Favour {name}", "Favoured", note=note, is_creation_only=True)
    for name, row in rulebook.abilities.items():
        display_text = "caste" if name in caste_abilities else "favoured" if name in favored else ""
        yield Trait(f"ability:{name}", name, "Abilities", 0, max_rating, annotation=display_text, note=row.note)
        if name == holdings.CRAFT:
            yield from holding_traits.list_craft_traits(sheet, max_rating, display_text)
    for key in sorted(sheet.get_ratings_by_prefix("specialty:")):
        ability, name = split_specialty(rulebook, key)
        if ability:
            label, maximum = f"{ability} ({name})", validation.MAX_SPECIALTY_DOTS
            yield Trait(f"specialty:{key}", label, "Specialties", 0, maximum)
    note = "Type the Ability, then the specialty: Melee Swords."
    yield Trait("specialty:", "New specialty", "Specialties", kind="new", note=note)


def _list_advantage_traits(rulebook: Rules, sheet: Sheet, character_type: CharacterType) -> Iterator[Trait]:
    for name, row in rulebook.backgrounds.items():
        key = f"background:{name}"
        if not row.types or character_type.name in row.types or sheet[key]:
            yield Trait(key, name, "Backgrounds", 0, MAX_DOTS, note=row.note, origin=row.origin)
    yield from holding_traits.list_further_backgrounds(rulebook, sheet)
    for name in VIRTUES:
        yield Trait(f"virtue:{name}", name, "Virtues", 1, MAX_DOTS)
    minimum = min(MAX_WILLPOWER, sum_highest_virtues(sheet, 2)) if is_in_creation(sheet) else 1
    note = "Starts as the two highest Virtues, and follows them until the lock."
    yield Trait("willpower", "Willpower", "Virtues", minimum, MAX_WILLPOWER, note=note)
    maximum = min(MAX_DOTS, character_type.most_essence) if is_in_creation(sheet) else character_type.most_essence
    yield Trait("essence", "Essence", "Virtues", character_type.essence, maximum)


@lru_cache(TRAIT_CACHE_SIZE)
def _build_charm_trait(rulebook: Rules, name: str, maximum: int) -> Trait:
    charm = rulebook.charms[name]
    return Trait(
        f"charm:{name}",
        name,
        "Charms",
        0,
        maximum,
        annotation=formatting.format_row_cost(charm),
        note=formatting.format_charm_note(charm),
        origin=charm.origin,
        facts=formatting.list_charm_facts(charm),
    )


@lru_cache(16)
def _list_learnable_charms(rulebook: Rules, character_type: CharacterType, allows_foreign: bool) -> frozenset[str]:
    charms = rulebook.charms.values()
    return frozenset(
        [row.name for row in charms if charm_purchases.can_learn(rulebook, character_type, row, allows_foreign)]
    )


@lru_cache(32)
def _get_charm_catalog(
    rulebook: Rules, names: frozenset[str], other_names: frozenset[str], max_purchases: int
) -> TraitCatalog:
    return TraitCatalog(
        _build_charm_trait(rulebook, name, (len(charm.options) or max_purchases) if charm.repeatable else 1)
        for name, charm in rulebook.charms.items()
        if name in names or name in other_names
    )


@lru_cache(16)
def _list_quick_npc_charms(rulebook: Rules, is_exalted: bool) -> frozenset[str]:
    return frozenset([row.name for row in rulebook.charms.values() if is_exalted or (row.steps and not row.page)])


def _list_charm_traits(rulebook: Rules, sheet: Sheet, character_type: CharacterType) -> list[Trait]:
    if sheet.creation_method == "quick":
        names = _list_quick_npc_charms(rulebook, character_type.exalted)
    else:
        names = _list_learnable_charms(rulebook, character_type, charm_purchases.learns_foreign_charms(rulebook, sheet))
    owned = sheet.get_ratings_by_prefix("charm:")
    choices = {
        f"charm:{name}": list(_list_charm_choices(rulebook, sheet, character_type, rulebook.charms[name]))
        for name in owned
        if name in rulebook.charms
    }
    max_purchases = min(_get_max_rating(sheet), MAX_CHARM_PURCHASES)
    return _get_charm_catalog(rulebook, names, frozenset(owned) - names, max_purchases).list_traits(choices)


def _list_charm_choices(rulebook: Rules, sheet: Sheet, character_type: CharacterType, charm: Charm) -> Iterator[Trait]:
    for number, key in enumerate(charm_purchases.get_selected_options(rulebook, sheet, charm), 1):
        yield _build_choice_trait(key, f"{charm.name} {number}", "Charms", *charm.options)
    if options := list_health_level_options(character_type, charm):
        for number, key in enumerate(list_health_level_keys(sheet, charm), 1):
            yield _build_choice_trait(key, f"{charm.name} {number}", "Charms", *options)


def _list_combo_traits(rulebook: Rules, sheet: Sheet, character_type: CharacterType) -> Iterator[Trait]:
    instants = [
        charm.name for charm in sheet.list_owned_rows("charm:", rulebook.charms) if combos.can_join_combo(charm)
    ]
    note = "For 1 Willpower, its Charms can share a turn. Tick them below."
    for combo, parts in get_combos(rulebook, sheet).items():
        yield Trait(f"combo:{combo}", combo, "Combos", note=note)
        for name in sorted({*instants, *parts}):
            yield Trait(f"part:{combo}/{name}", f"{combo}: {name}", "Combos")
    if character_type.exalted:
        note = "Name it, then tick two or more of the instant Charms that are known."
        yield Trait("combo:", "New Combo", "Combos", kind="new", note=note)


def _list_loadout_traits(rulebook: Rules, weapons: Sequence[str]) -> Iterator[Trait]:
    yield _build_choice_trait("weapon", "In hand", "Gear", "", *weapons, note="Held as a fight begins.")
    yield _build_choice_trait("armor", "Armour", "Gear", "", *rulebook.armor)
    yield _build_choice_trait("shield", "Shield", "Gear", "", *rulebook.shields)


def _list_equipment_traits(rulebook: Rules, sheet: Sheet, character_type: CharacterType) -> Iterator[Trait]:
    for name, row in rulebook.weapons.items():
        if not row.natural:
            display_text, note = (formatting.format_equipment_cost(row), formatting.format_weapon_note(row))
            key = f"weapon:{name}"
            yield Trait(key, name, "Weapons", annotation=display_text, note=note, origin=row.origin)
    yield from _list_loadout_traits(rulebook, [name for name in rulebook.weapons if sheet[f"weapon:{name}"]])
    for item in holdings.list_equipment(rulebook, sheet):
        name = item.name
        if item.attune:
            yield holding_traits.build_attunement_trait(item, "Gear")
        if item.artifact:
            yield _build_choice_trait(f"material:{name}", f"{name} material", "Gear", "", *rulebook.materials)
    if character_type.exalted or sheet["hearthstone"]:
        note = "Each dot brings back 2 motes an hour."
        yield Trait("hearthstone", "Hearthstone", "Gear", 0, MAX_DOTS, note=note, origin="public")
