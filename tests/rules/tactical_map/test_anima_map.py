"""Anima on a map. It is Celia's turn; the Sniper has a short bow."""

import pytest

from support.errors import expect_error
from support.maps import create_map_fight, get_position


def create_fight(*lines, **positions):
    return create_map_fight("anima", {"Celia": "5,5", **positions}, *lines, options="grid=square")


def test_quarter_move_is_free_and_full_move_is_one_active_action():
    """Movement 8, in her armor, is 90 feet, or 13 tiles of 2 m, of which a quarter is 3."""
    play = create_fight("set Celia AGI 9")
    assert play.campaign.get_profile(play.get_character("Celia")).feet_per_turn == 90
    play.run("move to=8,5")
    assert play.get_state("Celia").turn.action_count == 0
    play.run("move to=9,5", "move to=18,5")
    assert (get_position(play, "Celia"), play.get_state("Celia").turn.action_count) == ((18, 5), 1)
    with expect_error("too_far"):
        play.run("move to=19,5")


def test_bow_reaches_its_range():
    with expect_error("out_of_range", "42 m", "40 m"):
        create_fight("go Sniper", Sniper="26,5").run("attack Celia")


def test_cover_lowers_the_odds_like_its_penalty():
    play = create_fight("go Sniper", Sniper="15,5")
    expected = play.preview_line("attack Celia modifier=-40").attack
    play.run("terrain cover 6,5")
    assert play.preview_line("attack Celia").attack == expected


def test_charge_needs_its_run():
    play = create_fight(b1="6,5", b2="5,8")
    with expect_error("no_run"):
        play.run("attack b1 situation=charge")
    assert "Charging" in play.run("attack b2 situation=charge approach=yes")


@pytest.mark.parametrize(("column", "range_name"), [(7, "15ft"), (17, "80ft"), (18, "300ft")])
def test_measured_projection_range_gives_odds_of_typed_range(column, range_name):
    play = create_fight("go Orsolo", Orsolo="5,10", b1=f"{column},10")
    on_map = play.preview_line("use Ember b1").attack
    play.run("map off")
    assert on_map and on_map == play.preview_line(f"use Ember b1 range={range_name}").attack


def test_touch_needs_adjacent_target():
    with expect_error("out_of_range"):
        create_fight("go Orsolo", Orsolo="5,10", b1="8,10").run("use Ember b1 range=touch")
