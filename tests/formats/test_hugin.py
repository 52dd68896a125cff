"""Hugin itself is not free. So a small reader here is checked on a file that Hugin wrote, and then reads ours."""

import math
import re

import numpy as np
import pytest
from scipy.stats import norm

import cgapp
from cgapp.data import examples
from cgapp.formats import to_hugin
from cgapp.formats.hugin import hugin_names
from tests.programs import in_r


def read_net(text):
    """The log density of a row, given as {node: state or number}."""
    text = re.sub("%.*", "", text)
    bodies = dict(re.findall(r"node (\w+)\s*\{(.*?)\n\}", text, re.S))
    states = {n: re.findall('"(.*?)"', found[1]) for n, b in bodies.items() if (found := re.search("states = (.*)", b))}
    potentials = re.findall(r"potential \((\w+)([^)]*)\)\s*\{\s*data\s*=(.*?);", text, re.S)
    assert [child for child, _, _ in potentials] and {child for child, _, _ in potentials} == set(bodies)

    def log_density(row):
        total = 0.0
        for child, parents, data in potentials:
            cells = re.sub(r"normal \(([^()]*)\)", r"[\1],", data) if child not in states else data
            cells = re.sub(r"([\d.eE+-]+)", r"\1,", cells) if child in states else cells
            numbers = {name: value for name, value in row.items() if name not in states}
            cell = np.array(eval("(" + cells.replace(")", "),") + ")", {}, numbers))[0]
            for parent in parents.replace("|", "").split():
                cell = cell[states[parent].index(row[parent])] if parent in states else cell
            if child in states:
                assert cell.sum() == pytest.approx(1)
                total += math.log(cell[states[child].index(row[child])])
            else:
                total += norm.logpdf(row[child], cell[0], math.sqrt(cell[1]))
        return total

    return log_density


def test_the_reader_understands_a_file_from_hugin(shared):
    log_density = read_net((shared / "data/formats/WasteIncinerator.net").read_text())
    # Every continuous node at its mean, as Lauritzen (1992) gives them.
    row = {"B": "stable", "F": "intact", "W": "household", "E": -3.2, "D": 2.8, "C": -2, "L": 1.6, "Min": -0.5}
    variances = np.array([2e-5, 0.04, 0.1, 0.25, 0.005, 0.002])
    expected = math.log(0.85 * 0.95 * 0.714286) - np.log(2 * np.pi * variances).sum() / 2
    assert log_density(row | {"Mout": 2.3}) == pytest.approx(expected)


def test_with_many_rows_the_file_has_the_models_density():
    table = examples.simulate(3, 3, 60_000, seed=3)[0]
    data = cgapp.load(table, discrete=table.columns[:3], continuous=table.columns[3:])
    arrows = [("d1", "d3"), ("d2", "d3"), ("d3", "c1"), ("d1", "c1"), ("c1", "c2"), ("d2", "c3"), ("c1", "c3")]
    model = cgapp.fit(data, [*arrows, ("c2", "c3")])
    log_density, rows = read_net(to_hugin(model)), table.head(30)
    found = [log_density(row) for row in rows.to_dict("records")]
    assert found == pytest.approx(model.log_density(rows), abs=0.02)


def test_names_become_distinct_identifiers_and_stay_in_the_labels(awkward):
    data, arrows = awkward
    names, text = hugin_names(data.variables), to_hugin(cgapp.fit(data, arrows))
    assert len(set(names.values())) == len(names)
    assert all(re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) and name != "node" for name in names.values())
    assert 'label = "体重";' in text
    assert all(line.count('"') == 2 for line in text.splitlines() if "label" in line)


def test_a_transformed_node_says_so():
    data = cgapp.load(examples.rats(), transform={"w1": "log"})
    assert re.findall(r"node (\w+)\n\{[^}]*transformed scale", to_hugin(cgapp.fit(data, []))) == ["w1"]


def test_bnlearn_reads_a_discrete_network(tmp_path):
    table = examples.simulate(3, 0, 20_000, seed=1)[0]
    (tmp_path / "a.net").write_text(to_hugin(cgapp.fit(cgapp.load(table), [("d1", "d3"), ("d2", "d3")])))
    code = 'p <- read.net("a.net")$d3$prob; writeLines(as.character(p[, "B", "A"]))'
    expected = table[(table.d1 == "B") & (table.d2 == "A")].d3.value_counts(normalize=True).sort_index()
    assert [float(line) for line in in_r("bnlearn", code, tmp_path)] == pytest.approx(expected.tolist(), abs=1e-3)
