"""Compiling the kernels ahead of need."""

import numpy as np
import pandas as pd

from cgapp.data import load
from cgapp.graph import Constraints
from cgapp.search.posterior.probabilities import arrow_probabilities
from cgapp.search.ranking import learn


def warm_up() -> None:
    """Compile every kernel, or load it from numba's cache; first those that a small table needs."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {name: rng.integers(2, size=60) for name in "ab"} | {name: rng.normal(size=60) for name in "xy"}
    )
    data = load(table, discrete=["a", "b"], continuous=["x", "y"])
    learn(data)
    arrow_probabilities(data)
    learn(data, rules=Constraints(any_direction=True), method="greedy", restarts=0)
    learn(load(table.mask(rng.random(table.shape) < 0.05), incomplete="keep"))
    learn(data, method="order", effort=0.01)
    arrow_probabilities(data, method="mcmc", effort=0.01)
