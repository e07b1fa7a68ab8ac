"""``python -m emofast.accel script.py``: run an unchanged script with scikit-learn patched."""

import argparse
import logging
import runpy
import sys
from pathlib import Path

from emofast._kernels.routing import logger
from emofast.accel import patch


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m emofast.accel",
        usage="%(prog)s [-v] (script.py | -m module) [arguments ...]",
        description="Run a script with scikit-learn's vectorisers, NMF, LDA and SVD accelerated.",
    )
    parser.add_argument("-v", "--verbose", action="store_true", help="say where each call ran")
    parser.add_argument("-m", dest="module", action="store_true", help="run a module instead")
    parser.add_argument("command", nargs=argparse.REMAINDER, help="the script and its arguments")
    options = parser.parse_args()
    if not options.command:
        parser.error("name the script to run")
    target = options.command[0]
    if not options.module and not Path(target).exists():
        parser.exit(2, f"There is no file {target}. Check its path, or use -m for a module.\n")

    if options.verbose:
        logger.addHandler(logging.StreamHandler())
        logger.setLevel(logging.INFO)
        logger.propagate = False  # or a script that logs would print each line twice
    patch()
    sys.argv = options.command
    if options.module:
        runpy.run_module(target, run_name="__main__", alter_sys=True)
    else:
        if not sys.flags.safe_path:  # as under `python script.py`, its folder replaces this one
            sys.path[0] = str(Path(target).resolve().parent)
        runpy.run_path(str(Path(target).absolute()), run_name="__main__")


if __name__ == "__main__":
    main()
