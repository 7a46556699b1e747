"""Sheet costs: free dots and bonus points at creation, and experience afterwards."""

from collections.abc import Collection, Iterable
from itertools import permutations

from tableside.rules.games.exalted import holdings
from tableside.rules.games.exalted.builder import charm_purchases, spells
from tableside.rules.games.exalted.profile import (
    VIRTUES,
    find_caste,
    get_character_type,
    get_specialties,
    sum_highest_virtues,
)
from tableside.rules.games.exalted.schema import ATTRIBUTE_GROUPS, Caste, Rules
from tableside.rules.modifiers import Modifier, ModifierTotal
from tableside.rules.sheet.model import Budget, Sheet

RANKINGS = tuple(", ".join(order) for order in permutations(ATTRIBUTE_GROUPS))
MAX_FREE_RATING = 3
_UNIT_NAMES = {
    "Abilities": "Ability dot",
    "Backgrounds": "Background dot",
    "Virtues": "Virtue dot",
    "Charms": "Charm pick",
}
BONUS_POINTS = "Bonus points"

_ABILITY_BONUS_COSTS = (2, 1)
_BACKGROUND_BONUS_COST, _HIGH_BACKGROUND_BONUS_COST = 1, 2


def list_caste_traits(caste: Caste | None) -> tuple[str, ...]:
    return (*caste.abilities, *ATTRIBUTE_GROUPS.get(caste.attribute_group, ())) if caste else ()


def list_discounted_abilities(rulebook: Rules, sheet: Sheet) -> Collection[str]:
    """Return the caste and favoured Abilities, and any caste Attributes."""
    return {*sheet.get_ratings_by_prefix("favoured:"), *list_caste_traits(find_caste(rulebook, sheet))}


def get_attribute_dots(rulebook: Rules, sheet: Sheet) -> tuple[int, int, int]:
    caste = find_caste(rulebook, sheet)
    return (caste and caste.attributes) or get_character_type(rulebook, sheet).attributes


def get_attribute_group_dots(rulebook: Rules, sheet: Sheet) -> dict[str, int]:
    ranks = sheet.choices.get("ranks", "")
    order = (ranks if ranks in RANKINGS else RANKINGS[0]).split(", ")
    return dict(zip(order, get_attribute_dots(rulebook, sheet), strict=True))


def _split_dots(ratings: Iterable[int], start: int = 0) -> tuple[int, int]:
    """Return the number of dots that free dots can cover, and the number above `MAX_FREE_RATING`."""
    eligible_dots = excess_dots = 0
    for rating in ratings:
        eligible_dots += max(0, min(rating, MAX_FREE_RATING) - start)
        excess_dots += max(0, rating - MAX_FREE_RATING)
    return eligible_dots, excess_dots


def _allocate_free_picks(
    picks: Iterable[tuple[tuple[int, int], bool, int]], free_count: int, reserved: int
) -> tuple[int, int]:
    """Return the free picks used and the bonus points spent. The dearest go first; `reserved` ones need a discount.

    Each of `picks` is its pair of prices, whether it is discounted, and its count.
    """
    used = points = 0
    unreserved_count = max(0, free_count - reserved)
    for prices, is_discounted, count in sorted(picks, key=lambda pick: (-pick[0][pick[1]], pick[1])):
        covered_count = min(count, free_count - used, count if is_discounted else unreserved_count)
        unreserved_count -= 0 if is_discounted else covered_count
        used, points = used + covered_count, points + (count - covered_count) * prices[is_discounted]
    return used, points


def compute_budgets(rulebook: Rules, sheet: Sheet) -> tuple[list[Budget], ModifierTotal]:
    """Return the creation budgets, and the bonus points spent by category."""
    character_type, settings, discounted_abilities = (
        get_character_type(rulebook, sheet),
        rulebook.settings,
        list_discounted_abilities(rulebook, sheet),
    )
    caste = find_caste(rulebook, sheet)
    budgets: list[Budget] = []
    bonus: dict[str, int] = {}

    def add_budget(name: str, used: int, free_count: int, points: int) -> None:
        bonus[name] = points
        if free_count:
            budgets.append(Budget(name, used, free_count, unit_name=_UNIT_NAMES.get(name, f"{name} dot")))

    def add_flat_rate_budget(name: str, dots: int, free_count: int, price: int, extra_cost: int = 0) -> None:
        add_budget(name, min(dots, free_count), free_count, max(0, dots - free_count) * price + extra_cost)

    for group, free_count in get_attribute_group_dots(rulebook, sheet).items():
        dots = sum([max(0, sheet[f"attribute:{name}"] - 1) for name in ATTRIBUTE_GROUPS[group]])
        price = settings.bonus_caste_attribute if caste and caste.attribute_group == group else settings.bonus_attribute
        add_flat_rate_budget(group, dots, free_count, price)

    if (favored_count := len(sheet.get_ratings_by_prefix("favoured:"))) or character_type.favoured:
        budgets.append(
            Budget("Favoured", favored_count, character_type.favoured, is_limit=character_type.favoured_leads)
        )
    abilities = [*sheet.get_ratings_by_prefix("ability:").items()]
    abilities += [(holdings.CRAFT, dots) for dots in holdings.get_crafts(sheet).values()]
    full_price_count, full_price_excess = _split_dots(
        [dots for name, dots in abilities if name not in discounted_abilities]
    )
    discounted_count, discounted_excess = _split_dots(
        [dots for name, dots in abilities if name in discounted_abilities]
    )
    used, points = _allocate_free_picks(
        [(_ABILITY_BONUS_COSTS, False, full_price_count), (_ABILITY_BONUS_COSTS, True, discounted_count)],
        character_type.abilities,
        character_type.abilities_reserved,
    )
    points += full_price_excess * _ABILITY_BONUS_COSTS[0] + discounted_excess * _ABILITY_BONUS_COSTS[1]
    add_budget("Abilities", used, character_type.abilities, points)

    specialty_dots = {name: sum(specialties.values()) for name, specialties in get_specialties(rulebook, sheet).items()}
    discounted_dots = sum([dots for name, dots in specialty_dots.items() if name in discounted_abilities])
    bonus["specialties"] = sum(specialty_dots.values()) - discounted_dots // 2

    eligible_dots, excess_dots = _split_dots([dots for _, _, dots in holdings.list_backgrounds(rulebook, sheet)])
    add_flat_rate_budget(
        "Backgrounds",
        eligible_dots,
        (sheet["renegade"] and character_type.renegade_backgrounds) or character_type.backgrounds,
        _BACKGROUND_BONUS_COST,
        excess_dots * _HIGH_BACKGROUND_BONUS_COST,
    )
    eligible_dots, excess_dots = _split_dots([sheet[f"virtue:{name}"] for name in VIRTUES], start=1)
    add_flat_rate_budget(
        "Virtues", eligible_dots, character_type.virtues, settings.bonus_virtue, excess_dots * settings.bonus_virtue
    )

    charms = [
        row for row in sheet.list_owned_rows("charm:", rulebook.charms) if row.name not in character_type.free_charms
    ]
    picks = [
        (
            charm_purchases.get_bonus_prices(rulebook, character_type, charm),
            character_type.get_charm_trait(charm) in discounted_abilities,
            sheet[f"charm:{charm.name}"],
        )
        for charm in charms
    ]
    spell_count = len(sheet.list_owned_rows("spell:", rulebook.spells))
    picks.append((character_type.charm_bonus, character_type.spell_trait in discounted_abilities, spell_count))
    is_monk = any(charm_purchases.is_immaculate(rulebook, character_type, charm) for charm in charms)
    pick_count = (is_monk and character_type.immaculate_charms) or (caste and caste.charms) or character_type.charms
    used, points = _allocate_free_picks(picks, pick_count, character_type.charms_reserved)
    add_budget("Charms", used, pick_count, points)

    bonus["Combos"] = len(sheet.get_ratings_by_prefix("part:"))
    purchased_willpower = max(0, sheet["willpower"] - sum_highest_virtues(sheet, 2))
    bonus["Willpower"] = purchased_willpower * settings.bonus_willpower
    bonus["Essence"] = max(0, sheet["essence"] - character_type.essence) * character_type.essence_bonus
    spent = ModifierTotal().add_modifiers(*[Modifier(name, points, "public") for name, points in bonus.items()])
    return [*budgets, Budget(BONUS_POINTS, spent.total, character_type.bonus)], spent


def compute_experience_cost(rulebook: Rules, sheet: Sheet, key: str, new_rating: int) -> int | None:
    character_type, settings, rating = (get_character_type(rulebook, sheet), rulebook.settings, new_rating - 1)
    category, _, name = key.partition(":")
    discounted_abilities = list_discounted_abilities(rulebook, sheet)
    if category == "spell" and name in rulebook.spells:
        is_discounted = character_type.spell_trait in discounted_abilities
        return spells.compute_spell_experience(rulebook, sheet, rulebook.spells[name], is_discounted)
    if category in ("ability", "craft"):
        name = holdings.CRAFT if category == "craft" else name
        return settings.xp_ability * rating - (name in discounted_abilities) if rating else settings.xp_new_ability
    if category == "charm" and name in rulebook.charms:
        prices = charm_purchases.get_experience_prices(rulebook, character_type, rulebook.charms[name])
        return prices[character_type.get_charm_trait(rulebook.charms[name]) in discounted_abilities]
    if category == "part":
        return next((charm.minimum for charm in rulebook.charms.values() if name.endswith(f"/{charm.name}")), 0)
    return {
        "attribute": max(0, settings.xp_attribute * rating - (name in discounted_abilities)),
        "virtue": settings.xp_virtue * rating,
        "willpower": settings.xp_willpower * rating,
        "essence": character_type.essence_xp * rating,
        "specialty": settings.xp_specialty,
        # Recorded even at no cost, so that it never counts against the creation budget.
        "background": settings.xp_background,
        "artifact": settings.xp_background,
    }.get(category)
