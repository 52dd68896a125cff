import itertools
import math
from collections import defaultdict

import numpy as np
import pytest

import cgapp
from cgapp import Constraints, InputError
from cgapp.graph import class_key, count_allowed, count_dags, equivalence_class, structural_errors
from tests.brute import all_dags, as_it_is, pattern, random_rules, random_table


def test_robinsons_numbers():
    assert [count_dags(n, 0) for n in range(7)] == [1, 1, 3, 25, 543, 29281, 3781503]
    assert count_dags(2, 2) == 144


def test_wide_tables_are_counted_too():
    data = as_it_is(random_table(np.random.default_rng(0), 20, 30, rows=20))
    assert count_allowed(data) == count_dags(20, 30)
    # Cayley: with one parent each, the DAGs are the rooted forests.
    only_continuous = as_it_is(random_table(np.random.default_rng(0), 0, 30, rows=20))
    assert count_allowed(only_continuous, Constraints(max_parents=1)) == 31**29


@pytest.mark.parametrize("seed", range(12))
def test_counts_and_classes_equal_enumeration(seed):
    rng = np.random.default_rng(seed)
    data = as_it_is(random_table(rng, *[(2, 3), (0, 4), (4, 1), (1, 3)][seed % 4], rows=20))
    rules = random_rules(rng, data) if seed > 1 else Constraints()
    dags, classes = all_dags(data, rules), defaultdict(list)
    assert count_allowed(data, rules) == len(dags)
    used = {arrow for arrows in dags for arrow in arrows}
    assert {pair for pair, allowed in rules.allowed(data).stack().items() if allowed} == used
    for arrows in dags:
        classes[pattern(arrows)].append(arrows)
    assert len({class_key(arrows) for arrows in dags}) == len(classes)
    for members in itertools.islice(classes.values(), 0, None, 1 + len(classes) // 150):
        found = equivalence_class(data, members[0], rules)
        assert found.size == len(members)
        assert set(found.reversible) == {arrow for arrow in members[0] if any(arrow not in other for other in members)}
        assert structural_errors(data, members[0], members[-1]) == 0


def test_large_classes():
    data = as_it_is(random_table(np.random.default_rng(0), 0, 14, rows=20))
    names = sorted(data.variables)
    assert equivalence_class(data, list(itertools.pairwise(names))).size == 14
    complete = list(itertools.combinations(names, 2))
    assert equivalence_class(data, complete).size == math.factorial(14)
    assert equivalence_class(data, complete, Constraints(required=complete[:1])).size in (None, math.factorial(14) // 2)


def test_structural_errors_count_pairs(rats):
    assert structural_errors(rats, [("w1", "w2")], [("w2", "w1")]) == 0
    assert structural_errors(rats, [("drug", "w1"), ("w1", "w2")], [("drug", "w1"), ("w2", "w1")]) == 1
    assert structural_errors(rats, [("drug", "w1"), ("w1", "w2")], [("w1", "w2")]) == 2


def test_pairs_that_cannot_be_examined(rats):
    rules = Constraints(tiers=[["w1"], ["drug", "w2"]])
    prior = cgapp.Prior(regression="separate")
    assert rules.unexaminable(rats) == ()
    assert rules.unexaminable(rats, prior) == cgapp.learn(rats, prior, rules).unexaminable == (("w1", "drug"),)
    assert np.isnan(cgapp.arrow_probabilities(rats, prior, rules).links.loc["drug", "w1"])
    assert Constraints(forbidden=[("drug", "w1"), ("w1", "drug")]).unexaminable(rats, prior) == ()


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"required": [("w1", "w2")], "forbidden": [("w1", "w2")]}, "w1 → w2: both required and forbidden"),
        ({"required": [("w2", "w1")], "tiers": [["w1"], ["w2"]]}, "w2 → w1: required, but from a later tier"),
        ({"required": [("w2", "w1"), ("w1", "w2")]}, "w1 → w2 → w1 form a cycle"),
        ({"required": [("w1", "w1")]}, "cycle"),
        ({"any_direction": "yes"}, "True or False"),
        ({"required": [("sex", "w1"), ("drug", "w1")], "max_parents": 1}, "drug → w1, sex → w1: required"),
        ({"tiers": [["w1"], ["w1"]]}, "more than one tier"),
        ({"tiers": ["w1", "w2"]}, "lists of variables"),
        ({"forbidden": [("w1", "age")]}, "no variable age"),
        ({"max_parents": -1}, "whole number"),
    ],
)
def test_contradictions_are_refused_by_name(rats, rules, message):
    with pytest.raises(InputError, match=message):
        cgapp.learn(rats, rules=Constraints(**rules))
