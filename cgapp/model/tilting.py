"""What logit families add to one discrete case of a row with gaps.

Given the case, the missing measurements are jointly normal but for the logits that have them as parents. Each of those
multiplies the density by the probability of its child's level. That product is averaged over evenly spread draws from
the normal, which gives the case its weight, and a missing measurement its mean and variance.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import special

from cgapp.compiled import plain_step
from cgapp.local.flat import FlatNetwork
from cgapp.local.logit import COEFFICIENTS

FEWEST_DRAWS = 64
"""For one case. A row's draws are shared among its cases."""


class Gaussian(NamedTuple):
    """The joint normal of a row's missing measurements. `slots` has each measurement's place in it, or −1."""

    slots: np.ndarray
    means: np.ndarray
    covariance: np.ndarray


class Room(NamedTuple):
    """Room for one case, so that the kernel allocates nothing.

    Attributes:
        logits, drawn: The logits that have a missing parent; and those parents, followed by the target.
        point: A value for every measurement.
        factor: The Cholesky factor of the covariance of `drawn`.
        log_odds: Of one logit's levels.
    """

    logits: np.ndarray
    drawn: np.ndarray
    point: np.ndarray
    factor: np.ndarray
    log_odds: np.ndarray


def room_for(network: FlatNetwork, normals: np.ndarray) -> Room:
    side, measures = normals.shape[1] + 1, len(network.moments)
    integers = np.empty(len(network.levels), np.int64), np.empty(side, np.int64)
    return Room(*integers, np.empty(measures), np.empty((side, side)), np.zeros(network.levels.max(initial=1)))


@lru_cache(maxsize=8)
def even_normals(draws: int, dimensions: int, seed: int) -> np.ndarray:
    """Standard normal draws, [draw, dimension], in opposite pairs. Any run of them is evenly spread.

    They are the multiples of the square roots of primes, modulo 1, from a random start (a Kronecker sequence).
    """
    primes: list[int] = []
    for number in range(2, 20 * dimensions + 2):
        if len(primes) < dimensions and all(number % prime for prime in primes):
            primes.append(number)
    steps = np.arange((max(draws, FEWEST_DRAWS) + 1) // 2)[:, None] * np.sqrt(primes)
    half = special.ndtri(((steps + np.random.default_rng(seed).random(dimensions)) % 1).clip(1e-12))
    return np.stack([half, -half], axis=1).reshape(2 * len(half), dimensions)


@plain_step
def _chance(network: FlatNetwork, node: int, codes: np.ndarray, room: Room) -> float:
    """The probability of the node's level in `codes`, with its continuous parents at `room.point`."""
    records, at, total = network.records, network.record_start[node] + COEFFICIENTS, 0.0
    for level in range(1, network.levels[node]):
        log_odds = records[at]
        for place in range(network.parent_start[node], network.first_regressor[node]):
            parent = network.parents[place]
            log_odds += records[at + codes[parent]] if codes[parent] else 0.0
            at += network.levels[parent] - 1
        for place in range(network.first_regressor[node], network.parent_start[node + 1]):
            at += 1
            log_odds += records[at] * room.point[network.parents[place] - len(codes)]
        room.log_odds[level], at = log_odds, at + 1
    for level in range(network.levels[node]):
        total += 1.0 if level == codes[node] else math.exp(room.log_odds[level] - room.log_odds[codes[node]])
    return max(1 / total, 1e-300)


@plain_step
def sort_logits(
    network: FlatNetwork, nodes: np.ndarray, codes: np.ndarray, known: np.ndarray, slots: np.ndarray, room: Room
) -> tuple[float, int, int]:
    """Of the logits among `nodes`: the log probability of those with no parent to draw; how many others there are,
    which go to `room.logits`; and how many parents those have to draw, which go to `room.drawn`.
    """
    weight, logits, dimensions = 0.0, 0, 0
    for node in nodes:
        if node >= len(codes) or not network.main_effects[node]:
            continue
        certain = True
        for place in range(network.first_regressor[node], network.parent_start[node + 1]):
            parent = network.parents[place] - len(codes)
            # A missing parent has no slot if its family was left out, as only a sampler's rough guide does.
            room.point[parent] = network.moments[parent, 0] if math.isnan(known[parent]) else known[parent]
            is_new = slots[parent] >= 0
            certain &= not is_new
            for earlier in range(dimensions):
                is_new &= room.drawn[earlier] != parent
            if is_new:
                room.drawn[dimensions], dimensions = parent, dimensions + 1
        if certain:
            weight += math.log(_chance(network, node, codes, room))
        else:
            room.logits[logits], logits = node, logits + 1
    return weight, logits, dimensions


@plain_step
def tilt(
    network: FlatNetwork, codes: np.ndarray, normal: Gaussian, room: Room, logits: int, target: int, normals: np.ndarray
) -> tuple[float, float]:
    """The log of the logits' mean probability, and that mean's relative variance as if the draws were independent.

    `normals` has a column for each parent to draw. The mean and variance of the measurement `target` are changed in
    place; −1 is none.
    """
    slots, means, covariance = normal
    dimensions, drawn, factor = normals.shape[1], room.drawn, room.factor
    drawn[dimensions] = target if target >= 0 else drawn[0]
    for i in range(dimensions + 1):
        for j in range(i + 1):
            left = covariance[slots[drawn[i]], slots[drawn[j]]]
            for h in range(j):
                left -= factor[i, h] * factor[j, h]
            factor[i, j] = math.sqrt(max(left, 0.0)) if i == j else left / factor[j, j] if factor[j, j] > 0 else 0.0
    total = squares = first = second = unweighted = 0.0
    for draw in range(len(normals)):
        weight, shift = 1.0, 0.0
        for i in range(dimensions):
            value = means[slots[drawn[i]]]
            for j in range(i + 1):
                value += factor[i, j] * normals[draw, j]
            room.point[drawn[i]] = value
            shift += factor[dimensions, i] * normals[draw, i]
        for node in room.logits[:logits]:
            weight *= _chance(network, node, codes, room)
        weight = max(weight, 1e-150)
        total, squares, unweighted = total + weight, squares + weight * weight, unweighted + shift * shift
        first, second = first + weight * shift, second + weight * shift * shift
    if target >= 0 and unweighted > 0:
        slot, own = slots[target], factor[dimensions, dimensions] ** 2
        # As a ratio to the draws' own variance, which takes most of their noise out.
        kept = max(second / total - (first / total) ** 2, 0.0) / (unweighted / len(normals))
        means[slot] += first / total
        covariance[slot, slot] = own + max(kept, 1e-4) * max(covariance[slot, slot] - own, 0.0)
    return math.log(total / len(normals)), max(squares / total / total - 1 / len(normals), 1e-18)
