"""A table with gaps, saved, scripted and reported."""

import io

import numpy as np
import pandas as pd
import pytest

import cgapp
from cgapp.choices import Analysis, carry_over
from cgapp.choices.differences import difference
from cgapp.data import examples, revise
from cgapp.formats import html_report, python_script


@pytest.fixture
def analysis(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples.rats().mask(np.random.default_rng(3).random((24, 4)) < 0.12).to_csv("rats.csv", index=False)
    return Analysis(cgapp.load("rats.csv"))


def test_the_saved_analysis_and_the_script_give_the_same_ranking(analysis):
    opened, ranking = cgapp.open_analysis(io.BytesIO(cgapp.save_analysis(analysis))), analysis.learn()
    pd.testing.assert_frame_equal(opened.data.frame, analysis.data.frame)
    assert (opened.data.notes, opened.learn().networks) == (analysis.data.notes, ranking.networks)
    exec(script := python_script(analysis), names := {})
    assert "incomplete='keep'" in script
    assert ranking.imputed and names["result"].networks == ranking.networks


def test_the_report_says_what_is_assumed(analysis):
    report = html_report(analysis)
    assert "rows used have a gap" in report and "missing at random" in report
    assert "is proven" not in report and " nan" not in report


def test_the_choice_is_named_and_goes_along_to_a_new_table(analysis):
    dropping = carry_over(analysis, data=revise(analysis.data, {"incomplete": "drop"})).analysis
    assert difference(analysis, dropping) == "dropping the rows with gaps"
    shorter = cgapp.load(pd.read_csv("rats.csv").head(22))
    assert shorter.gaps is not None
    assert carry_over(dropping, data=shorter).analysis.data.rows == len(shorter.frame.dropna())
