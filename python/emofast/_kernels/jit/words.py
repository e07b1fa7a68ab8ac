"""Finding the words of UTF-8 texts and looking them up."""

from typing import NamedTuple

import numpy as np

from emofast._kernels.arrays import AlphabetArrays, Bytes, Dictionary, Ids, Offsets
from emofast._kernels.jit.characters import (
    AMPERSAND,
    FACE,
    GAP,
    JOINER,
    LETTER,
    LETTERS,
    MARK,
    SILENT,
    SPACE,
    SPACES,
    UNSEEN,
    Text,
    after,
    decode,
    is_alnum,
    is_digit,
    is_letter,
    is_one_of,
    peek,
    spelt,
    unescape,
)
from emofast._kernels.jit.compiling import inline, inner, kernel
from emofast._kernels.jit.context import is_notation, sense_of
from emofast._kernels.jit.dictionary import (
    ABSENT,
    COMMON_WORDS,
    INLINE_BYTES,
    NO_WORD,
    UNKNOWN_WORD,
    WordLookup,
    add_to_sieve,
    fill,
    find,
    has_room,
    key_of,
    probe,
    with_frozen_cues,
    word_table,
)
from emofast._kernels.jit.informal import (
    APOSTROPHE,
    AT_SIGN,
    HYPHEN,
    LONGEST_HASHTAG,
    LONGEST_RESPELT,
    cut_into_words,
    find_respelt,
    is_in_hashtag,
    skip_address,
    skip_handle,
    starts_address,
    up_to_hump,
)
from emofast._kernels.jit.markup import LESS_THAN, read_tag
from emofast._kernels.jit.memory import Pointer, frozen, pointer

# Otherwise, find_words returns a code point that the alphabet has yet to describe.
_DONE = -1
_DICTIONARY_FULL = -2

_LONGEST_FACE = 5  # characters, as in ">:-))"
_LONGEST_DAMAGE = 24  # bytes of an apostrophe that was decoded wrongly more than once
_DAMAGE = spelt("?;")  # what else is found in place of an apostrophe
_LINE_BREAKS = spelt("\r\n")
_RUN_TOGETHER = -2  # in place of an id: the words of a hashtag, which are in `Reader.cuts`
_RESPELT_BYTES = LONGEST_RESPELT + 1
_MOST_GROWTH = 3  # folding makes at most six bytes of two

Token = tuple[int, int]  # its id, or ABSENT for none, and where it ends


class Character(NamedTuple):
    kind: int
    entry: int  # six bytes of folded UTF-8, their count, the kind
    next: int


class Reader(NamedTuple):
    characters: Pointer
    shortest: int
    longest: int
    informal: bool
    bytewise: bool  # whether each byte is a character
    table: WordLookup
    homographs_end: int
    grow: bool
    shorter: Pointer
    word: Pointer
    status: Pointer
    cuts: Pointer  # at each cut of a hashtag, the word; LONGEST_HASHTAG further on, its end


@inner
def _beyond_ascii(reader: Reader, text: Text, at: int) -> tuple[int, int]:
    code, end = unescape(text, at + 1) if text.bytes[at] == AMPERSAND else decode(text, at)
    if reader.characters[code] >> 56 == UNSEEN:
        reader.status[0] = code
    return code, end


@inline
def _character(reader: Reader, text: Text, at: int) -> Character:
    if at >= text.end:
        return Character(GAP, 0, at)
    code, end = text.bytes[at], at + 1
    if (code >= 0x80 and not reader.bytewise) or (code == AMPERSAND and reader.informal):
        code, end = _beyond_ascii(reader, text, at)
    entry = int(np.int64(reader.characters[code]))
    return Character(entry >> 56, entry, end)


@inline
def _append(word: Pointer, size: int, c: Character) -> int:
    for i in range(6):
        word[size + i] = c.entry >> 8 * i
    return size + (c.entry >> 48 & 255)


@inline
def _spell_word(reader: Reader, text: Text, end: int) -> tuple[int, int, int]:
    """Fold the word that starts here. Returns its bytes, its characters and where it ends."""
    size = length = 0
    while True:
        c = _character(reader, text, end)
        if c.kind == LETTER or (
            c.kind == JOINER and _character(reader, text, c.next).kind == LETTER
        ):
            size, length = _append(reader.word, size, c), length + 1
        elif c.kind != SILENT:
            return size, length, end
        end = c.next


@inner
def _read_contraction(reader: Reader, text: Text, start: int, head: int) -> Token:
    """A listed one, whatever has become of its apostrophe: "don’t", "donâ€™t", "don?t"."""
    tail = head
    while tail < head + _LONGEST_DAMAGE and (
        peek(text, tail) >= 0x80 or is_one_of(peek(text, tail), _DAMAGE)
    ):
        tail += 1
    if tail == head + 2 and peek(text, head) > 0xC2:  # an accent
        return ABSENT, start
    end = after(text, tail, LETTERS)
    size = head - start + 1 + end - tail
    if (
        not start < head < tail < end <= tail + 2
        or size > INLINE_BYTES
        or is_digit(peek(text, end))
    ):
        return ABSENT, start
    for i in range(size):
        reader.word[i] = text.bytes[start + i if start + i < head else end - size + i] | 32
    reader.word[head - start] = APOSTROPHE
    return find(reader.table, reader.word, size, False), end


@inline
def _read_word(reader: Reader, text: Text, start: int, tagged: bool) -> Token:
    if reader.informal and not reader.grow and not tagged:
        head = after(text, start, LETTERS)
        if peek(text, head) > SPACE:
            found, end = _read_contraction(reader, text, start, head)
            if found != ABSENT:
                return found, end
    size, length, end = _spell_word(reader, text, start)
    if reader.grow and not has_room(reader.table, size):
        reader.status[0] = _DICTIONARY_FULL
    if reader.status[0] != _DONE or not reader.shortest <= length <= reader.longest:
        return ABSENT, end
    if reader.informal and peek(text, end) > SPACE and starts_address(text, start, end):
        return ABSENT, skip_address(text, end)
    found = find(reader.table, reader.word, size, reader.grow)
    if found == ABSENT and reader.informal:
        found = find_respelt(reader.table, reader.word, size, reader.shorter)
    found = UNKNOWN_WORD if found == ABSENT else found
    if (
        found == UNKNOWN_WORD
        and tagged
        and not reader.grow
        and end - start == size <= LONGEST_HASHTAG
    ):
        cuts = reader.cuts, reader.cuts + LONGEST_HASHTAG
        if cut_into_words(reader.table, reader.word, size, reader.homographs_end, *cuts):
            return _RUN_TOGETHER, end
    if NO_WORD < found < reader.homographs_end:
        return sense_of(reader.table, found, text, start), end
    return found, end


@inner
def _read_face(reader: Reader, text: Text, start: int) -> Token:
    """The longest listed emoticon that does not run into a word or out of a number."""
    face, end, size = ABSENT, start, 0
    c = _character(reader, text, start)
    for length in range(1, _LONGEST_FACE + 1):
        if c.kind == GAP:
            break
        here, letter, size = c.next, c.kind == LETTER, _append(reader.word, size, c)
        c = _character(reader, text, here)
        if length == 1 or not size or (letter and is_digit(peek(text, start - 1))):
            continue
        if c.kind == LETTER and c.entry & 255 != reader.word[size - 1]:
            continue
        found = find(reader.table, reader.word, size, False)
        if found != ABSENT:
            face, end = found, here
    return ABSENT if face == ABSENT or is_notation(reader.table, text, start, end) else face, end


@inner
def _read_mark(reader: Reader, text: Text, start: int, c: Character) -> Token:
    if c.kind == FACE:
        at_sign = text.bytes[start] == AT_SIGN and not is_alnum(peek(text, start - 1))
        end = skip_handle(text, c.next) if at_sign else c.next
        if c.entry & 255 == LESS_THAN:
            end, _ = read_tag(text, c.next)
        if end > c.next:
            return ABSENT, end
        face, end = _read_face(reader, text, start)
        if face != ABSENT:
            return face, end
        # A hyphen that leads into a word divides no clauses, even if the line ends there.
        wraps = is_letter(peek(text, start - 1)) and is_one_of(peek(text, c.next), _LINE_BREAKS)
        following = after(text, c.next, SPACES) if wraps else c.next
        if c.entry & 255 == HYPHEN and _character(reader, text, following).kind == LETTER:
            return ABSENT, c.next
    size = _append(reader.word, 0, c)
    if reader.grow and not has_room(reader.table, size):
        reader.status[0] = _DICTIONARY_FULL
    if reader.status[0] != _DONE:
        return ABSENT, c.next
    found = find(reader.table, reader.word, size, reader.grow)
    return NO_WORD if found == ABSENT else found, c.next


def index_words(dictionary: Dictionary) -> None:
    _index_words(with_frozen_cues(dictionary))


@kernel
def _index_words(dictionary: Dictionary) -> None:
    table = word_table(dictionary)
    for number in range(table.size[0]):
        first = table.offsets[number]
        word, size = table.bytes + first, table.offsets[number + 1] - first
        key = key_of(word, size)
        fill(probe(table, key, word, size), key, number)
        if number < COMMON_WORDS:
            add_to_sieve(table, pointer(dictionary.sieve), key)


@kernel
def _find_words(
    offsets: Offsets,
    text: Bytes,
    alphabet: AlphabetArrays,
    dictionary: Dictionary,
    grow: bool,
    cursor: Offsets,
    ids: Ids,
    ends: Offsets,
    spans: Offsets,
    letters: Bytes,
    status: Offsets,
) -> None:
    characters, shortest, longest, informal = alphabet
    reader = Reader(
        pointer(characters),
        shortest,
        longest,
        informal,
        len(characters) == 256,
        word_table(dictionary),
        dictionary.homographs_end,
        grow,
        pointer(letters),
        pointer(letters) + _RESPELT_BYTES,
        pointer(status),
        pointer(status) + 1,
    )
    i, at, n_ids = cursor[0], cursor[1], cursor[2]
    while i < len(ends):
        if at >= offsets[i + 1]:
            ends[i], i = n_ids, i + 1
            continue
        one = Text(pointer(text), offsets[i], offsets[i + 1])
        c = _character(reader, one, at)
        found, end = ABSENT, c.next
        if c.kind == LETTER:
            tagged = informal and is_in_hashtag(one, at)
            found, end = _read_word(reader, up_to_hump(one, at) if tagged else one, at, tagged)
        elif c.kind == MARK or c.kind == FACE:
            found, end = _read_mark(reader, one, at, c)
        if status[0] != _DONE:
            break
        start = at
        while found != ABSENT and at < end:
            entry, stop = found, end
            if found == _RUN_TOGETHER:
                cut = reader.cuts + (at - start)
                entry, stop = cut[0], start + cut[LONGEST_HASHTAG]
            if len(spans):
                spans[n_ids, 0], spans[n_ids, 1] = at, stop
            ids[n_ids], n_ids, at = entry, n_ids + 1, stop
        at = end
    cursor[0], cursor[1], cursor[2] = i, at, n_ids


def find_words(
    offsets: Offsets,
    text: Bytes,
    alphabet: AlphabetArrays,
    dictionary: Dictionary,
    grow: bool,
    cursor: Offsets,
    ids: Ids,
    ends: Offsets,
    spans: Offsets,
) -> int:
    longest = np.diff(offsets).max(initial=0)
    letters = np.empty(_RESPELT_BYTES + _MOST_GROWTH * longest + 8, np.uint8)
    status = np.full(1 + 5 * (LONGEST_HASHTAG + 1), _DONE, np.int64)  # and room for `cuts`
    _find_words(
        offsets,
        frozen(text),
        alphabet,
        with_frozen_cues(dictionary),
        grow,
        cursor,
        ids,
        ends,
        spans,
        letters,
        status,
    )
    return int(status[0])
