import base64
import re
from xml.etree import ElementTree

from emofast.reports.drawing import emotion_colours, new_figure, plain
from emofast.reports.page import Chart, ReportTable, Section, format_cell, render_page


def test_markup_is_shown_as_text_everywhere():
    text = "<script>alert(1)</script>"
    blocks = [text, ReportTable(text, [text], [[text]], text), Chart(text, new_figure()[0])]
    html = render_page(text, [Section(text, blocks)], text)
    assert "<script" not in html
    assert html.count("&lt;script&gt;") == 11


def test_labels_in_a_figure_stay_as_written():
    labels = [r"$\nonsense$", "<b>", "_first", "喜び", "bell\a"]
    figure, [axes] = new_figure()
    for label in labels:
        axes.plot([0, 1], label=plain(label))
    axes.legend()
    html = render_page("", [Section("", [Chart("", figure)])])
    svg = ElementTree.fromstring(base64.b64decode(re.search('base64,(.*?)"', html)[1]))
    shown = {text.strip("\u200b \n") for text in svg.itertext()}
    assert shown >= {*labels[:-1], "bell"}


def test_cells_are_spelled_by_their_kind():
    cells = [1234, 0.12345, -1e-9, None, float("nan"), "007"]
    assert list(map(format_cell, cells)) == ["1,234", "0.123", "0.000", "–", "–", "007"]


def test_only_figures_are_set_as_numbers():
    row = [3, "-0.100 to 0.250", "<0.001", "12.5%", "– / 0.166", "@ann so glad", "😭", "joy"]
    table = ReportTable("", [""] * len(row), [row])
    assert list(map(table.is_numeric, range(len(row)))) == [True] * 5 + [False] * 3


def test_an_emotion_keeps_its_colour_and_shares_it_with_none():
    colours = emotion_colours(["boredom", "Sad", "joy", "happiness"])
    assert colours["Sad"] == emotion_colours(["sadness"])["sadness"]
    assert len(set(colours.values())) == 4
