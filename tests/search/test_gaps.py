"""Tables with gaps: the Gibbs sweep against exact inference, and every analysis against the truth."""

import numpy as np
import pandas as pd
import pytest
from scipy import special

import cgapp
from cgapp.data import examples
from cgapp.model import adjusted_data, mismatches, real_and_simulated, residuals
from cgapp.search import completions
from cgapp.search.gaps import gibbs
from cgapp.statistics.standard import standard_table
from tests import brute
from tests.answers import trials


@pytest.mark.parametrize(("regression", "seed"), [("separate", 0), ("additive", 1), ("separate", 2)])
def test_sweeps_reach_the_distribution_that_exact_inference_gives(regression, seed):
    rng = np.random.default_rng(seed)
    data = brute.as_it_is(brute.random_table(rng, 2, 4, 3000))
    model = cgapp.fit(data, brute.random_dag(rng, data, 0.7), cgapp.Prior(iss=1, regression=regression))
    table, rows, gaps = standard_table(data), 4000, np.array([1, 0, 1, 1, 0, 1], bool)
    codes, values = table.encoded_rows(np.zeros(rows, int))
    filled = gibbs.Filled(codes.astype(np.uint8), values, np.tile(gaps, (rows, 1)), np.tile([-1e9, 1e9], (4, 1)))
    for _ in range(60):
        gibbs.sweep(model.network.flat, filled, rng.random(rows), rng.standard_normal(3 * rows))
    exact = model.what_if(observe=data.frame.iloc[0][["d1", "c2"]].to_dict())
    chances = exact["d0"].probabilities.to_numpy()
    assert np.bincount(filled.codes[0], minlength=len(chances)) / rows == pytest.approx(chances, abs=0.03)
    for place in (0, 1, 3):
        answer = exact[f"c{place}"]
        assert (values[place].mean(), values[place].std()) == pytest.approx(
            (answer.mean, answer.sd), abs=0.06 * answer.sd
        )


@pytest.fixture(scope="module")
def whole():
    """x → y → z and x → sick, beside noise."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=800)
    y, sick = 2 * x + rng.normal(size=800), rng.random(800) < special.expit(1.5 * x)
    columns = {"x": x, "y": y, "z": y + rng.normal(0, 2, 800), "sick": np.where(sick, "yes", "no")}
    return pd.DataFrame(columns | {"noise": rng.normal(size=800), "coin": rng.choice(list("ht"), 800)})


@pytest.fixture(scope="module")
def data(whole):
    """y is missing mostly where z is high, so that the complete rows are biased."""
    table = trials.blanked(whole, 0.15, 0).assign(z=whole.z)
    return cgapp.load(table.assign(y=table.y.mask(np.random.default_rng(1).random(800) < special.expit(whole.z - 1))))


ARROWS = (("x", "sick"), ("x", "y"), ("y", "z"))
RULES = cgapp.Constraints(tiers=[["x"], ["y", "sick"], ["z"]])


def test_completions_keep_what_was_seen_and_depend_on_the_table_alone(data):
    tables = completions(data)
    assert data.rows == 800 and len(tables) == 8 and all(each.gaps is None for each in tables)
    pd.testing.assert_frame_equal(tables[3].frame.where(data.frame.notna()), data.frame)
    again = completions(cgapp.load(data.table[data.table.columns[::-1]]))[3]
    pd.testing.assert_frame_equal(again.frame[list(data.variables)], tables[3].frame)


def test_every_analysis_uses_the_rows_with_gaps_and_says_what_it_assumes(data):
    ranking, found = cgapp.learn(data, rules=RULES), cgapp.arrow_probabilities(data, rules=RULES)
    assert ranking.networks[0].arrows == ARROWS and not ranking.optimal and ranking.coverage is None
    assert ranking.networks[0].log_score == pytest.approx(cgapp.score(data, ARROWS))
    sweep, stability = cgapp.sensitivity(data, rules=RULES, iss=[2, 8]), cgapp.bootstrap(data, rules=RULES, resamples=8)
    assert not found.exact and sweep.best(2) == ARROWS
    for each in (found, stability):
        assert set(zip(each.consensus().parent, each.consensus().child, strict=True)) == set(ARROWS)
    for each in (ranking, found, sweep, stability):
        assert "estimated" in each.verdict and "missing at random" in each.verdict
    assert cgapp.explain_arrow(data, ARROWS, "coin", "sick", iss=[1, 10]).log_odds < 0
    assert cgapp.analysis.compare_complete_rows(data, rules=RULES).complete == len(data.frame.dropna())
    validation = cgapp.cross_validate(data, [ARROWS, []], folds=4)
    errors = validation.errors.query("network == 1").set_index("variable").error
    assert validation.table.difference[1] < -0.4 and errors["noise"] == pytest.approx(data.frame.noise.std(), rel=0.02)


def test_a_fit_is_free_of_the_bias_of_the_complete_rows(data, whole):
    model, complete = cgapp.fit(data, ARROWS), cgapp.fit(data.complete_in(data.variables), ARROWS)
    slope = np.polyfit(whole.y, whole.z, 1)[0]
    found, biased = (cgapp.describe_arrow(each, "y", "z") for each in (model, complete))
    assert found.lower < slope < found.upper and biased.upper < slope
    assert model.rows == 800 and model.what_if()["y"].mean == pytest.approx(whole.y.mean(), abs=0.15)
    assert complete.what_if()["y"].mean < whole.y.mean() - 0.8
    known = len(data.frame[["x", "y"]].dropna())
    assert len(residuals(model, "y")) == len(adjusted_data(model, "x", "y")) == known
    assert np.isfinite(mismatches(*real_and_simulated(model)).distance).all()
    assert model.update(data.frame[:20]).rows == 820


def test_intervals_are_as_wide_as_the_rows_that_were_seen_allow(whole):
    """With gaps in the child alone, the rows that have it hold all the information."""
    arrows, ratios = [("y", "z"), ("x", "sick")], []

    def widths(data):
        model = cgapp.fit(data, arrows)
        found = [*(cgapp.describe_arrow(model, *arrow) for arrow in arrows), *map(model.summary, ("z", "sick"))]
        return np.hstack([each.upper - each.lower for each in found])

    for rows in range(200, 280, 10):  # eight completions give a rough variance, so several tables are needed
        data = cgapp.load(whole.assign(z=whole.z[:rows], sick=whole.sick[:rows])[["x", "y", "z", "sick"]])
        ratios.append(widths(data) / widths(data.take(np.arange(rows))))
    assert np.mean(ratios, axis=0) == pytest.approx(1.05, abs=0.25)  # as if nothing were missing, it would be 0.55


def test_an_arrow_too_weak_to_be_found_is_not_shrunk_by_its_gaps():
    rng = np.random.default_rng(3)
    x = rng.normal(size=2000)
    y = np.where(np.arange(2000) < 600, 0.09 * x + rng.normal(size=2000), np.nan)
    data = cgapp.load(pd.DataFrame({"x": x, "y": y}))
    assert not cgapp.learn(data).networks[0].arrows
    found = cgapp.describe_arrow(cgapp.fit(data, [("x", "y")]), "x", "y")
    assert found.size == pytest.approx(np.polyfit(x[:600], y[:600], 1)[0], abs=0.025)


@pytest.mark.parametrize("share", [0.2, 0.5])
def test_shuffled_columns_with_gaps_give_no_links(share):
    data = cgapp.load(trials.blanked(trials.shuffled(cgapp.load(examples.penguins()), 0).frame, share, 0))
    assert not cgapp.learn(data).networks[0].arrows and cgapp.arrow_probabilities(data).consensus().empty


def test_counted_cases_with_gaps_are_drawn_one_by_one():
    table = pd.DataFrame({"a": list("uuvvuv"), "b": [*"pqpq", None, None], "n": [90, 10, 10, 90, 200, 200]})
    data = cgapp.load(table, counts="n", gaps={"b": "keep"})
    assert all(each.total_weight == 600 and each.rows == 404 for each in completions(data))
    chance = cgapp.fit(data, [("a", "b")]).summary("b").loc["u"].iloc[0]
    assert chance.lower < 0.9 < chance.upper and chance.lower > 0.75
    assert np.isfinite(cgapp.cross_validate(data, [[("a", "b")]], folds=3).table.log_density).all()


def test_a_search_that_is_cancelled_while_the_gaps_are_drawn_still_answers(data):
    def stop(fraction, stage):
        raise cgapp.Cancelled

    ranking = cgapp.learn(cgapp.load(data.table), cgapp.Prior(iss=3), progress=stop)
    assert ranking.cancelled and ranking.prior.iss == 3 and ranking.networks[0].arrows == ()


def test_a_table_with_gaps_is_saved_and_frozen_with_them(data):
    prior = cgapp.prior.freeze(data, cgapp.Prior(network=[("x", "noise"), ("coin", "sick")]))
    known = data.frame[["x", "noise"]].dropna()
    assert prior.parameters["noise"].slopes[0][0] == pytest.approx(np.polyfit(known.x, known.noise, 1)[0])
    opened = cgapp.open_analysis(cgapp.save_analysis(cgapp.Analysis(data, prior)))
    pd.testing.assert_frame_equal(opened.data.frame, data.frame)
    assert cgapp.score(opened.data, ARROWS, opened.prior) == cgapp.score(data, ARROWS, prior)


def test_random_completions_vary_as_the_truth_does(data, whole):
    model = cgapp.fit(data, ARROWS)
    filled = model.fill_in(data.frame, completions=4, seed=1)
    pd.testing.assert_frame_equal(filled, model.fill_in(data.frame, completions=4, seed=1))
    assert filled.index.names == ["completion", None] and filled.notna().all(axis=None) and len(filled) == 3200
    gaps = data.frame.y.isna()
    assert ((filled.loc[1].y == filled.loc[2].y) != gaps).all()
    np.testing.assert_allclose(filled[["x", "y", "z"]].cov(), whole[["x", "y", "z"]].cov(), rtol=0.1)
    assert filled.x.corr(filled.sick == "yes") == pytest.approx(whole.x.corr(whole.sick == "yes"), abs=0.05)


def test_a_value_that_only_one_group_has_is_not_linked_to_that_group(whole):
    data = cgapp.load(whole.assign(noise=whole.noise.where((whole.coin == "h") & (whole.sick == "yes"))))
    assert not [arrow for arrow in cgapp.learn(data).networks[0].arrows if "noise" in arrow]
