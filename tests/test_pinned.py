"""Scores, rankings, probabilities and fitted answers on a dozen tables, which no restructuring may change.

After a change that is meant to alter them, `python -m tests.test_pinned` writes them anew.
"""

import json
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cgapp
from cgapp.data import examples
from tests.answers.trials import planted

PINNED = Path(__file__).parent / "reference" / "pinned.json"
REAL = Path(__file__).resolve().parents[2] / "shared" / "data" / "real"
TABLES = {
    "rats": examples.rats,
    "penguins": examples.penguins,
    "planted": lambda: planted(500, 0),
    "4 + 5 × 40": lambda: examples.simulate(4, 5, 40, 1)[0],
    "3 + 6 × 20,000": lambda: examples.simulate(3, 6, 20_000, 2)[0],
    "12 + 16 × 600": lambda: examples.simulate(12, 16, 600, 3)[0],
    "0 + 25 × 300": lambda: examples.simulate(0, 25, 300, 4)[0],
    "ksl.txt": lambda: pd.read_csv(REAL / "ksl.txt", sep="\t"),
    "mtcars.csv": lambda: pd.read_csv(REAL / "mtcars.csv").select_dtypes("number"),
    "tic-tac-toe.csv": lambda: pd.read_csv(REAL / "tic-tac-toe.csv"),
    "student-mat.csv": lambda: pd.read_csv(REAL / "student-mat.csv", sep=";"),
    "titanic_seaborn.csv": lambda: pd.read_csv(REAL / "titanic_seaborn.csv").iloc[:, :8],
}


def loaded(table):
    """With every type given, so that the reader's defaults play no part."""
    table = table.dropna()
    discrete = [name for name in table if table[name].nunique() <= 8]
    return cgapp.load(table, discrete=discrete, continuous=[name for name in table if name not in discrete])


def ranked(ranking):
    """For each network: a checksum of its arrows, its log score and its log mass."""
    return [[zlib.crc32(repr(n.arrows).encode()), n.log_score, n.log_mass] for n in ranking.networks]


def results(data, sizes):
    names, narrow = sorted(data.variables), len(data.variables) <= 12
    prior = cgapp.Prior(iss=sizes[0], nu=sizes[1], rho=sizes[2], regression="separate")
    greedy = cgapp.learn(data, prior, method="greedy", restarts=2, top=5)
    best = greedy.networks[0].arrows
    informed = cgapp.Prior(iss=10, network=best[:8], shared_variance=True, arrow_odds=0.5, regression="separate")
    rules = cgapp.Constraints(tiers=[names[::3], names[1::3], names[2::3]], max_parents=3 if narrow else 2)
    found = {
        "sizes": greedy.prior.sizes,
        "greedy": ranked(greedy),
        "order": ranked(cgapp.learn(data, prior, method="order", top=5, effort=0.05)),
        "exact in tiers": ranked(cgapp.learn(data, informed, rules, "exact", top=5)),
        "probabilities in tiers": cgapp.arrow_probabilities(data, prior, rules, method="exact").table.sum(),
        "sampled probabilities": cgapp.arrow_probabilities(data, prior, method="mcmc", effort=0.01).table.sum(),
    }
    model, rows = cgapp.fit(data, best, informed), data.frame.iloc[:3]
    gappy = rows.mask(np.random.default_rng(0).random(rows.shape) < 0.3 * narrow)
    return found | {
        "summary": model.summary(best[-1][1]).iloc[:4].select_dtypes("float"),
        "log density": model.update(data.frame.iloc[:9]).log_density(gappy),
        "prediction": model.predict(gappy, best[-1][0]),
        "sample": model.sample(2).select_dtypes("float").iloc[:, :4],
    }


def numbers(name):
    """Under Bøttcher's model, at the pinned sizes."""
    found = results(loaded(TABLES[name]()), json.loads(PINNED.read_text("utf-8"))[name]["sizes"])
    return {kind: np.asarray(value, float).ravel().tolist() for kind, value in found.items()}


@pytest.mark.parametrize("name", TABLES)
def test_results_are_as_pinned(name, request):
    if "." in name:
        request.getfixturevalue("shared")
    found = numbers(name)
    for kind, expected in json.loads(PINNED.read_text("utf-8"))[name].items():
        assert found[kind] == pytest.approx(expected, rel=1e-11, abs=1e-9), kind


if __name__ == "__main__":
    lines = [f"{json.dumps(name)}: {json.dumps(numbers(name))}" for name in TABLES]
    PINNED.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
