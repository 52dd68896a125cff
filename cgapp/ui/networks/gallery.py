"""The ranked networks as pictures, like the paper's tables, and as numbers."""

from typing import TYPE_CHECKING, Any

import pandas as pd
import streamlit as st

from cgapp.drawing.network import rules_legend
from cgapp.drawing.nodes import node_width
from cgapp.formats import Nodes
from cgapp.ui import charts, graph, state, text, widgets
from cgapp.ui.networks import actions

if TYPE_CHECKING:
    from cgapp.search import Network, Ranking

_PER_PAGE = 8
# The widest drawings, in pixels, that can still be read at four and at two to a row.
_SMALL, _MEDIUM = 450, 1100


def gallery(ranking: "Ranking") -> None:
    """A card for each network on the chosen page of the ranking."""
    networks, (xs, ys) = ranking.networks, zip(*state.positions().values(), strict=True)
    span = max(max(xs) - min(xs), 2 * (max(ys) - min(ys)))
    wide, medium = span > _MEDIUM, _SMALL < span <= _MEDIUM
    st.caption(
        "**Odds** compare a network’s posterior probability with the best one’s. Against the best, an arrow marked + "
        f"is added and one marked − is dropped{'; only the variables concerned are drawn' * wide}. "
        f"**Equivalent** networks state the same independences, and count as one. {_coverage(ranking)} "
        f"{text.plain(rules_legend(state.current().rules))}"
    )
    columns, width, key = (2, 480, "gallery_large") if medium else (4, 220, "gallery")
    grid = st.grid(columns, min_column_width=width, border=True, key=key)
    page, pages = 1, range(1, (len(networks) - 1) // _PER_PAGE + 2)
    if len(pages) > 1:
        page = widgets.switch(
            "Ranks shown",
            pages,
            key="gallery_page",
            format_func=lambda page: f"{(page - 1) * _PER_PAGE + 1}–{min(page * _PER_PAGE, len(networks))}",
            label_visibility="collapsed",
        )
    for rank, network in list(enumerate(networks, 1))[(page - 1) * _PER_PAGE : page * _PER_PAGE]:
        with grid.container(key=f"card_{rank}", gap="xsmall", height="stretch"):
            _card(rank, network, networks[0], wide)


def table(ranking: "Ranking") -> None:
    """Every listed network, with the parts of its posterior apart."""
    best, column = ranking.networks[0], st.column_config
    equal = widgets.kept(
        st.toggle,
        "Equal prior weight for each equivalence class",
        key="equal_classes",
        default=False,
        help="Otherwise a class weighs more the more networks it holds. This changes only the weights, not the order.",
    )
    frame = pd.DataFrame(
        {
            "Rank": rank,
            "Odds": text.odds(network.log_odds),
            "Log score": network.log_score,
            "Log prior": network.log_prior,
            "Class size": "not counted" if network.equivalent is None else text.big(network.equivalent),
            "Weight": weight,
            "Arrows": len(network.arrows),
            "Against the best": graph.differences(network, best).in_words(6),
        }
        for rank, (network, weight) in enumerate(
            zip(ranking.networks, ranking.weights(equal_classes=equal), strict=True), 1
        )
    )
    st.caption(
        "**Log score:** how well the network predicts the table. **Log prior:** what the DAG prior adds. "
        "**Class size:** the allowed networks that are equivalent to it, stating the same independences. "
        "**Weight:** its share when the listed networks are averaged, which is not a posterior probability."
    )
    formats = {name: column.NumberColumn(format="%.3f") for name in ("Log score", "Log prior", "Weight")}
    formats |= {name: column.TextColumn(alignment="right") for name in ("Odds", "Class size")}
    charts.table(frame, name="ranking", full=ranking.table, hide_index=True, column_config=formats)


def _coverage(ranking: "Ranking") -> str:
    if ranking.coverage is None:
        return "How much of the posterior probability the listed networks hold is not known."
    share = (
        "over 99.9%"
        if ranking.coverage > 0.999
        else "under 0.1%"
        if ranking.coverage < 0.001
        else f"{ranking.coverage:.1%}"
    )
    return f"With their equivalents, the {len(ranking.networks)} listed hold **{share}** of the posterior probability."


def _card(rank: int, network: "Network", best: "Network", wide: bool) -> None:
    data, differences = state.current().data, graph.differences(network, best)
    size = network.equivalent or 1
    equivalents = f" :gray[· {text.big(size)} equivalent]" if size > 1 else ""
    st.markdown(f":gray[No. {rank}] &nbsp; odds **{text.odds(network.log_odds)}**{equivalents}")
    marks: dict[str, Any] = {"reversible": network.reversible, **differences.marks}
    if wide and (near := differences.variables):
        nodes = Nodes([name for name in data.variables if name in near], data.discrete)
        among = [arrow for arrow in network.arrows if near.issuperset(arrow)]
        graph.picture(among, data=nodes, positions=_closed_up(near), rules=state.current().rules, **marks)
    else:
        graph.picture(network.arrows, **marks)
    st.caption(text.plain(differences.in_words()) or "The best network.")
    with st.container(
        horizontal=True, horizontal_alignment="distribute", vertical_alignment="bottom", height="stretch"
    ):
        st.button(
            "Enlarge",
            key=f"show_{rank}",
            type="tertiary",
            icon=":material/zoom_in:",
            on_click=actions.show,
            args=(widgets.rank_label(rank),),
        )
        actions.use_as_prior(network.arrows, key=f"adopt_{rank}", type="tertiary", icon=":material/draw:")


def _closed_up(names: set[str]) -> dict[str, tuple[float, float]]:
    """The variables as they stand to each other in every drawing, without the space that the others take."""
    places, across = state.positions(), max(map(node_width, names)) + 40
    columns, rows = (sorted({places[name][axis] for name in names}) for axis in (0, 1))
    return {name: (across * columns.index(places[name][0]), 62 * rows.index(places[name][1])) for name in names}
