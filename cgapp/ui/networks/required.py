"""The arrows of a network that are there by rule, with what the data alone say about them."""

import streamlit as st

from cgapp.graph import Arrow, Arrows
from cgapp.prior import Prior
from cgapp.ui import jobs, state, text
from cgapp.ui.scheduler import Job


def verdicts(arrows: Arrows, prior: Prior) -> dict[Arrow, str]:
    """The evidence on each required arrow among `arrows`, in words; empty while it is being worked out."""
    analysis = state.current()
    data, rules, seed = analysis.data, analysis.rules, analysis.settings.seed

    def work(job: Job) -> dict[Arrow, str]:
        from cgapp.analysis import required_evidence

        found = required_evidence(data, arrows, prior, rules, seed=seed, progress=job)
        return {arrow: evidence.verdict for arrow, evidence in found.items()}

    if not set(arrows) & set(rules.required):
        return {}
    return jobs.value("required", (arrows, prior, rules, seed), work) or {}


def listed(found: dict[Arrow, str]) -> None:
    """The `verdicts`, folded away where there are many."""
    lines = [f"**{text.plain(text.arrow(arrow))}.** {text.plain(words)}" for arrow, words in found.items()]
    if len(lines) > 2:
        with st.expander(
            f"{len(lines):,} arrows are required by your rules, and are no findings", icon=":material/lock:"
        ):
            st.markdown("\n".join(f"- {line}" for line in lines))
    else:
        for line in lines:
            st.caption(f":material/lock: {line}")
