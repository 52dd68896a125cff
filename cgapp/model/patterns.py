"""Rows with the same gaps, which leave too many discrete cases to list: variable elimination, or else sampling."""

from typing import NamedTuple

import numpy as np
from scipy import special

from cgapp.cache import cached_property
from cgapp.local import Logit
from cgapp.model.conditioning import (
    ANY_UNSEEN,
    COLUMNS,
    HIDDEN,
    KNOWN,
    NOISE,
    OWN_UNSEEN,
    VALUE,
    WEIGHT,
    Question,
    evaluate,
)
from cgapp.model.network import LocalNetwork
from cgapp.model.potentials import Potential, Scope, cells, eliminate, elimination_order, product

LARGEST_TABLE = 2**18
"""Cells in any table of an exact answer."""
MOST_WORK = 2**19
"""Cases times families in any block of an exact answer."""
LARGEST_GUIDE = 2**12
"""Cells in any table that guides the sampler."""
_UNSEEN = [OWN_UNSEEN, ANY_UNSEEN]


class Block(NamedTuple):
    """Families that missing continuous values tie together, and the missing discrete variables they depend on."""

    nodes: list[int]
    scope: Scope


class Pattern:
    """One way of having gaps, given by the role of each family."""

    def __init__(self, model: LocalNetwork, question: Question, roles: np.ndarray) -> None:
        self.model, self.question, self.roles = model, question, roles
        self.network = network = model.flat
        self.levels: list[int] = network.levels.tolist()
        self.hidden = set(np.flatnonzero(roles == HIDDEN).tolist())
        self.blocks = self._blocks()
        self.own = next((block for block in self.blocks if question.target in block.nodes), None)
        self.keep: Scope = ()
        if self.own:
            self.keep = (question.target,) if question.target < len(self.levels) else self.own.scope
        self.order: list[int] = []
        self.largest = max(map(self._work, self.blocks), default=0)
        self.exact = self.largest <= MOST_WORK
        if self.exact:
            self.order, self.largest = elimination_order([each.scope for each in self.blocks], self.keep, self.levels)
            self.exact = self.largest <= LARGEST_TABLE

    def solve(self, codes: np.ndarray, values: np.ndarray) -> np.ndarray:
        """The exact mixture of each row, [row, part, column], with unnormalised log weights."""
        rows = codes.shape[1]
        parts = np.zeros((rows, cells(self.keep, self.levels), COLUMNS))
        parts[:, :, VALUE] = np.arange(parts.shape[1])
        potentials, noise = [], np.zeros((rows, 1))
        for block in self.blocks:
            table = self._tabulate(block, codes, values, self.question if block is self.own else self._weights_only)
            potentials.append(self._potential(block, table))
            if block is self.own and self.question.target >= len(self.levels):
                parts = table
            elif table[:, :, NOISE].any():
                noise += (special.softmax(table[:, :, WEIGHT], axis=1) * table[:, :, NOISE]).sum(axis=1, keepdims=True)
        parts[:, :, NOISE] += noise
        left, _ = eliminate(potentials, self.order, self.levels, LARGEST_TABLE)
        joint = product(left).table
        joint = joint.reshape(-1, *joint.shape[-2:]).T
        parts[:, :, WEIGHT] = joint[:, 0]
        if joint.shape[1] > 1:
            parts[:, :, _UNSEEN] = -np.expm1(np.minimum(joint[:, 1:] - joint[:, :1], 0)).transpose(0, 2, 1)
        return parts

    def sample(self, codes: np.ndarray, values: np.ndarray, draws: int, seed: int, shared: dict) -> np.ndarray:
        """The mixture of one row by importance sampling, [draw, column].

        The discrete values are drawn, and of the measurements only those that a logit's draw needs.

        `shared` keeps the draws that the row's values inform, which are the same for most questions about that row.
        """
        guides, forward = self._plan
        key = tuple(tuple(block.nodes) for block in guides)
        if key not in shared:
            shared[key] = self._guided(guides, codes, values, draws, np.random.default_rng([seed, 0]))
        codes, log_proposal = (part.copy() for part in shared[key])
        random = np.random.default_rng([seed, 1])
        guessed = np.where(np.isnan(values), self.network.moments[:, :1], values).repeat(draws, axis=1)
        for variable in forward:
            self.model.by_number[variable].draw(codes, guessed, 0, draws, random)
            self.model.by_number[variable].add_log_density(codes, guessed, 0, log_proposal)
        if measures := [variable - len(codes) for variable in forward if variable >= len(codes)]:
            values = values.repeat(draws, axis=1)
            values[measures] = guessed[measures]
        parts = evaluate(self.network, self.question._replace(repeats=draws), codes, values, self.roles[None], draws)
        parts[:, WEIGHT] -= log_proposal + np.log(draws)
        return parts

    def _guided(
        self, guides: list[Block], codes: np.ndarray, values: np.ndarray, draws: int, random: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Draws of the guides' variables, in the reverse of their elimination, and the log probability of each draw."""
        potentials = [
            self._potential(block, self._tabulate(block, codes, values, self._weights_only)) for block in guides
        ]
        order, _ = elimination_order([block.scope for block in guides], (), self.levels)
        _, buckets = eliminate(potentials, order, self.levels, LARGEST_GUIDE)
        codes, log_proposal = np.repeat(codes, draws, axis=1), np.zeros(draws)
        for variable, bucket in zip(reversed(order), reversed(buckets), strict=True):
            weights = np.zeros((self.levels[variable], draws))
            for scope, table in bucket:
                given = tuple(codes[other] for other in scope if other != variable)
                weights += np.moveaxis(table[..., 0, 0], scope.index(variable), 0)[:, *given].reshape(len(weights), -1)
            weights = np.exp(weights - weights.max(axis=0))
            running = weights.cumsum(axis=0)
            codes[variable] = (running < (1 - random.random(draws)) * running[-1]).sum(axis=0)
            log_proposal += np.log(weights[codes[variable], np.arange(draws)] / running[-1])
        return codes, log_proposal

    @cached_property
    def _plan(self) -> tuple[list[Block], list[int]]:
        """The blocks that guide the sampler, and the other variables, which are drawn from their parents alone."""
        discrete = [node for node in self.network.order.tolist() if node in self.hidden and node < len(self.levels)]
        guides = []
        for block in self.blocks:
            known = [node for node in block.nodes if self.roles[node] == KNOWN]
            if known:
                small = cells(block.scope, self.levels) <= LARGEST_GUIDE
                guides += [block] if small else [self._block([node]) for node in known]
        guides = [block for block in guides if cells(block.scope, self.levels) <= LARGEST_TABLE]
        informed = {variable for block in guides for variable in block.scope}
        for node in reversed(discrete):
            if node in informed and not any(node in guide.nodes for guide in guides):
                guides.append(self._block([node]))
                informed.update(guides[-1].scope)
        if any(cells(block.scope, self.levels) > LARGEST_TABLE for block in guides):
            return [], self._with_logits_parents(discrete)
        return guides, self._with_logits_parents([node for node in discrete if node not in informed])

    def _with_logits_parents(self, discrete: list[int]) -> list[int]:
        """These variables, and the missing measurements that their logits descend from, parents first."""
        order, drawn = self.network.order.tolist(), set(discrete)
        for node in reversed(order):
            if node in drawn and (node >= len(self.levels) or isinstance(self.model.by_number[node], Logit)):
                drawn.update(member for member in self._hidden_members(node) if member >= len(self.levels))
        if self.question.target >= len(self.levels):
            drawn.discard(self.question.target)  # it keeps its normal distribution
        return [node for node in order if node in drawn]

    @cached_property
    def _weights_only(self) -> Question:
        return self.question._replace(target=-1)

    def _hidden_members(self, node: int) -> list[int]:
        parents = self.network.parents[self.network.parent_start[node] : self.network.parent_start[node + 1]]
        return [member for member in (node, *parents.tolist()) if member in self.hidden]

    def _block(self, nodes: list[int]) -> Block:
        members = {member for node in nodes for member in self._hidden_members(node)}
        return Block(nodes, tuple(sorted(member for member in members if member < len(self.levels))))

    def _blocks(self) -> list[Block]:
        group_of = {node: [node] for node in np.flatnonzero(self.roles).tolist()}
        for node in list(group_of):
            for member in self._hidden_members(node):
                if member >= len(self.levels) and group_of[member] is not group_of[node]:
                    merged = group_of[member] + group_of[node]
                    group_of.update(dict.fromkeys(merged, merged))
        return [self._block(nodes) for node, nodes in group_of.items() if node == nodes[0]]

    def _work(self, block: Block) -> int:
        return cells(block.scope, self.levels) * len(block.nodes)

    def _only(self, nodes: list[int]) -> np.ndarray:
        roles = np.zeros((1, len(self.roles)), np.uint8)
        roles[0, nodes] = self.roles[nodes]
        return roles

    def _tabulate(self, block: Block, codes: np.ndarray, values: np.ndarray, question: Question) -> np.ndarray:
        rows, cases = codes.shape[1], cells(block.scope, self.levels)
        parts = evaluate(self.network, question, codes, values, self._only(block.nodes), rows * cases)
        return parts.reshape(rows, cases, COLUMNS)

    def _potential(self, block: Block, parts: np.ndarray) -> Potential:
        """The last axis is the row. The one before holds the weight, then what is left of it without unseen cases."""
        weight, unseen = parts[:, :, WEIGHT].T[:, None], parts[:, :, _UNSEEN].transpose(1, 2, 0)
        table = np.hstack([weight, weight - 1e3 * unseen]) if unseen.any() else np.ascontiguousarray(weight)
        return Potential(
            block.scope, table.reshape(*(self.levels[variable] for variable in block.scope), -1, len(parts))
        )
