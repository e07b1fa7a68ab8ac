"""From a vectoriser's documents to blocks of text that are decoded, lower-cased and stripped."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any

from sklearn.feature_extraction.text import strip_accents_ascii, strip_accents_unicode

from emofast.text.folding import Folding, Unfoldable
from emofast.text.patterns import TokenPattern
from emofast.text.strings import Packed, list_blocks, pack

Steps = tuple[Callable[[str], str], ...]

_STRIPPERS = {"ascii": strip_accents_ascii, "unicode": strip_accents_unicode}


def read_files(vectorizer: Any, documents: Iterable[Any]) -> Iterable[Any]:
    """The documents' contents. A file is read as it comes, since a generator may close it after."""
    return documents if vectorizer.input == "content" else map(vectorizer.decode, documents)


def as_list(documents: Any) -> Any:
    if isinstance(documents, list):
        return documents
    is_column = getattr(documents, "ndim", 0) == 1
    return documents.tolist() if hasattr(documents, "tolist") and is_column else list(documents)


@lru_cache(maxsize=16)
def _folding(steps: Steps, pattern: TokenPattern | None) -> Folding:
    def fold(character: str) -> str | None:
        if character == "Σ" and str.lower in steps:  # it has another form at the end of a word
            return None
        folded = character
        for step in steps:
            folded = step(folded)
        if not pattern:
            return folded
        return "".join(c if c.isascii() or pattern.is_letter(c) else pattern.gap for c in folded)

    return Folding(fold)


def _pack_strings(texts: list[str], steps: Steps, pattern: TokenPattern | None) -> Packed:
    """Python folds what the table cannot: a capital sigma, or a character that becomes many."""
    if str.lower in steps:
        texts = [text.lower() if "Σ" in text else text for text in texts]
    try:
        return pack(texts, capacity=2 * sum(map(len, texts)), folding=_folding(steps, pattern))
    except Unfoldable:
        for step in steps:
            texts = list(map(step, texts))
        return _pack_strings(texts, (), pattern)


def _string(document: Any) -> Any:
    """Raises scikit-learn's error for anything but a string."""
    if not isinstance(document, str):
        re.findall("", document)
    return document


def preprocessed_blocks(
    vectorizer: Any, documents: list[Any], pattern: TokenPattern | None = None
) -> list[Callable[[], Packed]]:
    """Blocks of the documents from `read_files`. The pattern's gaps beyond ASCII become ASCII."""
    preprocess = vectorizer.build_preprocessor()
    decode = vectorizer.decode if vectorizer.input == "content" else lambda document: document
    steps: Steps = ()
    if vectorizer.preprocessor is not None or callable(vectorizer.strip_accents):
        # The user's function may not be safe in threads.
        documents = [_string(preprocess(decode(document))) for document in documents]
    else:
        steps += (str.lower,) if vectorizer.lowercase else ()
        steps += (_STRIPPERS[vectorizer.strip_accents],) if vectorizer.strip_accents else ()
    folding = _folding(steps, pattern)

    def pack_block(texts: list[Any], begin: int, end: int, capacity: int) -> Packed:
        with suppress(Unfoldable, TypeError):
            if (packed := pack(texts, begin, end, capacity, folding)).missing is None:
                return packed
        decoded = (text if isinstance(text, str) else decode(text) for text in texts[begin:end])
        strings = [text if isinstance(text, str) else _string(preprocess(text)) for text in decoded]
        return _pack_strings(strings, steps, pattern)

    return list_blocks(documents, pack_block)
