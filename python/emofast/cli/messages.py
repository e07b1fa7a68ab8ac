"""The library's messages name parameters, in backticks. On the command line they name flags."""

import re

_PARAMETER = re.compile(r'`([a-z_]+)="?([\w.:-]*)"?`')
_RENAME = re.compile(r'`rename=\{"(.*?)": "(.*?)"\}`')
# Every other flag is its parameter's name, with hyphens.
_FLAG_OF = {
    "across": "--columns",
    "format": "--input-format",
    "holds": "--cells",
    "output": "-o",
    "rename": "--map",
}


def with_flags(message: str) -> str:
    """The message with a flag in place of each parameter.

    >>> with_flags('Give `text=`, `split="sentence"` or `header=False`.')
    'Give --text, --split sentence or --no-header.'
    """
    return _PARAMETER.sub(_as_flag, _RENAME.sub(r'--map "\1=\2"', message))


def _as_flag(found: re.Match[str]) -> str:
    name, value = found.groups()
    if value == "False":
        name, value = f"no_{name}", ""
    flag = _FLAG_OF.get(name, f"--{name.replace('_', '-')}")
    return flag if value in ("", "True") else f"{flag} {value}"
