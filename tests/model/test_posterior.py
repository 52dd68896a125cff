import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cgapp import InputError, Prior, fit, load, score
from cgapp.local import configured
from tests.model.networks import random_arrows, random_model, simulated

PAPER = Prior(iss=12, scale="bottcher", arrow_odds=1)


def test_a_regression_follows_section_4_4(rats):
    """From the local master that §9.3 works out, by the paper's formulas in τ, with nothing of ours."""
    frame = rats.frame
    males, mean, scatter = frame[frame.sex == "M"], frame[["w1", "w2"]].mean(), 3 * frame[["w1", "w2"]].var(ddof=0)
    tau = np.linalg.inv(
        [[1 / 6 + mean.w1**2 / scatter.w1, -mean.w1 / scatter.w1], [-mean.w1 / scatter.w1, 1 / scatter.w1]]
    )
    mu, z, y = np.array([mean.w2, 0]), np.column_stack([np.ones(12), males.w1]), males.w2.to_numpy()
    new_tau = tau + z.T @ z
    new_mu = np.linalg.solve(new_tau, tau @ mu + z.T @ y)
    rho, phi = 6 + 1 + 12, scatter.w2 + (y - z @ new_mu) @ y + (mu - new_mu) @ tau @ mu
    model = fit(rats, [("sex", "w2"), ("w1", "w2")], PAPER)
    table = model.summary("w2").loc["M"].set_index("term")
    for at, term in enumerate(["intercept", "slope of w1"]):
        interval = stats.t.interval(0.9, rho, new_mu[at], np.sqrt(phi / rho * np.linalg.inv(new_tau)[at, at]))
        assert table.loc[term, ["estimate", "lower", "upper"]].tolist() == pytest.approx([new_mu[at], *interval])
    spread = np.sqrt([phi / 18, *stats.invgamma.interval(0.9, rho / 2, scale=phi / 2)])
    assert table.loc["sd", ["estimate", "lower", "upper"]].tolist() == pytest.approx(spread)
    new = np.array([1, 20.0])
    interval = stats.t.interval(0.8, rho, new @ new_mu, np.sqrt(phi / rho * (1 + new @ np.linalg.solve(new_tau, new))))
    found = model.predict(pd.DataFrame({"sex": ["M"], "w1": [20]}), "w2", level=0.8).iloc[0]
    assert found.tolist() == pytest.approx([new @ new_mu, spread[0], *interval])


def test_a_table_follows_section_4_3():
    frame = pd.DataFrame({"a": list("xxxxyyz"), "b": list("uuuvuvv")})
    data = load(frame, discrete=["a", "b"]).take(range(6))
    table = fit(data, [("a", "b")], Prior(iss=6)).summary("b")
    assert table.loc["x"].iloc[0].tolist() == pytest.approx(
        ["u", 4 / 6, *stats.beta.interval(0.9, 4, 2), 0.5, 0.05, 0.95, 4, False]
    )
    assert table["prior_only"].tolist() == [False] * 4 + [True] * 2


@pytest.mark.parametrize("listed", [2**14, 1])
@pytest.mark.parametrize("seed", range(3))
def test_one_row_ahead_densities_sum_to_the_score_and_updates_equal_one_fit(seed, listed, monkeypatch):
    monkeypatch.setattr(configured, "MOST_LISTED", listed)
    random = np.random.default_rng(seed)
    data, _ = simulated(3, 3, 20, seed, transform={"c1": "normalise"})
    assert not data.encoding.transforms["c1"].is_identity
    arrows = random_arrows(data, random)
    prior = Prior(iss=5, network=random_arrows(data, random, 0.3), nu=3 if seed else None, regression="separate")
    batch = fit(data, arrows, prior)
    first = data.take([0])
    model, total = fit(first, arrows, batch.prior), score(first, arrows, batch.prior)
    for row in range(1, data.rows):
        total += model.log_density(data.frame.iloc[[row]])[0]
        model = model.update(data.frame.iloc[[row]])
    assert total == pytest.approx(score(data, arrows, batch.prior), abs=1e-6)
    assert model.rows == data.rows
    for name in data.variables:
        pd.testing.assert_frame_equal(model.summary(name), batch.summary(name), rtol=1e-6, atol=1e-9)


def test_the_frozen_prior_carries_over_to_another_table(rats):
    arrows, kinds = [("drug", "w1"), ("w1", "w2")], {"discrete": ["sex", "drug"], "continuous": ["w1", "w2"]}
    early = fit(load(rats.frame.iloc[::2], **kinds), arrows, Prior(iss=12, network=arrows))
    before = early.summary("w1")
    updated, at_once = early.update(rats.frame.iloc[1::2]), fit(rats, arrows, early.prior)
    assert updated.prior == early.prior == at_once.prior
    np.testing.assert_allclose(updated.log_density(rats.frame), at_once.log_density(rats.frame))
    refitted = fit(rats, arrows, Prior(iss=12, network=arrows))
    assert not np.allclose(updated.log_density(rats.frame), refitted.log_density(rats.frame))
    pd.testing.assert_frame_equal(early.summary("w1"), before)


def test_credible_intervals_cover_the_truth():
    random, groups = np.random.default_rng(0), 250
    group = np.repeat(np.arange(groups), 30)
    intercept, slope, sd = random.normal(size=groups), random.normal(size=groups), random.uniform(0.5, 2, groups)
    chance, x = random.uniform(0.2, 0.8, groups), random.normal(size=len(group))
    y = intercept[group] + slope[group] * x + sd[group] * random.normal(size=len(group))
    frame = pd.DataFrame({"g": [f"g{g:03}" for g in group], "x": x, "y": y})
    frame["b"] = np.where(random.random(len(group)) < chance[group], "yes", "no")
    model = fit(load(frame, discrete=["g", "b"], continuous=["x", "y"]), [("g", "y"), ("x", "y"), ("g", "b")])
    for name, term, truth in [
        ("y", "intercept", intercept),
        ("y", "slope of x", slope),
        ("y", "sd", sd),
        ("b", "yes", chance),
    ]:
        table = model.summary(name).query("term == @term")
        assert 0.83 < ((table.lower <= truth) & (truth <= table.upper)).mean() < 0.95, term


@pytest.mark.parametrize("name", ["d1", "c1", "c2"])
def test_curves_hold_the_credible_interval(name):
    data, _ = simulated(2, 2, 200, 0, transform={"c2": "normalise"})
    model = fit(data, [("d2", "d1"), ("d1", "c1"), ("c1", "c2")])
    family, table = model.families[name], model.summary(name)
    for term in range(len(family.terms)):
        curve = family.curves(model.own_units, 0, term, points=2000)
        inside = curve.value.between(table.lower.iloc[term], table.upper.iloc[term])
        assert (curve.posterior * np.gradient(curve.value))[inside].sum() == pytest.approx(0.9, abs=0.005)


def test_units_and_origin_change_nothing_but_the_units(rats):
    arrows, moved = [("drug", "w1"), ("w1", "w2")], rats.frame.assign(w1=rats.frame.w1 * 1e6, w2=rats.frame.w2 + 1e9)
    one, other = fit(rats, arrows), fit(load(moved, discrete=["sex", "drug"], continuous=["w1", "w2"]), arrows)
    np.testing.assert_allclose(other.predict(moved, "w1") / 1e6, one.predict(rats.frame, "w1"), rtol=1e-5)
    np.testing.assert_allclose(other.log_density(moved) + np.log(1e6), one.log_density(rats.frame), rtol=1e-5)


@pytest.mark.parametrize("network", [(), [("a", "c"), ("b", "c"), ("c", "d")]])
@pytest.mark.parametrize("rows", [3, 5000])
def test_collinear_columns_stay_finite(rows, network):
    a, b = np.random.default_rng(0).normal(size=(2, rows))
    frame = pd.DataFrame({"a": a, "b": b, "c": a + b, "d": 2 * (a + b), "e": a - b})
    arrows = [
        ("a", "c"),
        ("b", "c"),
        ("a", "d"),
        ("b", "d"),
        ("c", "d"),
        ("a", "e"),
        ("c", "e"),
        ("d", "e"),
        ("b", "e"),
    ]
    model = fit(load(frame, continuous=list(frame)), arrows, Prior(iss=1e-4, network=network))
    np.testing.assert_allclose(model.predict(frame.drop(columns="b"), "a")["mean"], a, atol=0.01)
    assert np.isfinite(model.log_density(frame)).all() and np.isfinite(model.sample(10)).all(axis=None)
    assert np.isfinite(model.summary("e").drop(columns=["term", "prior_only"])).all(axis=None)
    assert np.isfinite(model.what_if({"e": 1, "c": 2, "d": -7}).table()[["mean", "sd", "lower"]]).all(axis=None)


def test_billions_of_configurations_cost_no_more_than_the_rows():
    data, _ = simulated(25, 1, 300, 0)
    arrows = [(name, "c1") for name in data.discrete]
    model = fit(data, arrows, Prior(regression="separate"))
    assert model.families["c1"].size > 1e9
    new = model.sample(20)
    assert model.forecast(new, "c1").prior_only.all() and not model.forecast(data.frame, "c1").prior_only.any()
    assert np.isfinite(model.log_density(new)).all()
    assert model.what_if(targets=["c1"])["c1"].mean == pytest.approx(data.frame.c1.mean(), abs=data.frame.c1.std() / 20)
    with pytest.raises(InputError, match="too many to write out"):
        model.parameters()


def test_a_model_survives_pickling():
    model = random_model(0)
    expected = model.log_density(model.data.frame)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).log_density(model.data.frame), expected)


def test_bad_input_is_refused(rats):
    with pytest.raises(InputError, match="w1"):
        fit(rats, [], Prior(network=[("w1", "drug")]))
    with pytest.raises(InputError, match="bottcher"):
        fit(rats, [], Prior(iss=2, scale="bottcher"))
    with pytest.raises(InputError, match="w2"):
        fit(rats, []).update(rats.frame.drop(columns="w2"))
    with pytest.raises(InputError, match="D4"):
        fit(rats, []).update(rats.frame.assign(drug="D4"))
    with pytest.raises(InputError, match="DataFrame"):
        fit(rats, []).update(rats)
    with pytest.raises(InputError, match=r"w1.*too large"):
        fit(rats, []).update(rats.frame.assign(w1=1e200))
