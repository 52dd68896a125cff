"""Rows without gaps: drawing them, and their density. Both work a node at a time on blocks that fit the cache."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from cgapp.model.packing import BASE, CONSTANT, DEGREES, MEAN, PRECISION, REGRESSORS, VARIANCE, Packed, find, kernel
from cgapp.workers import parallel_map

BLOCK = 25_000


def draw_rows(network: Packed, rows: int, seed: np.random.SeedSequence) -> tuple[np.ndarray, np.ndarray]:
    """Codes and model-scale values, drawn with plug-in parameters."""
    discrete = len(network.levels)
    codes, values = np.empty((discrete, rows), np.int16), np.empty((len(network.order) - discrete, rows))
    starts = range(0, rows, BLOCK)
    seeds = seed.spawn(len(starts))

    def draw_block(block: int) -> None:
        start = starts[block]
        noise = np.empty(min(BLOCK, rows - start))
        # One stream for each block and node, so that neither the threads nor the number of rows change a row.
        for node, own in zip(network.order, seeds[block].spawn(len(network.order)), strict=True):
            random = np.random.Generator(np.random.SFC64(own))
            places = _places(network, node, codes, start, len(noise))
            if node < discrete:
                _draw_levels(network, node, places, random.random(out=noise), codes[node, start:])
            else:
                _draw_values(network, node, places, values, start, random.standard_normal(out=noise))

    parallel_map(draw_block, range(len(starts)))
    return codes, values


def draw_from_mixture(
    networks: Sequence[Packed], weights: Sequence[float], rows: int, seed: np.random.SeedSequence
) -> tuple[np.ndarray, np.ndarray]:
    """`draw_rows`, each row from one of the networks, chosen by its weight."""
    if len(networks) == 1:
        return draw_rows(networks[0], rows, seed)
    chosen = np.random.default_rng(seed).choice(len(networks), rows, p=weights)
    counts, seeds = np.bincount(chosen, minlength=len(networks)), seed.spawn(len(networks))
    drawn = [draw_rows(*own) for own in zip(networks, counts, seeds, strict=True)]
    order = np.argsort(np.argsort(chosen, kind="stable"))
    codes, values = (np.hstack(parts)[:, order] for parts in zip(*drawn, strict=True))
    return codes, values


def draw_levels(network: Packed, node: int, codes: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Fill in one discrete node from its parents. Returns the log probability of each draw."""
    rows = codes.shape[1]
    places, log_probabilities = _places(network, node, codes, 0, rows), np.zeros(rows)
    _draw_levels(network, node, places, random.random(rows), codes[node])
    _add_levels(network.records, places, codes[node], log_probabilities)
    return log_probabilities


def log_densities(network: Packed, codes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The posterior predictive log density of each row, on the model scale."""
    total = np.zeros(codes.shape[1])
    most_regressors = (network.parent_start[1:] - network.first_regressor).max()

    def add_block(start: int) -> None:
        out = total[start : start + BLOCK]
        terms, offsets = np.empty((3, len(out))), np.empty((most_regressors, len(out)))
        for node in range(len(network.order)):
            places = _places(network, node, codes, start, len(out))
            if node < len(codes):
                _add_levels(network.records, places, codes[node, start:], out)
                continue
            _t_terms(network, node, places, values, start, offsets, terms)
            # numpy's logarithms use vector instructions, and are several times as fast as a kernel's.
            np.log(terms[0], out=terms[0])
            np.log1p(terms[1], out=terms[1])
            _add_t(network.records, places, terms, out)

    parallel_map(add_block, range(0, len(total), BLOCK))
    return total


def _places(network: Packed, node: int, codes: np.ndarray, start: int, rows: int) -> np.ndarray:
    """Where each row's record starts. They are unsigned, which spares every look-up a test for a negative index."""
    places = np.zeros(rows, np.int64)
    _locate_all(network, node, codes, start, places)
    return places.view(np.uint64)


@kernel
def _locate_all(network: Packed, node: int, codes: np.ndarray, start: int, places: np.ndarray) -> None:
    for parent in network.parents[network.parent_start[node] : network.first_regressor[node]]:
        levels, column = network.levels[parent], codes[parent, start:]
        for i in range(len(places)):
            places[i] = places[i] * levels + column[i]
    if network.key_start[node] < network.key_start[node + 1]:
        for i in range(len(places)):
            places[i] = find(network, node, places[i])
    first, width = network.record_start[node], network.record_width[node]
    for i in range(len(places)):
        places[i] = first + width * places[i]


@kernel
def _draw_levels(network: Packed, node: int, places: np.ndarray, uniform: np.ndarray, out: np.ndarray) -> None:
    levels = network.levels[node]
    for i in range(len(places)):
        out[i] = 0
    for level in range(levels - 1):
        cumulative = network.records[1 + levels + level :]
        for i, at in enumerate(places):
            out[i] += uniform[i] >= cumulative[at]


@kernel
def _draw_values(
    network: Packed, node: int, places: np.ndarray, values: np.ndarray, start: int, normal: np.ndarray
) -> None:
    records, discrete = network.records, len(network.levels)
    regressors = network.parents[network.first_regressor[node] : network.parent_start[node + 1]]
    out, means, variances = values[node - discrete, start:], records[MEAN:], records[VARIANCE:]
    for i, at in enumerate(places):
        out[i] = means[at] + math.sqrt(variances[at]) * normal[i]
    for j, parent in enumerate(regressors):
        x, centres = values[parent - discrete, start:], records[REGRESSORS + j :]
        slopes = centres[len(regressors) :]
        for i, at in enumerate(places):
            out[i] += slopes[at] * (x[i] - centres[at])


@kernel
def _add_levels(records: np.ndarray, places: np.ndarray, codes: np.ndarray, out: np.ndarray) -> None:
    for i, at in enumerate(places):
        out[i] += records[at + np.uint64(1 + codes[i])]


@kernel
def _t_terms(
    network: Packed,
    node: int,
    places: np.ndarray,
    values: np.ndarray,
    start: int,
    offsets: np.ndarray,
    terms: np.ndarray,
) -> None:
    """The t of §5.2 is CONSTANT − log(a)/2 − (DEGREES + 1)/2·log(1 + b). Leave a and b in the first two `terms`."""
    records, discrete = network.records, len(network.levels)
    regressors = network.parents[network.first_regressor[node] : network.parent_start[node + 1]]
    inflation, residual, whitened = terms[0], terms[1], terms[2]
    y, means, bases, precisions = values[node - discrete, start:], records[MEAN:], records[BASE:], records[PRECISION:]
    for i, at in enumerate(places):
        inflation[i], residual[i] = bases[at], y[i] - means[at]
    for j, parent in enumerate(regressors):
        x, centres, offset = values[parent - discrete, start:], records[REGRESSORS + j :], offsets[j]
        slopes, whitener = centres[len(regressors) :], records[REGRESSORS + 2 * len(regressors) + j * (j + 1) // 2 :]
        for i in range(len(places)):
            whitened[i] = 0.0
        for other in range(j):
            entries, earlier = whitener[other:], offsets[other]
            for i, at in enumerate(places):
                whitened[i] += entries[at] * earlier[i]
        diagonal = whitener[j:]
        for i, at in enumerate(places):
            offset[i] = away = x[i] - centres[at]
            residual[i] -= slopes[at] * away
            inflation[i] += (whitened[i] + diagonal[at] * away) ** 2
    for i, at in enumerate(places):
        residual[i] = residual[i] ** 2 * precisions[at] / inflation[i]


@kernel
def _add_t(records: np.ndarray, places: np.ndarray, logarithms: np.ndarray, out: np.ndarray) -> None:
    constants, degrees = records[CONSTANT:], records[DEGREES:]
    for i, at in enumerate(places):
        out[i] += constants[at] - 0.5 * (logarithms[0, i] + (degrees[at] + 1) * logarithms[1, i])
