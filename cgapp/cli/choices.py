"""From the options of `cgapp learn` to an Analysis."""

import json
import os
import re
import sys
from argparse import Namespace
from dataclasses import replace
from typing import Any

from cgapp import formats
from cgapp.choices import Analysis, carry_over
from cgapp.choices.columns import row_choices
from cgapp.choices.order import with_other_outcome
from cgapp.choices.questions import with_fitting_question
from cgapp.cli.arguments import split_names
from cgapp.cli.terminal import show
from cgapp.data import Dataset, load, rearranged, revise
from cgapp.data.cells import listed
from cgapp.data.choices import LIST_OPTIONS, MAP_OPTIONS, READING_OPTIONS, ROW_OPTIONS
from cgapp.effects import Question
from cgapp.errors import InputError
from cgapp.formats.saved import SUFFIX
from cgapp.graph import Arrow, Constraints, as_prior_network, logit_arrows
from cgapp.prior import Prior
from cgapp.words.forms import of_turned

_TYPES = ("discrete", "continuous", "ignore")


def analysis_from_options(options: Namespace) -> Analysis:
    """The saved analysis, or the table with default choices; each option that was given replaces its choice."""
    analysis = with_fitting_question(_opened(options))[0]
    data = analysis.data
    settings = _given(options, "method", "top", "seed", "restarts", "effort")
    if options.start:
        settings["start"] = _arrows(options.start, data, network=True)
    return replace(
        analysis,
        prior=_prior(options, analysis.prior, data),
        rules=_rules(options, analysis.rules, data),
        settings=replace(analysis.settings, **settings),
        question=_question(options, analysis.question, data),
    )


def number(text: str, option: str) -> float:
    """`text` as a number."""
    try:
        return float(text)
    except ValueError:
        raise InputError(f"“{text}” is not a number. Give {option} one, such as 0.5.") from None


def _given(options: Namespace, *names: str) -> dict[str, Any]:
    return {name: getattr(options, name) for name in names if getattr(options, name) is not None}


def _opened(options: Namespace) -> Analysis:
    reading = _given(options, *READING_OPTIONS)
    if "separator" in reading:
        reading["separator"] = {"tab": "\t", "\\t": "\t", "space": " "}.get(options.separator, options.separator)
    columns = _given(options, "decimal", "day_first", "incomplete")
    columns |= {key: split_names(texts) for key, texts in _given(options, *LIST_OPTIONS).items()}
    for key, texts in _given(options, *MAP_OPTIONS).items():
        columns[key] = {name: _value(value, many=key == "missing") for name, value in _assignments(texts, f"--{key}")}
    rows = _given(options, *ROW_OPTIONS)
    if not options.file.lower().endswith(SUFFIX):
        return Analysis(load(options.file, **reading, **rows, **columns))
    if reading:
        raise InputError(f"A saved analysis holds its table already read. Leave out --{next(iter(reading))}.")
    analysis = formats.open_analysis(options.file)
    if rows:
        analysis = carry_over(analysis, data=rearranged(analysis.data, **_rows(analysis.data, rows))).analysis
    if not columns:
        return analysis
    data = revise(analysis.data, _overridden(dict(analysis.data.choices), columns))
    return carry_over(analysis, data=data).analysis if data.tiers else replace(analysis, data=data)


def _rows(data: Dataset, new: dict[str, Any]) -> dict[str, Any]:
    """The saved choices about rows with the new ones on top. Counts and subjects exclude each other."""
    saved = {} if "counts" in new or new.get("subject") is False else row_choices(data)
    return {option: value for option, value in saved.items() if option != "counts"} | new


def _overridden(saved: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    """The saved column choices with the new ones on top. A column given a type or bins loses its old ones."""
    typed = {name for key in (*_TYPES, "bins") for name in new.get(key, ())}
    choices: dict[str, Any] = dict(saved)
    choices |= {key: [name for name in saved[key] if name not in typed] for key in _TYPES if key in saved}
    choices["bins"] = {name: bins for name, bins in saved.get("bins", {}).items() if name not in typed}
    for key, value in new.items():
        if isinstance(value, list):
            value = [*choices.get(key, ()), *value]
        choices[key] = choices.get(key, {}) | value if isinstance(value, dict) else value
    return choices


def _assignments(texts: list[str], option: str) -> list[tuple[str, str]]:
    if wrong := [text for text in texts if "=" not in text]:
        raise InputError(f"{option} cannot use “{wrong[0]}”. Write each as NAME=VALUE; see cgapp learn --help.")
    return [(name, value) for name, _, value in (text.rpartition("=") for text in texts)]


def _value(text: str, *, many: bool) -> Any:
    """A number, a list of numbers or a word. Where `many` are wanted, "none" is the empty list."""
    text = "" if many and text == "none" else text
    try:
        return json.loads(f"[{text}]" if (many or "," in text) and not text.startswith("[") else text)
    except ValueError:
        return text


def _prior(options: Namespace, prior: Prior, data: Dataset) -> Prior:
    changes: dict[str, Any] = {}
    if size := options.iss:  # saved sizes for the means, variances and slopes belong with the saved size
        changes = {"iss": None if size == "auto" else number(size, "--iss"), "nu": None, "rho": None, "kappa": None}
    changes |= _given(options, "scale", "regression", "nu", "rho", "kappa", "shared_variance", "observed_frequencies")
    if odds := options.arrow_odds:
        changes["arrow_growth"] = None  # a saved growth belongs with the saved odds
        changes["arrow_odds"] = None if odds == "sparse" else number(odds, "--arrow-odds")
    changes |= _given(options, "arrow_growth")
    if options.belief:
        beliefs = _assignments(options.belief, "--belief")
        changes["beliefs"] = {_arrow(arrow, data): number(value, "--belief") for arrow, value in beliefs}
    if options.prior_network:
        network = _arrows(options.prior_network, data, network=True)
        prior = prior.with_network(as_prior_network(data, network))
        if turned := of_turned(logit_arrows(data, network)):
            show(turned, sys.stderr)
    return replace(prior, **changes)


def _rules(options: Namespace, rules: Constraints, data: Dataset) -> Constraints:
    changes = _given(options, "max_parents", "any_direction")
    known = Constraints()
    if options.knowledge:
        found = _structure(formats.read_structure(options.knowledge, data)).rules
        if found is None:
            raise InputError(f"{options.knowledge} is not a Tetrad knowledge file. Give it to --forbid or --require.")
        known = found
        changes |= {"forbidden": known.forbidden, "required": known.required, "tiers": known.tiers}
    if options.forbid:
        changes["forbidden"] = [*known.forbidden, *_arrows(options.forbid, data)]
    if options.require:
        changes["required"] = [*known.required, *_arrows(options.require, data)]
    if options.tier:
        changes["tiers"] = [split_names(tier) for tier in options.tier]
    rules = replace(rules, **changes)
    return rules if options.outcome is None else with_other_outcome(data, rules, options.outcome)


def _question(options: Namespace, saved: Question | None, data: Dataset) -> Question | None:
    changes = _given(options, "compare", "outcome_level")
    changes |= {} if options.interval is None else {"level": options.interval}
    if options.effect is None and saved is None:
        if changes:
            raise InputError("--compare, --outcome-level and --interval need a question. Add --effect X:Y.")
        return None
    if options.effect is not None:
        if not (readings := _readings(options.effect, data)):
            raise InputError(
                f"--effect cannot use “{options.effect}”. "
                f"Write exposure:outcome, with names from {listed(data.variables, 12)}."
            )
        saved = saved if saved and (saved.exposure, saved.outcome) == readings[0] else Question(*readings[0])
    assert saved
    question = replace(saved, **changes)
    spelled = question.on(data)
    return replace(question, compare=question.compare and spelled.compare)


def _structure(structure: "formats.Structure") -> "formats.Structure":
    for note in structure.notes:
        show(f"{structure.kind}: {note}", sys.stderr)
    return structure


def _arrows(texts: list[str], data: Dataset, *, network: bool = False) -> list[Arrow]:
    """The arrows that the texts name or lead to. For a `network`, a file's undirected links get a direction."""
    arrows: list[Arrow] = []
    for text in texts:
        if readings := _readings(text, data):
            arrows.append(readings[0])
        elif (written := text.startswith("[") or text.rstrip().endswith("}")) or os.path.isfile(text):
            found = _structure((formats.parse_structure if written else formats.read_structure)(text, data))
            if found.rules and not network:
                raise InputError(f"{text} is a Tetrad knowledge file, with rules of its own. Give it to --knowledge.")
            arrows += found.network if network else found.arrows
        else:
            arrows += [_arrow(part, data) for part in split_names([text])]
    return arrows


def _readings(text: str, data: Dataset) -> list[Arrow]:
    """Each way to cut `text` into two variables; names may themselves hold colons."""
    cuts = ((text[: mark.start()].strip(), text[mark.end() :].strip()) for mark in re.finditer("->|→|:", text))
    return [(parent, child) for parent, child in cuts if parent in data.variables and child in data.variables]


def _arrow(text: str, data: Dataset) -> Arrow:
    if readings := _readings(text, data):
        return readings[0]
    raise InputError(
        f"“{text}” is neither a file nor an arrow between two variables. "
        f"Write parent:child, with names from {listed(data.variables, 12)}."
    )
