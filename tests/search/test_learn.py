import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.special import logsumexp

import cgapp
from cgapp import Cancelled, Constraints, InputError
from cgapp.data.examples import simulate
from cgapp.graph import equivalent
from cgapp.prior import log_dag_prior
from tests import brute
from tests.brute import as_it_is, keeps, pattern, random_dag, random_prior, random_rules, random_table

SHAPES = [(2, 3), (3, 2), (1, 3), (0, 4), (4, 0), (1, 4), (2, 2), (1, 0), (0, 1), (1, 1)]


def log_posterior(network):
    return network.log_score + network.log_prior


@pytest.mark.parametrize("seed", range(29))
def test_exact_rankings_and_probabilities_equal_brute_force(seed):
    rng = np.random.default_rng(seed)
    shape = SHAPES[seed % 10] if seed < 25 else (0, 5) if seed == 25 else (5, 0)
    data = as_it_is(random_table(rng, *shape, rows=rng.choice([12, 60, 2000])))
    prior, rules = random_prior(rng, data), random_rules(rng, data) if seed > 2 else Constraints()
    classes = brute.posterior(data, prior, rules)
    every = {arrows: value for members in classes.values() for arrows, value in members.items()}
    total = logsumexp(list(every.values()))
    expected = sorted((max(members.values()) for members in classes.values()), reverse=True)
    for top in (1, 7, 300):
        result = cgapp.learn(data, prior, rules, method="exact", top=top)
        assert result.optimal
        assert result.log_total == pytest.approx(total, abs=1e-7)
        assert list(map(log_posterior, result.networks)) == pytest.approx(expected[:top], abs=1e-6)
        assert len({pattern(network.arrows) for network in result.networks}) == len(result.networks)
        for network in result.networks:
            members = classes[pattern(network.arrows)]
            assert members[network.arrows] == pytest.approx(log_posterior(network), abs=1e-6)
            assert network.log_prior == pytest.approx(brute.log_prior(data, prior, network.arrows))
            assert network.log_odds == pytest.approx(members[network.arrows] - expected[0], abs=1e-5)
            assert network.equivalent == len(members)
            assert network.log_mass == pytest.approx(logsumexp(list(members.values())), abs=1e-6)

    found = cgapp.arrow_probabilities(data, prior, rules, method="exact")
    for arrow, probability in found.table.stack().items():
        assert probability == pytest.approx(sum(np.exp(v - total) for a, v in every.items() if arrow in a), abs=1e-8)
    prior_total = logsumexp([brute.log_prior(data, prior, arrows) for arrows in every])
    assert found.log_evidence == pytest.approx(total - prior_total, abs=1e-7)


@pytest.mark.parametrize("method", ["greedy", "order", "auto"])
@pytest.mark.parametrize("seed", range(8))
def test_no_method_breaks_a_rule_or_misreports_a_score(seed, method):
    rng = np.random.default_rng(seed)
    data = as_it_is(random_table(rng, *[(4, 5), (0, 7), (7, 0), (1, 1)][seed % 4], rows=100))
    prior, rules = random_prior(rng, data), random_rules(rng, data)
    result = cgapp.learn(data, prior, rules, method=method, top=8, start=random_dag(rng, data), effort=0.1)
    assert result.optimal == (result.method == "exact")
    assert len({pattern(network.arrows) for network in result.networks}) == len(result.networks)
    assert np.all(np.diff([network.log_odds for network in result.networks]) <= 0)
    for network in result.networks:
        assert keeps(data, rules, network.arrows)
        assert network.log_score == pytest.approx(cgapp.score(data, network.arrows, prior), abs=1e-6)
        assert network.log_prior == pytest.approx(log_dag_prior(data, network.arrows, prior))


def test_greedy_search_rises_at_each_step_of_its_trace():
    data = as_it_is(random_table(np.random.default_rng(5), 3, 4, rows=300))
    prior = cgapp.Prior(arrow_odds=1)
    result = cgapp.learn(data, prior, method="greedy", restarts=0, top=1)
    assert np.all(np.diff(result.trace["log_posterior"]) > 0)
    best = result.networks[0]
    assert result.trace["log_posterior"].iloc[-1] == pytest.approx(best.log_score)
    for arrow in best.arrows:
        assert cgapp.score(data, set(best.arrows) - {arrow}, prior) < best.log_score


@pytest.mark.parametrize("seed", range(3))
def test_order_search_finds_the_proven_optimum(seed):
    data = as_it_is(simulate(6, 9, 3000, seed)[0])
    exact, found = (cgapp.learn(data, method=method, top=3) for method in ("exact", "order"))
    assert not found.optimal
    assert "not proven" in found.verdict
    assert equivalent(found.networks[0].arrows, exact.networks[0].arrows)


def test_the_same_seed_gives_the_same_result_also_beside_another_search():
    tables = [simulate(12, 16, 400, seed)[0] for seed in (0, 1)]

    def search(data):
        return cgapp.learn(data, top=5, seed=3, effort=0.05).networks

    alone = [search(as_it_is(table)) for table in tables]
    first, second = map(as_it_is, tables)
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(search, [first, second, first])) == [*alone, alone[0]]
    assert search(first) == alone[0]
    after_search = cgapp.arrow_probabilities(first, seed=3, effort=0.05).table
    assert after_search.equals(cgapp.arrow_probabilities(as_it_is(tables[0]), seed=3, effort=0.05).table)


@pytest.mark.parametrize("method", ["greedy", "order", "exact"])
@pytest.mark.parametrize("calls", [0, 12])
def test_a_cancelled_search_keeps_its_best_so_far(method, calls):
    data = as_it_is(simulate(8, 12, 2000, 0)[0])
    rules, seen = Constraints(required=[("c1", "c2")]), []

    def progress(fraction, stage):
        if len(seen) == calls:
            raise Cancelled
        seen.append(fraction)

    result = cgapp.learn(data, rules=rules, method=method, progress=progress)
    assert result.cancelled
    assert not result.optimal
    assert keeps(data, rules, result.networks[0].arrows)
    assert (result.networks[0].log_score > cgapp.score(data, rules.required) + 1) == (calls > 0)


def test_exact_search_refuses_what_would_not_fit_and_its_advice_works():
    data = as_it_is(simulate(12, 26, 200, 0)[0])
    with pytest.raises(InputError, match=r"time tiers with at most 23 .* parent limit of \d"):
        cgapp.learn(data, method="exact")
    assert not cgapp.learn(data, top=1, effort=0.05).optimal
    rules = Constraints(tiers=[data.continuous[:13], data.continuous[13:]], max_parents=2)
    assert cgapp.learn(data, rules=rules, top=3).optimal


def test_few_candidate_parents_make_a_wide_table_exact():
    data = as_it_is(random_table(np.random.default_rng(0), 0, 70, rows=100))
    names = data.variables
    forbidden = [(a, b) for i, a in enumerate(names) for j, b in enumerate(names) if not 0 < j - i <= 3]
    rules = Constraints(forbidden)
    exact, greedy = (cgapp.learn(data, rules=rules, method=method, top=5) for method in ("auto", "greedy"))
    assert exact.optimal
    assert log_posterior(exact.networks[0]) >= log_posterior(greedy.networks[0]) - 1e-6


def test_weights_follow_class_mass_or_count_each_class_once(rats):
    result = pickle.loads(pickle.dumps(cgapp.learn(rats, cgapp.Prior(iss=12, scale="bottcher", arrow_odds=1), top=3)))
    assert result.weights() == pytest.approx(np.array([1, 0.6803, 2 * 0.2988]) / 2.2779, abs=1e-3)
    assert result.weights(equal_classes=True) == pytest.approx(np.array([1, 0.6803, 0.2988]) / 1.9791, abs=1e-3)
    assert list(result.table()["equivalent"]) == [1, 1, 2]


@pytest.mark.parametrize("options", [{"method": "tabu"}, {"top": 0}, {"seed": -1}, {"restarts": 1.5}, {"effort": 0}])
def test_bad_options_are_refused(rats, options):
    with pytest.raises(InputError, match=next(iter(options))):
        cgapp.learn(rats, **options)


def test_a_table_that_was_not_loaded_is_refused(rats):
    for call in (cgapp.learn, cgapp.arrow_probabilities, lambda table: cgapp.score(table, [])):
        with pytest.raises(InputError, match=r"cgapp\.load first"):
            call(rats.frame)


def test_a_prior_network_too_wide_to_search_with_is_refused_before_the_search():
    table, arrows = simulate(70, 110, 300, 0)
    with pytest.raises(InputError, match="Remove arrows that start at discrete variables"):
        cgapp.learn(as_it_is(table), cgapp.Prior(network=arrows), progress=lambda *_: pytest.fail("The search began."))
