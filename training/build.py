"""Rebuild the built-in model and its word vectors: ``python training/build.py``."""

from dataclasses import replace

import corpora
import numpy as np
from entries import Entries, collect
from features import Features, describe
from grammar import CONTENT, Role
from lessons import gather
from norms import fit_norms
from refinement import refine
from regression import matrices
from scores import SURPRISE, fit_scores, negation, true_to_ratings
from sources import CLASSES, EMOTIONS, Sentences, read_sentences

from emofast.emotion.heads.word_table import WordTable
from emofast.emotion.model import BUILTIN_PATH, Model
from emofast.emotion.word_vectors import VECTORS_PATH
from emofast.text.strings import pack

_VECTOR_WORDS = 40_000
_VECTOR_WIDTH = 160
_VECTOR_LEVELS = 15

_SCALE = 2.4  # from the first fit's damped sum to a mean
_PEAK_WEIGHT = 0.15
_DENIED_NEUTRAL = 1.4  # a denied word loses its own lean toward neutral, and gets this
_WHICH_FEELING = 0.5  # the refinement's share in telling the first five classes apart
_EMOJI_STRESS = 1.3  # one emoji sets the mood of a whole sentence
_CAUTION = 0.05  # keeps a single strong word short of certainty
_NEUTRAL_LEAD = 4.0  # keeps nearly every plain word neutral when it stands alone
_LEAN = np.array([0, 0, 0, 0, 0, 0, -0.49])  # lets about seven in ten neutral comments stay so
_LEAST_LEAD = 6.0  # of a word that names an emotion


def save_vectors(entries: Entries, features: Features) -> None:
    """Coarse vectors of the commonest words, which spread a user's seed words."""
    is_word = np.array([entry.isascii() and entry.isalpha() for entry in entries.table.entries])
    ids = np.flatnonzero(
        entries.scored & is_word & np.isin(entries.table.reader.roles, list(CONTENT))
    )[:_VECTOR_WORDS]
    vectors = features.vectors[ids, :_VECTOR_WIDTH]
    levels = np.rint(vectors / np.abs(vectors).max(axis=1, keepdims=True) * _VECTOR_LEVELS)
    np.savez_compressed(VECTORS_PATH, ids=ids.astype(np.int32), vectors=levels.astype(np.int8))


def first_table(entries: Entries, features: Features, sentences: Sentences) -> WordTable:
    """From the ratings and the written sentences alone."""
    table = entries.table
    texts = matrices(table.reader.read(pack(sentences.texts), whole=True), len(table))
    scores = fit_scores(entries, features, texts, sentences.targets)
    norms, weights = fit_norms(entries, features, texts, sentences.valences, scores)
    return replace(
        table,
        scores=_SCALE * (scores - scores.mean(axis=1, keepdims=True)),
        norms=norms,
        norm_weights=weights,
        lengths=entries.scored,
        denial=np.vstack([_DENIED_NEUTRAL * np.eye(len(CLASSES))[-1], negation()]),
        base_length=0.0,
        peak_weight=_PEAK_WEIGHT,
    )


def blend(entries: Entries, first: WordTable, refined: WordTable) -> WordTable:
    """Real text knows best whether there is a feeling, and only half of which it is."""

    def tempered(moves: np.ndarray) -> np.ndarray:
        moves = moves.astype(np.float32)
        feelings = moves[:, :SURPRISE]
        feelings -= (1 - _WHICH_FEELING) * (feelings - feelings.mean(axis=1, keepdims=True))
        return moves

    scores = first.scores + tempered(refined.scores - first.scores)
    scores[first.reader.roles == Role.EMOJI] *= _EMOJI_STRESS
    scores = true_to_ratings(entries, scores + np.outer(entries.scored, _LEAN), _LEAST_LEAD)
    denied = tempered(refined.denied_scores)
    return replace(
        refined, scores=scores, denied_scores=denied, neutral_lead=_NEUTRAL_LEAD, caution=_CAUTION
    )


def main() -> None:
    sentences = read_sentences()
    entries = collect(sentences.texts + corpora.goemotions().texts)
    features = describe(entries)
    first = first_table(entries, features, sentences)
    table = blend(entries, first, refine(first, entries, features, lessons := gather()))
    Model(table, EMOTIONS, {emotion: [emotion] for emotion in EMOTIONS}).save(BUILTIN_PATH)
    save_vectors(entries, features)
    print(f"{len(table):,} entries from {len(lessons.texts):,} texts, in {BUILTIN_PATH.name}")


if __name__ == "__main__":
    main()
