"""The app on a table with gaps, without a browser."""

import threading

import numpy as np
import pytest

import cgapp
from cgapp.choices import Analysis
from cgapp.choices.differences import difference
from cgapp.data import examples
from cgapp.search.gaps import chains, completing
from cgapp.ui.model.completions import stacked
from tests.ui.visit import Visit

TABLE = examples.rats().mask(np.random.default_rng(3).random((24, 4)) < 0.12)
TABS = {
    "constraints": ["What is still allowed"],
    "export": ["A network", "Tables", "Python script"],
    "prior": ["Parameters", "Scale and options", "Why these sizes?"],
    "networks": ["Table", "Arrow probabilities", "Search"],
    "model": ["Parameters", "What if", "Predict", "Checks", "Simulate"],
    "sensitivity": ["Optimal size", "Why this arrow?", "Compare networks"],
}


@pytest.mark.parametrize("page", TABS)
def test_every_page_draws_and_leaves_the_completions_to_a_job(page, monkeypatch):
    threads, advanced = set(), chains.advanced

    def watched(*arguments):
        threads.add(threading.current_thread().name)
        return advanced(*arguments)

    for module in (chains, completing):
        monkeypatch.setattr(module, "advanced", watched)
    visit = Visit(Analysis(cgapp.load(TABLE), cgapp.Prior(iss=4, network=[("drug", "w1")])))
    for tab in TABS[page]:
        words = visit.see(page, **{f"{page}_tab": tab, "model_task": "Fill in all gaps"})
        assert not {"nan", "nan%"} & set(words.replace("*", " ").split()) and "is proven" not in words
    assert not [name for name in threads if "ScriptRunner" in name]


def test_rows_are_dropped_for_all_or_for_one_column():
    table = examples.heart().head(200)[["age", "disease"]].assign(noise=np.random.default_rng(0).normal(size=200))
    table = table.assign(age=table.age.mask(table.index < 40), noise=table.noise.mask(table.index > 195))
    visit = Visit(Analysis(cgapp.load(table)))
    assert "156 complete rows" in visit.see("data", data_tab="Missing values")

    def change(key, value):
        before = visit.analysis
        visit.app.button_group(key=key).set_value(value)
        visit.see()
        return difference(before, visit.analysis), visit.analysis.data.rows

    # The four gaps that remain would be dropped by default.
    assert change("gaps_default_0_policy", "drop") == ("changing the missing values of age", 160)
    assert change("incomplete", "drop") == ("dropping the rows with gaps", 156)
    assert change("gaps_drop_2_policy", "keep") == ("changing the missing values of noise", 160)
    assert change("incomplete", "keep") == ("using the rows with gaps", 200)


def test_the_checks_use_the_values_that_are_there():
    visit = Visit(Analysis(cgapp.load(TABLE), cgapp.Prior(iss=4, network=[("w1", "w2")])))
    words = visit.see("model", model_tab="Checks", model_network="Prior network", check_variable="w2")
    assert f"the {len(TABLE[['w1', 'w2']].dropna())} rows that have values for w2" in words
    assert "where they have a value" in visit.see(model_check="Simulated against real", check_first="w1")
    visit.see(check_second="drug")
    assert "Best at predicting" in visit.see(model_check="Cross-validation")


def test_the_download_numbers_its_completions():
    model, table = cgapp.fit(cgapp.load(TABLE), [("drug", "w1"), ("w1", "w2")]), TABLE.assign(completion="mine")
    copies = stacked(model, table, 3, 0)
    assert copies.iloc[:, 0].tolist() == [1] * 24 + [2] * 24 + [3] * 24
    assert copies.columns[1:].tolist() == table.columns.tolist() and not copies.isna().any(axis=None)
    assert (copies.groupby(copies.index % 24).w1.nunique() > 1).tolist() == TABLE.w1.isna().tolist()
