import math
import pickle
from dataclasses import replace

import numpy as np
import pytest

import cgapp
from cgapp import InputError, Prior
from cgapp.prior import Regression, Table, freeze, local_master, log_dag_prior, prior_parameters, smallest_iss
from cgapp.scoring import local_score
from tests.brute import as_it_is, joint_cells, literal_score, master, random_dag, random_table


def test_the_local_masters_of_section_9_3(rats):
    found = local_master(rats, Prior(iss=12, scale="bottcher"), ["sex"], ["w1", "w2"])
    assert found.alpha == pytest.approx([6, 6])
    assert found.mu[0] == pytest.approx([9.75, 8.7], abs=0.05)
    # Three cells with ν − 1 = 1 each, and the variances printed to one decimal.
    assert found.phi[1] / 3 == pytest.approx(np.diag([17.1, 7.6]), abs=0.05)


@pytest.mark.parametrize("seed", range(6))
def test_local_masters_equal_pooled_cells_of_the_joint_table(seed):
    rng = np.random.default_rng(seed)
    data = as_it_is(random_table(rng, 5, 4, rows=80))
    prior = Prior(iss=7, rho=3, network=random_dag(rng, data, 0.4))
    cells, columns = list(joint_cells(data, prior)), [data.continuous.index(name) for name in ("c3", "c0")]
    found = local_master(data, prior, ["d4", "d1"], ["c3", "c0"])
    for row, (first, second) in enumerate(np.ndindex(len(data.levels["d4"]), len(data.levels["d1"]))):
        alpha, nu, rho, mu, phi = master(cells, {"d4": first, "d1": second})
        assert (found.alpha[row], found.nu[row], found.rho[row]) == pytest.approx((alpha, nu, rho))
        assert found.mu[row] == pytest.approx(mu[columns])
        assert found.phi[row] == pytest.approx(phi[np.ix_(columns, columns)])


def test_fitted_parameters_are_least_squares_with_a_pooled_fallback(rats):
    frame = rats.frame
    fitted = prior_parameters(rats, Prior(network=[("drug", "w2"), ("w1", "w2")]))["w2"]
    own = frame[frame["drug"] == "D2"]
    (slope, intercept), (squares,), *_ = np.polyfit(own["w1"], own["w2"], 1, full=True)
    assert (fitted.intercepts[1], *fitted.slopes[1], fitted.variances[1]) == pytest.approx(
        (intercept, slope, squares / 8)
    )
    shared = prior_parameters(rats, Prior(network=[("drug", "w2"), ("w1", "w2")], shared_variance=True))["w2"]
    assert shared.variances == pytest.approx([np.mean(fitted.variances)] * 3)

    thin = rats.take(np.arange(10))  # two rows of D3
    pooled = prior_parameters(thin, Prior(network=[("drug", "w2"), ("w1", "w2")]))["w2"]
    assert (*pooled.slopes[2], pooled.intercepts[2]) == pytest.approx(np.polyfit(frame["w1"][:10], frame["w2"][:10], 1))


def test_edited_parameters_are_used_and_dropped_when_the_parents_change(rats):
    edits = {"drug": Table((), [[0.2, 0.3, 0.5]]), "w2": Regression(("sex",), ("w1",), [1, 2], [[0.5], [-1]], [3, 4])}
    prior = Prior(iss=9, network=[("sex", "w2"), ("w1", "w2")], parameters=edits)
    arrows = [("drug", "w1"), ("drug", "w2"), ("w2", "w1")]
    assert cgapp.score(rats, arrows, prior) == pytest.approx(literal_score(rats, arrows, prior))
    assert list(prior.with_network([("w1", "w2")]).parameters) == ["drug"]


def test_a_frozen_prior_scores_the_same_and_ignores_other_rows(rats):
    prior = Prior(iss=5, network=[("drug", "w1"), ("w1", "w2"), ("sex", "drug")])
    frozen = pickle.loads(pickle.dumps(freeze(rats, prior)))
    assert cgapp.score(rats, [("w1", "w2")], frozen) == pytest.approx(cgapp.score(rats, [("w1", "w2")], prior))
    males = cgapp.load(rats.frame[:16], discrete=["sex", "drug"], continuous=["w1", "w2"])
    assert local_master(males, frozen, ["drug"], ["w2"]).phi == pytest.approx(
        local_master(rats, prior, ["drug"], ["w2"]).phi
    )


@pytest.mark.parametrize(("scale", "smallest"), [("proportional", 0), ("bottcher", 6), ("heckerman", 12)])
def test_the_smallest_size_of_each_scale(rats, scale, smallest):
    assert smallest_iss(rats, Prior(scale=scale)) == smallest
    assert math.isfinite(cgapp.score(rats, [], Prior(iss=smallest + 0.001, scale=scale)))
    if smallest:
        with pytest.raises(InputError, match=f"above {smallest}"):
            cgapp.score(rats, [], Prior(iss=smallest, scale=scale))


def test_no_size_makes_the_papers_scale_valid_on_a_wide_table():
    data = as_it_is(random_table(np.random.default_rng(0), 40, 1, rows=60))
    assert smallest_iss(data, Prior(scale="bottcher")) == math.inf
    with pytest.raises(InputError, match="proportional"):
        cgapp.learn(data, Prior(iss=1e6, scale="bottcher"))


def test_the_dag_prior(rats):
    prior = Prior(arrow_odds=0.1, beliefs={("w1", "w2"): 0.8})
    assert log_dag_prior(rats, [("drug", "w1"), ("w1", "w2")], prior) == pytest.approx(math.log(0.1 * 4))
    assert log_dag_prior(rats, [("drug", "w1")], replace(prior, arrow_odds=1)) == 0
    three_parents = [("drug", "w2"), ("sex", "w2"), ("w1", "w2")]
    assert log_dag_prior(rats, three_parents) == pytest.approx(math.log(1 / 20 * 5 / 20 * 9 / 20))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Prior(iss=0), "imaginary sample size"),
        (lambda: Prior(iss=float("nan")), "imaginary sample size"),
        (lambda: Prior(iss="12"), "imaginary sample size"),
        (lambda: Prior(scale="deal"), "proportional"),
        (lambda: Prior(arrow_odds=0), "positive"),
        (lambda: Prior(network=[("w1", "w2"), ("w2", "w1")]), "cycle"),
        (lambda: Prior(network=("w1", "w2")), "not an arrow"),
        (lambda: Prior(network=[("w1", "drug")]), "continuous variable cannot"),
        (lambda: Prior(network=[("w1", "w3")]), "no variable w3"),
        (lambda: Prior(beliefs={("w1", "w2"): 1}), "forbid or require"),
        (lambda: Prior(parameters={"sex": Table((), [[0.5, 0.6]])}), "add up to 1.1"),
        (lambda: Prior(parameters={"drug": Table((), [[0.5, 0.5]])}), "do not fit"),
        (lambda: Prior(parameters={"drug": Table(("sex",), [[0.5, 0.5]])}), "do not match"),
        (lambda: Prior(parameters={"w1": Regression((), (), [0], [[]], [0])}), "variance"),
    ],
)
def test_bad_priors_are_refused_with_the_cause(rats, make, message):
    with pytest.raises(InputError, match=message):
        cgapp.learn(rats, make())


def test_a_wide_prior_network_gives_the_same_neighbours_piece_by_piece(monkeypatch):
    rng = np.random.default_rng(4)
    table = random_table(rng, 5, 6, rows=90)
    prior = Prior(iss=4, network=random_dag(rng, as_it_is(table), 0.4))
    together = local_score(as_it_is(table), prior).neighbours(7, (1, 3, 9))
    monkeypatch.setattr("cgapp.prior.imaginary._MOST_SECONDS_TOGETHER", 0)
    data, arrows = as_it_is(table), random_dag(rng, as_it_is(table))
    assert local_score(data, prior).neighbours(7, (1, 3, 9)) == pytest.approx(together)
    assert cgapp.score(data, arrows, prior) == pytest.approx(literal_score(data, arrows, prior))
    assert local_master(data, prior, ["d2"], ["c4", "c1"]).phi[0, 0, 1] == pytest.approx(
        master(list(joint_cells(data, prior)), {"d2": 0})[4][data.continuous.index("c4"), data.continuous.index("c1")]
    )
