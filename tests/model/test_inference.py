import numpy as np
import pandas as pd
import pytest

from cgapp import Constraints, InputError, Prior, fit, load
from cgapp.local import configured
from cgapp.model import inference, patterns
from tests.model.networks import brute_force, numbers, random_evidence, random_model, simulated


@pytest.fixture(params=["listing", "elimination"])
def exact_method(request, monkeypatch):
    limit = 10**9 if request.param == "listing" else 0
    monkeypatch.setattr(inference, "FEW_CASES", limit)
    monkeypatch.setattr(inference, "WORTH_PLANNING", limit)


@pytest.fixture
def sampling(monkeypatch):
    monkeypatch.setattr(inference, "FEW_CASES", 0)
    monkeypatch.setattr(inference, "WORTH_PLANNING", 0)
    monkeypatch.setattr(patterns, "MOST_WORK", 0)


@pytest.mark.parametrize("seed", range(12))
def test_what_if_equals_brute_force(seed, exact_method):
    model, random = random_model(seed), np.random.default_rng(seed)
    for share in (0.3, 0.6):
        observe = random_evidence(model, random, share)
        intervene = {name: observe.pop(name) for name in list(observe) if random.random() < 0.3}
        expected, _ = brute_force(model, observe, intervene)
        found = model.what_if(observe, intervene)
        assert found.exact and set(found) == set(expected)
        for name, answer in found.items():
            np.testing.assert_allclose(numbers(answer), expected[name], rtol=1e-6, atol=1e-8)


@pytest.mark.parametrize("shape", [(5, 0), (0, 5), (3, 3)])
def test_rows_with_their_own_gaps_equal_brute_force(shape, exact_method):
    model = random_model(1, *shape)
    frame = model.data.frame.head(12)
    frame = frame.mask(np.random.default_rng(0).random(frame.shape) < 0.4)
    rows = [row.dropna().to_dict() for _, row in frame.iterrows()]
    np.testing.assert_allclose(model.log_density(frame), [brute_force(model, row)[1] for row in rows], atol=1e-7)
    for target in {model.data.variables[0], *model.data.discrete[-1:], *model.data.continuous[-1:]}:
        expected = np.array(
            [brute_force(model, {k: v for k, v in row.items() if k != target})[0][target] for row in rows]
        )
        np.testing.assert_allclose(model.predict(frame, target).iloc[:, : expected.shape[1]], expected, rtol=1e-6)


@pytest.mark.parametrize("guide", [2**12, 4])
def test_sampling_agrees_with_brute_force_within_its_stated_error(sampling, monkeypatch, guide):
    monkeypatch.setattr(patterns, "LARGEST_GUIDE", guide)
    deviations = []
    for seed in range(10):
        model = random_model(seed)
        observe = random_evidence(model, np.random.default_rng(seed))
        expected, _ = brute_force(model, observe)
        for name, answer in model.what_if(observe, seed=seed).items():
            assert not answer.exact
            miss = np.abs(numbers(answer) - expected[name])
            deviations.append((miss.max() if name in model.data.levels else miss[0]) / answer.error)
    assert max(deviations) < 4.5
    assert 0.2 < np.mean(deviations) < 1.3


def test_sampled_density_and_intervention(sampling, monkeypatch):
    monkeypatch.setattr(patterns, "LARGEST_TABLE", 4)
    model = random_model(3, rows=400)
    row = model.data.frame.iloc[0]
    observe, intervene = {name: row[name] for name in model.data.continuous[:2]}, {"d1": row["d1"]}
    assert model.log_density(pd.DataFrame([observe]))[0] == pytest.approx(brute_force(model, observe)[1], abs=0.2)
    expected, _ = brute_force(model, observe, intervene)
    for name, answer in model.what_if(observe, intervene).items():
        assert abs(numbers(answer)[0] - expected[name][0]) < 4.5 * answer.error


def test_seeing_speaks_of_causes_and_doing_does_not(rats):
    model = fit(rats, [("drug", "w1"), ("w1", "w2")])
    before, seen, done = model.what_if(), model.what_if({"w1": 15}), model.what_if(intervene={"w1": 15})
    assert seen["drug"].probabilities["D3"] > 0.9
    np.testing.assert_allclose(done["drug"].probabilities, before["drug"].probabilities)
    assert done["w2"].mean == pytest.approx(seen["w2"].mean) and done["w2"].mean > before["w2"].mean + 2


def test_an_intervention_names_the_arrows_that_an_equivalent_network_reverses(rats):
    one, other = fit(rats, [("w1", "w2")]), fit(rats, [("w2", "w1")])
    assert one.what_if(intervene={"w1": 15}).reversible == (("w1", "w2"),)
    assert one.what_if(intervene={"w1": 15})["w2"].mean > other.what_if(intervene={"w1": 15})["w2"].mean + 2
    assert one.what_if({"w1": 15})["w2"].mean == pytest.approx(other.what_if({"w1": 15})["w2"].mean)
    assert not one.what_if({"w1": 15}).reversible
    assert not one.what_if(intervene={"sex": "F"}).reversible
    assert not one.what_if(intervene={"w1": 15}, rules=Constraints(tiers=[["w1"], ["w2"]])).reversible


def test_an_unseen_configuration_is_flagged_and_finite(rats, exact_method):
    frame = rats.frame
    data = load(frame[(frame.sex != "F") | (frame.drug != "D3")], discrete=["sex", "drug"], continuous=["w1", "w2"])
    model = fit(data, [("sex", "w1"), ("drug", "w1"), ("w1", "w2")], Prior(iss=0.01, regression="separate"))
    unseen = model.what_if({"sex": "F", "drug": "D3"})
    assert unseen["w1"].prior_only and unseen["w2"].partly_prior and not unseen["w2"].prior_only
    assert unseen["w1"].mean == pytest.approx(data.frame.w1.mean())
    assert unseen["w1"].sd == pytest.approx(data.frame.w1.std(ddof=0))
    assert np.isfinite(unseen.table()[["mean", "sd", "lower", "upper"]]).all(axis=None)
    assert not model.what_if({"sex": "M", "drug": "D3"})["w1"].prior_only
    assert model.what_if({"drug": "D3"})["w1"].prior_share == pytest.approx(8 / 20, abs=1e-3)
    assert model.what_if({"drug": "D3"})["w2"].unseen_share == pytest.approx(8 / 20, abs=1e-3)
    # A well-fitted child pins the value down, although its own family says nothing.
    pinned = model.what_if({"sex": "F", "drug": "D3", "w2": 9})["w1"]
    assert 5 < pinned.upper - pinned.lower < 20


@pytest.mark.parametrize("seed", range(4))
def test_listing_and_elimination_agree_on_intervals_and_flags(seed, monkeypatch):
    model, found = random_model(seed, rows=25), []
    observe = random_evidence(model, np.random.default_rng(seed))
    for limit in (0, 10**9):
        monkeypatch.setattr(inference, "FEW_CASES", limit)
        monkeypatch.setattr(inference, "WORTH_PLANNING", limit)
        answers = model.what_if(observe).values()
        found.append([(each.prior_share, each.unseen_share, getattr(each, "upper", 0)) for each in answers])
    np.testing.assert_allclose(*found, rtol=1e-6, atol=1e-9)


def test_a_family_that_lists_only_its_seen_configurations_answers_alike(monkeypatch):
    data, _ = simulated(4, 2, 40, 0)
    arrows = [(parent, child) for parent in ("d1", "d2", "d3") for child in ("d4", "c1")] + [("c1", "c2")]
    full = fit(data, arrows, Prior(regression="separate"))
    monkeypatch.setattr(configured, "MOST_LISTED", 2)
    partial, rows = fit(data, arrows, full.prior), full.sample(300)
    assert len(partial.families["c1"].keys) < len(full.families["c1"].keys)
    pd.testing.assert_frame_equal(partial.sample(300), rows)
    np.testing.assert_allclose(partial.log_density(rows), full.log_density(rows))
    for target in ("d1", "c1"):
        pd.testing.assert_frame_equal(partial.predict(rows, target), full.predict(rows, target))
    np.testing.assert_allclose(partial.parameters()["c1"].variances, full.parameters()["c1"].variances)


def test_wide_networks_stay_finite_and_agree_with_simulation():
    data, arrows = simulated(80, 120, 500, 0)
    model = fit(data, arrows)
    answers, rows = model.what_if(targets=data.continuous[::4], draws=1000), model.sample(40_000)
    assert not answers.exact and any(answer.exact for answer in answers.values())
    for name, answer in answers.items():
        assert abs(answer.mean - rows[name].mean()) < 4.5 * np.hypot(answer.error, answer.sd / 200)
    gappy = data.frame.head(5).mask(np.random.default_rng(0).random((5, 200)) < 0.5)
    assert np.isfinite(model.predict(gappy, "c1")).all(axis=None)
    assert np.isfinite(model.log_density(gappy)).all()


def test_the_drawn_distribution_has_the_stated_mean(rats):
    answer = fit(rats, [("drug", "w1"), ("w1", "w2")]).what_if({"w2": 9})["w1"]
    edges = np.linspace(-20, 40, 2001)
    assert np.diff(answer.cdf(edges)) @ (edges[1:] + edges[:-1]) / 2 == pytest.approx(answer.mean, abs=1e-4)
    assert np.diff(answer.cdf(np.array(answer.span())))[0] > 0.98


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ({"observe": {"drug": "D9"}}, "D9"),
        ({"observe": {"dose": 1}}, "dose"),
        ({"observe": {"w1": float("nan")}}, "w1"),
        ({"observe": {"w1": "heavy"}}, "heavy"),
        ({"observe": {"w1": 1e200}}, "too large"),
        ({"observe": {"w1": 1}, "intervene": {"w1": 2}}, "Choose one"),
        ({"observe": {"w1": 1}, "targets": ["w1"]}, "Choose one"),
        ({"level": 90}, "level"),
        ({"draws": 0}, "draws"),
    ],
)
def test_bad_questions_are_refused_by_name(rats, question, words):
    with pytest.raises(InputError, match=words):
        fit(rats, [("drug", "w1")]).what_if(**question)
