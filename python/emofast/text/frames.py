"""``set_output`` for transformers whose results are sparse, which scikit-learn's refuses."""

from collections.abc import Callable
from typing import Any, Self

from scipy import sparse
from sklearn.utils._set_output import _get_container_adapter, check_library_installed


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
        """
        if transform is not None:
            self._sklearn_output_config = {"transform": transform}  # the name that `clone` copies
        return self


def framed(estimator: Any, result: Any, X: Any) -> Any:
    """The result for input X, as the frame that was asked for, if any.

    As in scikit-learn's vectorisers, the global ``transform_output`` leaves a sparse one alone.
    """
    if not isinstance(estimator, FrameOutput):  # one of scikit-learn's, under the patch
        return result
    if sparse.issparse(result) and not hasattr(estimator, "_sklearn_output_config"):
        return result
    if (adapter := _get_container_adapter("transform", estimator)) is None:
        return result
    if not sparse.issparse(result):
        return adapter.create_container(result, X, estimator.get_feature_names_out)
    if adapter.container_lib != "pandas":
        return adapter.create_container(result.toarray(), X, estimator.get_feature_names_out)
    pandas = check_library_installed("pandas")
    index = X.index if isinstance(X, pandas.Series | pandas.DataFrame) else None
    frame = pandas.DataFrame.sparse.from_spmatrix(result, index, estimator.get_feature_names_out())
    # pandas 3.0 takes the entries that are not stored for missing.
    return frame.fillna(0) if pandas.isna(frame.dtypes.iloc[0].fill_value) else frame
