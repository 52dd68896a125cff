import threading
import time

import pytest

from cgapp import InputError
from cgapp.ui.scheduler import UNEXPECTED, Scheduler


def endless(job):
    steps = 0
    while True:
        steps += 1
        job.publish(steps)
        job(0.5, "Working")
        time.sleep(0.002)


def until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def finished(job):
    assert job.done.wait(20)
    return job


@pytest.fixture
def start():
    jobs = []

    def start_on(scheduler, owner, work=endless, **options):
        jobs.append(scheduler.start(owner, (), work, **options))
        return jobs[-1]

    yield start_on
    for job in jobs:
        job.cancel()
    for job in jobs:
        finished(job)


def test_a_job_gives_its_value_or_a_message_without_internals(start):
    def refuse(job):
        raise InputError("Choose another.")

    scheduler = Scheduler()
    assert finished(start(scheduler, "a", lambda job: 42)).value == 42
    assert finished(start(scheduler, "a", refuse)).error == "Choose another."
    assert finished(start(scheduler, "a", lambda job: {}["secret"])).error == UNEXPECTED


def test_a_cancelled_job_keeps_what_it_had(start):
    job = start(Scheduler(), "a")
    until(lambda: job.partial)
    job.cancel()
    assert finished(job).value >= 1


def test_endless_jobs_take_turns_and_let_a_newcomer_through(start):
    scheduler = Scheduler(turns=1)
    first, second = start(scheduler, "a"), start(scheduler, "b")
    until(lambda: first.paused or second.paused)
    until(lambda: min(first.partial or 0, second.partial or 0) > 30)
    assert finished(start(scheduler, "c", lambda job: job(0.5, "Quick") or "done")).value == "done"


def test_large_jobs_queue_and_no_visitor_takes_every_place(start):
    scheduler = Scheduler(heavy=2)
    first, greedy, other, late = (start(scheduler, owner) for owner in "aabc")
    until(lambda: first.partial and other.partial and greedy.paused and late.paused)
    assert not greedy.started and not late.started
    assert finished(start(scheduler, "d", lambda job: "small", heavy=False)).value == "small"
    other.cancel()
    until(lambda: late.partial)
    assert not greedy.started


def test_a_job_that_is_paused_holding_a_lock_does_not_block_the_others_for_good(start):
    scheduler, lock, asked = Scheduler(turns=1), threading.Lock(), threading.Event()

    def holder(job):
        with lock:
            while not asked.wait(0.01):
                job(0.1, "Holding")
            job(0.9, "Holding")
        return "held"

    def waiter(job):
        asked.set()
        with lock:
            return "waited"

    held = start(scheduler, "a", holder)
    until(lock.locked)
    assert finished(start(scheduler, "b", waiter)).value == "waited"
    assert finished(held).value == "held"
