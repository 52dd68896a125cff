"""The files of `--output`: all checked before the search, and each written whatever becomes of the others."""

from collections.abc import Callable, Sequence
from os.path import expanduser
from pathlib import Path

from cgapp import formats
from cgapp.choices import Analysis
from cgapp.cli.results import Results
from cgapp.errors import InputError
from cgapp.formats.exports import NETWORK_FORMATS
from cgapp.formats.files import check_writable, write_file
from cgapp.formats.saved import SUFFIX

_REPORT = ".html"
_WRITERS: dict[str, Callable[[Results], str | bytes]] = {
    SUFFIX: lambda results: formats.save_analysis(results.analysis),
    _REPORT: lambda results: formats.html_report(
        results.analysis, results.ranking, results.further.get("sweep"), on_problem=results.problems.append
    ),
    ".py": lambda results: formats.python_script(results.analysis),
    ".csv": lambda results: formats.safe_csv(results.ranking.table()),
}


def output_paths(names: Sequence[str], source: str, *, overwrite: bool) -> list[Path]:
    """The files to write, refused if one cannot be. Reports come last, since they take longest."""
    paths, table = [Path(expanduser(name)) for name in names], Path(expanduser(source))
    for path in paths:
        if path.suffix.lower() not in _WRITERS | NETWORK_FORMATS:
            raise InputError(f"Cannot tell what to write to {path}. End it in {', '.join(_WRITERS | NETWORK_FORMATS)}.")
        check_writable(path)
        if path.suffix.lower() != SUFFIX and path.exists() and table.exists() and path.samefile(table):
            raise InputError(f"{path} is the table itself, which not even --overwrite replaces. Choose another name.")
        if path.exists() and not overwrite:
            raise InputError(f"{path} exists already. Choose another name, or add --overwrite.")
    return sorted(paths, key=lambda path: path.suffix.lower() == _REPORT)


def check_formats(paths: Sequence[Path], analysis: Analysis) -> list[str]:
    """Refuse a format that can hold no network of this analysis. Returns the notes on what the others change."""
    kinds = {path: NETWORK_FORMATS[path.suffix.lower()] for path in paths if path.suffix.lower() in NETWORK_FORMATS}
    for path, kind in kinds.items():
        if obstacle := kind.obstacle(analysis, tuple(analysis.rules.required)):
            raise InputError(f"Cannot write {path}. {obstacle}")
    return [note for kind in kinds.values() if (note := kind.note(analysis))]


def write_output(path: Path, results: Results) -> None:
    """Write what the file's ending stands for."""
    suffix, best = path.suffix.lower(), results.ranking.networks[0].arrows
    try:
        content = (
            _WRITERS[suffix](results) if suffix in _WRITERS else NETWORK_FORMATS[suffix].write(results.analysis, best)
        )
    except InputError as error:
        raise InputError(f"Cannot write {path}. {error}") from error
    write_file(path, content)
