"""The words and phrases of some texts that can name a subject, and how surely they do."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from emofast._kernels.arrays import Array
from emofast.emotion.scoring import score
from emofast.emotion.stemming import stems
from emofast.text.vectorizers import CountVectorizer

# Links, addresses, handles, tags and entities.
_NOT_WORDS = r"(?:https?://|www\.)\S+|\S+\.(?:com|org|net)\b\S*|\S*@\w\S*|</?[a-z][^<>]*>|&#?\w+;"
# It takes the place of punctuation, so that no phrase reaches across.
_GAP = " 0 "
# scikit-learn stops these, but they are what many reviews and complaints are about.
_NOT_STOPPED = {"bill", "bottom", "call", "fire", "front", "interest", "system", "top"}
# The word after one of these is mostly a noun.
_DETERMINERS = ["the", "this", "these", "my", "our", "your"]
# A word is a feeling if, alone, it is less neutral than this one. A fixed probability would have
# to be set again whenever the model is retrained.
_STRONGEST_SUBJECT = "lost"
# Mishaps can score as high as feelings, but are what the feelings are about.
_MISHAPS = [
    "broke", "broken", "canceled", "cancelled", "cockroach", "damaged", "death", "delayed", "died",
    "dirty", "funeral", "lost", "missing", "mold", "mould", "overcharged", "stolen", "stranded",
]  # fmt: skip
# Terms in fewer texts are noise, unless the texts are so few that two make a topic.
_LEAST_TEXTS = 3
_FEW_TEXTS = 200
# Added to counts before they are divided, so that a rare term gets an ordinary weight.
_PRIOR_COUNT = 5


@dataclass(frozen=True)
class Subjects:
    """Terms that can name a subject. Words with one stem are one term.

    Attributes
    ----------
    counts : sparse matrix, texts by terms
    names : list of str
        Each term in its commonest spelling.
    stems : list of frozenset of str
        Those of each term's one or two words.
    after_determiner : array
        How often each term follows a word such as "the".
    vectorizer : CountVectorizer
        Of every spelling.
    merging : sparse matrix, spellings by terms
    """

    counts: Any
    names: list[str]
    stems: list[frozenset[str]]
    after_determiner: Array
    vectorizer: CountVectorizer
    merging: Any

    def count(self, texts: pl.Series) -> Any:
        """The same terms in other texts."""
        return self.vectorizer.transform(_words_only(texts)).astype(np.float32) @ self.merging

    @property
    def text_counts(self) -> Array:
        """In how many texts each term stands."""
        return np.bincount(self.counts.indices, minlength=len(self.names))

    @property
    def burstiness(self) -> Array:
        """The texts that would hold a term if it fell at random, over those that do.

        A text repeats the name of its subject, so such terms come out above 1.
        """
        n_texts = self.counts.shape[0]
        by_chance = n_texts * -np.expm1(-self._totals / n_texts)
        ratios: Array = (by_chance + _PRIOR_COUNT) / (self.text_counts + _PRIOR_COUNT)
        return ratios

    @property
    def weights(self) -> Array:
        """Inverse document frequency, raised for nouns and for terms that come in bursts."""
        rarity = 1 + np.log((1 + self.counts.shape[0]) / (1 + self.text_counts))
        as_noun = self.after_determiner / (self._totals + _PRIOR_COUNT)
        weights: Array = rarity * (1 + as_noun) * self.burstiness**2
        return weights

    @property
    def _totals(self) -> Array:
        return np.bincount(self.counts.indices, self.counts.data, len(self.names))


def find_subjects(texts: pl.Series) -> Subjects:
    """Count the words and pairs of words that are no feeling, handle, link or stop word."""
    vectorizer = CountVectorizer(token_pattern=r"\w+", ngram_range=(1, 2))
    # One more text keeps the vocabulary from being empty, which scikit-learn refuses.
    counts = vectorizer.fit_transform([*_words_only(texts), _GAP])[:-1]
    spellings = pl.DataFrame(
        {"name": list(vectorizer.vocabulary_), "column": list(vectorizer.vocabulary_.values())}
    ).with_columns(
        pl.col("name").str.splitn(" ", 2).struct.rename_fields(["first", "second"]).struct.unnest(),
        total=pl.lit(np.bincount(counts.indices, counts.data, counts.shape[1])).gather("column"),
    )
    stem_of = _subject_stems(spellings.filter(pl.col("second").is_null())["name"])
    first, second = (
        pl.col(word).replace_strict(stem_of, default=None, return_dtype=pl.String)
        for word in ("first", "second")
    )
    spelt = spellings.with_columns(
        term=pl.when(pl.col("second").is_null())
        .then(first)
        .when(first != second)
        .then(first + " " + second)
    ).drop_nulls("term")
    nouns = (
        spellings.filter(pl.col("first").is_in(_DETERMINERS))
        .group_by(term=second)
        .agg(after_determiner=pl.sum("total"))
    )
    terms = (
        spelt.sort("total", "name", descending=[True, False])
        .group_by("term")
        .agg(pl.first("name"), "column")
        .join(nouns, "term", "left")
        .sort("term")
    )
    members = terms.select("column").with_row_index().explode("column")
    merging = sparse.csr_matrix(
        (np.ones(len(members), np.float32), (members["column"], members["index"])),
        (counts.shape[1], len(terms)),
    )
    counts = counts.astype(np.float32) @ merging
    least = _LEAST_TEXTS - (len(texts) < _FEW_TEXTS)
    kept = np.bincount(counts.indices, minlength=len(terms)) >= least
    terms = terms.filter(kept)
    return Subjects(
        counts[:, kept],
        terms["name"].to_list(),
        [frozenset(term.split()) for term in terms["term"]],
        terms["after_determiner"].fill_null(0).to_numpy(),
        vectorizer,
        merging[:, kept],
    )


def _words_only(texts: pl.Series) -> list[str]:
    folded = texts.str.normalize("NFKC").str.to_lowercase()
    return folded.str.replace_all(_NOT_WORDS, _GAP).str.replace_all(r"[^\w\s-]+", _GAP).to_list()


def _subject_stems(words: pl.Series) -> dict[str, str]:
    """The stem of each word that can name a subject."""
    stopped = list(ENGLISH_STOP_WORDS - _NOT_STOPPED)
    words = words.filter(words.str.contains(r"^\p{L}\w+$") & ~words.is_in(stopped))
    neutral = pl.Series(score(words)["neutral"]).fill_null(1)
    least = score(_STRONGEST_SUBJECT)["neutral"][0].as_py()
    mild = words.filter((neutral >= least) | words.is_in(_MISHAPS)).to_list()
    pairs = zip(mild, stems(mild), strict=True)
    return {word: stem for word, stem in pairs if stem not in _stems_of_no_subject()}


@cache
def _stems_of_no_subject() -> frozenset[str]:
    lines = files(__package__).joinpath("no_subject.txt").read_text("utf-8").splitlines()
    words = [word for line in lines if not line.startswith("#") for word in line.split()]
    return frozenset(stems(words))
