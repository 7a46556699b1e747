"""Summarize a sheet for cards, stat blocks and printing, listing each final value exactly once."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tableside.rules.content.rulebook import Rulebook
from tableside.rules.engine.game_interface import Meter
from tableside.rules.serialization import replace
from tableside.rules.sheet.model import DerivedStat, Trait, TraitKey
from tableside.rules.sheet.validation import ValidationResult
from tableside.rules.views.power_tree import build_tree
from tableside.rules.views.sheet_layout import SheetLayout, place_traits


class SummaryItem(NamedTuple):
    trait: Trait
    stored_value: int | str
    """The rating or choice in the sheet; falsy if the character lacks the trait."""
    group: str = ""
    """The title of its group, within its section."""

    @property
    def label(self) -> str:
        return self.trait.final_stat.label if self.trait.final_stat else self.trait.label

    @property
    def value(self) -> int | str:
        return self.trait.final_stat.text if self.trait.final_stat else self.stored_value

    @property
    def is_checked(self) -> bool:
        """Whether the trait is an owned item with no number to display."""
        return not self.trait.final_stat and self.stored_value == 1 == self.trait.maximum


def _is_meter_maximum(stat: DerivedStat, meters: Sequence[Meter]) -> bool:
    return any(
        (stat.meter_key == meter.key or stat.label == meter.label) and stat.text == str(meter.maximum)
        for meter in meters
    )


def list_distinct_stats(stats: Iterable[DerivedStat], meters: Sequence[Meter]) -> list[DerivedStat]:
    """Return `stats` without those that repeat one of `meters` or abbreviate other stats."""
    return [stat for stat in stats if not (stat.is_abbreviation or _is_meter_maximum(stat, meters))]


def _list_items(
    validation: ValidationResult, keys: Iterable[str], meters: Sequence[Meter], stats: Iterable[DerivedStat]
) -> dict[str, SummaryItem]:
    """Return the traits `keys`, omitting the values that `meters` and `stats` already display."""
    sheet = validation.sheet
    text_by_label = {stat.full_label: stat.text for stat in stats}
    items: dict[str, SummaryItem] = {}
    for key in keys:
        trait = validation.traits[key]
        stored_value = (sheet[key] or int(trait.is_granted)) if trait.kind == "rating" else sheet.choices.get(key, "")
        item = SummaryItem(trait, stored_value)
        stat = trait.final_stat or DerivedStat(trait.label, str(stored_value), meter_key=key)
        is_listed = item.label in text_by_label if trait.final_stat else text_by_label.get(item.label) == stat.text
        if trait.kind == "new" or (not item.is_checked and (is_listed or _is_meter_maximum(stat, meters))):
            continue
        if trait.final_stat and stored_value:
            text_by_label[item.label] = stat.text
        items[key] = item
    # A paper sheet has two traits for one stat; omit the unset one if the other is set.
    return {
        key: item
        for key, item in items.items()
        if item.stored_value or not item.trait.final_stat or item.label not in text_by_label
    }


def group_by_layout(
    layout: SheetLayout,
    rulebook: Rulebook,
    validation: ValidationResult,
    meters: Sequence[Meter],
    stats: Sequence[DerivedStat],
    includes_stats: bool = False,
) -> dict[str, list[SummaryItem]]:
    """Group the traits under the titles of the layout's boxes and trees, without the values in `meters`.

    The values in `stats` are placed in their boxes if `includes_stats`, and are otherwise omitted, as are the
    layout's `creation_keys`.
    """
    sheet = validation.sheet
    placement = place_traits(layout, rulebook, sheet, validation.traits)
    keys = [
        key
        for key, trait in validation.traits.items()
        if (key in sheet.ratings or trait.is_granted or key not in placement.power_rows)
        and (includes_stats or key not in layout.creation_keys)
    ]
    items = _list_items(validation, keys, meters, stats)
    for stat in list_distinct_stats(stats, meters) if includes_stats else ():
        items[f"stat:{stat.label}"] = SummaryItem(
            Trait("", stat.label, "", final_stat=replace(stat, label=stat.full_label)), 1
        )
    selectors = {key for keys in placement.group_keys.values() for key in keys if key.startswith("stat:")}
    other_stats = [key for key in items if key.startswith("stat:") and key not in selectors]
    sections: dict[str, list[SummaryItem]] = {}

    def move_item(key: str, title: str, group: str) -> None:
        if item := items.pop(key, None):
            sections.setdefault(title, []).append(item._replace(group=group))

    for index, tab in enumerate(placement.tabs):
        if any(key in items for key in placement.tree_keys.get(index, ())):
            for group_name, nodes in build_tree(rulebook, placement, index).items():
                for node in nodes:
                    is_declared = tab.tree and TraitKey.parse(node.power_key).category in tab.tree.categories
                    title = tab.title if is_declared else validation.traits[node.key].section
                    move_item(node.key, title, "" if group_name == title else group_name)
        for box in tab.boxes:
            for group in box.groups:
                for selector in placement.group_keys[group]:
                    for key in other_stats if selector == "stat:*" else [selector]:
                        if placement.tab_indexes.get(key, index) == index:
                            move_item(key, box.title, group.title)
            for key in placement.companion_keys.values() if box.companion else ():
                if key in items and placement.tab_indexes[key] == index:
                    item = items[key]
                    items[key] = item._replace(trait=replace(item.trait, label=TraitKey.parse(key).name))
                    move_item(key, item.trait.section, "")
    return sections
