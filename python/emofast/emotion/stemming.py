"""The stems of words."""

from collections.abc import Iterable

import Stemmer


def stems(words: Iterable[str], algorithm: str = "english") -> list[str]:
    """By a Snowball algorithm, without its cache, which only slows it on distinct words."""
    found: list[str] = Stemmer.Stemmer(algorithm, 0).stemWords(list(words))
    return found
