"""``emofast evaluate``."""

import json
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import emofast
from emofast.cli import options
from emofast.cli.messages import with_flags
from emofast.cli.renames import parse_renames
from emofast.cli.result_tables import print_tables
from emofast.cli.terminal import note, printable
from emofast.errors import InputError

if TYPE_CHECKING:
    from emofast.evaluation import Comparison
    from emofast.tables.scanning import Scan

Names = list[str] | None


@options.with_fitting_flags
def evaluate(
    inputs: options.Inputs,
    label: Annotated[str, Option("--label", metavar="COLUMN", help="The column of gold labels.")],
    text: options.Text = None,
    model: Annotated[
        Names, Option(metavar="NAME", help=f"{options.MODEL_HELP} Repeat for more.")
    ] = None,
    method: Annotated[
        Names, Option(metavar="NAME", help="Fit nmf, lsa, plsa or vad on these texts. Repeatable.")
    ] = None,
    predicted: Annotated[
        Names, Option(metavar="COLUMN", help="A column of another tool's labels. Repeatable.")
    ] = None,
    builtin: Annotated[bool, Option(help="Add the built-in model, where it applies.")] = True,
    renames: Annotated[
        Names, Option("--map", metavar="OLD=NEW", help="Rename a label; OLD= leaves its rows out.")
    ] = None,
    report: Annotated[Path | None, Option(help="Write an HTML page on the result.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print every figure as JSON.")] = False,
    bootstrap: Annotated[
        int, Option(metavar="N", min=0, max=1_000_000, help="Draws for intervals and tests.")
    ] = 2000,
    *,
    fitting: options.Fitting,
    emotions: options.Emotions = None,
    neutral: options.Neutral = None,
    random_state: options.RandomState = 0,
    jobs: options.Jobs = None,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
    separator: options.Separator = None,
    sheet: options.Sheet = None,
    no_header: options.NoHeader = False,
) -> None:
    """Measure models, or another tool's predictions, against your own labels."""
    import pyarrow as pa

    from emofast.emotion.lexicon import read_stop_words
    from emofast.evaluation import compare
    from emofast.tables import ReadOptions, find_column
    from emofast.tables.scanning import open_scan
    from emofast.tables.sources import find_sources
    from emofast.tables.stringify import as_text, is_text

    notes: list[str] = []
    sources = find_sources(inputs, input_format, notes)
    model_files = map(options.model_file, model or [])
    read = [*(source.path for source in sources), *model_files, *fitting.files]
    options.check_outputs([report], read)
    rename = parse_renames(renames or [])
    parameters = options.model_options(**vars(fitting))
    models: dict[str, Any] = {path: path for path in model or []}
    for name in method or (["nmf"] if parameters else []):
        models[name] = emofast.EmotionClassifier(
            name, random_state=random_state, n_jobs=jobs, **parameters
        )

    reading = ReadOptions(input_format, encoding, separator, sheet, header=not no_header)
    fields = [name for name in (text, *(predicted or ())) if name and "." in name]
    with open_scan(sources, reading, [label, *fields], notes=notes) as scan:
        source, names = scan.name, scan.sample.column_names
        gold = find_column(names, label, source=source, parameter="label")
        columns = [
            find_column(names, name, source=source, parameter="predicted")
            for name in predicted or []
        ]
        try:
            chosen = _text_column(scan, text, [gold, *columns])
        except InputError:
            if models or text or not columns:
                raise
            chosen = ""
        needed = list(dict.fromkeys([gold, *columns, chosen or gold]))
        table = pa.concat_tables(scan.tables(text=chosen, only=needed))
    texts = None
    if chosen:
        texts = table[chosen] if is_text(table[chosen].type) else as_text(table[chosen])
    if text is None and chosen.casefold() not in ("", "text"):
        notes.append(f'The texts are in the column "{chosen}".')

    with warnings.catch_warnings(record=True) as cautions:
        try:
            comparison = compare(
                table[gold],
                texts,
                models=models,
                predictions={name: table[name] for name in columns},
                builtin=builtin,
                rename=rename,
                bootstrap=bootstrap,
                random_state=random_state,
                **options.model_options(emotions, neutral=neutral, n_jobs=jobs),
            )
        except ValueError as error:  # also how an estimator refuses its parameters or its data
            raise InputError(f"{source}: {error}") from error
    comparison.notes[:0] = dict.fromkeys(
        map(with_flags, notes + [str(c.message) for c in cautions])
    )

    if report:
        from emofast.reports.evaluation import write_evaluation_report

        stopped = read_stop_words(fitting.stop_words) if fitting.stop_words else None
        write_evaluation_report(comparison, report, stop_words=stopped)
    if as_json:
        print(json.dumps(comparison.to_dict(), indent=2))
    else:
        _show(comparison)
    for line in comparison.notes:
        note(line)


def _text_column(scan: "Scan", wanted: str | None, taken: list[str]) -> str:
    from emofast.tables import choose_text_column

    name = choose_text_column(scan.sample, wanted, source=scan.name)
    if wanted is None and name in taken:
        raise InputError(
            f"{scan.name} has no column of texts. Name one with --text, or use --predicted."
        )
    return name


def _show(comparison: "Comparison") -> None:
    from emofast.reports import evaluation_tables as tables

    print(printable(tables.extent(comparison)), end="\n\n")
    shown = tables.overall, tables.pairs, tables.labelled_only, tables.per_class
    print_tables(build(comparison) for build in shown)
    print_tables(tables.confusion(name, result) for name, result in comparison.methods.items())
