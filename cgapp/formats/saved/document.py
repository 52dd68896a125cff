"""An analysis to and from analysis.json.

Every key is spelled out, so that renaming a field of a class cannot change the file.
"""

from typing import Any

import pandas as pd

from cgapp.choices import Analysis, ArrowChoice, Aside, Settings, TypedParameters
from cgapp.data import ColumnFormat, Dataset, Encoding, Factor, Layout, Measure, Transform
from cgapp.data.choices import checked_choices
from cgapp.data.reading.provenance import Provenance
from cgapp.effects import Question
from cgapp.formats.saved.rows import Rows
from cgapp.graph import Constraints, check_names, checked_arrows, checked_prior_network
from cgapp.prior import Prior, Regression, Table, prior_parameters
from cgapp.search.sizing import ChosenSizes, keep_sizes, known_sizes

FORMAT, VERSION = "cgapp analysis", 2
Json = dict[str, Any]
_SOURCE_KEYS = (
    "form",
    "remarks",
    "doubts",
    "sheets",
    "sheet",
    "labels",
    "decimal",
    "value_labels",
    "measurements",
    "dummies",
)
_LAYOUT_KEYS = ("counts", "subject", "time", "pairs", "joined", "tiers", "origins", "remarks")
_QUESTION_KEYS = ("exposure", "outcome", "compare", "outcome_level", "level")
_FORMAT_KEYS = ("decimal", "unit", "dates", "day_first", "last_year", "missing", "labels")


def document_of(analysis: Analysis) -> Json:
    """Everything but the rows."""
    data, rules, search = analysis.data, analysis.rules, analysis.settings
    return {
        "format": FORMAT,
        "version": VERSION,
        "table": {
            "name": data.name,
            "choices": dict(data.choices),
            "sample": data.is_sample,
            "source": _source(data.table),
            "layout": {key: getattr(data.layout, key) for key in _LAYOUT_KEYS},
            "as_read": None if data.source is None else _source(data.source),
        },
        "variables": _variables(data.encoding),
        "prior": _prior(analysis.prior, len(data.variables)),
        "chosen_sizes": sizes._asdict() if (sizes := known_sizes(data)) and analysis.prior.iss is None else None,
        "constraints": {
            "forbidden": rules.forbidden,
            "required": rules.required,
            "tiers": rules.tiers,
            "max_parents": rules.max_parents,
            "any_direction": rules.any_direction,
        },
        "search": {
            "method": search.method,
            "top": search.top,
            "seed": search.seed,
            "restarts": search.restarts,
            "start": search.start,
            "effort": search.effort,
        },
        "positions": {name: [float(x), float(y)] for name, (x, y) in analysis.positions.items()},
        "networks": dict(analysis.named),
        "question": _question(analysis.question),
        "aside": _aside(analysis.aside),
    }


def _source(table: pd.DataFrame) -> Json:
    return {key: getattr(Provenance.of(table), key) for key in _SOURCE_KEYS}


def dataset_from(
    document: Json, encoding: Encoding, table: pd.DataFrame, source: pd.DataFrame | None, rows: Rows
) -> Dataset:
    """The Dataset of a document and its rows. `source` is the table as read, where that is not `table`."""
    entry, columns = document["table"], list(table.columns)
    Provenance(**{key: entry["source"][key] for key in _SOURCE_KEYS}).attach(table)
    if source is not None:
        Provenance(**{key: entry["as_read"][key] for key in _SOURCE_KEYS}).attach(source)
        columns = list(dict.fromkeys([*source.columns, *columns]))
    choices = checked_choices(entry["choices"], columns).as_keywords()
    layout = _layout_from(entry["layout"], table, table if source is None else source, encoding)
    codes, values, used, weights = rows
    return Dataset(
        encoding, codes, values, used, table, choices, entry["name"], entry["sample"], weights, layout, source
    )


def _layout_from(entry: Json, table: pd.DataFrame, as_read: pd.DataFrame, encoding: Encoding) -> Layout:
    lists: Json = {
        "joined": tuple(entry["joined"]),
        "tiers": tuple(map(tuple, entry["tiers"])),
        "remarks": tuple(entry["remarks"]),
    }
    layout = Layout(**{key: entry[key] for key in _LAYOUT_KEYS} | lists)
    roles = {layout.counts, layout.subject} - {None}
    made, read = {*roles, *layout.origins}, {*roles, layout.time, *layout.origins.values()} - {None}
    is_timed = bool(layout.subject and layout.remarks)
    if (
        made - set(table.columns)
        or read - set(as_read.columns)
        or roles & set(encoding.variables)
        or (layout.time and not is_timed)
    ):
        raise ValueError("its counts, subject or time do not match its table")
    return layout


def analysis_from(document: Json, data: Dataset) -> Analysis:
    """The analysis that a document describes, checked against its table."""
    rules, search = document["constraints"], document["search"]
    analysis = Analysis(
        data=data,
        prior=_prior_from(document["prior"], len(data.variables)),
        rules=Constraints(
            rules["forbidden"], rules["required"], rules["tiers"], rules["max_parents"], rules["any_direction"]
        ),
        settings=Settings(
            method=search["method"],
            top=int(search["top"]),
            seed=int(search["seed"]),
            restarts=None if search["restarts"] is None else int(search["restarts"]),
            start=None if search["start"] is None else checked_arrows(data, search["start"]),
            effort=search["effort"],
        ),
        positions={name: (x, y) for name, (x, y) in document["positions"].items()},
        named={label: checked_arrows(data, arrows) for label, arrows in document["networks"].items()},
        aside=_aside_from(document["aside"]),
        question=_question_from(document["question"]),
    )
    data, prior = analysis.data, analysis.prior
    if sizes := document["chosen_sizes"]:
        keep_sizes(data, ChosenSizes(float(sizes["categories"]), float(sizes["measurements"])))
    analysis.rules.check(data)
    if analysis.question:
        analysis.question.on(data)
    checked_prior_network(data, prior.network)
    check_names(data, (name for arrow in prior.beliefs for name in arrow))
    if prior.parameters:
        prior_parameters(data, prior)  # refuses those that do not fit the table's levels
    return analysis


def _variables(encoding: Encoding) -> list[Json]:
    entries = []
    for rule in encoding.rules:
        own: Json
        if isinstance(rule, Factor):
            own = {"type": "discrete", "levels": rule.levels, "cuts": rule.cuts}
            own |= {"merged": rule.merged, "unseen": rule.unseen, "gap_level": rule.gap_level, "dummies": rule.dummies}
        else:
            curve = rule.transform
            asinh = {"type": "asinh", "centre": curve.centre, "width": curve.width, "anchor": curve.anchor}
            asinh |= {"low": curve.low, "high": curve.high}
            own = {"type": "continuous", "transform": None if curve.is_identity else asinh}
        format = {key: getattr(rule.format, key) for key in _FORMAT_KEYS}
        entries.append({"name": rule.name, **own, "date": rule.date, "format": format})
    return entries


def encoding_from(entries: list[Json]) -> Encoding:
    """The encoding that a list of variables describes."""
    rules: list[Factor | Measure] = []
    for entry in entries:
        format = {key: entry["format"][key] for key in _FORMAT_KEYS}
        format |= {"missing": tuple(format["missing"]), "labels": tuple(map(tuple, format["labels"]))}
        if bool(entry["date"]) != bool(format["dates"]):
            raise ValueError(f"the format of {entry['name']} does not fit its rule")
        spelling = {"date": entry["date"], "format": ColumnFormat(**format)}
        if entry["type"] == "discrete":
            lists: Json = {key: tuple(entry[key]) for key in ("levels", "cuts", "merged", "unseen", "dummies")}
            if entry["gap_level"] not in (None, *entry["levels"]) or len(entry["cuts"]) >= len(entry["levels"]):
                raise ValueError(f"the levels of {entry['name']} do not fit its rule")
            rules.append(Factor(entry["name"], gap_level=entry["gap_level"], **lists, **spelling))
        else:
            curve = entry["transform"]
            numbers = {key: curve[key] for key in ("centre", "width", "anchor", "low", "high")} if curve else {}
            rules.append(Measure(entry["name"], Transform(**numbers), **spelling))
    return Encoding(tuple(rules))


def _prior(prior: Prior, variables: int) -> Json:
    return {
        "iss": prior.iss,
        "nu": prior.nu,
        "rho": prior.rho,
        "kappa": prior.kappa,
        "scale": prior.scale,
        "regression": prior.regression,
        "network": prior.network,
        "arrow_odds": prior.odds_per_arrow(variables),
        "arrow_growth": prior.growth,
        "sparse": prior.arrow_odds is None,
        "beliefs": [{"parent": a, "child": b, "probability": belief} for (a, b), belief in prior.beliefs.items()],
        "shared_variance": bool(prior.shared_variance),
        "observed_frequencies": bool(prior.observed_frequencies),
        "parameters": {name: _local(local) for name, local in prior.parameters.items()},
        "variables": None if prior.encoding is None else _variables(prior.encoding),
    }


def _prior_from(entry: Json, variables: int) -> Prior:
    # The saved numbers decide. Each is left to its default only where today's default is that very number.
    still_default = entry["sparse"] and entry["arrow_odds"] == Prior().odds_per_arrow(variables)
    odds, growth = None if still_default else entry["arrow_odds"], entry["arrow_growth"]
    return Prior(
        iss=entry["iss"],
        nu=entry["nu"],
        rho=entry["rho"],
        kappa=entry["kappa"],
        scale=entry["scale"],
        regression=usual
        if (usual := Prior(scale=entry["scale"]).regression) == entry["regression"]
        else entry["regression"],
        network=entry["network"],
        arrow_odds=odds,
        arrow_growth=None if growth == Prior(arrow_odds=odds).growth else growth,
        beliefs={(belief["parent"], belief["child"]): belief["probability"] for belief in entry["beliefs"]},
        shared_variance=entry["shared_variance"],
        observed_frequencies=entry["observed_frequencies"],
        parameters={name: _local_from(local) for name, local in entry["parameters"].items()},
        encoding=None if entry["variables"] is None else encoding_from(entry["variables"]),
    )


def _question(question: Question | None) -> Json | None:
    return None if question is None else {key: getattr(question, key) for key in _QUESTION_KEYS}


def _question_from(entry: Json | None) -> Question | None:
    return None if entry is None else Question(**{key: entry[key] for key in _QUESTION_KEYS})


def _aside(aside: Aside) -> Json:
    return {
        "question": _question(aside.question),
        "arrows": [{"role": role, "parent": a, "child": b, "detail": detail} for role, (a, b), detail in aside.arrows],
        "tiers": aside.tiers,
        "parameters": [
            {"name": name, "distribution": _local(local), "variables": _variables(encoding)}
            for name, local, encoding in aside.parameters
        ],
    }


def _aside_from(entry: Json) -> Aside:
    return Aside(
        tuple(ArrowChoice(each["role"], (each["parent"], each["child"]), each["detail"]) for each in entry["arrows"]),
        tuple(map(tuple, entry["tiers"])),
        tuple(
            TypedParameters(each["name"], _local_from(each["distribution"]), encoding_from(each["variables"]))
            for each in entry["parameters"]
        ),
        _question_from(entry["question"]),
    )


def _local(local: Table | Regression) -> Json:
    if isinstance(local, Table):
        return {"parents": local.parents, "probabilities": local.probabilities}
    return {
        "parents": local.parents,
        "regressors": local.regressors,
        "intercepts": local.intercepts,
        "slopes": local.slopes,
        "variances": local.variances,
    }


def _local_from(entry: Json) -> Table | Regression:
    if "probabilities" in entry:
        return Table(entry["parents"], entry["probabilities"])
    return Regression(entry["parents"], entry["regressors"], entry["intercepts"], entry["slopes"], entry["variances"])
