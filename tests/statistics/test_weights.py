"""A row of weight w counts as w rows, whole or not."""

import numpy as np
import pandas as pd
import pytest

import cgapp
from cgapp.statistics.sums import Statistics
from tests.brute import as_it_is, random_dag, random_prior, random_rules, random_table


def assert_same_results(rng, first, second):
    prior, rules, arrows = random_prior(rng, first), random_rules(rng, first), random_dag(rng, first)
    for method in ("exact", "greedy"):
        one, other = (cgapp.learn(data, prior, rules, method, top=4).networks for data in (first, second))
        assert [n.log_score for n in one] == pytest.approx([n.log_score for n in other], rel=1e-7)
    assert cgapp.with_sizes(first) == cgapp.with_sizes(second)
    one, other = (cgapp.fit(data, arrows, prior) for data in (first, second))
    assert one.log_density(first.frame) == pytest.approx(other.log_density(first.frame), rel=1e-6)
    for name in first.variables:
        pd.testing.assert_frame_equal(one.summary(name), other.summary(name), check_dtype=False)


def table(rng, rows):
    frame = random_table(rng, 3, 3, rows)
    return cgapp.load(frame, discrete=["d0", "d1", "d2"], continuous=["c0", "c1", "c2"], transform={"c1": "normalise"})


@pytest.mark.parametrize(("seed", "rows"), [(0, 12), (1, 40), (2, 900)])
def test_whole_weights_equal_repeated_rows(seed, rows):
    rng = np.random.default_rng(seed)
    data, counts = table(rng, rows), rng.integers(1, 5, rows)
    assert_same_results(rng, data.weighted(counts), data.take(np.repeat(np.arange(rows), counts)))


@pytest.mark.parametrize(("seed", "rows"), [(3, 12), (4, 40), (5, 900)])
def test_a_row_split_into_fractions_is_the_same_row(seed, rows):
    rng = np.random.default_rng(seed)
    data, shares = table(rng, rows), rng.uniform(0.01, 0.99, rows)
    assert_same_results(rng, data, data.take(np.tile(np.arange(rows), 2)).weighted([*shares, *(1 - shares)]))


@pytest.mark.parametrize("rows", [15, 600])
def test_sums_equal_the_weighted_sums_written_out(rows):
    rng = np.random.default_rng(rows)
    weights = rng.uniform(0.01, 0.4, rows)
    data = as_it_is(random_table(rng, 2, 2, rows)).weighted(weights)
    values = data.frame[["c0", "c1"]].to_numpy()
    deviations = values - np.average(values, axis=0, weights=weights)
    z = np.column_stack([np.ones(rows), deviations / np.sqrt(np.average(deviations**2, axis=0, weights=weights))])
    statistics, levels = Statistics(data), data.frame.d1.cat.codes.to_numpy()
    expected = np.array([(weights * z.T)[:, levels == level] @ z[levels == level] for level in np.unique(levels)]).T
    assert statistics.products((1,), (0, 1, 2), 3).values[:-1] == pytest.approx(expected)
    assert statistics.counts((1,)).values == pytest.approx(expected[0, 0])
    added = statistics.neighbour_products((), (0, 1, 2))
    assert added.values[0, :, added.starts[1] :] == pytest.approx(expected[0])


@pytest.mark.parametrize("weights", [[1] * 23, [0] + [1] * 23, [-1] * 24, [np.nan] * 24])
def test_bad_weights_are_refused(rats, weights):
    with pytest.raises(cgapp.InputError, match="one weight above zero"):
        rats.weighted(weights)
