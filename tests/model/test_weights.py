"""What a model shows of its rows follows their counts and subjects."""

import numpy as np
import pandas as pd
import pytest

import cgapp
from cgapp.model import adjusted_data, calibration, real_and_simulated, residuals
from tests.data.panels import growth, repeated, tallied

ARROWS = [("group", "income"), ("age", "income"), ("group", "spend")]


@pytest.fixture(scope="module")
def models():
    table, log = tallied(0), {"transform": {"income": "log"}}
    return [
        cgapp.fit(data, ARROWS)
        for data in (cgapp.load(table, counts="n", **log), cgapp.load(repeated(table, "n"), **log))
    ]


def test_samples_and_predictions_are_those_of_the_repeated_rows(models):
    new = pd.DataFrame({"group": ["a", "b"], "age": [30, None]})
    for answer in (lambda model: model.sample(200, 0), lambda model: model.forecast(new, "income").table):
        pd.testing.assert_frame_equal(*map(answer, models), rtol=1e-6)


@pytest.mark.parametrize(
    "check",
    [
        lambda model: calibration(model, "spend"),
        lambda model: residuals(model, "income", 10_000),
        lambda model: real_and_simulated(model)[0],
        lambda model: adjusted_data(model, "age", "income"),
        lambda model: adjusted_data(model, "group", "spend"),
    ],
)
def test_checks_are_those_of_the_repeated_rows(models, check):
    pd.testing.assert_frame_equal(*(check(model).reset_index(drop=True) for model in models), rtol=1e-6)


def test_an_update_reads_the_counts_of_the_new_rows(models):
    counted, written = models
    more = tallied(0)[:20]
    ours, theirs = counted.update(more), written.update(repeated(more, "n"))
    pd.testing.assert_frame_equal(ours.summary("income"), theirs.summary("income"), check_dtype=False)


def test_a_subject_who_comes_back_still_counts_once():
    table = growth()
    model = cgapp.fit(cgapp.load(table[table.age < 14], continuous=["age", "size"]), [("sex", "size")])
    updated = model.update(table[table.age == 14])
    assert updated.families["size"].rows.sum() == pytest.approx(40)


def test_real_rows_are_compared_one_for_each_subject():
    table = growth().assign(own=lambda t: np.sin(t.index // 4))
    real, _ = real_and_simulated(cgapp.fit(cgapp.load(table.drop(index=[1, 2, 7])), []))
    assert len(real) == real.own.nunique() == 40
