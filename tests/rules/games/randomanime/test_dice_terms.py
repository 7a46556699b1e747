import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import oracle
from support.dice import assert_rolls_match_chances, assert_same_odds, evaluate_faces
from support.errors import expect_error
from tableside.rules.games.randomanime.dice_terms import Check, parse_check


@pytest.mark.parametrize(
    ("line", "faces", "total", "outcome", "result"),
    [
        ("check 4 vs 12", [6, 2], 12, "success", 0),
        ("check 4 vs 12", [4, 3], 11, "failure", None),
        ("check 5 vs 12", [6, 5], 16, "success", 4),
        pytest.param("check 0 vs 8", [4, 4], 8, "success", 0, id="4-4 is no critical"),
        ("check 0 vs 12", [6, 6, 5], 17, "success", 5),
        ("check 3 vs 12", [5, 5, 5, 5, 6], 29, "success", 10),
        ("check 3 vs 12 open", [5, 5, 5, 5, 6], 29, "success", 17),
        ("check 6 vs 13", [6, 6, 6, 2], 26, "success", 10),
        ("check 3 vs 12", [5, 6], 14, "success", 2),
        ("check 3", [1, 1], 5, None, None),
    ],
)
def test_check_returns_expected_total_and_result(line, faces, total, outcome, result):
    assert evaluate_faces(parse_check(line), faces) == (total, outcome, result)


@pytest.mark.parametrize(
    ("difficulty", "chance"),
    [
        (3, 35 / 36),
        (7, 7 / 12),
        (9, 5 / 18),
        (10, 1 / 6),
        (11, 1 / 9),
        (12, 11 / 216),
        (13, 5 / 108),
        (16, 5 / 216),
        (20, 7 / 1296),
    ],
)
def test_success_chance_matches_rulebook_figures(difficulty, chance):
    odds = Check(0, difficulty).compute_odds()
    assert odds.outcomes["success"] == pytest.approx(chance, abs=1e-9)
    assert odds.mean == pytest.approx(217 / 30, abs=1e-9)


@settings(max_examples=10)
@given(st.integers(-5, 20), st.integers(0, 40))
def test_check_chances_match_enumeration_and_icepool(action_total, difficulty):
    check = Check(action_total, difficulty)
    assert_rolls_match_chances(check, max_draws=16)
    assert_same_odds(check.compute_odds(), oracle.compute_randomanime_check_odds(action_total, difficulty))


def test_announced_total_below_minimum_is_refused():
    assert Check(7).parse_announced("9") == 9
    with expect_error("total_out_of_range", 9):
        Check(7).parse_announced("8")
