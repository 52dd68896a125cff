import numpy as np
import pandas as pd
import pytest

import cgapp
from cgapp.analysis import transform_flips, transforms


@pytest.fixture(scope="module")
def table():
    """The arms differ only in that one holds the five largest earnings."""
    random = np.random.default_rng(0)
    earnings, arm = np.sort(np.exp(random.normal(8, 1, 400))), random.permutation(["control", "treated"] * 200)
    arm[-5:] = "treated"
    return pd.DataFrame({"arm": arm, "earnings": earnings, "age": random.normal(40, 5, 400)})


def test_no_transforms_is_the_table_loaded_without_them(table):
    data, plain = cgapp.load(table), cgapp.load(table, transform={"earnings": "none"})
    grid = cgapp.compare_priors(data, transforms(data, cgapp.Prior(iss=4)))
    links = grid.links.query("parent == 'arm' and child == 'earnings'").set_index("prior").probability
    assert links["No transforms"] == pytest.approx(
        cgapp.arrow_probabilities(plain, cgapp.Prior(iss=4)).links.arm.earnings
    )
    assert links["With transforms"] < 0.1 and links["No transforms"] > 0.9
    assert list(transforms(plain)) == ["No transforms"]


def test_a_link_that_a_transform_decides_is_named(table):
    data = cgapp.load(table)
    found = transform_flips(data, cgapp.learn(data).networks[0].arrows)
    assert found.links[["parent", "child"]].to_numpy().tolist() == [["arm", "earnings"]]
    assert "arm – earnings" in found.verdict and "transforming earnings" in found.verdict
    assert transform_flips(cgapp.load(table, continuous=["earnings"]), ()).verdict == ""
