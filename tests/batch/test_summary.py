import json

import pyarrow as pa

from emofast.batch.summary import MAX_GROUPS, MAX_WORDS, OTHER_GROUPS, Summary, tally


def scores(*rows):
    names = ("emotion", "valence", "arousal", "evidence")
    rows = [(*row[:3], [{"word": word} for word in row[3].split()]) for row in rows]
    return pa.Table.from_pylist([dict(zip(names, row, strict=True)) for row in rows])


TABLE = scores(("joy", 9.0, 1.0, "Glad fun"), ("joy", 5.0, 5.0, "glad"), (None, None, None, ""))


def test_a_tally_holds_shares_the_map_and_the_words():
    found = tally(TABLE, detailed=True)
    assert (found.share("joy"), found.unlabelled) == (2 / 3, 1)
    assert found.top_words("joy") == [("glad", 2)]
    assert (found.histogram[31, 0], found.histogram[16, 16], found.histogram.sum()) == (1, 1, 2)


def test_tallies_of_parts_add_up_to_the_whole():
    parts = tally(TABLE[:1], detailed=True) + tally(TABLE[1:], detailed=True)
    assert parts == tally(TABLE, detailed=True)


def test_words_and_groups_are_bounded_and_no_row_is_lost():
    table = scores(
        *(("joy", 5.0, 5.0, f"w{number}" if number % 10 else "glad") for number in range(600))
    )
    shops = pa.chunked_array([[number % 100 for number in range(600)]])
    summary = Summary("model", ("joy",), "shop")
    for start in (0, 530):  # the second part meets known groups only after unknown ones
        part, values = table[start : start + 530], shops[start : start + 530]
        groups = summary.tally_groups(part, values)
        summary += Summary("model", ("joy",), total=tally(part, detailed=True), groups=groups)
    rows = {name: group.rows for name, group in summary.groups.items()}
    assert rows == {str(shop): 6 for shop in range(MAX_GROUPS)} | {OTHER_GROUPS: 300}
    assert len(summary.total.words["joy"]) == MAX_WORDS
    assert summary.total.top_words("joy", 1) == [("glad", 60)]
    assert Summary.from_state(json.loads(json.dumps(summary.to_state()))) == summary
