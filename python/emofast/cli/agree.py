"""``emofast agree``."""

import json
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from emofast.cli import options
from emofast.cli.renames import parse_renames
from emofast.cli.result_tables import print_tables
from emofast.cli.terminal import note, printable
from emofast.errors import InputError

if TYPE_CHECKING:
    from emofast.agreement import Agreement

_SHOWN_RATERS = 12
_SHOWN_PAIRS = 15  # Every pair of six raters.
_SHOWN_WORST = 5

Column = Annotated[str | None, Option(metavar="COLUMN", help="Its column, if named otherwise.")]
Key = Annotated[
    list[str] | None,
    Option(metavar="COLUMN", help="Its column, if named otherwise. Repeat it to join several."),
]


def agree(
    source: Annotated[
        str,
        Argument(
            metavar="RATINGS",
            help="A table, an export of MTurk, Label Studio or Prodigy, or IEMOCAP's folder.",
        ),
    ],
    item: Key = None,
    rater: Key = None,
    group: Column = None,
    label: Column = None,
    valence: Column = None,
    arousal: Column = None,
    dominance: Column = None,
    text: Column = None,
    cells: Annotated[
        str | None,
        Option(
            metavar="KIND",
            help="With ratings across columns: label, a dimension's name, or counts.",
        ),
    ] = None,
    columns: Annotated[
        str, Option(metavar="LIST", help="With one item a row: the columns of raters or counts.")
    ] = "",
    ignore: Annotated[
        str, Option(metavar="LIST", help="Columns to read as if they were not there.")
    ] = "",
    renames: Annotated[
        list[str] | None, Option("--map", metavar="OLD=NEW", help="Rename or merge labels.")
    ] = None,
    scale: Annotated[
        tuple[float, float] | None, Option(metavar="LOW HIGH", help="The dimensions' ends.")
    ] = None,
    bootstrap: Annotated[
        int, Option(metavar="N", min=0, help="Draw the items N times, for 95% intervals.")
    ] = 0,
    random_state: options.RandomState = 0,
    model: Annotated[
        str | None, Option(metavar="NAME", help=f"Add a model as a rater: {options.MODEL_HELP}")
    ] = None,
    texts: Annotated[Path | None, Option(help="A table of the items and their texts.")] = None,
    consensus: Annotated[Path | None, Option(help="Write each item's majority label.")] = None,
    report: Annotated[Path | None, Option(help="Write an HTML page on the result.")] = None,
    quotes: Annotated[bool, Option(help="Show the texts of the most disputed items.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print every figure as JSON.")] = False,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
    separator: options.Separator = None,
    sheet: options.Sheet = None,
) -> None:
    """Measure how raters agree, and how self ratings differ from others'."""
    from emofast import agreement
    from emofast.tables import ReadOptions, write_table

    read = [*_files_of(source, input_format), texts, options.model_file(model)]
    options.check_outputs([consensus, report], read)
    roles = {"item": item, "rater": rater, "group": group, "label": label, "text": text}
    roles |= {"valence": valence, "arousal": arousal, "dominance": dominance}
    try:
        ratings = agreement.read_ratings(
            source,
            {role: name for role, name in roles.items() if name is not None},
            holds=cells,
            across=_names(columns),
            ignore=_names(ignore),
            rename=parse_renames(renames or []),
            texts=texts,
            options=ReadOptions(input_format, encoding, separator, sheet),
        )
    except InputError as error:
        message = str(error).replace("`holds=", "`cells=").replace("`across=", "`columns=")
        raise InputError(message) from None
    result = agreement.analyze(
        ratings, scale, bootstrap=bootstrap, random_state=random_state, model=model, quotes=quotes
    )
    if consensus:
        write_table(agreement.consensus(ratings), consensus)
    if report:
        from emofast.reports.agreement import write_agreement_report

        write_agreement_report(result, report)
    if as_json:
        print(json.dumps(result.to_dict(), indent=2))
    else:
        _show(result)
    for line in result.notes:
        note(line)


def _names(listed: str) -> list[str]:
    return [name for name in map(str.strip, listed.split(",")) if name]


def _files_of(source: str, input_format: str | None) -> Sequence[object]:
    """The files that no output may replace."""
    from emofast.agreement.iemocap import evaluation_files
    from emofast.tables.sources import find_sources

    files = evaluation_files(Path(source).expanduser())
    return files or [found.path for found in find_sources(source, input_format)]


def _show(result: "Agreement") -> None:
    from emofast.reports import agreement_tables as tables
    from emofast.reports.agreement_sentences import extent, findings, how_read

    for paragraph in [extent(result), *how_read(result)], findings(result):
        for sentence in paragraph:
            print(textwrap.fill(printable(sentence), 80))
        print()
    per_rater = tables.recognition, tables.categories, tables.dimensions
    shown = [build(result, _SHOWN_RATERS) for build in per_rater]
    print_tables([tables.overall(result), tables.intraclass(result), *shown])
    worst = tables.ranking(result, _SHOWN_WORST), tables.disputed(result, _SHOWN_WORST)
    print_tables([tables.pairs(result, _SHOWN_PAIRS), *worst])
    if len(result.pairs) > _SHOWN_PAIRS:
        note(f"The table shows the {_SHOWN_PAIRS} pairs that share most items; --json has more.")
    if len(result.raters) > _SHOWN_RATERS:
        note(f"The tables show the {_SHOWN_RATERS} raters with most items; --json has all.")
