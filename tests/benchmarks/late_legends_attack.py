"""Times the odds of Onslaught beside icepool: `python tests/benchmarks/late_legends_attack.py`.

The preview is timed from the command line, forms included. The exit status is 1 if the ratio exceeds `MAX_RATIO`.
"""

import sys
from pathlib import Path
from time import process_time

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.late_legends import compute_onslaught_odds, create_onslaught_battle

MAX_RATIO = 0.5


def main():
    play, line = create_onslaught_battle()
    preview_times, icepool_times = [], []
    for _ in range(50):
        start = process_time()
        play.preview_line(line)
        middle = process_time()
        compute_onslaught_odds()
        preview_times.append(middle - start)
        icepool_times.append(process_time() - middle)
    ratio = min(preview_times) / min(icepool_times)
    print(
        f"tableside {min(preview_times) * 1000:.2f} ms, icepool {min(icepool_times) * 1000:.2f} ms, ratio {ratio:.2f}"
    )
    return int(ratio > MAX_RATIO)


if __name__ == "__main__":
    sys.exit(main())
