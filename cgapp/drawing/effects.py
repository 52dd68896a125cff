"""An effect in pictures: the network with each variable's part marked, and estimates with their intervals."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import altair as alt
import pandas as pd

from cgapp.data import Dataset
from cgapp.drawing.layout import Nodes, all_positions
from cgapp.drawing.network import CAUSAL, CONFOUNDING, LINE, REQUIRED
from cgapp.drawing.nodes import Positions, node_width
from cgapp.drawing.palette import BLUE, GREY, TEXT
from cgapp.drawing.size_charts import ROW_LABELS, SIZE_TIP, Layers, flags, size_axis, zero_line
from cgapp.effects import Effect, EffectSensitivity, Role, diagram
from cgapp.effects.sensitivity import SIZE
from cgapp.graph import Arrows, Constraints
from cgapp.words import answers

_COLOURS = {
    Role.EXPOSURE: CAUSAL,
    Role.OUTCOME: CAUSAL,
    Role.MEDIATOR: CAUSAL,
    Role.CONFOUNDER: CONFOUNDING,
    Role.ADJUSTED: CONFOUNDING,
    Role.UNDECIDED: REQUIRED,
    Role.COLLIDER: LINE,
    Role.LATER: LINE,
}
_WHOLE_UP_TO, _MOST_IN_A_ROW = 8, 7
_NARROWEST, _GAP, _ROW = 116, 12, 95  # pixels; the first holds a tag


class Picture(NamedTuple):
    """The arguments of `network_svg`, and what the picture shows in words."""

    nodes: Nodes
    arrows: Arrows
    positions: Positions
    marks: dict[str, Any]
    legend: str


def effect_picture(
    data: Dataset, found: Effect, rules: Constraints, positions: Mapping[str, tuple[float, float]] | None = None
) -> Picture:
    """The whole network in its usual places if it is small, and otherwise the variables that bear on the question."""
    parts, question = diagram(data, found, rules), found.question
    roles = {
        name: role for name, role in parts.roles.items() if role != Role.UNDECIDED or name in (found.asks or [name])
    }
    if is_whole := len(data.variables) <= _WHOLE_UP_TO:
        places = all_positions(data, parts.arrows, positions, rules.tiers)
    else:
        places = _around_the_question(found, roles, parts.arrows)
    nodes, ends = Nodes(list(places), data.discrete), {question.exposure, question.outcome}.union(*parts.causal)

    def among(arrows: Arrows) -> Arrows:
        return tuple(arrow for arrow in arrows if set(arrow) <= set(places) and (is_whole or ends & set(arrow)))

    if not is_whole:  # a confounder whose paths are not drawn would be a riddle
        heads = {name: {head for tail, head in among(parts.arrows) if tail == name} for name in roles}
        direct = {name for name in roles if question.exposure in heads[name] and len(heads[name]) > 1}
        roles |= {name: Role.ADJUSTED for name in roles if roles[name] == Role.CONFOUNDER and name not in direct}
    marks = {
        "rules": rules if is_whole else Constraints(),
        "reversible": among(parts.unsettled),
        "causal": among(parts.causal),
        "confounding": tuple(arrow for arrow in among(parts.confounding) if arrow not in parts.unsettled),
        "tags": {name: (str(role), _COLOURS[role]) for name, role in roles.items() if name in nodes.variables},
    }
    legend = answers.legend(
        found.asked,
        {str(role) for name, role in roles.items() if name in places},
        has_path=set(parts.causal) <= set(parts.arrows),
        has_dashes=bool(marks["reversible"]),
    )
    if not is_whole:
        legend += f" Drawn are the {len(places)} of {len(data.variables):,} variables that bear most on the question."
    return Picture(nodes, among(parts.arrows), places, marks, legend)


def _around_the_question(found: Effect, roles: Mapping[str, Role], arrows: Arrows) -> Positions:
    """The exposure on the left and the outcome on the right, with what is earlier above them and the rest below."""
    exposure, outcome = found.question.exposure, found.question.outcome

    def first_of(*wanted: Role) -> list[str]:
        names = dict.fromkeys([*found.asks, *found.undecided, *roles])
        return [name for role in wanted for name in names if roles.get(name) == role][:_MOST_IN_A_ROW]

    def leaning(name: str) -> int:
        ends = {end for arrow in arrows if name in arrow for end in arrow}
        return (outcome in ends) - (exposure in ends)

    earlier = Role.CONFOUNDER, Role.ADJUSTED
    above = first_of(Role.UNDECIDED, *earlier) if found.asks else first_of(*earlier, Role.UNDECIDED)
    rows = {-1.8 * _ROW: above, _ROW: first_of(Role.MEDIATOR, Role.COLLIDER, Role.LATER)}
    places: Positions = {}
    for height, names in rows.items():
        widths = {name: max(node_width(name), _NARROWEST) + _GAP for name in sorted(names, key=leaning)}
        left = -sum(widths.values()) / 2
        for name, width in widths.items():
            places[name], left = (left + width / 2, height), left + width
    reach = max(
        _NARROWEST + (node_width(exposure) + node_width(outcome)) / 4,
        0.7 * max((x for x, _ in places.values()), default=0),
    )
    return places | {exposure: (-reach, 0.0), outcome: (reach, 0.0)}


def intervals_chart(table: pd.DataFrame, asked: answers.Asked, *, row_height: int = 40) -> Layers:
    """A dot and a bar for each `answer`, from its `estimate`, `lower` and `upper`. The unadjusted one is grey."""
    known = table.dropna(subset="estimate")
    among = [known.estimate.min(), known.lower.min(), known.upper.max()]
    frame = _in_shown_units(known[["answer", "estimate", "lower", "upper"]], asked)
    frame["label"] = [answers.amount(asked, value, among) for value in known.estimate]
    base = alt.Chart(frame).encode(
        y=alt.Y("answer:N", sort=list(frame.answer), axis=ROW_LABELS),
        tooltip=["answer:N", *(alt.Tooltip(f"{end}:Q", format=",.3~r") for end in ("estimate", "lower", "upper"))],
    )
    colour = alt.condition("datum.answer == 'Unadjusted'", alt.value(GREY), alt.value(BLUE))
    x = alt.X("lower:Q", title=answers.axis_title(asked), scale={"padding": 12}, axis={"tickCount": 5})
    return alt.layer(
        zero_line("x"),
        base.mark_rule(strokeWidth=3).encode(x=x, x2="upper:Q", color=colour),
        base.mark_circle(size=130, opacity=1).encode(x="estimate:Q", color=colour),
        base.mark_text(dy=-13, color=TEXT, fontSize=13).encode(x="estimate:Q", text="label:N"),
    ).properties(height=alt.Step(row_height))


def by_size_chart(varied: EffectSensitivity) -> Layers:
    """The estimate and its interval against the imaginary sample size."""
    asked, table = varied.effect.asked, varied.table[varied.table.choice == SIZE]
    span = float(table.iss.min()), float(table.iss.max())
    base = alt.Chart(_in_shown_units(table[["iss", "estimate", "lower", "upper"]], asked)).encode(x=size_axis(span))
    title = "Effect" + " (percentage points)" * varied.effect.is_risk
    return alt.layer(
        base.mark_area(color=BLUE, opacity=0.2).encode(y=alt.Y("lower:Q", title=title), y2="upper:Q"),
        zero_line(),
        base.mark_line(color=BLUE, point={"color": BLUE}, strokeWidth=2.5).encode(
            y="estimate:Q", tooltip=[SIZE_TIP, alt.Tooltip("estimate:Q", format=",.3~r")]
        ),
        *flags({"yours": varied.iss}, span),
    ).properties(height=280)


def by_prior_chart(varied: EffectSensitivity) -> Layers:
    """The user's own answer, and below it those under the other priors and transforms."""
    others = varied.table[varied.table.choice != SIZE]
    own = varied.effect.table().head(1).assign(answer="Your prior")
    table = pd.concat([own, others.assign(answer=others.choice + ": " + others.prior)], ignore_index=True)
    return intervals_chart(table, varied.effect.asked, row_height=34)


def _in_shown_units(table: pd.DataFrame, asked: answers.Asked) -> pd.DataFrame:
    factor = 1 if asked.outcome_level is None else 100
    return table.assign(**{end: factor * table[end] for end in ("estimate", "lower", "upper")})
