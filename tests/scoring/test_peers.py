"""The settings that docs/peers.md gives for deal, BDeu and BGe."""

import pytest

import cgapp
from cgapp.data import examples
from cgapp.prior import Regression
from tests.programs import in_r


def test_bdeu_equals_that_of_bnlearn():
    rats = examples.rats()
    data = cgapp.load(rats[["sex", "drug"]].assign(big=rats["w1"] > 8))
    # bnlearn 5.1: score(network, table, type = "bde", iss = 5)
    assert cgapp.score(data, [("sex", "big"), ("drug", "big")], cgapp.Prior(iss=5)) == pytest.approx(-61.556000817744)


def test_bge_equals_that_of_bnlearn():
    table = examples.rats()[["w1", "w2"]].assign(w3=lambda rats: rats["w1"] * rats["w2"])
    unit = {name: Regression((), (), [table[name].mean()], [[]], [1]) for name in table}
    prior = cgapp.Prior(scale="heckerman", nu=2, rho=7 - 3 + 1, parameters=unit)
    found = cgapp.score(cgapp.load(table, continuous=list(table)), [("w1", "w2"), ("w1", "w3"), ("w2", "w3")], prior)
    # bnlearn 5.1: score(network, table, type = "bge", iss.mu = 2, iss.w = 7)
    assert found == pytest.approx(-256.80770152388, abs=1e-6)


def test_deal_gives_the_same_score(rats, tmp_path):
    examples.rats().astype({"w1": float, "w2": float}).to_csv(tmp_path / "rats.csv", index=False)
    code = """
        rats <- read.csv("rats.csv", stringsAsFactors = TRUE)
        empty <- network(rats)
        prior <- jointprior(empty, 30)
        drawn <- as.network("[sex][drug|sex][w1|drug:w2][w2|sex]", getnetwork(learn(empty, rats, prior)))
        cat(format(score(getnetwork(learn(drawn, rats, prior))), digits = 14), "\\n")
    """
    arrows = [("sex", "drug"), ("drug", "w1"), ("w2", "w1"), ("sex", "w2")]
    expected = float(in_r("deal", code, tmp_path)[-1])
    assert cgapp.score(rats, arrows, cgapp.Prior(iss=30, scale="bottcher")) == pytest.approx(expected, abs=1e-6)
