"""Measurement and reporting that the benchmarks share."""

import compileall
import os
import subprocess
from pathlib import Path
from statistics import median
from typing import NamedTuple

ROOT = Path(__file__).parents[2]


class Comparison(NamedTuple):
    name: str
    seconds: float
    peer_seconds: float
    max_ratio: float

    @property
    def ratio(self):
        return self.seconds / self.peer_seconds


class ProcessUsage(NamedTuple):
    seconds: float
    megabytes: float


def compile_sources():
    """Compile the checkout to bytecode, as an installation does."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for package in ("tui", "saves", "rules"):
        compileall.compile_dir(ROOT / package, quiet=1)


def pin_to_one_core():
    """Cores of a shared machine differ in speed, so both sides of a comparison must use the same one."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def measure_process(argv, **options):
    """Run `argv`, and return its processor time and peak memory."""
    with subprocess.Popen(argv, stdout=subprocess.DEVNULL, **options) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, argv
    return ProcessUsage(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def report_comparisons(title, comparisons, worst_count=None):
    """Print `comparisons`, or the `worst_count` worst of them. Return whether all are within their limits."""
    rows = list(comparisons)
    miss_count = sum(row.ratio > row.max_ratio for row in rows)
    print(f"\n{title}: median {median(row.ratio for row in rows):.3f}x, {miss_count} missed")
    if worst_count:
        rows = sorted(rows, key=lambda row: row.ratio / row.max_ratio, reverse=True)[:worst_count]
    for row in rows:
        times = f"{row.seconds * 1e3:9.3f} ms {row.peer_seconds * 1e3:9.3f} ms"
        print(f"  {row.name:44} {times} {row.ratio:7.3f}x (at most {row.max_ratio}x)")
    return not miss_count
