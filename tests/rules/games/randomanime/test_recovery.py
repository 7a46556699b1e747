"""Recovery each turn, after a scene and through rest."""

from support.randomanime import get_lost_hp, grant_traits, start_duel


def test_mp_regenerate_each_turn_unless_dead():
    play = start_duel(
        "Mage", "Warrior", *grant_traits("Ann", "Deep Well"), "set Ann mp 3", "set Bo mp 3", "set Bo hp 0"
    )
    play.run("next")
    assert (play.get_meters("Ann")["mp"], play.get_meters("Bo")["mp"]) == (5, 4)
    play.run("set Bo wounds 0", "next", "next")
    assert (play.turn, play.get_meters("Bo")["mp"]) == ("Ann", 4)


def test_scene_end_night_and_week_restore_their_pools():
    play = start_duel(
        "Warrior", "Warrior", "damage Ann 10", "damage Ann 2 wounds", "damage Ann 3 temp", "damage Ann 9 mp"
    )
    play.run("end")
    assert play.get_meters("Ann") == {"hp": 19, "wounds": 3, "mp": 12}
    play.run("rest night")
    assert play.get_meters("Ann") == {"hp": 29, "wounds": 3, "mp": 12}
    play.run("rest 4 days", "rest 3 days")
    assert play.get_meters("Ann")["wounds"] == 4


def test_short_or_active_night_restores_no_hp():
    play = start_duel("Warrior", "Warrior", "damage Ann 5")
    play.run("end", "rest 7 hours", "rest night ease=active")
    assert get_lost_hp(play, "Ann") == 5


def test_night_length_follows_setting():
    play = start_duel("Warrior", "Warrior", "damage Ann 5", "rule set night_hours 10")
    assert "10 hours" in play.run("end", "rest night")
    assert get_lost_hp(play, "Ann") == 0


def test_rest_while_unwounded_does_not_count_toward_later_wound():
    play = start_duel()
    play.run("end", "rest 6 days", "damage Ann 1 wounds", "rest 6 days")
    assert play.get_meters("Ann")["wounds"] == 4
