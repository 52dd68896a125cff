"""The `cgapp` command. Each subcommand imports what it needs only once it is chosen."""

import gc
import sys
from collections.abc import Sequence

from cgapp.cli.arguments import parser
from cgapp.errors import InputError
from cgapp.progress import Cancelled

INTERRUPTED = 130


def run() -> int:
    """`main` in a process of its own, where looking for garbage among freshly imported modules is time lost."""
    gc.set_threshold(50_000)
    status = main()
    gc.freeze()
    return status


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command. The exit status is 0, or 2 after bad input, or 130 after Ctrl-C."""
    options = parser().parse_args(argv)
    try:
        if options.command == "learn":
            from cgapp.cli.learning import run_learn

            return 0 if run_learn(options) else INTERRUPTED
        if options.command == "compile":
            from cgapp import model, search

            search.warm_up()
            model.warm_up()
        else:
            from cgapp.cli.serving import serve

            serve(options.host, options.port, options.allow_host, open_browser=not options.no_browser)
    except InputError as error:
        from cgapp.cli.terminal import show

        show(f"cgapp: {error}", sys.stderr)
        return 2
    except (KeyboardInterrupt, Cancelled):
        print("cgapp: stopped before there was a result.", file=sys.stderr)
        return INTERRUPTED
    return 0
