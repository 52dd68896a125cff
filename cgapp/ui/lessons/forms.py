"""A lesson on why forms matter: a risk that needs a logit, and an arrow that separate regressions lose."""

from dataclasses import replace
from functools import cache

import altair as alt
import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cgapp.data import examples, load
from cgapp.drawing.palette import TEXT
from cgapp.drawing.size_charts import series_style, zero_line
from cgapp.graph import Constraints
from cgapp.model import DiscreteAnswer, fit
from cgapp.search import family_score, learn
from cgapp.ui import text
from cgapp.ui.lessons import parts

NAME, TITLE = "Forms", "Why forms matter"

_PARTS = {"risk": "A risk", "parents": "Many parents"}
_MODELS = {"Default model": "either", "Bøttcher’s model": "separate"}
_AGES, _ROWS, _OTHERS, _EFFECT = range(30, 85, 5), 300, range(7), 0.6
_DEPTH = -30


def show(side: DeltaGenerator, stage: DeltaGenerator) -> None:
    """One of the lesson's two parts."""
    with side:
        part = parts.control(
            "Part", "part", list(_PARTS), "risk", widget=st.segmented_control, shown=_PARTS.__getitem__
        )
    (_risk if part == "risk" else _parents)(side, stage)


def _risk(side: DeltaGenerator, stage: DeltaGenerator) -> None:
    with side:
        st.markdown("We know that age comes before disease. What is the risk for 2,000 simulated patients?")
        age = parts.control("Age", "age", _AGES, 70)
    frame = _risks()
    x = alt.X("age:Q", title="Age", scale={"zero": False, "nice": False, "padding": 12})
    y = alt.Y("risk:Q", title="Risk of disease", axis={"format": "%", "tickCount": 5})
    lines = alt.Chart(frame.melt("age", list(_MODELS), "series", "risk")).mark_line(strokeWidth=3)
    dots = alt.Chart(frame.rename(columns={"Patients": "risk"})).mark_circle(size=90, color=TEXT)
    here = alt.Chart(pd.DataFrame({"age": [age]})).mark_rule(color=TEXT, strokeDash=[3, 4]).encode(x=x)
    chart = alt.layer(here, lines.encode(x=x, y=y, **series_style(list(_MODELS))), dots.encode(x=x, y=y), height=400)
    with stage:
        parts.chart(chart, "The risk by age", frame)
        st.caption(
            "A dot is the share of patients within two years of that age. A **logistic regression** lets a measurement "
            "be a category’s parent: each year multiplies the odds by the same factor."
        )
    at = frame.set_index("age").loc[age]
    with side:
        parts.takeaway(
            f"At {age}, **{at['Patients']:.0%}** of the patients have the disease, and the default model says "
            f"**{at['Default model']:.0%}**. Bøttcher’s cannot have the arrow age → disease, so it says "
            f"**{at['Bøttcher’s model']:.0%}** at every age."
        )


@cache
def _risks() -> pd.DataFrame:
    patients = examples.heart()[["age", "disease"]]
    data, rules = load(patients), Constraints(tiers=[["age"], ["disease"]])
    shares = [(patients.disease[(patients.age - age).abs() <= 2] == "yes").mean() for age in _AGES]
    frame = pd.DataFrame({"age": _AGES, "Patients": shares})
    for name, regression in _MODELS.items():
        prior = replace(parts.PRIOR, regression=regression)
        model = fit(data, learn(data, prior, rules, top=1).networks[0].arrows, prior)
        answers = (model.what_if({"age": age})["disease"] for age in _AGES)
        frame[name] = [answer.probabilities["yes"] for answer in answers if isinstance(answer, DiscreteAnswer)]
    return frame


def _parents(side: DeltaGenerator, stage: DeltaGenerator) -> None:
    with side:
        st.markdown(f"In {_ROWS} rows, a treatment raises y by {_EFFECT}. Other yes/no causes shift y too.")
        others = parts.control("Other causes", "others", _OTHERS, 3)
    frame = _evidence()
    x = alt.X("others:Q", title="Other causes of y", scale={"nice": False, "padding": 12}, axis={"tickMinStep": 1})
    y = alt.Y("value:Q", title="Log Bayes factor for treatment → y", scale={"domain": [_DEPTH, 20], "nice": False})
    lines = alt.Chart(frame.melt("others", var_name="series")).mark_line(strokeWidth=3, clip=True)
    here = alt.Chart(pd.DataFrame({"others": [others]})).mark_rule(color=TEXT, strokeDash=[3, 4]).encode(x=x)
    chart = alt.layer(here, lines.encode(x=x, y=y, **series_style(list(_MODELS))), zero_line(), height=400)
    with stage:
        parts.chart(chart, "The evidence for the treatment", frame)
        st.caption(
            "Above zero the arrow wins. Bøttcher’s model gives every group its own mean and spread. The default also "
            "tries an **additive** regression, in which each parent only shifts the mean, and weighs the two."
        )
    default, paper = frame.loc[others, list(_MODELS)]
    groups = 2 ** (others + 1)
    verdict = "keeps" if paper > np.log(3) else "loses" if paper < -np.log(3) else "cannot decide on"
    with side:
        parts.takeaway(
            f"Bøttcher’s model needs **{2 * groups}** numbers for {groups} groups, and **{verdict}** the true arrow. "
            f"The additive form needs **{others + 3}**, and the default model keeps it by {text.odds(default)} to 1."
        )


@cache
def _evidence() -> pd.DataFrame:
    random = np.random.default_rng(0)
    causes, noise = random.integers(0, 2, (len(_OTHERS), _ROWS)), random.normal(size=_ROWS)
    names, rows = ["treatment", *(f"cause {number}" for number in _OTHERS[1:])], []
    for others in _OTHERS:
        own = names[: others + 1]
        table = pd.DataFrame(dict(zip(own, causes, strict=False)))
        table["y"] = _EFFECT * causes[0] + causes[1 : others + 1].sum(axis=0) + noise
        data, row = load(table, discrete=own, continuous=["y"]), dict[str, float](others=others)
        for name, regression in _MODELS.items():
            prior = replace(parts.PRIOR, regression=regression)
            row[name] = family_score(data, "y", own, prior) - family_score(data, "y", own[1:], prior)
        rows.append(row)
    return pd.DataFrame(rows)
