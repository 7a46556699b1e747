"""Checks and contests."""

from support.randomanime import grant_traits, start_duel


def test_example_17_wound_penalty_applies_to_checks_but_not_defense():
    play = start_duel("Warrior", "Warrior", "set Ann wounds 2")
    assert "(Melee 5 - Wounds 2) = 14 vs 12: success with Result 2" in play.run("check Ann Melee vs 12", dice="5,6")
    assert "vs Melee DT 13" in play.run("next", "attack Ann", dice="1,1")


def test_great_leap_opens_only_owner_roll():
    play = start_duel("Warrior", "Warrior", *grant_traits("Ann", "Great Leap"))
    assert "Result 17" in play.run("check Ann Athletics vs 13", dice="5,5,5,5,6")
    assert "Result 10" in play.run("check Bo Athletics vs 13", dice="5,5,5,5,6")


def test_skill_contest_takes_action_and_defender_wins_tie():
    play = start_duel()
    text = play.run("contest Ann Athletics Bo Athletics actions=2", dice="4,4, 3,3")
    assert "(Athletics 4 - 2 actions 2) = 10" in text
    assert "Bo beats Ann" in text
    assert play.get_state("Ann").used_actions == 1


def test_hand_of_fate_substitutes_luck_in_check():
    play = start_duel("Warrior", "Warrior", *grant_traits("Ann", "Hand Of Fate"))
    assert "(Luck 3) = 10" in play.run("check Ann Lore instants=Hand", dice="3,4")
