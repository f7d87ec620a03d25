"""A process that runs tasks for the server, and can be killed without harm to it."""

import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any, Literal

from piecework.core.errors import PieceworkError
from piecework.core.progress import Progress

Task = Callable[[Progress], Any]
"""Must survive pickling, as must what it returns."""

_POLL_S = 0.05
_NICENESS = 5
_INTERNAL_ERROR = "Something went wrong inside piecework. Its terminal has the details, to report."
_CRASHED = "The work stopped unexpectedly, perhaps for lack of memory. Nothing is lost: try again."


@dataclass(frozen=True, slots=True)
class Outcome:
    state: Literal["done", "failed", "cancelled"]
    result: Any = None
    error: str | None = None


class Worker:
    """A process that runs one task at a time, and sends its progress and its outcome down a pipe."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._stop = context.RawValue("b", 0)
        self._process = context.Process(target=_work, args=(far_end, self._stop), daemon=True)
        self._process.start()
        far_end.close()

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive()

    def run(
        self, task: Task, progress: Progress, *, should_stop: Callable[[], bool], must_die: Callable[[], bool]
    ) -> Outcome:
        """Run a task to its end. With `should_stop` it ends at its next progress, and with `must_die` at once."""
        outcome = Outcome("cancelled")
        try:
            self._stop.value = 0
            self._pipe.send(task)
            while not must_die():
                self._stop.value = should_stop()
                if self._pipe.poll(_POLL_S):
                    if isinstance(message := self._pipe.recv(), Outcome):
                        return message
                    progress(*message)
        except (EOFError, OSError):
            outcome = Outcome("failed", error=_CRASHED)
        self.kill()
        return outcome

    def kill(self) -> None:
        self._process.kill()
        self._process.join()


class _CancelledError(Exception):
    pass


def _work(pipe: Connection, stop: Any) -> None:
    """Run tasks from the pipe until it closes. This is the whole life of a worker process."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with_the_server, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(_NICENESS)  # The page must stay quick while both cores are busy.
    sending = threading.Lock()

    def progress(stage: str, done: int, total: int) -> None:
        if stop.value:
            raise _CancelledError
        with sending:
            pipe.send((stage, done, total))

    while pipe.poll(None):
        try:
            outcome = Outcome("done", pipe.recv()(progress))
        except EOFError:
            return
        except _CancelledError:
            outcome = Outcome("cancelled")
        except PieceworkError as error:
            outcome = Outcome("failed", error=str(error))
        except Exception:
            traceback.print_exc()
            outcome = Outcome("failed", error=_INTERNAL_ERROR)
        with sending:
            pipe.send(outcome)


def _die_with_the_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(1)
