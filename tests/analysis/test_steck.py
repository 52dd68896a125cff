import math

import numpy as np
import pytest

import cgapp
from cgapp.analysis import approximate_iss, skewed_arrows, uniformity

SKEWED = [[81, 9], [9, 1]]  # exactly independent


def random_counts(seed):
    generator = np.random.default_rng(seed)
    shape = generator.integers(2, 5, size=3)
    return generator.integers(1, 30, size=shape)


@pytest.mark.parametrize("seed", range(8))
def test_u_is_symmetric_and_the_squared_interaction(counted_table, seed):
    counts = random_counts(seed)
    data = counted_table(counts)
    p = counts / counts.sum()
    interaction = p - p.mean(0, keepdims=True) - p.mean(1, keepdims=True) + p.mean((0, 1), keepdims=True)
    u = uniformity(data, "a", "b", ["c"]).u
    assert u == uniformity(data, "b", "a", ["c"]).u >= 0
    assert u == pytest.approx(p.size * (interaction**2).sum())


@pytest.mark.parametrize(
    ("counts", "zero"),
    [([[45, 5], [45, 5]], True), ([[40, 30], [20, 10]], True), (SKEWED, False), ([[40, 10], [10, 40]], False)],
    ids=["independent with a uniform margin", "dependent but additive", "independent but skewed", "dependent"],
)
def test_u_is_zero_exactly_for_additive_tables(counted_table, counts, zero):
    assert (uniformity(counted_table(counts), "a", "b").u == 0) == zero


@pytest.mark.parametrize("seed", range(4))
def test_the_approximation_converges_to_the_bayes_factor(counted_table, seed):
    counts = random_counts(seed)
    counts[1:, 1:, 0] = 0
    data = counted_table(counts)
    reasons = cgapp.explain_arrow(data, [("a", "b"), ("c", "b")], "a", "b", iss=data.rows * np.array([1e2, 1e3, 1e4]))
    curve = reasons.curve.dropna()
    errors = (curve.approximation / curve.log_factor - 1).abs().to_numpy()
    assert reasons.given == ("c",)
    assert errors[1:] / errors[:-1] == pytest.approx([0.1, 0.1], rel=0.15)
    assert errors[-1] < 1e-3


def test_u_needs_discrete_variables(rats):
    with pytest.raises(cgapp.InputError, match="discrete"):
        uniformity(rats, "sex", "w1")


def test_only_arrows_that_rest_on_skew_are_pointed_out(counted_table):
    arrow, prior = [("a", "b")], cgapp.Prior(iss=100, arrow_odds=1)
    skewed = counted_table(SKEWED)
    assert len(cgapp.learn(skewed, prior).networks[0].arrows) == 1
    assert skewed_arrows(skewed, arrow, prior)[["parent", "child"]].to_numpy().tolist() == [["a", "b"]]
    assert cgapp.explain_arrow(skewed, [], "a", "b", prior).from_skew
    assert skewed_arrows(counted_table([[85, 3], [3, 9]]), arrow, prior).empty
    assert skewed_arrows(skewed, arrow, cgapp.Prior(iss=100, observed_frequencies=True)).empty


def test_the_p_value_is_that_of_the_g_test(counted_table):
    from scipy.stats import chi2_contingency

    counts = [[80, 8, 4], [7, 2, 1]]
    found = skewed_arrows(counted_table(counts), [("a", "b")], cgapp.Prior(iss=30, arrow_odds=0.2))
    assert found.p_value.tolist() == pytest.approx([chi2_contingency(counts, lambda_="log-likelihood").pvalue])


def test_the_closed_form_by_hand(counted_table):
    advantage = (0.8 - 0.5) * math.log(0.8) + (0.2 - 0.5) * math.log(0.2)
    assert approximate_iss(counted_table([80, 20]), []) == pytest.approx(1 / advantage)
    assert approximate_iss(counted_table([50, 50]), []) is None
