"""The sizes of the sweep and the other options that go with it."""

import streamlit as st

from cgapp.analysis import default_sizes
from cgapp.analysis.sizes import lowest_size
from cgapp.ui import state, widgets
from cgapp.ui.sensitivity import parts
from cgapp.ui.sizes import own_size, sized_prior
from cgapp.words import size_text


def sweep_sizes() -> tuple[float, ...]:
    """The sizes to sweep. They stay as they are while the visitor's own size is one of them."""
    analysis, memory, sweep = state.current(), state.memory(), parts.current_sweep()
    low, high = memory.get("sensitivity_range", (None, None))
    if low is not None and low < lowest_size(analysis.data, sized_prior()) / 1.05:
        low = high = None
    wish = (low, high, memory.get("sensitivity_points", _usual_points()))
    if sweep and memory.get("sensitivity_planned") == (wish, sweep.planned) and own_size() in sweep.planned:
        return sweep.planned
    sizes = default_sizes(analysis.data, analysis.prior, wish[2], low=low, high=high)
    memory["sensitivity_planned"] = (wish, sizes)
    return sizes


def _usual_points() -> int:
    variables = len(state.current().data.variables)
    return 25 if variables <= 25 else 13 if variables <= 60 else 7


def show_options(sizes: tuple[float, ...]) -> None:
    """The range, the number of points, and how much work each gets."""
    analysis = state.current()
    lowest = lowest_size(analysis.data, sized_prior())
    top = max(100 * analysis.data.cases, 10 * sizes[-1])
    stops = sorted({sizes[0], sizes[-1], *(stop for stop in parts.ROUND_SIZES if lowest <= stop <= top)})

    def end(label: str, place: int, options: list[float]) -> None:
        def change(new: float) -> None:
            state.memory()["sensitivity_range"] = (sizes[0], new) if place else (new, sizes[-1])

        widgets.bound(
            st.selectbox,
            label,
            key=f"sensitivity_end_{place}",
            value=sizes[place],
            change=change,
            options=options,
            format_func=size_text,
        )

    with st.expander("Options of the sweep", key="sensitivity_options"):
        with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
            end("Smallest size", 0, [stop for stop in stops if stop < sizes[-1]])
            end("Largest size", -1, [stop for stop in stops if stop > sizes[0]])
            widgets.switch("Points", [7, 13, 25, 49], key="sensitivity_points", default=_usual_points())
            widgets.box("Search at each size", parts.EFFORTS, key="sensitivity_effort")
            widgets.kept(
                st.toggle,
                "Compute arrow probabilities",
                key="sensitivity_probabilities",
                default=parts.wants_probabilities(),
                help="Without them the sweep follows the best network alone, which is much faster on a wide table.",
            )
        if lowest:
            st.caption(f"The {analysis.prior.scale} scale allows no size much below {size_text(lowest)}.")
