"""`python -m cgapp` is the `cgapp` command."""

from cgapp.cli import run

raise SystemExit(run())
