"""The score of a category whose parents are all discrete: a Dirichlet table for each configuration (Bøttcher §5.2)."""

from collections.abc import Iterator

import numpy as np

from cgapp.cache import Memo
from cgapp.graph.space import Parents, toggled
from cgapp.prior.imaginary import ImaginaryDatabase
from cgapp.scoring.formulas import log_rising, neighbour_shares
from cgapp.statistics.neighbours import NeighbourSums
from cgapp.statistics.sums import Statistics


class Tables:
    """A family's score is G(family) − G(parents), where G(S) = Σ lnΓ(α + n) − lnΓ(α) over the configurations of S."""

    def __init__(self, statistics: Statistics, imaginary: ImaginaryDatabase, alpha: float, memo: Memo) -> None:
        self._statistics, self._imaginary, self._alpha, self._memo = statistics, imaginary, alpha, memo

    def family(self, child: int, parents: Parents) -> float:
        return self.of_set(toggled(parents, child)) - self.of_set(parents)

    def family_at_sizes(self, child: int, parents: Parents, sizes: np.ndarray) -> np.ndarray:
        return self._set_at_sizes(toggled(parents, child), sizes) - self._set_at_sizes(parents, sizes)

    def neighbours(self, child: int, parents: Parents) -> np.ndarray:
        """As in `LocalScore`, for the discrete variables."""
        scores = self.neighbour_sets(toggled(parents, child)) - self.neighbour_sets(parents)
        scores[child] *= -1  # toggling the child itself swaps the two sets
        return scores

    def of_set(self, factors: Parents) -> float:
        """G(`factors`)."""
        return float(self._set_at_sizes(factors, np.array([self._alpha]))[0])

    def neighbour_sets(self, factors: Parents) -> np.ndarray:
        """G of `factors` with each discrete variable added or dropped."""
        return self._memo(self._neighbour_sets, factors)

    def _set_at_sizes(self, factors: Parents, sizes: np.ndarray) -> np.ndarray:
        counts, codes = self._statistics.counts(factors)
        alpha = np.outer(sizes, self._imaginary.shares(factors, codes)).ravel()
        return log_rising(alpha, np.tile(counts, len(sizes)), 1.0, len(counts) * np.arange(len(sizes) + 1))

    def _neighbour_sets(self, factors: Parents) -> np.ndarray:
        found = self._statistics.neighbour_counts(factors)
        shares = shares_of_neighbours(self._imaginary, factors, found)
        return log_rising(self._alpha * shares, found.values[0, 0], 1.0, found.starts)


def shares_of_neighbours(imaginary: ImaginaryDatabase, factors: Parents, found: NeighbourSums) -> np.ndarray:
    """The prior probability of each neighbouring configuration."""
    own = imaginary.shares(factors, found.codes)
    shares = neighbour_shares(own, imaginary.marginals, np.array(factors, np.int64), found)
    for stretch, changed, codes in linked_neighbours(imaginary, factors, found):
        shares[stretch] = imaginary.shares(changed, codes)
    return shares


def linked_neighbours(
    imaginary: ImaginaryDatabase, factors: Parents, found: NeighbourSums
) -> Iterator[tuple[slice, Parents, np.ndarray]]:
    """For each factor that the prior network links: its stretch of configurations, their factors and levels."""
    for variable in imaginary.linked:
        stretch = slice(found.starts[variable], found.starts[variable + 1])
        held = zip(factors, found.codes[:, found.origin[stretch]], strict=True)
        levels, changed = {variable: found.level[stretch]} | dict(held), toggled(factors, variable)
        codes = np.array([levels[factor] for factor in changed], np.uint8)
        yield stretch, changed, codes.reshape(len(changed), stretch.stop - stretch.start)
