"""Late Legends on a map. Wren, whose turn it is, moves 5 m and shoots 8 m; Bran has a sword."""

import pytest

from support.errors import expect_error
from support.maps import create_map_fight, get_position
from support.seats import open_seat


def create_fight(*lines, **positions):
    return create_map_fight("late-legends", {"Wren": "5,5", **positions}, *lines, options="")


def measure_from(play, name, tile):
    return play.view.map.grid.measure_distance(get_position(play, name), tile)


def test_default_map_is_hexes_of_one_metre():
    view = create_fight().view.map
    assert (view.grid_name, view.scale_text) == ("hex", "1 m")


def test_each_move_takes_an_action_however_short():
    play = create_fight("move to=6,5", "move to=11,5")
    with expect_error("no_actions_left"):
        play.run("move to=12,5")


def test_approach_keeps_an_action_for_the_attack():
    play = create_fight("attack r1 approach=yes", r1="18,5")
    assert (get_position(play, "Wren"), play.get_state("Wren").actions) == ((10, 5), 0)
    with expect_error("out_of_range"):
        create_fight("task big", r1="14,5").run("attack r1 approach=yes")


@pytest.mark.parametrize(("chance", "expected_distance"), [(40, 1), (80, 3)], ids=["success", "perfect"])
def test_dodge_moves_to_free_tile_within_its_distance(chance, expected_distance):
    play = create_fight("set r1 dodge 0", r1="12,5")
    play.run(f"attack r1 defence=dodge chance={chance}", dice="70")
    assert measure_from(play, "r1", (12, 5)) == expected_distance


def test_dodge_without_free_tile_still_avoids_damage():
    play = create_fight("terrain wall 11,4 13,6", "terrain clear 11,5 12,5", "place Wren 11,5", "place r1 12,5")
    play.run("set r1 dodge 0")
    play.run("attack r1 defence=dodge chance=40", dice="70")
    assert (get_position(play, "r1"), play.get_state("r1").lost_health) == ((12, 5), 0)


def test_dodging_hero_chooses_the_tile():
    play = create_fight("go r1", "effect Wren Lucky modifier=200 to=dodge", r1="6,5")
    pending = play.answer_prompt(play.start_action("attack Wren"), defence="dodge")
    play.answer_prompt(pending, step="3,5")
    assert get_position(play, "Wren") == (3, 5)


def test_sweep_hits_only_foes_within_one_metre():
    text = create_fight("go Bran", Bran="10,5", r1="11,5", r2="9,5", h1="12,5").run("use Sweep")
    assert "attacks Raider 1, Raider 2 with Sweep" in text


def test_skill_without_attack_reaches_six_metres():
    with expect_error("out_of_range", "6 m"):
        create_fight(r1="12,5").run("use Hinder r1")


def test_dash_moves_one_tile_for_the_special():
    play = create_fight()
    with expect_error("too_far"):
        play.run("dash 7,5")
    play.run("dash 6,5")
    assert (get_position(play, "Wren"), play.get_state("Wren").specials, play.get_state("Wren").actions) == (
        (6, 5),
        0,
        2,
    )


@pytest.mark.parametrize("lines", [[], ["map off"]], ids=["map", "no map"])
def test_aid_shields_and_brace_gives_advantage(lines):
    play = create_fight(*lines, "aid Bran", "brace Bran", Bran="6,5")
    assert (play.get_state("Bran").shield, play.get_state("Wren").actions) == (5 + 3, 0)
    assert play.list_effects("Bran") == ["Advantage (Brace)"]


@pytest.mark.parametrize("line", ["aid Bran", "brace Bran", "summon Wolf at=9,5", "summon Wolf at=7,5"])
def test_help_and_summon_need_a_near_tile(line):
    with expect_error("out_of_range"):
        create_fight(Bran="7,5").run(line)


def test_summon_moves_and_attacks_from_its_own_tile_for_its_player():
    mia = open_seat(create_fight("seat Mia", "assign Wren Mia", r1="20,5"), "Mia")
    mia.run("summon Wolf x3 at=8,5 cost=free", "move by=Wolf to=12,5")
    assert "Wolf attacks Raider 1" in mia.run("attack r1 with=Wolf")
    assert mia.get_state("Wren").actions == 0


def test_move_of_one_tile_enters_rough_ground_and_goes_around_allies():
    positions = {"Wren": "5,5", "r1": "9,5", "r2": "8,5"}
    play = create_map_fight("late-legends", positions, "terrain rough 6,1 8,9", "go r1", options="scale=3")
    play.run("auto", "go r2", "move to=7,5")
    assert measure_from(play, "r1", (5, 5)) < 4


def create_skill_fight(fields, *lines, **positions):
    """Wren, who has level 5 and 3 bonus true damage, knows the skill Custom."""
    return create_fight(f"rule add skills Custom {fields}", "force buy Wren Custom 1", *lines, **positions)


def create_totem_fight(trigger, **positions):
    fields = f'steps="summon Totem (2)" aura="true damage L + 5, movement -1" aura_trigger="{trigger}"'
    return create_skill_fight(fields, "use Custom at=7,5", **positions)


def get_lost_health(play, name):
    return play.get_state(name).lost_health


def test_summoning_skill_takes_a_free_tile_within_three_metres():
    assert get_position(create_totem_fight("move"), "Totem") == (7, 5)
    with expect_error("out_of_range"):
        create_skill_fight('steps="summon Totem"', "use Custom at=9,5")


@pytest.mark.parametrize(
    ("start", "end", "is_caught"), [("8,5", "10,5", True), ("10,5", "8,5", False), ("10,5", "12,5", False)]
)
def test_move_aura_catches_only_an_enemy_who_moves_within_one_metre(start, end, is_caught):
    play = create_totem_fight("move", r1=start)
    play.run("go r1", f"move to={end}")
    assert get_lost_health(play, "r1") == (5 + 5 + 3 if is_caught else 0)
    assert (play.list_effects("r1"), play.get_meters("Totem")["health"]) == (["Custom"] * is_caught, 2 - is_caught)


def test_move_aura_spares_allies():
    play = create_totem_fight("move", Bran="8,5")
    play.run("go Bran", "move to=10,5")
    assert (get_lost_health(play, "Bran"), play.get_meters("Totem")["health"]) == (0, 2)


def test_turn_end_aura_catches_adjacent_enemies_after_its_casters_turn_for_one_stack():
    play = create_totem_fight("turn end", r1="8,5", r2="6,5", h1="9,5")
    play.run("next", "next")
    assert [get_lost_health(play, name) for name in ("r1", "r2", "h1")] == [13, 13, 0]
    assert play.get_meters("Totem")["health"] == 1


def test_skill_from_summon_measures_its_range_from_the_summon():
    fields = 'steps="true damage 1" range=1 targets=0 from_summons=yes'
    play = create_skill_fight(fields, "summon Totem at=8,5", "use Custom from=Totem", r1="9,5", r2="4,5")
    assert [get_lost_health(play, name) for name in ("r1", "r2")] == [1 + 3, 0]


@pytest.mark.parametrize("line", ["use Custom r1 approach=yes", "force auto"])
def test_charge_skill_moves_half_of_movement_within_its_action(line):
    play = create_skill_fight('steps="true damage 90" range=1 charges=yes rarity=Ultimate', r1="8,5")
    play.run("set Wren actions 1", "set Wren specials 0", "force buy Wren Onslaught 0", line)
    assert (get_position(play, "Wren"), play.get_status("r1")) == ((7, 5), "down")


def test_charge_skill_beyond_half_of_movement_is_refused():
    with expect_error("out_of_range"):
        create_skill_fight("steps=attack range=1 charges=yes", "use Custom r1 approach=yes", r1="9,5")


def test_move_spends_a_stack_of_each_movement_effect():
    play = create_skill_fight('steps="self movement +2 (1)"', "use Custom", "move to=12,5")
    assert play.list_effects("Wren") == []


def test_preview_of_approach_ignores_auras():
    play = create_totem_fight("move", r1="8,5")
    play.run("go r1", "set r1 health 1")
    assert play.preview_line("attack Wren approach=yes").attack.hit_chance > 0
