import io
import json
import random
import zipfile
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

import cgapp
from cgapp.data import ColumnFormat, Factor, Measure, Transform, examples
from cgapp.data.reading.provenance import Provenance
from cgapp.prior import Regression, Table, freeze

VERSION_1 = Path(__file__).with_name("version-1.cgapp")
"""Written once and never again: every later cgapp must open it. It holds `elaborate()` of its day."""


def elaborate():
    """An analysis that uses every kind of choice."""
    rng = np.random.default_rng(0)
    table = examples.simulate(2, 3, 120, seed=2)[0].assign(
        when=pd.date_range("2020-01-01", periods=120, freq="9D").strftime("%d/%m/%Y"),
        price=[f"{price:.2f}".replace(".", ",") for price in rng.lognormal(size=120)],
        town=["Århus"] * 55 + ["体重"] * 50 + [None] * 12 + ["x", "y", "z"],
        remark=[f"note {row}" for row in range(120)],
    )
    table.loc[3, "c1"] = -999
    choices = {"bins": {"c3": 3}, "merge": {"town": 5}, "dates": {"when": "quarter"}, "missing": {"c1": [-999]}}
    data = cgapp.load(
        io.StringIO("A title\n" + table.to_csv(index=False, sep=";")),
        name="shop.csv",
        transform={"price": "log"},
        **choices,
    )
    levels = len(data.levels["d1"])
    parameters = {"d1": Table((), [[1 / levels] * levels]), "c2": Regression((), ("c1",), [1.0], [[0.5]], [40.0])}
    return cgapp.Analysis(
        data,
        cgapp.Prior(iss=5, nu=3, network=[("c1", "c2")], beliefs={("d1", "d2"): 0.8}, parameters=parameters),
        cgapp.Constraints([("d2", "d1")], [("town", "price")], [["c1"], ["c2", "price"]], max_parents=3),
        cgapp.Settings(method="exact", top=5, seed=7, restarts=2, start=[("town", "price")], effort=0.5),
        positions={"d1": (-10.5, 20.0)},
        named={"<b>mine</b>": (("d1", "c1"),)},
    )


def assert_same(opened, original):
    assert replace(opened, data=original.data) == original
    for field in ("encoding", "choices", "name", "is_sample", "notes"):
        assert getattr(opened.data, field) == getattr(original.data, field)
    for field in ("codes", "values", "used"):
        np.testing.assert_array_equal(getattr(opened.data, field), getattr(original.data, field), strict=True)


def repacked(change=None, method=zipfile.ZIP_DEFLATED, **parts):
    """The version-1 file with `change` applied to its document, and other content for the parts named."""
    with zipfile.ZipFile(VERSION_1) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    if change:
        change(document := json.loads(members["analysis.json"]))
        members["analysis.json"] = json.dumps(document)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method, compresslevel=1) as archive:
        for name, content in members.items():
            if (content := parts.get(name.split(".")[0], content)) is not None:
                archive.writestr(name, content)
    return file.getvalue()


def as_parquet(table, **options):
    parquet.write_table(table, file := io.BytesIO(), **options)
    return file.getvalue()


def test_every_choice_comes_back_and_gives_the_same_ranking(tmp_path):
    original = elaborate()
    content = cgapp.save_analysis(original, tmp_path / "a.cgapp")
    opened = cgapp.open_analysis(tmp_path / "a.cgapp")
    assert_same(opened, original)
    pd.testing.assert_frame_equal(opened.data.table, original.data.table)
    assert opened.learn().networks == original.learn().networks
    assert cgapp.save_analysis(opened) == content


def test_a_prior_frozen_on_other_rows_decides_the_variables(rats):
    males = cgapp.load(examples.rats().query("sex == 'M'"))
    analysis = cgapp.Analysis(males, freeze(rats), cgapp.Constraints(required=[("sex", "w1")]))
    opened = cgapp.open_analysis(cgapp.save_analysis(analysis))
    assert opened.data.variables == rats.variables != males.variables
    assert opened.learn().networks == analysis.learn().networks


def test_prior_and_rules_are_optional(rats):
    assert cgapp.Analysis(rats, None, None) == cgapp.Analysis(rats)


def test_a_frozen_prior_a_resample_and_awkward_names_come_back(awkward):
    data, arrows = awkward
    original = cgapp.Analysis(
        data.take([5, 5, *range(40)]), freeze(data, cgapp.Prior(network=arrows, arrow_odds=0.1, arrow_growth=2))
    )
    assert_same(cgapp.open_analysis(io.BytesIO(cgapp.save_analysis(original))), original)


def test_any_type_of_column_can_be_saved():
    rows = np.arange(30)
    table = examples.simulate(1, 1, 30)[0].assign(
        mixed=pd.array([1, "a", None] * 10, object),
        flags=pd.array([True, False, None] * 10, "boolean"),
        counts=pd.array(rows**2, "Int64"),
        single=np.sqrt(rows, dtype=np.float32),
        stamps=pd.to_datetime(rows**2, unit="D", utc=True),
        waits=pd.to_timedelta(rows % 11, unit="h"),
        months=pd.PeriodIndex(["2020-01", "2020-02"] * 15, freq="M"),
        ranges=pd.cut(rows % 7, 3),
        ordered=pd.Categorical(["low", "high", "high", "low", "low"] * 6, ["low", "high"], ordered=True),
        nothing=None,
    )
    original = cgapp.Analysis(cgapp.load(table.set_index(rows[::-1])))
    opened = cgapp.open_analysis(cgapp.save_analysis(original))
    pd.testing.assert_frame_equal(opened.data.frame, original.data.frame)
    assert cgapp.load(opened.data.table).encoding == original.data.encoding


def test_real_files_come_back(shared):
    for name in ("electric.sav", "auto8.dta", "deaths.xlsx", "penguins_raw.csv", "titanic_seaborn.csv"):
        original = cgapp.Analysis(cgapp.load(shared / "data/real" / name))
        assert_same(cgapp.open_analysis(cgapp.save_analysis(original)), original)


def test_the_file_has_a_key_for_every_field():
    """A field added to one of these classes would otherwise be lost on saving, without a sign."""
    with zipfile.ZipFile(io.BytesIO(cgapp.save_analysis(elaborate()))) as archive:
        document = json.loads(archive.read("analysis.json"))
    variables = {entry["name"]: entry for entry in document["variables"]}
    homes = {
        cgapp.Analysis: {*document, "data", "rules", "settings", "named"},
        cgapp.Prior: {*document["prior"], "encoding"},
        cgapp.Constraints: document["constraints"],
        cgapp.Settings: document["search"],
        Provenance: document["table"]["source"],
        Factor: variables["town"],
        Measure: variables["price"],
        ColumnFormat: variables["price"]["format"],
        Transform: variables["price"]["transform"],
    }
    for kind, keys in homes.items():
        assert {field.name for field in fields(kind)} <= set(keys), kind


def test_the_version_1_file_opens_to_its_result_even_if_defaults_change(monkeypatch):
    monkeypatch.setattr(cgapp.Prior, "odds_per_arrow", lambda prior, variables: prior.arrow_odds or 1e-3)
    monkeypatch.setattr(cgapp.Prior, "growth", property(lambda prior: prior.arrow_growth or 9.0))
    for rule in ("cgapp.data.variables.decisions.decide", "cgapp.data.Factor.encode", "cgapp.data.Measure.numbers"):
        monkeypatch.delattr(rule)
    analysis = cgapp.open_analysis(VERSION_1)
    assert (analysis.data.rows, analysis.data.continuous, analysis.settings.seed) == (119, ("c1", "c2", "price"), 7)
    best = analysis.learn().networks[0]
    assert best.arrows == (("d1", "c1"), ("d1", "d2"), ("d2", "c1"), ("d2", "c2"), ("town", "price"))
    assert (best.log_score, best.log_prior) == pytest.approx((-1474.9258389, -11.7597855), abs=1e-6)


def test_a_newer_file_says_to_update():
    with pytest.raises(cgapp.InputError, match=r"newer cgapp, in format version 3.*Update"):
        cgapp.open_analysis(repacked(lambda document: document.update(version=3, prior=None), table=None))


@pytest.mark.parametrize("content", [b"", b"a,b\n1,2\n", b"PK\x05\x06" + bytes(18)])
def test_another_kind_of_file_is_named_as_such(content):
    with pytest.raises(cgapp.InputError, match="not a saved analysis"):
        cgapp.open_analysis(content)


def test_a_cut_or_corrupted_file_is_refused_or_unharmed():
    content, rng = VERSION_1.read_bytes(), random.Random(0)
    original = cgapp.save_analysis(cgapp.open_analysis(content))
    for _ in range(60):
        place = rng.randrange(len(content))
        with pytest.raises(cgapp.InputError):
            cgapp.open_analysis(content[:place])
        try:
            opened = cgapp.open_analysis(content[:place] + bytes([content[place] ^ 0x55]) + content[place + 1 :])
        except cgapp.InputError:
            continue
        assert cgapp.save_analysis(opened) == original


def test_no_edit_of_the_document_gives_anything_but_an_analysis_or_a_refusal():
    rng, refused = random.Random(0), 0

    def spoil(node):
        key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
        if isinstance(node[key], dict | list) and node[key] and rng.random() < 0.85:
            spoil(node[key])
        elif rng.random() < 0.2:
            del node[key]
        else:
            node[key] = rng.choice([None, -1, 10**400, 0.5, "x", [], [[]], {}, True, float("nan")])

    for _ in range(200):
        try:
            analysis = cgapp.open_analysis(repacked(spoil))
        except cgapp.InputError:
            refused += 1
        else:
            assert analysis.data.notes
    assert refused > 120


@pytest.mark.parametrize(("column", "value"), [("d1", 200), ("", 10**6), ("", -1), ("price", np.inf)])
def test_rows_that_do_not_fit_the_variables_are_refused(column, value):
    with zipfile.ZipFile(VERSION_1) as archive:
        rows = parquet.read_table(io.BytesIO(archive.read("encoded.parquet"))).to_pydict()
    rows[column][0] = value
    with pytest.raises(cgapp.InputError, match="damaged"):
        cgapp.open_analysis(repacked(encoded=as_parquet(pa.table(rows))))


@pytest.mark.parametrize(("column", "gap"), [("d1", 255), ("price", np.nan)])
def test_a_variable_without_any_value_is_refused(column, gap):
    with zipfile.ZipFile(VERSION_1) as archive:
        rows = parquet.read_table(io.BytesIO(archive.read("encoded.parquet"))).to_pydict()
    rows[column] = [gap] * len(rows[column])
    with pytest.raises(cgapp.InputError, match="damaged"):
        cgapp.open_analysis(repacked(encoded=as_parquet(pa.table(rows))))


def test_a_missing_part_or_an_unbounded_packing_method_is_refused():
    for content in (repacked(table=None), repacked(method=zipfile.ZIP_BZIP2)):
        with pytest.raises(cgapp.InputError, match="damaged or incomplete"):
            cgapp.open_analysis(content)


def test_small_files_that_unpack_to_something_huge_are_refused():
    one_text_in_every_row = pa.DictionaryArray.from_arrays(np.zeros(10**6, np.int32), ["x" * 10**5])
    files = [
        repacked(analysis=b" " * 65_000_000),
        repacked(table=as_parquet(pa.table({"a": pa.nulls(6_000_000, pa.float64())}))),
        repacked(table=as_parquet(pa.table({"a": one_text_in_every_row}), store_schema=False)),
    ]
    for content in files:
        assert len(content) < 400_000
        with pytest.raises(cgapp.InputError, match="limit"):
            cgapp.open_analysis(content)


def test_what_could_not_be_opened_is_not_saved_over_a_good_file(paper, tmp_path):
    content = cgapp.save_analysis(paper, tmp_path / "a.cgapp")
    for wrong in ({"named": {"old": [("age", "w1")]}}, {"settings": cgapp.Settings(method="fast")}):
        with pytest.raises(cgapp.InputError, match=r"age|fast"):
            cgapp.save_analysis(replace(paper, **wrong), tmp_path / "a.cgapp")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [content]
