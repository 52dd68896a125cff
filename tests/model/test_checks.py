import numpy as np
import pandas as pd
import pytest

from cgapp import InputError, Prior, fit, load
from cgapp.model import calibration, mismatches, real_and_simulated, residuals
from tests.model.networks import simulated


def test_residuals_under_a_faint_prior_are_those_of_least_squares(rats):
    frame = rats.frame
    found = residuals(fit(rats, [("sex", "w2"), ("w1", "w2")], Prior(iss=1e-6, regression="separate")), "w2")
    for _, group in frame.groupby("sex"):
        fitted = np.polyval(np.polyfit(group.w1, group.w2, 1), group.w1)
        np.testing.assert_allclose(found.fitted[group.index], fitted, atol=1e-4)
        np.testing.assert_allclose(
            found.residual[group.index], (group.w2 - fitted) / np.std(group.w2 - fitted), atol=1e-4
        )


def test_the_true_network_passes_every_check():
    data, arrows = simulated(3, 3, 4000, 1)
    model = fit(data, arrows)
    table = mismatches(*real_and_simulated(model))
    assert len(table) == 6 and (table.distance < table.chance).all()
    assert len(residuals(model, "c1", most=100)) == 100
    bands = calibration(model, "d2")
    assert (bands.groupby("level").rows.sum() == 4000).all()
    np.testing.assert_allclose(bands.predicted, bands.observed, atol=0.02)


def test_a_column_with_two_humps_is_found_out():
    x, y = np.random.default_rng(0).normal(size=(2, 2000))
    model = fit(load(pd.DataFrame({"x": (2 * x).round(), "y": y + 4 * np.sign(y)}), continuous=["x", "y"]), [])
    table = mismatches(*real_and_simulated(model))
    assert table.variable[table.distance > table.chance].tolist() == ["y"]


def test_each_check_names_the_other_for_the_wrong_type(rats):
    with pytest.raises(InputError, match="calibration"):
        residuals(fit(rats, []), "drug")
    with pytest.raises(InputError, match="residuals"):
        calibration(fit(rats, []), "w1")
