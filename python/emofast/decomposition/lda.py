"""Latent Dirichlet allocation as a scikit-learn estimator."""

import copy
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from joblib.parallel import get_active_backend
from scipy import sparse
from sklearn import decomposition
from sklearn.utils import check_random_state, gen_batches, gen_even_slices
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from emofast._kernels.arrays import Array
from emofast._kernels.layout import transpose
from emofast._kernels.pool import threads
from emofast._kernels.routing import accelerated, overridden
from emofast._kernels.sklearn_private import (
    LDA_STEPS,
    STOCK,
    checking_parameters,
    version_obstacle,
)
from emofast._kernels.sparse_rows import SparseRows
from emofast._kernels.validation import check_terms, checked_csr, rows_of
from emofast.decomposition.variational_bayes import (
    Batch,
    Inference,
    TopicParameters,
    infer,
    lower_bound,
)

_Theirs = decomposition.LatentDirichletAllocation
_stock = STOCK[_Theirs]

# The shape and the scale of the gamma distribution that every start is drawn from: nearly 1.
_START = 100.0, 0.01


def _on_kernels(lda: Any, call: str) -> bool:
    return accelerated(lda, call, version_obstacle(_Theirs) or overridden(lda, LDA_STEPS, _Theirs))


def _counts(lda: Any, X: Any, method: str, reset: bool) -> SparseRows:
    dtype = [np.float64, np.float32] if reset else lda.components_.dtype
    X = validate_data(lda, checked_csr(X), reset=reset, accept_sparse="csr", dtype=dtype)
    check_non_negative(X, f"LatentDirichletAllocation.{method}")
    return rows_of(X if sparse.issparse(X) else sparse.csr_array(X))


def _check_shapes(lda: Any, rows: SparseRows) -> None:
    check_terms(lda, "components_", rows)
    check_terms(lda, "exp_dirichlet_component_", rows)


def _inference(lda: Any) -> Inference:
    return Inference(
        float(lda.doc_topic_prior_), int(lda.max_doc_update_iter), float(lda.mean_change_tol)
    )


def _start(lda: Any, rows: SparseRows) -> TopicParameters:
    even = 1 / lda.n_components
    lda.doc_topic_prior_ = even if lda.doc_topic_prior is None else lda.doc_topic_prior
    lda.topic_word_prior_ = even if lda.topic_word_prior is None else lda.topic_word_prior
    lda.n_iter_, lda.n_batch_iter_ = 0, 1
    lda.random_state_ = check_random_state(lda.random_state)
    components = lda.random_state_.gamma(*_START, (lda.n_components, rows.shape[1]))
    return TopicParameters(components.astype(rows.dtype, copy=False), float(lda.topic_word_prior_))


def _count_processes(n_jobs: int | None) -> int:
    """How many other processes scikit-learn would share the documents among."""
    n_workers = effective_n_jobs(n_jobs)
    return (
        0
        if n_workers == 1 or getattr(get_active_backend()[0], "uses_threads", False)
        else int(n_workers)
    )


def _draw_mixtures(random_state: Any, n_processes: int, n_documents: int, n_topics: int) -> Any:
    if not n_processes:
        return random_state.gamma(*_START, (n_documents, n_topics))
    # Each of scikit-learn's processes draws from its own copy, and the original never moves on.
    sizes = [share.stop - share.start for share in gen_even_slices(n_documents, n_processes)]
    draws = copy.deepcopy(random_state).gamma(*_START, (max(sizes), n_topics))
    return np.concatenate([draws[:size] for size in sizes])


def _batches(lda: Any, rows: SparseRows, n_topics: int) -> list[Batch]:
    cuts = gen_batches(rows.shape[0], lda.batch_size)
    return [Batch(rows.slice(cut.start, cut.stop), n_topics) for cut in cuts]


def _learn(
    lda: Any, topics: TopicParameters, batches: list[Batch], corpus_size: float, online: bool
) -> None:
    n_processes, inference = _count_processes(lda.n_jobs), _inference(lda)
    for batch in batches:
        n_documents, dtype = batch.rows.shape[0], batch.rows.dtype
        starts = _draw_mixtures(lda.random_state_, n_processes, n_documents, topics.n_topics)
        rate = (
            float(lda.learning_offset + lda.n_batch_iter_) ** -lda.learning_decay if online else 1
        )
        topics.step(
            batch,
            starts.astype(dtype, copy=False),
            inference,
            float(rate),
            corpus_size / n_documents,
        )
        lda.n_batch_iter_ += 1


def _keep(lda: Any, topics: TopicParameters) -> None:
    lda.components_ = topics.components()
    lda.exp_dirichlet_component_ = transpose(topics.weights(), topics.n_terms, topics.n_topics)


def _mixtures(lda: Any, rows: SparseRows) -> Array:
    _check_shapes(lda, rows)
    return infer(rows, np.asarray(lda.exp_dirichlet_component_), _inference(lda))


def _score(lda: Any, rows: SparseRows, copies: float = 1.0) -> np.float64:
    if len(lda.components_) != len(lda.exp_dirichlet_component_):
        raise ValueError(
            "components_ and exp_dirichlet_component_ differ in their number of topics."
        )
    priors = float(lda.doc_topic_prior_), float(lda.topic_word_prior_)
    return np.float64(lower_bound(rows, _mixtures(lda, rows), lda.components_, priors, copies))


def _perplexity(lda: Any, rows: SparseRows, copies: float = 1.0) -> np.float64:
    n_words = copies * rows.csr.data.sum(dtype=np.float64)
    return np.float64(np.exp(-_score(lda, rows, copies) / n_words))


def _fit(lda: Any, rows: SparseRows) -> None:
    topics, online = _start(lda, rows), lda.learning_method == "online"
    batches = _batches(lda, rows, topics.n_topics) if online else [Batch(rows, topics.n_topics)]
    previous = None
    for iteration in range(1, lda.max_iter + 1):
        _learn(lda, topics, batches, rows.shape[0], online)
        progress, perplexity = f"iteration: {iteration} of max_iter: {lda.max_iter}", None
        if lda.evaluate_every > 0 and iteration % lda.evaluate_every == 0:
            _keep(lda, topics)
            perplexity = _perplexity(lda, rows)
            progress += f", perplexity: {perplexity:.4f}"
        if lda.verbose:
            print(progress)
        if perplexity is not None:
            if previous and abs(previous - perplexity) < lda.perp_tol:
                break
            previous = perplexity
        lda.n_iter_ = iteration
    _keep(lda, topics)
    lda.bound_ = _perplexity(lda, rows)


class LatentDirichletAllocation(decomposition.LatentDirichletAllocation):
    """Latent Dirichlet allocation: topics from word counts, by variational Bayes.

    This is `sklearn.decomposition.LatentDirichletAllocation` on emofast's kernels. From the same
    `random_state` and `n_jobs` it finds the same topics, up to rounding.

    Parameters
    ----------
    n_components : int, default=10
        How many topics to find.
    doc_topic_prior : float, optional
        The Dirichlet prior on a document's mixture, from 0 to 1. The smaller it is, the fewer
        topics a document has. By default ``1 / n_components``.
    topic_word_prior : float, optional
        The same for a topic's terms.
    learning_method : {"batch", "online"}, default="batch"
        Whether `fit` updates the topics once per pass, or after every `batch_size` documents.
    learning_decay : float, default=0.7
        Online step ``t`` has the rate ``(learning_offset + t) ** -learning_decay``. Values above
        0.5 and up to 1 converge.
    learning_offset : float, default=10.0
        Larger values make the first online steps smaller.
    max_iter : int, default=10
        The most passes that `fit` makes over the documents.
    batch_size : int, default=128
        The documents in an online step.
    evaluate_every : int, default=-1
        If positive, `fit` measures the perplexity after every so many passes, and may stop early.
    total_samples : float, default=1e6
        The size of the whole corpus, of which `partial_fit` is shown a part.
    perp_tol : float, default=0.1
        `fit` stops when two successive perplexities differ by less.
    mean_change_tol : float, default=1e-3
        A document's mixture is settled when its parameters change by less, on average.
    max_doc_update_iter : int, default=100
        The most iterations for a document's mixture.
    n_jobs : int, optional
        How many threads to use; by default, one per CPU. scikit-learn's random starts depend on
        `n_jobs`, and so do these. ``EMOFAST_NUM_THREADS`` sets the threads and changes no result.
    verbose : int, default=0
        If positive, `fit` prints a line per pass.
    random_state : int or numpy.random.RandomState, optional
        The source of the random starts. An integer makes a fit repeatable.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        The prior plus each term's expected count in each topic. A row divided by its sum is the
        topic's distribution over terms.
    exp_dirichlet_component_ : ndarray of shape (n_components, n_features)
        The exponential of each term's expected log-probability, which `transform` works from.
    bound_ : float
        The perplexity of the documents given to `fit`.
    n_iter_ : int
        The passes made, not counting one that stopped the fit.
    n_batch_iter_ : int
        The number of the next update of the topics, counted from 1.
    doc_topic_prior_, topic_word_prior_ : float
        The priors in use.
    random_state_ : numpy.random.RandomState
        The generator that later calls of `partial_fit` draw from.
    n_features_in_ : int
        The number of terms.
    feature_names_in_ : ndarray of str
        Their names, if `X` was a data frame.

    Examples
    --------
    >>> from emofast import CountVectorizer, LatentDirichletAllocation
    >>> texts = ["rain wind rain cloud", "wind cloud rain", "bread flour oven", "oven bread bread"]
    >>> counts = CountVectorizer().fit_transform(texts)
    >>> mixtures = LatentDirichletAllocation(2, random_state=0).fit_transform(counts)
    >>> mixtures.argmax(axis=1).tolist()
    [1, 1, 0, 0]
    """

    @checking_parameters
    def fit(self, X: Any, y: Any = None) -> Any:
        """Learn the topics afresh.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_documents, n_features)
            Word counts.
        y : None
            Ignored.

        Returns
        -------
        LatentDirichletAllocation
            This estimator.
        """
        if not _on_kernels(self, "fit"):
            return _stock["fit"](self, X)
        with threads(self.n_jobs):
            _fit(self, _counts(self, X, "fit", reset=True))
        return self

    @checking_parameters
    def partial_fit(self, X: Any, y: Any = None) -> Any:
        """Take online steps through a part of the corpus.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_documents, n_features)
            Word counts.
        y : None
            Ignored.

        Returns
        -------
        LatentDirichletAllocation
            This estimator.
        """
        if not _on_kernels(self, "partial_fit"):
            return _stock["partial_fit"](self, X)
        is_new = not hasattr(self, "components_")
        with threads(self.n_jobs):
            rows = _counts(self, X, "partial_fit", reset=is_new)
            if is_new:
                topics = _start(self, rows)
            else:
                check_terms(self, "components_", rows)
                topics = TopicParameters(self.components_, float(self.topic_word_prior_))
            batches = _batches(self, rows, topics.n_topics)
            _learn(self, topics, batches, float(self.total_samples), online=True)
            _keep(self, topics)
        return self

    def transform(self, X: Any, *, normalize: bool = True) -> Any:
        """Find each document's mixture of topics.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_documents, n_features)
            Word counts.
        normalize : bool, default=True
            Whether each row sums to 1. Otherwise it is the prior plus the words in each topic.

        Returns
        -------
        ndarray of shape (n_documents, n_components)
            The mixtures.
        """
        if not _on_kernels(self, "transform"):
            return _stock["transform"](self, X, normalize=normalize)
        check_is_fitted(self)
        with threads(self.n_jobs):
            mixtures = _mixtures(self, _counts(self, X, "transform", reset=False))
        return mixtures / mixtures.sum(axis=1, keepdims=True) if normalize else mixtures

    def score(self, X: Any, y: Any = None) -> Any:
        """Give the variational lower bound on the documents' log-likelihood.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_documents, n_features)
            Word counts.
        y : None
            Ignored.

        Returns
        -------
        float
            The bound; higher is better.
        """
        if not _on_kernels(self, "score"):
            return _stock["score"](self, X)
        check_is_fitted(self)
        with threads(self.n_jobs):
            return _score(self, _counts(self, X, "score", reset=False))

    def perplexity(self, X: Any, sub_sampling: bool = False) -> Any:
        """Give the exponential of minus the `score` per word.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_documents, n_features)
            Word counts.
        sub_sampling : bool, default=False
            Whether `X` stands for a corpus of `total_samples` documents.

        Returns
        -------
        float
            The perplexity; lower is better.
        """
        if not _on_kernels(self, "perplexity"):
            return _stock["perplexity"](self, X, sub_sampling)
        check_is_fitted(self)
        with threads(self.n_jobs):
            rows = _counts(self, X, "perplexity", reset=True)
            return _perplexity(
                self, rows, self.total_samples / rows.shape[0] if sub_sampling else 1
            )
