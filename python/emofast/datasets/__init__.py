"""Labelled corpora, read from your own copies. Nothing is shipped or downloaded."""

from emofast.datasets.corpora import (
    EMOTIONS,
    Corpus,
    load_goemotions,
    load_isear,
    load_semeval,
    load_tales,
)

__all__ = ["EMOTIONS", "Corpus", "load_goemotions", "load_isear", "load_semeval", "load_tales"]
