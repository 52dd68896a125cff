"""The tabs below the answer: the prior's part, the adjustment, and what single networks say."""

import numpy as np
import pandas as pd
import streamlit as st

from cgapp import effects
from cgapp.drawing.effects import by_prior_chart, by_size_chart
from cgapp.effects import Effect, Status
from cgapp.search import Ranking
from cgapp.ui import charts, jobs, shell, state, text, widgets
from cgapp.ui.effect import networks


def tabs(found: Effect, ranking: Ranking) -> None:
    """Only the open one is worked out. Without a single answer, only a given network has something to say."""
    views = {"How sure is it?": _sensitivity, "What is adjusted for": _adjustment, "Beside the model": _model}
    views = (views if found.status == Status.ANSWERED else {}) | {"Your own network": networks.show}
    if len(views) == 1 and not networks.own_networks():
        return
    chosen, pane = widgets.tabs(list(views), key="effect_tab")
    with pane, shell.guard():
        views[chosen](found, ranking)


def _sensitivity(found: Effect, ranking: Ranking) -> None:
    data, question = state.current().data, found.question
    st.markdown(f"**A hidden cause.** {text.plain(found.robustness)}")
    outcome = jobs.result(
        "effect_sensitivity",
        (question, ranking),
        lambda job: effects.effect_sensitivity(data, question, ranking, progress=job),
        button="Try other priors",
        auto=len(data.variables) <= 14 and data.rows <= 20_000 and "always",
        stale="The other priors have not been tried for this question.",
    )
    if not outcome or not outcome.fresh:
        return
    varied = outcome.value
    st.markdown(f"**The prior.** {text.plain(varied.verdict)} The prior has a say only in what is adjusted for.")
    table = varied.table.assign(adjusted_for=varied.table.adjusted_for.map(", ".join))
    left, right = shell.drawing_and_words((1, 1), key="effect_priors")
    with left:
        charts.show(by_size_chart(varied), name="effect by size", frame=table, alt="The effect at each size")
    with right:
        charts.show(by_prior_chart(varied), name="effect by prior", frame=table, alt="The effect under other priors")


def _adjustment(found: Effect, ranking: Ranking) -> None:
    data, exposure = state.current().data, found.question.exposure
    st.markdown(
        f"Of the variables that come before {text.plain(exposure)}, each plausible network picks those that lead to it "
        f"or to {text.plain(found.question.outcome)}. Any other that moves the estimate is added. The answer is the "
        "average of these regressions, by the networks' weights."
    )
    places = {"before": found.order.before, "open": found.order.open, "after": found.order.after}
    lines = [
        (name, place, round(found.adjustment.get(name, 0.0), 2))
        for place, names in places.items()
        for name in data.variables
        if name in names
    ]
    table = pd.DataFrame(lines, columns=["variable", "place", "weight"])
    columns = {
        "variable": "Variable",
        "place": "Before or after the exposure",
        "weight": st.column_config.ProgressColumn("Regressions that adjust for it", format="percent", max_value=1),
    }
    table = table.iloc[np.argsort(-table.weight.to_numpy(float), kind="stable")]
    charts.table(table, name="adjustment", hide_index=True, column_config=columns)


def _model(found: Effect, ranking: Ranking) -> None:
    data = state.current().data
    st.markdown("The Model page fits the best network alone, and so can answer a slightly different question.")
    if answers := jobs.value("effect_model", (found,), lambda job: effects.model_answers(data, found, ranking.prior)):
        st.markdown("\n".join(f"- {text.plain(sentence)}" for sentence in answers.sentences))
