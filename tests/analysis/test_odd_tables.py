"""Whatever the table, prior and rules, each analysis gives a result that can be drawn."""

import numpy as np
import pandas as pd
import pytest

import cgapp
from cgapp.analysis import prior_networks, skewed_arrows
from cgapp.drawing import sweep_charts
from cgapp.formats import chart_svg


def random_problem(seed):
    random = np.random.default_rng(seed)
    rows = int(random.choice([3, 8, 60]))
    factors = {f"d{i}": [0, 1, *random.choice(3, rows - 2, p=[0.8, 0.1, 0.1])] for i in range(seed % 4)}
    measures = {f"c{i}": random.normal(size=rows) for i in range(random.integers(0 if factors else 1, 3))}
    if measures and seed % 3 == 0:
        measures["twice"] = 2 * measures["c0"]
    data = cgapp.load(pd.DataFrame(factors | measures), discrete=list(factors), continuous=list(measures))
    names = random.permutation(data.variables).tolist()
    rules = cgapp.Constraints(tiers=[names[:1], names[1:2]], max_parents=[None, 0, 1][random.integers(3)])
    prior = cgapp.Prior(
        iss=float(random.choice([100, 1000])),
        scale=str(random.choice(["proportional", "bottcher"])),
        network=[tuple(data.variables[:2])] if len(names) > 1 and seed % 2 and not factors else [],
    )
    return data, prior, rules


@pytest.mark.parametrize("seed", range(16))
def test_every_analysis_answers(seed):
    data, prior, rules = random_problem(seed)
    sweep = cgapp.sensitivity(data, prior, rules, iss=[1, 100, 1e6][: 3 - seed % 2], probabilities=seed % 5 > 0)
    assert np.isfinite(sweep.summary.log_score).all() and sweep.verdict
    assert sweep.links.probability.dropna().between(0, 1).all()
    assert sweep.odds.log_odds.max() == pytest.approx(0, abs=1e-6)
    hidden = {frozenset(pair) for pair in rules.unexaminable(data, prior)}
    for row in sweep.verdicts.itertuples():
        assert (row.verdict == "cannot be examined") == ({row.parent, row.child} in hidden)

    found = cgapp.optimal_iss(data, prior, rules)
    assert found.iss is None or found.curve.iss.min() < found.iss < found.curve.iss.max()
    assert all(rules.allowed(data, prior).loc[arrow] for arrow in found.network)
    assert cgapp.compare_priors(data, prior_networks(data, prior, rules), rules, iss=[100]).verdict
    assert cgapp.bootstrap(data, prior, rules, resamples=3).table.to_numpy().max() <= 1
    assert len(skewed_arrows(data, found.network, prior)) <= len(found.network)
    if len(data.variables) > 1:
        reasons = cgapp.explain_arrow(data, found.network, data.variables[-1], data.variables[0], prior, rules)
        assert np.isfinite(reasons.curve.log_factor).all()
    if seed < 6:
        for chart in ("link_heatmap", "odds_chart", "arrows_chart", "evidence_chart"):
            assert "Imaginary sample size" in chart_svg(getattr(sweep_charts, chart)(sweep))
