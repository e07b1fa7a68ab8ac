"""A scikit-learn that has renamed some of its private names."""

import subprocess
import sys

import pytest

SCRIPT = r"""
import logging, re, sys, warnings
from importlib.machinery import SourceFileLoader

renamed, get_code = re.compile(rf"\b({'|'.join(sys.argv[1:])})\b"), SourceFileLoader.get_code

def get_renamed_code(loader, name):
    if name.startswith("sklearn.") and renamed.search(source := loader.get_source(name)):
        return loader.source_to_code(renamed.sub(r"\1_renamed", source), loader.path)
    return get_code(loader, name)

SourceFileLoader.get_code = get_renamed_code
warnings.simplefilter("ignore")
logging.basicConfig(level=logging.INFO, format="%(message)s")

import numpy as np
from types import SimpleNamespace
from sklearn import decomposition
from sklearn.feature_extraction import text
import emofast

rng = np.random.default_rng(0)
documents = [" ".join(f"w{n % 50}" for n in rng.zipf(1.3, 30)) for _ in range(300)]

def answers(library):
    X = library.TfidfVectorizer(min_df=2).fit(documents).transform(documents)
    models = [
        library.NMF(2),
        library.MiniBatchNMF(2, max_iter=2),
        library.LatentDirichletAllocation(2, max_iter=1, max_doc_update_iter=2),
        library.TruncatedSVD(2, algorithm="randomized"),
    ]
    hashed = library.HashingVectorizer(n_features=2).transform(documents).toarray()
    return [hashed, *(model.set_params(random_state=0).fit(X).transform(X) for model in models)]

scikit_learn = SimpleNamespace(**vars(decomposition) | vars(text))
expected = answers(scikit_learn)
with emofast.accel.patched():
    np.testing.assert_allclose(answers(scikit_learn), expected, atol=1e-8)
np.testing.assert_allclose(answers(emofast), expected, atol=1e-8)
emofast.PLSA(2).fit(emofast.LogEntropyTransformer().fit_transform(np.eye(3)))
"""


DECOMPOSITIONS = {"LatentDirichletAllocation", "MiniBatchNMF", "NMF", "TruncatedSVD"}
ESTIMATORS = {*DECOMPOSITIONS, "HashingVectorizer", "TfidfTransformer", "TfidfVectorizer"}


@pytest.mark.parametrize(
    ("names", "left"),
    [
        (
            ["_check_w_h", "_sort_features", "_get_hasher"],
            {"NMF", "MiniBatchNMF", "TfidfVectorizer", "HashingVectorizer"},
        ),
        (
            ["_fit_transform", "_count_vocab", "_e_step"],
            {"NMF", "MiniBatchNMF", "TfidfVectorizer", "LatentDirichletAllocation"},
        ),
        (["_fit_context", "StrOptions"], {*DECOMPOSITIONS, "TfidfTransformer"}),
        (["_rho"], {"MiniBatchNMF"}),
    ],
)
def test_only_the_estimators_that_need_them_run_in_scikit_learn(names, left):
    run = subprocess.run([sys.executable, "-c", SCRIPT, *names], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr

    def reported(outcome):
        calls = {name: "transform" if name == "HashingVectorizer" else "fit" for name in ESTIMATORS}
        return {
            name
            for name, call in calls.items()
            if f"\n{name}.{call} {outcome}" in f"\n{run.stderr}"
        }

    assert reported("ran in scikit-learn: version") == left
    assert reported("was accelerated") == ESTIMATORS - left
    assert run.stderr.count("emofast leaves MiniBatchNMF to scikit-learn") == 1
    assert f"lacks {names[0]}" in run.stderr
