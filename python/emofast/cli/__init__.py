"""The ``emofast`` command."""

import gc
import io
import os
import signal
import sys
import warnings
from typing import Annotated

import typer

import emofast
from emofast.cli import agree, evaluate, fit, info, report, reproduce, score
from emofast.cli.help_page import CommandWithSections
from emofast.cli.messages import with_flags
from emofast.cli.option_groups import with_groups_as_flags
from emofast.cli.terminal import is_closed_pipe, note, printable
from emofast.errors import InputError

_OBJECTS_PER_COLLECTION = 200_000  # At Python's default, collecting takes a tenth of a short run.

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (
    score.score,
    report.report,
    fit.fit,
    evaluate.evaluate,
    agree.agree,
    reproduce.reproduce,
    info.info,
):
    app.command(cls=CommandWithSections)(with_groups_as_flags(command))


@app.callback(invoke_without_command=True)
def _overview(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Find the emotions in text, fast.

    \b
    To begin:
      emofast score --say "I was nervous, but now I am thrilled"
      emofast score reviews.csv -o scored.csv --report page.html
      emofast score --help
    """
    if version or context.invoked_subcommand is None:
        print(f"emofast {emofast.__version__}" if version else context.get_help())
        raise typer.Exit


def run(arguments: list[str] | None = None) -> int:
    """Run a command and return its exit status: 0 done, 2 wrong use or bad input, else 1."""
    try:
        # On Windows, Typer would expand the * and the %NAME% in any argument, texts included.
        status = app(
            arguments, prog_name="emofast", standalone_mode=False, windows_expand_args=False
        )
        sys.stdout.flush()
    except InputError as error:
        return _fail(str(error), 2)
    except typer.TyperException as error:
        return _fail(f"{error.format_message().rstrip('.')}. See --help.", 2)
    except SystemExit as error:  # Typer and Rich both turn a closed pipe into status 1.
        if isinstance(error.__context__, BrokenPipeError):
            return 0
        raise
    except OSError as error:
        if is_closed_pipe(error):
            return 0
        cause = f"{error.filename}: {error.strerror}" if error.filename else error.strerror or error
        return _fail(f"{cause}.", 1)
    return status if isinstance(status, int) else 0


def main() -> None:
    """The entry point."""
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # no command gains by its spinning threads
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    warnings.formatwarning = lambda message, *_, **__: f"{printable(with_flags(str(message)))}\n"
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    status = run()
    # Python flushes once more as it ends, and would complain aloud of a closed pipe.
    for stream in filter(None, (sys.stdout, sys.stderr)):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    gc.freeze()
    sys.exit(status)


def _fail(message: str, status: int) -> int:
    note(message)
    return status
