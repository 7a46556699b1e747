"""Fills an Anima paper sheet from the names and the final numbers of another program's file."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tableside.rules.games.anima import equipment
from tableside.rules.games.anima.combatant import Combatant
from tableside.rules.games.anima.costs import WEAPON_SLOTS, format_class_key, format_weapon_module
from tableside.rules.games.anima.importers.names import Draft, find_translated_row, get_name_table, translate_name
from tableside.rules.games.anima.martial_arts import ART_PREFIX
from tableside.rules.games.anima.profile import ZERO_PREFIX, Profile, format_pick_key
from tableside.rules.games.anima.schema import DAMAGE_TYPES, RESISTANCES
from tableside.rules.games.anima.state import State

_FALLBACK_CLASS = "Freelancer"
_UNPURCHASED_VALUES = (*RESISTANCES, "Presence", "Fatigue", "Size", "Regeneration", "Actions")
"""The values that no DP buy, so that our calculation should agree with a file's."""
_COMPARISON_HEADING = "The file's number stands"
_SUFFIX = re.compile(r"\s*\(([^()]*)\)")

_CATEGORIES_BY_PICK = {
    "characteristic": "characteristics",
    "secondary": "secondaries",
    "path": "paths",
    "discipline": "disciplines",
}


def set_classes(draft: Draft, periods: Iterable[tuple[str, int]]) -> None:
    """`periods` has the name of each class, and the number of levels in it."""
    names: list[str] = []
    level = 0
    for text, level_count in periods:
        row = find_translated_row(draft, "classes", text) or find_translated_row(
            draft, "classes", _SUFFIX.sub("", text)
        )
        name = row.name if row else _FALLBACK_CLASS
        if row and row.may_forgo and _SUFFIX.search(text):
            draft.ratings["forgo"] = 1
        elif not find_translated_row(draft, "classes", text):
            draft.report.add_items("Differs", "A class that the campaign lacks", f"{text} as {name}")
        if name not in names[-1:]:
            names.append(name)
            draft.choices[format_class_key(len(names))] = name
            draft.ratings[f"since:{len(names)}"] = level + 1 if names[1:] else 0
        level += level_count
    draft.choices.setdefault("class", _FALLBACK_CLASS)
    draft.ratings["level"] = max(1, level)
    draft.report.add_items("Differs", "Raised to level 1, our lowest", f"level {level}" if level < 1 else "")
    draft.report.add_items("Read", "Character", f"{' / '.join(names) or _FALLBACK_CLASS} of level {max(1, level)}")


def set_race(draft: Draft, text: str, is_female: bool = False) -> None:
    name = text.removeprefix("Nephilim ")
    candidates = (name, f"{name} {'woman' if is_female else 'man'}")
    rows = (draft.find_row("powers", each, lambda row: row.kind == "race") for each in candidates)
    if (row := next(filter(None, rows), None)) and (name != text or not draft.is_bundled(f"powers.{row.name}")):
        draft.ratings[f"power:{row.name}"] = 1
    elif text.lower() not in ("humano", "humana", "human"):
        draft.report.add_items("Skipped", "A race that the campaign lacks; the final numbers include it", text)


def add_advantage(draft: Draft, text: str) -> None:
    """`text` may have a cost and a pick: "Reflejos rápidos (2)", "Apto en campo: Vigor", "Tamaño no natural +2"."""
    suffix = _SUFFIX.search(text)
    name, _, pick = re.sub(r" (?=[-+][1-5]$)", ":", _SUFFIX.sub("", text)).partition(":")
    if not (row := find_translated_row(draft, "advantages", name)):
        draft.report.add_items("Skipped", "Advantages that the campaign lacks; the final numbers include them", text)
        return
    key, costs = f"advantage:{row.name}", [str(abs(cost)) for cost in row.cost]
    tier = costs.index(suffix[1]) + 1 if suffix and suffix[1] in costs else 1
    draft.ratings[key] = draft.ratings.get(key, 0) + 1 if row.repeats else tier
    if row.pick:
        category = _CATEGORIES_BY_PICK.get(row.pick, "fields")
        pick = pick if row.pick == "size" else translate_name(category, pick.strip())
        draft.choices[format_pick_key(row.name, draft.ratings[key] if row.repeats else 1)] = pick
    draft.report.add_items("Read", "Advantages", row.name)


def grant_capability(draft: Draft, *grants: str) -> None:
    """Unless an advantage gives one of `grants`, add the one that gives the first."""
    rows = [row for grant in grants for row in draft.rulebook.advantages.values() if row.grants == grant]
    if rows and not any(draft.ratings.get(f"advantage:{row.name}") for row in rows):
        draft.ratings[f"advantage:{rows[0].name}"] = 1
        draft.report.add_items("Differs", "Added, since the file's powers need it", rows[0].name)


def add_ki_ability(draft: Draft, text: str, mk: int = 0) -> None:
    name, fields = translate_name("ki_abilities", text), {"kind": "ki ability", "mk": mk}
    name = draft.add_provisional_power("powers", name, fields, "Ki", lambda row: row.kind == "ki ability")
    draft.ratings[f"power:{name}"] = 1


def add_technique(draft: Draft, name: str, fields: Mapping[str, Any]) -> None:
    draft.ratings[f"power:{draft.add_exact_row('powers', name, {'kind': 'technique', **fields})}"] = 1


def add_martial_art(draft: Draft, text: str) -> None:
    if row := find_translated_row(draft, "martial_arts", _SUFFIX.sub("", text)):
        draft.ratings[ART_PREFIX + row.name] = 1
        draft.report.add_items("Differs", "Martial arts have the first edition's one degree", row.name)
    else:
        draft.report.add_items("Skipped", "Martial arts that the campaign lacks", text)


def add_equipment_row(draft: Draft, table_name: str, name: str, fields: Mapping[str, Any]) -> str:
    return draft.add_exact_row(table_name, name, fields, translate_name(table_name, name))


def build_weapon_fields(one_hand: int, two_hands: int, types: Sequence[str], **numbers: int) -> dict[str, Any]:
    """A required STR of 0 means that the grip is impossible. A bow's file has neither damage nor type."""
    names = [name for text in types if (name := translate_name("damage_types", text, ""))]
    fields: dict[str, Any] = {"one_hand": one_hand or (None if two_hands else 0), "two_hands": two_hands or None}
    fields |= {"type": names[0], "second_type": names[1] if names[1:] else None} if names else {}
    return fields | {
        name: value for name, value in numbers.items() if value or name != "damage" or not numbers.get("range")
    }


def build_armor_fields(
    at: Sequence[int], requirement: int, penalty: int, movement: int, is_hard: bool, quality: int
) -> dict[str, Any]:
    """Each +5 of `quality` lowers the requirement and the penalty by 5, and the restriction by 1. `at` includes it."""
    return {
        "at": [max(0, value) for value in at],
        "requirement": max(0, requirement - quality),
        "penalty": min(0, quality - abs(penalty)),
        "movement": min(0, quality // equipment.QUALITY_STEP - abs(movement)),
        "hard": is_hard,
    }


def equip_weapon(draft: Draft, name: str, quality: int, likeness: str) -> None:
    slot = next((slot for slot in WEAPON_SLOTS if f"weapon:{slot}" not in draft.choices), None)
    if slot is None:
        draft.add_item(name)
        return
    draft.choices[f"weapon:{slot}"], draft.ratings[f"quality:{slot}"] = name, quality
    likeness = translate_name("likenesses", likeness.lower()) or "known"
    if slot > 1:
        draft.choices[f"likeness:{slot}"] = likeness if likeness in ("similar", "mixed") else "different"
        draft.ratings[f"ability:{format_weapon_module(slot)}"] = int(likeness == "known")
    elif likeness != "known":
        draft.report.add_items("Differs", "A main weapon counts as known", name)


def equip_in_slot(draft: Draft, keys: Iterable[str], name: str) -> None:
    """Choose `name` for the first free one of `keys`; with none, it is only carried."""
    if key := next((key for key in keys if key not in draft.choices), None):
        draft.choices[key] = name
    else:
        draft.add_item(name)


def wear_armor(draft: Draft, name: str, quality: int, fields: Mapping[str, Any]) -> None:
    name = add_equipment_row(draft, "armor", f"{name} {quality:+}" if quality else name, fields)
    equip_in_slot(draft, (f"armor:{slot}" for slot in equipment.ARMOR_SLOTS), name)


def add_coins(draft: Draft, gold: int, silver: int, copper: int) -> None:
    draft.money = max(0, gold)
    draft.add_item("Silver coin", silver)
    draft.add_item("Copper coin", copper)


def select_secondaries(draft: Draft, values: Mapping[str, int]) -> dict[str, int]:
    """Return `values` by our names. One of Core Exxet's becomes a row if it is positive, and so trained."""
    selected = {}
    for text, value in values.items():
        name = translate_name("secondaries", text)
        if row := draft.find_row("secondaries", name):
            selected[row.name] = value
        elif value > 0 and (fields := get_name_table("further_secondaries").get(name)):
            selected[draft.put_row("secondaries", name, fields)] = value
            draft.report.add_items("Differs", "Not in the campaign, so added as secondaries", name)
        elif value > 0:
            draft.report.add_items("Skipped", "Secondaries that the campaign lacks", f"{text} {value}")
    return selected


def unify_ki(draft: Draft) -> None:
    fields = {"kind": "ki ability", "grants": "unified ki", "note": "Any pool pays a cost in Ki."}
    draft.ratings[f"power:{draft.add_exact_row('powers', 'Unified Ki', fields)}"] = 1


class FinalValues:
    """Enters each of a file's numbers that the sheet would not derive. Use it after everything else is on the sheet."""

    def __init__(self, draft: Draft) -> None:
        self._draft, self._rulebook = draft, draft.create_builder().rulebook
        draft.is_locked = True
        examples = (row.name for row in self.build_profile().spells if draft.is_bundled(f"powers.{row.name}"))
        draft.report.add_items("Differs", "The paths also give our example spells", *examples)

    def build_profile(self) -> Profile:
        return Profile(self._rulebook, self._draft.build_sheet())

    def _enter_value(self, name: str, value: int, own_value: int, is_comparable: bool = True) -> None:
        if value != own_value:
            self._draft.ratings[f"final:{name}" if value else ZERO_PREFIX + name] = value or 1
            if is_comparable:
                self._draft.report.add_items("Differs", _COMPARISON_HEADING, f"{name} {value} (ours {own_value})")

    def enter_values(self, values: Mapping[str, int]) -> None:
        """A value must follow those that it is derived from."""
        profile = self.build_profile()
        for name, value in values.items():
            if value != profile[name]:
                self._enter_value(name, value, profile[name], name in _UNPURCHASED_VALUES)
                profile = self.build_profile()
        names = [name for name in ("Life Points", "Attack", "Block", "Dodge") if name in values]
        self._draft.report.add_items("Read", "Final numbers", *(f"{name} {values[name]}" for name in names))
        self._draft.report.add_items("Read", "Final numbers", f"{len(values) - len(names)} others")

    def enter_initiative(self, unarmed_total: int, includes_armor: bool) -> None:
        """The files give Initiative unarmed, and a sheet has it with its weapon, shield and armor."""
        profile = self.build_profile()
        unarmed = equipment.HeldEquipment(profile.owned_weapons[equipment.UNARMED])
        unarmed_speed, held_speed = (
            sum(part.amount for part in profile.list_equipment_speed_modifiers(held))
            for held in (unarmed, profile.held_equipment)
        )
        base = unarmed_total - (unarmed_speed if includes_armor else unarmed.main.speed)
        self._enter_value("Initiative", base + held_speed, profile["Initiative"] + held_speed)

    def enter_armor_types(self, values: Sequence[int]) -> None:
        totals = self.build_profile().worn_armor.armor_types
        for damage_type, value in zip(DAMAGE_TYPES, values, strict=True):
            self._enter_value(f"{damage_type} AT", value, totals[damage_type].total)
            if self._draft.ratings.pop(f"{ZERO_PREFIX}{damage_type} AT", 0):
                self._draft.ratings[f"final:{damage_type} AT"] = -1

    def enter_movement(self, value: int) -> None:
        if value > 0:
            self._enter_value("Movement", value, self.build_profile().movement.total)

    def enter_damage(self, value: int) -> None:
        profile = self.build_profile()
        stats = Combatant(self._rulebook, profile, State()).stats
        if value > 0:
            self._enter_value("Damage", value, stats.compute_damage(profile.held_equipment.main).total)
