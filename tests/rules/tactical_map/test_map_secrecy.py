"""Two campaigns that differ only in hidden tokens or unrevealed tiles look the same to a player."""

import pytest

from support.errors import expect_error
from support.maps import create_map_fight, get_position
from support.powers import format_power_lines
from support.seats import collect_visible_text, open_seat
from tableside.rules.errors import RuleError

PLAYER_LINES = [
    "measure Kaede 30,5",
    "measure Kaede b2",
    "attack b2",
    "move toward=b2",
    "move to=25,5",
    "move to=21,5",
    "door 22,5",
    "use Zap at=25,5",
    "use Zap at=7,8",
    "move to=7,5",
    "undo",
    "attack b1 approach=yes",
    "use Zap at=10,5",
]


def create_table(*lines):
    """Mia plays Kaede, and knows columns 1 to 20. Bandit 2 stands beyond them, and Bandit 3 is hidden."""
    setup = ["seat Mia", "assign Kaede Mia", "hide b3", "conceal b1 off", "map hide", "map reveal 1,1 20,20"]
    setup += format_power_lines("randomanime", "Zap", ["area 1 yard", "damage 3", "push 30"], "Kaede")
    gm = create_map_fight("randomanime", {"Kaede": "5,5", "b1": "10,5", "b2": "30,5"}, *setup, "declare 2", *lines)
    return gm, open_seat(gm, "Mia")


def collect_observations(*gm_lines):
    (_, mia), observations = create_table(*gm_lines), []
    for line in PLAYER_LINES:
        try:
            observations += [repr(mia.preview_line(line)), mia.run(line)]
        except RuleError as error:
            observations.append(str(error))
        observations.append(mia.view.map.get_reachable_tiles(mia.get_character("Kaede").id))
    return [*observations, collect_visible_text(mia.session)]


@pytest.mark.parametrize(
    "lines",
    [
        ["place b3 7,5"],
        ["place b3 7,8"],
        ["place b3 9,5 size=2"],
        ["place b3 11,5"],
        ["place b2 22,9"],
        ["terrain wall 21,1 21,20", "terrain door 22,5", "label 25,5 Vault"],
    ],
    ids=["on the path", "alone in an area", "large", "in an area", "in the fog", "terrain"],
)
def test_player_observes_nothing_of_secret_position(lines, monkeypatch):
    monkeypatch.setattr("time.time", lambda: 1e9)  # the exported log has times
    assert collect_observations(*lines) == collect_observations()


def test_players_area_catches_hidden_token():
    gm, mia = create_table("place b3 10,6")
    mia.run("use Zap at=10,5")
    assert open_seat(gm, "Mia").get_state("b3").lost_hp == 3


def test_player_moves_only_own_token():
    _, mia = create_table()
    with expect_error("not_controlled"):
        mia.run("move by=Jiro to=2,19")
    with expect_error("gm_only"):
        mia.run("place Kaede 9,9")


def test_reveal_shows_room_with_its_walls_tokens_and_labels():
    gm, _ = create_table("terrain wall 28,3 32,7", "terrain clear 29,4 31,6", "place b2 30,5", "label 29,4 Vault")
    gm.run("map reveal 30,4")
    mia = open_seat(gm, "Mia")
    assert (mia.view.map.rows[4][26:33], mia.view.map.labels) == ("?#...#?", {(29, 4): "Vault"})
    assert (get_position(mia, "b2"), get_position(mia, "Captain")) == ((30, 5), None)


def test_move_in_fog_shows_no_distance_or_tile():
    gm, _ = create_table("go b2", "move to=33,5")
    assert [entry.text for entry in open_seat(gm, "Mia").session.create_log_reader().read_after()][
        -1
    ] == "Bandit 2 moves."
