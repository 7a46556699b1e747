"""Turns and the basic actions."""

import pytest

from support.anomaly import PISTOL
from support.errors import expect_error
from tableside.rules.errors import RuleViolation


def test_action_out_of_turn_is_refused(start_duel):
    with expect_error("wrong_turn", "Bo", error_type=RuleViolation):
        start_duel().run("move by=Bo")


@pytest.mark.parametrize(
    ("name", "ratings", "tags"),
    [
        ("Ash", {}, ["total cover"]),
        ("Bo", {}, []),
        ("Bo", {"trait:Wings": 0}, ["half cover"]),
        ("Bo", {"trait:Wings": 0, "feat:Contortionist": 1}, ["total cover"]),
    ],
)
def test_cover_of_rating_zero_depends_on_profile_and_ends_on_move(play, name, ratings, tags):
    play.create_character(name, ratings=ratings).start_fight(name).run("cover 0")
    assert play.list_tags(name) == tags
    play.run("move")
    assert play.list_tags(name) == []


def test_aim_ends_on_shot_move_damage_or_expiry(start_duel):
    play = start_duel(PISTOL, weapon="Pistol")
    for loss in (["attack Bo"], ["move"], ["damage Ash 1"], ["next"] * 3):
        play.run("aim")
        assert play.preview_roll("force attack Bo") == (3, 1)
        with expect_error("does_not_stack", "Aiming"):
            play.run("aim")
        play.run(*loss)
        assert "Aiming" not in play.list_effects("Ash")
        play.run(*["undo"] * (len(loss) + 1))


def test_focus_applies_to_one_check_and_no_attack(start_duel):
    play = start_duel({"feat:Rapid Focus": 1, "background:Power": 1})
    play.run('use "Rapid Focus"')
    assert (play.format_pools("Ash"), play.get_state("Ash").actions_used) == ("6/6/6/6/5/5", 0)
    assert (play.preview_roll("attack Bo"), play.preview_roll("check Ash Law")) == ((3, 2), (2, 2))
    play.run("check Ash Law")
    assert play.list_effects("Ash") == []


def test_initiative_tie_goes_to_quickness_points_with_quick_npcs_last(play):
    play.run("add Thug")
    play.create_character("Bo").create_character("Ash").run("start", dice=[5, 6, 5])
    assert play.order == ["Ash", "Bo", "Thug"]


def test_initiative_tie_with_equal_quickness_goes_to_older_character(play):
    play.create_character("Zed", "Ash").create_character("Ash").run("start", dice=[5, 5])
    assert play.order == ["Zed", "Ash"]
