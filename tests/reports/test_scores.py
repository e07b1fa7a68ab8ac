from collections import Counter

import pytest

from emofast.batch.summary import MAP_BINS, Summary, Tally
from emofast.reports import scores

# The one text on the map has the highest valence and the lowest arousal.
CALM = Tally(4, Counter(joy=3), Counter({(MAP_BINS - 1) * MAP_BINS: 1}), {"joy": Counter(glad=2)})
TENSE = Tally(6, Counter(fear=2, neutral=4), words={"fear": Counter({"<script>": 2})})
GROUPS = {"$calm^$": CALM, "<b>tense": TENSE}
SUMMARY = Summary("abc", ("fear", "joy", "neutral"), "shop", CALM + TENSE, GROUPS)


def test_bars_show_shares_of_all_rows():
    assert [bar.get_width() for bar in scores.shares(SUMMARY).axes[0].patches] == [
        0.2,
        0.3,
        0.4,
        0.1,
    ]
    joy = scores.group_shares(SUMMARY).axes[0].containers[1]
    assert [(bar.get_x(), bar.get_width()) for bar in joy] == [(pytest.approx(1 / 3), 0), (0, 0.75)]


def test_valence_runs_across_the_map_and_arousal_up():
    [image] = scores.valence_arousal_maps({"": CALM}).axes[0].images
    assert (image.origin, image.get_array()[0, -1]) == ("lower", 1)


def test_the_page_is_split_by_group_and_shows_users_text_as_text(tmp_path):
    scores.write_scores_report(SUMMARY, tmp_path / "page.html")
    html = (tmp_path / "page.html").read_text()
    assert html.count("<img") == 4
    for shown in (
        "emotion is joy, with 30%",
        "by shop",
        "glad (2)",
        "&lt;script&gt; (2)",
        "&lt;b&gt;",
    ):
        assert shown in html


def test_a_run_without_rows_has_a_page_that_says_so(tmp_path):
    scores.write_scores_report(Summary("abc", ("joy",), "shop"), tmp_path / "page.html")
    assert "no rows" in (tmp_path / "page.html").read_text()
