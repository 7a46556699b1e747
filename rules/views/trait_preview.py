"""What a trait needs, and what buying it would change."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tableside.rules.content.prerequisites import index_prerequisites
from tableside.rules.serialization import replace
from tableside.rules.sheet.model import DerivedStat, Purchase, Sheet, Trait, TraitKey
from tableside.rules.sheet.purchases import PurchaseQuote
from tableside.rules.views.sheet_view import SheetView


class StatChange(NamedTuple):
    label: str
    before: str
    after: str


def compute_next_value(sheet: Sheet, trait: Trait, direction: int) -> int | str | None:
    """Return the value of `trait` one step in `direction` (1 or -1), or None if there is none."""
    if trait.kind == "choice" and trait.options:
        current_value = sheet.choices.get(trait.key, "")
        index = trait.options.index(current_value) + direction if current_value in trait.options else 0
        option = trait.options[index % len(trait.options)]
        return None if option == current_value else option
    if trait.kind != "rating":
        return None
    rating = sheet[trait.key]
    if direction > 0:
        next_rating = rating + trait.step
        return max(trait.minimum, next_rating if rating >= trait.maximum else min(trait.maximum, next_rating))
    return max(trait.minimum, rating - trait.step) if rating > trait.minimum else None


def is_power_locked(sheet_view: SheetView, key: str) -> bool:
    """Return whether the unowned power `key` has an unmet requirement. Its price does not count."""
    sheet, view = sheet_view.sheet, sheet_view.view
    if sheet.creation_method == "quick":
        return False
    if sheet_view.is_in_play and sheet_view.traits[key].is_creation_only:
        return True
    if not all(is_met for _, is_met in list_prerequisites(sheet_view, key)):
        return True
    if sheet.is_locked:  # some requirements apply only to what is bought in play
        sheet = replace(sheet, ledger=(*sheet.ledger, Purchase(key, 1, 0)))
    return any(problem.severity == "illegal" for problem in view.list_power_problems(sheet.with_rating(key, 1), key))


def list_prerequisites(sheet_view: SheetView, key: str) -> list[tuple[str, bool]]:
    """Return each entry of the power's `requires`, and whether the sheet meets it."""
    if not (entries := getattr(sheet_view.placement.power_rows[key], "requires", ())):
        return []
    index = index_prerequisites(sheet_view.view.rulebook)
    unmet = {entry for _, entry, _, _ in index.find_unmet(sheet_view.sheet.ratings | {key: 1}, key)}
    return [(entry, entry not in unmet) for entry in entries]


def format_gear_numbers(sheet_view: SheetView, name: str) -> str:
    """Return the numbers of the item `name`, or "" if the layout has no format for it."""
    for table_name, format_row in sheet_view.layout.gear_formats.items():
        if name in (rows := getattr(sheet_view.view.rulebook, table_name)):
            return format_row(rows[name])
    return ""


def list_stat_changes(sheet_view: SheetView, trait: Trait, quote: PurchaseQuote) -> list[StatChange]:
    """Return the derived stats that `quote` changes. An item that must be equipped is compared as if it were."""
    view, after, name = sheet_view.view, quote.validation, TraitKey.parse(trait.key).name
    if trait.kind == "rating" and format_gear_numbers(sheet_view, name):
        slots = (other for other in after.traits.values() if name in other.options)
        if (slot := next(slots, None)) and after.sheet.choices.get(slot.key) != name:
            after = view.quote_purchase(after, slot, name).validation
    return list(_compare_stats(sheet_view.stats, view.list_derived_stats(after)))


def _compare_stats(before: Sequence[DerivedStat], after: Sequence[DerivedStat]) -> Iterator[StatChange]:
    """A stat that is named after the item in hand is compared with the one that it replaces."""
    texts, labels = {stat.label: stat.text for stat in before}, {stat.label for stat in after}
    replaced_texts = (stat.text for stat in before if stat.label not in labels)
    for stat in after:
        previous_text = texts[stat.label] if stat.label in texts else next(replaced_texts, "none")
        if previous_text != stat.text and not stat.is_abbreviation:
            yield StatChange(stat.full_label, previous_text, stat.text)
