"""The traits that a player names: Crafts, further Backgrounds, artifacts and hearthstones."""

from collections.abc import Iterable

from tableside.rules.games.exalted.schema import Equipment, Rules
from tableside.rules.sheet.model import Sheet

CRAFT, ARTIFACT = "Craft", "Artifact"


def split_qualified_name(known_names: Iterable[str], text: str) -> tuple[str, str]:
    """Split "Melee/Swords" or "melee swords" into one of `known_names` and a qualifier, else return ("", text)."""
    for name in known_names:
        head, tail = text[: len(name)], text[len(name) :]
        if head.casefold() == name.casefold() and tail[:1] in "/:( " and tail.strip("/:() "):
            return name, tail.strip("/:() ")
    return "", text


def get_crafts(sheet: Sheet) -> dict[str, int]:
    """Return the rating of each named Craft, by its label: "Craft: Metalworking"."""
    return {f"{CRAFT}: {name}": dots for name, dots in sheet.get_ratings_by_prefix("craft:").items()}


def get_ability_ratings(sheet: Sheet) -> dict[str, int]:
    """Return the rating of each Ability. That of Craft is the highest of all Crafts."""
    ratings = sheet.get_ratings_by_prefix("ability:")
    if crafts := get_crafts(sheet):
        ratings[CRAFT] = max(ratings.get(CRAFT, 0), *crafts.values())
    return ratings


def get_trait_rating(sheet: Sheet, name: str) -> int:
    """Return the rating of an Ability, an Attribute or a Virtue."""
    if name == CRAFT:
        return get_ability_ratings(sheet).get(name, 0)
    return sheet[f"ability:{name}"] or sheet[f"attribute:{name}"] or sheet[f"virtue:{name}"]


def list_backgrounds(rulebook: Rules, sheet: Sheet) -> list[tuple[str, str, int]]:
    """Return the trait key, the Background's name and the dots of each purchase. A name can repeat."""
    backgrounds = [
        (
            f"background:{text}",
            text if text in rulebook.backgrounds else split_qualified_name(rulebook.backgrounds, text)[0],
            dots,
        )
        for text, dots in sheet.get_ratings_by_prefix("background:").items()
    ]
    artifacts = sheet.get_ratings_by_prefix("artifact:")
    return backgrounds + [(f"artifact:{name}", ARTIFACT, dots) for name, dots in artifacts.items()]


def list_background_dots(rulebook: Rules, sheet: Sheet, background: str) -> list[int]:
    return [dots for _, name, dots in list_backgrounds(rulebook, sheet) if name == background]


def sum_hearthstone_dots(sheet: Sheet) -> int:
    return sheet["hearthstone"] + sum(sheet.get_ratings_by_prefix("hearthstone:").values())


def list_equipment(rulebook: Rules, sheet: Sheet) -> list[Equipment]:
    armor = rulebook.armor.get(sheet.choices.get("armor", ""))
    weapons = [rulebook.weapons[name] for name in sheet.get_ratings_by_prefix("weapon:") if name in rulebook.weapons]
    return [*weapons, *filter(None, [armor])]


def list_named_items(rulebook: Rules, sheet: Sheet) -> list[Equipment]:
    """Return the artifacts and hearthstones with their motes. One named as attuned equipment is that equipment."""
    names = sheet.get_ratings_by_prefix("artifact:") | sheet.get_ratings_by_prefix("hearthstone:")
    equipment_names = {item.name.casefold() for item in list_equipment(rulebook, sheet) if item.attune} if names else ()
    return [
        Equipment(name=name, attune=max(0, sheet[f"motes:{name}"]), origin="table")
        for name in names
        if name.casefold() not in equipment_names
    ]


def list_attunable_items(rulebook: Rules, sheet: Sheet) -> list[Equipment]:
    return [*list_equipment(rulebook, sheet), *list_named_items(rulebook, sheet)]
