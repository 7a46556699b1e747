"""Anima's dice terms: rolled values, exact odds and announced results."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import oracle
from support.dice import (
    assert_rolls_match_chances,
    assert_same_chances,
    assert_same_odds,
    evaluate_faces,
    roll_with_faces,
)
from support.errors import expect_error
from tableside.rules.dice.term import TwoSidedTerm
from tableside.rules.errors import RuleError
from tableside.rules.games.anima.dice_terms import parse_check
from tableside.rules.games.anima.dice_terms.characteristic_rolls import CharacteristicCheck, OpposedCharacteristics
from tableside.rules.games.anima.dice_terms.open_rolls import (
    AbilityCheck,
    AbilityResult,
    InitiativeResult,
    InitiativeRoll,
    ResistanceCheck,
    get_fumble_severity,
)
from tableside.rules.games.anima.dice_terms.opposed_rolls import Exchange, OpposedAbilities, OpposedAttack

scores = st.integers(-100, 300)


fumble_ranges = st.integers(0, 5)


abilities = st.builds(AbilityCheck, scores, modifier=scores, fumble_range=fumble_ranges)


@pytest.mark.parametrize(
    ("line", "faces", "total", "outcome", "margin"),
    [
        pytest.param("ability 50 vs 120", [70], 120, "failure", 0, id="a tie fails"),
        ("ability 50 vs 120", [71], 121, "success", 1),
        ("ability 50 vs 80", [69], 119, "success", 39),
        ("ability 50 vs 80", [70], 120, "great", 40),
        ("ability 50 vs 40", [69], 119, "great", 79),
        ("ability 50 vs 40", [70], 120, "absolute", 80),
        ("ability 0", [89], 89, None, None),
        ("ability 60 vs 180", [90, 91, 91], 332, "absolute", 152),
        pytest.param("ability 40 vs 80", [95, 2], 137, "great", 57, id="no second die fumbles"),
        pytest.param("ability 0", [100] * 12, 1200, None, None, id="no twelfth die opens"),
        pytest.param("ability 200 vs 180", [3], 203, "success", 23, id="mastery"),
        ("ability 199 vs 180", [3, 20], 194, "fumble", 14),
        ("resistance 40 vs 160", [95], 135, "failure", -25),
        pytest.param("resistance 40 vs 160", [100], 140, "success", -20, id="a natural 100"),
        pytest.param("resistance 130 vs 80", [], 130, "success", 50, id="unrolled"),
        pytest.param("resistance 129 vs 80", [1], 130, "success", 50, id="no Resistance fumbles"),
        pytest.param("resistance 40 vs 120", [80], 120, "success", 0, id="a tie resists"),
        ("resistance 40 vs 120", [20], 60, "failure", -60),
        ("resistance 40 vs 120", [19], 59, "failure", -61),
        ("resistance 40 vs 210", [45], 85, "failure", -125),
        ("characteristic 12", [10], 13, "failure", -1),
        ("characteristic 3", [1], -2, "success", 5),
        ("characteristic 5", [5], 5, "success", 0),
        ("characteristic 5", [6], 6, "failure", -1),
        ("characteristic 5 against 10", [2, 6], -2, "lose", -2),
        ("characteristic 10 against 5", [6, 2], 2, "win", 2),
        pytest.param("characteristic 5 against 9", [2, 6], 0, "tie", 0, id="a gap of 4 is free"),
        pytest.param("characteristic 5 against 5", [6, 9], 0, "tie", 0, id="two failures draw"),
        ("characteristic 5 against 5", [5, 6], 1, "win", 1),
        ("ability 80 against 60", [40, 60], 0, "tie", 0),
        ("ability 80 against 60", [50, 90, 5], -25, "lose", -25),
        pytest.param("ability 80 against 10", [2, 10, 20], 40, "win", 40, id="a fumbler can win"),
    ],
)
def test_check_returns_expected_total_and_outcome(line, faces, total, outcome, margin):
    assert evaluate_faces(parse_check(line), faces) == (total, outcome, margin)


@pytest.mark.parametrize(
    ("term", "faces", "level", "severity"),
    [
        (AbilityCheck(50), [1, 90], 105, "disastrous"),
        (AbilityCheck(50), [1, 86], 101, "disastrous"),
        (AbilityCheck(50), [2, 100], 100, "harmful"),
        (AbilityCheck(50), [2, 51], 51, "harmful"),
        (AbilityCheck(50), [3, 65], 50, "plain"),
        pytest.param(AbilityCheck(50), [3, 4], 1, "plain", id="the least level is 1"),
        pytest.param(AbilityCheck(200), [1, 5], 20, "plain", id="a master keeps the modifiers"),
        pytest.param(AbilityCheck(50, fumble_range=5), [5, 65], 50, "plain", id="Bad Luck"),
        pytest.param(AbilityCheck(190, modifier=30), [3, 65], 50, "plain", id="a bonus is no mastery"),
    ],
)
def test_fumble_has_expected_level_and_severity(term, faces, level, severity):
    assert roll_with_faces(term, faces) == AbilityResult(term.ability + term.modifier - level, level)
    assert get_fumble_severity(level) == severity


def test_mastery_ignores_penalties_and_stacks_with_good_luck():
    assert roll_with_faces(AbilityCheck(200, modifier=-50, fumble_range=2), [2]) == AbilityResult(152)


def test_tie_succeeds_only_with_tie_passes():
    assert AbilityCheck(50, 120, tie_passes=True).is_success(AbilityResult(120))
    assert not AbilityCheck(50, 120).is_success(AbilityResult(120))


@pytest.mark.parametrize(
    ("line", "faces", "expected"),
    [
        ("initiative 70", [92, 30], InitiativeResult(192)),
        ("initiative 60", [1], InitiativeResult(-65, is_fumble=True)),
        ("initiative 60", [2], InitiativeResult(-40, is_fumble=True)),
        pytest.param("initiative 200", [3], InitiativeResult(125, is_fumble=True), id="no mastery"),
        ("initiative 60 fumble 5", [5], InitiativeResult(-15, is_fumble=True)),
    ],
)
def test_initiative_roll_returns_expected_result(line, faces, expected):
    assert roll_with_faces(parse_check(line), faces) == expected


@pytest.mark.parametrize(
    ("attack", "defense", "faces", "exchange"),
    [
        (AbilityCheck(100), AbilityCheck(60), [86, 44], Exchange(82)),
        (AbilityCheck(80), AbilityCheck(90), [20, 60], Exchange(-50)),
        (AbilityCheck(100), AbilityCheck(90, modifier=-50), [50, 2, 70], Exchange(150)),
        pytest.param(AbilityCheck(-90), AbilityCheck(0), [10, 10], Exchange(-10), id="attack stops at 0"),
        pytest.param(AbilityCheck(100), AbilityCheck(60), [2, 40], Exchange(0, 40), id="fumble: no defence"),
    ],
)
def test_opposed_attack_returns_expected_exchange(attack, defense, faces, exchange):
    assert roll_with_faces(OpposedAttack(attack, defense), faces) == exchange


@pytest.mark.parametrize(
    ("line", "chance"),
    [("ability 50 vs 120", 3 / 10), ("ability 0 vs 140", 121 / 2000), ("ability 150 vs 40", 97 / 100)],
)
def test_ability_check_has_expected_success_probability(line, chance):
    outcomes = parse_check(line).compute_odds().outcomes
    assert 1 - outcomes["fumble"] - outcomes["failure"] == pytest.approx(chance)


def test_open_roll_odds_include_maximum_total():
    assert max(AbilityCheck(0).compute_odds().totals) == 1200


def test_resistance_automatic_pass_has_probability_one():
    odds = parse_check("resistance 130 vs 80").compute_odds()
    assert (odds.totals, odds.outcomes["success"]) == ({130: 1}, 1)


@settings(max_examples=8)
@given(abilities | st.builds(InitiativeRoll, scores, fumble_ranges))
def test_open_rolls_match_computed_probabilities(term):
    assert_rolls_match_chances(term, max_draws=3)


@given(
    st.builds(ResistanceCheck, scores, st.none() | scores)
    | st.builds(CharacteristicCheck, st.integers(0, 20))
    | st.builds(OpposedCharacteristics.from_scores, st.integers(0, 20), st.integers(0, 20))
)
def test_closed_rolls_match_computed_probabilities(term):
    assert_rolls_match_chances(term)


@settings(max_examples=15)
@given(st.sampled_from([OpposedAbilities, OpposedAttack]), abilities, abilities, st.data())
def test_opposed_convolution_matches_pair_enumeration(term_type, first, second, data):
    term = term_type(first, second)
    results = data.draw(st.lists(st.sampled_from(list(first.compute_chances())[:250]), min_size=1, max_size=4))
    first_chances = dict.fromkeys(results, 0.25)
    assert_same_chances(
        term.compute_chances_given(first_chances), TwoSidedTerm.compute_chances_given(term, first_chances), 1e-15
    )


@pytest.mark.parametrize(
    ("line", "compute_expected", "arguments"),
    [
        ("ability 80 vs 120", oracle.compute_anima_ability_odds, (80, 120)),
        ("ability 200 vs 280", oracle.compute_anima_ability_odds, (200, 280, 2)),
        ("ability -30 vs 40 fumble 5", oracle.compute_anima_ability_odds, (-30, 40, 5)),
        ("ability 80 against 60", oracle.compute_anima_opposed_odds, (80, 60)),
        ("attack -20 against 30", oracle.compute_anima_attack_odds, (-20, 30)),
        ("resistance 40 vs 80", oracle.compute_anima_resistance_odds, (40, 80)),
        ("resistance 40 vs 160", oracle.compute_anima_resistance_odds, (40, 160)),
        ("characteristic 5", oracle.compute_anima_characteristic_odds, (5,)),
        ("characteristic 5 against 10", oracle.compute_anima_characteristics_odds, (5, 11)),
    ],
)
def test_check_odds_match_icepool(line, compute_expected, arguments):
    assert_same_odds(parse_check(line).compute_odds(), compute_expected(*arguments))


@pytest.mark.parametrize(
    ("line", "text", "value"),
    [
        ("ability 80", "187", AbilityResult(187)),
        ("ability 80", "fumble 40", AbilityResult(40, 40)),
        ("ability 80", "fumble level 115", AbilityResult(-35, 115)),
        ("initiative 60", "total 100", InitiativeResult(100)),
        ("initiative 60", "fumble 2", InitiativeResult(-40, is_fumble=True)),
        ("resistance 40 vs 160", "140", 140),
        ("characteristic 5", "10", 13),
        ("characteristic 5", "-2", -2),
        ("ability 80 against 60", "187 against fumble 10", 137),
        ("attack 80 against 60", "fumble 40", Exchange(0, 40)),
    ],
)
def test_announced_result_parses_to_expected_value(line, text, value):
    assert parse_check(line).parse_announced(text) == value


@pytest.mark.parametrize(
    ("line", "text", "code", "value"),
    [
        ("ability 80", "50", "impossible_result", "+80"),
        pytest.param("ability 80", "170", "impossible_result", 170, id="a 90 always opens"),
        ("ability 80", "fumble", "invalid_fumble", "level"),
        ("ability 80", "fumble 116", "invalid_fumble", "1 to 115"),
        ("ability 80 fumble 0", "fumble 10", "cannot_fumble", "fumble"),
        ("initiative 60", "fumble 40", "invalid_fumble", "1 to 3"),
        ("characteristic 5", "11", "impossible_result", 11),
    ],
)
def test_impossible_announced_result_is_refused(line, text, code, value):
    with expect_error(code, value):
        parse_check(line).parse_announced(text)


@pytest.mark.parametrize(
    ("line", "text", "value"),
    [("resistance 40 vs 80", "141", "41 to 140"), ("ability 80 against 60", "187", "187 against")],
)
def test_invalid_announced_total_error_names_valid_input(line, text, value):
    with pytest.raises(RuleError, match=value):
        parse_check(line).parse_announced(text)
