"""Opening another table. The analysis that it replaces is not lost: it comes back when its table does."""

import io
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from cgapp import formats
from cgapp.choices import Analysis
from cgapp.choices.columns import table_choices, with_columns_of
from cgapp.choices.differences import difference
from cgapp.data import Dataset, Provenance, load, revise
from cgapp.errors import InputError
from cgapp.ui import state, text
from cgapp.ui.examples import FIRST, TRUE_NETWORK, example
from cgapp.ui.history import Step, new_key
from cgapp.ui.spill import Spilled
from cgapp.ui.visitor import workspace, workspaces


def open_example(label: str) -> None:
    """Open an example, as it was left if it has been open before."""
    _go_to(next((step for step in state.history().analyses if step.example == label), None) or example(label))


def open_saved(content: bytes, name: str) -> None:
    """Open the content of a `.cgapp` file."""
    state.change(Step(formats.open_analysis(content)), f"opening {name}")


def open_stored(name: str) -> None:
    """Open one of the browser's recent analyses."""
    _go_to(workspaces().reopened(workspace(), name))


def forget_stored(name: str) -> None:
    """Delete one of the browser's recent analyses for good, closing it if it is open."""
    space = workspace()
    if space.stored_as.get(space.key) == name:
        _go_to(example(FIRST))
    workspaces().forget_stored(space, name)


def reset() -> None:
    """Take back every choice about the open table, as one step."""
    now = state.history().now
    data = now.analysis.data
    fresh = example(now.example) if now.example else Step(Analysis(revise(data, table_choices(data))))
    state.change(replace(fresh, key=now.key, file=now.file), f"resetting {data.name}")


def has_choices(analysis: Analysis) -> bool:
    """Whether anything but the way to read its table has been chosen."""
    bare = Analysis(analysis.data, positions=analysis.positions)
    return analysis.data.choices != table_choices(analysis.data) or bool(difference(bare, analysis))


def open_file(content: bytes, name: str, reading: Mapping[str, Any]) -> None:
    """Open an uploaded table, with the choices of the latest analysis that has much the same columns."""
    data = _read(content, name, reading) if reading else _as_before(content, name) or _read(content, name, {})
    file, spilled = new_key(), Spilled(content)
    _open_table(data, _relatives(data), file, f"opening {name}")
    workspace().files[file] = spilled


def read_again(reading: Mapping[str, Any]) -> None:
    """Read the open table's file with these options. A sheet or a header that was open before is as it was left."""
    now = state.history().now
    if not now.file:
        raise InputError("A saved analysis holds the table, not its file. Upload the file to read it another way.")
    data = _read(workspace().files[now.file].read(), now.analysis.data.name, reading)
    sheet = _sheet(data)
    label = f"reading {data.name} another way" if sheet == _sheet(now.analysis.data) else f"opening the sheet {sheet}"
    _open_table(data, sorted(_relatives(data), key=lambda step: _sheet(step.analysis.data) != sheet), now.file, label)


def open_sheet(reading: Mapping[str, Any]) -> None:
    """Turn to another sheet of the open workbook: as it was left, or else read with these options."""
    history, sheet = state.history(), reading["sheet"]
    earlier = (step for step in history.left if step.file == history.now.file and _sheet(step.analysis.data) == sheet)
    if step := next(earlier, None):
        state.change(step, f"opening the sheet {sheet}")
    else:
        read_again(reading)


def _go_to(step: Step) -> None:
    if step is not state.history().now:
        state.change(step, f"opening {step.analysis.data.name}")


def _read(content: bytes, name: str, reading: Mapping[str, Any]) -> Dataset:
    data = load(io.BytesIO(content), name=name, **reading)
    if data.as_read.shape[1] < 2:
        raise InputError("The table has only one column, and a network needs at least two. Check how it is read.")
    return data


def _as_before(content: bytes, name: str) -> Dataset | None:
    """A new version of the open file, read with the same options, if that gives much the same columns."""
    now = state.current().data
    if name == now.name and (reading := table_choices(now)):
        with suppress(InputError):
            data = _read(content, name, reading)
            return data if _are_related(now, data) else None
    return None


def _open_table(data: Dataset, relatives: list[Step], file: str, label: str) -> None:
    """Open `data` with the choices of the first of its `relatives`, or afresh if it has none."""
    now, memories = state.history().now, workspace().memories
    # Reading the same file again leaves the page as it is.
    memory = dict(memories[now.key] if file == now.file else memories[relatives[0].key] if relatives else {})
    if relatives:
        _carry(relatives[0], data, file, label)
    else:
        state.change(Step(Analysis(data), file=file), label)
    memories.setdefault(workspace().key, memory)


def _carry(source: Step, data: Dataset, file: str, label: str) -> None:
    """The analysis of `source` goes on if `data` is its own table read again. Otherwise a copy of it does."""
    earlier = source.analysis.data
    if is_equal := data.as_read.equals(earlier.as_read):
        data = with_columns_of(earlier, data)[0]  # to `carry_over`, no choices on the same table mean just that
    is_own = (is_equal or file == source.file) and (data.name, _sheet(data)) == (earlier.name, _sheet(earlier))
    named = {name: arrows for name, arrows in source.analysis.named.items() if name != TRUE_NETWORK}  # of no upload
    start = Step(source.analysis, key=source.key if is_own else new_key(), file=file)
    state.change(start, label, data=data, named=named)
    if not is_own and has_choices(source.analysis):
        state.notify(f"Your choices for {text.plain(earlier.name)} were carried over. **Reset** starts afresh.")


def _relatives(data: Dataset) -> list[Step]:
    """The visitor's own analyses whose choices are about this table's columns too, the latest first."""
    return [step for step in state.history().analyses if not step.untouched and _are_related(step.analysis.data, data)]


def _are_related(first: Dataset, second: Dataset) -> bool:
    """Whether most columns of the narrower table are in the other too."""
    ours, theirs = set(first.as_read.columns), set(second.as_read.columns)
    return 2 * len(ours & theirs) > min(len(ours), len(theirs))


def _sheet(data: Dataset) -> str | None:
    return Provenance.of(data.table).sheet
