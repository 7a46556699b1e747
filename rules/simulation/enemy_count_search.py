"""Searches for the largest number of foes against which the party keeps a target win chance."""

from collections.abc import Mapping

from tableside.rules.engine.encounters import MAX_ADDED_COUNT
from tableside.rules.simulation.statistics import SimulationStatistics

_CONCLUSIVE_Z_SCORE = 3.3
"""In standard errors. The result is checked after every batch, so a 95% interval would be wrong too often."""


def is_conclusive(statistics: SimulationStatistics, target_chance: float) -> bool:
    """Return whether more runs are very unlikely to move the win chance across `target_chance`."""
    low, high = statistics.compute_win_interval(_CONCLUSIVE_Z_SCORE)
    return not low <= target_chance <= high


def find_count_bounds(results: Mapping[int, SimulationStatistics], target_chance: float) -> tuple[int, int | None]:
    """Return the largest count known to meet `target_chance`, and the smallest known to miss it."""
    too_many = min((count for count in results if results[count].win_chance < target_chance), default=None)
    passing = [count for count in results if too_many is None or count < too_many]
    return max(passing, default=0), too_many


def choose_next_count(results: Mapping[int, SimulationStatistics], target_chance: float) -> int | None:
    """Return the next count to simulate, by doubling and then bisection, or None if the search is complete."""
    passing, too_many = find_count_bounds(results, target_chance)
    if too_many is None:
        return min(MAX_ADDED_COUNT, 2 * passing or 1) if passing < MAX_ADDED_COUNT else None
    return (passing + too_many) // 2 if too_many - passing > 1 else None
