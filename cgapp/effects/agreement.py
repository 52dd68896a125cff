"""What the fitted best network says to the same question, through `describe_arrow` and What if."""

from dataclasses import dataclass

import networkx as nx
import numpy as np

from cgapp.checks import checked
from cgapp.data import Dataset
from cgapp.effects.mixing import Estimate
from cgapp.effects.results import Effect
from cgapp.model import ArrowEffect, ContinuousAnswer, describe_arrow, fit
from cgapp.prior import Prior, aligned
from cgapp.words import answers
from cgapp.words.answers import Departures
from cgapp.words.effects import Difference, Slope


@dataclass(frozen=True)
class ModelAnswers:
    """The best network's answers beside an `effect`.

    Attributes:
        arrow: The direct arrow's size for the same change. None without that arrow, or if it compares other levels.
        what_if: The difference between two interventions. One unit more is taken around the exposure's mean.
        departures: The ways in which those two ask something else.
    """

    effect: Effect
    arrow: Estimate | None
    what_if: float
    departures: Departures

    @property
    def sentences(self) -> list[str]:
        """One about the arrow, and one about What if."""
        own = self.effect.estimate, self.effect.lower, self.effect.upper
        return answers.beside_model(self.effect.asked, own, self.arrow, self.what_if, self.departures)


@checked
def model_answers(data: Dataset, found: Effect, prior: Prior | None = None) -> ModelAnswers:
    """Fit the best network behind `found`, and put the question to it."""
    data, question = aligned(data, prior or Prior()), found.question
    exposure, outcome = question.exposure, question.outcome
    model, graph = fit(data, found.arrows, prior), nx.DiGraph(found.arrows)
    graph.add_nodes_from([exposure, outcome])
    values = question.compare or float(np.nanmean(data.measurements(exposure))) + np.array([-0.5, 0.5])
    means = []
    for value in values:
        reply = model.what_if(intervene={exposure: value}, targets=[outcome])[outcome]
        means.append(reply.mean if isinstance(reply, ContinuousAnswer) else reply.probabilities[question.outcome_level])
    has_arrow = graph.has_edge(exposure, outcome)
    departures = Departures(
        has_arrow=has_arrow,
        has_path=nx.has_path(graph, exposure, outcome),
        through=tuple(sorted(nx.descendants(graph, exposure) & set(graph.pred[outcome]))),
        transformed=tuple(name for name in (exposure, outcome) if name in data.encoding.transformed),
        unadjusted=tuple(name for name in found.adjusted_for if name not in graph.pred[outcome]),
    )
    arrow = _same_change(describe_arrow(model, exposure, outcome, question.level), found) if has_arrow else None
    return ModelAnswers(found, arrow, float(means[1] - means[0]), departures)


def _same_change(arrow: ArrowEffect, found: Effect) -> Estimate | None:
    compare, about = found.question.compare, arrow.particulars
    if about is None or about.outcome != found.question.outcome_level:
        return None
    if isinstance(about, Slope):
        factor = compare[1] - compare[0] if compare else 1.0
    elif isinstance(about, Difference) and set(about.levels) == set(compare or ()):
        factor = 1.0 if about.levels == compare else -1.0
    else:
        return None
    return Estimate(factor * arrow.size, *sorted([factor * arrow.lower, factor * arrow.upper]))
