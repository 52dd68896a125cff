"""The command's options. An option that is not given stays None, so the library's or the saved file's value holds."""

import csv
from argparse import Action, ArgumentParser, BooleanOptionalAction, Namespace, RawDescriptionHelpFormatter
from typing import Any

_EXAMPLES = """\
NAMES are separated by spaces or commas. ARROWS are parent:child pairs (or 'parent->child', in
quotes), a model string such as '[a][b|a]', or a file: dagitty, DOT, GraphML, NET, BIF, DSC, a
Tetrad graph, an adjacency matrix or a from/to CSV.

examples:
  cgapp learn rats.csv
  cgapp learn rats.csv --iss 12 --tier w1 --tier w2 --forbid sex:drug drug:sex
  cgapp learn patients.csv --tier age sex --outcome died
  cgapp learn rats.csv --tier sex --tier drug --tier w1 --tier w2 --effect drug:w2
  cgapp learn rats.cgapp --probabilities --sweep 1 10 100 --json
  cgapp learn rats.csv --output best.svg --output report.html --output rats.cgapp
"""


def split_names(texts: list[str]) -> list[str]:
    """Names given as separate words or with commas. One that holds a comma goes in double quotes, as in CSV."""
    return [name.strip() for row in csv.reader(texts, skipinitialspace=True) for name in row if name.strip()]


class _Version(Action):
    """Looks the version up only when asked, because that reads the installed packages."""

    def __call__(self, parser: ArgumentParser, namespace: Namespace, values: Any, option_string: Any = None) -> None:
        from importlib.metadata import version

        print(f"cgapp {version('cgapp')}")
        parser.exit()


def parser() -> ArgumentParser:
    """The parser of `cgapp` and its subcommands."""
    top = ArgumentParser(
        prog="cgapp",
        usage="cgapp [options] | cgapp learn FILE [options] | cgapp compile",
        description="Learn Bayesian networks from tables of categories and measurements. Alone, it opens the app.",
    )
    add = top.add_argument
    add("--port", type=int, help="default: the first free port from 8501")
    add(
        "--host",
        nargs="?",
        const="0.0.0.0",
        default="127.0.0.1",
        metavar="ADDRESS",
        help="let others connect, on this address or (without one) on all; default: this machine only",
    )
    add("--allow-host", action="append", default=[], metavar="NAME", help="also answer to this name, as behind a proxy")
    add("--no-browser", action="store_true", help="do not open a browser")
    add("--no-store", action="store_true", help="keep no analysis on disk; a restart then forgets them")
    add("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = top.add_subparsers(dest="command", title="commands", metavar="", prog="cgapp")
    learn = commands.add_parser(
        "learn",
        help="rank networks in the terminal",
        usage="cgapp learn FILE [options]",
        description="Rank the networks of a table, or repeat a saved analysis. Ctrl-C keeps the best so far.",
        epilog=_EXAMPLES,
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    learn.add_argument("file", metavar="FILE", help="a table, or a saved analysis whose choices the options override")
    for add_group in (_reading, _rows, _columns, _prior, _constraints, _search, _effect, _further, _output):
        add_group(learn)
    commands.add_parser("compile", help="compile the kernels now, instead of at first use")
    return top


def _many(metavar: str) -> dict[str, Any]:
    return {"nargs": "+", "action": "extend", "metavar": metavar}


def _reading(learn: ArgumentParser) -> None:
    add = learn.add_argument_group("reading (each is detected unless given)").add_argument
    add("--sheet", metavar="NAME", help="the sheet of a workbook, or the data frame of an R file")
    add("--header", type=int, metavar="ROW", help="the row that holds the names, counted from 1; 0 for none")
    add("--separator", metavar="CHARACTER", help="between the cells of a text file; also tab or space")
    add("--charset", metavar="NAME", help="the encoding of a text file, such as cp1252")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    add("--day-first", action=BooleanOptionalAction, help="whether 03/04/2020 is the 3rd of April")


def _rows(learn: ArgumentParser) -> None:
    add = learn.add_argument_group("rows").add_argument
    add("--incomplete", metavar="HOW", help="keep or drop the rows with gaps; default: keep them if they are over 5%%")
    add("--counts", metavar="NAME", help="the column that says how many cases each row stands for")
    add("--subject", metavar="NAME", help="the column that names each row's subject; default: found where it is clear")
    add("--no-subject", dest="subject", action="store_false", default=None, help="take the rows as independent")
    add("--time", metavar="NAME", help="make one row of each subject and a variable of each time, and set the tiers")
    add("--pairs", action=BooleanOptionalAction, help="with --time, make one row of each visit and the next instead")


def _columns(learn: ArgumentParser) -> None:
    add = learn.add_argument_group("columns").add_argument
    add("--discrete", **_many("NAMES"), help="take these as categories, as they are")
    add("--continuous", **_many("NAMES"), help="take these as measurements, as they are")
    add("--ignore", **_many("NAMES"), help="leave these out")
    add("--keep-case", **_many("NAMES"), help="keep levels apart that differ only in letter case")
    add("--transform", **_many("NAME=HOW"), help="none, normalise or log")
    add("--bins", **_many("NAME=N"), help="a number of bins, or the cuts as in age=18,65 or age=[18]")
    add("--merge", **_many("NAME=ROWS"), help="merge the levels that have fewer rows")
    add("--gaps", **_many("NAME=HOW"), help="keep or drop the rows with a gap there, or make the gaps a level")
    add("--missing", **_many("NAME=CODES"), help="numbers that mean missing, as in income=-99,-1; or none")
    add("--dates", **_many("NAME=HOW"), help="number, year, quarter, month or weekday")


def _prior(learn: ArgumentParser) -> None:
    add = learn.add_argument_group("prior").add_argument
    add("--iss", metavar="SIZE", help="how many rows the prior is worth; default: auto, chosen from the table")
    add("--prior-network", **_many("ARROWS"), help="shapes the parameter prior; its arrows are not required")
    add("--scale", metavar="NAME", help="proportional, bottcher or heckerman")
    add("--regression", metavar="FORM", help="either, additive, or separate, which is Bøttcher's model")
    add("--arrow-odds", metavar="ODDS", help="prior odds of an arrow: a number (1 is uniform) or sparse")
    add("--arrow-growth", type=float, metavar="G", help="with k parents, the next has 1 + k*G times those odds")
    add("--belief", **_many("PARENT:CHILD=P"), help="the prior probability of one arrow")
    add("--nu", type=float, metavar="SIZE", help="a sample size for the means alone")
    add("--rho", type=float, metavar="SIZE", help="a sample size for the variances alone")
    add("--kappa", type=float, metavar="SIZE", help="a sample size for the slopes of logistic regressions")
    add("--shared-variance", action=BooleanOptionalAction, help="one prior variance for all of a node's configurations")
    add("--observed-frequencies", action=BooleanOptionalAction, help="observed instead of equal prior frequencies")


def _constraints(learn: ArgumentParser) -> None:
    add = learn.add_argument_group("constraints").add_argument
    add("--forbid", "--forbidden", **_many("ARROWS"), help="arrows that no network may have")
    add("--require", "--required", **_many("ARROWS"), help="arrows that every network must have")
    add("--tier", nargs="+", action="append", metavar="NAMES", help="one time tier; repeat it, earliest first")
    add("--outcome", metavar="NAME", help="the variable that comes after all others")
    add("--any-direction", action=BooleanOptionalAction, help="let any measurement be a parent of any category")
    add("--max-parents", type=int, metavar="N", help="the most parents of any variable")
    add("--knowledge", metavar="FILE", help="constraints from a Tetrad knowledge file")


def _search(learn: ArgumentParser) -> None:
    add = learn.add_argument_group("search").add_argument
    add("--method", metavar="NAME", help="auto, exact, order or greedy")
    add("--top", type=int, metavar="N", help="how many networks to list")
    add("--seed", type=int, metavar="N", help="the same seed gives the same result")
    add("--restarts", type=int, metavar="N", help="random restarts of the order and greedy searches")
    add("--start", **_many("ARROWS"), help="the network that they start from")
    add("--effort", type=float, metavar="FACTOR", help="scales the work that auto may spend; 1 is a few seconds")


def _effect(learn: ArgumentParser) -> None:
    add = learn.add_argument_group("effect").add_argument
    add("--effect", metavar="X:Y", help="the total effect of X on Y; with --sweep, under other priors too")
    add("--compare", nargs=2, metavar=("FROM", "TO"), help="levels or values of X; default: first to last, or one unit")
    add("--outcome-level", metavar="LEVEL", help="the level of a discrete Y whose risk is compared; default: the last")
    add("--interval", type=float, metavar="P", help="the probability of the effect's interval; default: 0.9")


def _further(learn: ArgumentParser) -> None:
    add = learn.add_argument_group("further analyses").add_argument
    add("--probabilities", action="store_true", help="the posterior probability of every arrow")
    add("--sweep", nargs="*", metavar="SIZES", help="repeat at these imaginary sample sizes (default: a range)")
    add("--optimal-iss", action="store_true", help="the size under which the data are most probable")
    add("--bootstrap", nargs="?", const=100, type=int, metavar="N", help="repeat on N resamples (default: 100)")
    add("--cross-validate", nargs="?", const=10, type=int, metavar="FOLDS", help="test the 5 leading networks")
    add("--scheduler", metavar="ADDRESS", help="run sweep, bootstrap and cross-validation on this Dask cluster")


def _output(learn: ArgumentParser) -> None:
    add = learn.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print JSON instead of text")
    add("--quiet", "-q", action="store_true", help="show no progress")
    add(
        "--output",
        "-o",
        action="append",
        default=[],
        metavar="FILE",
        help="by its ending: the analysis (.cgapp), report (.html), script (.py), ranking (.csv), or the best "
        "network (.svg, .png, .dot, .graphml, .dagitty, .net, .bif, .txt)",
    )
    add("--overwrite", action="store_true", help="let --output replace an existing file")
