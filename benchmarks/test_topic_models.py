"""LDA, MiniBatchNMF and two whole scripts, with the patch on and off, and checked to agree."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn import clone
from sklearn.decomposition import LatentDirichletAllocation, MiniBatchNMF

import emofast

EXAMPLES = Path(__file__).parents[1] / "examples"
CORPORA = {"short": "paragraphs", "long": "articles"}
# scikit-learn's LDA takes milliseconds a document, so it gets every so-manyth.
LDA_STRIDE = {"short": 50, "long": 6}
NMF_STRIDE = 2  # keeps each race to seconds
# float32 rounds differently in the two libraries, and ten passes let that grow.
GAP = {"float32": 1e-2, "float64": 1e-8}

shapes = pytest.mark.parametrize("shape", CORPORA)


@pytest.fixture
def counts(request, shape):
    texts = request.getfixturevalue(CORPORA[shape])[:: LDA_STRIDE[shape]]
    return emofast.CountVectorizer(stop_words="english", min_df=2).fit_transform(texts)


@pytest.fixture
def weights(request, shape):
    texts = request.getfixturevalue(CORPORA[shape])[::NMF_STRIDE]
    return emofast.TfidfVectorizer(stop_words="english", min_df=2).fit_transform(texts)


@pytest.fixture
def race_patched(race):
    """Times a function that gives an array, with the patch and without."""

    def run(work, function, target):
        def patched():
            with emofast.accel.patched():
                return function()

        ours, peers = race(work, patched, {"scikit-learn": function}, target)
        theirs = peers["scikit-learn"]
        assert np.linalg.norm(ours - theirs) < GAP[theirs.dtype.name] * np.linalg.norm(theirs)

    return run


def streamed(model, X, size):
    for first in range(0, X.shape[0], size):
        model.partial_fit(X[first : first + size])
    return model.components_


@shapes
@pytest.mark.parametrize(
    ("method", "dtype"), [("batch", "float64"), ("online", "float64"), ("batch", "float32")]
)
def test_lda_fit(race_patched, counts, shape, method, dtype):
    X = counts.astype(dtype)
    lda = LatentDirichletAllocation(20, learning_method=method, random_state=0)
    work = f"LatentDirichletAllocation(20), {method}, {dtype} [{shape}]"
    race_patched(work, lambda: lda.fit(X).components_, 20)


@shapes
@pytest.mark.parametrize("call", ["transform", "perplexity"])
def test_lda_inference(race_patched, counts, shape, call):
    lda = LatentDirichletAllocation(20, random_state=0)
    with emofast.accel.patched():
        lda.fit(counts)
    work = f"LatentDirichletAllocation(20).{call} [{shape}]"
    race_patched(work, lambda: getattr(lda, call)(counts), 20)


@shapes
def test_lda_stream(race_patched, counts, shape):
    lda = LatentDirichletAllocation(20, total_samples=counts.shape[0], random_state=0)
    work = f"LatentDirichletAllocation(20).partial_fit, 1,024 documents a call [{shape}]"
    race_patched(work, lambda: streamed(clone(lda), counts, 1024), 20)


@shapes
def test_minibatch_nmf_fit(race_patched, weights, shape):
    nmf = MiniBatchNMF(20, random_state=0)
    race_patched(f"MiniBatchNMF(20) [{shape}]", lambda: nmf.fit(weights).components_, 6)


@shapes
def test_minibatch_nmf_transform(race_patched, weights, shape):
    nmf = MiniBatchNMF(20, random_state=0)
    with emofast.accel.patched():
        nmf.fit(weights)
    race_patched(f"MiniBatchNMF(20).transform [{shape}]", lambda: nmf.transform(weights), 6)


@shapes
def test_minibatch_nmf_stream(race_patched, weights, shape):
    work = f"MiniBatchNMF(20).partial_fit, 1,024 documents a call [{shape}]"
    X = weights[:8192]
    race_patched(work, lambda: streamed(MiniBatchNMF(20, random_state=0), X, 1024), 6)


@pytest.mark.parametrize(
    ("script", "shape", "stride"),
    [
        ("topic_extraction.py", "short", 20),
        ("topic_extraction.py", "long", 3),
        ("lsa_clusters.py", "short", 6),
        ("lsa_clusters.py", "long", 1),
    ],
)
def test_whole_script(race, request, tmp_path, script, shape, stride):
    """From starting Python to its exit, with the imports and the steps that have no kernel."""
    documents, path = request.getfixturevalue(CORPORA[shape])[::stride], tmp_path / "documents.txt"
    path.write_text("\n".join(documents), encoding="utf-8")

    def printed(*options):
        command = [sys.executable, "-X", "utf8", *options, EXAMPLES / script, path]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout

    ours, peers = race(
        f"examples/{script}, whole, {len(documents):,} documents [{shape}]",
        lambda: printed("-m", "emofast.accel"),
        {"scikit-learn": printed},
        rounds=1,
    )
    assert len(ours.splitlines()) >= 20
    assert ours == peers["scikit-learn"]
