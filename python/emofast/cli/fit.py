"""``emofast fit``."""

from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

import emofast
from emofast.cli import options
from emofast.cli.option_groups import (
    EmotionFlags,
    FittingFlags,
    InputFlags,
)
from emofast.cli.outputs import check_outputs, check_table_name
from emofast.cli.terminal import note
from emofast.errors import InputError

if TYPE_CHECKING:
    from emofast.emotion.fitting.shards import Shards
    from emofast.tables.scanning import Scan

_SHOWN_WORDS = 8  # a line for each emotion

_for_labels = partial(Option, rich_help_panel="Learning from labels")


@dataclass(frozen=True)
class SizeFlags:
    """The ways to fit more texts than memory holds."""

    sample: Annotated[
        int | None, options.for_running(metavar="N", min=1, help="Fit on N rows, drawn at random.")
    ] = None
    scheduler: options.Scheduler = None
    memory: Annotated[
        float | None,
        options.for_running(
            metavar="GB", min=0.5, help="The most memory to use, here or in all local workers."
        ),
    ] = None


def fit(
    inputs: options.Inputs,
    *,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The file to write.")],
    text: options.Text = None,
    label: Annotated[
        str | None, _for_labels("--label", metavar="COLUMN", help="Learn this column's labels.")
    ] = None,
    base: Annotated[
        Literal["fast", "accurate"] | None,
        _for_labels(metavar="NAME", help="The model to build on: fast (the default) or accurate."),
    ] = None,
    doubts: Annotated[
        Path | None, _for_labels(metavar="FILE", help="Write the rows whose labels look wrong.")
    ] = None,
    renames: options.Renames = None,
    method: Annotated[
        str | None, options.for_fitting(metavar="NAME", help="nmf (the default), lsa, plsa or vad.")
    ] = None,
    fitting: FittingFlags,
    emotion_flags: EmotionFlags,
    reading: InputFlags,
    size: SizeFlags,
    random_state: options.RandomState = 0,
    jobs: options.Jobs = None,
) -> None:
    """Fit a model to your texts, with labels or without.

    With --label it learns any labels, and says how well it does on rows that it has not seen.
    Without, it adapts the emotions of a lexicon to your texts. Give the result to score --model.

    \b
    Examples:
      emofast fit tickets.csv --label urgency -o urgency.emofast
      emofast fit posts.parquet --lexicon seeds.csv -o posts.emofast
    """
    from emofast.tables.scanning import open_scan
    from emofast.tables.sources import find_sources

    unlabelled = fitting.parameters() | emotion_flags.parameters()
    unlabelled |= {} if method is None else {"method": method}
    if label is None:
        _refuse({"base": base, "map": renames, "doubts": doubts}, "needs --label COLUMN")
    else:
        _refuse(unlabelled | vars(size), "is for a fit without labels. Leave out it or --label")
    if size.sample and size.scheduler:
        raise InputError("A sample is fitted on this machine. Give --sample or --scheduler.")
    check_table_name(doubts, "--doubts")
    notes: list[str] = []
    sources = find_sources(inputs, reading.input_format, notes)
    read = [file.path for source in sources for file in source.files]
    check_outputs([output, doubts], [*read, *fitting.files])
    parameters = {**unlabelled, "random_state": random_state, "n_jobs": jobs}
    expected = [text or "text"] if label is None else [label, *filter(None, [text])]
    with open_scan(sources, reading.read_options(), expected, notes=notes) as scan:
        if label is None:
            return _fit_without_labels(scan, text, parameters, size, output)
        from emofast.cli.fit_labels import learn_labels
        from emofast.cli.labelled_rows import read_labelled

        rows = read_labelled(scan, text, label, options.parse_renames(renames))
    learner = emofast.SupervisedClassifier(base or "fast", **parameters)
    learn_labels(learner, rows, output, doubts, notes)


def _fit_without_labels(
    scan: "Scan", text: str | None, parameters: dict[str, Any], size: SizeFlags, output: Path
) -> None:
    from emofast.batch.sampling import read_texts
    from emofast.batch.text_column import text_column
    from emofast.emotion.fitting.shards import InMemory

    text, memory = text_column(scan, text), int(size.memory * 1e9) if size.memory else None
    shards: Shards
    with ExitStack() as stack:
        if size.scheduler is None:
            seed = parameters["random_state"]
            shards = InMemory(read_texts(scan, text, size=size.sample, seed=seed, memory=memory))
        else:
            from emofast.batch.cluster.connecting import connect
            from emofast.batch.cluster.fitting import read_shards

            workers, folder = parameters["n_jobs"], output.parent
            client = stack.enter_context(connect(size.scheduler, workers, memory, folder))
            shards = stack.enter_context(read_shards(client, scan, text, folder))
        n_texts = shards.total(len)
        try:
            model = emofast.EmotionClassifier(**parameters).fit_shards(shards)
        except ValueError as error:  # how a scikit-learn estimator refuses its parameters or data
            raise InputError(str(error)) from error
    model.save(output)
    note(f"Fitted {model.method} on {n_texts:,} texts and saved it as {output}.")
    note(f'The texts are in the column "{text}".', *scan.context.notes)
    for emotion, words in model.top_words(_SHOWN_WORDS).items():
        note(f"  {emotion}: {', '.join(words)}")


def _refuse(flags: dict[str, Any], reason: str) -> None:
    for name, value in flags.items():
        if value is not None:
            raise InputError(f"--{name.replace('_', '-')} {reason}.")
