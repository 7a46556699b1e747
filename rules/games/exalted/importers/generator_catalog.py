"""Imports the Charm and spell lists of the first-edition character generator."""

import re
from functools import partial
from typing import Any, get_args

from tableside.rules.errors import RuleError
from tableside.rules.games.exalted.importers import common
from tableside.rules.games.exalted.importers.common import Draft, format_id
from tableside.rules.games.exalted.schema import COUNTED_DURATIONS, CharmType
from tableside.rules.importing.source import ImportSource, JsonNode

FORMAT_NAME = "a list of Charms or spells from the character generator"
IS_CHARACTER = False

_UNIT_COST = re.compile(r"\b([0-9]{1,2}) motes?(?: per | for each |/)([^,;+(]+)")
_FIXED_COSTS = {
    "motes": re.compile(r"\b([0-9]{1,3})(?:\+|(?: or | to |-)[0-9]+)? motes?"),
    "willpower": re.compile(r"\b([0-9]{1,2}) (?:temporary )?willpower"),
    "health": re.compile(r"\b([0-9]{1,2}) (?:\w+ )?health"),
    "xp": re.compile(r"\b([0-9]{1,2}) (?:experience|xp)"),
}
_VARIABLE_COST = re.compile(r"[0-9]\+|[0-9](?: or | to |-)[0-9]|vari|special|\+ ?[0-9]+ motes?")
_DURATION = re.compile(rf"(.*?) ?(?:in )?({'|'.join(COUNTED_DURATIONS)})s?")
_NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def detect_format(source: ImportSource) -> bool:
    return any(
        entry["id"] and entry["name"] and (entry["circle"] or (entry["category"] and entry["duration"]))
        for entry in source.json.list_entries()
    )


def resolve_charm_id(draft: Draft, charm_id: str) -> tuple[str, str]:
    """Return the row name and the option of an id such as "solar.melee.excellent-strike"."""
    if name := draft.row_names_by_id.get(charm_id):
        return name, ""
    type_text, _, rest = charm_id.partition(".")
    group, _, name = rest.rpartition(".")
    return common.resolve_charm(draft, type_text, group, format_id(name or type_text))


def _parse_cost(cost: JsonNode) -> dict[str, Any]:
    """The generator's text is authoritative for a variable cost; its numbers supply what the text lacks."""
    text = cost["raw"].get_text().lower()[:200]
    fields: dict[str, Any] = {name: cost[name].get_integer() for name in ("motes", "willpower", "health")}
    if len(units := _UNIT_COST.findall(text)) == 1:
        fields |= {"motes": 0, "unit_motes": int(units[0][0]), "unit": units[0][1].strip()}
    else:
        fields["variable"] = bool(units or _VARIABLE_COST.search(text))
    fixed_text = _UNIT_COST.sub("", text)
    return fields | {
        name: int(found[1]) for name, pattern in _FIXED_COSTS.items() if (found := pattern.search(fixed_text))
    }


def _parse_duration(draft: Draft, text: str) -> dict[str, str]:
    text = text.lower()[:200]
    if found := _DURATION.fullmatch(text):
        count = str(_NUMBER_WORDS.index(found[1]) + 1) if found[1] in _NUMBER_WORDS else found[1]
        count = (
            "Essence" if count == "essence" else count if count.isdecimal() else common.find_trait_name(draft, count)
        )
        if count:
            return {"duration": found[2], "duration_count": "" if count == "1" else count}
    durations = ("instant", "scene", "next action", "permanent", "indefinite", "task")
    return {"duration": next((name for name in durations if name in text), "special")}


def _build_description(entry: JsonNode, *details: str) -> str:
    book, page = entry["source.book"].get_text(), entry["source.page"].get_text()
    source = f"({book}{f', p. {page}' if page else ''})" if book else ""
    return " ".join(filter(None, [entry["description"].get_text(), *details, source]))


def _read_spell(draft: Draft, entry: JsonNode) -> None:
    if not (circle := draft.find_row("circles", entry["circle"].get_text())):
        raise RuleError(f"The campaign has no circle “{entry['circle'].get_text()[:60]}”.", code="unknown_name")
    cost, cost_text = _parse_cost(entry["cost"]), entry["cost.raw"].get_text()
    fields = {name: cost[name] for name in ("motes", "health")} | {
        "circle": circle.name,
        "willpower": max(0, cost["willpower"] - circle.willpower),
        "variable": cost.get("variable", True),
        "description": _build_description(entry, cost_text and f"Cost: {cost_text}."),
    }
    name = draft.add_catalog_power("spells", entry["name"].get_text(), fields, "imported", bool)
    draft.row_names_by_id[entry["id"].get_text()] = name


def _read_style(draft: Draft, entry: JsonNode, text: str) -> str:
    if not (name := common.find_style_name(draft, text)):
        tier = {"Dynast": "Terrestrial", "Sidereal": "Sidereal" if entry["min_essence"].get_integer() > 3 else ""}
        fields = {"tier": tier.get(common.find_type_name(draft, entry["exalt_type"].get_text())) or "Celestial"}
        name = draft.put_row("styles", draft.fit_name(format_id(text)), fields)
        draft.report.add_items("Differs", "New styles, whose tier is a guess", f"{name} ({fields['tier']})")
    return name


def _read_dice_effect(entry: JsonNode, unit: str) -> dict[str, Any]:
    """Recognise the one effect that the lists state uniformly: motes that buy dice."""
    description, found = (
        entry["description"].get_text().lower(),
        re.fullmatch(r"(?:([1-9]) )?(?:die|dice)", unit.replace("two", "2")),
    )
    if not found or not re.search(
        r"\badd(?:s|ing)? (?:one|two|an?|up to|dice)\b[^.]{0,30}?\b(?:die|dice|pool)\b(?! of| to (?:\w+ )?damage)",
        description,
    ):
        return {}
    has_attack, has_defense = (
        bool(re.search(r"to (?:an?|a single|one|the)(?: \w+)? attack", description)),
        "parry" in description,
    )
    roll = "any" if has_attack == has_defense else "attack" if has_attack else "defence"
    return {"effect": "dice", "amount": int(found[1] or 1), "on": roll}


def _read_charm(draft: Draft, entry: JsonNode) -> None:
    name, charm_id = entry["name"].get_text(), entry["id"].get_text()
    type_name = common.require_type_name(draft, entry["exalt_type"].get_text() or "Solar")
    if (found := common.find_option_charm(draft, name)) and common.build_type_predicate(draft, type_name)(found[0]):
        draft.report.add_items("Read", "Options of our charms", f"{name} as {found[0].name}")
        return
    category, _, style_text = entry["category"].get_text().partition(":")
    trait_text = entry["min_attribute"].get_text() or entry["min_virtue"].get_text() or category
    if not (
        trait := common.find_trait_name(draft, "occult" if trait_text in ("sorcery", "necromancy") else trait_text)
    ):
        raise RuleError(f"The campaign has no Ability “{trait_text[:60]}”.", code="unknown_name")
    type_text, duration_text = entry["type"].get_text(), entry["duration"].get_text() or "Instant"
    fields: dict[str, Any] = _parse_cost(entry["cost"]) | _parse_duration(draft, duration_text)
    is_known_type = type_text.lower() in get_args(CharmType)
    cost_text = entry["cost.raw"].get_text()
    fields |= _read_dice_effect(entry, fields.get("unit", "")) | {
        "ability": trait,
        "minimum": entry["min_ability"].get_integer(),
        "essence": entry["min_essence"].get_integer() or 1,
        "exalt": "" if style_text else type_name,
        "style": _read_style(draft, entry, style_text) if style_text else "",
        "form": bool(style_text) and name.endswith(" Form"),
        "type": type_text.lower() if is_known_type else "simple",
        "repeatable": bool(entry["repeatable_cap_ability"] or entry["variants"]),
        "also_needs": {},
        "description": _build_description(
            entry,
            f"Cost: {cost_text}." if fields.get("variable") or " per " in cost_text else "",
            f"Duration: {duration_text}." if fields["duration"] == "special" else "",
            "" if is_known_type else f"Type: {type_text}.",
        ),
    }
    for minimum in entry["extra_min_abilities"].list_items():
        traits = [common.find_trait_name(draft, each.get_text()) for each in minimum["abilities"].list_items()]
        if len(traits) == 1 and traits[0]:
            fields["also_needs"][traits[0]] = minimum["rating"].get_integer()
        else:
            draft.report.add_items("Skipped", "A minimum in one of several Abilities, of", name)
    prerequisites = [
        [each.get_text() for each in group.list_entries()] for group in entry["prerequisites"].list_items()
    ]
    name = draft.add_catalog_power("charms", name, fields, type_name, common.build_type_predicate(draft, type_name))
    draft.row_names_by_id[charm_id] = name
    if not draft.is_bundled(f"charms.{name}"):
        draft.report.add_items("Read", "Read as adding dice, from the description", name if "effect" in fields else "")
        draft.final_steps.append(partial(_link_prerequisites, draft, name, prerequisites))


def _link_prerequisites(draft: Draft, name: str, id_groups: list[list[str]]) -> None:
    """One Charm of each group is needed."""
    with draft.skip_on_error(f"the prerequisites of {name}"):
        groups = [dict.fromkeys(resolve_charm_id(draft, charm_id)[0] for charm_id in ids) for ids in id_groups if ids]
        requires = list(dict.fromkeys(" or ".join(names) for names in groups if name not in names))
        draft.put_row("charms", name, draft.overrides[f"charms.{name}"] | {"requires": requires})


def read_entries(draft: Draft, entries: list[JsonNode]) -> None:
    for entry in entries:
        with draft.skip_on_error(str(entry["name"].value or entry.path)):
            (_read_spell if entry["circle"] else _read_charm)(draft, entry)


def read_source(source: ImportSource, draft: Draft) -> None:
    read_entries(draft, source.json.list_entries())
