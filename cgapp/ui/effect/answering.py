"""The sentence, the picture and the two estimates."""

import streamlit as st

from cgapp.drawing.effects import effect_picture, intervals_chart
from cgapp.effects import Effect, Status
from cgapp.ui import charts, downloads, graph, shell, state, text
from cgapp.ui.effect import replying

_STYLE = """<style>
.st-key-effect_sentence p { font-size: 1.25rem; line-height: 1.45; }
.st-key-effect_picture img { max-height: 440px; object-fit: contain; }
</style>"""


def show(found: Effect) -> None:
    """Lead with the answer. Where there is none, say what would give one."""
    st.html(_STYLE)
    with st.container(key="effect_sentence"):
        st.markdown(text.plain(found.sentence))
    for warning in found.warnings:
        st.warning(text.plain(warning), icon=":material/warning:")
    if not found.order.has_path:
        shell.link("constraints", "Change the rules")
        return
    picture, words = shell.drawing_and_words((7, 5))
    with picture:
        _picture(found)
    with words:
        if found.status == Status.OPEN:
            with st.container(border=True, gap="xsmall", key="effect_ask"):
                st.markdown(f"**Which came before {text.plain(found.question.exposure)}?**")
                replying.ask(found)
        if (table := found.table()).estimate.notna().any():
            charts.show(
                intervals_chart(table, found.asked),
                name="effect",
                frame=table,
                alt="The adjusted and the unadjusted estimate",
                caption=f"Bars are {100 * found.question.level:g}% intervals. Unadjusted is the plain comparison.",
            )
        for note in found.notes:
            st.markdown(text.plain(note))
        if found.status == Status.ANSWERED:
            st.caption(text.plain(found.assumption))
            if found.undecided:
                with st.expander("Say which came first", type="compact"):
                    replying.ask(found)


def _picture(found: Effect) -> None:
    analysis = state.current()
    nodes, arrows, places, marks, legend = effect_picture(analysis.data, found, analysis.rules, state.positions())
    with st.container(key="effect_picture", horizontal_alignment="center"):
        graph.picture(
            arrows, data=nodes, positions=places, alt=f"The best network, marked for {found.question}", **marks
        )
    with st.container(horizontal=True, wrap=False):
        st.caption(text.plain(legend))
        downloads.menu("effect-network", downloads.network_files(nodes, arrows, places, **marks))
