import numpy as np
import pytest
from scipy import integrate, stats

import cgapp
from cgapp.data import examples, load
from tests.data.tables import beside_a_measurement

SHAPES = {
    "right": lambda random, rows: random.lognormal(0, 1, rows),
    "left": lambda random, rows: -random.gamma(1.2, 5, rows),
    "heavy": lambda random, rows: random.standard_t(2.5, rows),
    "counts": lambda random, rows: random.negative_binomial(2, 0.1, rows),
}


def loaded(shape, **choices):
    random = np.random.default_rng(3)
    return load(beside_a_measurement(x=SHAPES[shape](random, 3000), g=random.choice(list("abc"), 3000)), **choices)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_misshapen_column_is_normalised_and_comes_back(shape):
    data = loaded(shape)
    assert abs(stats.skew(data.values[0])) < 0.4
    assert stats.kurtosis(data.values[0]) < 1.5
    assert data.frame.x.tolist() == data.table.x.tolist()
    assert data.encoding.transforms["anchor"].is_identity


@pytest.mark.parametrize("choice", ["normalise", "log"])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_transform_is_invertible_on_all_reals_with_the_right_derivative(shape, choice):
    transform = loaded(shape, transform={"x": choice}).encoding.transforms["x"]
    x = np.array([-1e12, -50, -0.3, 0.2, 1, 7, 1e3, 1e12])
    assert (np.diff(transform.forward(x)) > 0).all()
    np.testing.assert_allclose(transform.inverse(transform.forward(x)), x, rtol=1e-9)
    step = 1e-6 * np.abs(x)
    slope = (transform.forward(x + step) - transform.forward(x - step)) / (2 * step)
    np.testing.assert_allclose(np.exp(transform.log_derivative(x)), slope, rtol=1e-5)
    far = transform.inverse([1e100, 2e100])
    assert far[1] == pytest.approx(2 * far[0]), "beyond the data the curve is a straight line"


def test_the_jacobian_gives_a_density_in_the_original_units():
    data = loaded("right")
    transform, normal = data.encoding.transforms["x"], stats.norm(data.values[0].mean(), data.values[0].std())
    x = transform.inverse(np.linspace(*normal.interval(1 - 1e-8), 4000))
    density = normal.pdf(transform.forward(x)) * np.exp(transform.log_derivative(x))
    assert integrate.trapezoid(density, x) == pytest.approx(1, abs=1e-3)
    assert data.log_jacobian == pytest.approx([transform.log_derivative(data.table.x).sum(), 0])
    assert cgapp.score(data, []) > cgapp.score(loaded("right", transform={"x": "none"}), []) + 1000


def test_log_is_the_logarithm():
    data = loaded("right", transform={"x": "log"})
    assert np.corrcoef(data.values[0], np.log(data.table.x))[0, 1] == pytest.approx(1, abs=1e-12)


def test_a_named_column_is_taken_as_it_is():
    data = loaded("right", continuous=["x"])
    assert data.values[0].tolist() == data.table.x.tolist()


@pytest.mark.parametrize("rows", [300, 5000])
@pytest.mark.parametrize("seed", range(3))
def test_a_mixture_that_discrete_columns_explain_is_not_skew(seed, rows):
    random = np.random.default_rng(seed)
    a, b, noise = random.random(rows) < 0.35, random.random(rows) < 0.35, random.normal(size=(3, rows))
    rare = random.random(rows) < 0.12
    columns = {"one": 7 * rare + noise[0], "two": 7 * (a & b) + noise[1], "spread": (1 + 5 * rare) * noise[2]}
    table = beside_a_measurement(a=a, b=b, rare=rare, **columns)
    assert all(transform.is_identity for transform in load(table).encoding.transforms.values())
    alone = load(table, ignore=["a", "b", "rare"]).encoding.transforms
    assert not any(alone[name].is_identity for name in columns)


def test_simulated_tables_and_the_rats_are_left_alone():
    for table in [examples.rats(), *(examples.simulate(8, 12, 1000, seed)[0] for seed in range(10))]:
        data = load(table)
        assert data.variables == tuple(table.columns)
        assert not data.log_jacobian.any()
