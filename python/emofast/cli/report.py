"""``emofast report``, and the page that ``emofast score --report`` shares with it."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from emofast.cli import options
from emofast.cli.messages import with_flags
from emofast.cli.terminal import note
from emofast.errors import InputError

if TYPE_CHECKING:
    import pyarrow as pa

    from emofast.emotion.scoring import Scorer
    from emofast.findings.score_columns import ScoreColumns
    from emofast.findings.story import Story
    from emofast.tables.sources import Source

_NAMED_FILES = 2
_CHECKSUM_CHARACTERS = 12

By = Annotated[
    list[str] | None,
    Option("--by", metavar="COLUMN", help="Compare this column's groups. May be repeated."),
]
Time = Annotated[
    str | None, Option("--time", metavar="COLUMN", help="Follow the emotions over these dates.")
]
Every = Annotated[
    str | None,
    Option("--every", metavar="PERIOD", help="hour, day, week, month or year. By default, chosen."),
]
DateOrder = Annotated[
    str | None,
    Option("--date-order", metavar="ORDER", help="dmy, mdy or ymd, for dates like 01/02/2024."),
]
TimeZone = Annotated[
    str | None,
    Option("--time-zone", metavar="NAME", help="For times with an offset, as in Europe/Paris."),
]
Quotes = Annotated[bool, Option("--quotes/--no-quotes", help="Whether the page quotes texts.")]


def report(
    inputs: Annotated[list[str], Argument(metavar="SCORED...", help=options.INPUTS_HELP)],
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="PAGE.html", help="The page to write.")
    ] = None,
    by: By = None,
    time: Time = None,
    every: Every = None,
    date_order: DateOrder = None,
    time_zone: TimeZone = None,
    table: Annotated[
        Path | None, Option(metavar="FILE", help="Write a row per group and period.")
    ] = None,
    figures: Annotated[
        Path | None, Option(metavar="FOLDER", help="Write the charts as PNG and SVG.")
    ] = None,
    quotes: Quotes = True,
    text: options.Text = None,
    model: Annotated[
        str | None, Option(metavar="NAME", help="The model that scored it, if not the default.")
    ] = None,
    prefix: Annotated[
        str | None, Option(metavar="TEXT", help="That of the scores, if there are several sets.")
    ] = None,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
    separator: options.Separator = None,
    sheet: options.Sheet = None,
) -> None:
    """Say when, where and about what people felt, from files that are already scored."""
    from emofast.emotion.scoring import Scorer
    from emofast.findings.breakdown import Question
    from emofast.findings.evidence_words import gives_these_scores
    from emofast.findings.gathering import MOST_GROUPS, NamedRows, gather
    from emofast.findings.score_columns import ScoreColumns
    from emofast.findings.story import Story
    from emofast.reports.score_sentences import opening
    from emofast.reports.takeaways import write_figures, write_summary_table
    from emofast.tables import ReadOptions
    from emofast.tables.scanning import open_scan
    from emofast.tables.sources import find_sources
    from emofast.tables.writing import Writer

    if not (output or table or figures):
        raise InputError("Give -o PAGE.html, --table FILE or --figures FOLDER.")
    notes = list[str]()
    sources = find_sources(inputs, input_format, notes)
    read = [options.model_file(model), *(source.path for source in sources)]
    options.check_outputs([output, table, figures and figures / "shares.png"], read)
    if table:
        try:
            Writer.of(table)
        except InputError:
            raise InputError(f"Give --table an extension such as .csv or .xlsx: {table}.") from None
    scorer = Scorer(model, explain=True)
    reading = ReadOptions(input_format, encoding, separator, sheet)
    expected = [f"{prefix or ''}emotion", *filter(None, [text, time, *(by or ())])]
    with open_scan(sources, reading, expected, notes=notes) as scan:
        scores = ScoreColumns.among(scan.sample.column_names, prefix, scan.name)
        for source, schema in zip(scan.sources, scan.schemas, strict=True):
            if set(schema.names) - set(source.partitions):
                ScoreColumns.among(schema.names, scores.prefix, source.name)
        question = Question(tuple(by or ()), time, every, date_order, time_zone)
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
    for line in *opening(story), *notes, *findings.notes:
        note(line)


def write_page(
    story: "Story",
    path: Path,
    sources: Sequence["Source"],
    model: str,
    scorer: "Scorer",
    *,
    quotes: bool,
    notes: Sequence[str],
) -> None:
    """Write the page. It names the files without their folders, since it gets passed around."""
    from emofast.reports.score_page import write_scores_report

    files = {each.name: each for each in sources}.values()  # A cluster cuts one into several.
    names = ["standard input" if each.is_pipe else each.path.name for each in files]
    if len(names) > _NAMED_FILES:
        names = [names[0], f"{len(names) - 1:,} more files"]
    write_scores_report(
        story,
        path,
        source=" and ".join(names),
        model=model,
        scorer=scorer,
        quotes=quotes,
        notes=list(map(with_flags, notes)),
    )


def name_model(given: object, scorer: "Scorer") -> str:
    """What the page calls a model."""
    name = Path(str(given)).name if given else "built-in"
    return f"{name} ({scorer.model.checksum[:_CHECKSUM_CHARACTERS]})"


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
