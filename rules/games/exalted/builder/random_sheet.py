"""Generating a random legal character sheet."""

from collections.abc import Sequence
from random import Random

from tableside.rules.games.exalted import holdings
from tableside.rules.games.exalted.builder import costs
from tableside.rules.games.exalted.builder.validation import get_ability_minimums
from tableside.rules.games.exalted.profile import MAX_DOTS, VIRTUES, find_caste, get_character_type, sum_highest_virtues
from tableside.rules.games.exalted.schema import ATTRIBUTE_GROUPS, Rules
from tableside.rules.serialization import replace
from tableside.rules.sheet.builder import CharacterBuilder
from tableside.rules.sheet.model import Sheet
from tableside.rules.sheet.purchases import spend_at_random

_EXALTED_WEIGHT = 3
"""The probability of each Exalted type relative to each mortal type."""
_STARTING_RESOURCES = 2
_CHARM_PASS_COUNT, _CHARMS_PER_PASS = 3, 5


def generate_sheet(builder: CharacterBuilder[Rules], rng: Random) -> Sheet:
    rulebook, blank = builder.rulebook, builder.create_blank_sheet()
    mortals = [character_type.name for character_type in rulebook.types.values() if not character_type.exalted]
    # A type with no Charms of its own could not spend its picks.
    charm_types = {charm.exalt for charm in rulebook.charms.values()} | {"Solar", "Dynast"}
    exalts = [
        name for name, row in rulebook.types.items() if row.exalted and name in charm_types and not row.typed_only
    ]
    types = mortals + exalts * _EXALTED_WEIGHT
    sheet = builder.reconcile_edit(blank, blank.with_choice("type", rng.choice(types or [""])))
    character_type = get_character_type(rulebook, sheet)
    castes = [name for name, caste in rulebook.castes.items() if caste.type == character_type.name]
    sheet = sheet.with_choice("caste", rng.choice(castes or [""]))
    sheet = sheet.with_choice("ranks", rng.choice(costs.RANKINGS))
    virtue = rng.choice(VIRTUES)
    flaw = next((name for name, row in rulebook.flaws.items() if row.virtue == virtue), f"Too much {virtue}")
    sheet = sheet.with_choice("flaw", flaw if character_type.limit else "")
    sheet = _assign_equipment(builder, _assign_free_dots(rulebook, sheet, rng), rng)
    ability_names = sorted(costs.list_discounted_abilities(rulebook, sheet) or sheet.get_ratings_by_prefix("ability:"))
    bonus_weights = {f"ability:{name}": 1.0 for name in ability_names} | {"willpower": 2.0}
    background_weights = {f"background:{name}": 1.0 for name in sheet.get_ratings_by_prefix("background:")}
    for weights in (bonus_weights, background_weights):
        sheet = _buy_charms(builder, sheet, rng)
        sheet = spend_at_random(builder, sheet, rng, weights, max_steps=2, table_name="charms")
    return sheet


def _buy_charms(builder: CharacterBuilder[Rules], sheet: Sheet, rng: Random) -> Sheet:
    """Climb the trees a level at a time, with a few of the Charms whose minimums and prerequisites `sheet` meets."""
    character_type, tried_names = get_character_type(builder.rulebook, sheet), set()
    for _ in range(_CHARM_PASS_COUNT if character_type.exalted else 0):
        names = [
            name
            for name, charm in builder.rulebook.charms.items()
            if name not in tried_names
            and not character_type.is_foreign(charm)
            and charm.minimum <= holdings.get_trait_rating(sheet, charm.ability)
            and charm.essence <= sheet["essence"]
            and all(sheet[f"charm:{parent}"] or parent not in builder.rulebook.charms for parent in charm.requires)
        ]
        # Those that work by themselves come first.
        rng.shuffle(names)
        names.sort(key=lambda name: (row := builder.rulebook.charms[name]).effect == "note" and not row.steps)
        tried_names.update(names := names[:_CHARMS_PER_PASS])
        weights = {f"charm:{name}": 1.0 for name in names}
        sheet = spend_at_random(builder, sheet, rng, weights, max_steps=2, table_name="charms") if names else sheet
    return sheet


def _assign_free_dots(rulebook: Rules, sheet: Sheet, rng: Random) -> Sheet:
    character_type, ratings = get_character_type(rulebook, sheet), dict(sheet.ratings)

    def distribute_dots(prefix: str, names: Sequence[str], dots: int, max_rating: int = costs.MAX_FREE_RATING) -> None:
        for _ in range(dots):
            if candidates := [name for name in names if ratings.get(prefix + name, 0) < max_rating]:
                key = prefix + rng.choice(candidates)
                ratings[key] = ratings.get(key, 0) + 1

    for group, dots in costs.get_attribute_group_dots(rulebook, sheet).items():
        distribute_dots("attribute:", ATTRIBUTE_GROUPS[group], dots, MAX_DOTS)
    distribute_dots("virtue:", VIRTUES, character_type.virtues)
    ratings["willpower"] = sum_highest_virtues(Sheet(ratings=frozendict(ratings)), 2)

    discounted_abilities = sorted(rulebook.abilities.keys() & costs.list_discounted_abilities(rulebook, sheet))
    other_abilities = [name for name in rulebook.abilities if name not in discounted_abilities]
    rng.shuffle(other_abilities)
    # Favouring the Abilities that have Charms makes some Charms eligible for the free picks.
    charm_abilities = {row.ability for row in rulebook.charms.values() if row.steps or row.effect != "note"}
    other_abilities.sort(key=lambda name: name not in charm_abilities)
    favored = [*character_type.always_favoured, *other_abilities]
    favored = favored[: 0 if character_type.favoured_leads else character_type.favoured]
    ratings |= {f"favoured:{name}": 1 for name in favored}
    minimums: dict[str, int] = {}
    for names, dots in get_ability_minimums(character_type, find_caste(rulebook, sheet)).items():
        name = rng.choice(names.split(" or "))
        minimums[name] = max(dots, minimums.get(name, 0))
    minimums |= {name: max(2, minimums.get(name, 0)) for name in favored}
    ratings |= {f"ability:{name}": dots for name, dots in minimums.items()}
    selected_abilities = [*discounted_abilities, *other_abilities][: 3 + character_type.abilities // 2]
    distribute_dots("ability:", selected_abilities, character_type.abilities - sum(minimums.values()))

    allowed_backgrounds = [
        name
        for name, row in rulebook.backgrounds.items()
        if character_type.name in (row.types or [character_type.name]) and (character_type.exalted or not row.magical)
    ]
    ratings["background:Resources"] = _STARTING_RESOURCES
    distribute_dots("background:", allowed_backgrounds, character_type.backgrounds - _STARTING_RESOURCES)
    return replace(sheet, ratings=frozendict(ratings))


def _assign_equipment(builder: CharacterBuilder[Rules], sheet: Sheet, rng: Random) -> Sheet:
    rulebook = builder.rulebook
    weapons = [row for row in rulebook.weapons.values() if 0 < row.resources <= _STARTING_RESOURCES and not row.charge]
    rng.shuffle(weapons)
    strength = sheet["attribute:Strength"]
    weapons.sort(key=lambda weapon: (weapon.strength > strength, -sheet[f"ability:{weapon.ability}"]))
    for weapon in weapons[:1]:
        sheet = builder.reconcile_edit(sheet, sheet.with_rating(f"weapon:{weapon.name}", 1))
    armor_names = [name for name, armor in rulebook.armor.items() if 0 < armor.resources <= _STARTING_RESOURCES]
    return sheet.with_choice("armor", rng.choice(armor_names or [""]))
