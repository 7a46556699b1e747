"""What the players' view, log and reference disclose, in every game."""

import pytest

from support.play import ALL_GAMES, PARTY_LINES, CampaignDriver
from tableside.rules.content.reference import build_topics
from tableside.rules.engine.default_seats import AUDIENCE
from tableside.rules.views.seat_view import SeatView
from tableside.saves.storage.log_reader import LogReader

every_game = pytest.mark.parametrize("game", ALL_GAMES)


def read_player_view(play):
    """Return the sorted names in the players' turn order, and the text of their log."""
    view = SeatView(play.campaign, AUDIENCE)
    log = LogReader(play.session.file, AUDIENCE, (), "")
    return sorted(map(view.get_name, view.order)), "\n".join(entry.text for entry in log.read_after())


@every_game
@pytest.mark.parametrize(
    ("lines", "expected_names"),
    [
        (["add Orc", "start", "add Orc hidden=yes", "add Orc"], ["Orc", "Orc 2"]),
        (["add Orc hidden=yes", "add Orc", "start"], ["Orc"]),
        (["add Orc x3", "hide o2", "start"], ["Orc 1", "Orc 2"]),
        (["add Orc x3 hidden=yes", "start", "reveal o3"], ["Orc 1"]),
        (["add Orc x2 alias=Shape hidden=yes", "add Imp alias=Shape", "start"], ["Shape 1"]),
        # A foe keeps its number once the players have seen it, or if the GM typed that number.
        (["add Orc x2", "start", "hide o2", "add Orc"], ["Orc 1", "Orc 3"]),
        (['add "Agent 7" hidden=yes', 'add "Agent 47"', "start"], ["Agent 47"]),
    ],
)
def test_visible_numbering_does_not_disclose_hidden_foes(game, lines, expected_names):
    play = CampaignDriver(game, *lines)
    assert read_player_view(play)[0] == expected_names
    handles = [character.handle for character in play.campaign.list_characters() if character.handle]
    assert len(set(handles)) == len(handles)


@every_game
def test_renumbering_is_logged_only_for_gm(game):
    play = CampaignDriver(game, "add Orc x2 hidden=yes", "start")
    second_id = play.get_character("Orc 2").id
    assert "Orc 2 is now Orc 1" in play.run("reveal o2")
    assert play.get_character("o1").id == second_id
    assert "Orc 2" not in read_player_view(play)[1]


@every_game
def test_forced_action_logs_each_rule_once_and_undo_names_it(game):
    play = CampaignDriver(game, *PARTY_LINES, "add Rat init 99", "init Ann 1", "init Bo 0", "start", "go Bo")
    lines = play.run("force attack Rat by=Ann").splitlines()
    forced_lines = [line for line in lines if line.startswith("Forced")]
    assert forced_lines and len(set(forced_lines)) == len(forced_lines)
    assert read_player_view(play)[1].count("Forced") == 1
    assert play.run("undo").startswith("Undone: Ann ")


@every_game
def test_player_reference_omits_npc_tables(game):
    rulebook = CampaignDriver(game).campaign.rulebook
    assert {"npcs", "bestiary"} <= {topic.key for topic in build_topics(rulebook)}
    assert not {"npcs", "bestiary"} & {topic.key for topic in build_topics(rulebook, for_gm=False)}
