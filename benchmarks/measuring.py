"""Running benchmarks, and keeping the latest measurement of each in measurements.csv."""

import csv
import json
import os
import platform
import re
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import emofast
from emofast._kernels import instruction_set

ROOT = Path(__file__).parents[1]
RECORD = ROOT / "benchmarks" / "measurements.csv"
NUMBERS = ["seconds", "speedup", "value"]
COLUMNS = ["test", "settings", "work", "peer", *NUMBERS, "unit", "target", "limit", "machine"]
SETTINGS = ["EMOFAST_BACKEND", "EMOFAST_MAX_ISA", "EMOFAST_NUM_THREADS"]
LIBRARIES = ["scikit-learn", "scipy", "pyarrow", "polars"]
MACHINE_TESTS = "benchmarks/test_machine.py"
PYTEST = [sys.executable, "-m", "pytest", "-q"]


def describe_machine():
    info = Path("/proc/cpuinfo")
    named = info.exists() and re.search(r"model name\s*: (.*)", info.read_text())
    libraries = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    return (
        f"emofast {emofast.__version__} on {named[1] if named else platform.processor()}, "
        f"{os.cpu_count()} cores, {instruction_set()} kernels; "
        f"Python {platform.python_version()}, {libraries}"
    )


def run_pytest(arguments):
    """What the passing tests recorded, and pytest's exit status."""
    # A CPU type forced on OpenBLAS would slow the peers.
    environment = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "log.jsonl"
        log.touch()
        options = ["--benchmark-quiet", f"--record={log}", "-o", "testpaths=benchmarks"]
        done = subprocess.run([*PYTEST, *options, *arguments], cwd=ROOT, env=environment)
        return [json.loads(line) for line in log.read_text().splitlines()], done.returncode


def nearest_limit(row, rates):
    """The larger of the call's shares of the machine's arithmetic and of its memory bandwidth."""
    least_seconds, name = max(
        (row.get("flops", 0) / 1e9 / rates["GFLOP/s"], "arithmetic"),
        (row.get("traffic", 0) / 1e9 / rates["GB/s"], "memory"),
    )
    return f"{least_seconds / row['seconds']:.0%} of {name}" if least_seconds else ""


def measure(arguments):
    """The rows of the tests that pytest's arguments select, and pytest's exit status."""
    rows, status = run_pytest(arguments)
    rates = {row["unit"]: row["value"] for row in run_pytest([MACHINE_TESTS])[0]}
    shared = {
        "settings": " ".join(f"{k}={os.environ[k]}" for k in SETTINGS if k in os.environ),
        "machine": describe_machine(),
    }
    return [row | shared | {"limit": nearest_limit(row, rates)} for row in rows], status


def read_record():
    with RECORD.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return [row | {name: float(row[name]) for name in NUMBERS if row[name]} for row in rows]


def update_record(measured):
    """Replace the rows of the tests that were measured, and drop those of tests that are gone."""
    listing = subprocess.check_output([*PYTEST, "--co", "benchmarks"], cwd=ROOT, text=True)
    position = {test: number for number, test in enumerate(listing.splitlines())}
    replaced = {(row["test"], row["settings"]) for row in measured}
    kept = [row for row in read_record() if (row["test"], row["settings"]) not in replaced]
    rows = [row for row in kept + measured if row["test"] in position]
    with RECORD.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        for row in sorted(rows, key=lambda row: position[row["test"]]):
            writer.writerow(row | {name: f"{row[name]:.4g}" for name in NUMBERS if row.get(name)})
