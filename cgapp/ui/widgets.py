"""Widgets whose values outlive the page, and the controls that several pages share."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cgapp.graph import Arrows
from cgapp.ui import shell, state, text
from cgapp.ui.ranking import latest_ranking
from cgapp.words import shortened

if TYPE_CHECKING:
    from cgapp.search import Ranking

T = TypeVar("T")

_PRIOR, _EARLIER = "Prior network", " (earlier)"


def bound(
    widget: Callable[..., Any],
    label: str,
    *,
    key: str,
    value: T,
    change: Callable[[T], object],
    at: str = "",
    optional: bool = False,
    **kwargs: Any,
) -> T:
    """A widget that always shows `value`, and passes what the visitor enters to `change`, which may refuse it.

    An `optional` select box or number box can be emptied, which gives None.
    """
    empty = {"index" if widget == st.selectbox else "value": None}
    default = empty if optional else _as_default(widget, value, kwargs)
    # A value that cannot be the widget's default is sent with every run, for the same reason as in `_as_default`.
    if optional or not default or key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    if widget == st.selectbox:
        kwargs["format_func"] = _fitting(kwargs.get("format_func", str), kwargs["options"], kwargs.get("width"))
    kwargs = default | kwargs
    widget(label, key=key, on_change=shell.action(lambda: change(st.session_state[key]), at=at), **kwargs)
    return value


def _fitting(shown: Callable[[Any], str], options: Iterable[Any], width: int | str | None) -> Callable[[Any], str]:
    """`shown`, cut to fit a select box. The box itself would clip the ends, which is where long names differ."""
    cuts = shortened(map(shown, options), width // 8 if isinstance(width, int) else 52)
    return lambda option: cuts.get(shown(option), shown(option))


def _as_default(widget: Callable[..., Any], value: Any, kwargs: dict[str, Any]) -> dict[str, Any]:
    """The argument that makes `value` the widget's default.

    A value set through the session reaches the browser once. A widget that is not on screen at that moment, as in a
    closed expander, misses it, and would later report its default as the visitor's choice.
    """
    options = list(kwargs.get("options", ()))
    on_offer = value in options or (isinstance(value, list | tuple) and all(item in options for item in value))
    bounds = [kwargs[name] for name in ("min_value", "max_value", "step") if kwargs.get(name) is not None]
    if widget in (st.selectbox, st.radio):
        return {"index": options.index(value)} if value in options else {}
    if widget in (st.multiselect, st.segmented_control, st.pills):
        return {"default": value} if on_offer else {}
    if widget == st.select_slider:
        return {"value": value} if on_offer else {}
    if widget in (st.toggle, st.checkbox, st.text_input, st.number_input, st.slider):
        return {"value": value} if all(type(bound) is type(value) for bound in bounds) else {}
    return {}


def kept(widget: Callable[..., Any], label: str, *, key: str, default: Any, **kwargs: Any) -> Any:
    """A widget whose value survives a change of page and a refresh. It returns to `default` if no longer on offer."""
    value = state.memory().get(key, default)
    if "options" in kwargs:
        if isinstance(value, list):
            value = [item for item in value if item in kwargs["options"]]
        elif not all(
            item in kwargs["options"]
            for item in (value if widget is st.select_slider and isinstance(value, tuple) else [value])
        ):
            value = default
    return bound(widget, label, key=key, value=value, change=lambda new: state.memory().update({key: new}), **kwargs)


def switch(label: str, options: Iterable[Any], *, key: str, **kwargs: Any) -> Any:
    """A `kept` row of buttons of which one is always chosen: unless there is a `default`, at first the first."""
    offered = list(options)
    kwargs.setdefault("default", offered[0])
    return kept(st.segmented_control, label, key=key, options=offered, required=True, **kwargs)


def box(label: str, options: Iterable[Any], *, key: str, **kwargs: Any) -> Any:
    """A `kept` select box. Unless there is a `default`, it starts empty if `optional`, and else at the first option."""
    offered = list(options)
    kwargs.setdefault("default", None if kwargs.get("optional") else offered[0])
    return kept(st.selectbox, label, key=key, options=offered, **kwargs)


def change_prior(**changes: Any) -> None:
    """Replace some fields of the visitor's prior."""
    state.update(prior=replace(state.current().prior, **changes))


def change_rules(**changes: Any) -> None:
    """Replace some fields of the visitor's constraints, unless no network could then keep them."""
    rules = replace(state.current().rules, **changes)
    rules.check(state.current().data)
    state.update(rules=rules)


def rank_label(rank: int) -> str:
    """What the network in this place of the ranking, counted from 1, is called."""
    return "Best network" if rank == 1 else f"Network {rank}"


def known_networks(ranking: "Ranking | None" = None) -> dict[str, Arrows]:
    """The networks of `ranking` (by default the visitor's, if up to date), the prior network and the named ones."""
    analysis, found = state.current(), ranking or latest_ranking()
    networks = {rank_label(rank): network.arrows for rank, network in enumerate(found.networks if found else (), 1)}
    networks[_PRIOR] = tuple(analysis.prior.network)
    return networks | {
        f"{label} (named)" if label in networks else label: arrows for label, arrows in analysis.named.items()
    }


def network_box(
    label: str, networks: dict[str, Arrows], *, key: str, default: int = 0, sizes: bool = False, **options: Any
) -> tuple[str, Arrows]:
    """A select box over `networks`, which starts at the one in place `default`: the chosen label, and its arrows.

    A network that was chosen by its rank stays chosen when the ranking changes, under its new rank or as an earlier
    one. With `sizes`, each entry says how many arrows it has.
    """
    data, chosen, arrows = state.current().data, state.memory().get(key, ""), state.memory().get(f"{key}_arrows")
    if arrows is not None and networks.get(chosen) != arrows and set().union(*arrows) <= set(data.variables):
        earlier = f"{chosen.removesuffix(_EARLIER)}{_EARLIER}"
        chosen = next((other for other in networks if networks[other] == arrows), earlier)
        networks = networks | {chosen: arrows}
    chosen = chosen if chosen in networks else list(networks)[default]
    if sizes:
        options["format_func"] = lambda name: f"{name} · {text.count(len(networks[name]), 'arrow')}"
    select = partial(select_network, key, networks=networks)
    bound(st.selectbox, label, key=key, value=chosen, change=select, options=list(networks), **options)
    return chosen, networks[chosen]


def select_network(key: str, label: str, networks: dict[str, Arrows], *, fixed: bool = False) -> None:
    """Set the `network_box` with this key. Unless `fixed`, the best, prior and named networks go by their labels."""
    follows = label in (rank_label(1), _PRIOR, *state.current().named) and not fixed
    state.memory().update({key: label, f"{key}_arrows": None if follows else networks.get(label)})


def tabs(labels: list[str], *, key: str) -> tuple[str, DeltaGenerator]:
    """Tabs of which only the open one is worked out: its label, and the container to draw it in."""
    chosen = state.memory().get(key)
    chosen = chosen if chosen in labels else labels[0]
    if st.session_state.get(key) != chosen:
        st.session_state[key] = chosen
    panes = st.tabs(labels, key=key, on_change=lambda: state.memory().update({key: st.session_state[key]}))
    return chosen, panes[labels.index(chosen)]


def pager(label: str, total: int, per_page: int, *, key: str, **options: Any) -> slice:
    """The part of a list of `total` items to show, with a box to choose it where there is more than one page."""
    pages = {first: f"{first + 1} to {min(first + per_page, total)} of {total}" for first in range(0, total, per_page)}
    start = 0
    if len(pages) > 1:
        start = box(label, pages, key=key, format_func=pages.get, **options)
    return slice(start, start + per_page)
