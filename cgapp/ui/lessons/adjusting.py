"""Lesson 8: a confounder, a mediator and a collider, and what adjusting for each does."""

from functools import cache

import altair as alt
import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cgapp.data import Dataset, load
from cgapp.drawing.effects import intervals_chart
from cgapp.drawing.network import CAUSAL, CONFOUNDING, LINE
from cgapp.drawing.palette import TEXT
from cgapp.effects import Question, adjusted_effect
from cgapp.ui.lessons import parts
from cgapp.words.answers import Asked

NAME, TITLE = "Adjusting", "Adjusting can help, or harm"

_ROWS, _TRUTH = 2000, -4.0
STRENGTHS = {0: "none", 50: "weak", 75: "medium", 100: "strong"}
_QUESTION = Question("exercise", "pressure")
_CASES = {
    "confounder": ("age", (("age", "exercise"), ("age", "pressure"))),
    "mediator": ("weight", (("exercise", "weight"), ("weight", "pressure"))),
    "collider": ("visits", (("exercise", "visits"), ("pressure", "visits"))),
}
_STORIES = {
    "confounder": "Older people exercise less, and have higher pressure.",
    "mediator": "Exercise lowers weight, and that lowers pressure.",
    "collider": "Both sports injuries and high pressure lead to visits to the doctor.",
}
_MORALS = {
    "confounder": "**Adjust for a confounder.** Unadjusted, exercise gets the credit for being young: {plain}. Among "
    "people of the same age the effect is {adjusted}.",
    "mediator": "**Do not adjust for a mediator.** The plain comparison is right: {plain}. Holding weight fixed "
    "removes the part that goes through it, and leaves {adjusted}.",
    "collider": "**Do not adjust for a collider.** The plain comparison is right: {plain}. Among people with as many "
    "visits, those who exercise must have less other reason to go, which gives {adjusted}.",
}


def show(side: DeltaGenerator, stage: DeltaGenerator) -> None:
    """The same true effect in three simulated studies, with and without the third variable."""
    with side:
        st.markdown(f"In {_ROWS:,} simulated people, exercise lowers blood pressure by exactly {-_TRUTH:g} mmHg.")
        role = parts.control(
            "The third variable is a", "role", list(_CASES), "confounder", widget=st.segmented_control, shown=str
        )
        strength = parts.control("Strength of its arrows", "strength", list(STRENGTHS), 75, shown=STRENGTHS.__getitem__)
        st.markdown(_STORIES[role])
    (third, arrows), data = _CASES[role], study(role, strength)
    plain, adjusted = (adjusted_effect(data, _QUESTION, names) for names in ((), (third,)))
    table = pd.DataFrame([plain, adjusted]).assign(answer=["Unadjusted", f"Adjusted for {third}"])
    with stage:
        direct, colour = ("exercise", "pressure"), {"confounder": CONFOUNDING, "mediator": CAUSAL}.get(role, LINE)
        with st.container(horizontal_alignment="center"):
            parts.network(
                (direct, *arrows),
                "The true network",
                data=data,
                positions={"exercise": (-150, 50), "pressure": (150, 50), third: (0, -50)},
                causal=(direct, *arrows) if role == "mediator" else (direct,),
                confounding=arrows if role == "confounder" else (),
                tags={"exercise": ("exposure", CAUSAL), "pressure": ("outcome", CAUSAL), third: (role, colour)},
                width=520,
            )
        chart = intervals_chart(table, Asked("exercise", "pressure", None, None, 0.9, "mmHg"), row_height=64)
        parts.chart(chart + _truth_line(), "The estimates with their 90% intervals", table)
        st.caption(
            "The dashed line is the truth. In all three studies the third variable is related to both of the others, "
            "so the data cannot tell its part. You must say what came first."
        )
    with side:
        numbers = {"plain": f"{plain.estimate:.1f}", "adjusted": f"{adjusted.estimate:.1f}"}
        moral = _MORALS[role].format(**numbers).replace("-", "−")
        parts.takeaway(moral if strength else f"With no arrows, {third} is unrelated, and adjusting changes nothing.")


def _truth_line() -> alt.Chart:
    line = alt.Chart(pd.DataFrame({"value": [_TRUTH]})).mark_rule(color=TEXT, strokeDash=[5, 4], strokeWidth=1.5)
    return line.encode(x="value:Q")


@cache
def study(role: str, strength: int) -> Dataset:
    """People in whom the third variable has this role, with `strength` in percent."""
    random, share = np.random.default_rng(3), strength / 100
    own, noise, chance = random.normal(size=(3, _ROWS))
    exercise = chance - share * own * (role == "confounder") > 0
    pressure = 130 + _TRUTH * exercise + 6 * noise
    if role == "confounder":
        third, pressure = 50 + 10 * own, pressure + 6 * share * own
    elif role == "mediator":  # of the whole effect, `share` goes through weight
        third, pressure = 80 + 6 * own - 6 * share * exercise, pressure + 4 * own * (share > 0)
    else:
        third = 8 + own + share * (2 * exercise + (pressure - 130) / 4)
    columns = {"exercise": np.where(exercise, "yes", "no"), "pressure": pressure, _CASES[role][0]: third}
    return load(pd.DataFrame(columns), continuous=list(columns)[1:])
