"""Coverage-guided fuzzing of emofast's own parsers. Needs ``pip install atheris``.

    python tests/fuzz/fuzz.py tables|ratings|models|text -max_total_time=600 -max_len=2000

Any error but an `InputError` is a finding, as is a result that differs from a peer's. Keep each as
an ordinary test. For `text`, build with ``CXX=clang++ CXXFLAGS=-fsanitize=address,fuzzer-no-link``
and preload atheris's ``asan_with_fuzzer.so``.

A target is a module beside this one. Its `CASES` give each check some inputs to start from.
"""

import contextlib
import importlib
import os
import sys
import tempfile
import warnings
from pathlib import Path

import atheris


def main():
    # Numba cannot compile instrumented code.
    with atheris.instrument_imports(include=["emofast"], exclude=["emofast._kernels.jit"]):
        cases = importlib.import_module(f"fuzz_{sys.argv.pop(1)}").CASES
    from emofast.errors import InputError

    checks = list(cases)
    scratch = tempfile.TemporaryDirectory()
    seeds = Path(scratch.name, "seeds")
    seeds.mkdir()
    for number, inputs in enumerate(cases.values()):
        for index, data in enumerate(inputs):
            (seeds / f"{number}-{index}").write_bytes(bytes([number]) + data)

    def attempt(data):
        """The first byte chooses the check, which gets the rest and an empty folder."""
        if len(data) > 1:
            with contextlib.suppress(InputError), tempfile.TemporaryDirectory() as folder:
                checks[data[0] % len(checks)](data[1:], Path(folder))

    warnings.simplefilter("ignore")
    atheris.Setup([*sys.argv, os.fspath(seeds)], attempt)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
