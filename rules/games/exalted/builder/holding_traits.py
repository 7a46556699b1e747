"""The builder's traits for Crafts, further Backgrounds, artifacts, hearthstones and adjusted health levels."""

from collections.abc import Iterator

from tableside.rules.games.exalted import holdings
from tableside.rules.games.exalted.profile import LEVEL_ADJUSTMENT_KEYS, MAX_DOTS, MAX_LEVEL_COUNT, MOTE_POOLS
from tableside.rules.games.exalted.schema import CharacterType, Equipment, Rules
from tableside.rules.sheet.model import Sheet, Trait

MAX_COMMITTED_MOTES = 99


def list_craft_traits(sheet: Sheet, max_rating: int, annotation: str) -> Iterator[Trait]:
    for name in sorted(sheet.get_ratings_by_prefix("craft:")):
        yield Trait(f"craft:{name}", f"{holdings.CRAFT}: {name}", "Abilities", 0, max_rating, annotation=annotation)
    note = "Name it, like Metalworking. Each Craft is bought as an Ability; Charms count the highest."
    yield Trait("craft:", "New Craft", "Abilities", kind="new", note=note)


def list_further_backgrounds(rulebook: Rules, sheet: Sheet) -> Iterator[Trait]:
    for text in sorted(sheet.get_ratings_by_prefix("background:")):
        name, detail = holdings.split_qualified_name(rulebook.backgrounds, text)
        if name and text not in rulebook.backgrounds:
            yield Trait(f"background:{text}", f"{name} ({detail})", "Backgrounds", 0, MAX_DOTS)
    note = "To take one again, type the Background, then what it is: Allies The Guild."
    yield Trait("background:", "New Background", "Backgrounds", kind="new", note=note)


def build_attunement_trait(item: Equipment, section: str) -> Trait:
    options, note = (*reversed(MOTE_POOLS), ""), f"The pool that its {item.attune} motes are committed from."
    return Trait(f"attune:{item.name}", f"Attune {item.name}", section, kind="choice", options=options, note=note)


def list_artifact_traits(rulebook: Rules, sheet: Sheet, character_type: CharacterType) -> Iterator[Trait]:
    items = {item.name: item for item in holdings.list_named_items(rulebook, sheet)}
    for category, note in (
        ("artifact", "Its dots are bought as a Background."),
        ("hearthstone", "Each dot brings back 2 motes an hour."),
    ):
        for name in sorted(sheet.get_ratings_by_prefix(f"{category}:")):
            yield Trait(f"{category}:{name}", f"{category.capitalize()}: {name}", "Artifacts", 0, MAX_DOTS, note=note)
            if (item := items.pop(name, None)) and (character_type.exalted or item.attune):
                label, motes_note = f"{name} motes", "The motes committed to it while it is attuned."
                yield Trait(f"motes:{name}", label, "Artifacts", 0, MAX_COMMITTED_MOTES, note=motes_note)
                if item.attune:
                    yield build_attunement_trait(item, "Artifacts")
        yield Trait(f"{category}:", f"New {category}", "Artifacts", kind="new", note=f"Name it. {note}")


def list_health_traits(rulebook: Rules, sheet: Sheet, character_type: CharacterType) -> Iterator[Trait]:
    note = "Health levels added or removed by something other than a Charm."
    for penalty, key in LEVEL_ADJUSTMENT_KEYS.items():
        if sheet[key] or (sheet.creation_method == "paper" and not sheet.is_locked):
            limit = MAX_LEVEL_COUNT
            yield Trait(key, f"Further -{-penalty} levels", "Health", -limit, limit, note=note, is_creation_only=True)
