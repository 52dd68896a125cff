"""Checks of the numbers that many public functions take."""

from numbers import Integral

from cgapp.errors import InputError


def check_whole(value: object, what: str, least: int, most: int | None = None) -> None:
    """Refuse a value that is no whole number in the range. `what` starts the message, as in "The seed"."""
    if not isinstance(value, Integral) or int(value) < least or (most is not None and int(value) > most):
        wanted = f", {least:,} or more" if most is None else f" from {least:,} to {most:,}"
        raise InputError(f"{what} is {value!r}. Give a whole number{wanted}.")
