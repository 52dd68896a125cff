"""Where a table comes from: an upload, a saved analysis or an example. And how a file is read."""

import io
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from cgapp.choices.columns import table_choices
from cgapp.data import FILE_TYPES, Dataset, Provenance, describe_file, examples, revise
from cgapp.errors import InputError
from cgapp.formats.saved import SUFFIX
from cgapp.ui import opening, recent, shell, state, text, widgets
from cgapp.ui.examples import EXAMPLES
from cgapp.ui.spill import Spilled
from cgapp.ui.visitor import take_upload

_OPTIONS = {
    "text": ["header", "decimal", "separator", "charset"],
    "workbook": ["header", "decimal"],
    "statistical": ["charset"],
}
_HEADERS = {"": "Automatic", 0: "No header"} | {row: f"Row {row}" for row in range(1, 31)}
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


_UNREAD = "unread_file"


class _Unread(NamedTuple):
    """A file or sheet that could not be read with these options. `attempt` tries it with others."""

    name: str
    provenance: Provenance
    attempt: Callable[[dict[str, Any]], None]
    reading: dict[str, Any]
    reason: str = ""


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
    now = state.history().now
    with right, st.container(gap="xsmall"):
        st.markdown(":small[Or open an example]")
        with st.container(horizontal=True, gap="xsmall"):
            for label, (_, about) in EXAMPLES.items():
                st.button(label, help=about, on_click=shell.action(opening.open_example, label, at="source"))
            recent.menu()
            if not now.untouched and (now.example or opening.has_choices(now.analysis)):
                reset = shell.action(opening.reset, at="source")
                about = "Back to the columns, prior and constraints that this table starts with."
                st.button("Reset", type="tertiary", icon=":material/restart_alt:", help=about, on_click=reset)
        if now.example:
            st.caption(text.plain(examples.CREDITS[EXAMPLES[now.example][0]]))
    if file is not None:
        with st.spinner(f"Reading {text.plain(file.name)}", show_time=True):
            shell.action(_open_upload, file.getvalue(), file.name, at="source")()
            st.session_state["table_upload_turn"] = turn + 1
            take_upload(f"table_upload_{turn}")
        st.rerun()
    shell.messages("source")
    _offer_other_ways()


def _open_upload(content: bytes, name: str) -> None:
    state.memory().pop(_UNREAD, None)
    if name.lower().endswith(SUFFIX):
        opening.open_saved(content, name)
        return
    try:
        opening.open_file(content, name, {})
    except InputError as error:
        provenance = describe_file(io.BytesIO(content))
        if not provenance.form:
            raise
        spilled = Spilled(content)
        state.memory()[_UNREAD] = _Unread(
            name, provenance, lambda reading: opening.open_file(spilled.read(), name, reading), {}, str(error)
        )


def _attempt(unread: _Unread) -> None:
    memory = state.memory()
    memory.pop(_UNREAD, None)
    try:
        unread.attempt(unread.reading)
    except InputError as error:
        memory[_UNREAD] = unread._replace(reason=str(error))


def _offer_other_ways() -> None:
    """Why the last file or sheet was not opened, above the options that may read it."""
    unread, slot = state.memory().get(_UNREAD), st.empty()
    if unread is None:
        return

    def change(option: str, value: Any) -> None:
        _attempt(unread._replace(reading=unread.reading | {option: value}))

    with slot.container(border=True, gap="xsmall", key="unread"):
        st.error(f"**{text.plain(unread.name)} was not opened.** {text.plain(unread.reason)}", icon=":material/error:")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            options = ["sheet"] * (len(unread.provenance.sheets) > 1) + _OPTIONS[unread.provenance.form]
            _boxes(options, unread.provenance, unread.reading, change, key="unread")
            st.button("Give up", type="tertiary", on_click=lambda: state.memory().pop(_UNREAD, None))


def change_reading(option: str, value: Any) -> None:
    """Read the table again with one option changed; None leaves it to the file."""
    data = state.current().data
    if option == "sheet":
        _attempt(_Unread(data.name, Provenance.of(data.table), opening.open_sheet, {"sheet": value}))
    elif option == "day_first" or (option == "decimal" and not state.has_file()):
        state.update(data=revise(data, {**data.choices, option: value}))
    else:
        opening.read_again(table_choices(data) | {option: value})


def sheet_picker(data: Dataset) -> None:
    """The choice among a file's sheets, if it has several."""
    provenance = Provenance.of(data.table)
    if len(provenance.sheets) > 1 and state.has_file():
        _boxes(["sheet"], provenance, {"sheet": provenance.sheet}, change_reading, key="reading")


def reading_options(data: Dataset) -> None:
    """How the file was read, and the options that read it another way."""
    provenance = Provenance.of(data.table)
    for remark in provenance.remarks:
        st.markdown(text.plain(remark))
    if not state.has_file() or not (options := _OPTIONS.get(provenance.form)):
        st.caption("This table comes with its own names and numbers, so there is nothing to choose about reading it.")
        return
    with st.container(horizontal=True):
        _boxes(options, provenance, data.choices, change_reading, key="reading")
    if "charset" in options:
        st.caption("If letters look garbled, choose the character set of the computer that saved the file.")


def _boxes(
    options: list[str], provenance: Provenance, chosen: Mapping[str, Any], change: Callable, *, key: str
) -> None:
    """A select box for each of these reading options. `change` receives the option and its new value."""
    sheets = ({} if chosen.get("sheet") else {"": "Automatic"}) | {name: name for name in provenance.sheets}
    boxes: dict[str, tuple[str, Mapping[Any, str]]] = {
        "sheet": ("Sheet", sheets),
        "header": ("Column names", _HEADERS),
        "decimal": ("Decimal mark", _DECIMALS),
        "separator": ("Between cells", _SEPARATORS),
        "charset": ("Character set", _CHARSETS),
    }

    def changed(option: str, new: Any) -> None:
        change(option, None if new == "" else new)

    for option in options:
        label, names = boxes[option]
        widgets.bound(
            st.selectbox,
            label,
            key=f"{key}_{option}",
            value="" if chosen.get(option) is None else chosen[option],
            change=partial(changed, option),
            options=list(names),
            format_func=names.get,
            width=240,
        )
