"""Dice notation and arithmetic in place of a number."""

import pytest

from support.errors import expect_error
from support.play import ALL_GAMES, CampaignDriver
from support.seats import collect_visible_text, open_seat
from tableside.rules.dice.random_source import create_random_source
from tableside.rules.engine.log_entry import LogEntry
from tableside.rules.engine.prompts import DicePrompt
from tableside.rules.views.log_formatter import format_entry


@pytest.fixture
def table():
    return CampaignDriver("randomanime", demo=True)


def list_names(table):
    return [character.name for character in table.campaign.list_characters()]


@pytest.mark.parametrize("game", ALL_GAMES)
def test_damage_dice_equal_their_total_for_every_target(game):
    rolled, typed = (CampaignDriver(game, "add Rat x2") for _ in range(2))
    assert "1d2 [1] + 1 (typed) = 2" in rolled.run("damage rat* 1d2+1", dice="1")
    typed.run("damage rat* 2")
    assert rolled.get_meters("r1") == rolled.get_meters("r2") == typed.get_meters("r1")


@pytest.mark.parametrize(
    ("amount", "dice"),
    [("3+4", None), ("3 + 4", None), ("15/2", None), ("2d6 + 1", "2,4"), ("2d6 +1", "2,4"), ("D8", "7")],
)
def test_amount_spellings_give_same_total(table, amount, dice):
    table.run(f"damage Bandit 1 {amount}", dice=dice)
    assert table.get_meters("b1")["hp"] == 25 - 7


@pytest.mark.parametrize(
    ("line", "dice", "expected"),
    [
        ("give Kaede Rope x1d4+1", "2", "Rope ×3"),
        ("give Kaede Rope x2*3", None, "Rope ×6"),
        ("give Kaede Phone X100s", None, "Phone X100s (1 now)"),
        ("money Kaede 2d6*10", "3,4", "gains 70"),
        ("effect Jiro Warm 1d4 minutes", "3", "for 3 minutes"),
        ("effect Jiro Warm 1d4+1 hours", "3", "for 4 hours"),
        ("effect Jiro Dazed 1d4 rounds", "3", "(round 4)"),
        ("init b1 1d20+2", "9", "initiative 11"),
        ("set Kaede hp 2d6", "3,4", "to 7"),
        ("force buy Kaede Reflexes 1d4", "1", "→ 1"),
        ("check Jiro Reflexes vs d20", "13,3,3", "vs 13"),
    ],
)
def test_number_fields_accept_notation(table, line, dice, expected):
    assert expected in table.run(line, dice=dice)


def test_rest_length_accepts_dice_and_keeps_compact_spelling():
    table = CampaignDriver("randomanime")
    assert "3 hours" in table.run("rest 1d4 hours", dice="3")
    assert "1 day 12 hours" in table.run("rest 1d12h")


def test_negative_total_counts_as_zero(table):
    assert "= -1, which counts as 0" in table.run("damage b1 1d4-2", dice="1")
    assert table.get_meters("b1")["hp"] == 25


@pytest.mark.parametrize(
    ("line", "code", "value"),
    [
        ("add Rat x1d4-1", "out_of_range", "can be 0"),
        ("add Rat x1d1000", "out_of_range", "1,000"),
        ("damage b1 3-5", "out_of_range", "-2"),
        ("damage b1 2d6+", "invalid_number", "2d6+"),
        ("damage b1 3x1d6+1", "invalid_number", "3x1d6"),
        ("init b1 +1d4", "invalid_argument", "+1d4"),
        ("rule add weapons Katana size=3 damage=1d6", "invalid_number", "1d6"),
    ],
)
def test_unusable_notation_is_refused(table, line, code, value):
    with expect_error(code, value):
        table.run(line)


def test_form_rolls_only_after_submission(table):
    form = table.press_command("damage", "b1")
    table.session.dice_source = create_random_source(faces="3,4")
    entry = table.answer_prompt(form, amount="2d6")
    assert format_entry(entry, table.session.seat).count("2d6") == 1
    assert table.get_meters("b1")["hp"] == 18


def test_form_rolls_duration_after_submission(table):
    table.session.dice_source = create_random_source(faces="3")
    assert "for 3 minutes" in format_entry(table.start_action("effect Jiro Warm 1d4 minutes"), table.session.seat)


def test_count_in_name_field_is_rolled(table):
    table.session.dice_source = create_random_source(faces="2,3,3")
    table.answer_prompt(table.press_command("add"), name="Wolf x1d4", together="yes")
    assert [name for name in list_names(table) if "Wolf" in name] == ["Wolf 1", "Wolf 2"]


def test_shared_initiative_is_accepted_when_count_rolls_one():
    table = CampaignDriver("randomanime")
    table.run("add Wolf x1d4 together=yes", dice="1,3,3")
    assert list_names(table) == ["Wolf"]


def test_physical_dice_are_requested_once_for_all_targets(table):
    waiting = table.start_action("damage b1,b3 2d6+1 dice=table")
    assert isinstance(waiting.prompt, DicePrompt)
    assert isinstance(table.answer_prompt(waiting, "3 4"), LogEntry)
    assert [table.get_meters(name)["hp"] for name in ("b1", "b3")] == [17, 17]


@pytest.mark.parametrize(
    "line", ["add Wolf x1d7 hidden=yes", "money b1 1d7", "check Jiro Reflexes modifier=1d7 seen=secret"]
)
def test_roll_of_secret_command_is_hidden_from_players(table, line):
    table.run(line)
    assert "1d7" not in collect_visible_text(open_seat(table, "").session)


def test_roll_of_public_command_is_public_and_undo_quotes_its_result(table):
    table.run("money Kaede 1d7", dice="5")
    assert "1d7 [5]" in collect_visible_text(open_seat(table, "").session)
    assert table.run("undo").startswith("Undone: Kaede gains 5")


def test_preview_averages_over_rolled_modifier(table):
    fixed_means = [table.preview_line(f"check Jiro Reflexes modifier={face}").odds.mean for face in (1, 2, 3, 4)]
    assert table.preview_line("check Jiro Reflexes modifier=1d4").odds.mean == pytest.approx(sum(fixed_means) / 4)
