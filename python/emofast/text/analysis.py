"""scikit-learn's three analysers on the kernels: from documents to the terms that they hold."""

from collections.abc import Callable
from functools import partial
from itertools import chain
from numbers import Integral
from typing import Any

import numpy as np
import pyarrow.compute as pc

from emofast._kernels.arrays import Ngrams
from emofast._kernels.routing import overridden
from emofast._kernels.sklearn_private import NGRAM_ANALYSIS
from emofast.text.ngrams import Lengths, character_ngrams, whole_strings
from emofast.text.patterns import read_pattern
from emofast.text.preprocessing import preprocessed_blocks
from emofast.text.spelling import surrounded, unpack
from emofast.text.strings import Packed, from_arrow, pack, text_blocks
from emofast.text.tokens import Tokens, number_ngrams, sort_terms, tokenise
from emofast.text.word_ngrams import with_ngrams
from emofast.text.words import Vocabulary, Words

# The methods that the kernels pass over.
_METHODS = ("build_analyzer", "build_tokenizer", "build_preprocessor", "decode", *NGRAM_ANALYSIS)
_MOST_WORDS_IN_NGRAM = 8  # each length costs a column of numbers for every term

_WORTHWHILE_CHARACTERS = 8_000  # scikit-learn reads these while the kernels start up
_CHARACTERS_PER_DOCUMENT = 20  # it takes as long over each document as over these
_CHARACTERS_PER_NGRAM = 3  # and over each character n-gram

# Python's white space, in the syntax of Arrow's patterns. None is beyond the ideographic space.
_SPACES = "".join(rf"\x{{{code:x}}}" for code in range(0x3001) if chr(code).isspace())


def analysis_obstacle(vectorizer: Any, owner: type) -> str | None:
    """Why the kernels cannot analyse documents as this instance of `owner` does, if so."""
    if vectorizer.analyzer not in ("word", "char", "char_wb"):
        return "there is no kernel for a custom analyzer"
    by_word, pattern = vectorizer.analyzer == "word", vectorizer.token_pattern
    if by_word and vectorizer.tokenizer is not None:
        return "there is no kernel for a custom tokenizer"
    if by_word and not (isinstance(pattern, str) and read_pattern(pattern)):
        return f"there is no kernel for token_pattern={pattern!r}"
    shortest, longest = vectorizer.ngram_range
    is_whole = all(type(n) is int or isinstance(n, Integral) for n in (shortest, longest))
    if not (is_whole and 1 <= shortest <= longest) or (by_word and longest > _MOST_WORDS_IN_NGRAM):
        return f"there is no kernel for ngram_range={vectorizer.ngram_range}"
    return overridden(vectorizer, _METHODS, owner)


def size_obstacle(vectorizer: Any, documents: Any) -> str | None:
    """An obstacle, if the documents are a list of texts that scikit-learn would finish first."""
    if not isinstance(documents, list) or vectorizer.input != "content":
        return None
    size = _CHARACTERS_PER_DOCUMENT * len(documents)
    if size < _WORTHWHILE_CHARACTERS:
        characters = sum(len(each) for each in documents if isinstance(each, str | bytes))
        if vectorizer.analyzer in ("char", "char_wb"):
            shortest, longest = vectorizer.ngram_range
            characters *= _CHARACTERS_PER_NGRAM * (longest - shortest + 1)
        size += characters
    return "the input is too small to gain" if size < _WORTHWHILE_CHARACTERS else None


def ngram_lengths(vectorizer: Any) -> Lengths:
    shortest, longest = vectorizer.ngram_range
    return int(shortest), int(longest)


def stop_words(vectorizer: Any) -> list[str]:
    return [word for word in vectorizer.get_stop_words() or () if isinstance(word, str)]


def find_words(vectorizer: Any, documents: list[Any]) -> Tokens:
    """The matches of the token pattern; for "char_wb", what white space parts."""
    pattern = read_pattern(vectorizer.token_pattern if vectorizer.analyzer == "word" else r"\S+")
    assert pattern
    runs = tokenise(preprocessed_blocks(vectorizer, documents, pattern), pattern.runs)
    is_token, in_doubt = pattern.sift(runs.terms)
    if is_token.all():
        return runs
    matches = list(map(pattern.findall, unpack(runs.terms.filter(in_doubt))))
    if not any(matches):
        return runs.keeping(np.flatnonzero(is_token))
    vocabulary = Vocabulary(from_arrow(runs.terms.filter(is_token)), grow=True)
    sizes = is_token.astype(np.int64)
    sizes[in_doubt] = list(map(len, matches))
    ids = (is_token.cumsum(dtype=np.int32) - 1).repeat(sizes)
    ids[in_doubt.repeat(sizes)] = vocabulary.number(whole_strings(pack([*chain(*matches)]))).ids
    return runs.replaced(Words(ids, sizes.cumsum()), vocabulary.to_arrow())


def ngrams_within_words(words: Tokens, lengths: Lengths) -> list[Callable[[], Ngrams]]:
    """For "char_wb", the n-grams of each distinct word with a space on either side, in blocks."""

    def ngrams(block: Callable[[], Packed]) -> Ngrams:
        return character_ngrams(block(), lengths, keep_short=True)

    return [partial(ngrams, block) for block in text_blocks(surrounded(words.terms, " ", " "))]


def ngrams_across_words(vectorizer: Any, documents: list[Any]) -> list[Callable[[], Ngrams]]:
    """For "char", blocks of each document's n-grams, once a run of white space is one space."""

    def ngrams(block: Callable[[], Packed]) -> Ngrams:
        texts = pc.replace_substring_regex(block().to_arrow(), f"[{_SPACES}]{{2,}}", " ")
        return character_ngrams(from_arrow(texts), ngram_lengths(vectorizer))

    return [partial(ngrams, block) for block in preprocessed_blocks(vectorizer, documents)]


def find_terms(vectorizer: Any, documents: list[Any]) -> Tokens:
    """What the vectoriser's analyser gives for each document, with the terms in sorted order."""
    lengths = ngram_lengths(vectorizer)
    if vectorizer.analyzer == "char":
        return sort_terms(number_ngrams(ngrams_across_words(vectorizer, documents)))
    words = find_words(vectorizer, documents)
    if vectorizer.analyzer == "char_wb":
        ngrams = sort_terms(number_ngrams(ngrams_within_words(words, lengths)))
        return words.replaced(ngrams.joined(), ngrams.terms)
    words = sort_terms(words, without=stop_words(vectorizer))
    return with_ngrams(words, *lengths) if lengths[1] > 1 else words
