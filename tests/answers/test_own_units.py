"""Under the defaults, answers for skewed, bounded and counted columns are right in the columns' own units."""

import numpy as np
import pandas as pd
import pytest

import cgapp
from cgapp.local.ways_back import QuantileMap, Support
from cgapp.prior import Regression
from tests.answers import trials


@pytest.fixture(scope="module")
def model():
    return trials.best_model(cgapp.load(trials.skewed(1500, 0)))


def test_a_simulated_table_has_the_columns_own_distributions(model):
    found = trials.simulated_against_real(model)
    assert found["mean"].abs().max() < 0.03 and found.sd.between(0.92, 1.08).all() and found.possible.all()
    real, drawn = model.data.frame, model.sample(20_000)
    assert (drawn.earnings == 0).mean() == pytest.approx((real.earnings == 0).mean(), abs=0.01)
    assert drawn.share.max() <= 100 and drawn.price.max() <= real.price.max()


def test_what_if_agrees_with_the_rows_and_with_simulation(model):
    real, drawn = (table.groupby("group") for table in (model.data.frame, model.sample(200_000)))
    for group in "abc":
        answers = model.what_if({"group": group})
        for name in ("earnings", "visits"):
            answer, simulated = answers[name], drawn.get_group(group)[name]
            assert abs(answer.mean - real.get_group(group)[name].mean()) < 0.1 * answer.sd
            assert [answer.mean, answer.sd] == pytest.approx([simulated.mean(), simulated.std()], rel=0.02)
            assert [answer.lower, answer.upper] == pytest.approx(simulated.quantile([0.05, 0.95]), rel=0.08)
            points = simulated.quantile([0.1, 0.5, 0.9]).to_numpy()
            assert answer.cdf(points) == pytest.approx([(simulated <= x).mean() for x in points], abs=0.01)


@pytest.mark.parametrize("gaps", [0, 0.4])
def test_predictions_cover_and_are_unbiased_and_possible(model, gaps):
    truth = trials.skewed(4000, 1)
    new = truth.mask(np.random.default_rng(0).random(truth.shape) < gaps)
    for name in ("earnings", "visits", "share", "price"):
        found = model.predict(new, name)
        assert 0.87 < truth[name].between(found.lower, found.upper).mean() < 0.97, name
        assert abs(found["mean"].mean() - truth[name].mean()) < 0.06 * truth[name].std(), name
        assert found.min(axis=None) >= 0
        pd.testing.assert_frame_equal(model.predict(new.iloc[:7], name), found.iloc[:7])
    assert (model.predict(new, "visits")[["lower", "upper"]] % 1 == 0).all(axis=None)


def test_a_close_relation_is_not_bent_by_the_shape_of_its_columns():
    random = np.random.default_rng(0)
    length = random.uniform(0, 100, 2000)
    table = pd.DataFrame({"length": length, "copy": np.abs(length + 0.2 * random.normal(size=2000))})
    model = trials.best_model(cgapp.load(table))
    lengths = [3.0, 20, 50, 80, 95]
    assert model.predict(pd.DataFrame({"length": lengths}), "copy")["mean"].tolist() == pytest.approx(lengths, abs=0.05)


def test_what_has_no_bearing_on_a_column_leaves_its_answer_alone():
    model = cgapp.fit(cgapp.load(trials.skewed(300, 0)), [("earnings", "price"), ("group", "earnings")])
    usual = model.what_if()["earnings"].mean
    assert model.what_if({"skill": 2}, {"price": 1e5})["earnings"].mean == usual
    assert model.what_if({"price": 1e6})["earnings"].mean != usual


def test_spreads_are_in_the_columns_own_units():
    data = cgapp.load(trials.skewed(3000, 0))
    summary = cgapp.fit(data, [("group", "earnings")], cgapp.Prior(regression="separate")).summary("earnings")
    spreads = summary.query("term == 'sd'")
    assert spreads.estimate.tolist() == pytest.approx(data.frame.groupby("group").earnings.std().tolist(), rel=0.2)
    assert (spreads.lower < spreads.estimate).all() and (spreads.estimate < spreads.upper).all()
    assert summary.query("term == 'typical value'").prior_lower.min() >= 0


def test_a_column_named_continuous_stays_a_plain_gaussian():
    table = trials.skewed(300, 0)
    drawn = cgapp.fit(cgapp.load(table, continuous=["visits"]), []).sample(5000).visits
    assert drawn.min() < 0 and (drawn % 1 != 0).all()


def test_more_rows_and_a_strong_prior_move_the_answers():
    first, more = trials.skewed(300, 0), trials.skewed(300, 1).eval("earnings = 3 * earnings")
    model = cgapp.fit(cgapp.load(first), [("skill", "earnings")])
    updated, both = model.update(more), pd.concat([first, more], ignore_index=True)
    assert updated.what_if()["earnings"].mean == pytest.approx(both.earnings.mean(), rel=0.03)
    at_once = cgapp.fit(cgapp.load(both), model.arrows, model.prior)
    pd.testing.assert_frame_equal(updated.predict(more, "earnings"), at_once.predict(more, "earnings"))
    believed = cgapp.Prior(iss=1e5, parameters={"share": Regression((), (), [90], [[]], [25])})
    assert cgapp.fit(model.data, [], believed).what_if()["share"].mean > 80


@pytest.mark.parametrize("seed", range(5))
def test_the_moments_of_a_broken_line_equal_numerical_integration(seed):
    random = np.random.default_rng(seed)
    knots, values = np.sort(random.normal(size=30)), np.sort(random.poisson(random.exponential(5, 30))).astype(float)
    knots[10] = knots[11]
    line = QuantileMap(knots, values, Support())
    means, sds = random.normal(0, 2, 20), 10 ** random.uniform(-3, 1, 20)
    z = np.linspace(-8, 8, 200_001)
    weights, points = np.exp(-z * z / 2), line(means[:, None] + sds[:, None] * z)
    mean = np.average(points, axis=1, weights=weights)
    variance = np.average((points - mean[:, None]) ** 2, axis=1, weights=weights)
    assert np.array(line.moments(means, sds)) == pytest.approx(np.array([mean, variance]), rel=1e-3, abs=1e-4)


def test_first_class_fares(shared):
    model = trials.best_model(cgapp.load(shared / "data/real/titanic_seaborn.csv"))
    fare, drawn = model.what_if({"class": "First"})["fare"], model.sample(50_000)
    real = model.data.frame
    assert fare.mean == pytest.approx(real.fare[real["class"] == "First"].mean(), abs=5)
    assert drawn.fare.std() == pytest.approx(real.fare.std(), abs=3)
    assert drawn.fare.between(0, 512.33).all() and drawn.age.min() > 0


def test_a_skewed_column_with_many_gaps_keeps_its_tail():
    random = np.random.default_rng(3)
    size = random.gamma(1.2, 50, 400)
    table = pd.DataFrame(
        {"size": size, "price": size * random.lognormal(0, 0.3, 400), "other": random.normal(size=400)}
    )
    table["price"] = table.price.mask(random.random(400) < 0.6)
    drawn = trials.best_model(cgapp.load(table)).sample(20_000).price
    assert table.price.min() <= drawn.min() and drawn.max() <= table.price.max()
    assert drawn.std() == pytest.approx(table.price.std(), rel=0.2)
