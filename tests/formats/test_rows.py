"""Counts, subjects and times in saved analyses, scripts, reports and the command, and through changes."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import cgapp
from cgapp.choices import carry_over
from cgapp.choices.appending import appended
from cgapp.choices.differences import difference
from cgapp.cli import main
from cgapp.data import rearranged, revise
from cgapp.formats import html_report, python_script
from tests.data.panels import growth, tallied


def stacked():
    table = growth()
    return pd.concat([table[["Subject", "sex"]].drop_duplicates(), table.drop(columns="sex")])


CASES = {
    "counts": (lambda: tallied(0), {"counts": "n"}),
    "found": (growth, {}),
    "refused": (growth, {"subject": False}),
    "joined": (stacked, {}),
    "wide": (growth, {"time": "age", "transform": {"size": "log"}, "ignore": ["size14"]}),
    "pairs": (growth, {"time": "age", "pairs": True}),
}


def scores(ranking):
    return [network.log_score for network in ranking.networks]


@pytest.mark.parametrize("case", CASES)
def test_a_saved_analysis_and_its_script_give_the_same_result(case, tmp_path, monkeypatch):
    table, choices = CASES[case]
    monkeypatch.chdir(tmp_path)
    table().to_csv("table.csv", index=False)
    analysis = cgapp.Analysis(cgapp.load("table.csv", **choices))
    opened, data = cgapp.open_analysis(cgapp.save_analysis(analysis)), analysis.data
    assert (opened.data.layout, opened.data.notes, opened.data.extent) == (data.layout, data.notes, data.extent)
    assert opened.rules.tiers == data.tiers
    assert scores(opened.learn()) == scores(analysis.learn())
    assert rearranged(opened.data, subject=False).encoding == rearranged(data, subject=False).encoding
    exec(python_script(opened), names := {})
    assert scores(names["result"]) == scores(analysis.learn())


@pytest.mark.parametrize("case", CASES)
def test_appended_rows_and_another_encoding_keep_the_weights(case):
    table, choices = CASES[case][0]().reset_index(drop=True), CASES[case][1]
    early = table.index < 40 if case == "counts" else table.Subject < "S25"
    whole, first = cgapp.load(table, **choices), cgapp.load(table[early], **choices)
    assert appended(first, table[~early], "more").extent == whole.extent
    assert whole.recode(cgapp.data.Encoding(whole.encoding.rules[::-1])).extent == whole.extent
    if case not in ("counts", "refused"):  # whose first rows lack some levels
        assert first.followed_by(first.new_rows(table[~early])).extent == whole.extent


def test_tiers_come_and_go_with_the_times():
    long = cgapp.Analysis(cgapp.load(growth()), rules=cgapp.Constraints(forbidden=[("age", "size")]))
    wide = carry_over(long, data=rearranged(long.data, time="age")).analysis
    assert wide.rules.tiers == (("sex",), ("size8",), ("size10",), ("size12",), ("size14",))
    assert difference(long, wide) == "making a variable for each age"
    fewer = carry_over(wide, data=revise(wide.data, {"time": "age", "ignore": ["size10"]}))
    assert (fewer.set_aside, difference(wide, fewer.analysis)) == (("the tier of size10",), "leaving out size10")
    assert carry_over(fewer.analysis, data=wide.data).analysis.rules == wide.rules
    assert carry_over(cgapp.Analysis(fewer.analysis.data), data=wide.data).analysis.rules == wide.rules
    back = carry_over(wide, data=long.data).analysis
    assert (back.rules, back.aside) == (long.rules, long.aside)


def test_own_tiers_stay_while_the_times_do():
    data = cgapp.load(growth(), time="age")
    own = cgapp.Analysis(data, rules=cgapp.Constraints(tiers=[["size8", "size10"], ["size12"]]))
    assert carry_over(own, data=revise(data, {"time": "age", "ignore": ["sex"]})).analysis.rules == own.rules
    assert carry_over(own, data=rearranged(data, time="age", pairs=True)).lost == ("your earlier tiers",)


def test_a_new_version_of_the_file_is_arranged_alike():
    wide = cgapp.Analysis(cgapp.load(growth(), time="age", ignore=["size14"]))
    after = carry_over(wide, data=cgapp.load(growth(subjects=50))).analysis
    assert (after.data.extent, after.rules) == ("50 subjects", wide.rules)
    assert carry_over(wide, data=cgapp.load(growth().drop(columns="age"))).lost


def test_weights_of_ones_own_are_saved(rats):
    weighted = cgapp.Analysis(rats.weighted(np.linspace(0.5, 2, 24)))
    assert cgapp.open_analysis(cgapp.save_analysis(weighted)).data.weights.tolist() == weighted.data.weights.tolist()


def test_the_report_says_what_a_row_stands_for(monkeypatch):
    monkeypatch.setattr("cgapp.formats.report.page._sources", lambda charts, progress: {})
    analysis = cgapp.Analysis(cgapp.load(growth()))
    page = html_report(replace(analysis, prior=cgapp.Prior(iss=4)))
    assert all(words in page for words in ("160 rows of 40 subjects", "each counted once", "40 real subjects"))


def test_the_command(tmp_path, capsys):
    def learn(*options):
        assert main(["learn", *map(str, options), "--json", "-q"]) == 0
        return json.loads(capsys.readouterr().out)

    long, counts, saved = (tmp_path / name for name in ("long.csv", "counts.csv", "wide.cgapp"))
    growth().to_csv(long, index=False)
    tallied(0).to_csv(counts, index=False)
    assert learn(long)["data"]["subject"] == "Subject"
    assert learn(long, "--no-subject")["data"]["cases"] == 160
    assert learn(counts, "--counts", "n")["data"]["cases"] == cgapp.load(counts, counts="n").cases
    wide = learn(long, "--subject", "Subject", "--time", "age", "-o", saved)
    assert wide["constraints"]["tiers"] == [["sex"], ["size8"], ["size10"], ["size12"], ["size14"]]
    assert learn(saved, "--pairs")["constraints"]["tiers"] == [["sex"], ["age"], ["size_before"], ["size_after"]]
    assert learn(saved, "--no-subject")["constraints"]["tiers"] == []
