"""Lines from other tools, languages and keyboards parse as intended or get a corrected line."""

import re
import sys
from collections import Counter
from itertools import product
from unicodedata import category

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.dice import roll_with_faces
from tableside.rules.dice.hints import NotationError
from tableside.rules.dice.manual_input import DiceInput, parse_dice_input
from tableside.rules.dice.notation import parse_notation
from tableside.rules.dice.random_source import create_random_source
from tableside.rules.games.roll_parser import parse_roll

DASHES = "\u2010\u2011\u2012\u2013\u2014\u2015\u2212\ufe58\ufe63\uff0d\u2796\u30fc"


def to_full_width(text):
    return "".join("\u3000" if each == " " else chr(ord(each) + 0xFEE0) for each in text)


def get_parse_error(line):
    with pytest.raises(NotationError) as caught:
        parse_notation(line)
    return caught.value


def list_hints(line):
    try:
        parse_notation(line)
    except NotationError as error:
        assert all(hint.line in str(error) for hint in error.hints)
        return [hint.line for hint in error.hints]
    return []


@pytest.mark.parametrize("dash", DASHES)
def test_dash_in_notation_checks_and_faces_is_minus(dash):
    assert roll_with_faces(parse_notation(f"1d20 {dash} 2"), [10]) == 8
    assert parse_roll(f"check {dash}2 vs 7", "randomanime").action_total == -2
    assert parse_roll(f"check {dash}2 vs 7", "anomaly").bonus == -2
    assert parse_dice_input(parse_notation("d4-5"), DiceInput(), f"={dash}2").announced == "-2"
    assert create_random_source(faces=f"{dash}1")(1, range(-1, 2)) == [-1]


def test_space_of_any_width_separates_tokens():
    spaces = [chr(code) for code in range(sys.maxunicode) if category(chr(code)) == "Zs"]
    for space in [*spaces, "\u200b", "\ufeff", "\u2060"]:
        assert parse_notation(f"{space}2d6{space}+{space}3") == parse_notation("2d6+3")
        assert list_hints(f"2d6{space}3") == ["2d6+3", "2d63"]


@pytest.mark.parametrize(
    ("game", "line"),
    [
        (None, "2x (4D6kh3+2)*3>=7"),
        ("randomanime", "check 7 vs 12 open"),
        ("anomaly", "check +2 vs 7 good 2"),
        ("anima", "ability 80 vs 120"),
        ("exalted", "pool 8 vs 2"),
        ("late-legends", "save -3 vs 16 dis 2"),
    ],
)
def test_full_width_line_equals_ascii_line(game, line):
    assert parse_roll(to_full_width(line), game) == parse_roll(line, game)


def test_full_width_faces_are_read():
    dice_input = parse_dice_input(parse_notation("3d6"), DiceInput(), to_full_width("3,4") + "\u3001\u0665")
    assert [face.value for face in dice_input.faces] == [3, 4, 5]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("3d6\xd710", "3d6*10"),
        ("2\xd7(d6+1)", "2*(d6+1)"),
        ("d8\xf72", "d8/2"),
        ("d20+5≥15", "d20+5>=15"),
        ("d\u0666", "d6"),
        ("`2d6+1 # fire`", "2d6+1 # fire"),
        ("[[1d20+3]]", "1d20+3"),
        ("/r [[1d20+3[STR]]] # hit", "1d20+3[STR] # hit"),
        ("[[/gmroll 1d20 # hit]]", "/gmroll 1d20 # hit"),
        ("[[d6+1]]*[[2]]", "(d6+1)*(2)"),
    ],
)
def test_pasted_line_equals_plain_line(line, expected):
    assert parse_notation(line) == parse_notation(expected)


def test_label_and_comment_keep_their_symbols():
    term = parse_notation("d6[a—b] # 2\xd73 — `c`")
    assert (term.format_dice(), term.comment) == ("d6[a—b]", "2\xd73 — `c`")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("1d10x10", ["1d10*10", "10x 1d10", "1d10x=10"]),
        ("2d6 x 1000", ["2d6*1000"]),
        ("d6!x2", ["d6!*2", "2x d6!", "d6!x=2"]),
        ("2d6 10x", ["2d6*10", "10x 2d6"]),
        ("d20+5 (dis)", ["2d20kl1+5"]),
        ("d6xd6", ["d6*d6"]),
        ("2d6+3 x2", ["2d6+3*2", "(2d6+3)*2", "2x 2d6+3"]),
        ("2W10+1", ["2d10+1"]),
        ("2\u043a6+1\u04344", ["2d6+1d4"]),
        ("4\u04346\u043a3", ["4d6k3"]),
        ("k20+T6", ["d20+d6"]),
        ("2#1d20+4", ["2x 1d20+4"]),
        ("2 # W6 fire", ["2x d6 # fire"]),
        ("6 4d6k3", ["6x 4d6k3"]),
        ("x3 d20", ["3x d20"]),
        ("6\xd74d6", ["6x 4d6", "6*4d6"]),
        ("4d6kh1kl1", ["4d6kh1", "4d6kl1"]),
        ("3d6kh2dl1+2", ["3d6kh1+2", "3d6kh2+2"]),
        ("10d6k1k2k3", ["10d6kh1", "10d6kh3"]),
        ("5d6!dl1dl1", ["5d6!dl2", "5d6!dl1"]),
        ("1d20cs>=19+5", ["1d20+5", "(1d20>=19)+5"]),
        ("2d20kh1cs20+5", ["2d20kh1+5", "(2d20kh1=20)+5"]),
        ("1d20cs>19cf<2+5", ["1d20+5"]),
        ("d20>=25", ["(d20)>=25"]),
        ("2d6=7", ["2d6cs=7"]),
        ("4d6kh3!6", ["4d6!6kh3", "4d6kh3x=6"]),
        ("d20+5 — attack", ["d20+5 # attack"]),
        ("4d6 ! stats", ["4d6 # stats", "4d6 ! # stats"]),
        ("6d10 t7", ["6d10>=7"]),
        ("d20+5 adv", ["2d20kh1+5"]),
        ("d20+5 vs 15", ["(d20+5)>=15"]),
        ("4d6 keep highest 3", ["4d6kh3"]),
        ("Fireball: 8d6", ["8d6 # Fireball"]),
        ("/gr d20", ["/gmroll d20"]),
        ("d00", ["d100"]),
        ("/gmroll 3x 2d6r1[fire]+2 # hot", ["/gmroll 3x 2d6ro1[fire]+2 # hot", "/gmroll 3x 2d6rr1[fire]+2 # hot"]),
    ],
)
def test_foreign_line_hint_is_complete_line(line, expected):
    assert list_hints(line) == expected


@pytest.mark.parametrize(
    "line", ["2d6u", "2d6 uo", "1d100%10", "d6!p", "d20cf1", "d20+STR", "d20 - dex", "d6 ^2", "d6 twice"]
)
def test_unsupported_syntax_is_not_offered_as_comment(line):
    assert "#" not in str(get_parse_error(line))


def test_second_error_without_hint_is_reported():
    error = get_parse_error("2d6r1%3")
    assert not error.hints
    assert "remainder" in str(error)


def test_reroll_after_keep_sees_only_the_kept_die():
    assert roll_with_faces(parse_notation("2d20kh1ro<=5"), [4, 5, 2]) == 2
    assert roll_with_faces(parse_notation("2d20ro<=5kh1"), [4, 5, 9, 2]) == 9


def test_adjacent_selections_first_spelling_applies_them_in_turn():
    faces = [1, 2, 4, 8, 16]
    operations = {
        "kh": lambda dice, count: dice[-count:],
        "kl": lambda dice, count: dice[:count],
        "dh": lambda dice, count: dice[:-count],
        "dl": lambda dice, count: dice[count:],
    }
    for (first, one), (second, other) in product(product(operations, (1, 2, 4)), repeat=2):
        line = f"5d20{first}{one}{second}{other}"
        expected = sum(operations[second](operations[first](faces, one), other))
        hints = list_hints(line)
        assert hints or "d" in first + second
        assert roll_with_faces(parse_notation(hints[0] if hints else line), faces) == expected


# At most one keep and no strict comparison in a term: their hints change numbers on purpose.
TERMS = st.builds(
    "{}{}{}{}{}".format,
    st.sampled_from(["", "2", "4"]),
    st.sampled_from(["d", "d", "d", "D", "W", "\u0434", "\u043a"]),
    st.sampled_from(["6", "10", "12"]),
    st.sampled_from(["", "", "r1", "x3", " x 100", "kh3!", "u", "%10", ">=13", " t5", "pl1", "!p", "//2", " 7"]),
    st.sampled_from(["", "", "[fire]", " fire", " (cold)", " 9 orcs", " vs 15"]),
) | st.sampled_from(["3", "11"])
LINES = st.builds(
    "{}{}{}{}".format,
    st.sampled_from(["", "", "/r ", "/gmroll ", "5x ", "5#", "5 ", "x5 ", "Attack: "]),
    TERMS,
    st.lists(
        st.builds("{}{}".format, st.sampled_from(["+", " — ", "\xd7", " plus ", " ", ", "]), TERMS), max_size=2
    ).map("".join),
    st.sampled_from(["", "", " # note", " — note", " ! note", " to hit"]),
)


@settings(max_examples=600, derandomize=True)
@given(LINES)
def test_hint_parses_and_keeps_every_digit_in_the_roll(line):
    for hint in list_hints(line):
        term = parse_notation(hint)
        roll = re.sub(r"\[.*?\]", "", hint.partition("#")[0])
        assert Counter(filter(str.isdigit, roll)) == Counter(filter(str.isdigit, line))
        assert term.is_secret == line.startswith("/gmroll")
        assert term.comment.endswith("note") or "note" not in line or "[note]" in hint


FRAGMENTS = "d6 2d20 W 3 10 x # + - — * ( ) [[ ]] [a] r k kl ! cs > >= = // % adv fire /gr ,"


@settings(max_examples=600, derandomize=True)
@given(st.lists(st.sampled_from([*FRAGMENTS.split(), " "]), max_size=8).map("".join))
def test_hint_for_any_text_parses(text):
    for line in (text, f"d20{text}"):
        for hint in list_hints(line):
            assert parse_notation(hint).format_description()
