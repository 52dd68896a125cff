"""Independent tasks on one table, run on our threads or on any executor with the same results."""

import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Executor, ThreadPoolExecutor, wait
from functools import partial
from threading import Lock
from typing import Any, TypeVar

from cgapp.data import Dataset
from cgapp.errors import InputError
from cgapp.progress import Cancelled, Progress, silent
from cgapp.workers import parallel_map

T = TypeVar("T")
R = TypeVar("R")

_WORKER_SECONDS = 5  # how long a Dask cluster may be without workers


def run_tasks(
    task: Callable[[Dataset, T, Progress], R],
    data: Dataset,
    items: Sequence[T],
    *,
    executor: Executor | None = None,
    progress: Progress = silent,
    stage: str = "Working",
    on_result: Callable[[int, R], None] | None = None,
) -> list[R]:
    """`task(data, item, progress)` for each item, in the order of the items.

    Args:
        task: A module-level function, or a `functools.partial` of one, so that it can be sent to another process.
            Its result must depend on its arguments alone: put any seed in the item.
        executor: Where the tasks run, such as a Dask `client.get_executor()`. `None` is this process's threads.
        on_result: Called with the position and result of each task as it ends, never from two threads at once.

    Raises:
        Cancelled: From `progress`. Tasks that have not started never do, and an interrupted one is not reported.
        InputError: If the executor has no workers, or loses them.
    """
    results: dict[int, R] = {}
    lock = Lock()
    stopped = False

    def report(_fraction: float = 0.0, _stage: str = "") -> None:
        nonlocal stopped
        with lock:
            if stopped:
                raise Cancelled
            try:
                progress(len(results) / max(len(items), 1), f"{stage}: {len(results)} of {len(items)}")
            except Cancelled:
                stopped = True
                raise

    def finish(index: int, result: R) -> None:
        with lock:
            if stopped:  # a search answers a cancellation with its best so far, which is not the task's result
                raise Cancelled
            results[index] = result
            if on_result:
                on_result(index, result)
        report()

    report()
    if executor is None:
        parallel_map(lambda index: finish(index, task(data, items[index], report)), range(len(items)))
    else:
        try:
            _run_on(executor, task, data, items, finish, report)
        except Exception as error:
            from_dask = type(error).__module__.startswith("distributed")  # its errors share no base class
            if not (from_dask or isinstance(error, BrokenExecutor | CancelledError | OSError)):
                raise
            raise InputError(
                f"The workers could not finish ({type(error).__name__}). Check that they run and have enough memory."
            ) from error
    return [results[index] for index in range(len(items))]


def _run_on(
    executor: Executor,
    task: Callable[[Dataset, T, Progress], R],
    data: Dataset,
    items: Sequence[T],
    finish: Callable[[int, R], None],
    report: Callable[[], None],
) -> None:
    client = getattr(executor, "_client", None)  # Dask's executor has no public way to its client
    _await_workers(client, report)
    table, batch_count = _placed(executor, client, data, len(items))
    batches = [range(first, len(items), batch_count) for first in range(batch_count)]
    # The items travel inside the partial, because Dask takes apart any list or dataclass among the arguments.
    waiting = {
        executor.submit(partial(_run_batch, task, [items[index] for index in batch]), table): batch for batch in batches
    }
    try:
        while waiting:
            done = wait(waiting, timeout=0.5, return_when=FIRST_COMPLETED).done
            if not done:
                _await_workers(client, report)
            for future in done:
                for index, result in zip(waiting.pop(future), future.result(), strict=True):
                    finish(index, result)
            report()  # the only chance to hear of a cancellation while every worker is busy
    finally:
        for future in waiting:
            future.cancel()


def _await_workers(client: Any, report: Callable[[], None]) -> None:
    """Refuse a Dask cluster that stays without workers, where tasks would wait for ever."""
    deadline = time.monotonic() + _WORKER_SECONDS
    while client and not client.nthreads():
        if time.monotonic() > deadline:
            raise InputError("The Dask cluster has no workers. Start some, or work without the cluster.")
        report()
        time.sleep(0.1)


def _placed(executor: Executor, client: Any, data: Dataset, tasks: int) -> tuple[Any, int]:
    """What stands for the table in a task, and how many batches to make, so that it is not copied for every task."""
    if isinstance(executor, ThreadPoolExecutor):
        return data, tasks
    if client:
        return client.scatter([data], hash=False)[0], tasks
    return data, min(tasks, os.cpu_count() or 1)


def _run_batch(task: Callable[[Dataset, T, Progress], R], items: list[T], data: Dataset) -> list[R]:
    return [task(data, item, silent) for item in items]
