"""Under the defaults, shuffled columns give nothing."""

import numpy as np
import pandas as pd
import pytest

import cgapp
from cgapp.analysis import dag_priors, transform_flips
from tests.answers.trials import planted, shuffled, skewed


@pytest.fixture(scope="module", params=[(planted, 120), (skewed, 400)], ids=["planted", "skewed"])
def noise(request):
    table, rows = request.param
    return shuffled(cgapp.load(table(rows, 0)), 0)


def test_no_search_finds_a_link(noise):
    assert cgapp.learn(noise).networks[0].arrows == ()
    assert cgapp.arrow_probabilities(noise).consensus(0.5).empty
    assert cgapp.bootstrap(noise, resamples=30).consensus(0.5).empty
    assert cgapp.optimal_iss(noise).network == ()


def test_no_link_holds_or_flips_over_the_priors(noise):
    sweep = cgapp.sensitivity(noise, iss=cgapp.analysis.default_sizes(noise, cgapp.Prior(), 9))
    assert set(sweep.verdicts.verdict) == {"no evidence"}
    assert "absent" not in (sweep.verdict + " ".join(sweep.verdicts.explanation)).lower()
    sparse = {label: prior for label, prior in dag_priors(noise, cgapp.Prior()).items() if label != "Uniform"}
    assert cgapp.compare_priors(noise, sparse).links.probability.max() < 0.5
    assert transform_flips(noise, ()).links.with_transforms.lt(0.5).all()


def test_no_arrow_is_worth_adding_or_predicts_anything(noise):
    arrows = [("group", name) for name in noise.continuous]
    assert cgapp.compare_networks(noise, arrows, ()).log_factor < 0
    assert all(cgapp.explain_arrow(noise, (), *arrow, iss=[4]).moves.log_odds.max() < 0 for arrow in arrows)
    assert cgapp.cross_validate(noise, {"none": (), "some": arrows}).table.difference[0] == 0
    blend = cgapp.average(noise, cgapp.learn(noise))
    usual, given = blend.what_if(), blend.what_if({"group": "c"})
    assert all(abs(given[name].mean - usual[name].mean) < 0.05 * usual[name].sd for name in noise.continuous)


@pytest.mark.parametrize("copies", ["twice", "with replacement"])
def test_copied_rows_give_the_bootstrap_no_links(noise, copies):
    rows = np.arange(noise.rows)
    rows = np.tile(rows, 2) if copies == "twice" else np.random.default_rng(0).choice(rows, 3 * len(rows))
    found = cgapp.bootstrap(cgapp.load(noise.frame.iloc[rows], discrete=noise.discrete), resamples=30)
    assert found.consensus(0.5).empty
    assert found.copies == len(rows) - len(set(rows)) and "copied rows did not count" in found.verdict


@pytest.mark.parametrize("copied", [[1000], [500], [1000, 1000]], ids=["twice", "half twice", "three times"])
def test_copies_are_found_among_categories_that_also_agree_by_chance(copied):
    table = pd.DataFrame(np.random.default_rng(0).choice(list("xob"), (1000, 9))).add_prefix("square ")
    assert table.duplicated().any() and cgapp.bootstrap(cgapp.load(table), resamples=1).copies == 0
    found = cgapp.bootstrap(cgapp.load(pd.concat([table, *map(table.head, copied)])), resamples=20)
    assert found.copies >= sum(copied) and found.consensus(0.5).empty


def test_a_replicated_design_has_no_copies():
    design = pd.MultiIndex.from_product([list("abcd")] * 3, names=list("uvw")).to_frame(index=False)
    table = pd.concat([design, design]).assign(fails=lambda rows: rows.u == "a")
    assert cgapp.bootstrap(cgapp.load(table), resamples=1).copies == 0


def test_rows_that_agree_by_chance_all_count():
    random = np.random.default_rng(0)
    ill = random.random(2000) < 0.3
    symptoms = pd.DataFrame({f"s{i}": random.random(2000) < np.where(ill, 0.5, 0.02) for i in range(24)})
    for table in (symptoms, symptoms.iloc[:, :4], symptoms.iloc[:, :3].assign(age=random.integers(20, 60, 2000))):
        assert table.duplicated().mean() > 0.4
        assert cgapp.bootstrap(cgapp.load(table), resamples=1).copies == 0


@pytest.mark.parametrize(
    "name", ["processed.cleveland.data", "penguins.csv", "birthwt.csv", "mtcars.csv", "auto-mpg.csv"]
)
def test_a_shuffled_real_table_gives_the_bootstrap_no_links(shared, name):
    data = shuffled(cgapp.load(shared / "data/real" / name), 0)
    assert cgapp.bootstrap(data, resamples=20).consensus(0.5).empty
