import random
from dataclasses import replace

import pytest

import cgapp
from cgapp.choices import Analysis, Aside, Settings, carry_over
from cgapp.choices.appending import appended
from cgapp.choices.differences import difference
from cgapp.data import examples, revise
from cgapp.prior import Regression, Table

ARROWS = (("drug", "w1"), ("w1", "w2"))


@pytest.fixture
def chosen():
    edits = {"sex": Table((), [[0.3, 0.7]]), "w2": Regression((), ("w1",), [0], [[1]], [4])}
    return Analysis(
        cgapp.load(examples.rats(), name="rats"),
        cgapp.Prior(iss=12, network=ARROWS, beliefs={("sex", "w2"): 0.9}, parameters=edits),
        cgapp.Constraints(
            forbidden=[("sex", "drug")], required=[("w1", "w2")], tiers=[["sex", "drug"], ["w1"], ["w2"]]
        ),
        Settings(start=ARROWS),
        named={"mine": ARROWS},
    )


def columns(analysis, **choices):
    return carry_over(analysis, data=revise(analysis.data, choices))


def choices_of(analysis):
    return analysis.prior, analysis.rules, analysis.settings, analysis.named, analysis.aside


def test_a_column_left_out_takes_only_its_own_choices_with_it_and_brings_them_back(chosen):
    without = columns(chosen, ignore=["w2"])
    after = without.analysis
    assert after.prior.network == after.named["mine"] == after.settings.start == (("drug", "w1"),)
    assert list(after.prior.parameters) == ["sex"]
    assert after.rules == cgapp.Constraints(forbidden=[("sex", "drug")], tiers=[["sex", "drug"], ["w1"]])
    assert set(without.set_aside) == {
        "the tier of w2",
        "the required arrow w1 → w2",
        "the prior arrow w1 → w2",
        "the starting arrow w1 → w2",
        "the belief in sex → w2",
        "the arrow w1 → w2 of “mine”",
        "your parameters for w2",
    }
    assert after.learn().optimal and not without.lost

    back = columns(after)
    assert choices_of(back.analysis) == choices_of(chosen)
    assert (set(back.returned), back.set_aside, back.lost) == (set(without.set_aside), (), ())


@pytest.mark.parametrize("seed", range(8))
def test_any_tour_of_column_choices_ends_where_it_began(chosen, seed):
    rng, analysis = random.Random(seed), chosen
    for _ in range(6):
        ignore = rng.sample(chosen.data.variables, rng.randint(0, 2))
        bins = {name: 2 for name in ("w1", "w2") if name not in ignore and rng.random() < 0.4}
        carried = columns(analysis, ignore=ignore, bins=bins)
        analysis = carried.analysis
        assert not carried.lost
        assert analysis.learn().networks  # what is in use fits the table
    assert choices_of(columns(analysis).analysis) == choices_of(chosen)


def test_a_returning_choice_yields_to_a_newer_one_that_it_contradicts(chosen):
    without = columns(chosen, ignore=["w2"]).analysis
    assert (without.prior.network, without.rules.required) == ((("drug", "w1"),), ())
    limited = carry_over(without, rules=replace(without.rules, max_parents=0)).analysis
    back = columns(limited)
    assert back.lost == ("the required arrow w1 → w2",)
    assert (back.analysis.rules.max_parents, back.analysis.prior) == (0, chosen.prior)
    assert back.analysis.aside == Aside()


def test_only_the_prior_network_gives_up_an_arrow_whose_child_becomes_a_category(chosen):
    binned = columns(chosen, bins={"w2": 2}).analysis
    assert binned.prior.network == (("drug", "w1"),)
    assert (binned.rules, binned.named, binned.settings) == (chosen.rules, chosen.named, chosen.settings)


@pytest.mark.parametrize(
    ("absent", "edited", "expected"),
    [
        ("sex", [["w1"], ["drug"], ["w2"]], (("w1",), ("sex", "drug"), ("w2",))),
        ("w1", [["sex"], ["drug"], ["w2"]], (("sex",), ("drug",), ("w1",), ("w2",))),
        ("w1", [["w2"]], (("w1",), ("w2",))),
    ],
)
def test_a_variable_finds_its_place_in_tiers_that_were_edited_meanwhile(chosen, absent, edited, expected):
    without = columns(chosen, ignore=[absent]).analysis
    without = carry_over(without, rules=replace(without.rules, tiers=edited)).analysis
    assert columns(without).analysis.rules.tiers == expected


def test_typed_parameters_wait_for_their_parents_but_not_after_being_removed(chosen):
    wider = carry_over(chosen, prior=chosen.prior.with_network([*ARROWS, ("sex", "w2")]))
    assert (wider.set_aside, list(wider.analysis.prior.parameters)) == (("your parameters for w2",), ["sex"])
    back = carry_over(wider.analysis, prior=wider.analysis.prior.with_network(ARROWS))
    assert (back.returned, choices_of(back.analysis)) == (wider.set_aside, choices_of(chosen))
    assert columns(chosen, transform={"w1": "log"}).set_aside == wider.set_aside  # a slope means something else then
    removed = carry_over(chosen, prior=replace(chosen.prior, parameters={})).analysis
    assert (removed.prior.parameters, removed.aside) == ({}, Aside())


def test_a_forgotten_network_leaves_no_arrow_waiting(chosen):
    without = columns(chosen, ignore=["w2"]).analysis
    renamed = carry_over(carry_over(without, named={}).analysis, named={"mine": ()}, settings=Settings(start=()))
    back = columns(renamed.analysis).analysis
    assert (back.named, back.settings.start, renamed.returned) == ({"mine": ()}, (), ())


def test_another_table_gets_the_column_choices_that_fit_it():
    table = examples.rats().assign(age=lambda rats: rats.w1 * 1.5 + rats.index % 5)
    old = Analysis(cgapp.load(table, ignore=["sex"], bins={"w1": 2, "age": 2}, continuous=["w2"]))
    carried = carry_over(old, data=cgapp.load(table.drop(columns="age").assign(w2=["lost", "kept"] * 12)))
    assert carried.analysis.data.choices == {"ignore": ["sex"], "bins": {"w1": 2}}
    assert set(carried.lost) == {"the column choices for age", "the column choices for w2"}


def test_changes_that_do_not_fit_are_refused(chosen):
    with pytest.raises(cgapp.InputError, match="no variable age"):
        carry_over(chosen, rules=cgapp.Constraints(tiers=[["age"]]))
    with pytest.raises(cgapp.InputError, match="loaded table"):
        carry_over(chosen, data=examples.rats())


def test_each_change_is_named_without_its_consequences(chosen):
    prior, rules, data = chosen.prior, chosen.rules, chosen.data
    changes = {
        "": {"prior": replace(prior), "data": revise(data, {})},
        "leaving out w1": {"data": revise(data, {"ignore": ["w1"]})},
        "appending 24 rows": {"data": appended(data, examples.rats(), "more")},
        "making w2 discrete": {"data": revise(data, {"bins": {"w2": 2}})},
        "changing the transform of w1": {"data": revise(data, {"transform": {"w1": "log"}})},
        "adding the prior arrow sex → w2": {"prior": prior.with_network([*ARROWS, ("sex", "w2")])},
        "clearing the prior network": {"prior": prior.with_network([])},
        "changing the prior network": {"prior": prior.with_network([("sex", "w1")])},
        "changing the parameters of sex and w2": {"prior": replace(prior, parameters={})},
        "setting the imaginary sample size to 2,000": {"prior": replace(prior, iss=2000)},
        "changing the scale": {"prior": replace(prior, scale="heckerman", iss=24)},
        "removing the ban on sex → drug": {"rules": replace(rules, forbidden=[])},
        "putting drug in tier 2": {"rules": replace(rules, tiers=[["sex"], ["drug", "w1"], ["w2"]])},
        "taking w1 out of the tiers": {"rules": replace(rules, tiers=[["sex", "drug"], ["w2"]])},
        "setting the parent limit to 2": {"rules": replace(rules, max_parents=2)},
        "changing the search method": {"settings": replace(chosen.settings, method="greedy")},
        "forgetting “mine”": {"named": {}},
        "moving sex": {"positions": {"sex": (0, 0)}},
    }
    assert [difference(chosen, carry_over(chosen, **change).analysis) for change in changes.values()] == list(changes)
