"""The bonus and the extra dice of each roll."""

import pytest

from support.anomaly import build_feat_ratings


@pytest.mark.parametrize(
    ("trait", "expected"),
    [
        ("Intimidation", (0 + 1, 0)),
        ("Charm", (0 - 1, 0)),
        ("Stealth", (2 - 1 - 1, 0)),
        ("Blades", (2 + 2, 4)),
        ("Polearms", (2 + 2, 2)),
        ("STR", (3, 0)),
        ("Law attribute=WIL good=-2 modifier=1", (2 + 1, -2)),
    ],
)
def test_check_sums_ranks_size_and_proficiency_dice(play, trait, expected):
    play.create_character("Bo", ratings={"specialization:Melee/Blades": 2})
    assert play.preview_roll(f"check Bo {trait}") == expected


@pytest.mark.parametrize(
    ("trigger", "loses_backgrounds", "expected_dice"), [(1, False, 3), (0, False, -1), (1, True, 1)]
)
def test_complex_weapon_dice_depend_on_specialization_and_panic(start_duel, trigger, loses_backgrounds, expected_dice):
    ratings = {"gear:Rifle": 1, "background:Ranged Weaponry": 2}
    play = start_duel(ratings | {"specialization:Ranged Weaponry/Trigger": trigger}, weapon="Rifle")
    if loses_backgrounds:
        play.run("damage Ash 6 nerve", dice=[1])
    assert play.preview_roll("attack Bo") == (3, expected_dice)


def test_penalties_stack_unless_negated_by_feats(start_duel):
    ratings = build_feat_ratings("Blind Fighting", "Skill negation") | {"gear:Maul": 1}
    play = start_duel(ratings, weapon="Maul", **{"pick:Skill negation 1": "Pain"})
    play.run("effect Ash Darkness", "effect Ash Pain", "effect Ash Fear", "effect Bo Darkness")
    assert play.preview_roll("attack Bo penalty=Fear,Slippery") == (3, 2 - 3)
    assert (play.get_card("Bo")["Fight"], play.get_card("Bo")["Toughness"]) == ("+5", "+5")
    play.override_rule("settings.penalty_dice", 2)
    assert play.preview_roll("attack Bo") == (3, 2 - 4)


def test_improficient_penalty_applies_only_in_fight(start_duel):
    play = start_duel()
    assert play.preview_roll("check Bo Trigger") == (2, -1)
    play.run("end")
    assert play.preview_roll("check Bo Trigger") == (2, 0)


def test_improficient_penalty_does_not_apply_to_knowledges(start_duel):
    play = start_duel()
    assert (play.preview_roll("check Ash Surgery"), play.preview_roll("check Ash Law")) == ((2, -1), (2, 0))


def test_custom_effect_modifies_bonus_and_dice(start_duel):
    play = start_duel()
    play.run("effect Ash Blessed modifier=2", "effect Ash Lucky modifier=1 to=dice")
    assert play.preview_roll("attack Bo") == play.preview_roll("check Ash Fight") == (5, 3)


def test_quick_npc_rolls_sheet_values_and_is_never_improficient(play):
    play.run("add Thug grade=Weak", "add Boss grade=Strong", "start")
    rolls = ("Fight", "Parry", "Dodge", "Damage", "Toughness")
    assert [play.get_card("Thug")[name] for name in rolls] == ["+2", "+2", "+2", "+4", "+2"]
    assert (play.preview_roll("check Boss Stealth"), play.preview_roll("check Boss WIL")) == ((4, 1), (3, 0))
    play.run("damage Boss 8 nerve", dice=[5])
    assert play.preview_roll("check Boss Stealth") == (4, 0)


def test_upgrades_add_to_their_rolls(start_duel):
    ratings = {"quality:Sword": 2, "quality:Light armor": 2, "feat:Power Attack": 1}
    upgrades = ("Sword/Parry", "Sword/power", "Light armor/Toughness")
    play = start_duel(ratings | {f"upgrade:{name}": 1 for name in upgrades})
    assert (play.get_card("Ash")["Parry"], play.get_card("Ash")["Toughness"]) == ("+4 ▲1", "+4")
    play.run("attack Bo gamble=p1", dice=[9, 1, 1, 6, 4, 3, 3])
    assert play.get_meters("Bo")["endurance"] == 7 - ((3 + 5 + 1 + 1) - (3 + 5))


def test_improvised_and_knocked_down_add_bad_die_and_specialization_prevents_improficient(start_duel):
    play = start_duel({"gear:Chair": 1, "specialization:Medicine/Drugs": 1}, weapon="Chair")
    play.override_rule("weapons.Chair", {"tags": ["Improvised"]})
    play.run("effect Bo Knocked down")
    lines = ("attack Bo", "check Bo Parry", "check Ash Drugs")
    assert [play.preview_roll(line)[1] for line in lines] == [2 - 1, 1 - 1, 1]


@pytest.mark.parametrize(
    ("pool", "expected"),
    [
        ("stamina", ["Climb", "Fight"]),
        ("endurance", ["Climb", "Fight", "Dodge"]),
        ("work", ["Surgery", "Law"]),
        ("swiftness", []),
    ],
)
def test_empty_pool_adds_bad_die_to_its_rolls(play, pool, expected):
    traits = ["Climb", "Fight", "Dodge", "Surgery", "Law", "Charm", "Damage"]
    play.create_character("Ash")
    before = {name: play.preview_roll(f"check Ash {name}")[1] for name in traits}
    play.run(f"set Ash {pool} 0")
    assert [name for name in traits if play.preview_roll(f"check Ash {name}")[1] == before[name] - 1] == expected


def test_culture_feats_negate_penalty_only_for_their_roll_kinds(play):
    play.create_character("Ash", ratings={"feat:Universally Charming": 1})
    play.create_character("Bo", ratings={"feat:Xeno Expert": 1})
    for name, dice in (("Ash", [0, -1, -1]), ("Bo", [-1, -1, 0])):
        lines = [f"check {name} {trait} penalty=Culture" for trait in ("Charm", "Intimidation", "Customs")]
        assert [play.preview_roll(line)[1] for line in lines] == dice


def test_complex_tool_without_specialization_removes_background_dice(play):
    play.override_rule("gear.Scanner", {"tags": ["Complex"], "specialization": "Surgery"})
    play.create_character("Ash", ratings={"gear:Scanner": 1, "background:Medicine": 2})
    assert play.preview_roll("check Ash Surgery with=Scanner") == (2, -1)
    play.run("buy Ash Surgery 1")
    assert play.preview_roll("check Ash Surgery with=Scanner") == (2, 3)


def test_custom_feat_modifier_scales_with_copies(play):
    play.override_rule("feats.Sure Grip", {"modifiers": {"climb": 2}})
    play.create_character("Ash", ratings={"feat:Sure Grip": 2})
    assert (play.preview_roll("check Ash Climb"), play.preview_roll("check Ash Swim")) == ((6, 0), (2, 0))


def test_complex_effect_without_specialization_removes_background_dice(start_duel):
    play = start_duel(bo={"specialization:Melee/Blades": 1})
    play.run("effect Ash Complex", "effect Bo Complex")
    assert (play.preview_roll("check Ash Fight"), play.preview_roll("check Bo Fight")) == ((3, -1), (5, 2 + 1 - 1))


@pytest.mark.parametrize(
    ("key", "value", "reason", "default_origin"),
    [
        ("sizes.Big", {"modifier": 2}, "size", "house"),
        ("traits.Wings", {"deltas": {"Profile": 2}}, "Profile", "house"),
        ("settings.penalty_dice", 2, "Pain", "house"),
    ],
)
def test_logged_modifier_origin_changes_with_rule_override(start_duel, key, value, reason, default_origin):
    play = start_duel({"gear:Pistol": 1}, weapon="Pistol")
    play.run("effect Bo Pain")

    def collect_origins():
        entry = play.session.run_line("attack Bo modifier=99")
        play.run("undo")
        modifiers = [each for part in entry.parts for each in getattr(part, "modifiers", ())]
        return {each.origin for each in modifiers if each.reason == reason}

    assert collect_origins() == {default_origin}
    play.override_rule(key, value)
    assert collect_origins() == {"table"}
