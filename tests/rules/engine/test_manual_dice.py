"""Rolls whose faces or totals are entered from physical dice."""

import pytest

from support.play import ALL_GAMES, CampaignDriver
from tableside.rules.engine.prompts import DicePrompt
from tableside.rules.errors import RuleError
from tableside.rules.views.log_formatter import format_entry
from tableside.saves.session.campaign_session import SuspendedAction


def start_manual_roll(line, game="randomanime"):
    play = CampaignDriver(game, "create Ann", "dice Ann table")
    return play, play.start_action(f"roll by=Ann {line}")


def format_log(play, entry):
    return format_entry(entry, play.session.seat)


@pytest.mark.parametrize(
    ("game", "line", "first", "expected_dice", "second", "total"),
    [
        ("randomanime", "1d6!", "6", "1d6", "2", "= 8"),
        ("randomanime", "check 0 vs 12", "6 6", "1d6", "5", "= 17"),
        ("randomanime", "3d6", "1, 2", "1d6", "3", "= 6"),
        ("anima", "ability 40 vs 80", "95", "1d100", "2", "= 137"),
    ],
)
def test_exploding_die_prompts_for_next_die(game, line, first, expected_dice, second, total):
    play, pending = start_manual_roll(line, game)
    pending = play.answer_prompt(pending, first)
    assert [request.next_dice for request in pending.prompt.requests] == [expected_dice]
    assert total in format_log(play, play.answer_prompt(pending, second))


@pytest.mark.parametrize(
    ("line", "dice_input", "total"),
    [
        ("d100", "90 0", 90),
        ("d100", "00 7", 7),
        ("d100", "00", 100),
        ("d100", "00 0", 100),
        ("d10", "0", 10),
        ("2d100", "90 5", 95),
        ("2d100", "90 5 10 1", 106),
        ("2dF", "+ -", 0),
    ],
)
def test_faces_are_parsed_as_printed_on_dice(line, dice_input, total):
    play, pending = start_manual_roll(line)
    assert format_log(play, play.answer_prompt(pending, dice_input)).endswith(f"= {total}")


@pytest.mark.parametrize(
    ("dice_input", "value"), [("101", "1 to 100"), ("5 5", "“5”"), ("lots", "lots"), ("=101", "100")]
)
def test_invalid_face_is_refused_and_prompt_stays_open(dice_input, value):
    play, pending = start_manual_roll("d100")
    with pytest.raises(RuleError, match=value):
        play.answer_prompt(pending, dice_input)
    assert format_log(play, play.answer_prompt(pending, "42")).endswith("= 42")


def test_log_marks_each_die_as_typed_or_rolled():
    play, pending = start_manual_roll("2d6")
    entry = play.answer_prompt(play.answer_prompt(pending, "3"), "")
    (first, second) = entry.parts[0].faces
    assert f"3 typed, {second.value} rolled" in format_log(play, entry)
    assert (first.is_manual, second.is_manual) == (True, False)


@pytest.mark.parametrize(
    ("game", "line", "dice_input", "outcome"),
    [
        ("randomanime", "check 7 vs 12", "=15", "success"),
        ("exalted", "pool 8 vs 2", "4 successes", "success"),
        ("exalted", "pool 8 vs 2", "Botch", "botch"),
        ("anima", "ability 80 vs 120", "=187", "great"),
        ("anima", "ability 80 vs 120", "187", "great"),
        ("late-legends", "critical 40", "=131", "perfect"),
        ("anomaly", "check 2 vs 7", "=7", "failure"),
    ],
)
def test_entered_total_is_logged_with_its_outcome(game, line, dice_input, outcome):
    play, pending = start_manual_roll(line, game)
    entry = play.answer_prompt(pending, dice_input)
    assert (entry.parts[0].outcome, "called as" in format_log(play, entry)) == (outcome, True)


def test_contest_total_requires_both_sides_and_tie_has_no_margin():
    play, pending = start_manual_roll("ability 80 against 60", "anima")
    with pytest.raises(RuleError, match="187 against"):
        play.answer_prompt(pending, "187")
    assert format_log(play, play.answer_prompt(pending, "120 vs 120")).endswith(": tie")


@pytest.mark.parametrize("game", ALL_GAMES)
def test_group_initiative_uses_at_most_one_prompt(game):
    play = CampaignDriver(game, "add Orc x3", "dice orc* table")
    pending = play.start_action("start")
    if isinstance(pending, SuspendedAction):
        assert isinstance(pending.prompt, DicePrompt)
        assert len(pending.prompt.requests) == 3
        play.answer_prompt(pending, "", "", "")
    assert play.view.round == 1


def test_stale_dice_are_logged_and_requested_again():
    play = CampaignDriver("randomanime", "create Ann", "dice Ann table", "macro by=Ann hit 2d6")
    pending = play.answer_prompt(play.start_action("roll by=Ann hit"), "3")
    play.run("macro by=Ann hit 1d20")
    pending = play.session.submit_action(pending.action)
    assert pending.prompt.requests[0].next_dice == "1d20"
    assert "Set aside, as the roll changed while it waited: [3 typed]" in format_log(
        play, play.answer_prompt(pending, "17")
    )


def test_cancelled_action_logs_entered_dice():
    play, pending = start_manual_roll("2d6")
    play.session.cancel_action(play.answer_prompt(pending, "3").action)
    assert next(play.session.create_log_reader().read_before()).text == "Cancelled “roll” after rolling [3 typed]."
    assert play.session.list_pending_actions() == []
