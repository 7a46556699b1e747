import icepool
import pytest

from support.exalted import build_character, parse_pool_sizes
from support.play import CampaignDriver
from tableside.rules.errors import RuleError

CONTEST = "contest Ann Presence Bob Awareness"


def create_pair(*lines):
    """Ann has 3 dice of Presence, and Bob 2 of Awareness."""
    return CampaignDriver("exalted", *build_character("Ann", Presence=2), *build_character("Bob", Awareness=1), *lines)


@pytest.mark.parametrize(
    ("lines", "dice", "expected"),
    [
        ((), "10,7,2,7,2", "Ann beats Bob by 2"),
        ((), "2,2,2,7,2", "Bob beats Ann by 1"),
        ((), "7,2,2,7,2", "Bob beats Ann on a tie"),
        (("rule set defender_wins_ties no",), "7,2,2,7,2", "Ann ties with Bob"),
    ],
)
def test_contest_goes_to_more_successes(lines, dice, expected):
    assert expected in create_pair(*lines).run(CONTEST, dice=dice)


def test_contest_stunt_applies_to_first_side_only():
    log = create_pair().run(f"{CONTEST} stunt=2")
    assert (parse_pool_sizes(log, "Presence"), parse_pool_sizes(log, "Awareness")) == ([5], [2])


def test_contest_odds_match_oracle():
    die = icepool.Die([0] * 6 + [1] * 3 + [2])
    chances = create_pair().preview_line(CONTEST).roll.term.compute_chances()
    expected = float((3 @ die - 2 @ die).probability(">", 0))
    assert sum(chance for margin, chance in chances.items() if margin > 0) == pytest.approx(expected)


def test_extended_roll_accumulates_passed_rolls_until_goal():
    play = create_pair()
    play.run("extended Ann Presence 5 vs 2", dice="10,7,2")
    play.run("extended Ann Presence vs 2", dice="7,2,2")
    assert play.list_effects("Ann") == ["Presence 3 of 5"]
    log = play.run("extended Ann Presence", dice="7,7,2")
    assert "after 3 rolls" in log
    assert "completes" in log
    assert play.list_effects("Ann") == []


@pytest.mark.parametrize(("resets", "total"), [("yes", 0), ("no", 3)])
def test_extended_botch_follows_setting(resets, total):
    play = create_pair(f"rule set botch_resets_progress {resets}")
    play.run("extended Ann Presence 5", "extended Ann Presence", dice="10,7,2,1,2,2")
    assert play.list_effects("Ann") == [f"Presence {total} of 5"]


def test_extended_contest_goes_to_first_to_reach_goal():
    play = create_pair()
    assert "beats" not in play.run(f"{CONTEST} goal=4", dice="10,7,2,10,2")
    assert (play.list_effects("Ann"), play.list_effects("Bob")) == (["Presence 3 of 4"], ["Awareness 2 of 4"])
    assert "Bob beats Ann by 1" in play.run(CONTEST, dice="2,2,2,7,7")
    assert play.list_effects("Ann") == play.list_effects("Bob") == []


def test_notice_key_rolls_awareness_without_form():
    play = create_pair("damage Ann 2 peripheral")
    play.press_command("notice", "Bob")
    assert "noticed by Bob" in play.run("notice", dice="7,2")
    assert "Nobody notices" in play.run("notice Ann Bob", dice="2,2")


def test_notice_needs_no_roll_above_glitter_and_is_refused_without_banner():
    play = create_pair()
    with pytest.raises(RuleError) as error:
        play.run("notice")
    assert error.value.code == "no_banner"
    assert "without a roll" in play.run("damage Ann 4 peripheral", "notice", dice="")
