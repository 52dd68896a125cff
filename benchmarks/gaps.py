"""Tables with gaps: structural errors and time beside bnlearn, noise, coverage and scaling.

Run with `python -m benchmarks.gaps [PART ...]`.
"""

import sys
import time

import numpy as np
from scipy import special

import cgapp
from benchmarks import peers
from benchmarks.accuracy import show
from benchmarks.workloads import real_tables, simulate
from cgapp.graph import structural_errors
from tests.answers import trials

SHAPES = [(8, 12, 1000), (5, 10, 500), (10, 15, 3000), (3, 7, 300)]


def blanked(table):
    return table.mask(np.random.default_rng(1).random(table.shape) < 0.2)


def blanked_by_others(table):
    """A fifth of the cells too, but each column's gaps follow one of two measurements, which have none."""
    random, causes = np.random.default_rng(1), table[["c0", "c1"]]
    standard = ((causes - causes.mean()) / causes.std()).to_numpy()[:, np.arange(table.shape[1]) % 2]
    chances = special.expit(1.5 * random.choice([-1, 1], table.shape[1]) * standard - 1.7)
    return table.mask((random.random(table.shape) < chances) & ~table.columns.isin(causes))


def timed(table, truth, **choices):
    start = time.perf_counter()
    data = cgapp.load(table, **choices)
    best = cgapp.learn(data).networks[0].arrows
    return structural_errors(cgapp.load(table, incomplete="keep"), truth, best), time.perf_counter() - start


def structure():
    cgapp.search.warm_up()
    for first, target in ((3100, " (target: at most 22, in a fifth of bnlearn's time)"), (4100, ", other seeds")):
        for blank in (blanked, blanked_by_others):
            rows = {}
            for shape in SHAPES:
                table, truth = simulate(*shape, first + shape[0])
                rows[str(shape)] = row = dict(zip(["errors", "seconds"], timed(blank(table), truth), strict=True))
                row["without gaps"] = timed(table, truth)[0]
                if first == 3100:
                    peer = peers.bnlearn(blank(table), "structural.em", 1)
                    row |= {
                        "bnlearn": structural_errors(cgapp.load(table), truth, peer.arrows),
                        "its seconds": peer.seconds,
                    }
            show(f"Structural errors, {blank.__name__.replace('_', ' ')}{target}", rows, "sum")


def noise():
    rows = {}
    for name, data in real_tables():
        if len(data.variables) <= 20 and 100 <= data.rows <= 2000:
            shuffled = cgapp.load(blanked(trials.shuffled(data, 1).frame), discrete=data.discrete)
            rows[name] = {
                "arrows": len(cgapp.learn(shuffled).networks[0].arrows),
                "probability 0.5": len(cgapp.arrow_probabilities(shuffled).consensus(0.5)),
                "bootstrap 50%": len(cgapp.bootstrap(shuffled, resamples=16).consensus(0.5)),
            }
    show("Links among shuffled columns with a fifth of their cells blank (target: none)", rows, "sum")


def calibration():
    print("Coverage of 90% intervals", trials.parameter_coverage(range(1000, 1200), gaps=0.2).round(3), sep="\n")
    print("Link probabilities", trials.link_calibration(range(1000, 1200), gaps=0.2).round(3), sep="\n")


def scaling():
    cgapp.search.warm_up()
    table, truth = simulate(8, 12, 200_000, 7)
    for rows in (2000, 20_000, 200_000):
        print(f"8 + 12 × {rows:,}: {timed(blanked(table[:rows]), truth)[1]:.1f} s")


PARTS = [structure, noise, calibration, scaling]

if __name__ == "__main__":
    for part in [part for part in PARTS if part.__name__ in sys.argv] or PARTS:
        part()
