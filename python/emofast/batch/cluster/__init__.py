"""Scoring and fitting on a Dask cluster."""

from importlib.util import find_spec

from emofast.errors import InputError

if not find_spec("distributed"):
    raise InputError("--scheduler needs Dask. Install it with: pip install 'emofast[dask]'")
