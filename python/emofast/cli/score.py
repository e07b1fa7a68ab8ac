"""``emofast score``."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from emofast.cli import options
from emofast.cli.messages import with_flags
from emofast.cli.option_groups import (
    BreakdownFlags,
    EmotionFlags,
    InputFlags,
)
from emofast.cli.options import for_model, for_output, for_running
from emofast.cli.outputs import check_outputs
from emofast.cli.terminal import is_closed_pipe, note
from emofast.errors import InputError

if TYPE_CHECKING:
    from emofast.batch.request import Request
    from emofast.batch.run_report import Reported
    from emofast.batch.run_summary import RunSummary


def score(
    inputs: Annotated[list[str] | None, Argument(metavar="INPUT", help=options.INPUTS_HELP)] = None,
    *,
    say: Annotated[
        list[str] | None, Option(metavar="TEXT", help="Score this text, and no file. Repeatable.")
    ] = None,
    text: options.Text = None,
    split: Annotated[
        Literal["sentence", "paragraph"] | None,
        Option(metavar="UNIT", help='Give a row for each "sentence" or "paragraph" of a text.'),
    ] = None,
    output: Annotated[
        str | None,
        for_output(
            "--output",
            "-o",
            metavar="PATH",
            help="A file, or FOLDER/ for one per input. By default, standard output.",
        ),
    ] = None,
    output_format: Annotated[
        str | None,
        for_output(
            metavar="FORMAT", help="Such as parquet or csv.gz. By default, the extension's."
        ),
    ] = None,
    explain: Annotated[
        bool, for_output("--explain", help="Add the words behind each label.")
    ] = False,
    keep: Annotated[
        str | None, for_output(metavar="LIST", help="Only these input columns, as in id,text.")
    ] = None,
    prefix: Annotated[
        str | None, for_output(metavar="TEXT", help="Put this before the new columns' names.")
    ] = None,
    unsure: Annotated[
        int | None,
        for_output(metavar="N", min=1, help="Only the N least sure texts, to label next."),
    ] = None,
    verbatim: Annotated[
        bool, for_output("--verbatim", help="Put no apostrophe before formulas in CSV and TSV.")
    ] = False,
    summary: Annotated[
        Path | None, for_output(metavar="FILE.json", help="Write the closing summary.")
    ] = None,
    report: options.Report = None,
    model: Annotated[
        str | None, for_model(metavar="NAME", help=f"{options.MODEL_HELP} By default, fast.")
    ] = None,
    corrections: Annotated[
        Path | None,
        for_model(metavar="FILE", help="A table of words and the emotions that they should have."),
    ] = None,
    emotion_flags: EmotionFlags,
    threshold: Annotated[
        float | None,
        for_model(metavar="SCORE", help="A text is neutral unless an emotion has this score."),
    ] = None,
    breakdown: BreakdownFlags,
    quotes: Annotated[bool, options.for_report(help="Quote some of the texts.")] = False,
    reading: InputFlags,
    rejects: Annotated[
        Path | None,
        options.for_input(metavar="FILE", help="Set unreadable rows aside here, and go on."),
    ] = None,
    resume: Annotated[
        bool, for_running("--resume", help="Go on from where a run broke off.")
    ] = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    quiet: Annotated[
        bool, for_running("--quiet", "-q", help="Show no progress and no summary.")
    ] = False,
) -> None:
    """Add the emotion of each text to its row.

    Every row comes back with its label, a score for each emotion, and its valence (how pleasant),
    arousal (how excited) and dominance (how much in control).

    \b
    Examples:
      emofast score --say "I was nervous, but now I am thrilled"
      emofast score reviews.csv -o scored.csv --report page.html --by product
      emofast score novel.txt --split sentence -o sentences.xlsx
    """
    from emofast.batch.request import Request
    from emofast.batch.run import score_files
    from emofast.cli import score_display as display
    from emofast.tables import atomic_path

    if bool(inputs) == bool(say):
        raise InputError('Give either files to score or --say "some text".')
    if not report and (quotes or any(vars(breakdown).values())):
        raise InputError("--by, --time and the like shape a report. Give --report FILE.html too.")
    model_file = options.model_file(model)
    with ExitStack() as stack:
        request = Request(
            inputs=(_as_file(say, stack),) if say else tuple(inputs or ()),
            **_destination(output),
            read_options=reading.read_options(),
            output_format=output_format,
            text=text,
            keep=None if keep is None else tuple(options.parse_list(keep)),
            prefix=prefix,
            verbatim=verbatim,
            model=model_file or model,
            corrections=corrections,
            **emotion_flags.parameters(),
            threshold=threshold,
            unsure=unsure,
            explain=explain,
            split=split,
            question=breakdown.question() if report else None,
            quotes=quotes,
            rejects=rejects,
            side_files=tuple(filter(None, [summary, report])),
            jobs=jobs,
            resume=resume,
            scheduler=scheduler,
        )
        file = None if request.mirror else request.output
        check_outputs([file, rejects, summary, report], [model_file, corrections])
        on_screen = not (request.output or output_format) and sys.stdout.isatty()
        if say and on_screen:
            request = replace(request, explain=True)
        screen, reported = display.Screen(), list["Reported"]()
        with _offering_to_resume(request), display.progress_bar(hidden=quiet or bool(say)) as bar:
            show = screen.collect if on_screen else None
            result = score_files(request, on_progress=bar, show=show, report=reported.append)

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


def _destination(output: str | None) -> dict[str, Any]:
    """The fields of a request that -o stands for."""
    from emofast.batch.object_stores import local_twin
    from emofast.tables.locations import locate

    if output is None or output == "-":
        return {}
    place, is_folder = locate(output), output.partition("?")[0].endswith(("/", os.sep))
    if place.store:
        return {"output": local_twin(place), "store": place, "mirror": is_folder}
    return {"output": place.path, "mirror": is_folder or place.path.is_dir()}


@contextmanager
def _offering_to_resume(request: "Request") -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, OSError) as error:
        if not request.is_streamed and not request.unsure:
            note("The run broke off. To go on from there, run it again with --resume.")
        if not request.is_streamed and is_closed_pipe(error):  # not the reader's doing: a failure
            raise OSError(str(error)) from error
        raise


def _write_report(
    path: Path, run: "Reported", request: "Request", result: "RunSummary"
) -> "RunSummary":
    """Write the page, and give the summary with the page's notes among its own."""
    from emofast.cli.report_page import name_model, write_page
    from emofast.findings.story import Story

    model = name_model(request.model, run.scorer) + ", corrected" * bool(request.corrections)
    story, notes = Story.of(run.findings), list(result.notes)
    if result.rejected_rows:
        notes.insert(0, f"Unreadable rows set aside: {result.rejected_rows:,}.")
    write_page(story, path, run.sources, model, run.scorer, quotes=request.quotes, notes=notes)
    return replace(result, notes=(*result.notes, *run.findings.notes))


def _as_file(texts: list[str], stack: ExitStack) -> str:
    """Texts from the command line as a file, so that every other option applies to them."""
    from emofast.tables import write_table
    from emofast.tables.atomic import scratch_folder
    from emofast.tables.buffers import text_table

    path = stack.enter_context(scratch_folder()) / "said.arrow"
    write_table(text_table(["text"], [[text] for text in texts]), path)
    return str(path)
