"""Background jobs that share the cores fairly between visitors.

Each job has a thread, and gives way inside its progress callback to the jobs of visitors who have had less time
lately. A job is charged for all the time that it is not giving way, so one that waits for a lock held by a paused
job soon loses its turn to that job, and the two cannot block each other for good.
"""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from cgapp.errors import InputError
from cgapp.progress import Cancelled
from cgapp.workers import THREADS

UNEXPECTED = "Something went wrong inside cgapp. Your analysis is unchanged, and the server's log has the details."
_HALF_LIFE = 2.0  # seconds after which past use of the cores counts half
_TICK = 0.05


class Job:
    """One piece of work and what has become of it. It is also the progress callback that the work receives."""

    def __init__(self, scheduler: "Scheduler", owner: object, inputs: tuple, heavy: bool) -> None:
        self.owner, self.inputs, self.heavy = owner, inputs, heavy
        self.fraction, self.stage = 0.0, "Waiting for a turn"
        self.partial: Any = None
        self.value: Any = None
        self.error: str | None = None
        self.cancelled = False
        self.cut_short = False  # a job may be cancelled too late for it to notice
        self.started = False
        self.created = time.monotonic()
        self.seconds = 0.0
        self.done = threading.Event()
        self.paused = False
        self.used = 0.0
        self._scheduler = scheduler

    def __call__(self, fraction: float, stage: str) -> None:
        self.fraction, self.stage = min(max(fraction, 0.0), 1.0), stage
        self._scheduler.take_turn(self)

    def publish(self, partial: Any) -> None:
        """Offer the result so far to the page."""
        self.partial = partial

    def cancel(self) -> None:
        """Stop the work at its next report of progress."""
        self.cancelled = True


class Scheduler:
    """Lets `turns` jobs compute at once. Only `heavy` large ones are under way, because a paused job holds memory."""

    def __init__(self, turns: int = max(2, THREADS), heavy: int = max(4, THREADS)) -> None:
        self._turns, self._heavy = turns, heavy
        self._jobs: list[Job] = []
        self._changed = threading.Condition()
        self._charged = time.monotonic()

    def start(self, owner: object, inputs: tuple, work: Callable[[Job], Any], *, heavy: bool = True) -> Job:
        """Queue `work` for `owner`, and return at once."""
        job = Job(self, owner, inputs, heavy)
        with self._changed:
            self._charge()
            self._jobs.append(job)
        threading.Thread(target=self._run, args=(job, work), name="cgapp-job", daemon=True).start()
        return job

    def take_turn(self, job: Job) -> None:
        """Return when `job` may go on. Raises `Cancelled` if it may not."""
        with self._changed:
            self._charge()
            while not job.cancelled and not self._has_turn(job):
                job.paused = True
                self._changed.wait(_TICK)
                self._charge()
            job.started, job.paused = True, False
        if job.cancelled:
            job.cut_short = True
            raise Cancelled

    def _has_turn(self, job: Job) -> bool:
        if job.heavy and not job.started and not self._is_admitted(job):
            return False
        used: dict[object, float] = {}
        for other in self._jobs:
            used[other.owner] = used.get(other.owner, 0.0) + other.used
        rivals = (other for other in self._jobs if other.started and other is not job)
        return sum((used[other.owner], other.used) < (used[job.owner], job.used) for other in rivals) < self._turns

    def _is_admitted(self, job: Job) -> bool:
        """Whether there is room, and `job` is the oldest of the visitors with the fewest jobs under way."""
        under_way = Counter(other.owner for other in self._jobs if other.heavy and other.started)
        waiting = [other for other in self._jobs if other.heavy and not other.started]
        first = min(waiting, key=lambda other: under_way[other.owner])
        return first is job and under_way.total() < self._heavy and under_way[job.owner] < max(1, self._heavy // 2)

    def _charge(self) -> None:
        now = time.monotonic()
        elapsed, self._charged = now - self._charged, now
        kept = 0.5 ** (elapsed / _HALF_LIFE)
        for job in self._jobs:
            job.used = job.used * kept + (1 - kept) * (job.started and not job.paused)

    def _run(self, job: Job, work: Callable[[Job], Any]) -> None:
        try:
            job(0.0, job.stage)
            job.stage = "Starting"
            job.value = work(job)
        except Cancelled:
            job.value = job.partial
        except InputError as error:
            job.error = str(error)
        except MemoryError:
            job.error = "The server ran out of memory. Leave out some columns or set a parent limit, and try again."
        except Exception:
            logging.getLogger(__name__).exception("A job failed")
            job.error = UNEXPECTED
        finally:
            job.partial = None
            job.seconds = time.monotonic() - job.created
            with self._changed:
                self._jobs.remove(job)
                self._changed.notify_all()
            job.done.set()
