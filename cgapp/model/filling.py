"""Filling the gaps of a table: with the likeliest values, or with random ones for multiple imputation."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from cgapp.data import Dataset, Factor, Measure
from cgapp.data.cells import unique_names
from cgapp.graph import Arrows
from cgapp.local.ways_back import WayBack
from cgapp.model.answers import Forecast
from cgapp.model.inference import Inference
from cgapp.model.network import LocalNetwork

_BATCH, _DRAWS = 256, 200


def with_guesses(
    frame: pd.DataFrame, data: Dataset, rows: Mapping[str, np.ndarray], guesses: Mapping[str, np.ndarray]
) -> pd.DataFrame:
    """A copy of `frame`, numbered from 0, with each variable's `guesses` in its `rows`. Absent variables are added."""
    columns = dict(frame.set_axis(unique_names(frame.columns), axis=1).reset_index(drop=True).items())
    for name, own in guesses.items():
        columns[name] = _filled(columns.get(name), len(frame), rows[name], own, data.encoding[name])
    return pd.DataFrame(columns, range(len(frame)))


def details_of(name: str, forecast: Forecast, *, is_discrete: bool) -> dict[Hashable, Any]:
    """The columns that say how sure the guesses for one variable are."""
    table = forecast.table
    columns: dict[Hashable, Any] = (
        {f"{name} (probability)": table.max(axis=1)}
        if is_discrete
        else {f"{name} (lower)": table.get(2), f"{name} (upper)": table.get(3)}
    )
    if forecast.prior_only.any():
        columns[f"{name} (prior only)"] = pd.Series(forecast.prior_only, table.index, "boolean")
    if forecast.error.any():
        columns[f"{name} (sampling error)"] = pd.Series(forecast.error, table.index)
    return columns


def redrawn(network: LocalNetwork, arrows: Arrows, number: int, random: np.random.Generator) -> LocalNetwork:
    """The network with a draw of its parameters: its fit to randomly weighted rows (Rubin's Bayesian bootstrap)."""
    first = network.in_order[0]
    data = first.data if first.gaps is None else first.gaps.each[number % len(first.gaps.each)]
    if data.counts is not None:
        weights = random.gamma(data.counts)
    else:
        weights = (
            data.row_weights
            * random.exponential(size=data.rows)[slice(None) if data.subjects is None else data.subjects]
        )
    data = data.weighted(np.maximum(weights, 1e-12))
    return LocalNetwork({family.child: family.refitted(data) for family in network.in_order}, arrows)


def drawn_gaps(
    network: LocalNetwork,
    codes: np.ndarray,
    values: np.ndarray,
    rows: Mapping[str, np.ndarray],
    ways_back: Callable[[str, np.ndarray, np.ndarray], list[tuple[WayBack, np.ndarray]]],
    random: np.random.Generator,
) -> dict[str, np.ndarray]:
    """For each variable's `rows`, a draw given the rest of its row, earlier draws included. Levels come by name."""
    table, codes, values, guesses = network.in_order[0].table, codes.copy(), values.copy(), {}
    for name in (name for name in table.names if name in rows):
        node, own = table.index[name], rows[name]
        question = network.question(node, np.zeros(len(table.names), bool), None, _DRAWS, 0)
        inference = Inference([(network, question)], _DRAWS, int(random.integers(2**31)))
        batches = np.split(own, range(_BATCH, len(own), _BATCH))
        draws = np.concatenate(
            [inference.mixtures(codes.take(some, 1), values.take(some, 1))[0].draw(random) for some in batches]
        )
        if node < table.discrete:
            codes[node, own] = draws
            guesses[name] = np.array(table.encoding.levels[name], object)[codes[node, own]]
            continue
        for way_back, places in ways_back(name, codes.take(own, 1), values.take(own, 1)):
            draws[places] = way_back(draws[places])
        guesses[name], values[node - table.discrete, own] = draws, table.encoding.transforms[name].forward(draws)
    return guesses


def _filled(
    given: pd.Series | None, length: int, rows: np.ndarray, guesses: np.ndarray, rule: Factor | Measure
) -> pd.Series:
    """A column with its gaps filled. Its other cells stay as they were written, and text stays text."""
    column = np.full(length, np.nan, object) if given is None else given.to_numpy(object, copy=True)
    if given is not None and given.dtype.kind in "if":  # levels coded 1, 2, 3 stay numbers
        numbers = pd.to_numeric(guesses, errors="coerce")
        guesses = np.where(np.isnan(numbers), guesses, numbers)
    elif given is not None and given.dtype == "str" and isinstance(rule, Measure):
        guesses = np.array([rule.write(guess) for guess in guesses], object)
    column[rows] = guesses
    return pd.Series(column).infer_objects()
