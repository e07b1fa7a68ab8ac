"""``emofast evaluate``."""

import json
import warnings
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import emofast
from emofast.cli import options
from emofast.cli.messages import with_flags
from emofast.cli.option_groups import (
    EmotionFlags,
    FittingFlags,
    InputFlags,
)
from emofast.cli.outputs import check_outputs
from emofast.cli.result_tables import print_tables
from emofast.cli.terminal import note, printable
from emofast.errors import InputError

if TYPE_CHECKING:
    import pyarrow as pa

    from emofast.evaluation import Comparison
    from emofast.tables.scanning import Scan

Names = list[str] | None

_MOST_DRAWS = 1_000_000  # The figures of every draw are held in memory.


def evaluate(
    inputs: options.Inputs,
    *,
    label: Annotated[str, Option("--label", metavar="COLUMN", help="The column of true labels.")],
    text: options.Text = None,
    predicted: Annotated[
        Names, Option(metavar="COLUMN", help="A column of another tool's labels. Repeatable.")
    ] = None,
    renames: options.Renames = None,
    bootstrap: Annotated[
        int,
        Option(metavar="N", min=0, max=_MOST_DRAWS, help="Resamplings, for intervals and tests."),
    ] = 2000,
    model: Annotated[
        Names, options.for_model(metavar="NAME", help=f"{options.MODEL_HELP} Repeatable.")
    ] = None,
    builtin: Annotated[
        bool, options.for_model(help="Measure the default model too, where it applies.")
    ] = True,
    emotion_flags: EmotionFlags,
    report: options.Report = None,
    quotes: Annotated[
        bool, options.for_output(help="Show the texts of the worst mistakes on the page.")
    ] = True,
    as_json: options.Json = False,
    method: Annotated[
        Names,
        options.for_fitting(
            metavar="NAME",
            help="Fit nmf, lsa, plsa or vad on the texts, and measure it. Repeatable.",
        ),
    ] = None,
    fitting: FittingFlags,
    reading: InputFlags,
    random_state: options.RandomState = 0,
    jobs: options.Jobs = None,
) -> None:
    """Measure models or other tools against your labels.

    It gives accuracy, F1 and confusion matrices, and tests whether the differences are chance.

    \b
    Examples:
      emofast evaluate labelled.csv --label mood --map happy=joy
      emofast evaluate labelled.csv --label mood --model accurate --predicted other_tool
    """
    from emofast.emotion.lexicon import read_stop_words
    from emofast.evaluation import compare
    from emofast.tables.scanning import open_scan
    from emofast.tables.sources import find_sources

    notes: list[str] = []
    sources = find_sources(inputs, reading.input_format, notes)
    model_files = map(options.model_file, model or [])
    check_outputs([report], [*(source.path for source in sources), *model_files, *fitting.files])
    rename = options.parse_renames(renames)
    models: dict[str, Any] = {path: path for path in model or []}
    for name in method or (["nmf"] if fitting.parameters() else []):
        models[name] = emofast.EmotionClassifier(
            name, random_state=random_state, n_jobs=jobs, **fitting.parameters()
        )

    fields = [name for name in (text, *(predicted or ())) if name and "." in name]
    with open_scan(sources, reading.read_options(), [label, *fields], notes=notes) as scan:
        gold, texts, predictions = _read_columns(
            scan, label, text, predicted or [], has_models=bool(models)
        )
    with warnings.catch_warnings(record=True) as cautions:
        try:
            comparison = compare(
                gold,
                texts,
                models=models,
                predictions=predictions,
                builtin=builtin,
                rename=rename,
                bootstrap=bootstrap,
                random_state=random_state,
                n_jobs=jobs,
                **emotion_flags.parameters(),
            )
        except ValueError as error:  # also how an estimator refuses its parameters or its data
            raise InputError(f"{scan.name}: {error}") from error
    notes += [*(str(caution.message) for caution in cautions), *comparison.notes]
    comparison.notes[:] = dict.fromkeys(map(with_flags, notes))

    if report:
        from emofast.reports.evaluation import write_evaluation_report

        stopped = read_stop_words(fitting.stop_words) if fitting.stop_words else None
        write_evaluation_report(comparison, report, stop_words=stopped, quotes=quotes)
    if as_json:
        print(json.dumps(comparison.to_dict(), indent=2))
    else:
        _show(comparison)
    note(*comparison.notes)


def _read_columns(
    scan: "Scan", label: str, text: str | None, predicted: list[str], *, has_models: bool
) -> tuple["pa.ChunkedArray", "pa.ChunkedArray | None", dict[str, "pa.ChunkedArray"]]:
    """The gold labels, the texts and the predictions. Predictions alone need no texts."""
    import pyarrow as pa

    from emofast.tables import find_column
    from emofast.tables.stringify import as_text, is_text

    names = scan.sample.column_names
    label = find_column(names, label, source=scan.name, parameter="label")
    predicted = [find_column(names, n, source=scan.name, parameter="predicted") for n in predicted]
    try:
        chosen = _text_column(scan, text, [label, *predicted])
    except InputError:
        if has_models or text or not predicted:
            raise
        chosen = ""
    needed = list(dict.fromkeys([label, *predicted, chosen or label]))
    table = pa.concat_tables(scan.tables(text=chosen, only=needed))
    texts = None
    if chosen:
        texts = table[chosen] if is_text(table[chosen].type) else as_text(table[chosen])
    if text is None and chosen.casefold() not in ("", "text"):
        scan.context.notes.append(f'The texts are in the column "{chosen}".')
    return table[label], texts, {name: table[name] for name in predicted}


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
