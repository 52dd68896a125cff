"""Everything that can be asked alike of one fitted network and of an average over several."""

import warnings
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cgapp.cache import cached_property
from cgapp.checks import check_whole, checked
from cgapp.data import Dataset, Encoding, Frame, as_frame
from cgapp.data.cells import listed
from cgapp.errors import InputError
from cgapp.graph import Arrows, Constraints, check_names
from cgapp.local.conjugate import tails
from cgapp.local.ways_back import WayBack
from cgapp.model.answers import ContinuousAnswer, DiscreteAnswer, Forecast, WhatIf
from cgapp.model.complete import draw_from_mixture, log_densities
from cgapp.model.directions import open_directions
from cgapp.model.filling import details_of, drawn_gaps, redrawn, with_guesses
from cgapp.model.inference import Inference
from cgapp.model.mixtures import NOTES, Mixtures, blend, blend_logs
from cgapp.model.network import LocalNetwork
from cgapp.model.new_rows import (
    FLAGS,
    EncodedRows,
    columns_of,
    encode_rows,
    flags_by_row,
    flags_in_words,
)
from cgapp.model.own_units import OwnUnits
from cgapp.progress import Progress, portion, silent
from cgapp.statistics.standard import standard_table
from cgapp.workers import parallel_map

MOST_CELLS = 500_000_000
"""In one simulated table: 4 GB of numbers."""
_FARTHEST = 1e100
_CHUNK = 100_000  # rows encoded at a time, so that threads share that work too


class Member(NamedTuple):
    """One network of a predictor."""

    arrows: Arrows
    network: LocalNetwork
    weight: float


class Predictor:
    """A weighted set of fitted networks. Values go in and come out in the columns' own units."""

    data: Dataset

    @property
    def members(self) -> Sequence[Member]:
        """The networks. Their weights are positive and sum to 1."""
        raise NotImplementedError

    @property
    def own_units(self) -> OwnUnits:
        """The maps that take its answers from the model's scale to the columns' own."""
        raise NotImplementedError

    @checked
    def predict(self, frame: Frame, target: str, level: float = 0.9) -> pd.DataFrame:
        """The distribution of `target` in each row, given every other value that the row has.

        Returns the columns mean, sd, lower and upper for a continuous target, and one column of probabilities per
        level for a discrete one. An unknown level or a word among numbers counts as a gap. Such cells, and values
        far outside the data, give a warning; `forecast` lists them.
        """
        forecast = self.forecast(frame, target, level)
        self._warn(forecast.flags)
        return forecast.table

    @checked
    def forecast(
        self,
        frame: Frame,
        target: str,
        level: float = 0.9,
        *,
        draws: int = 1000,
        seed: int = 0,
        progress: Progress = silent,
    ) -> Forecast:
        """`predict`, with the flagged cells, the rows that rest on the prior, and the errors of any sampling."""
        check_names(self.data, [target])
        tails(level)
        frame = as_frame(frame)
        codes, values, flags = self._read(frame, without=target)
        lines = self.answer_rows(codes, values, target, level, draws, seed, progress)
        columns = list(self.data.levels.get(target, ("mean", "sd", "lower", "upper")))
        prior_share, unseen_share, error = lines[:, -NOTES:].T
        return Forecast(pd.DataFrame(lines[:, :-NOTES], frame.index, columns), prior_share, unseen_share, error, flags)

    @checked
    def fill_in(
        self,
        frame: Frame,
        level: float = 0.9,
        *,
        details: bool = False,
        completions: int | None = None,
        seed: int = 0,
        progress: Progress = silent,
    ) -> pd.DataFrame:
        """A copy of `frame` with each gap filled by its mean or its most probable level, given the rest of its row.

        A gap that is a level of its own stays, and so does a cell that cannot be read. Variables that the table lacks
        are added. With `details`, so are columns such as "x (lower)", "x (upper)", "x (probability)" and
        "x (prior only)", which are empty where x was given; and "(flags)", in place of the warning of `predict`.

        With `completions`, there are so many copies, one below the other, under an outer index "completion" from 1.
        Each has random values in its gaps, drawn with parameters of its own, as multiple imputation needs.
        """
        frame = as_frame(frame)
        codes, values, flags = self._read(frame)
        gaps = dict(zip(self._nodes, [*(codes < 0), *np.isnan(values)], strict=True))
        for name, flagged in flags.groupby("column").row:
            gaps[str(name)][flagged] = False
        rows = {name: np.flatnonzero(gaps[name]) for name in self.data.variables if gaps[name].any()}
        extra: dict[Hashable, Any] = {}
        if completions is None:
            guesses, extra = self._likeliest(
                EncodedRows(codes, values, flags), rows, level if details else None, progress
            )
            copies = [guesses]
        else:
            check_whole(completions, "The number of completions", 1, max(MOST_CELLS // max(frame.size, 1), 1))
            check_whole(seed, "The seed", 0)
            copies = []
            for number in range(completions):
                progress(number / completions, f"Completion {number + 1:,} of {completions:,}")
                random = np.random.default_rng([seed, number])
                arrows, network, _ = self.members[random.choice(len(self.members), p=self._weights)]
                ways_back = partial(self.own_units.ways_back, cut=self._cut())
                copies.append(
                    drawn_gaps(redrawn(network, arrows, number, random), codes, values, rows, ways_back, random)
                )
        if not details:
            self._warn(flags)
        elif len(flags):
            extra[FLAGS] = flags_by_row(flags, len(frame))
        beside = [pd.DataFrame(extra, range(len(frame)))] * details
        tables = [
            pd.concat([with_guesses(frame, self.data, rows, guesses), *beside], axis=1).set_axis(frame.index)
            for guesses in copies
        ]
        return tables[0] if completions is None else pd.concat(dict(enumerate(tables, 1)), names=["completion"])

    def _likeliest(
        self, encoded: EncodedRows, rows: Mapping[str, np.ndarray], level: float | None, progress: Progress
    ) -> tuple[dict[str, np.ndarray], dict[Hashable, Any]]:
        """For each variable's `rows`, its mean or its most probable level; and the columns of `details`."""
        guesses, extra = {}, dict[Hashable, Any]()
        for done, (name, own) in enumerate(rows.items()):
            report = portion(progress, done / len(rows), (done + 1) / len(rows))
            lines = self.answer_rows(encoded.codes[:, own], encoded.values[:, own], name, level, progress=report)
            forecast = Forecast(
                pd.DataFrame(lines[:, :-NOTES], own), lines[:, -3], lines[:, -2], lines[:, -1], encoded.flags
            )
            levels = self.data.levels.get(name)
            guesses[name] = np.array(levels, object)[lines[:, :-NOTES].argmax(axis=1)] if levels else lines[:, 0]
            extra |= details_of(name, forecast, is_discrete=bool(levels))
        return guesses, extra

    @checked
    def what_if(
        self,
        observe: Mapping[str, Any] | None = None,
        intervene: Mapping[str, Any] | None = None,
        targets: Iterable[str] | None = None,
        level: float = 0.9,
        *,
        rules: Constraints | None = None,
        draws: int = 2000,
        seed: int = 0,
    ) -> WhatIf:
        """The distribution of the other variables, once some are seen to have a value and some are made to.

        Args:
            observe: Values that were seen. They carry news both along the arrows and against them.
            intervene: Values that were set from outside, which cuts the arrows into them and reads arrows as causes.
            targets: The variables to answer for; None is all that were not set.
            rules: Constraints that settle some directions, for `WhatIf.reversible` and `WhatIf.assumed`.
            draws: For each answer that cannot be exact.
        """
        observe, intervene = dict(observe or {}), dict(intervene or {})
        given = observe | intervene
        names = [name for name in self.data.variables if name not in given] if targets is None else list(targets)
        if others := [name for name in (*given, *names) if not isinstance(name, str)]:
            raise InputError(f"A variable's name is text, so write {listed(others)} between quotation marks.")
        check_names(self.data, [*given, *names])
        if twice := sorted(observe.keys() & intervene.keys()) or sorted(given.keys() & names):
            raise InputError(f"{listed(twice)} can be observed, intervened on or asked about. Choose one of the three.")
        row = pd.DataFrame({name: [value] for name, value in given.items()}, index=[0])
        codes, values, unreadable = self._encoding.read(row)
        if unreadable:
            raise InputError(" ".join(self.data.encoding[name].complaint(row[name]) for name in unreadable))
        check_values(self._encoding, values)
        gaps = dict(zip(self._nodes, [*(codes < 0), *np.isnan(values)], strict=True))
        if empty := [name for name in given if gaps[name]]:
            raise InputError(f"No usable value was given for {listed(empty)}. Give one, or leave the variable unset.")

        shared: dict[int, dict] = {}
        cut = self._cut(intervene)
        ways_back = {name: self._scales(name, codes, values, cut)[0][0] for name in names}

        def answer(name: str) -> DiscreteAnswer | ContinuousAnswer:
            inference, scale = replace(self._inference(name, level, draws, seed, cut), shared=shared), ways_back[name]
            mixture = blend(inference.mixtures(codes, values), self._weights)
            *numbers, own, unseen, error = mixture.report(scale, level)[0].tolist()
            if isinstance(scale, int):
                return DiscreteAnswer(own, unseen, error, pd.Series(numbers, list(self.data.levels[name]), name=name))
            mean, sd, lower, upper = numbers
            return ContinuousAnswer(own, unseen, error, mean, sd, lower, upper, mixture, scale)

        networks = [member.arrows for member in self.members]
        answers = dict(zip(names, parallel_map(answer, names), strict=True))
        return WhatIf(answers, *open_directions(self.data, networks, rules, intervene, names))

    def sample(self, rows: int, seed: int = 0) -> pd.DataFrame:
        """A simulated table, drawn with plug-in parameters. With the same seed, a longer one starts with a shorter."""
        most = MOST_CELLS // len(self.data.variables)
        if not isinstance(rows, Integral) or not 0 <= rows <= most:
            raise InputError(f"Ask for a whole number of rows from 0 to {most:,}. For more, repeat with other seeds.")
        check_whole(seed, "The seed", 0)
        networks, seeds = [member.network.in_order for member in self.members], np.random.SeedSequence(seed)
        codes, values = draw_from_mixture(networks, self._weights, len(self.data.discrete), int(rows), seeds)
        ways_back = [self.own_units.way_back(name) for name in self._encoding.continuous]
        columns = parallel_map(lambda at: ways_back[at](values[at]), range(len(values)), small=rows < _CHUNK)
        return self._encoding.framed(codes, columns, copy=False)[list(self.data.variables)]

    def log_density(self, frame: Frame) -> np.ndarray:
        """The log posterior predictive density of each row, in original units. A row's gaps are summed over."""
        frame = as_frame(frame)
        columns_of(self.data, frame[:0])
        parts = [frame.iloc[start : start + _CHUNK] for start in range(0, max(len(frame), 1), _CHUNK)]
        return np.concatenate(parallel_map(lambda part: self.encoded_log_density(*self._encode(part)), parts))

    def encoded_log_density(self, codes: np.ndarray, values: np.ndarray) -> np.ndarray:
        """`log_density` of rows that are encoded in the engine's order."""
        known = np.maximum(codes, 0)
        each = [log_densities(member.network.by_number, known, values) for member in self.members]
        total = blend_logs(each, self._weights)
        if len(rows := np.flatnonzero(np.isnan(total) | (codes < 0).any(axis=0))):
            total[rows] = self._inference(None, None, 1000, 0).summarise(
                codes[:, rows], values[:, rows], lambda answers: blend(answers, self._weights).log_totals
            )
        for column, transform in zip(values, self._encoding.transforms.values(), strict=True):
            if not transform.is_identity:
                total += np.nan_to_num(transform.log_derivative(transform.inverse(column)), copy=False)
        return total

    def answer_rows(
        self,
        codes: np.ndarray,
        values: np.ndarray,
        target: str,
        level: float | None,
        draws: int = 1000,
        seed: int = 0,
        progress: Progress = silent,
    ) -> np.ndarray:
        """`Mixtures.report` for encoded rows in which the target is a gap. No `level` means no interval."""
        inference, groups = (
            self._inference(target, level, draws, seed),
            self._scales(target, codes, values, self._cut()),
        )
        lines: list[np.ndarray] = []
        done, total = 0, max(codes.shape[1], 1)
        for scale, rows in groups:
            own = (codes, values) if len(groups) == 1 else (codes.take(rows, axis=1), values.take(rows, axis=1))
            report = portion(progress, done / total, (done := done + len(rows)) / total)
            lines.append(inference.summarise(*own, partial(self._report, scale, level), report))
        return np.concatenate(lines)[np.argsort(np.concatenate([rows for _, rows in groups]), kind="stable")]

    def _report(self, scale: int | WayBack, level: float | None, answers: list[Mixtures]) -> np.ndarray:
        return blend(answers, self._weights).report(scale, level)

    def _scales(
        self, target: str, codes: np.ndarray, values: np.ndarray, cut: np.ndarray
    ) -> Sequence[tuple[int | WayBack, np.ndarray]]:
        """Each `scale` of `Mixtures.report` that these rows need, with the rows that it serves."""
        if target in self.data.levels:
            return [(len(self.data.levels[target]), np.arange(codes.shape[1]))]
        return self.own_units.ways_back(target, codes, values, cut)

    def _cut(self, intervened: Iterable[str] = ()) -> np.ndarray:
        return np.isin(np.arange(len(self._nodes)), [self._nodes.index(name) for name in intervened])

    @property
    def _nodes(self) -> tuple[str, ...]:
        return self._encoding.variables

    @cached_property
    def _encoding(self) -> Encoding:
        """The table's, in the engine's order."""
        return standard_table(self.data).encoding

    @property
    def _weights(self) -> list[float]:
        return [member.weight for member in self.members]

    def _encode(self, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        codes, values = self._encoding.encode(frame)
        check_values(self._encoding, values)
        return codes, values

    def _read(self, frame: pd.DataFrame, without: str | None = None) -> EncodedRows:
        rows = encode_rows(self.data, frame, without)
        check_values(self._encoding, rows.values)
        return rows

    def _warn(self, flags: pd.DataFrame) -> None:
        if len(flags):
            warnings.warn(" ".join(flags_in_words(self.data, flags)), stacklevel=4)  # past the method and its check

    def _inference(
        self, target: str | None, level: float | None, draws: int, seed: int, cut: np.ndarray | None = None
    ) -> Inference:
        check_whole(draws, "The number of draws", 1, 1_000_000)
        check_whole(seed, "The seed", 0)
        node, is_cut = -1 if target is None else self._nodes.index(target), self._cut() if cut is None else cut
        asked = [(network, network.question(node, is_cut, level, draws, seed)) for _, network, _ in self.members]
        return Inference(asked, draws, seed)


def check_values(encoding: Encoding, values: np.ndarray) -> None:
    """Refuse encoded measurements whose squares would overflow."""
    if values.size and max(np.fmax.reduce(values, axis=None), -np.fmin.reduce(values, axis=None)) > _FARTHEST:
        huge = np.array(encoding.continuous)[(np.abs(values) > _FARTHEST).any(axis=1)].tolist()
        raise InputError(f"{listed(huge)} holds a number too large to compute with. Correct it, or leave it empty.")
