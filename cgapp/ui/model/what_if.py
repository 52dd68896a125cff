"""The What if tab: set some variables, and see the distribution of the others."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import streamlit as st

from cgapp.data import Dataset
from cgapp.drawing import model_charts
from cgapp.graph import Arrows
from cgapp.model import ContinuousAnswer, DiscreteAnswer, Predictor, WhatIf
from cgapp.ui import charts, jobs, state, text, widgets
from cgapp.ui.model import choosing, distributions, order
from cgapp.words import estimate, number

_OBSERVE, _INTERVENE = "Observe", "Intervene"
_PER_PAGE, _MOST_LEVELS, _MOST_COMPARED = 6, 7, 40
_PARTLY = "The answer passes through another variable whose parents are at a combination of levels that no row has."


class _Card(NamedTuple):
    """One variable's answer, beside the one with nothing set. `change` is the total variation distance."""

    name: str
    now: DiscreteAnswer | ContinuousAnswer
    usual: DiscreteAnswer | ContinuousAnswer
    frame: pd.DataFrame
    change: float
    ticks: dict[float, str] | None


def show(choice: choosing.Choice) -> None:
    """The settings on the left, and a card for each other variable on the right."""
    data, rules = choice.model.data, state.current().rules
    left, right = st.columns([3, 8], gap="medium")
    with left:
        observe, intervene = _settings(choice)
        predictor = choosing.predictor(choice)
    if predictor is None:
        return
    given = observe | intervene
    others = _nearest_first(data, choice.model.arrows, list(given))
    with right:
        if not others:
            st.info("Every variable is set. Remove one, to see what the others say about it.")
            return
        top, grid = st.container(), st.container()
        page, wanted = _paging(others)
        # With few variables, all are worked out, so that those that change most can come first.
        ranked = bool(given) and not wanted and len(others) <= _MOST_COMPARED
        targets = wanted or (others if ranked else others[page])
        with top:
            found = jobs.value(
                "what_if",
                (predictor, observe, intervene, targets, rules),
                lambda job: _cards(predictor, predictor.what_if(observe, intervene, targets, rules=rules), bool(given)),
            )
            if found is None:
                return
            result, cards = found
            cards = sorted(cards, key=lambda card: -round(card.change, 3))[page] if ranked else cards
            st.markdown(_headline(observe, intervene))
            order.ask(result.assumed, choice.model.arrows)
            _cautions(result, bool(intervene))
        with grid, st.container(horizontal=True):
            for card in cards:
                _card(card, bool(given))
        with st.expander("The numbers"):
            st.caption("The download holds every variable.")
            charts.table(
                result.table(),
                name="what-if",
                full=lambda: predictor.what_if(observe, intervene, rules=rules).table(),
                hide_index=True,
                placeholder="",
            )


def _settings(choice: choosing.Choice) -> tuple[dict[str, Any], dict[str, Any]]:
    data = choice.model.data
    settings: dict[str, dict[str, Any]] = {_OBSERVE: {}, _INTERVENE: {}}
    names = widgets.kept(
        st.multiselect,
        "Variables to set",
        key="what_if_set",
        default=[],
        options=data.variables,
        placeholder="Choose some",
    )
    for name in names:
        key, label = f"what_if_{name.encode().hex()}", text.plain(name)
        with st.container(border=True, gap="xsmall", key=key):
            if name in data.levels:
                levels = data.levels[name]
                value = widgets.box(label, levels, key=f"{key}_level")
            else:
                value = _number(data, name, f"{key}_value")
            how = widgets.switch(
                f"How {label} gets its value", settings, key=f"{key}_how", label_visibility="collapsed", width="stretch"
            )
        settings[how][name] = value
    st.caption(
        "**Observe**: you come across a case with this value, which also tells you about its causes.  \n"
        "**Intervene**: you make it so, which changes only what lies downstream."
    )
    return settings[_OBSERVE], settings[_INTERVENE]


def _number(data: Dataset, name: str, key: str) -> float:
    """A box that starts at the upper quartile, so that something happens at once."""
    known = data.complete_in([name])
    column = (known if known.weights is None else known.at_most(5000)).values[data.continuous.index(name)]
    ends = [
        column.min(),
        column.max(),
        *np.quantile(column[:: 1 + len(column) // 5000], [0.25, 0.75], method="nearest"),
    ]
    low, high, lower, upper = data.encoding.transforms[name].inverse(ends).tolist()
    power = int(np.floor(np.log10((upper - lower) or (high - low) or 1)))
    start, step = round(upper, 1 - power), 10.0**power
    value = widgets.kept(st.number_input, text.plain(name), key=key, default=start, step=step, format="%g")
    outside = (
        ":material/warning: **Outside the data**, which run"
        if not low - step / 20 <= value <= high + step / 20
        else "The data run"
    )
    st.caption(f"{outside} from {round(low, 4 - power) + 0:.10g} to {round(high, 4 - power):.10g}.")
    return value


def _nearest_first(data: Dataset, arrows: Arrows, given: list[str]) -> list[str]:
    found, size = dict.fromkeys(given), 0
    while size < len(found):
        size = len(found)
        found |= dict.fromkeys(name for arrow in arrows if not found.keys().isdisjoint(arrow) for name in arrow)
    return [name for name in found | dict.fromkeys(data.variables) if name not in given]


def _paging(others: list[str]) -> tuple[slice, list[str]]:
    if len(others) <= _PER_PAGE:
        return slice(None), []
    with st.container(horizontal=True):
        wanted = widgets.kept(
            st.multiselect,
            "Show only",
            key="what_if_only",
            default=[],
            options=others,
            max_selections=_PER_PAGE,
            placeholder="Any variables",
        )
        page = widgets.pager(
            "Variables shown", len(others), _PER_PAGE, key="what_if_page", disabled=bool(wanted), width=200
        )
    return page, wanted


def _cards(predictor: Predictor, result: WhatIf, anything_set: bool) -> tuple[WhatIf, list[_Card]]:
    usual, cards = predictor.what_if(targets=result) if anything_set else result, []
    for name, now in result.items():
        before = usual[name]
        if isinstance(now, DiscreteAnswer) and isinstance(before, DiscreteAnswer):
            frame = pd.DataFrame({"now": now.probabilities, "usual": before.probabilities}).reset_index(names="value")
            change, ticks = float((frame.now - frame.usual).abs().sum() / 2), None
        else:
            assert isinstance(now, ContinuousAnswer) and isinstance(before, ContinuousAnswer)
            transform = predictor.data.encoding.transforms[name]
            frame, change = distributions.densities(now, before, transform)
            ticks = distributions.ticks(frame.value, transform)
        cards.append(_Card(name, now, before, frame, change, ticks))
    return result, cards


def _headline(observe: dict[str, Any], intervene: dict[str, Any]) -> str:
    if not observe and not intervene:
        return "Each variable as the model sees it. **Choose a variable to set**, and watch the others move."

    def values(settings: dict[str, Any], verb: str) -> str:
        shown = (
            f"{name} {verb} {value if isinstance(value, str) else f'{value:.10g}'}" for name, value in settings.items()
        )
        return f"**{text.plain(text.listing(shown))}**"

    clauses = [f"you set {values(intervene, 'to')}"] * bool(intervene) + [
        f"you see that {values(observe, 'is')}"
    ] * bool(observe)
    return (
        f"If {', and '.join(clauses)}, the others look like this. Dashed curves and ticks show them with nothing set."
    )


def _cautions(result: WhatIf, intervened: bool) -> None:
    if result.reversible:
        arrows = text.plain(text.listing(map(text.arrow, result.reversible), 3))
        st.warning(
            f"**An equivalent network would answer differently.** The data do not settle the direction of {arrows}. "
            "If you know which comes first, say so on the Constraints page.",
            icon=":material/swap_horiz:",
        )
    if intervened:
        st.caption(
            "An intervention assumes that the arrows are causes, that no common cause is missing from the table, and "
            "that setting a variable changes nothing else. The data alone establish none of this. These answers have "
            "only this network’s arrows, and their ranges are those of single cases. For the average effect of one "
            "variable on another, with an interval that allows for other networks, see the Effect page."
        )
    if not result.exact:
        st.caption(
            "Some answers are estimated from random draws. Those show their sampling error; the others are exact."
        )


def _card(card: _Card, compare: bool) -> None:
    now, usual = card.now, card.usual
    with st.container(border=True, width=260, gap="xxsmall"):
        noise = 4 * (now.error + usual.error) / ((now.sd or 1) if isinstance(now, ContinuousAnswer) else 1)
        same = " :gray[· no clear change]" if noise else " :gray[· unchanged]"
        st.markdown(f"**{text.plain(card.name)}**{same * (compare and card.change < max(noise / 2, 1e-4))}")
        if isinstance(now, ContinuousAnswer) and isinstance(usual, ContinuousAnswer):
            names = ["With your settings", "With nothing set"]
            chart = model_charts.two_curves(
                card.frame, None, names, height=115, legend=False, steps=not now.smooth, ticks=card.ticks
            )
            was = f" (was {estimate(usual.mean, now.sd)})" * (compare and card.change >= 1e-4)
            ends = (number(end, 15) if now.whole else estimate(end, now.sd) for end in (now.lower, now.upper))
            interval = f"90% between {' and '.join(ends)}"
            if now.upper - now.lower > 100 * now.sd + now.whole:
                interval = "Too few rows for a useful interval"
            words, error = f"Mean **{estimate(now.mean, now.sd)}**{was}  \n{interval}", f"{now.error:.2g}"
        else:
            frame = card.frame.loc[card.frame[["now", "usual"]].max(axis=1).nlargest(_MOST_LEVELS).index].sort_index()
            chart = model_charts.two_shares(frame if compare else frame[["value", "now"]], height=115)
            best = card.frame.loc[card.frame.now.idxmax()]
            was = f" (was {best.usual:.0%})" * (compare and card.change >= 1e-4)
            words, error = f"Likeliest: **{text.plain(best.value)}**, {best.now:.0%}{was}", f"{now.error:.1%}"
            words += f"  \nShown: {len(frame)} of {len(card.frame)} levels" * (len(frame) < len(card.frame))
        charts.draw(chart, alt=f"Distribution of {card.name}")
        st.markdown(words + f"  \n:gray[Sampling error ±{error}]" * (not now.exact))
        if now.prior_only:
            st.markdown(
                ":orange[:material/warning: **Rests on the prior alone**]: no row has its parents at these levels."
            )
        elif now.partly_prior:
            st.markdown(":gray[Rests partly on the prior]", help=_PARTLY)
