"""Rows that hold what the model has never met."""

import io

import numpy as np
import pandas as pd
import pytest

from cgapp import InputError, fit, load
from cgapp.data import examples, read_table
from cgapp.formats import safe_csv

ARROWS = [("drug", "w1"), ("sex", "w1"), ("w1", "w2")]
NEW = pd.DataFrame({"sex": ["X", "F", "F", "M"], "drug": ["D9", "D1", "D2", "D3"], "w1": ["5", "heavy", "7", "1975"]})


def test_unknown_levels_and_words_among_numbers_are_gaps_and_are_flagged(rats):
    model = fit(rats, ARROWS)
    forecast = model.forecast(NEW, "w2")
    emptied = NEW.replace(dict.fromkeys(["X", "D9", "heavy"]))
    pd.testing.assert_frame_equal(forecast.table, model.forecast(emptied, "w2").table)
    assert forecast.flags.to_numpy().tolist() == [
        [0, "sex", "X", "unknown level"],
        [0, "drug", "D9", "unknown level"],
        [1, "w1", "heavy", "not in the column's format"],
        [3, "w1", "1975", "far outside the data"],
    ]
    with pytest.warns(UserWarning, match="“X”.*“D9”.*“heavy”.*“1975”.*from 5 to 21") as caught:
        model.predict(NEW, "w2")
    assert caught[0].filename == __file__
    assert model.forecast(NEW[1:], "w1").flags.empty
    assert model.forecast(examples.rats(), "w2").flags.empty


def test_an_unknown_level_is_not_the_level_that_gaps_became():
    table = examples.rats().assign(sex=lambda t: t.sex.mask(t.index % 4 == 0))
    data = load(table, bins={"w1": 2}, gaps={"sex": "level"})
    rows = data.encoding.read(pd.DataFrame({"sex": ["X", None]}))
    assert rows.codes[0].tolist() == [-1, data.levels["sex"].index("(missing)")]
    assert fit(data, []).forecast(NEW[3:], "w2").flags.problem.tolist() == ["far outside the data"]


def test_where_a_gap_would_mislead_all_such_columns_are_named_at_once(rats):
    model = fit(rats, ARROWS)
    for refusing in (model.log_density, model.update):
        with pytest.raises(InputError, match=r"“sex” has the unknown level “X”.*also in “drug”"):
            refusing(NEW.assign(w2=5))
    for wrong in ({"drug": "D9"}, {"w1": "heavy"}):
        with pytest.raises(InputError, match=r"D9|heavy"):
            model.what_if(wrong)


def test_filling_in_changes_nothing_but_the_gaps(rats):
    lines = [
        "id,zip,sex,drug,w1,w2",
        "100000000000000001,02134,F,D9,5.10,",
        ",,,,,",
        "100000000000000003,00501,M,D1,heavy,6",
        "last,,,,,",
    ]
    table = read_table(io.StringIO("\n".join(lines)))
    assert safe_csv(table).decode("utf-8-sig").splitlines() == lines
    filled = fit(rats, ARROWS).fill_in(table, details=True)
    assert filled[table.columns].where(table != "", "").equals(table)
    assert (filled[list(rats.variables)] != "").all(axis=None)
    assert filled["(flags)"].tolist() == ["drug = D9: unknown level", "", "w1 = heavy: not in the column's format", ""]


def test_filled_cells_are_written_as_their_column_is():
    text = (examples.rats().assign(w2=lambda t: t.w2 + 0.5)).to_csv(index=False, sep=";", decimal=",")
    model, table = fit(load(io.StringIO(text)), ARROWS), read_table(io.StringIO(text))
    table.loc[0, "w2"] = ""
    filled = model.fill_in(table)
    np.testing.assert_allclose(float(filled.w2[0].replace(",", ".")), model.predict(table, "w2")["mean"][0])
    assert model.forecast(filled, "w1").flags.empty


def test_whole_numbers_as_column_labels():
    table = examples.rats().set_axis(range(4), axis=1)
    model = fit(load(table), [("2", "3")])
    assert len(model.predict(table, "3")) == 24
    with pytest.raises(InputError, match="text"):
        model.predict(table, 3)
    with pytest.raises(InputError, match="text"):
        model.what_if({2: 7})
    with pytest.raises(InputError, match="none of the model's variables"):
        fit(load(examples.rats()), ARROWS).predict(table, "w1")


def test_an_ordinary_split_of_a_real_table_needs_one_upload(shared):
    table = read_table(shared / "data/real/ames_kaggle_train.csv")
    forecast = fit(load(table[:730]), []).forecast(table[730:], "SalePrice")
    assert np.isfinite(forecast.table).all(axis=None)
    assert forecast.flags.query("problem == 'unknown level'").column.nunique() >= 8
