"""The Checks tab: residuals, simulated rows against real ones, and cross-validation."""

import altair as alt
import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cgapp.analysis import Validation, cross_validate
from cgapp.analysis.parts import unit_name
from cgapp.data import Encoding, encoded
from cgapp.drawing import model_charts
from cgapp.drawing.pair_charts import pair_chart, pair_table
from cgapp.model import Model, calibration, mismatches, real_and_simulated, residuals
from cgapp.model.checks import known_rows
from cgapp.ui import charts, jobs, state, text, widgets
from cgapp.ui.model.choosing import Choice
from cgapp.ui.model.parameters import interesting
from cgapp.words import estimate

_MOST_DOTS, _MOST_ROWS, _LEADING = 1500, 5000, 5


def show(choice: Choice) -> None:
    """One check at a time, so that only it is worked out."""
    checks = {"Residuals": _residuals, "Simulated against real": _simulated, "Cross-validation": _validation}
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        chosen = widgets.switch("Check", checks, label_visibility="collapsed", key="model_check")
    checks[chosen](choice, controls)


def _residuals(choice: Choice, controls: DeltaGenerator) -> None:
    model = choice.model
    with controls:
        name = widgets.box(
            "Variable", model.data.variables, key="check_variable", default=interesting(model), width=270
        )
    if name in model.data.levels:
        table = calibration(model, name, 20 * _MOST_ROWS)
        is_logit = model.families[name].form == "logit"
        cause = "suggest a curve or an interaction that it lacks" if is_logit else "are pulled there by the prior"
        st.markdown(
            f"Where the model gives a level of **{text.plain(name)}** a chance of 30%, it should turn up in about 30% "
            f"of those rows. Dots far off the dashed line {cause}."
        )
        charts.show(model_charts.calibration(table), name="calibration", frame=table, alt=f"Calibration of {name}")
        return
    table = residuals(model, name, _MOST_DOTS)
    outside = (table.residual.abs() > 2).mean()
    st.markdown(
        f"A residual is how far **{text.plain(name)}** falls from what its parents predict. About 5% should lie "
        f"outside the dashed band; here **{outside:.0%}** do."
    )
    left, right = st.columns(2, gap="medium")
    with left:
        chart = model_charts.residuals_by_fit(table, name)
        charts.show(chart, name="residuals", frame=lambda: residuals(model, name), alt=f"Residuals of {name}")
        st.caption("Look for a curve, where a straight line fits badly, or a funnel, which asks for a transform.")
    with right:
        charts.show(
            model_charts.residuals_by_rank(table), name="residual-quantiles", alt=f"Normal quantile plot of {name}"
        )
        st.caption("Look for ends that bend away from the line: they mean outliers, or a skewed column.")
    known = known_rows(model.families[name], model.data)
    which = f" that have values for {text.plain(name)} and its parents" * (known.rows < model.data.rows)
    is_sample = len(table) < (known.cases if known.layout.counts else known.rows)
    if which or is_sample:
        st.caption(f"Drawn from {f'a random {len(table):,} of ' * is_sample}the {known.extent}{which}.")


def _simulated(choice: Choice, controls: DeltaGenerator) -> None:
    model = choice.model

    def work(job: object) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
        tables = real_and_simulated(model, _MOST_ROWS)
        return *tables, mismatches(*tables)

    if (found := jobs.value("mismatches", (model,), work)) is None:
        return
    real, simulated, table = found
    with controls:
        names = table.variable.tolist()
        name = widgets.box("Variable, worst fit first", names, key="check_first", width=270)
        others = [other for other in model.data.variables if other != name]
        second = widgets.box(
            "Against", others, key="check_second", optional=True, placeholder="Another variable", width=270
        )
    off = table.variable[table.distance > table.chance]
    verdict = f"differ from the real ones by more than chance in **{text.plain(text.listing(off))}**"
    verdict = verdict if len(off) else "match the real ones in **every variable**, taken one at a time"
    st.markdown(f"Rows simulated from a good model look like the real ones. These {verdict}.")
    if model.data.gaps is not None:
        st.caption("Real rows count only where they have a value, so they also differ if gaps go with other columns.")
    if second is None:
        _one_variable(model, name, real[name].dropna(), simulated[name])
    else:
        _two_variables(model, (name, second), real, simulated.head(max(len(real), 200)))


def _one_variable(model: Model, name: str, real: pd.Series, simulated: pd.Series) -> None:
    if name in model.data.levels:
        shares = {
            "real": real.value_counts(normalize=True, sort=False),
            "simulated": simulated.value_counts(normalize=True, sort=False),
        }
        frame = pd.DataFrame(shares).reset_index(names="level").astype({"level": str})
        shown = frame.loc[frame.real.nlargest(20).index].sort_index()
        chart = model_charts.two_shares(shown, height=30 + 28 * len(shown))
        st.caption("Bars are the real shares, and ticks the simulated ones.")
    else:
        ends = (
            min(real.quantile(0.002), simulated.quantile(0.005)),
            max(real.quantile(0.998), simulated.quantile(0.995)),
        )
        edges = np.linspace(*ends, int(np.clip(np.sqrt(len(real)) * 1.5, 8, 40)) + 1)
        if (real.round(6) % 1 == 0).all():  # bins of unequal numbers of whole values would look jagged
            width = np.ceil(edges[1] - edges[0])
            edges = np.arange(np.floor(ends[0]) - 0.5, ends[1] + width, width)
        shares = {
            key: np.histogram(column, edges)[0] / len(column)
            for key, column in (("real", real), ("simulated", simulated))
        }
        frame = pd.DataFrame({"value": (edges[1:] + edges[:-1]) / 2, **shares})
        chart = model_charts.two_curves(frame, name, ["Real", "Simulated"], height=300, steps=True)
    charts.show(chart, name="simulated-against-real", frame=frame, alt=f"Real and simulated {name}")


def _two_variables(model: Model, pair: tuple[str, str], real: pd.DataFrame, simulated: pd.DataFrame) -> None:
    data = model.data
    across, up = sorted(pair, key=lambda name: name not in data.levels)
    encoding = Encoding(tuple(rule for rule in data.encoding.rules if rule.name in pair))
    tables = [pair_table(encoded(frame[list(pair)], encoding), across, up) for frame in (real, simulated)]
    # Unseen points at the extremes of both tables give the two charts the same axes.
    fields = [field for field, name in (("x", across), ("y", up)) if name not in data.levels]
    extremes = pd.concat(tables)[fields].agg(["min", "max"]) if fields else pd.DataFrame()
    frame = alt.Chart(extremes).mark_point(opacity=0).encode(**{field: f"{field}:Q" for field in fields})
    for column, label, table in zip(st.columns(2, gap="medium"), ("Real", "Simulated"), tables, strict=True):
        with column:
            st.markdown(f"**{label}**")
            chart = pair_chart(data, across, up, table)
            charts.show(
                chart + frame if fields else chart,
                name=label.lower(),
                frame=table,
                alt=f"{label}: {up} against {across}",
            )


def _validation(choice: Choice, controls: DeltaGenerator) -> None:
    analysis = state.current()
    leading = [widgets.rank_label(rank) for rank in range(1, _LEADING + 1)]
    networks = {label: arrows for label, arrows in choice.networks.items() if label in (*leading, choice.label)}
    with controls:
        folds = widgets.box(
            "Folds",
            [2, 5, 10, 20],
            key="check_folds",
            default=10,
            width=110,
            help=f"The {unit_name(analysis.data)}s are dealt into this many parts. "
            "Each part is predicted by a model fitted to the others.",
        )
    outcome = jobs.result(
        "validation",
        (networks, analysis.prior, folds),
        lambda job: cross_validate(analysis.data, networks, analysis.prior, folds=folds, progress=job),
        button="Cross-validate",
    )
    if outcome is None:
        return
    table = outcome.value.table
    best = table.network[table.difference.idxmax()]
    close = table.network[(table.difference + 2 * table.difference_error >= 0) & (table.network != best)]
    rest = f" Too close to call: {text.plain(text.listing(close))}." if len(close) else ""
    st.markdown(f"Best at predicting rows that it had not seen: **{text.plain(best)}**.{rest}")
    left, right = st.columns(2, gap="medium")
    with left:
        charts.show(
            model_charts.held_out(table),
            name="cross-validation",
            frame=table,
            alt="Held-out log density of each network",
        )
        st.caption(
            "Log density is how probable the model finds a row. A line is two standard errors either way: if it "
            "reaches zero, that network may be as good. The prior is refitted in each fold, but the arrows were chosen "
            "on all rows, which flatters the larger networks a little."
        )
    with right:
        columns = {"network": "Network", "arrows": "Arrows"} | {
            name: st.column_config.NumberColumn(title, format="%.3f")
            for name, title in (("log_density", "Log density per row"), ("standard_error", "Standard error"))
        }
        charts.table(table[list(columns)], name="cross-validation", hide_index=True, column_config=columns)
    _errors(outcome.value)


def _errors(result: Validation) -> None:
    errors = result.errors
    st.markdown("##### Error in predicting each variable from all the others")
    st.caption(
        "For a measurement, the typical miss (root mean square) in its own units; for a category, the share of "
        "wrong guesses."
    )
    first = errors[errors.network == errors.network.iloc[0]]
    numbers = {label: part.error.to_numpy() for label, part in errors.groupby("network", sort=False)}
    table = pd.DataFrame({"Variable": first.variable})
    for label, column in (numbers | {"With no arrows": first.baseline.to_numpy()}).items():
        cells = [
            f"{error:.1%}" if "share" in measure else estimate(error, error / 100)
            for error, measure in zip(column, first.measure, strict=True)
        ]
        table[label if label not in table else f"{label} (named)"] = cells
    charts.table(table, name="prediction-errors", full=lambda: errors, hide_index=True)
