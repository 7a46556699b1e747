"""Macros and group checks."""

import pytest

from support.errors import expect_error
from support.play import ALL_GAMES, PARTY_LINES, CampaignDriver
from support.seats import collect_visible_text, open_seat
from tableside.rules.errors import RuleError


def test_character_macro_overrides_campaign_macro():
    play = CampaignDriver("randomanime", "create Ann", "macro zap 1d4+1", "macro by=Ann zap 1d4+10")
    assert play.run("roll ZAP", dice="2").endswith("= 3")
    assert play.run("roll by=Ann zap", dice="2").endswith("= 12")
    play.run("macro zap")
    with pytest.raises(RuleError):
        play.run("roll zap")


@pytest.mark.parametrize("game", ALL_GAMES)
def test_party_check_is_one_log_entry(game):
    play = CampaignDriver(game, *PARTY_LINES)
    trait = play.press_command("check", "Ann").prompt.fields[0].options[0].label
    entry = play.session.run_line(f'check party "{trait}"')
    assert [part.roller_name for part in entry.parts if hasattr(part, "faces")] == ["Ann", "Bo"]


def list_totals(text):
    return [int(line.rpartition("= ")[2]) for line in text.splitlines()]


@pytest.mark.parametrize("game", ALL_GAMES)
@pytest.mark.parametrize(
    ("line", "dice", "expected"),
    [
        ("1d20+4; 2d6+1", "15,3,4", [19, 8]),
        ("d20 # to hit; d6 # damage;", "15,3", [15, 3]),
        ("d20 # slow; steady", "15", [15]),
        ("d6[a;b]+1", "3", [4]),
        ("luck+2", "3,4", [12]),
        ("2*LUCK - luck[luck]", "3,4,1,1", [15]),
        ("2x luck+1", "3,4,1,1", [11, 6]),
        ("strike; luck", "15,3,4,1,1", [19, 11, 5]),
    ],
)
def test_roll_line_makes_each_roll(game, line, dice, expected):
    play = CampaignDriver(game, "macro luck 2d6+3", "macro strike d20+4; luck+1")
    assert list_totals(play.run(f"roll {line}", dice=dice)) == expected


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("roll pair+2", "macro_not_term"),
        ("roll test+2", "macro_not_term"),
        ("roll spot+2", "macro_not_term"),
        ("macro pair d6; pair", "macro_recursion"),
        ("roll " + "pair;" * 11, "too_many_rolls"),
    ],
)
def test_ambiguous_or_unbounded_macro_use_is_refused(line, code):
    play = CampaignDriver("randomanime", "macro pair d6; d8", "macro test d20+1>=15", "macro spot check 7 vs 12")
    with expect_error(code):
        play.run(line)


def test_macro_term_keeps_its_secrecy_and_owner():
    play = CampaignDriver("randomanime", "create Ann", "macro ambush d4", "macro trap /gmroll d7", "add Imp init 99")
    play.run("roll ambush+1", "roll trap+1", "roll /gmroll d4; d7", "macro by=Imp claw d8", "start")
    visible_text = collect_visible_text(open_seat(play, "").session)
    assert "ambush" not in visible_text
    assert "d7" not in visible_text
    assert play.run("roll claw+1").startswith("Imp claw+1:")
