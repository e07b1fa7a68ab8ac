"""The error that bad input raises."""


class InputError(ValueError):
    """A file, a value or an option that the user can put right.

    The message is one line that names the cause and the way out. It names parameters in backticks,
    which the command line prints as its own flags, without a traceback, before it exits with
    status 2.

    Examples
    --------
    >>> import emofast
    >>> import pyarrow as pa
    >>> try:
    ...     emofast.score_frame(pa.table({"id": [1], "body": ["Lovely!"]}), text="txt")
    ... except emofast.InputError as error:
    ...     print(error)
    The frame has no column "txt". Its columns are id, body. Choose one with `text=`.

    Examples
    --------
    >>> import emofast
    >>> try:
    ...     emofast.score("So happy", split="word")
    ... except emofast.InputError as error:
    ...     print(error)
    split is 'word'. Choose "sentence" or "paragraph".
    """
