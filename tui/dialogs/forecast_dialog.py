"""The forecast dialog. It simulates a snapshot of the campaign, taken when it opens."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING

from tableside.rules.engine.entities import Encounter
from tableside.rules.engine.prompts import Option
from tableside.rules.errors import RuleError
from tableside.rules.simulation import enemy_count_search
from tableside.rules.simulation.encounter_setup import (
    EncounterSetup,
    FoeGroup,
    list_available_foes,
    list_encounters,
    list_foe_groups,
)
from tableside.rules.simulation.process_pool import Forecaster
from tableside.rules.simulation.simulator import Simulator
from tableside.rules.simulation.statistics import SimulationStatistics
from tableside.rules.text import parse_integer
from tableside.tui.dialogs.base import CLOSE_BINDING, Dialog, Menu, TextInputDialog
from tableside.tui.key_bindings import KeyBinding
from tableside.tui.widgets.forecast_report import (
    ForecastResult,
    format_search_progress,
    format_search_result,
    format_subject,
    render_caveats,
    render_forecast,
)
from tableside.tui.widgets.list_panel import NAVIGATION_KEYS, get_key_offset
from tableside.tui.widgets.styled_text import StyledRow, flow_rows, justify_row, pad_rows, render_bar, wrap_text

if TYPE_CHECKING:
    from tableside.tui.campaign_presenter import CampaignPresenter

type Update = Callable[[], None]
"""A state change that the background thread produces and the event loop applies."""

_BINDINGS = (
    KeyBinding("+ -", "One more of this foe, or one fewer", footer_label="count"),
    KeyBinding("left right", "Choose a foe", footer_label="foe"),
    KeyBinding("h", "How many of these leave the party a given chance?", footer_label="how many"),
    KeyBinding("a", "Add another kind of foe", footer_label="add"),
    KeyBinding("e", "Forecast a prepared encounter", footer_label="encounter"),
    KeyBinding("enter", "More runs, to halve the margin of error", footer_label="sharpen"),
)
INITIAL_MARGIN = 0.03
INITIAL_RUN_LIMIT = 1100
"""Enough for `INITIAL_MARGIN` at any win chance. Halving the margin takes up to four times as many runs."""
_MAX_RUN_LIMIT = 64 * INITIAL_RUN_LIMIT
_STOP_BINDING = KeyBinding("escape", "Stop", footer_label="stop")


class ForecastDialog(Dialog):
    def __init__(self, presenter: CampaignPresenter, encounter: Encounter | None = None) -> None:
        self._presenter, self._campaign = presenter, presenter.controller.require_gm_session().campaign
        self._base_setup = self._setup = EncounterSetup(encounter)
        self._foes = list_foe_groups(self._campaign, encounter)
        self._has_baseline = bool(self._foes)
        self.title = f"Forecast · {format_subject(self._campaign, self._base_setup)}"
        self._results: dict[str, ForecastResult] = {}
        """By `EncounterSetup.change_summary`."""
        self._run_limit, self._target_margin = INITIAL_RUN_LIMIT, INITIAL_MARGIN
        self._foe_index, self._scroll_offset, self._peak_height = 0, 0, 0
        self._target_percent, self._note = 80, ""
        self._search_statistics: SimulationStatistics | None = None
        """Statistics of the foe count that the search is currently simulating."""
        self._is_running = False

    # Simulation

    def _list_setups(self, changed_setup: EncounterSetup | None = None) -> list[EncounterSetup]:
        changed_setup = changed_setup or self._setup
        baseline = [self._base_setup] if self._has_baseline else []
        return [*baseline, changed_setup] if changed_setup.changes else baseline

    def _list_results(self) -> list[ForecastResult]:
        results = (self._results.get(setup.change_summary) for setup in self._list_setups())
        return [result for result in results if result]

    def _start_job(self, simulate: Callable[[Forecaster], Iterator[Update]]) -> None:
        # The seed is the campaign version, because a forecast must not consume the campaign's dice.
        forecaster = Forecaster(self._run_limit, self._campaign.version)

        def produce_updates() -> Iterator[Update]:
            with closing(forecaster):
                try:
                    yield from simulate(forecaster)
                except RuleError as error:
                    yield partial(setattr, self, "error_message", str(error))
            yield self._stop_job

        self._is_running, self._search_statistics = True, None
        self._presenter.main_screen.open_dialog(self)
        self._presenter.main_screen.odds_worker.submit_job(produce_updates, lambda update: update())

    def _stop_job(self) -> None:
        self._presenter.main_screen.odds_worker.cancel_job()
        self._is_running, self._search_statistics = False, None

    def _is_complete(self, statistics: Sequence[SimulationStatistics]) -> bool:
        """Columns are comparable only if they have the same runs, since run N has the same dice in each."""
        run_counts = {each.run_count for each in statistics}
        is_precise = all(each.run_count and each.margin <= self._target_margin for each in statistics)
        return len(run_counts) == 1 and (is_precise or min(run_counts) >= self._run_limit)

    def _run_batches(self, forecaster: Forecaster, setups: list[EncounterSetup]) -> Iterator[Update]:
        """Advance whichever of `setups` has the fewest runs, until all are complete."""
        results = [
            self._results.get(setup.change_summary)
            or ForecastResult(Simulator(self._campaign, setup), SimulationStatistics())
            for setup in setups
        ]
        streams = [forecaster.stream_statistics(*result) for result in results]
        while not self._is_complete([result.statistics for result in results]):
            index = min(range(len(results)), key=lambda index: results[index].statistics.run_count)
            results[index] = results[index]._replace(statistics=next(streams[index]))
            yield partial(self._results.update, {setups[index].change_summary: results[index]})

    def start_simulation(self) -> None:
        setups = self._list_setups()
        self._start_job(lambda forecaster: self._run_batches(forecaster, setups))

    def _search_foe_count(self, input_text: str) -> None:
        self._target_percent = parse_integer(input_text.rstrip("% "), "The chance", 1, 99)
        foe, chance, setup = self._foes[self._foe_index], self._target_percent / 100, self._setup

        def show_progress(
            note: str, best_setup: EncounterSetup, search_statistics: SimulationStatistics | None = None
        ) -> None:
            self._note, self._setup, self._search_statistics = note, best_setup, search_statistics

        def run_search(forecaster: Forecaster) -> Iterator[Update]:
            statistics_by_count: dict[int, SimulationStatistics] = {}
            for statistics_by_count in forecaster.search_foe_count(Simulator(self._campaign, setup), foe, chance):
                note = f"Tried {foe.name} {format_search_progress(statistics_by_count)}"
                yield partial(show_progress, note, setup, [*statistics_by_count.values()][-1])
            best_setup = setup.with_count(foe, enemy_count_search.find_count_bounds(statistics_by_count, chance)[0])
            yield partial(show_progress, format_search_result(foe, statistics_by_count, chance), best_setup)
            yield from self._run_batches(forecaster, self._list_setups(best_setup))

        self._start_job(run_search)

    # Keys

    def _get_foe_count(self, foe: FoeGroup) -> int:
        return foe.count + self._setup.get_count_change(foe)

    def _adjust_foe_count(self, delta: int) -> None:
        foe = self._foes[self._foe_index]
        if self._get_foe_count(foe) + delta >= 0:
            self._setup, self._note = self._setup.with_count(foe, self._get_foe_count(foe) + delta), ""
            self.start_simulation()

    def _open_subdialog(self, dialog: Dialog) -> None:
        """Open `dialog`, which returns to the forecast when closed."""
        self._stop_job()
        self._presenter.main_screen.open_dialog(dialog)
        if self._foes:
            dialog.close = self.start_simulation

    def open_foe_menu(self) -> None:
        available_foes = list_available_foes(self._campaign, self._base_setup.encounter)

        def add_foe(index: str) -> None:
            foe = available_foes[int(index)]
            self._foes += [foe] if foe not in self._foes else []
            self._foe_index = self._foes.index(foe)
            self._adjust_foe_count(1)

        options = [Option(str(number), foe.name) for number, foe in enumerate(available_foes)]
        self._open_subdialog(Menu("Forecast with one more", options, add_foe))

    def open_encounter_menu(self) -> None:
        encounters: list[Encounter | None] = [*list_encounters(self._campaign)]
        if not encounters:
            raise RuleError("No encounter is prepared.", "“add” its foes, then: prepare TITLE", code="no_encounters")
        encounters += [None] if list_foe_groups(self._campaign, None) else []
        options = [
            Option(str(number), encounter.name if encounter else "This fight alone")
            for number, encounter in enumerate(encounters)
        ]

        def open_encounter(index: str) -> None:
            ForecastDialog(self._presenter, encounters[int(index)]).open_forecast()

        self._open_subdialog(Menu("Forecast an encounter", options, open_encounter))

    def open_forecast(self) -> None:
        Simulator(self._campaign, self._base_setup)  # raises at once if there is no party
        if self._foes:
            self.start_simulation()
        elif self._base_setup.encounter or not list_encounters(self._campaign):
            self.open_foe_menu()
        else:
            self.open_encounter_menu()

    def handle_key(self, key: str) -> None:
        if key in ("+", "=", "-"):
            self._adjust_foe_count(-1 if key == "-" else 1)
        elif key in ("left", "right", "tab", "shift+tab"):
            self._foe_index = (self._foe_index + (1 if key in ("right", "tab") else -1)) % len(self._foes)
        elif key in NAVIGATION_KEYS:
            self._scroll_offset += get_key_offset(key, 10)
        elif key == "h":
            title = f"How many of {self._foes[self._foe_index].name} leave the party this % to win?"
            self._open_subdialog(TextInputDialog(title, self._search_foe_count, str(self._target_percent)))
        elif key == "a":
            self.open_foe_menu()
        elif key == "e":
            self.open_encounter_menu()
        elif key == "enter":
            is_complete = self._is_complete([result.statistics for result in self._list_results()])
            if is_complete and not self._is_running and self._run_limit < _MAX_RUN_LIMIT:
                self._run_limit, self._target_margin = 4 * self._run_limit, self._target_margin / 2
            self.start_simulation()
        elif key == "escape" and self._is_running:
            self._stop_job()
        else:
            super().handle_key(key)

    # Drawing

    def _render_foes(self, width: int) -> list[StyledRow]:
        segments: list[StyledRow] = [
            ((f"▶{foe.name} ×{self._get_foe_count(foe)} ", "cursor bold"),)
            if index == self._foe_index
            else ((f" {foe.name} ×{self._get_foe_count(foe)} ", ""),)
            for index, foe in enumerate(self._foes)
        ]
        return flow_rows([(("Foes      ", "dim"),), *segments], width, 1)

    def _render_progress(self, results: list[ForecastResult], width: int, scroll_hint: str) -> StyledRow:
        has_all_results = len(results) == len(self._list_setups())
        statistics = [result.statistics for result in results if has_all_results]
        statistics = [self._search_statistics] if self._search_statistics else statistics
        run_count = min((each.run_count for each in statistics), default=0)
        progress = (self._target_margin / max((each.margin for each in statistics), default=1)) ** 2
        percent = round(100 * min(1, max(progress, run_count / self._run_limit)))
        status = f", until ±{100 * self._target_margin:.2g}" if self._is_running else ""
        status = status or ("" if self._is_complete(statistics) else ", stopped")
        style = "accent" if self._is_running else "faint"
        progress_bar = (*render_bar(percent, 100, min(30, width // 3), style), (f" {run_count:,} runs{status}", "dim"))
        return justify_row(progress_bar, ((scroll_hint, "dim"),), width)

    def draw_rows(self, width: int, max_height: int) -> list[StyledRow]:
        self.key_bindings = (*_BINDINGS, _STOP_BINDING if self._is_running else CLOSE_BINDING)
        header_rows = self._render_foes(width)
        header_rows += wrap_text(self._note, width, "accent bold") if self._note else []
        header_rows += self.render_error(width)
        results = self._list_results()
        body_rows: list[StyledRow] = []
        if results:
            has_changes = bool(self._setup.changes)
            body_rows = [(), *render_forecast(results, width, has_changes), (), *render_caveats(results[-1], width)]
        body_height = max(1, max_height - len(header_rows) - 1)
        self._scroll_offset = max(0, min(self._scroll_offset, len(body_rows) - body_height))
        hidden_row_count = len(body_rows) - self._scroll_offset - body_height
        progress_row = self._render_progress(
            results, width, f"↓ {hidden_row_count} more" if hidden_row_count > 0 else ""
        )
        rows = [*header_rows, *body_rows[self._scroll_offset : self._scroll_offset + body_height]]
        self._peak_height = min(max_height - 1, max(self._peak_height, len(rows)))  # keeps the progress bar in place
        return [*pad_rows(rows, self._peak_height), progress_row]
