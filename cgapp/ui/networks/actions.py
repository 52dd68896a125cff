"""What can be done with a network: show it, make it the prior network, keep it under a name."""

from dataclasses import replace
from typing import Any

import streamlit as st

from cgapp.errors import InputError
from cgapp.graph import Arrows, as_prior_network, logit_arrows
from cgapp.ui import jobs, shell, state, text, widgets
from cgapp.ui.ranking import first_step
from cgapp.words.forms import of_turned

SHOWN = "networks_shown"
_MOST_NAMED = 50


def show(label: str) -> None:
    """From a callback: put that network in the large drawing."""
    outcome = jobs.finished("ranking")
    widgets.select_network(SHOWN, label, widgets.known_networks(outcome.value if outcome else None))
    shell.scroll_to_top()


def adopt(arrows: Arrows) -> None:
    """Make `arrows` the prior network, unless the search would refuse it."""
    analysis = state.current()
    prior = analysis.prior.with_network(as_prior_network(analysis.data, arrows))
    try:
        first_step(replace(analysis, prior=state.with_valid_size(analysis.data, prior)[0]))
    except InputError as error:
        raise InputError(f"That network cannot be the prior network, so nothing was changed. {error}") from error
    state.update(prior=prior)
    if turned := of_turned(logit_arrows(analysis.data, arrows)):
        state.notify(text.plain(turned))


def use_as_prior(arrows: Arrows, *, key: str, **style: Any) -> None:
    """The button of Bøttcher's §9.5."""

    def use() -> None:
        adopt(arrows)
        widgets.select_network(SHOWN, widgets.rank_label(1), {})
        state.notify("That network is now the prior network.")

    in_use = as_prior_network(state.current().data, arrows) == state.current().prior.network
    # By its network, so that a click on its way while the ranking changes cannot reach the next one in this place.
    key = f"{key}_{abs(hash(arrows))}"
    st.button(
        "Is the prior" if in_use else "Use as prior", key=key, on_click=shell.action(use), disabled=in_use, **style
    )


def naming(arrows: Arrows, label: str) -> None:
    """Keep the network under a name; or, if `label` is such a name, forget it."""
    named = state.current().named
    if label in named:
        st.button("Forget", on_click=shell.action(state.update, named={k: v for k, v in named.items() if k != label}))
        return
    with st.popover("Name"), st.form("naming", clear_on_submit=True, border=False):
        st.text_input("Name for this network", key="network_name", max_chars=40)
        st.caption("A named network stays when the search changes, to be compared, fitted or exported.")
        st.form_submit_button("Keep", on_click=shell.action(lambda: _keep(st.session_state["network_name"], arrows)))


def _keep(name: str, arrows: Arrows) -> None:
    name, named = name.strip(), state.current().named
    if not name:
        raise InputError("The name is empty. Type one, such as “my favourite”.")
    if name in named:
        raise InputError(f"A network is already called “{name}”. Choose another name, or forget that one first.")
    if len(named) >= _MOST_NAMED:
        raise InputError(f"There are already {_MOST_NAMED} named networks. Forget one first.")
    state.update(named={**named, name: arrows})
    state.notify(f"Kept as “{text.plain(name)}”.")
