import os
import pickle
from concurrent.futures import Executor, Future, ThreadPoolExecutor

import pytest
from pandas.testing import assert_frame_equal

import cgapp
from cgapp.analysis import scales
from cgapp.analysis.tasks import run_tasks
from cgapp.data.examples import simulate


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with distributed.LocalCluster(2, threads_per_worker=1, **options) as local, distributed.Client(local) as client:
        yield client.get_executor()


class Copying(Executor):
    """Runs each task at once on a copy of its arguments, as a process pool would, and counts the copies."""

    copies = 0

    def submit(self, function, *arguments):
        self.copies += 1
        future = Future()
        future.set_result(function(*pickle.loads(pickle.dumps(arguments))))
        return future


def same(first, second, *tables):
    for table in tables:
        assert_frame_equal(getattr(first, table), getattr(second, table), check_exact=True)


def test_dask_gives_identical_results(cluster, mixed):
    prior = cgapp.Prior(network=[("d1", "c1")])
    rules = cgapp.Constraints(tiers=[["c2"], ["d3"]])

    def both(function, *arguments, **options):
        return [function(mixed, *arguments, **options, executor=executor) for executor in (None, cluster)]

    same(*both(cgapp.sensitivity, prior, rules, iss=[1, 5, 25, 125]), "summary", "links", "odds", "verdicts")
    same(*both(cgapp.compare_priors, scales(prior), rules, iss=[2, 200]), "rankings", "links")
    same(*both(cgapp.bootstrap, prior, rules, resamples=8, seed=1), "table")
    same(*both(cgapp.cross_validate, cgapp.learn(mixed, top=3), prior, folds=4), "table", "errors")


def test_dask_gives_identical_results_where_search_and_probabilities_are_random(cluster):
    data = cgapp.load(simulate(2, 22, 80, seed=1)[0])
    here, there = (cgapp.sensitivity(data, iss=[1, 3], effort=0.01, executor=each) for each in (None, cluster))
    assert not here.summary.exact.any()
    same(here, there, "summary", "links")


def test_dask_receives_the_table_once(cluster, rats):
    def mark(data, item, progress):
        return os.getpid(), vars(data).setdefault("first_task", item)

    places = set(run_tasks(mark, rats, range(20), executor=cluster))
    assert len(places) <= 2 and os.getpid() not in dict(places)


def test_a_refusal_comes_back_from_dask_as_it_is(cluster, rats):
    with pytest.raises(cgapp.InputError, match="bottcher scale"):
        cgapp.bootstrap(rats, cgapp.Prior(iss=4, scale="bottcher"), resamples=2, executor=cluster)


def test_an_executor_that_loses_its_workers_gives_a_message(rats):
    with ThreadPoolExecutor(1, initializer=lambda: 1 / 0) as broken, pytest.raises(cgapp.InputError, match="workers"):
        cgapp.bootstrap(rats, resamples=2, executor=broken)


def test_an_executor_that_copies_gets_the_table_once_a_core(rats):
    executor, items = Copying(), range(5 * os.cpu_count())
    assert run_tasks(lambda data, item, progress: data.rows + item, rats, items, executor=executor) == [
        24 + item for item in items
    ]
    assert executor.copies == os.cpu_count()


def test_cancelling_stops_the_tasks_that_wait(rats):
    started, ended = [], []

    def progress(fraction, stage):
        if ended:
            raise cgapp.Cancelled

    def task(data, item, report):
        started.append(item)
        return cgapp.learn(data, cgapp.Prior(iss=item))

    with ThreadPoolExecutor(1) as threads:
        for executor in (None, threads):
            started.clear(), ended.clear()
            with pytest.raises(cgapp.Cancelled):
                options = {
                    "executor": executor,
                    "progress": progress,
                    "on_result": lambda *result: ended.append(result),
                }
                run_tasks(task, rats, range(1, 1000), **options)
            assert len(started) < 500
