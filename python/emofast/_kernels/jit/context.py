"""What its surroundings make of a token: a name of "Joy", a title of "Miss", a number of "<3".

Which words count is data, as cues; see `Cue` in emofast/text/words.py.
"""

from emofast._kernels.jit.characters import (
    HASH,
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
from emofast._kernels.jit.compiling import inner
from emofast._kernels.jit.dictionary import NO_WORD, UNKNOWN_WORD, WordLookup, cues_of, cues_of_word

_VERB, _BEFORE_NOUN, _JOINS_NAMES, _NAME, _NEVER_NAME, _TITLE, _SPEECH, _UNIT = (
    1 << bit for bit in range(8)
)
_PLAIN_TITLE = 2  # the first homograph, which stands for every title
_LONGEST_SUBJECT = 2
_LONGEST_TERM = 24
_LONGEST_ASIDE = 32

DOT, COMMA, COLON, _SEMICOLON, _QUOTE, CLOSING_BRACKET, _S = b'.,:;")s'
_QUOTES = spelt("\"'")
_CURLY = 0x80E2  # the first two bytes of a curly quotation mark
_BEFORE_SPEECH, _ENDS_SPEECH = spelt(",:"), spelt(",!?-")
_MOUTHS, _NAME_OPENERS, _NAME_CLOSERS, _ASIDES = map(spelt, ["()-", "[<", "]>", "(["])
_ASIDE_ENDS = spelt(")]")
EYES, _FACE_STARTS, _FACE_ENDS = map(spelt, [":;", ":;-'(", "3)"])
_CODE_BEFORE, _CODE_AFTER, _IN_NUMBERS = map(spelt, ["([{=<$", "]{}%/\\", ".,:-"])


@inner
def cues_at(table: WordLookup, text: Text, start: int) -> int:
    return cues_of_word(table, text, start, after(text, start, LETTERS))


@inner
def is_capitalised(text: Text, at: int) -> bool:
    return is_upper(peek(text, at)) and is_lower(peek(text, at + 1))


@inner
def quote_at(text: Text, at: int) -> int:
    """The bytes of the quotation mark that starts at `at`."""
    if is_one_of(peek(text, at), _QUOTES):
        return 1
    return 3 if has(text, at, _CURLY) and 0x98 <= peek(text, at + 2) <= 0x9D else 0


@inner
def quote_before(text: Text, at: int) -> int:
    return 3 if quote_at(text, at - 3) == 3 else int(quote_at(text, at - 1) == 1)


@inner
def _tags_speech(text: Text, start: int, end: int) -> bool:
    """Whether the verb at [start, end) only says who spoke the quotation beside it."""
    if is_letter(peek(text, start - 1)):  # in a hashtag
        return False
    if is_one_of(peek(text, end), _BEFORE_SPEECH) and quote_at(text, after(text, end + 1, SPACES)):
        return True
    for _ in range(_LONGEST_SUBJECT + 1):
        start = before(text, start, SPACES)
        comma = peek(text, start - 1) == COMMA
        size = quote_before(text, start - comma)
        if size:
            return comma or is_one_of(peek(text, start - size - 1), _ENDS_SPEECH)
        start = before(text, start, LETTERS)
    return False


@inner
def _is_speaker(text: Text, start: int, end: int) -> bool:
    """Of a line of a script or a chat: "JOY:", "[Joy]", "Joy (10:32):"."""
    following, first = after(text, end, SPACES), peek(text, start - 1)
    mark, second = peek(text, following), peek(text, following + 1)
    if mark == COLON:
        return not is_one_of(second, _MOUTHS) and first != HASH
    for at in range(following, following + _LONGEST_ASIDE * is_one_of(mark, _ASIDES)):
        if is_one_of(peek(text, at), _ASIDE_ENDS):
            return peek(text, at + 1) == COLON
    return is_one_of(first, _NAME_OPENERS) and is_one_of(peek(text, end), _NAME_CLOSERS)


@inner
def _is_written_as_name(table: WordLookup, text: Text, start: int, end: int) -> bool:
    """A capitalised word that does something, or that follows a comma or a word in lower case."""
    if is_upper(peek(text, start)) and _is_speaker(text, start, end):
        return True
    if not is_capitalised(text, start):
        return False
    if quote_at(text, end) and peek(text, end + quote_at(text, end)) == _S:
        return True
    following = after(text, end, SPACES)
    cues = cues_at(table, text, following) if following > end else 0
    if cues & (_NAME if is_capitalised(text, following) else _VERB):
        return True
    if cues & _JOINS_NAMES and is_upper(
        peek(text, after(text, after(text, following, LETTERS), SPACES))
    ):
        return True
    gap = before(text, start, SPACES)
    if gap == start:
        return False
    previous = before(text, gap, LETTERS)
    cues = cues_of_word(table, text, previous, gap)
    follows_lower_case = is_lower(peek(text, previous)) and not cues & _BEFORE_NOUN
    return peek(text, gap - 1) == COMMA or cues & _NAME > 0 or follows_lower_case


@inner
def sense_of(table: WordLookup, entry: int, text: Text, start: int) -> int:
    """What the homograph at `start` stands for there."""
    cues, end = cues_of(table, entry), after(text, start, LETTERS)
    if cues & _SPEECH:
        return NO_WORD if _tags_speech(text, start, end) else entry
    if cues & _TITLE:
        name = after(text, end + (peek(text, end) == DOT), SPACES)
        titles = is_capitalised(text, start) and is_capitalised(text, name)
        return _PLAIN_TITLE if titles and not cues_at(table, text, name) & _NEVER_NAME else entry
    if cues & _NAME:  # but not in "Love: the colour"
        heads_list = peek(text, end) == COLON and is_lower(peek(text, after(text, end + 1, SPACES)))
        is_speaker = is_upper(peek(text, start)) and _is_speaker(text, start, end)
        return UNKNOWN_WORD if is_speaker and not heads_list else entry
    return UNKNOWN_WORD if _is_written_as_name(table, text, start, end) else entry


@inner
def is_notation(table: WordLookup, text: Text, start: int, end: int) -> bool:
    """Whether the seeming emoticon at [start, end) is part of a formula, measure or program."""
    first, last, beyond = peek(text, start - 1), peek(text, end), peek(text, end + 1)
    if is_one_of(last, _CODE_AFTER) or (last == _QUOTE and is_alnum(beyond)):
        return True
    if last == _SEMICOLON and beyond != CLOSING_BRACKET:
        return True
    if is_one_of(first, EYES) or (is_alnum(first) and not is_alnum(peek(text, start - 2))):
        return True
    at = start - 1
    while at >= start - _LONGEST_TERM and peek(text, at) > SPACE:
        in_face = is_one_of(peek(text, at - 1), _FACE_STARTS) or is_one_of(
            peek(text, at + 1), _FACE_ENDS
        )
        if is_one_of(peek(text, at), _CODE_BEFORE) and not in_face:
            return True
        at -= 1
    if not is_digit(peek(text, end - 1)):
        return False
    if (is_alnum(first) and peek(text, start) == COLON) or (
        is_one_of(last, _IN_NUMBERS) and is_digit(beyond)
    ):
        return True
    gap = before(text, start, SPACES)
    is_single = is_alnum(peek(text, gap - 1)) and not is_alnum(peek(text, gap - 2))
    if is_digit(peek(text, gap - 1)) or (
        is_single and not cues_of_word(table, text, gap - 1, gap) & _NEVER_NAME
    ):
        return True
    return cues_at(table, text, after(text, end, SPACES)) & _UNIT > 0
