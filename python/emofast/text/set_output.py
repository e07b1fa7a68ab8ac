"""``set_output`` for transformers whose results are sparse, which scikit-learn's refuses."""

from collections.abc import Callable
from typing import Any, Self

from scipy import sparse
from sklearn import get_config

from emofast._kernels.arrays import Array
from emofast._kernels.sklearn_private import OUTPUT_CONFIG
from emofast.errors import InputError


class FrameOutput:
    """Gives an estimator `set_output`. Its methods pass their results through `framed`."""

    get_feature_names_out: Callable[..., Any]

    def set_output(self, *, transform: str | None = None) -> Self:
        """Choose what `transform` and `fit_transform` return.

        Parameters
        ----------
        transform : {"default", "pandas", "polars"}, default=None
            A sparse matrix becomes a pandas frame of sparse columns, or a polars frame, which is
            dense. None changes nothing.

        Returns
        -------
        self
        """
        if transform is not None:
            setattr(self, OUTPUT_CONFIG, {"transform": transform})
        return self


def framed(estimator: Any, result: Any, X: Any) -> Any:
    """The result for input X, as the frame that was asked for, if any.

    As in scikit-learn's vectorisers, the global ``transform_output`` leaves a sparse one alone.
    """
    if not isinstance(estimator, FrameOutput):  # one of scikit-learn's, under the patch
        return result
    default = "default" if sparse.issparse(result) else get_config()["transform_output"]
    library = getattr(estimator, OUTPUT_CONFIG, {}).get("transform", default)
    if library == "default":
        return result
    if library not in _FRAMES:
        raise InputError(
            f'The output is set to {library!r}. Choose "default", "pandas" or "polars".'
        )
    return _FRAMES[library](result, estimator.get_feature_names_out(), X)


def _pandas_frame(result: Any, names: Array, X: Any) -> Any:
    import pandas as pd

    index = X.index if isinstance(X, pd.Series | pd.DataFrame) else None
    if not sparse.issparse(result):
        return pd.DataFrame(result, index, names, copy=False)
    frame = pd.DataFrame.sparse.from_spmatrix(result, index, names)
    # pandas 3.0 takes the entries that are not stored for missing.
    return frame.fillna(0) if pd.isna(frame.dtypes.iloc[0].fill_value) else frame


def _polars_frame(result: Any, names: Array, X: Any) -> Any:
    import polars as pl

    dense = result.toarray() if sparse.issparse(result) else result
    return pl.DataFrame(dense, names.tolist(), orient="row")


_FRAMES = {"pandas": _pandas_frame, "polars": _polars_frame}
