import itertools

import numpy as np
import pandas as pd
import pytest

import cgapp
from cgapp.data.examples import simulate


@pytest.fixture(scope="session")
def paper():
    """The prior and constraints of Bøttcher's Table 3."""
    rules = cgapp.Constraints(forbidden=[("sex", "drug"), ("drug", "sex")], tiers=[["w1"], ["w2"]])
    return cgapp.Prior(iss=12, scale="bottcher", arrow_odds=1), rules


@pytest.fixture(scope="session")
def mixed():
    frame, _ = simulate(3, 3, 150, seed=2)
    return cgapp.load(frame, discrete=frame.columns[:3], continuous=frame.columns[3:])


@pytest.fixture(scope="session")
def counted_table():
    """Makes a table of discrete variables a, b, c, … with the given array of counts."""

    def make(counts):
        counts = np.asarray(counts)
        cells = np.array(list(itertools.product(*map(range, counts.shape))))
        names = list("abcd"[: counts.ndim])
        return cgapp.load(pd.DataFrame(cells.repeat(counts.ravel(), axis=0), columns=names), discrete=names)

    return make
