"""The Predict tab: one column from the others, or every gap in a table."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import streamlit as st

from cgapp.data import Dataset
from cgapp.data.cells import unique_names
from cgapp.errors import InputError
from cgapp.model import Forecast, Predictor
from cgapp.model.effects import rounded
from cgapp.ui import charts, jobs, text, widgets
from cgapp.ui.model import choosing, plots, uploads
from cgapp.ui.model.parameters import interesting
from cgapp.ui.scheduler import Job

_ONE, _ALL = "Predict a column", "Fill in all gaps"
_PREVIEW_CELLS, _MOST_DOTS = 12_000, 400


def show(choice: choosing.Choice) -> None:
    """Until a table is uploaded, the one being analysed stands in."""
    data = choice.model.data
    left, right = st.columns([3, 8], gap="medium")
    with left:
        upload = uploads.uploader("A table with any of the model’s columns", key="model_new_rows")
        task = widgets.kept(
            st.radio, "Task", key="model_task", default=_ONE, options=[_ONE, _ALL], label_visibility="collapsed"
        )
        target = None
        if task == _ONE:
            default = interesting(choice.model)
            target = widgets.kept(
                st.selectbox, "Column to predict", key="model_target", default=default, options=data.variables
            )
        predictor = choosing.predictor(choice)
        st.caption("Each row is answered from whatever it has: gaps and missing columns are fine.")
    if predictor is None:
        return
    with right:
        inputs = predictor, target, upload and upload.identity
        if upload:
            _matching(data, upload.table)
        if target is None:
            table = upload.table if upload else data.table
            filled = jobs.value("filled", inputs, lambda job: predictor.fill_in(table, details=True, progress=job))
            if filled is not None:
                _filled(data, table, filled)
            return

        def work(job: Job) -> tuple[pd.DataFrame, Forecast, np.ndarray]:
            table = upload.table if upload else data.table.iloc[data.used]
            return table, predictor.forecast(table, target, progress=job), _truth(predictor, table, target)

        if found := jobs.value("forecast", inputs, work):
            _forecast(data, target, *found, own=upload is None)


def _matching(data: Dataset, table: pd.DataFrame) -> None:
    if absent := [name for name in data.variables if name not in table.columns]:
        st.caption(f"Not in this table, so treated as unknown: {text.plain(text.listing(absent))}.")


def _truth(predictor: Predictor, table: pd.DataFrame, target: str) -> np.ndarray:
    """The target's own values or level numbers, to compare with; NaN where a row has none that the model knows."""
    encoding, missing = predictor.data.encoding, np.full(len(table), np.nan)
    if target not in table.columns:
        return missing
    try:
        if target in encoding.measures:
            return encoding.measures[target].numbers(table[target])
        codes = encoding.factors[target].encode(table[target])
    except InputError:  # such as "to be predicted" in every cell, which the prediction itself never reads
        return missing
    return np.where(codes < 0, np.nan, codes)


def _forecast(
    data: Dataset, target: str, table: pd.DataFrame, forecast: Forecast, truth: np.ndarray, own: bool
) -> None:
    if table.empty:
        st.info("The table has no rows. Upload one that has.")
        return
    known, answers, name = ~np.isnan(truth), forecast.table, text.plain(target)
    words = f"**{name}** is predicted for {text.count(len(table), 'row')}."
    if target in data.levels:
        best = answers.to_numpy().argmax(axis=1)
        if known.any():
            words += (
                f" Where it is known, the most probable level is right in **{np.mean((best == truth)[known]):.0%}**."
            )
        chart, about = _levels_chart(answers, best)
    else:
        if known.any():
            error = np.sqrt(np.mean((answers["mean"] - truth)[known] ** 2))
            inside = np.mean(((answers.lower <= truth) & (truth <= answers.upper))[known])
            words += f" Where it is known, the typical miss is **{rounded(error)}**, and **{inside:.0%}** of the 90% intervals hold it."
        chart, about = _values_chart(answers, truth, target)
    st.markdown(words)
    charts.show(chart, name="predictions", alt=about)
    flattered = " These are the rows that the model learned from, which flatters it: upload new ones, or see Checks."
    st.caption(about + flattered * own)
    if count := int(forecast.prior_only.sum()):
        st.warning(
            f"For {text.count(count, 'row')}, the answer rests on the prior alone: the model never saw that combination of levels.",
            icon=":material/warning:",
        )
    if forecast.error.any():
        st.caption(
            f"{text.count(int((forecast.error > 0).sum()), 'row')} had too many gaps for an exact answer. The table gives the sampling error."
        )
    rows = _preview_rows(table)
    preview = _joined(target, table, forecast, slice(rows))
    _table(preview, len(table), "predicted", lambda: _joined(target, table, forecast, slice(None)))


def _values_chart(answers: pd.DataFrame, truth: np.ndarray, target: str) -> tuple[object, str]:
    known = np.flatnonzero(~np.isnan(truth))
    rows = known if len(known) > 1 else np.arange(len(truth))
    rows = rows[:: 1 + len(rows) // _MOST_DOTS]
    shown = answers.iloc[rows]
    reach = 1.5 * (shown.upper - shown.lower).median()  # one endless interval would flatten the rest
    shown = shown.clip(shown["mean"].min() - reach, shown["mean"].max() + reach)
    if len(known) <= 1:
        return plots.intervals_by_row(shown, target), "Each dot is a row’s prediction, and its line the 90% interval."
    frame = shown[["lower", "upper"]].assign(x=truth[rows], y=shown["mean"])
    about = "Each dot is a row, and its line the 90% interval. A perfect prediction lies on the dashed line."
    return plots.against_diagonal(frame, f"Actual {target}", f"Predicted {target}"), about


def _levels_chart(answers: pd.DataFrame, best: np.ndarray) -> tuple[object, str]:
    chosen = np.bincount(best, minlength=answers.shape[1]) / len(best)
    frame = pd.DataFrame({"level": answers.columns, "chosen": chosen, "expected": answers.mean().to_numpy()})
    frame = frame.loc[frame.expected.nlargest(12).index].sort_index()
    about = "Bars: the share of rows in which each level is the most probable. Ticks: its average probability."
    return plots.two_shares(frame, height=30 + 30 * len(frame)), about


def _joined(target: str, table: pd.DataFrame, forecast: Forecast, rows: slice) -> pd.DataFrame:
    """The answers, and then the table's own columns."""
    answers = forecast.table.iloc[rows]
    columns = answers.rename(columns=lambda name: f"{target} ({name})")
    if list(answers.columns) != ["mean", "sd", "lower", "upper"]:
        columns = answers.rename(columns=lambda level: f"P({target} = {level})")
        columns.insert(0, f"{target} (most probable)", answers.idxmax(axis=1).to_numpy())
    if forecast.prior_only.any():
        columns[f"{target} (prior only)"] = forecast.prior_only[rows]
    if forecast.error.any():
        columns[f"{target} (sampling error)"] = forecast.error[rows]
    return pd.concat([columns.reset_index(drop=True), table.iloc[rows].reset_index(drop=True)], axis=1)


def _filled(data: Dataset, table: pd.DataFrame, filled: pd.DataFrame) -> None:
    details = filled.iloc[:, len({*table.columns, *data.variables}) :]
    counted = (
        details.loc[:, details.columns.str.endswith((" (lower)", " (probability)"))] if details.shape[1] else details
    )
    gaps = counted.notna()
    levels = [name for name, factor in data.encoding.factors.items() if factor.gap_level]
    if levels:
        st.caption(
            f"In {text.plain(text.listing(levels))}, a gap is a level of its own, and stays. The Data page can change that."
        )
    if not gaps.any(axis=None):
        st.info("This table has no gaps to fill. Upload one that has.", icon=":material/check:")
        return
    rows = np.flatnonzero(gaps.any(axis=1))
    st.markdown(
        f"**{text.count(int(gaps.to_numpy().sum()), 'gap')}** in {text.count(len(rows), 'row')} now "
        "hold a mean, or the most probable level. The last columns say how sure each is: a 90% interval, or a probability."
    )
    st.caption(
        "Shown are the rows that had gaps; the download holds all. Filled values vary less than real ones would."
    )
    preview = filled.iloc[rows[: _preview_rows(filled)]].set_axis(rows[: _preview_rows(filled)] + 1)
    _table(preview, len(rows), "filled", lambda: filled, numbered=True)


def _preview_rows(table: pd.DataFrame) -> int:
    return min(200, max(20, _PREVIEW_CELLS // max(table.shape[1], 1)))


def _table(
    preview: pd.DataFrame, rows: int, name: str, full: Callable[[], pd.DataFrame], numbered: bool = False
) -> None:
    if len(preview) < rows:
        st.caption(f"The first {len(preview)} of {rows:,} rows. The download holds all.")
    preview = preview.set_axis(unique_names(preview.columns), axis=1)
    mixed = preview.select_dtypes(object, exclude="str").columns  # such as numbers, with the name of a bin filled in
    preview = preview.astype(dict.fromkeys(mixed, "str"))
    charts.table(preview, name=name, full=full, hide_index=not numbered, placeholder="")
