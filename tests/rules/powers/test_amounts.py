"""Numbers, dice and formulas of traits."""

import pytest

from support.dice import roll_with_faces
from support.errors import expect_error
from tableside.rules.errors import RuleError
from tableside.rules.powers.amounts import parse_amount

TRAITS = {"Essence": 3, "L": 4, "Dodge": 5, "Max HP": 30, "Max": 2, "Penalty": -2}
VALUES = TRAITS | {"units": 6, "damage": 7}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("5", 5),
        ("-5", -5),
        ("2*Essence + 1", 7),
        ("2 × essence − 1", 5),
        ("2L", 8),
        ("12 L", 48),
        ("(L + 1) * Essence", 15),
        ("Dodge/2", 2),
        ("Max HP - Max", 28),
        ("10 - Penalty", 12),
        ("units*damage", 42),
    ],
)
def test_formula_has_arithmetic_value(text, expected):
    amount = parse_amount(text, TRAITS)
    assert (amount.has_dice, amount.compute_value(VALUES.get)) == (False, expected)


@pytest.mark.parametrize(
    ("text", "faces", "expected"),
    [
        ("2d6+Essence", [1, 6], 10),
        ("d6 + 2L", [2], 10),
        ("(Essence)d4", [1, 2, 4], 7),
        ("Max d4", [1, 2], 3),
        ("(Penalty)d4 + 1", [], 1),
        ("2d6kh1", [2, 5], 5),
    ],
)
def test_dice_formula_rolls_stated_dice(text, faces, expected):
    assert roll_with_faces(parse_amount(text, TRAITS).build_expression(VALUES.get), faces) == expected


@pytest.mark.parametrize(
    "text", ["Wits", "2 3", "L 2", "L Essence", "1d6 L", "1d12L", "{0}", "L.real", "exit()", "1.5", "1234567"]
)
def test_malformed_amount_is_named_in_error(text):
    with expect_error("invalid_amount", text):
        parse_amount(text, TRAITS)


@pytest.mark.parametrize("text", ["", "2+", "(2", "9**9", "(2)L", "L(2)"])
def test_incomplete_expression_is_refused(text):
    with pytest.raises(RuleError):
        parse_amount(text, TRAITS)


@pytest.mark.parametrize("text", ["5/0", "5/L", "5/(L-4)"])
def test_divisor_that_may_be_zero_is_refused(text):
    with expect_error("invalid_amount", "zero"):
        parse_amount(text, TRAITS)


def test_dice_where_number_is_required_are_refused():
    with expect_error("invalid_amount", "1d6", "dice"):
        parse_amount("1d6", TRAITS, allow_dice=False)
