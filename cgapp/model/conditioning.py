"""Rows with gaps, one at a time: which families bear on a question, and what they say in each discrete case.

A gap is a code of −1 or a value of NaN. Once the missing discrete values are fixed, the missing continuous ones are
jointly normal, so every answer is a mixture with one part for each such case. `tilting` adds the logits.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from cgapp.compiled import plain_kernel, plain_step
from cgapp.local.conjugate import WIDEST
from cgapp.local.flat import FlatNetwork, locate
from cgapp.local.predictive import REGRESSORS, ROWS, VARIANCE, distance, log_t, predicted
from cgapp.local.tables import LOG_PROBABILITIES
from cgapp.model.tilting import FEWEST_DRAWS, Gaussian, Room, room_for, sort_logits, tilt

UNUSED, KNOWN, HIDDEN = range(3)
"""The role of a node's family in a question."""

COLUMNS = 8
WEIGHT, OWN_UNSEEN, ANY_UNSEEN, VALUE, SD, CENTRE, WIDTH, NOISE = range(COLUMNS)
"""The columns of a mixture's parts: the weight; whether the target's family, and whether any, is in a configuration
without rows; the target's level or mean, and its standard deviation; the normal that stands in for its t when an
interval is wanted; and the weight's relative variance, where a logit's parents were drawn."""


class Question(NamedTuple):
    """What is asked of a network.

    Attributes:
        target: A node, or −1 for the density of what is known.
        cut: True for the nodes that were set from outside, and so no longer listen to their parents.
        widths: From `interval_variances`, or empty where no interval is wanted.
        normals: From `even_normals`, or empty if the network has no logit.
        repeats: How many rows are draws for one and the same row, and so share the `normals`.
    """

    target: int
    cut: np.ndarray
    widths: np.ndarray
    normals: np.ndarray
    repeats: int


class _Rows(NamedTuple):
    """The rows to answer: `codes` [discrete, row], `values` [continuous, row] and the families' `roles` [row, node]."""

    codes: np.ndarray
    values: np.ndarray
    roles: np.ndarray


class _Case(NamedTuple):
    """A `row` whose missing codes have been filled in, the number of families `used`, and the `stage`, 0 or 1.

    It has so many `draws` of the question's normals, from the `first` on.
    """

    row: int
    used: int
    stage: int
    first: int
    draws: int


class _Scratch(NamedTuple):
    """Room for one case, so that the kernel allocates nothing.

    Attributes:
        nodes: The nodes whose families are in use, parents first.
        free: The missing discrete variables, whose levels the cases run through.
        slots: Each measurement's place in the joint normal of the missing ones, or −1.
        offsets: One family's indicators and regressors, less their means.
        means, covariance: Of that joint normal; the means for both stages.
        shared: The covariance of one family's mean with it.
    """

    nodes: np.ndarray
    free: np.ndarray
    slots: np.ndarray
    offsets: np.ndarray
    means: np.ndarray
    shared: np.ndarray
    covariance: np.ndarray
    room: Room


def find_roles(
    network: FlatNetwork, question: Question, codes: np.ndarray, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each family's role, [row, node], and the number of discrete cases that each row leaves open."""
    gaps = np.ascontiguousarray(np.vstack([codes < 0, np.isnan(values)]).T)
    roles, cases = np.zeros(gaps.shape, np.uint8), np.ones(len(gaps))
    planned = gaps[:1] if (gaps == gaps[:1]).all() else gaps
    _find_roles(network, question, planned, roles, cases, np.empty((3, gaps.shape[1]), np.int64))
    roles[len(planned) :], cases[len(planned) :] = roles[:1], cases[:1]
    return roles, cases


def evaluate(
    network: FlatNetwork, question: Question, codes: np.ndarray, values: np.ndarray, roles: np.ndarray, parts: int
) -> np.ndarray:
    """The `parts` parts of all rows' mixtures, row after row, with unnormalised log weights.

    A row's cases run in C order over the missing discrete variables of the families in use, taken by number.
    `roles` and `values` may have one row that stands for all.
    """
    size, count = len(network.order), len(values)
    integers = np.empty(size, np.int64), np.empty(size, np.int64), np.full(count, -1)
    normal = np.empty((2, count)), np.empty(count), np.empty((count, count))
    scratch = _Scratch(*integers, np.empty(count + network.levels.sum()), *normal, room_for(network, question.normals))
    out = np.zeros((parts, COLUMNS))
    _evaluate(network, question, _Rows(codes.copy(), np.ascontiguousarray(values), roles), scratch, out)
    return out


@plain_kernel
def _find_roles(
    network: FlatNetwork,
    question: Question,
    gaps: np.ndarray,
    roles: np.ndarray,
    cases: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Keep the ancestors of the target and of what is known; of those, the families that gaps join to the target."""
    size = gaps.shape[1]
    needed, reached, stack = scratch[0], scratch[1], scratch[2]
    for row in range(len(gaps)):
        for node in range(size):
            needed[node] = not question.cut[node] and (node == question.target or not gaps[row, node])
            reached[node] = False
        height = 0
        for position in range(size - 1, -1, -1):
            node = network.order[position]
            if needed[node]:
                for at in range(network.parent_start[node], network.parent_start[node + 1]):
                    needed[network.parents[at]] = not question.cut[network.parents[at]]
                if question.target < 0 or node == question.target:
                    reached[node], stack[height] = True, node
                    height += 1
        while height:
            height -= 1
            node = stack[height]
            roles[row, node] = HIDDEN if gaps[row, node] else KNOWN
            if gaps[row, node]:
                if node < len(network.levels):
                    cases[row] = min(cases[row] * network.levels[node], 1e300)
                for at in range(network.child_start[node], network.child_start[node + 1]):
                    child = network.children[at]
                    if needed[child] and not reached[child]:
                        reached[child], stack[height] = True, child
                        height += 1
            for at in range(network.parent_start[node], network.parent_start[node + 1]):
                parent = network.parents[at]
                if gaps[row, parent] and not reached[parent]:
                    reached[parent], stack[height] = True, parent
                    height += 1


@plain_kernel
def _evaluate(network: FlatNetwork, question: Question, rows: _Rows, scratch: _Scratch, out: np.ndarray) -> None:
    codes, roles = rows.codes, rows.roles
    discrete, part = len(codes), 0
    passes = 2 if question.target >= discrete and len(question.widths) else 1
    for row in range(codes.shape[1]):
        role = roles[min(row, len(roles) - 1)]
        used = 0
        for node in network.order:
            if role[node] != UNUSED:
                scratch.nodes[used] = node
                used += 1
        free, cases = 0, question.repeats
        for variable in range(discrete):
            if codes[variable, row] < 0 and _is_used(network, role, variable):
                scratch.free[free], codes[variable, row] = variable, 0
                free, cases = free + 1, cases * network.levels[variable]
        draws = max(len(question.normals) // cases // 2 * 2, FEWEST_DRAWS)
        turn, turns = row if question.repeats > 1 else 0, max(len(question.normals) // draws, 1)
        while True:
            for stage in range(passes):
                case = _Case(row, used, stage, turn % turns * draws, draws)
                _propagate(network, question, rows, case, scratch, out[part])
            part, turn = part + 1, turn + 1
            turning = free - 1  # an odometer over the free variables
            while turning >= 0 and codes[scratch.free[turning], row] == network.levels[scratch.free[turning]] - 1:
                codes[scratch.free[turning], row] = 0
                turning -= 1
            if turning < 0:
                break
            codes[scratch.free[turning], row] += 1


@plain_step
def _is_used(network: FlatNetwork, role: np.ndarray, variable: int) -> bool:
    used = role[variable] != UNUSED
    for at in range(network.child_start[variable], network.child_start[variable + 1]):
        used |= role[network.children[at]] != UNUSED
    return used


@plain_step
def _indicate(network: FlatNetwork, node: int, codes: np.ndarray, offsets: np.ndarray) -> int:
    """Write an additive regression's indicators, less their means. Returns how many there are."""
    count, means = 0, network.record_start[node] + REGRESSORS
    for place in range(network.parent_start[node], network.first_regressor[node] if network.main_effects[node] else 0):
        parent = network.parents[place]
        for level in range(1, network.levels[parent]):
            offsets[count] = (codes[parent] == level) - network.records[means + count]
            count += 1
    return count


@plain_step
def _propagate(
    network: FlatNetwork, question: Question, rows: _Rows, case: _Case, scratch: _Scratch, out: np.ndarray
) -> None:
    """One case: walk down the families, add each missing value to a joint normal, and condition on each known one.

    Stage 0 has plug-in variances, and gives the weight and the moments. Stage 1 repeats it with each variance widened
    to match its t, so that an interval is wide where it leans on few rows.
    """
    codes, values, (row, used, stage, _, _) = rows.codes, rows.values, case
    records, discrete, slots = network.records, len(codes), scratch.slots
    known = values[:, min(row, values.shape[1] - 1)]
    means, shared, covariance = scratch.means[stage], scratch.shared, scratch.covariance
    size, weight = 0, 0.0
    for position in range(used):
        node = scratch.nodes[position]
        record = locate(network, node, codes, row)
        at = network.record_start[node] + network.record_width[node] * record
        if records[at + ROWS] == 0:
            out[ANY_UNSEEN] = 1.0
            if node == question.target:
                out[OWN_UNSEEN] = 1.0
        if node < discrete:
            if not network.main_effects[node]:
                weight += records[at + LOG_PROBABILITIES + codes[node, row]]
            continue
        first, indicators = network.first_regressor[node], _indicate(network, node, codes[:, row], scratch.offsets)
        count = network.parent_start[node + 1] - first
        centres, slopes = at + REGRESSORS + indicators, at + REGRESSORS + 2 * indicators + count
        for slot in range(size):
            shared[slot] = 0.0
        inherited, moved, certain = 0.0, 0.0, True
        for j in range(count):
            parent, slope = network.parents[first + j] - discrete, records[slopes + j]
            value = known[parent]
            if math.isnan(value):
                certain = False
                if slots[parent] < 0:  # its family was left out, as only a sampler's rough guide does
                    value = network.moments[parent, 0]
                    inherited += slope * slope * network.moments[parent, 1]
                else:
                    value = scratch.means[0, slots[parent]]
                    moved += slope * (means[slots[parent]] - value)
                    for slot in range(size):
                        shared[slot] += slope * covariance[slots[parent], slot]
            scratch.offsets[indicators + j] = value - records[centres + j]
        mean, inflation = predicted(records, np.uint64(at), indicators + count, scratch.offsets)
        value = known[node - discrete]
        if certain and not math.isnan(value):
            if stage == 0:
                away = distance(records, np.uint64(at), value - mean, inflation)
                weight += log_t(records, np.uint64(at), math.log(inflation), math.log1p(away))
            continue
        for j in range(count):
            slot = slots[network.parents[first + j] - discrete]
            if slot >= 0:
                inherited += records[slopes + j] * shared[slot]
        variance = records[at + VARIANCE]
        if stage == 1:
            width = question.widths[network.first_record[node] + record]
            variance = min(width * inflation, variance * WIDEST**2)
        variance += max(inherited, 0.0)
        mean += moved
        if math.isnan(value):
            slots[node - discrete], means[size], covariance[size, size] = size, mean, variance
            for slot in range(size):
                covariance[size, slot] = covariance[slot, size] = shared[slot]
            size += 1
        else:
            weight -= 0.5 * (math.log(2 * math.pi * variance) + (value - mean) ** 2 / variance)
            for slot in range(size):
                gain = shared[slot] / variance
                if gain != 0.0:
                    means[slot] += gain * (value - mean)
                    for other in range(size):
                        covariance[slot, other] -= gain * shared[other]
    noise = 0.0
    if len(question.normals):
        room, normals = scratch.room, question.normals[case.first : case.first + case.draws]
        settled, logits, dimensions = sort_logits(network, scratch.nodes[:used], codes[:, row], known, slots, room)
        weight += settled
        if logits:
            normal, target = Gaussian(slots, means, covariance), max(question.target - discrete, -1)
            averaged, noise = tilt(network, codes[:, row], normal, room, logits, target, normals[:, :dimensions])
            weight += averaged
    if stage == 0:
        out[WEIGHT], out[NOISE] = weight, noise
    if question.target >= discrete:
        slot = slots[question.target - discrete]
        out[VALUE + 2 * stage], out[SD + 2 * stage] = means[slot], math.sqrt(max(covariance[slot, slot], 1e-300))
    elif question.target >= 0:
        out[VALUE] = codes[question.target, row]
    for position in range(used):
        if scratch.nodes[position] >= discrete:
            slots[scratch.nodes[position] - discrete] = -1
