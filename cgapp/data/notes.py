"""Everything that was decided about a table, in sentences."""

from cgapp.data.cells import listed, spelled
from cgapp.data.dataset import Dataset
from cgapp.data.findings import collinear_sets, determined_columns, missing_codes, row_costs
from cgapp.data.parsing.columns import Numbers, Words
from cgapp.data.reading.provenance import Provenance
from cgapp.words import counted

_KINDS = {"discrete": "is discrete", "continuous": "is continuous", "ignored": "is left out"}


def notes_on(data: Dataset) -> tuple[str, ...]:
    """The file first, then each column, then the rows and what ties columns together."""
    provenance = Provenance.of(data.table)
    notes = provenance.remarks + [f"{doubt} Choose with {option}=." for option, doubt in provenance.doubts.items()]
    for name, decision in data.decisions.items():
        notes.append(f"“{name}” {_KINDS[decision.kind]}. {decision.reason}")
        if isinstance(decision.column, Numbers):
            notes += [f"“{name}”: {remark}" for remark in decision.column.remarks]
        if decision.rule:
            notes += [f"“{name}”: {doubt} Choose with {option}=." for option, doubt in decision.column.doubts.items()]
    notes += [
        f"{missing_code_note(name, code)} Declare it with missing=." for name, code in missing_codes(data).items()
    ]
    if costs := row_costs(data):
        each = ", ".join(f"“{name}” {gaps:,}" for name, (gaps, _) in costs.items())
        notes.append(f"{data.rows:,} of {counted(len(data.table), 'row')} are used. Rows with a gap: {each}.")
    notes += filter(None, [lost_levels_note(data)])
    notes += [determined_note(found.name, found.by) for found in determined_columns(data)]
    notes += [collinear_note(names) for names in collinear_sets(data)]
    return tuple(notes)


def lost_levels_note(data: Dataset) -> str | None:
    """A warning where the dropped rows are not just any rows, because they hold all of a level."""
    lost = []
    for name, factor in data.encoding.factors.items():
        column = data.decisions[name].column
        counts = (
            dict(zip(column.labels, column.counts, strict=True)) if factor.unseen and isinstance(column, Words) else {}
        )
        lost += [(-counts.get(level, 1), f"{name} = {level}") for level in factor.unseen]
    largest_first = listed((level for _, level in sorted(lost)), 3)
    return f"The rows dropped for their gaps are the only ones with {largest_first}." if lost else None


def missing_code_note(name: str, code: float) -> str:
    return f"“{name}” holds {spelled(code)}, far from its other values; that could be a code for missing."


def determined_note(name: str, by: str) -> str:
    return f"“{name}” can be worked out from “{by}”, so a link between them is no finding. Consider leaving it out."


def collinear_note(names: tuple[str, ...]) -> str:
    return f"{listed(names, 12)} are collinear: each is a weighted sum of the others. Consider leaving one out."
