"""What informal writing needs: addresses and handles are not words, while stretched words and those
of a hashtag are.
"""

from emofast._kernels.jit.characters import (
    HASH,
    SPACE,
    Text,
    has,
    is_alnum,
    is_lower,
    is_upper,
    peek,
    spelt,
)
from emofast._kernels.jit.compiling import inner
from emofast._kernels.jit.dictionary import (
    ABSENT,
    COMMON_WORDS,
    INLINE_BYTES,
    NO_WORD,
    UNKNOWN_WORD,
    WordLookup,
    find,
)
from emofast._kernels.jit.memory import Pointer

LONGEST_RESPELT = 64  # bytes; anything longer is not a stretched word
LONGEST_HASHTAG = 32  # letters that are cut into words
_RANKS_BY_LENGTH = (0, 1 << 6, 1 << 10, 1 << 13)  # nearly any two or three letters are a rare word
_COST_OF_CUT = 4  # bits, so that fewer and longer words win
_UNREACHED = 1 << 20  # more than any cut costs
_LONGEST_ADDRESS = 128  # bytes in which to find the domain

AT_SIGN, HYPHEN, _DOT, _SLASH, _UNDERSCORE, APOSTROPHE, _S = b"@-./_'s"
_JOINS = tuple(b".@-_+")
_SCHEME, _WWW, _FORUM, _USER = map(spelt, ["://", "www.", "r/", "u/"])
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
    for at in range(end, end + _LONGEST_ADDRESS):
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
def cut_into_words(
    table: WordLookup, letters: Pointer, size: int, first_common: int, words: Pointer, ends: Pointer
) -> bool:
    """Cut a run of letters into the likeliest listed words.

    Entries stand in order of frequency, so a word costs the logarithm of its id. Writes the word
    that starts at each cut, and where it ends. `ends` has room for the working too.
    """
    costs, last_words, last_starts = ends + (size + 1), ends + 2 * (size + 1), ends + 3 * (size + 1)
    for at in range(size + 1):
        costs[at] = _UNREACHED if at else 0
    for start in range(size):
        for n in range(1, 0 if costs[start] == _UNREACHED else min(size - start, INLINE_BYTES) + 1):
            found = find(table, letters + start, n, False)
            is_rare = n < 4 and found >= first_common + _RANKS_BY_LENGTH[n]
            if is_rare or not 0 <= found < COMMON_WORDS:
                continue
            bits = 8
            while found >> bits:
                bits += 1
            cost = costs[start] + _COST_OF_CUT + bits
            if cost < costs[start + n]:
                costs[start + n], last_words[start + n], last_starts[start + n] = cost, found, start
    end = 0 if costs[size] == _UNREACHED else size
    while end:
        start = last_starts[end]
        words[start], ends[start], end = last_words[end], end, start
    return bool(costs[size] != _UNREACHED)


@inner
def find_respelt(table: WordLookup, word: Pointer, size: int, shorter: Pointer) -> int:
    """The entry for a word that is not listed as it is spelt: that of its owner ("dog's"), or of
    the word with its stretched letters cut to two or to one ("goood", "angryyy", "happyy").
    """
    if word[0] < 0x80 and not is_lower(word[0]):
        return NO_WORD
    owned = size > 2 and word[size - 2] == APOSTROPHE and word[size - 1] == _S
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
