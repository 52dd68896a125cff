"""Small invented files, each of which stands for a kind that is easy to misread."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cgapp
from cgapp import InputError
from cgapp.data import Provenance, describe_file, load, read_table, revise
from cgapp.formats import safe_csv
from tests.data.tables import assert_same, said

CASES = Path(__file__).with_name("cases")


def best_arrows(data):
    return cgapp.learn(data, top=1).networks[0].arrows


def test_three_header_rows_give_names_and_labels():
    data = load(CASES / "three-header-rows.csv")
    assert (data.rows, data.variables) == (60, ("Seconds", "Q1", "Q2", "Q3"))
    assert Provenance.of(data.table).labels["Q1"] == "How good is the canteen?"
    assert said(data, "Skipped 2 rows above the data")


def test_a_second_header_row_is_no_answer():
    data = load(CASES / "two-header-rows.csv")
    assert (len(data.table), data.rows) == (60, 60)
    assert [len(levels) for levels in data.levels.values()] == [2, 2, 2]
    without_numbers = read_table(CASES / "two-header-rows.csv").iloc[:, 1:]
    text = without_numbers.to_csv(index=False).replace("\n", "\nResponse,Response,Response\n", 1)
    assert_same(load(io.StringIO(text)), data)


def test_spaces_and_then_a_tab():
    table = read_table(CASES / "spaces-then-tab.data")
    assert table.shape == (30, 5)
    assert table.iloc[0].tolist() == ["21.4", "2", "1402.2", "7.63", "boat number 0"]
    assert load(CASES / "spaces-then-tab.data").rows == 30


def test_a_code_for_missing_makes_no_link_and_can_be_taken_back():
    data, frame = load(CASES / "missing-code.csv"), pd.read_csv(CASES / "missing-code.csv")
    np.testing.assert_array_equal(data.frame, frame[(frame != -200).all(axis=1)])
    assert said(data, "“-200”", "could be data")
    assert best_arrows(data) == ()
    back = revise(data, {"missing": {"temp": [], "noise": []}})
    assert (back.rows, back.choices) == (200, {"missing": {"temp": [], "noise": []}})


def test_an_evenly_stepped_dose_is_a_variable():
    assert load(CASES / "dose.csv").continuous == ("dose", "response", "weight")


def test_fractions_are_no_identifiers_whatever_their_name():
    assert load(CASES / "zip-suffix.csv").continuous == ("frac_black_emp_zip", "median_income_zip", "y")


def test_labelled_non_answers_are_missing_and_a_labelled_scale_can_be_continuous():
    path = CASES / "partly-labelled.sav"
    data = load(path, continuous=["sat"])
    assert (data.frame.lr.max(), data.frame.inc.max() < 9999) == (10, True)
    assert said(data, "98 = Don't know")
    assert set(data.frame.sat) == {1, 2, 3, 4, 5}
    new = pd.DataFrame({"sat": ["Good", "4"]})
    assert data.encoding.encode(new)[1][0].tolist() == [4, 4]
    assert load(path).encoding.encode(new)[0][0].tolist() == [3, 3]
    assert (
        revise(cgapp.open_analysis(cgapp.save_analysis(cgapp.Analysis(load(path)))).data, data.choices).encoding
        == data.encoding
    )


def test_dummies_are_one_variable_unless_one_is_asked_for():
    data, frame = load(CASES / "one-hot.csv"), pd.read_csv(CASES / "one-hot.csv")
    assert data.variables == ("y", "site")
    assert data.frame.site.tolist() == frame.iloc[:, 1:].idxmax(axis=1).str[-1].tolist()
    assert said(data, "Combined from the dummies")
    np.testing.assert_array_equal(data.encoding.encode(frame)[0], data.codes)
    assert_same(load(data.table), data)
    few = load(frame[:5]).recode(data.encoding)
    assert few.decisions["site"].kind == "discrete"
    assert_same(few, data.take(range(5)))
    assert load(frame, discrete=["site_a"]).variables == tuple(frame)
    assert load(frame, ignore=["site"]).variables == ("y",)
    assert load(frame.drop(columns="site_a")).levels["site"] == ("b", "c", "d", "(none)")


def test_boxes_that_can_be_ticked_together_stay_apart():
    boxes = pd.DataFrame(np.random.default_rng(0).random((200, 6)) < 0.05).add_prefix("symptom_")
    assert load(boxes).variables == tuple(boxes)


def test_a_covariance_matrix_is_refused():
    frame = pd.read_csv(CASES / "dose.csv")
    for source in (CASES / "covariance.txt", frame.corr(), io.StringIO(frame.cov().to_csv())):
        with pytest.raises(InputError, match="covariance or correlation matrix"):
            load(source)
    assert load(frame[:3], continuous=list(frame)).rows == 3


def test_arff():
    data = load(CASES / "names.arff")
    assert (data.variables, data.discrete, data.rows) == (("shift", "heat", "flow"), ("shift",), 40)
    assert data.frame.heat[0] == 1.298
    text = "% by hand\n@RELATION r\n@ATTRIBUTE 'a b' {'x, y',z}\n@ATTRIBUTE n NUMERIC\n@DATA\n'x, y', 1\n% no\n?,2\n"
    assert read_table(io.StringIO(text)).astype(object).fillna("").to_dict("list") == {
        "a b": ["x, y", ""],
        "n": ["1", "2"],
    }


def test_sas():
    data = load(CASES / "weights.xpt")
    assert (data.rows, len(data.variables)) == (40, 2)
    np.testing.assert_array_equal(load(CASES / "sines.sas7bdat.gz").frame.x, np.sin(np.arange(1, 21)).round(2))


def test_our_own_csv_reads_back_with_its_signs():
    data = load(CASES / "plus-levels.csv")
    content = safe_csv(data.frame)
    assert b"'+ve" in content
    assert_same(load(io.BytesIO(content)), data)
    assert set(data.levels["test"]) == {"+ve", "-ve", "other"}
    assert cgapp.fit(data, [("test", "x")]).forecast(read_table(io.BytesIO(content)), "x").flags.empty


@pytest.mark.parametrize("name", ["awkward.RData", "ascii.RData", "ascii.rds"])
def test_r_frames_with_everything_that_r_puts_in_and_beside_them(name):
    """write_r_files.R made these: bzip2 at level 3 or ASCII, with a function and a model beside the frame."""
    data = load(CASES / name, dates={"when": "weekday"})
    table = data.table
    assert " ".join(table.columns) == "g x z m.a m.b when day wait sat pay ok k town seq x (2)"
    assert data.levels["g"] == ("lo", "hi", "(missing)")
    assert data.levels["when"] == ("Mon", "Tue")
    assert data.levels["sat"] == ("poor", "fair", "good")
    assert data.levels["town"][:3] == ("Bonn", "Köln", "Ulm")
    assert (table.z.mean(), table.z.std()) == pytest.approx((0, 1))
    assert (np.flatnonzero(table.sat.isna()).tolist(), np.flatnonzero(table.pay.isna()).tolist()) == ([0], [29])
    assert Provenance.of(table).labels == {"sat": "Satisfaction"}
    assert said(data, "“9 = refused”") and said(data, "cells are lists", "“l”")
    assert describe_file(CASES / "awkward.RData").sheets == ["d", "small"]
