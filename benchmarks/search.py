"""The searches beside PyBNesian, bnlearn and deal, from a DataFrame in memory to the result.

Run with `python -m benchmarks.search [SEED] [greedy] [auto] [exact] [deal]`; with no part named it runs all.
"""

import statistics
import sys
import timeit

import pandas as pd

import cgapp
from benchmarks import peers
from benchmarks.harness import Gauge, row
from benchmarks.workloads import shared, simulate
from cgapp.prior import log_dag_prior
from cgapp.search import warm_up

MIXED = {(20, 30, 20_000): 10, (40, 60, 10_000): 10, (8, 12, 500_000): 20}
PURE = {(0, 100, 5000): 2, (40, 0, 20_000): 2}
RUNS = 5


def title(discrete, continuous, rows):
    print(f"{discrete} discrete + {continuous} continuous × {rows:,} rows")


def ours(table, **options):
    """The median of a few runs. Each loads the table anew, so nothing is remembered from the one before."""
    return statistics.median(timeit.repeat(lambda: cgapp.learn(cgapp.load(table), **options), number=1, repeat=RUNS))


def greedy(seed):
    for shape, target in (MIXED | PURE).items():
        title(*shape)
        table = simulate(*shape, seed)[0]
        theirs = {"PyBNesian": peers.pybnesian(table, RUNS).seconds, "bnlearn": peers.bnlearn(table, "hc", 1).seconds}
        for name, seconds in theirs.items():
            row(f"{name} hc", 1000 * seconds, "ms")
        for name, prior in (("default", None), ("paper's", cgapp.Prior(iss=4, regression="separate"))):
            seconds, fastest = ours(table, prior=prior, method="greedy", restarts=0, top=1), min(theirs.values())
            most = 1000 * fastest / target if prior else None
            row(f"greedy, {name} model: {fastest / seconds:.1f} times faster", 1000 * seconds, "ms", most=most)


def auto(seed):
    for shape in MIXED:
        title(*shape)
        table, truth = simulate(*shape, seed)
        tabu = peers.bnlearn(table, "tabu", 1)
        row("bnlearn tabu", tabu.seconds)
        with Gauge() as gauge:
            data = cgapp.load(table)
            result = cgapp.learn(data)
        row(f"auto ({result.method})", gauge.seconds, most=tabu.seconds / 2, megabytes=gauge.megabytes)
        best = result.networks[0]
        for name, arrows in (("bnlearn's", tabu.arrows), ("the true", truth)):
            lead = cgapp.score(data, arrows) + log_dag_prior(data, arrows) - best.log_score - best.log_prior
            row(f"log posterior of {name} network over ours", round(lead, 4), "", most=0)


def exact(seed):
    rules = cgapp.Constraints(max_parents=4)
    tasks = [
        ((20, 20, 2000), "the 20 best classes, proven, at most 4 parents", cgapp.learn, 20),
        ((15, 15, 2000), "exact arrow probabilities, at most 4 parents", cgapp.arrow_probabilities, 10),
    ]
    for shape, name, task, most in tasks:
        title(*shape)
        table = simulate(*shape, seed)[0]
        with Gauge() as gauge:
            task(cgapp.load(table), rules=rules, method="exact")
        row(name, gauge.seconds, most=most, megabytes=gauge.megabytes)
    for shape in [(15, 15, 2000), (40, 60, 10_000)]:
        title(*shape)
        data = cgapp.load(simulate(*shape, seed)[0])
        with Gauge() as gauge:
            sampled = cgapp.arrow_probabilities(data, rules=rules, method="mcmc")
        row(f"MCMC, {'converged' if sampled.converged else 'not converged'}", gauge.seconds, megabytes=gauge.megabytes)
        if shape[0] == 15:
            gap = (sampled.table - cgapp.arrow_probabilities(data, rules=rules, method="exact").table).abs()
            row("its largest error, in hundredths", 100 * gap.max(axis=None), "", most=5)


def deal(_):
    print("ksl")
    table = pd.read_csv(shared("data/real/ksl.txt"), sep="\t")
    measures = ["FEV", "Kol", "BMI"]
    as_words = table.assign(**{name: "level " + table[name].astype(str) for name in table if name not in measures})
    theirs = peers.deal(as_words, 128, RUNS).seconds
    row("deal autosearch", 1000 * theirs, "ms")
    prior = cgapp.Prior(iss=128, scale="bottcher", arrow_odds=1)
    seconds = ours(table, prior=prior, method="greedy", restarts=0, top=1)
    row(f"greedy: {theirs / seconds:.0f} times faster", 1000 * seconds, "ms", most=10 * theirs)


if __name__ == "__main__":
    warm_up()
    seed = next((int(word) for word in sys.argv[1:] if word.isdigit()), 0)
    parts = [greedy, auto, exact, deal]
    for part in [part for part in parts if part.__name__ in sys.argv] or parts:
        part(seed)
