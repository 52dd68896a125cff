"""Choosing each measurement's way back from the model's scale, so that answers follow the column itself.

The model is normal on its own scale. Taken straight back, a skewed column gets too long a tail, and a bounded one
passes its bound. So its answers go through the map that takes the model's distribution to the column's.

That distribution depends on what is known. Where other measurements all but fix the column, it is the column's own
already, and a map made for knowing nothing would bend a right answer. So there is a map for each set of informants:
the known measurements that bear on an answer.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import special

from cgapp.cache import cached_property
from cgapp.data import Dataset
from cgapp.local.flat import FlatNetwork
from cgapp.local.ways_back import Inverse, QuantileMap, Support, WayBack
from cgapp.model.complete import draw_from_mixture
from cgapp.model.conditioning import HIDDEN, SD, VALUE, Question, evaluate, find_roles
from cgapp.model.network import LocalNetwork
from cgapp.statistics.standard import standard_table

Informants = tuple[int, ...]
"""Positions among the measurements in the engine's order, ascending."""

_MOST_OUTSIDE = 0.02
"""The share of a bell curve that may lie past the bounds of a column that is not skewed, and so heap up on them."""
_NOTICED_SHARE, _NOTICED_ROWS = 0.005, 5
"""A smaller heap is too large as well if it has this share, and the table would have shown this many rows of it."""
_MEAN_TOLERANCE, _SD_TOLERANCE = 0.02, 0.05
"""How nearly, in standard deviations, the plain inverse must reproduce a column to be kept."""
_MOST_INFORMANTS = 4
"""Where some neighbours are missing, only so many count, which bounds the number of maps."""
_ROWS, _DRAWS, _LOGIT_DRAWS = 1000, 24_000, 128
_FEWEST_SIMULATED, _MOST_SIMULATED, _MOST_SIMULATED_CELLS = 50_000, 400_000, 20_000_000


@dataclass(frozen=True, eq=False)
class OwnUnits:
    """The ways back for some networks. Each is made when first needed, from a fixed seed.

    Attributes:
        data: All the rows that the networks have learned from, with any gaps filled.
        source: The same rows with their gaps.
        networks, weights: The networks, under a prior that takes its means and variances from those rows.
    """

    data: Dataset
    source: Dataset
    networks: Sequence[LocalNetwork]
    weights: Sequence[float]
    _columns: dict[str, np.ndarray] = field(default_factory=dict, init=False)
    _inverses: dict[str, tuple[Inverse, bool]] = field(default_factory=dict, init=False)
    _informed: dict[tuple[str, Informants], WayBack] = field(default_factory=dict, init=False)

    def inverse(self, name: str) -> Inverse:
        """The transform's inverse, kept to the values that the column can take."""
        return self._judged(name)[0]

    def way_back(self, name: str, informants: Informants = ()) -> WayBack:
        """The map for answers about `name` that rest on these known measurements, and on any levels."""
        inverse, misshapen = self._judged(name)
        if not misshapen:
            return inverse
        if not informants:
            return self._uninformed[name]
        if (name, informants) not in self._informed:
            self._informed[name, informants] = self._given(name, informants)
        return self._informed[name, informants]

    def ways_back(
        self, name: str, codes: np.ndarray, values: np.ndarray, cut: np.ndarray
    ) -> list[tuple[WayBack, np.ndarray]]:
        """Each map that these encoded rows need for `name`, with the rows that it serves; `cut` is as in `Question`."""
        if not self._judged(name)[1] or not values.shape[1]:
            return [(self.inverse(name), np.arange(values.shape[1]))]
        informing = self._informing(name, codes, values, cut)
        bits = np.ascontiguousarray(np.packbits(informing, axis=1))
        _, firsts, kinds = np.unique(bits.view(f"V{bits.shape[1]}").ravel(), return_index=True, return_inverse=True)
        rows = np.split(np.argsort(kinds, kind="stable"), np.bincount(kinds).cumsum()[:-1])
        maps = [self.way_back(name, tuple(np.flatnonzero(informing[first]).tolist())) for first in firsts]
        return list(zip(maps, rows, strict=True))

    @cached_property
    def _even(self) -> Dataset:
        """Rows of equal weight, which have the columns' distributions."""
        return self.data if self.data.weights is None else self.data.at_most(_MOST_SIMULATED)

    def _column(self, name: str) -> np.ndarray:
        if name not in self._columns:
            column = self._even.measurements(name)
            if self.source.gaps is not None and len(seen := self.source.complete_in([name]).measurements(name)):
                column = _like_seen(column, seen, self.data.encoding.transforms[name].is_identity)
            self._columns[name] = column
        return self._columns[name]

    def _judged(self, name: str) -> tuple[Inverse, bool]:
        """The column's `inverse`, and whether it is skewed or crowds a bound. One named in `continuous=` never is."""
        if name not in self._inverses:
            transform = self.data.encoding.transforms[name]
            if name in self.data.choices_by_variable.get("continuous", ()):
                self._inverses[name] = Inverse(transform), False
            else:
                column = self._column(name)
                ends = () if self._even is self.data else np.setdiff1d(self.source.ranges[name], column)
                every = np.append(column, ends)  # a draw of rows may have missed them
                support, mean, sd = Support.of(every), column.mean(), column.std()
                outside = special.ndtr(np.array([support.low - mean, mean - support.high]) / sd).sum() if sd else 0
                crowded = outside > np.clip(_NOTICED_ROWS / len(column), _NOTICED_SHARE, _MOST_OUTSIDE)
                self._inverses[name] = Inverse(transform, support), crowded or not transform.is_identity
        return self._inverses[name]

    @cached_property
    def _uninformed(self) -> dict[str, WayBack]:
        """The maps that give a simulated table the columns' own distributions."""
        data = self.data
        wanted = min(max(20 * self._even.rows, _FEWEST_SIMULATED), _MOST_SIMULATED)
        rows = min(wanted, _MOST_SIMULATED_CELLS // len(data.variables))
        networks = [network.in_order for network in self.networks]
        _, simulated = draw_from_mixture(networks, self.weights, len(data.discrete), rows, np.random.SeedSequence(0))
        return {
            name: QuantileMap.between(draws, self._column(name), self.inverse(name), open_ended=False)
            for name, draws in zip(standard_table(data).encoding.continuous, simulated, strict=True)
            if self._judged(name)[1]
        }

    def _given(self, name: str, informants: Informants) -> WayBack:
        """Answer for the table's own rows from their levels and informants, and match those answers to the column."""
        data, inverse, rows = self._even, self.inverse(name), self._rows_by_rank(name)
        codes, values = standard_table(data).encoded_rows(rows)
        values[np.setdiff1d(np.arange(len(values)), informants)] = np.nan
        asked, random = self._questions(name, np.zeros(len(data.variables), bool)), np.random.default_rng(0)
        answers = np.array(
            [
                evaluate(network, question, codes, values, find_roles(network, question, codes, values)[0], len(rows))
                for network, question in asked
            ]
        )
        # Each row's draws lie one in each of some equally probable slices of its normal, which leaves little noise.
        slices = _DRAWS // len(rows)
        normal = special.ndtri((np.arange(slices)[:, None] + random.random((slices, len(rows)))) / slices)
        chosen = answers[random.choice(len(answers), normal.shape, p=self.weights), np.arange(len(rows))]
        simulated, column = (chosen[..., VALUE] + chosen[..., SD] * normal).ravel(), self._column(name)[rows]
        if _reproduces(inverse, simulated, column):
            return inverse
        return QuantileMap.between(simulated, column, inverse, open_ended=True)

    def _rows_by_rank(self, name: str) -> np.ndarray:
        """Some rows at evenly spaced ranks of the column."""
        rows, count = self._even.rows, min(self._even.rows, _ROWS)
        some = np.arange(0, rows, 1 + rows // (50 * _ROWS))
        ranked = some[np.argsort(self._column(name)[some], kind="stable")]
        return ranked[(2 * np.arange(count) + 1) * len(some) // (2 * count)]

    def _questions(self, name: str, cut: np.ndarray) -> list[tuple[FlatNetwork, Question]]:
        target = standard_table(self.data).index[name]
        return [(network.flat, network.question(target, cut, None, _LOGIT_DRAWS, 0)) for network in self.networks]

    def _informing(self, name: str, codes: np.ndarray, values: np.ndarray, cut: np.ndarray) -> np.ndarray:
        """[row, measurement]: whether it is known, and belongs to a family that bears on the answer."""
        target, discrete = standard_table(self.data).index[name], len(codes)
        bearing, lacking = np.zeros(values.shape, bool), np.zeros(values.shape[1], bool)
        parents: set[int] = set()
        for network, question in self._questions(name, cut):
            roles = find_roles(network, question, codes, values)[0].T
            lacking |= (roles[discrete:] == HIDDEN).sum(axis=0) > 1
            for node in np.flatnonzero(roles.any(axis=1)):
                regressors = network.parents[network.first_regressor[node] : network.parent_start[node + 1]] - discrete
                bearing[np.append(regressors, node - discrete) if node >= discrete else regressors] |= roles[node] > 0
                parents.update(regressors.tolist() if node == target else ())
        informing = bearing & ~np.isnan(values)
        if lacking.any():
            sample = standard_table(self._even).encoded_rows(self._rows_by_rank(name))[1]
            centred = sample - sample.mean(axis=1, keepdims=True)
            closeness = np.abs(centred @ centred[target - discrete]) / np.maximum(centred.std(axis=1), 1e-300)
            closeness[list(parents)] = np.inf
            order = np.argsort(-closeness, kind="stable")
            informing[order] &= ~lacking | (informing[order].cumsum(axis=0) <= max(_MOST_INFORMANTS, len(parents)))
        return informing.T


def _like_seen(column: np.ndarray, seen: np.ndarray, bell_shaped: bool) -> np.ndarray:
    """A completed column with the heaps, bounds and tails of its `seen` values: each drawn one becomes the nearest.

    A `bell_shaped` column keeps the possible values that were drawn beyond their range, since its gaps may lie mostly
    at one end. In a skewed column those come from the transform's tail, which is too long.
    """
    distinct, support = np.unique(seen), Support.of(seen)
    nearest = distinct[np.searchsorted((distinct[1:] + distinct[:-1]) / 2, column)]
    beyond = (column < distinct[0]) | (column > distinct[-1])
    possible = (support.low < column) & (column < support.high)
    return np.where(bell_shaped & beyond & possible, support.nearest(column), nearest)


def _reproduces(inverse: Inverse, simulated: np.ndarray, column: np.ndarray) -> bool:
    """Whether `inverse` gives `simulated` the column's mean, spread, and share of rows on its bounds."""
    plain, sd, bounds = inverse(simulated), column.std(), [inverse.support.low, inverse.support.high]
    return bool(
        abs(plain.mean() - column.mean()) <= _MEAN_TOLERANCE * sd
        and abs(plain.std() - sd) <= _SD_TOLERANCE * sd
        and abs(np.isin(plain, bounds).mean() - np.isin(column, bounds).mean()) <= _MOST_OUTSIDE
    )
