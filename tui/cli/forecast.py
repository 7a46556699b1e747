"""The `forecast` subcommand."""

import random
import re
import shutil
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Sequence
from contextlib import closing
from typing import Any

from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.errors import RuleError
from tableside.rules.simulation import enemy_count_search
from tableside.rules.simulation.encounter_setup import (
    EncounterSetup,
    FoeGroup,
    find_encounter,
    format_no_foes_message,
    list_available_foes,
    list_foe_groups,
)
from tableside.rules.simulation.process_pool import DEFAULT_RUN_COUNT, MAX_RUN_COUNT, MAX_WORKERS, Forecaster
from tableside.rules.simulation.simulator import DEFAULT_ROUND_LIMIT, MAX_ROUND_LIMIT, Simulator
from tableside.rules.simulation.statistics import SimulationStatistics
from tableside.rules.text import format_count, match_name, parse_integer, sanitize_text
from tableside.saves.session.campaign_session import Session
from tableside.saves.storage.codec import encode_json
from tableside.tui.cli import shared_arguments
from tableside.tui.widgets.forecast_report import (
    ForecastResult,
    format_search_progress,
    format_search_result,
    format_subject,
    render_caveats,
    render_forecast,
)
from tableside.tui.widgets.styled_text import StyledRow, render_bar


def _match_foe(input_text: str, foes: Sequence[FoeGroup]) -> FoeGroup:
    return match_name(sanitize_text(input_text), foes, lambda foe: (foe.name,), "foe")


def _apply_count_changes(campaign: AnyCampaignState, setup: EncounterSetup, args: Namespace) -> EncounterSetup:
    available_foes = list_available_foes(campaign, setup.encounter)
    present_foes = [foe for foe in available_foes if foe.count]
    for lines, candidates, sign in (args.add, available_foes, 1), (args.remove, present_foes, -1):
        for line in lines:
            count_match = re.fullmatch(r"(.+?)\s+[x×]\s*(-?\d+)", line.strip(), re.IGNORECASE)
            foe = _match_foe(count_match[1] if count_match else line, candidates)
            count_change = parse_integer(count_match[2], "The count", 1, 999) if count_match else 1
            setup = setup.with_count(foe, foe.count + setup.get_count_change(foe) + sign * count_change)
    return setup


def _format_rows(rows: Iterable[StyledRow]) -> str:
    return "\n".join("".join([text for text, _ in row]).rstrip() for row in rows)


def _print_progress(text: str = "") -> None:
    if sys.stderr.isatty():
        width = shutil.get_terminal_size().columns - 1
        print(f"\r{text[:width]:{width}}\r", end="", file=sys.stderr, flush=True)


def _run_simulation(forecaster: Forecaster, simulator: Simulator) -> ForecastResult:
    for statistics in forecaster.stream_statistics(simulator):
        progress_bar = _format_rows([render_bar(statistics.run_count, forecaster.run_count, 20, "")])
        win_text = f"{statistics.win_chance:.0%} ±{100 * statistics.margin:.0f}"
        _print_progress(f"{progress_bar} {statistics.run_count:,} runs: wins {win_text}")
    return ForecastResult(simulator, statistics)


def _build_json_document(result: ForecastResult) -> dict[str, Any]:
    simulator, statistics = result
    return {
        "runs": statistics.run_count,
        "win": statistics.win_chance,
        "margin": statistics.margin,
        "loss": statistics.get_fraction(statistics.results["loss"]),
        "stalemate": statistics.get_fraction(statistics.results["stalemate"]),
        "rounds": statistics.mean_rounds,
        "lengths": {rounds: statistics.get_fraction(runs) for rounds, runs in sorted(statistics.round_counts.items())},
        "heroes": [
            {
                "name": character.name,
                "falls": statistics.get_fraction(statistics.falls[character.id]),
                "dies": statistics.get_fraction(statistics.deaths[character.id]),
                "spent": {
                    label: statistics.get_fraction(amount)
                    for (id, label), amount in statistics.spent.items()
                    if id == character.id
                },
            }
            for character in simulator.heroes
        ],
        "unused": [*simulator.list_unused_powers(statistics), simulator.tactics.omissions],
        "map": simulator.has_map,
        "refusals": dict(statistics.refusals),
    }


def run_forecast(args: Namespace) -> None:
    run_count = parse_integer(args.runs, "--runs", 1, MAX_RUN_COUNT)
    round_limit = parse_integer(args.rounds, "--rounds", 1, MAX_ROUND_LIMIT)
    chance = parse_integer(args.chance.rstrip("% "), "--chance", 1, 99) / 100
    worker_count = None if args.cores is None else parse_integer(args.cores, "--cores", 1, MAX_WORKERS)
    seed = random.randrange(10**9) if args.seed is None else args.seed
    with Session.open(args.file) as session:
        campaign = session.campaign
    encounter = None if args.encounter is None else find_encounter(campaign, sanitize_text(args.encounter))
    base_setup = EncounterSetup(encounter)
    setup = _apply_count_changes(campaign, base_setup, args)
    foe = None if args.how_many is None else _match_foe(args.how_many, list_available_foes(campaign, encounter))
    setups = [base_setup] if list_foe_groups(campaign, encounter) else []
    if not (setups or setup.changes or foe):
        raise RuleError(format_no_foes_message(campaign), "Name some with --add or --encounter.", code="no_foes")

    statistics_by_count: dict[int, SimulationStatistics] = {}
    with closing(Forecaster(run_count, seed, worker_count)) as forecaster:
        try:
            if foe:
                simulator = Simulator(campaign, setup, round_limit)
                for statistics_by_count in forecaster.search_foe_count(simulator, foe, chance):
                    _print_progress(format_search_progress(statistics_by_count))
                setup = setup.with_count(foe, enemy_count_search.find_count_bounds(statistics_by_count, chance)[0])
            if setup.changes or not setups:
                setups.append(setup)
            results = [_run_simulation(forecaster, Simulator(campaign, variant, round_limit)) for variant in setups]
        finally:
            _print_progress()

    if args.json:
        document = _build_json_document(results[-1]) | {"seed": seed}
        if results[1:]:
            document["before"] = _build_json_document(results[0])
        if foe:
            document["count"] = enemy_count_search.find_count_bounds(statistics_by_count, chance)[0]
            document["tried"] = {count: statistics_by_count[count].win_chance for count in sorted(statistics_by_count)}
        print(encode_json(document))
        return
    width = max(60, min(100, shutil.get_terminal_size().columns))
    print(f"Forecast of {format_subject(campaign, base_setup)}: {format_count(run_count, 'run')}, seed {seed}\n")
    if foe:
        print(format_search_result(foe, statistics_by_count, chance))
        print(f"Tried: {format_search_progress(statistics_by_count)}\n")
    rows = [*render_forecast(results, width, bool(setup.changes)), (), *render_caveats(results[-1], width)]
    print(_format_rows(rows))


def add_forecast_arguments(parser: ArgumentParser) -> None:
    shared_arguments.add_campaign_file(parser)
    parser.add_argument(
        "--runs", default=str(DEFAULT_RUN_COUNT), metavar="N", help="how often to play it (default: %(default)s)"
    )
    parser.add_argument("--encounter", metavar="TITLE", help="bring on a prepared encounter first")
    for name, help in ("--add", "also with more of a foe"), ("--remove", "also with fewer"):
        parser.add_argument(name, action="append", default=[], metavar='"NAME [xN]"', help=help)
    parser.add_argument("--how-many", metavar="NAME", help="the most of this foe that leave the party --chance")
    parser.add_argument("--chance", default="80", metavar="PERCENT", help="default: %(default)s")
    parser.add_argument(
        "--rounds",
        default=str(DEFAULT_ROUND_LIMIT),
        metavar="N",
        help="call it a stalemate after this many (default: %(default)s)",
    )
    parser.add_argument("--cores", metavar="N", help="use only this many")
    shared_arguments.add_seed(parser)
    shared_arguments.add_json(parser)
