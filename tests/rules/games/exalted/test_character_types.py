import pytest

from support.exalted import build_character, parse_pool_sizes
from support.play import CampaignDriver
from tableside.rules.errors import RuleViolation

EXAMPLE_TRAITS = {"Dexterity": 4, "Melee": 3, "Compassion": 3, "Conviction": 2, "Valor": 3, "willpower": 6}


def create_example(type, *lines):
    """Essence 2, Willpower 6 and Virtues 3/2/1/3."""
    play = CampaignDriver("exalted", *build_character("Ann", type=type, **EXAMPLE_TRAITS), *lines)
    if type == "Spirit":
        play.run("buy Ann essence 2")
    return play


def create_blank(type, caste, *purchases):
    type_purchases = [] if type == "Solar" else [f"type {type}"]
    lines = [f"buy Ann {purchase}" for purchase in (*type_purchases, f'caste "{caste}"', *purchases)]
    return CampaignDriver("exalted", "create Ann", *lines)


def list_errors(play):
    return [problem.message for problem in play.validate_sheet("Ann").errors]


@pytest.mark.parametrize(
    ("type", "pools"), [("Abyssal", (12, 29)), ("Lunar", (14, 32)), ("Sidereal", (10, 27)), ("Spirit", (59, None))]
)
def test_mote_pools_match_worked_example(type, pools):
    meters = create_example(type).get_meters("Ann")
    assert (meters["personal"], meters.get("peripheral")) == pools


@pytest.mark.parametrize(("type", "cap"), [("Solar", 7), ("Abyssal", 7), ("Dynast", 3), ("Lunar", 4), ("Sidereal", 2)])
def test_charm_dice_cap_matches_worked_example(type, cap):
    play = create_example(type, "rule add charms Surge ability=Melee effect=dice amount=20", "buy Ann Surge 1")
    assert parse_pool_sizes(play.run("check Ann Melee charms=Surge"), "Melee") == [7 + cap]


@pytest.mark.parametrize(
    ("type", "caste", "purchases", "totals"),
    [
        ("Abyssal", "Dusk", (), [8, 6, 4, 5, 25, 13, 5, 10, 15]),
        ("Abyssal", "Day", ("Renegade 1",), [8, 6, 4, 5, 25, 5, 5, 10, 15]),
        ("Lunar", "No Moon", (), [9, 7, 5, 5, 25, 7, 5, 8, 15]),
        ("Lunar", "Casteless", (), [8, 6, 4, 5, 25, 7, 5, 6, 15]),
        ("Sidereal", "Secrets", (), [8, 6, 4, 4, 35, 15, 5, 12, 18]),
    ],
)
def test_budgets_match_type(type, caste, purchases, totals):
    assert [budget.total for budget in create_blank(type, caste, *purchases).validate_sheet("Ann").budgets] == totals


def test_lunar_favours_survival_and_pays_less_for_caste_attributes():
    play = create_blank("Lunar", "Full Moon", "Strength 5", "Dexterity 5", "Stamina 3")
    assert (play.get_spent_points("Ann")["Bonus points"], play.get_spent_points("Ann")["Favoured"]) == (3, 1)
    assert any("Survival 2" in message for message in list_errors(play))
    play.run("buy Ann ability:Survival 2", "buy Ann ability:Brawl 1", "lock Ann", "award 50 Ann")
    play.run("buy Ann Stamina 4", "buy Ann Wits 2")
    assert play.get_spent_points("Ann")["Experience"] == 11 + 4


@pytest.mark.parametrize(("caste", "experience"), [("No Moon", 12 + 10), ("Full Moon", 15 + 12)])
def test_lunar_sorcery_uses_intelligence_and_circle_prices(caste, experience):
    play = create_example("Lunar", f'buy Ann caste "{caste}"', "buy Ann essence 3", "buy Ann Intelligence 3")
    play.run("lock Ann", "award 50 Ann", 'buy Ann "Terrestrial Circle Sorcery" 1', 'buy Ann "Stormwind Rider" 1')
    assert play.get_spent_points("Ann")["Experience"] == experience


@pytest.mark.parametrize(
    ("type", "dice", "damage"), [("Abyssal", "10", "7L"), ("Lunar", "11", "7L"), ("Sidereal", "9", "9L")]
)
def test_artifact_weapon_has_material_of_type(type, dice, damage):
    stats = create_example(type, "buy Ann weapon:Daiklave 1", "buy Ann Strength 2").get_derived_stats("Ann")
    assert (stats["Daiklave"], stats["Damage"]) == (dice, damage)


def test_spirit_takes_typed_pool_soak_levels_and_charms():
    play = CampaignDriver("exalted", "add God grade=Spirit", 'buy God "Personal motes" 106', 'set God "Levels 1" 9')
    play.run('set God "Lethal soak" 8', 'buy God "Excellent Strike" 1')
    assert play.get_meters("God") == {"health": 10, "personal": 106, "willpower": 7}
    assert play.get_derived_stats("God")["Soak"].endswith("8L")
    play.run("buy God weapon Axe", "add Thug init 1", "init God 9", "start")
    assert parse_pool_sizes(play.run("attack Thug charms=Excellent units=3"), "Axe") == [11]


def test_lunar_ox_body_is_limited_by_stamina():
    play = create_blank("Lunar", "No Moon", "Stamina 2", '"charm:Ox-Body Technique" 2')
    assert play.get_meters("Ann")["health"] == 7 + 4
    with pytest.raises(RuleViolation, match="Stamina 3"):
        play.run('buy Ann "charm:Ox-Body Technique" 3')


def test_own_type_named_as_bundled_one_needs_no_caste():
    assert list_errors(create_example("Abyssal", "rule edit Abyssal bonus=20")) == []


def test_each_craft_is_bought_and_rolled_separately():
    play = create_blank("Solar", "Twilight", "craft: Smithing", '"Craft: Smithing" 4', "craft: Weaving")
    assert (play.get_spent_points("Ann")["Abilities"], play.get_spent_points("Ann")["Bonus points"]) == (4, 1)
    assert parse_pool_sizes(play.run('check Ann "Craft: Weaving"'), "Weaving") == [2]
    assert parse_pool_sizes(play.run("check Ann Craft"), "Craft") == [5]
    play.run('buy Ann "Flawless Handiwork Method" 1', "lock Ann", "award 9 Ann", 'buy Ann "Craft: Weaving" 2')
    assert play.get_spent_points("Ann")["Experience"] == 1


def test_artifacts_take_background_dots_and_commit_motes():
    play = create_blank("Solar", "Dawn", "artifact: Amulet", '"Amulet motes" 3', "artifact: Daiklave")
    play.run('buy Ann "Artifact: Daiklave" 2', "buy Ann weapon:Daiklave 1", 'buy Ann background: "Allies The Guild"')
    assert play.get_spent_points("Ann")["Backgrounds"] == 4
    assert play.get_meters("Ann")["peripheral"] == 20 - 3 - 5
    play.run('buy Ann "Artifact: Amulet" 0')
    assert (play.get_meters("Ann")["peripheral"], list_errors(play)) == (20 - 5, [])


def test_mortal_artifact_is_refused():
    play = CampaignDriver("exalted", "create Ann", "buy Ann type Mortal")
    with pytest.raises(RuleViolation, match="leave"):
        play.run("buy Ann artifact: Amulet")


def test_hearthstones_each_return_motes():
    play = create_blank("Solar", "Dawn", "hearthstone: Ember", '"Hearthstone: Ember" 2', "hearthstone: Tide")
    play.run("damage Ann 8 personal", "rest 1 hour ease=active")
    assert play.get_meters("Ann")["personal"] == 6


def test_paper_sheet_holds_nature_and_adjusted_health_levels():
    play = create_example(
        "Solar", "buy Ann Nature Bravo", 'buy Ann "Further -1 levels" 2', 'buy Ann "Further -4 levels" -1'
    )
    play.run("buy Ann caste Dawn", "lock Ann")
    assert (play.get_derived_stats("Ann")["Health"], list_errors(play)) == ("-0 -1 -1 -1 -1 -2 -2 I", [])


def test_sidereal_caste_adds_and_raises_ability_minimums():
    play = CampaignDriver(
        "exalted", "create Ann", "buy Ann Type Sidereal", "buy Ann Caste Secrets", "buy Ann Awareness 2"
    )
    messages = {problem.message for problem in play.validate_sheet("Ann").problems}
    assert {f"The Secrets caste starts with {name} 3." for name in ("Awareness", "Larceny")} < messages
    assert "A Sidereal starts with Lore 3." in messages
