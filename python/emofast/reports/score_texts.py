"""The parts of the report that show words and texts: topics, strongest texts and peaks."""

from collections import Counter
from dataclasses import dataclass

import polars as pl

from emofast.emotion.scoring import Scorer
from emofast.findings.arcs import Arc
from emofast.findings.evidence_words import evidence_words
from emofast.findings.story import Story
from emofast.findings.themes import LEAST_TEXTS
from emofast.reports.drawing import GREY, emotion_colours
from emofast.reports.page import Card, CardEntry, Cards, PageBlock, ReportTable
from emofast.reports.quotes import quote
from emofast.reports.score_panels import MOST_EMOTIONS
from emofast.reports.score_sentences import percent, position

_TOPIC_WORDS = 5  # about one line of a card
# A second typical text is quoted if the two have no more characters than this.
_TWO_SHORT_TEXTS = 300
# Over all labels. They may have to be scored again, and a contextual model is slow.
_TEXTS_FOR_WORDS = 1500
_MOST_WORDS = 10  # for each label, as in Kim et al.
_LONGEST_WORD = 40  # characters; more is no word, and might be a quote
_MOST_CARDS = 30  # room for all the labels of the model fine


@dataclass(frozen=True)
class TextSections:
    """Builds these parts for one report.

    Attributes
    ----------
    scorer : Scorer
        Finds the evidence that the rows do not bring.
    quotes : bool
        Whether any text may be shown. Single words and pairs of words always are.
    """

    story: Story
    scorer: Scorer
    quotes: bool

    def topics(self) -> list[PageBlock]:
        """Each label's topics, with their shares and typical texts."""
        cards = []
        for label, themes in self.story.themes.items():
            found, texts = themes.topics, themes.rows["text"]
            entries = [
                CardEntry(
                    ", ".join(word[:_LONGEST_WORD] for word in words[:_TOPIC_WORDS]),
                    percent(share),
                    _typical_quotes(texts.gather(typical), words) if self.quotes else [],
                )
                for words, share, typical in zip(
                    found.words, found.shares, found.typical, strict=True
                )
            ]
            rows = self.story.total.counts[0, self.story.total.emotions.index(label)]
            basis = f"{rows:,}" if rows == len(texts) else f"a sample of {len(texts):,} of {rows:,}"
            rest = percent((found.labels < 0).mean())
            note = f"From {basis} texts, of which {rest} fit no topic."
            cards.append(Card(label, self._colour(label), entries, note))
        if cards:
            return [Cards(cards, "Each emotion's topics, with their shares of its texts.")]
        too_few = f"Topics need at least {LEAST_TEXTS} texts of one emotion that share a subject."
        return [too_few] if len(self.story.findings.sample) else []

    def strongest(self) -> list[PageBlock]:
        """The texts with the highest score for their label."""
        cards = []
        for label in self._labels if self.quotes else ():
            rows = self.story.findings.strongest.filter(pl.col("label") == label)
            marked = zip(rows["text"], evidence_words(rows, self.scorer), strict=True)
            if quotes := [quote(text, words) for text, words in marked]:
                cards.append(Card(label, self._colour(label), [CardEntry("", "", quotes)]))
        return [Cards(cards, "The words that led to each label are marked.")] if cards else []

    def words(self) -> list[PageBlock]:
        """The words that were most often a text's strongest evidence."""
        rows, size = [], _TEXTS_FOR_WORDS // max(len(self._labels), 1)
        for label in self._labels:
            sample = self.story.findings.sample.filter(pl.col("label") == label)
            sample = sample.sort("lot").head(size)
            found = evidence_words(sample, self.scorer)
            counts = Counter(words[0].lower()[:_LONGEST_WORD] for words in found if words)
            listed = (
                f"{word} ({percent(count / len(sample))})"
                for word, count in counts.most_common(_MOST_WORDS)
            )
            rows += [[label, ", ".join(listed)]] if counts else []
        caption = "The words that most often led to each label"
        note = f"With their shares of up to {size:,} of the label's texts."
        return [ReportTable(caption, ["label", "words"], rows, note)] if rows else []

    def peaks(self, arc: Arc, most_emotions: int = MOST_EMOTIONS) -> list[PageBlock]:
        """Where a document's curves peak, and what stands there."""
        cards = []
        for peak in arc.peaks[: len(arc.peaks) - max(len(arc.shares) - most_emotions, 0)]:
            quotes = []
            if self.quotes and peak.passage and peak.passage["text"]:
                [words] = evidence_words(pl.DataFrame([peak.passage]), self.scorer)
                quotes = [quote(peak.passage["text"], words)]
            title = f"{peak.name}, {position(arc, peak)}"
            cards.append(Card(title, self._colour(peak.name), [CardEntry("", "", quotes)]))
        return [Cards(cards)]

    @property
    def _labels(self) -> list[str]:
        total = self.story.total
        return [total.emotions[place] for place in total.commonest[:_MOST_CARDS]]

    def _colour(self, label: str) -> str:
        return emotion_colours(self.story.total.emotions).get(label, GREY)


def _typical_quotes(texts: pl.Series, words: list[str]) -> list[list[str]]:
    are_short = sum(map(len, texts[:2])) <= _TWO_SHORT_TEXTS
    return [quote(text, words) for text in texts[: 1 + are_short]]
