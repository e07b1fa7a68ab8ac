"""The options that several commands share, and the headings under which the help lists them."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from emofast.errors import InputError

for_input = partial(Option, rich_help_panel="Reading the input")
for_output = partial(Option, rich_help_panel="What is written")
for_model = partial(Option, rich_help_panel="The model")
for_fitting = partial(Option, rich_help_panel="Fitting without labels")
for_report = partial(Option, rich_help_panel="What the report shows")
for_running = partial(Option, rich_help_panel="Running")

INPUTS_HELP = "CSV, Excel, JSON, Parquet or text files; folders; globs; or - for standard input."
MODEL_HELP = "fast, accurate, fine, or a file from emofast fit."

Inputs = Annotated[list[str], Argument(metavar="INPUT", help=INPUTS_HELP)]
Text = Annotated[
    str | None,
    Option(metavar="COLUMN", help="The column of texts. By default, the one that holds prose."),
]
Renames = Annotated[
    list[str] | None,
    Option(
        "--map",
        metavar="OLD=NEW",
        help="Rename or merge labels, as in happy=joy. OLD= leaves one out. Repeatable.",
    ),
]
Report = Annotated[
    Path | None, for_output(metavar="PAGE.html", help="Write a page with charts of the result.")
]
Json = Annotated[bool, for_output("--json", help="Print every figure as JSON.")]
Jobs = Annotated[
    int | None,
    for_running("--jobs", "--n-jobs", metavar="N", help="Threads. By default, one per CPU."),
]
Scheduler = Annotated[
    str | None,
    for_running(
        metavar="ADDRESS", help='Run on this Dask scheduler. "local" starts --jobs workers here.'
    ),
]
RandomState = Annotated[
    int,
    for_running("--random-state", "--seed", metavar="N", min=0, help="The seed of random draws."),
]


def parse_list(listed: str) -> list[str]:
    """The names between commas."""
    return [name for name in map(str.strip, listed.split(",")) if name]


def parse_renames(pairs: list[str] | None) -> dict[str, str]:
    """Each old label's new name, from ``OLD=NEW`` pairs, which commas may also divide."""
    renames = {}
    for pair in ",".join(pairs).split(",") if pairs else ():
        old, equals, new = pair.partition("=")
        if not (old.strip() and equals):
            raise InputError(f'--map has "{pair}". Give OLD=NEW, as in happy=joy.')
        renames[old] = new
    return renames


def model_file(model: str | None) -> Path | None:
    """The file that --model stands for, if it is no built-in model's name."""
    from emofast.emotion.model import is_model_name

    return None if model is None or is_model_name(model) else Path(model)
