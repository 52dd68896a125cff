"""The parameters of a logit or an additive regression: one number for each parent, whatever the others are."""

import numpy as np
import pandas as pd
import streamlit as st

from cgapp.drawing import model_charts
from cgapp.local.family import INTERCEPT
from cgapp.local.logit import RISK
from cgapp.model import AdditiveRegression, Logit, Model
from cgapp.ui import charts, text, widgets
from cgapp.ui.model import numbers
from cgapp.words import estimate

_MOST_DRAWN = 24
_ODDS = {"odds_ratio": "Odds ratio", "odds_lower": "Ratio from", "odds_upper": "Ratio to"}


def level_box(family: Logit | AdditiveRegression) -> int:
    """The set of parameters to show. Only a category with more than two levels has several."""
    if not isinstance(family, Logit) or len(family.levels) == 2:
        return 0
    key, levels = f"model_odds_{family.node}", family.levels[1:]
    return widgets.box("Odds of", range(len(levels)), key=key, format_func=levels.__getitem__)


def draw(model: Model, family: Logit | AdditiveRegression, position: int) -> None:
    """Each parent's odds ratio or shift, with its interval."""
    table = family.summary(0.9, model.own_units, np.array([position]))
    shown, child = effects(family, table), family.child
    if isinstance(family, Logit):
        level, risk = family.levels[position + 1], table[table.term == RISK].iloc[0]
        middle, low, high = (estimate(100 * end, 100 * min(end, 1 - end)) for end in risk[numbers.POSTERIOR])
        st.markdown(
            f"With every parent at its average, the risk that {text.plain(f'{child} is “{level}”')} is **{middle}%** "
            f"(90% interval {low}% to {high}%)."
        )
        title, neutral = f"Odds ratio for {child} = {level}", 1.0
        words = f"An odds ratio multiplies the odds of “{level}” against “{family.levels[0]}”; 1 is no effect."
        involved = family.regressors
    else:
        title, neutral = f"Change in {child}", 0.0
        words, involved = f"How much each parent moves {child}.", (child, *family.regressors)
    words += " The other parents are held fixed. A line is a 90% credible interval."
    if curved := text.listing(name for name in involved if name in family.data.encoding.transformed):
        words += f" It is on the transformed scale of {curved}, which reads as the original near the median."
    if len(shown) > _MOST_DRAWN:
        words += f" Drawn are the {_MOST_DRAWN} clearest of {len(shown):,}."
        clarity = np.maximum(shown.lower - neutral, neutral - shown.upper)
        shown = shown.loc[clarity.nlargest(_MOST_DRAWN).index].sort_index()
    st.caption(text.plain(words))
    chart = model_charts.effects(shown, title, ratios=isinstance(family, Logit))
    charts.show(chart, name="parameters", frame=shown, alt=title)
    about = "Show the whole prior and posterior of a parameter"
    if widgets.kept(st.toggle, about, key="model_curves", default=False):
        names = family.terms
        term = widgets.box("Parameter", names, key=f"model_curve_{family.node}", format_func=numbers.term_name)
        scale = " (log odds)" * (isinstance(family, Logit) and term != RISK)
        numbers.curves(model, family, position, names.index(term), f"{child}: {numbers.term_name(term)}{scale}")


def effects(family: Logit | AdditiveRegression, table: pd.DataFrame) -> pd.DataFrame:
    """From one set of a `summary`, a `group` for each level against the first and for a round step of each measurement.

    A logit's numbers are odds ratios. Steps are of the order of the spread, so that all fit on one axis.
    """
    levels, standard = family.data.levels, family.table
    spreads = [standard.spread[standard.index[name] - standard.discrete] for name in family.regressors]
    steps = 10.0 ** np.floor(np.log10(np.maximum(spreads, 1e-300)))
    groups = [f"{name}: {level} against {levels[name][0]}" for name in family.parents for level in levels[name][1:]]
    groups += [f"{name}: {text.number(step)} more" for name, step in zip(family.regressors, steps, strict=True)]
    sizes = table[numbers.POSTERIOR].to_numpy()[2 : 2 + len(groups)]
    sizes = sizes * np.append(np.ones(family.indicators), steps)[:, None]
    shown = pd.DataFrame(np.exp(sizes.clip(-700, 700)) if isinstance(family, Logit) else sizes)
    return shown.set_axis(numbers.POSTERIOR, axis=1).assign(group=groups)[["group", *numbers.POSTERIOR]]


def table(model: Model, family: Logit | AdditiveRegression, position: int) -> None:
    """All parameters of one set."""
    summary = family.summary(0.9, model.own_units, np.array([position]))
    shown = pd.DataFrame({"term": summary.term.map(numbers.term_name).to_numpy()})
    if isinstance(family, Logit):
        is_flat = summary.term.isin([RISK, INTERCEPT])  # the ends of a prior that is as good as flat say nothing
        summary.loc[is_flat, ["prior_lower", "prior_upper"]] = np.nan
        level = f" = {family.levels[position + 1]}"
        numbers.table(model, family, shown, summary, level, {"term": "Parameter"}, more=_ODDS)
        st.caption("Estimates other than the risk are log odds. Here a slope and its odds ratio are for one unit.")
    else:
        numbers.table(model, family, shown, summary, "", {"term": "Parameter"})
