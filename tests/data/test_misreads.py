"""Ordinary tables that could be read as something else without anyone noticing."""

import bz2
import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest

import cgapp
from cgapp import InputError
from cgapp.data import appended_table, describe_file, load, read_table
from cgapp.data.reading import delimited, limits
from cgapp.ui.data.number_lists import parse_list
from tests.data.tables import assert_same, beside_a_measurement, clean, from_text, said


def draws():
    return np.random.default_rng(3)


def as_file(table, **choices):
    return from_text(table.to_csv(index=False), **choices)


def column(cells, name="x", **choices):
    return as_file(beside_a_measurement(**{name: cells}), **choices).decisions[name]


@pytest.mark.parametrize("header", [None, 1])
def test_rows_that_equal_the_header_are_cases_if_they_can_be(header):
    table = pd.DataFrame(draws().choice(["A", "B"], (200, 2)), columns=["A", "B"])
    assert as_file(table, header=header).frame.astype(str).equals(table)


def test_skipped_rows_are_noted():
    lines = clean().to_csv(index=False).splitlines()
    data = from_text("\n".join([*lines[:9], lines[0], ",,,", *lines[9:]]))
    assert data.rows == 40
    assert said(data, "1 repeat of the header") and said(data, "1 empty row")


@pytest.mark.parametrize("choices", [{}, {"discrete": ["x"]}])
@pytest.mark.parametrize("codes", [("1.1", "1.2", "1.10"), ("01", "1", "2"), ("02134", "10001", "94103")])
def test_codes_keep_their_spelling(codes, choices):
    table = beside_a_measurement(x=codes * 20)
    for data in (load(table, **choices), from_text(table.to_csv(index=False, quoting=1), **choices)):
        assert data.frame.x.tolist() == table.x.tolist()
        np.testing.assert_array_equal(data.encoding.encode(table)[0], data.codes)


def test_codes_keep_their_spelling_in_a_large_file(monkeypatch):
    monkeypatch.setattr(delimited, "_END_BYTES", 10_000)
    monkeypatch.setattr(delimited, "LARGE_BYTES", 30_000)
    table = beside_a_measurement(x=["1", "2"] * 1000 + ["01"] * 30 + ["1", "2"] * 1000, y=["1.1", "1.10"] * 2015)
    assert as_file(table).levels == {"x": ("01", "1", "2"), "y": ("1.1", "1.10")}


def test_numbers_that_are_only_padded_are_one_level():
    assert column(["1", "1.0", "2", "2.00"] * 9).rule.levels == ("1", "2")
    assert column(["0.50", "1.00", "1.50"] * 9).rule.levels == ("0.5", "1", "1.5")
    assert column(["01", "02"] * 9).rule.encode(pd.Series([2, 1])).tolist() == [1, 0]


def test_a_unit_and_a_decimal_mark_are_applied_strictly():
    kilos = column([f"{x:.2f} kg" for x in draws().normal(5, 1, 50)]).rule
    numbers, unreadable = kilos.read(pd.Series(["5.5 kg", "5.5kg", "5.5", "300 g", "5,5 kg", ""]))
    np.testing.assert_array_equal(numbers, [5.5, 5.5, 5.5, np.nan, np.nan, np.nan])
    assert unreadable.tolist() == [False, False, False, True, True, False]
    points = column(draws().normal(2000, 300, 50).round(1), decimal=".").rule
    np.testing.assert_array_equal(points.read(pd.Series(["1,500", "2,5"])).numbers, [1500, np.nan])


def test_a_column_that_came_as_numbers_reads_either_decimal_mark():
    rule = load(clean()).encoding["weight"]
    assert rule.read(pd.Series(["70,5", "71"])).numbers.tolist() == [70.5, 71]


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("x", np.arange(1950, 2010), "continuous"),
        ("x", np.arange(60) * 0.25, "continuous"),
        ("x", np.arange(60) * 5, "continuous"),
        ("time", np.arange(60), "continuous"),
        ("x", np.arange(60) + 1, "ignored"),
        ("x", np.arange(60) + 1001, "ignored"),
        ("seen", 45300 + 3 * np.arange(60), "ignored"),
        ("pay to date", draws().integers(30_000, 60_000, 60), "continuous"),
        ("Chick", np.repeat(np.arange(1, 51), [12] * 45 + [2, 7, 8, 10, 11]), "ignored"),
        ("Tray", np.repeat(np.arange(1, 13), 4), "discrete"),
        ("week", np.repeat(np.arange(1, 13), 4), "continuous"),
        ("childid", draws().integers(1000, 1090, 300), "ignored"),
        ("lipid", draws().integers(1000, 1090, 300), "continuous"),
        ("schoolNR", draws().integers(1, 200, 300), "ignored"),
        ("injtype", draws().integers(1, 10, 300), "discrete"),
        ("x", [8, 10, 12, 14] * 20, "continuous"),
        ("dose", [0, 5, 25, 100] * 20, "continuous"),
        ("x", [10, 20, 30, 40] * 20, "discrete"),
        ("x", [1, 2, 3, 9] * 20, "discrete"),
        ("year", [2007, 2008, 2009, 2010] * 20, "discrete"),
        ("x", [*map(str, range(10)), "10+"] * 9, "discrete"),
    ],
    ids=range(21),
)
def test_what_a_column_of_numbers_is_taken_for(name, cells, kind):
    data = as_file(beside_a_measurement(**{name: cells}))
    assert data.decisions[name].kind == kind
    assert kind != "ignored" or said(data, f"“{name}” is left out")


def test_growth_with_four_ages_is_found():
    subject, age = np.repeat(np.arange(27), 4), np.tile([8, 10, 12, 14], 27)
    distance = 0.66 * age + draws().normal(0, 2, 27)[subject] + draws().normal(0, 1.4, 108)
    table = pd.DataFrame({"distance": distance, "age": age, "Subject": [f"M{each}" for each in subject]})
    data = load(table, subject=False)  # the ages are what is tested; counted once each, 27 subjects are too few
    assert {"age", "distance"} in map(set, cgapp.learn(data, top=1).networks[0].arrows)
    assert said(data, "amounts rather than codes")


def test_a_column_of_mostly_numbers_is_a_measurement_and_a_mixed_one_is_left_out():
    numbers = draws().integers(0, 180, 1000).astype(str).tolist()
    words = [f"see note {i}" for i in range(400)]
    found = column(numbers[:930] + words[:70])
    assert (found.kind, found.gaps) == ("continuous", 70)
    assert "mixes" in column(numbers[:600] + words[:60] * 6).reason


@pytest.mark.parametrize(
    ("others", "codes", "missing"),
    [
        (draws().normal(20, 8, 200), [-99] * 4, (-99,)),
        (draws().normal(2000, 300, 200), [9999], (9999,)),
        (draws().normal(20, 8, 200), [-999.9] * 3 + [999] * 3, (-999.9, 999)),
        (draws().uniform(2, 1500, 200), [-200] * 30, (-200,)),
        (draws().integers(0, 11, 200), [97, 98, 98, 99], (97, 98, 99)),
        (draws().integers(1, 6, 200), [-9] * 20, (-9,)),
        (draws().integers(18, 90, 200), [99] * 3, ()),
        (draws().integers(95, 97, 200), [97] * 50, ()),
        (draws().normal(0, 60, 200), [-200] * 3, ()),
        (draws().normal(20, 8, 200), [500] * 9, ()),
    ],
    ids=range(10),
)
def test_only_codes_far_outside_the_other_values_are_missing(others, codes, missing):
    assert column([*others, *codes]).column.format.missing == missing


@pytest.mark.parametrize("title", [[["Survey of pets"]], [["Survey of pets", "Spring"], []], [["Pets we keep", "2"]]])
@pytest.mark.parametrize("width", [2, 3])
def test_a_title_above_words_is_no_header(title, width, tmp_path):
    table = pd.DataFrame(draws().choice(["yes", "no", "maybe"], (40, width)), columns=["cat", "dog", "fish"][:width])
    pd.DataFrame(
        [*(row + [None] * (width - len(row)) for row in title), list(table), *table.to_numpy().tolist()]
    ).to_excel(tmp_path / "t.xlsx", index=False, header=False)
    assert_same(load(tmp_path / "t.xlsx"), load(table))


@pytest.mark.parametrize("cells", [["25/03/65", "14/11/04"], ["25-Mar-65", "14-Nov-04"]])
def test_a_year_of_two_digits_is_not_far_in_the_future(cells):
    data = load(beside_a_measurement(x=cells * 9), dates={"x": "year"})
    assert data.levels["x"] == ("1965", "2004")
    assert said(data, "Years of two digits")


def test_dates_stay_on_their_own_clock_and_in_their_own_order():
    assert column(["2024-01-01T00:30:00+13:00", "2024-01-02 23:30-08:00"] * 9, dates={"x": "weekday"}).rule.levels == (
        "Mon",
        "Tue",
    )
    rule = column(["25/03/2020 10:00", "01/04/2021 10:00"] * 9, dates={"x": "number"}).rule
    assert rule.read(pd.Series(["03/25/2020 10:00", "03/25/2020", "25/03/2020"])).unreadable.tolist() == [
        True,
        True,
        False,
    ]


@pytest.mark.parametrize("numbers", [45292 + 7 * np.arange(4), 20240101 + 7 * np.arange(4)])
def test_day_numbers_under_the_name_of_a_date_are_dates(numbers):
    table = beside_a_measurement(**{"visit date": np.repeat([*numbers, *numbers + 1], 3)})
    assert "Dates" in as_file(table).decisions["visit date"].reason
    assert as_file(table, dates={"visit date": "weekday"}).levels["visit date"] == ("Mon", "Tue")
    assert as_file(table, continuous=["visit date"]).values[0, 0] == numbers[0]
    years = load(table.astype(float), dates={"visit date": "number"})
    assert years.values[0, 0] == pytest.approx(2024, abs=0.01)
    assert_same(cgapp.open_analysis(cgapp.save_analysis(cgapp.Analysis(years))).data, years)


def test_typed_cuts():
    ages, heights = column(draws().integers(1, 90, 99)).column, column(draws().uniform(1, 2, 99)).column
    for typed in ("18,65", "18, 65", "18;65", "18 65"):
        assert parse_list(typed, ages) == [18, 65]
    assert parse_list("1,8", heights) == [1.8]
    assert parse_list("1,5; 1,8", heights) == parse_list("1.5,1.8", heights) == [1.5, 1.8]
    with pytest.raises(InputError, match=r"Write 18; 65 or 18\.65"):
        parse_list("18,65", column(draws().uniform(1, 90, 99)).column)


def test_no_bin_is_empty():
    found = column([*range(20, 40), *range(60, 80)] * 2, bins={"x": [10, 45, 50, 100]})
    assert (found.rule.cuts, found.counts.tolist()) == ((45,), [40, 40])
    assert "no cut at “10”, “50”, “100”" in found.reason
    with pytest.raises(InputError, match="runs from 20 to 39"):
        column([*range(20, 40)], bins={"x": [65]})


def test_a_column_that_is_left_out_does_not_return_as_its_copy():
    table = clean().assign(level=lambda t: t.dose.map({1: "c", 2: "a", 3: "b"}), pounds_=lambda t: t.weight * 2.2)
    assert said(load(table), "“dose” is left out", "“level”, which is kept")
    data = load(table, ignore=["level", "weight"])
    assert data.variables == ("town", "income")
    assert said(data, "A copy of “level”, which you left out")
    assert load(table, ignore=["dose"]).variables == load(table).variables
    assert "dose" in load(table, ignore=["level"], discrete=["dose"]).variables


def test_spss_measurement_levels(tmp_path):
    table = pd.DataFrame({"area": draws().integers(1, 16, 200), "children": draws().permutation(200) % 5}).astype(float)
    pyreadstat.write_sav(table, tmp_path / "t.sav", variable_measure={"area": "nominal", "children": "scale"})
    assert (load(tmp_path / "t.sav").discrete, load(table).discrete) == (("area",), ("children",))
    pyreadstat.write_sav(table, tmp_path / "t.sav", variable_measure=dict.fromkeys(table, "scale"))
    assert load(tmp_path / "t.sav").discrete == ("children",)


def test_single_precision_codes_are_as_typed(tmp_path):
    table = beside_a_measurement(x=np.float32([0.1, 0.2, 0.3] * 9))
    table.to_stata(tmp_path / "t.dta", write_index=False)
    for data in (load(tmp_path / "t.dta"), load(table)):
        assert data.levels["x"] == ("0.1", "0.2", "0.3")
        np.testing.assert_array_equal(data.encoding.encode(table)[0], data.codes)


@pytest.mark.parametrize("name", ["t.dta", "t.sav"])
def test_a_character_set_reaches_stata_and_spss(name, tmp_path):
    table, path = beside_a_measurement(x=["XXXX", "YYYY"] * 9), tmp_path / name
    pyreadstat.write_sav(table, path) if name == "t.sav" else table.to_stata(path, write_index=False, version=114)
    path.write_bytes(path.read_bytes().replace(b"XXXX", "Омск".encode("cp1251")))
    assert load(path, charset="cp1251").levels["x"] == ("YYYY", "Омск")


def test_a_named_index_is_a_column():
    data = load(clean().set_index(["town", "dose"]))
    assert_same(data, load(clean()))
    np.testing.assert_array_equal(data.encoding.encode(clean().set_index("town"))[0], data.codes)


def test_polars_and_arrow_tables():
    polars, table = pytest.importorskip("polars"), clean()
    model = cgapp.fit(load(table), [("town", "weight")])
    for other in (
        polars.from_pandas(table),
        polars.from_pandas(table).cast({"town": polars.Categorical}),
        pa.table(table),
    ):
        assert_same(load(other), load(table))
        pd.testing.assert_frame_equal(model.predict(other, "weight"), model.predict(table, "weight"))
        np.testing.assert_array_equal(model.log_density(other), model.log_density(table))
        assert len(model.fill_in(other)) == 40
        assert model.update(other).log_density(table).sum() == model.update(table).log_density(table).sum()
    with pytest.raises(InputError, match="LazyFrame"):
        load(polars.from_pandas(table).lazy())


@pytest.mark.parametrize("first", ["Codebook", "Sheet1"])
def test_a_codebook_or_a_cover_is_passed_over(first, tmp_path):
    path, names = tmp_path / "t.xlsx", [f"v{i}" for i in range(60)]
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"Variable": names, "Type": "number", "Max": range(60)}).to_excel(
            book, sheet_name=first, index=False
        )
        pd.DataFrame({"About": names, "Text": names}).to_excel(book, sheet_name="Sheet2", index=False)
        clean(12).to_excel(book, sheet_name="Sheet3", index=False)
    assert_same(load(path), load(clean(12)))
    with pytest.raises(InputError, match=r"No column can be used.*also has.*“Sheet3”"):
        load(path, sheet="Sheet2")
    assert (describe_file(path).form, describe_file(path).sheets) == ("workbook", [first, "Sheet2", "Sheet3"])
    assert describe_file(io.BytesIO(path.read_bytes()[:99])).sheets == []


def test_bzip2_at_any_level():
    assert_same(load(io.BytesIO(bz2.compress(clean().to_csv(index=False).encode(), 1))), load(clean()))


def test_the_limit_on_rows_does_not_count_the_header(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 300)
    assert from_text("A title\n" + clean(300).to_csv(index=False)).rows == 300
    with pytest.raises(InputError, match="301 rows"):
        as_file(clean(301))


def test_a_text_past_the_limits_is_refused_before_it_is_decoded(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 1000)
    monkeypatch.delattr(delimited, "_read_whole")
    monkeypatch.delattr(delimited, "_read_large")
    with pytest.raises(InputError, match="300,000 rows"):
        from_text("a,b\n" + "1,2\n" * 300_000)


def test_appended_rows_follow_the_formats_of_the_table():
    whole = clean(60)
    data = from_text(whole[:40].to_csv(index=False, sep=";", decimal=","))
    text = read_table(io.StringIO(whole[40:].to_csv(index=False, sep=";", decimal=",")))
    for first, more in ((data, whole[40:]), (data, text), (load(whole[:40]), text)):
        assert_same(load(appended_table(first, more)), load(whole))
    with pytest.raises(InputError, match="decimal comma"):
        appended_table(data, read_table(io.StringIO(whole[40:].to_csv(index=False))))
