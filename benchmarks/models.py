"""Using a fitted network: what-if, prediction, sampling and densities, the last two beside PyBNesian.

Run with `python -m benchmarks.models [SEED]`. PYBNESIAN_PYTHON names a Python that has PyBNesian.
"""

import json
import os
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

import numpy as np

import cgapp
from cgapp.data import examples
from cgapp.model import warm_up

MILLION = 1_000_000
_PYBNESIAN = """
import json, sys, timeit, pandas, pybnesian
table = pandas.read_parquet(sys.argv[1])
for name in table.select_dtypes("category"):
    table[name] = table[name].cat.set_categories(table[name].cat.categories.astype(object))
network = pybnesian.CLGNetwork(list(table), [tuple(arrow) for arrow in json.loads(sys.argv[2])])
network.fit(table.head(int(sys.argv[3])))
work = {"sample": lambda: network.sample(len(table), 0), "log_density": lambda: network.logl(table)}
for _ in range(3):
    print(timeit.timeit(work[sys.argv[4]], number=1), flush=True)
"""


def best_of(call, runs=3):
    return min(timeit.repeat(call, number=1, repeat=runs))


def pybnesian(task, table, model):
    """Its best time on the same network and rows, or None; and a note."""
    python = os.environ.get("PYBNESIAN_PYTHON", sys.executable)
    if subprocess.run([python, "-c", "import pybnesian"], capture_output=True).returncode:
        return None, "PyBNesian not found"
    # Its `sample` often crashes. On some networks it helps to try again, on others to keep freed memory mapped.
    settings = [{}, {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": "4000000000"}]
    times, crashes = [], 0
    with tempfile.TemporaryDirectory() as folder:
        table.to_parquet(path := Path(folder, "table.parquet"))
        command = [python, "-c", _PYBNESIAN, path, json.dumps(model.arrows), str(model.rows), task]
        while len(times) < 3 and crashes < 12:
            done = subprocess.run(command, stdout=subprocess.PIPE, env=os.environ | settings[crashes % 2])
            times += map(float, done.stdout.split())
            crashes += done.returncode != 0
    note = f"PyBNesian {min(times):.3f} s" if times else "PyBNesian never finished"
    return min(times, default=None), note + f" (crashed {crashes}×)" * bool(crashes)


def workload(discrete, continuous, rows, fitted_rows, seed):
    table, arrows = examples.simulate(discrete, continuous, rows, seed)
    kinds = {"discrete": list(table.select_dtypes(exclude="number")), "continuous": list(table.select_dtypes("number"))}
    table = table.astype(dict.fromkeys(kinds["discrete"], "category"))
    return table, cgapp.fit(cgapp.load(table.head(fitted_rows), **kinds), arrows)


def with_gaps(table, share):
    return table.mask(np.random.default_rng(0).random(table.shape) < share)


def questions(model, table, count):
    """What-if questions that set from none to five variables, as (observed, intervened)."""
    random = np.random.default_rng(0)
    for number in range(count):
        names = random.choice(model.data.variables, number % 6, replace=False).tolist()
        given = [(name, table[name].iloc[number]) for name in names]
        yield dict(given[:3]), dict(given[3:])


def show(task, seconds, limit=None, note=""):
    verdict = "" if limit is None else f"≤ {limit:.3f} s  {'met' if seconds <= limit else 'MISSED'}"
    print(f"{task:<62}{seconds:>8.3f} s  {verdict:<19}{note}", flush=True)


def main(seed):
    warm_up()
    table, model = workload(8, 12, MILLION, 20_000, seed)
    print(f"8 discrete + 12 continuous variables, {len(model.arrows)} arrows")
    times = [best_of(lambda asked=asked: model.what_if(*asked)) for asked in questions(model, table, 30)]
    show("what-if for all variables, slowest of 30 questions", max(times), 0.1, f"median {np.median(times):.3f} s")
    for name, call in (("sample", lambda: model.sample(MILLION)), ("log_density", lambda: model.log_density(table))):
        seconds, (peer, note) = best_of(call), pybnesian(name, table, model)
        show(f"{name}, 1,000,000 rows", seconds, peer and peer / 2, f"{peer / seconds:.1f}× {note}" if peer else note)
    rows = table.head(100_000)
    for words, frame in (("complete", rows), ("20% gaps", with_gaps(rows, 0.2))):
        times = [best_of(lambda name=name, frame=frame: model.predict(frame, name), 1) for name in table]
        show(f"predict, 100,000 rows, {words}, slowest target", max(times), 2, f"median {np.median(times):.3f} s")
    for words, frame in (("50% gaps", with_gaps(rows, 0.5)), ("two measurements only", rows[["c1", "c2"]])):
        show(f"predict, 100,000 rows, {words}", best_of(lambda frame=frame: model.predict(frame, "c8"), 1))
    data = cgapp.load(table, discrete=model.data.discrete, continuous=model.data.continuous)
    show("fit, 1,000,000 rows", best_of(lambda: cgapp.fit(data, model.arrows).network.flat))
    show("cross-validate, 20,000 rows, 10 folds", best_of(lambda: cgapp.cross_validate(model.data, [model.arrows]), 1))

    table, model = workload(120, 180, 5000, 5000, seed)
    print(f"120 discrete + 180 continuous variables, {len(model.arrows)} arrows")
    show("fit, 5,000 rows", best_of(lambda: cgapp.fit(model.data, model.arrows).network.flat))
    asked = list(questions(model, table, 6))[-1]
    show("what-if for all variables, five set", best_of(lambda: model.what_if(*asked), 1))
    show("predict, 5,000 rows, 10% gaps", best_of(lambda: model.predict(with_gaps(table, 0.1), "c90"), 1))
    show("fill in, 500 rows, 10% gaps", best_of(lambda: model.fill_in(with_gaps(table.head(500), 0.1)), 1))
    show("cross-validate, 10 folds", best_of(lambda: cgapp.cross_validate(model.data, [model.arrows]), 1))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 0)
