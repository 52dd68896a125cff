import numpy as np
import pytest

import cgapp
from cgapp.scoring import local_score
from cgapp.search import chosen_sizes, evidence_for_sizes, family_score
from tests.answers.trials import PLANTED, planted


@pytest.fixture(scope="module")
def data():
    return cgapp.load(planted(300, 0))


def test_a_result_holds_the_sizes_and_they_give_it_again(data):
    ranking, chosen = cgapp.learn(data), chosen_sizes(data)
    assert ranking.prior == cgapp.Prior(iss=chosen.categories, nu=chosen.measurements, rho=chosen.measurements)
    assert chosen.measurements < 0.5 < chosen.categories
    assert cgapp.learn(data, ranking.prior).networks == ranking.networks
    assert cgapp.score(data, ranking.networks[0].arrows) == pytest.approx(ranking.networks[0].log_score)
    assert cgapp.fit(data, PLANTED).prior.sizes == ranking.prior.sizes


def test_they_depend_on_the_table_alone(data):
    sizes, frame = cgapp.with_sizes(data).sizes, data.frame
    ruled = cgapp.learn(data, cgapp.Prior(network=PLANTED, arrow_odds=1), cgapp.Constraints(max_parents=0))
    assert ruled.prior.sizes == sizes
    assert cgapp.with_sizes(cgapp.load(frame.iloc[::-1, ::-1].assign(dose=1000 * frame.dose + 7))).sizes == sizes


def test_what_the_user_gives_is_kept(data, rats):
    chosen = chosen_sizes(data)
    assert cgapp.learn(data, cgapp.Prior(iss=7)).prior.sizes == (7, 7, 7)
    assert cgapp.with_sizes(data, cgapp.Prior(rho=3)).sizes == (chosen.categories, chosen.measurements, 3)
    assert cgapp.learn(rats, cgapp.Prior(scale="bottcher")).prior.nu == 12


def test_a_table_of_one_kind_has_one_size(data):
    for names in (data.discrete, data.continuous):
        table = cgapp.load(data.frame[list(names)])
        assert len(set(cgapp.with_sizes(table).sizes)) == 1
        assert evidence_for_sizes(table).dropna(axis="columns").shape[1] == 2


def test_scores_at_many_sizes_equal_those_at_each(data):
    sizes, scorer = np.array([0.01, 1, 50]), local_score(data, cgapp.Prior(iss=4))
    for child, parents in [("habit", ["group", "hand"]), ("marker", ["site", "dose", "income"]), ("dose", [])]:
        index = scorer.table.index
        together = scorer.family_at_sizes(index[child], tuple(sorted(index[name] for name in parents)), sizes)
        each = [family_score(data, child, parents, cgapp.Prior(iss=size, kappa=4)) for size in sizes]
        assert np.diff(together) == pytest.approx(np.diff(each))


def test_a_sweep_passes_through_the_users_own_point(data):
    for prior in (cgapp.Prior(), cgapp.Prior(iss=7, nu=0.3, rho=0.9)):
        own = cgapp.learn(data, prior, top=6)
        sweep = cgapp.sensitivity(data, prior, probabilities=False)
        assert sweep.at(own.prior.iss).ranking.prior == own.prior
        assert sweep.at(own.prior.iss).ranking.networks == own.networks
        ratios = [point.ranking.prior.rho / point.iss for point in sweep.points]
        assert ratios == pytest.approx([own.prior.rho / own.prior.iss] * len(ratios))


def test_a_fitted_prior_network_does_not_make_huge_sizes_plausible(data):
    prior = cgapp.Prior(network=PLANTED, observed_frequencies=True)
    sweep = cgapp.sensitivity(data, prior, iss=np.geomspace(0.1, 1e5, 7), probabilities=False)
    assert sweep.summary.log_score.idxmax() > 3 and not sweep.plausible[4:].any()


def test_a_saved_analysis_keeps_its_chosen_sizes(data, monkeypatch):
    saved = cgapp.save_analysis(cgapp.Analysis(data))
    monkeypatch.setattr("cgapp.search.sizing.SIZES", np.array([1.0]))  # as if a later version chose otherwise
    opened = cgapp.open_analysis(saved)
    assert opened.prior.iss is None and opened.learn().prior == cgapp.with_sizes(data)
