"""Times the odds of each game's checks beside icepool: `python tests/benchmarks/checks.py`.

The timing includes parsing, with all caches cleared, and excludes imports. Exits with 1 if a
ratio exceeds its limit: 0.1 where icepool takes over 20 ms, else 0.5.
"""

import sys
from pathlib import Path
from time import process_time

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.measurement import Comparison, report_comparisons
from support import oracle
from support.dice import assert_same_odds
from tableside.rules.games import GAME_REGISTRY

CASES = [
    ("anima", "ability 80 vs 120", oracle.compute_anima_ability_odds, 80, 120),
    ("anima", "ability 80 against 60", oracle.compute_anima_opposed_odds, 80, 60),
    ("anima", "attack 100 against 60", oracle.compute_anima_attack_odds, 100, 60),
    ("anima", "resistance 40 vs 80", oracle.compute_anima_resistance_odds, 40, 80),
    ("anima", "characteristic 5", oracle.compute_anima_characteristic_odds, 5),
    ("anima", "characteristic 5 against 10", oracle.compute_anima_characteristics_odds, 5, 11),
    ("exalted", "pool 1", oracle.compute_exalted_pool_odds, 1, 1),
    ("exalted", "pool 8 vs 2", oracle.compute_exalted_pool_odds, 8, 2),
    ("exalted", "pool 20 vs 5", oracle.compute_exalted_pool_odds, 20, 5),
    ("exalted", "pool 20 against 12", oracle.compute_exalted_opposed_odds, 20, 12),
    ("exalted", "pool 100 against 100", oracle.compute_exalted_opposed_odds, 100, 100),
    ("exalted", "damage 6", oracle.compute_exalted_damage_odds, 6),
    ("exalted", "damage 100", oracle.compute_exalted_damage_odds, 100),
    ("late-legends", "ability 3 vs 16", oracle.compute_late_legends_check_odds, 3, 16),
    ("late-legends", "save 3 vs 16 dis 2", oracle.compute_late_legends_check_odds, 3, 16, -2),
    ("late-legends", "ability 3 against 2", oracle.compute_late_legends_opposed_odds, 3, 2),
    ("late-legends", "block 40", oracle.compute_late_legends_chance_odds, 40),
    ("late-legends", "critical 40 adv 2", oracle.compute_late_legends_chance_odds, 40, 2),
    ("anomaly", "check 2 vs 7", oracle.compute_anomaly_check_odds, 2, 7),
    ("anomaly", "check 2 vs 7 good 3", oracle.compute_anomaly_check_odds, 2, 7, 3),
    ("anomaly", "check 2 against 3", oracle.compute_anomaly_opposed_odds, 2, 3),
    ("anomaly", "check 2 good 2 against 3 bad 1", oracle.compute_anomaly_opposed_odds, 2, 3, 2, -1),
    ("randomanime", "check 7 vs 12", oracle.compute_randomanime_check_odds, 7, 12),
]
SECONDS_PER_CASE = 0.5


def time_call(function, *arguments):
    start = process_time()
    odds = function(*arguments)
    return process_time() - start, odds


def compare_odds(game, line, compute_expected_odds, *arguments):
    """Return the best time of each side over alternating rounds."""
    dice_terms = GAME_REGISTRY[game].load_dice_terms()
    caches = [value for value in vars(dice_terms).values() if hasattr(value, "cache_clear")]
    times, peer_times = [], []
    while len(times) < 3 or sum(times + peer_times) < SECONDS_PER_CASE:
        for cache in caches:
            cache.cache_clear()
        seconds, odds = time_call(lambda: dice_terms.parse_check(line).compute_odds())
        peer_seconds, expected_odds = time_call(compute_expected_odds, *arguments)
        times.append(seconds)
        peer_times.append(peer_seconds)
    assert_same_odds(odds, expected_odds)
    return Comparison(f"{game:13}{line}", min(times), min(peer_times), 0.1 if min(peer_times) > 0.020 else 0.5)


if __name__ == "__main__":
    sys.exit(not report_comparisons("Checks beside icepool", [compare_odds(*case) for case in CASES]))
