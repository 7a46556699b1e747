"""Compares the forecast's processor time with that of release 0.1.0, on the demos and on random fights.

Release 0.1.0 creates each campaign, so both programs simulate the same fight. Each forecast is a whole process on
one core. Exits with 1 if a ratio exceeds its limit.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.measurement import Comparison, compile_sources, measure_process, pin_to_one_core, report_comparisons
from benchmarks.peers import install_release
from support.terminal import TABLESIDE, Terminal
from tableside.rules.games import GAME_TITLES

MAX_RATIO = 1
MAX_MAP_RATIO = 2
MAX_APP_RATIO = 0.5


def run_process(*argv):
    subprocess.run(argv, check=True, stdout=subprocess.DEVNULL)


def create_demo(release, path, game):
    run_process(release, "new", path, "--game", game, "--demo")


def create_random_fight(release, path, game, seed):
    """Create a fight with one to four random characters on each side."""
    random, lines = Random(seed), []
    for role in ("hero", "foe"):
        for number in range(1, random.randint(1, 4) + 1):
            lines += [f"create {role}{number} from=random role={role}", f"join {role}{number}"]
    run_process(release, "new", path, "--game", game)
    run_process(release, "do", path, *lines, "--seed", str(seed))


def compare_forecasts(release, path, run_count, round_count):
    """Return the best processor time of each program over `round_count` alternating rounds."""
    migrated_path = shutil.copy(path, path.with_suffix(".migrated"))
    run_process(TABLESIDE, "show", migrated_path)  # so that the migration is not timed
    options = ["--runs", str(run_count), "--cores", "1", "--seed", "1"]
    commands = [[TABLESIDE, "forecast", migrated_path, *options], [release, "forecast", path, *options]]
    rounds = [[measure_process(argv).seconds for argv in commands] for _ in range(round_count)]
    return Comparison(path.name, *map(min, zip(*rounds, strict=True)), MAX_RATIO)


def compare_map_forecasts(directory, game, run_count, round_count):
    """Return the best processor time of the demo on its map, and without one."""
    commands = []
    for options in (["--map"], []):
        path = Path(directory, f"{game}-map{len(options)}")
        run_process(TABLESIDE, "new", path, "--game", game, "--demo", *options)
        commands.append([TABLESIDE, "forecast", path, "--runs", str(run_count), "--cores", "1", "--seed", "1"])
    rounds = [[measure_process(argv).seconds for argv in commands] for _ in range(round_count)]
    return Comparison(game, *map(min, zip(*rounds, strict=True)), MAX_MAP_RATIO)


def time_app_forecast(executable, game):
    """Return the wall time from `f` until the demo's forecast stops by itself."""
    with Terminal(executable, "demo", game, size=(120, 40)) as terminal:
        terminal.wait_for(" undo")
        start_time = time.perf_counter()
        terminal.send("f")
        while b" close" not in terminal.raw:  # the footer has "stop" until then
            assert terminal.read(60), terminal.text
        return time.perf_counter() - start_time


def compare_app_forecasts(release, game, round_count):
    rounds = [[time_app_forecast(each, game) for each in (TABLESIDE, release)] for _ in range(round_count)]
    return Comparison(game, *map(min, zip(*rounds, strict=True)), MAX_APP_RATIO)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=list(GAME_TITLES))
    parser.add_argument("--release", help="the tableside executable of 0.1.0; by default, installed from git")
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--fights", type=int, default=3, help="random fights per game")
    args = parser.parse_args()
    compile_sources()
    demos, random_fights, maps = [], [], []
    with tempfile.TemporaryDirectory() as directory:
        os.environ["TABLESIDE_HOME"] = directory
        release = args.release or install_release(Path(directory, "release"))
        app_forecasts = [compare_app_forecasts(release, game, args.rounds) for game in args.games]
        pin_to_one_core()
        for game in args.games:
            create_demo(release, path := Path(directory, game), game)
            demos.append(compare_forecasts(release, path, args.runs, args.rounds))
            maps.append(compare_map_forecasts(directory, game, args.runs, args.rounds))
            for seed in range(1, args.fights + 1):
                create_random_fight(release, path := Path(directory, f"{game}-{seed}"), game, seed)
                random_fights.append(compare_forecasts(release, path, args.runs, args.rounds))
    groups = {"each demo": demos, "random fights": random_fights}
    results = [
        report_comparisons(f"{args.runs:,} runs of {name}, beside 0.1.0", comparisons)
        for name, comparisons in groups.items()
        if comparisons
    ]
    results.append(report_comparisons(f"{args.runs:,} runs of each demo on its map, beside no map", maps))
    results.append(report_comparisons("From f to ±3 points, beside 1,000 runs in 0.1.0", app_forecasts))
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
