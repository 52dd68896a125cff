from collections import Counter

import numpy as np
import pytest

from cgapp import InputError
from cgapp.data import gap_labels, load
from cgapp.data.gap_pattern import gap_pattern
from cgapp.data.variables.gaps import row_costs
from tests.data.panels import growth
from tests.data.tables import beside_a_measurement, clean, from_text, said


def with_gaps(**gaps):
    table = clean(200)
    return table.assign(**{name: table[name].mask(table.index.isin(rows)) for name, rows in gaps.items()})


def test_rows_are_used_once_dropping_them_would_cost_over_a_twentieth():
    few, more = with_gaps(town=range(5), weight=range(5, 10)), with_gaps(town=range(5), weight=range(5, 11))
    assert (load(few).rows, load(few).gaps, load(few, incomplete="keep").rows) == (190, None, 200)
    assert (load(more).rows, load(more, incomplete="drop").rows) == (200, 189)
    assert load(more).frame.isna().equals(more.isna())
    assert said(load(more), "11 of the 200 rows used have a gap", "missing at random", "6 in “weight” and 5 in “town”")
    with pytest.raises(InputError, match="“keep” or “drop”"):
        load(few, incomplete="level")


def test_a_columns_own_choice_comes_first():
    table = with_gaps(town=range(40), weight=range(30, 60))
    assert load(table, incomplete="drop", gaps={"town": "keep"}).rows == 170
    data = load(table, gaps={"town": "drop"})
    assert data.rows == 160
    assert said(data, "20 of the 160 rows used have a gap", "are 20 in “weight”")


def houses():
    table = with_gaps(town=range(100, 160))
    has_garage = np.arange(200) >= 30
    table["garage"] = np.where(has_garage, np.tile(["attached", "detached"], 100), None)
    return table.assign(area=np.random.default_rng(5).normal(20, 3, 200).round(1) * has_garage)


@pytest.mark.parametrize("choices", [{}, {"bins": {"area": 3}}, {"ignore": ["area"]}, {"continuous": ["area"]}])
def test_gaps_are_a_level_where_another_column_foretells_them_and_not_for_being_frequent(choices):
    data = load(houses(), **choices)
    assert data.levels["garage"] == ("attached", "detached", "(missing)")
    assert "“area” tells" in data.decisions["garage"].reason
    assert data.frame.town.isna().sum() == 60
    assert load(houses(), gaps={"garage": "keep"}, **choices).frame.garage.isna().sum() == 30


def test_a_measurement_whose_gaps_are_foretold_gets_a_note():
    table = with_gaps(weight=range(120), income=range(0, 200, 4)).assign(born=np.arange(200) >= 120)
    assert [note.columns for note in load(table).review if note.topic == "marked"] == [("weight", "born")]
    assert said(load(table), "“born” tells which rows have a gap in “weight”")


def test_a_row_without_any_value_is_dropped_and_named():
    table = with_gaps(town=range(30), dose=[3], weight=[3], income=[3]).assign(name=[f"n{i}" for i in range(200)])
    assert said(load(table), "199 of 200 rows are used", "no value in any variable: row 4.")


@pytest.mark.parametrize("rule", ["```", "-----", "====,====,====,===="])
def test_a_line_drawn_below_the_table_is_no_incomplete_row(rule):
    data = from_text(with_gaps(weight=range(30)).to_csv(index=False) + rule)
    assert (data.rows, len(data.levels["town"])) == (200, 3)


def test_a_column_without_values_gets_a_message():
    assert said(load(with_gaps(weight=range(200))), "“weight” is left out. It is empty.")
    with pytest.raises(InputError, match="“weight” holds no values"):
        load(with_gaps(weight=range(200)), gaps={"weight": "keep"})
    with pytest.raises(InputError, match=r"no value in “weight”.* a gap in “income”"):
        load(with_gaps(weight=range(50, 200), income=range(50)), gaps={"weight": "keep", "income": "drop"})


def test_a_sum_is_noticed_beside_a_mostly_empty_column():
    table = with_gaps(town=range(150), weight=range(0, 200, 10))
    assert said(load(table.assign(total=table.weight * 100 + table.income)), "“total”", "collinear")


def test_missed_visits_keep_their_subjects():
    visits = growth().drop(index=[3, 7, 10, 11, 20])
    data = load(visits, time="age")
    assert (data.rows, data.gaps.sum(), load(visits, time="age", incomplete="drop").rows) == (40, 5, 36)


def test_the_pattern_has_every_combination_of_gaps_as_often_as_the_table():
    table = clean(300).mask(np.random.default_rng(2).random((300, 4)) < [0.3, 0.2, 0.1, 0])
    table["income"] = table.income.mask(table.weight.isna())
    data = load(table, gaps={"town": "level", "dose": "drop"}, incomplete="keep")
    pattern = gap_pattern(data)
    assert [line[:2] for line in pattern.lines] == [
        (("town",), "level"),
        (("dose",), "drop"),
        (("weight", "income"), "keep"),
    ]
    drawn = np.array([[any(a <= row < b for a, b in line.runs) for line in pattern.lines] for row in range(300)])
    assert Counter(map(tuple, drawn)) == Counter(map(tuple, table.iloc[:, :3].isna().to_numpy()))
    assert pattern.complete == len(table.drop(columns="town").dropna())
    fewer = gap_pattern(data, most_lines=2, steps=50)
    assert (fewer.hidden, fewer.lines[0].columns) == (1, ("dose",))
    assert np.diff(fewer.lines[0].runs).sum() == pytest.approx(table.dose.isna().sum(), abs=3)


def test_rare_gaps_cost_their_rows_beside_a_level():
    data = load(with_gaps(town=range(60), dose=[100, 101], weight=[101, 102, 103]), gaps={"town": "level"})
    assert data.levels["town"][-1] == "(missing)"
    assert data.levels["dose"] == ("1", "2", "3")
    assert data.rows == 196
    assert row_costs(data.decisions.values()) == {"dose": (2, 1), "weight": (3, 2)}


def test_a_mostly_empty_measurement_is_left_out_unless_wanted():
    table = with_gaps(weight=range(150))
    dropping, emptier = load(table, incomplete="drop"), with_gaps(weight=range(181))
    assert (dropping.rows, dropping.continuous) == (200, ("income",))
    assert (load(table).continuous, load(emptier).continuous) == (("weight", "income"), ("income",))
    assert load(emptier, gaps={"weight": "keep"}).continuous == ("weight", "income")
    assert load(table, gaps={"weight": "drop"}).rows == load(table, continuous=["weight"], incomplete="drop").rows == 50
    binned = load(table, gaps={"weight": "level"})
    assert (binned.rows, binned.levels["weight"][-1]) == (200, "(missing)")


def test_several_sparse_columns_do_not_cost_most_rows():
    data = load(with_gaps(weight=range(90), income=range(100, 180)), incomplete="drop")
    assert (data.rows, data.continuous) == (120, ("income",))


def test_a_ticked_box_is_two_levels():
    assert load(beside_a_measurement(box=["x", None, None] * 9)).levels["box"] == ("x", "(missing)")


def test_a_level_found_only_in_dropped_rows_goes_with_them():
    table = with_gaps(weight=[0])
    table.loc[0, "town"] = "Oslo"
    data = load(table)
    assert "Oslo" not in data.levels["town"]
    assert any("town = Oslo" in note for note in data.notes)
    assert data.encoding.encode(table)[0][0, 0] == -1


def test_no_complete_row_is_refused():
    with pytest.raises(InputError, match="No row is complete"):
        load(with_gaps(weight=range(100), income=range(100, 200)), continuous=["weight", "income"], incomplete="drop")


def test_arrows_that_rest_on_gaps_are_labelled():
    table = with_gaps(town=range(60), dose=range(60))
    table["income"] += 20_000 * table.town.isna()
    table["weight"] += 40 * (table.town == "Köln")
    table["late"] = np.arange(200) < 65
    arrows = [("town", "dose"), ("town", "income"), ("late", "town"), ("weight", "income")]
    labels = gap_labels(load(table, gaps={"town": "level", "dose": "level"}), [*arrows, ("town", "weight")])
    assert list(labels) == arrows[:3]
    assert "missing together" in labels["town", "dose"]
    assert "Whether “town” is missing" in labels["town", "income"]
