"""Attacks: hits, limits, range, cover and several targets."""

import pytest
from icepool import d10

from support.anomaly import MISS, PISTOL, build_feat_ratings
from support.errors import expect_error
from tableside.rules.errors import RuleViolation


def test_attack_that_hits_deals_damage_and_can_be_undone(start_duel):
    play = start_duel()
    play.run("attack Bo", dice=[2, 8, 5, 6, 4, 7, 3])
    assert play.format_pools("Bo") == "9/3/7/6/5/7"
    play.run("undo")
    assert play.format_pools("Bo") == "9/7/8/6/5/7"


def test_attack_that_ties_misses(start_duel):
    assert "Ash misses Bo" in start_duel().run("attack Bo", dice=[6, 1, 1, 6, 4])


def test_second_attack_after_impact_burns_last_stamina_is_skipped(start_duel):
    play = start_duel(build_feat_ratings("Mighty Blows"))
    play.run("set Ash stamina 1")
    line = "attack Bo attacks=2 feats=Mighty their_modifier=-99"
    damage_die = (d10 + 5 - d10 - 5).clip(0, None)
    mean = float(damage_die.mean() * (1 + (damage_die < 2).probability(True)))
    assert play.preview_line(line).attack.mean_damage == pytest.approx(mean)
    assert "no further attack" in play.run(line, dice=[2, 8, 5, 6, 4, 7, 3])
    assert (play.format_pools("Bo"), play.get_state("Ash").actions_used) == ("9/3/7/6/5/7", 1)


def test_second_attack_burns_stamina_and_third_is_refused(start_duel):
    play = start_duel()
    play.override_rule("settings.actions", 3)
    play.run("attack Bo", dice=MISS)
    play.run("attack Bo", dice=[1, 1, 1, 9])
    assert (play.get_meters("Ash")["stamina"], play.get_meters("Bo")["swiftness"]) == (5, 5)
    with expect_error("attack_limit", "2 attacks", error_type=RuleViolation):
        play.run("attack Bo")


def test_second_attack_burns_last_stamina_before_roll(start_duel):
    play = start_duel()
    play.run("attack Bo", "set Ash stamina 0")
    with expect_error("insufficient_resource", "Stamina", error_type=RuleViolation):
        play.run("attack Bo")
    play.run("set Ash stamina 1")
    assert play.preview_roll("attack Bo") == (3, 1)


def test_attack_on_several_targets_rolls_for_each_and_is_one_undo(play):
    play.create_character("Ash").run("add Thug x3 init 1")
    play.start_fight("Ash")
    with expect_error("attack_limit", "2 attacks", error_type=RuleViolation):
        play.run("attack thug*")
    play.run("attack t1,t2", dice=[5, 1, 1, 1, 1, 5, 5] * 2)
    assert play.format_pools("t1") == play.format_pools("t2") == "6/4/5/6/6/6"
    play.run("undo")
    assert play.format_pools("t1") == play.format_pools("t2") == "6/6/6/6/6/6"


@pytest.mark.parametrize(("die", "effects"), [(6, []), (7, ["Rattled"])])
def test_hit_by_margin_of_six_rattles(start_duel, die, effects):
    play = start_duel()
    play.run("attack Bo", dice=[die, 1, 1, 1, 1, 1, 9])
    assert play.list_effects("Bo") == effects


def test_unaware_target_is_difficulty_three_minus_profile_against_shot(start_duel):
    play = start_duel(PISTOL)
    assert play.preview_line("attack Bo caught=unaware").roll.term.difficulty == 3
    play.run("effect Bo Unaware")
    assert play.preview_line("attack Bo with=Pistol").roll.term.difficulty == 1


def test_shot_is_refused_by_total_cover_and_hindered_by_half_cover(start_duel):
    play = start_duel(PISTOL, first="Bo", weapon="Pistol")
    play.run("cover 2", "next")
    with expect_error("total_cover", "Bo", error_type=RuleViolation):
        play.run("attack Bo")
    assert "Ash misses" in play.run("attack Bo caught=half", dice=[1, 1, 1, 9])


def test_shot_beyond_range_has_bad_die_and_beyond_double_is_refused(start_duel):
    play = start_duel(PISTOL, weapon="Pistol")
    assert [play.preview_roll(f"attack Bo range={metres}")[1] for metres in (20, 21, 40)] == [0, -1, -1]
    with expect_error("out_of_range", "40 m"):
        play.run("attack Bo range=41")


def test_attack_with_physical_dice_prompts_for_each_roll(start_duel):
    play = start_duel()
    play.run("dice Ash table", "dice Bo table")
    suspended = play.answer_prompt(play.start_action("attack Bo"))
    for faces in ("2 8 5", "6 4", "7", "3"):
        suspended = play.answer_prompt(suspended, faces)
    assert play.format_pools("Bo") == "9/3/7/6/5/7"


def test_attack_that_needs_draw_offers_no_second_attack(start_duel):
    with expect_error("unused_argument", "attacks"):
        start_duel(PISTOL).run("attack Bo with=Pistol attacks=2")
