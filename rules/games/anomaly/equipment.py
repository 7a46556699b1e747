"""Equipment prices, in tenths of a credit, and weights, in grams."""

import re
from math import ceil

from tableside.rules.games.anomaly.schema import Armor, Item, Settings, Weapon
from tableside.rules.sheet.model import Sheet

FISTS = Weapon(name="Fists", specialization="Unarmed", tags=("light",))
PART_NUMBERS = (1, 2, 3)


def convert_to_tenths(credits: float) -> int:
    """Round up, after discarding floating-point error."""
    return ceil(round(credits * 10, 6))


def convert_to_grams(kg: float) -> int:
    return round(kg * 1000)


def get_carried_grams(item: Item) -> int:
    return convert_to_grams(item.kg) * item.carried


def parse_decimal(text: str) -> float | None:
    """Parse a weight or a price, with optional thousands separators. Return None if `text` is invalid."""
    number_match = re.fullmatch(r"([0-9]{1,9}|[0-9]{1,3}(,[0-9]{3}){1,2})(\.[0-9]{0,3})?|\.[0-9]{1,3}", text)
    return float(text.replace(",", "")) if number_match else None


def format_credits(credit_tenths: int) -> str:
    return f"{credit_tenths / 10:,.1f}".removesuffix(".0")


def format_kilograms(weight_grams: int) -> str:
    return f"{weight_grams / 1000:,.3f}".rstrip("0").removesuffix(".")


def build_part_key(item_name: str, part_number: int) -> str:
    return f"part:{item_name}/{part_number}"


def build_upgrade_key(item_name: str, upgrade: str) -> str:
    return f"upgrade:{item_name}/{upgrade}"


def list_part_qualities(sheet: Sheet, item_name: str) -> list[int]:
    """Parts have their own ratings only once one exceeds quality 1; until then the item's quality applies."""
    return [
        max(1, sheet[build_part_key(item_name, part_number)] or sheet[f"quality:{item_name}"])
        for part_number in PART_NUMBERS
    ]


def list_upgrades(item: Item) -> tuple[str, ...]:
    """Return the upgrades of `item` that modify a roll."""
    if isinstance(item, Weapon):
        return ("Damage", *([] if item.range else ["Parry"]), *([] if "light" in item.tags else ["power"]))
    return ("Toughness",) if isinstance(item, Armor) else ()


def compute_price(item: Item, armor_cost_factor: float, best_part_quality: int = 1) -> int:
    return convert_to_tenths(
        item.credits * best_part_quality**2 * (armor_cost_factor if isinstance(item, Armor) else 1)
    )


def compute_license_price(settings: Settings, quality: int) -> int:
    return 10 * settings.license_credits * quality * (quality - 1)
