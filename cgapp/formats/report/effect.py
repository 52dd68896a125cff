"""What the report says about the analysis's question."""

from typing import Any, NamedTuple

from cgapp import effects
from cgapp.choices import Analysis
from cgapp.drawing.effects import by_prior_chart, by_size_chart, effect_picture, intervals_chart
from cgapp.drawing.network import network_svg
from cgapp.drawing.nodes import Positions
from cgapp.effects import Effect, EffectSensitivity, Status
from cgapp.progress import Progress, portion
from cgapp.search import Ranking
from cgapp.words import answers

_MOST_SETS, _MOST_NETWORKS = 10, 4


class GivenNetwork(NamedTuple):
    """A network of the user's own, taken as true: what to adjust for, the effect under each set, and its fit."""

    label: str
    advice: str
    sets: list[tuple[tuple[str, ...], str]]
    fit: str


class EffectSection(NamedTuple):
    """The answer, its drawing as SVG with a legend, and the checks on it. `charts` are still to be drawn."""

    found: Effect
    drawing: str
    legend: str
    varied: EffectSensitivity | None
    networks: list[GivenNetwork]
    charts: dict[str, Any]

    @property
    def unadjusted(self) -> str:
        return answers.sized(self.found.asked, self.found.without_adjustment)


def effect_section(analysis: Analysis, ranking: Ranking, places: Positions, progress: Progress) -> EffectSection | None:
    """None where the analysis has no question."""
    data, question = analysis.data, analysis.question
    if question is None:
        return None
    found, varied, charts = effects.answer(data, question, ranking, progress=portion(progress, 0, 0.1)), None, {}
    if not found.order.has_path:
        return EffectSection(found, "", "", None, [], {})
    if found.table().estimate.notna().any():
        charts["effect"] = intervals_chart(found.table(), found.asked).properties(width=420)
    if found.status == Status.ANSWERED:
        varied = effects.effect_sensitivity(data, question, ranking, progress=portion(progress, 0.1, 0.8))
        charts["effect_sizes"] = by_size_chart(varied).properties(width=320, height=220)
        charts["effect_priors"] = by_prior_chart(varied).properties(width=240)
    nodes, arrows, positions, marks, legend = effect_picture(data, found, analysis.rules, places)
    networks = given_networks(analysis, found, portion(progress, 0.8, 1))
    return EffectSection(found, network_svg(nodes, arrows, positions, **marks), legend, varied, networks, charts)


def given_networks(analysis: Analysis, found: Effect, progress: Progress) -> list[GivenNetwork]:
    """The prior network and the first few named ones, if they have both the exposure and the outcome."""
    data, prior, question, described = analysis.data, analysis.prior, found.question, []
    own = [("The prior network", prior.network), *analysis.named.items()]
    own = [entry for entry in own if {question.exposure, question.outcome} <= set().union(*entry[1])]
    for label, arrows in own[:_MOST_NETWORKS]:
        sets = effects.adjustment_sets(arrows, question.exposure, question.outcome, most=_MOST_SETS)
        estimates = (effects.adjusted_effect(data, question, names) for names in sets)
        described.append(
            GivenNetwork(
                label,
                answers.adjustment_sets(found.asked, sets, is_cut=len(sets) == _MOST_SETS),
                [(names, answers.sized(found.asked, ends)) for names, ends in zip(sets, estimates, strict=True)],
                effects.implied_independences(data, arrows, prior, progress=progress).verdict,
            )
        )
    return described
