import math
from dataclasses import replace

import numpy as np
import pytest

import cgapp
from cgapp.data.examples import simulate
from cgapp.graph.space import toggled
from cgapp.prior import smallest_iss
from cgapp.scoring import local_score
from tests.brute import all_dags, as_it_is, literal_score, pattern, random_dag, random_prior, random_table

SHAPES = [(2, 2), (3, 3), (1, 4), (4, 1), (4, 0), (0, 4)]


@pytest.mark.parametrize("scale", ["proportional", "bottcher", "heckerman"])
@pytest.mark.parametrize("seed", range(12))
def test_kernels_equal_the_literal_formulas(seed, scale):
    rng = np.random.default_rng(seed)
    data = as_it_is(random_table(rng, *SHAPES[seed % 6], rows=rng.choice([9, 30, 120])))
    prior = cgapp.Prior(
        network=random_dag(rng, data, 0.6),
        scale=scale,
        shared_variance=seed % 3 == 0,
        observed_frequencies=seed % 2 == 0,
    )
    iss = smallest_iss(data, prior) + 10 ** rng.uniform(-1, 2)
    prior = replace(prior, iss=iss, nu=iss * 1.7, rho=iss * 3) if seed % 4 == 1 else replace(prior, iss=iss)
    for arrows in (random_dag(rng, data), random_dag(rng, data, 1)):
        assert cgapp.score(data, arrows, prior) == pytest.approx(literal_score(data, arrows, prior), rel=1e-7)


@pytest.mark.parametrize("seed", range(12))
def test_neighbours_equal_their_families_one_by_one(seed):
    rng = np.random.default_rng(seed)
    discrete, continuous = [(7, 5), (3, 40), (12, 0), (0, 9)][seed % 4]
    data = as_it_is(random_table(rng, discrete, continuous, rows=[15, 400, 9000][seed % 3]))
    scorer = local_score(
        data, cgapp.Prior(iss=4, network=random_dag(rng, data, 0.15 * (seed > 3)), observed_frequencies=True)
    )
    for child in rng.integers(discrete + continuous, size=4).tolist():
        possible = [node for node in range(discrete if child < discrete else discrete + continuous) if node != child]
        parents = tuple(sorted(rng.choice(possible, min(rng.integers(6), len(possible)), replace=False).tolist()))
        neighbours = scorer.neighbours(child, parents)
        assert neighbours[child] == pytest.approx(scorer.family(child, parents), abs=1e-6)
        assert neighbours[possible] == pytest.approx(
            [scorer.family(child, toggled(parents, p)) for p in possible], abs=1e-6
        )


@pytest.mark.parametrize("seed", range(4))
def test_equivalent_dags_score_the_same(seed):
    rng = np.random.default_rng(seed)
    data = as_it_is(random_table(rng, *[(2, 2), (1, 3), (3, 1), (0, 4)][seed], rows=40))
    prior = replace(random_prior(rng, data), network=random_dag(rng, data, 0.7))
    first = {}
    for arrows in all_dags(data, cgapp.Constraints()):
        score = cgapp.score(data, arrows, prior)
        assert score == pytest.approx(first.setdefault(pattern(arrows), score), abs=1e-9)


@pytest.mark.parametrize("method", ["exact", "order", "greedy"])
@pytest.mark.parametrize("seed", range(3))
def test_order_units_and_origin_change_no_ranking(seed, method):
    rng = np.random.default_rng(seed)
    table = random_table(rng, 3, 4, rows=150)
    prior = cgapp.Prior(iss=4, network=random_dag(rng, as_it_is(table), 0.3))
    changed = table.sample(frac=1, random_state=seed)[rng.permutation(list(table))]
    changed = changed.assign(c0=changed["c0"] * 1e6, c1=changed["c1"] + 1e9)
    before, after = (cgapp.learn(as_it_is(t), prior, method=method).networks for t in (table, changed))
    assert [network.arrows for network in after] == [network.arrows for network in before]
    shifted = [network.log_score - 150 * math.log(1e6) for network in before]
    assert [network.log_score for network in after] == pytest.approx(shifted, abs=1e-3)


def test_collinear_columns_thin_cells_and_more_columns_than_rows():
    table = random_table(np.random.default_rng(0), 3, 6, rows=7)
    table["c5"] = 2 * table["c0"] - table["c1"]
    data = as_it_is(table)
    arrows = [("c0", "c5"), ("c1", "c5"), ("d0", "c5"), ("d0", "c2"), ("d1", "c2"), ("d2", "c2"), ("c3", "c2")]
    for prior in (cgapp.with_sizes(data), cgapp.Prior(iss=4), cgapp.Prior(iss=4, network=arrows)):
        assert cgapp.score(data, arrows, prior) == pytest.approx(literal_score(data, arrows, prior), rel=1e-6)
        assert np.isfinite([network.log_score for network in cgapp.learn(data, prior).networks]).all()


def test_collapsed_rows_of_collinear_columns_score_as_the_rows_do():
    table = random_table(np.random.default_rng(1), 1, 3, rows=200)
    table["c1"] = 3 * table["c0"] + 1
    data, arrows = as_it_is(table), [("c0", "c2"), ("c1", "c2"), ("c0", "c1"), ("d0", "c2")]
    assert cgapp.score(data, arrows) == pytest.approx(literal_score(data, arrows, cgapp.with_sizes(data)), abs=1e-6)


def test_forty_discrete_columns_need_no_joint_table():
    table = random_table(np.random.default_rng(2), 40, 1, rows=300)
    data, family = as_it_is(table), as_it_is(table[["d0", "d1", "c0"]])
    prior = cgapp.with_sizes(data)
    expected = literal_score(family, [("d0", "c0"), ("d1", "c0")], prior) - literal_score(family, [], prior)
    assert cgapp.score(data, [("d0", "c0"), ("d1", "c0")]) - cgapp.score(data, []) == pytest.approx(expected)


@pytest.mark.parametrize("shape", [(8, 12), (14, 6), (20, 0)])
def test_a_learned_network_of_twenty_variables_works_as_prior_network(shape):
    data = as_it_is(simulate(*shape, 500, 3)[0])
    learned = cgapp.learn(data, method="greedy", restarts=0, top=1).networks[0]
    prior = cgapp.Prior(iss=20, network=learned.arrows)
    again = cgapp.learn(data, prior, method="greedy", restarts=0, top=1, start=learned.arrows).networks[0]
    assert again.log_score == pytest.approx(cgapp.score(data, again.arrows, prior), abs=1e-6)
    assert cgapp.score(data, learned.arrows, prior) > cgapp.score(data, learned.arrows, cgapp.Prior(iss=20))
