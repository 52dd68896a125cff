import numpy as np
import pandas as pd
import pytest

from cgapp import InputError, Prior, describe_arrow, fit, load
from cgapp.words import estimate
from tests.model.networks import random_model

ROWS = 4000
RANDOM = np.random.default_rng(0)
G, H = RANDOM.integers(2, size=(2, ROWS))
X, NOISE, UNIFORM = RANDOM.normal(size=ROWS), RANDOM.normal(size=ROWS), RANDOM.random(ROWS)


def effect(y, parents, x=X, h=H, **choices):
    """Of the first of `parents`."""
    frame = pd.DataFrame({"g": np.array(["a", "b"])[G], "h": np.array(["p", "q"])[h], "x": x, "y": y})
    data = load(frame, continuous=["x"] if choices or y.dtype.kind != "f" else ["x", "y"], **choices)
    return describe_arrow(fit(data, [(parent, "y") for parent in parents], Prior(iss=4)), parents[0], "y")


def test_a_slope_is_the_one_in_the_table(rats):
    model = fit(rats, [("w1", "w2")])
    found, row = describe_arrow(model, "w1", "w2"), model.summary("w2").set_index("term").loc["slope of w1"]
    assert [found.size, found.lower, found.upper] == pytest.approx([row.estimate, row.lower, row.upper])
    assert found.sign == 1 and f"w2 is {row.estimate:.3f} higher" in found.text


def test_a_falling_slope_is_put_in_a_readable_step():
    found = effect(-0.002 * (3000 * X) + NOISE, ["x"], x=3000 * X)
    assert found.sign == -1 and found.size == pytest.approx(-0.002, rel=0.01)
    assert "For each 1,000 more of x" in found.text and "lower" in found.text


def test_a_shift_is_adjusted_for_the_other_parents():
    x = X + 3 * G
    found = effect(2 * G - x + 5 * H + NOISE, ["g", "x", "h"], x=x)
    assert found.size == pytest.approx(2, abs=0.15) and found.sign == 1
    assert "where g is “b” than where it is “a”, with h and x held fixed" in found.text and "spread" not in found.text


def test_only_the_spread_differs():
    found = effect(NOISE * (1 + 2 * G), ["g"])
    assert found.only_spread and found.sign == 0
    assert found.text.startswith("Only the spread differs: y varies 3.0") or "varies 2.9" in found.text
    both = effect(NOISE * (1 + 2 * G) + G, ["g"])
    assert not both.only_spread and "The spread differs too" in both.text
    assert not effect(NOISE, ["g"]).only_spread


def test_effects_that_cancel_on_average_are_not_called_spread():
    y = (2 * G - 1) * X + NOISE * (1 + G)
    assert "changes how y depends on x" in effect(y, ["g", "x"]).text and not effect(y, ["g", "x"]).only_spread
    assert "sign itself depends on g" in effect(y, ["x", "g"]).text
    crossed = effect((G ^ H) + NOISE * (1 + G), ["g", "h"])
    assert "sign itself depends" in crossed.text and not crossed.only_spread


def test_a_difference_in_probability():
    y = np.where(0.6 - 0.3 * G > UNIFORM, "yes", "no")
    found, shares = effect(y, ["g"]), [np.mean(y[level == G] == "yes") for level in (0, 1)]
    error = np.sqrt(sum(share * (1 - share) / np.sum(level == G) for level, share in enumerate(shares)))
    expected = shares[1] - shares[0] + error * np.array([0, -1.645, 1.645])
    assert [found.size, found.lower, found.upper] == pytest.approx(expected, abs=1e-3)
    assert "“yes”" in found.text and "percentage points lower" in found.text


def test_a_transformed_child_is_described_in_its_own_units():
    y = 100 * np.exp(G + 0.5 * X + 0.1 * NOISE)
    assert effect(y, ["g", "x"], transform={"y": "log"}).size == pytest.approx(100 * (np.e - 1), rel=0.05)
    slope = effect(y, ["x", "g"], transform={"y": "log"})
    assert slope.size == pytest.approx(50 * np.exp(0.5), rel=0.05) and "the slope varies" in slope.text


def test_a_parent_that_another_determines_has_no_size():
    found = effect(G + NOISE, ["g", "h"], h=G, discrete=["g", "h"])
    assert np.isnan(found.size) and found.sign == 0 and "cannot size" in found.text


@pytest.mark.parametrize("seed", range(6))
def test_every_arrow_of_a_thin_network_has_words(seed):
    model = random_model(seed, rows=30)
    for arrow in model.arrows:
        found = describe_arrow(model, *arrow)
        assert "cannot size" in found.text or found.lower <= found.size <= found.upper
        assert "nan" not in found.text and "inf" not in found.text


def test_an_arrow_that_is_not_there(rats):
    with pytest.raises(InputError, match="no arrow w2 → w1"):
        describe_arrow(fit(rats, [("w1", "w2")]), "w2", "w1")


def test_numbers_keep_the_digits_that_matter():
    assert [estimate(x) for x in (0, 0.012345, -12.345, 123456.7)] == ["0", "0.0123", "−12.3", "123,000"]
    assert estimate(2008.43, beside=0.8) == "2008.43"
