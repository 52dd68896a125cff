"""One network taken as true: its adjustment sets, and the independences that it implies."""

import pandas as pd
import streamlit as st

from cgapp import effects
from cgapp.choices import Analysis
from cgapp.effects import Effect, Question
from cgapp.graph import Arrows
from cgapp.progress import Progress
from cgapp.search import Ranking
from cgapp.ui import charts, jobs, shell, state, text, widgets
from cgapp.words import answers

_MOST_SETS, _MOST_LISTED, _UNASKED_UP_TO = 20, 200, 30


def own_networks() -> dict[str, Arrows]:
    """The drawn and the named ones. A learned network's directions are partly arbitrary, so none is on offer."""
    own = list(widgets.known_networks().items())[-1 - len(state.current().named) :]  # the ranked ones come first
    return {label: arrows for label, arrows in own if arrows}


def show(found: Effect, ranking: Ranking) -> None:
    """For one of the visitor's own networks."""
    analysis, question, known = state.current(), found.question, own_networks()
    if not known:
        st.markdown(
            "If you have a network in mind, this tab lists the sets that it says to adjust for, and checks it against "
            "the data. Draw or import one on the Prior page, or name one on the Networks page."
        )
        shell.link("prior", "Draw a network")
        return
    _, arrows = widgets.network_box("Network", known, key="effect_network", sizes=True, width=360)
    st.caption("Here every arrow is taken as a cause in the direction drawn, whatever the tiers say.")
    if absent := [name for name in (question.exposure, question.outcome) if name not in set().union(*arrows)]:
        st.warning(f"This network has no arrow at {text.plain(text.listing(absent))}.", icon=":material/warning:")
    left, right = shell.drawing_and_words((1, 1), key="effect_given")
    with left:
        inputs = arrows, question
        if (sets := jobs.value("effect_sets", inputs, lambda job: _sets(analysis, arrows, question, job))) is not None:
            verdict = answers.adjustment_sets(found.asked, list(sets.adjusted_for), is_cut=len(sets) == _MOST_SETS)
            st.markdown(f"**What to adjust for.** {text.plain(verdict)}")
            if len(sets):
                names = sets.adjusted_for.map(lambda each: ", ".join(each) or "nothing")
                sized = [answers.sized(found.asked, ends) for ends in sets.iloc[:, 1:].itertuples(index=False)]
                shown = pd.DataFrame({"Adjusted for": names, "Effect": sized})
                charts.table(
                    shown, name="adjustment-sets", full=lambda: sets.assign(adjusted_for=names), hide_index=True
                )
    with right:
        _independences(analysis, arrows)


def _sets(analysis: Analysis, arrows: Arrows, question: Question, progress: Progress) -> pd.DataFrame:
    sets, lines = effects.adjustment_sets(arrows, question.exposure, question.outcome, most=_MOST_SETS), []
    for number, names in enumerate(sets):
        progress(number / len(sets), "Adjusting for each set")
        lines.append((names, *effects.adjusted_effect(analysis.data, question, names)))
    return pd.DataFrame(lines, columns=["adjusted_for", *effects.Estimate._fields])


def _independences(analysis: Analysis, arrows: Arrows) -> None:
    outcome = jobs.result(
        "independences",
        (arrows, analysis.prior),
        lambda job: effects.implied_independences(analysis.data, arrows, analysis.prior, progress=job),
        button="Check it against the data",
        auto=len(analysis.data.variables) <= _UNASKED_UP_TO and "always",
        stale="This network has not been checked.",
    )
    if not outcome or not outcome.fresh:
        return
    table = outcome.value.table
    st.markdown(f"**Does it fit?** {text.plain(outcome.value.verdict)}")
    if len(table):
        lines = [
            (answers.independence(first, second, given), "" if pd.isna(log_factor) else text.odds(log_factor), against)
            for first, second, given, log_factor, against in table.head(_MOST_LISTED).itertuples(index=False)
        ]
        shown = pd.DataFrame(lines, columns=["The network says", "Odds against", "Contradicted"])
        charts.table(
            shown,
            name="independences",
            full=lambda: table.assign(given=table.given.map(", ".join)),
            hide_index=True,
            height=min(250, 38 + 35 * len(shown)),
        )
