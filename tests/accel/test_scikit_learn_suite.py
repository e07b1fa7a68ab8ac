"""The installed scikit-learn's own tests, with the patch on. None has to be left out."""

import subprocess
import sys

import pytest

MODULES = [
    "sklearn.decomposition.tests.test_nmf",
    "sklearn.decomposition.tests.test_online_lda",
    "sklearn.decomposition.tests.test_truncated_svd",
    "sklearn.feature_extraction.tests.test_text",
]

# Their corpora are tiny, and would all be handed back to scikit-learn.
RUNNER = """
import sys, pytest, emofast.accel, emofast.text.analysis
emofast.text.analysis._WORTHWHILE_CHARACTERS = 0
emofast.accel.patch()
sys.exit(pytest.main(sys.argv[1:]))
"""


@pytest.mark.slow
def test_scikit_learns_tests_pass_on_the_kernels(tmp_path):
    options = ["-q", "--disable-warnings", "--log-file=calls.log", "--log-file-level=INFO"]
    command = [sys.executable, "-c", RUNNER, *options, "--pyargs", *MODULES]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == pytest.ExitCode.OK, run.stdout + run.stderr
    calls = (tmp_path / "calls.log").read_text()
    for name in "NMF", "TruncatedSVD", "CountVectorizer", "TfidfVectorizer", "TfidfTransformer":
        assert f"{name}.fit was accelerated" in calls
    for name in "LatentDirichletAllocation", "MiniBatchNMF":
        assert f"{name}.fit was accelerated" in calls
    assert "HashingVectorizer.transform was accelerated" in calls
