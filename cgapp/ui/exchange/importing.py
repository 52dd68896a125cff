"""A control that reads arrows or constraints from another program's file."""

from typing import Literal

import streamlit as st

from cgapp.formats.importing import KINDS, MOST_BYTES, Structure, parse_structure, read_structure
from cgapp.graph import Arrows, Constraints, logit_arrows
from cgapp.ui import shell, state, text, widgets
from cgapp.ui.networks.actions import adopt
from cgapp.words.forms import of_turned

Target = Literal["prior", "constraints"]


def import_control(target: Target) -> None:
    """A fold in which to upload or paste a structure, see what it holds, and adopt it for this page."""
    key = f"import_{target}"
    title = "Import a prior network" if target == "prior" else "Import constraints"
    with st.expander(title, icon=":material/upload_file:"), shell.guard():
        uploading, pasting = st.columns(2, gap="medium")
        file = uploading.file_uploader(
            "A file from dagitty, bnlearn, pgmpy, Hugin, Tetrad or Graphviz, or a CSV",
            key=f"{key}_file",
            help=f"It may be {KINDS}, or a table with columns from and to. The content tells which.",
            max_upload_size=MOST_BYTES // 10**6,
        )
        pasted = pasting.text_input(
            "Or a model string from bnlearn or deal",
            key=f"{key}_text",
            placeholder="[a][b|a][c|a:b], or dagitty’s dag { a -> b }",
            help="Each variable in brackets, with its parents after the bar. dagitty’s model code can be pasted too.",
            disabled=file is not None,
        )
        if file is None and not pasted.strip():
            return
        skip = st.checkbox("Skip names that the table does not have", key=f"{key}_skip")
        data = state.current().data
        if file is None:
            found = parse_structure(pasted, data, skip_unknown=skip)
        else:
            found = read_structure(file, data, skip_unknown=skip)
        arrows = found.network if target == "prior" else found.arrows
        empty = not arrows and (target == "prior" or found.rules in (None, Constraints()))
        if empty:
            st.warning(f"Nothing can be imported from this {found.kind}.")
        else:
            st.markdown(f"This {found.kind} has {text.plain(_contents(found.rules, arrows))}.")
        turned = of_turned(logit_arrows(data, arrows)) if target == "prior" else ""
        for note in filter(None, (*found.notes, turned)):
            st.caption(text.plain(note))
        if not empty:
            _offer(target, found, key)
        shell.messages(key)


def _contents(rules: Constraints | None, arrows: Arrows) -> str:
    if rules:
        counts = {"time tier": rules.tiers, "required arrow": rules.required, "forbidden arrow": rules.forbidden}
        return text.listing(text.count(len(items), noun) for noun, items in counts.items())
    return f"{text.count(len(arrows), 'arrow')}: {text.listing(map(text.arrow, arrows))}"


def _offer(target: Target, found: Structure, key: str) -> None:
    if target == "prior":
        label = "Use its required arrows as the prior network" if found.rules else "Use as the prior network"
        choices = {label: shell.action(_use_as_prior, found, at=key)}
    elif found.rules:
        choices = {"Add to the constraints": shell.action(_add_rules, found.rules, at=key)}
    else:
        choices = {
            "Require these arrows": shell.action(lambda: _add_rules(Constraints(required=found.arrows)), at=key),
            "Forbid these arrows": shell.action(lambda: _add_rules(Constraints(forbidden=found.arrows)), at=key),
        }
    with st.container(horizontal=True, vertical_alignment="center"):
        for label, action in choices.items():
            st.button(label, on_click=action)
        analysis = state.current()
        if target == "prior" and analysis.prior.network:
            st.caption("It replaces the network drawn above.")
        elif target == "constraints" and found.rules and found.rules.tiers and analysis.rules.tiers:
            st.caption("Its time tiers replace yours.")


def _use_as_prior(found: Structure) -> None:
    adopt(found.network)
    state.notify(f"The prior network now has {text.count(len(found.network), 'arrow')}.")


def _add_rules(new: Constraints) -> None:
    old = state.current().rules
    widgets.change_rules(
        forbidden=(*old.forbidden, *new.forbidden),
        required=(*old.required, *new.required),
        tiers=new.tiers or old.tiers,
    )
    state.notify("The constraints were added.")
