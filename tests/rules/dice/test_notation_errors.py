import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tableside.rules.dice.notation import parse_notation
from tableside.rules.errors import ParseError, RuleError


def get_parse_error(line):
    with pytest.raises(ParseError) as caught:
        parse_notation(line)
    return caught.value


@pytest.mark.parametrize(
    ("line", "offset", "hints"),
    [
        ("2d6r1", 3, ["2d6ro1", "2d6rr1"]),
        ("/r 2d6 r1 + 3", 7, ["2d6ro1+3", "2d6rr1+3"]),
        ("5d10>7", 4, ["5d10>=7", "5d10>=8"]),
        ("d20+5>14", 5, ["d20+5>=14", "d20+5>=15"]),
        ("2d6ro<2", 5, ["2d6ro<=2", "2d6ro<=1"]),
        ("4d6kh3!", 6, ["4d6!kh3", "4d6kh3x"]),
        ("4d6dl1min2!!", 10, ["4d6!!dl1min2", "4d6dl1min2x"]),
        ("d6!=5", 2, ["d6!5", "1-(d6=5)"]),
        ("d8//2", 2, ["floor(d8/2)"]),
        ("2d6>=7", 3, ["(2d6)>=7", "2d6cs>=7"]),
        ("d20+d4>=15", 6, ["(d20+d4)>=15", "d20+d4cs>=15"]),
        ("5d4x10", 3, ["5d4*10", "10x 5d4"]),
        ("2d6 3", 4, ["2d6+3", "2d63"]),
        ("2d6[fire]3", 9, ["2d6[fire]+3"]),
        ("8d6 d4", 4, ["8d6+d4", "8d6dl4"]),
        ("8d6 dF", 4, ["8d6+dF"]),
        ("5d6!!>=8", 5, ["5d6!!cs>=8"]),
        ("5d10>=7>=3", 7, ["(5d10>=7)>=3"]),
        ("6d10cs>=7df=1", 9, ["6d10cs>=7f=1", "6d10cs>=7dl1f=1"]),
        ("2d6 fire + d8 cold iron", 4, ["2d6 [fire] + d8 [cold iron]"]),
        ("d20+2 prof -1", 6, ["d20+2 [prof] -1"]),
        ("d20 dex", 4, ["d20 # dex"]),
        ("d20 Kick it", 4, ["d20 # Kick it"]),
        ("d20+2 damage", 6, ["d20+2 # damage"]),
        ("2d6 fall", 4, ["2d6 # fall"]),
    ],
)
def test_parse_error_hints_are_valid_lines(line, offset, hints):
    error = get_parse_error(line)
    assert error.offset == offset
    for hint in hints:
        assert f" {hint} " in f"{str(error).rstrip('.')} "
        parse_notation(hint)


@pytest.mark.parametrize(
    ("line", "unparsed"),
    [
        ("d6!p", "!p"),
        ("d6x2=6", "x2=6"),
        ("{d6,d8}kh1", "{d6,d8}kh1"),
        ("d20cf1", "cf1"),
        ("d20ra1", "ra1"),
        ("d20 adv", "adv"),
        ("d6f1", "f1"),
        ("d6+2x d6", "x d6"),
        ("d6*1.5", ".5"),
        ("d20+5=15", "=15"),
        ("²d6", "²d6"),
        ("4d6\N{KELVIN SIGN}3", "\N{KELVIN SIGN}3"),
    ],
)
def test_parse_error_quotes_unparsed_text(line, unparsed):
    error = get_parse_error(line)
    assert f"“{unparsed}”" in str(error)
    assert line[error.offset :] == unparsed


@pytest.mark.parametrize(
    ("line", "correction"),
    [
        ("!r d20+5 adv", "2d20kh1"),
        ("d20 DIS", "2d20kl1"),
        ("d20 disarm", "d20 # disarm"),
        ("4d6pl1", "4d6dl1"),
        ("8d6sd", "sorting"),
        ("d20 save", "d20 # save"),
        ("d20+5 vs 15", ">=15"),
        ("d20 dc 12", ">=12"),
        ("/gr d20", "/gmroll"),
        ("{d6,d8}kh1", "no groups"),
        ("(d6,d8)kh1", "no groups"),
        ("d20+@abilities.str.mod", "Type the number"),
        ("d20++2", "Leave out this +"),
    ],
)
def test_foreign_spelling_is_rejected_with_correction(line, correction):
    assert correction in str(get_parse_error(line))


@pytest.mark.parametrize(
    ("valid_line", "oversized_line", "expected"),
    [
        ("1000d6", "1001d6", "1,000"),
        ("500d6+500d6", "500d6+501d6", "1,000"),
        ("d10000", "d10001", "10,000"),
        ("d1", "d0", "1 to 10,000"),
        ("100x d6", "101x d6", "1 to 100"),
        ("!rr 1 d6", "!rr 0 d6", "1 to 100"),
        ("(" * 20 + "1" + ")" * 20, "(" * 21 + "1" + ")" * 21, "20"),
        ("1+" * 249 + "11", "1+" * 250 + "1", "500"),
        ("(1-1)d6", "(1-2)d6", "negative"),
        ("(4/2)d6", "(3/2)d6", "whole"),
        ("(4)d6", "(d4)d6", "cannot come from dice"),
        ("d6/(d6+0)", "d6/(d6-1)", "includes 0"),
        ("d6/(d6-7)", "d6/(d6!-7)", "includes 0"),
        ("d6/(1/2)", "d6/floor(1/2)", "includes 0"),
        ("d6/(dF*2+3)", "d6/(d2*2-3)", "includes 0"),
        ("d2!", "d1!", "Every face"),
        ("d6!>=2", "d6!>=1", "Every face"),
        ("d6rr<=5", "d6rr<=6", "Every face"),
        ("d2ro1ro2", "d2rr1rr2", "Every face"),
        ("d6[a]", "d6[a", "never closed"),
        ("(d6)", "(d6", "never closed"),
        ("d6 # é", "d6 # \x1b[2J", "U+001B"),
        ("d6+1>=4", "d6+1>=d4", "not dice"),
        ("0", "", "nothing to roll"),
    ],
    ids=lambda text: ascii(text[:16]),
)
def test_line_over_limit_is_rejected_with_limit_in_message(valid_line, oversized_line, expected):
    parse_notation(valid_line)
    assert expected in str(get_parse_error(oversized_line))


TOKENS = (
    "d d6 2d6 dF d% 0 1 2 6 10 + - * / // ( ) floor( round( k kl dh ! !! != x xo e r ro rr min ma "
    "cs f > < >= <= = [a] [ ] # /r !rr /gmroll ٣ ² İ \0 \x1b \ud800 99999999999999999999999"
)
TOKEN_SEQUENCES = st.lists(st.sampled_from([*TOKENS.split(" "), " ", "9" * 200]), max_size=8).map("".join)


@settings(max_examples=400)
@given(st.text() | TOKEN_SEQUENCES | TOKEN_SEQUENCES.map("3d6".__add__))
def test_any_text_parses_or_raises_parse_error(line):
    try:
        term = parse_notation(line)
    except ParseError as error:
        assert str(error).encode()
        assert 0 <= error.offset <= len(line)
        return
    assert term.format_description()
    assert parse_notation(term.format_dice()).tree == term.tree
    try:
        term.roll_dice(lambda count, faces: [faces[len(faces) // 2]] * count)
    except RuleError as error:
        assert "10,000 dice" in str(error)
