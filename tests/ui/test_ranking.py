from dataclasses import replace

import pytest

import cgapp
from cgapp.data import examples
from cgapp.graph import class_key
from cgapp.prior import log_dag_prior
from cgapp.ui.ranking import at_least_as_good, first_step


@pytest.fixture(scope="module")
def analysis():
    data = cgapp.load(examples.simulate(4, 5, 400, seed=2)[0])
    return cgapp.Analysis(data, cgapp.Prior(iss=4), settings=cgapp.Settings("greedy", top=6))


def test_a_stopped_search_and_an_earlier_one_make_one_ranking(analysis):
    full = analysis.learn()
    without_best = replace(full, networks=full.networks[1:])
    for stopped, earlier in [
        (first_step(analysis), full),
        (first_step(analysis, full.networks[0].arrows), without_best),
    ]:
        merged = at_least_as_good(analysis, stopped, earlier)
        assert [class_key(each.arrows) for each in merged.networks] == [
            class_key(each.arrows) for each in full.networks
        ]
        assert [each.log_odds for each in merged.networks] == pytest.approx([each.log_odds for each in full.networks])
        assert merged.cancelled and not merged.optimal


def test_after_a_change_the_earlier_best_keeps_the_new_rules_and_has_the_new_score(analysis):
    earlier = replace(analysis, settings=cgapp.Settings("exact")).learn()
    banned, *others = earlier.networks[0].arrows
    changed = replace(analysis, prior=cgapp.Prior(iss=50), rules=cgapp.Constraints(forbidden=[banned, banned[::-1]]))
    merged = at_least_as_good(changed, first_step(changed), earlier)
    best = merged.networks[0]
    assert class_key(best.arrows) == class_key(others) and not merged.optimal
    assert best.log_score == pytest.approx(cgapp.score(changed.data, others, changed.prior))
    assert best.log_prior == pytest.approx(log_dag_prior(changed.data, others, changed.prior))
