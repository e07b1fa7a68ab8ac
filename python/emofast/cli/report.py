"""``emofast report``."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from emofast.cli import options
from emofast.cli.option_groups import (
    BreakdownFlags,
    FormatFlags,
)
from emofast.cli.outputs import check_outputs, check_table_name
from emofast.cli.terminal import note
from emofast.errors import InputError

if TYPE_CHECKING:
    import pyarrow as pa

    from emofast.findings.score_columns import ScoreColumns


def report(
    inputs: Annotated[
        list[str],
        Argument(metavar="SCORED", help="What emofast score wrote: files, folders or globs."),
    ],
    *,
    text: options.Text = None,
    model: Annotated[
        str | None, Option(metavar="NAME", help="The model that scored them, if not the default.")
    ] = None,
    prefix: Annotated[
        str | None,
        Option(
            metavar="TEXT", help="The prefix of the scores' columns, if there are several sets."
        ),
    ] = None,
    output: Annotated[
        Path | None,
        options.for_output("--output", "-o", metavar="PAGE.html", help="Write the page."),
    ] = None,
    table: Annotated[
        Path | None, options.for_output(metavar="FILE", help="Write a row per group and period.")
    ] = None,
    figures: Annotated[
        Path | None, options.for_output(metavar="FOLDER", help="Write the charts as PNG and SVG.")
    ] = None,
    breakdown: BreakdownFlags,
    quotes: Annotated[bool, options.for_report(help="Quote some of the texts.")] = True,
    reading: FormatFlags,
) -> None:
    """Say when, where and about what people felt.

    It reads files that are already scored, and writes a page, a table or charts.

    \b
    Examples:
      emofast report scored.csv -o page.html --by product --time date
      emofast report scored.csv --time date --every week --table weeks.xlsx
    """
    from emofast.cli.report_page import name_model, write_page
    from emofast.emotion.scoring import Scorer
    from emofast.findings.evidence_words import gives_these_scores
    from emofast.findings.gathering import MOST_GROUPS, NamedRows, gather
    from emofast.findings.score_columns import ScoreColumns
    from emofast.findings.story import Story
    from emofast.reports.score_sentences import opening
    from emofast.reports.takeaways import write_figures, write_summary_table
    from emofast.tables.scanning import open_scan
    from emofast.tables.sources import find_sources

    if not (output or table or figures):
        raise InputError("Give -o PAGE.html, --table FILE or --figures FOLDER.")
    notes = list[str]()
    sources = find_sources(inputs, reading.input_format, notes)
    read = [options.model_file(model), *(source.path for source in sources)]
    check_table_name(table, "--table")
    check_outputs([output, table, figures and figures / "shares.png"], read)
    scorer, question = Scorer(model, explain=True), breakdown.question()
    expected = [f"{prefix or ''}emotion", *filter(None, [text]), *question.asked_columns]
    with open_scan(sources, reading.read_options(), expected, notes=notes) as scan:
        scores = ScoreColumns.among(scan.sample.column_names, prefix, scan.name)
        for source, schema in scan.filled():
            ScoreColumns.among(schema.names, scores.prefix, source.name)
        question = question.resolve(scores.names, scan.name)
        text = _text_column(scan.sample, scores, text, scan.name, notes)

        def tables(columns: list[str]) -> Iterator[NamedRows]:
            for index, source in enumerate(sources):
                for rows in scan.tables([index], only=columns):
                    yield source.relative.stem, rows

        most_groups = None if table else MOST_GROUPS
        findings = gather(
            tables, scan.sample, scores, text, question, quotes=quotes, most_groups=most_groups
        )

    story, notes = Story.of(findings), list(dict.fromkeys(notes))
    if table:
        write_summary_table(findings.breakdown, table)
    if figures:
        write_figures(story, figures)
    if output:
        is_known = model or gives_these_scores(findings.sample, scorer)
        name = name_model(model, scorer) if is_known else "not known (--model names it)"
        write_page(story, output, sources, name, scorer, quotes=quotes, notes=notes)
    note(*opening(story), *notes, *findings.notes)


def _text_column(
    first_rows: "pa.Table",
    scores: "ScoreColumns",
    wanted: str | None,
    source: str,
    notes: list[str],
) -> str | None:
    """The column of texts, if there is one. Unless the choice was plain, it adds to `notes`."""
    from emofast.tables.columns import choose_text_column, fold

    candidates = first_rows.drop_columns(scores.own)
    if wanted is not None:
        return choose_text_column(candidates, wanted, source=source)
    try:
        # With a blank one beside it, a lone column of ids is not taken for being the only one.
        text = choose_text_column(candidates.append_column("", [[None] * len(candidates)]))
    except InputError:
        text = ""
    if not text:
        notes.append("No column is plainly the text, so there are no topics. Name it with --text.")
    elif fold(text) != "text":
        notes.append(f'The texts are those in the column "{text}".')
    return text or None
