import json

import pyarrow as pa

from emofast.batch.run_summary import RunSummary, count_labels

TABLE = pa.table({"emotion": ["joy", "joy", None]})


def test_tallies_of_parts_add_up_to_the_whole():
    found = count_labels(TABLE[:1]) + count_labels(TABLE[1:])
    assert found == count_labels(TABLE)
    assert (found.share("joy"), found.unlabelled) == (2 / 3, 1)


def test_a_summary_survives_the_manifest():
    summary = RunSummary("model", ("joy",), count_labels(TABLE), notes=("A title was skipped.",))
    assert RunSummary.from_state(json.loads(json.dumps(summary.to_state()))) == summary
