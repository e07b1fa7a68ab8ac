"""Run the benchmarks and write the tables and chart of docs/performance.md.

    python benchmarks/report.py                  # everything
    python benchmarks/report.py FILE [-k WORDS]  # some of it; other rows keep their last figures
    python benchmarks/report.py variants

The variants are the kernels' races on all threads and on one, with AVX2 only and on Numba. They run
without their peers, and the last two are set against the peers' times from the main run.
"""

import atexit
import json
import os
import platform
import re
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import matplotlib.pyplot as plt
from pages import DOCS, fill, table

HERE = Path(__file__).parent
RECORDS = HERE.parent / ".benchmarks" / "records.json"
KERNELS = [str(HERE / f"test_{name}.py") for name in ("scoring", "decomposition", "text", "paths")]
OTHERS = sorted({str(path) for path in HERE.glob("test_*.py")} - {*KERNELS})
EVERYTHING = [*KERNELS, *OTHERS, "-k", "not bytes_sent"]  # the traffic is in docs/clusters.md
VARIANTS = {
    "all threads": {},
    "one thread": {"EMOFAST_NUM_THREADS": "1"},
    "AVX2": {"EMOFAST_MAX_ISA": "avx2"},
    "Numba": {"EMOFAST_BACKEND": "numba"},
}
CHARTED = re.compile(r"^score, (Arrow|list).*\[emoji]|^(?!score).*\[short]")


def run(arguments, settings):
    """What the tests recorded. A CPU type forced on OpenBLAS would slow the peers."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")} | settings
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "log.jsonl"
        command = [sys.executable, "-m", "pytest", "-q", "--benchmark-quiet", f"--record={log}"]
        log.touch()
        if subprocess.run([*command, *arguments], env=environment, check=False).returncode:
            atexit.register(print, "A check failed; see above before you trust these figures.")
        return [json.loads(line) for line in log.read_text().splitlines()]


def duration(seconds):
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def times(ratio):
    return f"{ratio:.0f}x" if ratio >= 20 else f"{ratio:.1f}x" if ratio >= 1 else f"{ratio:.2f}x"


def race_row(race, variants, limits):
    ratio = race["peer_seconds"] / race["seconds"]
    shares = {"arithmetic": race["flops"] / limits[0], "memory": race["traffic"] / limits[1]}
    limit = max(shares, key=shares.get)
    every, one, *others = (variants.get(name, {}).get(race["work"]) for name in VARIANTS)
    return [
        race["work"],
        duration(race["seconds"]),
        race["peer"],
        f"**{times(ratio)}**",
        f"{race['target']:g}x{'' if ratio >= race['target'] else ', missed'}"
        if race["target"]
        else "",
        *(times(race["peer_seconds"] / seconds) if seconds else "" for seconds in others),
        times(one / every) if one and every else "",
        f"{shares[limit] / race['seconds']:.0%} of {limit}" if shares[limit] else "",
    ]


def draw(races):
    names = [f"{race['work'].split(' [')[0]}, against {race['peer']}" for race in races]
    ratios = [race["peer_seconds"] / race["seconds"] for race in races]
    figure, axis = plt.subplots(figsize=(9, 0.32 * len(races) + 0.9), layout="constrained")
    axis.bar_label(axis.barh(names, ratios, color="#2a6f97"), map(times, ratios), padding=3)
    axis.set(xscale="log", xlim=(1, 2 * max(ratios)), xlabel="times faster (log scale)")
    axis.xaxis.set_major_formatter("{x:g}")
    axis.invert_yaxis()
    axis.spines[["top", "right"]].set_visible(False)
    figure.savefig(DOCS / "performance.png", dpi=110)


def hardware(limits):
    info = Path("/proc/cpuinfo")
    named = info.exists() and re.search(r"model name\s*: (.*)", info.read_text())
    peers = ", ".join(f"{p} {version(p)}" for p in ("scikit-learn", "scipy", "pyarrow", "polars"))
    return (
        f"{named[1] if named else platform.processor()}, {os.cpu_count()} cores: "
        f"{limits[0] / 1e9:.0f} GFLOP/s in a float32 matrix product, and {limits[1] / 1e9:.0f} "
        f"GB/s read and written in a copy. Python {platform.python_version()}, {peers}."
    )


def write(records, variants):
    figures = [record for record in records if "value" in record]
    races = [record for record in records if record.get("peer")]
    limits = [
        1e9 * f["value"] for unit in ("GFLOP/s", "GB/s") for f in figures if f["unit"] == unit
    ]
    header = ["work", "emofast", "peer", "faster by", "target", "AVX2", "Numba", "threads", "limit"]
    rows = [
        [f["work"], f"{f['value']:,.{0 if f['value'] >= 100 else 2}f} {f['unit']}", f["target"]]
        for f in figures
        if f["unit"] not in ("GFLOP/s", "GB/s")
    ]
    fill(
        "performance.md",
        hardware=hardware(limits),
        races=table(header, [race_row(race, variants, limits) for race in races]),
        figures=table(["measure", "value", "target"], rows),
    )
    draw([race for race in races if CHARTED.search(race["work"])])


def main(arguments):
    RECORDS.parent.mkdir(exist_ok=True)
    kept = json.loads(RECORDS.read_text()) if RECORDS.exists() else {"main": {}, "variants": {}}
    if arguments != ["variants"]:
        records = run(arguments or EVERYTHING, {})
        kept["main"] |= {f"{record['work']}/{record.get('peer')}": record for record in records}
    if arguments in ([], ["variants"]):
        left_out = "float64", "long", "fitted", "fitting", "loading"
        alone = [*KERNELS, "--no-peers", "-k", f"not ({' or '.join(left_out)})"]
        for name, settings in VARIANTS.items():
            kept["variants"][name] = {
                race["work"]: race["seconds"] for race in run(alone, settings)
            }
    RECORDS.write_text(json.dumps(kept))
    write(list(kept["main"].values()), kept["variants"])


if __name__ == "__main__":
    main(sys.argv[1:])
