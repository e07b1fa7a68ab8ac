"""What informal writing needs: addresses and handles are not words, stretched words and those of a
hashtag are, and a capital in mid-sentence makes a name of "Joy".
"""

from emofast._kernels.jit.characters import (
    HASH,
    Text,
    has,
    is_alnum,
    is_lower,
    is_upper,
    peek,
    spelt,
)
from emofast._kernels.jit.compiling import inner
from emofast._kernels.jit.dictionary import ABSENT, WordTable, find
from emofast._kernels.jit.memory import Pointer

# The first ids of a model's dictionary; see emofast/emotion/table.py.
UNKNOWN_WORD, NO_WORD = 0, 1
LONGEST_RESPELT = 64

AT_SIGN, HYPHEN, _DOT, _SLASH, _UNDERSCORE, SPACE, _APOSTROPHE, _S, _COMMA = b"@-./_ 's,"
_JOINS = tuple(b".@-_+")
_SCHEME, _WWW, _FORUM, _USER = map(spelt, ["://", "www.", "r/", "u/"])
_VERBS, _OF = (
    tuple(map(spelt, [" is ", " was ", " has ", " said", " and i ", "'s "])),
    spelt(" of "),
)
_DOMAINS = tuple((spelt(d), len(d)) for d in ["com", "org", "net", "edu", "gov", "io", "co.uk"])


@inner
def _is_top_level_domain(text: Text, at: int) -> bool:
    for domain, size in _DOMAINS:
        if has(text, at, domain) and not is_alnum(peek(text, at + size)):
            return True
    country = is_lower(peek(text, at)) and is_lower(peek(text, at + 1))
    return country and peek(text, at + 2) == _SLASH


@inner
def starts_address(text: Text, start: int, end: int) -> bool:
    """Whether the word at [start, end) begins a URL, domain, e-mail address or forum path."""
    if has(text, end, _SCHEME) or (has(text, start, _WWW) and is_alnum(peek(text, start + 4))):
        return True
    if has(text, start, _FORUM) or has(text, start, _USER):
        return is_alnum(peek(text, start + 2))
    mail = False
    for at in range(end, end + 128):
        byte = peek(text, at)
        if is_alnum(byte):
            continue
        if byte not in _JOINS or not is_alnum(peek(text, at + 1)):
            return False
        if byte == _DOT and (mail or _is_top_level_domain(text, at + 1)):
            return True
        mail |= byte == AT_SIGN
    return False


@inner
def skip_address(text: Text, at: int) -> int:
    """Punctuation at the end of an address belongs to the sentence."""
    end = at
    while SPACE < peek(text, at) < 127:
        if is_alnum(peek(text, at)) or peek(text, at) == _SLASH:
            end = at + 1
        at += 1
    return end


@inner
def skip_handle(text: Text, start: int) -> int:
    at = start
    while True:
        byte = peek(text, at)
        joins = byte in (HYPHEN, _DOT) and at > start and is_lower(peek(text, at + 1))
        if not (is_alnum(byte) or byte == _UNDERSCORE or joins):
            return at
        at += 1


@inner
def _is_hump(text: Text, at: int) -> bool:
    """Whether a capital starts a word in mid-run, as twice in "#IAmHappy"."""
    before, after = peek(text, at - 1), peek(text, at + 1)
    return is_upper(peek(text, at)) and (is_lower(before) or (is_upper(before) and is_lower(after)))


@inner
def is_in_hashtag(text: Text, start: int) -> bool:
    """Of a token's start. Only a hashtag's earlier word can have ended at a hump."""
    return peek(text, start - 1) == HASH or _is_hump(text, start)


@inner
def up_to_hump(text: Text, start: int) -> Text:
    """The text, cut off at the next hump if that is where the word at `start` ends."""
    at = start + 1
    while is_alnum(peek(text, at)):
        if _is_hump(text, at):
            return Text(text.bytes, text.begin, at)
        at += 1
    return text


@inner
def is_written_as_name(text: Text, start: int) -> bool:
    """A capitalised word that does something, or that follows a comma or a word in lower case."""
    if not (is_upper(peek(text, start)) and is_lower(peek(text, start + 1))):
        return False
    after, before = start + 1, start - 2
    while is_lower(peek(text, after)):
        after += 1
    for verb in _VERBS:
        if has(text, after, verb):
            return True
    if peek(text, start - 1) != SPACE or has(text, start - 4, _OF):
        return False
    while is_lower(peek(text, before)):
        before -= 1
    follows_lower_case = before < start - 2 and not is_upper(peek(text, before))
    return follows_lower_case or peek(text, start - 2) == _COMMA


@inner
def find_respelt(table: WordTable, word: Pointer, size: int, shorter: Pointer) -> int:
    """The entry for a word that is not listed as it is spelt: that of its owner ("dog's"), or of
    the word with its stretched letters cut to two or to one ("goood", "angryyy", "happyy").
    """
    if word[0] < 0x80 and not is_lower(word[0]):
        return NO_WORD
    owned = size > 2 and word[size - 2] == _APOSTROPHE and word[size - 1] == _S
    found = find(table, word, size - 2, False) if owned else ABSENT
    singles = stretches = 0
    may_be_stretched = size <= LONGEST_RESPELT and word[size - 1] < 0x80
    while found == ABSENT and may_be_stretched and singles < 1 << min(stretches, 3):
        at = n = stretches = 0
        while at < size:
            run = 1
            while at + run < size and word[at + run] == word[at]:
                run += 1
            stretched = run > 2 or (run == 2 and at + run == size and size > 4)
            single = run == 1 or (stretched and singles >> min(stretches, 2) & 1 == 1)
            shorter[n] = shorter[n + 1] = word[at]
            at, n, stretches = at + run, n + 2 - single, stretches + stretched
        found = find(table, shorter, n, False) if n < size else ABSENT
        singles += 1
    return UNKNOWN_WORD if found == ABSENT else found
