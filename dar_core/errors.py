"""The one exception whose message is written for the user."""


class InputError(ValueError):
    """A file, name or setting cannot be used. The message names the cause."""
