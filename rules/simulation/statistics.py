"""The results of many runs of a fight. All are integer counts, so they can be added in any order."""

from collections import Counter
from dataclasses import dataclass, field, fields
from math import sqrt
from typing import Literal

FightResult = Literal["win", "loss", "stalemate"]

Z_SCORE_95 = 1.96
"""Standard errors on each side of a 95% interval."""


@dataclass
class SimulationStatistics:
    results: Counter[FightResult] = field(default_factory=Counter)
    round_counts: Counter[int] = field(default_factory=Counter)
    """The number of runs, by length in rounds."""
    falls: Counter[str] = field(default_factory=Counter)
    deaths: Counter[str] = field(default_factory=Counter)
    spent: Counter[tuple[str, str]] = field(default_factory=Counter)
    """The total spent, by hero id and resource label."""
    used_powers: Counter[tuple[str, str]] = field(default_factory=Counter)
    """The number of runs that used a power, by character name and power name."""
    refusals: Counter[str] = field(default_factory=Counter)
    attack_count: int = 0

    def __add__(self, other: SimulationStatistics) -> SimulationStatistics:
        total = SimulationStatistics(attack_count=self.attack_count + other.attack_count)
        for name in [each.name for each in fields(self) if each.name != "attack_count"]:
            # `Counter.__add__` would drop negative counts, which are resources regained.
            getattr(total, name).update(getattr(self, name))
            getattr(total, name).update(getattr(other, name))
        return total

    @property
    def run_count(self) -> int:
        return self.results.total()

    def get_fraction(self, count: int) -> float:
        return count / self.run_count

    @property
    def win_chance(self) -> float:
        return self.get_fraction(self.results["win"])

    @property
    def mean_rounds(self) -> float:
        return self.get_fraction(sum([length * run_count for length, run_count in self.round_counts.items()]))

    def compute_win_interval(self, z_score: float = Z_SCORE_95) -> tuple[float, float]:
        """Return the Wilson score interval of the win chance, which stays valid when every run has the same result."""
        run_count, win_chance, z_squared = self.run_count, self.win_chance, z_score * z_score
        center = (win_chance * run_count + z_squared / 2) / (run_count + z_squared)
        half_width = z_score * sqrt(win_chance * (1 - win_chance) * run_count + z_squared / 4) / (run_count + z_squared)
        return max(0.0, center - half_width), min(1.0, center + half_width)

    @property
    def margin(self) -> float:
        low, high = self.compute_win_interval()
        return max(self.win_chance - low, high - self.win_chance)
