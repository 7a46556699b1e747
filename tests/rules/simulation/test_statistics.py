"""The confidence interval of the win chance, and the search for a foe count."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tableside.rules.simulation import enemy_count_search
from tableside.rules.simulation.statistics import SimulationStatistics


def build_statistics(win_count, run_count):
    statistics = SimulationStatistics()
    statistics.results.update(win=win_count, loss=run_count - win_count)
    return statistics


@pytest.mark.parametrize(
    ("win_count", "run_count", "low", "high"),
    # Newcombe (1998), "Two-sided confidence intervals for the single proportion", method 3.
    [(81, 263, 0.2553, 0.3662), (15, 148, 0.0624, 0.1605), (0, 20, 0, 0.1611)],
)
def test_win_interval_matches_wilson_score_interval(win_count, run_count, low, high):
    assert build_statistics(win_count, run_count).compute_win_interval() == pytest.approx((low, high), abs=1e-4)


@given(st.integers(0, 120))
def test_search_finds_largest_passing_count(max_passing_count):
    results = {}
    while count := enemy_count_search.choose_next_count(results, 0.8):
        assert count not in results
        results[count] = build_statistics(80 if count <= max_passing_count else 79, 100)
    assert enemy_count_search.find_count_bounds(results, 0.8) == (
        (max_passing_count, max_passing_count + 1) if max_passing_count < 100 else (100, None)
    )
    assert len(results) <= 14
