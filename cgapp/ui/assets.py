"""The scripts, styles and pictures that the pages embed."""

from functools import cache
from pathlib import Path


@cache
def asset(name: str) -> str:
    """The text of a file in `static/`."""
    return (Path(__file__).parent / "static" / name).read_text("utf-8")
