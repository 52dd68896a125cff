"""The one bounded thread pool. Kernels release the GIL, so threads are enough."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

THREADS = min(8, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
_POOL = ThreadPoolExecutor(max(1, THREADS - 1), thread_name_prefix="cgapp")


def parallel_map(function: Callable[[T], R], items: Sequence[T], *, small: bool = False) -> list[R]:
    """`function` of each item, in order.

    The caller works through the items too and waits only for threads that have started, so calls may nest, and
    one visitor's work never queues behind another's. `small` items are mostly Python, where threads would only take
    turns, so the caller does them alone.
    """
    if small:
        return [function(item) for item in items]
    results: dict[int, R] = {}
    waiting = iter(range(len(items)))

    def work() -> None:
        try:
            for index in waiting:
                results[index] = function(items[index])
        finally:
            for _ in waiting:  # after a failure, leave the other threads nothing to start
                pass

    others = [_POOL.submit(work) for _ in range(min(THREADS, len(items)) - 1)]
    try:
        work()
    finally:
        for other in others:
            if not other.cancel():
                other.result()
    return [results[index] for index in range(len(items))]
