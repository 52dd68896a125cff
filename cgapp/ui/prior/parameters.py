"""Showing and editing one node's distribution in the prior network."""

import itertools
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st

from cgapp.data import Dataset
from cgapp.errors import InputError
from cgapp.prior import Regression, Table, prior_parameters
from cgapp.ui import charts, jobs, shell, state, text, widgets

_KEY, _MOST_ROWS = "prior_parameters", 5000
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def show() -> None:
    """A choice of node, and its probabilities or regression as a table that can be edited."""
    data, prior = state.current().data, state.current().prior
    node = widgets.box("Variable", data.variables, key="prior_node", width=320)
    family = replace(prior.with_network(arrow for arrow in prior.network if arrow[1] == node), iss=1)
    given = jobs.value("prior_node", (node, family), lambda job: prior_parameters(data, family)[node])
    if given is None:
        return
    edited = node in prior.parameters
    st.markdown(_description(data, node, given))
    headings, numbers = as_numbers(data, node, given)
    if len(numbers) > _MOST_ROWS:
        st.info(f"Its parents have {len(numbers):,} configurations, too many to edit here. Remove an arrow into it.")
        return
    levels = pd.DataFrame(itertools.product(*(data.levels[name] for name in given.parents)), index=range(len(numbers)))

    def beside_levels(cells: np.ndarray) -> pd.DataFrame:
        return pd.concat([levels, pd.DataFrame(cells)], axis=1, ignore_index=True).rename(columns=str)

    # As text, because the editor's cells for numbers discard 1e-3 and 0,8 without a word.
    shown = np.char.mod("%.6g", numbers)
    frame = beside_levels(shown)
    # Columns go by position, because a level may share its name with a parent.
    columns = [st.column_config.TextColumn(parent, disabled=True) for parent in given.parents]
    columns += [st.column_config.TextColumn(heading, width=130, alignment="right") for heading in headings]
    with st.form(_KEY, border=False):
        typed = st.data_editor(
            frame,
            key=f"prior_table_{hash((node, given))}",
            hide_index=True,
            width="content",
            column_config=dict(zip(frame.columns, columns, strict=True)),
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            applied = st.form_submit_button("Use these numbers")
            st.form_submit_button(
                "Return to the default", on_click=shell.action(_store, node, None), disabled=not edited
            )
            st.caption(
                "These are your own numbers." if edited else "These are the default. Double-click one to edit it."
            )
        shell.messages(_KEY)
    names = [*given.parents, *headings]
    charts.csv_button(lambda: beside_levels(numbers).set_axis(names, axis=1), name="prior parameters")
    if applied:
        cells = typed.iloc[:, len(given.parents) :].to_numpy()
        shell.action(lambda: _store(node, from_numbers(given, read_cells(cells, shown, numbers))), at=_KEY)()
        st.rerun()


def read_cells(typed: np.ndarray, shown: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """`numbers`, with those replaced whose cells are not as they were `shown`. The others keep all their digits."""
    result = numbers.astype(float)
    for place in zip(*np.nonzero(typed != shown), strict=True):
        cell = "" if pd.isna(typed[place]) else typed[place].strip().replace("−", "-")
        if _THOUSANDS.fullmatch(cell):
            whole, decimal = cell.replace(",", ""), cell.replace(",", ".")
            raise InputError(f"“{cell}” could be {whole} or {decimal}. Type one of those.")
        try:
            result[place] = float(cell.replace(",", "."))
        except ValueError:
            found = f"“{cell}”, which is not a number" if cell else "an empty cell"
            raise InputError(f"Row {place[0] + 1} has {found}. Type one such as 0.8, 0,8 or 1e-3.") from None
    return result


def as_numbers(data: Dataset, node: str, given: Table | Regression) -> tuple[list[str], np.ndarray]:
    """Column headings, and a row of numbers for each configuration of the discrete parents."""
    if isinstance(given, Table):
        return [f"P({level})" for level in data.levels[node]], np.array(given.probabilities)
    headings = ["intercept" if given.regressors else "mean", *(f"slope of {name}" for name in given.regressors)]
    return [*headings, "variance"], np.column_stack([given.intercepts, given.slopes, given.variances])


def from_numbers(given: Table | Regression, numbers: np.ndarray) -> Table | Regression:
    """The reverse of `as_numbers`. Rows of probabilities are rescaled to add up to 1."""
    if isinstance(given, Regression):
        return replace(given, intercepts=numbers[:, 0], slopes=numbers[:, 1:-1], variances=numbers[:, -1])
    if not (numbers > 0).all():
        raise InputError("Every probability must be above zero, since no data could correct a zero. Enter a small one.")
    return replace(given, probabilities=numbers / numbers.sum(axis=1, keepdims=True))


def _description(data: Dataset, node: str, given: Table | Regression) -> str:
    name = f"**{text.plain(node)}**"
    where = f", for each configuration (combination of levels) of {text.plain(text.listing(given.parents))}" * bool(
        given.parents
    )
    if isinstance(given, Table):
        return f"The prior probability of each level of {name}{where}. Each row is rescaled to add up to 1."
    on = f" around a straight line in {text.plain(text.listing(given.regressors))}" * bool(given.regressors)
    transformed = [other for other in (node, *given.regressors) if other in data.encoding.transformed]
    scale = f" The numbers refer to {text.plain(text.listing(transformed))} after the transform." * bool(transformed)
    return f"In the prior network, {name} is normally distributed{on}{where}.{scale}"


def _store(node: str, given: Table | Regression | None) -> None:
    others = {name: kept for name, kept in state.current().prior.parameters.items() if name != node}
    widgets.change_prior(parameters=others if given is None else others | {node: given})
