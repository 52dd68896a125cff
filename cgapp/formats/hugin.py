"""A fitted network in Hugin's NET language, with conditional Gaussian nodes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from cgapp.checks import checked
from cgapp.drawing.layout import all_positions
from cgapp.errors import InputError
from cgapp.formats.graphs import required_remarks
from cgapp.formats.names import aliases, identifiers, one_line
from cgapp.graph import Arrow, logit_arrows
from cgapp.prior import Regression, Table
from cgapp.words import arrow, listing

if TYPE_CHECKING:
    from cgapp.data import Dataset
    from cgapp.model import Model

_KEYWORDS = "class continuous data decision discrete function instance net node normal potential temporal utility"
# Even in a string these are an end, an escape or a comment to some readers: bnlearn cuts a state at ) or %.
_STAND_INS = str.maketrans({'"': "'", "\\": "/", "%": "pct", "(": "[", ")": "]", "{": "[", "}": "]"})


def hugin_names(names: Iterable[str]) -> dict[str, str]:
    """Node names as NET wants them."""
    return identifiers(names, _KEYWORDS.split())


def hugin_states(levels: Iterable[str]) -> dict[str, str]:
    """Levels as strings that readers of NET take whole."""
    return aliases(levels, _text)


def hugin_obstacle(data: Dataset, arrows: Iterable[Arrow]) -> str:
    """Why this network cannot be written as NET; "" if it can."""
    if not (found := logit_arrows(data, arrows)):
        return ""
    named = listing(map(arrow, found), 2)
    return f"NET holds no logistic regression, as for {named}. Bin the measurement, or export the arrows alone."


@checked
def to_hugin(
    model: Model, positions: Mapping[str, tuple[float, float]] | None = None, *, required: Iterable[Arrow] = ()
) -> str:
    """`model` with its posterior point estimates. Each node's label holds its full name.

    NET has linear Gaussian nodes only, so a transformed column stays on its transformed scale, and its node's
    description says so. A comment names each arrow that is `required`. A network with a logit is refused.
    """
    data = model.data
    if obstacle := hugin_obstacle(data, model.arrows):
        raise InputError(obstacle)
    names = hugin_names(data.variables)
    places = all_positions(data, model.arrows, positions)
    left, bottom = min(x for x, _ in places.values()), max(y for _, y in places.values())
    blocks = [*required_remarks("%", model.arrows, required, names), _block("net", ["node_size = (100 36)"])]
    for name in data.variables:
        x, y = places[name]
        fields = [f'label = "{_text(name)}"', f"position = ({x - left + 60:.0f} {bottom - y + 40:.0f})"]  # y is up
        if name in data.discrete:
            states = hugin_states(data.levels[name]).values()
            fields.append("states = (" + " ".join(f'"{state}"' for state in states) + ")")
        elif name in data.encoding.transformed:
            fields.append('HR_Desc = "On the transformed scale of the analysis, not in the units of the table."')
        blocks.append(_block(f"{'node' if name in data.discrete else 'continuous node'} {names[name]}", fields))
    parameters = model.parameters()
    for name in data.variables:
        local = parameters[name]
        if isinstance(local, Table):
            given = local.parents
            cells = ["(" + " ".join(map(_number, row)) + ")" for row in local.probabilities]
        else:
            assert isinstance(local, Regression)
            given = local.parents + local.regressors
            cells = _normals(local, [names[regressor] for regressor in local.regressors])
        head = " ".join([names[name], *(["|"] if given else []), *(names[parent] for parent in given)])
        shape = [len(data.levels[parent]) for parent in local.parents]
        blocks.append(_block(f"potential ({head})", [f"data = {_nested(cells, shape)}"]))
    return "\n".join(blocks)


def _block(head: str, fields: list[str]) -> str:
    return f"{head}\n{{\n" + "".join(f"    {field};\n" for field in fields) + "}\n"


def _text(text: str) -> str:
    """`text` as a string's content. bnlearn also takes "node x" anywhere for the start of a node."""
    return re.sub(r"(?<=node) ", "_", one_line(text).translate(_STAND_INS))


def _number(value: float) -> str:
    return f"{value:.15g}"


def _normals(local: Regression, regressors: list[str]) -> list[str]:
    cells = []
    for intercept, slopes, variance in zip(local.intercepts, local.slopes, local.variances, strict=True):
        terms = (
            f" {'-' if slope < 0 else '+'} {_number(abs(slope))} * {name}"
            for slope, name in zip(slopes, regressors, strict=True)
        )
        cells.append(f"normal ({_number(intercept)}{''.join(terms)}, {_number(variance)})")
    return cells


def _nested(cells: Sequence[str], shape: Sequence[int], indent: int = 12) -> str:
    """`cells`, in C order, inside one level of brackets for each discrete parent."""
    if not shape:
        return cells[0]
    size = len(cells) // shape[0]
    parts = (_nested(cells[start : start + size], shape[1:], indent + 1) for start in range(0, len(cells), size))
    return "(" + ("\n" + " " * indent).join(parts) + ")"
