import numpy as np
import pandas as pd
import pytest

import cgapp


def test_shares_equal_a_plain_loop(rats):
    found = cgapp.bootstrap(rats, resamples=12, seed=4)
    expected = pd.DataFrame(0.0, rats.variables, rats.variables)
    for index in range(12):
        rows = np.random.default_rng([4, index]).permutation(24)[:16]
        for parent, child in cgapp.learn(rats.take(rows), cgapp.with_sizes(rats)).networks[0].arrows:
            expected.loc[parent, child] += 1 / 12
    apart = ~np.eye(4, dtype=bool)
    assert found.links.to_numpy()[apart] == pytest.approx((expected + expected.T).to_numpy()[apart])
    assert found.links.loc["drug", "w1"] > 0.9
    assert not found.table.equals(cgapp.bootstrap(rats, resamples=12, seed=5).table)


def test_a_certain_but_reversible_arrow_is_a_stable_link(counted_table):
    found = cgapp.bootstrap(counted_table([[80, 20], [20, 80]]), resamples=10)
    assert found.consensus(0.85)[["link", "direction"]].to_numpy().tolist() == [[1, 0.5]]
    assert "1 link came back at least 85%" in found.verdict


def test_a_pair_that_cannot_be_examined_has_no_share(rats):
    found = cgapp.bootstrap(
        rats, cgapp.Prior(regression="separate"), cgapp.Constraints(tiers=[["w1"], ["drug"]]), resamples=3
    )
    assert np.isnan(found.links.loc["drug", "w1"])


def test_a_cancelled_bootstrap_keeps_its_resamples(rats):
    partials = []

    def progress(fraction, stage):
        if len(partials) >= 4:
            raise cgapp.Cancelled

    found = cgapp.bootstrap(rats, progress=progress, on_partial=partials.append)
    assert found.cancelled and 4 <= found.resamples < 100
    assert found.table.equals(partials[-1].table)


@pytest.mark.parametrize("options", [{"resamples": 0}, {"resamples": 2.5}, {"resamples": 10**6}, {"seed": -1}])
def test_bad_options_are_refused(rats, options):
    with pytest.raises(cgapp.InputError):
        cgapp.bootstrap(rats, **options)
