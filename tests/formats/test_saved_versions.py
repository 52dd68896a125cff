"""Files that the first release wrote from invented tables, beside the results that it gave for them.

The tables hold what is read otherwise today: a code for missing, dummies, years of two digits, empty bins.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cgapp

FOLDER = Path(__file__).parent
RESULTS = json.loads((FOLDER / "version-1-results.json").read_text())


@pytest.mark.parametrize("name", RESULTS)
def test_rows_levels_and_scores_are_those_of_version_1_also_once_saved_again(name):
    opened, expected = cgapp.open_analysis(FOLDER / f"{name}.cgapp"), RESULTS[name]
    for analysis in (opened, cgapp.open_analysis(cgapp.save_analysis(opened))):
        data, best = analysis.data, analysis.learn().networks[0]
        assert data.rows == expected["rows"]
        assert {variable: list(levels) for variable, levels in data.levels.items()} == expected["levels"]
        assert data.frame[list(data.continuous)].mean().to_dict() == pytest.approx(expected["means"], rel=1e-12)
        assert list(map(list, best.arrows)) == expected["arrows"]
        assert best.log_score == pytest.approx(expected["log_score"], abs=1e-6)
        assert [name for name, decision in data.decisions.items() if decision.rule] == list(data.variables)


@pytest.mark.parametrize("name", RESULTS)
def test_version_1_opens_under_the_papers_model_also_once_saved_again(name):
    opened = cgapp.open_analysis(FOLDER / f"{name}.cgapp")
    for analysis in (opened, cgapp.open_analysis(cgapp.save_analysis(opened))):
        assert (analysis.prior.regression, analysis.rules.any_direction) == ("separate", False)


def test_new_rows_are_read_as_version_1_read_its_own():
    data = cgapp.open_analysis(FOLDER / "version-1-old-defaults.cgapp").data
    rows = data.encoding.read(data.table.iloc[data.used])
    assert rows.unreadable == {}
    np.testing.assert_array_equal(rows.codes, data.codes)
    same = [place for place, name in enumerate(data.continuous) if name != "seen"]  # version 1 moved times to UTC
    np.testing.assert_array_equal(rows.values[same], data.values[same])
    assert list(data.encoding.read(pd.DataFrame({"mass": ["300 g"]})).unreadable) == ["mass"]
    assert not any("code for missing" in note for note in data.notes)
