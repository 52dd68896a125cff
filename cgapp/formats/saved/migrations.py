"""Brings the document of an older file up to the current version, one version at a time.

A step changes only the layout. It decides nothing anew, and fills each new key with the value that means
"as it was", never with today's default.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from cgapp.data.parsing.numerals import find_unit
from cgapp.data.parsing.series import factorise

Json = dict[str, Any]


def _from_version_1(document: Json, table: pd.DataFrame) -> Json:
    about, prior = document["table"], document["prior"]
    papers_model = {"regression": "separate", "kappa": None}
    decimal = about["choices"].get("decimal") or about["source"]["decimal"]

    # Version 1 dropped incomplete rows, but made frequent gaps and a frequent "NA" a level.
    levelled = [
        each["name"] for each in document["variables"] if each.get("gap_level") or "NA" in each.get("levels", ())
    ]
    rows = {
        "subject": False,
        "incomplete": "drop",
        "gaps": dict.fromkeys(levelled, "level") | about["choices"].get("gaps", {}),
    }
    source = about["source"] | {"value_labels": {}, "measurements": [], "dummies": {}}
    layout: Json = {"counts": None, "subject": None, "time": None, "pairs": False}
    layout |= {"joined": [], "tiers": [], "origins": {}, "remarks": []}

    def variables(entries: list[Json]) -> list[Json]:
        return [
            entry | {"format": _format(entry, table.get(entry["name"]), decimal), "dummies": []} for entry in entries
        ]

    return document | {
        "version": 2,
        "chosen_sizes": None,
        "table": about | {"source": source, "choices": about["choices"] | rows, "layout": layout, "as_read": None},
        "variables": variables(document["variables"]),
        "prior": prior | {"variables": prior["variables"] and variables(prior["variables"])} | papers_model,
        "constraints": document["constraints"] | {"any_direction": False},
        "question": None,
        "aside": {"arrows": [], "tiers": [], "parameters": [], "question": None},
    }


def _format(entry: Json, cells: pd.Series | None, decimal_of_file: str | None) -> Json:
    """Version 1 kept a column of plain numbers as floats, and took off a unit without recording it."""
    is_text, unit = cells is not None and cells.dtype == "str", ""
    if cells is not None and is_text and not entry["date"]:
        texts = factorise(cells)[1]
        texts = texts.filter(pc.match_substring_regex(texts, r"\d.*[^\d]$|^[^\d]+\d"))
        unit = find_unit(texts, np.ones(len(texts), int))
    return {
        "decimal": entry["decimal"] if is_text else decimal_of_file,
        "unit": unit,
        "dates": "calendar" if entry["date"] else None,
        "day_first": entry["day_first"],
        "last_year": 2069 if entry["date"] else None,
        "missing": entry["missing"],
        "labels": [],
    }


STEPS: dict[int, Callable[[Json, pd.DataFrame], Json]] = {1: _from_version_1}
"""By the version that each one reads. It is given a document that fits that version's schema, and the table."""
