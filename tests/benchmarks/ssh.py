"""Measures seats over SSH on loopback: `python tests/benchmarks/ssh.py [GAME] [--seats 12]`. Needs Linux.

A key is timed to its last byte of output, and compared with the same key in a local app. Exits with 1
if a measurement exceeds its limit.
"""

import argparse
import os
import random
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.app import DOWN, UP, TimedTerminal
from support.ssh import JOINED_MARKER, HostedCampaign
from support.terminal import TABLESIDE

ROUND_COUNT, ACTION_COUNT, IDLE_SECONDS = 15, 60, 10


def read_cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def measure_idle_load(pids):
    before = [read_cpu_seconds(pid) for pid in pids]
    time.sleep(IDLE_SECONDS)
    return [(read_cpu_seconds(pid) - initial) / IDLE_SECONDS for pid, initial in zip(pids, before, strict=True)]


def measure_update_delay(actor, watcher, terminals, number):
    """Return the time from `actor` submitting a note until it appears on the terminal of `watcher`."""
    actor.send_and_wait(f":note beat{number}x", 0.1)
    time.sleep(random.uniform(0, 0.05))  # a random phase within the polling interval
    start_time = time.perf_counter()
    actor.send("\r")
    while f"beat{number}x".encode() not in watcher.raw:
        assert watcher.read(10), watcher.text
    elapsed = time.perf_counter() - start_time
    for terminal in terminals:
        terminal.read_until_idle(0, 0.01)
    return elapsed


def measure_seats(hosted, seat_count):
    samples, terminals = defaultdict(list), []
    for number in range(seat_count):
        client = hosted.join_seat(name := f"Seat{number}", "player" if number else "gm")
        client.send("q")
        client.wait_for_exit()
        terminals.append(TimedTerminal(samples, hosted.build_argv(key=name), JOINED_MARKER))
    for terminal in terminals[1:]:
        terminal.send_and_wait("\x03", 0.1)  # closes the welcome
    local = TimedTerminal(samples, [TABLESIDE, hosted.path], JOINED_MARKER)
    hosted.clients += [*terminals, local]
    for _ in range(ROUND_COUNT):
        for transport, terminal in (("local", local), ("ssh", terminals[0])):
            for key in (DOWN, DOWN, UP, UP):
                terminal.time_key(transport, key)
    local_latency, ssh_latency = (
        statistics.median(seconds for seconds, _ in samples[transport]) for transport in ("local", "ssh")
    )
    delays = sorted(
        measure_update_delay(terminals[1], terminals[2], [*terminals, local], number) for number in range(ACTION_COUNT)
    )
    server_load, *app_loads = measure_idle_load([hosted.server.pid, *hosted.seat_pids])
    print(f"a key: {local_latency * 1000:.1f} ms locally, {ssh_latency * 1000:.1f} ms over SSH")
    print(f"the idle server: {server_load:.1%} of a core")
    return [
        ("a key over SSH, as a multiple of the same locally", ssh_latency / local_latency, 2),
        ("another seat sees an action, median ms", statistics.median(delays) * 1000, 100),
        ("another seat sees an action, slowest ms", delays[-1] * 1000, 100),
        (
            "an idle seat with its share of the server, % of a core",
            (max(app_loads) + server_load / seat_count) * 100,
            2,
        ),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", nargs="?", default="randomanime")
    parser.add_argument("--seats", type=int, default=6, choices=range(3, 17), metavar="N")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory, HostedCampaign(Path(directory), args.game) as hosted:
        os.environ["TABLESIDE_HOME"] = f"{directory}/home"
        rows = measure_seats(hosted, args.seats)
    for metric, value, limit in rows:
        print(f"{metric:56}{value:7.2f}  at most {limit}{'  OVER' if value > limit else ''}")
    sys.exit(any(value > limit for _, value, limit in rows))
