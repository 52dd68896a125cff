import cgapp
from cgapp.choices import carry_over
from cgapp.data import examples, revise
from cgapp.prior import Regression


def test_choices_about_a_column_that_is_left_out_come_back_from_a_saved_file():
    arrows, typed = [("drug", "w2"), ("w1", "w2")], Regression(("drug",), ("w1",), [0, 1, 2], [[1]] * 3, [4] * 3)
    whole = cgapp.Analysis(
        cgapp.load(examples.rats(), transform={"w1": "log"}),
        cgapp.Prior(iss=12, network=arrows, beliefs={("sex", "w1"): 0.9}, parameters={"w2": typed}),
        cgapp.Constraints(forbidden=[("drug", "w1")], required=[("w1", "w2")], tiers=[["sex", "w1"], ["w2"]]),
        cgapp.Settings(start=arrows),
        named={"mine": tuple(arrows)},
    )
    without = carry_over(whole, data=revise(whole.data, whole.data.choices | {"ignore": ["w1"]})).analysis
    opened = cgapp.open_analysis(cgapp.save_analysis(without))
    assert opened.aside == without.aside
    back = carry_over(opened, data=revise(opened.data, opened.data.choices | {"ignore": []})).analysis
    assert (back.prior, back.rules, back.settings, back.named) == (
        whole.prior,
        whole.rules,
        whole.settings,
        whole.named,
    )
    assert back.data.encoding == whole.data.encoding
