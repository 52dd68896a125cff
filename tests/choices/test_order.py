import networkx as nx
import pytest

import cgapp
from cgapp.choices.order import outcome_of, with_order, with_other_outcome
from cgapp.data import examples

DATA = cgapp.load(examples.heart())
RULES = [
    cgapp.Constraints(),
    cgapp.Constraints(tiers=[["age"], ["smoker", "bmi"]], forbidden=[("sex", "age")]),
    cgapp.Constraints(tiers=[["age", "sex"], ["smoker", "bmi", "pressure", "cholesterol"]]),
]


@pytest.mark.parametrize("rules", RULES)
def test_an_outcome_has_every_parent_and_no_child_and_clearing_it_restores_the_rules(rules):
    assert outcome_of(DATA, rules) is None
    named = with_other_outcome(DATA, rules, "disease")
    allowed = named.allowed(DATA)
    assert outcome_of(DATA, named) == "disease"
    assert allowed["disease"].drop("disease").all() and not allowed.loc["disease"].any()
    assert with_other_outcome(DATA, named, None) == rules


def test_a_second_outcome_replaces_the_first():
    first = with_other_outcome(DATA, cgapp.Constraints(), "disease")
    assert with_other_outcome(DATA, first, "bmi") == with_other_outcome(DATA, cgapp.Constraints(), "bmi")


@pytest.mark.parametrize("measurement", ["age", "pressure", "cholesterol"])
def test_the_next_network_heeds_an_order(measurement):
    def leads(arrows):
        return measurement in nx.descendants(nx.DiGraph(arrows), "disease")

    before = cgapp.learn(DATA).networks[0].arrows
    rules = with_order(cgapp.Constraints(), before, measurement, "disease")
    assert leads(before) and not leads(cgapp.learn(DATA, rules=rules).networks[0].arrows)


def test_an_order_also_closes_indirect_ways_but_leaves_required_arrows():
    network = (("c", "m"), ("c", "x"), ("c", "y"), ("c", "z"), ("x", "m"), ("y", "m"))
    assert with_order(cgapp.Constraints(required=[("c", "y")]), network, "m", "c").forbidden == (("c", "m"), ("c", "x"))
