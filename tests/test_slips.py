"""Any value of the library, handed to any argument of any public function, gives a result or an InputError."""

import inspect
import subprocess
import sys

import polars
import pytest

import cgapp
from cgapp import formats
from cgapp.data import examples

ARROWS = [("drug", "w1"), ("w1", "w2")]
METHODS = ["predict", "forecast", "fill_in", "what_if", "sample", "log_density", "update", "summary"]


@pytest.fixture(scope="module")
def right(rats):
    """A right value for each argument, by its name, and small ones for those that set the amount of work."""
    prior, rules = cgapp.Prior(iss=12), cgapp.Constraints(tiers=[["w1"], ["w2"]])
    return {
        "data": rats,
        "prior": prior,
        "priors": {"mine": prior},
        "rules": rules,
        "analysis": cgapp.Analysis(rats, prior, rules),
        "ranking": cgapp.learn(rats, prior, top=2),
        "sweep": cgapp.sensitivity(rats, prior, iss=[12]),
        "model": cgapp.fit(rats, ARROWS, prior),
        "frame": examples.rats(),
        "networks": [ARROWS],
        "iss": [12],
        "text": "[w1|drug]",
        "svg": formats.network_svg(rats, ARROWS),
        "chart": {"mark": "point", "data": {"values": [{}]}},
        **dict.fromkeys(["arrows", "network"], ARROWS),
        **dict.fromkeys(["parent", "exposure"], "drug"),
        **dict.fromkeys(["child", "target", "outcome"], "w1"),
        **dict.fromkeys(["resamples", "folds", "rows"], 2),
    }


def special(name, right):
    """Arguments whose name means something else in this function."""
    return {
        "load": lambda: {"source": right["frame"]},
        "open_analysis": lambda: {"source": cgapp.save_analysis(right["analysis"])},
        "read_structure": lambda: {"source": b"[w1|drug]"},
        "count_dags": lambda: {"discrete": 2, "continuous": 2},
        "compare_networks": lambda: {"first": ARROWS, "second": []},
        "explain_arrow": lambda: {"first": "drug", "second": "w1"},
        "to_bif": lambda: {"model": cgapp.fit(cgapp.load(right["frame"], ignore=["w1", "w2"]), [])},
        "Prior": lambda: {"iss": 12},
        "summary": lambda: {"name": "w1"},
    }.get(name, dict)()


PUBLIC = {name: module for module in (formats, cgapp) for name in module.__all__}
MADE_BY_US = {"Cancelled", "InputError", "Dataset", "Structure", "Nodes"}


@pytest.mark.parametrize("name", [*sorted(PUBLIC.keys() - MADE_BY_US), *METHODS])
def test_no_slip_gives_another_error(name, right, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    function = getattr(PUBLIC.get(name, right["model"]), name)
    parameters = inspect.signature(function).parameters
    arguments = {key: value for key, value in (right | special(name, right)).items() if key in parameters}
    function(**arguments)
    ranking = right["ranking"]
    slips = [right[key] for key in ("data", "prior", "rules", "analysis", "ranking", "model", "frame")]
    slips += [ranking.networks, ranking.networks[0], polars.from_pandas(right["frame"]), 3, "w1"]
    escaped = []
    keys = [key for key, parameter in parameters.items() if "bool" not in str(parameter.annotation)]
    for key in ["analysis", "data", "prior", "rules"] if name == "carry_over" else keys:
        for slip in slips:
            if type(slip) is type(arguments.get(key)):
                continue
            try:
                function(**arguments | {key: slip})
            except cgapp.InputError:
                pass
            except Exception as error:
                escaped.append(f"{key}={type(slip).__name__}: {type(error).__name__}")
    assert not escaped, "\n".join(escaped)


def test_the_message_says_what_was_meant(right):
    data, ranking = right["data"], right["ranking"]
    slips = {
        "not the Constraints given. Pass it as rules=": lambda: cgapp.learn(data, right["rules"]),
        r"not 12. Make one such as cgapp.Prior\(iss=12\)": lambda: cgapp.learn(data, 12),
        "whole result of cgapp.learn": lambda: cgapp.average(data, ranking.networks),
        r"Pass its \.arrows": lambda: cgapp.fit(data, ranking.networks[0]),
        r"Pass its \.data": lambda: cgapp.learn(right["analysis"]),
        "through cgapp.load first": lambda: cgapp.learn(right["frame"]),
        r"cgapp.Analysis\(data": lambda: cgapp.save_analysis(data, "rats.cgapp"),
    }
    for message, slip in slips.items():
        with pytest.raises(cgapp.InputError, match=message):
            slip()


def test_the_packages_need_no_import_of_their_own():
    program = "import cgapp; print(len(cgapp.data.examples.rats()), cgapp.formats.to_dot.__name__)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "24 to_dot\n"
