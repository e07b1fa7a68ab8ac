"""The default methods: a word table gives the emotions, and the corpus refines its scores.

Factorised freely, a corpus yields its subjects and not its emotions. So each text's probabilities
under the starting table anchor the factors, and what those learn of each word is added to its row.
Scoring with the result is then as quick as with the built-in model, and obeys the same rules.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse, special

from emofast._kernels.arrays import Array, Floats
from emofast._kernels.layout import pad
from emofast._kernels.sparse_rows import SparseRows
from emofast._kernels.validation import rows_of
from emofast.decomposition import nmf_solvers, tempered_em
from emofast.decomposition.dense_algebra import column_sums
from emofast.decomposition.row_blocks import Block
from emofast.emotion.fitting.shards import Column, Shards, count_words
from emofast.emotion.fitting.terms import (
    Terms,
    choose_terms,
    pooled_scores,
    sum_per_term,
    term_vectors,
)
from emofast.emotion.heads.projections import NormProjection
from emofast.emotion.heads.rows import class_scores, has_scores, mean_norms
from emofast.emotion.heads.word_table import WordTable
from emofast.emotion.reading.reader import UNKNOWN_WORD
from emofast.text.strings import pack

_LEAST_TEXTS = 3  # must use a word that the table lacks
_MOST_NEW_WORDS = 100_000  # bounds the size of the model
_SHARPEN = 2.0  # an anchor's logits are multiplied by this
_LEAST_ANCHOR = 0.01  # less is dropped, which keeps the matrix sparse
_LEAST_PROBABILITY = 1e-9  # keeps logarithms finite
_ITERATIONS = 6  # anchored topics start close to where they end
_LSA_COMPONENTS = 100  # the usual rank for LSA; its topics are not tied to the classes

# How far the corpus moves the scores: by what it says of each word, and of each class's share.
_WORD_WEIGHT = 1.6
_LSA_WEIGHT = 1.1
_SHARE_WEIGHT = 0.3
# Evidence is weighed against this many words, or texts, that say nothing.
_PRIOR_WORDS = 8.0
_PRIOR_TEXTS = 20.0


def with_corpus_words(table: WordTable, shards: Shards) -> WordTable:
    """The table, with a blank row for each word that it lacks and that the texts often use."""
    counts = shards.total(count_words, table.reader.alphabet).counts
    common = [word for word, n in counts.items() if n >= _LEAST_TEXTS and word[0].isalpha()]
    ids, ends, _ = table.read(pack(common)).by_text()
    unknown = [
        word for word, end in zip(common, ends, strict=True) if end and ids[end - 1] == UNKNOWN_WORD
    ]
    grown, ids = table.with_entries(
        sorted(unknown, key=lambda w: (-counts[w], w))[:_MOST_NEW_WORDS]
    )
    return grown.updated(ids[ids >= len(table)], english=0, known=1, lengths=table.word_length)


def learnable_terms(table: WordTable, shards: Shards) -> Terms:
    """Not the words of the grammar, nor those for who someone is, which have no length."""
    is_content = table.reader.grammar.content[table.reader.roles] > 0
    learnable = (table.lengths > 0) & (table.known > 0) & is_content
    term_of = np.where(learnable, np.arange(len(table)), -1).astype(np.int32)
    return choose_terms(shards, table, term_of, least_count=2)


def _logits(scores: Floats, n_classes: int) -> Array:
    """Centred, and zero for a text with nothing to go on."""
    logits = np.log(np.maximum(class_scores(scores, n_classes), _LEAST_PROBABILITY))
    centred: Array = (logits - logits.mean(axis=1, keepdims=True)) * has_scores(scores)[:, None]
    return centred


def _probabilities(scores: Floats, n_classes: int) -> Array:
    """All zero for a text with nothing to go on."""
    sharpened = special.softmax(_SHARPEN * _logits(scores, n_classes), axis=1)
    found: Array = sharpened * has_scores(scores)[:, np.newaxis]
    return found


def _as_scipy(rows: SparseRows) -> sparse.csr_array:
    indptr, indices, data = rows.csr
    return sparse.csr_array((data, indices, indptr[: rows.shape[0] + 1]), rows.shape)


def _anchored_block(texts: Column, terms: Terms, method: str, topics: Array) -> Block:
    """The rows, with a column per class for its probability. Each topic starts as its class.

    The anchors weigh as much as the words: NMF's rows have length 1, and PLSA's keep their sums.
    """
    rows, scores = terms.rows_and_scores(texts, "l2" if method == "nmf" else None)
    matrix, probabilities = _as_scipy(rows), _probabilities(scores, terms.table.n_classes)
    sizes = 1 if method == "nmf" else matrix.sum(axis=1)[:, np.newaxis]
    anchors = sizes * probabilities * (probabilities > _LEAST_ANCHOR)
    block = Block(rows_of(sparse.hstack([matrix, sparse.csr_array(anchors)], "csr", np.float32)))
    block.documents = pad(probabilities @ topics, np.float32)
    return block


def _topic_sums(block: Block) -> Array:
    return column_sums(block.documents)


def _topic_squares(block: Block) -> Array:
    return column_sums(np.square(block.documents))


def _topic_counts(method: str, shards: Shards, terms: Terms, k: int, seed: int) -> Array:
    """How much of each term, and of each class's anchor, the factorisation gives to each topic."""
    n_classes, rng = terms.table.n_classes, np.random.default_rng(seed)
    topics = np.arange(k) % n_classes == np.arange(n_classes)[:, np.newaxis]
    topics = topics / topics.sum(axis=1, keepdims=True)
    corpus = shards.corpus(_anchored_block, terms, method, topics)
    factor = corpus.total(sum_per_term)
    if k > n_classes:  # the topics of one class would otherwise stay alike
        factor[: len(terms), :k] *= rng.uniform(0.5, 1.5, (len(terms), k))
    if method == "plsa":
        return tempered_em.converge(corpus, factor, 1.0, _ITERATIONS, tol=0)[0][
            : corpus.shape[1], :k
        ]
    factor /= np.maximum(corpus.total(_topic_squares) * k / n_classes, 1e-9)
    order = np.arange(k, dtype=np.int32)
    nmf_solvers.coordinate_descent(corpus, factor, nmf_solvers.Settings(_ITERATIONS), lambda: order)
    counts: Array = (factor * corpus.total(_topic_sums))[: corpus.shape[1], :k]
    return counts


def _unit_sums(matrix: Array, axis: int) -> Array:
    shares: Array = matrix / np.maximum(matrix.sum(axis=axis, keepdims=True), 1e-30)
    return shares


def _from_topics(method: str, shards: Shards, terms: Terms, k: int, seed: int) -> Array:
    """Per term, the log ratio of each class's share of it to that class's share of all terms."""
    counts = _topic_counts(method, shards, terms, k, seed).astype(np.float64)
    by_class = counts[: len(terms)] @ _unit_sums(counts[len(terms) :], axis=0).T
    by_class = _unit_sums(by_class, axis=1) * terms.totals[:, np.newaxis]
    shares = _unit_sums(by_class.sum(axis=0) + _PRIOR_WORDS, axis=0)
    ratios: Array = np.log(_unit_sums(by_class + _PRIOR_WORDS * shares, axis=1) / shares)
    return _WORD_WEIGHT * ratios


def _block_with_logits(texts: Column, terms: Terms) -> Block:
    rows, scores = terms.rows_and_scores(texts, "l2")
    block = Block(rows)
    block.documents = pad(_logits(scores, terms.table.n_classes), np.float32)
    return block


def _from_latent_space(shards: Shards, terms: Terms, k: int, seed: int) -> Array:
    """Ridge regression of the texts' scores on their LSA vectors, as weights per term."""
    corpus = shards.corpus(_block_with_logits, terms)
    squares, vectors = term_vectors(corpus, k, seed)
    vectors, targets = vectors[: len(terms), :k], corpus.total(sum_per_term)[: len(terms)]
    weights = vectors / (squares + 1) @ (vectors.T @ targets[:, : terms.table.n_classes])
    moved: Array = _LSA_WEIGHT * weights
    return moved


def _class_totals(texts: Column, table: WordTable) -> tuple[Array, Array]:
    """Each class's number of texts, and the sum of their points in the space of the norms."""
    scores = pooled_scores(texts, table)
    probabilities = _probabilities(scores, table.n_classes).astype(np.float64)
    return probabilities.sum(axis=0), probabilities.T @ mean_norms(scores)


def refine_scores(
    method: str, shards: Shards, terms: Terms, k: int, seed: int, trust: float
) -> WordTable:
    """The terms' table, with `trust` times what the factorisation learns added to its scores."""
    table = terms.table
    if not len(terms) or not k:
        return table
    if method == "lsa":
        moves = _from_latent_space(shards, terms, k, seed)
    else:
        moves = _from_topics(method, shards, terms, k, seed)
    moves = moves * terms.global_weights[:, np.newaxis]  # a word that is everywhere moves least
    is_term = terms.term_of >= 0
    return table.updated(
        is_term, scores=table.scores[is_term] + trust * moves[terms.term_of[is_term]]
    )


def favour_common_classes(table: WordTable, shards: Shards, start: WordTable) -> WordTable:
    """Lean every word toward the classes that the corpus has most of, as `start` reads it."""
    shares = _unit_sums(shards.total(_class_totals, start)[0] + _PRIOR_TEXTS, axis=0)
    lean = _SHARE_WEIGHT * np.outer(table.lengths, np.log(shares * len(shares)))
    return replace(table, scores=table.scores + lean)


def default_components(method: str, table: WordTable) -> int:
    return _LSA_COMPONENTS if method == "lsa" else table.n_classes


def place_classes(shards: Shards, table: WordTable, adapt: bool) -> NormProjection:
    """Each class at the mean norms of its strongest words, and then of the texts that it wins."""
    centres = np.zeros((table.n_classes, 3))
    for c in range(len(centres) - 1):
        typical = table.typical(c)
        centres[c] = typical["norms"] / typical["norm_weights"]
    if adapt:
        sizes, points = shards.total(_class_totals, table)
        centres = (points + _PRIOR_TEXTS * centres) / (sizes[:, np.newaxis] + _PRIOR_TEXTS)
    return NormProjection(table, 5 + centres)
