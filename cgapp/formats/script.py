"""An analysis as a Python script."""

from dataclasses import MISSING, fields
from pathlib import PurePath
from pprint import pformat
from typing import Any

from cgapp.checks import checked
from cgapp.choices import Analysis
from cgapp.data import FILE_TYPES, Dataset, examples
from cgapp.formats.names import file_stem
from cgapp.formats.saved import SUFFIX


@checked
def python_script(analysis: Analysis) -> str:
    """A script that repeats the search and prints the ranking. Run it in the folder that holds the table's file.

    It spells out every choice. A table that is not one whole file, or a frozen prior, comes from the saved analysis.
    """
    data, prior = analysis.data, analysis.prior
    archive = file_stem(data) + SUFFIX
    saved = f"cgapp.open_analysis({archive!r})"
    imports = ["import cgapp"]
    choices = dict(data.choices) | ({"subject": data.layout.subject} if data.layout.subject else {})
    kept = {name for name, decision in data.decisions.items() if decision.keeps_gaps}
    if kept.difference(data.choices_by_variable.get("gaps", ())):
        choices["incomplete"] = "keep"
    if example := _example(data):
        imports.append("from cgapp.data import examples")
        source = _call("data = cgapp.load", [f"examples.{example}()"], choices)
    elif _is_one_file(data):
        source = _call("data = cgapp.load", [repr(data.name)], choices)
    else:
        source = f"data = {saved}.data"
    if prior.encoding is not None:
        belief = f"prior = {saved}.prior"
    else:
        always = {"scale": prior.scale, "regression": prior.regression}  # the default of one depends on the other
        belief = _call("prior = cgapp.Prior", [], always | _chosen(prior))
        if kinds := sorted({type(local).__name__ for local in prior.parameters.values()}):
            imports.append(f"from cgapp.prior import {', '.join(kinds)}")
    search = {"seed": analysis.settings.seed} | _chosen(analysis.settings)
    where = "Run it in the folder that holds any file named below."
    if saved in source + belief:
        where = f"It reads the saved analysis, so save that as {archive} in the folder where you run it."
    lines = [
        f'"""Repeats a cgapp analysis. {where}"""\n',
        *imports,
        "",
        source,
        belief,
        _call("rules = cgapp.Constraints", [], _chosen(analysis.rules)),
        _call("result = cgapp.learn", ["data", "prior", "rules"], search),
        "",
        "print(result.verdict)",
        "print(result.table().to_string())",
    ]
    if analysis.question:
        asked = _chosen(analysis.question)
        names = [repr(asked.pop("exposure")), repr(asked.pop("outcome"))]
        question = _call("question = cgapp.Question", names, asked)
        lines += ["", question, "print(cgapp.effects.answer(data, question, result).verdict)"]
    return "\n".join(lines) + "\n"


def _is_one_file(data: Dataset) -> bool:
    """Whether the table's name is that of the file with just its rows. Appended rows make it "a.csv + b.csv"."""
    return PurePath(data.name).suffix[1:].lower() in FILE_TYPES and " + " not in data.name and not data.is_sample


def _example(data: Dataset) -> str | None:
    """The function of `cgapp.data.examples` that gives this table, if one does."""
    for name in examples.CREDITS:
        is_named = name in data.name.casefold() and not PurePath(data.name).suffix and not data.is_sample
        if is_named and getattr(examples, name)().equals(data.as_read):
            return name
    return None


def _chosen(value: Any) -> dict[str, Any]:
    """The fields of a dataclass that differ from their defaults."""
    defaults = {f.name: f.default if f.default_factory is MISSING else f.default_factory() for f in fields(value)}
    return {name: getattr(value, name) for name, default in defaults.items() if getattr(value, name) != default}


def _listed(value: Any) -> Any:
    """Lists in place of tuples, but for arrows: easier to read and to edit."""
    if isinstance(value, tuple):
        return [list(item) if isinstance(item, tuple) and len(item) != 2 else item for item in value]
    return value


def _call(head: str, positional: list[str], keywords: dict[str, Any]) -> str:
    arguments = list(positional)
    for name, value in keywords.items():
        text = pformat(_listed(value), width=95 - len(name), compact=True, sort_dicts=False)
        arguments.append(f"{name}=" + text.replace("\n", "\n" + " " * (len(name) + 5)))
    line = f"{head}({', '.join(arguments)})"
    if len(line) <= 100 and "\n" not in line:
        return line
    return f"{head}(\n" + "".join(f"    {argument},\n" for argument in arguments) + ")"
