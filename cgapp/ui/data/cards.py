"""One card for each column: its distribution, its type, the reason, and the other choices."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from cgapp.data import Dataset, Factor, Measure
from cgapp.data.cells import spelled
from cgapp.data.parsing.columns import Numbers
from cgapp.data.parsing.dates import DATE_RULES
from cgapp.data.reading.provenance import Provenance
from cgapp.data.variables.kinds import Decision
from cgapp.ui import charts, shell, text, widgets
from cgapp.ui.data import changes, layout
from cgapp.ui.data.number_lists import parse_list
from cgapp.ui.data.plots import LEAST_WIDTH, distribution

KINDS = {"discrete": "Discrete", "continuous": "Continuous", "ignored": "Left out"}
_TRANSFORMS = {"none": "None", "normalise": "Normalise", "log": "Logarithm"}
_PER_PAGE, _MOST_UNPAGED = 12, 16
# Streamlit has no container whose equal columns wrap to the window.
_GRID = f"""<style>
.st-key-cards {{display: grid; grid-template-columns: repeat(auto-fill, minmax({LEAST_WIDTH + 32}px, 1fr));
  align-items: stretch}}
</style>"""


def column_cards(data: Dataset) -> None:
    """A page of cards, with a search where there are more."""
    st.caption(
        "A **discrete** variable has a few levels, like a species. A **continuous** one is a measurement. "
        "A link between the two points to the measurement, unless your constraints say otherwise."
    )
    cards = list(enumerate(data.decisions.values()))
    if len(cards) > _MOST_UNPAGED:
        cards = _visible(cards)
    labels = Provenance.of(data.table).labels
    st.html(_GRID)
    with st.container(key="cards"):
        for place, decision in cards:
            with st.container(border=True, height="stretch", gap="xsmall", key=f"column_{place}"):
                _card(data, decision, f"column_{place}", labels.get(decision.name))


def _visible(cards: list[tuple[int, Decision]]) -> list[tuple[int, Decision]]:
    with st.container(horizontal=True, vertical_alignment="center"):
        hidden: dict[str, Any] = {"label_visibility": "collapsed"}
        search = {"placeholder": "Find a column", "icon": ":material/search:", "width": 220}
        sought = widgets.kept(st.text_input, "Find a column", key="data_search", default="", **search, **hidden)
        shown = {"all": "All"} | KINDS
        choices = {"options": list(shown), "format_func": shown.get, "required": True}
        kind = widgets.kept(st.pills, "Show", key="data_kind", default="all", **choices, **hidden)
        cards = [(i, d) for i, d in cards if sought.casefold() in d.name.casefold() and kind in ("all", d.kind)]
        page = widgets.pager("Columns shown", len(cards), _PER_PAGE, key="data_start", width=160, **hidden)
    if not cards:
        st.info("No column matches. Clear the search, or show all.", icon=":material/search_off:")
    return cards[page]


def _card(data: Dataset, decision: Decision, key: str, label: str | None) -> None:
    name = text.plain(decision.name)
    if decision.name in (data.layout.counts, data.layout.subject):
        st.markdown(f"**{name}**")
        st.caption(f"{text.plain(decision.reason)} Change that under **{layout.TAB}**.")
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
        st.markdown(f"**{name}**", width="stretch")
        menu = st.popover("Options", type="tertiary", size="small", key=f"{key}_options", on_change="rerun")
    if menu.open:
        with menu, st.container(width=320, gap="xsmall"):
            _options(data, decision, key)
    if chart := distribution(decision):
        charts.draw(chart, width="content" if "hconcat" in chart else "stretch")
    widgets.bound(
        st.segmented_control,
        f"Type of {name}",
        key=f"{key}_kind",
        value=decision.kind,
        change=lambda kind: changes.set_kind(decision.name, kind),
        at=key,
        options=list(KINDS),
        format_func=KINDS.get,
        required=True,
        label_visibility="collapsed",
        width="stretch",
    )
    st.caption((f"*{text.plain(label)}.* " if label else "") + text.plain(decision.reason))
    shell.messages(key)


def _options(data: Dataset, decision: Decision, key: str) -> None:
    name, rule, column = decision.name, decision.rule, decision.column

    def control(widget: Callable[..., Any], label: str, value: Any, change: Callable[[Any], None], **more: Any) -> None:
        widgets.bound(widget, label, key=f"{key}_{label}", value=value, change=change, at=f"{key}_menu", **more)

    def chosen(option: str) -> Any:
        return data.choices_by_variable.get(option, {}).get(name)

    if isinstance(column, Numbers) and column.is_date:
        control(
            st.pills,
            "Use the date as",
            chosen("dates"),
            lambda new: changes.set_date(name, new),
            options=DATE_RULES,
            format_func=str.capitalize,
        )
    if isinstance(rule, Measure):
        control(
            st.segmented_control,
            "Transform",
            chosen("transform") or ("none" if rule.transform.is_identity else "normalise"),
            lambda new: changes.change_column(name, transform=new),
            options=list(_TRANSFORMS),
            format_func=_TRANSFORMS.get,
            required=True,
        )
        st.caption("A skewed column attracts false parents. Predictions always come back in its own units.")
    if isinstance(column, Numbers) and column.shape.distinct > 2:
        cuts = rule.cuts if isinstance(rule, Factor) else ()
        control(
            st.segmented_control,
            "Bins with equal numbers of rows",
            chosen("bins") if chosen("bins") in range(2, 7) else None if cuts else 0,
            lambda new: changes.set_bins(name, new),
            options=[0, *range(2, 7)],
            format_func=lambda count: str(count or "None"),
        )
        typed = "; ".join(map(spelled, chosen("bins"))) if isinstance(chosen("bins"), list) else ""
        cut_at = {"placeholder": "For example 18; 65", "help": "Each number is the upper end of a bin."}
        control(
            st.text_input, "Or cut at", typed, lambda new: changes.set_bins(name, parse_list(new, column)), **cut_at
        )
    if (isinstance(rule, Factor) and not rule.cuts) or (rule is None and not isinstance(column, Numbers)):
        control(
            st.number_input,
            "Merge levels with fewer rows than",
            chosen("merge") or 0,
            lambda new: changes.change_column(name, merge=new),
            min_value=0,
            step=5,
            help="They become one level, (other).",
        )
    if isinstance(column, Numbers) and not column.is_date:
        control(
            st.text_input,
            "Codes that mean missing",
            "; ".join(map(spelled, column.format.missing)),
            lambda new: changes.change_column(name, missing=parse_list(new, column)),
            placeholder="For example -999",
        )
    shell.messages(f"{key}_menu")
    if changes.has_choices(data, name):
        reset = shell.action(changes.reset_column, name, at=f"{key}_menu")
        st.button("Back to the defaults", key=f"{key}_reset", icon=":material/restart_alt:", on_click=reset)
