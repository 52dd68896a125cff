"""Time tiers as lists of names. The drawing shows the same tiers as bands."""

from functools import partial

import streamlit as st

from cgapp.ui import shell, state, text, widgets


def boxes() -> None:
    """A box for each time tier, and an empty one for the next."""
    data, rules = state.current().data, state.current().rules
    rest = rules.untiered(data)
    st.markdown("**Time tiers.** No arrow may lead to an earlier tier. A variable in no tier is free.")
    for index, group in enumerate([*rules.tiers, ()] if rest else rules.tiers):
        key, label = f"tier_{index}", f"Tier {index + 1}" + " (earliest)" * (index == 0)
        with st.container(gap="xxsmall", key=f"{key}_box"):
            with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
                st.caption(label + f" · {text.count(len(group), 'variable')}" * (len(group) > 3), width="content")
                if rest:
                    st.button(
                        f"Add everything else ({len(rest):,})",
                        key=f"{key}_rest",
                        on_click=shell.action(_fill, index, [*group, *rest], at=key),
                        type="tertiary",
                        size="small",
                        icon=":material/playlist_add:",
                    )
            shell.messages(key)
            widgets.bound(
                st.multiselect,
                label,
                key=key,
                value=list(group),
                change=partial(_fill, index),
                at=key,
                options=[name for name in data.variables if name in group or name in rest],
                placeholder="Add variables",
                label_visibility="collapsed",
                wrap=True,
            )


def _fill(index: int, names: list[str]) -> None:
    rules = state.current().rules
    dropped = [name for name, tier in rules.tier_of.items() if tier == index and name not in names]
    state.update(rules=rules.with_tier(index, names).with_tier(None, dropped))
