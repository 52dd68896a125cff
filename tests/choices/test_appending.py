import io

import pandas as pd
import pytest

import cgapp
from cgapp.choices.appending import appended
from cgapp.data import examples


def test_appended_rows_give_the_table_that_held_them_from_the_start():
    whole = examples.rats().assign(drug=lambda rats: pd.Categorical(rats.drug, ["D3", "D1", "D2"], ordered=True))
    rest = whole.iloc[16:, ::-1].astype({"drug": str}).assign(extra=1)
    choices = {"continuous": ["w1", "w2"], "transform": {"w1": "log"}}
    joined = appended(cgapp.load(whole.iloc[:16], **choices), rest, "rest")
    assert joined.levels["drug"] == ("D3", "D1", "D2")
    assert joined.encoding == cgapp.load(whole, **choices).encoding
    pd.testing.assert_frame_equal(joined.frame, cgapp.load(whole, **choices).frame)


def test_rows_that_would_be_misread_below_the_table_are_refused():
    lines = "".join(f"{row % 2};{row},25 kg\n" for row in range(30))
    data = cgapp.load(io.BytesIO(f"a;b\n{lines}".encode()), continuous=["b"])
    with pytest.raises(cgapp.InputError, match="with a decimal comma"):
        appended(data, pd.DataFrame({"a": [1], "b": ["1.125 g"]}), "more")
