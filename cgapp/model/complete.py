"""Rows without gaps: drawing them, and their density. Both work a variable at a time, on blocks that fit the cache."""

from collections.abc import Sequence

import numpy as np

from cgapp.local import LocalDistribution
from cgapp.workers import parallel_map

BLOCK = 25_000
Network = Sequence[LocalDistribution]


def draw_rows(
    network: Network, discrete: int, rows: int, seed: np.random.SeedSequence
) -> tuple[np.ndarray, np.ndarray]:
    """Codes and model-scale values in the engine's order, drawn with plug-in parameters. Parents come first."""
    codes, values = np.empty((discrete, rows), np.int16), np.empty((len(network) - discrete, rows))
    starts = range(0, rows, BLOCK)
    seeds = seed.spawn(len(starts))

    def draw_block(block: int) -> None:
        # One stream for each block and variable, so that neither the threads nor the number of rows change a row.
        for local, own in zip(network, seeds[block].spawn(len(network)), strict=True):
            random = np.random.Generator(np.random.SFC64(own))
            local.draw(codes, values, starts[block], min(BLOCK, rows - starts[block]), random)

    parallel_map(draw_block, range(len(starts)))
    return codes, values


def draw_from_mixture(
    networks: Sequence[Network], weights: Sequence[float], discrete: int, rows: int, seed: np.random.SeedSequence
) -> tuple[np.ndarray, np.ndarray]:
    """`draw_rows`, each row from one of the networks, chosen by its weight."""
    if len(networks) == 1:
        return draw_rows(networks[0], discrete, rows, seed)
    chosen = np.random.default_rng(seed).choice(len(networks), rows, p=weights)
    counts, seeds = np.bincount(chosen, minlength=len(networks)), seed.spawn(len(networks))
    drawn = [draw_rows(network, discrete, counts[at], seeds[at]) for at, network in enumerate(networks)]
    order = np.argsort(np.argsort(chosen, kind="stable"))
    codes, values = (np.hstack(parts)[:, order] for parts in zip(*drawn, strict=True))
    return codes, values


def log_densities(network: Network, codes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The posterior predictive log density of each row, on the model's scale."""
    total = np.zeros(codes.shape[1])

    def add_block(start: int) -> None:
        for local in network:
            local.add_log_density(codes, values, start, total[start : start + BLOCK])

    parallel_map(add_block, range(0, len(total), BLOCK))
    return total
