"""The imaginary sample sizes in force, and the control that sets them or leaves them to the table."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import streamlit as st

from cgapp.analysis.parts import unit_name
from cgapp.errors import InputError
from cgapp.prior import LARGEST_SIZE, Prior
from cgapp.ui import jobs, shell, state, widgets
from cgapp.ui.scheduler import Job
from cgapp.words import number

if TYPE_CHECKING:
    from cgapp.search import ChosenSizes

_STOPS = [round(digits * 10.0**power, 4) for power in range(-3, 10) for digits in (1, 1.5, 2, 3, 5, 7)]
_HELP = "How many rows of data the prior is worth. The larger it is, the more the prior counts."


def ready() -> bool:
    """Whether `sized_prior` can answer at once. If not, the sizes are being chosen, and this draws the progress."""
    data = state.current().data

    def choose(job: Job) -> "ChosenSizes":
        job(0.0, "Choosing the imaginary sample sizes")
        from cgapp.search import chosen_sizes

        return chosen_sizes(data, progress=job)

    return state.current().prior.iss is not None or jobs.value("sizes", (), choose) is not None


def sized_prior() -> Prior:
    """The visitor's prior with its sizes as numbers."""
    analysis = state.current()
    if analysis.prior.iss is not None:
        return analysis.prior
    from cgapp.search import with_sizes  # the engine loads only where it is needed

    return with_sizes(analysis.data, analysis.prior)


def own_size() -> float:
    """The visitor's place on an axis of sizes."""
    return sized_prior().sizes.iss


def move_to(size: float) -> None:
    """Make `size` the visitor's imaginary sample size. That of the measurements keeps its ratio to it."""
    state.update(prior=sized_prior().at_size(size))


def control(key: str, *, full: bool = False) -> bool:
    """A slider for the sizes, and the way back to those of the table. False while those are still being chosen.

    The `full` control can also move the categories' size and the measurements' apart.
    """
    if not ready():
        return False
    data, automatic = state.current().data, state.current().prior.iss is None
    prior, mixed = sized_prior(), bool(data.discrete and data.continuous)
    sizes, smallest = prior.sizes, state.smallest_size(prior)
    with st.container(gap="xsmall"):
        if full and mixed and state.memory().get("sizes_apart"):
            _slider("Size for categories", "Exact size", key, sizes.iss, 0, lambda new: _set(new, sizes.nu, sizes.rho))
            least = smallest * sizes.nu / sizes.iss
            label, box = "Size for measurements", "Its exact size"
            _slider(label, box, f"{key}_nu", sizes.nu, least, lambda new: _set(sizes.iss, new, new), at=key)
        else:
            _slider("Imaginary sample size", "Exact size", key, sizes.iss, smallest, move_to)
        shell.messages(key)
        origin = "**Chosen from your table:**" if automatic else "Your own choice:"
        if full or automatic or len(set(sizes)) > 1:
            needs = f" The chosen scale needs more than {number(smallest)}." * bool(smallest and full)
            both = " for both the categories and the measurements" * (mixed and automatic and len(set(sizes)) == 1)
            real = f"{data.cases:,} real {unit_name(data)}s"
            st.caption(f"{origin} the prior counts as {sizes.in_words()}{both}, beside {real}.{needs}")
        with st.container(horizontal=True, vertical_alignment="center", gap="small"):
            if full and mixed:
                widgets.kept(st.toggle, "Move the two apart", key="sizes_apart", default=False)
            if full and len(set(sizes)) > 1:
                one = shell.action(_set, sizes.iss, None, None, at=key)
                st.button("One size for both", type="tertiary", icon=":material/equal:", on_click=one)
            if not automatic:
                back = shell.action(_set, None, None, None, at=key)
                st.button("Choose from the table", type="tertiary", icon=":material/auto_mode:", on_click=back)
    return True


def _set(iss: float | None, nu: float | None, rho: float | None) -> None:
    # κ moves with the sizes, so it is automatic again wherever ν and ρ are.
    widgets.change_prior(iss=iss, nu=nu, rho=rho, kappa=nu and state.current().prior.kappa)


def _slider(
    label: str, box: str, key: str, size: float, smallest: float, move: Callable[[float], None], *, at: str = ""
) -> None:
    """A log slider with a box for an exact value. Both stay above `smallest`."""

    def change(new: float) -> None:
        if new is None or new <= smallest:
            raise InputError(f"The imaginary sample size must be above {number(smallest)}. Enter a larger one.")
        move(new)

    low, high = max(smallest, min(0.09, size / 5)), max(10_000, 10 * state.current().data.cases, 100 * smallest)
    stops = sorted({size, *(stop for stop in _STOPS if low < stop <= min(high, LARGEST_SIZE))})
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium", wrap=False):
        widgets.bound(
            st.select_slider,
            label,
            key=f"{key}_slider",
            value=size,
            change=change,
            at=at or key,
            options=stops if len(stops) > 1 else [size, 2 * size],
            format_func=number,
            help=_HELP,
            disabled=math.isinf(smallest),
        )
        widgets.bound(
            st.number_input,
            box,
            key=f"{key}_box",
            value=size,
            change=change,
            at=at or key,
            format="%g",
            step=1.0,
            width=100,
        )
