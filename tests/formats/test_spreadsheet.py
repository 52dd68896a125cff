import csv
import io

import pandas as pd
import pytest

from cgapp.formats import safe_csv


def cells(content, delimiter=","):
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""), delimiter=delimiter))


@pytest.mark.parametrize("text", ["=1+1", "+SUM(A1)", "-2+3", "@x", "\t=1", " =1", "＝1"])
@pytest.mark.parametrize("kind", ["str", "object", "category"])
def test_formulas_are_defused_in_cells_headers_and_labels(text, kind):
    frame = pd.DataFrame({text: pd.array([text], kind)}, index=pd.Index([text], name=text))
    for row in cells(safe_csv(frame)):
        assert [cell[0] for cell in row] == ["'", "'"]
        assert [cell.replace("'", "") for cell in row] == [text, text]


def test_a_semicolon_cannot_start_a_formula_either():
    rows = cells(safe_csv(pd.DataFrame({"a": ["x;=1+1"]})), delimiter=";")
    assert not any(cell.startswith("=") for row in rows for cell in row)


def test_numbers_gaps_and_ordinary_text_are_unchanged():
    frame = pd.DataFrame({"x": [-1 / 3, None], "level": ["-5", "体重, a"], "n": [-1, 2]})
    assert cells(safe_csv(frame)) == [["x", "level", "n"], [repr(-1 / 3), "-5", "-1"], ["", "体重, a", "2"]]


def test_named_labels_and_repeated_columns_are_written():
    index = pd.MultiIndex.from_tuples([("F", "D1")], names=["sex", "drug"])
    frame = pd.DataFrame([[1, 2]], index, ["sex", "sex"])
    assert cells(safe_csv(frame)) == [["sex", "drug", "sex", "sex"], ["F", "D1", "1", "2"]]
