"""Messages name parameters below `cli`, and flags that exist on the command line."""

import ast
import re
from pathlib import Path

import pytest
from typer.main import get_command

import emofast
from emofast.cli import app
from emofast.cli.messages import with_flags

PACKAGE = Path(emofast.__file__).parent
FLAG = re.compile(r"(?<![\w-])(?:--[a-z][a-z-]*|-[oq](?![\w-]))")
COMMAND_LINES = ("cli/", "accel/__main__.py")
# Every message of these can reach a terminal.
BEHIND_COMMANDS = ("tables/", "batch/")


def strings_in(folders=("",)):
    """Each file's strings, with whether they are docstrings."""
    for path in sorted(PACKAGE.rglob("*.py")):
        if (name := path.relative_to(PACKAGE).as_posix()).startswith(folders):
            nodes = list(ast.walk(ast.parse(path.read_bytes())))
            docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
            for node in nodes:
                if isinstance(node, ast.Constant) and isinstance(node.value, str):
                    yield name, node.value, node in docstrings


def test_no_flag_is_spelt_below_the_command_line():
    flags = {(file, flag) for file, text, _ in strings_in() for flag in FLAG.findall(text)}
    assert ("cli/messages.py", "--input-format") in flags
    assert not {(file, flag) for file, flag in flags if not file.startswith(COMMAND_LINES)}


def test_messages_name_only_flags_that_exist():
    known = {"--help"}
    for command in [get_command(app), *get_command(app).commands.values()]:
        known |= {flag for option in command.params for flag in option.opts + option.secondary_opts}
    named = {
        (file, flag)
        for file, text, is_docstring in strings_in((*BEHIND_COMMANDS, "cli/"))
        if not is_docstring
        for flag in FLAG.findall(with_flags(text))
    }
    assert ("batch/text_column.py", "--no-header") in named
    assert not {(file, flag) for file, flag in named if flag not in known}


@pytest.mark.parametrize(
    ("parameter", "flag"),
    [
        ("`date_order=`", "--date-order"),
        ("`resume=True`", "--resume"),
        ("`neutral=False`", "--no-neutral"),
        ('`encoding="utf-8:replace"`', "--encoding utf-8:replace"),
        ("`holds=label`", "--cells label"),
        ('`rename={"very happy": "joy"}`', '--map "very happy=joy"'),
        ('`rename={"other": ""}`', '--map "other="'),
    ],
)
def test_a_parameter_becomes_its_flag(parameter, flag):
    assert with_flags(f"Give {parameter}, or {parameter}.") == f"Give {flag}, or {flag}."
