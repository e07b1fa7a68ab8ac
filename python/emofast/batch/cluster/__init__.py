"""Scoring and fitting on a Dask cluster."""

from importlib.util import find_spec

from emofast.errors import InputError

if not (find_spec("distributed") and find_spec("cryptography")):
    raise InputError(
        '`scheduler=` needs Dask. Install it with pip install ".[dask]", in a copy of the '
        "repository."
    )
