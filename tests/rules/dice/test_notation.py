"""Each form of the notation, with totals worked by hand."""

import subprocess
import sys

import pytest

from support.dice import roll_with_faces
from tableside.rules.dice.notation import parse_notation
from tableside.rules.errors import RuleError


@pytest.mark.parametrize(
    ("line", "faces", "total"),
    [
        ("2d6", [3, 5], 8),
        ("d%", [42], 42),
        ("4dF", [1, -1, 0, 1], 1),
        ("(d6+2)*3", [4], 18),
        ("2+d6*3-1", [4], 13),
        ("d8/2", [7], 3),
        ("ceil(d8/2)", [7], 4),
        ("floor(d8/2)*2", [7], 6),
        ("d8/2*2", [7], 7),
        ("round(d8/2)", [5], 3),
        ("round(-d8/2)", [5], -2),
        ("-d6/2", [3], -2),
        ("d6/-2", [3], -2),
        ("d6--2", [3], 5),
        ("(1+2)d6", [1, 2, 3], 6),
        ("4d6k3", [1, 5, 3, 6], 14),
        ("4d6kh3", [1, 5, 3, 6], 14),
        ("2d20kl", [17, 4], 4),
        ("2d20k", [17, 4], 17),
        ("4d6dh1", [1, 5, 3, 6], 9),
        ("4d6d1", [1, 5, 3, 6], 14),
        ("3d6dh1dl1", [6, 4, 1], 4),
        ("2d6!", [6, 3, 6, 2], 17),
        ("2d6e", [6, 3, 6, 2], 17),
        ("2d10x>=9", [9, 4, 2], 15),
        ("2d6xo", [6, 6, 6, 1], 19),
        ("2d6!!kh1", [6, 5, 2], 8),
        ("2d6!kh1", [6, 5, 2], 6),
        ("2d6!!kh1", [6, 6, 6, 1, 5], 13),
        ("2d6ro1", [1, 4, 1], 5),
        ("2d6rr1", [1, 4, 1, 3], 7),
        ("2d6rr", [1, 4, 1, 3], 7),
        ("d6rr1rr2", [2, 1, 2, 5], 5),
        ("d6ro1ro2", [1, 2], 2),
        ("d6!5x6", [6, 5, 6, 1], 18),
        ("d6ro1!", [6, 1], 7),
        ("d6!ro1", [6, 1, 6], 12),
        ("d6!-1", [3], 2),
        ("3d6min3", [1, 2, 6], 12),
        ("3d6mi3", [1, 2, 6], 12),
        ("3d6ma4", [1, 5, 6], 9),
        ("3d6max4", [1, 5, 6], 9),
        ("5d10>=7", [7, 10, 3, 6, 9], 3),
        ("3d6<=2", [1, 2, 3], 2),
        ("3d6=2", [1, 2, 3], 1),
        ("2d10cs>=7x", [10, 3, 4], 1),
        ("2d10!>=8", [8, 3, 4], 15),
        ("2d10>=8!", [10, 3, 9], 2),
        ("d6!!cs>=8", [6, 2], 1),
        ("d6>=8!!", [6, 2], 1),
        ("3d10>=7f1", [8, 9, 1], 1),
        ("3dF=1f-1", [1, 1, -1], 1),
        ("d20+5>=15", [10], 1),
        ("d20+5>=15", [9], 0),
        ("(2d6)<=7", [3, 4], 1),
        ("(d20+5>=15)*2d6", [10, 3, 4], 7),
        ("4d6k3>=5", [5, 5, 6, 6], 3),
        ("2d6kh1x", [6, 6, 2], 8),
        ("d6[fire]+2", [4], 6),
        ("d20 # 2 orcs", [11], 11),
        (" 4 D 6 K H 3 + 2 ", [1, 5, 3, 6], 16),
        ("0d6", [], 0),
        ("2d6kh5", [2, 3], 5),
        ("2d6dl5", [2, 3], 0),
        ("d1ro1", [1, 1], 1),
        ("6/(d6rr1-1)", [3], 3),
        ("!r round(d6/2)", [3], 2),
    ],
)
def test_roll_with_scripted_faces_returns_total(line, faces, total):
    assert roll_with_faces(parse_notation(line), faces) == total


@pytest.mark.parametrize(
    ("line", "dice", "repeats", "secret", "comment"),
    [
        ("/r d6", "d6", 1, False, ""),
        ("/roll 2D6+1", "2d6 + 1", 1, False, ""),
        ("!r 4df", "4dF", 1, False, ""),
        ("!roll d20+5>=15", "d20 + 5 >= 15", 1, False, ""),
        ("/gmroll d20 # 2 Orcs [x] #3", "d20", 1, True, "2 Orcs [x] #3"),
        ("2x d6+1", "d6 + 1", 2, False, ""),
        ("!rr 3 2d6", "2d6", 3, False, ""),
        ("/gmroll 100x4d6k3", "4d6k3", 100, True, ""),
        ("d6 [Fire #1]+2[STR]", "d6[Fire #1] + 2[STR]", 1, False, ""),
    ],
)
def test_parse_extracts_repeat_count_secrecy_and_comment(line, dice, repeats, secret, comment):
    term = parse_notation(line)
    assert (term.format_dice(), term.repeat_count) == (dice, repeats)
    assert (term.is_secret, term.comment) == (secret, comment)
    assert hash(term) == hash(parse_notation(line))


def test_repeated_line_rolls_once_per_call():
    term = parse_notation("2x d6+1")
    assert [roll_with_faces(term, [3]), roll_with_faces(term, [5])] == [4, 6]


def test_first_dice_are_drawn_together_and_extra_dice_singly():
    answers, asked = [[6, 6], [1], [2], [0, 1, 1]], []

    def draw(count, faces):
        asked.append((count, faces))
        return answers.pop(0)

    parse_notation("2d6!+0d8+3dF").roll_dice(draw)
    assert asked == [(2, range(1, 7)), (1, range(1, 7)), (1, range(1, 7)), (3, range(-1, 2))]


def test_draw_error_propagates():
    def draw(count, faces):
        raise LookupError

    with pytest.raises(LookupError):
        parse_notation("d6!").roll_dice(draw)


def test_roll_over_dice_limit_raises():
    assert roll_with_faces(parse_notation("d2!"), [2] * 9_999 + [1]) == 19_999
    with pytest.raises(RuleError, match="10,000 dice"):
        roll_with_faces(parse_notation("d2!"), [2] * 10_000)


@pytest.mark.parametrize(
    ("line", "faces", "expected"),
    [
        ("4d6kh3+2", [1, 5, 3, 6], "4d6kh3 [~1~ 5 3 6] + 2"),
        ("2d6!", [6, 3, 6, 2], "2d6! [6! 6! 2 3]"),
        ("2d6!!kh1", [6, 5, 2], "2d6!!kh1 [6!+2 ~5~]"),
        ("2d6rr1", [1, 4, 1, 3], "2d6rr1 [~1~ ~1~ 3 4]"),
        ("2d6min3", [1, 6], "2d6min3 [1→3 6]"),
        ("3d10>=7f1", [8, 5, 1], "3d10>=7f1 [8* 5 1f]"),
        ("(d6[fire]+d4)*2", [4, 1], "(d6[fire] [4] + d4 [1]) * 2"),
        ("7", [], "7"),
    ],
)
def test_breakdown_shows_faces_per_term(line, faces, expected):
    assert parse_notation(line).format_breakdown(faces) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("4d6k3", "4d6, keep highest 3"),
        ("d%", "1d100"),
        ("4d6d1+2", "4d6 (drop lowest 1) plus 2"),
        ("5d10!>=8", "5d10, explode on 8 or more"),
        ("5d10>=8!", "5d10, explode on 10, count a success for each 8 or more"),
        ("d6rr1rr2min4", "1d6, keep rerolling on 1 or 2, each die at least 4"),
        ("(d6+2)/3", "(1d6 plus 2) divided by 3, rounded down"),
        ("ceil(d8/2)", "1d8 divided by 2, rounded up"),
        ("d20+5>=15", "1 if 1d20 plus 5 is at least 15, otherwise 0"),
        ("/gmroll 2x 4dF", "2 separate rolls of 4 Fudge dice, in secret"),
    ],
)
def test_description_states_expression_in_english(line, expected):
    assert parse_notation(line).format_description() == expected


@pytest.mark.parametrize(
    ("line", "total", "expected"), [("5d10>=7", 3, "3 successes"), ("5d10>=7+1", 1, "1 success"), ("2d6", 7, "")]
)
def test_verdict_formats_successes_and_comparisons(line, total, expected):
    assert parse_notation(line).get_verdict(total).total_text == expected


def test_announced_total_out_of_range_is_rejected():
    assert parse_notation("2d6+3").parse_announced("15") == 15
    assert parse_notation("5d10>=7").parse_announced("4 successes") == 4
    assert parse_notation("d6!").parse_announced("200") == 200
    assert parse_notation("d8/2").parse_announced("0") == 0
    with pytest.raises(RuleError, match="5 to 15"):
        parse_notation("2d6+3").parse_announced("4")
    with pytest.raises(RuleError, match="at least 1"):
        parse_notation("d6!").parse_announced("0")


def test_rolling_does_not_load_numpy():
    script = (
        f"import sys; from {parse_notation.__module__} import {parse_notation.__name__} as parse;"
        "parse('d6').roll_dice(lambda count, faces: [1]); sys.exit('numpy' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
