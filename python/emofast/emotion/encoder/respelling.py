"""Respelling a text for the encoder, whose vocabulary has no emoji and knows no markup."""

import html
import re
import unicodedata

_APOSTROPHE = re.compile(r"â€™|[’‘´]|(?<=\w)[`\ufffd]+(?=(?:t|s|m|d|re|ve|ll)\b)", re.IGNORECASE)
_MARKUP = re.compile(r"</?[a-zA-Z][a-zA-Z0-9]*(?:\s+[\w-]+=[^<>]{0,300})?\s*/?>|[*_]+|https?://\S+")
_REPEATED_MARK = re.compile(r"([^\w\s])\1{3,}")
_EMOJI = re.compile(r"([\u2600-\u27bf\U0001f300-\U0001f3fa\U0001f400-\U0001faff])(?:\ufe0f?\1)*")
_UNSPOKEN = re.compile(r"[\ufe0f\U0001f3fb-\U0001f3ff]")  # a style and the skin tones


def _name(emoji: re.Match[str]) -> str:
    # Unicode's names for old symbols call a filled shape black, and an outline white.
    name = re.sub(r"\b(HEAVY|BLACK|WHITE|SIGN) ?", "", unicodedata.name(emoji[1], ""))
    return f" [{name.strip()}] "


def respell(text: str) -> str:
    """With plain apostrophes, emoji by name, and no tags, stress marks or links.

    >>> respell("I don’t <b>love</b> it 😢😢")
    "I don't love it [CRYING FACE]"
    """
    text = _MARKUP.sub(" ", _APOSTROPHE.sub("'", html.unescape(text)))
    if not text.isascii():
        text = _EMOJI.sub(_name, _UNSPOKEN.sub("", text))
    return " ".join(_REPEATED_MARK.sub(r"\1\1\1", text).split())
