"""The study of Kim et al., against their tables and against the recipe in plain scikit-learn."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
import Stemmer
from scipy.special import xlogy
from sklearn.decomposition import NMF, TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import confusion_matrix, f1_score
from sklearn.metrics.pairwise import cosine_similarity, euclidean_distances

from emofast import datasets
from emofast.evaluation import reproduce
from emofast.evaluation.study import PUBLISHED, PUBLISHED_COUNTS

EMOTIONS = ["anger", "fear", "joy", "sadness"]
ANSWERS = np.array([*EMOTIONS, "neutral"])
stem = cache(Stemmer.Stemmer("porter").stemWord)


def count_stems(texts, data):
    """The texts' rows, then one for each emotion's list; and the stem of each column."""
    stopped = set((data / "stoplists" / "tmg_common_words").read_text().split())
    lists = [(data / "wordnet_affect" / f"{emotion}.txt").read_text() for emotion in EMOTIONS]

    def analyzer(text):
        words = re.findall("[a-z]+", text.lower())
        return [stem(word) for word in words if 3 <= len(word) <= 30 and word not in stopped]

    vectorizer = CountVectorizer(analyzer=analyzer, dtype=float)
    return vectorizer.fit_transform([*texts, *lists]), vectorizer.get_feature_names_out()


def log_entropy(counts):
    shares = counts.multiply(1 / counts.sum(axis=0)).tocsr()
    shares.data = xlogy(shares.data, shares.data)
    spread = 1 + shares.sum(axis=0) / np.log(counts.shape[0])
    return (counts.log1p() / np.log(2)).multiply(spread).tocsr()


def by_topics(factorisation, texts, data):
    vectors = factorisation.fit_transform(log_entropy(count_stems(texts, data)[0]))
    cosines = cosine_similarity(vectors[:-4], vectors[-4:])
    return ANSWERS[np.where(cosines.max(axis=1) < 0.65, 4, cosines.argmax(axis=1))]


def by_norms(texts, data):
    counts, stems = count_stems(texts, data)
    path, columns = next((data / "warriner2013").glob("*.csv")), [f"{d}.Mean.Sum" for d in "VAD"]
    norms = pd.read_csv(path, usecols=["Word", *columns], keep_default_na=False)
    words = norms.pop("Word").str.lower()
    norms = norms[words.str.fullmatch("[a-z]{3,30}")].groupby(words.map(stem)).mean().reindex(stems)
    rated = counts @ norms.notna().to_numpy(float)
    points = np.where(rated, counts @ norms.fillna(0).to_numpy() / np.maximum(rated, 1), 5)
    distances = euclidean_distances(points[:-4], [*points[-4:], (5, 5, 5)])
    return ANSWERS[np.where(distances.min(axis=1) > 4, 4, distances.argmin(axis=1))]


PLAIN = {
    "CLSA": lambda *corpus: by_topics(TruncatedSVD(4, algorithm="arpack", random_state=0), *corpus),
    "CNMF": lambda *corpus: by_topics(NMF(4, init="nndsvda", solver="mu", random_state=0), *corpus),
    "DIM": by_norms,
}


@pytest.fixture(scope="module")
def study(data):
    return reproduce(data)


def test_the_corpora_and_the_baseline_are_the_papers(study):
    assert list(study.corpora) == list(PUBLISHED)
    for name, rerun in study.corpora.items():
        assert list(rerun.counts.values()) == PUBLISHED_COUNTS[name]
        ours = list(vars(rerun.recipe["MCB"].macro).values())
        assert ours == pytest.approx(PUBLISHED[name]["MCB"][:3], abs=5e-4)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("load", [datasets.load_semeval, datasets.load_isear, datasets.load_tales])
@pytest.mark.parametrize("method", PLAIN)
def test_the_recipe_matches_a_plain_implementation(study, data, method, load):
    corpus = load(data)
    ours, answers = study.corpora[corpus.name].recipe[method], PLAIN[method](corpus.texts, data)
    expected = f1_score(corpus.labels, answers, labels=EMOTIONS, average="macro")
    counts = confusion_matrix(corpus.labels, answers, labels=ANSWERS)[:4, :4]
    assert ours.macro.f1 == pytest.approx(expected, abs=0.005)
    # Rounding may move a text that lies at the threshold.
    assert abs(np.array(ours.confusion.counts)[:, :4] - counts).sum() <= 0.005 * len(corpus)


def test_the_defaults_beat_the_recipe(study):
    for rerun in study.corpora.values():
        for method, result in rerun.defaults.items():
            assert result.macro.f1 > rerun.recipe[method].macro.f1
