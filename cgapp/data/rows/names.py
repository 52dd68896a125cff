"""What a column's name suggests about the rows."""

from cgapp.data.cells import ROW_NAMES, name_words
from cgapp.data.parsing.columns import Column, Numbers
from cgapp.data.variables.roles import names_an_identifier

_INDIVIDUALS = {
    *("subject", "subj", "sub", "patient", "pat", "participant", "respondent", "person", "individual", "indiv"),
    *("animal", "child", "woman", "worker", "employee", "customer", "user", "student", "pupil", "record", "case"),
    *("rat", "mouse", "dog", "pig", "cow", "chick", "bird", "usubj", "pt", "p", "s"),
}
_ALONE = _INDIVIDUALS - {"sub", "pat", "pt", "p", "s", "record", "case"}
_ENDINGS = ("identifier", "number", "code", "num", "id", "no", "nr")
_GROUPS = (
    *("school", "sch", "class", "hospital", "hosp", "clinic", "site", "center", "centre", "cluster", "block", "batch"),
    *("plot", "litter", "family", "fam", "household", "hh", "village", "district", "region", "study", "trial", "team"),
)
_TIMES = {
    *("time", "times", "t", "timepoint", "date", "visit", "wave", "period", "occasion", "session", "phase", "round"),
    *("instance", "trial", "age", "year", "years", "yr", "quarter", "month", "months", "week", "weeks", "wk", "day"),
    *("days", "hour", "hours", "minute", "minutes"),
}
_COUNTS = {"freq", "frequency", "count", "counts", "n", "cases", "number"}


def names_an_individual(name: str) -> bool:
    """For example "id", "Subject" or "patient_no", but not "school_id"."""
    text = "".join(name_words(name))
    stems = (text.removesuffix(ending) for ending in _ENDINGS if text.endswith(ending))
    return text in _ALONE or text in ("id", "nr", "idcode", "idnum", "idno") or not _INDIVIDUALS.isdisjoint(stems)


def names_a_group(name: str) -> bool:
    """Whether its rows would be different individuals, as those of a school are."""
    text = "".join(name_words(name))
    return any(text.removesuffix(ending) in _GROUPS for ending in ("", *_ENDINGS))


def names_a_count(name: str) -> bool:
    return name_words(name)[-1] in _COUNTS and not names_an_identifier(name)


def is_time(name: str, column: Column) -> bool:
    """Whether the column holds dates, or is called something like "week" or "visit no"."""
    is_named = not _TIMES.isdisjoint(name_words(name)) or name == "redcap_event_name"
    return is_named or (isinstance(column, Numbers) and column.is_date)


def is_row_label(name: str, distinct: int, rows: int) -> bool:
    """Whether the column only tells the lines of the file apart, as the row names that R and pandas write."""
    return distinct == rows and (name in (ROW_NAMES, "Unnamed: 0") or name.lower() in _ROW_LABELS)


_ROW_LABELS = {"rownames", "rowname", "row.names", "row", "index", "id", "obs", "no", "nr"}
