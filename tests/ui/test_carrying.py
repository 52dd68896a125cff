import io

import pandas as pd
import pytest

import cgapp
from cgapp.data import examples
from cgapp.formats import Analysis, Settings
from cgapp.prior import Regression, Table
from cgapp.ui.carrying import appended, carried_over

ARROWS = (("drug", "w1"), ("w1", "w2"))


def chosen(data):
    edits = {"sex": Table((), [[0.3, 0.7]]), "w2": Regression((), ("w1",), [0], [[1]], [4])}
    return Analysis(
        data,
        cgapp.Prior(iss=12, network=ARROWS, beliefs={("sex", "w2"): 0.9}, parameters=edits),
        cgapp.Constraints(forbidden=[("sex", "drug")], required=[("w1", "w2")], tiers=[["w1"], ["w2"]]),
        Settings(start=ARROWS),
        named={"mine": ARROWS},
    )


def test_nothing_is_lost_where_the_columns_are_the_same(rats):
    before = chosen(rats)
    after, lost = carried_over(before, cgapp.load(examples.rats()))
    assert (after.prior, after.rules, after.named, lost) == (before.prior, before.rules, before.named, [])


def test_a_column_left_out_takes_only_its_own_choices_with_it(rats):
    after, lost = carried_over(chosen(rats), cgapp.load(examples.rats(), ignore=["w2"]))
    assert after.prior.network == after.named["mine"] == after.settings.start == (("drug", "w1"),)
    assert list(after.prior.parameters) == ["sex"]
    assert after.rules == cgapp.Constraints(forbidden=[("sex", "drug")], tiers=[["w1"]])
    assert {"the required arrow w1 → w2", "the edited prior of w2", "the belief in sex → w2"} <= set(lost)
    assert after.learn().optimal


def test_a_column_made_discrete_loses_its_continuous_parents(rats):
    after, _ = carried_over(chosen(rats), cgapp.load(examples.rats(), discrete=["w2"]))
    assert (after.prior.network, after.rules.required) == ((("drug", "w1"),), ())
    assert after.learn().unexaminable == (("w1", "w2"),)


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
    with pytest.raises(cgapp.InputError, match="writes its numbers or dates differently"):
        appended(data, pd.DataFrame({"a": [1], "b": [1.125]}), "more")
