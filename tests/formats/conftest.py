from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import cgapp
from cgapp.data import examples

DISCRETE = ["<b>x</b>", "a|b:c", "=1+1", 'say "hi"\\']
CONTINUOUS = ["</script>", "a.b[0]", "$x$", "体重", "größe", "node", "a.b.c", "R&amp;D"]


@pytest.fixture(scope="session")
def awkward():
    """A table whose names and levels mean something to HTML, DOT, R, NET or a spreadsheet, and a network on it."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({name: rng.choice(["<i>", '"q"', "@x"], 80) for name in DISCRETE})
    previous = 4.0 * (table[DISCRETE[0]] == "<i>")
    for name in CONTINUOUS:
        previous = table[name] = previous + rng.normal(size=80)
    names = DISCRETE + CONTINUOUS
    arrows = tuple(sorted([*pairwise(names), (names[0], names[5])]))
    return cgapp.load(table, discrete=DISCRETE, continuous=CONTINUOUS, name="<u>t</u>"), arrows


@pytest.fixture(scope="session")
def paper():
    """The rats with the settings of Bøttcher's Table 3."""
    return cgapp.Analysis(
        cgapp.load(examples.rats(), discrete=["sex", "drug"], continuous=["w1", "w2"], name="Rats"),
        cgapp.Prior(iss=12, scale="bottcher", arrow_odds=1),
        cgapp.Constraints(forbidden=[("sex", "drug"), ("drug", "sex")], tiers=[["w1"], ["w2"]]),
    )
