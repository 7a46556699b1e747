"""Imports an actor that the Foundry system animabf has exported as JSON."""

from collections import defaultdict

from tableside.rules.errors import RuleError
from tableside.rules.games.anima import equipment
from tableside.rules.games.anima.costs import DAMAGE_RESISTANCE_KEY
from tableside.rules.games.anima.importers import foundry_items, paper_sheet, power_fields
from tableside.rules.games.anima.importers.foundry_items import get_number, get_system, get_text, unwrap_value
from tableside.rules.games.anima.importers.names import Draft, find_translated_row, get_name_table
from tableside.rules.games.anima.schema import DAMAGE_TYPES, KI_POOLS, Armor
from tableside.rules.importing.report import NO_FIELD_HEADING
from tableside.rules.importing.source import ImportSource, JsonNode

FORMAT_NAME = "a Foundry actor"
IS_CHARACTER = True

type ItemsByType = defaultdict[str, list[JsonNode]]

_COMBAT_PATHS = {"Attack": "attack", "Block": "block", "Dodge": "dodge", "Wear Armor": "wearArmor"}
_OPTIONAL_PATHS = {
    "Fatigue": "characteristics.secondaries.fatigue.max",
    "Size": "general.aspect.size",
    "Martial Knowledge": "domine.martialKnowledge.max",
}
_MYSTIC_PATHS = {
    "Zeon": "zeon.max",
    "MA": "act.main",
    "Zeon recovery": "zeonRegeneration",
    "Innate magic": "innateMagic.main",
    "Magic Level": "magicLevel.total",
    **{name: f"summoning.{name.lower()}" for name in ("Summon", "Control", "Bind", "Banish")},
}
_PSYCHIC_PATHS = {
    "Psychic potential": "psychicPotential",
    "Psychic Projection": "psychicProjection",
    "Free PP": "psychicPoints.max",
    "Innate slots": "innatePsychicPower.amount",
}


def detect_format(source: ImportSource) -> bool:
    return bool(get_system(source.json)["characteristics.primaries"])


def _collect_items(root: JsonNode) -> ItemsByType:
    """Some items are embedded documents, some are in lists of the system data, and some are in both."""
    sections = [section for section in get_system(root).get_fields().values() if isinstance(section.value, dict)]
    lists = [node for section in sections for node in section.get_fields().values() if isinstance(node.value, list)]
    items: ItemsByType = defaultdict(list)
    seen_ids = set()
    for item in (item for node in (root["items"], *lists) for item in node.list_items()):
        if (item_id := (item["_id"].get_text(), item["type"].get_text(), item["name"].get_text())) not in seen_ids:
            seen_ids.add(item_id)
            items[item_id[1]].append(item)
    return items


def _read_values(node: JsonNode, paths: dict[str, str]) -> dict[str, int]:
    """Omit a 0, which is what an unfilled field holds."""
    return {name: value for name, path in paths.items() if (value := get_number(node[path]))}


def _get_pool_paths(prefix: str = "") -> dict[str, str]:
    return {prefix + pool: get_name_table("characteristics")[pool][1] for pool in KI_POOLS}


def _is_equipped(item: JsonNode) -> bool:
    return bool(unwrap_value(get_system(item)["equipped"]))


def _read_weapons(draft: Draft, items: ItemsByType) -> None:
    ammunition = {item["_id"].get_text(): item for item in items.pop("ammo", [])}
    for item in ammunition.values():
        draft.add_item(item["name"].get_text(), get_number(get_system(item)["amount"]))
    for item in sorted(items.pop("weapon", []), key=lambda item: not _is_equipped(item)):
        system = get_system(item)
        with draft.skip_on_error(item["name"].get_text()):
            if foundry_items.is_shield(item):
                slots = [equipment.OFF_HAND] if _is_equipped(item) else []
                paper_sheet.equip_in_slot(draft, slots, foundry_items.add_shield_row(draft, item))
                continue
            name = foundry_items.add_weapon_row(draft, item, ammunition.get(get_text(system["ammoId"])))
            paper_sheet.equip_weapon(draft, name, get_number(system["quality"]), get_text(system["knowledgeType"]))
            if get_number(system["attack"]) or get_number(system["block"]):
                draft.report.add_items("Skipped", "A weapon's own bonus to Attack or Block, of", name)


def _read_armor(draft: Draft, items: ItemsByType) -> list[int] | None:
    """Return the total Armor Types if a natural layer, which is not a row, contributes to them."""
    layers, has_natural_layer = [], False
    for item in items.pop("armor", []):
        name, system = item["name"].get_text(), get_system(item)
        with draft.skip_on_error(name):
            if foundry_items.is_helmet(item) or not _is_equipped(item):
                draft.add_item(name)
                continue
            fields = foundry_items.read_armor_fields(item)
            layers.append(Armor(name=name, at=tuple(fields["at"])))
            if get_text(system["type"]) == "natural":
                has_natural_layer = True
            else:
                paper_sheet.wear_armor(draft, name, get_number(system["quality"]), fields)
    totals = equipment.WornArmor((), layers, 0).armor_types
    return [totals[damage_type].total for damage_type in DAMAGE_TYPES] if has_natural_layer else None


def _read_ki(draft: Draft, items: ItemsByType, system: JsonNode) -> dict[str, int]:
    for item in (*items.pop("kiSkill", []), *items.pop("nemesisSkill", [])):
        with draft.skip_on_error(item["name"].get_text()):
            paper_sheet.add_ki_ability(draft, item["name"].get_text())
    for item in items.pop("martialArt", []):
        paper_sheet.add_martial_art(draft, item["name"].get_text())
    for item in items.pop("technique", []):
        name, node = item["name"].get_text(), get_system(item)
        with draft.skip_on_error(name):
            fields = {
                "cost": {key.lower(): amount for key, amount in _read_values(node, _get_pool_paths("ki_")).items()},
                "level": get_number(node["level"]),
                "mk": get_number(node["martialKnowledge"]),
                "description": foundry_items.get_description(node["description"]),
            }
            paper_sheet.add_technique(draft, name, fields)
            draft.report.add_items("Differs", "Only the cost is automated, of the techniques", name)
    accumulation = system["domine.kiAccumulation"]
    rates = _read_values(accumulation, _get_pool_paths())
    pools = {}
    if (total := get_number(accumulation["generic.max"])) > 0:
        pools = {f"Ki {pool}": (total + index) // len(KI_POOLS) for index, pool in enumerate(KI_POOLS)}
        paper_sheet.unify_ki(draft)
    return pools | {f"Accumulation {pool}": rate for pool, rate in rates.items()}


def _read_powers(draft: Draft, items: ItemsByType, system: JsonNode) -> dict[str, int]:
    mystic, tabs, values = system["mystic"], system["ui.tabVisibility"], {}
    for sphere, node in mystic["magicLevel.spheres"].get_fields().items():
        if (level := get_number(node)) and (path := find_translated_row(draft, "paths", sphere)):
            draft.ratings[f"path:{path.name}"] = level
            draft.report.add_items("Read", "Paths", f"{path.name} {level}")
        elif level:
            draft.report.add_items("Skipped", "Paths that the campaign lacks", f"{sphere} {level}")
    spells, psychic_powers = items.pop("spell", []), items.pop("psychicPower", [])
    has_spells = bool(spells) or any(key.startswith("path:") for key in draft.ratings)
    for item in (*spells, *psychic_powers):
        with draft.skip_on_error(item["name"].get_text()):
            name = power_fields.add_known_power(draft, foundry_items.read_power(draft, item))
            draft.ratings[f"boost:{name}"] = get_number(get_system(item)["bonus"]) // 10
    if has_spells or unwrap_value(tabs["mystic"]):
        projection = mystic["magicProjection"]
        values = _read_values(mystic, _MYSTIC_PATHS) | _read_values(mystic, {"Magic Projection": "magicProjection"})
        values |= _read_values(
            projection["imbalance"], {"Magic Projection": "offensive", "Defensive Projection": "defensive"}
        )
        if has_spells or values.get("Magic Projection", 0) > values.get("Summon", 0):
            paper_sheet.grant_capability(draft, "magic")
    if psychic_powers or unwrap_value(tabs["psychic"]):
        values |= _read_values(system["psychic"], _PSYCHIC_PATHS)
        values |= _read_values(system["psychic.psychicProjection.imbalance"], {"Psychic Projection": "offensive"})
        paper_sheet.grant_capability(draft, "any discipline", "one discipline")
    return values


def _read_secondaries(draft: Draft, system: JsonNode) -> dict[str, int]:
    groups = [group for group in system["secondaries"].get_fields().values() if isinstance(group.value, dict)]
    values = {name: get_number(node) for group in groups for name, node in group.get_fields().items()}
    draft.report.add_items("Differs", "Read as untrained", "each secondary at 0" if 0 in values.values() else "")
    return paper_sheet.select_secondaries(draft, {name: value for name, value in values.items() if value})


def read_source(source: ImportSource, draft: Draft) -> None:
    system, items = get_system(source.json), _collect_items(source.json)
    general, stats = system["general"], system["characteristics.secondaries"]
    draft.character_name = source.json["name"].get_text()
    for name, (_, key) in get_name_table("characteristics").items():
        node = system["characteristics.primaries"][key]
        draft.ratings[f"score:{name}"] = get_number(node) or unwrap_value(node).require_integer()
    levels = items.pop("level", [])
    paper_sheet.set_classes(
        draft, [(item["name"].get_text(), get_number(get_system(item)["level"])) for item in levels]
    )
    paper_sheet.set_race(draft, get_text(general["aspect.race"]), get_text(general["aspect.gender"]).lower() == "mujer")
    has_resistance = get_text(general["settings.defenseType"]) == "resistance"
    draft.ratings[DAMAGE_RESISTANCE_KEY] = int(
        has_resistance or bool(unwrap_value(general["settings.damageAccumulation"]))
    )
    for item in (*items.pop("advantage", []), *items.pop("disadvantage", [])):
        paper_sheet.add_advantage(draft, item["name"].get_text())
    for item in items.pop("inventoryItem", []):
        draft.add_item(item["name"].get_text(), get_number(get_system(item)["amount"]) or 1)
    paper_sheet.add_coins(draft, *(get_number(general["money"][coin]) for coin in ("gold", "silver", "cooper")))
    _read_weapons(draft, items)
    armor_types = _read_armor(draft, items)
    values = {"Life Points": stats["lifePoints.max"].require_integer()}
    if values["Life Points"] < 1:
        raise RuleError(
            f"{stats.path}.lifePoints.max is under 1.", "Fill it in, and export again.", code="out_of_range"
        )
    values |= {name: get_number(system["combat"][key]) for name, key in _COMBAT_PATHS.items()}
    values |= _read_values(general, {"Presence": "presence"}) | _read_values(system, _OPTIONAL_PATHS)
    values |= _read_values(
        stats["resistances"], {name: each[1] for name, each in get_name_table("resistances").items()}
    )
    values |= _read_secondaries(draft, system) | _read_ki(draft, items, system) | _read_powers(draft, items, system)
    for item_type, other_items in items.items():
        names = (item["name"].get_text() for item in other_items)
        draft.report.add_items("Skipped", f"{NO_FIELD_HEADING} {item_type[:40] or 'these'}", *names)
    unread_paths = (
        "description",
        "experience.current",
        "destinyPoints.base",
        "modifiers.extraDamage",
        "languages.base",
    )
    draft.report.add_items("Skipped", NO_FIELD_HEADING, *(path for path in unread_paths if unwrap_value(general[path])))
    draft.report.add_items(
        "Skipped", "Active effects", *(each["name"].get_text() for each in source.json["effects"].list_items())
    )
    finals = paper_sheet.FinalValues(draft)
    finals.enter_values(values)
    finals.enter_initiative(get_number(stats["initiative"]), includes_armor=False)
    if armor_types:
        finals.enter_armor_types(armor_types)
    if movement_change := get_number(stats["movementType.mod"]):
        finals.enter_movement(finals.build_profile().movement.total + movement_change)
