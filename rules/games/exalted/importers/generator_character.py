"""Imports the .character.json files of the first-edition character generator."""

from typing import Any

from tableside.rules.errors import RuleError
from tableside.rules.games.exalted.importers import common
from tableside.rules.games.exalted.importers.common import Draft, format_id
from tableside.rules.games.exalted.importers.generator_catalog import read_entries, resolve_charm_id
from tableside.rules.games.exalted.profile import sum_highest_virtues
from tableside.rules.importing.report import NO_FIELD_HEADING
from tableside.rules.importing.source import ImportSource, JsonNode

FORMAT_NAME = "a character from the character generator"
IS_CHARACTER = True

_HANDLED_FIELDS = (
    *("id", "name", "edition", "exalt_type", "origin", "caste", "concept", "nature", "totem", "anima", "player"),
    *("essence_rating", "attributes", "abilities", "virtues", "crafts", "favored_abilities", "specialties"),
    *("virtue_flaw", "willpower_purchased", "wp_virtue_component", "backgrounds", "artifacts", "colleges"),
    *("charms", "granted_charms", "variant_purchases", "ox_body", "combos", "spells", "custom_definitions"),
    *("weapons", "armor", "gear", "health_bonus_levels", "animal_forms"),
    *("chargen_locked", "chargen_snapshot", "xp_earned", "xp_log"),
)
_EQUIPMENT_FIELDS = {"artifact": "artifact_rating", "attune": "attunement"}
_WEAPON_FIELDS = _EQUIPMENT_FIELDS | {
    **{name: name for name in ("speed", "accuracy", "damage", "range")},
    "defence": "defense",
    "strength": "min_strength",
    "dexterity": "min_dexterity",
}
_ARMOR_FIELDS = _EQUIPMENT_FIELDS | {
    "lethal": "soak_lethal",
    "bashing": "soak_bashing",
    "mobility": "mobility_penalty",
    "fatigue": "fatigue",
}
_HARM_BY_LETTER = {"B": "bashing", "A": "aggravated"}
_MAX_BOW_STRENGTH = 99


def detect_format(source: ImportSource) -> bool:
    return bool(source.json["essence_rating"] and source.json["virtues"]) or source.json["edition"].value == "1e"


def _read_traits(root: JsonNode, draft: Draft) -> None:
    for group in ("attributes", "abilities", "virtues"):
        for name, rating in root[group].get_fields().items():
            common.set_trait(draft, name, rating.require_integer())
    draft.ratings["essence"] = root["essence_rating"].require_integer()
    virtue_dots = root["wp_virtue_component"].get_integer() or sum_highest_virtues(draft.build_sheet(), 2)
    draft.ratings["willpower"] = max(1, virtue_dots + root["willpower_purchased"].get_integer())
    for ability in root["favored_abilities"].list_items():
        if row := draft.find_row("abilities", ability.get_text()):
            draft.ratings[f"favoured:{row.name}"] = 1
    for craft in root["crafts"].list_items():
        draft.ratings[f"craft:{draft.fit_name(craft['focus'].get_text() or 'general')}"] = craft["rating"].get_integer()
    for entry in root["specialties"].list_items():
        common.add_specialty(
            draft, entry["ability"].get_text(), entry["name"].get_text(), entry["rating"].get_integer()
        )
    for entry in root["backgrounds"].list_items():
        common.add_background(draft, entry["name"].get_text(), entry["note"].get_text(), entry["rating"].get_integer())
    for entry in root["artifacts"].list_items():
        draft.ratings[f"artifact:{draft.fit_name(entry['name'].get_text() or 'unnamed')}"] = entry[
            "rating"
        ].get_integer()
        details = (
            f"{key} {node.value}" for key, node in entry.get_fields().items() if node and key not in ("name", "rating")
        )
        draft.report.add_items("Skipped", f"Of the artifact {entry['name'].get_text()[:80]}", *details)
    common.set_flaw(draft, root["virtue_flaw.virtue"].get_text(), root["virtue_flaw.description"].get_text())
    colleges = [
        f"{format_id(entry['college_id'].get_text().rpartition('.')[2])} {entry['rating'].get_integer()}"
        for entry in root["colleges"].list_items()
    ]
    draft.choices |= {key: root[key].get_text() for key in ("concept", "nature", "totem")} | {
        "note:Anima": root["anima"].get_text(),
        "note:Player": root["player"].get_text(),
        "note:Colleges": ", ".join(colleges),
        "note:Shapes": ", ".join(entry["name"].get_text() for entry in root["animal_forms"].list_items()),
    }


def _read_powers(root: JsonNode, draft: Draft) -> None:
    read_entries(
        draft, [entry for rows in root["custom_definitions"].get_fields().values() for entry in rows.list_items()]
    )
    charm_ids = [entry.get_text() for field in ("charms", "granted_charms") for entry in root[field].list_items()]
    repurchased_ids = [entry["charm_id"].get_text() for entry in root["variant_purchases"].list_items()]
    for charm_id in [*(each for each in dict.fromkeys(charm_ids) if each not in repurchased_ids), *repurchased_ids]:
        common.add_charm(draft, *resolve_charm_id(draft, charm_id))
    for entry in root["variant_purchases"].list_items():
        draft.report.add_items(
            "Skipped", "Variants of Charms", *(each.get_text() for each in entry["variants"].list_items())
        )
    for entry in root["ox_body"].list_items():
        common.add_ox_body(draft, [level.require_integer() for level in entry["health_levels"].list_items()])
    for entry in root["health_bonus_levels"].list_items():
        common.adjust_health_levels(draft, [entry["penalty"].require_integer()], -1 if entry["removed"] else 1)
    for spell_id in map(JsonNode.get_text, root["spells"].list_items()):
        if name := draft.row_names_by_id.get(spell_id):
            draft.ratings[f"spell:{name}"] = 1
        else:
            common.add_spell(draft, spell_id)
    for entry in root["combos"].list_items():
        names = [resolve_charm_id(draft, each.get_text())[0] for each in entry["charm_ids"].list_items()]
        common.add_combo(draft, entry["name"].get_text(), names)


def _read_weapon_fields(entry: JsonNode, draft: Draft) -> dict[str, Any]:
    fields: dict[str, Any] = {field: entry[key].get_integer() for field, key in _WEAPON_FIELDS.items()}
    name = entry["name"].get_text()
    fields["harm"] = _HARM_BY_LETTER.get(entry["damage_type"].get_text()[:1].upper(), "lethal")
    if fields["range"]:
        is_bow = entry["max_strength"] or "bow" in name.lower()
        fields |= {"ability": "Archery" if is_bow else "Thrown", "rate": entry["rate"].get_integer() or 1}
        fields |= {"bow": entry["max_strength"].get_integer() or _MAX_BOW_STRENGTH} if is_bow else {}
    elif entry["min_martial_arts"]:
        fields["ability"] = common.MARTIAL_ARTS
    if not draft.find_row("weapons", name):
        draft.report.add_items(
            "Differs", "The file gives no Ability, so it is inferred", f"{name} ({fields.get('ability', 'Melee')})"
        )
        fields["resources"] = entry["resources_cost"].get_integer()
    return fields


def _read_equipment(root: JsonNode, draft: Draft) -> None:
    for table_name in ("weapons", "armor"):
        for entry in root[table_name].list_items():
            name = entry["name"].get_text()
            with draft.skip_on_error(name):
                if shield := draft.find_row("shields", name):
                    common.equip_item(draft, "shields", shield.name)
                    continue
                if table_name == "weapons":
                    fields = _read_weapon_fields(entry, draft)
                else:
                    fields = {field: entry[key].get_integer() for field, key in _ARMOR_FIELDS.items()}
                row_name = draft.add_exact_row(table_name, name, fields, name)
                common.equip_item(
                    draft, table_name, row_name, entry["material"].get_text(), entry["attuned"].value is not False
                )
                draft.report.add_items("Skipped", "Notes on gear", entry["notes"].get_text())
    for entry in root["gear"].list_items():
        draft.add_item(entry["name"].get_text(), entry["quantity"].get_integer() or 1)


def read_source(source: ImportSource, draft: Draft) -> None:
    root = source.json
    if root["edition"].get_text().lower() not in ("", "1e"):
        raise RuleError(*common.SECOND_EDITION_ERROR, code="wrong_edition")
    draft.character_name, draft.is_locked = root["name"].get_text(), root["chargen_locked"].value is True
    common.set_identity(
        draft, root["exalt_type"].get_text() or "Solar", root["origin"].get_text(), root["caste"].get_text()
    )
    _read_traits(root, draft)
    _read_powers(root, draft)
    _read_equipment(root, draft)
    spent = sum(entry["cost"].get_integer() for entry in root["xp_log"].list_items())
    draft.earned_experience = max(0, root["xp_earned"].get_integer() - spent)
    draft.report.add_items(
        "Differs", "Only unspent experience is kept", f"{draft.earned_experience}, after {spent} spent" if spent else ""
    )
    other_fields = [key for key, node in root.get_fields().items() if node and key not in _HANDLED_FIELDS]
    draft.report.add_items("Skipped", NO_FIELD_HEADING, *other_fields)
    common.finish_character(draft)
