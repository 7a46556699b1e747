"""Breathers, bleeding and rest."""

import pytest

from support.errors import expect_error
from support.play import CampaignDriver


def test_breather_takes_whole_turn_and_restores_resources_and_feats(start_duel):
    play = start_duel(bo={"feat:Quick Draw": 1}, first="Bo")
    play.run('use "Quick Draw"', "effect Bo Panicked")
    pool_values = {"endurance": 3, "nerve": 0, "stamina": 1, "swiftness": 0, "work": 6}
    play.run(*(f"set Bo {pool} {value}" for pool, value in pool_values.items()), "breather")
    assert (play.format_pools("Bo"), play.list_effects("Bo")) == ("9/3/1/4/3/7", [])
    assert play.get_card("Bo")["Unexpended"] == "Quick Draw 1/1"
    with expect_error("no_actions_left", "Bo"):
        play.run("move")
    play.run("undo", "move")
    with expect_error("no_actions_left", "2 actions"):
        play.run("breather")


def test_breather_ending_at_zero_nerve_keeps_panic(start_duel):
    play = start_duel()
    play.run("set Ash nerve -1", "effect Ash Panicked", "breather")
    assert (play.get_meters("Ash")["nerve"], play.list_effects("Ash")) == (0, ["Panicked"])


def test_dying_character_bleeds_each_turn_until_dead(bleeding_duel):
    assert (bleeding_duel.get_meters("Ash")["blood"], bleeding_duel.list_tags("Ash")) == (-3, ["dying"])
    bleeding_duel.run(*["next"] * 4)
    assert bleeding_duel.get_status("Ash") == "down"
    assert "Ash dies" in bleeding_duel.run("next")
    assert "beyond healing" in bleeding_duel.run("heal Ash 20")


def test_rest_stops_before_death(bleeding_duel):
    assert "Stopped after 17 seconds" in bleeding_duel.run("end", "rest night")
    assert bleeding_duel.get_meters("Ash")["blood"] == -5


def test_interrupted_rest_reports_current_blood():
    play = CampaignDriver("anomaly", "damage Bo 17", "end", demo=True)
    text = play.run("rest night")
    last_blood = -play.view.get_character(play.get_character("Bo").id).meters[1].maximum + 1
    assert f"Bo may die (dying at Blood {last_blood}," in text


def test_nerve_collapse_lasts_until_night_of_rest(play):
    play.create_character("Ash").run("damage Ash 12 nerve", "heal Ash 12 nerve", "rest short", dice=[])
    assert play.list_tags("Ash") == ["collapsed"]
    play.run("rest night")
    assert play.get_status("Ash") == "up"


@pytest.mark.parametrize(
    ("length", "pools"),
    [
        ("9 minutes", "1/1/1/1/1/1"),
        ("10 minutes", "1/1/1/6/6/6"),
        ("night", "2/6/6/6/6/6"),
        ("3 days", "4/6/6/6/6/6"),
        ("night ease=active", "1/1/1/1/1/1"),
    ],
)
def test_rest_restores_pools_by_duration_and_activity(play, length, pools):
    play.create_character("Ash").run(*(f"set Ash {pool} 1" for pool in list(play.get_meters("Ash"))[1:]))
    play.run("effect Ash Panicked until=forever", f"rest {length}")
    assert play.format_pools("Ash") == pools
    assert bool(play.list_effects("Ash")) == pools.endswith("1")


def test_night_of_light_activity_restores_feats_but_no_vitals(start_duel):
    play = start_duel({"feat:Quick Draw": 1})
    play.run('use "Quick Draw"', "set Ash endurance 2", "end", "rest night ease=easy")
    card = play.get_card("Ash")
    assert (card["Unexpended"], card["In hand"]) == ("Quick Draw 1/1", "Sword")
    assert play.format_pools("Ash") == "6/2/6/6/6/6"


def test_night_rest_duration_follows_setting(play):
    play.override_rule("settings.night_hours", 10)
    play.create_character("Ash").run("set Ash endurance 1", "rest night")
    assert play.get_meters("Ash")["endurance"] == 6
