import cgapp
from cgapp.data import examples
from cgapp.formats import Analysis, Settings
from cgapp.prior import Regression, Table
from cgapp.ui.carrying import carried_over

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
