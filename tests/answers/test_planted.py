"""Under the defaults, planted links are found and no others, intervals cover, and probabilities mean what they say."""

import numpy as np
import pandas as pd
import pytest

import cgapp
from cgapp.analysis import dag_priors
from tests.answers import trials
from tests.answers.trials import PLANTED, links, planted


@pytest.fixture(scope="module", params=[0, 1])
def data(request):
    return cgapp.load(planted(400, request.param))


def consensus(found, least):
    return links(found.consensus(least)[["parent", "child"]].to_numpy())


def test_every_search_finds_the_planted_links_alone(data):
    assert links(cgapp.learn(data).networks[0].arrows) == links(PLANTED)
    probabilities, stability = cgapp.arrow_probabilities(data), cgapp.bootstrap(data, resamples=20)
    assert consensus(probabilities, 0.5) == consensus(probabilities, 0.9) == links(PLANTED)
    assert consensus(stability, 0.5) == consensus(stability, 0.85) == links(PLANTED)
    assert links(cgapp.optimal_iss(data).network) >= links(PLANTED)


def test_they_hold_over_the_plausible_priors(data):
    sweep = cgapp.sensitivity(data, iss=cgapp.analysis.default_sizes(data, cgapp.Prior(), 13))
    held = sweep.verdicts.query("verdict != 'no evidence'")
    assert links(held[["parent", "child"]].to_numpy()) == links(PLANTED) and set(held.verdict) == {"holds"}
    assert len(sweep.points[-1].best) > len(PLANTED) and not sweep.plausible[-1]
    grid = cgapp.compare_priors(data, dag_priors(data, cgapp.Prior()))
    assert all(links(point.best) >= links(PLANTED) for point in grid.points.values())


def test_each_has_evidence_and_predicts(data):
    for arrow in PLANTED:
        assert cgapp.compare_networks(data, PLANTED, PLANTED - {arrow}).log_factor > 5
        assert cgapp.explain_arrow(data, PLANTED, *arrow, iss=[4]).moves.set_index("move").log_odds["remove"] < -5
    errors = cgapp.cross_validate(data, [PLANTED]).errors.set_index("variable").error
    assert errors["marker"] == pytest.approx(0.1, rel=0.15)
    blend = cgapp.average(data, cgapp.learn(data))
    assert blend.what_if(intervene={"group": "c"})["response"].mean == pytest.approx(5 + 1.5 * 26, abs=1)


@pytest.mark.parametrize("others", [0, 30])
def test_an_unbalanced_factor_is_no_parent_of_a_well_predicted_measurement(others):
    random = np.random.default_rng(others)
    height = random.normal(170, 10, 100)
    table = pd.DataFrame(
        {"hand": ["left"] * 10 + ["right"] * 90, "height": height, "reach": height + random.normal(size=100)}
    )
    data = cgapp.load(table.assign(**{f"other {i}": random.normal(size=100) for i in range(others)}))
    model = trials.best_model(data, effort=0.1)
    assert [arrow for arrow in model.arrows if not table.columns.intersection(arrow).empty] == [("height", "reach")]
    assert model.summary("reach").estimate.iloc[-1] == pytest.approx(
        np.std(table.reach - height), rel=0.12 if others else 0.05
    )


@pytest.mark.parametrize(
    ("name", "truth"), [("unbalanced-factor", [("height", "reach")]), ("rare-level", ["xz", "zy"])]
)
def test_the_small_cases(shared, name, truth):
    assert links(cgapp.learn(cgapp.load(shared / f"cases/{name}.csv")).networks[0].arrows) == links(truth)


def test_credible_intervals_cover():
    coverage = trials.parameter_coverage(range(80))
    # One size serves all measurements, so it widens the spread of the best predicted one by a few per cent.
    assert coverage.pop("residual sd at R² 0.99") > 0.65
    assert coverage.between(0.8, 0.98).all() and coverage.mean() == pytest.approx(0.9, abs=0.04), coverage


def test_link_probabilities_are_calibrated():
    bands = trials.link_calibration(range(200))
    assert len(bands) == 4
    error = np.sqrt(bands.probability * (1 - bands.probability) / bands.pairs)
    assert ((bands.linked - bands.probability).abs() < 2.5 * error + 0.02).all(), bands
    assert bands.linked.is_monotonic_increasing and bands.linked.iloc[0] < 0.1, bands
