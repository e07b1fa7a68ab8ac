"""On a small file, a command's time is that of its imports."""

import subprocess
import sys
from pathlib import Path

import pytest

import emofast

EXAMPLES = Path(__file__).parents[2] / "examples"
SCRIPT = "import sys, emofast.cli as c; assert not c.run(sys.argv[1:]); print(*sys.modules)"
HEAVY = {"matplotlib", "numba", "pandas", "scipy", "sklearn"}


@pytest.mark.parametrize(
    ("line", "allowed"),
    [
        ("score messages.csv -o out.csv", set()),
        ("score messages.csv -o out.csv --unsure 3 --split sentence", set()),
        ("score messages.csv -o out.csv --report page.html", {"matplotlib", "pandas", "scipy"}),
        ("evaluate labelled.csv --label label --predicted other_tool", {"pandas", "scipy"}),
    ],
)
def test_a_command_imports_no_heavy_library_that_it_does_not_use(tmp_path, line, allowed):
    name, example, *flags = line.split()
    command = [sys.executable, "-c", SCRIPT, name, EXAMPLES / example, *flags]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True, text=True)
    backend = {"numba", "scipy"} if emofast.backend() == "numba" else set()  # Numba imports SciPy.
    assert HEAVY.intersection(done.stdout.split()) <= allowed | backend
