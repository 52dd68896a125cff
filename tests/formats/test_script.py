from dataclasses import replace

import pytest

import cgapp
from cgapp.choices.appending import appended
from cgapp.data import examples, read_table
from cgapp.formats import python_script
from cgapp.formats.names import file_stem
from cgapp.prior import Regression, freeze


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_repeats(analysis):
    exec(python_script(analysis), names := {})
    assert (names["prior"], names["rules"]) == (analysis.prior, analysis.rules)
    assert names["result"].networks == analysis.learn().networks


def test_an_example_needs_no_file(paper):
    assert_repeats(paper)


def test_a_file_is_read_again_with_its_choices(paper):
    examples.rats().to_csv("it's rats.csv", index=False)
    data = cgapp.load("it's rats.csv", transform={"w1": "log"}, bins={"w2": [8]})
    edited = {"w1": Regression(("sex",), (), [9, 10], [[], []], [4, 5])}
    prior = cgapp.Prior(network=[("sex", "w1")], beliefs={("drug", "w1"): 0.9}, parameters=edited)
    settings = cgapp.Settings(method="greedy", top=3, seed=4, start=[("sex", "drug")])
    assert_repeats(cgapp.Analysis(data, prior, cgapp.Constraints(tiers=[["sex", "drug"], ["w1"]]), settings))


def test_a_table_with_appended_rows_comes_from_the_saved_analysis_and_the_script_says_so():
    examples.rats()[:18].to_csv("rats.csv", index=False)
    examples.rats()[18:].to_csv("more.csv", index=False)
    analysis = cgapp.Analysis(appended(cgapp.load("rats.csv"), read_table("more.csv"), "more.csv"))
    assert "save that as rats_csv_more.cgapp" in python_script(analysis).splitlines()[0]
    cgapp.save_analysis(analysis, "rats_csv_more.cgapp")
    assert_repeats(analysis)


def test_a_table_from_no_file_and_a_frozen_prior_come_from_the_saved_analysis(awkward):
    data, arrows = awkward
    analysis = cgapp.Analysis(data, rules=cgapp.Constraints(required=arrows, max_parents=2))
    for variant in (analysis, replace(analysis, prior=freeze(data))):
        cgapp.save_analysis(variant, f"{file_stem(data)}.cgapp")
        assert_repeats(variant)
