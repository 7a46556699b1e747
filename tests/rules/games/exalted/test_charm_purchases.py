"""Learning Charms: trees, repurchase, styles, other types' Charms and the contents of a Combo."""

import pytest

from support.errors import expect_error
from support.exalted_charms import create_solars
from support.fights import build_empty_campaign
from support.play import CampaignDriver
from tableside.rules.errors import RuleError
from tableside.rules.serialization import replace
from tableside.rules.sheet.purchases import quote_purchase
from tableside.rules.sheet.validation import validate_sheet

WHIRLWIND_PATH = ("Excellent Strike", "One Weapon, Two Blows", "Peony Blossom Attack", "Iron Whirlwind Attack")


def create_veteran(*lines, type="Solar", caste="Dawn"):
    """Return a campaign in which Ann is locked with 200 experience. `lines` run before the lock."""
    type_lines = [] if type == "Solar" else [f"buy Ann type {type}"]
    start = ["create Ann from=paper", *type_lines, f'buy Ann caste "{caste}"']
    return CampaignDriver("exalted", *start, *lines, "lock Ann", "award 200 Ann")


def buy_charms(play, *names):
    """Return the experience that `names` cost."""
    before = play.get_spent_points("Ann")["Experience"]
    play.run(*[f'buy Ann "charm:{name}" +1' for name in names])
    return play.get_spent_points("Ann")["Experience"] - before


def buy_combo(play, *names):
    play.run("buy Ann combo: Sun", *[f'buy Ann "Sun: {name}" 1' for name in names])


def test_core_table_has_the_published_counts():
    core = [row for row in build_empty_campaign("exalted").rulebook.charms.values() if row.page]
    counts = {kind: sum(row.type == kind for row in core) for kind in ("simple", "reflexive", "extra action")}
    assert (len(core), counts) == (220, {"simple": 142, "reflexive": 35, "extra action": 8})
    assert sum(len(row.requires) > 1 for row in core) == 20
    assert not any(row.note for row in core)


def test_every_core_charm_is_reached_by_legal_purchases():
    builder = build_empty_campaign("exalted").builder
    ratings = {f"ability:{name}": 5 for name in builder.rulebook.abilities} | {"essence": 5}
    sheet = builder.create_blank_sheet().with_choice("caste", "Dawn")
    sheet = replace(
        sheet, creation_method="paper", ratings=sheet.ratings | ratings, is_locked=True, earned_experience=9999
    )
    validation, remaining = (
        validate_sheet(builder, sheet),
        [row for row in builder.rulebook.charms.values() if row.page],
    )
    while remaining:
        charm = next(row for row in remaining if all(validation.sheet[f"charm:{name}"] for name in row.requires))
        quote = quote_purchase(builder, validation, validation.traits[f"charm:{charm.name}"], 1)
        assert not quote.objections, charm.name
        validation = quote.validation
        remaining.remove(charm)
    assert len(validation.sheet.ledger) == 220


def test_iron_whirlwind_costs_a_dawn_32_experience():
    """Worked example 1."""
    play = create_veteran("buy Ann ability:Melee 5")
    with pytest.raises(RuleError, match="Peony Blossom"):
        buy_charms(play, WHIRLWIND_PATH[-1])
    assert buy_charms(play, *WHIRLWIND_PATH) == 32


def test_any_of_group_and_count_of_kind_are_enforced():
    play = create_veteran(
        "buy Ann ability:Melee 3", 'rule add charms Zap requires="Call the Blade or Excellent Strike,2 of Melee"'
    )
    buy_charms(play, "Golden Essence Block", "Dipping Swallow Defense")
    with pytest.raises(RuleError, match="Call the Blade or Excellent Strike"):
        buy_charms(play, "Zap")
    assert buy_charms(play, "Excellent Strike", "Zap") == 16


def test_unsurpassed_sense_needs_the_same_keen_sense():
    keen, unsurpassed = "Keen (Sense) Technique", "Unsurpassed (Sense) Discipline"
    play = create_veteran("buy Ann ability:Awareness 5")
    buy_charms(play, "Sensory Acuity Prana", keen)
    play.run(f'buy Ann "{keen} 1" Smell')
    buy_charms(play, unsurpassed)
    assert play.validate_sheet("Ann").sheet.choices[f"option:{unsurpassed} 1"] == "Smell and Taste"
    with expect_error("same_option", "Sight"):
        buy_charms(play, unsurpassed)
    assert buy_charms(play, keen, keen, unsurpassed) == 30
    with pytest.raises(RuleError, match="3"):
        buy_charms(play, keen)


def test_repurchase_is_limited_by_its_own_trait():
    play = create_veteran("buy Ann ability:Melee 5", "rule add charms Zap repeatable=yes repeat_trait=Essence")
    buy_charms(play, "Zap", "Zap")
    with expect_error("repeat", "Essence 3"):
        buy_charms(play, "Zap")


def test_lunar_ox_body_is_limited_by_stamina():
    play = create_veteran("buy Ann Stamina 2", type="Lunar", caste="Full Moon")
    assert buy_charms(play, "Ox-Body Technique", "Ox-Body Technique") == 24
    with expect_error("ability", "Stamina 3"):
        buy_charms(play, "Ox-Body Technique")


def test_second_trait_minimum_is_enforced():
    play = create_veteran("buy Ann ability:Melee 1", 'rule add charms Zap also_needs="Lore 2"')
    with pytest.raises(RuleError, match="Lore 2"):
        buy_charms(play, "Zap")


def test_eclipse_pays_double_experience_and_motes_for_foreign_charm():
    rule = "rule add charms Zap exalt=Dynast ability=Ride type=simple duration=scene motes=3"
    with pytest.raises(RuleError):
        buy_charms(create_veteran("buy Ann ability:Ride 1", rule), "Zap")
    play = create_veteran("buy Ann ability:Ride 1", rule, caste="Eclipse")
    assert buy_charms(play, "Zap") == 2 * 8
    play.run("use Zap by=Ann")
    assert play.get_state("Ann").personal == 2 * 3


def test_dynast_needs_initiation_and_has_one_unfinished_celestial_style():
    rules = [f'rule add charms {name} ability="Martial Arts" style="Fire Dragon"' for name in ("Spark", "Blaze")]
    initiation = 'rule add charms Gate ability="Martial Arts" initiation=yes'
    play = create_veteran('buy Ann "ability:Martial Arts" 2', initiation, *rules, type="Dynast", caste="Earth")
    with expect_error("initiation"):
        buy_charms(play, "Spark")
    assert (buy_charms(play, "Gate"), buy_charms(play, "Spark")) == (10, 12)
    with expect_error("unfinished_style"):
        buy_charms(play, "Striking Cobra Technique")
    assert buy_charms(play, "Blaze", "Striking Cobra Technique") == 12 + 10


def test_solar_learns_sidereal_tier_only_with_experience():
    lines = ['rule add charms Zap ability="Martial Arts" style="Charcoal March"', 'buy Ann "ability:Martial Arts" 1']
    assert buy_charms(create_veteran(*lines), "Zap") == 12
    with expect_error("sidereal_tier"):
        CampaignDriver("exalted", "create Ann from=blank", *lines, "buy Ann Zap 1")


@pytest.mark.parametrize(
    ("names", "expected_bonus", "expected_experience"),
    [
        (["Excellent Strike", "Hungry Tiger Technique"], 2, 3),
        (["Iron Whirlwind Attack", "Hungry Tiger Technique", "Dipping Swallow Defense"], 3, 9),
    ],
)
def test_combo_costs_its_count_or_its_minimums(names, expected_bonus, expected_experience):
    """Worked examples 4 and 5."""
    builder = build_empty_campaign("exalted").builder
    keys, blank = [f"part:Sun/{name}" for name in names], builder.create_blank_sheet()
    sheet = replace(blank, ratings=blank.ratings | dict.fromkeys(keys, 1))
    assert builder.compute_budgets(sheet)[-1].spent == expected_bonus
    assert sum(builder.get_step_price(blank, key, 1) for key in keys) == expected_experience


@pytest.mark.parametrize(
    ("names", "expected_rule"),
    [
        (
            ["Iron Whirlwind Attack", "Hungry Tiger Technique", "Dipping Swallow Defense", "Thunderbolt Attack Prana"],
            None,
        ),
        (["Iron Whirlwind Attack", "Hungry Tiger Technique", "Wise Arrow"], "one_ability"),
        (["Iron Whirlwind Attack", "Snake Form"], "instant"),
        (["Excellent Strike", "Shadow Over Water"], None),
        (["Dragon Coil Technique", "Ferocious Jab"], None),
        (["Dragon Coil Technique", "Hammer on Iron Technique"], "barred"),
        (["Hammer on Iron Technique", "Shadow Over Water"], "barred"),
        (["Thunderbolt Attack Prana", "Leaping Tiger Attack"], "barred"),
        (["Iron Whirlwind Attack", "Peony Blossom Attack"], "extra action"),
        (["Terrestrial Circle Sorcery", "Shadow Over Water"], "never"),
    ],
)
def test_combo_contents_follow_the_rules(names, expected_rule):
    """The first three are worked example 5."""
    ratings = {"combo:Sun": 1} | {f"part:Sun/{name}": 1 for name in names}
    problems = create_solars(*names, ratings=ratings).validate_sheet("Ann").problems
    found = [f"{each.rule_id} {each.message}" for each in problems if each.trait_key.startswith(("combo:", "part:"))]
    assert any(expected_rule in text for text in found) if expected_rule else not found


@pytest.mark.parametrize(("caste", "is_legal"), [("Dawn", False), ("Eclipse", True)])
def test_only_eclipse_mixes_attribute_and_ability_charms(caste, is_legal):
    rules = [f"rule add charms {name} ability={name[:-1]}" for name in ("Strength1", "Wits1")]
    play = create_veteran("buy Ann ability:Melee 1", *rules, caste=caste)
    buy_charms(play, "Strength1", "Wits1", "Excellent Strike")
    buy_combo(play, "Strength1", "Wits1")
    assert bool(play.preview_line('buy Ann "Sun: Excellent Strike" 1').refusal) != is_legal


def test_typed_prerequisite_keeps_comma_in_its_name():
    play = CampaignDriver(
        "exalted", 'rule add charms Zap requires="Wise Arrow or One Weapon, Two Blows, Call the Blade"'
    )
    assert play.campaign.rulebook.charms["Zap"].requires == ("Wise Arrow or One Weapon, Two Blows", "Call the Blade")


def test_immaculate_monk_has_five_free_charms_and_pays_more_for_a_sixth():
    play = CampaignDriver("exalted", "create Ann from=blank", "buy Ann type Dynast", "buy Ann caste Earth")
    play.run("rule add charms Gate initiation=yes")
    for number in range(6):
        play.run(f'rule add charms Zap{number} ability="Martial Arts" style="Earth Dragon"', f"set Ann Zap{number} 1")
    spent = play.get_spent_points("Ann")
    assert (spent["Charms"], spent["Bonus points"]) == (5, 7)
