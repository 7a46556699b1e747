"""Measures triggers and large tables of powers: `python tests/benchmarks/powers.py [--rounds N] [GAME...]`.

Keys are timed as in app.py. Imports and random characters are timed in this process, in processor time.
"""

import argparse
import contextlib
import csv
import io
import os
import shutil
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks import app
from benchmarks.measurement import compile_sources
from support.play import ALL_GAMES, CampaignDriver
from support.powers import GAME_TERMS
from support.terminal import TABLESIDE
from tableside.tui import cli

SMALL_ROW_COUNT, LARGE_ROW_COUNT = 200, 2000
EFFECT_COUNT = 20
MAX_CURSOR_RATIO, MAX_KEY_RATIO, MAX_SCALING_RATIO = 1.5, 4, 12
ATTACK, PURCHASE, SEARCH, TREE_KEY = KEY_METRICS = (
    f"an attack with {EFFECT_COUNT} effects and triggers",
    f"a purchase, with {LARGE_ROW_COUNT:,} powers",
    "a letter of search among them",
    "a cursor key in their tree",
)
IMPORT, RANDOM_CHARACTER = SCALING_METRICS = ("import", "a random character")


def create_trigger_campaign(game, path):
    """Save the demo with EFFECT_COUNT effects, shared between the active character and the first foe."""
    play = CampaignDriver(game, demo=True, path=path)
    attacker, foe = play.turn, app.get_first_foe_name(path)
    templates = (
        "self after a hit for {} rounds: target damage 1",
        f"self before a roll for {{}} rounds: {GAME_TERMS[game].stat} +1",
        "when attacked for {} rounds: heal 1",
        "on damage for {} rounds: heal 1",
    )
    # Steps with different durations create separate effects.
    steps = [templates[index % len(templates)].format(10 + index) for index in range(EFFECT_COUNT)]
    previous_count = len(play.list_effects(attacker) + play.list_effects(foe))
    play.run(f'rule add consumables Runes steps="{"; ".join(steps)}"', f'give "{attacker}" Runes')
    play.run(f'force use Runes "{foe}"', "force next")
    while play.turn != attacker:  # using the item spent the action
        play.run("force next")
    assert len(play.list_effects(attacker) + play.list_effects(foe)) >= previous_count + EFFECT_COUNT


def write_power_table(game, path, row_count):
    terms = GAME_TERMS[game]
    fields = dict(field.split("=") for field in terms.fields.split())
    with open(path, "w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["name", *fields, "steps"])
        for index in range(row_count):
            steps = f"cost 1 {terms.resource}; damage 1d6+{index}; at turn start for {index + 1} rounds: damage 1"
            writer.writerow([f"Power {index}", *fields.values(), steps])


def measure_table(samples, game, path, row_count):
    """Save the demo with `row_count` imported powers to `path`."""
    table_path = Path(path).with_name(f"{GAME_TERMS[game].table}.csv")
    write_power_table(game, table_path, row_count)
    Path(path).unlink(missing_ok=True)
    CampaignDriver(game, demo=True).session.file.save_as(path)
    start_time = time.process_time()
    with contextlib.redirect_stdout(io.StringIO()):
        assert cli.main(["import", path, str(table_path)]) == 0
    samples[IMPORT, row_count].append(time.process_time() - start_time)
    play = CampaignDriver(game)
    play.path = shutil.copy(path, f"{path}-random")
    play.reopen()
    start_time = time.process_time()
    play.run("create Zed from=random")
    samples[RANDOM_CHARACTER, row_count].append(time.process_time() - start_time)


def measure_trigger_keys(samples, path):
    foe = app.get_first_foe_name(path)
    with app.TimedTerminal(samples, [TABLESIDE, path], " help", "open") as terminal:
        for _ in range(3):
            terminal.send_and_wait(f':attack "{foe}"', 0.3)
            app.time_final_enter(terminal, ATTACK)
            terminal.send_and_wait("u")


def measure_builder_keys(samples, path):
    with app.TimedTerminal(samples, [TABLESIDE, path], " help", "open") as terminal:
        for keys in ("1", "cNew\r", "/Strength\r"):
            terminal.send_and_wait(keys, 0.3)
        for key in (app.RIGHT, app.LEFT) * 2:
            terminal.time_key(PURCHASE, key)
        terminal.send_and_wait("/", 0.3)
        for key in "power":
            terminal.time_key(SEARCH, key)
        assert "Power 1" in terminal.text, terminal.text
        terminal.send_and_wait(app.DOWN * 9 + "\r", 0.3)
        for key in (app.DOWN, app.DOWN, app.UP):
            terminal.time_key(TREE_KEY, key)


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=ALL_GAMES)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args(argv)
    compile_sources()
    floor_samples = defaultdict(list)
    game_samples = {game: defaultdict(list) for game in args.games}
    with tempfile.TemporaryDirectory() as directory:
        os.environ["TABLESIDE_HOME"] = directory
        for game, samples in game_samples.items():
            trigger_path, table_path = (f"{directory}/{game}-{name}.tableside" for name in ("triggers", "table"))
            create_trigger_campaign(game, trigger_path)
            measure_table(defaultdict(list), game, table_path, 1)  # loads the lazily imported modules
            for _ in range(args.rounds):
                for row_count in (SMALL_ROW_COUNT, LARGE_ROW_COUNT):
                    measure_table(samples, game, table_path, row_count)
                app.measure_floor(floor_samples)
                measure_trigger_keys(samples, trigger_path)
                measure_builder_keys(samples, table_path)
    key_seconds = app.aggregate_samples(floor_samples, "key")
    print(f"floor: a key {key_seconds * 1000:.1f} ms\n")
    print(f"| Ratio | At most | {' | '.join(game_samples)} |\n|---|---|{'---|' * len(game_samples)}")
    for metric in KEY_METRICS:
        ratios = [app.aggregate_samples(samples, metric) / key_seconds for samples in game_samples.values()]
        app.print_row(metric, ratios, MAX_CURSOR_RATIO if metric == TREE_KEY else MAX_KEY_RATIO)
    for metric in SCALING_METRICS:
        ratios = [
            min(samples[metric, LARGE_ROW_COUNT]) / min(samples[metric, SMALL_ROW_COUNT])
            for samples in game_samples.values()
        ]
        app.print_row(f"{metric}: {LARGE_ROW_COUNT:,} rows, times {SMALL_ROW_COUNT}", ratios, MAX_SCALING_RATIO)
    return bool(app.missed_metrics)


if __name__ == "__main__":
    sys.exit(main())
