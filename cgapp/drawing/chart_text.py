"""Users' names and levels in a Vega-Lite specification, made safe to draw and possible to tell apart."""

import json
from collections.abc import Iterator
from typing import Any

from cgapp.words import shortened

# Vega keeps levels as the keys of JavaScript objects, which have these keys already. An invisible joiner evades them.
_INHERITED = {
    name: f"{name}\u2060"
    for name in (
        *("constructor", "hasOwnProperty", "isPrototypeOf", "propertyIsEnumerable", "toLocaleString", "toString"),
        *("valueOf", "__proto__", "__defineGetter__", "__defineSetter__", "__lookupGetter__", "__lookupSetter__"),
    )
}
_GUIDES = {"x": "axis", "y": "axis", "color": "legend", "fill": "legend", "shape": "legend", "strokeDash": "legend"}
_LABEL_LIMIT, _LETTER = 180, 6  # pixels: Vega's default room for a label, and what a letter takes of it


def legible(specification: dict[str, Any]) -> dict[str, Any]:
    """A copy in which any text can be a level, and no two labels of an axis or legend are cut to the same text.

    The specification holds its data as lists of rows, as those that Altair makes do.
    """
    copy = _defused(specification)
    tables = list(_tables(copy))
    for encoding in _found(copy, "encoding"):
        for channel, guide in _GUIDES.items():
            field = encoding.get(channel)
            if isinstance(field, dict) and field.get("type") in ("nominal", "ordinal") and "field" in field:
                _cut_labels(field, guide, tables)
    # An upright title that is longer than its chart would squeeze the chart flat.
    config, height = copy.setdefault("config", {}), copy.get("height")
    config["axisY"] = {"titleLimit": max(height - 60, 100) if isinstance(height, int) else 240} | config.get(
        "axisY", {}
    )
    return copy


def _defused(part: Any) -> Any:
    if isinstance(part, str):
        return _INHERITED.get(part, part)
    if isinstance(part, dict):
        return {_defused(key): _defused(value) for key, value in part.items()}
    return list(map(_defused, part)) if isinstance(part, list | tuple) else part


def _found(part: Any, key: str) -> Iterator[Any]:
    """Every value under `key`, at any depth outside the data."""
    if isinstance(part, dict):
        if key in part:
            yield part[key]
        part = [value for name, value in part.items() if name not in ("data", "datasets")]
    if isinstance(part, list):
        for item in part:
            yield from _found(item, key)


def _tables(specification: dict[str, Any]) -> Iterator[list[dict[str, Any]]]:
    yield from specification.get("datasets", {}).values()
    for data in _found(specification, "data"):
        yield data.get("values", [])


def _cut_labels(field: dict[str, Any], guide: str, tables: list[list[dict[str, Any]]]) -> None:
    """Vega would cut off a label's end, which is where the items of a questionnaire differ."""
    options = field.get(guide, {})
    if options is None or "labelExpr" in options or options.get("labelLimit") == 0:
        return
    names = {name for table in tables for row in table if isinstance(name := row.get(field["field"]), str)}
    room = max(6, options.get("labelLimit", _LABEL_LIMIT) // _LETTER)
    if len({name[: room - 2] if len(name) >= room else name for name in names}) < len(names):
        long = {name: cut for name, cut in shortened(sorted(names), room).items() if name != cut}
        place = f"indexof({json.dumps(list(long))}, datum.label)"
        label = f"{place} < 0 ? datum.label : {json.dumps(list(long.values()))}[{place}]"
        field[guide] = options | {"labelExpr": label, "labelLimit": 0}
