"""A category with a measurement among its parents: a multinomial logit with main effects."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from cgapp.cache import cached_property
from cgapp.local.conjugate import tails
from cgapp.local.family import INTERCEPT, MainEffects, densities
from cgapp.local.ways_back import WaysBack
from cgapp.scoring.logits import Logits
from cgapp.statistics.design import column_starts, columns_of

RISK = "typical risk"
COEFFICIENTS = 1
"""Where they begin in a record, which starts with its rows."""


class Normal(NamedTuple):
    """Beliefs about the coefficients: their `means` as [level but the first, 1 + column], and the covariance of all."""

    means: np.ndarray
    covariance: np.ndarray


class Risks(NamedTuple):
    """Each level's probability, and its gradient in the coefficients, [level, coefficient]."""

    values: np.ndarray
    gradient: np.ndarray


class LogOdds(NamedTuple):
    """A logit's estimates on the model's scale: for each level but the first, the log odds against the first.

    `coefficients` is [level][term]. A prior network cannot hold these.
    """

    levels: tuple[str, ...]
    terms: tuple[str, ...]
    coefficients: tuple[tuple[float, ...], ...]


class Logit(MainEffects):
    """A `LocalDistribution`. It predicts with the posterior mode. Each level but the first has a set of parameters."""

    form = "logit"

    @property
    def levels(self) -> tuple[str, ...]:
        return self.data.levels[self.child]

    @property
    def rows(self) -> np.ndarray:
        return np.full(len(self.levels) - 1, self.table.total_weight)

    @property
    def terms(self) -> list[str]:
        return [RISK, INTERCEPT, *self.coefficient_names]

    @property
    def local_prior(self) -> Normal:
        precision = self._logits.precision(self.node, self.numbers)[0]
        return self._on_model_scale(np.zeros_like(self.posterior.means), np.linalg.inv(precision))

    @cached_property
    def posterior(self) -> Normal:
        mode, factor, _ = self._logits.fit(self.node, self.numbers)
        whitener = np.linalg.inv(np.tril(factor))
        return self._on_model_scale(mode, whitener.T @ whitener)

    @cached_property
    def records(self) -> np.ndarray:
        """What the kernels read, [1, entry]."""
        return np.append(self.table.total_weight, self.posterior.means)[None]

    def chances(self, codes: np.ndarray, values: np.ndarray) -> np.ndarray:
        """The probability of each level in some encoded rows, [level, row]."""
        return special.softmax(self._log_odds(codes, values), axis=0)

    def average_risks(self, design: np.ndarray, weights: np.ndarray | None, belief: Normal | None = None) -> Risks:
        """Each level's probability, averaged over the rows of a `design`."""
        x = np.vstack([np.ones(design.shape[1]), design])
        chances = special.softmax(np.vstack([np.zeros(x.shape[1]), (belief or self.posterior).means @ x]), axis=0)
        weighted = chances * (1 / x.shape[1] if weights is None else weights / weights.sum())
        gradient = -np.array([(own * chances[1:]) @ x.T for own in weighted])
        gradient[np.arange(1, len(chances)), np.arange(len(chances) - 1)] += weighted[1:] @ x.T
        return Risks(weighted.sum(axis=1), gradient.reshape(len(chances), -1))

    def add_log_density(self, codes: np.ndarray, values: np.ndarray, start: int, total: np.ndarray) -> None:
        rows = slice(start, start + len(total))
        log_odds = self._log_odds(codes[:, rows], values[:, rows])
        log_odds -= log_odds.max(axis=0)
        total += log_odds[codes[self.node, rows], np.arange(len(total))] - np.log(np.exp(log_odds).sum(axis=0))

    def draw(self, codes: np.ndarray, values: np.ndarray, start: int, rows: int, random: np.random.Generator) -> None:
        own = slice(start, start + rows)
        running = self.chances(codes[:, own], values[:, own]).cumsum(axis=0)
        codes[self.node, own] = (random.random(rows) >= running[:-1]).sum(axis=0)

    @property
    def _limits(self) -> np.ndarray:
        return np.column_stack([[0, 1], super()._limits[:, 1:]])

    def _intervals(self, level: float, units: WaysBack, positions: np.ndarray) -> pd.DataFrame:
        both = []
        for belief in (self.posterior, self.local_prior):
            means, sds = (part[positions] for part in self._log_odds_terms(belief))
            both.append([means + z * sds for z in (0, *special.ndtri(tails(level)))])
            for part in both[-1]:
                part[:, 0] = special.expit(part[:, 0])
        return self._summary(positions, *both)

    def summary(self, level: float, units: WaysBack, positions: np.ndarray | None = None) -> pd.DataFrame:
        table = super().summary(level, units, positions)
        is_ratio = np.arange(len(table)) % len(self.terms) > 1
        ends = {"odds_ratio": "estimate", "odds_lower": "lower", "odds_upper": "upper"}
        return table.assign(**{name: np.exp(table[end].clip(upper=700)).where(is_ratio) for name, end in ends.items()})

    def _curves(self, units: WaysBack, position: int, term: int, points: int) -> pd.DataFrame:
        normals = [
            [part[position, term] for part in self._log_odds_terms(b)] for b in (self.local_prior, self.posterior)
        ]
        edges = normals[1][0] + normals[1][1] * np.linspace(-4.5, 4.5, points + 1)
        shares = [special.ndtr((edges - mean) / sd) for mean, sd in normals]
        return densities(special.expit(edges) if self.terms[term] == RISK else edges, *shares)

    def plug_in(self) -> LogOdds:
        return LogOdds(self.levels[1:], tuple(self.terms[1:]), tuple(map(tuple, self.posterior.means.tolist())))

    @cached_property
    def _logits(self) -> Logits:
        return Logits(self.data, self.prior.slope_rows)

    @cached_property
    def _units(self) -> tuple[np.ndarray, np.ndarray]:
        """Each column's mean, and what the fit multiplies it by."""
        columns = columns_of(column_starts(self.table), self.numbers)
        return self._logits.rows.centre[columns], self._logits.rows.scale[columns]

    def _on_model_scale(self, means: np.ndarray, covariance: np.ndarray) -> Normal:
        centre, scale = self._units
        change = np.diag(np.append(1, scale))
        change[0, 1:] = -centre * scale
        for_all = np.kron(np.eye(len(means)), change)
        return Normal(means @ change.T, for_all @ covariance @ for_all.T)

    def _index(self, positions: np.ndarray) -> pd.Index:
        return pd.MultiIndex.from_arrays([np.array(self.levels[1:], object)[positions]], names=[self.child])

    def _log_odds(self, codes: np.ndarray, values: np.ndarray) -> np.ndarray:
        others = (own[0] + self.linear(own[1:], codes, values) for own in self.posterior.means)
        return np.array([np.zeros(codes.shape[1]), *others])

    def _log_odds_terms(self, belief: Normal) -> tuple[np.ndarray, np.ndarray]:
        """The mean and standard deviation of each term, [position, term], with the risk as its log odds."""
        risks, gradient = (part[1:] for part in self.average_risks(self._units[0][:, None], None, belief))
        risks = risks.clip(1e-300, 1 - 1e-16)
        gradient = gradient / (risks * (1 - risks))[:, None]
        variances = ((gradient @ belief.covariance) * gradient).sum(axis=1), belief.covariance.diagonal()
        sds = np.sqrt(np.column_stack([variances[0], variances[1].reshape(belief.means.shape)]).clip(1e-300))
        return np.column_stack([special.logit(risks), belief.means]), sds
