"""Checks and opposed checks, against exact odds."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import oracle
from support.dice import assert_rolls_match_chances, assert_same_odds, evaluate_faces
from tableside.rules.games.anomaly.dice_terms import Check, OpposedCheck, parse_check

bonuses = st.integers(-5, 15)

dice_counts = st.integers(0, 2)


@pytest.mark.parametrize(
    ("line", "faces", "total", "outcome", "margin"),
    [
        pytest.param("check 3 vs 9 good 2 bad 1", [4, 6], 9, "failure", 0, id="a tie fails"),
        ("check 3 vs 9 good 1 bad 2", [10, 7], 10, "success", 1),
        ("check 2 vs 6", [4], 6, "failure", 0),
        ("check 5", [7], 12, None, None),
        ("check 3 good 2 against 3 good 1", [2, 8, 5, 6, 4], 2, "success", 2),
        ("check 3 good 2 against 3 good 1", [9, 3, 1, 5, 2], 4, "success", 4),
        ("check 5 good 2 against 3 good 1", [4, 6, 1, 7, 2], 1, "success", 1),
        ("check 3 against -2 good 1", [4, 8, 3], 1, "success", 1),
        pytest.param("check 2 against 3", [5, 4], 0, "failure", 0, id="a tie goes to the resisting side"),
    ],
)
def test_check_with_given_faces_returns_total_outcome_and_margin(line, faces, total, outcome, margin):
    assert evaluate_faces(parse_check(line), faces) == (total, outcome, margin)


@pytest.mark.parametrize(
    ("line", "chance"),
    [
        ("check 3 vs 9 good 1 bad 2", 4 / 25),
        ("check 3 vs 9 good 2", 98 / 125),
        ("check 2 vs 12 good 4", 0),
        ("check 2 vs 6", 3 / 5),
        ("check 2 against 2", 9 / 20),
        ("check 3 good 2 against 3 good 1", 52359 / 100000),
        ("check 5 against 3", 16 / 25),
    ],
)
def test_check_odds_match_exact_success_chance(line, chance):
    assert parse_check(line).compute_odds().outcomes["success"] == pytest.approx(chance)


def test_damage_against_toughness_has_exact_mean():
    margins = parse_check("check 5 against 3").compute_chances()
    assert sum(max(0, margin) * margins[margin] for margin in margins) == pytest.approx(71 / 25)


@pytest.mark.parametrize(
    ("difficulty", "percents"),
    [(3, [34.3, 49, 70, 91, 97.3, 99.19]), (6, [6.4, 16, 40, 64, 78.4, 87.04]), (9, [0.1, 1, 10, 19, 27.1, 34.39])],
)
def test_check_odds_from_two_bad_to_three_good_dice_match_table(difficulty, percents):
    checks = [Check(0, difficulty, good, bad=2) for good in range(6)]
    assert [100 * check.compute_odds().outcomes["success"] for check in checks] == pytest.approx(percents)


@settings(max_examples=20)
@given(
    st.builds(Check, bonuses, good=dice_counts, bad=dice_counts)
    | st.builds(OpposedCheck, st.builds(Check, bonuses, bad=st.integers(0, 1)), st.builds(Check, bonuses))
)
def test_check_rolls_match_computed_chances(term):
    assert_rolls_match_chances(term)


@settings(max_examples=20)
@given(bonuses, bonuses, st.integers(0, 6), st.integers(0, 6))
def test_check_odds_match_icepool(bonus, opposing_value, good, bad):
    check = Check(bonus, opposing_value, good, bad)
    assert_same_odds(check.compute_odds(), oracle.compute_anomaly_check_odds(bonus, opposing_value, good - bad))
    opposed = OpposedCheck(Check(bonus, good=good), Check(opposing_value, bad=bad))
    assert_same_odds(opposed.compute_odds(), oracle.compute_anomaly_opposed_odds(bonus, opposing_value, good, -bad))


def test_opposed_check_with_both_totals_announced_returns_margin():
    assert parse_check("check 3 against 3").parse_announced("11 against 9") == 2
