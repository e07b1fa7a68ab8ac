from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from emofast.tables import json_lines
from emofast.tables.sources import Source

PLAIN = [
    '{"id": 7, "text": "caf\\u00e9 \\"x\\"", "ok": true}',
    '{"text":"2020-01-01","id":-3} \r',
    "{}",
]
ODD = [
    *(f'{{"id": {number}}}' for number in ["-0", "1e5", "1.0", "9" * 20, '"007"', "null", "[1]"]),
    *['{"text": 5}', '{"text": "\\ud800"}', '{"late": 1}', '{"id": 1, "id": 2}', '{"ok": 1}'],
    *['{"id": 1}{"id": 2}', '{"id":', "1}", '{"id":\r1}', "", "null", "[]"],
]


def test_flat_lines_take_the_quick_way():
    assert json_lines._read_flat("\n".join(PLAIN).encode())


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PLAIN * 10 + ODD), min_size=1, max_size=4))
def test_the_quick_way_gives_what_the_general_one_does(lines):
    block = "\n".join(lines).encode()
    general = json_lines._read_any(block, 1, Source(Path("a"), "a", "jsonl"))
    assert json_lines._read_flat(block) in (None, general)
