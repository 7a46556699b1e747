"""What the Exalted formats share: types, traits by id, Charms and spells by id, and the rest of a sheet."""

import re
from collections.abc import Sequence
from typing import Any

from tableside.rules.errors import RuleError
from tableside.rules.games.exalted.holdings import split_qualified_name
from tableside.rules.games.exalted.profile import LEVEL_ADJUSTMENT_KEYS, MAX_CHARM_PURCHASES, VIRTUES
from tableside.rules.games.exalted.schema import ATTRIBUTE_GROUPS, ATTRIBUTES, Charm, Rules
from tableside.rules.importing.draft import ImportDraft, RowPredicate, list_match_keys

type Draft = ImportDraft[Rules]

MARTIAL_ARTS = "Martial Arts"
SECOND_EDITION_ERROR = ("It is a character of another edition.", "Only the first edition can be imported.")

_TYPE_ALIASES = {"dragonblooded": "Dynast", "terrestrial": "Dynast"}
_LOWERCASE_WORDS = ("a", "an", "and", "in", "of", "the", "to")
_MAX_DETAIL_LENGTH = 40


def format_id(text: str) -> str:
    """Return "wise-arrow", "wise_arrow" or "WiseArrow" as "Wise Arrow"."""
    if text.islower():
        words = re.split("[-_ ]+", text)
        return " ".join(
            word if index and word in _LOWERCASE_WORDS else word.capitalize() for index, word in enumerate(words)
        )
    return re.sub(r"(?<=[a-z'])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", text)


def find_type_name(draft: Draft, text: str) -> str:
    row = draft.find_row("types", text) or draft.find_row("types", _TYPE_ALIASES.get(list_match_keys(text)[0], text))
    return row.name if row else ""


def require_type_name(draft: Draft, text: str) -> str:
    if not (name := find_type_name(draft, text)):
        raise RuleError(f"The campaign has no type “{text[:60]}”.", "Add it to the table types.", code="unknown_name")
    return name


def find_trait_name(draft: Draft, text: str) -> str:
    """Return the Ability, Attribute or Virtue that the id `text` names, or ""."""
    row = draft.find_row("abilities", text)
    return row.name if row else next((name for name in (*ATTRIBUTES, *VIRTUES) if name.lower() == text.lower()), "")


def set_trait(draft: Draft, text: str, rating: int) -> str:
    """Rate the Ability, Attribute or Virtue that the id `text` names, and return its key; "" if it is unknown."""
    if not (name := find_trait_name(draft, text)):
        draft.report.add_items("Skipped", "Traits that the campaign lacks", f"{text} {rating}" if rating else "")
        return ""
    key = f"{'attribute' if name in ATTRIBUTES else 'virtue' if name in VIRTUES else 'ability'}:{name}"
    draft.ratings[key] = rating
    return key


def set_identity(draft: Draft, type_text: str, subtype: str, caste_text: str) -> None:
    type_name = require_type_name(draft, type_text)
    if type_name == "Mortal" and not re.search("ordinary|extra", subtype, re.IGNORECASE):
        type_name = find_type_name(draft, "Heroic mortal") or type_name
    elif not re.search("^$|default|dynast|ordinary", subtype, re.IGNORECASE):
        draft.report.add_items("Differs", f"Read as an ordinary {type_name}", subtype)
    caste = draft.find_row("castes", caste_text, lambda row: row.type == type_name)
    draft.choices |= {"type": type_name, "caste": caste.name if caste else ""}
    draft.report.add_items("Skipped", "A caste that the campaign lacks", "" if caste else caste_text)


def add_specialty(draft: Draft, ability_text: str, name: str, rating: int) -> str:
    if not (ability := draft.find_row("abilities", ability_text)):
        draft.report.add_items("Skipped", "Specialties of an Ability that the campaign lacks", name)
        return ""
    key = f"specialty:{ability.name}/{draft.fit_name(name.strip('/:() ') or 'unnamed', _MAX_DETAIL_LENGTH)}"
    draft.ratings[key] = draft.ratings.get(key, 0) + rating
    return key


def add_background(draft: Draft, text: str, detail: str, rating: int) -> str:
    """`text` is a Background, which may be followed by a detail. An unknown one becomes a row."""
    if rating <= 0 or not text:
        return ""
    name, text_detail = split_qualified_name(draft.rulebook.backgrounds, text)
    if row := draft.find_row("backgrounds", text):
        name, text_detail = row.name, ""
    elif not name:
        name = draft.put_row("backgrounds", draft.fit_name(text), {})
        text_detail = ""
        draft.report.add_items("Differs", "Not in the campaign, so added as backgrounds", name)
    detail = (detail or text_detail).strip("/:() ")
    key = f"background:{name}"
    # Rules read Breeding by its plain key.
    if detail and name != "Breeding":
        key += f"/{draft.fit_name(detail, _MAX_DETAIL_LENGTH)}"
    if key.casefold() in map(str.casefold, draft.ratings):
        key += f"{' ' if '/' in key else '/'}{sum(each.startswith(f'background:{name}') for each in draft.ratings) + 1}"
    draft.ratings[key] = rating
    return key


def find_style_name(draft: Draft, text: str) -> str:
    row = draft.find_row("styles", re.sub("(?i)[-_ ]?style$", "", text))
    return row.name if row else ""


def build_type_predicate(draft: Draft, type_name: str) -> RowPredicate:
    """Return whether a Charm's row can be the one that a file lists for `type_name`."""
    shared_names = row.shared_charms if (row := draft.rulebook.types.get(type_name)) else ()
    return lambda charm: charm.exalt in ("", type_name) or charm.name in shared_names


def find_option_charm(draft: Draft, name: str) -> tuple[Charm, str] | None:
    """Return the row and the option for a name such as "Keen Sight Technique"."""
    match_keys = set(list_match_keys(name))
    for charm in (charm for charm in draft.rulebook.charms.values() if charm.options):
        for option in charm.options:
            if not match_keys.isdisjoint(list_match_keys(re.sub(r"\(.*\)", lambda _: option, charm.name))):  # noqa: B023
                return charm, option
    return None


def resolve_charm(draft: Draft, type_text: str, group: str, name: str) -> tuple[str, str]:
    """Return the row name and the option of the Charm `name`. `group` is its Ability or style, as an id."""
    type_name = find_type_name(draft, type_text)
    is_same_type = build_type_predicate(draft, type_name)
    if (found := find_option_charm(draft, name)) and is_same_type(found[0]):
        return found[0].name, found[1]
    style = find_style_name(draft, group)
    is_martial_art = bool(style) or group.lower().endswith("style")
    fields: dict[str, Any] = {
        "ability": MARTIAL_ARTS if is_martial_art else find_trait_name(draft, group) or "Essence",
        "minimum": 0,
        "exalt": "" if is_martial_art else type_name,
        "style": style,
    }
    return draft.add_provisional_power("charms", name, fields, type_name or "other", is_same_type), ""


def add_charm(draft: Draft, name: str, option: str = "", purchase_count: int = 1) -> str:
    key = f"charm:{name}"
    draft.ratings[key] = draft.ratings.get(key, 0) + purchase_count
    draft.choices[f"option:{name} {draft.ratings[key]}"] = option
    charm = draft.find_row("charms", name)
    if draft.ratings[key] > 1 and charm.provisional and not charm.repeatable and f"charms.{name}" in draft.overrides:
        draft.put_row("charms", name, draft.overrides[f"charms.{name}"] | {"repeatable": True})
    return key


def adjust_health_levels(draft: Draft, penalties: Sequence[int], change: int = 1) -> None:
    for penalty in penalties:
        if key := LEVEL_ADJUSTMENT_KEYS.get(penalty):
            draft.ratings[key] = draft.ratings.get(key, 0) + change
        else:
            draft.report.add_items("Skipped", "Health levels of an unknown penalty", str(penalty))


def add_ox_body(draft: Draft, penalties: Sequence[int]) -> str:
    """Add one purchase. Levels that are not an option of the character's type are set as adjustments."""
    name, _ = resolve_charm(draft, draft.choices["type"], "Endurance", "Ox-Body Technique")
    key, options = add_charm(draft, name), draft.rulebook.types[draft.choices["type"]].ox_body
    levels = " ".join(f"-{-penalty}" for penalty in sorted(penalties, reverse=True))
    if draft.ratings[key] > MAX_CHARM_PURCHASES:
        raise RuleError(
            f"It has over {MAX_CHARM_PURCHASES} purchases of {name}.", "Check the file.", code="out_of_range"
        )
    if levels not in options:
        draft.report.add_items("Differs", f"Not an option of our {name}, so the levels are adjusted", levels)
        levels = options[0] if options else ""
        adjust_health_levels(draft, [*map(int, levels.split())], -1)
        adjust_health_levels(draft, penalties)
    draft.choices[f"levels:{name} {draft.ratings[key]}"] = levels
    return key


def add_spell(draft: Draft, spell_id: str) -> str:
    """`spell_id` ends in the circle and the name, separated by a dot."""
    circle_text, _, name = spell_id.rpartition(".")
    circle = draft.find_row("circles", circle_text.rpartition(".")[2])
    fields = {"circle": circle.name} if circle else {}
    key = f"spell:{draft.add_provisional_power('spells', format_id(name), fields, 'imported', bool)}"
    draft.ratings[key] = 1
    return key


def add_combo(draft: Draft, name: str, charm_names: Sequence[str]) -> None:
    name = draft.fit_name(name.replace("/", " ") or "Combo")
    if f"combo:{name}" in draft.ratings:
        name += f" {sum(key.startswith('combo:') for key in draft.ratings) + 1}"
    draft.ratings |= {f"combo:{name}": 1} | {f"part:{name}/{charm_name}": 1 for charm_name in charm_names}
    draft.report.add_items("Read", "Combos", name)


def set_flaw(draft: Draft, virtue_text: str, description: str) -> None:
    row = draft.find_row("flaws", description)
    virtue = find_trait_name(draft, virtue_text)
    draft.choices |= {
        "flaw": row.name if row else description,
        "flawed": virtue if virtue in VIRTUES and not row else "",
    }


def equip_item(draft: Draft, table_name: str, name: str, material_text: str = "", is_attuned: bool = True) -> None:
    """Put the row `name` on the sheet. Armour or a shield beyond the first goes to the belongings."""
    row, choice_key = draft.find_row(table_name, name), table_name.removesuffix("s")
    if table_name == "weapons":
        if row.natural:
            return
        draft.ratings[f"weapon:{name}"] = 1
    if draft.choices.setdefault(choice_key, name) != name and table_name != "weapons":
        draft.add_item(name)
        return
    if table_name == "shields":
        return
    if row.attune and is_attuned and draft.rulebook.types[draft.choices["type"]].exalted:
        draft.choices[f"attune:{name}"] = "peripheral"
    material = draft.find_row("materials", material_text) or draft.find_row(
        "materials", material_text.rpartition("-")[2]
    )
    if material and row.artifact:
        draft.choices[f"material:{name}"] = material.name
    elif material_text:
        draft.report.add_items("Skipped", "Materials", f"{material_text} of {name}")


def finish_character(draft: Draft) -> None:
    """Require the traits that play needs, infer the Attribute ranks, and report the pools that no file stores."""
    keys = [*(f"attribute:{name}" for name in ATTRIBUTES), *(f"virtue:{name}" for name in VIRTUES)]
    if missing_keys := [key for key in keys if key not in draft.ratings]:
        raise RuleError(f"It has no {missing_keys[0].partition(':')[2]}.", "Save it again.", code="missing_field")
    dots = {
        group: sum(draft.ratings[f"attribute:{name}"] for name in names) for group, names in ATTRIBUTE_GROUPS.items()
    }
    draft.choices["ranks"] = ", ".join(sorted(dots, key=lambda group: -dots[group]))
    stats = draft.create_builder().list_derived_stats(draft.build_sheet())
    identity = " ".join(filter(None, [draft.choices["caste"], draft.choices["type"]]))
    draft.report.add_items("Read", "Character", f"{identity} of Essence {draft.ratings['essence']}")
    pools = [
        f"{stat.label} {stat.text}" for stat in stats if stat.label in ("Health", "Personal", "Peripheral", "Willpower")
    ]
    draft.report.add_items("Read", "Worked out from the traits", *pools)
