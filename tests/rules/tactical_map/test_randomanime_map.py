"""RandomAnime on a map. Kaede, whose turn it is, has Movement Rate 3 and a sword."""

import pytest

from support.errors import expect_error
from support.maps import create_map_fight, get_position


def create_fight(*lines, **positions):
    return create_map_fight("randomanime", {"Kaede": "5,5", **positions}, *lines)


def list_wield_lines(weapon):
    """Kaede takes up `weapon`, and has a fresh turn."""
    return [f'set Kaede "{weapon}" 1', "drop Shield", f"draw {weapon}", *["next"] * 8]


def test_normal_move_is_free_and_divisible_and_a_run_is_an_action():
    play = create_fight("move to=10,5", "move to=14,5")
    assert play.get_state("Kaede").used_actions == 0
    play.run("move to=15,5", "move to=23,5")
    assert play.get_state("Kaede").used_actions == 1
    with expect_error("no_actions_left"):
        play.run("move to=24,5")


def test_run_adds_one_normal_move():
    assert get_position(create_fight("run", "move to=23,5"), "Kaede") == (23, 5)


def test_move_follows_movement_rate_not_reflexes():
    play = create_fight("set Kaede Reflexes 7", 'set Kaede "Movement Rate" 4')
    assert play.view.map.get_allowance(play.get_character("Kaede").id) == (12, 12)


def test_heavy_weapon_attack_is_full_action_with_only_normal_move():
    play = create_fight(*list_wield_lines("Heavy sword"), b1="15,5")
    with expect_error("too_far", "9 yards"):
        play.run("move to=5,15")
    play.run("attack b1 approach=yes")
    assert play.get_state("Kaede").has_used_full_action


def test_pole_weapon_reaches_two_yards():
    with expect_error("out_of_range"):
        create_fight(b1="7,5").run("attack b1")
    assert "attacks" in create_fight(*list_wield_lines("Pole weapon"), b1="7,5").run("attack b1")


@pytest.mark.parametrize("lines", [["place b1 10,5"], ["move to=11,5", "move to=12,5", "place b1 13,5"]])
def test_charge_without_straight_run_of_five_yards_is_refused(lines):
    with expect_error("no_run"):
        create_fight(*lines).run("attack b1 approach=yes manner=charge")


@pytest.mark.parametrize("weapon", ["Pole weapon", "Heavy axe"])
def test_set_weapon_meets_charge_and_unhorses_rider(weapon):
    play = create_fight(*list_wield_lines(weapon), "brace", "go Captain", "effect Captain Mounted", Captain="20,5")
    text = play.run("attack Kaede approach=yes manner=charge", dice="6 4")
    assert "set weapon" in text and "charge is broken" in text
    assert "Prone" in play.list_effects("Captain") and "Mounted" not in play.list_effects("Captain")


def test_sword_cannot_be_set_against_charge():
    with expect_error("cannot_brace"):
        create_fight().run("brace")


@pytest.mark.parametrize(("weapon", "is_penalized"), [("Axe", True), ("Pole weapon", False)])
def test_only_pole_weapon_strikes_rider_without_penalty(weapon, is_penalized):
    play = create_fight(*list_wield_lines(weapon), "effect b1 Mounted", b1="6,5")
    assert ("- rider 2" in play.run("attack b1")) == is_penalized


def test_rider_moves_twice_as_far():
    assert get_position(create_fight("mount", "move to=23,5"), "Kaede") == (23, 5)


def test_shove_moves_target_two_yards():
    play = create_fight(b1="6,5")
    play.run("attack b1 manner=shove", dice="6 5")
    assert get_position(play, "b1") == (8, 5)


def test_prone_character_cannot_move():
    with expect_error("cannot_move"):
        create_fight("effect Kaede Prone").run("move to=6,5")


def test_cover_lowers_the_odds_like_its_penalty():
    play = create_fight("go Yuna", Yuna="5,8", b1="15,8")
    expected = play.preview_line("attack b1 modifier=-2").attack
    play.run("terrain cover 14,8")
    assert play.preview_line("attack b1").attack == expected


def test_fireball_catches_allies_and_tactics_avoid_that():
    play = create_fight("set Yuna Fireball 1", "go Yuna", Yuna="20,5", b1="7,5", b2="8,7", b3="12,5")
    assert "attacks Bandit 1, Bandit 2, Kaede with Fireball" in play.run("use Fireball at=7,5")
    assert "Kaede" not in play.run("undo", "force auto").replace("Kaede's turn", "")


@pytest.mark.parametrize(
    ("tile", "lines", "is_charge"),
    [("12,5", (), True), ("9,5", (), False), ("12,5", ("set b1 hp 3",), False)],
    ids=["long run", "short run", "hurt"],
)
def test_tactics_charge_only_after_a_long_run_while_not_hurt(tile, lines, is_charge):
    play = create_fight(*lines, "go b1", "auto", b1=tile)
    assert ("Charging" in play.list_effects("b1")) == is_charge


def test_tactics_do_not_charge_a_set_weapon():
    play = create_fight(*list_wield_lines("Pole weapon"), "brace", "go b1", "auto", b1="12,5")
    assert get_position(play, "b1")[0] == 6 and "Charging" not in play.list_effects("b1")


def test_charge_after_run_past_target_is_refused():
    play = create_fight(*list_wield_lines("Pole weapon"), "rule set charge_yards 4", "move to=5,9", b1="7,7")
    with expect_error("no_run"):  # the run starts and ends 2 yards from the target
        play.run("attack b1 manner=charge")


def test_attack_ends_the_run_that_a_charge_needs():
    play = create_fight("attack Captain approach=yes actions=2", Captain="12,5")
    with expect_error("no_run"):
        play.run("attack Captain manner=charge")
