import numpy as np
import pandas as pd
import pytest

import cgapp
from cgapp.data import examples, load, thin_families
from cgapp.data.variables import redundancy
from cgapp.data.variables.redundancy import Determined
from tests.data.tables import clean


def determined_columns(data):
    return redundancy.determined_columns(data.decisions, data.used)


def collinear_sets(data):
    return redundancy.collinear_sets(data.decisions, data.used)


@pytest.mark.parametrize("rows", [60, 3000])
def test_determined_columns_are_named(rows):
    table = clean(rows).assign(treated=lambda t: t.dose > 1, heavy=lambda t: t.weight > 72)
    assert determined_columns(load(table)) == [Determined("treated", "dose"), Determined("heavy", "weight")]
    table.loc[1, ["treated", "heavy"]] ^= True
    table.loc[1, "weight"] = 50 if table.heavy[1] else 90
    assert determined_columns(load(table)) == []


def test_a_collinear_set_is_named_and_scores_stay_finite():
    data = load(clean().assign(other=np.random.default_rng(0).random(40), total=lambda t: 300 * t.weight - t.income))
    assert collinear_sets(data) == [("weight", "income", "total")]
    assert any("are collinear" in note for note in data.notes)
    assert collinear_sets(load(examples.simulated())) == []
    collider = [("weight", "total"), ("income", "total"), ("weight", "income")]
    equivalent = [("total", "income"), ("weight", "income"), ("total", "weight")]
    assert np.isfinite(cgapp.score(data, collider))
    assert cgapp.score(data, collider) == pytest.approx(cgapp.score(data, equivalent), abs=1e-5)


def test_more_columns_than_rows_give_finite_scores():
    data = load(pd.DataFrame(np.random.default_rng(0).normal(size=(6, 15))).assign(g=list("aaabbc")))
    assert (len(data.continuous), data.discrete, collinear_sets(data)) == (15, ("g",), [])
    assert np.isfinite(cgapp.score(data, [(parent, "0") for parent in data.variables[1:]]))
    assert np.isfinite(cgapp.learn(data, top=1, effort=0.02).networks[0].log_score)


def test_a_family_with_few_rows_per_configuration_is_flagged(rats):
    assert thin_families(rats, [("drug", "w1"), ("w1", "w2")]) == {}
    flagged = thin_families(rats, [("drug", "w1"), ("sex", "w1"), ("sex", "w2")])
    assert list(flagged) == ["w1"]
    assert "6 groups" in flagged["w1"]
