import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"

SCRIPT = """
import pickle, sys
import neighbour
from sklearn.decomposition import NMF

class Own: ...

if __name__ == "__main__":
    pickle.dumps(Own())
    print(NMF.transform.__module__, sys.argv[1:])
    sys.exit(3)
"""


def python(*arguments, cwd=None):
    return subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, text=True)


@pytest.mark.parametrize("as_module", [False, True])
def test_a_script_runs_as_under_python_but_patched(tmp_path, as_module):
    (tmp_path / "neighbour.py").touch()
    (tmp_path / "script.py").write_text(SCRIPT)
    target, cwd = (["-m", "script"], tmp_path) if as_module else ([tmp_path / "script.py"], None)
    run = python("-m", "emofast.accel", *target, "-v", "--", "--help", "a b", cwd=cwd)
    assert run.stdout == "emofast.decomposition.nmf ['-v', '--', '--help', 'a b']\n"
    assert run.returncode == 3


def test_a_missing_script_is_named_in_one_line():
    run = python("-m", "emofast.accel", "absent.py")
    assert run.returncode == 2
    assert run.stderr == "There is no file absent.py. Check its path, or use -m for a module.\n"


@pytest.mark.parametrize(
    ("script", "estimator"),
    [
        ("lsa_clusters.py", "TruncatedSVD"),
        ("lsa_search.py", "TruncatedSVD"),
        ("nmf_topics.py", "NMF"),
        ("topic_extraction.py", "LatentDirichletAllocation"),
    ],
)
def test_the_examples_print_the_same_either_way(script, estimator):
    plain, fast = python(EXAMPLES / script), python("-m", "emofast.accel", "-v", EXAMPLES / script)
    assert plain.stdout
    assert fast.stdout == plain.stdout
    assert f"{estimator}.fit was accelerated" in fast.stderr
