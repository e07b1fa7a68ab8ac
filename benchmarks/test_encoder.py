"""The encoder beside the same MiniLM as it is usually run: in int8, in length-sorted batches."""

import subprocess
import sys
import time

import numpy as np
import onnxruntime
import pyarrow as pa
import pytest
from checks import assert_as_alone
from huggingface_hub import hf_hub_download
from pyarrow import csv, parquet
from tokenizers import Tokenizer

import emofast
from emofast._kernels.pool import thread_count

PEER = "Xenova/all-MiniLM-L6-v2"
BATCH = 32
COMMENTS = 3000
SCORE = [sys.executable, "-c", "from emofast.cli import main; main()", "score", "--model=accurate"]


@pytest.fixture(scope="module")
def embed():
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = thread_count()
    path = hf_hub_download(PEER, "onnx/model_quantized.onnx")
    session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    tokenizer = Tokenizer.from_file(hf_hub_download(PEER, "tokenizer.json"))
    tokenizer.no_padding()

    def run(texts):
        tokens = sorted((encoding.ids for encoding in tokenizer.encode_batch(texts)), key=len)
        means = []
        for begin in range(0, len(tokens), BATCH):
            batch = tokens[begin : begin + BATCH]
            ids = np.array([row + [0] * (len(batch[-1]) - len(row)) for row in batch])
            mask = (ids > 0).astype(np.int64)
            inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
            states = session.run(None, inputs)[0]
            means.append(np.einsum("bt,btw->bw", (mask / mask.sum(1)[:, None]).astype("f"), states))
        return np.concatenate(means)

    return run


@pytest.mark.parametrize("model", ["accurate", "fine"])
def test_comments(race, figure, comments, embed, model):
    texts, seconds = comments[:COMMENTS], []
    emofast.score("Warming up", model=model)

    def ours():
        start = time.perf_counter()
        scores = emofast.score(texts, model=model)
        seconds.append(time.perf_counter() - start)
        return scores

    peers = {"MiniLM-L6, int8": lambda: embed(texts)}
    scores, theirs = race(f"score, model {model} [emoji]", ours, peers, 2)
    figure(f"model {model}, comments", round(COMMENTS / min(seconds)), "a second")
    assert_as_alone(scores, texts, model)
    assert np.shape(*theirs.values()) == (COMMENTS, 384)


def test_warm_start(figure):
    seconds = []
    for _ in range(4):  # the first may build the graph
        start = time.perf_counter()
        done = subprocess.run([*SCORE, "--say", "I am so glad"], check=True, capture_output=True)
        seconds.append(time.perf_counter() - start)
    figure("model accurate, warm start of the command", round(min(seconds), 2), "s", "under 2")
    assert b"joy" in done.stdout


def test_memory(figure, peak_megabytes, comments, tmp_path):
    source, output = tmp_path / "in.csv", tmp_path / "out.parquet"
    texts = [*comments[:COMMENTS] * 5, " ".join(comments[:COMMENTS])]
    csv.write_csv(pa.table({"text": texts}), source)
    peak = peak_megabytes([*SCORE, source, "-o", output])
    figure("model accurate, peak memory for a file", round(peak), "MB", "under 1,000")
    scores = parquet.read_table(output).drop("text")[:COMMENTS]
    assert scores["joy"].equals(emofast.score(comments[:COMMENTS], model="accurate")["joy"])
