import numpy as np
import pytest

from cgapp import InputError
from cgapp.data import gap_labels, load
from cgapp.data.variables.gaps import row_costs
from tests.data.tables import beside_a_measurement, clean


def with_gaps(**gaps):
    table = clean(200)
    return table.assign(**{name: table[name].mask(table.index.isin(rows)) for name, rows in gaps.items()})


def test_frequent_gaps_become_a_level_and_rare_ones_cost_their_rows():
    data = load(with_gaps(town=range(60), dose=[100, 101], weight=[101, 102, 103]))
    assert data.levels["town"][-1] == "(missing)"
    assert data.levels["dose"] == ("1", "2", "3")
    assert data.rows == 196
    assert row_costs(data.decisions.values()) == {"dose": (2, 1), "weight": (3, 2)}


def test_a_mostly_empty_measurement_is_left_out_unless_wanted():
    table = with_gaps(weight=range(150))
    assert (load(table).rows, load(table).continuous) == (200, ("income",))
    assert load(table, gaps={"weight": "drop"}).rows == load(table, continuous=["weight"]).rows == 50
    binned = load(table, gaps={"weight": "level"})
    assert (binned.rows, binned.levels["weight"][-1]) == (200, "(missing)")


def test_several_sparse_columns_do_not_cost_most_rows():
    data = load(with_gaps(weight=range(90), income=range(100, 180)))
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
        load(with_gaps(weight=range(100), income=range(100, 200)), continuous=["weight", "income"])


def test_arrows_that_rest_on_gaps_are_labelled():
    table = with_gaps(town=range(60), dose=range(60))
    table["income"] += 20_000 * table.town.isna()
    table["weight"] += 40 * (table.town == "Köln")
    table["late"] = np.arange(200) < 65
    arrows = [("town", "dose"), ("town", "income"), ("late", "town"), ("weight", "income")]
    labels = gap_labels(load(table), [*arrows, ("town", "weight")])
    assert list(labels) == arrows[:3]
    assert "missing together" in labels["town", "dose"]
    assert "Whether “town” is missing" in labels["town", "income"]
