import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import cgapp

UNIFORM = cgapp.Prior(arrow_odds=1)


def test_balance_scale_gives_stecks_numbers():
    # The table is a full factorial design, with the side that the scale tips to.
    frame = pd.DataFrame(itertools.product(range(1, 6), repeat=4), columns=list("abcd"))
    frame["tips"] = np.sign(frame.a * frame.b - frame.c * frame.d)
    found = cgapp.optimal_iss(cgapp.load(frame, discrete=frame.columns), UNIFORM)
    assert found.iss == pytest.approx(48, abs=1)
    assert found.approximation == pytest.approx(43.6, abs=0.05)


@pytest.mark.parametrize(("name", "exact", "approximate"), [("balance-scale", 48, 43.6), ("tic-tac-toe", 51, 52.4)])
def test_the_public_files_give_stecks_numbers(shared, name, exact, approximate):
    found = cgapp.optimal_iss(cgapp.load(shared / f"data/real/{name}.csv"), UNIFORM)
    assert found.iss == pytest.approx(exact, abs=1)
    assert found.approximation == pytest.approx(approximate, abs=0.05)


def test_no_size_and_network_on_a_grid_does_better(rats, mixed, paper):
    for data, prior, rules in [(rats, *paper), (rats, cgapp.Prior(), None), (mixed, cgapp.Prior(), None)]:
        found = cgapp.optimal_iss(data, prior, rules)
        sizes = [found.iss, *np.geomspace(6.1 if rules else 0.1, 3000, 20)]
        best = [cgapp.learn(data, replace(prior, iss=size), rules, top=1).networks[0] for size in sizes]
        assert best[0].arrows == found.network
        assert np.argmax([network.log_score + network.log_prior for network in best]) == 0
        assert found.curve.iss[found.curve.log_score.idxmax()] == found.iss


def test_evidence_that_rises_for_ever_has_no_optimum(rats, paper, counted_table):
    prior, rules = paper
    fitted = cgapp.optimal_iss(rats, prior.with_network([("drug", "w1"), ("w1", "w2")]), rules)
    even = cgapp.optimal_iss(counted_table([[25, 25], [25, 25]]))
    for found in (fitted, even):
        assert found.iss is None and found.approximation is None
        assert "no finite maximum" in found.verdict


def test_evidence_that_ignores_the_size_has_no_optimum(rats):
    found = cgapp.optimal_iss(cgapp.load(rats.frame, ignore=["sex", "drug"]), cgapp.Prior(nu=2, rho=3))
    assert found.iss is None
    assert "does not depend" in found.verdict


def test_the_approximation_is_only_given_for_a_uniform_prior(mixed):
    found = cgapp.optimal_iss(mixed)
    assert 0.5 < found.approximation / found.discrete_iss < 2
    assert cgapp.optimal_iss(mixed, cgapp.Prior(observed_frequencies=True)).approximation is None
