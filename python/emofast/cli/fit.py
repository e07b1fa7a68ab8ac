"""``emofast fit``."""

from pathlib import Path
from typing import Annotated

from typer import Option

import emofast
from emofast.cli import options
from emofast.cli.terminal import note
from emofast.errors import InputError


def fit(
    inputs: options.Inputs,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The file to write.")],
    text: options.Text = None,
    sample: Annotated[
        int | None, Option(metavar="N", min=1, help="Fit on N rows, drawn evenly in one pass.")
    ] = None,
    method: options.Method = "nmf",
    lexicon: options.Lexicon = None,
    norms: options.Norms = None,
    emotions: options.Emotions = None,
    neutral: options.Neutral = None,
    preset: options.Preset = None,
    stop_words: options.StopWords = None,
    n_components: options.Components = None,
    threshold: options.Threshold = None,
    random_state: options.RandomState = 0,
    jobs: options.Jobs = None,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
    separator: options.Separator = None,
    sheet: options.Sheet = None,
    no_header: options.NoHeader = False,
) -> None:
    """Fit a model to your own texts, without labels."""
    from emofast.batch.sampling import read_texts
    from emofast.tables import ReadOptions

    options.check_outputs([output], [lexicon, norms, stop_words])
    parameters = options.model_options(
        emotions,
        method=method,
        lexicon=lexicon,
        norms=norms,
        neutral=neutral,
        preset=preset,
        stop_words=stop_words,
        n_components=n_components,
        threshold=threshold,
        random_state=random_state,
        n_jobs=jobs,
    )
    reading = ReadOptions(input_format, encoding, separator, sheet, header=not no_header)
    texts = read_texts(inputs, reading, text, size=sample, seed=random_state, outputs=[output])
    try:
        model = emofast.EmotionClassifier(**parameters).fit(texts)
    except ValueError as error:  # how a scikit-learn estimator refuses its parameters or its data
        raise InputError(str(error)) from error
    model.save(output)
    note(f"Fitted {method} on {len(texts):,} texts and saved it as {output}.")
    for emotion, words in model.top_words(8).items():
        note(f"  {emotion}: {', '.join(words)}")
