"""A class on one server: thirty visitors with their own tables, while one of them runs a long search.

Run with `python -m benchmarks.visitors`. It starts its own server on loopback, each visitor makes a fixed number of
clicks, and every wait has a limit. The last two minutes are spent waiting for the memory to come back.
"""

import argparse
import random
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
from websockets.sync.client import connect

import cgapp
from benchmarks.client import Client
from benchmarks.harness import Gauge, command, row, server
from cgapp.data import examples
from cgapp.ui.scheduler import UNEXPECTED
from cgapp.ui.workspaces import Limits

PAGES = ("Data", "Prior", "Constraints", "Model", "Export")
LONGEST_SECONDS = 600


@contextmanager
def visit(url):
    address = f"ws{url.removeprefix('http')}/_stcore/stream"
    with connect(
        address, subprotocols=["streamlit"], max_size=None, max_queue=None, proxy=None, open_timeout=60
    ) as line:
        client = Client(url, line)
        client.go()
        yield client


def own_table(number, rows):
    """Every name tells whose table it is, so that a leak shows in the bytes that another visitor is sent."""
    return examples.simulate(3, 4, rows, seed=number)[0].add_prefix(f"visitor{number}x")


def student(url, number, options):
    """The seconds of each click, the log scores that the page ended on, their sample size, and all that was sent."""
    rng, clicks, size = random.Random(number), [], 2.0
    content = own_table(number, options.rows).to_csv(index=False).encode()

    def click(action, *arguments):
        client.wait()
        time.sleep(options.think * rng.uniform(0.5, 1.5))
        clicks.append(action(*arguments))

    time.sleep(rng.uniform(0, options.think))
    with visit(url) as client:
        click(client.upload, "table.csv", content)
        for _ in range(options.rounds):
            size = float(rng.randint(3, 50))
            click(client.go, rng.choice(PAGES))
            click(client.go, "Networks")
            click(client.enter, "Exact size", size)
        click(client.open_tab, "Table")
        client.wait()
        return clicks, client.tables()[0]["Log score"].to_numpy(), size, bytes(client.received)


def long_search(url, started, finished):
    """Start a search that will not end, watch it, and walk away. Whether it was still running then."""
    data = cgapp.load(examples.simulate(20, 30, 20_000, seed=0)[0].add_prefix("visitor0x"))
    endless = cgapp.Analysis(data, settings=cgapp.Settings(method="greedy", restarts=10**8))
    with visit(url) as client:
        client.upload("long.cgapp", cgapp.save_analysis(endless))
        client.go("Networks")
        started.set()
        deadline = time.monotonic() + LONGEST_SECONDS
        while client.working and not finished.is_set() and time.monotonic() < deadline:
            client.wait(1)
        return client.working


def report(visits, options):
    wrong = leaks = failures = 0
    for number, (_, scores, size, received) in enumerate(visits, 1):
        data = cgapp.load(own_table(number, options.rows))
        ranking = cgapp.learn(data, cgapp.with_sizes(data, cgapp.Prior()).at_size(size))
        wrong += not np.allclose(scores, [network.log_score for network in ranking.networks], rtol=0, atol=1e-6)
        leaks += set(re.findall(rb"visitor(\d+)x", received)) != {str(number).encode()}
        failures += UNEXPECTED[:30].encode() in received
    clicks = [seconds for visit in visits for seconds in visit[0]]
    row("visitors with a wrong result", wrong, "  ", most=0)
    row("visitors who were sent another's names", leaks, "  ", most=0)
    row("visitors who met a failure", failures, "  ", most=0)
    row(f"median of {len(clicks)} clicks", np.median(clicks))
    row("95% of clicks answer within", np.quantile(clicks, 0.95), most=2)
    row("slowest click", max(clicks))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=30, choices=range(2, 101), metavar="2..100")
    parser.add_argument("--rounds", type=int, default=4, choices=range(1, 21), metavar="1..20", help="of 3 clicks each")
    parser.add_argument("--think", type=float, default=4.0, help="mean seconds between a visitor's clicks")
    parser.add_argument("--rows", type=int, default=2000, help="in each visitor's table")
    parser.add_argument("--no-wait", action="store_true", help="do not wait for the memory to come back")
    options = parser.parse_args()
    command("compile")
    started, finished, limits = threading.Event(), threading.Event(), Limits()
    with server() as (url, process), ThreadPoolExecutor(options.visitors) as pool:
        with visit(url) as teacher:  # loads the program, which is no visitor's memory
            for title in ("Networks", *PAGES):
                teacher.go(title)
                teacher.wait()
        row("memory before", process.memory_info().rss / 1e6, "MB")
        with Gauge(process) as gauge:
            search = pool.submit(long_search, url, started, finished)
            try:
                started.wait(120)
                visits = list(pool.map(lambda number: student(url, number, options), range(1, options.visitors)))
            finally:
                finished.set()
            if not search.result():
                raise SystemExit("The long search ended early, so the clicks were not measured beside it.")
        left = time.monotonic()
        while process.cpu_percent(1) > 20 and time.monotonic() - left < 3 * limits.stop_jobs_after:
            pass
        row("the abandoned search stops after", time.monotonic() - left, most=limits.stop_jobs_after + 10)
        report(visits, options)
        row("memory at its peak", gauge.megabytes, "MB")
        if not options.no_wait:
            time.sleep(max(0.0, left + limits.park_after + 20 - time.monotonic()))
            row("memory after all have left", process.memory_info().rss / 1e6, "MB")


if __name__ == "__main__":
    main()
