"""`cgapp learn`: run the search and whatever else was asked for, then print and write the results."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import cgapp
from cgapp.cli.arguments import split_names
from cgapp.cli.choices import analysis_from_options, number
from cgapp.cli.outputs import check_formats, output_paths, write_output
from cgapp.cli.results import Results, as_json, as_text
from cgapp.cli.terminal import Meter, show
from cgapp.errors import InputError
from cgapp.progress import Cancelled, Progress

_VALIDATED = 5


def run_learn(options: Namespace) -> Results:
    """Once there is a ranking, every later step is attempted; what goes wrong in one is kept in `problems`."""
    paths = output_paths(options.output, options.file, overwrite=options.overwrite)
    sizes = [number(size, "--sweep") for size in split_names(options.sweep or [])]
    analysis = analysis_from_options(options)
    for note in check_formats(paths, analysis):
        show(note, sys.stderr)
    with _cluster(options.scheduler) as executor, Meter(quiet=options.quiet) as meter:
        meter(0.0, "Preparing the search")
        results = Results(analysis, analysis.learn(progress=meter))
        with suppress(Cancelled):
            for name, compute in _further(options, results, sizes, executor, meter):
                with _attempt(results, f"“{name}”"):
                    results.further[name] = compute()
    results.interrupted = meter.interrupted
    with _attempt(results, "the printed results"):
        _print(json.dumps(as_json(results), indent=2) if options.json else as_text(results))
    try:
        for path in paths:
            with _attempt(results, str(path)):
                write_output(path, results)
    except KeyboardInterrupt:
        results.interrupted = True
        results.problems.append(f"Stopped while writing {path}. The results are printed.")
    return results


@contextmanager
def _attempt(results: Results, what: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        results.problems.append(str(error))
    except MemoryError:
        results.problems.append(f"There is not enough memory for {what}. Free some, or use fewer columns.")


def _print(text: str) -> None:
    try:
        show(text, sys.stdout)
    except OSError as error:
        sys.stdout = None  # or Python would try again on its way out
        if not isinstance(error, BrokenPipeError):  # which is only `| head` having seen enough
            raise InputError(f"Cannot print the results: {error.strerror}. Send them to another place.") from error


def _further(
    options: Namespace, results: Results, sizes: list[float], executor: Executor | None, progress: Progress
) -> Iterator[tuple[str, Callable[[], Any]]]:
    """Each analysis that is wanted besides the ranking: its key in the JSON, and what computes it."""
    analysis, networks = results.analysis, results.ranking.networks
    data, prior, rules = problem = analysis.data, analysis.prior, analysis.rules
    shared: dict[str, Any] = {"seed": analysis.settings.seed, "progress": progress}
    if analysis.question:
        asked = data, analysis.question, results.ranking
        yield "effect", partial(cgapp.effects.answer, *asked, progress=progress)
        found = results.further.get("effect")
        if options.sweep is not None and found and found.status == cgapp.effects.Status.ANSWERED:
            yield "effect_sensitivity", partial(cgapp.effects.effect_sensitivity, *asked, progress=progress)
    if rules.required:
        yield "required", partial(cgapp.analysis.required_evidence, data, networks[0].arrows, prior, rules, **shared)
    if data.encoding.transformed:
        flips = cgapp.analysis.transform_flips
        yield "transform_flips", partial(flips, data, networks[0].arrows, prior, rules, progress=progress)
    if options.probabilities:
        yield "probabilities", partial(cgapp.arrow_probabilities, *problem, effort=analysis.settings.effort, **shared)
    if options.optimal_iss:
        yield "optimal_iss", partial(cgapp.optimal_iss, *problem, **shared)
    shared["executor"] = executor
    if options.sweep is not None:
        probabilities = options.probabilities or len(data.variables) <= 60
        yield "sweep", partial(cgapp.sensitivity, *problem, iss=sizes or None, probabilities=probabilities, **shared)
    if options.bootstrap is not None:
        yield "bootstrap", partial(cgapp.bootstrap, *problem, resamples=options.bootstrap, **shared)
    if (folds := options.cross_validate) is not None:
        leading = [network.arrows for network in networks[:_VALIDATED]]
        yield "cross_validation", partial(cgapp.cross_validate, data, leading, prior, folds=folds, **shared)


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
