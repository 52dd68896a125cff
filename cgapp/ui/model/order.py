"""What an intervention owes to a direction that was only assumed, and the buttons that settle it."""

from dataclasses import replace

import streamlit as st

from cgapp.choices.order import with_order, with_other_outcome
from cgapp.graph import Arrows, Constraints
from cgapp.ui import shell, state, text, widgets
from cgapp.ui.model.choosing import NETWORK
from cgapp.ui.ranking import search_again
from cgapp.words.forms import of_intervention


def ask(assumed: Arrows, network: Arrows) -> None:
    """Name the `assumed` arrows, and ask which end of the first comes first."""
    if not assumed:
        return
    analysis, (category, measurement) = state.current(), assumed[0]
    st.warning(text.plain(of_intervention(assumed, ())), icon=":material/swap_horiz:")
    replies = {
        f"{measurement} comes before {category}": lambda rules: with_order(rules, network, measurement, category),
        f"{category} is the outcome": lambda rules: with_other_outcome(analysis.data, rules, category),
        f"{category} comes before {measurement}": lambda rules: with_order(rules, (), category, measurement),
    }

    def reply(words: str, turns: bool) -> None:
        _settle(words, replies[words](state.current().rules), turns)

    with st.container(horizontal=True, gap="xsmall"):
        for place, words in enumerate(replies):
            action = shell.action(reply, words, place < 2, at="order")
            # By its arrow, so that a second click cannot answer the next question.
            st.button(text.plain(words), key=f"order_{place}_{abs(hash(assumed[0]))}", on_click=action)
    shell.messages("order")


def _settle(words: str, rules: Constraints, turns: bool) -> None:
    """A reply that `turns` the arrow needs a model that can have the reverse, and the network found under it."""
    prior = state.current().prior
    leaves_paper = turns and prior.regression == "separate"
    changes = {"prior": replace(prior, regression="either")} if leaves_paper else {}
    state.change(state.history().now, f"saying that {words}", rules=rules, **changes)
    search_again()
    if turns:
        widgets.select_network(NETWORK, widgets.rank_label(1), {})
    model = " The default model is now in use, since Bøttcher’s cannot turn that arrow round." * leaves_paper
    state.notify(f"Your constraints now say that {text.plain(words)}.{model}")
