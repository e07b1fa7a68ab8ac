"""``emofast fit``."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

import emofast
from emofast.cli import options
from emofast.cli.renames import parse_renames
from emofast.cli.terminal import note
from emofast.errors import InputError

_TABLE_FORMATS = ("csv", "tsv", "xlsx", "jsonl", "json", "parquet", "arrow")


@options.with_fitting_flags
def fit(
    inputs: options.Inputs,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The file to write.")],
    text: options.Text = None,
    label: Annotated[
        str | None, Option("--label", metavar="COLUMN", help="Learn the labels in this column.")
    ] = None,
    base: Annotated[
        Literal["fast", "accurate"] | None, Option(help="With --label: the model to build on.")
    ] = None,
    renames: Annotated[
        list[str] | None,
        Option("--map", metavar="OLD=NEW", help="Rename a label; OLD= leaves its rows out."),
    ] = None,
    doubts: Annotated[
        Path | None, Option(metavar="FILE", help="Write all the rows whose labels look wrong.")
    ] = None,
    sample: Annotated[
        int | None, Option(metavar="N", min=1, help="Fit on N rows, drawn evenly in one pass.")
    ] = None,
    scheduler: options.Scheduler = None,
    memory: Annotated[
        float | None,
        Option(metavar="GB", min=0.5, help="The most to use here, or for all local workers."),
    ] = None,
    method: Annotated[
        str | None, Option(metavar="NAME", help="nmf (the default), lsa, plsa or vad.")
    ] = None,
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
    """Fit a model to your own texts: to their labels, or without any."""
    from emofast.batch.sampling import read_texts
    from emofast.batch.text_column import text_column
    from emofast.emotion.fitting.shards import InMemory, Shards
    from emofast.tables import ReadOptions
    from emofast.tables.formats import split_format
    from emofast.tables.scanning import open_scan
    from emofast.tables.sources import find_sources

    unlabelled = {"method": method, "emotions": emotions, "neutral": neutral, **vars(fitting)}
    if label is None:
        _refuse({"base": base, "map": renames, "doubts": doubts}, "needs --label COLUMN")
    else:
        sizes = {"sample": sample, "scheduler": scheduler, "memory": memory}
        _refuse(unlabelled | sizes, "is for a fit without labels. Leave out it or --label")
    if doubts and split_format(doubts.name)[0] not in _TABLE_FORMATS:
        raise InputError(f"--doubts writes {', '.join(_TABLE_FORMATS)}. Name it so: doubts.csv.")
    if sample and scheduler:
        raise InputError("A sample is fitted on this machine. Give --sample or --scheduler.")
    notes: list[str] = []
    sources = find_sources(inputs, input_format, notes)
    read = [file.path for source in sources for file in source.files]
    options.check_outputs([output, doubts], [*read, *fitting.files])
    parameters = options.model_options(**unlabelled, random_state=random_state, n_jobs=jobs)
    reading = ReadOptions(input_format, encoding, separator, sheet, header=not no_header)
    if label is not None:
        from emofast.cli.fit_labels import learn_labels
        from emofast.cli.labelled_rows import read_labelled

        with open_scan(sources, reading, [label, *filter(None, [text])], notes=notes) as scan:
            rows = read_labelled(scan, text, label, parse_renames(renames or []))
        learner = emofast.SupervisedClassifier(base or "fast", **parameters)
        return learn_labels(learner, rows, output, doubts, notes)
    limit = int(memory * 1e9) if memory else None
    with ExitStack() as stack:
        scan = stack.enter_context(open_scan(sources, reading, [text or "text"], notes=notes))
        text = text_column(scan, text)
        shards: Shards
        if scheduler is None:
            shards = InMemory(read_texts(scan, text, size=sample, seed=random_state, memory=limit))
        else:
            from emofast.batch.cluster.connecting import connect
            from emofast.batch.cluster.fitting import read_shards

            client = stack.enter_context(connect(scheduler, jobs, limit, output.parent))
            shards = stack.enter_context(read_shards(client, scan, text, output.parent))
        n_texts = shards.total(len)
        try:
            model = emofast.EmotionClassifier(**parameters).fit_shards(shards)
        except ValueError as error:  # how a scikit-learn estimator refuses its parameters or data
            raise InputError(str(error)) from error
    model.save(output)
    note(f"Fitted {model.method} on {n_texts:,} texts and saved it as {output}.")
    for line in f'The texts are in the column "{text}".', *dict.fromkeys(notes):
        note(line)
    for emotion, words in model.top_words(8).items():
        note(f"  {emotion}: {', '.join(words)}")


def _refuse(flags: dict[str, object], reason: str) -> None:
    for name, value in flags.items():
        if value is not None:
            raise InputError(f"--{name.replace('_', '-')} {reason}.")
