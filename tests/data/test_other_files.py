import gzip
import io
import tracemalloc
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import rdata

from cgapp import InputError
from cgapp.data import load
from cgapp.data.reading import limits
from tests.data.tables import assert_same, clean, from_text

WRITERS = {
    "t.xlsx": lambda table, path: table.to_excel(path, index=False, startrow=3, startcol=2),
    "t.ods": lambda table, path: table.to_excel(path, index=False),
    "t.parquet": lambda table, path: table.to_parquet(path),
    "t.dta": lambda table, path: table.to_stata(path, write_index=False, version=118),
    "old.dta": lambda table, path: table.to_stata(path, write_index=False, version=114),
    "t.sav": pyreadstat.write_sav,
    "t.rds": lambda table, path: rdata.write_rds(path, table.astype({"town": "string[python]"})),
    "t.RData": lambda table, path: rdata.write_rda(path, {"survey": table.astype({"town": "string[python]"})}),
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_reads_like_the_clean_table(name, tmp_path):
    WRITERS[name](clean(), tmp_path / name)
    content = (tmp_path / name).read_bytes()
    assert_same(load(io.BytesIO(content)), load(clean()))
    with pytest.raises(InputError):
        load(io.BytesIO(content[: len(content) // 2]))


def test_a_cover_sheet_is_passed_over_and_any_sheet_can_be_chosen(tmp_path):
    path = tmp_path / "t.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"Read me": ["A survey"]}).to_excel(book, sheet_name="cover", index=False)
        clean().to_excel(book, sheet_name="first", index=False)
        clean(25).to_excel(book, sheet_name="second", index=False)
    data = load(path)
    assert data.rows == 40
    assert "“first” was read" in data.notes[0]
    assert load(path, sheet="second").rows == 25
    with pytest.raises(InputError, match="“cover”, “first”, “second”"):
        load(path, sheet="third")


def test_a_sheet_may_mix_numbers_with_text_that_has_decimal_commas(tmp_path):
    table = clean().astype({"weight": object})
    table.loc[::2, "weight"] = table.weight[::2].map(lambda x: str(x).replace(".", ","))
    table.to_excel(tmp_path / "t.xlsx", index=False)
    assert_same(load(tmp_path / "t.xlsx"), load(clean()))


def test_spss_labels_and_missing_codes(tmp_path):
    table = clean()
    table.loc[3, "dose"], table.loc[4, "income"], table.loc[5, "weight"] = 9, -1, 100
    pyreadstat.write_sav(
        table,
        tmp_path / "t.sav",
        variable_value_labels={"dose": {1: "none", 2: "low", 3: "high", 9: "refused"}, "weight": {100: "100 or more"}},
        missing_ranges={"dose": [9], "income": [-1]},
    )
    data = load(tmp_path / "t.sav")
    assert data.levels["dose"] == ("none", "low", "high")
    assert data.continuous == ("weight", "income")
    assert data.rows == 38
    assert "“9 = refused”" in data.notes[0]
    assert any("100 = 100 or more" in note for note in data.notes)


def test_stata_labels_and_dates(tmp_path):
    table = clean().assign(seen=pd.date_range("2020-06-01", periods=40, freq="MS"))
    labels = {"dose": {1: "low", 2: "mid", 3: "high"}}
    table.to_stata(
        tmp_path / "t.dta", write_index=False, value_labels=labels, convert_dates={"seen": "td"}, version=118
    )
    data = load(tmp_path / "t.dta", dates={"seen": "year"})
    assert data.levels["dose"] == ("low", "mid", "high")
    assert data.levels["seen"] == ("2020", "2021", "2022", "2023")


def refused_cheaply(content, message):
    tracemalloc.start()
    with pytest.raises(InputError, match=message):
        load(io.BytesIO(content))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6


def test_a_workbook_with_one_far_cell_is_refused():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["ALL1000000"] = 1
    book.save(file)
    refused_cheaply(file.getvalue(), "1,000,000,000 cells")


def test_a_workbook_that_is_only_formatted_far_down_is_read():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [list(clean().columns), *clean().to_numpy().tolist()]:
        book.active.append(row)
    book.active["ALL1000000"].number_format = "0.00"
    book.save(file)
    assert_same(load(file), load(clean()))


def archive(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, content in members.items():
            zipped.writestr(name, content)
    return file.getvalue()


def test_repeated_cells_and_texts_are_counted_before_they_are_read():
    cell = '<table:table-cell table:number-columns-repeated="1000" office:value-type="float" office:value="1"/>'
    row = f'<table:table><table:table-row table:number-rows-repeated="900000">{cell}</table:table-row></table:table>'
    refused_cheaply(archive({"content.xml": row}), "900,000,000 cells")

    sheet = "".join(f'<c r="A{row}" t="s"><v>0</v></c>' for row in range(1, 20_000))
    strings = f"<sst><si><t>{'x' * 30_000}</t></si></sst>"
    refused_cheaply(archive({"xl/sharedStrings.xml": strings, "xl/worksheets/sheet1.xml": sheet}), "unpacks to")


def test_files_that_are_or_unpack_to_too_much_are_refused(monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "MAX_BYTES", 10**6)
    huge = b"1,2\n" * 10**7
    refused_cheaply(gzip.compress(huge, 1), "unpacks to more than 1 MB")
    refused_cheaply(archive({"xl/workbook.xml": huge}), "unpacks to more than 1 MB")
    (tmp_path / "t.csv").write_bytes(huge[: 2 * 10**6])
    with pytest.raises(InputError, match="is more than 1 MB"):
        load(tmp_path / "t.csv")


def test_too_many_rows_or_columns_are_refused():
    with pytest.raises(InputError, match="rows, and the limit is 5,000,000"):
        from_text("x\n" + "1\n" * 5_100_000)
    with pytest.raises(InputError, match="2,001 columns"):
        load(pd.DataFrame(np.zeros((2, 2001))))


def test_an_spss_file_that_does_not_state_its_rows_is_read_only_up_to_the_limit(tmp_path, monkeypatch):
    pyreadstat.write_sav(pd.DataFrame({"x": [i * i % 37 + 0.5 for i in range(60)]}), tmp_path / "t.sav")
    content = bytearray((tmp_path / "t.sav").read_bytes())
    content[80:84] = b"\xff" * 4  # the header's count of cases, as −1
    (tmp_path / "t.sav").write_bytes(content)
    assert load(tmp_path / "t.sav").rows == 60
    for module in ("limits", "statistical"):
        monkeypatch.setattr(f"cgapp.data.reading.{module}.MAX_ROWS", 20)
    with pytest.raises(InputError, match="21 rows"):
        load(tmp_path / "t.sav")
