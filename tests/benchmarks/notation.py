"""Compares dice notation with icepool (odds) and d20 (rolls), as ratios within one run.

Run it as `python tests/benchmarks/notation.py`. It exits with 1 if a target is missed.
"""

import subprocess
import sys
import time
from pathlib import Path
from random import Random, SystemRandom
from statistics import median

import icepool

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks import peers
from benchmarks.measurement import Comparison, compile_sources, pin_to_one_core, report_comparisons
from support import notation_lines
from support.dice import assert_same_chances
from support.notation_lines import GeneratedLine
from support.terminal import TABLESIDE
from tableside.rules.dice.notation import parse_notation
from tableside.rules.dice.term import OddsTooLargeError
from tableside.rules.errors import ParseError

d = icepool.d
NAMED_LINES = [
    GeneratedLine("1d20+5", lambda: d(20) + 5),
    GeneratedLine("2d20kh1", lambda: d(20).highest(2)),
    GeneratedLine("4d6kh3", lambda: d(6).highest(4, 3)),
    GeneratedLine("10d6!", lambda: 10 @ d(6).explode(depth=notation_lines.compute_explosion_depth(6))),
    GeneratedLine("100d6", lambda: 100 @ d(6)),
    GeneratedLine("50d100", lambda: 50 @ d(100)),
    GeneratedLine("10d100kh5", lambda: d(100).highest(10, 5)),
]

# For each line on standard input, prints the time of one uncached roll.
D20_TIMER = """
import sys, time, d20
roller = d20.Roller()
for line in sys.stdin:
    line = line.strip()
    roller._parse_cache.clear()
    start = time.perf_counter()
    str(roller.roll(line))
    print(time.perf_counter() - start, flush=True)
"""
SYSTEM_RANDOM = SystemRandom()


def time_call(function, *args) -> float:
    start = time.perf_counter()
    function(*args)
    return time.perf_counter() - start


def clear_icepool_caches() -> None:
    """Clear icepool's caches of dice, binomials and pool evaluations."""
    for name, module in list(sys.modules.items()):
        if name.startswith("icepool"):
            for key, value in vars(module).items():
                if hasattr(type(value), "cache_clear"):
                    value.cache_clear()
                elif isinstance(value, dict) and key.endswith("_cache"):
                    value.clear()
                elif isinstance(value, icepool.MultisetEvaluator):
                    vars(value).pop("_cache", None)


def compute_icepool_odds(line: GeneratedLine):
    die = line.die()
    return notation_lines.get_die_chances(die), float(die.mean())


def compare_odds(line: GeneratedLine):
    term = parse_notation(line.text)
    assert_same_chances(term.compute_chances(), compute_icepool_odds(line)[0])
    peer_times = []
    while len(peer_times) < 9 and sum(peer_times) < 0.3:
        clear_icepool_caches()
        peer_times.append(time_call(compute_icepool_odds, line))
    seconds = min(time_call(term.compute_odds) for _ in range(9))
    return Comparison(line.text, seconds, min(peer_times), 0.1 if min(peer_times) > 0.02 else 0.5)


def time_refusals(random: Random) -> None:
    """No peer refuses a line, so this has no ratio, and no limit that would suit every machine."""
    times = []
    for _ in range(300):
        line, start = notation_lines.generate_stacked_line(random), time.thread_time()
        try:
            parse_notation(line).compute_odds()
        except OddsTooLargeError:
            times.append((time.thread_time() - start, line))
        except ParseError:
            pass
    slowest, line = max(times)
    print(f"\nSlowest of {len(times)} refusals as too large: {slowest * 1e3:.0f} ms")
    print(f"  {line}")


def roll_and_format(line: str) -> str:
    term, faces = parse_notation(line), []

    def draw_and_record(count, die):
        drawn = SYSTEM_RANDOM.choices(die, k=count)
        faces.extend(drawn)
        return drawn

    total = term.roll_dice(draw_and_record)
    return f"{term.format_breakdown(faces)} = {total}"


def compare_rolls(line: str, timer):
    times, peer_times = [], []
    for _ in range(15):
        times += [time_call(roll_and_format, line) for _ in range(20)]
        timer.stdin.write(f"{line.replace('!', 'e6')}\n" * 20)
        timer.stdin.flush()
        peer_times += [float(timer.stdout.readline()) for _ in range(20)]
    return Comparison(line, median(times), median(peer_times), 1)


def generate_portable_line(random: Random) -> str:
    """Return a line with the same meaning in tableside and d20."""
    modifiers = ["", "", "kh1", "kl2", "ro1", "rr1", "mi2", "ma3", "e4"]
    terms = [
        f"{random.randint(1, 12)}d{random.choice([4, 6, 8, 20])}{random.choice(modifiers)}"
        for _ in range(random.randint(1, 3))
    ]
    return "+".join(terms) + random.choice(["", "+3", "-1", "*2"])


def compare_processes(python: str):
    compile_sources()
    commands = [[TABLESIDE, "roll", "1d20"], [python, "-c", "import d20; print(d20.roll('1d20'))"]]

    def run_process(command):
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    times = [[time_call(run_process, command) for command in commands] for _ in range(15)]
    return Comparison("tableside roll 1d20", *map(min, zip(*times, strict=True)), 1)


def main() -> int:
    random = Random(1)
    lines = [notation_lines.generate_line(random, index % 3, 6, [4, 6, 8, 10, 20]) for index in range(60)]
    results = [
        report_comparisons("Odds beside icepool", map(compare_odds, NAMED_LINES)),
        report_comparisons("Odds, worst of 60 generated lines", map(compare_odds, lines), worst_count=8),
    ]
    time_refusals(Random(1))
    python = peers.install_peer("d20")
    pin_to_one_core()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([python, "-c", D20_TIMER], **pipes) as timer:
        named_rolls = [compare_rolls(line.text, timer) for line in NAMED_LINES]
        generated_rolls = [compare_rolls(generate_portable_line(random), timer) for _ in range(40)]
    results.append(report_comparisons("Parse, roll and format beside d20", named_rolls))
    results.append(report_comparisons("Rolls, worst of 40 generated lines", generated_rolls, worst_count=3))
    results.append(report_comparisons("A whole process beside d20", [compare_processes(python)]))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
