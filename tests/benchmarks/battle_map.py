"""Compares keys on a 100x100 map with 50 tokens with the floor's key, by the method of app.py.

python tests/benchmarks/battle_map.py [--rounds N] [GAME...]
"""

import argparse
import os
import shutil
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks import app
from benchmarks.app import DOWN, ESCAPE, LEFT, RIGHT, UP, TimedTerminal
from benchmarks.measurement import compile_sources
from support.maps import create_large_map_fight
from support.terminal import TABLESIDE
from tableside.rules.games import GAME_TITLES

CURSOR_KEY, MOVE, AREA_POWER = "a cursor key, with reach and path", "a move, saved and painted", "an area power"
KEY_LIMITS = {CURSOR_KEY: 2, MOVE: 4, AREA_POWER: 4}


def measure_map(samples, path):
    with TimedTerminal(samples, [TABLESIDE, path], "help", "open") as terminal:
        for _ in range(3):
            terminal.send_and_wait("m")
            for key in (LEFT, LEFT, UP, DOWN, RIGHT, LEFT):
                terminal.time_key(CURSOR_KEY, key)
            assert "enter moves" in terminal.text, terminal.text
            terminal.time_key(MOVE, "\r")
            assert "m moves" in terminal.text, terminal.text
            terminal.send_and_wait("u")
            terminal.send_and_wait(ESCAPE, 0.3)
        for _ in range(3):
            terminal.send_and_wait(":use Firebomb at=54,50", 0.3)
            app.time_final_enter(terminal, AREA_POWER)
            assert "Refused" not in terminal.text and "✗" not in terminal.text.splitlines()[-3], terminal.text
            terminal.send_and_wait("u")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=list(GAME_TITLES))
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    compile_sources()
    floor_samples, samples = defaultdict(list), {game: defaultdict(list) for game in args.games}
    with tempfile.TemporaryDirectory() as directory:
        os.environ["TABLESIDE_HOME"] = directory
        for game in args.games:
            create_large_map_fight(game).session.file.save_as(f"{directory}/{game}")
        for _ in range(args.rounds):
            for game in args.games:
                app.measure_floor(floor_samples)
                measure_map(samples[game], shutil.copy(f"{directory}/{game}", f"{directory}/played.tableside"))
    floor_seconds = app.aggregate_samples(floor_samples, "key")
    print(f"floor: a key {floor_seconds * 1000:.1f} ms\n")
    print(f"| Times the floor | At most | {' | '.join(samples)} |\n|---|---|{'---|' * len(samples)}")
    for metric, limit in KEY_LIMITS.items():
        app.print_row(metric, [app.aggregate_samples(each, metric) / floor_seconds for each in samples.values()], limit)
    return bool(app.missed_metrics)


if __name__ == "__main__":
    sys.exit(main())
