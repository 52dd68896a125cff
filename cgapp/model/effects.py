"""What one arrow means: its sign, size and interval, in numbers and in words."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import special

from cgapp.checks import checked
from cgapp.graph import Arrows
from cgapp.local import AdditiveRegression, Local, Logit, ProbabilityTable, Regressions
from cgapp.local.conjugate import tails
from cgapp.local.family import Family, MainEffects, widened
from cgapp.local.linear import LinearFamily
from cgapp.model.adjusted import family_with, is_curved
from cgapp.model.contrasts import Contrast, Pair, Strata, differ, pooled
from cgapp.model.main_effects import RiskChange, clearest_risk, clearest_shift
from cgapp.model.posterior import Model
from cgapp.words import effects as wording
from cgapp.words.effects import Difference, Levels, Slope, Subject


@dataclass(frozen=True)
class ArrowEffect:
    """An arrow's size with the child's other parents held fixed, averaged over their configurations by rows.

    Attributes:
        subject: The arrow, the child's other parents, and the credible level.
        size, lower, upper: The estimate and its credible interval, in the child's own units. From a continuous parent
            it is the change per unit (near the middle of the data, if a column is transformed). From a discrete one it
            is the difference between the two levels that clearly differ most. For a discrete child it is in
            probability, averaged over the rows. NaN where no rows can be compared.
        sign: 1 or −1 where the interval excludes zero, else 0. With two levels, the second is compared with the first.
        particulars: Which levels or amounts are compared, and what qualifies that; None if the size is NaN.
        only_spread: The parent changes how much the child varies, but neither its average nor its slopes.
        curved: The data clearly bend away from the model's line, so that one slope describes them poorly.
        through: The child's other parents that descend from this one. With any, the size is not the total effect.
    """

    subject: Subject
    size: float
    lower: float
    upper: float
    particulars: Slope | Difference | None
    only_spread: bool = False
    curved: bool = False
    through: tuple[str, ...] = ()

    @property
    def sentences(self) -> list[str]:
        """The effect in plain words, and then what qualifies it. Names and levels are as they are, unescaped."""
        return self._sized + wording.only_direct(self.subject, self.through)

    @property
    def _sized(self) -> list[str]:
        ends = self.size, self.lower, self.upper
        if isinstance(self.particulars, Slope):
            return wording.slope(self.subject, ends, self.particulars, curved=self.curved)
        if isinstance(self.particulars, Difference):
            return wording.difference(self.subject, ends, self.particulars, only_spread=self.only_spread)
        return wording.without_size(self.subject)

    @property
    def sentence(self) -> str:
        return self.sentences[0]

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(self.sentences[1:])

    @property
    def text(self) -> str:
        return " ".join(self.sentences)

    def within(self, network: Arrows) -> "ArrowEffect":
        """With `through` as it is in this network, which has the same family."""
        below = {self.subject.parent}
        while more := {child for parent, child in network if parent in below} - below:
            below |= more
        return replace(self, through=tuple(name for name in self.subject.others if name in below))

    @property
    def sign(self) -> int:
        return 0 if self.only_spread else int(self.lower > 0) - int(self.upper < 0)


@checked
def describe_arrow(model: Model, parent: str, child: str, level: float = 0.9) -> ArrowEffect:
    """The sign, size and credible interval of one arrow of a fitted network."""
    return _described(model, parent, child, level).within(model.arrows)


def _described(model: Model, parent: str, child: str, level: float) -> ArrowEffect:
    family = family_with(model, parent, child)
    subject = Subject(
        parent, child, tuple(name for name in family.parents + family.regressors if name != parent), level
    )
    effect = _sized(family, subject, None)
    if family.completed and effect.particulars:
        others = [_sized(each, subject, effect.particulars) for each in family.completed]
        effect = _with_gaps(effect, [each for each in others if each.particulars], is_risk=child in model.data.levels)
    is_line = isinstance(effect.particulars, Slope) and not isinstance(family, Logit)
    return replace(effect, curved=is_line and is_curved(family, parent))


def _sized(family: Local, subject: Subject, like: Slope | Difference | None) -> ArrowEffect:
    """The effect as if the family's rows had been observed. Given `like`, it makes the same comparison."""
    parent, levels = subject.parent, family.data.levels
    first, second = map(levels[parent].index, like.levels) if isinstance(like, Difference) else (0, 1)
    pair = (first, second) if like else None
    outcome = levels[family.child].index(like.outcome) if like and like.outcome is not None else None
    if isinstance(family, MainEffects) and family.is_aliased(parent):
        return ArrowEffect(subject, np.nan, np.nan, np.nan, None)
    if isinstance(family, Logit):
        step = 1.0 if parent in levels else like.step if isinstance(like, Slope) else _round_step(family, parent)
        return _risk(family, subject, step, None if outcome is None else (first, second, outcome))
    if not isinstance(family, ProbabilityTable) and parent in family.regressors:
        return _slope(family, subject)
    if isinstance(family, AdditiveRegression):
        return _in_own_units(family, subject, clearest_shift(family, parent, subject.level, pair))
    strata = Strata(family, parent)
    if not strata.comparable:
        return ArrowEffect(subject, np.nan, np.nan, np.nan, None)
    if isinstance(family, ProbabilityTable):
        return _chance(family, subject, strata, pair, outcome)
    return _shift(family, subject, strata, pair)


def _with_gaps(effect: ArrowEffect, others: list[ArrowEffect], *, is_risk: bool) -> ArrowEffect:
    """The effect with its intervals widened by how it varies between completions."""
    found, level = effect.particulars, effect.subject.level
    if found is None or len(others) < 2:
        return effect
    ends = widened(np.array([effect.size, effect.lower, effect.upper]), np.array([each.size for each in others]), level)
    lower, upper = (ends.clip(-1, 1) if is_risk and isinstance(found, Difference) else ends).tolist()
    if found.odds_ratio:
        logs = np.log(
            [
                each.particulars.odds_ratio
                for each in (effect, *others)
                if each.particulars and each.particulars.odds_ratio
            ]
        )
        least, most = np.exp(widened(logs[0], logs[1:, 0], level)).tolist()
        found = found._replace(odds_ratio=(found.odds_ratio[0], least, most))
    return replace(effect, lower=lower, upper=upper, particulars=found)


def _slope(family: Regressions | AdditiveRegression, subject: Subject) -> ArrowEffect:
    parent, transforms = subject.parent, family.data.encoding.transforms
    slopes, scales = family.slopes_of(parent)
    reach = family.posterior.half_width(scales, subject.level)
    size, half = pooled(slopes, reach, family.rows)
    factor = _gain(family, parent) / _gain(family, family.child)  # the chain rule takes a slope to own units
    straight = transforms[parent].is_identity and transforms[family.child].is_identity
    sure = (family.rows > 0) & (np.abs(slopes) > reach)
    found = Slope(
        step=_round_step(family, parent),
        near=None if straight else _middle(family, parent),
        groups=family.parents if (family.rows > 0).sum() > 1 else (),
        both_signs=len(set(np.sign(slopes[sure]))) > 1,
    )
    lower, upper = factor * (size - half), factor * (size + half)
    return ArrowEffect(subject, factor * size, lower, upper, found)


def _chance(
    family: ProbabilityTable, subject: Subject, strata: Strata, pair: Pair | None, outcome: int | None
) -> ArrowEffect:
    chances, totals = family.posterior.probabilities, family.posterior.alpha.sum(axis=1, keepdims=True)
    sds = np.sqrt(chances * (1 - chances) / (totals + 1))
    outcomes = range(chances.shape[1]) if chances.shape[1] != 2 else [1]  # of two levels, each mirrors the other
    found = {own: strata.clearest(chances[:, own], sds[:, own], pair) for own in outcomes if outcome in (None, own)}
    outcome = max(found, key=lambda own: found[own].clarity)
    contrast = found[outcome]
    # A beta on (−1, 1) with the difference's mean and variance, so that the interval stays possible.
    mean = np.clip((contrast.size + 1) / 2, 1e-12, 1 - 1e-12)
    weight = mean * (1 - mean) / max(contrast.reach / 2, 1e-9) ** 2 - 1
    lower, upper = 2 * special.betaincinv(mean * weight, (1 - mean) * weight, np.array(tails(subject.level))) - 1
    difference = Difference(
        _levels(family, subject, contrast),
        one_of_many=strata.levels > 2 or chances.shape[1] > 2,
        both_signs=contrast.both_signs,
        outcome=family.data.levels[family.child][outcome],
    )
    return ArrowEffect(subject, contrast.size, float(lower), float(upper), difference)


def _shift(family: Regressions, subject: Subject, strata: Strata, pair: Pair | None) -> ArrowEffect:
    heights, scales = family.posterior.line(strata.centres(family.means[:, :-1]))
    contrast = strata.clearest(heights, family.posterior.half_width(scales, subject.level), pair)
    slopes, spread = differing_slopes(family, strata), differing_spread(family, strata)
    only_spread = bool(spread) and not slopes and not differ(strata, heights, _as_sd(family, scales))
    spreads = (float(np.exp(spread.size)), _levels(family, subject, spread)) if spread else None
    return replace(_in_own_units(family, subject, contrast, slopes=slopes, spread=spreads), only_spread=only_spread)


def _in_own_units(family: LinearFamily, subject: Subject, contrast: Contrast, **particulars: Any) -> ArrowEffect:
    transform = family.data.encoding.transforms[family.child]
    shifts = contrast.size + np.array([0, -1, 1]) * contrast.reach
    ends = transform.inverse(contrast.middle + shifts / 2) - transform.inverse(contrast.middle - shifts / 2)
    difference = Difference(
        _levels(family, subject, contrast),
        one_of_many=len(family.data.levels[subject.parent]) > 2,
        both_signs=contrast.both_signs,
        transformed=not transform.is_identity,
        **particulars,
    )
    size, lower, upper = ends.tolist()
    return ArrowEffect(subject, size, lower, upper, difference)


def _risk(family: Logit, subject: Subject, step: float, at: tuple[int, ...] | None) -> ArrowEffect:
    data, parent = family.data, subject.parent
    change = clearest_risk(family, parent, subject.level, step, at)
    outcome, size, lower, upper = family.levels[change.outcome], *(end / step for end in change.ends)
    if parent not in data.levels:
        near = None if data.encoding.transforms[parent].is_identity else _middle(family, parent)
        return ArrowEffect(
            subject, size, lower, upper, Slope(step, near, outcome=outcome, odds_ratio=change.odds_ratio)
        )
    many = len(data.levels[parent]) > 2 or len(family.levels) > 2
    difference = Difference(_levels(family, subject, change), many, False, outcome, odds_ratio=change.odds_ratio)
    return ArrowEffect(subject, size, lower, upper, difference)


def differing_slopes(family: Regressions, strata: Strata) -> tuple[str, ...]:
    """The regressors whose slopes clearly differ between the levels of one discrete parent."""
    slopes = {name: family.slopes_of(name) for name in family.regressors}
    return tuple(
        name for name, (slope, scale) in slopes.items() if differ(strata, slope, _as_sd(family, scale), len(slopes))
    )


def differing_spread(family: Regressions, strata: Strata) -> Contrast | None:
    """The clearest contrast of log standard deviations between the levels of one discrete parent, if they differ."""
    log_sds, reach = np.log(family.posterior.variances) / 2, np.sqrt(special.polygamma(1, _free(family) / 2)) / 2
    return strata.clearest(log_sds, reach) if differ(strata, log_sds, reach) else None


def _as_sd(family: Regressions, scale: np.ndarray) -> np.ndarray:
    """That of the normal with the same 99% interval as each t, so that thin configurations count for little."""
    return family.posterior.half_width(scale, 0.99) / special.ndtri(0.995)


def _middle(family: Family, name: str) -> float:
    """A measurement's mean on the model's scale, in its own units."""
    centre = family.table.centre[family.table.index[name] - family.table.discrete]
    return float(family.data.encoding.transforms[name].inverse(centre))


def _gain(family: Family, name: str) -> float:
    """The model's units for one of a measurement's own, at its middle."""
    return float(np.exp(family.data.encoding.transforms[name].log_derivative(np.array(_middle(family, name)))))


def _round_step(family: Family, name: str) -> float:
    spread = family.table.spread[family.table.index[name] - family.table.discrete]
    return float(10.0 ** np.floor(np.log10(max(spread / _gain(family, name), 1e-300))))


def _free(family: Regressions) -> np.ndarray:
    """The rows left for estimating a variance once the regression is fitted."""
    return np.maximum(family.rows - len(family.regressors) - 1, 1e-3)


def _levels(family: Family, subject: Subject, contrast: Contrast | RiskChange) -> Levels:
    levels = family.data.levels[subject.parent]
    return levels[contrast.first], levels[contrast.second]
