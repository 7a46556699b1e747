from itertools import product
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.exalted import build_character
from support.play import CampaignDriver
from tableside.rules.errors import RuleViolation
from tableside.rules.games.exalted.builder import costs
from tableside.rules.sheet.purchases import quote_lock, quote_purchase
from tableside.rules.sheet.validation import validate_sheet

BUILDER = CampaignDriver("exalted").campaign.builder


def create_character(*purchases, type="Solar", caste="Dawn"):
    play = CampaignDriver("exalted", "create Ann")
    first = ([] if type == "Solar" else [f'type "{type}"']) + ([f"caste {caste}"] if caste else [])
    buy_traits(play, *first, *purchases)
    return play


def buy_traits(play, *purchases):
    return play.run(*(f"buy Ann {purchase}" for purchase in purchases))


def create_locked_character(name="Dawn"):
    return CampaignDriver("exalted", f"create Ann from={name}", "lock Ann", "award 200")


def list_errors(play):
    return [error.message for error in play.validate_sheet("Ann").errors]


def get_bonus_spent(play):
    return play.get_spent_points("Ann")["Bonus points"]


@pytest.mark.parametrize(
    ("type", "caste", "totals"),
    [
        ("Solar", "Dawn", [8, 6, 4, 5, 25, 7, 5, 10, 15]),
        ("Dynast", "Fire", [7, 6, 4, 3, 35, 12, 5, 7, 15]),
        ("Heroic mortal", "", [6, 4, 3, 1, 22, 5, 5, 21]),
        ("Mortal", "", [4, 3, 3, 16, 5, 5, 21]),
    ],
)
def test_budgets_match_character_type(type, caste, totals):
    assert [b.total for b in create_character(type=type, caste=caste).validate_sheet("Ann").budgets] == totals


def test_ranks_determine_attribute_group_dots():
    play = create_character("Strength 5", "Dexterity 3")
    assert get_bonus_spent(play) == 0
    buy_traits(play, 'ranks "Mental, Social, Physical"')
    assert get_bonus_spent(play) == 2 * 4


@pytest.mark.parametrize(
    ("type", "caste", "purchases", "motes"),
    [("Solar", "Dawn", [], ("12", "29")), ("Dynast", "Fire", ["Breeding 3"], ("11", "25"))],
)
def test_mote_pools_derive_from_traits(type, caste, purchases, motes):
    play = create_character("Compassion 3", "Conviction 2", "Valor 3", *purchases, type=type, caste=caste)
    derived = play.get_derived_stats("Ann")
    assert (derived["Willpower"], derived["Personal"], derived["Peripheral"]) == ("6", *motes)


def test_bonus_points_cover_excess_abilities_and_specialties():
    caste_dots = ["Melee 5", "Archery 3", "Brawl 3", "Thrown 3", '"Martial Arts" 1']
    other_dots = ["Lore 3", "Occult 3", "Ride 3", "Sail 3", "Craft 3", "Dodge 1"]
    play = create_character(*caste_dots, *other_dots, 'specialty: "melee Swords"', '"Melee (Swords)" 3')
    assert get_bonus_spent(play) == 9


def test_experience_prices_match_rules():
    lines = build_character("Ann", caste="Dawn", Melee=3, Strength=3)
    play = CampaignDriver("exalted", *lines, "lock Ann", "award 99")
    purchases = ["Melee 5", "Lore 2", "Strength 4", "Essence 3", "Valor 3", "Willpower 3", "Allies 2"]
    for purchase, price in zip(purchases, [12, 5, 12, 16, 9, 4, 0], strict=True):
        before = play.get_spent_points("Ann")["Experience"]
        buy_traits(play, purchase)
        assert play.get_spent_points("Ann")["Experience"] - before == price, purchase


def test_willpower_follows_virtues_at_no_cost():
    play = create_character("Valor 4", "Conviction 4")
    assert (play.get_derived_stats("Ann")["Willpower"], get_bonus_spent(play)) == ("8", 6)
    buy_traits(play, "Valor 3")
    assert (play.get_derived_stats("Ann")["Willpower"], get_bonus_spent(play)) == ("7", 3)


def test_willpower_over_8_needs_two_high_virtues():
    play = create_character("Valor 3", "Conviction 3", "Willpower 8")
    assert get_bonus_spent(play) == 4
    with pytest.raises(RuleViolation, match="two Virtues at 4"):
        buy_traits(play, "Willpower 9")


def test_virtues_do_not_change_willpower_after_lock():
    play = create_locked_character()
    buy_traits(play, "Valor 4")
    assert (play.get_derived_stats("Ann")["Willpower"], list_errors(play)) == ("6", [])


def test_charm_below_ability_minimum_is_flagged():
    play = create_character("Dodge 3", '"Reed in the Wind" 1', '"Shadow Over Water" 1', "Dodge 2")
    assert list_errors(play) == ["Shadow Over Water needs Dodge 3."]
    assert play.validate_sheet("Ann").sheet["charm:Shadow Over Water"] == 1


def test_removing_creation_dots_refunds_nothing():
    play = create_locked_character()
    with pytest.raises(RuleViolation, match="pays nothing back"):
        buy_traits(play, "Survival 1")
    play.run("force buy Ann Survival 0")
    assert play.get_spent_points("Ann") == {"Experience": 0}


@pytest.mark.parametrize(
    ("type", "caste", "purchases", "refusal"),
    [
        ("Solar", "Dawn", ["Strength 6"], "capped at 5"),
        ("Solar", "Dawn", ["Dodge 3", '"Shadow Over Water" 1'], "needs Reed in the Wind"),
        ("Solar", "Dawn", ["Endurance 1", "Ox-Body 2"], "needs Endurance 2"),
        ("Solar", "Dawn", ['specialty: "Melee a"', '"Melee (a)" 3', 'specialty: "Melee b"'], "at most 3"),
        (
            "Solar",
            "Dawn",
            [f"favoured:{a} 1" for a in ("Lore", "Ride", "Sail", "Craft", "Dodge", "Occult")],
            "none of 5 left",
        ),
        ("Solar", "Dawn", ["Essence 4", "Valor 4"], "Bonus points: 3 needed, but only 1 of 15"),
        ("Mortal", "", ["Essence 2"], "capped at 1"),
        ("Mortal", "", ["Artifact 1"], "Storyteller's leave"),
    ],
)
def test_illegal_purchase_is_refused(type, caste, purchases, refusal):
    play = create_character(*purchases[:-1], type=type, caste=caste)
    with pytest.raises(RuleViolation, match=refusal):
        buy_traits(play, purchases[-1])


def test_unfinished_sheet_lists_errors():
    assert list_errors(create_character("favoured:Lore 1")) == ["Lore is favoured, so it needs a dot."]
    hero = create_character("favoured:Melee 1", "Melee 2", "Lore 3", type="Heroic mortal", caste="")
    assert list_errors(hero) == ["No Ability may be above the favoured Melee."]
    minimum = ["Archery", "Melee", "Performance", "Presence", "Ride", '"Martial Arts"', "Lore"]
    dynast = create_character(*(f"{name} 1" for name in minimum), "Socialize 2", type="Dynast", caste="Air")
    assert list_errors(dynast) == ["A Dynast starts with Lore 2."]


def test_high_essence_raises_rating_cap():
    play = create_locked_character()
    with pytest.raises(RuleViolation, match="capped at 5"):
        buy_traits(play, "Melee 6")
    buy_traits(play, "Essence 6", "Melee 6")
    assert play.get_spent_points("Ann")["Experience"] == 8 * (2 + 3 + 4 + 5) + 9


def test_ox_body_levels_sort_by_penalty():
    play = create_character("Endurance 2", "Ox-Body 2", '"Ox-Body Technique 2" "-1 -2 -2"')
    assert play.get_derived_stats("Ann")["Health"] == "-0 -0 -1 -1 -1 -2 -2 -2 -2 -4 I"
    buy_traits(play, "charm:Ox-Body Technique 0")
    assert (play.get_derived_stats("Ann")["Health"], list_errors(play)) == ("-0 -1 -1 -2 -2 -4 I", [])


def test_combo_costs_bonus_points_then_experience():
    known = ["Melee 2", '"Excellent Strike" 1', '"Biting Edge" 1']
    play = create_character(*known, "combo: Dawnfall", '"Dawnfall: Biting Edge" 1')
    assert list_errors(play) == ["Dawnfall needs two Charms or more."]
    buy_traits(play, '"Dawnfall: Excellent Strike" 1')
    assert (get_bonus_spent(play), list_errors(play)) == (2, [])
    buy_traits(play, "combo:Dawnfall 0")
    play.run("lock Ann", "award 9")
    buy_traits(play, "combo: Dusk", '"Dusk: Biting Edge" 1', '"Dusk: Excellent Strike" 1')
    assert play.get_spent_points("Ann") == {"Experience": 2 + 1}


def test_combo_refuses_second_simple_charm():
    play = create_character("Melee 1", "combo: Both")
    for name in ("One", "Two"):
        play.run(f"rule add charms {name} type=simple")
    buy_traits(play, "charm:One 1", "charm:Two 1", '"Both: One" 1')
    with pytest.raises(RuleViolation, match="only one simple"):
        buy_traits(play, '"Both: Two" 1')


def test_attunement_commits_motes_and_applies_material():
    play = create_character("Strength 2", "Melee 1", "weapon:Daiklave 1")
    labels = ("Personal", "Peripheral", "Daiklave", "Parry", "Initiative")
    assert [play.get_derived_stats("Ann")[key] for key in labels] == ["8", "15", "5", "5", "6"]
    buy_traits(play, "attune:Daiklave personal", "material:Daiklave Jade")
    assert [play.get_derived_stats("Ann")[key] for key in labels] == ["3", "20", "4", "4", "5"]
    buy_traits(play, 'armor "Breastplate (Artifact)"')
    assert play.get_derived_stats("Ann")["Soak"] == "7B/8L"


def test_missing_strength_penalizes_weapon_pools():
    derived = create_character("Melee 3", '"weapon:Great Sword" 1').get_derived_stats("Ann")
    assert [derived[key] for key in ("Great Sword", "Parry", "Initiative")] == ["4", "1", "0"]


KEYS = ["ability:Melee", "ability:Lore", "virtue:Valor", "virtue:Compassion", "attribute:Wits"]


@given(st.lists(st.tuples(st.sampled_from(KEYS), st.integers(1, 5)), max_size=12))
def test_sheet_is_independent_of_edit_order(edits):
    def apply_edits(edits):
        validation = validate_sheet(BUILDER, BUILDER.create_blank_sheet().with_choice("caste", "Dawn"))
        for key, value in edits:
            validation = quote_purchase(BUILDER, validation, validation.traits[key], value).validation
        return validation.sheet, validation.budgets

    assert apply_edits(edits) == apply_edits(sorted(dict(edits).items()))


@given(st.integers(0, 15), st.integers(0, 24))
def test_free_dot_allocation_minimizes_bonus_points(caste_dots, other_dots):
    sheet = BUILDER.create_blank_sheet().with_choice("caste", "Dawn")
    caste = BUILDER.rulebook.castes["Dawn"].abilities
    other_abilities = [name for name in BUILDER.rulebook.abilities if name not in caste]
    for names, dots in ((caste, caste_dots), (other_abilities, other_dots)):
        for index, name in enumerate(names):
            sheet = sheet.with_rating(f"ability:{name}", max(0, min(3, dots - 3 * index)))
    splits = product(range(caste_dots + 1), range(min(other_dots, 15) + 1))
    minimum = min(caste_dots - a + 2 * (other_dots - b) for a, b in splits if a + b <= 25)
    assert costs.compute_budgets(BUILDER.rulebook, sheet)[1].total == minimum


def test_random_sheets_are_legal_and_cover_each_type_with_charms():
    validation = [validate_sheet(BUILDER, BUILDER.generate_random_sheet(Random(seed))) for seed in range(24)]
    assert {each.sheet.choices["type"] for each in validation} == {"Solar", "Dynast", "Heroic mortal", "Mortal"}
    assert [quote_lock(BUILDER, each).rejection_message for each in validation] == [""] * 24


def test_background_dots_above_3_cost_two_each():
    assert get_bonus_spent(create_character("Allies 5")) == 2 + 2


def test_five_free_charms_are_reserved_for_discounted_abilities():
    ratings = {"ability:Endurance": 3, "charm:Ox-Body Technique": 3}
    ratings |= {f"charm:{name}": 1 for name in ("Sure Hands", "Bronze Hide", "A Step Ahead")}
    sheet = create_character().validate_sheet("Ann").sheet
    for key, dots in ratings.items():
        sheet = sheet.with_rating(key, dots)
    assert costs.compute_budgets(BUILDER.rulebook, sheet)[1].format_breakdown() == "Charms 5"
