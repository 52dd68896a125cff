from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import cgapp
from cgapp.analysis import default_sizes
from cgapp.analysis.sizes import crossings


def by_pair(frame):
    return frame.set_index(["parent", "child"])


def test_the_rats_give_tables_3_and_4(rats, paper):
    sweep = cgapp.sensitivity(rats, *paper, iss=[2000, 12])
    assert sweep.summary.log_score.tolist() == pytest.approx([-160.224392846, -169.377244582], abs=1e-6)
    assert sweep.summary.arrows.tolist() == [2, 4]
    assert sweep.summary.changed.tolist() == [False, True]
    links = sweep.links.set_index(["iss", "parent", "child"]).probability
    assert links[12, "sex", "w2"] == pytest.approx(0.384466445, abs=1e-6)
    assert links[2000, "drug", "w1"] == pytest.approx(0.528383763, abs=1e-6)
    assert sweep.summary.expected_arrows[0] == pytest.approx(2.533029, abs=1e-5)
    assert sorted(sweep.odds[sweep.odds.iss == 12].odds)[:-3:-1] == pytest.approx([1, 0.68], abs=0.005)


def test_a_point_is_the_same_alone_and_among_others(mixed):
    sweep = cgapp.sensitivity(mixed, iss=[0.5, 5, 50, 500], seed=3)
    for size in sweep.sizes:
        prior = cgapp.with_sizes(mixed).at_size(size)
        assert sweep.at(size).ranking.networks == cgapp.learn(mixed, prior, top=6, seed=3, effort=0.1).networks
        alone = cgapp.arrow_probabilities(mixed, prior, seed=3, effort=0.1)
        for row in sweep.links[sweep.links.iss == size].itertuples():
            assert row.probability == pytest.approx(alone.links.loc[row.parent, row.child])


def test_odds_are_differences_of_score_and_dag_prior(mixed):
    sweep = cgapp.sensitivity(mixed, cgapp.Prior(iss=4, arrow_odds=0.3), iss=[0.5, 20, 800], top=1)
    assert len(sweep.networks) > 1
    for row in sweep.odds.itertuples():
        ours, best, prior = sweep.networks[row.network], sweep.best(row.iss), cgapp.Prior(iss=row.iss)
        expected = cgapp.score(mixed, ours, prior) - cgapp.score(mixed, best, prior)
        assert row.log_odds == pytest.approx(expected + (len(ours) - len(best)) * np.log(0.3), abs=1e-8)


def test_flips_and_changes_fall_where_the_engine_says(rats, paper):
    prior, rules = paper
    sweep = cgapp.sensitivity(rats, prior, rules)
    verdicts = by_pair(sweep.verdicts)
    assert verdicts.verdict["drug", "w1"] == verdicts.verdict["w1", "w2"] == "holds"
    assert verdicts.verdict["sex", "w1"] == "no evidence"
    assert verdicts.verdict["sex", "drug"] == "forbidden"
    for pair in [("sex", "w2"), ("drug", "w2")]:
        assert verdicts.verdict[pair] == "no evidence" and "outside those sizes" in verdicts.explanation[pair]
        (flip,) = verdicts.flips[pair]
        around = [cgapp.arrow_probabilities(rats, replace(prior, iss=flip * f), rules) for f in (0.97, 1.03)]
        assert around[0].links.loc[pair] < 0.5 < around[1].links.loc[pair]
    assert "2 links hold throughout and none depends on the prior" in sweep.verdict
    assert sweep.steady_range(12) == (6.3, verdicts.flips["sex", "w2"][0])
    assert "steady: no link flips from 6.3 to 71" in sweep.verdict
    assert "is not among them" in sweep.sentences_at(90)[1] and "not steady" in sweep.sentences_at(90)[2]
    assert len(sweep.changes) == 2
    for change in sweep.changes.itertuples():
        around = [cgapp.learn(rats, replace(prior, iss=change.iss * f), rules).networks[0] for f in (0.97, 1.03)]
        assert [network.arrows for network in around] == [sweep.networks[change.below], sweep.networks[change.above]]
        assert set(around[1].arrows) - set(around[0].arrows) == set(change.added)


def test_verdicts_cover_the_sizes_that_the_data_find_plausible(rats, paper):
    sweep = cgapp.sensitivity(rats, *paper)
    heights = np.array([cgapp.score(rats, sweep.best(size), replace(paper[0], iss=size)) for size in sweep.sizes])
    assert sweep.summary.size_evidence.tolist() == pytest.approx(heights - heights.max())
    near_best = np.abs(np.log2(np.divide(sweep.sizes, sweep.sizes[heights.argmax()]))) <= 1
    assert sweep.summary.plausible.tolist() == (near_best | (heights >= heights.max() - np.log(150))).tolist()
    assert 3 < sweep.plausible.sum() < 20
    assert {sweep.summary.network.iloc[0], sweep.summary.network.iloc[-1]} <= set(sweep.leading)
    flipping = cgapp.sensitivity(rats, *paper, iss=[50, 100, 150]).verdicts.query("verdict == 'depends on the prior'")
    assert flipping.explanation.iloc[0].startswith("More probable than not only above a size of about ")


def test_a_certain_but_reversible_arrow_holds(counted_table):
    sweep = cgapp.sensitivity(counted_table([[80, 20], [20, 80]]), iss=[1, 10])
    assert sweep.verdicts[["link", "verdict"]].to_numpy().tolist() == [["a – b", "holds"]]
    assert sweep.links.direction.tolist() == pytest.approx([0.5, 0.5])
    assert not sweep.summary.changed.any()


@pytest.mark.parametrize("probabilities", [True, False])
def test_a_pair_that_cannot_be_examined_is_not_called_absent(rats, probabilities):
    rules = cgapp.Constraints(tiers=[["w1"], ["drug"]], required=[("sex", "w2")])
    sweep = cgapp.sensitivity(rats, cgapp.Prior(regression="separate"), rules, iss=[1, 10], probabilities=probabilities)
    verdicts = by_pair(sweep.verdicts)
    assert verdicts.verdict["drug", "w1"] == "cannot be examined"
    assert verdicts.verdict["sex", "w2"] == "required"
    assert sweep.links[sweep.links.link == "drug – w1"].probability.isna().tolist() == [True, True]
    assert "possibly related: drug – w1" in sweep.verdict


def test_sizes_that_the_scale_does_not_allow_are_skipped(rats, paper):
    sweep = cgapp.sensitivity(rats, *paper, iss=[1, 6, 10, 100])
    assert (sweep.sizes, sweep.skipped) == ((10, 100), (1, 6))
    assert "Skipped 2 sizes" in sweep.verdict
    with pytest.raises(cgapp.InputError, match="above 6"):
        cgapp.sensitivity(rats, *paper, iss=[1, 6])


@pytest.mark.parametrize(
    "iss", [[], [0], [-1, 2], [float("nan")], [float("inf")], ["many"], "12", range(1, 5000), [1e12]]
)
def test_bad_sizes_are_refused(rats, iss):
    with pytest.raises(cgapp.InputError, match="maginary sample size"):
        cgapp.sensitivity(rats, iss=iss)


@pytest.mark.parametrize("scale", ["proportional", "bottcher", "heckerman"])
@pytest.mark.parametrize("size", [12.1, 37, 5000, 1e9])
def test_default_sizes_are_valid_and_hold_the_priors_own(rats, scale, size):
    prior = cgapp.Prior(iss=size, scale=scale)
    sizes = default_sizes(rats, prior)
    assert len(sizes) == 25 and size in sizes
    assert all(np.isfinite(cgapp.score(rats, [], replace(prior, iss=end))) for end in (sizes[0], sizes[-1]))


def test_points_arrive_one_by_one_and_a_cancelled_sweep_keeps_them(rats):
    partials = []

    def progress(fraction, stage):
        if len(partials) >= 3:
            raise cgapp.Cancelled

    sweep = cgapp.sensitivity(rats, progress=progress, on_partial=partials.append)
    assert [len(partial.points) for partial in partials[:3]] == [1, 2, 3]
    assert sweep.cancelled and 3 <= len(sweep.sizes) < 25
    assert f"Stopped after {len(sweep.sizes)} of 25" in sweep.verdict
    pd.testing.assert_frame_equal(sweep.summary, cgapp.sensitivity(rats, iss=sweep.sizes).summary)


def test_a_table_of_one_column_has_nothing_to_judge(counted_table):
    sweep = cgapp.sensitivity(counted_table([5, 9]), iss=[1, 2])
    assert sweep.verdicts.empty and sweep.links.empty
    assert "no link holds" in sweep.verdict


def test_crossings_interpolate_on_the_log_scale():
    assert crossings(np.array([1.0, 100, 1000, 1e4]), np.array([-1.0, 1, 2, -2])) == pytest.approx([10, 10**3.5])
