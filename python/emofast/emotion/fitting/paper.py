"""CLSA, CNMF, CPLSA and DIM as Kim, Valitutti and Calvo (2010) describe them."""

from dataclasses import replace
from itertools import compress

import numpy as np

from emofast._kernels.arrays import Array
from emofast.decomposition import nmf_solvers, tempered_em
from emofast.decomposition.dense_algebra import column_sums, combine, project
from emofast.decomposition.nndsvd import nonnegative_part, sign_squares, signed_scales
from emofast.decomposition.row_blocks import Block, RowBlocks
from emofast.emotion.fitting.shards import Column, Shards, count_words
from emofast.emotion.fitting.terms import Terms, choose_terms, gram_product, term_vectors
from emofast.emotion.heads.projections import NormProjection, TopicProjection
from emofast.emotion.heads.rows import mean_norms
from emofast.emotion.heads.word_table import WordTable
from emofast.emotion.lexicon import Lexicon
from emofast.emotion.norms import Norms
from emofast.emotion.reading.reader import RESERVED, EntryReader, tokens_of
from emofast.emotion.stemming import stems
from emofast.errors import InputError
from emofast.text.alphabet import paper_letters
from emofast.text.strings import pack

EMOTIONS = ("anger", "fear", "joy", "sadness")
LEAST_COSINE = 0.65  # the paper's, under which a text is neutral
GREATEST_DISTANCE = 4.0  # likewise, for DIM
_PLSA_ITERATIONS = 100  # at most; the paper gives no number
_POLISHING_STEPS = 6  # of subspace iteration; see `_lsa`
_SETTLED = 0.01  # a row that the last step changes by a greater share is noise


def emotion_documents(lexicon: Lexicon, english: list[str]) -> list[str]:
    """Each emotion's whole list as one text."""

    def spelt(entry: str) -> str:
        if not entry.endswith("*"):
            return entry
        return " ".join(word for word in english if word.startswith(entry[:-1]))

    return [" ".join(spelt(entry) for entry, _ in entries) for entries in lexicon.values()]


def stem_table(
    shards: Shards, english: list[str], norms: Norms, stop_words: set[str], emotions: list[str]
) -> tuple[WordTable, Array]:
    """Every word whose stem the texts or the norms have, and a number per stem.

    Listing the other English forms of those stems spares the scorer a stemmer.
    """
    tokens = tokens_of(norms.words, paper_letters())
    is_word = np.array([len(each) == 1 for each in tokens], bool)
    rated = [word for [word] in compress(tokens, is_word)]
    used = shards.total(count_words, "paper").counts
    common = sorted(used.keys() - stop_words, key=lambda word: (-used[word], word))
    words = [*common, *sorted({*english, *rated}.difference(stop_words, used))]
    word_stems, rated_stems = stems(words, "porter"), stems(rated, "porter")
    distinct = dict.fromkeys([*word_stems[: len(common)], *rated_stems])
    number = {stem: i for i, stem in enumerate(distinct)}

    sums = np.zeros((len(number) + 1, 4))  # the last row is for no stem, and the last column counts
    points = np.column_stack([norms.points - 5, np.ones(len(tokens))])[is_word]
    np.add.at(sums, np.array([number[stem] for stem in rated_stems], np.intp), points)
    listed = [number[stem] for stem in word_stems if stem in number]
    stem_ids = np.array([-1] * len(RESERVED) + listed, np.int32)
    means = (sums / np.maximum(sums[:, 3:], 1))[stem_ids]
    reader = EntryReader.of_words(
        list(compress(words, map(number.__contains__, word_stems))), "paper"
    )
    table = WordTable.blank(reader, emotions)
    return replace(table, norms=means[:, :3], norm_weights=means[:, 3]), stem_ids


def _weighted_block(texts: Column, terms: Terms) -> Block:
    return Block(terms.rows(texts))


def _lsa(corpus: RowBlocks, k: int, seed: int) -> Array:
    """The right singular vectors, with each term's row right in direction, however short it is.

    Lanczos leaves noise in every row, and it is all that a term has if few texts link it to the
    topics. A cosine would blow that up to a label. Subspace iteration shrinks it at each step,
    so a row that will not settle is nothing else.
    """
    _, vectors = term_vectors(corpus, k, seed)
    for _ in range(_POLISHING_STEPS):
        before, product = vectors, corpus.total(gram_product, vectors)
        vectors = combine(product, np.linalg.pinv(project(before, product), 1e-7))
    vectors[np.abs(vectors - before).max(axis=1) > _SETTLED * np.abs(vectors).max(axis=1)] = 0
    return vectors


def _left_squares(block: Block, to_left: Array, k: int) -> tuple[Array, float]:
    total = float(block.by_document.csr.data.sum(dtype=np.float64))
    return sign_squares(block.by_document.multiply(to_left), k), total


def _start_documents(block: Block, to_left: Array, scales: Array, fill: float) -> None:
    left = block.by_document.multiply(to_left)
    block.documents = nonnegative_part(left, block.shape[0], scales, fill)


def _nmf(corpus: RowBlocks, k: int, seed: int) -> Array:
    """Multiplicative updates from the NNDSVDa start."""
    squares, right = term_vectors(corpus, k, seed)
    values, to_left = np.sqrt(squares), right.copy()
    to_left[:, :k] /= np.where(values, values, 1)
    left_squares, total = corpus.total(_left_squares, to_left, k)
    scales = signed_scales(left_squares, values, sign_squares(right, k))
    mean = total / corpus.shape[0] / corpus.shape[1]
    corpus.total(_start_documents, to_left, scales[0], mean)
    factor = nonnegative_part(right, corpus.shape[1], scales[1], mean)
    nmf_solvers.multiplicative_frobenius(corpus, factor, nmf_solvers.Settings())
    return factor


def _plsa(corpus: RowBlocks, k: int, seed: int) -> tuple[Array, Array]:
    corpus.total(tempered_em.start_evenly, k)
    start = tempered_em.random_terms(corpus.shape[1], k, corpus.dtype, seed)
    counts, _ = tempered_em.converge(corpus, start, 1.0, _PLSA_ITERATIONS, tol=1e-4)
    totals = column_sums(counts)[:k]
    return tempered_em.word_probabilities(counts), totals / (totals.sum() or 1)


def fit_topics(
    method: str,
    shards: Shards,
    table: WordTable,
    stem_ids: Array,
    documents: list[str],
    k: int,
    seed: int,
) -> tuple[Terms, TopicProjection]:
    """Factorise the texts, of which the emotions' documents must be the last."""
    terms = choose_terms(shards, table, stem_ids, least_count=1)
    if not len(terms):
        raise InputError("The texts and the lexicon have no word of 3 to 30 letters from a to z.")
    corpus, topic_weights = shards.corpus(_weighted_block, terms), np.ones(k)
    if method == "plsa":
        factor, topic_weights = _plsa(corpus, k, seed)
    else:
        factor = (_nmf if method == "nmf" else _lsa)(corpus, k, seed)
    factor = np.ascontiguousarray(factor[: len(terms), :k])
    topics = TopicProjection(
        table,
        method,
        terms.term_of,
        terms.global_weights,
        factor,
        topic_weights.astype(np.float32),
        factor[:0],
    )
    vectors = topics.vectors(table.read(pack(documents)).words).T
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    topics = replace(topics, emotions=np.ascontiguousarray(vectors / np.where(lengths, lengths, 1)))

    # The table's scores serve only as evidence: how far each word points toward each emotion.
    scores, is_term = np.zeros(table.scores.shape), terms.term_of >= 0
    toward = terms.global_weights[:, np.newaxis] * (factor @ topics.emotions.T)
    scores[is_term, :-1] = toward[terms.term_of[is_term]] / (np.abs(toward).max() or 1) * 100
    table = replace(table, scores=scores, known=is_term)
    return replace(terms, table=table), replace(topics, table=table)


def fit_points(table: WordTable, documents: dict[str, str]) -> NormProjection:
    """Each emotion at the mean norms of its list, and neutral at the middle of the scales."""
    reading = table.read(pack(list(documents.values())))
    lists = np.split(reading.words.ids, reading.words.ends[:-1])
    for emotion, ids in zip(documents, lists, strict=True):
        if not table.norm_weights[ids].any():
            raise InputError(
                f'No word for "{emotion}" has norms. Add one to the lexicon or the norms.'
            )
    centres = np.vstack([mean_norms(table.sum(reading)[: len(documents)]), np.zeros(3)])
    # As evidence: how much nearer to each emotion than to neutral the word lies.
    scores = table.norms @ centres.T - np.outer(table.norm_weights, (centres**2).sum(axis=1) / 2)
    return NormProjection(replace(table, scores=scores, known=table.norm_weights), 5 + centres)
