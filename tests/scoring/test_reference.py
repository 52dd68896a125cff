"""Bøttcher's Tables 2–8, and deal's scores on ksl."""

import json
import re
from pathlib import Path

import pytest

import cgapp
from cgapp.graph import count_allowed, equivalent

REFERENCE = Path(__file__).parents[1] / "reference"
RATS = json.loads((REFERENCE / "rats.json").read_text())
KSL = json.loads((REFERENCE / "ksl.json").read_text())


def settings(case):
    prior = cgapp.Prior(case["iss"], case["prior_network"], case["scale"], arrow_odds=1, regression="separate")
    rules = cgapp.Constraints(forbidden=[("sex", "drug"), ("drug", "sex")], tiers=[["w1"], ["w2"]])
    return prior, rules if case["constrained"] else None


@pytest.mark.parametrize("table", RATS)
def test_rankings_of_the_rats(rats, table):
    case = RATS[table]
    prior, rules = settings(case)
    result = cgapp.learn(rats, prior, rules, top=200)
    assert result.optimal
    assert result.coverage == pytest.approx(1)
    assert count_allowed(rats, rules) == case["dags"] == sum(network.equivalent for network in result.networks)
    for network, expected in zip(result.networks, case["ranking"], strict=True):
        assert cgapp.score(rats, expected["arrows"], prior) == pytest.approx(expected["log_score"], abs=1e-6)
        assert equivalent(network.arrows, expected["arrows"])
        assert network.log_score == pytest.approx(expected["log_score"], abs=1e-6)
        assert network.odds == pytest.approx(expected["odds"], rel=1e-3)
        assert network.equivalent == expected["equivalent"]


@pytest.mark.parametrize("table", RATS)
def test_arrow_probabilities_of_the_rats(rats, table):
    found = cgapp.arrow_probabilities(rats, *settings(RATS[table]))
    assert found.exact
    for (parent, child), probability in found.table.stack().items():
        assert probability == pytest.approx(RATS[table]["arrow_probabilities"].get(f"{parent}->{child}", 0), abs=1e-8)


@pytest.mark.parametrize("case", KSL["cases"])
def test_scores_of_deal_on_ksl(shared, case):
    data = cgapp.load(shared / "data/real/ksl.txt", discrete=KSL["discrete"], continuous=["FEV", "Kol", "BMI"])
    families = re.findall(r"\[(\w+)\|([\w:]+)\]", case["model"])
    arrows = [(parent, child) for child, parents in families for parent in parents.split(":")]
    prior = cgapp.Prior(iss=case["iss"], scale=case["scale"])
    assert cgapp.score(data, arrows, prior) == pytest.approx(case["log_score"], abs=1e-6)
