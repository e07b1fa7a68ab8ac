"""The formats, their names and the sizes in which they are read."""

from pathlib import Path

from emofast.errors import InputError

BLOCK_BYTES = 3 << 20  # Large enough to hide Python's share; a run holds about ten at once.
MAX_ROW_BYTES = 128 << 20  # A row takes about ten times its size in memory.

FORMAT_OF = {
    **{name: name for name in ["csv", "tsv", "txt", "jsonl", "json", "parquet", "arrow", "xlsx"]},
    **{name: name for name in ["xls", "ods", "srt", "vtt"]},
    **{"tab": "tsv", "text": "txt", "lines": "txt", "ndjson": "jsonl", "pq": "parquet"},
    **{"arrows": "arrow", "feather": "arrow", "ipc": "arrow", "xlsm": "xlsx"},
}
COMPRESSION_OF = {"gz": "gzip", "gzip": "gzip", "zst": "zstd", "zstd": "zstd"}
JSON_FORMATS = ("json", "jsonl")
WORKBOOKS = ("xlsx", "xls", "ods")
DOCUMENTS = "documents"


def split_format(name: str) -> tuple[str | None, str | None]:
    """The format and the compression that the end of a file's name, as in ``a.csv.gz``, gives."""
    *rest, last = name.lower().split(".")[1:] or [""]
    if last in COMPRESSION_OF:
        return FORMAT_OF.get(rest[-1] if rest else ""), COMPRESSION_OF[last]
    return FORMAT_OF.get(last), None


def choose_format(path: object, wanted: str | None, parameter: str) -> tuple[str, str | None]:
    """The format and the compression that were asked for, or else that the extension gives."""
    own, compression = split_format(Path(str(path)).name)
    found, asked = split_format(f".{wanted}") if wanted else (own, None)
    if found is None:
        problem = f'"{wanted}" is no format' if wanted else f"The name {path} tells no format"
        names = ", ".join(dict.fromkeys(FORMAT_OF.values()))
        raise InputError(f"{problem}. Give `{parameter}=` one of {names}.")
    return found, asked or compression


def too_long(name: str, line: int, limit: int = 0) -> InputError:
    """The error for what must be held whole, and is past its limit."""
    return InputError(
        f"{name}, line {line}: the row or text is longer than the limit of "
        f"{(limit or MAX_ROW_BYTES) >> 20} MB. Split it, or close its quote."
    )
