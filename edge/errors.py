"""The one error that users are meant to read."""


class InputError(Exception):
    """Bad input. The message names the cause; the command line prints it and exits with status 2."""
