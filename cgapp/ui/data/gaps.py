"""The Missing values tab: the pattern of gaps, what becomes of them, and what the incomplete rows add."""

from typing import TYPE_CHECKING

import streamlit as st

from cgapp.data import Dataset
from cgapp.data.gap_pattern import gap_pattern, treatment
from cgapp.data.parsing.words import Words
from cgapp.data.variables.gaps import row_costs
from cgapp.data.variables.kinds import Decision
from cgapp.drawing.gap_charts import pattern_chart
from cgapp.ui import charts, jobs, shell, state, text, widgets
from cgapp.ui.data.changes import set_gaps, set_incomplete
from cgapp.ui.scheduler import Job
from cgapp.words.searches import AT_RANDOM

if TYPE_CHECKING:
    from cgapp.analysis import CompleteRows

_PER_PAGE = 20
_FEW_VARIABLES, _FEW_ROWS = 12, 5_000  # beyond these, the comparison waits for its button
_FOR_ALL = {"keep": "Use them", "drop": "Drop them"}
_POLICIES = {
    "keep": "Use the rows",
    "drop": "Drop the rows",
    "level": "Make them a level",
    "ignored": "Leave the column out",
}


def missing_values(data: Dataset) -> None:
    """The picture and the choice for all rows, then the links that turn on it, then each column."""
    rows = len(data.decisions[data.variables[0]].cells)  # counted rows are repeated there
    holed = [(place, d, gaps) for place, d in enumerate(data.decisions.values()) if 0 < (gaps := _gaps(d)) < rows]
    if not holed:
        st.markdown("No column in use has a gap.")
        return
    unit = "case" if data.layout.counts else "row"
    _pattern(data, unit)
    _for_all(data, {treatment(decision) for _, decision, _ in holed} & _FOR_ALL.keys())
    if data.gaps is not None:
        _comparison(data)
    st.markdown("**Each column**")
    st.caption("Make gaps a level where they mean “does not apply”. A measurement is cut into bins for that.")
    costs = row_costs(data.decisions.values())
    holed.sort(key=lambda entry: -entry[2])  # an order that no choice changes, so that no line moves under the pointer
    page = widgets.pager("Columns with gaps", len(holed), _PER_PAGE, key="gaps_start", width=230)
    # The choice for all makes the lines anew. A browser can miss one of so many new values, and report its old one.
    usual = data.choices.get("incomplete", "default")
    for place, decision, gaps in holed[page]:
        _column(decision, gaps / rows, _effect(decision, costs.get(decision.name), unit), f"gaps_{usual}_{place}")


def _pattern(data: Dataset, unit: str) -> None:
    pattern = data.cache.get("gap pattern", gap_pattern, data)
    if not pattern.lines:
        return
    holed, has_levels = pattern.rows - pattern.complete, any(line.treatment == "level" for line in pattern.lines)
    share = f"**{holed:,} of {text.count(pattern.rows, unit)}** {'has' if holed == 1 else 'have'} a gap"
    st.markdown(
        f"{share}{', not counting gaps that are a level' * has_levels}. "
        "Columns whose bars lie above one another are missing together."
    )
    caption = "In brackets is the number of gaps. Columns with gaps in the very same rows share a line."
    caption += f" Not drawn: {text.count(pattern.hidden, 'more column')} with gaps." * bool(pattern.hidden)
    charts.show(pattern_chart(pattern, unit), name="gaps", caption=caption, alt="Which columns are missing together")


def _for_all(data: Dataset, treatments: set[str]) -> None:
    if not treatments and "incomplete" not in data.choices:
        return
    widgets.bound(
        st.segmented_control,
        "Rows with gaps",
        key="incomplete",
        value=None if len(treatments) > 1 else min(treatments, default=data.choices.get("incomplete")),
        change=set_incomplete,
        at="incomplete",
        options=list(_FOR_ALL),
        format_func=_FOR_ALL.get,
        required=len(treatments) < 2,
    )
    shell.messages("incomplete")
    if data.gaps is None:
        st.caption("The rows in use are complete, so scores are exact. Using the others too makes them estimates.")
    else:
        st.caption(f"The gaps are drawn at random several times, so results are estimates. {AT_RANDOM}")


def _comparison(data: Dataset) -> None:
    analysis = state.current()
    prior, rules, seed = analysis.prior, analysis.rules, analysis.settings.seed

    def work(job: Job) -> "CompleteRows":
        job(0.0, "Comparing")
        from cgapp.analysis import compare_complete_rows

        return compare_complete_rows(data, prior, rules, seed=seed, progress=job)

    st.markdown("**Which links differ from those of the complete rows?**")
    is_quick = len(data.variables) <= _FEW_VARIABLES and data.rows <= _FEW_ROWS
    if not (outcome := jobs.result("complete_rows", (prior, rules, seed), work, button="Compare", auto=is_quick)):
        return
    links = outcome.value.links
    st.markdown(text.plain(outcome.value.verdict))
    if (differing := links[links.differs]).empty:
        return
    shown = differing[["all_rows", "complete_rows"]].set_index(differing.parent + " – " + differing.child)
    bars = {
        column: st.column_config.ProgressColumn(label, format="%.2f", min_value=0, max_value=1)
        for column, label in (("all_rows", "Probability from all rows"), ("complete_rows", "From the complete rows"))
    }
    charts.table(shown.rename_axis("Link"), name="complete_rows", full=lambda: links, column_config=bars)
    st.caption(
        "Fewer rows show fewer links. A link that only the complete rows show may come from which rows are complete."
    )


def _gaps(decision: Decision) -> int:
    """The column's gaps, and any "NA" that was kept as a level and could be one."""
    column = decision.column
    if isinstance(column, Words) and column.has_na:
        return decision.gaps + int(column.counts[column.labels.index("NA")])
    return decision.gaps


def _policy(decision: Decision) -> str:
    return "level" if decision.rule and _gaps(decision) > decision.gaps else treatment(decision)


def _effect(decision: Decision, cost: tuple[int, int] | None, unit: str) -> str:
    if cost:
        return f"costs {text.count(cost[0], unit)}, {cost[1]:,} of them for this column alone"
    return f"costs no {unit}s" if decision.rule else "left out"


def _column(decision: Decision, share: float, effect: str, key: str) -> None:
    name = text.plain(decision.name)
    with st.container(horizontal=True, vertical_alignment="center", key=key):
        st.progress(share, f"**{name}**: {share:.1%} missing; {effect}", width=440)
        widgets.bound(
            st.segmented_control,
            f"Gaps in {name}",
            key=f"{key}_policy",
            value=_policy(decision),
            change=lambda policy: set_gaps(decision.name, policy),
            at=key,
            options=list(_POLICIES),
            format_func=_POLICIES.get,
            required=True,
            label_visibility="collapsed",
        )
    shell.messages(key)
