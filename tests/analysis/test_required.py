from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax

import cgapp
from cgapp.analysis import required_evidence
from tests import brute

PRIOR = cgapp.Prior(iss=12, scale="bottcher", arrow_odds=1)


def test_a_required_arrow_has_the_evidence_that_it_would_have_without_the_rule(rats):
    rules = cgapp.Constraints(required=[("sex", "w1"), ("drug", "w1")], tiers=[["w1"], ["w2"]])
    network = cgapp.learn(rats, PRIOR, rules).networks[0].arrows
    found = required_evidence(rats, network, PRIOR, rules)
    assert set(found) == set(rules.required)

    dags = list(brute.all_dags(rats, replace(rules, required=())))
    weights = softmax([brute.literal_score(rats, dag, PRIOR) for dag in dags])
    for arrow, evidence in found.items():
        without = [other for other in network if other != arrow]
        factor = brute.literal_score(rats, network, PRIOR) - brute.literal_score(rats, without, PRIOR)
        assert evidence.log_factor == pytest.approx(factor)
        assert evidence.probability == pytest.approx(weights @ np.array([arrow in dag for dag in dags]), abs=1e-6)
    assert "evidence against it" in found["sex", "w1"].verdict and "evidence for it" in found["drug", "w1"].verdict


def test_only_the_networks_own_required_arrows_are_listed_and_probabilities_can_be_skipped(rats):
    rules = cgapp.Constraints(required=[("sex", "w1"), ("drug", "w1")])
    (only,) = required_evidence(rats, [("sex", "w1"), ("w1", "w2")], PRIOR, rules, probabilities=False).values()
    assert only.arrow == ("sex", "w1") and only.probability is None and "probability" not in only.verdict
    assert required_evidence(rats, [("sex", "w1")]) == {}
