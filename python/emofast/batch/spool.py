"""The hidden folder in which a run keeps its finished parts, and from which it resumes.

Parts are appended to one file. A manifest, replaced atomically, says how much of that file is
whole and where in the input that is. Whatever lies beyond is cut off on resuming.
"""

import json
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, astuple, dataclass, replace
from pathlib import Path
from typing import IO

import pyarrow as pa

from emofast.batch.jobs import SOURCE_KEY, Position, ScoredPart
from emofast.batch.locking import LOCK, locked
from emofast.batch.pieces import LateKey
from emofast.batch.run_summary import RunSummary
from emofast.errors import InputError
from emofast.tables.buffers import text_table

REJECTS_SCHEMA = text_table(["file", "line", "cause", "content"], []).schema
COLUMNS = "the columns"  # in a fingerprint
_MAX_SHARE_SAVING = 0.02  # of the run's time: on a slow disk the manifest is written less often


@dataclass(frozen=True)
class Checkpoint:
    """How far a run has come: whole outputs, then bytes of parts, rejects and report rows."""

    summary: RunSummary
    outputs: int = 0
    position: Position = Position()  # noqa: RUF009
    part_bytes: int = 0
    reject_bytes: int = 0
    report_bytes: int = 0


class Spool:
    """A run's folder. `state` always describes what the files hold."""

    def __init__(self, folder: Path, fingerprint: dict[str, str], state: Checkpoint) -> None:
        self.folder, self.state, self._fingerprint = folder, state, fingerprint
        self.draft, self._rejects = folder / "draft", folder / "rejects"
        self._reported = folder / "reported"
        self._next_save = 0.0

    @property
    def parts(self) -> Path:
        """The parts of the current output: its very lines, or else Arrow streams."""
        return self.folder / f"{self.state.outputs}.parts"

    def finished(self, output: int) -> Path:
        """Where a whole output waits until all are."""
        return self.folder / f"{output}.whole"

    def count(self, part: ScoredPart) -> None:
        """Take account of a part that was passed on, and set its bad rows aside."""
        self._advance(part, self.state.part_bytes)

    def append(self, part: ScoredPart) -> None:
        """Keep a part. It counts only once it is written in full."""
        with self.parts.open("ab") as file:
            if part.lines is None:
                _write_stream(part.table, file)
            else:
                file.write(part.lines)
                start_writing_back(file)
            size = file.tell()
        self._advance(part, size)
        if time.monotonic() >= self._next_save:
            self.save()

    def replay(self) -> Iterator[pa.Table]:
        """The tables that were kept so far."""
        return _read_streams(self.parts, self.state.part_bytes)

    def reported(self) -> Iterator[tuple[int, pa.Table]]:
        """The rows that were kept for a report, with the index of their source."""
        for table in _read_streams(self._reported, self.state.report_bytes):
            yield int(table.schema.metadata[SOURCE_KEY]), table

    def finish_output(self, whole: Path) -> None:
        """Put an output aside as whole, and go on to the next."""
        parts = self.parts
        whole.replace(self.finished(self.state.outputs))
        self.state = replace(self.state, outputs=self.state.outputs + 1, part_bytes=0)
        self.save()
        parts.unlink(missing_ok=True)

    def adopt_output(self, whole: Path | None, parts: Iterable[ScoredPart]) -> None:
        """As `finish_output`, for one written elsewhere. All its parts count, or none."""
        before = self.state
        try:
            for part in parts:
                self.count(part)
            if whole:
                whole.replace(self.finished(before.outputs))
            self.state = replace(self.state, outputs=before.outputs + 1)
        except BaseException:
            self.state = before
            raise
        self.save()

    def rejected(self) -> Iterator[pa.Table]:
        """The rows that were set aside."""
        return _read_streams(self._rejects, self.state.reject_bytes)

    def save(self) -> None:
        """Write the manifest."""
        start, state = time.monotonic(), self.state
        saved = vars(state) | {
            "summary": state.summary.to_state(),
            "position": asdict(state.position),
        }
        draft = self.folder / "manifest.draft"
        draft.write_text(json.dumps({"fingerprint": self._fingerprint, "state": saved}))
        draft.replace(self.folder / "manifest.json")
        self._next_save = start + (time.monotonic() - start) / _MAX_SHARE_SAVING

    def _advance(self, part: ScoredPart, part_bytes: int) -> None:
        state = self.state
        reject_bytes, report_bytes = state.reject_bytes, state.report_bytes
        if part.reported is not None:
            with self._reported.open("ab") as file:
                file.write(part.reported)
                report_bytes = file.tell()
        if part.bad_rows:
            with self._rejects.open("ab") as file:
                rows = [[str(cell) for cell in astuple(row)] for row in part.bad_rows]
                _write_stream(text_table(REJECTS_SCHEMA.names, rows), file)
                reject_bytes = file.tell()
        self.state = Checkpoint(
            state.summary + part.summary,
            state.outputs,
            part.end,
            part_bytes,
            reject_bytes,
            report_bytes,
        )

    def resume(self) -> bool:
        """Take up an earlier run's state, if it left one that its files bear out."""
        try:
            manifest = json.loads((self.folder / "manifest.json").read_text())
        except (FileNotFoundError, ValueError):
            return False
        for what, mark in self._fingerprint.items():
            if manifest["fingerprint"].get(what) != mark:
                if what == COLUMNS:  # The broken run had not yet met a late key.
                    return False
                raise InputError(
                    f"Cannot resume: {what} changed since the broken run. "
                    "Run without `resume=True` to start afresh."
                )
        saved, fresh = manifest["state"], self.state
        summary = RunSummary.from_state(saved["summary"])
        summary = replace(summary, resumed_rows=summary.total.rows)
        position = Position(**saved["position"])
        self.state = Checkpoint(**saved | {"summary": summary, "position": position})
        if not self.parts.exists() and self.finished(self.state.outputs).exists():
            self.finished(self.state.outputs).replace(self.parts)  # killed in `finish_output`
        sizes = {
            self.parts: self.state.part_bytes,
            self._rejects: self.state.reject_bytes,
            self._reported: self.state.report_bytes,
        }
        for path, size in sizes.items():
            path.touch()
            if path.stat().st_size < size:
                self.state = fresh
                return False
            os.truncate(path, size)
        return True


@contextmanager
def open_spool(
    folder: Path, fingerprint: dict[str, str], blank: RunSummary, *, resume: bool
) -> Iterator[Spool]:
    """A spool that is removed at the end, unless the run broke off and could go on."""
    folder.mkdir(mode=0o700, exist_ok=True)
    with locked(folder):
        spool = Spool(folder, fingerprint, Checkpoint(blank))
        if not (resume and spool.resume()):
            _clear(folder)
        try:
            yield spool
        except (InputError, LateKey):
            _clear(folder)
            raise
        except BaseException:
            with suppress(OSError):  # On a full disk, the last manifest stands.
                spool.draft.unlink(missing_ok=True)
                spool.save()
            raise
        _clear(folder)


def start_writing_back(file: IO[bytes]) -> None:
    """Have the disk take an output as it grows, so that the last sync has little to wait for."""
    if hasattr(os, "posix_fadvise"):
        with suppress(OSError):
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def _write_stream(table: pa.Table, file: IO[bytes]) -> None:
    with pa.ipc.new_stream(file, table.schema) as stream:
        stream.write_table(table)


def _read_streams(path: Path, size: int) -> Iterator[pa.Table]:
    """The Arrow streams that stand end to end in a file's first bytes."""
    offset = 0
    while offset < size:
        # Closed between tables: after an error, Windows could not delete it otherwise.
        with pa.OSFile(str(path)) as file:
            file.seek(offset)
            table, offset = pa.ipc.open_stream(file).read_all(), file.tell()
        yield table


def _clear(folder: Path) -> None:
    """Empty the folder, the manifest first, so that a kill midway leaves nothing to resume."""
    (folder / "manifest.json").unlink(missing_ok=True)
    for path in folder.iterdir():
        if not path.name.startswith(LOCK):
            path.unlink()
