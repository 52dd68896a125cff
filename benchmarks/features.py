"""Every feature of the library on one file, in a process of its own so that its memory is its own.

`benchmarks.everything` runs it.
"""

import sys

import cgapp
from benchmarks.harness import Gauge, row
from cgapp import formats, model, search

SIZES = [1, 10, 100]


def timed(name, work, most=None, most_megabytes=None):
    with Gauge() as gauge:
        result = work()
    row(name, gauge.seconds, most=most, megabytes=gauge.megabytes)
    if most_megabytes:
        row(f"{name}: peak memory", gauge.megabytes, "MB", most=most_megabytes)
    return result


def main(path, table):
    search.warm_up()
    model.warm_up()
    wide = table == "wide"
    data = timed("load", lambda: cgapp.load(path))
    timed("notes on the table", lambda: data.notes)
    ranking = timed("learn", lambda: cgapp.learn(data), *((60, 2000) if wide else ()))
    arrows, analysis = ranking.networks[0].arrows, cgapp.Analysis(data)
    timed(
        "score under a learned prior network", lambda: cgapp.score(data, arrows[:10], cgapp.Prior(network=arrows[:10]))
    )
    timed("arrow probabilities", lambda: cgapp.arrow_probabilities(data, effort=0.1 if wide else 1))
    sweep = timed("sweep of 3 sizes", lambda: cgapp.sensitivity(data, iss=SIZES, probabilities=not wide))
    if not wide:  # a dozen searches, which the sweep already measures
        timed("optimal size", lambda: cgapp.optimal_iss(data))
    timed("bootstrap of 2 resamples", lambda: cgapp.bootstrap(data, resamples=2))
    timed("why this arrow", lambda: cgapp.explain_arrow(data, arrows, *arrows[0]))
    timed("cross-validation in 2 folds", lambda: cgapp.cross_validate(data, [arrows], folds=2))

    fitted = timed("fit", lambda: cgapp.fit(data, arrows))
    rows, target = data.frame.head(100_000), data.continuous[0]
    timed("an arrow in words", lambda: cgapp.describe_arrow(fitted, *arrows[0]))
    timed("what-if", lambda: fitted.what_if({target: float(rows[target].iloc[0])}))
    timed(f"predict {len(rows):,} rows", lambda: fitted.predict(rows, target))
    timed(f"sample {data.rows:,} rows", lambda: fitted.sample(data.rows))

    saved = timed("save", lambda: cgapp.save_analysis(analysis))
    timed("open", lambda: cgapp.open_analysis(saved))
    timed("PNG", lambda: formats.svg_to_png(formats.network_svg(data, arrows)))
    timed("Hugin NET", lambda: formats.to_hugin(fitted))
    timed("report", lambda: formats.html_report(analysis, ranking, sweep))


if __name__ == "__main__":
    main(*sys.argv[1:])
