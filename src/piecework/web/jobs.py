"""The queue of work that runs outside the request, in worker processes."""

import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from piecework.core.clock import Deadline
from piecework.core.errors import PieceworkError
from piecework.core.limits import MAX_WAITING_JOBS
from piecework.web.worker import Task, Worker

State = Literal["waiting", "running", "done", "failed", "cancelled"]

_WORKERS = 2
_GRACE_S = 2.0  # For a cancelled task to stop by itself.
_FINISHED_KEPT = 200


class BusyError(PieceworkError):
    """Too many jobs are waiting."""


@dataclass(eq=False)
class Job:
    """A task, and how far it has got. `on_end` is called once it is done, has failed or is cancelled."""

    task: Task
    kind: str
    owner: str | None  # Jobs of one owner run one at a time, in order.
    on_end: Callable[["Job"], None]
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    state: State = "waiting"
    progress: tuple[str, int, int] = ("", 0, 0)
    result: Any = None
    error: str | None = None
    grace: Deadline | None = None  # Once it is cancelled.

    @property
    def is_active(self) -> bool:
        return self.state in ("waiting", "running")

    def view(self) -> dict[str, Any]:
        """Return what the page is told about the job."""
        stage, done, total = self.progress
        shown = {"id": self.id, "kind": self.kind, "state": self.state, "result": self.result, "error": self.error}
        return shown | {"stage": stage, "share": done / total if total else 0}


class Jobs:
    """A queue of jobs, served by a few worker processes, each of which has a thread here to watch it."""

    def __init__(self, workers: int = _WORKERS) -> None:
        self._jobs: dict[str, Job] = {}
        self._quick_lane: Jobs | None = None
        self._changed, self._is_closing = threading.Condition(), False
        self._threads = [threading.Thread(target=self._serve, daemon=True) for _ in range(workers)]
        for thread in self._threads:
            thread.start()

    def check_room(self) -> None:
        """Raise BusyError if no more jobs may wait."""
        with self._changed:
            if sum(job.is_active for job in self._jobs.values()) >= MAX_WAITING_JOBS:
                raise BusyError(f"{MAX_WAITING_JOBS} jobs are waiting already. Try again in a minute.")

    def submit(
        self, task: Task, kind: str, owner: str | None = None, on_end: Callable[[Job], None] = lambda _: None
    ) -> Job:
        job = Job(task, kind, owner, on_end)
        with self._changed:
            for old in [each for each in self._jobs.values() if not each.is_active][:-_FINISHED_KEPT]:
                del self._jobs[old.id]
            self._jobs[job.id] = job
            self._changed.notify_all()
        return job

    def run_at_once(self, task: Task, kind: str) -> Job:
        """Return a job that has ended. One further worker runs all of these, so they share what it holds in memory."""
        with self._changed:
            lane = self._quick_lane = self._quick_lane or Jobs(workers=1)
        lane.check_room()
        return lane.wait_for(lane.submit(task, kind))

    def wait_for(self, job: Job) -> Job:
        with self._changed:
            self._changed.wait_for(lambda: not job.is_active or self._is_closing)
        return job

    def find(self, job_id: str) -> Job | None:
        return self._jobs.get(job_id)

    def active(self, owner: str) -> list[Job]:
        with self._changed:
            return [job for job in self._jobs.values() if job.owner == owner and job.is_active]

    def cancel(self, job: Job) -> None:
        """Return once the job has stopped."""
        with self._changed:
            job.grace = job.grace or Deadline(_GRACE_S)
            if job.state == "waiting":
                self._end(job, "cancelled")
        self.wait_for(job)

    def close(self) -> None:
        """Stop at once. Jobs that are cut short do not end, so their owners can start them again another day."""
        with self._changed:
            self._is_closing = True
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()
        if self._quick_lane:
            self._quick_lane.close()

    def _serve(self) -> None:
        worker = Worker()
        while job := self._take():
            if not worker.is_alive:
                worker = Worker()
            state = self._run(job, worker)
            if not self._is_closing:
                self._end(job, state)
        worker.kill()

    def _run(self, job: Job, worker: Worker) -> State:
        """The worker is killed if the queue closes, or if a cancelled task does not stop in time."""

        def progress(stage: str, done: int, total: int) -> None:
            job.progress = stage, done, total

        outcome = worker.run(
            job.task,
            progress,
            should_stop=lambda: job.grace is not None,
            must_die=lambda: self._is_closing or (job.grace is not None and job.grace.is_over()),
        )
        job.result, job.error = outcome.result, outcome.error
        return outcome.state

    def _take(self) -> Job | None:
        """Wait for the oldest job whose owner has none running. Return None once the queue closes."""
        with self._changed:
            while not self._is_closing:
                busy = {job.owner for job in self._jobs.values() if job.state == "running"} - {None}
                if job := next(
                    (each for each in self._jobs.values() if each.state == "waiting" and each.owner not in busy), None
                ):
                    job.state = "running"
                    return job
                self._changed.wait()
        return None

    def _end(self, job: Job, state: State) -> None:
        with self._changed:
            job.state = state
            try:
                job.on_end(job)
            except PieceworkError as error:
                job.state, job.error = "failed", str(error)
            self._changed.notify_all()
