"""`python -m cgapp` is the `cgapp` command."""

from cgapp.cli import main

raise SystemExit(main())
