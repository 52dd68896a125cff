import gzip
import io
import zipfile

import numpy as np
import pytest

from cgapp import InputError
from cgapp.data import load, read_table
from cgapp.data.reading import delimited
from tests.data.tables import HOSTILE, assert_same, clean, from_text


def with_cells(frame, **formats):
    return frame.assign(**{name: frame[name].map(spell) for name, spell in formats.items()})


def csv(frame, **options):
    return frame.to_csv(index=False, **options)


def european(number):
    return f"{number:,.1f}".translate(str.maketrans(",.", ".,"))


def with_row(frame, place, row):
    lines = csv(frame).splitlines()
    return "\n".join([*lines[:place], row, *lines[place:]])


FORMS = {
    "commas": csv,
    "tabs": lambda t: csv(t, sep="\t"),
    "bars": lambda t: csv(t, sep="|"),
    "quoted": lambda t: csv(t, quoting=1),
    "spaces after quoted cells": lambda t: csv(t, quoting=1).replace('","', '", "'),
    "aligned, with spaces in cells": lambda t: t.to_string(index=False, col_space=12),
    "spaces and quotes": lambda t: csv(t, sep=" "),
    "decimal commas": lambda t: csv(t, sep=";", decimal=","),
    "decimal commas between spaces": lambda t: csv(t, sep=" ", decimal=","),
    "thousands commas": lambda t: csv(with_cells(t, income="{:,}".format)),
    "thousands points": lambda t: csv(with_cells(t, income=european), sep=";", decimal=","),
    "thousands spaces": lambda t: csv(with_cells(t, income=lambda x: f"{x:,}".replace(",", "\xa0"))),
    "units": lambda t: csv(with_cells(t, income="${:,}".format, weight="{} kg".format)),
    "separator hint": lambda t: "sep=;\n" + csv(t, sep=";"),
    "Windows line ends": lambda t: csv(t, lineterminator="\r\n"),
    "old Mac line ends": lambda t: csv(t, lineterminator="\r"),
    "title": lambda t: "Survey of towns\n\n" + csv(t),
    "padded title": lambda t: "Survey,,,\nWave,2,,\n,,,\n" + csv(t),
    "comments": lambda t: "# made by a script, today\n# version 2\n" + csv(t, sep="\t"),
    "long title over spaces": lambda t: "A survey of three towns in the spring\n\n" + csv(t, sep=" "),
    "notes": lambda t: csv(t) + "\nSource: a survey\nWeights, as reported, are in kg, not, say, in pounds\n",
    "total": lambda t: csv(t) + "Total,80,2800.5,1200000\n",
    "units row": lambda t: with_row(t, 1, ",,kg,EUR"),
    "empty rows": lambda t: with_row(t, 9, ",,,\n\n  "),
    "repeated header": lambda t: with_row(t, 20, ",".join(t.columns)),
    "empty columns": lambda t: "".join(f",{line},,\n" for line in csv(t).splitlines()),
    "stray spaces": lambda t: csv(t).replace(",", " , "),
    "two letter cases": lambda t: csv(t).replace("Köln", "KÖLN", 2),
    "codes with a point": lambda t: csv(t.astype({"dose": float})),
}


@pytest.mark.parametrize("rows", [40, 300])
@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_people_save_it_reads_like_the_clean_table(form, rows):
    assert_same(from_text(FORMS[form](clean(rows))), load(clean(rows)))


@pytest.fixture
def small_is_large(monkeypatch):
    """Files of a few thousand rows take the path for large ones."""
    monkeypatch.setattr(delimited, "_END_BYTES", 10_000)
    monkeypatch.setattr(delimited, "LARGE_BYTES", 30_000)


LARGE_FORMS = FORMS | {
    "empty row in the middle": lambda t: with_row(t, 1000, ",,,\n"),
    "header in the middle": lambda t: with_row(t, 1000, ",".join(t.columns)),
}


@pytest.mark.parametrize("form", LARGE_FORMS)
def test_a_large_file_reads_like_a_small_one(form, small_is_large, tmp_path):
    (tmp_path / "t.csv").write_bytes(LARGE_FORMS[form](clean(2000)).encode())
    assert_same(load(tmp_path / "t.csv"), load(clean(2000)))


def test_faults_in_the_middle_of_a_large_file_are_found(small_is_large):
    table = clean(2000).replace({"Århus": "Aarhus", "São Paulo": "Rio", "Köln": "Bonn"})
    assert any("“broken” in row 1000" in note for note in from_text(with_row(table, 1000, "Rio,1,broken,3")).notes)
    assert "Köln" in from_text(with_row(table, 1000, "Köln,1,70,30000"), "cp1252").levels["town"]
    with pytest.raises(InputError, match="quotation mark in row 1001"):
        from_text(with_row(table.iloc[:, ::-1], 1000, '30000,70,1,"Rio'))


@pytest.mark.parametrize("charset", ["utf-8-sig", "cp1252", "utf-16", "utf-32"])
def test_character_sets(charset):
    assert_same(from_text(csv(clean()), charset), load(clean()))


def test_another_character_set_can_be_named():
    table = clean().replace({"Århus": "Омск", "São Paulo": "Тула", "Köln": "Уфа"})
    assert from_text(csv(table), "cp1251", charset="cp1251").levels["town"] == ("Омск", "Тула", "Уфа")


def test_paths_text_objects_and_archives(tmp_path):
    text, archive = csv(clean()), io.BytesIO()
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(text.encode()))
    with zipfile.ZipFile(archive, "w") as file:
        file.writestr("t.csv", text)
    for source in (tmp_path / "t.csv.gz", str(tmp_path / "t.csv.gz"), io.StringIO(text), archive):
        assert_same(load(source), load(clean()))


@pytest.mark.parametrize("columns", [["town", "dose", "weight"], ["weight", "income"], ["town", "sign"], ["weight"]])
def test_without_a_header_no_row_is_lost(columns):
    table = clean().assign(sign=["yes", "no"] * 20)[columns]
    data = from_text(csv(table, header=False))
    assert data.rows == 40
    assert data.variables == tuple(f"column {place + 1}" for place in range(len(columns)))
    assert "could be a header" in data.notes[0]
    assert from_text(csv(table)).variables == tuple(columns)


def test_the_header_can_be_chosen():
    text = csv(clean()[["weight", "income"]].set_axis([10, 5], axis=1))
    assert from_text(text).rows == 41
    assert from_text(text, header=1).variables == ("10", "5")
    assert len(read_table(io.StringIO(csv(clean())), header=0)) == 41


def test_years_can_be_names():
    table = clean()[["town", "weight", "income"]].set_axis(["town", 2019, 2020], axis=1)
    assert from_text(csv(table)).variables == ("town", "2019", "2020")


@pytest.mark.parametrize("options", [{}, {"index_label": False}, {"index_label": False, "sep": " "}])
def test_row_names_are_left_out(options):
    table = clean().set_axis(np.arange(40) ** 2)
    assert_same(from_text(table.to_csv(**options)), load(clean()))


@pytest.mark.parametrize("mark", ["", "NA", "N/A", "n/a", "NaN", "null", "?", ".", "-", "#N/A", "#DIV/0!"])
@pytest.mark.parametrize("row", [0, 17, 39])
def test_marks_for_missing(mark, row):
    table = clean().astype(object)
    table.loc[row, ["dose", "weight", "income"]] = mark
    table.loc[5, "town"] = mark
    data = from_text(csv(table))
    assert len(data.table) == 40
    assert_same(data, load(clean().drop([row, 5])))


def test_rows_may_leave_out_their_last_cells():
    table = clean().assign(income=lambda t: t.income.mask(t.index % 4 == 1))
    assert_same(from_text(csv(table).replace(",\n", "\n")), load(table))


def test_an_ambiguous_number_is_named_and_can_be_settled():
    table = clean()[["town", "income"]].assign(income=lambda t: t.income.map("{:,.0f}".format))
    data = from_text(csv(table, sep="\t"))
    assert data.values.mean() > 10_000
    assert any("could have a decimal comma" in note for note in data.notes)
    assert from_text(csv(table, sep="\t"), decimal=",").values.mean() < 100

    commas = from_text(csv(table, sep=";"))
    assert commas.values == pytest.approx(data.values / 1000)
    assert any("the comma could separate thousands" in note for note in commas.notes)
    assert_same(from_text(csv(table, sep=";"), decimal="."), data)

    points = csv(table, sep=";").replace(",", ".")
    assert any("could separate thousands" in note for note in from_text(points).notes)
    assert_same(from_text(points, decimal=","), data)


def test_names_and_levels_stay_exactly_as_written():
    table = clean(45).assign(town=HOSTILE * 5, **{name: clean(45).weight ** i for i, name in enumerate(HOSTILE, 2)})
    data = from_text(csv(table))
    assert data.variables[4:] == tuple(HOSTILE)
    assert set(data.levels["town"]) == set(HOSTILE)


def test_repeated_names_are_told_apart():
    assert from_text(csv(clean().set_axis(["a", "a", "a (2)", ""], axis=1))).variables == (
        "a",
        "a (3)",
        "a (2)",
        "column 4",
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        (with_row(clean(), 7, "Bonn, Germany,1,70,30000"), "Row 8 .* more cells"),
        (with_row(clean(400), 200, "Bonn, Germany,1,70,30000"), "Row 201 .* more cells"),
        (with_row(clean(), 7, 'Bonn,1,70,"30000'), "quotation mark in row 8"),
        ("%PDF-1.4 and so on", "not a table"),
        ("PK\x03\x04 cut short", "damaged"),
        ("\0\5\7" * 100, "not a table"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_refused_with_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        from_text(text)


def test_a_file_object_that_cannot_be_read_is_refused(tmp_path):
    (tmp_path / "table.csv").write_text(csv(clean().rename(columns={"weight": "größe"})), "cp1252")
    with (tmp_path / "table.csv").open(encoding="utf-8") as file, pytest.raises(InputError, match="binary mode"):
        load(file)
    with pytest.raises(InputError, match="closed"):
        load(file)


@pytest.mark.parametrize("choice", [{"header": "infer"}, {"discrete": 0}, {"separator": 9}, {"decimal": "x"}], ids=str)
def test_a_bad_keyword_is_named(choice):
    with pytest.raises(InputError, match=next(iter(choice))):
        from_text(csv(clean()), **choice)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="Check the path"):
        load(tmp_path / "absent.csv")
