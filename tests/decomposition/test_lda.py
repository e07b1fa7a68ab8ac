"""LatentDirichletAllocation against scikit-learn's, from the same random stream."""

import joblib
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn import decomposition

from emofast import LatentDirichletAllocation
from emofast._kernels.pool import threads

pytestmark = pytest.mark.usefixtures("one_blas_thread")


def both(n_components=4, **options):
    options = {"max_iter": 2, "random_state": 0} | options
    classes = LatentDirichletAllocation, decomposition.LatentDirichletAllocation
    return [cls(n_components, **options) for cls in classes]


@pytest.fixture
def assert_same_fit(assert_close):
    def check(ours, theirs):
        assert vars(ours).keys() == vars(theirs).keys()
        for name in vars(theirs).keys() - theirs.get_params().keys() - {"random_state_"}:
            single = theirs.components_.dtype == np.float32
            assert_close(
                getattr(ours, name), getattr(theirs, name), float64=1e-4 if single else 1e-8
            )
        assert ours.random_state_.random() == theirs.random_state_.random()

    return check


@pytest.mark.parametrize("method", ["batch", "online"])
def test_every_method_gives_scikit_learns_answer(
    counts, dtype, method, assert_close, assert_same_fit
):
    X, unseen = counts(50, dtype=dtype), counts(20, seed=1)
    ours, theirs = both(learning_method=method, batch_size=16, total_samples=500)
    assert_close(ours.fit_transform(X), theirs.fit_transform(X))
    assert_same_fit(ours, theirs)
    assert_same_fit(ours.partial_fit(unseen), theirs.partial_fit(unseen))
    for texts in unseen, unseen[:1], unseen.toarray():
        assert_close(*(lda.transform(texts, normalize=False) for lda in (ours, theirs)))
    close = {"rel": 1e-4 if dtype == np.float32 else 1e-8}
    assert ours.score(unseen) == pytest.approx(theirs.score(unseen), **close)
    for sampled in False, True:
        expected = theirs.perplexity(X, sampled)
        assert ours.perplexity(X, sampled) == pytest.approx(expected, **close)


@pytest.mark.parametrize(
    "options",
    [
        {"n_components": 1},
        {"n_components": 17},
        {"max_iter": 0},
        {"max_doc_update_iter": 0},
        {"mean_change_tol": 0.5},
        {"doc_topic_prior": 1, "topic_word_prior": 1},
        {"doc_topic_prior": 1e-4, "topic_word_prior": 1e-4},
        {"doc_topic_prior": 1e-8, "topic_word_prior": 1e-8},
        {"learning_method": "online", "batch_size": 7, "learning_decay": 0},
        {"learning_method": "online", "batch_size": 1, "learning_decay": 0.1},
    ],
    ids=str,
)
def test_unusual_settings(counts, options, assert_same_fit):
    X, unseen = counts(25, length=15), counts(5, seed=1)
    ours, theirs = both(**options)
    assert_same_fit(ours.fit(X), theirs.fit(X))
    assert ours.score(unseen) == pytest.approx(theirs.score(unseen), rel=1e-8)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_priors_of_zero(counts, assert_close):
    X = counts(20)
    ours, theirs = (lda.fit(X) for lda in both(doc_topic_prior=0, topic_word_prior=0))
    assert_close(ours.components_, theirs.components_)
    assert_close(ours.transform(X), theirs.transform(X))
    assert not np.isfinite([ours.bound_, theirs.bound_]).any()


def test_a_stream_of_parts_with_empty_documents(counts, dtype, assert_same_fit):
    X = counts(40, dtype=dtype, length=1)
    ours, theirs = both(batch_size=8, total_samples=100)
    for part in X[:20], X[:3] * 0, sparse.csr_array((2, X.shape[1])), X[20:]:
        assert_same_fit(ours.partial_fit(part), theirs.partial_fit(part))


def test_it_stops_and_prints_where_scikit_learn_does(counts, capsys, assert_same_fit):
    ours, theirs = both(max_iter=20, evaluate_every=2, perp_tol=2, verbose=1)
    printed = [lda.fit(counts(30)) and capsys.readouterr().out for lda in (ours, theirs)]
    assert printed[0] == printed[1]
    assert 2 < ours.n_iter_ < 19
    assert_same_fit(ours, theirs)


@pytest.mark.parametrize("method", ["batch", "online"])
def test_the_random_starts_follow_n_jobs(counts, method, assert_same_fit):
    options = {"learning_method": method, "batch_size": 10, "n_jobs": 2}
    assert_same_fit(*(lda.fit(counts(21)) for lda in both(**options)))


def test_workers_that_are_threads_share_one_stream(counts):
    with joblib.parallel_config("threading"):
        found = both(n_jobs=2)[0].fit(counts())
    assert_array_equal(found.components_, both()[0].fit(counts()).components_)


@pytest.mark.parametrize("method", ["batch", "online"])
def test_the_threads_change_no_bit(counts, dtype, method):
    X, results = counts(400, 3000, dtype, length=80), []
    for n_threads in 1, 3:
        with threads(n_threads):
            lda = both(12, learning_method=method)[0]
            results.append([lda.fit_transform(X), lda.components_, lda.bound_])
    for one, three in zip(*results, strict=True):
        assert_array_equal(one, three)


def test_a_subclass_with_its_own_step_runs_in_scikit_learn(counts, log):
    class Frozen(LatentDirichletAllocation):
        def _em_step(self, *arguments, **options):
            pass

    assert Frozen(2).fit(counts(5)).n_batch_iter_ == 1
    assert log.messages == ["Frozen.fit ran in scikit-learn: _em_step is overridden"]


@pytest.mark.parametrize(
    ("attribute", "method"),
    [
        ("components_", "partial_fit"),
        ("components_", "score"),
        ("exp_dirichlet_component_", "transform"),
    ],
)
def test_an_attribute_with_too_few_terms_is_refused(counts, attribute, method):
    lda = both()[0].fit(counts())
    setattr(lda, attribute, getattr(lda, attribute)[:, :10])
    with pytest.raises(ValueError, match=f"{attribute} has 10 terms, but X has 90"):
        getattr(lda, method)(counts())


def test_topics_dropped_from_one_attribute_only_are_refused(counts):
    lda = both()[0].fit(counts())
    lda.components_ = lda.components_[:2]
    with pytest.raises(ValueError, match="number of topics"):
        lda.score(counts())
