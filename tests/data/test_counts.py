"""A table of counts is the table of its repeated rows."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cgapp
from cgapp.analysis import approximate_iss, uniformity
from cgapp.analysis.parts import fold_of, random_part
from cgapp.data import revise, thin_families
from cgapp.drawing.pair_charts import pair_table
from cgapp.formats.tables import columns_table, used_table
from tests.data.panels import repeated, tallied

FILE = Path(__file__).parent / "cases/counts.csv"
# Bickel, Hammel and O'Connell (1975): admitted and rejected men, then women, in six departments.
ADMISSIONS = [512, 313, 89, 19, 353, 207, 17, 8, 120, 205, 202, 391]
ADMISSIONS += [138, 279, 131, 244, 53, 138, 94, 299, 22, 351, 24, 317]


def admissions():
    cells = pd.MultiIndex.from_product([list("ABCDEF"), ["m", "f"], ["yes", "no"]], names=["Dept", "Gender", "Admit"])
    return cells.to_frame(index=False).assign(Freq=ADMISSIONS)


def links(data):
    return {frozenset(arrow) for arrow in cgapp.learn(data).networks[0].arrows}


def offers(table):
    return [note.columns for note in cgapp.load(table).review if note.topic == "counts"]


def test_counts_show_the_link_that_the_bare_rows_hide():
    assert any("“Freq” may count" in note and "counts=" in note for note in cgapp.load(FILE).notes)
    data = cgapp.load(FILE, counts="Freq")
    assert (data.variables, data.extent) == (("drug", "cured", "site"), "1,236 cases in 12 rows")
    assert links(data) == {frozenset({"drug", "cured"})}


def test_admission_depends_on_the_department_alone_and_row_names_stay_out():
    data = cgapp.load(admissions().assign(rownames=range(1, 25)), counts="Freq")
    assert links(data) == {frozenset({"Dept", "Gender"}), frozenset({"Dept", "Admit"})}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("choices", [{}, {"bins": {"age": 3}, "merge": {"group": 30}, "transform": {"income": "log"}}])
def test_every_decision_and_score_is_that_of_the_repeated_rows(seed, choices):
    table = tallied(seed)
    counted, written = cgapp.load(table, counts="n", **choices), cgapp.load(repeated(table, "n"), **choices)
    assert counted.encoding == written.encoding != cgapp.load(table.drop(columns="n"), **choices).encoding
    assert counted.cases == written.rows
    pd.testing.assert_frame_equal(repeated(used_table(counted), "n"), written.frame)
    pd.testing.assert_frame_equal(columns_table(counted)[:-1], columns_table(written))
    if counted.gaps is not None:  # each table draws its own completions
        counted, written = (revise(data, {**data.choices, "incomplete": "drop"}) for data in (counted, written))
    ours, theirs = cgapp.learn(counted, top=5), cgapp.learn(written, top=5)
    assert ours.prior == theirs.prior
    assert [n.log_score for n in ours.networks] == pytest.approx([n.log_score for n in theirs.networks], rel=1e-10)
    arrows = ours.networks[0].arrows
    assert thin_families(counted, arrows).keys() == thin_families(written, arrows).keys()


def test_dummies_are_judged_on_the_cases():
    table = pd.DataFrame({"a_x": [1, 0, 0] * 2, "a_y": [0, 1, 0] * 2, "a_z": [0, 0, 1] * 2, "b": list("uuuvvv")})
    table["n"] = [5, 9, 4, 7, 3, 8]
    assert cgapp.load(table, counts="n").encoding == cgapp.load(repeated(table, "n")).encoding


def test_other_results_are_those_of_the_repeated_rows():
    counted, written = cgapp.load(admissions(), counts="Freq"), cgapp.load(repeated(admissions(), "Freq"))
    assert uniformity(counted, "Admit", "Gender", ["Dept"]) == uniformity(written, "Admit", "Gender", ["Dept"])
    network = [("Dept", "Admit")]
    assert approximate_iss(counted, network) == pytest.approx(approximate_iss(written, network))
    pd.testing.assert_frame_equal(pair_table(counted, "Dept", "Admit"), pair_table(written, "Dept", "Admit"))
    ours, theirs = (cgapp.cross_validate(data, [network, []], folds=5) for data in (counted, written))
    for column, within in (("log_density", 0.005), ("standard_error", 0.0005), ("difference_error", 0.0005)):
        assert ours.table[column].tolist() == pytest.approx(theirs.table[column].tolist(), abs=within)
    assert ours.errors.error.tolist() == pytest.approx(theirs.errors.error.tolist(), abs=0.02)


def test_resamples_and_folds_divide_the_cases():
    data = cgapp.load(admissions(), counts="Freq")
    part = random_part(data, 0.5, [0])
    assert (part.cases, part.rows) == (2263, 24)
    dealt = np.zeros(24)
    for fold in range(4):
        rest, rows, counts = fold_of(data, fold, 4, seed=1)
        assert rest.cases + counts.sum() == 4526
        dealt[rows] += counts
    assert dealt.tolist() == ADMISSIONS
    found = cgapp.bootstrap(data, resamples=5)
    assert (found.links.loc["Dept", "Admit"], found.copies) == (1, 0)
    assert "63% of the cases" in found.verdict


def test_billions_of_cases_are_not_written_out():
    data = cgapp.load(admissions().assign(Freq=lambda table: table.Freq * 10**6), counts="Freq")
    assert data.cases == 4526 * 10**6
    assert any("The scores use all cases" in note for note in data.notes)
    assert random_part(data, 0.5, [0]).cases == pytest.approx(data.cases / 2, rel=1e-4)


def test_other_counts_are_read_anew():
    table = admissions().assign(other=np.arange(24) % 5)
    again = revise(cgapp.load(table, counts="Freq", ignore=["other"]), {"counts": "other", "ignore": ["Freq"]})
    assert again.decisions["Admit"].counts.sum() == again.cases == table.other.sum()


def test_counts_are_offered_for_grids_only():
    table = admissions()
    assert offers(table) == offers(table.iloc[:-3]) == [("Freq",)]
    assert offers(table.rename(columns={"Freq": "applicants"})) == [("applicants",)]
    assert offers(table.rename(columns={"Freq": "applicants"}).iloc[:-3]) == []
    assert offers(pd.concat([table, table])) == offers(table.assign(Freq=table.Freq / 7)) == []
    assert offers(cgapp.data.examples.rats()) == []


@pytest.mark.parametrize(
    ("cell", "message"),
    [(-3, "a negative count in rows 3 and 6"), (2.5, "no whole number in rows 3 and 6"),
     ("", "no count in rows 3 and 6"),
     ("few", r"no count in rows 3 and 6 \(“few”\)"), (1e12, "more than 100,000,000,000.*row 3")],
)  # fmt: skip
def test_a_bad_count_is_named_by_its_rows(cell, message):
    table = admissions().astype({"Freq": object})
    table.loc[[2, 5], "Freq"] = cell
    with pytest.raises(cgapp.InputError, match=message):
        cgapp.load(table, counts="Freq")


@pytest.mark.parametrize(
    ("cells", "choices", "message"),
    [(np.nan, {}, "no numbers in any row"), (0, {}, "0 in every row"), (1, {"subject": "Dept"}, "counts or subject"),
     (1, {"continuous": ["Freq"]}, "both the counts and a variable"), (1, {"ignore": ["Dep"]}, "Did you mean")],
)  # fmt: skip
def test_counts_that_cannot_be(cells, choices, message):
    with pytest.raises(cgapp.InputError, match=message):
        cgapp.load(admissions().assign(Freq=cells), counts="Freq", **choices)
