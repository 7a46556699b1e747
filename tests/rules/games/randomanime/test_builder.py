"""Creating and advancing characters."""

import pytest

from support.play import CampaignDriver
from tableside.rules.errors import RuleViolation


def create_hero(template="blank", *lines):
    return CampaignDriver("randomanime", f"create Ann from={template}", *lines)


def create_veteran(*lines):
    return CampaignDriver("randomanime", "create Ann from=Warrior", "lock Ann", "award 999", *lines)


@pytest.mark.parametrize(("name", "gp"), [("Warrior", 14), ("Rogue", 15), ("Mystic", 15), ("Mage", 15)])
def test_template_spends_expected_points(name, gp):
    assert list(create_hero(name).get_spent_points("Ann").values()) == [28, 25, 6, gp]


def test_warrior_template_has_expected_derived_stats():
    derived = create_hero("Warrior").get_derived_stats("Ann")
    expected = {"Sword AT": 6, "Damage": 9, "Melee DT": 13, "Dodge DT": 11, "RF": 3, "Armor": 1, "Move": 9}
    assert {label: int(derived[label]) for label in expected} == expected


@pytest.mark.parametrize(("endurance", "rf"), [(2, "2"), (3, "3"), (4, "3")])
def test_example_7_resistance_equals_endurance_up_to_3(endurance, rf):
    assert create_hero("blank", f"buy Ann Endurance {endurance}").get_derived_stats("Ann")["RF"] == rf


@pytest.mark.parametrize(("realm", "totals"), [("Shojo", [24, 20, 6, 15]), ("Sentai", [32, 30, 6, 15])])
def test_realm_sets_budgets(realm, totals):
    assert [
        budget.total for budget in create_hero("blank", f"buy Ann Realm {realm}").validate_sheet("Ann").budgets
    ] == totals


def test_levels_6_and_7_cost_two_points_each():
    play = create_hero()
    costs = [
        (play.run(f"buy Ann Lore {level}"), play.get_spent_points("Ann")["Skill points"])[1] for level in range(1, 8)
    ]
    assert costs == [1, 2, 3, 4, 5, 7, 9]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("buy Ann Strength 8", "Strength is capped at 7"),
        ("buy Ann Melee 8", "Melee is capped at 7"),
        ("buy Ann Health 61", "capped at 60"),
        ("buy Ann Magic 61", "capped at 60"),
        ("buy Ann Health 24", "at least 25"),
        ("buy Ann Movement 6", "Bonus points: 9 needed, but only 6 of 6"),
        ("buy Ann Smite 1", "needs the starting Mystic gimmick"),
        ("buy Ann Meteor 1", "cannot be bought at creation"),
        ("buy Ann Armor Plate", "Narrator's to grant"),
    ],
)
def test_illegal_purchase_at_creation_is_refused(line, message):
    with pytest.raises(RuleViolation, match=message):
        create_hero().run(line)


def test_third_weapon_is_refused_until_sheet_is_locked():
    play = create_hero("Warrior", "buy Ann Bow 1")
    with pytest.raises(RuleViolation, match="2 weapons"):
        play.run("buy Ann Dagger 1")
    play.run("lock Ann", "buy Ann Dagger 1")
    assert play.validate_sheet("Ann").errors == []


def test_forced_purchase_is_marked_in_log_and_sheet():
    play = create_hero()
    assert "Forced by the GM: Strength is capped at 7." in play.run("force buy Ann Strength 8")
    assert [problem.message for problem in play.validate_sheet("Ann").problems if problem.severity == "waived"] == [
        "Strength is capped at 7."
    ]
    play.run("buy Ann Strength 7")
    assert play.validate_sheet("Ann").sheet.waived_problems == {}


def test_example_26_new_skill_at_3_costs_18():
    play = create_hero("Warrior", "lock Ann", "award 18", "buy Ann Lore 3")
    assert [purchase.price for purchase in play.validate_sheet("Ann").sheet.ledger] == [8, 4, 6]
    with pytest.raises(RuleViolation, match="Style Points: 1 needed, but none of 18"):
        play.run("buy Ann Health +1")


def test_example_27_iron_skin_without_prerequisites_is_refused():
    with pytest.raises(RuleViolation, match=r"needs a tier 2 Warrior gimmick\. Iron Skin needs Melee 6"):
        create_hero("Warrior", "lock Ann", "award 99").run("buy Ann Iron Skin 1")


@pytest.mark.parametrize(
    ("line", "price"),
    [("Strength 6", 24), ("Movement 4", 12), ("Magic 15", 3), ("Sweep 1", 12), ("Roll With The Punch 2", 8)],
)
def test_purchase_after_lock_costs_expected_style_points(line, price):
    assert create_hero("Warrior", "lock Ann", "award 99", f"buy Ann {line}").get_spent_points("Ann") == {
        "Style Points": price
    }


def test_second_class_needs_training_and_limit_needs_quest():
    play = create_hero("Warrior", "lock Ann", "award 999", "buy Ann Melee 7", "buy Ann Sweep 1", "buy Ann Iron Skin 1")
    assert play.get_derived_stats("Ann")["RF"] == "4"
    for gimmick, prerequisite in (("Arcane Bolt", "Mage training"), ("Final Blow", "Warrior quest")):
        with pytest.raises(RuleViolation, match=prerequisite):
            play.run(f"buy Ann {gimmick} 1")
        play.run(f"buy Ann {prerequisite} yes", f"buy Ann {gimmick} 1")
    assert play.view.describe_character(play.get_character("Ann").id) == "Warrior/Mage"


def test_refund_equals_price_paid_and_excludes_creation_ratings():
    play = create_hero("Warrior", "lock Ann", "award 30", "buy Ann Strength 6", "buy Ann Strength 5")
    assert play.get_spent_points("Ann") == {"Style Points": 0}
    with pytest.raises(RuleViolation, match="pays nothing back"):
        play.run("buy Ann Strength 4")
    play.run("force buy Ann Strength 4")
    assert (play.get_spent_points("Ann"), play.validate_sheet("Ann").sheet.earned_experience) == (
        {"Style Points": 0},
        30,
    )


def test_lowering_skill_flags_dependent_gimmicks():
    validation = create_hero("Warrior", "buy Ann Melee 2").validate_sheet("Ann")
    assert {problem.trait_key for problem in validation.errors} == {"gimmick:Advanced Parry", "gimmick:Heavy Strike"}
    assert validation.sheet["gimmick:Heavy Strike"] == 1


def test_paper_character_pays_only_for_purchases_after_lock():
    play = create_hero("paper", "buy Ann Strength 7", "buy Ann Health 60", "buy Ann Melee 6", "lock Ann", "award 14")
    assert play.validate_sheet("Ann").errors == []
    play.run("buy Ann Melee 7")
    assert play.get_spent_points("Ann") == {"Style Points": 14}


def test_custom_skill_can_be_bought_and_rolled():
    play = create_hero("blank", "buy Ann Another Cooking", "buy Ann Cooking 4")
    assert play.get_spent_points("Ann")["Skill points"] == 4
    assert "= 11 vs 10: success with Result 1" in play.run("check Ann cook vs routine", dice="3,4")


def test_signature_weapon_not_owned_gives_warning():
    def list_warnings():
        return [
            problem.message for problem in play.validate_sheet("Ann").problems if problem.trait_key.startswith("pick:")
        ]

    play = create_hero("blank", 'buy Ann "Signature Weapon" 1', "buy Ann Sword 1")
    assert list_warnings() == ["Signature Weapon is for a weapon not owned: Dagger."]
    play.run('buy Ann "Chosen weapon" Sword')
    assert list_warnings() == []


def test_creation_pick_is_fixed_but_purchased_pick_is_editable():
    play = create_hero("Warrior", "lock Ann", "award 100 Ann")
    with pytest.raises(RuleViolation, match="Chosen weapon is settled at creation"):
        play.run('buy Ann "Chosen weapon" Axe')
    play.run('buy Ann "Signature Weapon" 2', 'buy Ann "Second weapon" Axe')
    assert play.validate_sheet("Ann").sheet.choices["pick:Signature Weapon 2"] == "Axe"


def test_price_of_one_is_logged_in_singular():
    play = create_hero()
    assert "(1 Skill point)" in play.run("buy Ann Melee 1")
    assert "(2 Bonus points)" in play.run("buy Ann hp +2")


def test_award_without_amount_uses_adventure_setting():
    play = CampaignDriver("randomanime", "create Ann from=Mage", "lock Ann", "award")
    play.run("rule set sp_adventure 7", "award", "award 1")
    assert play.validate_sheet("Ann").sheet.earned_experience == 5 + 7 + 1


def test_second_signature_weapon_costs_full_price():
    play = create_veteran('buy Ann "Signature Weapon" 2')
    assert play.get_spent_points("Ann") == {"Style Points": 10}


@pytest.mark.parametrize(
    ("changes", "line", "message"),
    [
        (["set Ann Melee 3"], "buy Ann Sweep 1", "needs Melee 4"),
        (["set Ann Melee 6"], 'buy Ann "Final Blow" 1', "needs Melee 7"),
        ([], "buy Ann Movement 8", "capped at 7"),
    ],
)
def test_illegal_purchase_after_lock_is_refused(changes, line, message):
    with pytest.raises(RuleViolation, match=message):
        create_veteran(*changes).run(line)
