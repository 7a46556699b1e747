"""Which lines are too large for odds, and the cost spent before they are rejected."""

import pytest
from hypothesis import assume, given, note, settings
from hypothesis import strategies as st

from support.notation_lines import generate_stacked_line
from tableside.rules.dice.computation_budget import INITIAL_LIMIT, ComputationBudget
from tableside.rules.dice.expression_distribution import compute_expression_odds
from tableside.rules.dice.notation import parse_notation
from tableside.rules.dice.term import OddsTooLargeError
from tableside.rules.errors import ParseError


@pytest.mark.parametrize(
    "line",
    [
        "1000d10000",
        "1000d10000kh500",
        "100d10000+100d10000+100d10000",
        "d1000!>=3",
        "d10000*d10000*d10000",
        "50d20kh25ro1kh10",
        "8d8kh7xkl4",
        "300d4xoro1xrr1dl26",
        "100d100dl1*100d100dl1",
        "100d100dl1*" + "9" * 20,
        "+".join(["100d100dl1"] * 10),
        "d6*" + "9" * 400,
        "9" * 400,
        "2d6min" + "9" * 30,
    ],
    ids=lambda line: line[:20],
)
def test_line_too_large_for_odds_still_rolls(line):
    term, budget = parse_notation(line), ComputationBudget()
    with pytest.raises(OddsTooLargeError, match="can still be rolled"):
        compute_expression_odds(term.tree, budget)
    assert budget.spent <= INITIAL_LIMIT
    assert term.roll_dice(lambda count, faces: [2] * count) > 0


@settings(max_examples=60)
@given(st.randoms(use_true_random=True))
def test_rejected_odds_cost_at_most_initial_limit(random):
    line, budget = generate_stacked_line(random), ComputationBudget()
    note(line)
    try:
        odds = compute_expression_odds(parse_notation(line).tree, budget)
    except ParseError:
        assume(False)
    except OddsTooLargeError:
        assert budget.spent <= INITIAL_LIMIT
    else:
        assert sum(odds.totals.values()) == pytest.approx(1, abs=1e-9)


@pytest.mark.parametrize("dice", ["4d6", "20d6", "10d10", "20d10", "4d20", "10d100"])
@pytest.mark.parametrize("change", ["!", "!!", "xo", "ro1!", "rr1!", "!ro1", "ro<=2min2"])
def test_common_pools_fit_budget(dice, change):
    for keep in ("kh3", "dl1", "dh1dl1", "kl2", "dl1cs>=5"):
        assert sum(parse_notation(dice + change + keep).compute_chances().values()) == pytest.approx(1, abs=1e-9)


@pytest.mark.parametrize(
    ("line", "mean"),
    [
        # The lowest of n dice is at least k with chance ((101 - k) / 100) ** n.
        ("100d100dl1", 5050 - sum((k / 100) ** 100 for k in range(1, 101))),
        ("100d10000+5", 500_055),
        ("d1000*d1000", 500.5**2),
    ],
)
def test_costly_odds_are_computed_when_estimate_fits(line, mean):
    budget = ComputationBudget()
    assert compute_expression_odds(parse_notation(line).tree, budget).mean == pytest.approx(mean, rel=1e-9)
    assert budget.spent > INITIAL_LIMIT
