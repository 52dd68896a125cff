"""`cgapp learn`: run the search and whatever else was asked for, then print and write the results."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import cgapp
from cgapp import formats
from cgapp.cli.arguments import split_names
from cgapp.cli.choices import analysis_from_options, number
from cgapp.cli.results import Results, as_json, as_text
from cgapp.cli.terminal import Meter, show
from cgapp.errors import InputError
from cgapp.formats import Analysis
from cgapp.formats.exports import NETWORK_FORMATS
from cgapp.formats.files import write_file
from cgapp.formats.saved import SUFFIX
from cgapp.progress import Cancelled, Progress

_VALIDATED = 5
_WRITERS: dict[str, Callable[[Results], str | bytes]] = {
    SUFFIX: lambda results: formats.save_analysis(results.analysis),
    ".html": lambda results: formats.html_report(results.analysis, results.ranking, results.further.get("sweep")),
    ".py": lambda results: formats.python_script(results.analysis),
    ".csv": lambda results: formats.safe_csv(results.ranking.table()),
}


def run_learn(options: Namespace) -> bool:
    """Whether everything ran to its end. What was finished before Ctrl-C or a refusal is still printed."""
    for path in options.output:
        _check_output(Path(path), Path(options.file), options.overwrite)
    sizes = [number(size, "--sweep") for size in split_names(options.sweep or [])]
    analysis = analysis_from_options(options)
    refusal = None
    with _cluster(options.scheduler) as executor, Meter(quiet=options.quiet) as meter:
        meter(0.0, "Preparing the search")
        results = Results(analysis, analysis.learn(progress=meter))
        try:
            with suppress(Cancelled):
                for name, result in _further(options, results, sizes, executor, meter):
                    results.further[name] = result
        except InputError as error:
            refusal = error
    results.interrupted = meter.interrupted
    try:
        show(json.dumps(as_json(results), indent=2) if options.json else as_text(results), sys.stdout)
    except BrokenPipeError:  # as with `| head`, which is no reason to skip the files
        sys.stdout = None
    for path in options.output:
        _write(Path(path), results)
    if refusal:
        raise refusal
    return not results.interrupted


def _further(
    options: Namespace, results: Results, sizes: list[float], executor: Executor | None, progress: Progress
) -> Iterator[tuple[str, Any]]:
    analysis: Analysis = results.analysis
    problem = analysis.data, analysis.prior, analysis.rules
    effort = analysis.settings.effort
    shared = {"seed": analysis.settings.seed, "progress": progress}
    if options.probabilities:
        yield "probabilities", cgapp.arrow_probabilities(*problem, effort=effort, **shared)
    if options.optimal_iss:
        yield "optimal_iss", cgapp.optimal_iss(*problem, **shared)
    shared["executor"] = executor
    if options.sweep is not None:
        with_probabilities = options.probabilities or len(analysis.data.variables) <= 60
        yield "sweep", cgapp.sensitivity(*problem, iss=sizes or None, probabilities=with_probabilities, **shared)
    if options.bootstrap is not None:
        yield "bootstrap", cgapp.bootstrap(*problem, resamples=options.bootstrap, **shared)
    if options.cross_validate is not None:
        leading = [network.arrows for network in results.ranking.networks[:_VALIDATED]]
        folds = options.cross_validate
        yield "cross_validation", cgapp.cross_validate(analysis.data, leading, analysis.prior, folds=folds, **shared)


@contextmanager
def _cluster(address: str | None) -> Iterator[Executor | None]:
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask. Install cgapp with its dask extra: pip install '.[dask]'.") from None
    try:
        client = Client(address, timeout=5)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}. Check the address, and that it runs.") from error
    with client:
        yield client.get_executor()


def _check_output(path: Path, source: Path, overwrite: bool) -> None:
    """Refuse before the search what would fail after it."""
    if path.suffix.lower() not in _WRITERS | NETWORK_FORMATS:
        raise InputError(f"Cannot tell what to write to {path}. End it in {', '.join(_WRITERS | NETWORK_FORMATS)}.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}. Create it, or choose another.")
    if path.suffix.lower() != SUFFIX and path.exists() and source.exists() and path.samefile(source):
        raise InputError(f"{path} is the table itself, which not even --overwrite replaces. Choose another name.")
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists already. Choose another name, or add --overwrite.")


def _write(path: Path, results: Results) -> None:
    suffix = path.suffix.lower()
    if suffix in _WRITERS:
        write_file(path, _WRITERS[suffix](results))
    else:
        write_file(path, NETWORK_FORMATS[suffix].write(results.analysis, results.ranking.networks[0].arrows))
