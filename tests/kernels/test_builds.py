"""What takes a fresh process to see: the other C++ builds, and Numba's cache."""

import ast
import inspect
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import emofast
from emofast._kernels import load_backend

PACKAGE = Path(emofast.__file__).parent
BUILDS = ["baseline", "avx2", "avx512"]
COUNT_AND_REPORT = """
import numpy as np
from emofast._kernels import kernels
counts = np.zeros(2, np.int64)
kernels.count_columns(np.array([1, 0, 1], np.int32), counts)
assert not kernels.multiply.signatures
print(*counts, "cached" if kernels.count_columns.stats.cache_hits else "compiled")
"""


def python(*arguments, cwd=None, **settings):
    environment = {name: value for name, value in (os.environ | settings).items() if value}
    command = [sys.executable, *arguments]
    done = subprocess.run(command, env=environment, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def test_every_kernel_has_a_twin_with_the_same_arguments():
    stub = ast.parse((PACKAGE / "_kernels" / "_core.pyi").read_text())
    functions = [node for node in stub.body if isinstance(node, ast.FunctionDef)]
    twins = load_backend("numba")
    assert {
        name: list(inspect.signature(getattr(twins, name)).parameters)
        for name in twins.__all__
        if name != "INSTRUCTION_SET"
    } == {
        function.name: [argument.arg for argument in function.args.args] for function in functions
    }


@pytest.mark.parametrize("build", BUILDS[:-1])
def test_the_narrower_builds_pass_the_same_tests(native, build):
    if BUILDS.index(build) >= BUILDS.index(native.INSTRUCTION_SET):
        pytest.skip(f"the other tests run on {native.INSTRUCTION_SET}, which is no wider")
    settings = {"EMOFAST_MAX_ISA": build, "EMOFAST_BACKEND": "native"}
    assert (
        python("-c", "import emofast._kernels as k; print(k.instruction_set())", **settings)
        == build
    )
    selection = "not numba and not test_builds and not test_pool"
    python("-m", "pytest", "-qx", "-k", selection, Path(__file__).parent, **settings)


@pytest.fixture
def read_only_copy(tmp_path):
    """Permissions do not stop root, so a file stands where Numba would make its folder."""
    if sys.platform != "linux":
        pytest.skip("sets the user's cache folder as Linux does")
    shutil.copytree(PACKAGE, tmp_path / "emofast", ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "emofast" / "_kernels" / "jit" / "__pycache__").touch()
    return tmp_path


def run_in(folder):
    settings = {"XDG_CACHE_HOME": str(folder / "cache"), "NUMBA_CACHE_DIR": ""}
    return python("-c", COUNT_AND_REPORT, cwd=folder, EMOFAST_BACKEND="numba", **settings)


def test_a_read_only_package_compiles_once_per_version(read_only_copy):
    assert [run_in(read_only_copy), run_in(read_only_copy)] == ["1 2 compiled", "1 2 cached"]
    with (read_only_copy / "emofast" / "_kernels" / "jit" / "memory.py").open("a") as imported:
        imported.write("# upgraded\n")
    assert run_in(read_only_copy) == "1 2 compiled"


def test_the_kernels_run_with_nowhere_to_cache(read_only_copy):
    (read_only_copy / "cache").touch()
    assert run_in(read_only_copy) == "1 2 compiled"
