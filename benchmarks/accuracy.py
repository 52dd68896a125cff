"""How well the defaults recover known networks, and predict rows that they have not seen.

Run with `python -m benchmarks.accuracy [recovery] [fresh] [held_out]`; with no part named it runs all.
"""

import sys

import numpy as np
import pandas as pd

import cgapp
from benchmarks import peers
from benchmarks.workloads import shared, simulate
from cgapp.graph import structural_errors

VARIANTS = {
    "default": lambda variables: cgapp.Prior(),
    "iss 1": lambda variables: cgapp.Prior(iss=1),
    "iss 16": lambda variables: cgapp.Prior(iss=16),
    "odds 2/variables": lambda variables: cgapp.Prior(arrow_odds=min(1, 2 / variables)),
    "uniform": lambda variables: cgapp.Prior(arrow_odds=1),
}


def learned(data):
    """Each variant's prior and best network."""
    priors = {name: make(len(data.variables)) for name, make in VARIANTS.items()}
    return {name: (prior, cgapp.learn(data, prior, top=1).networks[0].arrows) for name, prior in priors.items()}


def errors(data, truth):
    return {name: structural_errors(data, truth, arrows) for name, (_, arrows) in learned(data).items()}


def show(heading, rows, summary):
    table = pd.DataFrame(rows).T
    table.loc[summary] = table.agg(summary)
    print(heading, table.round(3).to_string(), sep="\n", end="\n\n", flush=True)


def recovery():
    folder, rows = shared("data/recovery"), {}
    for case, peer in pd.read_csv(folder / "peer-errors.csv", index_col="case").iterrows():
        truth = pd.read_csv(folder / f"{case}.arcs.csv").to_numpy().tolist()
        rows[case] = errors(cgapp.load(folder / f"{case}.csv"), truth) | {
            "bnlearn tabu eBIC": peer["bnlearn_tabu_ebic"]
        }
    show("Structural errors on known networks (target: at most 175)", rows, "sum")


def fresh():
    rows = {}
    shapes = [(5, 5), (12, 6), (6, 24), (25, 15), (0, 30), (20, 0)]
    for seed, (shape, size) in enumerate(((shape, size) for shape in shapes for size in (200, 1000, 5000)), 100):
        table, truth = simulate(*shape, size, seed)
        data = cgapp.load(table)
        peer = structural_errors(data, truth, peers.bnlearn(table, "tabu", 1).arrows)
        rows[f"{shape[0]} + {shape[1]} × {size}"] = errors(data, truth) | {"bnlearn tabu BIC": peer}
    show("Structural errors on fresh simulations", rows, "sum")


def held_out():
    rows = {}
    for path in sorted(shared("data/real").iterdir()):
        data = cgapp.load(path)
        if data.rows < 100:
            continue
        order = np.random.default_rng(0).permutation(data.rows)
        train, test = data.take(order[data.rows // 4 :]), data.frame.iloc[order[: data.rows // 4]]
        nothing = np.mean(cgapp.fit(train, []).log_density(test))
        rows[path.name] = {
            name: np.mean(cgapp.fit(train, arrows, prior).log_density(test)) - nothing
            for name, (prior, arrows) in learned(train).items()
        }
    show("Log density per row of a held-out quarter, over that of the network with no arrows", rows, "mean")


if __name__ == "__main__":
    parts = [recovery, fresh, held_out]
    for part in [part for part in parts if part.__name__ in sys.argv] or parts:
        part()
