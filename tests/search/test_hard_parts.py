"""The parts of the searches that small random problems do not reach, each against something independent."""

import itertools
from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.special import logsumexp

import cgapp
from cgapp.data.examples import simulate
from cgapp.graph import class_key
from cgapp.search import family_score
from cgapp.search.hashing import class_hash
from cgapp.search.lists import FamilyList, flattened
from cgapp.search.posterior.chain import advance
from tests import brute
from tests.brute import as_it_is, random_table


def test_exact_search_on_a_block_of_eighteen_equals_the_best_spanning_forests():
    """With one parent at most, a class is a forest, so the best is a maximum spanning forest."""
    random = np.random.default_rng(0)
    shared = random.normal(size=(200, 1))  # relates all pairs, so that no pruning splits the block
    data = as_it_is(pd.DataFrame(shared + random.normal(size=(200, 18))).add_prefix("c"))
    prior, graph = cgapp.Prior(iss=2, arrow_odds=1), nx.Graph()
    for a, b in itertools.combinations(data.variables, 2):
        graph.add_edge(a, b, weight=family_score(data, a, [b], prior) - family_score(data, a, [], prior))
    trees = list(itertools.islice(nx.SpanningTreeIterator(graph, minimum=False), 6))
    result = cgapp.learn(data, prior, cgapp.Constraints(max_parents=1), "exact", top=6, effort=0.01)
    gains = [network.log_score - cgapp.score(data, [], prior) for network in result.networks]
    assert gains == pytest.approx([tree.size("weight") for tree in trees], abs=1e-7)
    assert [class_key(n.arrows)[0] for n in result.networks] == [set(map(frozenset, tree.edges)) for tree in trees]


def test_exact_probabilities_on_a_block_of_seventeen_equal_the_matrix_tree_theorem():
    """The summed weight of all rooted forests is det(I + L), for the Laplacian L of the arrows' weights."""
    data = as_it_is(pd.DataFrame(np.random.default_rng(1).normal(size=(30, 17))).add_prefix("c"))
    prior, names = cgapp.Prior(iss=2, arrow_odds=1), data.variables
    weights = np.zeros((17, 17))
    for (i, a), (j, b) in itertools.permutations(enumerate(names), 2):
        weights[i, j] = np.exp(family_score(data, b, [a], prior) - family_score(data, b, [], prior))
    matrix = np.diag(1 + weights.sum(axis=0)) - weights
    inverse = np.linalg.inv(matrix)
    found = cgapp.arrow_probabilities(data, prior, cgapp.Constraints(max_parents=1), method="exact")
    assert found.log_total - cgapp.score(data, [], prior) == pytest.approx(np.linalg.slogdet(matrix)[1], abs=1e-7)
    assert found.table.to_numpy() == pytest.approx(weights * (inverse.diagonal() - inverse.T), abs=1e-8)


@pytest.mark.parametrize("method", ["order", "greedy"])
@pytest.mark.parametrize("seed", range(3))
def test_a_heuristics_lower_ranks_are_the_proven_ones(seed, method):
    data = as_it_is(simulate(4, 6, 500, seed)[0])
    proven, found = (cgapp.learn(data, method=each, top=10).networks for each in ("exact", method))
    scores = {class_key(network.arrows): network.log_odds for network in proven}
    assert [class_key(network.arrows) for network in found[:5]] == list(scores)[:5]
    listed = [network for network in found if class_key(network.arrows) in scores]
    assert len(listed) >= 8
    assert [network.log_odds for network in listed] == pytest.approx([scores[class_key(n.arrows)] for n in listed])


@pytest.mark.parametrize("seed", range(4))
def test_greedy_search_ends_where_no_addition_removal_or_reversal_gains(seed):
    random = np.random.default_rng(seed)
    data = as_it_is(random_table(random, 3, 4, rows=300))
    prior, rules = brute.random_prior(random, data), brute.random_rules(random, data)
    best = cgapp.learn(data, prior, rules, "greedy", restarts=0, top=1)
    end = best.trace["log_posterior"].iloc[-1]
    arrows, tried = set(best.networks[0].arrows), 0
    for a, b in itertools.permutations(data.variables, 2):
        for changed in ({*arrows} - {(a, b)}, {*arrows, (a, b)} - {(b, a)}):
            if brute.keeps(data, rules, changed, prior):
                tried += 1
                assert cgapp.score(data, changed, prior) + brute.log_prior(data, prior, changed) <= end + 1e-5
    assert tried > 42


def dags_on(size):
    """Each DAG as every node's parents."""
    others = [[node for node in range(size) if node != child] for child in range(size)]
    sets = [[s for count in range(size) for s in itertools.combinations(nodes, count)] for nodes in others]
    return [dag for dag in itertools.product(*sets) if nx.is_directed_acyclic_graph(nx.DiGraph(dict(enumerate(dag))))]


def test_the_chain_visits_each_dag_as_often_as_its_probability():
    random, dags = np.random.default_rng(0), dags_on(3)
    sets = [sorted({dag[child] for dag in dags}) for child in range(3)]
    scores = [dict(zip(own, np.sort(random.normal(size=4))[::-1], strict=True)) for own in sets]
    lists = [
        FamilyList(np.array([(*parents, -1, -1)[:2] for parents in own], np.int16), np.array(list(own.values())))
        for own in scores
    ]
    flat, visits = flattened(lists, range(3)), Counter()
    choice = flat.starts[:-1].copy()
    for _ in range(20_000):
        advance(flat, np.ones((3, 3)), choice, 3, np.zeros(12), random)
        visits[tuple(sets[child][row] for child, row in enumerate(choice - flat.starts[:-1]))] += 1
    logs = np.array([sum(scores[child][parents] for child, parents in enumerate(dag)) for dag in dags])
    expected = np.exp(logs - logsumexp(logs))
    assert set(visits) == set(dags)
    assert np.abs([visits[dag] / 20_000 for dag in dags] - expected).sum() / 2 < 0.025


def test_dags_share_a_hash_exactly_when_they_are_equivalent():
    dags = dags_on(4)
    keys = [brute.pattern([(parent, child) for child in range(4) for parent in dag[child]]) for dag in dags]
    hashes = list(map(class_hash, dags))
    assert len(dags) == 543 and len(set(keys)) == len(set(hashes)) == len(set(zip(keys, hashes, strict=True))) == 185
