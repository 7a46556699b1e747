"""Distributes a forecast's runs over worker processes."""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, redirect_stderr
from functools import lru_cache
from itertools import islice

from tableside.rules.engine.campaign_state import CampaignState
from tableside.rules.errors import RuleError
from tableside.rules.simulation import enemy_count_search
from tableside.rules.simulation.encounter_setup import FoeGroup
from tableside.rules.simulation.simulator import Simulator
from tableside.rules.simulation.statistics import SimulationStatistics

DEFAULT_RUN_COUNT = 1000
MAX_RUN_COUNT = 1_000_000

_COMBATANTS_PER_BATCH = 120
"""Summed over a batch's runs. A batch then takes about 0.1 s, so cancellation is prompt."""
_GC_THRESHOLD = 300_000
MAX_WORKERS = 61
"""The limit of `ProcessPoolExecutor` on Windows."""


def count_cores() -> int:
    return min(MAX_WORKERS, os.process_cpu_count() or 1)


def raise_gc_threshold() -> None:
    """Collect garbage less often. For a process that only forecasts, which creates few reference cycles."""
    gc.set_threshold(_GC_THRESHOLD)


def _initialize_worker() -> None:
    raise_gc_threshold()
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    threading.Thread(target=exit_with_parent, daemon=True).start()


@lru_cache(maxsize=2)
def _load_simulator(payload: bytes) -> Simulator:
    game, stores, version, setup, round_limit = pickle.loads(payload)
    return Simulator(CampaignState(game, stores, version), setup, round_limit)


def _run_batch(payload: bytes, seed: int, run_numbers: range) -> SimulationStatistics:
    return _load_simulator(payload).run_batch(seed, run_numbers)


class Forecaster:
    """Runs simulations on a process pool, until closed. Results depend on `seed` but not on `worker_count`."""

    def __init__(self, run_count: int, seed: int, worker_count: int | None = None) -> None:
        self.run_count, self.seed, self.worker_count = run_count, seed, worker_count or count_cores()
        self._pool: ProcessPoolExecutor | None = None

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(wait=False, cancel_futures=True)

    def _submit_batch(self, payload: bytes, run_numbers: range) -> Future[SimulationStatistics]:
        # Textual's replacement for `sys.stderr` has no file descriptor for a child process to inherit.
        with redirect_stderr(sys.__stderr__):
            # Forking a process that has threads can deadlock the child.
            self._pool = self._pool or ProcessPoolExecutor(
                self.worker_count, multiprocessing.get_context("spawn"), _initialize_worker
            )
            return self._pool.submit(_run_batch, payload, self.seed, run_numbers)

    def _run_batches(self, simulator: Simulator, completed_count: int) -> Iterator[SimulationStatistics]:
        # Batches end at multiples of a power of two, so that two variants of a fight can stop after the same runs.
        batch_size = 1 << max(0, (_COMBATANTS_PER_BATCH // len(simulator.participants)).bit_length() - 1)
        batches = (
            range(max(start, completed_count), min(self.run_count, start + batch_size))
            for start in range(completed_count // batch_size * batch_size, self.run_count, batch_size)
            if completed_count < self.run_count
        )
        # The first batch runs in this process, to give a result before the workers start. So does a small job.
        is_parallel = self.worker_count > 1 and self.run_count - completed_count > 4 * batch_size
        for run_numbers in islice(batches, 1 if is_parallel else None):
            yield simulator.run_batch(self.seed, run_numbers)
        campaign = simulator.campaign
        payload = pickle.dumps(
            (campaign.game, campaign.stores, campaign.version, simulator.setup, simulator.round_limit)
        )
        futures: deque[Future[SimulationStatistics]] = deque()
        try:
            while True:
                next_batches = islice(batches, 2 * self.worker_count - len(futures))
                futures.extend(self._submit_batch(payload, run_numbers) for run_numbers in next_batches)
                if not futures:
                    return
                yield futures.popleft().result()
        except BrokenProcessPool:
            raise RuleError("One of the forecast's processes was ended.", "Run it again.", code="worker_died") from None
        finally:
            for future in futures:
                future.cancel()

    def stream_statistics(
        self, simulator: Simulator, total: SimulationStatistics | None = None
    ) -> Generator[SimulationStatistics]:
        """Yield the cumulative statistics after each batch, resuming from `total`."""
        total = total or SimulationStatistics()
        for batch in self._run_batches(simulator, total.run_count):
            total += batch
            yield total

    def search_foe_count(
        self, simulator: Simulator, foe: FoeGroup, target_chance: float
    ) -> Iterator[dict[int, SimulationStatistics]]:
        """Yield the statistics of each count of `foe` tried so far. The last key is the count in progress."""
        statistics_by_count: dict[int, SimulationStatistics] = {}
        while count := enemy_count_search.choose_next_count(statistics_by_count, target_chance):
            setup = simulator.setup.with_count(foe, count)
            with closing(self.stream_statistics(Simulator(simulator.campaign, setup, simulator.round_limit))) as stream:
                for statistics in stream:
                    statistics_by_count = statistics_by_count | {count: statistics}
                    yield statistics_by_count
                    if enemy_count_search.is_conclusive(statistics, target_chance):
                        break
