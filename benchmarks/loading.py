"""How long `load` takes: from a DataFrame, from a tall CSV, and from each file in a folder through to a result.

python -m benchmarks.loading [FOLDER]
"""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import cgapp
from cgapp.data import examples, load, revise
from cgapp.search import warm_up

REAL_FILES = Path(__file__).resolve().parents[2] / "shared/data/real"
# Discrete and continuous columns, rows, and the milliseconds that loading may take.
FRAMES = [(40, 0, 20_000, 12), (0, 100, 5_000, 15), (20, 30, 20_000, 20), (8, 12, 500_000, 150)]


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The best of a few runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def frames() -> pd.DataFrame:
    lines = []
    for discrete, continuous, rows, target in FRAMES:
        table = examples.simulate(discrete, continuous, rows)[0]
        line: dict[str, object] = {"table": f"{discrete} + {continuous} × {rows:,}"}
        for dtype in ("str", "object", "category"):
            typed = table.astype(dict.fromkeys(table.columns[:discrete], dtype))
            line[f"{dtype}, ms"] = round(1000 * seconds(partial(load, typed), 7), 1)
        lines.append(line | {"target, ms": target})
    return pd.DataFrame(lines)


def tall_files() -> pd.DataFrame:
    plain = examples.simulate(8, 12, 1_000_000)[0]
    untidy = plain.assign(**{name: np.exp(plain[name] / plain[name].std()).round(2) for name in ("c1", "c2", "c3")})
    untidy = untidy.mask(np.random.default_rng(0).random(plain.shape) < 0.002)
    lines = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "tall.csv"
        for label, table in {"plain": plain, "gaps and skew": untidy}.items():
            table.to_csv(path, index=False, na_rep="NA")
            theirs, ours = seconds(partial(pd.read_csv, path)), seconds(partial(load, path))
            change = seconds(partial(revise, load(path), {"bins": {"c4": 3}}), 1)
            times = {"read_csv, s": theirs, "load, s": ours, "ratio (at most 2)": ours / theirs}
            lines.append({"1,000,000 × 20": label} | times | {"binning a column, s (at most 0.5)": change})
    return pd.DataFrame(lines).round(2)


def real_files(folder: Path) -> pd.DataFrame:
    warm_up()
    lines = []
    for path in sorted(folder.iterdir()):
        start = time.perf_counter()
        data = load(path)
        ranking = cgapp.learn(data)
        lines.append(
            {
                "file": path.name,
                "rows used": f"{data.rows:,} of {len(data.table):,}",
                "discrete": len(data.discrete),
                "continuous": len(data.continuous),
                "left out": data.table.shape[1] - len(data.variables),
                "arrows": len(ranking.networks[0].arrows),
                "proven": ranking.optimal,
                "seconds": round(time.perf_counter() - start, 2),
            }
        )
    return pd.DataFrame(lines)


def main() -> None:
    print(frames().to_string(index=False), end="\n\n")
    print(tall_files().to_string(index=False), end="\n\n")
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else REAL_FILES
    print(real_files(folder).to_string(index=False) if folder.is_dir() else f"No real files: {folder} is absent.")


if __name__ == "__main__":
    main()
