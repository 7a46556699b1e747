"""Undeclared equipment as stored on the sheet, so that a character file includes it."""

from msgspec import Struct

from tableside.rules.games.anomaly import equipment
from tableside.rules.games.anomaly.schema import Rules
from tableside.rules.sheet.model import Sheet

BIN_USED_KEY, PURSE_USED_KEY = "bin used", "purse used"
"""The keys of the sheet choices that store the kilograms taken from the bin, and the credits from the purse."""

_LISTED_KEY_PREFIX, _CUSTOM_KEY_PREFIX = "pulled:", "sundry:"


class UndeclaredItem(Struct, frozen=True):
    name: str
    count: int
    unit_grams: int
    is_listed: bool
    """Whether it is a rulebook item. Any other item stores its weight in its key."""

    @property
    def key(self) -> str:
        if self.is_listed:
            return _LISTED_KEY_PREFIX + self.name
        return f"{_CUSTOM_KEY_PREFIX}{self.name}/{equipment.format_kilograms(self.unit_grams)}"

    @property
    def total_grams(self) -> int:
        return self.unit_grams * self.count

    @property
    def label(self) -> str:
        return f"{self.name} ×{self.count}" if self.count > 1 else self.name


def list_undeclared_items(rulebook: Rules, sheet: Sheet) -> list[UndeclaredItem]:
    """Skip malformed keys, which sheet validation then reports as unknown."""
    items = []
    for key, count in sheet.ratings.items():
        if key.startswith(_LISTED_KEY_PREFIX) and (row := rulebook.items.get(key.removeprefix(_LISTED_KEY_PREFIX))):
            items.append(UndeclaredItem(row.name, count, equipment.get_carried_grams(row), True))
        elif key.startswith(_CUSTOM_KEY_PREFIX):
            name, _, weight_text = key.removeprefix(_CUSTOM_KEY_PREFIX).rpartition("/")
            item = UndeclaredItem(
                name, count, equipment.convert_to_grams(equipment.parse_decimal(weight_text) or 0), False
            )
            items += [item] if item.key == key else []
    return [item for item in items if item.count > 0]


def get_used_amount(sheet: Sheet, key: str) -> float:
    return equipment.parse_decimal(sheet.choices.get(key, "")) or 0
