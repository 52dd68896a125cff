"""The files that a network can become, by their ending: one list for the app and the command."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from cgapp.choices import Analysis
from cgapp.drawing.layout import all_positions
from cgapp.drawing.network import network_svg
from cgapp.drawing.pictures import svg_to_png
from cgapp.formats import bif, graphs, hugin
from cgapp.formats.spreadsheet import safe_csv
from cgapp.formats.tables import arrows_table
from cgapp.graph import Arrows, equivalence_class, parents_of
from cgapp.words import listing

Respelling = Callable[[Iterable[str]], Mapping[str, str]]


@dataclass(frozen=True)
class NetworkFormat:
    """A kind of file, and who reads it.

    Attributes:
        write: The file's content for a network of an analysis.
        obstacle: Why that network cannot be written so, or "".
        names, levels: How the file spells variables and levels, where its reader may not find them as they are.
        regressions: Whether it holds the regressions, which are on the scale of any transform.
    """

    name: str
    use: str
    mime: str
    write: Callable[[Analysis, Arrows], str | bytes]
    obstacle: Callable[[Analysis, Arrows], str] = lambda analysis, arrows: ""
    names: Respelling = lambda names: {}
    levels: Respelling = lambda levels: {}
    regressions: bool = False

    def note(self, analysis: Analysis) -> str:
        """What this kind of file has otherwise than the table, or ""."""
        data = analysis.data
        spellings = [self.names(data.variables), *map(self.levels, data.levels.values())]
        changes = [f"“{ours}” is “{theirs}”" for each in spellings for ours, theirs in each.items() if ours != theirs]
        changes = list(dict.fromkeys(changes))
        sentences = [f"In the {self.name} file, {listing(changes, 2)}."] if changes else []
        if (curved := data.encoding.transformed) and self.regressions:
            sentences.append(f"The {self.name} file has {listing(curved, 3)} on the transformed scale.")
        return "" if self.obstacle(analysis, ()) else " ".join(sentences)


def arrows_csv(analysis: Analysis, arrows: Arrows) -> bytes:
    """The arrows under `from` and `to`, and if any of them is required, a column that says which."""
    table, required = arrows_table(arrows), [arrow in analysis.rules.required for arrow in arrows]
    return safe_csv(table.assign(required=required) if any(required) else table)


def _drawn(analysis: Analysis, arrows: Arrows) -> tuple[Arrows, Mapping[str, tuple[float, float]]]:
    """The reversible arrows and every node's place."""
    reversible = equivalence_class(analysis.data, arrows, analysis.rules).reversible
    return reversible, all_positions(analysis.data, arrows, analysis.positions, analysis.rules.tiers)


def _svg(analysis: Analysis, arrows: Arrows) -> str:
    reversible, positions = _drawn(analysis, arrows)
    return network_svg(
        analysis.data, arrows, positions, rules=analysis.rules, reversible=reversible, background="white"
    )


def _png(analysis: Analysis, arrows: Arrows) -> bytes:
    return svg_to_png(_svg(analysis, arrows), scale=3)


def _dot(analysis: Analysis, arrows: Arrows) -> str:
    return graphs.to_dot(analysis.data, arrows, _drawn(analysis, arrows)[0], required=analysis.rules.required)


def _dagitty(analysis: Analysis, arrows: Arrows) -> str:
    return graphs.to_dagitty(analysis.data, arrows, _drawn(analysis, arrows)[1], required=analysis.rules.required)


def _graphml(analysis: Analysis, arrows: Arrows) -> str:
    return graphs.to_graphml(analysis.data, arrows, *_drawn(analysis, arrows), required=analysis.rules.required)


def _model_string(analysis: Analysis, arrows: Arrows) -> str:
    return graphs.model_string(analysis.data, arrows) + "\n"


def _hugin(analysis: Analysis, arrows: Arrows) -> str:
    from cgapp.model import fit

    model = fit(analysis.data, arrows, analysis.prior)
    return hugin.to_hugin(model, _drawn(analysis, arrows)[1], required=analysis.rules.required)


def _bif(analysis: Analysis, arrows: Arrows) -> str:
    from cgapp.model import fit

    return bif.to_bif(fit(analysis.data, arrows, analysis.prior), required=analysis.rules.required)


def _too_large(analysis: Analysis, arrows: Arrows) -> str:
    from cgapp.local.family import MOST_WRITTEN_OUT

    levels = analysis.data.levels
    for child, parents in parents_of(analysis.data.variables, arrows).items():
        if math.prod(len(levels[parent]) for parent in parents if parent in levels) > MOST_WRITTEN_OUT:
            return f"The parents of {child} have too many combinations to write out."
    return ""


NETWORK_FORMATS = {
    ".png": NetworkFormat("PNG", "A picture for slides and documents", "image/png", _png),
    ".svg": NetworkFormat("SVG", "A picture that stays sharp at any size", "image/svg+xml", _svg),
    ".txt": NetworkFormat(
        "Model string", "For bnlearn and deal in R", "text/plain", _model_string, names=graphs.model_string_names
    ),
    ".dagitty": NetworkFormat(
        "dagitty", "For adjustment sets, in R or the browser", "text/plain", _dagitty, names=graphs.dagitty_names
    ),
    ".dot": NetworkFormat("DOT", "For Graphviz", "text/vnd.graphviz", _dot),
    ".graphml": NetworkFormat("GraphML", "For networkx, Gephi, Cytoscape and igraph", "application/xml", _graphml),
    ".net": NetworkFormat(
        "Hugin NET",
        "With fitted probabilities and regressions",
        "text/plain",
        _hugin,
        obstacle=lambda analysis, arrows: hugin.hugin_obstacle(analysis.data, arrows) or _too_large(analysis, arrows),
        levels=hugin.hugin_states,
        regressions=True,
    ),
    ".bif": NetworkFormat(
        "BIF",
        "With fitted probabilities, for pgmpy and bnlearn",
        "text/plain",
        _bif,
        obstacle=lambda analysis, arrows: bif.bif_obstacle(analysis.data, arrows) or _too_large(analysis, arrows),
        names=bif.bif_names,
        levels=bif.bif_states,
    ),
}
