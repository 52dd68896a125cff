"""Searches with additive regressions and logits, where equivalent DAGs no longer tie, against all DAGs."""

import numpy as np
import pandas as pd
import pytest
from scipy import special

import cgapp
from cgapp.graph import count_allowed, equivalence_class, structural_errors
from tests import brute


def problem(seed):
    rng = np.random.default_rng(seed)
    discrete, size = int(rng.integers(1, 4)), 5 if seed % 6 == 0 else 4
    data = brute.as_it_is(brute.random_table(rng, discrete, size - discrete, 40))
    prior = brute.random_prior(rng, data, ["either", "either", "additive", "separate"][seed % 4])
    rules = cgapp.Constraints(any_direction=True) if seed % 6 == 1 else brute.random_rules(rng, data, logits=True)
    return data, prior, rules


@pytest.mark.parametrize("seed", range(24))
def test_exact_search_and_probabilities_equal_brute_force(seed):
    data, prior, rules = problem(seed)
    classes = brute.posterior(data, prior, rules)
    dags = {arrows: height for members in classes.values() for arrows, height in members.items()}
    assert count_allowed(data, rules, prior) == len(dags)
    ranking = cgapp.learn(data, prior, rules, method="exact", top=12)
    expected = sorted((max(members.values()) for members in classes.values()), reverse=True)[:12]
    assert [each.log_score + each.log_prior for each in ranking.networks] == pytest.approx(expected, abs=1e-6)
    for network in ranking.networks:
        members = classes[brute.pattern(network.arrows)]
        assert network.log_score == pytest.approx(cgapp.score(data, network.arrows, prior), abs=1e-6)
        assert network.equivalent == len(members)
        assert network.log_mass == pytest.approx(special.logsumexp(list(members.values())), abs=1e-6)
        assert set(network.reversible) == {a for a in network.arrows if any(a[::-1] in other for other in members)}
    total, found = special.logsumexp(list(dags.values())), cgapp.arrow_probabilities(data, prior, rules, method="exact")
    assert ranking.log_total == pytest.approx(total, abs=1e-6)
    for arrow, probability in found.table.stack().items():
        expected = sum(np.exp(height - total) for arrows, height in dags.items() if arrow in arrows)
        assert probability == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("seed", range(3))
def test_heuristics_report_exact_scores_and_reach_the_proven_answer(seed):
    data = brute.as_it_is(brute.random_table(np.random.default_rng(seed), 3, 5, 150))
    rules = cgapp.Constraints(any_direction=True)
    proven = cgapp.learn(data, rules=rules, method="exact").networks[0]
    for method in ("greedy", "order"):
        found = cgapp.learn(data, rules=rules, method=method, effort=0.2).networks
        assert [each.log_score for each in found] == pytest.approx([cgapp.score(data, each.arrows) for each in found])
    assert found[0].log_score + found[0].log_prior == pytest.approx(proven.log_score + proven.log_prior)
    exact, sampled = (cgapp.arrow_probabilities(data, rules=rules, method=m, effort=0.1) for m in ("exact", "mcmc"))
    assert np.abs(exact.links - sampled.links).max(axis=None) < 0.08


@pytest.fixture(scope="module")
def cohort():
    rng = np.random.default_rng(0)
    age, noise = rng.normal(50, 12, 600), rng.normal(size=600)
    died = np.where(rng.random(600) < special.expit((age - 60) / 8), "yes", "no")
    return cgapp.load(pd.DataFrame({"age": age, "noise": noise, "died": died}))


@pytest.mark.parametrize(
    "rules",
    [
        cgapp.Constraints(tiers=[["age", "noise"], ["died"]]),
        cgapp.Constraints(forbidden=[("died", "age")]),
        cgapp.Constraints(required=[("age", "died")]),
    ],
)
def test_a_measurement_causes_a_category_where_the_rules_leave_no_other_way(cohort, rules):
    ranking = cgapp.learn(cohort, rules=rules)
    assert ranking.networks[0].arrows == (("age", "died"),) and ranking.optimal and not ranking.unexaminable
    papers = cgapp.learn(cohort, cgapp.Prior(regression="separate"), rules)
    assert (("age", "died") in papers.unexaminable) == (not papers.networks[0].arrows) == (not rules.required)


def test_a_direction_that_only_the_forms_decide_stays_reversible(cohort):
    best = cgapp.learn(cohort, rules=cgapp.Constraints(any_direction=True)).networks[0]
    assert best.reversible == best.arrows and best.equivalent == 2
    assert (
        equivalence_class(cohort, [("age", "died")]).size == 2
        and equivalence_class(cohort, [("died", "age")]).size == 1
    )
    assert structural_errors(cohort, [("age", "died")], [("died", "age")]) == 0
    assert "fragile" in cgapp.compare_networks(cohort, [("age", "died")], [("died", "age")]).verdict


def test_naming_the_outcome_adds_no_other_order(cohort):
    assert cgapp.Constraints().with_outcome(cohort, "died").tiers == (("age", "noise"), ("died",))
    allowed = cgapp.Constraints(tiers=[["died"], ["age"]]).with_outcome(cohort, "died").allowed(cohort)
    assert not allowed.loc["died"].any() and allowed["died"].sum() == 2
    assert allowed.at["age", "noise"] and allowed.at["noise", "age"]


def test_every_analysis_takes_a_logit(cohort):
    rules, arrow = cgapp.Constraints().with_outcome(cohort, "died"), ("age", "died")
    sweep = cgapp.sensitivity(cohort, rules=rules, iss=[1, 4, 16, 1e6])
    assert sweep.best(4) == (arrow,) and sweep.best(1e6) == ()
    assert sweep.verdicts.set_index(["parent", "child"]).verdict[arrow] == "holds"
    assert cgapp.bootstrap(cohort, rules=rules, resamples=5).table.at[arrow] == 1
    reasons = cgapp.explain_arrow(cohort, [arrow], *arrow, rules=rules, iss=[1, 10])
    assert reasons.log_factor == pytest.approx(cgapp.score(cohort, [arrow]) - cgapp.score(cohort, []))
    assert cgapp.optimal_iss(cohort, rules=rules).network == (arrow,)
    assert cgapp.analysis.prior_networks(cohort, rules=rules)["Best"].network == (arrow[::-1],)
    grid = cgapp.compare_priors(cohort, cgapp.analysis.regressions(cgapp.Prior()), rules)
    assert [point.best for point in grid.points.values()] == [(arrow,), (arrow,), ()]
    assert grid.links.query("link == 'age → died'").probability.isna().tolist() == [False, False, True]
    errors = cgapp.cross_validate(cohort, [[arrow]], folds=3).errors.set_index("variable")
    within_groups = cohort.frame.age - cohort.frame.groupby("died").age.transform("mean")
    assert errors.error["age"] == pytest.approx(within_groups.std(), rel=0.02)
    assert errors.error["died"] < 0.9 * errors.baseline["died"]
