"""Finding a column by its name or by what it holds."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import pyarrow as pa

from emofast.errors import InputError
from emofast.tables.stringify import as_text, is_text

_LISTED_COLUMNS = 40  # More would bury the rest of a message.
_PROSE_SAMPLE = 1000  # rows, which keeps the choice quick
_NESTED = ('{"', '["', "[{")  # how JSON objects and lists start
_THREE_WORDS = re.compile(r"[^\W\d_]\S*\s+\S*[^\W\d_]\S*\s+\S*[^\W\d_]")
_TWO_WORDS = re.compile(r"[^\W\d_]\S*\s+\S*[^\W\d_]")
NAMES_TEXT = re.compile(
    r"(\w+[ .]){0,2}(text|review|comment|message|body|tweet|post|content|sentence|utterance"
    r"|feedback|response|answer|transcript)s?"
)
NAMES_OTHER = re.compile(r"(\w+[ .])?(id|name|product|item|user|author|address|date|company)s?")


def fold(name: str) -> str:
    """A column name without its case and spacing."""
    plain = unicodedata.normalize("NFKC", name)
    return re.sub(r"[\s_\u200b\ufeff-]+", " ", plain).strip().casefold()


def distinct(names: Iterable[str]) -> list[str]:
    """The names, with ``_2``, ``_3`` and so on after those that repeat."""
    found, repeats = dict[str, None](), Counter[str]()
    for name in names:
        free = name
        while free in found:
            repeats[name] += 1
            free = f"{name}_{repeats[name] + 1}"
        found[free] = None
    return list(found)


def find_column(
    names: Sequence[str], wanted: str, *, source: str = "The table", parameter: str | None = None
) -> str:
    """The name that is `wanted`, in any case and spacing; else an error that names `parameter`."""
    found = [name for name in names if name == wanted]
    found = found or [name for name in names if fold(name) == fold(wanted)]
    if len(found) != 1:
        problem = f'has {"more than one" if found else "no"} column "{wanted}"'
        raise _ask(names, source, problem, parameter)
    return found[0]


def choose_text_column(
    table: pa.Table, wanted: str | None = None, *, source: str = "The table"
) -> str:
    """The column that is `wanted`, else the only one, ``text``, or the only one with prose."""
    names: list[str] = table.column_names
    if wanted is not None or "text" in map(fold, names):
        wanted = "text" if wanted is None else wanted
        return find_column(names, wanted, source=source, parameter="text")
    if len(names) == 1:
        return names[0]
    sample = table.slice(0, _PROSE_SAMPLE)
    cells = {
        field.name: [c[:200] for c in as_text(column).to_pylist() if c and c[:2] not in _NESTED]
        for field, column in zip(sample.schema, sample.columns, strict=True)
        if is_text(field.type) and not NAMES_OTHER.fullmatch(name_words(field.name))
    }

    def holding(words: re.Pattern[str]) -> set[str]:
        return {
            name
            for name, values in cells.items()
            if 4 * sum(bool(words.search(v)) and not v.istitle() for v in values) > len(values)
        }

    named = {name for name in cells if NAMES_TEXT.fullmatch(name_words(name))}
    prose = holding(_THREE_WORDS)
    if not (len(prose) == 1 and prose <= named):  # Then short texts are as likely as long ones.
        prose |= holding(_TWO_WORDS) | named
    if len(prose) != 1:
        raise _ask(names, source, "has no column that is plainly the text", "text")
    return prose.pop()


def heads_numbers(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the first row has a word where those below start with a digit."""
    names, *below = ([cell.strip()[:1] for cell in row] for row in rows if any(row))
    starts = ("".join(row[i] for row in below if i < len(row)) for i in range(len(names)))
    return any(s.isdigit() and not name.isdigit() for name, s in zip(names, starts, strict=True))


def name_words(name: str) -> str:
    """As `fold`, with ``reviewText`` as two words."""
    return fold(re.sub("(?<=[a-z])(?=[A-Z])", " ", name))


def _ask(names: Sequence[str], source: str, problem: str, parameter: str | None) -> InputError:
    listed = ", ".join(" ".join(name[:1000].split()) for name in names[:_LISTED_COLUMNS])
    more = ", ..." if len(names) > _LISTED_COLUMNS else ""
    way_out = f" Choose one with `{parameter}=`." if parameter else ""
    return InputError(f"{source} {problem}. Its columns are {listed}{more}.{way_out}")


def to_arrow(frame: Any) -> pa.Table:
    """A pandas, polars or Arrow frame as an Arrow table, without a pandas index."""
    if isinstance(frame, pa.Table):
        return frame
    if type(frame).__module__.partition(".")[0] != "pandas":
        return pa.table(frame)
    columns = []
    for _, series in frame.items():
        try:
            columns.append(pa.array(series, from_pandas=True))
        except (pa.ArrowInvalid, pa.ArrowTypeError):  # numbers and words in one column
            columns.append(pa.array(series.astype("string"), from_pandas=True))
    return pa.Table.from_arrays(columns, names=[str(name) for name in frame.columns])
