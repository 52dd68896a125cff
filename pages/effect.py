"""What does one variable do to another?"""

from functools import partial

import streamlit as st

from cgapp.ui import shell

shell.page("Effect")

from cgapp import effects  # noqa: E402 - the title appears while the engine loads
from cgapp.ui import jobs, state  # noqa: E402
from cgapp.ui.effect import answering, asking, checking  # noqa: E402
from cgapp.ui.ranking import ranking  # noqa: E402

data, question = state.current().data, asking.boxes()
if question is None:
    st.markdown(
        "**What does one variable do to another?** Choose an exposure, such as a treatment or a habit, and an outcome. "
        "You get the effect in the outcome's own units with an interval, adjusted for what would otherwise distort it."
    )
    st.stop()

search = ranking("The effect needs a new search.")
if search is None or not search.fresh:
    st.stop()
networks = search.value
work = partial(effects.answer, data, question, networks)
found = jobs.value("effect", (question, networks), lambda job: work(progress=job))
if found:
    if networks.cancelled:
        st.caption("The search was stopped early, so this rests on the networks that it had found by then.")
    answering.show(found)
    if found.order.has_path:
        checking.tabs(found, networks)
