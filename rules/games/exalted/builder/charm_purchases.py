"""Charms in the builder: who can learn them, what they need and what they cost."""

from collections.abc import Iterator
from typing import get_args

from tableside.rules.games.exalted import combos, holdings
from tableside.rules.games.exalted.profile import find_caste, get_combos
from tableside.rules.games.exalted.schema import CharacterType, Charm, Rules, StyleTier
from tableside.rules.sheet.model import Problem, Sheet

FOREIGN_EXPERIENCE_FACTOR = 2
MAX_STARTING_SIDEREAL_TIER_CHARMS = 3

_TIERS: tuple[StyleTier, ...] = get_args(StyleTier)


def learns_foreign_charms(rulebook: Rules, sheet: Sheet) -> bool:
    return (caste := find_caste(rulebook, sheet)) is not None and caste.foreign_charms


def _get_tier(rulebook: Rules, charm: Charm) -> StyleTier:
    return style.tier if charm.style and (style := rulebook.styles.get(charm.style)) else "Terrestrial"


def _exceeds_tier(rulebook: Rules, character_type: CharacterType, charm: Charm) -> bool:
    return bool(charm.style) and _TIERS.index(_get_tier(rulebook, charm)) > _TIERS.index(character_type.style_tier)


def can_learn(rulebook: Rules, character_type: CharacterType, charm: Charm, allows_foreign: bool) -> bool:
    """Return whether some character of `character_type` can ever learn `charm`."""
    if not character_type.exalted or (character_type.is_foreign(charm) and not allows_foreign):
        return False
    if not _exceeds_tier(rulebook, character_type, charm):
        return True
    if _get_tier(rulebook, charm) == "Sidereal":
        return any(character_type.sidereal_style_xp)
    return any(row.initiation for row in rulebook.charms.values())


def is_immaculate(rulebook: Rules, character_type: CharacterType, charm: Charm) -> bool:
    style = rulebook.styles.get(charm.style)
    return style is not None and style.immaculate and any(character_type.immaculate_xp)


def get_bonus_prices(rulebook: Rules, character_type: CharacterType, charm: Charm) -> tuple[int, int]:
    if _get_tier(rulebook, charm) == "Sidereal" and any(character_type.sidereal_style_bonus):
        return character_type.sidereal_style_bonus
    is_monastic = is_immaculate(rulebook, character_type, charm)
    return character_type.immaculate_bonus if is_monastic else character_type.charm_bonus


def get_experience_prices(rulebook: Rules, character_type: CharacterType, charm: Charm) -> tuple[int, int]:
    prices = character_type.immaculate_xp if is_immaculate(rulebook, character_type, charm) else character_type.charm_xp
    if _get_tier(rulebook, charm) == "Sidereal" and any(character_type.sidereal_style_xp):
        return character_type.sidereal_style_xp
    factor = FOREIGN_EXPERIENCE_FACTOR if character_type.is_foreign(charm) else 1
    return prices[0] * factor, prices[1] * factor


def get_selected_options(rulebook: Rules, sheet: Sheet, charm: Charm) -> dict[str, str]:
    """Return the option of each purchase of `charm` by its choice key. The default is the first that is legal."""
    selected: dict[str, str] = {}
    parent_options = [
        option
        for parent in _list_option_parents(rulebook, charm)
        for option in _read_options(sheet, parent).values()
        if option in charm.options
    ]
    for key, stored in _read_options(sheet, charm).items():
        unused = (option for option in (*parent_options, *charm.options) if option not in selected.values())
        selected[key] = stored if stored in charm.options else next(unused)
    return selected


def _read_options(sheet: Sheet, charm: Charm) -> dict[str, str]:
    keys = [
        f"option:{charm.name} {index + 1}" for index in range(min(sheet[f"charm:{charm.name}"], len(charm.options)))
    ]
    return {key: sheet.choices.get(key, "") for key in keys}


def _list_option_parents(rulebook: Rules, charm: Charm) -> list[Charm]:
    """Return the prerequisites that must be bought with the same option as `charm`."""
    parents = [rulebook.charms[name] for name in charm.requires if name in rulebook.charms]
    return [parent for parent in parents if charm.options and parent.options == charm.options]


def _validate_options(rulebook: Rules, sheet: Sheet, charm: Charm) -> Iterator[Problem]:
    key, options = f"charm:{charm.name}", list(get_selected_options(rulebook, sheet, charm).values())
    if excess := len(options) - len(set(options)):
        yield Problem(key, f"Each purchase of {charm.name} needs another option.", "unfinished", "option", excess)
    for parent in _list_option_parents(rulebook, charm):
        known = set(get_selected_options(rulebook, sheet, parent).values())
        if known and (missing := sorted(set(options) - known)):
            message = f"{charm.name} for {missing[0]} needs {parent.name} for the same."
            yield Problem(key, message, rule_id="same_option", excess=len(missing))


def _validate_minimums(sheet: Sheet, character_type: CharacterType, charm: Charm) -> Iterator[Problem]:
    key, trait = f"charm:{charm.name}", character_type.get_charm_trait(charm)
    minimums = [("ability", trait, charm.minimum, ""), ("essence", "Essence", charm.essence, "")]
    minimums += [(f"minimum {name}", name, minimum, "") for name, minimum in charm.also_needs.items()]
    if charm.repeatable and not charm.options and (purchase_count := sheet[key]) > 1:
        repeated = ("ability", charm.repeat_trait or trait, purchase_count, f", taken {purchase_count} times,")
        if charm.repeat_trait:
            minimums.append(("repeat", *repeated[1:]))
        elif purchase_count > charm.minimum:
            minimums[0] = repeated
    for rule_id, name, minimum, count_text in minimums:
        rating = sheet["essence"] if name == "Essence" else holdings.get_trait_rating(sheet, name)
        if rating < minimum:
            message = f"{charm.name}{count_text} needs {name} {minimum}."
            yield Problem(key, message, rule_id=rule_id, excess=minimum - rating)


def _validate_styles(rulebook: Rules, sheet: Sheet, character_type: CharacterType) -> Iterator[Problem]:
    owned = sheet.list_owned_rows("charm:", rulebook.charms)
    sidereal_tier = [charm for charm in owned if _get_tier(rulebook, charm) == "Sidereal"]
    if sheet.creation_method == "built" and not sheet.is_locked:
        limit = MAX_STARTING_SIDEREAL_TIER_CHARMS if character_type.style_tier == "Sidereal" else 0
        if (excess := len(sidereal_tier) - limit) > 0:
            message = (
                f"A {character_type.name} starts with {f'at most {limit}' if limit else 'no'} Sidereal-tier Charms."
            )
            yield Problem("styles", message, rule_id="sidereal_tier", excess=excess)
    celestial = [
        charm for charm in owned if charm not in sidereal_tier and _exceeds_tier(rulebook, character_type, charm)
    ]
    if celestial and not any(charm.initiation for charm in owned):
        for charm in celestial:
            message = f"A {character_type.name} needs an initiation Charm for the {charm.style} style."
            yield Problem(f"charm:{charm.name}", message, rule_id="initiation")
    if len(begun := {charm.style for charm in celestial}) > 1:
        unfinished = {row.style for row in rulebook.charms.values() if row.style in begun and row not in owned}
        if len(unfinished) > 1:
            message = f"A {character_type.name} can have only one unfinished Celestial style."
            yield Problem("styles", message, rule_id="unfinished_style", excess=len(unfinished) - 1)


def validate_charms(rulebook: Rules, sheet: Sheet, character_type: CharacterType) -> Iterator[Problem]:
    allows_foreign = learns_foreign_charms(rulebook, sheet)
    for charm in sheet.list_owned_rows("charm:", rulebook.charms):
        key = f"charm:{charm.name}"
        if not can_learn(rulebook, character_type, charm, allows_foreign):
            yield Problem(key, f"The type {character_type.name} cannot learn {charm.name}.", rule_id="type")
        elif character_type.is_foreign(charm) and sheet.creation_method == "built" and not sheet.is_locked:
            yield Problem(key, f"{charm.name} is another type's Charm, so it takes experience.", rule_id="type")
        yield from _validate_minimums(sheet, character_type, charm)
        if charm.options:
            yield from _validate_options(rulebook, sheet, charm)
    yield from _validate_styles(rulebook, sheet, character_type)


def validate_combos(rulebook: Rules, sheet: Sheet, character_type: CharacterType) -> Iterator[Problem]:
    for combo, names in get_combos(rulebook, sheet).items():
        key, charms = f"combo:{combo}", [rulebook.charms[name] for name in names]
        if len(names) < 2:
            yield Problem(key, f"{combo} needs two Charms or more.", "unfinished")
        for charm in charms:
            if not (sheet[f"charm:{charm.name}"] and combos.can_join_combo(charm)):
                message = f"{combo} can hold {charm.name} only if it is known, and instant."
                message = f"{charm.name} is never in a Combo." if charm.combo == "never" else message
                yield Problem(f"part:{combo}/{charm.name}", message)
        for rule_id, predicate, excess in combos.list_combo_conflicts(charms, learns_foreign_charms(rulebook, sheet)):
            yield Problem(key, f"{combo} {predicate}.", rule_id=rule_id, excess=excess)
