import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from cgapp.cache import cached_property


@dataclass(frozen=True)
class Table:
    meeting: threading.Barrier

    @cached_property
    def statistics(self):
        self.meeting.wait(10)  # broken unless both threads are in here at once
        return object()


def test_one_instance_does_not_wait_for_another():
    meeting = threading.Barrier(2)
    tables = [Table(meeting), Table(meeting)]
    with ThreadPoolExecutor(2) as pool:
        found = list(pool.map(lambda table: table.statistics, tables))
    assert found == [table.statistics for table in tables] and found[0] is not found[1]


def test_threads_that_race_get_the_same_value():
    table = Table(threading.Barrier(2))
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: table.statistics, range(2))
    assert first is second is table.statistics
