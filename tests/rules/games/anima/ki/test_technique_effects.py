"""What each designed effect does in play. Ann and Bob have Attack 100, Block 90, damage 60 and Cut AT 4."""

import pytest

from support.anima import RULEBOOK
from support.anima_ki import get_card_stats, start_quick_fight
from support.errors import expect_error
from tableside.rules.errors import RuleError


def design_fang(fields, *lines):
    pools = [f'"Ki {pool}" 60' for pool in ("STR", "DEX", "AGI", "CON", "POW")]
    driver = start_quick_fight(*pools)
    driver.run("rule set ki_accumulation no", *lines, f"design Ann Fang {fields}")
    return driver


def test_table_has_the_34_effects():
    assert len(RULEBOOK.technique_effects) == 34


@pytest.mark.parametrize(("effect", "expected_bonus"), [("Extra attacks", True), ("Limited attacks", False)])
def test_bonus_applies_to_extra_attacks_unless_limited(effect, expected_bonus):
    driver = design_fang(f'effect="{effect}" value=1 effect2=Attack value2=25')
    assert "Fang 25" in driver.run("use Fang Bob", dice="10 30")
    assert ("Fang 25" in driver.run("attack Bob", dice="20 10")) == expected_bonus
    assert driver.list_effects("Ann") == []


@pytest.mark.parametrize(("aim", "expected"), [("head", "= 115"), ("torso", "= 150")])
def test_aiming_offsets_at_most_the_penalty(aim, expected):
    """The head is -60 and the torso -10."""
    assert expected in design_fang("effect=Aiming value=25").run(f"use Fang Bob aim={aim} counter=never", dice="50 60")


def test_critical_bonus_raises_the_critical_level():
    """30 of Bob's 50 LP are lost; with the face 11 and the bonus, the level is 91."""
    driver = design_fang("effect=Critical value=50", "set Bob lp 50")
    assert "91" in driver.run("use Fang Bob", dice="89 5 11 89")


def test_ranged_technique_is_a_shot_and_reaches_its_distance():
    driver = design_fang("effect=Range value=10")
    driver.run("map new 30 5", "place Ann 1,1", "place Bob 25,1")
    with expect_error("out_of_range"):
        driver.run("use Fang Bob")
    driver.run("place Bob 4,1")
    assert "shot 80" in driver.run("use Fang Bob", dice="10 89")


def test_area_technique_attacks_each_target_for_one_attack():
    log = design_fang("effect=Area value=5", "add Cid init 1").run("use Fang Bob,Cid", dice="20 10 20 10")
    assert "hits Bob" in log and "hits Cid" in log


def test_supernatural_attack_meets_energy_armor_at_no_penalty():
    assert "by 50: 50% of 60 against AT 0" in design_fang("effect=Supernatural").run("use Fang Bob", dice="50 10")


@pytest.mark.parametrize(("dice", "expected"), [("60 10 39", ["Blind"]), ("60 10 40", []), ("20 10", [])])
def test_state_needs_damage_and_a_failed_resistance(dice, expected):
    """PhR 80 costs 10 MK and 3 Ki, and blindness 15 and 5 more. Bob has PhR 40."""
    driver = design_fang("effect=State value=80 kind=Blindness")
    row = driver.campaign.rulebook.powers["Fang"]
    driver.run("use Fang Bob", dice=dice)
    assert (driver.list_effects("Bob"), row.mk, row.cost) == (expected, 25, {"ki_pow": 8})


@pytest.mark.parametrize(("effect", "expected"), [("Block", True), ("Limited block", False)])
def test_limited_block_allows_no_counterattack(effect, expected):
    driver = design_fang(f'effect="{effect}" value=50')
    driver.run("next")
    log = driver.run("attack Ann technique=Fang counter=always", dice="10 10 10 5" if expected else "10 10")
    assert ("counterattacks" in log, driver.list_effects("Ann")) == (expected, [])


def test_counterattack_bonus_adds_to_the_counter():
    driver = design_fang("effect=Counterattack value=40")
    driver.run("next")
    assert "+ Fang 40" in driver.run("attack Ann technique=Fang counter=always", dice="10 50 10 50")


def test_extra_defence_delays_the_penalty_by_one():
    driver = design_fang('effect="Extra defences" value=1', 'set Bob "base attacks" 3')
    driver.run("use Fang", "next")
    logs = [driver.run("attack Ann counter=never", dice="10 50") for _ in range(3)]
    assert ["repeated defence 30" in log for log in logs] == [False, False, True]


def test_armor_is_a_layer():
    """Against Cut 4 the layer of 3 adds half; against Energy 0 it counts whole."""
    driver = design_fang("effect=Armor value=3")
    driver.run("use Fang")
    armor = get_card_stats(driver)["Armor Types"]
    assert "Cut 5" in armor and "Energy 3" in armor


def test_damage_resistance_takes_the_attack_without_a_defence():
    driver = design_fang('effect="Damage Resistance" value=200')
    driver.run("use Fang", "next")
    assert "has no defence" in driver.run("attack Ann", dice="50")
    assert driver.get_meters("Ann")["lp"] == 153


def test_house_effect_row_is_offered_and_played():
    row = 'rule add technique_effects Vigor step="self heal N" pool=CON values=30 primary=3 mk=25'
    driver = design_fang("effect=Vigor", row, "set Ann lp 100")
    driver.run("use Fang")
    assert (driver.get_meters("Ann")["lp"], driver.get_meters("Ann")["ki_con"]) == (130, 57)


def test_armor_above_the_worn_layer_halves_that_one():
    """Ann's Impact AT is 2."""
    driver = design_fang("effect=Armor value=4")
    driver.run("use Fang")
    assert "Impact 5" in get_card_stats(driver)["Armor Types"]


@pytest.mark.parametrize(("fields", "expected"), [("", "area 5 m around"), ("effect2=Range value2=20", "area 5 m")])
def test_area_surrounds_the_user_unless_it_has_a_range(fields, expected):
    assert expected in design_fang(f"effect=Area value=5 {fields}").campaign.rulebook.powers["Fang"].steps


def test_state_of_a_higher_level_is_not_offered():
    with pytest.raises(RuleError, match="Coma"):
        design_fang("effect=State kind=Coma")
