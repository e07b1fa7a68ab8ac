"""The error that bad input raises."""


class InputError(ValueError):
    """A file, a value or an option that the user can put right.

    The message is one line that names the cause and the way out. The command line prints it
    without a traceback and exits with status 2.
    """
