"""Fitted additive regressions and logits, against least squares, maximum likelihood and simulation."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

import cgapp
from cgapp.model import adjusted_data, calibration, describe_form, inference, patterns, residuals
from tests import brute

ARROWS = [
    *[("sex", "bp"), ("site", "bp"), ("age", "bp"), ("age", "smokes"), ("smokes", "bp")],
    *[("age", "died"), ("bp", "died"), ("sex", "died"), ("bp", "ward"), ("died", "cost"), ("bp", "cost")],
]


def cohort(rows, seed=0):
    rng = np.random.default_rng(seed)
    sex, site, age = rng.integers(2, size=rows), rng.integers(3, size=rows), rng.normal(50, 10, rows)
    smokes = rng.random(rows) < special.expit((50 - age) / 10)
    bp = 100 + 5 * sex - 4 * site + 0.5 * age + 6 * smokes + rng.normal(0, 8, rows)
    died = rng.random(rows) < special.expit(-1.5 + (age - 50) / 10 + (bp - 125) / 12 + 0.7 * sex)
    ward = (np.outer([0, 0.1, -0.08], bp - 125) + rng.gumbel(size=(3, rows))).argmax(axis=0)
    cost = np.where(died, 0.4, -0.2) * (bp - 125) + rng.normal(0, 1 + 2 * died)
    codes = {"sex": sex, "site": site, "smokes": smokes * 1, "died": died * 1, "ward": ward}
    table = pd.DataFrame({"age": age, "bp": bp, "cost": cost} | {k: np.array(list("abc"))[v] for k, v in codes.items()})
    return cgapp.load(table, continuous=["age", "bp", "cost"])


@pytest.fixture(scope="module")
def model():
    return cgapp.fit(cohort(4000), ARROWS)


@pytest.fixture(scope="module")
def weak():
    return cgapp.fit(cohort(800), ARROWS, cgapp.Prior(iss=1e-4, regression="additive"))


def design(data, parents):
    return pd.get_dummies(data.frame[parents], drop_first=True, dtype=float).assign(one=1.0)


def test_each_variable_says_which_form_it_took(model):
    forms = {name: describe_form(model, name) for name in ("age", "sex", "bp", "died", "cost")}
    assert [each.form for each in forms.values()] == ["regression", "table", "additive", "logit", "separate"]
    assert (
        "the same slope in every group of sex, site and smokes" in forms["bp"].verdict
        and forms["bp"].probability > 0.99
    )
    assert "the slope of bp differs by died and the spread differs by died" in forms["cost"].verdict


def test_an_additive_regression_under_a_weak_prior_is_least_squares(weak):
    x, y = design(weak.data, ["age", "sex", "site", "smokes"]), weak.data.frame.bp
    beta, squares = np.linalg.lstsq(x, y)[:2]
    errors = np.sqrt(squares / (len(y) - x.shape[1]) * np.linalg.inv(x.T @ x).diagonal())
    terms = [
        "slope of age",
        *(f"shift for {name}" for name in ("sex = b", "site = b", "site = c", "smokes = b")),
        "intercept",
    ]
    table = weak.summary("bp").set_index("term").loc[terms]
    assert table.estimate.to_numpy() == pytest.approx(beta, rel=1e-4)
    assert (table.upper - table.estimate).to_numpy() == pytest.approx(1.645 * errors, rel=0.02)
    effect = cgapp.describe_arrow(weak, "site", "bp")
    assert (effect.size, effect.upper) == pytest.approx(tuple(table.iloc[3][["estimate", "upper"]]))
    assert cgapp.describe_arrow(weak, "age", "bp").size == pytest.approx(beta[0], rel=1e-4)
    assert residuals(weak, "bp").fitted.to_numpy() == pytest.approx((x @ beta).to_numpy(), abs=1e-3)
    assert weak.parameters()["bp"].intercepts[-1] == pytest.approx(beta[[1, 3, 4, 5]].sum(), rel=1e-4)
    points = adjusted_data(weak, "age", "bp")
    assert np.polyfit(points.x, points.y, 1)[0] == pytest.approx(beta[0], rel=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_an_additive_posterior_is_the_literal_one_and_predicts_its_own_score(seed):
    rng = np.random.default_rng(seed)
    data, parents = brute.as_it_is(brute.random_table(rng, 2, 2, 25)), ["d0", "d1", "c1"]
    prior, arrows = cgapp.prior.freeze(data, brute.random_prior(rng, data, "additive")), [(p, "c0") for p in parents]
    fitted = residuals(cgapp.fit(data, arrows, prior), "c0").fitted
    assert fitted.to_numpy() == pytest.approx(brute.literal_additive(data, "c0", parents, prior)[1])
    earlier = data.take(np.arange(24))
    ahead = cgapp.fit(earlier, arrows, prior).log_density(data.frame[24:])[0]
    assert ahead == pytest.approx(cgapp.score(data, arrows, prior) - cgapp.score(earlier, arrows, prior))


def test_a_logit_under_a_weak_prior_is_maximum_likelihood(weak):
    x, y = design(weak.data, ["age", "bp", "sex"]).to_numpy(), (weak.data.frame.died == "b").to_numpy()
    beta = optimize.root(lambda b: x.T @ (y - special.expit(x @ b)), np.zeros(4)).x
    p = special.expit(x @ beta)
    errors = np.sqrt(np.linalg.inv(x.T * (p * (1 - p)) @ x).diagonal())
    table = (
        weak.summary("died").set_index("term").loc[["slope of age", "slope of bp", "shift for sex = b", "intercept"]]
    )
    assert table.estimate.to_numpy() == pytest.approx(beta, rel=1e-4)
    assert table.odds_upper.to_numpy()[:3] == pytest.approx(np.exp(beta + 1.6449 * errors)[:3], rel=1e-3)
    assert weak.predict(weak.data.frame[["age", "bp", "sex"]], "died")["b"].to_numpy() == pytest.approx(p, abs=1e-4)

    def change(b):
        return (special.expit(x @ b + b[2] * (1 - x[:, 2])) - special.expit(x @ b - b[2] * x[:, 2])).mean()

    draws = np.random.default_rng(0).multivariate_normal(beta, np.linalg.inv(x.T * (p * (1 - p)) @ x), 2000)
    effect, ends = cgapp.describe_arrow(weak, "sex", "died"), np.quantile(list(map(change, draws)), [0.05, 0.95])
    assert (effect.size, effect.lower, effect.upper) == pytest.approx((change(beta), *ends), abs=0.004)
    slope = cgapp.describe_arrow(weak, "age", "died")
    assert slope.size == pytest.approx(beta[0] * (p * (1 - p)).mean(), rel=0.02) and "odds ratio" in slope.text
    assert slope.particulars.odds_ratio[0] == pytest.approx(np.exp(beta[0] * slope.particulars.step), rel=1e-3)


def test_a_logits_checks_follow_the_rows(model):
    bands = calibration(model, "ward").query("rows > 200")
    assert (bands.predicted - bands.observed).abs().max() < 0.06
    for parent in ("age", "sex"):
        risks = adjusted_data(model, parent, "died").query("y == 'b'")
        assert risks.line.is_monotonic_increasing and (risks.share - risks.line).abs().max() < 0.05
    curves = model.families["died"].curves(model.own_units, 0, 0)
    assert np.trapezoid(curves.posterior, curves.value) == pytest.approx(1, abs=0.01)


@pytest.fixture(scope="module")
def simulated(model):
    return model.sample(400_000)


@pytest.mark.parametrize("method", ["listing", "elimination", "sampling"])
@pytest.mark.parametrize(
    "seen", [{}, {"died": "b"}, {"died": "b", "ward": "c", "smokes": "a"}, {"cost": 3, "sex": "a"}]
)
def test_what_if_agrees_with_simulation_within_its_reported_error(model, simulated, seen, method, monkeypatch):
    if method != "listing":
        monkeypatch.setattr(inference, "FEW_CASES", 0)
        monkeypatch.setattr(inference, "WORTH_PLANNING", 0)
    if method == "sampling":
        monkeypatch.setattr(patterns, "MOST_WORK", 0)
    rows = simulated
    for name, value in seen.items():
        rows = rows[rows[name] == value if isinstance(value, str) else (rows[name] - value).abs() < 0.2]
    for name, answer in model.what_if(observe=seen).items():
        if name in model.data.levels:
            distance, sd = (answer.probabilities - rows[name].value_counts(normalize=True)).abs().max(), 0.5
        else:
            distance, sd = abs(answer.mean - rows[name].mean()), rows[name].std()
            assert answer.sd == pytest.approx(sd, rel=0.1 if method == "sampling" else 0.04)
            assert method == "sampling" or rows[name].between(answer.lower, answer.upper).mean() == pytest.approx(
                0.9, abs=0.02
            )
        assert distance < 4 * np.hypot(answer.error, sd / np.sqrt(len(rows))) and answer.error < 0.1 * sd


def test_an_answer_is_exact_unless_a_logits_parent_is_missing(model):
    assert model.what_if(intervene={"age": 70, "bp": 140}).exact
    answers = model.what_if(intervene={"smokes": "b"})
    assert answers["bp"].exact and not answers["died"].exact
    rows = model.data.frame[:3].assign(age=np.nan)
    ages = np.linspace(0, 100, 201)
    densities = [model.log_density(rows.assign(age=age)) for age in ages]
    assert model.log_density(rows) == pytest.approx(special.logsumexp(densities, axis=0) + np.log(0.5), abs=0.02)
    assert model.predict(rows, "age")["mean"].to_numpy() == pytest.approx(ages @ special.softmax(densities, 0), abs=0.1)


def test_many_discrete_parents_predict_groups_that_no_row_has():
    rng = np.random.default_rng(0)
    factors = pd.DataFrame(rng.integers(4, size=(900, 12))).add_prefix("f")
    table = factors.assign(y=factors.sum(axis=1) + rng.normal(size=900))
    data = cgapp.load(table[:600], discrete=list(factors))
    best = cgapp.learn(data, top=1, method="greedy", restarts=0).networks[0].arrows
    assert set(best) == {(name, "y") for name in factors}
    found = cgapp.fit(data, best).predict(table[600:], "y")
    assert stats.tstd(found["mean"] - table.y[600:]) < 1.15
    assert table.y[600:].between(found.lower, found.upper).mean() == pytest.approx(0.9, abs=0.05)


def test_an_intervention_names_the_directions_that_only_the_types_gave(model):
    data = model.data
    backwards = cgapp.fit(data, [("died", "age"), ("age", "bp"), ("site", "cost")])
    for name in ("died", "age"):
        answers = backwards.what_if(intervene={name: data.frame[name][0]})
        assert answers.assumed == (("died", "age"),) and "If age comes before died" in answers.verdict
    assert not backwards.what_if(observe={"died": "b"}).assumed
    for rules in ({"tiers": [["died"], ["age"]]}, {"required": [("died", "age")]}, {"any_direction": True}):
        assert not backwards.what_if(intervene={"died": "b"}, rules=cgapp.Constraints(**rules)).assumed
