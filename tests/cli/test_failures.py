"""Whatever fails after the search, the command says so, and prints and writes all the rest."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import cgapp
from cgapp.analysis import tasks
from cgapp.cli import main, outputs
from tests.programs import replace_renderer


@pytest.fixture
def failed(capsys):
    """The JSON and the messages of a command that ends with status 2."""

    def run(arguments):
        assert main(["learn", "rats.csv", *arguments.split(), "--json", "--quiet"]) == 2
        printed = capsys.readouterr()
        return json.loads(printed.out or "null"), printed.err.splitlines()

    return run


@pytest.mark.parametrize("name", ["folder.svg", "rats.csv/a.svg", "x" * 300 + ".svg", "a.bif"], ids=lambda n: n[:14])
def test_the_last_output_is_checked_before_the_search(failed, monkeypatch, name):
    monkeypatch.setattr(cgapp.Analysis, "learn", lambda *_, **__: pytest.fail("searched"))
    Path("folder.svg").mkdir()
    result, messages = failed(f"-o good.txt -o {name} --overwrite")
    assert (result, len(messages), sorted(os.listdir())) == (None, 1, ["folder.svg", "rats.csv"])


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_full_disk_spoils_neither_an_earlier_file_nor_the_other_outputs():
    Path("old.cgapp").write_text("kept")
    program = (
        "import resource, cgapp.cli; resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300)); exit(cgapp.cli.main())"
    )
    command = "learn rats.csv --quiet --overwrite -o old.cgapp -o best.txt"
    cgapp.learn(cgapp.load("rats.csv"))  # so that no kernel remains to be compiled and stored
    with open("printed", "w") as printed:
        done = subprocess.run(
            [sys.executable, "-B", "-c", program, *command.split()], stdout=printed, stderr=subprocess.PIPE, text=True
        )
    assert done.returncode == 2
    assert [line.split(":")[1] for line in done.stderr.splitlines()] == [
        " Cannot print the results",
        " Cannot write old.cgapp",
    ]
    assert Path("old.cgapp").read_text() == "kept" and Path("best.txt").read_text().startswith("[sex]")
    assert sorted(os.listdir()) == ["best.txt", "old.cgapp", "printed", "rats.csv"]


def test_without_a_renderer_the_report_comes_without_its_charts(failed, monkeypatch):
    replace_renderer(monkeypatch, "import os; os._exit(1)")
    result, messages = failed("-o a.png -o a.html -o a.svg")
    assert result["networks"] and sorted(os.listdir()) == ["a.html", "a.svg", "rats.csv"]
    assert messages[0].startswith("cgapp: Cannot write a.png. The picture renderer")
    assert messages[1].startswith("cgapp: The report has no charts.") and len(messages) == 2
    report = Path("a.html").read_text(encoding="utf-8")
    assert "The report has no charts." in report and "<img" not in report and "<svg" in report


def test_a_cluster_without_workers_loses_no_result(failed, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(tasks, "_WORKER_SECONDS", 0.2)
    options = {"processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=0, **options) as cluster:
        result, messages = failed(
            f"--probabilities --sweep --bootstrap -o a.txt --scheduler {cluster.scheduler_address}"
        )
    assert result["networks"] and result["probabilities"] and Path("a.txt").exists()
    assert len(messages) == 1 and "has no workers" in messages[0]


def test_one_refused_analysis_or_lack_of_memory_does_not_stop_the_next(failed, monkeypatch):
    monkeypatch.setitem(outputs._WRITERS, ".csv", lambda results: bytes(2**60))
    result, messages = failed("--bootstrap 0 --cross-validate 2 -o a.csv -o a.txt")
    assert "cross_validation" in result and "resamples" in result["problems"][0] and Path("a.txt").exists()
    assert "not enough memory for a.csv" in messages[1]


def test_ctrl_c_during_the_report_keeps_every_other_output(monkeypatch, capsys):
    monkeypatch.setitem(outputs._WRITERS, ".html", lambda results: signal.default_int_handler(signal.SIGINT, None))
    assert main(["learn", "rats.csv", "--quiet", "-o", "a.html", "-o", "a.txt"]) == 130
    printed = capsys.readouterr()
    assert "Best network" in printed.out and "Stopped while writing a.html" in printed.err
    assert sorted(os.listdir()) == ["a.txt", "rats.csv"]
