import numpy as np
import pandas as pd
import pytest
from scipy import special

from cgapp import Cancelled, InputError, Prior, average, cross_validate, fit, learn, load
from cgapp.data import examples
from cgapp.model import calibration, residuals
from tests.model.networks import numbers, random_model, simulated

CHAIN = [("drug", "w1"), ("w1", "w2")]


@pytest.fixture(scope="module")
def skewed():
    random = np.random.default_rng(0)
    group, x = random.integers(2, size=3000), random.normal(size=3000)
    frame = pd.DataFrame({"g": np.array(["a", "b"])[group], "x": x})
    frame["y"] = np.exp(group + 0.5 * x + 0.6 * random.normal(size=3000))
    return fit(load(frame, continuous=["x"], transform={"y": "log"}), [("g", "y"), ("x", "y")])


@pytest.mark.parametrize("gaps", [0, 0.4])
def test_prediction_intervals_cover_nine_in_ten(gaps):
    hits = []
    for seed in range(8):
        data, arrows = simulated(3, 4, 450, seed)
        model, new = fit(data.take(range(150)), arrows), data.frame.iloc[150:]
        gappy = new.mask(np.random.default_rng(seed).random(new.shape) < gaps)
        for name in data.continuous:
            found = model.predict(gappy, name)
            hits.append(new[name].between(found.lower, found.upper).mean())
    assert 0.87 < np.mean(hits) < 0.93


def test_class_probabilities_are_ratios_of_densities():
    model = random_model(2)
    frame, levels = model.data.frame, model.data.levels["d1"]
    densities = np.column_stack([model.log_density(frame.assign(d1=level)) for level in levels])
    found = model.predict(frame, "d1")
    assert tuple(found.columns) == levels
    np.testing.assert_allclose(found, special.softmax(densities, axis=1), atol=1e-12)


def test_a_transformed_column_comes_back_in_its_own_units(skewed):
    found = skewed.predict(pd.DataFrame({"g": ["b"], "x": [1.0]}), "y").iloc[0]
    assert found["mean"] == pytest.approx(np.exp(1.5 + 0.6**2 / 2), rel=0.05)  # the median is 16% lower
    assert [found.lower, found.upper] == pytest.approx(np.exp(1.5 + 0.6 * np.array([-1.645, 1.645])), rel=0.06)
    y = np.geomspace(1e-2, 1e3, 20_000)
    density = np.exp(skewed.log_density(pd.DataFrame({"g": "b", "x": 1.0, "y": y})))
    density /= np.exp(skewed.log_density(pd.DataFrame({"g": ["b"], "x": [1.0]})))
    assert np.trapezoid(density, y) == pytest.approx(1, abs=1e-5)
    assert np.trapezoid(density * y, y) == pytest.approx(found["mean"], rel=2e-3)
    assert np.trapezoid(density * (y - found["mean"]) ** 2, y) == pytest.approx(found.sd**2, rel=2e-2)
    answer, rows = skewed.what_if()["y"], skewed.sample(400_000).y
    expected = [rows.mean(), rows.std(), *rows.quantile([0.05, 0.95])]
    assert [answer.mean, answer.sd, answer.lower, answer.upper] == pytest.approx(expected, rel=0.015)


def test_moments_of_a_heavy_tailed_column_equal_those_of_its_samples():
    data = load(pd.DataFrame({"y": np.random.default_rng(0).standard_t(4, 2000) + 5}), transform={"y": "normalise"})
    model = fit(data, [])
    answer, rows = model.what_if()["y"], model.sample(400_000).y
    assert [answer.mean, answer.sd] == pytest.approx([rows.mean(), rows.std()], rel=0.01)


def test_samples_follow_the_network_and_repeat():
    model = random_model(4, rows=500)
    rows = model.sample(100_000, seed=1)
    assert tuple(rows.columns) == model.data.variables
    level = model.data.levels["d1"][0]
    chosen = rows[rows.d1 == level]
    for name, answer in model.what_if({"d1": level}).items():
        if name in model.data.levels:
            np.testing.assert_allclose(
                chosen[name].value_counts(normalize=True, sort=False), numbers(answer), atol=0.02
            )
        else:
            np.testing.assert_allclose([chosen[name].mean(), chosen[name].std()], numbers(answer), atol=answer.sd / 25)
    pd.testing.assert_frame_equal(model.sample(100_000, seed=1), rows)
    pd.testing.assert_frame_equal(model.sample(10, seed=1), rows.head(10))
    assert rows.c1.is_unique and not model.sample(100_000, seed=2).equals(rows)


def test_a_row_gets_the_same_answer_whatever_its_neighbours():
    data, arrows = simulated(7, 6, 6000, 0)
    model = fit(data, arrows)
    frame = data.frame.mask(np.random.default_rng(0).random((6000, 13)) < 0.5).set_axis(np.arange(6000)[::-1] // 2)
    for target in ("c3", "d2"):
        found = model.predict(frame, target)
        assert found.index.equals(frame.index)
        alone = pd.concat([model.predict(frame.iloc[[row]], target) for row in range(0, 6000, 250)])
        pd.testing.assert_frame_equal(found.iloc[::250], alone, rtol=1e-6)


def test_fill_in_fills_the_gaps_and_nothing_else(rats):
    model = fit(rats, CHAIN)
    frame = pd.DataFrame({"note": list("abc"), "w1": [None, 15, 4], "drug": ["D3", None, "D1"]}, index=[7, 7, 1])
    filled = model.fill_in(frame, details=True)
    assert filled.index.equals(frame.index) and filled.note.tolist() == list("abc")
    assert filled.drug.tolist() == ["D3", "D3", "D1"] and frame.w1.isna().sum() == 1
    assert filled.w1.tolist() == [model.predict(frame, "w1")["mean"].iloc[0], 15, 4]
    assert filled["drug (probability)"].iloc[1] == model.predict(frame, "drug").D3.iloc[1]
    assert filled["w1 (lower)"].notna().tolist() == [True, False, False]
    pd.testing.assert_series_equal(filled["w2 (upper)"], model.predict(frame, "w2").upper, check_names=False)
    assert model.fill_in(frame).columns.tolist() == ["note", "w1", "drug", "sex", "w2"]


def test_fill_in_keeps_numeric_codes_numeric(rats):
    frame = rats.frame.assign(drug=rats.frame.drug.cat.codes + 1)
    model = fit(load(frame, discrete=["drug"], continuous=["w1", "w2"]), CHAIN)
    assert model.fill_in(pd.DataFrame({"drug": [1, None], "w1": [5, 18]})).drug.tolist() == [1, 3]


def test_a_binned_column_takes_raw_values_or_levels():
    data = load(examples.rats(), continuous=["w2"], bins={"w1": [8]})
    model = fit(data, [("w1", "w2")])
    assert model.what_if({"w1": 12})["w2"].mean == model.what_if({"w1": data.levels["w1"][1]})["w2"].mean
    assert np.isfinite(model.log_density(model.sample(5))).all()


@pytest.mark.parametrize("equal_classes", [False, True])
def test_an_average_weighs_its_networks(rats, equal_classes):
    prior = Prior(iss=12, scale="bottcher", arrow_odds=1)
    ranking = learn(rats, prior)
    best = ranking.networks[:6]
    weights = np.array([network.odds * (1 if equal_classes else network.equivalent) for network in best])
    weights, models = weights / weights.sum(), [fit(rats, network.arrows, prior) for network in best]
    blend, frame = average(rats, ranking, 6, equal_classes=equal_classes), rats.frame
    assert blend.weights == pytest.approx(weights)
    np.testing.assert_allclose(
        blend.predict(frame, "sex"), np.average([m.predict(frame, "sex") for m in models], 0, weights)
    )
    each = np.array([model.predict(frame, "w2") for model in models])
    found, mean = blend.predict(frame, "w2"), weights @ each[:, :, 0]
    np.testing.assert_allclose(found["mean"], mean)
    np.testing.assert_allclose(found.sd**2, weights @ (each[:, :, 1] ** 2 + (each[:, :, 0] - mean) ** 2))
    assert found.upper.between(each[:, :, 3].min(axis=0), each[:, :, 3].max(axis=0)).all()
    np.testing.assert_allclose(
        np.exp(blend.log_density(frame)), weights @ np.exp([m.log_density(frame) for m in models])
    )
    rows = blend.sample(60_000)
    pd.testing.assert_frame_equal(blend.sample(10), rows.head(10))
    assert rows.w2[rows.drug == "D3"].mean() == pytest.approx(blend.what_if({"drug": "D3"})["w2"].mean, abs=0.08)


def test_no_rows_give_no_answers(rats):
    model = fit(rats, CHAIN)
    empty = model.sample(0)
    assert model.predict(empty, "w1").shape == (0, 4) and model.predict(empty, "drug").shape == (0, 3)
    assert model.log_density(empty).shape == (0,) and model.fill_in(empty).shape == (0, 4)


def test_a_long_prediction_can_be_cancelled(rats):
    def stop(fraction, stage):
        raise Cancelled

    with pytest.raises(Cancelled):
        fit(rats, CHAIN).fill_in(rats.frame[["w1"]], progress=stop)


def test_bad_input_is_named(rats):
    model = fit(rats, CHAIN)
    with pytest.raises(InputError, match=r"drug.*placebo"):
        model.log_density(rats.frame.assign(drug="placebo"))
    assert len(model.predict(rats.frame.assign(drug="placebo"), "drug")) == 24  # the target's own cells are not read
    with pytest.raises(InputError, match="w3"):
        model.predict(rats.frame, "w3")
    with pytest.raises(InputError, match="none of the model's variables"):
        model.predict(pd.DataFrame({"other": [1]}), "w1")
    with pytest.raises(InputError, match="DataFrame"):
        model.log_density(rats.frame.iloc[0])
    for level, message in ((None, "a number as “level”"), (90, "between 0 and 1"), ("wide", "a number as “level”")):
        with pytest.raises(InputError, match=message):
            model.predict(rats.frame, "w1", level)
    for rows in (-1, 2.5, 10**12):
        with pytest.raises(InputError, match="whole number of rows"):
            model.sample(rows)


def test_the_order_of_a_files_columns_changes_no_answer():
    table, arrows = examples.simulate(3, 4, 200, 0)
    table["c4"] = np.exp((table.c4 - table.c4.mean()) / table.c4.std())
    one, other = (fit(load(table[columns]), arrows) for columns in (sorted(table), sorted(table)[::-1]))
    gappy = table.iloc[:20].mask(np.random.default_rng(0).random((20, 7)) < 0.3)
    questions = [
        lambda model: model.what_if({"c1": table.c1[0], "d3": "a"}, {"c2": table.c2[1]}, ["d1", "c3", "c4"]).table(),
        lambda model: model.sample(50)[sorted(table)],
        lambda model: model.predict(gappy, "c4"),
        lambda model: model.fill_in(gappy),
        lambda model: model.update(table.iloc[:30]).summary("c4"),
        lambda model: pd.DataFrame(model.log_density(gappy)),
        lambda model: residuals(model, "c3"),
        lambda model: calibration(model, "d1"),
        lambda model: cross_validate(model.data, [arrows], folds=2).errors.set_index("variable").sort_index(),
    ]
    for question in questions:
        pd.testing.assert_frame_equal(question(one), question(other))
