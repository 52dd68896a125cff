import json
import signal
import subprocess
import sys
from dataclasses import replace
from inspect import signature
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cgapp
from cgapp.cli import main
from cgapp.cli.arguments import parser
from cgapp.cli.choices import analysis_from_options
from cgapp.data import examples

PAPER = "--iss 12 --scale bottcher --arrow-odds 1 --forbid sex:drug,drug->sex --tier w1 --tier w2"
ENDINGS = ("cgapp", "html", "py", "csv", "svg", "png", "dot", "graphml", "dagitty", "net", "txt")


@pytest.fixture
def learned(capsys):
    def run(arguments):
        assert main(["learn", *arguments.split(), "--json"]) == 0
        return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)

    return run


def chosen(arguments):
    return analysis_from_options(parser().parse_args(["learn", *arguments.split()]))


def test_an_existing_file_is_kept(capsys):
    Path("ranking.csv").write_text("kept")
    assert main(["learn", "rats.csv", "-o", "ranking.csv"]) == 2
    assert "add --overwrite" in capsys.readouterr().err
    assert Path("ranking.csv").read_text() == "kept"


def test_bins_and_types_replace_each_other_in_a_saved_analysis():
    cgapp.save_analysis(chosen("rats.csv --continuous w1 --bins w2=3"), "rats.cgapp")
    assert chosen("rats.cgapp --bins w1=2 --continuous w2").data.continuous == ("w2",)


def test_the_papers_tables_3_and_5(learned):
    result = learned(f"rats.csv --discrete sex drug {PAPER}")
    assert [round(network["odds"], 2) for network in result["networks"][:3]] == [1, 0.68, 0.12]
    assert result["networks"][0]["arrows"] == [["drug", "w1"], ["w1", "w2"]]
    assert result["optimal"]
    best = learned(f"rats.csv {PAPER} --prior-network [w1|drug][w2|w1]")["networks"][0]
    assert best["log_score"] == pytest.approx(-149.204785633, abs=1e-6)


def test_text_goes_to_standard_output_and_progress_to_standard_error(capsys):
    assert main(["learn", "rats.csv", *PAPER.split()]) == 0
    printed = capsys.readouterr()
    assert "Best network\n  drug → w1\n  w1 → w2\n" in printed.out
    assert "0.68   -160.61" in printed.out
    assert "0%" in printed.err


def test_an_outcome_may_have_measurements_as_parents_but_not_in_the_papers_model(learned, capsys):
    examples.heart()[["age", "disease"]].to_csv("heart.csv", index=False)

    def best(options):
        result = learned(f"heart.csv {options}")
        return result["networks"][0]["arrows"], result["networks"][0]["assumed"], result["unexaminable"]

    assert best("") == ([["disease", "age"]], [["disease", "age"]], [])
    assert best("--outcome disease") == ([["age", "disease"]], [], [])
    assert best("--outcome disease --regression separate") == ([], [], [["age", "disease"]])
    assert main(["learn", "heart.csv", "--any-direction", "--probabilities", "--prior-network", "age:disease"]) == 0
    printed = capsys.readouterr()
    assert "* This arrow could point either way." in printed.out and "fragile" in printed.out
    assert "age → disease is reversed in the prior network" in printed.err


def test_a_new_size_clears_a_saved_kappa_and_leaves_the_model():
    cgapp.save_analysis(chosen("rats.csv --iss 3 --kappa 20 --regression additive --any-direction"), "rats.cgapp")
    assert chosen("rats.cgapp").prior.kappa == 20 and chosen("rats.cgapp").rules.any_direction
    assert chosen("rats.cgapp --iss auto").prior == cgapp.Prior(regression="additive")
    assert chosen("rats.cgapp --no-any-direction").rules == cgapp.Constraints()


def test_every_keyword_of_the_library_has_an_option():
    options = set(vars(parser().parse_args(["learn", "x"])))
    renamed = {"prior_network": "network", "belief": "beliefs", "forbid": "forbidden", "require": "required"}
    options |= {(renamed | {"tier": "tiers"}).get(name) for name in options}
    keywords = {
        name
        for call in ("load", "Prior", "Constraints", "learn")
        for name in signature(getattr(cgapp, call)).parameters
    }
    assert keywords - options == {"source", "name", "data", "prior", "rules", "progress", "parameters", "encoding"}


def test_options_become_the_librarys_choices():
    examples.rats().to_csv("odd.txt", sep="\t", index=False, header=False, encoding="cp1252")
    data = chosen("odd.txt --separator tab --header 0 --charset cp1252").data
    assert (data.rows, data.choices) == (24, {"header": 0, "separator": "\t", "charset": "cp1252"})
    analysis = chosen(
        "rats.csv --ignore sex --bins w2=6,9 --transform w1=log --missing w1=21 --nu 3 --belief drug:w1=0.9 "
        "--shared-variance --require w2:w1 --max-parents 2 --method greedy --restarts 0 --seed 5 --start w2:w1"
    )
    choices = {"ignore": ["sex"], "bins": {"w2": [6, 9]}, "transform": {"w1": "log"}, "missing": {"w1": [21]}}
    assert analysis.data.choices == choices
    assert analysis.prior == cgapp.Prior(nu=3, beliefs={("drug", "w1"): 0.9}, shared_variance=True)
    assert analysis.rules == cgapp.Constraints(required=[("w2", "w1")], max_parents=2)
    assert analysis.settings == cgapp.Settings(method="greedy", restarts=0, seed=5, start=[("w2", "w1")])


def test_names_may_hold_colons_and_commas():
    examples.rats().rename(columns={"drug": "a|b:c", "w1": "x,y"}).to_csv("odd.csv", index=False)
    analysis = chosen('odd.csv --continuous "x,y",w2 --require a|b:c:x,y')
    assert (analysis.data.choices["continuous"], analysis.rules.required) == (["x,y", "w2"], (("a|b:c", "x,y"),))


def test_constraints_come_from_files():
    Path("k.txt").write_text("/knowledge\naddtemporal\n1* sex drug\n2 w1\n3 w2")
    Path("arcs.csv").write_text("from,to\nsex,w1")
    rules = chosen("rats.csv --knowledge k.txt --forbid arcs.csv").rules
    assert (rules.forbidden, len(rules.tiers)) == ((("drug", "sex"), ("sex", "drug"), ("sex", "w1")), 3)
    with pytest.raises(cgapp.InputError, match="--knowledge"):
        chosen("rats.csv --forbid k.txt")


def test_a_network_gets_directions_for_its_undirected_links_and_a_rule_does_not(capsys):
    analysis = chosen("rats.csv --prior-network pdag{w1--drug;w1->w2} --require pdag{w1--drug;w1->w2}")
    assert (analysis.prior.network, analysis.rules.required) == ((("drug", "w1"), ("w1", "w2")), (("w1", "w2"),))
    assert "No direction is given for drug – w1" in capsys.readouterr().err


def test_sizes_are_chosen_from_the_table_unless_given(learned, capsys):
    sizes = cgapp.with_sizes(cgapp.load("rats.csv")).sizes
    assert main(["learn", "rats.csv"]) == 0
    assert f"{sizes.in_words()}, chosen from the table." in capsys.readouterr().out
    learned("rats.csv --iss 8 --nu 2 -o rats.cgapp")
    assert chosen("rats.cgapp --iss 12").prior == cgapp.Prior(iss=12)
    assert [learned("rats.cgapp --iss auto")["prior"][name] for name in sizes._fields] == list(sizes)


def test_a_link_that_turns_on_a_transform_is_named(learned):
    x = np.exp(np.random.default_rng(0).normal(size=300) * 3)
    pd.DataFrame({"x": x, "y": np.log(x) + np.random.default_rng(1).normal(size=300) * 8}).to_csv("a.csv", index=False)
    flips = learned("a.csv --transform x=log -o a.html")["transform_flips"]
    assert [{link["parent"], link["child"]} for link in flips["links"]] == [{"x", "y"}]
    assert flips["verdict"] in Path("a.html").read_text(encoding="utf-8")


def test_a_code_can_be_kept_as_data():
    examples.rats().replace({"w1": {21: -999}}).to_csv("coded.csv", index=False)
    assert chosen("coded.csv --missing w1=none").data.rows == chosen("coded.csv --missing w1=").data.rows == 24


def test_a_required_arrow_is_marked_and_has_its_evidence(learned, capsys):
    arguments = f"rats.csv {PAPER} --require sex:w1 --belief w2:w1=0.9 --probabilities -o a.svg -o a.dot --overwrite"
    result, analysis = learned(arguments), chosen(arguments)
    free = cgapp.arrow_probabilities(analysis.data, analysis.prior, replace(analysis.rules, required=()))
    (evidence,) = result["required"]
    assert (evidence["arrow"], evidence["probability"]) == (["sex", "w1"], pytest.approx(free.links.at["sex", "w1"]))
    assert result["networks"][0]["required"] == [["sex", "w1"]]
    assert [(link["parent"], link["child"]) for link in result["probabilities"]["links"] if link["required"]] == [
        ("sex", "w1")
    ]
    assert all("required" in Path(name).read_text().lower() for name in ("a.svg", "a.dot"))
    assert main(["learn", *arguments.split()]) == 0
    text = " ".join(capsys.readouterr().out.split())
    assert "drug, sex (required) → w1" in text and f"sex → w1: {evidence['verdict']}" in text
    assert "sex w1 1.000 1.000 required" in text and "The belief in w2 → w1 has no effect" in text


def test_every_output_is_written_and_a_saved_analysis_repeats(learned):
    first = learned(f"rats.csv --continuous w2 {PAPER} --top 3 " + " ".join(f"-o out.{ending}" for ending in ENDINGS))
    assert all(Path(f"out.{ending}").stat().st_size for ending in ENDINGS)
    assert Path("out.txt").read_text() == "[sex][drug][w1|drug][w2|w1]\n"
    Path("rats.csv").unlink()
    assert learned("out.cgapp") == first
    assert learned("out.cgapp --iss 2000")["networks"][0]["log_score"] == pytest.approx(-169.377244582, abs=1e-6)
    assert chosen("out.cgapp --discrete w2").data.choices == {"discrete": ["w2"]}


def test_further_analyses_equal_the_librarys(learned, capsys):
    arguments = "rats.csv --seed 3 --probabilities --sweep 1,10 100 --optimal-iss --bootstrap 5 --cross-validate 3"
    result, data = learned(arguments), cgapp.load("rats.csv")
    assert result["probabilities"]["links"] == cgapp.arrow_probabilities(data).consensus(1e-4).to_dict("records")
    assert result["bootstrap"]["links"] == cgapp.bootstrap(data, resamples=5, seed=3).consensus(0.01).to_dict("records")
    assert [point["iss"] for point in result["sweep"]["summary"]] == [1, 10, 100]
    assert result["optimal_iss"]["iss"] == pytest.approx(cgapp.optimal_iss(data).iss)
    validation = cgapp.cross_validate(data, cgapp.learn(data, top=5), folds=3, seed=3)
    assert result["cross_validation"]["table"] == validation.table.to_dict("records")
    assert main(["learn", *arguments.split()]) == 0
    titles = {"Arrow probabilities", "Sensitivity", "Bootstrap", "Cross-validation in 3 folds"}
    assert titles < set(capsys.readouterr().out.splitlines())


def test_a_dask_cluster_gives_the_same_results(learned):
    distributed = pytest.importorskip("distributed")
    arguments = "rats.csv --sweep 1 10 --bootstrap 4 --cross-validate 2"
    options = {"processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster:
        assert learned(f"{arguments} --scheduler {cluster.scheduler_address}") == learned(arguments)
        assert cluster.scheduler.n_tasks >= 8


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("absent.csv", "absent.csv"),
        ("absent.cgapp", "absent.cgapp"),
        ("rats.csv --discrete dose", "dose"),
        ("rats.csv --forbid sex:dose", "sex:dose"),
        ("rats.csv --require w1:sex -o best.net", "NET holds no logistic regression"),
        ("rats.csv --outcome dose", "dose"),
        ("rats.csv --regression curved", "either, additive, separate"),
        ("rats.csv --bins w1", "NAME=VALUE"),
        ("rats.csv --arrow-odds many", "not a number"),
        ("rats.csv --method fast", "fast"),
        ("rats.csv --iss 0", "imaginary sample size"),
        ("rats.csv --bootstrap 0", "resamples"),
        ("rats.csv -o a.pdf", ".svg"),
        ("rats.csv -o absent/a.svg", "no folder absent"),
        ("rats.csv -o a.bif", "no measurements"),
        ("rats.csv -o rats.csv", "--overwrite"),
        ("rats.csv -o rats.csv --overwrite", "the table itself"),
    ],
)
def test_bad_input_gives_one_message(capsys, arguments, cause):
    assert main(["learn", *arguments.split(), "--quiet"]) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert cause in message


def test_ctrl_c_keeps_the_best_so_far():
    examples.simulate(10, 20, 300)[0].to_csv("wide.csv", index=False)
    endless = ["learn", "wide.csv", "--method", "greedy", "--restarts", "100000000", "--json", "-o", "best.txt"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-m", "cgapp", *endless], **pipes) as process:
        try:
            process.stderr.readline(), process.stderr.readline(), process.stderr.readline()
            process.send_signal(signal.SIGINT)
            result = json.loads(process.communicate(timeout=120)[0])
        finally:
            process.kill()
    assert (process.returncode, result["cancelled"], result["optimal"]) == (130, True, False)
    assert len(result["networks"][0]["arrows"]) > 10
    assert Path("best.txt").exists()


def test_rows_with_gaps_are_used_or_dropped(learned):
    table = examples.rats()
    table.assign(w1=table.w1.mask(table.index < 3), w2=table.w2.mask(table.index > 21)).to_csv("gaps.csv", index=False)
    kept = learned("gaps.csv --probabilities -o gaps.cgapp")
    assert (kept["data"]["rows"], kept["data"]["incomplete_rows"], kept["imputed"]) == (24, 5, True)
    assert not kept["optimal"] and kept["probabilities"]["completions"] > 1
    dropped = learned("gaps.cgapp --incomplete drop")
    assert (dropped["data"]["rows"], dropped["imputed"], dropped["optimal"]) == (19, False, True)
    assert chosen("gaps.csv --incomplete drop --gaps w1=keep").data.rows == 22
