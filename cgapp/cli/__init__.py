"""The `cgapp` command. Each subcommand imports what it needs only once it is chosen."""

import gc
import os
import sys
from collections.abc import Sequence

from cgapp.cli.arguments import parser
from cgapp.cli.terminal import show
from cgapp.errors import InputError
from cgapp.progress import Cancelled

REFUSED, INTERRUPTED = 2, 130


def run() -> int:
    """`main` in a process of its own, where looking for garbage among freshly imported modules is time lost."""
    gc.set_threshold(50_000)
    status = main()
    gc.freeze()
    return status


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command. The exit status is 0, or 2 if anything asked for could not be done, or 130 after Ctrl-C."""
    options = parser().parse_args(argv)
    try:
        if options.command == "learn":
            from cgapp.cli.learning import run_learn

            results = run_learn(options)
            _complain(results.problems)
            return INTERRUPTED if results.interrupted else REFUSED if results.problems else 0
        if options.command == "compile":
            from cgapp import model, search

            search.warm_up()
            model.warm_up()
        else:
            from cgapp.cli.serving import serve

            if options.no_store:
                os.environ["CGAPP_STORE"] = "off"
            serve(options.host, options.port, options.allow_host, open_browser=not options.no_browser)
    except InputError as error:
        _complain([str(error)])
        return REFUSED
    except MemoryError:
        _complain(["There is not enough memory. Free some, lift any limit on it, or use a smaller table."])
        return REFUSED
    except (KeyboardInterrupt, Cancelled):
        print("cgapp: stopped before there was a result.", file=sys.stderr)
        return INTERRUPTED
    return 0


def _complain(problems: Sequence[str]) -> None:
    for problem in dict.fromkeys(problems):
        show(f"cgapp: {problem}", sys.stderr)
