"""Imports spells, psychic powers, weapons and armor from the Foundry system animabf."""

import html
import re
from typing import Any

from tableside.rules.errors import RuleError
from tableside.rules.games.anima.equipment import QUALITY_STEP
from tableside.rules.games.anima.importers import paper_sheet, power_fields
from tableside.rules.games.anima.importers.names import Draft, find_translated_row, get_name_table
from tableside.rules.games.anima.importers.power_fields import PowerEntry, Tier, Usage
from tableside.rules.importing.source import ImportSource, JsonNode

FORMAT_NAME = "a Foundry item"
IS_CHARACTER = False

_USAGES: dict[str, Usage] = {
    "attack": "attack",
    "defense": "defense",
    "animatic": "spiritual",
    "automatic": "automatic",
}
_SIGNATURE_FIELDS = ("grades", "discipline", "critic", "wearArmorRequirement")
_SHIELD_BY_SIZE = {"small": "Buckler", "medium": "Shield"}
_MARKUP = re.compile(r"<[^<>]*>")
_LINK = re.compile(r"@\w{1,20}\[[^\]]{0,200}\]\{([^}]{0,200})\}")


def get_system(document: JsonNode) -> JsonNode:
    """Foundry 9 called the field "data"."""
    return document["system"] or document["data"]


def unwrap_value(node: JsonNode) -> JsonNode:
    return node["value"] if isinstance(node.value, dict) else node


def get_text(node: JsonNode) -> str:
    return unwrap_value(node).get_text()


def get_number(node: JsonNode) -> int:
    """Read the base and the special modifier. A stored `final` may be stale, and so may a `value` beside a base."""
    base = node["base"] if node["base"].value is not None else node
    return unwrap_value(base).get_integer() + unwrap_value(node["special"]).get_integer()


def get_description(node: JsonNode) -> str:
    return " ".join(html.unescape(_LINK.sub(r"\1", _MARKUP.sub(" ", get_text(node)))).split())


def detect_format(source: ImportSource) -> bool:
    return any(
        str(document["_key"].value).startswith("!folders!")
        or (document["type"] and any(get_system(document)[field] for field in _SIGNATURE_FIELDS))
        for document in source.json.list_entries()
    )


def _read_tier(node: JsonNode, text: str, **fields: Any) -> Tier:
    numbers = {"damage": "damage", "shield": "shieldPoints", "fatigue": "fatigue"}
    return Tier(text, fields | {field: get_number(node[key]) for field, key in numbers.items()})


def _read_grade(draft: Draft, spell_name: str, name: str, node: JsonNode) -> Tier:
    upkeep = re.search(r"[0-9][0-9.]{0,8}", get_text(node["maintenanceCost"]))
    if node["appliedEffect"]:
        draft.report.add_items("Skipped", "Foundry's own effects; the text and its Resistance are kept, of", spell_name)
    return _read_tier(
        node,
        get_description(node["description"]),
        name=name,
        zeon=get_number(node["zeon"]),
        intelligence=get_number(node["intRequired"]),
        upkeep=int(upkeep[0].replace(".", "")) if upkeep else 0,
    )


def read_power(draft: Draft, item: JsonNode) -> PowerEntry:
    name, system, is_spell = item["name"].get_text(), get_system(item), item["type"].get_text() == "spell"
    usage = _USAGES.get(get_text(system["spellType"]).lower()) or _USAGES.get(get_text(system["combatType"]), "effect")
    if is_spell:
        tiers = [_read_grade(draft, name, each, system["grades"][each.lower()]) for each in power_fields.GRADE_NAMES]
    else:
        effects = {potential: system["effects"][str(potential)] for potential in power_fields.PSYCHIC_DIFFICULTIES}
        tiers = [_read_tier(node, get_description(node), potential=potential) for potential, node in effects.items()]
    is_passive = get_text(system["actionType"]) == "passive"
    return PowerEntry(
        name,
        "spell" if is_spell else "psychic",
        get_text(system["via" if is_spell else "discipline"]),
        get_number(system["level"]),
        "spiritual" if usage == "effect" and not (is_spell or is_passive) else usage,
        is_passive,
        bool(unwrap_value(system["hasDailyMaintenance" if is_spell else "hasMaintenance"])),
        tiers,
        get_description(system["description"]),
        get_text(system["critic"]),
        bool(unwrap_value(system["visible"])),
    )


def is_shield(item: JsonNode) -> bool:
    return bool(unwrap_value(get_system(item)["isShield"]))


def add_shield_row(draft: Draft, item: JsonNode) -> str:
    """Foundry derives a shield's numbers from its size."""
    name, size = item["name"].get_text(), get_text(get_system(item)["size"])
    if row := find_translated_row(draft, "shields", name):
        return paper_sheet.add_equipment_row(draft, "shields", name, {})
    if not (row := draft.find_row("shields", _SHIELD_BY_SIZE.get(size, "Full shield"))):
        raise RuleError(f"The campaign has no shield of the size “{size[:20]}”.", code="unknown_name")
    return draft.add_exact_row("shields", name, {"block": row.block, "dodge": row.dodge, "speed": row.speed})


def add_weapon_row(draft: Draft, item: JsonNode, ammunition: JsonNode | None = None) -> str:
    system, ammunition_system = get_system(item), get_system(ammunition or JsonNode(None))
    numbers = {"damage": get_number(system["damage"]), "speed": get_number(system["initiative"])}
    types = [get_text(system["critic.primary"]), get_text(system["critic.secondary"])]
    if unwrap_value(system["isRanged"]) and get_text(system["shotType"]) == "shot":
        own_strength = get_number(system["weaponStrength"]) if unwrap_value(system["hasOwnStr"]) else 0
        numbers |= {
            "range": get_number(system["range"]),
            "reload": get_number(system["reload"]),
            "own_strength": own_strength,
        }
        numbers["damage"] += get_number(ammunition_system["damage"])
        types = [get_text(ammunition_system["critic"])] if ammunition else types
    strengths = (get_number(system["strRequired"][grip]) for grip in ("oneHand", "twoHands"))
    name, fields = (
        item["name"].get_text(),
        paper_sheet.build_weapon_fields(next(strengths), next(strengths), types, **numbers),
    )
    if not find_translated_row(draft, "weapons", name):
        is_thrown = "lanzable" in get_text(system["special"]).lower() or unwrap_value(system["isRanged"])
        fields |= {"thrown": bool(is_thrown) and "range" not in fields, "note": get_description(system["special"])}
        if "damage" not in fields:
            draft.report.add_items("Differs", "No ammunition is named, so damage is a house default for", name)
    return paper_sheet.add_equipment_row(draft, "weapons", name, fields)


def is_helmet(item: JsonNode) -> bool:
    return get_text(get_system(item)["localization"]).startswith("head")


def read_armor_fields(item: JsonNode) -> dict[str, Any]:
    system = get_system(item)
    quality = get_number(system["quality"])
    *at, energy_at = (get_number(system[aliases[1]]) for aliases in get_name_table("damage_types").values())
    bonus = quality // QUALITY_STEP
    return paper_sheet.build_armor_fields(
        [*(value + bonus for value in at), energy_at + bonus * bool(unwrap_value(system["isEnchanted"]))],
        get_number(system["wearArmorRequirement"]),
        get_number(system["naturalPenalty"]),
        get_number(system["movementRestriction"]),
        get_text(system["type"]) == "hard",
        quality,
    )


def read_source(source: ImportSource, draft: Draft) -> None:
    for item in source.json.list_entries():
        name, item_type = item["name"].get_text(), item["type"].get_text()
        with draft.skip_on_error(name):
            if item_type in ("spell", "psychicPower"):
                power_fields.add_catalog_power(draft, read_power(draft, item))
            elif item_type == "weapon":
                add_shield_row(draft, item) if is_shield(item) else add_weapon_row(draft, item)
            elif item_type == "armor" and not is_helmet(item):
                paper_sheet.add_equipment_row(draft, "armor", name, read_armor_fields(item))
            else:
                kind = {"armor": "helmets", "ammo": "ammunition", "Item": "folders"}.get(item_type, item_type)
                draft.report.add_items("Skipped", f"The rules have no table for {kind[:40]}", name)
