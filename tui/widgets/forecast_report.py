"""Renders forecast results, for both the app and the command line."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.entities import Character
from tableside.rules.simulation import enemy_count_search
from tableside.rules.simulation.encounter_setup import EncounterSetup, FoeGroup
from tableside.rules.simulation.simulator import Simulator
from tableside.rules.simulation.statistics import SimulationStatistics
from tableside.rules.text import format_count
from tableside.tui.widgets.odds_chart import format_percent, render_histogram
from tableside.tui.widgets.styled_text import StyledRow, fit_row, flow_rows, measure_text, pad_text, wrap_row, wrap_text

_LABEL_WIDTH = 12
_COLUMN_WIDTH = 34


class ForecastResult(NamedTuple):
    simulator: Simulator
    statistics: SimulationStatistics


def format_subject(campaign: AnyCampaignState, setup: EncounterSetup) -> str:
    start_text = f"from {campaign.game.round_label.lower()} {campaign.fight.round}"
    if setup.encounter is None:
        return f"this fight, {start_text}" if campaign.fight.round else "this fight"
    return f"{setup.encounter.name} joins this fight, {start_text}" if campaign.fight.round else setup.encounter.name


def _format_fraction(statistics: SimulationStatistics, count: int) -> str:
    return format_percent(statistics.get_fraction(count))


def _render_outcome(result: ForecastResult, width: int) -> list[StyledRow]:
    statistics = result.statistics
    style = "good" if statistics.win_chance >= 0.8 else "warn" if statistics.win_chance >= 0.5 else "bad"
    lengths = {length: statistics.get_fraction(run_count) for length, run_count in statistics.round_counts.items()}
    return [
        ((format_percent(statistics.win_chance), f"{style} bold"), (f" ±{100 * statistics.margin:.1f}", "dim")),
        ((_format_fraction(statistics, statistics.results["loss"]), ""),),
        (
            (_format_fraction(statistics, statistics.results["stalemate"]), "warn"),
            (f" undecided after {result.simulator.round_limit}", "dim"),
        ),
        ((f"{statistics.mean_rounds:.1f}  ", "bold"), *render_histogram(lengths, max(4, width - 14))),
    ]


def _render_outcome_table(results: Sequence[ForecastResult], width: int, has_headings: bool) -> Iterator[StyledRow]:
    column_width = min(_COLUMN_WIDTH, (width - _LABEL_WIDTH) // len(results))
    if has_headings:
        headings = [result.simulator.setup.change_summary or "As it is" for result in results]
        yield ((" " * _LABEL_WIDTH, ""), *((pad_text(heading, column_width), "accent") for heading in headings))
    labels = ("Party wins", "Party loses", "Stalemate", f"{results[0].simulator.campaign.game.round_label}s")
    has_stalemates = any(result.statistics.results["stalemate"] for result in results)
    for label, *rows in zip(labels, *(_render_outcome(result, column_width) for result in results), strict=True):
        if has_stalemates or label != "Stalemate":
            spans = (span for row in rows for span in fit_row(row, column_width))
            yield ((pad_text(label, _LABEL_WIDTH), "dim"), *spans)


def _render_spending(character: Character, results: Sequence[ForecastResult]) -> Iterator[StyledRow]:
    for label in dict.fromkeys(
        label for result in results for id, label in result.statistics.spent if id == character.id
    ):
        means = [statistics.get_fraction(statistics.spent[character.id, label]) for _, statistics in results]
        if max(map(abs, means)) >= 0.05:
            values = [f"{mean:.{0 if abs(mean) >= 10 else 1}f}" for mean in means]
            yield ((f"{label} ", "dim"), ("→".join(values), ""))


def _render_hero_table(results: Sequence[ForecastResult], width: int) -> Iterator[StyledRow]:
    heroes = results[0].simulator.heroes
    name_width = min(20, max(_LABEL_WIDTH, 1 + max(measure_text(character.name) for character in heroes)))
    column_width = 7 * len(results) - (len(results) > 1)
    headings = pad_text("falls", column_width) + pad_text("dies", column_width)
    yield ((f"{' ' * name_width}{headings}spent or lost, on average", "dim"),)
    for character in heroes:
        row: StyledRow = ((pad_text(character.name, name_width - 1) + " ", "bold"),)
        falls = [(statistics, statistics.falls[character.id]) for _, statistics in results]
        deaths = [(statistics, statistics.deaths[character.id]) for _, statistics in results]
        for counts, style in ((falls, "warn"), (deaths, "bad")):
            *before, after = [_format_fraction(statistics, count) for statistics, count in counts]
            cell = (*((f"{value} → ", "dim") for value in before), (after, style if counts[-1][1] else ""))
            row += fit_row(cell, column_width)
        indent = name_width + 2 * column_width
        for spending in flow_rows(_render_spending(character, results), max(20, width - indent)) or [()]:
            yield (*row, *spending)
            row = ((" " * indent, ""),)


def render_forecast(results: Sequence[ForecastResult], width: int, has_changes: bool) -> list[StyledRow]:
    """Render one result, or two side by side: before and after a change to the encounter."""
    return [*_render_outcome_table(results, width, has_changes), (), *_render_hero_table(results, width)]


def render_caveats(result: ForecastResult, width: int) -> list[StyledRow]:
    simulator, statistics = result
    unused_powers = [f"{powers}. " for powers in simulator.list_unused_powers(statistics)]
    omissions = f"For everyone: {simulator.tactics.omissions}."
    positions = "On the map: moves, range and cover count." if simulator.has_map else "No map: all are in range."
    rows = wrap_row((("Positions   ", "warn"), (positions, "dim")), width, _LABEL_WIDTH)
    rows += wrap_row((("Left unused ", "warn"), ("".join([*unused_powers, omissions]), "dim")), width, _LABEL_WIDTH)
    for refusal, count in statistics.refusals.most_common(2):
        rows += wrap_text(f"{format_count(count, 'turn')} cut short: {refusal}", width, "warn", 2)
    return rows


def format_search_progress(statistics_by_count: Mapping[int, SimulationStatistics]) -> str:
    return "  ".join(
        f"×{count} {format_percent(statistics_by_count[count].win_chance)}" for count in sorted(statistics_by_count)
    )


def format_search_result(foe: FoeGroup, statistics_by_count: Mapping[int, SimulationStatistics], chance: float) -> str:
    max_count, failing_count = enemy_count_search.find_count_bounds(statistics_by_count, chance)
    target_text = f"{100 * chance:g}%"
    if failing_count is None:
        return f"Even {foe.name} ×{max_count} leaves the party {target_text} or more."
    next_chance_text = f"{statistics_by_count[failing_count].win_chance:.1%}"
    if not max_count:
        return f"Even one {foe.name} leaves the party under {target_text}: {next_chance_text}."
    return f"{foe.name} ×{max_count} is the most that leaves {target_text}; ×{failing_count} leaves {next_chance_text}."
