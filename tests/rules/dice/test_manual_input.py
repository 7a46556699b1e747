from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tableside.rules.dice.manual_input import DiceInput, RolledFace, describe_dice_input, parse_dice_input
from tableside.rules.dice.random_source import SuppliedSource
from tableside.rules.errors import RuleError
from tableside.rules.games.roll_parser import parse_roll

EMPTY_INPUT = DiceInput()


@pytest.mark.parametrize(
    ("game", "line", "input_text", "total"),
    [
        (None, "2d6+5", "15", 15),
        (None, "d20-5", "-3", -3),
        (None, "4d6>=5", "0", 0),
        (None, "5d10>=7", "4 successes", 4),
        (None, "5d10>=7f1", "-1 success", -1),
        (None, "9d6>=5", "3 hits", 3),
        ("anima", "ability 80 vs 120", "187", 187),
        ("anima", "ability 80 vs 120", "102", 102),
        ("anima", "ability 80 vs 120", "=101", 101),
        ("anomaly", "check 2 vs 7", "total 9", 9),
        ("anomaly", "check 2 vs 7", "12", 12),
        ("exalted", "pool 8 vs 2", "11", 11),
        ("exalted", "pool 8 vs 2", "4s", 4),
        ("exalted", "pool 8 vs 2", "No successes", 0),
        ("late-legends", "ability 3 vs 16", "22", 22),
        ("randomanime", "check 7 vs 12", "15", 15),
    ],
)
def test_input_with_total_is_announced_result(game, line, input_text, total):
    term = parse_roll(line, game)
    dice_input = parse_dice_input(term, EMPTY_INPUT, input_text)
    assert (dice_input.faces, term.get_verdict(term.parse_announced(dice_input.announced)).total) == ((), total)
    assert describe_dice_input(term, EMPTY_INPUT, input_text).startswith("Announced: ")


@pytest.mark.parametrize(
    ("game", "line", "input_text", "faces", "has_hint"),
    [
        (None, "d20+5", "15", [15], True),
        (None, "d20+5", "nat 20", [20], False),
        (None, "d20+5", "3", [3], False),
        (None, "d20", "15", [15], False),
        (None, "2d6", "4", [4], True),
        (None, "2d6", "4 2", [4, 2], False),
        (None, "4dF", "+-0+", [1, -1, 0, 1], False),
        (None, "2dF", "-1 +1", [-1, 1], False),
        ("anima", "ability 80 vs 120", "95", [95], True),
        ("exalted", "pool 8 vs 2", "4", [4], True),
        ("exalted", "pool 8 vs 2", "0", [10], True),
    ],
)
def test_input_with_face_hints_at_total_if_ambiguous(game, line, input_text, faces, has_hint):
    term = parse_roll(line, game)
    assert [face.value for face in parse_dice_input(term, EMPTY_INPUT, input_text).faces] == faces
    reading = f"One die showing {faces[0]}. To call a total, type ={input_text}."
    assert describe_dice_input(term, EMPTY_INPUT, input_text) == (reading if has_hint else "")


@pytest.mark.parametrize(
    ("game", "line", "input_text", "message"),
    [
        (None, "d100", "101", "not “101”. d100 gives 1 to 100"),
        (None, "d100-20", "0", "type =0"),
        (None, "2d6+5", "18", "gives 7 to 17"),
        (None, "2d6+5", "3 15", "not “15”.$"),
        (None, "2d6+5", "09", "not “09”.$"),
        (None, "d20+5", "nat 21", "not “21”.$"),
        (None, "2d6", "4 successes", "Cannot read"),
        (None, "2d6+5", "botch", "like =7"),
        (None, "2d10>=7", "botch", "like =2 successes"),
        ("anima", "ability 80 vs 120", "101", "type =101"),
        ("anima", "characteristic 5", "4 successes", "Cannot read"),
        ("anomaly", "check 2 vs 7", "4 successes", "Cannot read"),
        ("late-legends", "critical 40", "101", "type =101"),
        ("late-legends", "ability 3 vs 16", "4 successes", "Cannot read"),
    ],
)
def test_input_ambiguous_or_impossible_is_rejected(game, line, input_text, message):
    term = parse_roll(line, game)
    with pytest.raises(RuleError, match=message):
        parse_dice_input(term, EMPTY_INPUT, input_text)
    assert describe_dice_input(term, EMPTY_INPUT, input_text) == ""


def test_bare_total_after_faces_is_rejected():
    term, partial_input = parse_roll("2d6+5", None), DiceInput((RolledFace(3, 6, is_manual=True),))
    with pytest.raises(RuleError, match="type =12"):
        parse_dice_input(term, partial_input, "12")
    assert parse_dice_input(term, partial_input, "=12") == DiceInput(announced="12")


def test_supplied_source_accepts_only_faces():
    with pytest.raises(RuleError, match="not “22”"):
        parse_roll("d20+5", None).roll_dice(SuppliedSource("22"))


@given(st.integers(1, 3), st.sampled_from([4, 6, 8, 20]), st.integers(-9, 9), st.integers(-12, 70))
def test_bare_number_parses_as_face_then_total_else_fails(count, sides, bonus, number):
    term, faces = parse_roll(f"{count}d{sides}{bonus:+}", None), range(1, sides + 1)
    totals = {sum(roll) + bonus for roll in product(faces, repeat=count)}
    reading = describe_dice_input(term, EMPTY_INPUT, str(number))
    if number in faces:
        assert parse_dice_input(term, EMPTY_INPUT, str(number)) == DiceInput(
            (RolledFace(number, sides, is_manual=True),)
        )
        assert (f"={number}" in reading) == (number in totals and (count, bonus) != (1, 0))
    elif number in totals:
        assert parse_dice_input(term, EMPTY_INPUT, str(number)) == DiceInput(announced=str(number))
        assert f"a total of {number}," in reading
    else:
        with pytest.raises(RuleError, match=r"^[^=]*$"):
            parse_dice_input(term, EMPTY_INPUT, str(number))


@given(st.sampled_from(["d100+9", "4dF", "3d6!>=5cs>=5"]), st.text("0159 +-=,nats٣²", max_size=8))
def test_input_with_any_text_parses_or_raises_rule_error(line, text):
    assert isinstance(describe_dice_input(parse_roll(line, None), EMPTY_INPUT, text), str)
