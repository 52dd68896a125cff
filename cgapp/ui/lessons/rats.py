"""Lesson 1: Bøttcher's rat experiment (§9), from the table to the ranking."""

from functools import cache
from itertools import product
from typing import Any

import altair as alt
import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cgapp.analysis import compare_networks
from cgapp.choices import Analysis
from cgapp.drawing.palette import CATEGORIES
from cgapp.graph import Arrows, Constraints, count_allowed
from cgapp.prior import Prior, Regression, local_master, prior_parameters
from cgapp.search import Ranking, learn
from cgapp.ui import charts, text
from cgapp.ui.examples import rat_analysis
from cgapp.ui.lessons import parts

NAME, TITLE = "The rats", "From 24 rats to a ranking"

_DRUG, _SEX = (("drug", "w1"), ("w1", "w2")), (("sex", "w1"), ("sex", "w2"))
_TABLES = {2: ((), 12), 3: ((), 12), 4: ((), 2000), 5: (_DRUG, 12), 6: (_DRUG, 2000), 7: (_SEX, 12), 8: (_SEX, 2000)}
_FINDINGS = {
    2: "With no constraints, the drug acts on the first week, and the first week on the second.",
    3: "The design rules out a link between sex and drug, and time rules out an arrow from w2 to w1.",
    4: "2,000 imaginary rats with no dependences drown 24 real ones: every network is nearly as good as the best.",
    5: "A prior network that agrees with the data shuffles the leaders. All of them keep its two arrows.",
    6: "Every network that contains the prior network nearly ties. The rest fall far behind.",
    7: "A wrong prior network worth 12 rats changes little: fitted to the data, its arrows are weak.",
    8: "Worth 2,000 rats, even those weak arrows reach the top. The answer is now mostly the prior.",
}


@cache
def example() -> Analysis:
    """The rats with the paper's settings, apart from any visitor's copy."""
    return rat_analysis()


def show(side: DeltaGenerator, stage: DeltaGenerator) -> None:
    """One step of the analysis, under the settings of one of the paper's tables."""
    steps = {
        "The data": _data,
        "The prior network": _prior_network,
        "The imaginary database": _database,
        "Local masters": _masters,
        "The score": _score,
        "The ranking": _ranking,
    }
    with side:
        step = parts.control("Step", "step", range(1, 7), 1, widget=st.segmented_control)
        table = parts.control("Settings of Bøttcher's table", "table", list(_TABLES), 3, widget=st.segmented_control)
    title, draw = list(steps.items())[step - 1]
    with stage:
        st.subheader(f"{step}. {title}", anchor=False)
        words = draw(table)
    with side:
        parts.takeaway(words)
        network, size = _TABLES[table]
        st.caption(
            f"Table {table}: {text.listing(map(text.arrow, network)) or 'no arrows'} in the prior network, "
            f"{size:,} imaginary rats, {'no constraints' if table == 2 else 'constraints of design and time'}."
        )


def _prior(table: int) -> Prior:
    network, size = _TABLES[table]
    return Prior(iss=size, network=network, scale="bottcher", arrow_odds=1)


@cache
def _ranked(table: int) -> Ranking:
    return learn(example().data, _prior(table), Constraints() if table == 2 else example().rules, top=88)


def _picture(arrows: Arrows, name: str, **marks: Any) -> None:
    parts.network(arrows, name, data=example().data, positions=example().positions, **marks)


def _matrix(matrix: np.ndarray) -> str:
    return "$\\begin{pmatrix}" + "\\\\".join(" & ".join(map(_number, row)) for row in matrix) + "\\end{pmatrix}$"


def _number(value: float) -> str:
    return f"{round(value, 2 if abs(value) < 20 else 1) + 0.0:g}"


def _data(table: int) -> str:
    frame = example().data.frame
    dots = alt.Chart(frame).mark_point(size=190, strokeWidth=2.5, opacity=0.9)
    chart = dots.encode(
        x=alt.X("w1:Q", title="w1: weight lost in week 1", axis={"tickCount": 6}),
        y=alt.Y("w2:Q", title="w2: weight lost in week 2", axis={"tickCount": 6}),
        color=alt.Color("drug:N", scale={"range": CATEGORIES}),
        fill=alt.Fill("drug:N", scale={"range": CATEGORIES}),
        shape=alt.Shape("drug:N"),
        fillOpacity=alt.FillOpacity("sex:N", scale={"domain": ["F", "M"], "range": [0, 1]}, legend=None),
        tooltip=["sex:N", "drug:N", "w1:Q", "w2:Q"],
    )
    parts.chart(chart.properties(height=430), "The rats", frame)
    st.caption("Filled marks are males, and hollow ones females.")
    return (
        "Four male and four female rats got each of three drugs, and their loss of weight was measured after one week "
        "and after two. **Which of the four variables depend on which?**"
    )


def _prior_network(table: int) -> str:
    data, prior = example().data, _prior(table)
    rows = []
    for node, local in prior_parameters(data, prior).items():
        if not isinstance(local, Regression):
            rows.append((node, ", ".join(map("{} {:.2f}".format, data.levels[node], local.probabilities[0]))))
            continue
        for index, levels in enumerate(product(*(data.levels[parent] for parent in local.parents))):
            slopes = "".join(map(" + {:.2f} {}".format, local.slopes[index], local.regressors))
            words = f"mean {local.intercepts[index]:.2f}{slopes}, variance {local.variances[index]:.1f}"
            rows.append((" given ".join([node, *levels]), words))
    with st.container(horizontal=True, vertical_alignment="center", gap="large"):
        _picture(_TABLES[table][0], "The prior network", width=290)
        parts.table(
            {"Variable": [row[0] for row in rows], "What we expect": [row[1] for row in rows]}, "What we expect"
        )
    arrows, size = _TABLES[table]
    if arrows:
        effect, outcome = "Its arrows are not required, but it pulls towards networks that have them", "decide"
    else:
        effect, outcome = "It has no arrows, so it pulls every dependence towards zero", "flatten"
    weight = "gently" if size < data.rows else f"hard enough to {outcome} the ranking"
    return (
        f"The **prior network** is our guess before the data. {effect}: worth {size:,} rats, {weight}. Here its means "
        "and variances are taken from the same 24 rats, so the data are used twice."
    )


def _master_table(table: int, discrete: list[str]) -> None:
    data = example().data
    master = local_master(data, _prior(table), discrete, ["w1", "w2"])
    cells = list(product(*(data.levels[name] for name in discrete)))
    parts.table(
        {
            ", ".join(discrete) or "Group": [", ".join(cell) or "all" for cell in cells],
            "Imaginary rats ν": list(map(_number, master.nu)),
            "Mean μ of w1, w2": [", ".join(map(_number, mean)) for mean in master.mu],
            "Scatter Φ": list(map(_matrix, master.phi)),
        },
        f"Imaginary rats by {text.listing(discrete)}",
    )


def _database(table: int) -> str:
    _master_table(table, ["sex", "drug"])
    return (
        f"We pretend to have seen {_TABLES[table][1]:,} rats that follow the prior network exactly. That number is the "
        "**imaginary sample size**. Each group has a count, a mean and a scatter: its sums of squares and products."
    )


def _masters(table: int) -> str:
    data, prior = example().data, _prior(table)
    with st.container(horizontal=True, vertical_alignment="center", gap="large"):
        _picture((("sex", "w2"), ("w1", "w2")), "The family of w2", width=250, highlight=["w2"])
        single = local_master(data, prior, [], ["w1"])
        counts = {name: ", ".join(map(_number, local_master(data, prior, [name], []).alpha)) for name in data.discrete}
        masters = {name: f"counts α = {words}" for name, words in counts.items()}
        masters["w1"] = ", ".join(
            f"{name} = {_number(value.item())}"
            for name, value in zip("νμΦ", (single.nu, single.mu, single.phi), strict=True)
        )
        parts.table({"Family": list(masters), "Local master": list(masters.values())}, "Local masters")
    st.markdown("The family of w2 is w2, w1 and sex, so the three drugs are pooled within each sex:")
    _master_table(table, ["sex"])
    return (
        "A **family** is a variable with its parents. Its **local master** pools the imaginary rats over everything "
        "outside the family. One imaginary database thus gives a prior for every network, such as the one shown."
    )


def _score(table: int) -> str:
    first, second = _ranked(table).networks[:2]
    found = compare_networks(example().data, first.arrows, second.arrows, _prior(table))
    with st.container(horizontal=True, horizontal_alignment="center", gap="large"):
        for label, network in (("First", first), ("Second", second)):
            with st.container(width=230, gap=None):
                _picture(network.arrows, label, rules=_ranked(table).rules)
                st.markdown(label, text_alignment="center")
    columns = {"First": "first_score", "Second": "second_score", "Difference": "log_factor"}
    logs = {
        label: [*map("{:.2f}".format, found.nodes[column]), f"**{found.nodes[column].sum():.2f}**"]
        for label, column in columns.items()
    }
    parts.table({"Log score of": [*found.nodes.node, "**the network**"], **logs}, "Log scores")
    return (
        "The **score** is the probability of the real rats under a network, with one term for each family. The logs "
        f"differ by {text.number(found.log_factor, 2)}, so the second network has "
        f"**odds of {text.odds(second.log_odds)}** against the first."
    )


def _ranking(table: int) -> str:
    ranking = _ranked(table)
    best = set(ranking.networks[0].arrows)

    def gallery(start: int, stop: int) -> None:
        with st.container(horizontal=True, gap="medium"):
            for rank, network in enumerate(ranking.networks[start:stop], start + 1):
                with st.container(width=180, gap=None):
                    own = set(network.arrows)
                    _picture(
                        network.arrows, f"Network {rank}", rules=ranking.rules, added=own - best, removed=best - own
                    )
                    st.markdown(f"**{text.odds(network.log_odds)}**", text_alignment="center")

    gallery(0, 8)
    st.caption(
        "Under each network are its odds against the best. An arrow marked + is added, one marked − removed. "
        "A **DAG** is a network without cycles, and a **class** holds those that no data can tell apart."
    )
    rest = st.expander(f"The other {len(ranking.networks) - 8}", key="lesson_rest", on_change="rerun")
    if rest.open:
        with rest:
            gallery(8, len(ranking.networks))
            charts.table(ranking.table(), name=f"table {table}", hide_index=True)
    dags = count_allowed(example().data, ranking.rules, ranking.prior)
    return (
        f"**Table {table}** ranks {dags} DAGs in {len(ranking.networks)} "
        f"classes; the last has odds of {text.odds(ranking.networks[-1].log_odds)}. {_FINDINGS[table]}"
    )
