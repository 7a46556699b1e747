"""Builds the rows of spells and psychic powers, reading the numbers that their Spanish effect texts state."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

from tableside.rules.games.anima.importers.names import Draft, find_translated_row, translate_name
from tableside.rules.importing.draft import RowPredicate
from tableside.rules.search import normalize_for_search

type Usage = Literal["attack", "defense", "spiritual", "automatic", "effect"]

GRADE_NAMES = ("Base", "Intermediate", "Advanced", "Arcane")
PSYCHIC_DIFFICULTIES = (20, 40, 80, 120, 140, 180, 240, 280, 320, 440)

_MAX_COUNT = 9999
_MAX_NOTE_LENGTH = 400
_NUMBER = r"([0-9]{1,3}(?:\.[0-9]{3}){1,2}|[0-9]{1,9})"
_RESISTANCE = re.compile(r"\b(r[fevmp])(?: (?:o|y) r[fevmp])? (?:de )?([0-9]{2,3})\b")
_TRAILING_RESISTANCE = re.compile(r"(?<![-+.0-9])([0-9]{2,3}) (r[fevmp](?: (?:o|y) r[fevmp])?)\b(?! (?:de )?[0-9])")
_NUMBER_PATTERNS = {
    "damage": re.compile(rf"\bdano (?:base |automatico )?(?:de )?{_NUMBER}|(?<![-+.0-9]){_NUMBER} (?:de )?dano"),
    "shield": re.compile(rf"(?<![.0-9]){_NUMBER} (?:puntos de resistencia|pv)"),
    "heals": re.compile(rf"\b(?:cura|recupera|sana)\w* (?:hasta )?{_NUMBER} (?:puntos de vida|pv)"),
    "fatigue": re.compile(rf"^fatiga {_NUMBER}"),
    "penetration": re.compile(r"-([0-9]{1,2}) (?:a la )?tas?\b"),
}
_DAMAGE_TYPE = re.compile(r"\b(?:tas? de|atac\w+ en(?: la| el)?) (\w{4,})")
_BASE_DAMAGE = re.compile(r"\bdano base (?:de )?([0-9]{1,3})\b")
_RADIUS = re.compile(r"(?<![.0-9])([0-9]{1,3}) (?:m|metros) de radio|\bradio de ([0-9]{1,3}) m")
_HEALING_NAME = re.compile(r"cura|sana")
_TYPE_BY_SCHOOL = {"Fire": "Heat", "Pyrokinesis": "Heat", "Cryokinesis": "Cold", "Electromagnetism": "Electricity"}


class Tier(NamedTuple):
    text: str
    fields: Mapping[str, Any]
    """The fields of the `Grade` or `PsychicResult` that the file states as numbers. They override `text`."""


class PowerEntry(NamedTuple):
    name: str
    kind: Literal["spell", "psychic"]
    school: str
    """The path or the discipline, as the file names it."""
    level: int
    usage: Usage
    is_passive: bool
    is_sustained: bool
    """For a spell, whether its upkeep is daily; for a psychic power, whether it can be maintained."""
    tiers: Iterable[Tier]
    description: str = ""
    damage_type: str = ""
    is_visible: bool = False


def _normalize_effect(text: str) -> str:
    """Also rewrite "140 RF" as "rf 140"."""
    return _TRAILING_RESISTANCE.sub(r"\2 \1", normalize_for_search(text[:_MAX_NOTE_LENGTH]))


def parse_numbers(text: str) -> dict[str, int]:
    text = _normalize_effect(text)
    numbers = {
        name: int(found[found.lastindex or 0].replace(".", ""))
        for name, pattern in _NUMBER_PATTERNS.items()
        if (found := pattern.search(text))
    }
    return numbers | ({"difficulty": int(found[2])} if (found := _RESISTANCE.search(text)) else {})


def _build_tiers(draft: Draft, entry: PowerEntry) -> list[dict[str, Any]]:
    """A number is kept only if it is the power's own effect: the damage of a summoned creature, for one, is not."""
    unused_fields = {"damage": entry.usage not in ("attack", "automatic"), "shield": entry.usage != "defense"}
    unused_fields["fatigue"] = entry.kind == "spell"
    # The text of a healing power's tier may be a bare "50 puntos de vida".
    tiers, prefix = list[dict[str, Any]](), "cura " if _HEALING_NAME.match(normalize_for_search(entry.name)) else ""
    for text, stated_fields in entry.tiers:
        fields: dict[str, Any] = parse_numbers(prefix + text) | parse_numbers(text)
        fields |= {name: value for name, value in stated_fields.items() if value}
        fields = {name: value for name, value in fields.items() if not unused_fields.get(name)}
        if (penetration := fields.pop("penetration", 0)) and entry.usage == "attack":
            fields["modifiers"] = {"penetration": penetration}
        if entry.kind == "spell" and not 0 < fields.get("zeon", 0) <= _MAX_COUNT:
            draft.report.add_items(
                "Skipped", f"Grades without a cost from 1 to {_MAX_COUNT:,}", f"{entry.name} ({fields['name']})"
            )
            continue
        while entry.kind == "spell" and any(tier["zeon"] == fields["zeon"] for tier in tiers):
            fields["zeon"] += 1
            draft.report.add_items(
                "Differs", "Its Zeon selects a grade, so one of two equal costs is 1 more, in", entry.name
            )
        for name in [name for name, value in fields.items() if isinstance(value, int) and value > _MAX_COUNT]:
            fields[name] = _MAX_COUNT
            draft.report.add_items("Differs", f"A number is capped at {_MAX_COUNT:,} in", entry.name)
        tiers.append(fields | {"note": "" if "fatigue" in fields else text[:_MAX_NOTE_LENGTH]})
    return tiers


def _read_area(draft: Draft, entry: PowerEntry, tiers: list[dict[str, Any]]) -> list[str]:
    """Return the step of a radius that all `tiers` share, or else set the radius of each grade.

    A psychic power is aimed before its result is rolled, so a radius that depends on the result is left to the GM.
    """
    tiers = [tier for tier in tiers if "fatigue" not in tier]
    matches = (_RADIUS.search(normalize_for_search(tier["note"])) for tier in tiers)
    radii = [int(found[1] or found[2]) if found else 0 for found in matches]
    if all(radii) and len(set(radii)) == 1:
        return [f"area {radii[0]} m"]
    for tier, radius in zip(tiers, radii, strict=True):
        if radius and entry.kind == "spell":
            tier["radius"] = radius
        else:
            draft.report.add_items(
                "Differs", "An area has no size here, so the GM names who is inside, for", entry.name
            )
    return []


def _build_fields(draft: Draft, entry: PowerEntry) -> dict[str, Any]:
    tiers = _build_tiers(draft, entry)
    first_text = _normalize_effect(next((tier["note"] for tier in tiers if "fatigue" not in tier), ""))
    resistance = _RESISTANCE.search(first_text) if entry.usage in ("attack", "spiritual", "automatic") else None
    description = normalize_for_search(entry.description)
    base_damage = _BASE_DAMAGE.search(description) if entry.usage == "attack" else None
    has_damage = bool(base_damage) or any("damage" in tier for tier in tiers)
    is_attack = (entry.usage == "attack" and (has_damage or resistance)) or (entry.usage == "spiritual" and resistance)
    fields: dict[str, Any] = {
        "kind": entry.kind,
        "level": entry.level,
        "action": "passive" if entry.is_passive else "active",
        "damage": int(base_damage[1]) if base_damage else 0,
        "attack": "projection" if is_attack else "",
        "resistance": translate_name("resistances", resistance[1]) if resistance else "",
        "targets": 0 if (has_damage or resistance) and re.search(r"\b(?:radio|area)\b", first_text) else 1,
        "visible": entry.is_visible,
        "description": entry.description,
    }
    if not fields["targets"]:
        fields["steps"] = _read_area(draft, entry, tiers)
    if entry.kind == "psychic":
        school = translate_name("disciplines", entry.school)
        fields |= {"discipline": school, "maintained": entry.is_sustained, "results": tiers}
    else:
        path = find_translated_row(draft, "paths", entry.school)
        school = path.name if path else ""
        fields |= {"path": school, "daily": entry.is_sustained, "grades": tiers}
        if not path and translate_name("paths", entry.school) not in ("free access", ""):
            fields["description"] = f"Sub-path: {entry.school}. {entry.description}".rstrip()
    stated_type = _DAMAGE_TYPE.search(description)
    damage_type = translate_name("damage_types", entry.damage_type or (stated_type[1] if stated_type else ""), "")
    return fields | {"type": damage_type or _TYPE_BY_SCHOOL.get(school, "Energy")}


def _describe_kind(fields: Mapping[str, Any]) -> tuple[str, RowPredicate]:
    """Return the qualifier and the predicate that tell a power from a namesake of another kind or school."""
    school = fields.get("path") or fields.get("discipline")
    return (
        (school or fields["kind"])[:20],
        lambda row: row.kind == fields["kind"] and (row.path or row.discipline) in ("", school),
    )


def add_catalog_power(draft: Draft, entry: PowerEntry) -> None:
    fields = _build_fields(draft, entry)
    draft.add_catalog_power("powers", entry.name, fields, *_describe_kind(fields))


def add_known_power(draft: Draft, entry: PowerEntry) -> str:
    """Give the character the campaign's row for `entry`, or a provisional one. Return the row's name."""
    fields = _build_fields(draft, entry)
    name = draft.add_provisional_power("powers", entry.name, fields, *_describe_kind(fields))
    row = draft.find_row("powers", name)
    if not (row.path and 0 < row.level <= draft.ratings.get(f"path:{row.path}", 0)):
        draft.ratings[f"power:{name}"] = 1
    return name
