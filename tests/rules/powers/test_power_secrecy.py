"""A power discloses nothing of a hidden or concealed user, source or target."""

import re
from contextlib import suppress
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.play import ALL_GAMES
from support.powers import StepGenerator, format_power_lines, start_fight, start_with_power
from support.seats import collect_visible_text, open_seat
from tableside.rules.errors import RuleError

PLAYER_LINES = ("seat Mia", "assign Ann Mia")


def collect_player_text(gm):
    """Return all that Mia can read, without timestamps."""
    return re.sub(r"\d{4}-\d\d-\d\d[ \d:]*", "", collect_visible_text(open_seat(gm, "Mia").session))


def test_trigger_of_hidden_source_discloses_neither_name_nor_dice():
    gm = start_with_power("at turn start: damage 1d8+7; note Whispers", *PLAYER_LINES, "hide Bo")
    gm.run("next", "use Zap Ann")
    assert "1d8" in gm.run("next", dice="3")
    text = collect_player_text(gm)
    assert "takes 10 damage" in text
    assert [
        secret for secret in ("Bo uses", "Zap for", "takes effect", "Zap:", "1d8", "Whispers") if secret in text
    ] == []


@pytest.mark.parametrize("secrecy_line", ["hide Bo", "conceal Bo"])
def test_physical_dice_of_secret_source_are_not_requested_from_player(secrecy_line):
    gm = start_with_power("at turn start: damage 1d8+7", *PLAYER_LINES, secrecy_line, "dice Ann table", "dice Bo table")
    gm.run("next", "use Zap Ann")
    assert gm.start_action("next").awaited_seat_ids == ["gm"]


@pytest.mark.parametrize("secrecy_line", ["hide Bo", "conceal Bo"])
@pytest.mark.parametrize("line", ["check Ann Dodge", "attack Cy"])
def test_preview_omits_dice_of_secret_source(secrecy_line, line):
    gm = start_with_power("before a roll: damage 1d8+7", *PLAYER_LINES, secrecy_line, "add Cy init 1", "conceal Cy off")
    gm.run("next", "use Zap Ann", "next", "next")
    assert gm.preview_line(line).roll
    preview = open_seat(gm, "Mia").preview_line(line)
    assert preview.roll is None or preview.roll.character.name == "Ann"


@pytest.mark.parametrize(
    "steps",
    [
        "save Melee vs 20+Dodge: Prone",
        "cost Dodge mp; upkeep Dodge mp a turn; Prone",
        "commit Dodge mp; self shield 9*Dodge; self regain Dodge mp",
        "cost 9 mp; gather Dodge a turn; Prone",
        "self rf +Dodge; self at turn end: heal Dodge; self damage 1d4+Dodge",
        "on expiry: damage Dodge",
    ],
)
def test_player_text_is_independent_of_concealed_users_trait(steps):
    def play_with_dodge(rating):
        gm = start_with_power(steps, *PLAYER_LINES, "conceal Bo", f"set Bo Dodge {rating}")
        gm.run("next", "use Zap" if steps.startswith(("self", "commit")) else "use Zap Ann", "next", "next")
        return collect_player_text(gm)

    assert play_with_dodge(2) == play_with_dodge(1)


@pytest.mark.parametrize("steps", ["save Dodge vs 30: Prone", "damage 1d6 less armor", "attack; if hit damage 2"])
def test_player_gets_no_odds_against_concealed_target(steps):
    gm = start_with_power(steps, *PLAYER_LINES, "conceal Bo")
    assert gm.preview_line("use Zap Bo").attack
    preview = open_seat(gm, "Mia").preview_line("use Zap Bo")
    assert (preview.attack, preview.odds, preview.roll) == (None, None, None)


@pytest.mark.parametrize("line", ["use Zap", "use Zap Wraith", "use Zap foes"])
def test_players_power_and_its_refusal_ignore_hidden_enemy(line):
    def get_response(*lines):
        gm = start_with_power("targets all enemies; damage 2", *PLAYER_LINES, *lines)
        try:
            return open_seat(gm, "Mia").run(line)
        except RuleError as error:
            return str(error)

    assert get_response("add Wraith hidden=yes init 1") == get_response()


@pytest.mark.parametrize("game", ALL_GAMES)
@settings(max_examples=6)
@given(seed=st.integers(0, 2**32))
def test_random_power_never_names_hidden_character(game, seed):
    rng = Random(seed)
    steps = StepGenerator(game, rng).generate_steps()
    power_lines = format_power_lines(game, "Zap", steps, "Ann", "Wraith")
    gm = start_fight(game, *PLAYER_LINES, "add Wraith hidden=yes init 5", *power_lines)
    uses = [f"force use by={user} Zap {target}" for user in ("Ann", "Wraith") for target in ("Ann", "Wraith")]
    for line in [*uses, "force attack by=Wraith Ann", "force attack by=Ann Wraith", "next", "next", "next", "end"]:
        with suppress(RuleError):
            gm.run(line)
    assert "Wraith" not in collect_player_text(gm), steps


def test_extra_action_of_concealed_user_is_logged_without_count():
    gm = start_with_power("self extra action", *PLAYER_LINES, "conceal Bo")
    assert "Bo gains 1 extra action." in gm.run("next", "use Zap")
    text = collect_player_text(gm)
    assert "gains extra actions" in text
    assert "gains 1 extra action" not in text


@pytest.mark.parametrize("duration", ["Dodge+13 rounds", "Dodge+13 minutes"])
def test_duration_from_concealed_users_trait_is_hidden_on_visible_target(duration):
    gm = start_with_power(f"Prone for {duration}", *PLAYER_LINES, "conceal Bo")
    gm.run("next")
    assert re.search(r"\b1[78]\b", gm.run("use Zap Ann"))
    assert not re.search(r"round 18|\b17 ?(m|round)|Prone 17", collect_player_text(gm))
