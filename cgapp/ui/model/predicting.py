"""The Predict tab: one column from the others, or every gap in a table."""

from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st

from cgapp.data import Dataset, Provenance
from cgapp.data.cells import spelled, unique_names
from cgapp.data.variables.dummies import without_combined
from cgapp.drawing import model_charts
from cgapp.model import Forecast, Predictor
from cgapp.model.new_rows import FLAGS, encode_rows, flags_by_row, flags_in_words
from cgapp.ui import charts, jobs, text, widgets
from cgapp.ui.model import choosing, completions, uploads
from cgapp.ui.model.parameters import interesting
from cgapp.ui.scheduler import Job
from cgapp.words import estimate

_ONE, _ALL = "Predict a column", "Fill in all gaps"
_PREVIEW_CELLS, _MOST_DOTS, _MOST_GAPS, _MOST_WARNINGS = 12_000, 400, 200, 5


def show(choice: choosing.Choice) -> None:
    """Until a table is uploaded, the one being analysed stands in."""
    data = choice.model.data
    left, right = st.columns([3, 8], gap="medium")
    with left:
        upload = uploads.uploader("New rows, with any of the model’s columns", key="model_new_rows")
        task = widgets.kept(
            st.radio, "Task", key="model_task", default=_ONE, options=[_ONE, _ALL], label_visibility="collapsed"
        )
        target = None
        if task == _ONE:
            default = interesting(choice.model)
            target = widgets.box("Column to predict", data.variables, key="model_target", default=default)
        predictor = choosing.predictor(choice)
        st.caption("Each row is answered from whatever it has: gaps and missing columns are fine.")
    if predictor is None:
        return
    with right:
        inputs = predictor, target, upload and upload.identity
        if upload:
            _matching(data, upload.table)
        table = upload.table if upload else without_combined(data.table)

        def fill(job: Job) -> tuple[pd.DataFrame, pd.DataFrame]:
            return predictor.fill_in(table, details=True, progress=job), encode_rows(data, table).flags

        def work(job: Job) -> tuple[Forecast, np.ndarray]:
            return predictor.forecast(table, str(target), progress=job), _truth(predictor, table, str(target))

        if target is None:
            if filled := jobs.value("filled", inputs, fill):
                _filled(predictor, table, *filled)
        elif found := jobs.value("forecast", inputs, work):
            _forecast(data, target, table, *found, own=upload is None)


def _matching(data: Dataset, table: pd.DataFrame) -> None:
    present = data.encoding.columns_in(table[:0])
    if absent := [name for name in data.variables if name not in present]:
        st.caption(f"Not in this table, so treated as unknown: {text.plain(text.listing(absent))}.")
    for remark in Provenance.of(table).remarks:
        st.caption(text.plain(remark))


def _truth(predictor: Predictor, table: pd.DataFrame, target: str) -> np.ndarray:
    """The target's own values or level numbers, to compare with; NaN where a row has none that the model knows."""
    encoding = predictor.data.encoding
    if (cells := encoding.columns_in(table).get(target)) is None:
        return np.full(len(table), np.nan)
    if target in encoding.measures:
        return encoding.measures[target].read(cells).numbers
    # An empty cell is what is to be predicted, even where the model has made gaps a level.
    codes = replace(encoding.factors[target], gap_level=None).read(cells)[0]
    return np.where(codes < 0, np.nan, codes)


def _warn(data: Dataset, flags: pd.DataFrame) -> None:
    if sentences := flags_in_words(data, flags):
        rows = text.count(flags.row.nunique(), "row")
        lines = [f"- {text.plain(sentence)}" for sentence in sentences[:_MOST_WARNINGS]]
        lines += [f"- And {len(sentences) - len(lines):,} more."] * (len(sentences) > len(lines))
        heading = f"Check {rows}, which a download marks in its column {text.plain(FLAGS)}."
        st.warning("\n".join([heading, *lines]), icon=":material/warning:")


def _forecast(
    data: Dataset, target: str, table: pd.DataFrame, forecast: Forecast, truth: np.ndarray, own: bool
) -> None:
    if table.empty:
        st.info("The table has no rows. Upload one that has.")
        return
    known, answers, name = ~np.isnan(truth), forecast.table, text.plain(target)
    words = f"**{name}** is predicted for {text.count(len(table), 'row')}."
    weights = np.ones(len(table))
    if own and data.layout.counts:
        weights = data.all_counts()
        known &= weights > 0
        words += f" The figures below weigh them by {text.plain(data.layout.counts)}."

    def mean(values: np.ndarray | pd.Series) -> float:
        return float(np.average(values[known], weights=weights[known]))

    if target in data.levels:
        best = answers.to_numpy().argmax(axis=1)
        if known.any():
            words += f" Where it is known, the most probable level is right in **{mean(best == truth):.0%}**."
        chart, about = _levels_chart(answers, truth, weights)
    else:
        if known.any():
            error = np.sqrt(mean((answers["mean"] - truth) ** 2))
            inside = mean((answers.lower <= truth) & (truth <= answers.upper))
            words += f" Where it is known, the typical miss is **{estimate(error)}**,"
            words += f" and **{inside:.0%}** of the 90% intervals hold it."
        chart, about = _values_chart(answers, truth, target)
    st.markdown(words)
    _warn(data, forecast.flags)
    charts.show(chart, name="predictions", alt=about)
    flattered = " These are the rows that the model learned from, which flatters it: upload new ones, or see Checks."
    st.caption(about + flattered * own)
    if count := int(forecast.prior_only.sum()):
        st.warning(
            f"For {text.count(count, 'row')}, the answer rests on the prior alone: "
            "the model never saw that combination of levels.",
            icon=":material/warning:",
        )
    if forecast.error.any():
        st.caption(
            f"{text.count(int((forecast.error > 0).sum()), 'row')} had too many gaps for an exact answer. "
            "The table gives the sampling error."
        )
    first = slice(min(200, max(20, _PREVIEW_CELLS // table.shape[1])))
    preview = _side_by_side(_answers(target, forecast, first), table.iloc[first])
    if len(preview) < len(table):
        st.caption(f"The first {len(preview)} of {len(table):,} rows. The download holds all.")
    charts.table(
        preview.set_axis(unique_names(preview.columns), axis=1),
        name="predicted",
        full=lambda: _side_by_side(table, _answers(target, forecast, slice(None))),
        hide_index=True,
        placeholder="",
    )


def _values_chart(answers: pd.DataFrame, truth: np.ndarray, target: str) -> tuple[object, str]:
    known = np.flatnonzero(~np.isnan(truth))
    rows = known if len(known) > 1 else np.arange(len(truth))
    rows = rows[:: 1 + len(rows) // _MOST_DOTS]
    shown = answers.iloc[rows]
    reach = 1.5 * (shown.upper - shown.lower).median()  # one endless interval would flatten the rest
    shown = shown.clip(shown["mean"].min() - reach, shown["mean"].max() + reach)
    if len(known) <= 1:
        return model_charts.intervals_by_row(
            shown, target
        ), "Each dot is a row’s prediction, and its line the 90% interval."
    frame = shown[["lower", "upper"]].assign(x=truth[rows], y=shown["mean"])
    about = "Each dot is a row, and its line the 90% interval. A perfect prediction lies on the dashed line."
    return model_charts.against_diagonal(frame, f"Actual {target}", f"Predicted {target}"), about


def _levels_chart(answers: pd.DataFrame, truth: np.ndarray, weights: np.ndarray) -> tuple[object, str]:
    frame = pd.DataFrame({"level": answers.columns, "expected": np.average(answers, axis=0, weights=weights)})
    about = "Bars show each level’s probability, averaged over the rows."
    if not np.isnan(truth).any():
        frame["actual"] = np.bincount(truth.astype(int), weights, len(frame)) / weights.sum()
        about += " Ticks show its actual share."
    frame = frame.loc[frame.expected.nlargest(12).index].sort_index()
    return model_charts.two_shares(frame, height=30 + 30 * len(frame)), about


def _answers(target: str, forecast: Forecast, rows: slice) -> pd.DataFrame:
    """The columns that are added to the table's own."""
    answers = forecast.table.iloc[rows]
    columns = answers.rename(columns=lambda name: f"{target} ({name})")
    if list(answers.columns) != ["mean", "sd", "lower", "upper"]:
        columns = answers.rename(columns=lambda level: f"P({target} = {level})")
        columns.insert(0, f"{target} (most probable)", answers.idxmax(axis=1).to_numpy())
    if forecast.prior_only.any():
        columns[f"{target} (prior only)"] = forecast.prior_only[rows]
    if forecast.error.any():
        columns[f"{target} (sampling error)"] = forecast.error[rows]
    if len(forecast.flags):
        columns[FLAGS] = flags_by_row(forecast.flags[forecast.flags.row < len(answers)], len(answers))
    return columns


def _side_by_side(*tables: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([table.reset_index(drop=True) for table in tables], axis=1)


def _filled(predictor: Predictor, table: pd.DataFrame, filled: pd.DataFrame, flags: pd.DataFrame) -> None:
    data = predictor.data
    _warn(data, flags)
    # The details follow the variables, and a column of the visitor's may share a name with one.
    present = data.encoding.columns_in(table[:0])
    split = table.shape[1] + sum(
        name not in table and (name not in present or name in filled) for name in data.variables
    )
    values, details = filled.iloc[:, :split], filled.iloc[:, split:]
    marks = {name: f"{name} ({'probability' if name in data.levels else 'lower'})" for name in data.variables}
    gaps = pd.DataFrame({name: details[mark].notna() for name, mark in marks.items() if mark in details}, dtype=bool)
    if levels := [name for name, factor in data.encoding.factors.items() if factor.gap_level and name in table]:
        names = text.plain(text.listing(levels))
        st.caption(f"In {names}, a gap is a level of its own, and stays. The Data page can change that.")
    rows, columns = np.nonzero(gaps.to_numpy())
    if not len(rows):
        st.info("This table has no gaps to fill. Upload one that has.", icon=":material/check:")
        return
    st.markdown(
        f"**{text.count(len(rows), 'gap')}** in {text.count(int(gaps.any(axis=1).sum()), 'row')} can be filled with a "
        "mean, or with the most probable level. The download is your whole table, filled in."
    )
    means = {name: data.encoding[name].read(values[name])[0] for name in gaps if name in data.continuous}
    lines = []
    for row, name in zip(rows[:_MOST_GAPS], gaps.columns[columns[:_MOST_GAPS]], strict=True):
        value, mark = values[name].iloc[row], details[marks[name]].iloc[row]
        if name in data.levels:
            value, sure = spelled(value), f"{mark:.0%} probable"
        else:
            upper = details[f"{name} (upper)"].iloc[row]
            value = means[name][row]
            value, low, high = (estimate(number, (upper - mark) / 3) for number in (value, mark, upper))
            sure = f"90% between {low} and {high}"
        if f"{name} (prior only)" in details and details[f"{name} (prior only)"].iloc[row]:
            sure += "; rests on the prior alone"
        lines.append((row + 1, name, value, sure))
    shown = pd.DataFrame(lines, columns=["Row", "Column", "Filled with", "How sure"])
    charts.table(shown, name="filled", full=lambda: filled, hide_index=True)
    cut = f"Listed are the first {len(lines)}. " * (len(lines) < len(rows))
    st.caption(f"{cut}Filled values vary less than real ones would, so do not learn a network from them.")
    completions.offer(predictor, table)
