from itertools import pairwise
from pathlib import Path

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
    arrows = tuple(sorted([*pairwise(names), (names[0], names[6])]))
    return cgapp.load(table, discrete=DISCRETE, continuous=CONTINUOUS, name="<u>t</u>"), arrows


@pytest.fixture(scope="session")
def cases():
    """The folder of small, invented files."""
    return Path(__file__).with_name("cases")


@pytest.fixture(scope="session")
def punctuated():
    """A fitted network of discrete variables whose names and levels hold what NET, BIF, DOT or dagitty reserve."""
    levels = {
        "% fat": ["heavy (over 80)", "heavy [over 80]", "50%"],
        "lymph node status": ["node status", "{a, b}", "x; y // z"],
        "status": ["table", "default", "a | b"],
        "Status": ["a", "b"],
        "graph": ['5" \\', "/* no", "体重"],
        "constructor": ["<5", "1.5", "-1"],
        "probability (a\x01b) \\": ["type discrete", "variable", "a\x01b"],
    }
    rng = np.random.default_rng(0)
    table = pd.DataFrame({name: rng.choice(choices, 300) for name, choices in levels.items()})
    data = cgapp.load(table, discrete=list(levels))
    names = data.variables
    return cgapp.fit(data, [*pairwise(names), (names[0], names[2]), (names[0], names[5])])


@pytest.fixture(scope="session")
def paper():
    """The rats with the settings of Bøttcher's Table 3."""
    return cgapp.Analysis(
        cgapp.load(examples.rats(), discrete=["sex", "drug"], continuous=["w1", "w2"], name="Rats"),
        cgapp.Prior(iss=12, scale="bottcher", arrow_odds=1),
        cgapp.Constraints(forbidden=[("sex", "drug"), ("drug", "sex")], tiers=[["w1"], ["w2"]]),
    )
