import numpy as np
import pandas as pd
import pytest

from cgapp import InputError
from cgapp.data import load
from tests.data.tables import assert_same, beside_a_measurement, clean

ROWS = 200


def decision(cells, name="x", **choices):
    return load(beside_a_measurement(**{name: cells}), **choices).decisions[name]


def draws():
    return np.random.default_rng(2)


@pytest.mark.parametrize(
    ("name", "cells", "kind", "reason"),
    [
        ("x", draws().integers(0, 4, ROWS), "discrete", "Numeric codes"),
        ("x", draws().random(ROWS) < 0.5, "discrete", "2 levels"),
        ("x", draws().choice(["1", "2", "3+"], ROWS), "discrete", "3 levels"),
        ("x", pd.Categorical(draws().integers(0, 12, ROWS)), "discrete", "12 levels"),
        ("JobCode", draws().integers(0, 15, ROWS) * 10, "discrete", "its name"),
        ("x", draws().integers(0, 15, ROWS), "continuous", "15 different"),
        ("paid", draws().integers(0, 99, ROWS), "continuous", "Numbers"),
        ("x", draws().permutation(ROWS) + 1, "ignored", "row number"),
        ("PatientID", draws().integers(0, 10**6, ROWS), "ignored", "identifier"),
        ("x", [f"person {i}" for i in range(ROWS)], "ignored", "Names or free text"),
        ("x", [f"The nest was seen {i % 9} times." for i in range(ROWS)], "ignored", "Free text"),
        ("x", ["same"] * ROWS, "ignored", "one value"),
        ("x", [3.5] * ROWS, "ignored", "one value"),
        ("x", [None] * ROWS, "ignored", "empty"),
        ("x", pd.date_range("2020-01-01", periods=ROWS), "ignored", "Dates"),
        ("x", draws().normal(size=ROWS) * 1e200, "ignored", "too large"),
    ],
    ids=range(16),
)
def test_each_column_gets_a_type_and_a_reason(name, cells, kind, reason):
    found = decision(cells, name)
    assert found.kind == kind
    assert reason in found.reason


@pytest.mark.parametrize("dtype", [object, "category", "string[python]", "string[pyarrow]"])
def test_the_dtype_of_text_does_not_matter(dtype):
    table = clean().assign(town=lambda t: t.town.mask(t.index == 3))
    assert_same(load(table.astype({"town": dtype})), load(table))


def test_single_letters_read_like_any_other_text():
    letters = pd.Series(draws().choice(list("AZm?7"), 300), dtype="str")
    for cells in (letters, letters[100:], pd.concat([letters, letters]), pd.Series(["", "ab"] * 9 + ["c"] * 9)):
        table = beside_a_measurement(x=cells.array)
        assert_same(load(table), load(table.astype({"x": object})))


def test_levels_are_in_natural_order():
    assert decision(["D10", "d3", "D2"] * 9).rule.levels == ("D2", "d3", "D10")
    assert decision([10, -1, 2.5] * 9).rule.levels == ("-1", "2.5", "10")


def test_none_and_na_can_be_levels():
    assert decision(["None"] + ["Brick", "Stone"] * 50).rule.levels == ("Brick", "None", "Stone")
    assert decision(["NA"] + ["DE", "FR"] * 50).rule.levels == ("DE", "FR", "NA")
    assert decision(["NA", "Paved", "Gravel"] * 50).rule.levels == ("Gravel", "Paved")
    rare = ["NA"] + ["male", "female"] * 50
    assert decision(rare).rule.levels == ("female", "male")
    assert decision(rare, gaps={"x": "level"}).rule.levels == ("female", "male", "NA")


def test_letter_case_is_kept_where_it_carries_the_meaning():
    assert len(decision(["AA", "Aa", "aa"] * 9).rule.levels) == 3
    assert decision(["yes", "yes", "Yes", "no"] * 9).rule.levels == ("no", "yes")
    assert decision(["yes", "yes", "Yes", "no"] * 9, keep_case=["x"]).rule.levels == ("no", "Yes", "yes")


def test_stray_words_among_numbers_are_named():
    cells = draws().normal(size=300).round(3).astype(str).astype(object)
    cells[[6, 99]] = "broken", "see note"
    data = load(beside_a_measurement(x=cells))
    assert (data.continuous, data.rows) == (("x", "anchor"), 298)
    assert any("“broken” in row 7, “see note” in row 100" in note for note in data.notes)


def test_columns_with_very_many_distinct_texts():
    numbers, days = draws().normal(size=12_000), pd.date_range("1990-01-01", periods=12_000)
    texts = {"key": [f"k{i}" for i in range(12_000)], "x": ["broken", *map(str, numbers[1:])], "day": days.astype(str)}
    data = load(pd.DataFrame(texts), dates={"day": "weekday"})
    assert data.variables == ("x", "day")
    assert data.values[0].tolist() == numbers[1:].tolist()
    assert data.frame.day.tolist() == days[1:].strftime("%a").tolist()


def test_a_code_for_missing_can_be_declared():
    table = clean().assign(weight=lambda t: t.weight.mask(t.index < 2, -999))
    data = load(table, missing={"weight": [-999]})
    assert_same(data, load(clean()[2:]))
    assert np.isnan(data.encoding.encode(table)[1][0, :2]).all()


def test_copies_are_left_out_whatever_their_labels_or_units():
    table = clean().assign(label=lambda t: t.dose.map({1: "c", 2: "a", 3: "b"}), weight_lb=lambda t: t.weight * 2.2)
    data = load(table)
    assert data.variables == ("town", "weight", "income", "label")
    assert data.decisions["weight_lb"].reason == "A copy of “weight”, which is kept in its place."
    assert load(table, discrete=["dose"]).discrete == ("town", "dose")
    assert "weight_lb" in load(table, continuous=["weight", "weight_lb"]).continuous


@pytest.mark.parametrize("rows", [100, 5000])
def test_a_measurement_that_mostly_repeats_another_is_binned(rows):
    built, later = draws().integers(1900, 2000, rows), np.arange(rows) % 10
    mostly = beside_a_measurement(built=built, garage=1e6 * (built + 7 * np.maximum(later - 7, 0)))
    data = load(mostly)
    assert len(data.discrete) == 1
    assert "in 80% of its rows" in data.decisions[data.discrete[0]].reason
    assert not load(beside_a_measurement(built=built, garage=built + np.maximum(later - 3, 0))).discrete


@pytest.mark.parametrize("others", [-0.8, 0])
def test_a_repeat_in_just_over_half_the_rows_is_found_in_any_order_of_rows(others):
    x, noise = draws().normal(size=(2, 3000))
    table = beside_a_measurement(x=x, y=np.where(np.arange(3000) < 1560, x, others * x + 0.6 * noise))
    assert {load(table.sample(frac=1, random_state=seed)).discrete for seed in range(30)} == {("y",)}


def test_a_part_that_a_level_makes_equal_to_its_total_is_binned():
    total, finished = draws().integers(400, 700, 900), np.arange(900) % 3 > 0
    table = beside_a_measurement(finished=finished, total=total, part=total - finished * draws().permutation(900) // 3)
    assert len(load(table).continuous) == 2
    assert len(load(table, ignore=["finished"]).continuous) == 3


def test_columns_of_a_balanced_design_are_no_copies():
    assert load(beside_a_measurement(a=[0, 0, 1, 1] * 5, b=[0, 1] * 10)).discrete == ("a", "b")


@pytest.mark.parametrize(
    ("spike", "levels"), [(0, ("0", "over 0 to 40", "over 40")), (30.5, ("under 30.5", "30.5", "over 30.5"))]
)
def test_a_value_that_fills_most_rows_becomes_its_own_level(spike, levels):
    cells = np.r_[[spike] * 320, np.arange(1, 81)]
    found = decision(cells)
    assert found.rule.levels == levels
    np.testing.assert_array_equal(found.cells == levels.index(str(spike)), cells == spike)
    assert decision(cells, continuous=["x"]).rule.transform.is_identity


def test_a_value_that_a_level_forces_is_binned_even_if_less_common():
    has_cellar = draws().random(400) < 0.8
    table = beside_a_measurement(cellar=has_cellar, area=has_cellar * draws().normal(60, 15, 400))
    assert load(table).levels["area"][0] == "0"
    assert "area" in load(table, ignore=["cellar"]).continuous


def test_bins_by_count_and_by_cuts():
    cells = draws().normal(size=300)
    assert decision(cells, bins={"x": 3}).counts.tolist() == [100, 100, 100]
    found = decision(cells, bins={"x": [1, 0]})
    assert found.rule.levels == ("up to 0", "over 0 to 1", "over 1")
    assert found.counts.tolist() == np.histogram(cells, [-9, 0, 1, 9])[0].tolist()


def test_rare_levels_can_be_merged():
    found = decision(["a"] * 20 + ["b"] * 10 + ["c", "c", "d"], merge={"x": 5})
    assert dict(zip(found.rule.levels, found.counts, strict=True)) == {"a": 20, "b": 10, "(other)": 3}
    assert found.rule.encode(pd.Series(["d", "a", "(other)"])).tolist() == [2, 0, 2]


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d %b %Y", "%B %d, %Y", "%Y-%m-%d %H:%M"]
)
def test_dates_become_a_number_or_a_period(form):
    dates = pd.Series(pd.date_range("2019-11-20", periods=60, freq="11D"))
    table = beside_a_measurement(x=dates.dt.strftime(form))
    assert "Dates" in load(table).decisions["x"].reason
    years = load(table, dates={"x": "number"}).frame.x
    np.testing.assert_allclose(years, dates.dt.year + dates.dt.day_of_year / 365.25, atol=0.01)
    periods = {"year": dates.dt.year.astype(str), "quarter": "Q" + dates.dt.quarter.astype(str)}
    for period, expected in (periods | {"month": dates.dt.strftime("%b"), "weekday": dates.dt.strftime("%a")}).items():
        data = load(table, dates={"x": period})
        assert data.frame.x.tolist() == expected.tolist()
        np.testing.assert_array_equal(data.encoding.encode(table)[0], data.codes)


def test_an_ambiguous_date_is_named_and_can_be_settled():
    table = beside_a_measurement(x=["01/02/2024", "03/04/2024"] * 5)
    data = load(table, dates={"x": "month"})
    assert data.levels["x"] == ("Feb", "Apr")
    assert any("“01/02/2024” was read with the day first" in note for note in data.notes)
    assert load(table, dates={"x": "month"}, day_first=False).levels["x"] == ("Jan", "Mar")


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"discrete": ["Town"]}, "Did you mean “town”"),
        ({"discrete": ["dose"], "continuous": ["dose"]}, "both discrete and continuous"),
        ({"continuous": ["town"]}, "holds no numbers"),
        ({"discrete": ["income"]}, "can have 256"),
        ({"bins": {"weight": 1}}, "from 2 to 20"),
        ({"transform": {"weight": "cube"}}, "“normalise”"),
        ({"dates": {"weight": "year"}}, "holds no dates"),
        ({"ignore": ["town", "dose", "weight", "income"]}, "No column can be used"),
    ],
)
def test_a_bad_choice_is_refused_with_the_remedy(choices, message):
    with pytest.raises(InputError, match=message):
        load(clean(400), **choices)
