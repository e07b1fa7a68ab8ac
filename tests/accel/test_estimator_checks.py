import inspect

import pytest
from sklearn import clone, decomposition
from sklearn.feature_extraction import text
from sklearn.utils import estimator_checks

import emofast

pytestmark = pytest.mark.filterwarnings("ignore")

# scikit-learn's common checks pass matrices; test_vectorizer_checks.py has those for documents.
TAKE_MATRICES = [
    decomposition.LatentDirichletAllocation(2, max_iter=2, max_doc_update_iter=5),
    decomposition.MiniBatchNMF(2, max_iter=20, fresh_restarts=True),
    decomposition.NMF(max_iter=500),
    decomposition.TruncatedSVD(),
    text.TfidfTransformer(),
]
PEERS = [
    *map(type, TAKE_MATRICES),
    text.CountVectorizer,
    text.HashingVectorizer,
    text.TfidfVectorizer,
]
WITH_FRAMES = [
    emofast.LatentDirichletAllocation(2, max_iter=2, random_state=0),
    emofast.MiniBatchNMF(2, max_iter=5),
    emofast.NMF(2),
    emofast.TruncatedSVD(),
    emofast.PLSA(2),
    emofast.LogEntropyTransformer(),
]


def failures(estimator):
    results = estimator_checks.check_estimator(estimator, on_fail=None, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 30
    return {result["check_name"] for result in results if result["status"] == "failed"}


@pytest.mark.parametrize("peer", TAKE_MATRICES, ids=lambda peer: type(peer).__name__)
def test_passes_the_checks_that_scikit_learns_class_passes(peer):
    ours = getattr(emofast, type(peer).__name__)(
        **peer.get_params(),
    )
    if isinstance(ours, emofast.TruncatedSVD):
        ours.set_params(algorithm="lanczos")
    failed = failures(ours)
    with emofast.accel.patched():
        failed |= failures(peer)
    assert not failed or failed <= failures(peer)


@pytest.mark.parametrize("estimator", [emofast.PLSA(), emofast.LogEntropyTransformer()], ids=str)
def test_the_new_estimators_pass_all_checks(estimator):
    assert not failures(estimator)


@pytest.mark.parametrize("peer", PEERS)
def test_parameters_and_defaults_are_scikit_learns(peer):
    ours, theirs = (
        [(p.name, p.kind, p.default) for p in inspect.signature(cls).parameters.values()]
        for cls in (getattr(emofast, peer.__name__), peer)
    )
    assert ours == [(*p[:2], "lanczos") if p[0] == "algorithm" else p for p in theirs]


@pytest.mark.parametrize("estimator", WITH_FRAMES, ids=str)
@pytest.mark.parametrize(
    "check",
    [
        "check_dataframe_column_names_consistency",
        "check_get_feature_names_out_error",
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
        "check_set_output_transform",
        "check_set_output_transform_pandas",
        "check_set_output_transform_polars",
        "check_global_output_transform_pandas",
        "check_param_validation",
    ],
)
def test_feature_names_and_set_output(estimator, check):
    getattr(estimator_checks, check)(type(estimator).__name__, clone(estimator))
