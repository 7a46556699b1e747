"""Spells in the builder: their traits, their prices and who can learn them."""

from collections.abc import Iterator
from functools import lru_cache

from tableside.rules.games.exalted.profile import find_caste, get_character_type
from tableside.rules.games.exalted.schema import CharacterType, Circle, Rules, Spell
from tableside.rules.sheet.model import TRAIT_CACHE_SIZE, Problem, Sheet, Trait

MAX_STARTING_RANK = 2


def _can_reach_circle(character_type: CharacterType, circle: Circle) -> bool:
    return circle.rank <= (character_type.sorcery if circle.art == "sorcery" else character_type.necromancy)


@lru_cache(TRAIT_CACHE_SIZE)
def _build_spell_trait(rulebook: Rules, spell: Spell) -> Trait:
    circle = rulebook.get_circle(spell)
    note = f"{spell.format_summary(circle)}. Needs {circle.charm}. {spell.note}".rstrip()
    return Trait(f"spell:{spell.name}", spell.name, "Spells", annotation=circle.name, note=note, origin=spell.origin)


def list_spell_traits(rulebook: Rules, sheet: Sheet, character_type: CharacterType) -> Iterator[Trait]:
    is_boss = sheet.creation_method == "quick" and character_type.exalted
    for name, spell in rulebook.spells.items():
        if is_boss or sheet[f"spell:{name}"] or _can_reach_circle(character_type, rulebook.get_circle(spell)):
            yield _build_spell_trait(rulebook, spell)


def validate_spells(rulebook: Rules, sheet: Sheet, character_type: CharacterType) -> Iterator[Problem]:
    for spell in sheet.list_owned_rows("spell:", rulebook.spells):
        key, circle = f"spell:{spell.name}", rulebook.get_circle(spell)
        if not _can_reach_circle(character_type, circle):
            yield Problem(key, f"No {character_type.name} can learn a {circle.name} Circle spell.", rule_id="type")
        elif circle.charm and not any(map(circle.is_opened_by, sheet.get_ratings_by_prefix("charm:"))):
            yield Problem(key, f"{spell.name} needs {circle.charm}.", rule_id="circle")
        if circle.rank > MAX_STARTING_RANK and sheet.creation_method == "built" and not sheet.is_locked:
            yield Problem(key, f"A {circle.name} Circle spell cannot be learned at creation.", rule_id="creation")


def compute_spell_experience(rulebook: Rules, sheet: Sheet, spell: Spell, is_discounted: bool) -> int:
    character_type, caste = get_character_type(rulebook, sheet), find_caste(rulebook, sheet)
    if not (prices := character_type.spell_xp):
        return character_type.charm_xp[is_discounted]
    price = prices[min(rulebook.get_circle(spell).rank, len(prices)) - 1]
    return max(0, price - (caste.spell_discount if caste else 0))
