"""Telling which library a frame or an expression is from, without importing any."""

_EXPRESSION_CLASSES = frozenset({"Expr", "Expression"})


def is_expression(value: object) -> bool:
    return not _EXPRESSION_CLASSES.isdisjoint([kind.__name__ for kind in type(value).__mro__])


def library_of(value: object) -> str:
    """The frame library of a value's class, or of one that it derives from; else ""."""
    packages = (kind.__module__.partition(".")[0] for kind in type(value).__mro__)
    return next((name for name in packages if name in ("pandas", "polars", "dask", "narwhals")), "")
