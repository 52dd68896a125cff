"""How much of an effect is the prior."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cgapp.analysis import dag_priors, default_sizes, regressions, scales, transforms
from cgapp.checks import checked
from cgapp.data import Dataset
from cgapp.effects.estimation import answer
from cgapp.effects.question import Question
from cgapp.effects.results import Effect
from cgapp.errors import InputError
from cgapp.graph import as_prior_network
from cgapp.prior import Prior, aligned, smallest_iss
from cgapp.progress import Cancelled, Progress, portion, silent
from cgapp.search import Ranking, learn
from cgapp.words import answers, size_text

SIZE = "Imaginary sample size"
_WIDE, _EFFORT = 25, 0.3
_COLUMNS = ["choice", "prior", "iss", "estimate", "lower", "upper", "adjusted_for", "problem"]


@dataclass(frozen=True, eq=False)
class EffectSensitivity:
    """What `effect_sensitivity` found.

    Attributes:
        effect: The answer under the user's own prior, whose imaginary sample size is `iss`.
        table: A row for each other `prior`: the kind of `choice`, its `iss`, the answer, and what it is
            `adjusted_for`. Where there is no single answer, `problem` says why.
    """

    effect: Effect
    iss: float
    table: pd.DataFrame

    @property
    def verdict(self) -> str:
        """How far the answer moves, in plain words."""
        own, known = self.effect, self.table.dropna(subset="estimate")
        if known.empty or np.isnan(own.estimate):
            return answers.NOTHING_TO_VARY
        farthest = known.loc[(known.estimate - own.estimate).abs().idxmax()]
        signs = np.sign(known.lower) + np.sign(known.upper)
        return answers.sensitivity(
            own.asked,
            (own.estimate, own.lower, own.upper),
            known.estimate.tolist(),
            f"{farthest.choice}: {farthest.prior}",
            other_signs=int((signs != np.sign(own.lower) + np.sign(own.upper)).sum()),
            unanswered=len(self.table) - len(known),
        )


@checked
def effect_sensitivity(
    data: Dataset, question: Question, ranking: Ranking, *, progress: Progress = silent
) -> EffectSensitivity:
    """The answer at other imaginary sample sizes, and under other priors and transforms, one change at a time.

    Each needs a search of its own, which starts from the best network of `ranking` and keeps its rules. The
    searches are kept for the next question.
    """
    data, own = aligned(data, ranking.prior), answer(data, question, ranking, progress=portion(progress, 0, 0))
    priors, lines = _other_priors(data, ranking), []
    for number, (choice, label, prior) in enumerate(priors):
        report = portion(progress, number / len(priors), (number + 1) / len(priors))
        try:
            found = own
            if prior != ranking.prior:
                table = aligned(data, prior)
                key = "ranking under another prior", prior, ranking.rules, ranking.seed, ranking.networks[0].arrows
                other = data.cache.get(key, _searched_again, table, prior, ranking, report)
                found = answer(table, question, other, progress=portion(report, 1, 1))
            problem = str(found.status) * bool(np.isnan(found.estimate))
            lines.append(
                (choice, label, prior.iss, found.estimate, found.lower, found.upper, found.adjusted_for, problem)
            )
        except InputError as error:
            lines.append((choice, label, prior.iss, np.nan, np.nan, np.nan, (), str(error)))
    return EffectSensitivity(own, ranking.prior.sizes.iss, pd.DataFrame(lines, columns=_COLUMNS))


def _searched_again(data: Dataset, prior: Prior, ranking: Ranking, progress: Progress) -> Ranking:
    method, restarts = ("greedy", 0) if len(data.variables) > _WIDE else ("auto", None)
    start, seed = ranking.networks[0].arrows, ranking.seed
    found = learn(
        data, prior, ranking.rules, method, seed=seed, restarts=restarts, start=start, effort=_EFFORT, progress=progress
    )
    if found.cancelled:
        raise Cancelled
    return found


def _other_priors(data: Dataset, ranking: Ranking) -> list[tuple[str, str, Prior]]:
    own, is_wide = ranking.prior, len(data.variables) > _WIDE
    sizes = default_sizes(data, own, 5 if is_wide else 9)
    empty = replace(own, network=(), parameters={})
    kinds = {"Prior over networks": dag_priors(data, own), "Prior network": {"Empty": empty}}
    if is_wide:  # a uniform prior links everything, and a prior network of that size is slow
        del kinds["Prior over networks"]["Uniform"]
    else:
        kinds["Prior network"]["Best"] = empty.with_network(as_prior_network(data, ranking.networks[0].arrows))
    if data.continuous:
        kinds["Scale"] = {label: _large_enough(data, prior) for label, prior in scales(own).items()}
        kinds["Regressions"] = regressions(own) if data.discrete else {}
        kinds["Transforms"] = transforms(data, own)
    others = [(kind, label, prior) for kind, priors in kinds.items() for label, prior in priors.items() if prior != own]
    return [*((SIZE, size_text(size), own.at_size(size)) for size in sizes), *others]


def _large_enough(data: Dataset, prior: Prior) -> Prior:
    """The paper's scales need more imaginary rows behind the measurements than the default one."""
    smallest = smallest_iss(data, prior)
    return prior.at_size(2 * smallest) if prior.sizes.iss <= smallest < 1e6 else prior
