"""Checks of the arguments that many public functions take."""

import inspect
import os
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache, wraps
from numbers import Integral, Real
from typing import Any, NamedTuple, ParamSpec, TypeVar

from cgapp.errors import InputError

P = ParamSpec("P")
R = TypeVar("R")


def check_whole(value: object, what: str, least: int, most: int | None = None) -> None:
    """Refuse a value that is no whole number in the range. `what` starts the message, as in "The seed"."""
    if not isinstance(value, Integral) or int(value) < least or (most is not None and int(value) > most):
        wanted = f", {least:,} or more" if most is None else f" from {least:,} to {most:,}"
        raise InputError(f"{what} is {value!r}. Give a whole number{wanted}.")


class _Kind(NamedTuple):
    """What an annotation asks for, in words, and how to get one. Without `types`, it is a class of that name."""

    wanted: str
    remedy: str = ""
    types: Any = None


# The project's classes are known by name, because they live in layers that this module cannot import.
_KINDS = {
    "Dataset": _Kind("a loaded table", "Pass the table or file through cgapp.load first."),
    "Nodes": _Kind("Nodes"),
    "Prior": _Kind("a Prior", "Make one such as cgapp.Prior(iss=12)."),
    "Constraints": _Kind("Constraints", "Make them such as cgapp.Constraints(forbidden=[('a', 'b')])."),
    "Settings": _Kind("Settings", "Make them such as cgapp.Settings(top=5)."),
    "Analysis": _Kind("an Analysis", "Make one with cgapp.Analysis(data, prior, rules)."),
    "Ranking": _Kind("a ranking", "Give the whole result of cgapp.learn."),
    "Question": _Kind("a Question", "Make one such as cgapp.Question('drug', 'w2')."),
    "Effect": _Kind("an effect", "Give the result of cgapp.effect."),
    "Model": _Kind("one fitted network", "Make one with cgapp.fit(data, arrows)."),
    "Sweep": _Kind("a sweep", "Give the result of cgapp.sensitivity."),
    "DataFrame": _Kind("a pandas DataFrame"),
    "Executor": _Kind("an executor", "For Dask, give client.get_executor()."),
    "Callable": _Kind("a function", types=Callable),
    "Progress": _Kind("a function", types=Callable),
    "Mapping": _Kind("a dict", types=Mapping),
    "Iterable": _Kind("a list", types=Iterable),
    "Numbers": _Kind("numbers", types=Iterable | Real),
    "Arrows": _Kind("a list of arrows", types=Iterable),
    "PathLike": _Kind("a path", types=os.PathLike),
    "str": _Kind("text", types=str),
    "float": _Kind("a number", types=Real),
    "int": _Kind("a whole number", types=Integral),
    "None": _Kind("", types=type(None)),
}


def checked(function: Callable[P, R]) -> Callable[P, R]:
    """Makes a public function raise `InputError` for an argument of another kind than its annotation names.

    Only the outermost kind is looked at, so the items of a list are the function's own business.
    """
    parameters = inspect.signature(function).parameters.values()
    kinds = {parameter.name: _kinds(parameter.annotation) for parameter in parameters}
    by_position = [parameter.name for parameter in parameters if parameter.kind <= parameter.POSITIONAL_OR_KEYWORD]

    @wraps(function)
    def checking(*args: P.args, **kwargs: P.kwargs) -> R:
        _check(function.__name__, dict(zip(by_position, args, strict=False)) | kwargs, kinds)
        return function(*args, **kwargs)

    return checking


def check_fields(value: Any) -> None:
    """The check of `checked`, for the fields of a dataclass."""
    kinds = {name: _kinds(field.type) for name, field in value.__dataclass_fields__.items()}
    _check(type(value).__name__, vars(value), kinds)


@cache
def _kinds(annotation: Any) -> list[str]:
    """The keys in `_KINDS` of an annotation's alternatives; none if it also allows something that is not there."""
    text = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
    text = re.sub(r"\w+\.", "", text).replace("Variables", "Dataset | Nodes").replace("Iterable[float]", "Numbers")
    while (outer := re.sub(r"\[[^\[\]]*\]", "", text)) != text:
        text = outer
    names = text.split(" | ")
    return names if set(names) <= set(_KINDS) else []


def _fits(value: object, kinds: list[str]) -> bool:
    classes = [base.__name__ for base in type(value).__mro__]
    if "DataFrame" in classes:  # it can be iterated, but is no list; and polars has a class of that name too
        return "DataFrame" in kinds and hasattr(value, "iloc")
    return any(isinstance(value, types) if (types := _KINDS[kind].types) else kind in classes for kind in kinds)


def _check(caller: str, arguments: Mapping[str, Any], kinds: Mapping[str, list[str]]) -> None:
    for name, value in arguments.items():
        if not kinds.get(name) or _fits(value, kinds[name]):
            continue
        wanted = " or ".join(dict.fromkeys(_KINDS[kind].wanted for kind in kinds[name] if kind != "None"))
        given = repr(value)[:40] if isinstance(value, Real | str | None) else f"the {type(value).__name__} given"
        remedy = _KINDS[kinds[name][0]].remedy
        if meant := [other for other in kinds if type(value).__name__ in kinds[other] and _is_ours(value)]:
            remedy = f"Pass it as {meant[0]}=…."
        elif _is_ours(value) and hasattr(value, name):
            remedy = f"Pass its .{name} instead."
        raise InputError(f"{caller} needs {wanted} as “{name}”, not {given}. {remedy}".rstrip())


def _is_ours(value: object) -> bool:
    return type(value).__module__.startswith("cgapp.")
