"""The card shows the rolls that would be made."""

import pytest

RIFLE = {"gear:Rifle": 1, "background:Ranged Weaponry": 2}


def test_card_of_unaware_character_shows_no_defense(start_duel):
    play = start_duel()
    play.run("effect Bo Unaware")
    assert play.get_card("Bo")["Defence"] == "none"
    assert not {"Parry", "Dodge", "vs shots"} & play.get_card("Bo").keys()


def test_card_before_fight_matches_card_in_fight(play):
    play.create_character("Ash").create_character("Bo", ratings={"background:Defense": 0, "feat:Blind Fighting": 1})
    play.run("effect Bo Darkness until=forever")
    before = play.get_card("Bo")
    # INS 2 + size 1, Improficient; Blind Fighting negates Darkness.
    assert (before["Parry"], play.preview_roll("check Bo Parry")) == ("+3 ▼1", (3, -1))
    during = play.start_fight("Ash", "Bo").get_card("Bo")
    assert {label: before[label] for label in during} == during


def test_card_in_half_cover_adds_good_die_against_shots(start_duel):
    play = start_duel()
    play.run("cover -1")
    assert (play.get_card("Ash")["Dodge"], play.get_card("Ash")["vs shots"]) == ("+3 ▲1", "+3 ▲2")


def test_parry_check_with_gun_in_hand_uses_fists(play):
    play.create_character("Ash", ratings={"gear:Sword": 0, "gear:Maul": 1, "gear:Pistol": 1}, weapon="Pistol")
    assert play.preview_roll("check Ash Parry") == (3, 1)  # no bad die for the Unwieldy maul


@pytest.mark.parametrize(
    ("ratings", "choices", "expected"),
    [
        ({}, {}, "+2 ▼1"),
        ({"background:Ranged Weaponry": 0}, {}, "+2 ▼1"),
        ({"specialization:Ranged Weaponry/Trigger": 1}, {}, "+2 ▲3"),
        ({"feat:Skill negation": 1}, {"pick:Skill negation 1": "Complex"}, "+2 ▲2"),
    ],
)
def test_complex_weapon_without_rank_is_penalized_once(play, ratings, choices, expected):
    play.create_character("Ash").create_character("Bo", ratings=RIFLE | ratings, weapon="Rifle", **choices)
    assert play.start_fight("Bo", "Ash").get_card("Bo")["Shoot"] == expected
