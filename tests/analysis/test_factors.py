import math
from dataclasses import replace

import numpy as np
import pytest

import cgapp

BEST = [("drug", "w1"), ("w1", "w2")]


def test_the_factor_splits_by_node(rats, paper):
    found = cgapp.compare_networks(rats, [*BEST, ("sex", "w2")], BEST, paper[0])
    assert math.exp(found.log_factor) == pytest.approx(0.68, abs=0.005)
    assert found.nodes.node[found.nodes.log_factor != 0].tolist() == ["w2"]
    assert found.nodes.second_score.sum() == pytest.approx(-160.224392846, abs=1e-6)
    assert "favour the second network by a Bayes factor of 1.5" in found.verdict


def test_the_dag_prior_is_kept_apart(rats):
    found = cgapp.compare_networks(rats, BEST, [], cgapp.Prior(arrow_odds=0.1))
    assert found.log_factor == pytest.approx(cgapp.score(rats, BEST) - cgapp.score(rats, []))
    assert found.log_odds - found.log_factor == pytest.approx(2 * math.log(0.1))


def test_equivalent_networks_tie_although_their_nodes_differ(rats):
    found = cgapp.compare_networks(rats, [("w1", "w2")], [("w2", "w1")])
    assert found.log_factor == pytest.approx(0, abs=1e-9)
    assert found.nodes.log_factor.abs().max() > 1
    assert "equivalent" in found.verdict


@pytest.mark.parametrize("kind", ["c", "d"])
@pytest.mark.parametrize("network", [(), (("d1", "d2"), ("d2", "c1"), ("c1", "c2"), ("c3", "c2"))])
def test_both_cases_of_theorem_8_1(mixed, kind, network):
    u, v, w = (f"{kind}{number}" for number in (1, 2, 3))
    prior = cgapp.Prior(iss=7, network=network)

    def factor(arrow, *rest):
        return cgapp.score(mixed, [arrow, *rest], prior) - cgapp.score(mixed, rest, prior)

    tested = factor((w, v), (u, v))
    assert factor((w, v), (u, v), (u, w), ("d1", "c1")) == pytest.approx(tested, abs=1e-8)  # v keeps its parents
    assert factor((v, w), (u, w)) == pytest.approx(tested, abs=1e-8)  # reversed, and w takes v's parents
    assert abs(factor((w, v)) - tested) > 1e-3
    assert abs(factor((v, w), (u, v)) - tested) > 1e-3


def test_each_move_is_a_difference_of_scores(rats, paper):
    prior, rules = paper
    reasons = cgapp.explain_arrow(rats, BEST, "w2", "w1", prior, rules, iss=[1, 12, 2000])
    moves = reasons.moves.set_index("move")
    for move, changed in {"remove": BEST[:1], "reverse": [BEST[0], ("w2", "w1")]}.items():
        assert moves.log_factor[move] == pytest.approx(cgapp.score(rats, changed, prior) - -160.224392846, abs=1e-6)
    assert moves.obstacle.to_dict() == {"remove": "", "reverse": "Your constraints rule it out."}
    curve = reasons.curve.set_index(["comparison", "iss"]).log_factor
    large = replace(prior, iss=2000)
    expected = cgapp.score(rats, BEST, large) - cgapp.score(rats, BEST[:1], large)
    assert curve["w1 → w2 against no arrow", 2000] == pytest.approx(expected)
    assert curve["w1 → w2 against its reverse", 12] == pytest.approx(-moves.log_factor["reverse"])
    assert set(reasons.curve.iss) == {12, 2000}


def test_an_impossible_direction_has_a_reason_and_no_number(rats, paper):
    reasons = cgapp.explain_arrow(rats, BEST, "w2", "sex", *paper)
    assert (reasons.arrow, reasons.given, reasons.uniformity) == (("sex", "w2"), ("w1",), None)
    assert np.exp(reasons.moves.log_factor).tolist() == pytest.approx([0.68, np.nan], abs=0.005, nan_ok=True)
    assert "parent of this category" in reasons.moves.obstacle[1]
    assert "changes sides" in reasons.verdict


def test_a_pair_that_cannot_be_examined_says_so(rats):
    reasons = cgapp.explain_arrow(
        rats, [], "w1", "drug", cgapp.Prior(regression="separate"), cgapp.Constraints(tiers=[["w1"], ["drug"]])
    )
    assert "cannot be examined" in reasons.verdict


@pytest.mark.parametrize("pair", [("w1", "w1"), ("w1", "w3")])
def test_a_bad_pair_is_refused(rats, pair):
    with pytest.raises(cgapp.InputError, match="two different variables"):
        cgapp.explain_arrow(rats, BEST, *pair)
