"""Gathers what the report shows, and fills in its template."""

from base64 import b64encode
from collections.abc import Callable
from datetime import date
from functools import partial
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from cgapp import words
from cgapp.analysis import (
    Sweep,
    default_sizes,
    overruled_beliefs,
    required_evidence,
    sensitivity,
    transform_flips,
    uses_data_twice,
)
from cgapp.analysis.parts import unit_name
from cgapp.checks import checked
from cgapp.choices import Analysis
from cgapp.data import gap_labels
from cgapp.data.notes import ROW_REPORTS
from cgapp.drawing import sweep_charts
from cgapp.drawing.layout import all_positions
from cgapp.drawing.network import CHANGES_LEGEND, LEGEND, network_svg, rules_legend
from cgapp.drawing.pictures import chart_svg
from cgapp.errors import InputError
from cgapp.formats.report.effect import effect_section
from cgapp.formats.script import python_script
from cgapp.formats.tables import columns_table
from cgapp.graph import Arrow, Arrows, logit_arrows, parents_of
from cgapp.graph.differences import Differences
from cgapp.model import describe_arrow, describe_form, fit
from cgapp.model.forms import thin_by_form
from cgapp.prior import Prior
from cgapp.progress import Cancelled, Progress, portion, silent
from cgapp.search import Ranking
from cgapp.words import printable, size_text
from cgapp.words.forms import MODELS, of_types

_MOST_DESCRIBED = 60
_WIDE = 25  # beyond so many variables a thumbnail cannot be read, and a full sweep takes minutes


@checked
def html_report(
    analysis: Analysis,
    ranking: Ranking | None = None,
    sweep: Sweep | None = None,
    *,
    progress: Progress = silent,
    on_problem: Callable[[str], None] = lambda message: None,
) -> str:
    """The data, prior, constraints, networks and sensitivity as a page with no scripts and no links to anywhere.

    It holds summaries of the columns, not the rows. A `ranking` or `sweep` that is not given is computed. Where the
    charts cannot be drawn, the report comes without them and says why, and `on_problem` gets the same message.
    """
    if ranking is None:
        ranking = analysis.learn(progress=portion(progress, 0.0, 0.3))
    data, prior, rules, best = analysis.data, ranking.prior, analysis.rules, ranking.networks[0]
    sweep_problem, chart_problem, charts = "", "", {}
    if sweep is None:
        try:
            sweep = _sweep(analysis, prior, portion(progress, 0.3, 0.8))
        except InputError as error:
            sweep_problem = str(error)
    seed = analysis.settings.seed
    required = required_evidence(data, best.arrows, prior, rules, seed=seed, progress=portion(progress, 0.8, 0.85))
    flips = transform_flips(data, best.arrows, prior, rules, progress=portion(progress, 0.85, 0.86))
    places = all_positions(data, best.arrows, analysis.positions, rules.tiers)
    asked = effect_section(analysis, ranking, places, portion(progress, 0.86, 0.9))
    try:
        charts = _sources((_sweep_charts(sweep) if sweep else {}) | (asked.charts if asked else {}), progress)
    except InputError as error:
        on_problem(chart_problem := f"The report has no charts. {error}")
    effects, forms = _in_words(analysis, best.arrows)

    def drawing(arrows: Arrows, **marks: Any) -> Markup:
        return Markup(network_svg(data, arrows, places, rules=rules, **marks))

    templates = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    templates.filters |= {
        "arrow": words.arrow,
        "counted": words.counted,
        "listed": words.listing,
        "size": size_text,
        "odds": words.odds,
    }
    page = templates.get_template("template.html").render(
        data=data,
        unit=unit_name(data),
        on_rows=[note.text for note in data.review if note.topic in (*ROW_REPORTS, "rows", "marked")],
        prior=prior,
        sizes_chosen=analysis.prior.iss is None,
        rules=rules,
        required=required,
        ranking=ranking,
        best=best,
        drawing=drawing,
        differences=partial(Differences.between, best.arrows, best.reversible),
        legend=f"{LEGEND} {rules_legend(rules)}",
        overruled=list(overruled_beliefs(data, prior, rules).values()),
        changes_legend=CHANGES_LEGEND,
        wide=len(data.variables) > _WIDE,
        columns=list(columns_table(data).itertuples()),
        asked=asked,
        effects=effects,
        forms=forms,
        model=MODELS[prior.regression],
        assumed=of_types(rules.assumed(data, best.arrows)),
        has_logits=bool(logit_arrows(data, best.arrows)),
        parents=parents_of(data.variables, best.arrows),
        cautions=[
            *filter(None, [flips.verdict]),
            *gap_labels(data, best.arrows).values(),
            *thin_by_form(data, best.arrows, prior).values(),
        ],
        data_twice=uses_data_twice(data, prior),
        sweep=sweep,
        sweep_problem=sweep_problem,
        charts=charts,
        chart_problem=chart_problem,
        script=python_script(analysis),
        today=date.today().isoformat(),
    )
    return printable(page)


def _sweep(analysis: Analysis, prior: Prior, progress: Progress) -> Sweep:
    data = analysis.data
    width = len(data.variables)
    sizes = default_sizes(data, prior, 25 if width <= 12 else 9 if width <= 60 else 5)
    seed = analysis.settings.seed
    sweep = sensitivity(
        data, prior, analysis.rules, iss=sizes, probabilities=width <= _WIDE, seed=seed, progress=progress
    )
    if sweep.cancelled:
        raise Cancelled
    return sweep


def _in_words(analysis: Analysis, arrows: Arrows) -> tuple[list[tuple[Arrow, str]], list[str]]:
    """Each arrow, and the form of each family that has both types; none where there are too many to read."""
    if len(arrows) > _MOST_DESCRIBED:
        return [], []
    model = fit(analysis.data, arrows, analysis.prior)
    levels = analysis.data.levels
    mixed = dict.fromkeys(child for parent, child in arrows if (parent in levels) != (child in levels))
    effects = [(arrow, describe_arrow(model, *arrow).text) for arrow in arrows]
    return effects, [describe_form(model, child).verdict for child in mixed]


def _sweep_charts(sweep: Sweep) -> dict[str, Any]:
    return {
        "links": sweep_charts.link_heatmap(sweep).properties(width=520),
        "odds": sweep_charts.odds_chart(sweep).properties(width=320, height=190),
        "evidence": sweep_charts.evidence_chart(sweep).properties(width=320, height=190),
        "arrows": sweep_charts.arrows_chart(sweep).properties(width=320, height=190),
    }


def _sources(charts: dict[str, Any], progress: Progress) -> dict[str, str]:
    """Each chart as the source of an image, so that the identifiers inside two charts cannot clash."""
    sources: dict[str, str] = {}
    for name, chart in charts.items():
        progress(0.9 + len(sources) / len(charts) / 10, "Drawing the charts")
        sources[name] = "data:image/svg+xml;base64," + b64encode(chart_svg(chart).encode()).decode()
    return sources
