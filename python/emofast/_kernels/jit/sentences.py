"""Finding the sentences and the paragraphs of UTF-8 texts.

A sentence can end only at a gap, which `_consider` decides by what stands on either side of it.
"""

from emofast._kernels.arrays import Bytes, Dictionary, Offsets
from emofast._kernels.jit.characters import (
    AMPERSAND,
    DIGITS,
    LETTERS,
    SPACE,
    SPACES,
    Text,
    after,
    before,
    has,
    is_alnum,
    is_digit,
    is_letter,
    is_lower,
    is_one_of,
    is_upper,
    peek,
    spelt,
)
from emofast._kernels.jit.compiling import inline, inner, kernel
from emofast._kernels.jit.context import (
    COLON,
    DOT,
    cues_at,
    is_capitalised,
    quote_at,
    quote_before,
)
from emofast._kernels.jit.dictionary import WordLookup, cues_of_word, with_frozen_cues, word_table
from emofast._kernels.jit.gaps import emoji_at, face_at, read_closing, read_gap, space_at
from emofast._kernels.jit.markup import LESS_THAN
from emofast._kernels.jit.memory import frozen, pointer

# What a word says of the full stop beside it; see emofast/text/sentences.py.
_ABBREVIATION, _LEADS_ON, _BEFORE_NUMBER, _OPENS_SENTENCE = 1, 2, 4, 8
_LONGEST_ABBREVIATION = 8
_LONGEST_PRONOUN = 3

_I, _APOSTROPHE, _OPENING_BRACKET = b"I'("
_STOPS, _SHOUTS, _CONTINUATIONS, _LINE_BREAKS = map(spelt, [".!?", "!?", ".,;!?)", "\n\v\f\r"])
_CLOSERS = spelt("'()*\"]_>")
_AFTER_NUMBERS = spelt(".)")
_DASHES, _BULLET, _ELLIPSIS, _DOUBLE_SHOUT = map(spelt, ["-*", "•", "…", "‼"])


@inner
def _is_bullet(text: Text, at: int) -> bool:
    mark = at + 1 + is_digit(peek(text, at + 1))
    if is_digit(peek(text, at)):
        return is_one_of(peek(text, mark), _AFTER_NUMBERS) and peek(text, mark + 1) == SPACE
    return (is_one_of(peek(text, at), _DASHES) and peek(text, at + 1) == SPACE) or has(
        text, at, _BULLET
    )


@inner
def _is_full_stop(table: WordLookup, text: Text, stop: int, following: int) -> bool:
    """Whether the dot ends a sentence, and not only an abbreviation, initial or item's number."""
    start = stop
    while start >= stop - _LONGEST_ABBREVIATION and (
        is_letter(peek(text, start - 1)) or peek(text, start - 1) == DOT
    ):
        start -= 1
    if start == stop:
        number = before(text, stop, DIGITS)
        return not 0 < stop - number <= 2 or before(text, number, SPACES) > text.begin
    first = peek(text, start - 1)
    if is_letter(first) or (first == _APOSTROPHE and is_letter(peek(text, start - 2))):
        return True
    if first >= 0x80 and (not quote_before(text, start) or is_letter(peek(text, start - 4))):
        return True
    cues = cues_of_word(table, text, start, stop)
    if cues & _LEADS_ON or (cues & _BEFORE_NUMBER and is_digit(peek(text, following))):
        return False
    initial = peek(text, stop - 2) == DOT or (stop - start == 1 and is_upper(peek(text, start)))
    if not (initial or cues & _ABBREVIATION):
        return True
    opens = cues_at(table, text, following) & _OPENS_SENTENCE > 0
    return (
        opens
        and is_upper(peek(text, following))
        and peek(text, after(text, following, LETTERS)) != DOT
    )


@inner
def _lacks_its_space(table: WordLookup, text: Text, at: int) -> bool:
    """As in "It was late.We left"."""
    opens = is_capitalised(text, at) or (peek(text, at) == _I and not is_alnum(peek(text, at + 1)))
    if not (opens and is_one_of(peek(text, at - 1), _STOPS)):
        return False
    stop = at - 1
    while is_one_of(peek(text, stop), _SHOUTS) and is_one_of(peek(text, stop - 1), _SHOUTS):
        stop -= 1
    if not (is_lower(peek(text, stop - 1)) and is_lower(peek(text, stop - 2))):
        return False
    return cues_at(table, text, at) & _OPENS_SENTENCE > 0 and _is_full_stop(table, text, stop, at)


@inner
def _ends_sentence(
    table: WordLookup, text: Text, begin: int, end: int, line_breaks: int, emoji: bool
) -> bool:
    in_list = peek(text, begin - 1) == COLON or _is_bullet(text, text.begin)
    if line_breaks and in_list and _is_bullet(text, end):
        return True
    word = end + (1 if peek(text, end) == _OPENING_BRACKET else quote_at(text, end))
    first = peek(text, word)
    if is_one_of(peek(text, end), _CONTINUATIONS) or (word > end and first <= SPACE):
        return False
    closing, quotes, closing_emoji = read_closing(text, begin)
    stop = closing - 1
    if quotes and is_lower(first):  # "Stop!" she said.
        return False
    if is_one_of(peek(text, stop), _SHOUTS) or has(text, stop - 2, _DOUBLE_SHOUT):
        return True
    dots = peek(text, stop) == DOT and peek(text, before(text, stop, SPACES) - 1) == DOT
    if dots or has(text, stop - 2, _ELLIPSIS):  # "I" has a capital in any place
        return is_upper(first) and (first != _I or is_letter(peek(text, word + 1)))
    if peek(text, stop) == DOT:
        return quotes or _is_full_stop(table, text, stop, word)
    if not ((emoji or closing_emoji) and is_upper(first)):
        return False
    return before(text, closing, SPACES) - text.begin > _LONGEST_PRONOUN  # "We ❤ Oslo"


@inner
def _consider(table: WordLookup, text: Text, at: int, paragraphs: bool) -> tuple[bool, int]:
    """Whether the sentence that `text` starts with ends at this gap, and where the gap ends."""
    begin, emoji = before(text, at, SPACES), False
    end, line_breaks = read_gap(text, begin)
    if end == begin:
        return not paragraphs and _lacks_its_space(table, text, at), at
    # Emoji after a sentence belong to it.
    while line_breaks < 2 and emoji_at(text, end) + face_at(text, end):
        end, line_breaks = read_gap(text, end + emoji_at(text, end) + face_at(text, end))
        emoji = True
    if end >= text.end:
        return False, end
    ends = line_breaks >= 2 or (
        not paragraphs and _ends_sentence(table, text, begin, end, line_breaks, emoji)
    )
    return ends and read_gap(text, text.begin)[0] < end, end


@inline
def _may_end_sentence(previous: int, byte: int) -> bool:
    if byte <= SPACE:
        closes = previous >= 0x80 or is_one_of(previous, _STOPS) or is_one_of(previous, _CLOSERS)
        return closes or (byte < SPACE and is_one_of(byte, _LINE_BREAKS))
    is_odd = is_upper(byte) or byte >= 0x80 or byte == AMPERSAND
    return byte == LESS_THAN or (is_odd and is_one_of(previous, _STOPS))


@kernel
def _find_sentences(
    offsets: Offsets,
    text: Bytes,
    dictionary: Dictionary,
    paragraphs: bool,
    edges: Offsets,
    ends: Offsets,
) -> int:
    table, data, n = word_table(dictionary), pointer(text), 0
    edges[0] = offsets[0]
    for i in range(len(ends)):
        at, end = offsets[i] + 1, offsets[i + 1]
        while at < end:
            if _may_end_sentence(data[at - 1], data[at]):
                cuts, at = _consider(table, Text(data, edges[n], end), at, paragraphs)
                if cuts:
                    edges[n + 1], n = at, n + 1
            at += 1
        edges[n + 1], ends[i], n = end, n + 1, n + 1
    return n


def find_sentences(
    offsets: Offsets,
    text: Bytes,
    dictionary: Dictionary,
    paragraphs: bool,
    edges: Offsets,
    ends: Offsets,
) -> int:
    return _find_sentences(
        offsets, frozen(text), with_frozen_cues(dictionary), paragraphs, edges, ends
    )


@inner
def _characters(text: Text, begin: int, end: int) -> int:
    n = 0
    for at in range(begin, end):
        n += text.bytes[at] & 0xC0 != 0x80
    return n


@kernel
def trim_passages(
    edges: Offsets, text: Bytes, ends: Offsets, offsets: Offsets, trimmed: Bytes, places: Offsets
) -> None:
    offsets[0] = first = 0
    for last in ends:
        passed = 0
        for passage in range(first, last):
            whole = Text(pointer(text), edges[passage], edges[passage + 1])
            begin, end, size = whole.begin, whole.end, 1
            while size <= 3 and end - size >= begin:
                end, size = (
                    (end - size, 1) if space_at(whole, end - size) == size else (end, size + 1)
                )
            while begin < end and space_at(whole, begin):
                begin = min(begin + space_at(whole, begin), end)
            for at in range(begin, end):
                trimmed[offsets[passage] + at - begin] = text[at]
            offsets[passage + 1] = offsets[passage] + end - begin
            places[0, passage] = passed + _characters(whole, whole.begin, begin)
            places[1, passage] = places[0, passage] + _characters(whole, begin, end)
            passed = places[1, passage] + _characters(whole, end, whole.end)
        first = last
