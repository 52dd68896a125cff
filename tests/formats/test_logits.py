"""Networks with an arrow from a measurement to a category, through the exports, the imports and the report."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import cgapp
from cgapp import formats
from cgapp.data import examples, thin_families
from cgapp.formats.exports import NETWORK_FORMATS
from cgapp.model.forms import thin_by_form
from cgapp.ui.examples import example

HEART, ARROWS = example("Heart disease").analysis, examples.heart_arrows()


def test_the_example_gives_its_true_network_and_odds_ratios():
    assert HEART.learn().networks[0].arrows == ARROWS
    model = cgapp.fit(HEART.data, ARROWS)
    table = model.families["disease"].summary(0.99, model.own_units).set_index("term")
    truth = {"shift for smoker = yes": 2, "slope of age": 2**0.1, "slope of pressure": 1.5**0.1}
    for term, ratio in (truth | {"slope of cholesterol": 1.5}).items():
        assert table.odds_lower[term] < ratio < table.odds_upper[term]


@pytest.mark.parametrize("suffix", [".txt", ".dagitty", ".dot", ".graphml"])
def test_formats_of_arrows_keep_them(suffix):
    found = formats.parse_structure(NETWORK_FORMATS[suffix].write(HEART, ARROWS), HEART.data)
    assert found.arrows == found.network == ARROWS


@pytest.mark.parametrize("suffix", [".net", ".bif"])
def test_formats_of_parameters_say_why_they_cannot(suffix):
    assert "logistic regression" in NETWORK_FORMATS[suffix].obstacle(HEART, ARROWS)
    with pytest.raises(cgapp.InputError, match="logistic regression"):
        NETWORK_FORMATS[suffix].write(HEART, ARROWS)


def test_a_link_between_the_types_is_turned_where_the_usual_way_makes_a_cycle():
    found = formats.parse_structure("dag { age -> smoker -> disease -- age }", HEART.data)
    assert found.network == (("age", "disease"), ("age", "smoker"), ("smoker", "disease"))


def test_the_script_and_the_saved_analysis_keep_a_model_that_is_not_the_scales_own():
    prior = cgapp.Prior(iss=30, scale="bottcher", regression="either", kappa=2)
    analysis = replace(HEART, prior=prior, rules=replace(HEART.rules, any_direction=True))
    exec(formats.python_script(analysis), names := {})
    opened = cgapp.open_analysis(cgapp.save_analysis(analysis))
    assert (names["prior"], names["rules"]) == (opened.prior, opened.rules) == (prior, analysis.rules)
    assert opened.named == analysis.named


def test_the_report_names_the_model_and_the_forms():
    sweep = cgapp.sensitivity(HEART.data, HEART.prior, HEART.rules, iss=[4, 8], probabilities=False)
    page = formats.html_report(HEART, sweep=sweep)
    for words in ("the default model", "disease follows a logistic regression", "The odds ratio is", "same slopes"):
        assert words in page
    assert "Cannot be examined" not in page and "is assumed" not in page


def test_only_a_family_that_splits_its_rows_is_called_thin():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(0, 3, (90, 4)), columns=list("abcd"))
    table = table.assign(x=random.normal(size=90), y=table.a + table.b + table.c + random.normal(size=90))
    data = cgapp.load(table, discrete=list("abcd"), continuous=["x", "y"])
    tables = tuple((parent, child) for parent in "abc" for child in "dy")
    logit = (*tables, ("x", "d"))
    assert set(thin_families(data, logit)) == {"d", "y"}
    assert set(thin_by_form(data, tables, cgapp.Prior())) == {"d"}
    assert set(thin_by_form(data, logit, cgapp.Prior(regression="separate"))) == {"y"}
