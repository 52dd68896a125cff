import numpy as np
import pandas as pd
import pytest

import cgapp
from cgapp.model import adjusted_data, describe_arrow


def fitted(**columns):
    """The model in which y has all other columns for parents."""
    frame = pd.DataFrame(columns)
    data = cgapp.load(frame, continuous=list(frame.select_dtypes("number")))
    return cgapp.fit(data, [(name, "y") for name in columns if name != "y"], cgapp.Prior(iss=1))


def test_without_other_parents_the_dots_are_the_rows():
    rng = np.random.default_rng(0)
    x = rng.lognormal(size=300)
    frame = pd.DataFrame({"x": x, "y": x * rng.lognormal(size=300)})
    data = cgapp.load(frame)
    assert not data.encoding.transforms["y"].is_identity
    table = adjusted_data(cgapp.fit(data, [("x", "y")]), "x", "y")
    assert table[["x", "y"]].to_numpy() == pytest.approx(frame.to_numpy())


def test_adjusting_undoes_a_confounder_as_least_squares_does():
    rng = np.random.default_rng(1)
    g, z = rng.choice(["a", "b"], 600), rng.normal(size=600)
    x = z + 2 * (g == "b") + rng.normal(size=600)
    h = np.where(rng.random(600) < 0.2 + 0.6 * (g == "b"), "p", "q")
    y = -x + 3 * z + 6 * (g == "b") + (h == "q") + 0.3 * rng.normal(size=600)
    model = fitted(g=g, h=h, x=x, z=z, y=y)
    table = adjusted_data(model, "x", "y")
    assert np.polyfit(x, y, 1)[0] > 0
    for column in ("y", "line", "curve"):
        assert np.polyfit(table.x, table[column], 1)[0] == pytest.approx(-1, abs=0.06)
    assert table.y.mean() == pytest.approx(y.mean())

    expected = np.linalg.lstsq(np.column_stack([h == "q", g == "a", g == "b", x, z]), y)[0][0]
    means = adjusted_data(model, "h", "y").groupby("x", observed=True)["mean"].first()
    assert means["q"] - means["p"] == pytest.approx(expected)


def test_adjusted_shares_differ_by_mantel_and_haenszels_risk_difference():
    rng = np.random.default_rng(2)
    g = rng.random(2000) < 0.5
    x = rng.random(2000) < 0.15 + 0.7 * g
    y = rng.random(2000) < 0.3 + 0.5 * g - 0.15 * x
    model = fitted(**{name: np.where(column, "yes", "no") for name, column in {"g": g, "x": x, "y": y}.items()})
    table = adjusted_data(model, "x", "y").set_index(["x", "y"])
    weights = [(x & part).sum() * (~x & part).sum() / part.sum() for part in (g, ~g)]
    expected = np.average([y[x & part].mean() - y[~x & part].mean() for part in (g, ~g)], weights=weights)
    assert y[x].mean() > y[~x].mean() and expected < 0
    assert table.share["yes", "yes"] - table.share["no", "yes"] == pytest.approx(expected)
    assert table.rows["yes", "no"] == (x & ~y).sum()


@pytest.mark.parametrize("bend", [np.square, np.abs, np.tanh, np.sin, lambda x: np.maximum(x, 0)])
def test_a_clear_bend_is_named_in_the_first_sentence(bend):
    rng = np.random.default_rng(3)
    x, z = 2 * rng.normal(size=(2, 400))
    effect = describe_arrow(fitted(x=x, z=z, y=bend(x) + z + 0.4 * rng.normal(size=400)), "x", "y")
    assert effect.curved and "clearly curved" in effect.sentence and ". " not in effect.sentence


def test_straight_lines_are_not_called_curved_whatever_the_noise_and_the_groups():
    rng = np.random.default_rng(4)
    for case in range(120):
        rows = (12, 30, 100, 1000)[case % 4]
        g = rng.permutation(np.arange(rows) % 2)
        x = (rng.normal(size=rows), rng.exponential(size=rows), rng.integers(0, 3, rows))[case % 3] + 3.0 * g
        noise = rng.standard_t(3, rows) * (0.3 + np.abs(x))
        model = fitted(g=np.array(["a", "b"])[g], x=x, y=np.where(g, 1, -1) * x + noise)  # pooled, this is a V
        assert not describe_arrow(model, "x", "y").curved, case


def test_a_bend_too_slight_to_see_is_not_named_however_many_rows_prove_it():
    rng = np.random.default_rng(5)
    x = rng.normal(size=20_000)
    assert not describe_arrow(fitted(x=x, y=x + 0.03 * x**2 + 0.1 * rng.normal(size=len(x))), "x", "y").curved
