"""The traits that a sheet offers, and the choices that depend on them."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from tableside.rules.games.randomanime.profile import SHIELD, format_focus_key, format_pick_key
from tableside.rules.games.randomanime.schema import Gimmick, Rules, Weapon
from tableside.rules.serialization import replace
from tableside.rules.sheet.model import Sheet, Trait
from tableside.rules.sheet.trait_catalog import TraitCatalog

MAX_TRAIT_LEVEL = 7
STARTING_RATINGS = {"hp": 25, "mp": 10, "mr": 3}
MAX_POOL_POINTS = 60

_TIER_LABELS = {"general": "general", "start": "starting gimmick", "limit": "Limit"}
_ACTION_LABELS = {
    "P": "passive",
    "F": "full action",
    "S": "standard action",
    "I": "instant",
    "R": "reaction",
    "N": "any time",
}
_GENERAL_SECTION = "General gimmicks"
_ORDINAL_LABELS = {1: "Chosen", 2: "Second", 3: "Third"}
_QUICK_TRAIT_LABELS = {
    "hp": "Health Points",
    "mp": "Magic Points",
    "attack": "Attack AT",
    "damage": "Damage",
    "dodge_dt": "Dodge DT",
    "melee_dt": "Melee DT",
    "rf": "Resistance Factor",
    "armor": "Armor Grade",
    "reflexes": "Reflexes",
    "other": "Any other AT",
    "mr": "Movement Rate",
}


def _describe_weapon(weapon: Weapon) -> str:
    damage = f"Strength + {weapon.damage}" if weapon.strength else str(weapon.damage)
    range_text = f", {weapon.range} yards" if weapon.range else ""
    hands = "one or two hands" if weapon.one_handed else ("one hand", "two hands")[weapon.hands - 1]
    return f"{weapon.skill}, {damage} damage, size {weapon.size}, {hands}{range_text}. {weapon.note}"


def list_traits(rulebook: Rules, sheet: Sheet) -> Sequence[Trait]:
    if sheet.creation_method == "quick":
        return list(_list_quick_traits(rulebook, sheet))
    return [
        *_list_basic_traits(rulebook, sheet),
        *_list_gimmick_traits(rulebook, sheet),
        *_list_gear_traits(rulebook, sheet),
    ]


def _list_quick_traits(rulebook: Rules, sheet: Sheet) -> Iterator[Trait]:
    for key, label in _QUICK_TRAIT_LABELS.items():
        yield Trait(key, label, "Quick NPC", int(key == "hp"), 999)
    yield Trait(
        "unparryable", "Unparryable", "Quick NPC", note="The attack is a missile or a spell, which only Dodge avoids."
    )
    yield Trait("energy", "Energy-based", "Quick NPC", note="The attack deals energy damage, which ignores armor.")
    note = "Actions in each turn beyond the first, without a penalty."
    yield Trait("extra_actions", "Extra actions", "Quick NPC", 0, 9, note=note, origin="house")
    note = f"0 uses “{_QUICK_TRAIT_LABELS['other']}”."
    for prefix, names in (("attribute", rulebook.attributes), ("skill", rulebook.skills)):
        for name in names:
            if name != "Reflexes":
                # "Melee" and "Dodge" stay short for the Defense Totals.
                label = f"Checks of {name}" if name in ("Melee", "Dodge") else name
                yield Trait(f"{prefix}:{name}", label, "Other Action Totals", 0, 999, note=note)
    yield from _get_gimmick_catalog(rulebook, None).list_traits()


def _list_basic_traits(rulebook: Rules, sheet: Sheet) -> Iterator[Trait]:
    note = "Sets the points for attributes and skills."
    yield Trait(
        "realm", "Realm", "Concept", kind="choice", options=tuple(rulebook.realms), note=note, is_creation_only=True
    )
    note = "A guide to what is plausible. It changes no number."
    yield Trait("level", "Anime Level", "Concept", kind="choice", options=("", *"1234567"), note=note)
    for name, row in rulebook.attributes.items():
        yield Trait(f"attribute:{name}", name, "Attributes", 1, MAX_TRAIT_LEVEL, note=row.note, origin=row.origin)
    for name, row in rulebook.skills.items():
        yield Trait(f"skill:{name}", name, "Skills", 0, MAX_TRAIT_LEVEL, note=row.note, origin=row.origin)
    for name in sheet.get_ratings_by_prefix("skill:"):
        if name not in rulebook.skills and name not in rulebook.attributes:
            yield Trait(f"skill:{name}", name, "Skills", 0, MAX_TRAIT_LEVEL)
    note = "A skill with a name of its own, which no attribute has."
    yield Trait("skill:", "Another skill", "Skills", kind="new", note=note)
    yield Trait("hp", "Health Points", "Pools", STARTING_RATINGS["hp"], MAX_POOL_POINTS, origin="text")
    yield Trait("mp", "Magic Points", "Pools", STARTING_RATINGS["mp"], MAX_POOL_POINTS, origin="text")
    yield Trait("mr", "Movement Rate", "Pools", STARTING_RATINGS["mr"], rulebook.settings.mr_cap)


def _list_gimmick_traits(rulebook: Rules, sheet: Sheet) -> Iterator[Trait]:
    owned = sheet.list_owned_rows("gimmick:", rulebook.gimmicks)
    picks = {f"gimmick:{row.name}": list(_list_pick_traits(rulebook, sheet, row)) for row in owned if row.pick}
    for class_name in (*rulebook.classes, ""):
        section = class_name or _GENERAL_SECTION
        if class_name and sheet.is_locked:
            note = f"Taught by someone with a tier 2 {class_name} gimmick. Needed to take up the class."
            yield Trait(f"training:{class_name}", f"{class_name} training", section, note=note, origin="text")
        yield from _get_gimmick_catalog(rulebook, class_name).list_traits(picks)
        if class_name and (sheet.is_locked or sheet.creation_method == "paper"):
            note = "The Narrator's ordeal, completed. Needed for the Limit."
            yield Trait(f"quest:{class_name}", f"{class_name} quest", section, note=note, origin="text")


@lru_cache(64)
def _get_gimmick_catalog(rulebook: Rules, class_name: str | None) -> TraitCatalog:
    """Return the gimmicks of `class_name`, or with None those that a quick NPC can have."""
    rows = rulebook.gimmicks.values()
    if class_name is None:
        return TraitCatalog(_build_rank_trait(rulebook, row, "Gimmicks") for row in rows if not row.pick)
    section = class_name or _GENERAL_SECTION
    return TraitCatalog(_build_rank_trait(rulebook, row, section) for row in rows if row.klass == class_name)


def _build_rank_trait(rulebook: Rules, gimmick: Gimmick, section: str) -> Trait:
    action = _ACTION_LABELS[gimmick.action]
    step_costs = (found[1].upper() for step in gimmick.steps if (found := re.fullmatch(r"cost (\d+ [hm]p)", step)))
    return Trait(
        f"gimmick:{gimmick.name}",
        gimmick.name,
        section,
        maximum=len(_list_pick_options(rulebook, gimmick)) or gimmick.ranks,
        annotation=gimmick.mp_cost_text or next(step_costs, action),
        note=gimmick.note or "; ".join(gimmick.steps),
        origin=gimmick.origin,
        facts=(_TIER_LABELS.get(gimmick.tier, f"tier {gimmick.tier}"), action),
    )


def _list_pick_traits(rulebook: Rules, sheet: Sheet, gimmick: Gimmick) -> Iterator[Trait]:
    name, section = gimmick.name, gimmick.klass or _GENERAL_SECTION
    key, options = f"gimmick:{name}", _list_pick_options(rulebook, gimmick)
    for number in range(1, min(sheet[key], len(options)) + 1):
        label = f"{_ORDINAL_LABELS.get(number, f'{number}th')} {gimmick.pick}"
        note = f"The {gimmick.pick} that {name} works with."
        pick_key = format_pick_key(name, number)
        # A copy bought with Style Points could be refunded and bought again, so its pick stays editable.
        is_purchased = any((purchase.trait_key, purchase.rating) == (key, number) for purchase in sheet.ledger)
        is_fixed = bool(sheet.choices.get(pick_key)) and not is_purchased
        yield Trait(pick_key, label, section, kind="choice", options=options, note=note, is_creation_only=is_fixed)


def _list_pick_options(rulebook: Rules, gimmick: Gimmick) -> tuple[str, ...]:
    weapons = rulebook.weapons.values()
    if gimmick.pick == "weapon":
        return tuple([weapon.name for weapon in weapons if weapon.kind != "ranged"])
    return tuple(dict.fromkeys(weapon.group for weapon in weapons if weapon.group)) if gimmick.pick else ()


def _list_gear_traits(rulebook: Rules, sheet: Sheet) -> Iterator[Trait]:
    for name, weapon in rulebook.weapons.items():
        yield Trait(f"gear:{name}", name, "Gear", note=_describe_weapon(weapon), origin=weapon.origin)
    weapon_options = ("", *(name for name in rulebook.weapons if sheet[f"gear:{name}"]))
    note = "In hand when a fight begins."
    yield Trait("weapon", "Main weapon", "Gear", kind="choice", options=weapon_options, note=note)
    yield Trait("armor", "Armor", "Gear", kind="choice", options=("", *rulebook.armor))
    note = "Takes one hand, and adds to Melee DT."
    yield Trait(f"gear:{SHIELD}", SHIELD, "Gear", note=note, origin="house")
    for name, class_row in rulebook.classes.items():
        if class_row.focus:
            note = f"{name} gimmicks work only while it is held or worn."
            yield Trait(format_focus_key(name), f"{name} focus", "Gear", note=note, origin="public")


def reconcile_edit(rulebook: Rules, before: Sheet, after: Sheet) -> Sheet:
    """Return `after` with an owned main weapon, and with one pick for each copy of a gimmick."""
    if after.creation_method == "quick" or after.ratings == before.ratings:
        return after
    owned_weapons = [name for name in rulebook.weapons if after[f"gear:{name}"]]
    has_gear_changed = any(before[f"gear:{name}"] != after[f"gear:{name}"] for name in rulebook.weapons)
    if has_gear_changed and after.choices.get("weapon") not in owned_weapons:
        after = after.with_choice("weapon", next(iter(owned_weapons), ""))
    choices = dict(after.choices)
    for name in before.get_ratings_by_prefix("gimmick:") | after.get_ratings_by_prefix("gimmick:"):
        gimmick = rulebook.gimmicks.get(name)
        if gimmick and gimmick.pick and (copy_count := after[f"gimmick:{name}"]) != before[f"gimmick:{name}"]:
            options = _list_pick_options(rulebook, gimmick)
            owned_picks = [each if gimmick.pick == "weapon" else rulebook.weapons[each].group for each in owned_weapons]
            previous_picks = [choices.pop(format_pick_key(name, index + 1), "") for index in range(len(options))]
            picks = [pick for pick in dict.fromkeys([*previous_picks, *owned_picks, *options]) if pick in options]
            choices |= {format_pick_key(name, number): pick for number, pick in enumerate(picks[:copy_count], 1)}
    return replace(after, choices=frozendict(choices))
