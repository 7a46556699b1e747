"""Computes odds on a background thread, so that they never delay a key."""

import threading
import time
from collections.abc import Callable, Iterator
from queue import SimpleQueue
from typing import Any

_INLINE_WAIT_SECONDS = 0.004
"""Most jobs finish within this time, and are then painted in the same frame as the key."""
_REPORT_INTERVAL_SECONDS = 0.1


class _Job[T]:
    def __init__(self, produce_results: Callable[[], Iterator[T]], on_result: Callable[[T], None]) -> None:
        self.produce_results, self.on_result = produce_results, on_result
        self.results: list[T] = []
        self.delivered_count = 0
        self.is_started = False
        self.error: Exception | None = None
        self.done_event = threading.Event()


class OddsWorker:
    """Runs only the latest job; an older one is cancelled at its next result."""

    def __init__(
        self,
        call_on_loop: Callable[[Callable[[], None]], object],
        on_delivered: Callable[[], None],
        on_error: Callable[[Exception], None],
    ) -> None:
        """`call_on_loop` schedules a callback on the event loop. `on_delivered` follows each late delivery."""
        self._call_on_loop, self._on_delivered, self._on_error = call_on_loop, on_delivered, on_error
        self._job: _Job[Any] | None = None
        self._queue: SimpleQueue[_Job[Any] | None] | None = None

    @property
    def is_busy(self) -> bool:
        job = self._job
        return job is not None and not (job.done_event.is_set() and job.delivered_count == len(job.results))

    def submit_job[T](self, produce_results: Callable[[], Iterator[T]], on_result: Callable[[T], None]) -> None:
        if self._queue is None:
            self._queue = SimpleQueue()
            threading.Thread(target=self._process_jobs, args=(self._queue,), daemon=True).start()
        self._job = _Job(produce_results, on_result)

    def dispatch_job(self) -> None:
        """Start the last submitted job. Called once per key, so that superseded jobs never start."""
        job = self._job
        if job and self._queue and not job.is_started:
            job.is_started = True
            self._queue.put(job)
            job.done_event.wait(_INLINE_WAIT_SECONDS)
            self._deliver_results()

    def cancel_job(self) -> None:
        self._job = None

    def close(self) -> None:
        if self._queue:
            self._queue.put(None)
        self._job = self._queue = None

    def _process_jobs(self, queue: SimpleQueue[_Job[Any] | None]) -> None:
        while job := queue.get():
            last_report_time = 0.0
            try:
                for result in job.produce_results() if job is self._job else ():
                    job.results.append(result)
                    if job is not self._job:
                        break
                    if time.monotonic() - last_report_time > _REPORT_INTERVAL_SECONDS:
                        last_report_time = time.monotonic()
                        self._call_on_loop(self._deliver_late_results)
            except Exception as error:  # reported on the event loop
                job.error = error
            job.done_event.set()
            if job is self._job:
                self._call_on_loop(self._deliver_late_results)

    def _deliver_results(self) -> bool:
        job = self._job
        if job is None:
            return False
        if job.error:
            self._job = None
            self._on_error(job.error)
            return True
        new_results = job.results[job.delivered_count :]
        job.delivered_count += len(new_results)
        for result in new_results:
            job.on_result(result)
        return bool(new_results)

    def _deliver_late_results(self) -> None:
        if self._deliver_results():
            self._on_delivered()
