import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn import clone, config_context, decomposition
from sklearn.base import TransformerMixin
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction import text
from sklearn.pipeline import make_pipeline

import emofast
from emofast import CountVectorizer, LogEntropyTransformer, TfidfTransformer, TfidfVectorizer

rng = np.random.default_rng(0)
DOCUMENTS = pd.Series(
    [" ".join(f"w{n % 40 + i % 3 * 20}" for n in rng.zipf(1.3, 20)) for i in range(300)],
    index=range(300, 0, -1),
)
each_weighting = pytest.mark.parametrize(
    "steps",
    [
        [CountVectorizer()],
        [TfidfVectorizer()],
        [CountVectorizer(), TfidfTransformer()],
        [CountVectorizer(dtype=np.uint8), LogEntropyTransformer()],
    ],
    ids=lambda steps: type(steps[-1]).__name__,
)


def both_results(model):
    return model.fit_transform(DOCUMENTS), model.transform(DOCUMENTS)


@each_weighting
def test_pandas_output_has_a_sparse_column_per_term_and_the_index(steps):
    plain = clone(make_pipeline(*steps))
    matrix = plain.fit_transform(DOCUMENTS)
    expected = pd.DataFrame(matrix.toarray(), DOCUMENTS.index, plain.get_feature_names_out())
    for frame in both_results(clone(plain.set_output(transform="pandas"))):
        pd.testing.assert_frame_equal(frame.sparse.to_dense(), expected)
        assert frame.sparse.to_coo().nnz == matrix.nnz


@each_weighting
def test_polars_output_has_a_column_per_term(steps):
    if len(steps) > 1:
        pytest.importorskip("sklearn", minversion="1.9")  # 1.7 cannot read the names in polars 2
    model = clone(make_pipeline(*steps))
    matrix = model.fit_transform(DOCUMENTS)
    for frame in both_results(model.set_output(transform="polars")):
        assert isinstance(frame, pl.DataFrame)
        assert frame.columns == model[0].get_feature_names_out().tolist()
        np.testing.assert_allclose(frame.to_numpy(), matrix.toarray())


@each_weighting
def test_results_stay_matrices_unless_the_estimator_itself_is_asked(steps):
    model = clone(make_pipeline(*steps))
    with config_context(transform_output="pandas"):
        assert all(map(sparse.issparse, both_results(model.set_output())))
    model.set_output(transform="pandas").set_output(transform="default")
    assert all(map(sparse.issparse, both_results(model)))


@pytest.mark.parametrize("library", ["pandas", "polars"])
@pytest.mark.parametrize(
    ("name", "options"), [("NMF", {}), ("TruncatedSVD", {"algorithm": "randomized"})]
)
def test_a_pipeline_ends_in_scikit_learns_frame(library, name, options):
    ours = make_pipeline(TfidfVectorizer(), getattr(emofast, name)(3, random_state=0, **options))
    theirs = make_pipeline(text.TfidfVectorizer(), getattr(decomposition, name)(3, random_state=0))
    theirs[-1].set_output(transform=library)
    ours.set_output(transform=library)
    for found, expected in zip(both_results(ours), both_results(theirs), strict=True):
        assert (type(found), list(found.columns)) == (type(expected), list(expected.columns))
        np.testing.assert_allclose(found.to_numpy(), expected.to_numpy(), atol=1e-9)


def test_an_unknown_library_is_refused():
    with pytest.raises(ValueError, match="'arrow'"):
        CountVectorizer().set_output(transform="arrow").fit_transform(DOCUMENTS)


def test_terms_join_the_other_columns_of_a_frame():
    table = pd.DataFrame({"text": ["so glad", "sad"], "stars": [5, 1]}, index=[7, 3])
    model = make_column_transformer(
        (CountVectorizer(), "text"), remainder="passthrough", verbose_feature_names_out=False
    )
    assert model.set_output(transform="pandas").fit_transform(table).to_dict("index") == {
        7: {"glad": 1, "sad": 0, "so": 1, "stars": 5},
        3: {"glad": 0, "sad": 1, "so": 0, "stars": 1},
    }


def test_the_patch_gives_scikit_learns_classes_no_frames():
    class Own(TransformerMixin, text.CountVectorizer):
        def fit_transform(self, X, y=None):
            return text.CountVectorizer.fit_transform(self, X).toarray()

    with emofast.accel.patched():
        for cls in text.CountVectorizer, text.TfidfVectorizer, text.TfidfTransformer:
            assert not hasattr(cls(), "set_output")
        assert Own().set_output(transform="pandas").fit_transform(["so so"]).at[0, "so"] == 2
