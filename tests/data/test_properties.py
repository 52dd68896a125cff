"""Seeded properties: any table gives a result or a refusal, and decisions do not depend on order or units."""

import contextlib
import decimal
import io
import json

import numpy as np
import pandas as pd
import pytest

import cgapp
from cgapp import InputError
from cgapp.data import encoded, gap_labels, load, read_table, storable, thin_families
from cgapp.data.gap_pattern import gap_pattern
from cgapp.drawing.gap_charts import pattern_chart
from cgapp.ui.data.plots import distribution
from tests.data.tables import HOSTILE, assert_same, clean

CELLS = [
    *HOSTILE,
    *(
        "",
        " ",
        "NA",
        "None",
        "?",
        "(missing)",
        "(other)",
        "1",
        "1.0",
        "1,5",
        "1.234",
        "1e999",
        "inf",
        "-0",
        "5 kg",
        "²",
    ),
    *("2020-01-31", "31/02/2020", "1/2/03", "1 May 2020 10:00+02:00", "a\nb", '"', "a,b;c", "\0", "Total", "x" * 300),
    *(None, np.nan, pd.NA, pd.NaT, True, 0, 2**70, -1.5, np.inf, 1e300, b"\xff", decimal.Decimal("1.5"), 1j),
    pd.Timestamp("2020-01-01"),
]


def odd_column(random, rows):
    normal = random.normal(size=rows)
    pool = np.array(CELLS, object)[random.choice(len(CELLS), random.integers(1, 6))]
    makers = [
        lambda: normal * 10.0 ** random.choice([-300, -60, -8, 0, 0, 9, 60, 300]) + random.choice([0, 0, 1e15]),
        lambda: np.exp(normal * random.choice([1, 5, 40])),
        lambda: random.standard_cauchy(rows).astype(np.float32),
        lambda: np.where(random.random(rows) < 0.7, random.choice([0, 1.0]), np.abs(normal)),
        lambda: random.integers(0, random.choice([1, 2, 5, 12, 2**62]), rows),
        lambda: pd.array(random.integers(0, 3, rows), "Int8"),
        lambda: np.arange(rows),
        lambda: normal > 0,
        lambda: random.choice(pool, rows),
        lambda: pd.array(random.choice([str(cell) for cell in pool], rows), "str"),
        lambda: pd.Categorical(random.choice(["a", "A", " a", "", "NA"], rows), ordered=random.random() < 0.5),
        lambda: np.where(random.random(rows) < 0.9, normal.round(2).astype(object), random.choice(pool, rows)),
        lambda: pd.to_datetime(random.integers(0, 10**9, rows), unit="s", utc=random.random() < 0.5),
        lambda: pd.to_timedelta(random.integers(0, 99, rows), unit="h"),
        lambda: pd.Series([[1, 2], {"a": 1}] * rows)[:rows],
    ]
    column = pd.Series(makers[random.integers(len(makers))]())
    return column.mask(random.random(rows) < random.choice([0, 0, 0, 0.03, 0.4, 0.9, 1]))


def odd_table(random):
    rows = random.choice([0, 1, 2, 3, 9, 30, 30, 300])
    columns = [odd_column(random, rows) for _ in range(random.integers(1, 7))]
    columns += columns[:1] * (random.random() < 0.2)
    names = [CELLS[random.integers(len(CELLS))] if random.random() < 0.3 else f"v{i}" for i in range(len(columns))]
    return pd.concat(columns, axis=1).set_axis(pd.Index(names, dtype=object), axis=1)


def odd_choices(random):
    name = f"v{random.integers(2)}"
    options = [
        *({kind: [name]} for kind in ("discrete", "continuous", "ignore")),
        *({"transform": {name: choice}} for choice in ("log", "normalise")),
        *({"gaps": {name: choice}} for choice in ("level", "drop")),
        *({"dates": {name: choice}} for choice in ("number", "month")),
        *({"bins": {name: 3}}, {"bins": {name: [0, 1]}}, {"merge": {name: 3}}, {"missing": {name: [0]}}),
    ]
    return {key: value for _ in range(random.integers(3)) for key, value in random.choice(options).items()}


def check_odd_table(seed):
    """True if the table of this seed gave a result."""
    random = np.random.default_rng(seed)
    source = table = odd_table(random)
    if seed % 3 == 0:
        content = bytearray(table.to_csv(sep=random.choice(list(",;\t ")), index=False, escapechar="\\").encode())
        for place in random.integers(len(content), size=random.choice([0, 0, 3])):
            content[place] = random.choice(list(b'",\n\r\0\xff'))
        source = io.BytesIO(content)
    try:
        data = load(source, **odd_choices(random))
    except InputError as error:
        assert error.__cause__ is None, "a text file never needs the last resort"
        return False
    assert not np.isinf(data.values).any() and np.isfinite(data.log_jacobian).all()
    json.dumps([distribution(decision) for decision in data.decisions.values()], allow_nan=False)
    assert data.notes and len(data.frame) == data.rows
    stored = pd.read_parquet(io.BytesIO(storable(data.table).to_parquet()))
    if data.gaps is None:
        assert_same(encoded(stored, data.encoding), data)
    else:
        assert not data.gaps.all(axis=0).any() and not data.gaps.all(axis=1).any()
        assert_same(encoded(stored.iloc[data.used], data.encoding, gaps=True), data)
    if (pattern := gap_pattern(data)).lines:
        json.dumps(pattern_chart(pattern), allow_nan=False)
    with contextlib.suppress(InputError):
        best = cgapp.learn(data, top=2).networks[0]
        assert np.isfinite(best.log_score)
        assert set(gap_labels(data, best.arrows)) <= set(best.arrows)
        assert set(thin_families(data, best.arrows)) <= set(data.variables)
    return True


def test_any_table_gives_a_result_or_a_refusal():
    assert sum(map(check_odd_table, range(300))) > 80


def ordinary_table(random):
    rows = random.choice([4, 8, 25, 150])
    makers = {
        "score": lambda: random.normal(50, 30, rows).round(random.integers(4)),
        "code": lambda: random.integers(0, 3, rows),
        "answer": lambda: random.choice(["yes", "no", "do not know"], rows),
        "region": lambda: random.choice([f"Region {letter}" for letter in "ABCDEFGHIJKL"], rows),
        "name": lambda: [f"Person, no. {i}" for i in range(rows)],
        "band": lambda: random.choice(["18-24", "25-34", "65+"], rows),
        "day": lambda: [f"2024-03-{day:02} 10:30" for day in random.integers(1, 29, rows)],
        "size": lambda: random.choice(["s", "m", "l"], rows),
    }
    kinds = random.choice(list(makers), random.integers(2, 7))
    table = pd.DataFrame({f"{kind} {i}": makers[kind]() for i, kind in enumerate(kinds)})
    gaps = random.random(table.shape) < random.choice([0, 0.1, 0.3]) * (rows > 8)
    gaps[gaps.sum(axis=1) >= len(kinds) / 2] = False
    return table.mask(gaps)


def reads_back(seed):
    random = np.random.default_rng(seed)
    table = ordinary_table(random)
    separator = random.choice(list(",;\t"))
    options = {"na_rep": random.choice(["", "NA"]), "decimal": "," if separator == ";" else "."}
    read = read_table(io.StringIO(table.to_csv(sep=separator, index=False, **options)))
    return read.shape == table.shape and read.columns.tolist() == table.columns.tolist()


def test_no_row_of_an_ordinary_file_is_taken_for_a_title_or_a_note():
    assert [seed for seed in range(300) if not reads_back(seed)] == []


def awkward(seed, rows):
    random = np.random.default_rng(seed)
    table = clean(rows)
    return table.assign(
        skewed=random.lognormal(size=rows),
        counts=random.negative_binomial(1.5, 0.1, rows) + 9 * (table.dose == 1),
        mixture=random.normal(size=rows) + 9 * ((table.dose == 1) & (table.town == "Köln")),
        spiked=np.where(random.random(rows) < 0.6, 0, random.gamma(2, size=rows)),
        serial=np.arange(rows),
        twin=table.weight * 3 + 1,
        sparse=np.where(random.random(rows) < 0.1, np.nan, random.standard_t(2, rows)),
    )


@pytest.mark.parametrize(("seed", "rows"), [(0, 100), (1, 400), (2, 4000)])
def test_decisions_do_not_depend_on_order_units_or_origin(seed, rows):
    table = awkward(seed, rows)
    data = load(table)
    shuffled = load(table.sample(frac=1, random_state=seed).iloc[:, ::-1])
    assert set(shuffled.encoding.rules) == set(data.encoding.rules)
    numeric = table.select_dtypes("number").drop(columns="serial")  # in other steps it would be a dose or a time
    for scale, shift in ((1e6, 0), (1, 1e9), (1e-6, -3)):
        moved = load(table.assign(**(numeric * scale + shift)))
        assert (moved.discrete, moved.continuous) == (data.discrete, data.continuous)
        np.testing.assert_array_equal(moved.codes, data.codes)
        np.testing.assert_allclose((moved.values - shift) / scale, data.values, atol=1e-4)
