"""Parsing command lines, and matching the names in them."""

from unittest.mock import ANY

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.errors import expect_error
from support.play import ALL_GAMES, CampaignDriver
from tableside.rules.errors import RuleError


@pytest.fixture
def play():
    return CampaignDriver("randomanime", "add Bandit x3", "add Banshee", "add Ban", "add Old Man Ken")


@pytest.mark.parametrize(
    ("target", "expected_names"),
    [
        ("ban", ["Ban"]),
        ("BANS", ["Banshee"]),
        ("b2", ["Bandit 2"]),
        ('"bandit 2"', ["Bandit 2"]),
        ("'Bandit  2'", ["Bandit 2"]),
        ("bandit 2", ["Bandit 2"]),
        ("old man ken", ["Old Man Ken"]),
        ("bandit*", ["Bandit 1", "Bandit 2", "Bandit 3"]),
        ("b1,old", ["Bandit 1", "Old Man Ken"]),
    ],
)
def test_target_matches_name_prefix_handle_or_wildcard(play, target, expected_names):
    text = play.run(f"  DAMAGE  {target} 7 ")
    assert [
        character.name
        for character in play.campaign.list_characters()
        if play.campaign.get_state(character).lost_hp == 7
    ] == expected_names
    assert all(name in text for name in expected_names)


@pytest.mark.parametrize(
    ("line", "code", "values"),
    [
        ("damage band 7", "ambiguous_name", ["Bandit 1 (b1)", "Bandit 2 (b2)", "Bandit 3"]),
        ("damage banshe3 7", "unknown_name", ["banshe3", "Banshee"]),
        ("damgae b1 7", "unknown_name", ["damgae", "damage?"]),
        ("damage b1", "invalid_argument", ["amount", "damage NAME N"]),
        ("damage b1 seven", "invalid_number", ["seven"]),
        ("damage b1 -3", "out_of_range", ["0 to", -3]),
        ("damage b1 3 fire", "unknown_name", ["fire", "HP"]),
        ("damage b1 3 hp now", "extra_argument", ["now"]),
        ("damage b1 3 colour=red", "unused_argument", ["colour"]),
        ('damage "b1 3', "unclosed_quote", ["b1"]),
        ("damage orc* 3", "unknown_name", ["orc"]),
        ("set b1 hp 99", "out_of_range", ["0 to 25"]),
        ("add Rat x101", "out_of_range", ["1 to 100"]),
        ("add " + "x" * 61, "name_too_long", [60]),
        pytest.param("note " + "x" * 4000, "line_too_long", ["4,000"], id="long-line"),
        ("attack Ban by=Ban", "ineligible_character", ["Ban"]),
        ("next", "no_fight", []),
        ("attack b1", "no_fight", []),
        ("roll 2d6r1", ANY, ["2d6ro1"]),
        ("rest a while", "invalid_duration", ["a while"]),
    ],
)
def test_invalid_line_is_refused_and_changes_nothing(play, line, code, values):
    before = play.campaign
    with expect_error(code, *values):
        play.run(line)
    assert play.campaign is before


def test_note_keeps_text_without_terminal_controls(play):
    assert play.run("""note  x=1 [b]Zoë's[/x]  "oath" {0} \x1b[2J\u202e""") == """x=1 [b]Zoë's[/x]  "oath" {0} [2J"""


def test_name_matches_without_accents(play):
    assert "Zoë takes 1" in play.run("add Zoë", "damage zoe 1", "damage Zoe\u0308 1")


def test_added_copies_continue_numbering(play):
    play.run("add bandit x2 init 4", "add Ban")
    assert {"bandit 4", "bandit 5", "Ban 2"} <= set(play.order)


def test_duplicate_names_are_selected_by_handle():
    play = CampaignDriver("randomanime", "create Ann", "create Ann")
    with expect_error("ambiguous_name", "Ann (an2)"):
        play.run("damage Ann 1")
    play.run("damage an2 1", "damage an1 2")
    assert [play.campaign.get_state(character).lost_hp for character in play.campaign.list_characters()] == [2, 1]


@pytest.mark.parametrize(
    "line", ["4d6kh3", "/r 4d6kh3", "roll 4d6kh3", "secret roll 4d6kh3", "!r 4d6kh3", "[[4d6kh3]]"]
)
def test_dice_notation_needs_no_command_name(play, line):
    assert play.run(line, dice="1,5,3,6").endswith("= 14")


TOKENS = [
    "b1",
    "bandit*",
    "party",
    "3",
    "-1",
    "0",
    "x2",
    "init",
    "rounds",
    '"',
    "=",
    "by=b1",
    "hp",
    "2d6",
    "*",
    ",",
    "٣",
    "force",
]


@pytest.mark.parametrize("game", ALL_GAMES)
@given(data=st.data())
def test_arbitrary_line_commits_once_or_is_refused(game, data):
    play = CampaignDriver(game, "add Bandit x2", "create Ann", "start")
    for _ in range(6):
        tokens = data.draw(st.lists(st.sampled_from(TOKENS) | st.text(max_size=4), max_size=4))
        line = " ".join([data.draw(st.sampled_from(list(play.view.commands))), *tokens])
        play.view.complete_line(line)
        before = play.campaign.version
        try:
            play.run(line)
        except RuleError:
            assert play.campaign.version == before
        else:
            assert play.campaign.version == before + 1


@pytest.mark.parametrize("targets", ['"Orc 1","Orc 2"', 'o1,"Orc 2"', "“Orc 1”,o2", 'target="Orc 1","Orc 2"'])
def test_target_list_with_quoted_names_selects_each(targets):
    play = CampaignDriver("randomanime", "add Orc x3", f"effect {targets} Slow")
    assert [each.name for each in play.campaign.list_characters() if play.campaign.list_effects(each)] == [
        "Orc 1",
        "Orc 2",
    ]
