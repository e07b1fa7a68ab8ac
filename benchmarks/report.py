"""Run benchmarks, record them, and rewrite docs/performance.md and docs/measurements.md.

    python benchmarks/report.py headline     # the rows of performance.md
    python benchmarks/report.py -k WORDS     # any other selection, in pytest's arguments
    python benchmarks/report.py              # everything
    python benchmarks/report.py pages        # measure nothing; only rewrite the pages

Rows that are not measured keep their last figures. A run with EMOFAST_BACKEND, EMOFAST_MAX_ISA or
EMOFAST_NUM_THREADS set gets rows of its own.
"""

import sys

from headline import HEADLINE
from matplotlib.figure import Figure
from measuring import measure, read_record, update_record
from pages import DOCS, fill, table


def duration(seconds):
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def times(ratio):
    return f"{ratio:.0f}x" if ratio >= 10 else f"{ratio:.1f}x" if ratio >= 1 else f"{ratio:.2f}x"


def race_cells(race):
    return [duration(race["seconds"]), race["peer"], f"**{times(race['speedup'])}**"]


def headline_races(rows):
    """The recorded row of each line of the headline. Its peer's name tells a test's rows apart."""
    recorded = {(row["test"], row["peer"]): row for row in rows if not row["settings"]}
    if missing := [task for task, key in HEADLINE.items() if key not in recorded]:
        print("Not measured yet:", *missing, sep="\n  ", file=sys.stderr)
    return {task: recorded[key] for task, key in HEADLINE.items() if key in recorded}


def headline_table(races):
    machines = list(dict.fromkeys(race["machine"] for race in races.values()))
    marks = {name: "†" * number for number, name in enumerate(machines)}
    rows = [[task + marks[race["machine"]], *race_cells(race)] for task, race in races.items()]
    header = ["task", "emofast", "compared with", "speed-up"]
    notes = (f"{mark}Measured with {name}." for name, mark in marks.items())
    return "\n\n".join([table(header, rows), *notes])


def draw(races):
    names = [task.replace("`", "") for task in races]
    labels = [f"{times(race['speedup'])}  {race['peer']}" for race in races.values()]
    ratios = [race["speedup"] for race in races.values()]
    figure = Figure(figsize=(9, 0.32 * len(races) + 0.9), layout="constrained")
    axes = figure.subplots()
    axes.barh(names, [ratio - 1 for ratio in ratios], left=1, color="#2a6f97")
    for row, (label, ratio) in enumerate(zip(labels, ratios, strict=True)):
        axes.text(1.05 * max(ratio, 1), row, label, va="center")
    axes.set(xscale="log", xlim=(min(1, min(ratios) / 2), 4 * max(ratios)))
    axes.set_xlabel("times as fast as the program named beside the bar (log scale)")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(DOCS / "performance.png", dpi=110)


def appendix_section(machine, settings, rows):
    races = [
        [
            row["work"],
            *race_cells(row),
            row["target"] and f"{float(row['target']):g}x",
            row["limit"],
        ]
        for row in rows
        if row["peer"]
    ]
    figures = [
        [row["work"], f"{round(row['value'] or 0, 3):,g} {row['unit']}", row["target"]]
        for row in rows
        if not row["peer"]
    ]
    title, libraries = machine.split("; ")
    yield f"## {title}"
    yield f"With `{settings}`. {libraries}." if settings else f"{libraries}."
    if races:
        header = ["work", "emofast", "compared with", "speed-up", "aim", "limit"]
        yield table(header, races)
    if figures:
        yield table(["measure", "value", "aim"], figures)


def appendix(rows):
    """A section per machine, release and settings; the headline's comes first."""
    sections = {(race["machine"], ""): [] for race in headline_races(rows).values()}
    for row in rows:
        sections.setdefault((row["machine"], row["settings"]), []).append(row)
    parts = (part for key, own in sections.items() for part in appendix_section(*key, own))
    return "\n\n".join(parts)


def main(arguments):
    if arguments == ["headline"]:
        arguments = list(dict.fromkeys(test for test, _ in HEADLINE.values()))
    measured, status = ([], 0) if arguments == ["pages"] else measure(arguments)
    update_record(measured)
    rows = read_record()
    fill("measurements.md", measurements=appendix(rows))
    fill("performance.md", headline=headline_table(races := headline_races(rows)))
    draw(races)
    if status:
        sys.exit("pytest failed, as shown above. The tests that failed keep their earlier rows.")


if __name__ == "__main__":
    main(sys.argv[1:])
