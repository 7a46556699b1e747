"""Advice for an item that a command names but that is not on the sheet, where the rules read it."""

from collections.abc import Iterator

from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.entities import BELONGINGS, Belongings, Character
from tableside.rules.sheet.model import Trait
from tableside.rules.sheet.purchases import quote_purchase
from tableside.rules.sheet.validation import ValidationResult, validate_sheet
from tableside.rules.text import normalize_name

EQUIPMENT_FIELDS = ("with", "weapon", "item")
"""The keys of the form fields that select a piece of the actor's equipment."""
_EQUIPMENT_SECTIONS = ("Gear", "Weapons", "Equipment", "Quick NPC")


def _quote_argument(word: str) -> str:
    return f'"{word}"' if " " in word else word


def _is_on_sheet(validation: ValidationResult, item: str) -> bool:
    sheet = validation.sheet
    names = [*sheet.choices.values(), *(key.partition(":")[2] for key in sheet.ratings)]
    return normalize_name(item) in map(normalize_name, names)


def _find_edits(validation: ValidationResult, item: str) -> Iterator[tuple[Trait, int | str]]:
    """Yield each sheet edit that adds `item`; nothing if the sheet already has it."""
    if _is_on_sheet(validation, item):
        return
    name = normalize_name(item)
    for trait in validation.traits.values():
        if trait.section not in _EQUIPMENT_SECTIONS:
            continue
        if trait.kind == "choice":
            yield from ((trait, option) for option in trait.options if normalize_name(option) == name)
        elif ":" in trait.key and normalize_name(trait.label) == name:
            yield trait, 1


def suggest_equipping(campaign: AnyCampaignState, character: Character, item: str) -> str:
    """Return advice with the `buy` line that makes `item` usable and its price, or "" if there is none."""
    validation = validate_sheet(campaign.builder, campaign.get_sheet(character))
    edits = [
        (quote_purchase(campaign.builder, validation, trait, value), trait, value)
        for trait, value in _find_edits(validation, item)
    ]
    if not edits:
        return ""
    # Prefer a legal edit, then an empty slot.
    best, trait, value = min(
        edits, key=lambda edit: (bool(edit[0].objections), edit[1].key in validation.sheet.choices)
    )
    line = " ".join(map(_quote_argument, ("buy", character.name, trait.label, str(value))))
    price = f" for {best.price_text}" if best.price_text else ""
    return f"To use it, put it on the sheet{price}: {line}"


def explain_unusable_item(campaign: AnyCampaignState, character: Character, item: str) -> str:
    """Return the cause and remedy for an inventory or catalogue `item`, or "" for any other text."""
    inventory = (campaign.get_entity(BELONGINGS, character.id) or Belongings()).items
    carried = [name for name in inventory if normalize_name(name) == normalize_name(item)] or [
        name for name in inventory if normalize_name(name).startswith(normalize_name(item))
    ]
    if len(carried) != 1:
        remedy = suggest_equipping(campaign, character, item)
        return remedy and f"{item} is not on {character.name}'s sheet. {remedy}"
    if _is_on_sheet(validate_sheet(campaign.builder, campaign.get_sheet(character)), carried[0]):
        return ""
    remedy = suggest_equipping(campaign, character, carried[0])
    if not remedy and campaign.get_sheet(character).creation_method == "quick":
        remedy = "A quick NPC fights with the numbers on its sheet; change those with “set”."
    remedy = remedy or "Only equipment from the rules' tables can be used; see the Rules screen."
    return f"{carried[0]} is only in {character.name}'s inventory, which no rule reads. {remedy}"
