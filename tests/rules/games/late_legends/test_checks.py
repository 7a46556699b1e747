import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import oracle
from support.dice import assert_rolls_match_chances, assert_same_odds, evaluate_faces
from tableside.rules.errors import RuleError
from tableside.rules.games.late_legends.dice_terms import ChanceRoll, D20Check, OpposedD20Check, parse_check

bonuses = st.integers(-10, 20)
chances = st.integers(-20, 150)


@pytest.mark.parametrize(
    ("line", "faces", "total", "outcome", "margin"),
    [
        ("ability 3 vs 16", [13], 16, "success", 0),
        ("ability 3 vs 16", [12], 15, "failure", -1),
        ("save 3 vs 16, dis 2", [18, 12, 20], 15, "failure", -1),
        ("ability 3 adv", [4, 9], 12, None, None),
        ("critical 40", [60], 100, "failure", 0),
        ("critical 40", [61], 101, "success", 1),
        ("critical 40", [90], 130, "success", 30),
        ("critical 40", [91], 131, "perfect", 31),
        ("critical 40 adv 2", [12, 95, 70], 135, "perfect", 35),
        ("dodge 35 adv 1 dis 1", [66], 101, "success", 1),
        pytest.param("block 0", [100], 100, "failure", 0, id="no natural roll is special"),
        ("ability 3 against 5 adv 1", [10, 2, 7], 1, "win", 1),
        pytest.param("ability 3 against 5", [10, 8], 0, "lose", 0, id="the lower score loses"),
        pytest.param("ability 5 against 3", [8, 10], 0, "win", 0, id="the higher score wins"),
        pytest.param("ability 3 against 3", [8, 8], 0, "tie", 0, id="the narrator picks"),
    ],
)
def test_check_returns_expected_total_and_outcome(line, faces, total, outcome, margin):
    assert evaluate_faces(parse_check(line), faces) == (total, outcome, margin)


@pytest.mark.parametrize(
    ("line", "worst_first"),
    [
        ("critical 40", [3 / 5, 3 / 10, 1 / 10]),
        ("block 40 adv 1", [9 / 25, 9 / 20, 19 / 100]),
        ("dodge 40 dis 1", [21 / 25, 3 / 20, 1 / 100]),
        ("ability 3 vs 16", [3 / 5, 2 / 5]),
        ("ability 3 vs 16 adv 1", [9 / 25, 16 / 25]),
        ("ability 3 vs 16 dis 2", [117 / 125, 8 / 125]),
    ],
)
def test_check_odds_match_expected_outcome_probabilities(line, worst_first):
    assert list(parse_check(line).compute_odds().outcomes.values()) == pytest.approx(worst_first)


@settings(max_examples=15)
@given(
    st.builds(D20Check, bonuses, advantage=st.integers(-2, 2))
    | st.builds(ChanceRoll, chances, st.integers(-1, 1))
    | st.builds(OpposedD20Check, st.builds(D20Check, bonuses), st.builds(D20Check, bonuses))
)
def test_roll_distribution_matches_computed_chances(term):
    assert_rolls_match_chances(term)


@settings(max_examples=10)
@given(bonuses, bonuses, chances, st.integers(-4, 4))
def test_check_odds_match_icepool(bonus, other, chance, advantage):
    check = D20Check(bonus, other, advantage)
    assert_same_odds(check.compute_odds(), oracle.compute_late_legends_check_odds(bonus, other, advantage))
    expected = oracle.compute_late_legends_chance_odds(chance, advantage)
    assert_same_odds(ChanceRoll(chance, advantage).compute_odds(), expected)
    opposed = OpposedD20Check(D20Check(bonus, advantage=advantage), D20Check(other))
    assert_same_odds(opposed.compute_odds(), oracle.compute_late_legends_opposed_odds(bonus, other, advantage))


def test_announced_total_includes_chance():
    assert ChanceRoll(40).parse_announced("140") == 140
    with pytest.raises(RuleError, match="from 41 to 140"):
        ChanceRoll(40).parse_announced("40")
