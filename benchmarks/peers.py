"""PyBNesian, bnlearn and deal, each timed inside its own process with the table already in memory.

They are found through PYBNESIAN_PYTHON, BNLEARN_RSCRIPT and DEAL_RSCRIPT, or on PATH. None is a dependency.
"""

import io
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import pandas as pd

_PYBNESIAN = """
import statistics, sys, time, pandas, pybnesian
table = pandas.read_csv(sys.argv[1])
text = [name for name in table if table[name].dtype.kind not in "if"]
table = table.astype({name: object for name in text}).astype({name: "category" for name in text})
for name in text:
    table[name] = table[name].cat.set_categories(table[name].cat.categories.astype(object))
kind = pybnesian.CLGNetworkType if text else pybnesian.GaussianNetworkType
kind = pybnesian.DiscreteBNType if len(text) == table.shape[1] else kind
times = []
for _ in range(int(sys.argv[2])):
    start = time.perf_counter()
    network = pybnesian.hc(table, bn_type=kind(), score=sys.argv[3], operators=["arcs"])
    times.append(time.perf_counter() - start)
print(statistics.median(times))
print(pandas.DataFrame(network.arcs(), columns=["from", "to"]).to_csv(index=False))
"""
_BNLEARN = """
suppressMessages(library(bnlearn))
arguments <- commandArgs(TRUE)
table <- read.csv(arguments[1], stringsAsFactors = TRUE, check.names = FALSE, na.strings = "")
times <- c()
for (run in seq_len(as.integer(arguments[2])))
  times <- c(times, system.time(network <- get(arguments[3])(table))[["elapsed"]])
cat(median(times), "\\n")
write.csv(arcs(network), row.names = FALSE)
"""
_DEAL = """
suppressMessages(library(deal))
arguments <- commandArgs(TRUE)
table <- read.csv(arguments[1], stringsAsFactors = TRUE)
times <- c()
for (run in seq_len(as.integer(arguments[2]))) {
  invisible(capture.output({
    empty <- network(table)
    prior <- jointprior(empty, as.numeric(arguments[3]))
    empty <- getnetwork(learn(empty, table, prior))
    times <- c(times, system.time(best <- getnetwork(autosearch(empty, table, prior, trace = FALSE)))[["elapsed"]])
  }))
}
cat(median(times), "\\nfrom,to\\n")
for (node in nodes(best)) for (parent in node$parents) cat(names(table)[parent], ",", node$name, "\\n", sep = "")
"""


class Run(NamedTuple):
    seconds: float
    arrows: list[tuple[str, str]]


def _run(program: str, script: str, table: pd.DataFrame, *arguments: object) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        source, code = Path(folder, "table.csv"), Path(folder, "script")
        table.to_csv(source, index=False)
        code.write_text(script)
        done = subprocess.run([program, code, source, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{program} failed; see docs/benchmarks.md for how to install the peers.\n{done.stderr}")
    seconds, arrows = done.stdout.split("\n", 1)
    return Run(float(seconds), list(pd.read_csv(io.StringIO(arrows)).itertuples(index=False, name=None)))


def pybnesian(table: pd.DataFrame, runs: int) -> Run:
    """Hill climbing with BIC; on a purely continuous table with BGe if that is faster."""
    python = os.environ.get("PYBNESIAN_PYTHON", sys.executable)
    scores = ["bic", "bge"] if all(dtype.kind == "f" for dtype in table.dtypes) else ["bic"]
    return min(_run(python, _PYBNESIAN, table, runs, score) for score in scores)


def bnlearn(table: pd.DataFrame, method: str, runs: int) -> Run:
    return _run(os.environ.get("BNLEARN_RSCRIPT", "Rscript"), _BNLEARN, table, runs, method)


def deal(table: pd.DataFrame, iss: float, runs: int) -> Run:
    return _run(os.environ.get("DEAL_RSCRIPT", "Rscript"), _DEAL, table, runs, iss)
