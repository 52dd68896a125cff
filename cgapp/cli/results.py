"""What `cgapp learn` found, as text for people and as JSON for programs."""

from __future__ import annotations

import math
import textwrap
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import pandas as pd

from cgapp.choices.order import forms_can_orient
from cgapp.cli.effect import effect_fields, effect_paragraphs
from cgapp.graph import Arrows, parents_of
from cgapp.graph.differences import Differences
from cgapp.words import arrow, counted
from cgapp.words.forms import FRAGILE, MODELS, of_types

if TYPE_CHECKING:
    from cgapp.choices import Analysis
    from cgapp.search import ArrowTable, Ranking

_SHOWN_FROM = 0.1
_LISTED_FROM = 1e-4


@dataclass
class Results:
    """The ranking; in `further` each extra analysis that finished, by its key in the JSON; and what went wrong."""

    analysis: Analysis
    ranking: Ranking
    further: dict[str, Any] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    interrupted: bool = False


def as_json(results: Results) -> dict[str, Any]:
    """Plain values, with null for a number that is not known."""
    ranking, data, prior = results.ranking, results.analysis.data, results.ranking.prior
    document = {
        "data": {
            "name": data.name,
            "rows": data.rows,
            "cases": data.cases,
            "incomplete_rows": 0 if data.gaps is None else data.gaps.any(axis=0).sum(),
            **_fields(data.layout, "counts subject time pairs"),
            "discrete": data.discrete,
            "continuous": data.continuous,
            "notes": data.notes,
        },
        "prior": _fields(prior, "iss scale regression network nu rho shared_variance observed_frequencies")
        | {
            "kappa": prior.slope_rows,
            "arrow_odds": prior.odds_per_arrow(len(data.variables)),
            "arrow_growth": prior.growth,
            "beliefs": [[*pair, belief] for pair, belief in prior.beliefs.items()],
            "notes": _belief_notes(results),
        },
        "constraints": _fields(ranking.rules, "forbidden required tiers max_parents any_direction"),
        **_fields(ranking, "method seed optimal imputed verdict coverage unexaminable"),
        "cancelled": results.interrupted,
        "problems": results.problems,
        "networks": [
            _fields(network, "arrows log_score log_prior log_odds odds equivalent reversible")
            | {"required": ranking.rules.required, "assumed": ranking.rules.assumed(data, network.arrows)}
            for network in ranking.networks
        ],
    }
    wanted = {
        "effect_sensitivity": "verdict table",
        "transform_flips": "verdict links",
        "probabilities": "verdict exact converged completions log_evidence",
        "optimal_iss": "verdict iss approximation network",
        "sweep": "verdict skipped summary networks verdicts changes",
        "bootstrap": "verdict resamples imputed",
        "cross_validation": "folds table errors",
    }
    for name, result in results.further.items():
        if name == "required":
            document[name] = [_fields(each, "arrow log_factor probability verdict") for each in result.values()]
        elif name == "effect":
            document[name] = effect_fields(result)
        else:
            document[name] = _fields(result, wanted[name])
        if name in ("probabilities", "bootstrap"):
            document[name]["links"] = result.consensus(_LISTED_FROM)
    return _plain(document)


def _belief_notes(results: Results) -> list[str]:
    analysis = results.analysis
    if not analysis.prior.beliefs:
        return []
    from cgapp.analysis import overruled_beliefs

    return list(overruled_beliefs(analysis.data, analysis.prior, analysis.rules).values())


def _fields(value: object, names: str) -> dict[str, Any]:
    return {name: getattr(value, name) for name in names.split()}


def _plain(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        value = value.to_dict("records")
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    value = value.item() if hasattr(value, "item") else value
    return None if isinstance(value, float) and not math.isfinite(value) else value


def as_text(results: Results) -> str:
    """The table's notes, the best network, the ranking, and a section for each extra analysis."""
    ranking, data, prior = results.ranking, results.analysis.data, results.ranking.prior
    odds = prior.odds_per_arrow(len(data.variables))
    chosen = ", chosen from the table" if results.analysis.prior.iss is None else ""
    flips = results.further.get("transform_flips")
    sections = {
        f"{data.name}: {data.extent}, {len(data.discrete)} discrete and "
        f"{len(data.continuous)} continuous variables": list(data.notes),
        "Prior": [
            f"Imaginary sample size: {prior.sizes.in_words()}{chosen}.",
            f"The {prior.scale} scale, and a prior network of {counted(len(prior.network), 'arrow')}.",
            *[f"Regressions: {MODELS[prior.regression].name}."] * bool(data.discrete and data.continuous),
            f"Odds of {odds:.3g} for a variable's first parent, and {1 + prior.growth:g} times that for a second."
            if prior.growth
            else f"Odds of {odds:.3g} for each arrow.",
            *_belief_notes(results),
        ],
        "Best network": [
            *_best(ranking, data.variables),
            *_wrapped(of_types(ranking.rules.assumed(data, ranking.networks[0].arrows))),
            *_wrapped(flips.verdict if flips else ""),
        ],
        "Ranking": _ranking(ranking),
    }
    if found := results.further.get("required"):
        sections["Required arrows"] = [
            line for pair, evidence in found.items() for line in _wrapped(f"{arrow(pair)}: {evidence.verdict}")
        ]
    if found := results.further.get("probabilities"):
        is_fragile = bool(ranking.networks[0].reversible) and forms_can_orient(data, prior, ranking.rules)
        sections["Arrow probabilities"] = [*_links(found, found.verdict), *_wrapped(FRAGILE * is_fragile)]
    if found := results.further.get("optimal_iss"):
        sections["Optimal imaginary sample size"] = _wrapped(found.verdict)
    if found := results.further.get("sweep"):
        summary = _table(found.summary[["iss", "network", "arrows", "log_score"]], iss="g", log_score=".2f")
        names = [f"{label}: {_change(ranking, arrows)}" for label, arrows in found.networks.items()]
        sections["Sensitivity"] = [*_wrapped(found.verdict), *summary, "Against the best network above:", *names]
    if found := results.further.get("bootstrap"):
        sections["Bootstrap"] = _links(found, found.verdict)
    if found := results.further.get("cross_validation"):
        sections[f"Cross-validation in {found.folds} folds"] = [
            "The mean log density of held-out rows; higher is better.",
            *_table(found.table),
        ]
    if found := results.further.get("effect"):
        paragraphs = effect_paragraphs(found, results.further.get("effect_sensitivity"))
        sections["Effect"] = [line for paragraph in paragraphs for line in _wrapped(paragraph)]
    if results.interrupted:
        sections["Stopped"] = ["This is what had been found by the time of Ctrl-C."]
    return "\n\n".join("\n  ".join([title, *lines]) for title, lines in sections.items())


def _best(ranking: Ranking, variables: tuple[str, ...]) -> list[str]:
    best = ranking.networks[0]
    marks = dict.fromkeys(best.reversible, "*") | dict.fromkeys(ranking.rules.required, " (required)")
    lines = [
        ", ".join(parent + marks.get((parent, child), "") for parent in parents) + f" → {child}"
        for child, parents in parents_of(variables, best.arrows).items()
        if parents
    ] or ["No arrows."]
    if best.reversible:
        lines.append("* This arrow could point either way.")
    if pairs := ", ".join(" with ".join(pair) for pair in ranking.unexaminable):
        lines += _wrapped(f"Cannot be examined under these constraints, which is not to say unrelated: {pairs}.")
        lines.append("That is a limit of Bøttcher's model. Add --regression either to examine them.")
    return lines


def _ranking(ranking: Ranking) -> list[str]:
    table = ranking.table()[["rank", "odds", "log_score", "log_prior", "equivalent"]]
    rows = _table(table.rename(columns={"equivalent": "class_size"}), log_score=".2f", log_prior=".2f", odds=".2g")
    changes = ["against the best", "", *(_change(ranking, one.arrows, one.reversible) for one in ranking.networks[1:])]
    coverage = ranking.coverage
    held = "" if coverage is None else f" The listed classes hold {coverage:.1%} of the posterior probability."
    return [
        *(f"{row}  {change}".rstrip() for row, change in zip(rows, changes, strict=True)),
        *_wrapped(ranking.verdict + held),
    ]


def _change(ranking: Ranking, arrows: Arrows, reversible: Arrows = ()) -> str:
    best = ranking.networks[0]
    return Differences.between(best.arrows, best.reversible, arrows, reversible).in_words(3) or "The same."


def _links(table: ArrowTable, verdict: str) -> list[str]:
    links = table.consensus(_SHOWN_FROM)
    if "required" in links:
        links["required"] = links.required.map({True: "required", False: ""})
    legend = f"link: either direction (shown from {_SHOWN_FROM}); direction: parent → child, given the link."
    rows = [*_table(links, link=".3f", direction=".3f"), legend] if len(links) else [f"No link reaches {_SHOWN_FROM}."]
    return [*rows, *_wrapped(verdict)]


def _table(frame: pd.DataFrame, **formats: str) -> list[str]:
    floats = map(str, frame.select_dtypes(float))
    cells = {name: [format(cell, formats.get(name, ".6g")) for cell in frame[name]] for name in floats}
    shown = frame.assign(**cells).rename(columns=lambda name: " " + name.replace("_", " "))
    with pd.option_context("display.unicode.east_asian_width", True):
        return shown.to_string(index=False).splitlines()


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(text, 100)
