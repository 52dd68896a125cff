from dataclasses import replace
from itertools import permutations

import numpy as np

import cgapp
from cgapp.analysis import overruled_beliefs
from tests import brute


def test_a_belief_gets_a_note_exactly_if_all_allowed_networks_agree_on_its_arrow():
    for seed in range(15):
        rng = np.random.default_rng(seed)
        data = brute.as_it_is(brute.random_table(rng, 2, 2, 30))
        rules = brute.random_rules(rng, data)
        arrows = [
            pair for pair in permutations(data.variables, 2) if pair[0] in data.discrete or pair[1] in data.continuous
        ]
        dags = list(brute.all_dags(data, rules))
        notes = overruled_beliefs(data, cgapp.Prior(beliefs=dict.fromkeys(arrows, 0.9)), rules)
        assert set(notes) == {arrow for arrow in arrows if len({arrow in dag for dag in dags}) == 1}


def test_the_note_names_the_rule(rats):
    prior, rules = cgapp.Prior(beliefs={("w2", "w1"): 0.9}), cgapp.Constraints(tiers=[["w1"], ["w2"]])
    assert overruled_beliefs(rats, prior, rules) == {
        ("w2", "w1"): "The belief in w2 → w1 has no effect: that arrow leads to an earlier tier."
    }
    assert "forbid" in overruled_beliefs(rats, prior, replace(rules, forbidden=[("w2", "w1")]))["w2", "w1"]
