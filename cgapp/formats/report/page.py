"""Gathers what the report shows, and fills in its template."""

from base64 import b64encode
from datetime import date
from functools import partial
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from cgapp import words
from cgapp.analysis import Sweep, default_sizes, sensitivity, uses_data_twice
from cgapp.analysis.wording import size_text
from cgapp.checks import checked
from cgapp.choices import Analysis
from cgapp.data import gap_labels, thin_families
from cgapp.errors import InputError
from cgapp.formats import sweep_charts
from cgapp.formats.differences import Differences
from cgapp.formats.drawing import CHANGES_LEGEND, LEGEND, network_svg
from cgapp.formats.layout import all_positions
from cgapp.formats.pictures import chart_svg
from cgapp.formats.script import python_script
from cgapp.formats.tables import columns_table
from cgapp.graph import Arrows, parents_of
from cgapp.model import describe_arrow, fit
from cgapp.progress import Cancelled, Progress, portion, silent
from cgapp.search import Ranking

_MOST_DESCRIBED = 60
_WIDE = 25  # beyond so many variables a thumbnail cannot be read, and a full sweep takes minutes


@checked
def html_report(
    analysis: Analysis, ranking: Ranking | None = None, sweep: Sweep | None = None, *, progress: Progress = silent
) -> str:
    """The data, prior, constraints, networks and sensitivity as a page with no scripts and no links to anywhere.

    It holds summaries of the columns, not the rows. A `ranking` or `sweep` that is not given is computed.
    """
    data, prior = analysis.data, analysis.prior
    if ranking is None:
        ranking = analysis.learn(progress=portion(progress, 0.0, 0.3))
    sweep_problem = ""
    if sweep is None:
        try:
            sweep = _sweep(analysis, portion(progress, 0.3, 0.85))
        except InputError as error:
            sweep_problem = str(error)
    progress(0.85, "Drawing the report")
    best = ranking.networks[0]
    places = all_positions(data, best.arrows, analysis.positions)

    def drawing(arrows: Arrows, **marks: Any) -> Markup:
        return Markup(network_svg(data, arrows, places, **marks))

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
    return templates.get_template("template.html").render(
        data=data,
        prior=prior,
        rules=analysis.rules,
        settings=analysis.settings,
        ranking=ranking,
        best=best,
        drawing=drawing,
        differences=partial(Differences.between, best.arrows, best.reversible),
        legend=LEGEND,
        changes_legend=CHANGES_LEGEND,
        wide=len(data.variables) > _WIDE,
        columns=list(columns_table(data).itertuples()),
        effects=_effects(analysis, best.arrows),
        parents=parents_of(data.variables, best.arrows),
        cautions=[*gap_labels(data, best.arrows).values(), *thin_families(data, best.arrows).values()],
        data_twice=uses_data_twice(data, prior),
        sweep=sweep,
        sweep_problem=sweep_problem,
        charts=_charts(sweep, progress) if sweep else {},
        script=python_script(analysis),
        today=date.today().isoformat(),
    )


def _sweep(analysis: Analysis, progress: Progress) -> Sweep:
    data, prior = analysis.data, analysis.prior
    width = len(data.variables)
    sizes = default_sizes(data, prior, 25 if width <= 12 else 9 if width <= 60 else 5)
    seed = analysis.settings.seed
    sweep = sensitivity(
        data, prior, analysis.rules, iss=sizes, probabilities=width <= _WIDE, seed=seed, progress=progress
    )
    if sweep.cancelled:
        raise Cancelled
    return sweep


def _effects(analysis: Analysis, arrows: Arrows) -> list[tuple[str, str]]:
    """Each arrow in words; none where there are too many to read."""
    if len(arrows) > _MOST_DESCRIBED:
        return []
    model = fit(analysis.data, arrows, analysis.prior)
    return [(words.arrow(arrow), describe_arrow(model, *arrow).text) for arrow in arrows]


def _charts(sweep: Sweep, progress: Progress) -> dict[str, str]:
    """Each chart as the source of an image, so that the identifiers inside two charts cannot clash."""
    charts = {
        "links": sweep_charts.link_heatmap(sweep).properties(width=520),
        "odds": sweep_charts.odds_chart(sweep).properties(width=320, height=190),
        "arrows": sweep_charts.arrows_chart(sweep).properties(width=320, height=190),
    }
    sources: dict[str, str] = {}
    for name, chart in charts.items():
        progress(0.9 + len(sources) / 30, "Drawing the charts")
        sources[name] = "data:image/svg+xml;base64," + b64encode(chart_svg(chart).encode()).decode()
    return sources
