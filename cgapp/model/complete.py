"""Rows without gaps: drawing them, and their density. Both work a node at a time on blocks that fit the cache."""

from __future__ import annotations

import math

import numpy as np

from cgapp.model.packing import CONSTANT, DEGREES, MEAN, REGRESSORS, VARIANCE, Packed, kernel, locate, regress, t_terms
from cgapp.workers import parallel_map

BLOCK = 20_000


def draw_rows(network: Packed, rows: int, seed: np.random.SeedSequence) -> tuple[np.ndarray, np.ndarray]:
    """Codes and model-scale values, drawn with plug-in parameters."""
    discrete = len(network.levels)
    codes, values = np.empty((discrete, rows), np.int16), np.empty((len(network.order) - discrete, rows))
    starts = range(0, rows, BLOCK)
    seeds = seed.spawn(len(starts))  # one stream a block, so that the number of threads does not matter

    def draw_block(block: int) -> None:
        random, start = np.random.Generator(np.random.SFC64(seeds[block])), starts[block]
        noise = np.empty(min(BLOCK, rows - start))
        for node in network.order:
            if node < discrete:
                draw_levels(network, node, codes, start, random.random(out=noise))
            else:
                _draw_values(network, node, codes, values, start, random.standard_normal(out=noise))

    parallel_map(draw_block, range(len(starts)))
    return codes, values


def log_densities(network: Packed, codes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The posterior predictive log density of each row, on the model scale."""
    total = np.zeros(codes.shape[1])

    def add_block(start: int) -> None:
        out = total[start : start + BLOCK]
        terms, offsets = np.empty((3, len(out))), np.empty(len(values))
        for node in range(len(codes)):
            _add_levels(network, node, codes, start, out)
        for node in range(len(codes), len(network.order)):
            _add_constants(network, node, codes, values, start, out, terms, offsets)
            # numpy's logarithms use vector instructions, and are several times as fast as a kernel's.
            np.log(terms[0], out=terms[0])
            np.log1p(terms[1], out=terms[1])
            _add_logarithms(terms, out)

    parallel_map(add_block, range(0, len(total), BLOCK))
    return total


@kernel
def draw_levels(network: Packed, node: int, codes: np.ndarray, start: int, uniform: np.ndarray) -> None:
    """Fill in a discrete node from its parents, in the rows from `start` on."""
    levels = network.levels[node]
    first, width = network.record_start[node] + 1 + levels, network.record_width[node]
    for i in range(len(uniform)):
        at = first + width * locate(network, node, codes, start + i)
        code = 0
        for level in range(levels - 1):
            code += uniform[i] >= network.records[at + level]
        codes[node, start + i] = code


@kernel
def _draw_values(
    network: Packed, node: int, codes: np.ndarray, values: np.ndarray, start: int, normal: np.ndarray
) -> None:
    records, first = network.records, network.first_regressor[node]
    count = network.parent_start[node + 1] - first
    for i in range(len(normal)):
        at = network.record_start[node] + network.record_width[node] * locate(network, node, codes, start + i)
        value = records[at + MEAN] + math.sqrt(records[at + VARIANCE]) * normal[i]
        for j in range(count):
            offset = values[network.parents[first + j] - len(codes), start + i] - records[at + REGRESSORS + j]
            value += records[at + REGRESSORS + count + j] * offset
        values[node - len(codes), start + i] = value


@kernel
def _add_levels(network: Packed, node: int, codes: np.ndarray, start: int, out: np.ndarray) -> None:
    first, width = network.record_start[node] + 1, network.record_width[node]
    for i in range(len(out)):
        out[i] += network.records[first + width * locate(network, node, codes, start + i) + codes[node, start + i]]


@kernel
def _add_constants(
    network: Packed,
    node: int,
    codes: np.ndarray,
    values: np.ndarray,
    start: int,
    out: np.ndarray,
    terms: np.ndarray,
    offsets: np.ndarray,
) -> None:
    """Add the constant of a continuous node's t density, and leave the rest of it in `terms`."""
    records, first = network.records, network.first_regressor[node]
    count = network.parent_start[node + 1] - first
    for i in range(len(out)):
        at = network.record_start[node] + network.record_width[node] * locate(network, node, codes, start + i)
        for j in range(count):
            offsets[j] = values[network.parents[first + j] - len(codes), start + i] - records[at + REGRESSORS + j]
        mean, leverage = regress(records, at, count, offsets)
        terms[0, i], terms[1, i] = t_terms(records, at, values[node - len(codes), start + i] - mean, leverage)
        terms[2, i] = records[at + DEGREES] + 1
        out[i] += records[at + CONSTANT]


@kernel
def _add_logarithms(terms: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(out)):
        out[i] -= 0.5 * (terms[0, i] + terms[2, i] * terms[1, i])
