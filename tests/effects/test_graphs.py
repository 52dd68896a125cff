"""What is read off a network or off the rules, against brute force."""

from itertools import chain, combinations

import networkx as nx
import numpy as np
import pytest

import cgapp
from cgapp import Constraints, InputError, Question
from cgapp.data import examples
from cgapp.effects import adjustment_sets, implied_independences, placed_around
from cgapp.effects.order import order_around
from cgapp.effects.selection import needed_in

HEART = cgapp.load(examples.heart())


def random_dag(seed):
    random = np.random.default_rng(seed)
    names, density = list(map(str, random.permutation(list("xyabcdef")))), random.uniform(0.2, 0.6)
    graph = nx.DiGraph(pair for pair in combinations(names, 2) if random.random() < density)
    graph.add_nodes_from(names)
    return graph


def is_valid(graph, names):
    """The adjustment criterion as it is stated, path by path."""
    causal = list(nx.all_simple_paths(graph, "x", "y"))
    if any(names & (nx.descendants(graph, name) | {name}) for path in causal for name in path[1:]):
        return False

    def blocks(before, name, after):
        if graph.has_edge(before, name) and graph.has_edge(after, name):
            return not names & (nx.descendants(graph, name) | {name})
        return name in names

    others = (path for path in nx.all_simple_paths(graph.to_undirected(), "x", "y") if path not in causal)
    return all(any(blocks(*path[at : at + 3]) for at in range(len(path) - 2)) for path in others)


def test_adjustment_sets_equal_brute_force():
    subsets, counts = [set(each) for each in chain(*(combinations("abcdef", size) for size in range(7)))], set()
    for seed in range(150):
        graph, minimal = random_dag(seed), []
        for names in subsets:
            if not any(smaller <= names for smaller in minimal) and is_valid(graph, names):
                minimal.append(names)
        assert adjustment_sets(graph.edges, "x", "y") == [tuple(sorted(names)) for names in minimal], seed
        counts.add(len(minimal))
    assert counts >= {0, 1, 2, 3}


def test_very_many_sets_are_cut_short():
    ladder = [arrow for n in range(30) for arrow in ((f"a{n}", "x"), (f"a{n}", f"b{n}"), (f"b{n}", "y"))]
    assert len(set(adjustment_sets(ladder, "x", "y", most=7))) == 7


def test_the_variables_needed_are_those_that_the_rest_cannot_replace():
    for seed in range(100):
        graph = random_dag(seed)
        before = {name for name in "abcdef" if np.random.default_rng([seed, ord(name)]).random() < 0.6}
        expected = {name for name in before if not nx.is_d_separator(graph, {name}, {"x", "y"}, before - {name})}
        assert needed_in(tuple(graph.edges), Question("x", "y"), before) == expected, seed


def test_the_order_comes_from_the_rules_and_never_from_the_types():
    question = Question("smoker", "disease")
    free = order_around(HEART, question, Constraints())
    assert (len(free.open), free.is_stated) == (5, False)
    rules = Constraints(tiers=[["age"], ["smoker"], ["disease"]], required=[("sex", "age"), ("disease", "pressure")])
    assert order_around(HEART, question, rules)[:3] == ({"age", "sex"}, {"pressure"}, {"bmi", "cholesterol"})
    nothing_into_bmi = Constraints(forbidden=[(name, "bmi") for name in HEART.variables if name != "bmi"])
    assert order_around(HEART, question, nothing_into_bmi).before == {"bmi"}
    # Untiered variables could carry a path back to an earlier tier.
    backwards = order_around(HEART, question, Constraints(tiers=[["disease"], ["smoker"]]))
    assert backwards.outcome_first and not backwards.has_path


def test_a_reply_is_kept_with_every_order_that_was_there():
    question, refused = Question("smoker", "disease"), 0
    for seed in range(300):
        random = np.random.default_rng(seed)
        places = {name: random.integers(-2, 3) for name in HEART.variables}
        rules = Constraints(tiers=[t for n in range(3) if (t := [name for name in places if places[name] == n])])
        order = order_around(HEART, question, rules)
        sides = {name: random.integers(3) for name in sorted(order.open)}
        before, after = ([name for name in sides if sides[name] == side] for side in (0, 1))
        old = rules.tier_of
        if any(old.get(a, -1) > old.get(b, 9) for a in [*before, "smoker"] for b in [*after, "disease"]):
            refused += 1
            with pytest.raises(InputError, match="The tiers put"):
                placed_around(rules, "smoker", "disease", before=before, after=after)
            continue
        new = placed_around(rules, "smoker", "disease", before=before, after=after)
        now = order_around(HEART, question, new)
        assert now.before >= {*before, *order.before} and now.after >= {*after, *order.after} and now.is_stated
        assert all(new.tier_of[a] < new.tier_of[b] for a in old for b in old if old[a] < old[b])
    assert 10 < refused < 150


def test_the_true_network_fits_and_a_missing_arrow_is_named():
    truth = examples.heart_arrows()
    found = implied_independences(HEART, truth)
    assert len(found.table) == 21 - len(truth) and "do not contradict the 9" in found.verdict
    for first, second, given in found.table[["first", "second", "given"]].itertuples(index=False):
        assert nx.is_d_separator(nx.DiGraph(truth), first, second, set(given))
    wrong = implied_independences(HEART, [arrow for arrow in truth if arrow != ("bmi", "pressure")])
    assert "bmi and pressure are unrelated" in wrong.verdict and wrong.table.contradicted[0]
