"""Additive regressions and logits, against literal formulas and numerical integration."""

import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

import cgapp
from cgapp.graph.space import toggled
from cgapp.scoring import local_score
from cgapp.scoring.logits import FITTED_ADDITIONS
from cgapp.search import family_score
from tests import brute


@pytest.mark.parametrize("seed", range(12))
def test_the_additive_score_is_a_multivariate_t_and_either_is_the_mean_of_both_forms(seed):
    rng = np.random.default_rng(seed)
    data = brute.as_it_is(brute.random_table(rng, 3, 3, 30))
    prior = brute.random_prior(rng, data, "additive")
    prior = [prior, replace(prior, nu=0.01, rho=3), replace(prior, iss=1e4, scale="bottcher")][seed % 3]
    parents = ["d0", *(name for name in ("d1", "d2", "c1", "c2") if rng.random() < 0.6)]
    additive = family_score(data, "c0", parents, prior)
    assert additive == pytest.approx(brute.literal_additive(data, "c0", parents, prior)[0], abs=1e-6)
    separate, either = (family_score(data, "c0", parents, replace(prior, regression=r)) for r in ("separate", "either"))
    assert np.exp(either - additive) == pytest.approx((1 + np.exp(separate - additive)) / 2)


def test_the_default_form_follows_the_scale_until_one_is_chosen():
    assert [cgapp.Prior(scale=scale).regression for scale in cgapp.prior.SCALES] == ["either", "separate", "separate"]
    assert replace(cgapp.Prior(), scale="bottcher").regression == "separate"
    assert replace(cgapp.Prior(regression="either"), scale="bottcher").regression == "either"
    with pytest.raises(cgapp.InputError, match="Choose from: either"):
        cgapp.Prior(regression="linear")


def test_the_size_for_logits_moves_with_the_others():
    apart = cgapp.Prior(iss=16, nu=1, rho=1)
    assert [prior.slope_rows for prior in (cgapp.Prior(), cgapp.Prior(iss=3), apart, apart.at_size(4))] == [8, 3, 8, 2]
    assert apart.at_size(5).at_size(16) == apart and cgapp.Prior(iss=3).at_size(5) == cgapp.Prior(iss=5)


def integrated(outcome, columns, sds):
    """The log of the likelihood's integral, by importance sampling. Each level has its own coefficients, with
    independent normal priors of `sds`; the intercepts are flat, and relative to the first level's.
    """
    levels, rng = outcome.max() + 1, np.random.default_rng(0)

    def log_density(points):
        slopes = points[:, levels - 1 :].reshape(len(points), levels, len(columns))
        log_odds = np.pad(points[:, : levels - 1], ((0, 0), (1, 0)))[..., None] + slopes @ columns
        likelihood = special.log_softmax(log_odds, axis=1)[:, outcome, np.arange(len(outcome))].sum(axis=1)
        return likelihood + stats.norm.logpdf(slopes, scale=sds).sum(axis=(1, 2))

    mode = optimize.minimize(lambda x: -log_density(x[None])[0], np.zeros(levels - 1 + levels * len(columns)))
    proposal = stats.multivariate_t(mode.x, mode.hess_inv, df=12)
    points = proposal.rvs(12_000, rng).reshape(12_000, -1)
    return special.logsumexp(log_density(points) - proposal.logpdf(points)) - np.log(len(points))


@pytest.mark.parametrize(("levels", "parents", "rows"), [(2, "x", 100), (3, "x", 100), (2, "xy", 100), (2, "fx", 150)])
def test_laplace_is_within_a_tenth_of_numerical_integration(levels, parents, rows):
    rng = np.random.default_rng(rows + levels)
    x, y, f = rng.normal(size=rows), rng.exponential(size=rows), rng.integers(3, size=rows)
    outcome = (np.arange(levels)[:, None] * (x - 0.5 * f) + rng.gumbel(size=(levels, rows))).argmax(axis=0)
    table = pd.DataFrame({"x": 5 + 3 * x, "y": y, "f": f, "d": outcome})
    data, prior = cgapp.load(table, discrete=["f", "d"], continuous=["x", "y"]), cgapp.Prior(iss=4)
    # Between two levels of the child, a standardised slope has sd 1, and a difference between levels of f has sd 2.
    parts = {"x": [stats.zscore(x)], "y": [stats.zscore(y)], "f": [(f == level) * 2**0.5 for level in range(3)]}
    columns = np.array([column - column.mean() for name in parents for column in parts[name]])
    expected = integrated(outcome, columns, 0.5**0.5) - integrated(outcome, columns[:0], 1)
    found = family_score(data, "d", parents, prior) - family_score(data, "d", [], prior)
    assert found == pytest.approx(expected, abs=0.1)


def test_a_logit_depends_on_neither_units_nor_the_order_of_levels_and_weights_are_repeats():
    table = brute.random_table(np.random.default_rng(0), 2, 2, 80)
    other = table.assign(d0=-table.d0, d1=(table.d1 + 1) % table.d1.nunique(), c0=7 - 1000 * table.c0)
    data, prior, repeats = brute.as_it_is(table), cgapp.Prior(iss=5), np.arange(80) % 3 + 1

    def scores(data):
        families = [("d1", ["d0", "c0", "c1"]), ("c1", ["d0", "d1", "c0"])]
        return [family_score(data, *family, prior) for family in families]

    assert scores(brute.as_it_is(other)) == pytest.approx(scores(data), abs=1e-6)
    assert scores(data.weighted(repeats)) == pytest.approx(scores(data.take(np.arange(80).repeat(repeats))), abs=1e-6)


def test_separated_data_rare_levels_and_fifty_levels_stay_finite():
    x = np.random.default_rng(0).normal(size=400)
    kinds = {"separated": x > 0, "rare": np.arange(400) == x.argmax(), "many": x.argsort().argsort() // 8}
    data = cgapp.load(
        pd.DataFrame({"x": x, "far": np.append(x[1:], 1e6), **kinds}), discrete=kinds, continuous=["x", "far"]
    )
    for rows in (data, data.take(np.flatnonzero(x < 1))):  # the second has levels without rows
        for child in kinds:
            gain = family_score(rows, child, ["x", "far"]) - family_score(rows, child, [])
            assert np.isfinite(gain) and (gain > 50 or child == "rare")
            model = cgapp.fit(rows, [("x", child), ("far", child)])
            assert np.isfinite(model.summary(child)[["estimate", "lower", "upper"]]).all(axis=None)
            assert np.isfinite(model.log_density(data.frame)).all()


def test_a_logit_too_large_is_refused_by_name_and_left_out_of_a_search():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"a": np.arange(300) % 50, "b": rng.permutation(300) % 50, "x": rng.normal(size=300)})
    data, arrows = cgapp.load(table, discrete=["a", "b"]), [("b", "a"), ("x", "a")]
    with pytest.raises(cgapp.InputError, match="more than 750 coefficients"):
        cgapp.score(data, arrows)
    for method in ("exact", "greedy"):
        found = cgapp.learn(data, rules=cgapp.Constraints(any_direction=True), method=method, start=arrows)
        assert all(np.isfinite(each.log_mass) and not set(arrows) <= set(each.arrows) for each in found.networks)


@pytest.mark.parametrize("regression", ["either", "additive"])
def test_neighbours_are_the_families_own_scores_or_close_estimates(regression):
    rng = np.random.default_rng(1)
    data = brute.as_it_is(brute.random_table(rng, 5, 5, 400))
    score = local_score(data, brute.random_prior(rng, data, regression).at_size(4), ~np.eye(10, dtype=bool))
    for child, size in itertools.product(range(10), range(4)):
        parents = tuple(sorted(rng.choice(np.delete(np.arange(10), child), size, replace=False).tolist()))
        exact = np.array([score.family(child, toggled(parents, o) if o != child else parents) for o in range(10)])
        errors, gains = np.abs(score.neighbours(child, parents) - exact), exact - exact[child]
        assert errors[[child, *parents]].max() < 1e-7 and (child < 5 or errors.max() < 1e-7)
        assert (errors < 1 + 0.35 * np.abs(gains)).all()
        assert (errors[gains > 5] < 1e-7).sum() >= min((gains > 5).sum(), FITTED_ADDITIONS - 1)


def test_a_large_logits_drops_are_close_estimates():
    rng = np.random.default_rng(2)
    table = pd.DataFrame({"d1": rng.integers(8, size=1500), "c0": rng.normal(size=1500), "c1": rng.normal(size=1500)})
    table["d0"] = (np.outer(rng.normal(0, 0.3, 10), table.c0) + rng.gumbel(size=(10, 1500))).argmax(axis=0)
    score = local_score(brute.as_it_is(table), cgapp.Prior(iss=8), ~np.eye(4, dtype=bool))
    gains = score.neighbours(0, (1, 2, 3))[1:] - score.family(0, (1, 2, 3))
    exact = [score.family(0, toggled((1, 2, 3), parent)) - score.family(0, (1, 2, 3)) for parent in (1, 2, 3)]
    assert gains == pytest.approx(exact, rel=0.2) and gains[2] != pytest.approx(exact[2], abs=1e-6)


def test_leaving_out_the_splits_of_starved_regressions_changes_no_neighbour():
    rng = np.random.default_rng(3)
    table = pd.DataFrame(rng.integers(3, size=(400, 7))).add_prefix("d")
    table = table.assign(c0=table.iloc[:, :4].sum(axis=1) + table.d4 * table.d5 + rng.normal(size=400))
    score, parents = local_score(brute.as_it_is(table), cgapp.Prior(iss=2)), (0, 1, 2, 3)
    assert np.isinf(score.regressions["separate"].neighbours(7, parents, np.zeros(8))[4:7]).all()
    exact = [score.family(7, toggled(parents, other)) for other in range(7)]
    assert score.neighbours(7, parents)[:7] == pytest.approx(exact, abs=1e-9)


def test_too_many_main_effects_are_refused_with_a_way_out(monkeypatch):
    monkeypatch.setattr("cgapp.statistics.design.MOST_COLUMNS", 4)
    data = cgapp.load(cgapp.data.examples.rats())
    with pytest.raises(cgapp.InputError, match="take 5 columns"):
        cgapp.learn(data)
    assert cgapp.learn(data, cgapp.Prior(iss=4, regression="separate")).optimal
