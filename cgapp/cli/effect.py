"""An effect as `cgapp learn` prints it."""

from __future__ import annotations

import math
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from cgapp.words import answers, listing

if TYPE_CHECKING:
    from cgapp.effects import Effect, EffectSensitivity

_PLAIN = "status verdict estimate lower upper unadjusted adjusted_for adjustment means undecided asks rows left_out"


def effect_fields(found: Effect) -> dict[str, Any]:
    """The question and the answer, for the JSON."""
    fields = asdict(found.question) | {name: getattr(found, name) for name in _PLAIN.split()}
    for name in ("without_adjustment", "ratio", "if_before", "if_after"):
        fields[name] = None if (ends := getattr(found, name)) is None else ends._asdict()
    return fields | {name: getattr(found, name) for name in ("hidden_confounder", "warnings", "assumption")}


def effect_paragraphs(found: Effect, varied: EffectSensitivity | None) -> list[str]:
    """The sentence first, and last what to do if the order is open."""
    paragraphs = [found.sentence, *(f"Warning: {warning}" for warning in found.warnings), *found.notes]
    if not math.isnan(found.unadjusted):
        paragraphs.append(f"Unadjusted: {answers.sized(found.asked, found.without_adjustment)}.")
    if not math.isnan(found.estimate):
        paragraphs += [found.robustness, *([varied.verdict] if varied else []), found.assumption]
    if found.asks:
        paragraphs.append(f"Use --tier to put {listing(found.asks, 8)} before or after {found.question.exposure}.")
    return paragraphs
