"""Where a table comes from: an upload, a saved analysis or an example. And how a file is read."""

import io
import tempfile
from typing import Any

import streamlit as st

from cgapp import formats
from cgapp.data import FILE_TYPES, Dataset, examples, load, revise
from cgapp.data.choices import READING_OPTIONS
from cgapp.data.reading.provenance import Provenance
from cgapp.errors import InputError
from cgapp.graph import Constraints
from cgapp.prior import Prior
from cgapp.ui import shell, state, text, widgets
from cgapp.ui.visitor import take_upload

_EXAMPLES = {
    "Rats": ("rats", "24 rats, with the prior and constraints of Bøttcher's paper."),
    "Palmer penguins": ("penguins", "344 penguins of three species."),
    "Simulated": ("simulated", "20 variables from a known network, to compare with what is learned."),
}
_SEPARATORS = {"": "Automatic", ",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces"}
_DECIMALS = {"": "Automatic", ".": "Point: 1,234.5", ",": "Comma: 1.234,5"}
_CHARSETS = {
    "": "Automatic: Unicode or Western",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp932": "Japanese",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp949": "Korean",
    "mac_roman": "Western (old Mac)",
    "utf_16_le": "UTF-16 without a mark",
}


def choose_source() -> None:
    """The uploader, beside the examples."""
    left, right = st.columns([5, 4], gap="medium")
    # A new key empties the uploader, so that the same file can be opened again.
    turn = st.session_state.get("table_upload_turn", 0)
    with left, st.container(key="table_upload"):
        file = st.file_uploader(
            "Your table (CSV, Excel, SPSS, Stata, R, …) or a saved analysis",
            key=f"table_upload_{turn}",
            help=f"One row per case and one column per variable. Usual endings: {', '.join(FILE_TYPES)}, cgapp.",
        )
    with right, st.container(gap="xsmall"):
        st.markdown(":small[Or open an example]")
        with st.container(horizontal=True, gap="xsmall"):
            for label, (_, about) in _EXAMPLES.items():
                _example_button(label, about)
            if (current := _open_example_label()) is not None:
                reset = shell.action(open_example, current, at="source")
                about = "Back to the example's own columns, prior and constraints."
                st.button("Reset", type="tertiary", icon=":material/restart_alt:", help=about, on_click=reset)
        if current is not None:
            st.caption(text.plain(examples.CREDITS[_EXAMPLES[current][0]]))
    if file is not None:
        with st.spinner(f"Reading {text.plain(file.name)}", show_time=True):
            shell.action(_open_upload, file.getvalue(), file.name, at="source")()
            st.session_state["table_upload_turn"] = turn + 1
            take_upload(f"table_upload_{turn}")
        st.rerun()
    shell.messages("source")


def _example_button(label: str, about: str) -> None:
    """One click, or two where it would discard choices made on the visitor's own table."""
    analysis, action = state.current(), shell.action(open_example, label, at="source")
    untouched = not analysis.data.choices and analysis.prior == Prior() and analysis.rules == Constraints()
    if untouched or _open_example_label():
        st.button(label, help=about, on_click=action)
        return
    with st.popover(label):
        st.markdown(f"This closes {text.plain(analysis.data.name)} with your choices. The Export page saves them.")
        st.button("Open the example", key=f"confirm_{label}", on_click=action)


def open_example(label: str) -> None:
    """Open an example afresh. Only the rats bring settings of their own."""
    if label == "Rats":
        state.open_analysis(state.rat_analysis())
    elif label == "Simulated":
        data, arrows = load(examples.simulated(), name=label), examples.simulated_arrows()
        state.open_table(data, named={state.TRUE_NETWORK: arrows})
    else:
        state.open_table(load(examples.penguins(), name=label))


def _open_example_label() -> str | None:
    name = state.current().data.name
    return name if name in _EXAMPLES and "file" not in state.memory() else None


def _open_upload(content: bytes, name: str) -> None:
    if name.lower().endswith(".cgapp"):
        state.open_analysis(formats.open_analysis(content))
    else:
        _open_file(content, name, {})


def _open_file(content: bytes, name: str, reading: dict[str, Any]) -> None:
    state.open_table(load(io.BytesIO(content), name=name, **reading))
    # Kept for reading it another way: out of memory, in a file without a name that goes when the table does.
    kept = state.memory()["file"] = tempfile.TemporaryFile()  # noqa: SIM115
    kept.write(content)


def change_reading(option: str, value: Any) -> None:
    """Read the table again with one option changed. Choices for its columns stay if the columns do."""
    data = state.current().data
    choices = dict(data.choices) | {option: None if value == "" else value}
    file = state.memory().get("file")
    if option == "day_first" or (option == "decimal" and file is None):
        state.change_data(revise(data, choices))
        return
    if file is None:
        raise InputError("A saved analysis holds the table, not its file. Upload the file to read it another way.")
    file.seek(0)
    content = file.read()
    if option == "sheet":
        _open_file(content, data.name, {"sheet": value})
        return
    reading: dict[str, Any] = {key: choices.get(key) for key in (*READING_OPTIONS, "decimal")}
    fresh = load(io.BytesIO(content), name=data.name, **reading)
    state.change_data(revise(fresh, choices) if fresh.table.columns.equals(data.table.columns) else fresh)


def sheet_picker(data: Dataset) -> None:
    """The choice among a file's sheets, if it has several."""
    provenance = Provenance.of(data.table)
    if len(provenance.sheets) > 1 and "file" in state.memory():
        _reading_box("Sheet", "sheet", provenance.sheet, {name: name for name in provenance.sheets})


def reading_options(data: Dataset) -> None:
    """How the file was read, and the options that read it another way."""
    provenance = Provenance.of(data.table)
    for remark in provenance.remarks:
        st.markdown(text.plain(remark))
    if "file" not in state.memory() or not provenance.form:
        st.caption("This table comes with its own names and numbers, so there is nothing to choose about reading it.")
        return
    rows = {"": "Automatic", 0: "No header"} | {row: f"Row {row}" for row in range(1, 31)}
    with st.container(horizontal=True):
        _reading_box("Column names", "header", data.choices.get("header", ""), rows)
        _reading_box("Decimal mark", "decimal", data.choices.get("decimal", ""), _DECIMALS)
        if provenance.form == "text":
            _reading_box("Between cells", "separator", data.choices.get("separator", ""), _SEPARATORS)
            _reading_box("Character set", "charset", data.choices.get("charset", ""), _CHARSETS)
    if provenance.form == "text":
        st.caption("If letters look garbled, choose the character set of the computer that saved the file.")


def _reading_box(label: str, option: str, value: Any, names: dict[Any, str]) -> None:
    widgets.bound(
        st.selectbox,
        label,
        key=f"reading_{option}",
        value=value,
        change=lambda new: change_reading(option, new),
        options=list(names),
        format_func=names.get,
        width=240,
    )
