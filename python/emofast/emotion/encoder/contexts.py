"""What the encoder reads at once: a short text whole, and a longer one sentence by sentence."""

from itertools import pairwise

import numpy as np

from emofast._kernels.arrays import Array
from emofast.emotion.reading.reader import Reading

# Words and marks. In a longer text, the plain sentences would hide a feeling from the encoder.
_MOST_READ_WHOLE = 50


class Contexts:
    """Runs of a reading's sentences. The reading must have the spans of its words.

    Attributes
    ----------
    of_sentence : ndarray
        The context that each sentence is in.
    word_edges : ndarray
        Context i has the words from ``word_edges[i]`` to ``word_edges[i + 1]``.
    """

    def __init__(self, reading: Reading) -> None:
        (edges, self._data, _), text_ends = reading.sentences
        n_sentences = np.diff(text_ends, prepend=0)
        is_long = np.diff(reading.by_text().ends, prepend=0) > _MOST_READ_WHOLE
        opens = is_long.repeat(n_sentences)
        opens[text_ends - n_sentences] = True
        firsts = np.append(np.flatnonzero(opens), len(opens))
        self.of_sentence: Array = opens.cumsum() - 1
        self.word_edges: Array = np.append(0, reading.words.ends)[firsts]
        self._edges, self._spans = edges[firsts], reading.words.spans

    def __len__(self) -> int:
        return len(self._edges) - 1

    def _decode(self, begin: int, end: int) -> str:
        return self._data[begin:end].tobytes().decode(errors="replace")

    def _text(self, context: int) -> str:
        """With each hashtag cut into the words that the reader found in it."""
        text = self._decode(*self._edges[context : context + 2])
        if "#" not in text:
            return text
        spans = self._spans[self.word_edges[context] : self.word_edges[context + 1]]
        joins = spans[1:, 0][spans[1:, 0] == spans[:-1, 1]]
        edges = [self._edges[context], *joins, self._edges[context + 1]]
        return " ".join(self._decode(*part) for part in pairwise(edges)).replace("#", " ")

    def texts(self, contexts: Array) -> list[str]:
        return list(map(self._text, contexts.tolist()))
