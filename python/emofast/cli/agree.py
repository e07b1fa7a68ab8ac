"""``emofast agree``."""

import json
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from emofast.cli import options
from emofast.cli.messages import with_flags
from emofast.cli.option_groups import (
    FormatFlags,
)
from emofast.cli.outputs import check_outputs, check_table_name
from emofast.cli.result_tables import print_tables
from emofast.cli.terminal import note, printable

if TYPE_CHECKING:
    from emofast.agreement import Agreement

_SHOWN_RATERS = 12  # a column each, across a terminal
_SHOWN_PAIRS = 15  # every pair of six raters
_SHOWN_WORST = 5  # raters and items; the report has more

_for_layout = partial(Option, rich_help_panel="Columns, where their names do not tell")


def _column(holding: str) -> Any:
    return _for_layout(metavar="COLUMN", help=holding)


@dataclass(frozen=True)
class ColumnFlags:
    """The table's own name for each role."""

    item: Annotated[list[str] | None, _column("What was rated. Repeat it to join columns.")] = None
    rater: Annotated[list[str] | None, _column("Who rated. Repeat it to join columns.")] = None
    group: Annotated[str | None, _column('Whether a rating is by "self" or by "others".')] = None
    label: Annotated[str | None, _column("The label that was given.")] = None
    valence: Annotated[str | None, _column("Ratings from unpleasant to pleasant.")] = None
    arousal: Annotated[str | None, _column("Ratings from calm to excited.")] = None
    dominance: Annotated[str | None, _column("Ratings from powerless to in control.")] = None
    text: Annotated[str | None, _column("Each item's text.")] = None


def agree(
    source: Annotated[
        str,
        Argument(
            metavar="RATINGS",
            help="A table, an export of MTurk, Label Studio or Prodigy, or IEMOCAP's folder.",
        ),
    ],
    *,
    renames: options.Renames = None,
    scale: Annotated[
        tuple[float, float] | None,
        Option(metavar="LOW HIGH", help="The ends of the scale of valence, arousal and dominance."),
    ] = None,
    bootstrap: Annotated[
        int, Option(metavar="N", min=0, help="Resample the items N times, for 95% intervals.")
    ] = 0,
    model: Annotated[
        str | None, Option(metavar="NAME", help=f"Add a model as a rater: {options.MODEL_HELP}")
    ] = None,
    texts: Annotated[
        Path | None,
        Option(metavar="FILE", help="A table of the items' texts, if the ratings have none."),
    ] = None,
    roles: ColumnFlags,
    columns: Annotated[
        str,
        _for_layout(metavar="LIST", help="With an item a row: the columns of raters or counts."),
    ] = "",
    cells: Annotated[
        str | None,
        _for_layout(
            metavar="KIND", help="What those hold: label, valence, arousal, dominance or counts."
        ),
    ] = None,
    ignore: Annotated[str, _for_layout(metavar="LIST", help="Columns to leave out.")] = "",
    consensus: Annotated[
        Path | None, options.for_output(metavar="FILE", help="Write each item's majority label.")
    ] = None,
    report: options.Report = None,
    quotes: Annotated[
        bool, options.for_output(help="Show the texts of the most disputed items.")
    ] = False,
    as_json: options.Json = False,
    reading: FormatFlags,
    random_state: options.RandomState = 0,
) -> None:
    """Measure how well raters agree.

    It gives kappa, alpha and intraclass correlations, compares the raters, and shows how people's
    ratings of themselves differ from others'. The table may have a rating a row, or a rater a
    column.

    \b
    Examples:
      emofast agree ratings.csv --report agreement.html
      emofast agree export.csv --item clip --rater judge --consensus gold.csv
    """
    from emofast import agreement
    from emofast.tables import write_table

    check_table_name(consensus, "--consensus")
    read = [*_files_of(source, reading.input_format), texts, options.model_file(model)]
    check_outputs([consensus, report], read)
    ratings = agreement.read_ratings(
        source,
        {role: name for role, name in vars(roles).items() if name is not None},
        holds=cells,
        across=options.parse_list(columns),
        ignore=options.parse_list(ignore),
        rename=options.parse_renames(renames),
        texts=texts,
        options=reading.read_options(),
    )
    result = agreement.analyze(
        ratings, scale, bootstrap=bootstrap, random_state=random_state, model=model, quotes=quotes
    )
    result.notes[:] = map(with_flags, result.notes)
    if consensus:
        write_table(agreement.consensus(ratings), consensus)
    if report:
        from emofast.reports.agreement import write_agreement_report

        write_agreement_report(result, report)
    if as_json:
        print(json.dumps(result.to_dict(), indent=2))
    else:
        _show(result)
    note(*result.notes)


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
