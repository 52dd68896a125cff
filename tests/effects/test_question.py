"""The question as a part of the analysis: carried over, saved, and answered by the command and the report."""

import json
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup

import cgapp
from cgapp import Analysis, Constraints, InputError, Question, carry_over
from cgapp.choices.differences import difference
from cgapp.cli import main
from cgapp.data import examples
from cgapp.formats import html_report, python_script

RATS = examples.rats()
TIERS = [["sex"], ["drug"], ["w1"], ["w2"]]
ASKED = Analysis(cgapp.load(RATS), rules=Constraints(tiers=TIERS), question=Question("drug", "w2", ["D1", "D2"]))
MEANS = RATS.groupby("drug").w2.mean()


def reopened(analysis, folder):
    (folder / "a.cgapp").write_bytes(cgapp.save_analysis(analysis))
    return cgapp.open_analysis(folder / "a.cgapp")


def test_it_waits_while_a_column_is_left_out(tmp_path):
    assert reopened(ASKED, tmp_path).question == ASKED.question
    without = carry_over(ASKED, data=cgapp.load(RATS, ignore=["w2"]))
    assert without.analysis.question is None and "the question of the effect of drug on w2" in without.set_aside
    back = carry_over(reopened(without.analysis, tmp_path), data=ASKED.data)
    assert back.analysis.question == ASKED.question and "the question of the effect of drug on w2" in back.returned
    newer = carry_over(without.analysis, question=Question("sex", "w1")).analysis
    assert carry_over(newer, data=ASKED.data).analysis.question == Question("sex", "w1")


def test_values_give_way_when_the_exposure_is_binned():
    binned = carry_over(replace(ASKED, question=Question("w1", "w2", (5, 9))), data=cgapp.load(RATS, bins={"w1": 2}))
    assert binned.analysis.question == Question("w1", "w2") and binned.lost == ("the values of w1 to compare",)


def test_each_change_has_a_name_and_a_wrong_one_is_refused():
    cleared = carry_over(ASKED, question=None).analysis
    assert difference(ASKED, cleared) == "clearing the question" and cleared.aside.question is None
    assert difference(cleared, ASKED) == "asking for the effect of drug on w2"
    with pytest.raises(InputError, match="no level “D9”"):
        carry_over(ASKED, question=Question("drug", "w2", ["D1", "D9"]))


def test_the_command(tmp_path, capsys):
    RATS.to_csv(table := tmp_path / "rats.csv", index=False)
    tiers = [word for (name,) in TIERS for word in ("--tier", name)]
    assert main(["learn", str(table), *tiers, "--effect", "drug:w2", "--json", "-o", str(tmp_path / "a.cgapp")]) == 0
    found = json.loads(capsys.readouterr().out)["effect"]
    assert found["estimate"] == pytest.approx(MEANS.D3 - MEANS.D1) and found["status"] == "answered"
    main(["learn", str(tmp_path / "a.cgapp"), "--compare", "D3", "D1", "--interval", "0.8"])
    assert "from “D3” to “D1” lowers the average w2 by 3.00 (80% interval" in capsys.readouterr().out
    main(["learn", str(table), "--effect", "drug:w2"])
    assert "Use --tier to put w1 before or after drug." in capsys.readouterr().out
    for wrong in (["--effect", "drug"], ["--interval", "0.8"], ["--effect", "drug:w2", "--compare", "D1", "D9"]):
        assert main(["learn", str(table), *wrong]) != 0
        assert not capsys.readouterr().out


def test_the_report_and_the_script_give_the_same_sentence(capsys):
    names = {"drug": "<b>drug</b>"}
    data = cgapp.load(RATS.rename(columns=names))
    rules = Constraints(tiers=[[names.get(name, name)] for (name,) in TIERS])
    analysis = Analysis(data, rules=rules, question=Question("<b>drug</b>", "w2"))
    analysis = replace(analysis, named={"mine": (("<b>drug</b>", "w2"), ("sex", "<b>drug</b>"), ("sex", "w2"))})
    section = BeautifulSoup(html_report(analysis), "html.parser").find("h2", string="Effect").parent
    assert cgapp.effect(data, "<b>drug</b>", "w2", rules=rules).sentence in section.text and not section.find("b")
    assert len(section.find_all("img")) == 3 and "The one minimal set is sex" in section.text
    exec(python_script(replace(ASKED, data=cgapp.load(RATS, name="Rats"))), {})
    assert (
        cgapp.effect(ASKED.data, "drug", "w2", None, ASKED.rules, compare=["D1", "D2"]).verdict
        in capsys.readouterr().out
    )
