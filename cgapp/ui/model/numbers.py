"""What the Parameters tab shows alike for every form: the table, and one parameter's prior and posterior."""

import math
from collections.abc import Mapping

import pandas as pd
import streamlit as st

from cgapp.drawing import model_charts
from cgapp.local.family import Family
from cgapp.local.linear import SD
from cgapp.model import Model
from cgapp.ui import charts, text

POSTERIOR = ["estimate", "lower", "upper"]
_POSTERIOR = dict(zip(POSTERIOR, ("Estimate", "90% from", "90% to"), strict=True))
_PRIOR = {"prior": "Prior estimate", "prior_lower": "Prior from", "prior_upper": "Prior to"}


def term_name(term: str) -> str:
    """What the page calls a term of a regression or a logit."""
    return "spread (sd)" if term == SD else term


def curves(model: Model, family: Family, position: int, term: int, title: str) -> None:
    """The two densities of one parameter."""
    frame = model.families[family.child].curves(model.own_units, position, term)
    chart = model_charts.two_curves(frame[["value", "posterior", "prior"]], title, ["Posterior", "Prior"], height=250)
    charts.show(chart, name="posterior", frame=frame, alt=f"Prior and posterior. {title}")


def table(
    model: Model,
    family: Family,
    labels: pd.DataFrame,
    summary: pd.DataFrame,
    part: str,
    headings: Mapping[str, str],
    more: Mapping[str, str] | None = None,
) -> None:
    """The lines of a `summary` beside their `labels`. `part` says which they are; the download holds all."""
    titles = _POSTERIOR | dict(more or {}) | _PRIOR
    st.markdown(f"##### All parameters of {text.plain(family.child + part)}")
    columns = {name: st.column_config.TextColumn(title, alignment="right") for name, title in titles.items()}
    charts.table(
        labels.assign(**{name: summary[name].map(_cell).to_numpy() for name in titles}),
        name="posterior-parameters",
        full=lambda: model.families[family.child].summary(0.9, model.own_units),
        hide_index=True,
        column_config=columns | dict(headings),
    )


def _cell(number: float) -> str:
    return "" if math.isnan(number) else f"{number:,.0f}" if 1e4 <= abs(number) < 1e10 else f"{number:.4g}"
