import json
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emofast.tables import formats, json_lines, read_table
from emofast.tables.sources import Source

PLAIN = [
    '{"id": 7, "text": "caf\\u00e9 \\"x\\"", "ok": true}',
    '{"text":"2020-01-01","id":-3} \r',
    "{}",
]
ODD = [
    *(f'{{"id": {number}}}' for number in ["-0", "1e5", "1.0", "9" * 20, '"007"', "null", "[1]"]),
    *(f'{{"id": {broken}}}' for broken in ["01", "1.", "NaN", "\n1.5"]),
    *(f'{{"id": 0.5, "text": "{text}"}}' for text in [":3,", '\\": 1}', '\\\\", "id": 1,"ok":"']),
    '{"text": "\\udc00"}',
    *['{"text": 5}', '{"text": "\\ud800"}', '{"late": 1}', '{"id": 1, "id": 2}', '{"ok": 1}'],
    *['{"id": 1}{"id": 2}', '{"id":', "1}", '{"id":\r1}', "", "null", "[]"],
]
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(st.sampled_from('nu0é😭\\"/\n\0\x7f')),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=4,
)
SOURCE = Source(Path("a"), "a", "jsonl")


@pytest.fixture
def read(tmp_path):
    def columns_of(*lines):
        (tmp_path / "a.jsonl").write_text("\n".join(lines))
        return read_table(tmp_path / "a.jsonl").to_pydict()

    return columns_of


@pytest.mark.parametrize("number", ["7", "-0", "1.50", "1E+5", "9" * 20])
def test_numbers_keep_their_spelling(read, number):
    assert read(*PLAIN, f'{{"id":{number}}}')["id"] == ["7", "-3", None, number]


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        ("NaN", "NaN"),
        ("[-Infinity, 1.0, null]", "[-Infinity, 1.0, null]"),
        ('"a\tb"', "a\tb"),
        (r'"cut \ud83d"', r"cut \ud83d"),
        (r'["cut \ud83d"]', r'["cut \ud83d"]'),
    ],
)
def test_what_strict_json_forbids_is_read(read, value, cell):
    assert read(f'{{"a": {value}}}', r'{"a": "\u00e9"}') == {"a": [cell, "é"]}


def test_half_an_emoji_in_a_key_is_spelt_out(read):
    assert read(r'{"a\ud83d": 1}') == {r"a\ud83d": ["1"]}


@given(st.lists(st.dictionaries(st.sampled_from("abc"), VALUES, min_size=1), min_size=1))
def test_cells_are_the_same_with_and_without_escapes(rows):
    def cell(value):
        return value if isinstance(value, str | None) else json.dumps(value, ensure_ascii=False)

    expected = {key: [cell(row.get(key)) for row in rows] for key in set().union(*rows)}
    for ensure_ascii in (True, False):
        block = "\n".join(json.dumps(row, ensure_ascii=ensure_ascii) for row in rows).encode()
        cells, _, _ = json_lines._read_any(block, 1, SOURCE)
        assert {key: column.to_pylist() for key, column in cells.items()} == expected


def test_flat_lines_take_the_quick_way():
    cells, _, _ = json_lines._read_flat("\n".join([*PLAIN, '{"id":7}\n']).encode())
    assert cells["id"].to_pylist() == ["7", "-3", None, "7"]


def test_keys_that_the_first_line_lacks_take_the_quick_way():
    cells, _, _ = json_lines._read_flat(b'{"b": null}\n{"a": "x"}\n{"c": true, "b": 2}\n')
    assert [(key, cell.to_pylist()) for key, cell in cells.items()] == [
        ("b", [None, None, "2"]),
        ("a", [None, "x", None]),
        ("c", [None, None, "true"]),
    ]


def test_a_late_key_among_nested_lines_is_found(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "BLOCK_BYTES", 64)
    (tmp_path / "a.jsonl").write_text('{"a": [1.0]}\n' * 50 + '{"late": {"b": 1e5}}\n')
    assert read_table(tmp_path / "a.jsonl").to_pydict() == {
        "a": ["[1.0]"] * 50 + [None],
        "late": [None] * 50 + ['{"b": 1e5}'],
    }


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PLAIN * 10 + ODD), min_size=1, max_size=4), st.integers(1, 4))
def test_the_quick_way_gives_what_the_general_one_does(lines, sampled):
    block = "\n".join(lines).encode()
    general = json_lines._read_any(block, 1, SOURCE)
    with mock.patch.object(json_lines, "_SAMPLE_LINES", sampled):
        assert json_lines._read_flat(block) in (None, general)
