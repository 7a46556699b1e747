"""Times a 20-dice attack's odds beside icepool: `python tests/benchmarks/exalted_attack.py`.

Ours runs from the typed line, forms included, with its cache emptied. Exits with 1 over 0.1.
"""

import sys
from pathlib import Path
from time import process_time

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.exalted import build_twenty_dice_attack, compute_oracle_odds
from tableside.rules.games.exalted import dice_terms

MAX_RATIO = 0.1


def main():
    play, line, numbers = build_twenty_dice_attack()
    our_times, icepool_times = [], []
    for _ in range(15):
        dice_terms._compute_success_probabilities.cache_clear()
        start = process_time()
        play.preview_line(line)
        middle = process_time()
        compute_oracle_odds(*numbers)
        our_times.append(middle - start)
        icepool_times.append(process_time() - middle)
    ratio = min(our_times) / min(icepool_times)
    print(f"ours {min(our_times) * 1000:.2f} ms, icepool {min(icepool_times) * 1000:.1f} ms, ratio {ratio:.3f}")
    return int(ratio > MAX_RATIO)


if __name__ == "__main__":
    sys.exit(main())
