"""A fitted network of discrete variables in the Bayesian Interchange Format, as bnlearn and pgmpy read it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import product
from typing import TYPE_CHECKING

from cgapp.checks import checked
from cgapp.errors import InputError
from cgapp.formats.graphs import required_remarks
from cgapp.formats.names import aliases, identifiers
from cgapp.graph import Arrow, logit_arrows
from cgapp.prior import Table
from cgapp.words import listing

if TYPE_CHECKING:
    from cgapp.data import Dataset
    from cgapp.model import Model

_KEYWORDS = ("default", "discrete", "network", "probability", "property", "table", "type", "variable")
_USE_NET = "Bin them, or use Hugin NET."


def bif_names(names: Iterable[str]) -> dict[str, str]:
    """Variables' names as BIF wants them."""
    return identifiers(names, _KEYWORDS)


def bif_states(levels: Iterable[str]) -> dict[str, str]:
    """Levels as single words: BIF has no quotes, so spaces and its own punctuation become underscores."""

    def word(level: str) -> str:
        text = re.sub(r"""[\s\x00-\x1f,;|(){}\[\]"/\\]+""", "_", level)
        return f"{text}_" if text in _KEYWORDS else text

    return aliases(levels, word)


def bif_obstacle(data: Dataset, arrows: Iterable[Arrow] = ()) -> str:
    """Why this network cannot be written as BIF; "" if it can."""
    if not data.continuous:
        return ""
    remedy = "Nor does it hold a logistic regression. Bin them." if logit_arrows(data, arrows) else _USE_NET
    return f"BIF holds no measurements, such as {listing(data.continuous, 2)}. {remedy}"


@checked
def to_bif(model: Model, *, required: Iterable[Arrow] = ()) -> str:
    """`model` with its posterior mean probabilities. A comment names each of its arrows that is `required`."""
    data = model.data
    if obstacle := bif_obstacle(data, model.arrows):
        raise InputError(obstacle)
    names = bif_names(data.variables)
    states = {name: list(bif_states(levels).values()) for name, levels in data.levels.items()}
    blocks = [*required_remarks("//", model.arrows, required, names), "network cgapp {\n}"]
    for name in data.variables:
        kind = f"type discrete [ {len(states[name])} ] {{ {', '.join(states[name])} }}"
        blocks.append(_block(f"variable {names[name]}", [kind]))
    parameters = model.parameters()
    for name in data.variables:
        table = parameters[name]
        assert isinstance(table, Table)
        rows = [
            (f"({', '.join(levels)}) " if levels else "table ") + ", ".join(f"{cell:.15g}" for cell in row)
            for levels, row in zip(product(*map(states.__getitem__, table.parents)), table.probabilities, strict=True)
        ]
        given = " | " + ", ".join(names[parent] for parent in table.parents) if table.parents else ""
        blocks.append(_block(f"probability ( {names[name]}{given} )", rows))
    return "\n".join(blocks) + "\n"


def _block(head: str, fields: list[str]) -> str:
    return f"{head} {{\n" + "".join(f"  {field};\n" for field in fields) + "}"
