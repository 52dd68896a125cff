"""Simulated studies whose true effect is known. The tests run a few, and the benchmarks many."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special, stats

import cgapp


class Study(NamedTuple):
    """`best_set` is the true network's most precise adjustment set: the outcome's earlier causes, and no others."""

    table: pd.DataFrame
    rules: cgapp.Constraints
    truth: float
    best_set: list[str]


def study(seed, *, risk=False):
    """x and y with a strong and six weak confounders, a mediator, a collider, an instrument, a predictor and noise.

    A weak confounder's arrows have t statistics near 2.5 at any size, and all push the estimate the same way. Every
    other exposure is a measurement, and one effect in three is zero. With `risk`, y is yes or no.
    """
    random = np.random.default_rng([seed, 16])
    rows, is_measured, is_zero = int(random.choice([200, 500, 2000])), seed % 2, seed % 3 == 0
    weak = [f"weak{number}" for number in range(6)]
    earlier = {name: random.normal(size=rows) for name in ["strong", "instrument", "predictor", *weak, "n1", "n2"]}
    earlier["weak0"], earlier["n2"] = (random.choice([-1.0, 1.0], rows) for _ in range(2))

    def pull(strong):
        slopes = random.uniform(1.5, 3.5, len(weak)) / np.sqrt(rows)
        return strong * earlier["strong"] + slopes @ np.array([earlier[name] for name in weak])

    lean = pull(0.5) + 0.3 * earlier["instrument"]
    x = lean + random.normal(size=rows) if is_measured else 1.0 * (random.random(rows) < special.expit(2 * lean))
    direct, through = (0, 0) if is_zero else random.uniform(0.05, 0.3, 2)
    into_mediator = random.choice([2.5 / np.sqrt(rows), 0.8])
    own, rest = random.normal(size=rows), pull(0.6) + 0.5 * earlier["predictor"]

    def mean(at):
        linear = direct * at + through * (into_mediator * at + own) + rest
        return special.expit(2 * linear - 1) if risk else linear

    y = 1.0 * (random.random(rows) < mean(x)) if risk else mean(x) + random.normal(size=rows)
    later = {"mediator": into_mediator * x + own, "y": y, "collider": x + y + random.normal(size=rows)}
    truth = np.mean(mean(x + 1) - mean(x) if is_measured else mean(1) - mean(0))
    rules = cgapp.Constraints(tiers=[list(earlier), ["x"], list(later)])
    return Study(pd.DataFrame({**earlier, "x": x, **later}), rules, float(truth), ["strong", "predictor", *weak])


def least_squares(table, exposure, outcome, others, level=0.9):
    """The textbook estimate and interval, with indicators for the columns that hold text."""
    x = pd.get_dummies(table[[exposure, *others]], drop_first=True, dtype=float).assign(constant=1.0)
    place = next(at for at, name in enumerate(x) if name == exposure or name.startswith(f"{exposure}_"))
    coefficients, squares, *_ = np.linalg.lstsq(x, table[outcome], rcond=None)
    free = len(x) - x.shape[1]
    half = stats.t.ppf((1 + level) / 2, free) * np.sqrt(squares[0] / free * np.linalg.inv(x.T @ x)[place, place])
    return coefficients[place] + np.array([0, -half, half])


def g_computation(x, y, before, after):
    """The two risks by maximum likelihood, with the first column of `x` set to `before` and to `after`."""
    x, coefficients = np.column_stack([np.asarray(x, float), np.ones(len(x))]), np.zeros(x.shape[1] + 1)
    for _ in range(12):
        chances = special.expit(x @ coefficients)
        coefficients += np.linalg.solve((x.T * chances * (1 - chances)) @ x, x.T @ (np.asarray(y) - chances))
    return [special.expit(x @ coefficients + coefficients[0] * (at - x[:, 0])).mean() for at in (before, after)]
