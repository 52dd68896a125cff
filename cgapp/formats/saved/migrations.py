"""Brings the document of an older file up to the current version, one version at a time.

A step changes only the layout. It decides nothing anew, and fills each new key with the value that means
"as it was", never with today's default.
"""

from collections.abc import Callable
from typing import Any

Json = dict[str, Any]


def _from_version_1(document: Json) -> Json:
    return document | {"version": 2}


STEPS: dict[int, Callable[[Json], Json]] = {1: _from_version_1}
"""By the version that each one reads. It is given a document that fits that version's schema."""
