"""Running the encoder on ONNX Runtime, from a graph that is built once and kept."""

import math
import os
import re
import threading
import zlib
from array import array
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from itertools import accumulate, chain, pairwise
from pathlib import Path

import numpy as np

from emofast._kernels.arrays import Floats
from emofast._kernels.pool import parallel_map, thread_count
from emofast.emotion.encoder import base
from emofast.emotion.encoder.adapters import Adapters
from emofast.emotion.encoder.respelling import respell
from emofast.errors import InputError

CACHE_VARIABLE = "EMOFAST_CACHE"

_LIBRARIES = ("huggingface_hub", "onnx", "onnxruntime", "platformdirs", "safetensors", "tokenizers")
_GRAPH_VERSION = 2  # raise it when `build_graph` changes, so that kept graphs are built anew
_MOST_TOKENS = 80  # read at once; the adapters were trained on texts of up to 64
_PART_TOKENS = 24  # more than that is a run of sentences without stops, each about this long
_FIRST_TOKEN = 101  # [CLS]
_LAST_TOKEN = 102  # [SEP]
_BATCH_TOKENS = 512  # enough to repay reading the weights, and few enough for the cache
_TEXTS_PER_TASK = 256  # of about one length, so that they fill their batches
_CRC_BYTES = 4
# The tokeniser needs 100 bytes a character, so an endless sentence is handed to it in stretches.
_STRETCH = re.compile(r"(?s).{1,5000}(?:\s|\Z)|.{5000}")


def _kept(name: str, make: Callable[[], bytes]) -> bytes:
    """From the cache folder, if it is there and whole. A read-only folder only costs time."""
    from platformdirs import user_cache_path

    from emofast.tables import atomic_path

    path = Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("emofast")).expanduser() / name
    with suppress(OSError):
        stored = path.read_bytes()
        if (content := stored[_CRC_BYTES:]) and stored[:_CRC_BYTES] == _crc(content):
            return content
    content = make()
    with suppress(OSError, InputError), atomic_path(path) as temporary:
        temporary.write_bytes(_crc(content) + content)
    return content


def _crc(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(_CRC_BYTES)


def _graph(adapters: Adapters) -> bytes:
    from emofast.emotion.encoder.graph import build_graph

    return build_graph(adapters)


class Encoder:
    """Turns texts into vectors, each of which depends on its own text alone."""

    def __init__(self, adapters: Adapters) -> None:
        if missing := [name for name in _LIBRARIES if find_spec(name) is None]:
            raise InputError(
                f"This model needs {', '.join(missing)}. Install the extra with: "
                'pip install ".[accurate]", in a copy of the repository'
            )
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # it is read on import
        import onnxruntime
        from tokenizers import Tokenizer

        graph = _kept(f"{adapters.checksum[:16]}.{_GRAPH_VERSION}.graph", lambda: _graph(adapters))
        self._tokenizer = Tokenizer.from_buffer(
            _kept(f"{base.REVISION[:16]}.tokenizer", lambda: base.read_checked(base.TOKENIZER))
        )
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in a text is text
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.enable_mem_pattern = 1, False
        # It would fuse each sum with its norm, into an operator that is three times slower.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def _parts(self, text: str) -> list["array[int]"]:
        """Its tokens, in equal parts if they are too many to read at once."""
        tokens = array("q")
        for stretch in _STRETCH.findall(text):
            tokens.extend(self._tokenizer.encode(respell(stretch), add_special_tokens=False).ids)
        if len(tokens) <= _MOST_TOKENS:
            return [tokens]
        n = math.ceil(len(tokens) / _PART_TOKENS)
        return [tokens[len(tokens) * i // n : len(tokens) * (i + 1) // n] for i in range(n)]

    def _run(self, parts: list["array[int]"], projection: Floats | None) -> Floats:
        ids = np.empty((len(parts), len(parts[0]) + 2), np.int64)
        ids[:, 0], ids[:, 1:-1], ids[:, -1] = _FIRST_TOKEN, parts, _LAST_TOKEN
        vectors: Floats = self._session.run(None, {"ids": ids})[0]
        # A product per row, since BLAS rounds a row by its place in a matrix.
        return (vectors if projection is None else vectors @ projection)[:, 0]

    def _encode(self, texts: list[str], projection: Floats | None) -> list[Floats]:
        by_text = list(map(self._parts, texts))
        parts = [part for text in by_text for part in text]
        by_length = defaultdict(list)
        for row, part in enumerate(parts):
            by_length[len(part)].append(row)
        width = base.WIDTH if projection is None else projection.shape[1]
        found = np.empty((len(parts), width), np.float32)
        for length, rows in by_length.items():
            for batch in np.array_split(rows, math.ceil(len(rows) * (length + 2) / _BATCH_TOKENS)):
                found[batch] = self._run([parts[row] for row in batch], projection)
        return [found[begin:end] for begin, end in pairwise([0, *accumulate(map(len, by_text))])]

    def vectors(self, texts: list[str], projection: Floats | None = None) -> list[Floats]:
        """For each text, a row with its mean vector, or a row for each part of a very long one.

        Each vector is multiplied by `projection`, if given, which spares the memory for them all.
        """
        # The longest come first, so that the threads end together.
        distinct = sorted(dict.fromkeys(texts), key=len, reverse=True)
        size = min(len(distinct) // (2 * thread_count()) + 1, _TEXTS_PER_TASK)
        tasks = [distinct[begin : begin + size] for begin in range(0, len(distinct), size)]
        found = parallel_map(partial(self._encode, projection=projection), tasks)
        vectors_of = dict(zip(distinct, chain.from_iterable(found), strict=True))
        return [vectors_of[text] for text in texts]


_opened: dict[str, Encoder] = {}
_opening = threading.Lock()


def open_encoder(adapters: Adapters) -> Encoder:
    """One per process for the same adapters, however many models and threads ask."""
    if adapters.checksum not in _opened:
        with _opening:
            if adapters.checksum not in _opened:
                _opened[adapters.checksum] = Encoder(adapters)
    return _opened[adapters.checksum]
