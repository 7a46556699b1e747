import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import oracle
from support.dice import assert_rolls_match_chances, assert_same_odds, evaluate_faces
from tableside.rules.errors import ParseError, RuleError
from tableside.rules.games.exalted.dice_terms import (
    BOTCH,
    DamagePool,
    DicePool,
    InitiativeRoll,
    OpposedPools,
    PoolResult,
    parse_check,
)


@pytest.mark.parametrize(
    ("line", "faces", "total", "outcome", "margin"),
    [
        ("pool 5", [10, 7, 6, 1, 1], 3, "success", 2),
        ("damage 5", [10, 7, 6, 1, 1], 2, "success", 1),
        ("pool 5 extra", [10, 7, 6, 1, 1], 2, "success", 1),
        ("pool 3", [1, 2, 6], 0, "botch", -1),
        ("pool 3 willpower", [1, 2, 6], 1, "success", 0),
        ("pool 3 willpower vs 2", [1, 2, 6], 1, "failure", -1),
        ("pool 3", [2, 3, 6], 0, "failure", -1),
        pytest.param("damage 3", [1, 2, 6], 0, "failure", -1, id="damage never botches"),
        pytest.param("pool 0", [], 0, "failure", -1, id="an empty pool is not rolled"),
        pytest.param("pool -2 bought 2 vs 2", [], 2, "success", 0, id="bought still counts"),
        ("pool 1 stunt 2", [7, 8, 9], 3, "success", 2),
        ("pool -1 channel 3", [1, 1], 0, "botch", -1),
        ("pool 9", [10, 10, 9, 8, 7, 5, 4, 2, 1], 7, "success", 6),
        ("damage 9", [10, 10, 9, 8, 7, 6, 3, 2, 1], 5, "success", 4),
        ("pool 3 vs 2", [9, 4, 3], 1, "failure", -1),
        ("pool 4 vs 3", [10, 7, 3, 2], 3, "success", 0),
        ("pool 4 vs 3", [8, 8, 5, 1], 2, "failure", -1),
        ("pool 5 against 4", [10, 8, 7, 2, 2, 9, 5, 4, 1], 3, "win", 3),
        ("pool 1 against 1", [1, 2], 0, "tie", 0),
        ("initiative 9", [6], 15, None, None),
    ],
)
def test_check_returns_expected_total(line, faces, total, outcome, margin):
    assert evaluate_faces(parse_check(line), faces) == (total, outcome, margin)


@pytest.mark.parametrize(
    ("line", "outcome", "chance"),
    [
        ("pool 5", "success", 0.92224),
        ("pool 5 vs 3", "success", 0.46864),
        ("pool 5", "botch", 0.04651),
        ("pool 20", "botch", 0.6**20 - 0.5**20),
        ("pool 5 willpower", "botch", 0),
        ("damage 1", "success", 0.4),
    ],
)
def test_outcome_chance_matches_rules(line, outcome, chance):
    assert parse_check(line).compute_odds().outcomes[outcome] == pytest.approx(chance)


def test_pool_totals_match_face_probabilities():
    assert DicePool(1).compute_odds().totals == pytest.approx({0: 0.6, 1: 0.3, 2: 0.1})
    assert DamagePool(4, 2).compute_odds().outcomes["success"] == pytest.approx(0.5248)


def generate_pools(pool_type, max_size):
    return st.builds(
        pool_type,
        st.integers(-1, max_size - 1),
        automatic_successes=st.integers(0, 2),
        is_extra=st.booleans(),
        stunt_dice=st.integers(0, 1),
        spends_willpower=st.booleans(),
    )


@given(
    generate_pools(DicePool, 3)
    | generate_pools(DamagePool, 3)
    | st.builds(OpposedPools, generate_pools(DicePool, 2), generate_pools(DicePool, 1))
    | st.builds(InitiativeRoll, st.integers(-5, 20))
)
def test_rolled_values_match_computed_chances(term):
    assert_rolls_match_chances(term)


@settings(max_examples=10)
@given(st.integers(1, 20), st.integers(1, 8))
def test_odds_agree_with_icepool(size, other):
    assert_same_odds(DicePool(size, other).compute_odds(), oracle.compute_exalted_pool_odds(size, other))
    assert_same_odds(
        DicePool(size, other, is_extra=True).compute_odds(), oracle.compute_exalted_pool_odds(size, other, ten=1)
    )
    assert_same_odds(DamagePool(size, 1).compute_odds(), oracle.compute_exalted_damage_odds(size))
    opposed = OpposedPools(DicePool(size), DicePool(other))
    assert_same_odds(opposed.compute_odds(), oracle.compute_exalted_opposed_odds(size, other))


@pytest.mark.parametrize(
    ("text", "value"),
    [("4 successes", PoolResult(4)), ("1 success", PoolResult(1)), ("0", PoolResult(0)), ("botch", BOTCH)],
)
def test_announced_result_parses(text, value):
    assert DicePool(2).parse_announced(text) == value


@pytest.mark.parametrize(
    ("line", "text", "remedy"),
    [
        ("pool 2", "5", "from 0 to 4"),
        ("damage 2", "3", "from 0 to 2"),
        ("pool 2 willpower", "0", "from 1 to 5"),
        ("pool 2 willpower", "botch", "cannot botch"),
        ("damage 2", "botch", "cannot botch"),
        ("pool 2", "lots", "4 successes"),
    ],
)
def test_impossible_announced_result_is_refused(line, text, remedy):
    with pytest.raises(RuleError, match=remedy):
        parse_check(line).parse_announced(text)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("pool 101", "to 100"),
        ("pool 5 stunt 4", "0 to 3"),
        ("pool 5 willpower channel 2", "not both"),
        ("damage 5 willpower", "Cannot read “willpower”"),
    ],
)
def test_invalid_check_line_is_refused(line, cause):
    with pytest.raises(ParseError, match=cause):
        parse_check(line)
