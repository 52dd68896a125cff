"""What the user said about how to read a file."""

import codecs
from dataclasses import dataclass

from cgapp.checks import check_whole
from cgapp.data.cells import listed
from cgapp.errors import InputError

_SEPARATORS = [chr(code) for code in range(128) if chr(code) not in '"\r\n']


@dataclass(frozen=True)
class ReadingOptions:
    """The keywords of `read_table`, checked. None goes by the file."""

    sheet: str | None = None
    header: int | None = None
    separator: str | None = None
    charset: str | None = None
    decimal: str | None = None

    def __post_init__(self) -> None:
        if self.header is not None:
            check_whole(self.header, "The header's row", 0)
        if self.separator is not None and self.separator not in _SEPARATORS:
            raise InputError(f"The separator must be one character, such as “,” or “;”, not “{self.separator}”.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark must be “.” or “,”, not {listed([self.decimal])}.")
        try:
            codecs.lookup(self.charset or "utf-8")
        except (LookupError, TypeError, ValueError):
            message = f"There is no character set “{self.charset}”. Use a name such as utf-8 or cp1251."
            raise InputError(message) from None

    def check_sheet(self, names: list[str], noun: str) -> None:
        """Refuse a `sheet` that the file does not have."""
        if self.sheet is not None and self.sheet not in names:
            raise InputError(f"The file has no {noun} “{self.sheet}”. Choose one of {listed(names, 12)}.")
