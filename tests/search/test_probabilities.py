import numpy as np
import pytest

import cgapp
from cgapp.data.examples import simulate
from tests.brute import as_it_is, random_prior, random_rules, random_table


@pytest.mark.parametrize("seed", range(6))
def test_mcmc_is_close_to_exact_under_random_priors_and_rules(seed):
    rng = np.random.default_rng(seed)
    data = as_it_is(random_table(rng, *[(2, 4), (0, 6), (5, 1)][seed % 3], rows=[25, 300][seed % 2]))
    prior, rules = random_prior(rng, data), random_rules(rng, data) if seed > 2 else None
    exact, sampled = (cgapp.arrow_probabilities(data, prior, rules, method=m, effort=0.2) for m in ("exact", "mcmc"))
    assert not sampled.exact
    assert sampled.converged
    assert sampled.log_evidence is None
    assert np.abs(sampled.table - exact.table).max(axis=None) < 0.05
    assert (sampled.table.to_numpy()[exact.table.to_numpy() == 0] == 0).all()


@pytest.mark.parametrize(("rows", "seed"), [(200, 0), (3000, 1)])
def test_estimates_are_close_to_exact_on_eighteen_variables(rows, seed):
    data = as_it_is(simulate(7, 11, rows, seed)[0])
    exact = cgapp.arrow_probabilities(data, method="exact")
    for options in ({"method": "mcmc", "effort": 0.4}, {"effort": 0.02}):
        estimate = cgapp.arrow_probabilities(data, **options)
        assert not estimate.exact
        assert np.abs(estimate.table - exact.table).max(axis=None) < 0.05


def test_a_certain_but_reversible_arrow_is_a_certain_link():
    table = random_table(np.random.default_rng(0), 0, 3, rows=200)
    table["c1"] = table["c0"] + np.random.default_rng(1).normal(size=200) * table["c0"].std()
    found = cgapp.arrow_probabilities(as_it_is(table[["c1", "c0"]]))
    assert found.table.loc["c0", "c1"] == pytest.approx(0.5)
    assert found.consensus(0.99).to_numpy().tolist() == [["c0", "c1", pytest.approx(1), pytest.approx(0.5)]]


def test_chains_that_have_had_no_time_say_so():
    data = as_it_is(simulate(0, 40, 60, 0)[0])
    found = cgapp.arrow_probabilities(data, cgapp.Prior(arrow_odds=1), effort=0.001)
    assert not found.converged
    assert "not converged" in found.verdict
    with pytest.raises(cgapp.InputError, match="would not fit"):
        cgapp.arrow_probabilities(data, method="exact")
