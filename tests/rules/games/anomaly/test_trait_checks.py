"""Checks, contests, intimidation and first aid."""

import pytest

from support.errors import expect_error
from support.play import CampaignDriver


def test_check_equal_to_difficulty_fails(play):
    assert "failure" in play.create_character("Ash").run("check Ash Climb vs routine", dice=[4])
    assert "success" in play.run("check Ash Climb vs routine", dice=[5])


def test_contest_tie_goes_to_resisting_character(play):
    play.create_character("Ash").create_character("Bo")
    assert "Ash fails to beat Bo" in play.run("contest Ash Stealth Bo Notice", dice=[5, 5])
    assert "Ash beats Bo" in play.run("contest Ash Stealth Bo Notice", dice=[6, 5])


def test_shoot_check_consumes_aim(start_duel):
    play = start_duel()
    play.run("aim")
    assert "Aiming ends" in play.run("check Ash Shoot", dice=[1, 1])


def test_check_with_single_bad_die_logs_its_reason(play):
    assert "- Pain 1" in play.create_character("Ash").run("check Ash Climb penalty=Pain")


@pytest.mark.parametrize(("die", "nerve"), [(8, 6), (7, 8)])
def test_intimidation_costs_nerve_only_if_it_beats_willpower(start_duel, die, nerve):
    play = start_duel({"skill:Social": 1})
    play.run("intimidate Bo", dice=[die, 8])
    assert play.get_meters("Bo")["nerve"] == nerve


def test_first_aid_stabilizes_until_new_damage(bleeding_duel):
    assert "still dying" in bleeding_duel.run("aid Ash", dice=[5, 9])
    bleeding_duel.run("aid Ash", dice=[6, 9])
    bleeding_duel.run("next")
    assert (bleeding_duel.get_meters("Ash")["blood"], bleeding_duel.get_meters("Bo")["work"]) == (-3, 5)
    bleeding_duel.run("damage Ash 1")
    assert bleeding_duel.list_tags("Ash") == ["dying"]
    bleeding_duel.run("heal Ash 12")
    assert (bleeding_duel.format_pools("Ash")[:3], bleeding_duel.get_status("Ash")) == ("6/2", "up")


def test_first_aid_by_dying_character_is_refused_as_unable():
    play = CampaignDriver("anomaly", "damage Bo 17", "go Bo", demo=True)
    with expect_error("cannot_act", "Bo"):
        play.run("aid Bo")
