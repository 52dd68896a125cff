import io
import json
import pickle

import numpy as np
import pandas as pd
import pytest

from cgapp import InputError
from cgapp.data import encoded, examples, load, revise, storable, with_column_choice
from cgapp.data.variables import decisions
from tests.data.tables import assert_same, clean

CHOICES = {"bins": {"weight": 3}, "transform": {"income": "log"}, "merge": {"town": 12}, "gaps": {"dose": "level"}}


@pytest.fixture
def data():
    table = clean().astype(object)
    table.loc[3, "dose"] = table.loc[7, "income"] = None
    return load(table, **CHOICES)


def test_arrays_have_the_layout_that_kernels_expect(data):
    for dataset in (data, data.take([5, 1, 1])):
        assert (dataset.codes.dtype, dataset.codes.shape) == (np.uint8, (3, dataset.rows))
        assert (dataset.values.dtype, dataset.values.shape) == (np.float64, (1, dataset.rows))
        assert dataset.codes.flags.c_contiguous and dataset.values.flags.c_contiguous


def test_take_gives_those_rows(data):
    pd.testing.assert_frame_equal(data.take([9, 1, 1]).frame, data.frame.iloc[[9, 1, 1]].reset_index(drop=True))


def test_table_and_choices_rebuild_it(data):
    stored = pd.read_parquet(io.BytesIO(storable(data.table).to_parquet()))
    assert_same(load(stored, **json.loads(json.dumps(data.choices))), data)
    for twin in (encoded(stored, data.encoding, data.name, data.choices), pickle.loads(pickle.dumps(data))):
        assert_same(twin, data)
        assert twin.notes == data.notes


def test_raw_cells_and_level_names_encode_alike(data):
    for frame in (data.table.iloc[data.used], data.frame):
        codes, values = data.encoding.encode(frame)
        np.testing.assert_array_equal(codes, data.codes)
        np.testing.assert_allclose(values, data.values)


def test_absent_columns_are_gaps_and_unknown_levels_are_named(rats):
    codes, values = rats.encoding.encode(pd.DataFrame({"drug": [" d2", None], "w2": ["4", ""]}))
    assert codes.tolist() == [[-1, -1], [1, -1]]
    np.testing.assert_array_equal(values, [[np.nan, np.nan], [4, np.nan]])
    with pytest.raises(InputError, match="“drug” has the unknown level “D4”"):
        rats.encoding.encode(pd.DataFrame({"drug": ["D1", "D4"]}))


def test_recode_puts_new_rows_under_the_old_levels(rats):
    late = load(examples.rats()[16:]).recode(rats.encoding)
    assert_same(late, rats.take(range(16, 24)))
    assert late.decisions["sex"].kind == "discrete"


def test_revising_reads_no_column_again(monkeypatch):
    data = load(clean())
    expected = load(clean(), transform={"income": "log"}, ignore=["town"])
    monkeypatch.setattr(decisions, "parse_column", None)
    choices = with_column_choice({"ignore": ["town"]}, "income", transform="log")
    assert_same(revise(data, choices), expected)
    assert_same(revise(data, with_column_choice(choices, "income", transform=None) | {"ignore": []}), data)


def test_changing_the_frame_afterwards_changes_nothing():
    table = clean()
    data = load(table)
    table.loc[0, "weight"] = 0
    assert_same(revise(data, {}), load(clean()))


def test_examples(rats):
    assert rats.frame.w1.mean() == 9.75
    assert load(examples.penguins()).discrete == ("species", "island", "sex", "year")
    assert examples.simulate(8, 12, 10, seed=4)[1] == examples.simulate(8, 12, 99, seed=4)[1]
    assert not any(parent[0] == "c" and child[0] == "d" for parent, child in examples.simulated_arrows())


def test_the_rats_with_numbered_drugs():
    data = load(examples.rats().assign(drug=lambda t: t.drug.str[1].astype(int)), discrete=["sex", "drug"])
    assert data.levels == {"sex": ("F", "M"), "drug": ("1", "2", "3")}
    np.testing.assert_array_equal(data.values, examples.rats()[["w1", "w2"]].T)
