"""The one exception that a user can cause."""


class InputError(ValueError):
    """Bad input or an impossible request. The message names the cause and the remedy."""
