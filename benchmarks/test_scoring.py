"""Scoring beside VADER, a polars expression, and pipelines of scikit-learn parts.

The peers are other models, so their results cannot equal ours. Each timed result is checked against
texts scored one at a time, and the built-in model's also against the sign of each peer's score.
"""

import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from checks import assert_as_alone
from sklearn.decomposition import NMF, TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.pipeline import make_pipeline
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

import emofast

VADER = SentimentIntensityAnalyzer()
CORPORA = {"emoji": "comments", "posts": "posts", "short": "paragraphs", "long": "articles"}
NEGATIVE = ["anger", "disgust", "fear", "sadness"]
LEAST_AGREEMENT = 0.6  # chance is 0.5, and the posts' random emoji often contradict their words


def vader(texts):
    return [VADER.polarity_scores(text)["compound"] for text in texts]


def polars_sum(column):
    words = pl.col("text").str.to_lowercase().str.extract_all(r"[\w']+")
    scores = pl.element().replace_strict(VADER.lexicon, default=0.0, return_dtype=pl.Float32)
    return pl.DataFrame({"text": column}).select(words.list.eval(scores).list.sum())[:, 0]


def assert_signs_agree(scores, polarities):
    """Where a peer leans one way, our joy is mostly its positive, and our NEGATIVE its negative."""
    labels, signs = np.array(scores["emotion"].to_pylist()), np.sign(np.asarray(polarities))
    of_joy = np.mean(signs[(labels == "joy") & (signs != 0)] > 0)
    of_negative = np.mean(signs[np.isin(labels, NEGATIVE) & (signs != 0)] < 0)
    assert (of_joy + of_negative) / 2 > LEAST_AGREEMENT


@pytest.mark.parametrize("shape", CORPORA)
def test_arrow_array(race, request, shape):
    texts = request.getfixturevalue(CORPORA[shape])
    array, series = pa.array(texts), pl.Series(texts)
    peers = {"polars": lambda: polars_sum(series)}
    if shape != "long":  # VADER takes quadratic time in a text's length
        peers["VADER"] = lambda: vader(texts)
    work = f"score, Arrow array [{shape}]"
    ours, theirs = race(work, lambda: emofast.score(array), peers, {"VADER": 100, "polars": 5}, 7)
    assert_as_alone(ours, texts)
    for polarities in theirs.values():
        assert_signs_agree(ours, polarities)


def test_list(race, comments):
    peers = {"VADER": lambda: vader(comments)}
    ours, theirs = race("score, list of str [emoji]", lambda: emofast.score(comments), peers, 60, 7)
    assert_as_alone(ours, comments)
    assert_signs_agree(ours, theirs["VADER"])


@pytest.mark.parametrize("preset", [None, "paper"])
@pytest.mark.parametrize("method", ["lsa", "nmf", "plsa"])
@pytest.mark.filterwarnings("ignore")
def test_fitted_model(race, paragraphs, method, preset):
    sample, k = paragraphs[::5], 4 if preset else 7
    model = emofast.EmotionClassifier(method, preset=preset).fit(sample)
    factorisation = {
        "lsa": TruncatedSVD(k),
        "nmf": NMF(k),
        "plsa": NMF(k, solver="mu", beta_loss="kullback-leibler"),
    }[method]
    pipeline = make_pipeline(TfidfVectorizer(dtype=np.float32), factorisation).fit(sample)
    emotions = pipeline.transform(["angry", "afraid", "happy", "sad"])
    ours, _ = race(
        f"score, fitted {method.upper()}{', the paper’s preset' if preset else ''} [short]",
        lambda: emofast.score(paragraphs, model=model),
        {
            "scikit-learn": lambda: cosine_similarity(
                pipeline.transform(paragraphs), emotions
            ).argmax(1)
        },
        20,
    )
    assert_as_alone(ours, paragraphs, model)
