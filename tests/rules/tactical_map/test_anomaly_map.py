"""Anomaly on a map. Ash, whose turn it is, moves 7 m; Ines has a pistol with a range of 20 m."""

import pytest

from support.errors import expect_error
from support.maps import create_map_fight, get_position


def create_fight(*lines, **positions):
    return create_map_fight("anomaly", {"Ash": "5,5", "Ines": "5,10", **positions}, *lines)


def test_charging_strike_makes_move_and_attack_one_action():
    plain, charging = (create_fight(f"attack r1 approach=yes {feats}", r1="13,5") for feats in ("", "feats=Charging"))
    assert [play.get_state("Ash").actions_used for play in (plain, charging)] == [2, 1]
    assert (get_position(charging, "Ash"), charging.get_meters("Ash")["swiftness"]) == ((12, 5), 5)
    assert charging.view.map.get_allowance(charging.get_character("Ash").id).free == 0


@pytest.mark.parametrize("distance", [20, 21, 40])
def test_measured_range_gives_odds_of_typed_range(distance):
    play = create_fight("go Ines", r1=f"{5 + distance},10")
    on_map = play.preview_line("attack r1").attack
    play.run("map off")
    assert on_map == play.preview_line(f"attack r1 range={distance}").attack


def test_shot_beyond_double_range_is_refused():
    with expect_error("out_of_range", "40 m"):
        create_fight("go Ines", r1="46,10").run("attack r1")


def test_cover_tile_is_half_cover_for_normal_body():
    play = create_fight("go Ines", r1="15,10")
    expected = play.preview_line("attack r1 caught=half").attack
    assert expected != play.preview_line("attack r1").attack
    play.run("terrain cover 14,10")
    assert play.preview_line("attack r1").attack == expected


def test_positive_profile_gets_no_cover_from_tile():
    play = create_fight("go Lookout", Lookout="5,15", Bo="15,15")
    expected = play.preview_line("attack Bo").attack
    play.run("terrain cover 14,15")
    assert play.preview_line("attack Bo").attack == expected


def test_contortionist_has_total_cover_in_half_cover_location():
    with expect_error("total_cover"):
        create_fight("go Lookout", "terrain cover 14,15", Lookout="5,15", Wren="15,15").run("attack Wren")


@pytest.mark.parametrize("action", ["aim", "cover"])
def test_move_loses_aim_and_cover(action):
    play = create_fight("go Ines", action, "move to=6,10")
    assert (play.list_effects("Ines"), play.get_state("Ines").cover_rating) == ([], None)


def test_knocked_down_character_cannot_move():
    with expect_error("cannot_move"):
        create_fight('effect Ash "Knocked down"').run("move to=6,5")


@pytest.mark.parametrize(("swiftness", "expected_attack_count"), [(6, 2), (0, 1)])
def test_tactics_use_charging_strike_if_they_can_pay(swiftness, expected_attack_count):
    play = create_fight(f"set Ash swiftness {swiftness}", Foreman="13,5", Ines="1,19")
    assert play.run("force auto").count("Ash Fight") == expected_attack_count
