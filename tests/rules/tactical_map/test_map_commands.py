"""The commands that make a map, and the movement, range and areas that every game shares."""

import pytest

from support.errors import expect_error
from support.maps import create_map_fight, get_field, get_position
from support.play import ALL_GAMES, CampaignDriver
from support.powers import format_power_lines
from tableside.rules.dice.random_source import RandomSource
from tableside.rules.engine.executor import add_answer
from tableside.rules.errors import RuleError
from tableside.rules.simulation.encounter_setup import EncounterSetup
from tableside.rules.simulation.simulator import Simulator
from tableside.rules.simulation.statistics import SimulationStatistics
from tableside.saves.session.campaign_session import Session

parametrize_games = pytest.mark.parametrize("game", ALL_GAMES)


def create_fight(*lines, **positions):
    """Kaede, whose turn it is, moves 9 yards for free, and has a sword."""
    return create_map_fight("randomanime", {"Kaede": "5,5", **positions}, *lines)


def create_power_fight(steps, *lines, **positions):
    return create_fight(*format_power_lines("randomanime", "Zap", [steps], "Kaede"), *lines, **positions)


def list_hurt(play):
    return [each.name for each in play.campaign.list_characters() if play.campaign.get_state(each).lost_hp]


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("place b1 71,1", "off_map"),
        ("place b1 0,1", "off_map"),
        ("place b1 3;4", "invalid_tile"),
        ("terrain wall 1,1 1,21", "off_map"),
        ("move", "invalid_argument"),
        ("move to=5,5", "no_move"),
        ("move toward=Nobody", "unknown_name"),
        ("map new 20 10 scale=0", "invalid_argument"),
        ("map new 20 10 scale=nan", "invalid_argument"),
        ("door 1,1", "no_door"),
        ("label 1,1", "no_label"),
    ],
)
def test_invalid_line_is_refused(line, code):
    with expect_error(code):
        create_fight().run(line)


def test_map_size_is_limited():
    play = CampaignDriver("randomanime", "map new 200 200")
    with pytest.raises(RuleError, match="200"):
        play.run("map new 201 10")


@parametrize_games
@pytest.mark.parametrize("line", ["place party 1,1", "move to=1,1", "terrain wall 1,1", "map off", "measure 1,1 2,2"])
def test_command_without_map_is_refused(game, line):
    with expect_error("no_map"):
        CampaignDriver(game, "create Ann from=random", "start").run(line)


@pytest.mark.parametrize("text", ["to=7,5", "7,5", "7, 5", "(7,5)", "７，５"])
def test_move_accepts_tile_as_typed(text):
    assert get_position(create_fight(f"move {text}"), "Kaede") == (7, 5)


def test_place_takes_the_tile_and_moves_its_occupant_aside():
    play = create_fight("place b1 5,5")
    x, y = get_position(play, "Kaede")
    assert (get_position(play, "b1"), max(abs(x - 5), abs(y - 5))) == ((5, 5), 1)


def test_newcomers_get_free_tiles_beside_their_side():
    play = create_fight("terrain wall 60,1 60,20", "add Orc x30")
    tiles = [token.tile for token in play.view.map.tokens.values()]
    assert len(set(tiles)) == 38
    assert sum(x > 60 for x, _ in tiles) == 34


def test_hero_created_before_fight_is_placed():
    assert get_position(CampaignDriver("randomanime", "map new 9 9", "create Ann from=random"), "Ann")


def test_full_map_leaves_newcomers_off_it():
    play = CampaignDriver("randomanime", demo=True)
    assert "no free tile" in play.run("map new 2 2")
    assert len(play.view.map.tokens) == 4


def test_new_wall_moves_token_aside():
    assert get_position(create_fight("terrain wall 1,1 5,20"), "Kaede")[0] == 6


def test_move_logs_only_its_token():
    play = create_fight("move to=6,5")
    changes = play.session.repository.read_entry_changes(play.campaign, play.campaign.version)
    assert [change.type_name for change in changes] == ["token"]


@pytest.mark.parametrize(("terrain", "last_column"), [("clear", 23), ("rough", 22), ("door", 22)])
def test_rough_ground_and_doors_cost_double(terrain, last_column):
    play = create_fight(f"terrain {terrain} 8,1 8,20")
    with expect_error("too_far", "18 yards"):
        play.run(f"move to={last_column + 1},5")
    play.run(f"move to={last_column},5")
    assert play.view.map.rows[4][7] == {"clear": ".", "rough": "~", "door": "/"}[terrain]


@pytest.mark.parametrize(("name", "is_passable"), [("Jiro", True), ("b1", False)])
def test_corridor_is_blocked_by_enemy_but_not_ally(name, is_passable):
    play = create_fight("terrain wall 6,1 6,20", "terrain clear 6,5", f"place {name} 6,5")
    assert (play.view.map.find_path(play.get_character("Kaede").id, (7, 5)) is not None) == is_passable
    with expect_error("no_path"):
        play.run("move to=6,5")


def test_gm_can_force_move_and_attack():
    play = create_fight("terrain wall 6,1 6,20", "force move to=50,5")
    assert get_position(play, "Kaede") == (50, 5)
    assert "attacks Bandit 1" in play.run("force attack b1")


def test_closed_door_blocks_sight_until_opened():
    play = create_fight("terrain wall 6,1 6,20", "terrain door 6,5", b1="8,5")
    assert "3 yards, out of sight" in play.run("measure Kaede b1")
    assert "3 yards, in sight" in play.run("door 6,5", "measure Kaede b1")


def test_large_creature_is_reached_at_its_edge():
    play = create_fight("place b1 7,5 size=3")
    assert "attacks Bandit 1" in play.run("attack b1")


def test_typed_attack_moves_only_with_approach_and_is_one_undo():
    play = create_fight(b1="12,5")
    before = play.campaign.stores
    with expect_error("out_of_range", "7 yards", "1 yard"):
        play.run("attack b1")
    assert "attacks Bandit 1" in play.run("attack b1 approach=yes")
    assert get_position(play, "Kaede") == (11, 5)
    play.run("undo")
    assert play.campaign.stores == before


def test_attack_key_offers_nearest_enemy_with_path_and_odds():
    play = create_fight(b2="9,5")
    pending = play.press_command("attack")
    assert (get_field(pending, "approach").value, get_field(pending, "approach").tiles) == (
        "yes",
        ((6, 5), (7, 5), (8, 5)),
    )
    assert play.view.preview_action(pending.action).attack
    play.answer_prompt(pending)
    assert get_position(play, "Kaede") == (8, 5)


def test_attack_key_beyond_any_move_keeps_form_open_with_refusal():
    play = create_fight()
    assert "yards away" in play.view.preview_action(play.press_command("attack").action).refusal


@pytest.mark.parametrize(
    ("area", "arguments", "expected"),
    [
        ("2 yards", "at=11,5", ["Jiro", "Bandit 1", "Bandit 2"]),
        ("2 yards", "b3", ["Kaede", "Bandit 3"]),
        ("4 yards around", "", ["Bandit 3"]),
        ("9 yards line", "at=6,5", ["Jiro", "Bandit 1"]),
        ("6 yards cone", "b1", ["Bandit 1", "Bandit 2"]),
    ],
)
def test_area_catches_everyone_in_it(area, arguments, expected):
    play = create_power_fight(f"area {area}; damage 3", b1="10,5", b2="11,7", b3="4,4", Jiro="12,5")
    play.run(f"use Zap {arguments}")
    assert list_hurt(play) == expected


@pytest.mark.parametrize(
    ("arguments", "code"), [("at=30,5", "out_of_range"), ("at=5,12", "empty_area"), ("b1,b2", "outside_area")]
)
def test_badly_aimed_area_is_refused(arguments, code):
    with expect_error(code):
        create_power_fight("range 10 yards; area 1 yard; damage 3", b1="10,5", b2="14,5").run(f"use Zap {arguments}")


def test_area_form_shows_tiles_and_victims():
    play = create_power_fight("area 1 yard; damage 3", b1="10,5", Jiro="11,5")
    pending = play.press_command("use")
    pending = play.session.submit_action(add_answer(pending.action, "use.power", "Zap"))
    assert "catches Jiro and Bandit 1" in pending.prompt.title
    assert [x for x in range(1, 20) if (x, 5) in get_field(pending, "at").tiles] == [9, 10, 11]


@pytest.mark.parametrize(
    ("step", "lines", "expected"),
    [
        ("push 4", [], (12, 5)),
        ("push 4 yards", ["terrain wall 11,5"], (10, 5)),
        ("push 4", ["place b2 10,5"], (9, 5)),
        ("push 99", [], (70, 5)),
        ("pull 1", [], (7, 5)),
        ("pull 9", [], (6, 5)),
    ],
)
def test_push_and_pull_stop_at_walls_and_bodies(step, lines, expected):
    assert get_position(create_power_fight(step, *lines, "use Zap b1", b1="8,5"), "b1") == expected


def test_push_without_map_is_logged():
    assert "Bandit 1 is pushed 4 yards" in create_power_fight("push 4", "map off").run("use Zap b1")


def test_group_attack_approaches_with_each_attacker():
    text = create_fight(b1="10,5", b2="10,7").run("attack Kaede by=b1,b2 approach=yes")
    assert (text.count(" moves "), text.count("attacks Kaede")) == (2, 2)


def test_potion_reaches_only_adjacent_ally():
    play = create_fight("rule add consumables Tonic steps='heal 3'", "give Kaede Tonic", Jiro="8,5")
    with expect_error("out_of_range"):
        play.run("use Tonic Jiro")
    assert "Kaede moves 2 yards" in play.run("use Tonic Jiro approach=yes")


def test_auto_walks_round_wall_then_attacks():
    play = create_fight("terrain wall 7,1 7,7", "go b1", b1="9,5")
    assert "attacks Kaede" in play.run("auto")
    assert get_position(play, "b1")[0] < 7


def test_fallen_body_in_doorway_does_not_block_melee():
    play = create_fight("terrain wall 6,1 6,20", "terrain clear 6,5", "place Jiro 6,5", "damage Jiro 28", b1="7,5")
    assert play.get_status("Jiro") == "down"
    assert "attacks Bandit 1" in play.run("attack b1 approach=yes")


def test_auto_without_route_passes_turn():
    play = create_fight("terrain wall 7,1 7,20", "go b1", b1="9,5")
    assert "attacks" not in play.run("auto")
    assert play.turn != "Bandit 1"


@parametrize_games
def test_demo_opens_with_attack_in_range(game):
    play = CampaignDriver(game)
    play.session = Session.create_in_memory(game, "", demo=True, has_map=True)
    pending = play.press_command("attack")
    assert play.view.map and play.view.preview_action(pending.action).attack
    assert not any(field.key == "attack.approach" for field in pending.prompt.fields)


@parametrize_games
@pytest.mark.parametrize("layout", ["field", "rooms"])
def test_forecast_on_map_moves_and_is_never_refused(game, layout):
    play = CampaignDriver(game, f"map new 30 14 {layout}", "place foes 27,11", demo=True)
    simulator, statistics = Simulator(play.campaign, EncounterSetup()), SimulationStatistics()
    for seed in range(4):
        context = simulator.run_fight(RandomSource(seed), statistics)
    assert simulator.has_map and not statistics.refusals and not statistics.results["stalemate"]
    assert context.campaign.stores["token"] != play.campaign.stores["token"]


@parametrize_games
def test_forecast_across_solid_wall_has_no_attack(game):
    play = create_map_fight(game, {}, "terrain wall 35,1 35,20")
    statistics = Simulator(play.campaign, EncounterSetup(), round_limit=2).run_batch(0, [0])
    assert (statistics.attack_count, statistics.results["stalemate"], statistics.refusals) == (0, 1, {})
