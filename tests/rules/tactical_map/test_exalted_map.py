"""Exalted on a map. Mirel, whose turn it is, has Strength 4 and Dexterity 4, and so runs 16 yards."""

import re

import pytest

from support.errors import expect_error
from support.exalted_charms import create_solars
from support.maps import create_map_fight, get_position


def create_fight(*lines, **positions):
    return create_map_fight("exalted", {"Mirel": "5,5", **positions}, *lines)


def test_half_run_is_free_and_whole_run_takes_the_turn():
    assert create_fight("move to=13,5").get_state("Mirel").turn.remaining_actions == 1
    play = create_fight("move to=14,5", "move to=21,5")
    assert play.get_state("Mirel").turn.remaining_actions == 0
    with expect_error("too_far"):
        play.run("move to=22,5")


def test_run_command_allows_whole_distance():
    assert get_position(create_fight("run", "move to=21,5"), "Mirel") == (21, 5)


def test_approach_uses_only_half_run():
    assert get_position(create_fight("attack Captain approach=yes", Captain="14,5"), "Mirel") == (13, 5)
    with expect_error("out_of_range"):
        create_fight(Captain="15,5").run("attack Captain approach=yes")


@pytest.mark.parametrize("wall_lines", [[], ["terrain wall 8,5"]], ids=["open", "wall"])
def test_three_points_of_raw_damage_knock_back_one_yard(wall_lines):
    play = create_fight(*wall_lines, s1="6,5")
    text = play.run("attack s1")
    raw_damage = 4 + 5 + int(re.search(r"Daiklave 5 \+ net (\d+)", text)[1])
    assert get_position(play, "s1") == (7 if wall_lines else 6 + raw_damage // 3, 5)


def test_throw_carries_target_strength_yards():
    play = create_fight(s1="6,5")
    play.run("attack s1 move=throw modifier=20")
    assert get_position(play, "s1") == (10, 5)


@pytest.mark.parametrize(("weapon", "reach"), [("Spear", 2), ("Knife", 1)])
def test_long_weapon_reaches_two_yards(weapon, reach):
    play = create_fight(f"set Mirel {weapon} 1", f"ready {weapon} actions=2", s1=f"{6 + reach},5", s2=f"{5 - reach},5")
    with expect_error("out_of_range"):
        play.run("attack s1")
    assert "attacks" in play.run("attack s2")


def test_lance_charge_needs_its_run():
    play = create_fight("set Mirel Lance 1", "set Mirel Ride 3", "mount Mirel Warhorse", s1="7,5", s2="5,14")
    with expect_error("no_run"):
        play.run("attack s1 with=Lance move=charge")
    assert "(charge)" in play.run("attack s2 with=Lance move=charge approach=yes")


@pytest.mark.parametrize("yards", [100, 200, 400])
def test_measured_range_and_cover_give_odds_of_typed_ones(yards):
    column = 1 + yards // 10
    positions = {"Archer": "1,5", "Tesk": f"{column},5"}
    play = create_map_fight("exalted", positions, "go Archer", f"terrain cover {column},5", options="scale=10")
    on_map = play.preview_line("attack Tesk").attack
    play.run("map off")
    assert on_map and on_map == play.preview_line(f'attack Tesk range={yards} situation="50% cover"').attack


@pytest.mark.parametrize("label", ["Prone", "Clinched"])
def test_prone_or_clinched_character_cannot_move(label):
    with expect_error("cannot_move"):
        create_fight(f"effect Mirel {label}").run("move to=6,5")


def test_rider_moves_at_speed_of_mount():
    play = create_fight("mount Mirel Warhorse", "move to=20,5")
    assert play.get_state("Mirel").turn.remaining_actions == 1
    with expect_error("too_far"):
        create_fight("rule edit mounts Warhorse run=0", "mount Mirel Warhorse", "move to=22,5")


def preview_split(*lines):
    """Ann deals at least 8 raw damage, and so 2 yards of knockback. Bob has no defence, and cannot fall."""
    play = create_solars("Excellent Strike")
    play.run("effect Bob Tough modifier=90 to=health", "effect Bob Prone", "map new 30 3 empty")
    play.run("place Ann 1,1", "place Bob 10,1", "start", *lines)
    return play.preview_line("attack Bob actions=2").attack, play.preview_line("attack Bob actions=2 keep=1").attack


def test_split_odds_omit_attack_on_target_knocked_out_of_reach():
    split, first = preview_split("move to=9,1")
    miss_chance, second = 0.6**4, preview_split("move to=9,1", "effect Ann Slow modifier=-1 to=attack")[1]
    assert split.mean_damage == pytest.approx(first.mean_damage + miss_chance * second.mean_damage)


@pytest.mark.parametrize("lines", [("move to=9,1", "terrain wall 11,1"), ("place Ann 9,1",)])
def test_split_odds_keep_attack_if_wall_or_free_move_prevents_gap(lines):
    assert preview_split(*lines)[0].mean_damage == pytest.approx(preview_split("map off")[0].mean_damage)


def create_sorcery_fight():
    play = create_solars(
        "Terrestrial Circle Sorcery", ratings={"spell:Death of Obsidian Butterflies": 1, "ability:Occult": 9}
    )
    play.run("side Bob foes", "add Thug init 1", "map new 40 9 empty")
    play.run("place Ann 20,5", "place Bob 25,5", "place Thug 2,5", "start")
    return play


def test_shaped_area_catches_those_inside_at_release():
    play = create_sorcery_fight()
    play.run("use Death Bob", "place Bob 2,4", "place Thug 25,5")
    text = play.run("next", "next", "next", "next", "next")
    assert "Thug" in text.partition("releases")[2].partition("'s turn")[0]
    assert not play.get_state("Bob").marked_count
    assert play.get_state("Thug").marked_count


def test_tactics_aim_shaped_area_again_at_release():
    play = create_sorcery_fight()
    play.run("remove Thug", "effect Ann Weak modifier=-5 to=attack", "force auto", "add Cid init 0", "place Cid 26,5")
    play.run("effect Ann Sure modifier=30 to=dice")
    for _ in range(6):
        play.run("next")
    assert play.get_state("Bob").marked_count
    assert play.get_state("Cid").marked_count
