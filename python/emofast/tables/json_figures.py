"""Results as the values that JSON has, which knows no NaN."""

import math
import os
from dataclasses import is_dataclass
from typing import Any


def as_json(value: Any) -> Any:
    """With dataclasses as objects, and null for an undefined figure or interval."""
    if isinstance(value, float):
        return None if math.isnan(value) else float(value)
    if isinstance(value, dict):
        return {key: as_json(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        items = list(map(as_json, value))
        return None if isinstance(value, tuple) and items == [None, None] else items
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return as_json(vars(value)) if is_dataclass(value) else value
