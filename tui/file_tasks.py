"""Long file operations, run on a background thread while the screen stays responsive."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, NamedTuple

from tableside.rules.text import sanitize_text

if TYPE_CHECKING:
    from tableside.tui.dialogs.base import Dialog


class FileTask(NamedTuple):
    description: str
    run: Callable[[], str]
    """Runs on the thread, so it must not use the app's connection. Returns the message to display."""
    on_success: Callable[[], None] | None = None
    """Called on the event loop, unless the user has since opened another dialog."""
    blocks_input: bool = False
    """Whether keys are queued until it ends, because they are meant for the dialog that follows."""
    get_progress: Callable[[], str] = str
    """Returns the text that replaces `description` in the header."""


class StartedTask(NamedTuple):
    task: FileTask
    future: Future[str]
    notice: Dialog
    source_dialog: Dialog | None
    """Reopened to show an error, so that its input can be corrected."""


class FileTaskQueue:
    """Runs tasks sequentially. Unlike an odds job, a task is never cancelled."""

    def __init__(self) -> None:
        self._executor = ThreadPoolExecutor(1)
        self._started_tasks: list[StartedTask] = []

    def submit_task(self, task: FileTask, notice: Dialog, source_dialog: Dialog | None) -> None:
        self._started_tasks.append(StartedTask(task, self._executor.submit(task.run), notice, source_dialog))

    @property
    def active_description(self) -> str:
        tasks = (started.task for started in self._started_tasks if not started.future.done())
        return sanitize_text(next((task.get_progress() or task.description for task in tasks), ""))

    @property
    def is_blocking_input(self) -> bool:
        return any(started.task.blocks_input for started in self._started_tasks)

    def list_reportable_tasks(self, open_dialog: Dialog | None) -> list[StartedTask]:
        """Return the tasks whose result can be shown without covering `open_dialog`."""
        tasks = self._started_tasks
        return [started for started in tasks if started.task.blocks_input or open_dialog in (None, started.notice)]

    def pop_finished_task(self, open_dialog: Dialog | None) -> StartedTask | None:
        for started in self.list_reportable_tasks(open_dialog):
            if started.future.done():
                self._started_tasks.remove(started)
                return started
        return None

    def wait_and_report(self) -> None:
        """After the app has exited, wait for the remaining tasks and print their results."""
        for task, future, *_ in self._started_tasks:
            if not future.done():
                print(sanitize_text(f"{task.description}…"), flush=True)
            error = future.exception()
            message = f"tableside: {error}" if error else future.result()
            print(sanitize_text(message or f"{task.description}: you quit before the next step."))
