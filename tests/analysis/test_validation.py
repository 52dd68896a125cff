from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from cgapp import InputError, Prior, cross_validate, fit, learn, load
from cgapp.prior import Regression
from tests.model.networks import simulated

CHAIN = (("drug", "w1"), ("w1", "w2"))


@pytest.mark.parametrize("parameters", [{}, {"w2": Regression((), ("w1",), [0], [[1]], [4])}])
def test_leave_one_out_equals_refitting_by_hand(rats, parameters):
    prior, frame = Prior(iss=12, network=CHAIN, parameters=parameters), rats.frame
    densities, squares, misses = [], [], []
    for row in range(24):
        model = fit(load(frame.drop(index=row), discrete=["sex", "drug"], continuous=["w1", "w2"]), CHAIN, prior)
        held = frame.iloc[[row]]
        densities.append(model.log_density(held)[0])
        squares.append((model.predict(held, "w1")["mean"][row] - held.w1[row]) ** 2)
        misses.append(model.predict(held, "drug").idxmax(axis=1)[row] != held.drug[row])
    result = cross_validate(rats, {"chain": CHAIN, "short": CHAIN[:1]}, prior, folds=100)
    assert result.folds == 24
    assert result.table.log_density[0] == pytest.approx(np.mean(densities))
    assert result.table.standard_error[0] == pytest.approx(pd.Series(densities).sem())
    errors = result.errors.set_index(["network", "variable"]).error
    assert errors["chain", "w1"] == pytest.approx(np.sqrt(np.mean(squares)))
    assert errors["chain", "drug"] == pytest.approx(np.mean(misses))
    assert errors["short", "w1"] > errors["chain", "w1"]


def test_a_prior_frozen_on_the_same_rows_does_not_leak_them(rats):
    prior = Prior(iss=100, network=CHAIN)
    frozen = cross_validate(rats, [CHAIN], fit(rats, CHAIN, prior).prior)
    pd.testing.assert_frame_equal(frozen.table, cross_validate(rats, [CHAIN], prior).table)


def test_the_true_network_wins_on_any_executor():
    data, arrows = simulated(3, 4, 600, 0)
    networks = [(), arrows, arrows[: len(arrows) // 2]]
    result = cross_validate(data, networks, folds=5)
    assert result.table.difference[1] == 0
    assert (result.table.difference < -3 * result.table.difference_error)[[0, 2]].all()
    empty = result.errors.query("network == 1")
    np.testing.assert_array_equal(empty.error, empty.baseline)
    with ThreadPoolExecutor(2) as executor:
        other = cross_validate(data, networks, folds=5, executor=executor)
    pd.testing.assert_frame_equal(other.table, result.table, check_exact=True)
    pd.testing.assert_frame_equal(other.errors, result.errors, check_exact=True)


def test_a_ranking_brings_its_prior(rats):
    ranking = learn(rats, Prior(iss=30), top=3)
    by_hand = cross_validate(rats, [network.arrows for network in ranking.networks], Prior(iss=30))
    pd.testing.assert_frame_equal(cross_validate(rats, ranking).table, by_hand.table)


@pytest.mark.parametrize(("networks", "folds"), [([], 5), ([CHAIN], 1), ([[("w1", "age")]], 5), (CHAIN, 5)])
def test_bad_requests_are_refused(rats, networks, folds):
    with pytest.raises(InputError):
        cross_validate(rats, networks, folds=folds)
