"""The builder's traits for gear, its quality and its licenses."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import get_args

from tableside.rules.games.anomaly import equipment
from tableside.rules.games.anomaly.equipment import compute_price, format_credits
from tableside.rules.games.anomaly.profile import Profile
from tableside.rules.games.anomaly.schema import Armor, Item, License, Rules, Weapon
from tableside.rules.games.anomaly.undeclared_items import BIN_USED_KEY, PURSE_USED_KEY
from tableside.rules.sheet.model import Problem, Sheet, Trait
from tableside.rules.text import MAX_NUMBER

MAX_RATING = 999


def join_sentences(*sentences: str) -> str:
    return " ".join(f"{sentence.rstrip('.')}." for sentence in sentences if sentence)


def format_deltas(deltas: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {amount:+}" for name, amount in deltas.items())


def _describe_item(item: Item) -> str:
    properties = [item.specialization, *item.tags, f"{item.kg:g} kg" if item.carried else "not carried"]
    if isinstance(item, Weapon):
        properties[:0] = [
            f"Damage {'STR+' if item.strength else ''}{item.damage}",
            f"{item.range} m" if item.range else "",
        ]
    elif isinstance(item, Armor):
        properties[:0] = [f"Toughness {item.toughness:+}", f"Dodge and Stealth {item.dodge:+}"]
    return join_sentences(", ".join(filter(None, properties)), format_deltas(item.deltas), item.note)


def _compute_required_licenses(rulebook: Rules, sheet: Sheet) -> dict[str, int]:
    """Map each license class to the quality of the best part owned."""
    required = dict.fromkeys(get_args(License), 1)
    for name, count in sheet.get_ratings_by_prefix("gear:").items():
        if count > 0 and (item := rulebook.items.get(name)):
            required[item.license] = max(required[item.license], *equipment.list_part_qualities(sheet, name))
    return required


def compute_license_qualities(rulebook: Rules, sheet: Sheet) -> dict[str, int]:
    """Map each license class to the higher of its purchased and its required quality."""
    required = _compute_required_licenses(rulebook, sheet)
    return {
        license_class: max(quality, sheet[f"license:{license_class}"]) for license_class, quality in required.items()
    }


def record_licenses(rulebook: Rules, before: Sheet, after: Sheet) -> Sheet:
    """Return `after` with the licenses that its gear requires. Removing gear refunds one only before locking."""
    required_before = _compute_required_licenses(rulebook, before)
    for license_class, required in _compute_required_licenses(rulebook, after).items():
        key = f"license:{license_class}"
        if after[key] != before[key]:
            continue
        quality = max(after[key], required)
        if after.is_locked:
            quality = max(quality, required_before[license_class])
        elif after[key] <= required_before[license_class]:
            quality = required
        if max(quality, after[key]) > 1:
            after = after.with_rating(key, quality if quality > 1 else 0)
    return after


def describe_license_charges(rulebook: Rules, before: Sheet, after: Sheet) -> Iterator[str]:
    qualities_before = compute_license_qualities(rulebook, before)
    for license_class, quality in compute_license_qualities(rulebook, after).items():
        old_price, new_price = (
            equipment.compute_license_price(rulebook.settings, license_quality)
            for license_quality in (qualities_before[license_class], quality)
        )
        if new_price != old_price:
            amount = format_credits(abs(new_price - old_price))
            yield f"{amount} for the quality {max(quality, qualities_before[license_class])} {license_class} license"


def validate_license_removal(rulebook: Rules, before: Sheet, after: Sheet) -> Iterator[Problem]:
    for license_class, required in _compute_required_licenses(rulebook, after).items():
        key = f"license:{license_class}"
        if required > 1 and after[key] < min(before[key], required):
            text = f"The gear needs the quality {required} {license_class} license. Lower its quality first."
            yield Problem(key, text, rule_id="required")


def _list_undeclared_traits(profile: Profile) -> Iterator[Trait]:
    for key, label, note in (
        ("bulk", "Bulk limit", "Carry Capacity at creation, in kg. Blank is what Strength and size give now."),
        (BIN_USED_KEY, "Bin kg used", "All that “bulk” has pulled so far. It never comes back."),
        (PURSE_USED_KEY, "Purse credits used", "All that “undeclared” has spent so far."),
    ):
        if profile.sheet.creation_method == "paper" or key in profile.sheet.choices:
            yield Trait(key, label, "Undeclared", kind="text", note=note, origin="text", is_creation_only=True)
    for item in profile.undeclared_items:
        yield Trait(
            item.key,
            f"Pulled {item.name}",
            "Undeclared",
            0,
            MAX_NUMBER,
            annotation=f"{equipment.format_kilograms(item.unit_grams)} kg each",
            note="More come with “bulk” or “undeclared”, and go with “ditch”.",
            is_creation_only=True,
        )


class EquipmentTraitFactory:
    def __init__(self, rulebook: Rules) -> None:
        self.rulebook, self.settings = rulebook, rulebook.settings

    @cached_property
    def _items_with_notes(self) -> list[tuple[Item, str]]:
        items = [*self.rulebook.weapons.values(), *self.rulebook.armor.values(), *self.rulebook.gear.values()]
        return [(item, _describe_item(item)) for item in items if item.name != equipment.FISTS.name]

    def list_traits(self, profile: Profile) -> Iterator[Trait]:
        sheet = profile.sheet
        for item, note in self._items_with_notes:
            name = item.name
            part_qualities = equipment.list_part_qualities(sheet, name) if name in profile.items else [1]
            price = format_credits(compute_price(item, profile.armor_cost_factor, max(part_qualities)))
            annotation = "1 credit" if price == "1" else f"{price} credits"
            yield Trait(
                f"gear:{name}", name, "Gear", 0, MAX_RATING, annotation=annotation, note=note, origin=item.origin
            )
        for key, label, table in (
            ("weapon", "Main weapon", self.rulebook.weapons),
            ("armor", "Worn armor", self.rulebook.armor),
        ):
            owned_names = ("", *(name for name in profile.items if name in table))
            yield Trait(key, label, "Gear", kind="choice", options=owned_names, note="In use as a fight begins.")
        note = "Kilograms that undeclared purchases must fit within. 0 is the Carry Capacity."
        annotation, result = (
            f"has {equipment.format_kilograms(profile.carried_grams)} kg",
            ("→", f"{profile.declared_load} kg"),
        )
        yield Trait(
            "load", "Declared load", "Gear", 0, 99_999, annotation=annotation, note=note, origin="text", result=result
        )
        if sheet.is_locked or sheet.creation_method == "paper" or sheet["credits"]:
            note = "The total of “money”: gained in play, less what is spent on anything but gear."
            yield Trait("credits", "Credits gained", "Gear", -MAX_NUMBER, MAX_NUMBER, note=note)
        yield from _list_undeclared_traits(profile)
        for item in profile.purchased_items.values():
            yield from self._list_quality_traits(sheet, item)
        for license_class, quality in compute_license_qualities(self.rulebook, sheet).items():
            price = format_credits(equipment.compute_license_price(self.settings, quality))
            annotation = f"owns {quality}, {price} credits" if quality > 1 else ""
            note = "Bought with the best part owned. Raise it to buy one ahead."
            yield Trait(
                f"license:{license_class}",
                f"License: {license_class}",
                "Quality",
                0,
                self.settings.best_quality,
                annotation=annotation,
                note=note,
                origin="house",
            )

    def _list_quality_traits(self, sheet: Sheet, item: Item) -> Iterator[Trait]:
        name, max_quality = item.name, self.settings.best_quality
        part_qualities = equipment.list_part_qualities(sheet, name)
        note = "Sets all three parts. Price × the best part squared; over 1 needs a license."
        yield Trait(f"quality:{name}", f"{name} quality", "Quality", 1, max_quality, note=note, origin="house")
        if max(part_qualities) == 1:
            return
        for part_number, part_name in zip(equipment.PART_NUMBERS, item.parts, strict=True):
            note = "An item's quality is that of its worst part."
            yield Trait(
                equipment.build_part_key(name, part_number),
                f"{name} {part_name}",
                "Quality",
                1,
                max_quality,
                note=note,
                origin="public",
            )
        note = f"One of the {sum(part_qualities) - len(part_qualities)} upgrades that its parts give."
        for upgrade in equipment.list_upgrades(item):
            label = f"{name} +1 {'Power Attack' if upgrade == 'power' else upgrade}"
            yield Trait(
                equipment.build_upgrade_key(name, upgrade),
                label,
                "Quality",
                0,
                max(part_qualities) - 1,
                note=note,
                origin="house",
            )
        yield Trait(f"notes:{name}", f"{name} notes", "Quality", kind="text", note="Upgrades that change no roll.")
