"""Compares the app with floor.py on a 120x40 pty: first paint, key latency, memory and a large campaign.

    python tests/benchmarks/app.py [--rounds N] [--entries N] [--no-peers] [GAME...]

The programs run alternately. First paint is the minimum over all rounds and key latency the median, both timed
to the last byte of output.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks import peers
from benchmarks.measurement import compile_sources
from support.large import build_large_campaign
from support.terminal import TABLESIDE, Terminal
from tableside.rules.games import GAME_TITLES
from tableside.saves.session.campaign_session import Session

UP, DOWN, RIGHT, LEFT, HOME, END, ESCAPE = ("\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D", "\x1b[H", "\x1b[F", "\x1b")
IDLE_SECONDS = 0.06
missed_metrics = []
MIN_FLOOR_KEY_BYTES = 456
"""The fewest bytes that a floor has sent for a key. A floor that sends more must not raise the limits."""

# metric: (maximum latency, maximum bytes), as multiples of the floor's key
KEY_LIMITS = {
    "cursor key, two rows": (1.5, 2),
    "cursor key, refills the card": (1.5, 20),
    "cursor key, in the builder": (1.5, 20),
    "cursor key, in a tree": (1.5, 20),
    "cursor key, scrolls the log": (3, 20),
    "a purchase": (4, None),
    "an attack, saved and painted": (4, None),
    "an attack from the command bar": (4, None),
    "a change of screen": (16, None),
    "a letter in the command bar": (4, None),
    "a letter in the palette": (4, None),
}
TREE_KEYS = {"anima": ",", "exalted": ".", "anomaly": ".", "late-legends": ".", "randomanime": "."}
LARGE_CAMPAIGN_METRICS = ("open", "an attack, saved and painted", "undo", "jump in the log", "tableside do")


class TimedTerminal(Terminal):
    """A running program, which appends (value, byte count) pairs to `samples`, by metric."""

    def __init__(self, samples, argv, ready_text, startup_metric="first paint", env=None):
        self.samples = samples
        start_time = time.perf_counter()
        super().__init__(*argv, size=(120, 40), env=env)
        while ready_text.encode() not in self.raw:
            assert self.read(60), self.text
        samples[startup_metric].append((self.read_until_idle(time.perf_counter()) - start_time, 0))
        self.read_until_idle(0, 0.3)

    def read_until_idle(self, last_byte_time, idle_seconds=IDLE_SECONDS):
        while self.read(idle_seconds):
            last_byte_time = time.perf_counter()
        return last_byte_time

    def time_key(self, metric, key):
        previous_length, start_time = len(self.raw), time.perf_counter()
        self.send(key)
        assert self.read(10), f"{metric}: no output\n{self.text}"
        elapsed = self.read_until_idle(time.perf_counter()) - start_time
        self.samples[metric].append((elapsed, len(self.raw) - previous_length))

    def send_and_wait(self, keys, idle_seconds=0.15):
        self.send(keys)
        self.read(2)
        self.read_until_idle(0, idle_seconds)

    def record_memory(self):
        status = Path(f"/proc/{self.process.pid}/status")
        if status.exists():
            self.samples["memory"].append((int(status.read_text().split("VmRSS:")[1].split()[0]), 0))


def measure_floor(samples):
    with TimedTerminal(samples, [sys.executable, Path(__file__).with_name("floor.py")], "Foe 11") as terminal:
        for key in [DOWN] * 6 + [UP] * 6:
            terminal.time_key("key", key)
        terminal.record_memory()


def measure_peer(samples, name):
    ready_text, home = ({"posting": "Request", "harlequin": "Query Editor"}[name], os.environ["TABLESIDE_HOME"])
    env = {"HOME": home, "XDG_CONFIG_HOME": home, "XDG_DATA_HOME": home, "XDG_CACHE_HOME": home}
    with TimedTerminal(samples, [peers.install_peer(name, name)], ready_text, env=env) as terminal:
        terminal.read_until_idle(0, 0.4)
        for key in "select":
            terminal.time_key("key", key)


def time_final_enter(terminal, metric):
    """Press enter until the attack is resolved. Only the last key press is recorded."""
    for _ in range(6):
        terminal.time_key(metric, "\r")
        if " cancel" not in terminal.text.splitlines()[-1]:
            return
        terminal.samples[metric].pop()
        terminal.read_until_idle(0, 0.3)


def time_attack_and_undo(terminal):
    for _ in range(3):
        terminal.send_and_wait("a", 0.4)
        time_final_enter(terminal, "an attack, saved and painted")
        terminal.time_key("undo", "u")


def get_first_foe_name(path):
    with Session.open(str(path)) as session:
        view = session.view
    return view.get_name(next(id for id in view.order if not view.is_hero(id)))


def time_do_subcommand(samples, path):
    argv, start_time = ([TABLESIDE, "do", path, f'attack "{get_first_foe_name(path)}"', "undo"], time.perf_counter())
    subprocess.run(argv, check=True, stdout=subprocess.DEVNULL)
    samples["tableside do"].append((time.perf_counter() - start_time, 0))


def time_log_jumps(terminal):
    terminal.send_and_wait("4")
    for key in (HOME, END) * 2:
        terminal.time_key("jump in the log", key)


def measure_demo(samples, game, path):
    foe = get_first_foe_name(path)
    time_do_subcommand(samples, path)
    with TimedTerminal(samples, [TABLESIDE, "demo", game], " help"):
        pass
    with TimedTerminal(samples, [TABLESIDE, path], " help", "open") as terminal:
        for key in (DOWN, DOWN, UP, UP):
            terminal.time_key("cursor key, refills the card", key)
        time_attack_and_undo(terminal)
        terminal.record_memory()
        for _ in range(2):
            terminal.send_and_wait(f':attack "{foe}"', 0.3)
            time_final_enter(terminal, "an attack from the command bar")
            terminal.send_and_wait("u")
        time_log_jumps(terminal)
        for key in [UP] * 4:
            terminal.time_key("cursor key, two rows", key)
        terminal.send_and_wait(UP * 36)
        for key in [UP] * 4:
            terminal.time_key("cursor key, scrolls the log", key)
        terminal.send_and_wait("1")
        terminal.send_and_wait("cNew\r")
        terminal.send_and_wait("/Strength\r")
        for key in (DOWN, DOWN, UP, UP):
            terminal.time_key("cursor key, in the builder", key)
        for key in (RIGHT, LEFT) * 2:
            terminal.time_key("a purchase", key)
        terminal.send_and_wait(TREE_KEYS[game], 0.3)
        for key in (DOWN, DOWN, DOWN, UP):
            terminal.time_key("cursor key, in a tree", key)
        terminal.send_and_wait("/Strength\r")
        terminal.send_and_wait("\x1b", 0.3)
        for key in "1342":
            terminal.time_key("a change of screen", key)
        terminal.send_and_wait("x", 0.3)
        for key in "strike":
            terminal.time_key("a letter in the palette", key)
        terminal.send_and_wait(ESCAPE, 0.3)
        terminal.send_and_wait(":")
        for key in "roll 4d6+12":
            terminal.time_key("a letter in the command bar", key)


def measure_large_campaign(samples, path):
    time_do_subcommand(samples, path)
    with TimedTerminal(samples, [TABLESIDE, path], " help", "open") as terminal:
        time_attack_and_undo(terminal)
        time_log_jumps(terminal)
        terminal.record_memory()


def aggregate_samples(samples, metric, column=0):
    values = [sample[column] for sample in samples[metric]]
    return min(values) if metric in ("first paint", "open", "tableside do") else statistics.median(values)


def print_row(metric, ratios, limit):
    cells = " | ".join(f"{ratio:.2f}{'' if ratio <= limit else ' MISS'}" for ratio in ratios)
    print(f"| {metric} | {limit} | {cells} |")
    missed_metrics.extend(metric for ratio in ratios if ratio > limit)


def print_report(floor_samples, demo_samples, large_samples, entry_count):
    first_paint = aggregate_samples(floor_samples, "first paint")
    key_seconds, key_bytes = (aggregate_samples(floor_samples, "key", column) for column in (0, 1))
    print(f"floor: first paint {first_paint:.3f} s, a key {key_seconds * 1000:.1f} ms and {key_bytes:.0f} bytes\n")
    print(f"| Times the floor | At most | {' | '.join(demo_samples)} |\n|---|---|{'---|' * len(demo_samples)}")
    for metric, limit in (("first paint", 1.0), ("memory", 1.5)):
        if floor_samples[metric]:
            baseline = aggregate_samples(floor_samples, metric)
            print_row(metric, [aggregate_samples(sample, metric) / baseline for sample in demo_samples.values()], limit)
    floor_key = key_seconds, min(key_bytes, MIN_FLOOR_KEY_BYTES)
    for metric, limits in KEY_LIMITS.items():
        for column, limit in enumerate(limits):
            if limit:
                ratios = [
                    aggregate_samples(sample, metric, column) / floor_key[column] for sample in demo_samples.values()
                ]
                print_row(f"{metric}: bytes" if column else metric, ratios, limit)
    for metric in (*LARGE_CAMPAIGN_METRICS, "memory") if entry_count else ():
        ratios = [
            aggregate_samples(large_samples[game], metric) / aggregate_samples(demo_samples[game], metric)
            for game in demo_samples
        ]
        print_row(f"{metric}: {entry_count:,} entries, times the demo", ratios, 1.3)


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=list(GAME_TITLES))
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument(
        "--entries", dest="entry_count", type=int, default=100_000, help="0 leaves the large campaign out"
    )
    parser.add_argument("--no-peers", dest="peers", action="store_false")
    args = parser.parse_args(argv)
    compile_sources()
    floor_samples = defaultdict(list)
    peer_samples = {name: defaultdict(list) for name in ("posting", "harlequin") if args.peers}
    demo_samples, large_samples = ({game: defaultdict(list) for game in args.games} for _ in range(2))
    with tempfile.TemporaryDirectory() as directory:
        os.environ["TABLESIDE_HOME"] = directory
        working_copy = f"{directory}/played.tableside"
        for game in args.games:
            session = Session.create_in_memory(game, "", demo=True)
            for number in range(60):  # a log long enough to scroll
                session.run_line(f"roll {number % 7 + 1}d6 # roll {number}")
            session.file.save_as(f"{directory}/{game}")
            if args.entry_count:
                build_large_campaign(game, args.entry_count).file.save_as(f"{directory}/{game}-large")
        for _ in range(args.rounds):
            for name, samples in peer_samples.items():
                measure_peer(samples, name)
            for game in args.games:
                measure_floor(floor_samples)
                measure_demo(demo_samples[game], game, shutil.copy(f"{directory}/{game}", working_copy))
                if args.entry_count:
                    shutil.copy(f"{directory}/{game}-large", working_copy)
                    os.sync()
                    measure_large_campaign(large_samples[game], working_copy)
    print_report(floor_samples, demo_samples, large_samples, args.entry_count)
    for name, samples in peer_samples.items():
        paint, key = (
            aggregate_samples(samples, metric) / aggregate_samples(floor_samples, metric)
            for metric in ("first paint", "key")
        )
        print(f"\n{name}: first paint {paint:.1f} and a typed letter {key:.1f} times the floor")
    return bool(missed_metrics)


if __name__ == "__main__":
    sys.exit(main())
