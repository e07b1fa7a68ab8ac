"""``emofast score``."""

import json
import os
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from emofast.cli import options
from emofast.cli import report as page
from emofast.cli.messages import with_flags
from emofast.cli.terminal import note
from emofast.errors import InputError

if TYPE_CHECKING:
    from emofast.batch.request import Request
    from emofast.batch.run_report import Reported
    from emofast.batch.run_summary import RunSummary


def score(
    inputs: Annotated[
        list[str] | None, Argument(metavar="INPUT...", help=options.INPUTS_HELP)
    ] = None,
    output: Annotated[
        str | None,
        Option("--output", "-o", metavar="PATH", help="A file, or FOLDER/ to mirror the inputs."),
    ] = None,
    say: Annotated[
        list[str] | None, Option(metavar="TEXT", help="Score this text in place of a file.")
    ] = None,
    text: options.Text = None,
    model: Annotated[str | None, Option(metavar="NAME", help=options.MODEL_HELP)] = None,
    corrections: Annotated[Path | None, Option(help="A table of words to score otherwise.")] = None,
    emotions: options.Emotions = None,
    neutral: options.Neutral = None,
    threshold: Annotated[
        float | None, Option(metavar="SCORE", help="The least that an emotion needs, or neutral.")
    ] = None,
    unsure: Annotated[
        int | None,
        Option(metavar="N", min=1, help="Write only the N least sure texts, to label next."),
    ] = None,
    explain: Annotated[bool, Option("--explain", help="Add the words behind each label.")] = False,
    split: Annotated[
        Literal["sentence", "paragraph"] | None, Option(help="Give a row for each such passage.")
    ] = None,
    keep: Annotated[
        str | None, Option(metavar="COLUMNS", help="The input columns to keep, as in id,text.")
    ] = None,
    prefix: Annotated[str | None, Option(metavar="TEXT", help="For the new columns.")] = None,
    verbatim: Annotated[
        bool, Option("--verbatim", help="Put no apostrophe before formulas in CSV and TSV.")
    ] = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    resume: Annotated[bool, Option("--resume", help="Go on from where a run broke off.")] = False,
    rejects: Annotated[Path | None, Option(help="Set unreadable rows aside here.")] = None,
    summary: Annotated[Path | None, Option(help="Write the closing summary as JSON.")] = None,
    report: Annotated[Path | None, Option(help="Write an HTML page on the result.")] = None,
    by: page.By = None,
    time: page.Time = None,
    every: page.Every = None,
    date_order: page.DateOrder = None,
    time_zone: page.TimeZone = None,
    quotes: page.Quotes = False,
    quiet: Annotated[bool, Option("--quiet", "-q", help="No progress and no summary.")] = False,
    input_format: options.InputFormat = None,
    output_format: Annotated[
        str | None, Option(metavar="FORMAT", help="As --input-format; csv.gz and the like too.")
    ] = None,
    encoding: options.Encoding = None,
    separator: options.Separator = None,
    sheet: options.Sheet = None,
    no_header: options.NoHeader = False,
) -> None:
    """Add each row's emotion, its scores, and its valence, arousal and dominance."""
    from emofast.batch.object_stores import local_twin
    from emofast.batch.request import Request
    from emofast.batch.run import score_files
    from emofast.cli import score_display as display
    from emofast.tables import ReadOptions, atomic_path
    from emofast.tables.locations import locate

    if bool(inputs) == bool(say):
        raise InputError('Give either files to score or --say "some text".')
    question = None
    if report:
        from emofast.findings.breakdown import Question

        question = Question(tuple(by or ()), time, every, date_order, time_zone)
    elif by or time or every or date_order or time_zone or quotes:
        raise InputError("--by, --time and the like shape a report. Give --report FILE.html too.")
    place = None if output is None or output == "-" else locate(output)
    store = place if place and place.store else None
    target = local_twin(store) if store else place.path if place else None
    is_folder = str(output).partition("?")[0].endswith(("/", os.sep))
    mirror = target is not None and (is_folder or (not store and target.is_dir()))
    model_file = options.model_file(model)
    options.check_outputs(
        [None if mirror else target, rejects, summary, report], [model_file, corrections]
    )
    on_screen = target is None and output_format is None and sys.stdout.isatty()

    with ExitStack() as stack:
        request = Request(
            inputs=(_as_file(say, stack),) if say else tuple(inputs or ()),
            output=target,
            store=store,
            mirror=mirror,
            read_options=ReadOptions(
                input_format, encoding, separator, sheet, header=not no_header
            ),
            output_format=output_format,
            text=text,
            keep=None if keep is None else tuple(filter(None, map(str.strip, keep.split(",")))),
            prefix=prefix,
            verbatim=verbatim,
            explain=explain or bool(say and on_screen),
            threshold=threshold,
            unsure=unsure,
            split=split,
            question=question,
            quotes=quotes,
            rejects=rejects,
            side_files=tuple(filter(None, [summary, report])),
            jobs=jobs,
            resume=resume,
            scheduler=scheduler,
            **options.model_options(
                emotions, neutral=neutral, model=model_file or model, corrections=corrections
            ),
        )
        screen, reported = display.Screen(), list["Reported"]()
        try:
            with display.progress_bar(hidden=quiet or bool(say)) as advance:
                result = score_files(
                    request,
                    on_progress=advance,
                    show=screen.collect if on_screen else None,
                    report=reported.append,
                )
        except BrokenPipeError:
            return
        except (KeyboardInterrupt, OSError):
            if target and not unsure:
                note("The run broke off. To go on from there, run it again with --resume.")
            raise

    result = replace(result, notes=tuple(map(with_flags, result.notes)))
    if on_screen:
        screen.print()
    if summary:
        with atomic_path(summary) as temporary:
            temporary.write_text(json.dumps(result.to_dict(), indent=2) + "\n")
    if report:
        result = _write_report(report, reported[0], request, result)
    if not (quiet or say):
        display.print_summary(result, rejects)
        if unsure:
            note(f"The output has only the least sure of their distinct texts, up to {unsure:,}.")


def _write_report(
    path: Path, run: "Reported", request: "Request", result: "RunSummary"
) -> "RunSummary":
    """Write the page, and give the summary with the page's notes among its own."""
    from emofast.findings.story import Story

    model = page.name_model(request.model, run.scorer) + ", corrected" * bool(request.corrections)
    rejected = [f"Unreadable rows set aside: {result.rejected_rows:,}."] * bool(
        result.rejected_rows
    )
    story, notes = Story.of(run.findings), [*rejected, *result.notes]
    page.write_page(story, path, run.sources, model, run.scorer, quotes=request.quotes, notes=notes)
    return replace(result, notes=(*result.notes, *run.findings.notes))


def _as_file(texts: list[str], stack: ExitStack) -> str:
    """Texts from the command line as a file, so that every other option applies to them."""
    from emofast.tables import write_table
    from emofast.tables.buffers import text_table

    path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "said.arrow")
    write_table(text_table(["text"], [[text] for text in texts]), path)
    return str(path)
