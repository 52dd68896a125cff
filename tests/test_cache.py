import copy
import gc
import pickle
import threading
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import cgapp
from cgapp import cache
from cgapp.cache import Cache, kept_bytes
from cgapp.data.examples import simulate


@pytest.fixture
def capacity(monkeypatch):
    monkeypatch.setattr(cache, "CAPACITY_BYTES", 8_000_000)
    monkeypatch.setattr(cache, "_CACHES", weakref.WeakSet())
    return 8_000_000


def test_the_table_that_has_been_idle_longest_makes_room(capacity):
    idle, busy = Cache(), Cache()
    idle.pinned["fact"] = 1
    idle.get("old", np.zeros, 300_000)
    for key in range(40):
        busy.get(key, np.zeros, 50_000)
        busy.peek(0)
        assert kept_bytes() <= capacity
    assert idle.peek("old") is None and idle.pinned == {"fact": 1}
    assert busy.peek(0) is not None and busy.peek(1) is None and busy.peek(39) is not None


def test_all_that_searches_leave_behind_is_counted_and_bounded(capacity):
    def search(data):
        return cgapp.learn(data, method="order", top=2, effort=0.02).networks

    tables = [cgapp.load(simulate(8, 10, 8000, seed)[0]) for seed in range(5)]
    expected = search(copy.copy(tables[0]))
    tracemalloc.start()
    try:
        found = [search(data) for data in tables]
        gc.collect()
        held = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert capacity / 2 < held < 1.1 * capacity
    assert found[0] == search(tables[0]) == expected


def test_a_cache_goes_with_its_table_and_not_with_its_copies():
    data = cgapp.load(simulate(3, 3, 100, 0)[0])
    cgapp.learn(data, cgapp.Prior(network=[("d1", "c1")]), method="order", effort=0.01)
    assert data.cache.nbytes and not pickle.loads(pickle.dumps(data)).cache.nbytes and not data.take([0]).cache.nbytes
    kept = weakref.ref(data.cache)
    gc.disable()
    try:
        del data
        assert kept() is None
    finally:
        gc.enable()


def test_a_costly_value_is_made_once_and_blocks_no_other_table(capacity):
    started, release, made, first, second = threading.Event(), threading.Event(), [], Cache(), Cache()

    def slow():
        made.append(np.zeros(capacity))  # too large to keep
        started.set()
        release.wait(30)
        return made[-1]

    with ThreadPoolExecutor(2) as pool:
        both = [pool.submit(first.get_once, "rows", slow) for _ in range(2)]
        started.wait(30)
        assert second.get_once("rows", int, "1") == first.get_once("other", int, "1") == 1
        release.set()
        assert both[0].result() is both[1].result() and len(made) == 1
    assert first.nbytes < capacity
