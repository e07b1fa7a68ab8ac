"""The two tokenisers against each other, and the C++ one's 64-byte path against its plain one."""

import random
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from emofast.text.alphabet import folded_bytes, informal_writing, paper_letters, word_characters
from emofast.text.folding import Folding
from emofast.text.strings import Packed, pack
from emofast.text.words import Cue, Vocabulary

ALPHABETS = {
    "informal": informal_writing(),
    "paper": paper_letters(),
    "lower": word_characters(True, 2),
    "cased": word_characters(False, 1),
    "bytes": folded_bytes("o.-", 3),
}
HOMOGRAPHS = ["mr", "joy", "b", "hope", "miss", "cried"]
CUES = {
    "miss": Cue.TITLE,
    "cried": Cue.SPEECH,
    "hope": Cue.NAME,
    "good": Cue.VERB,
    "dog": Cue.NAME | Cue.UNIT,
    "so": Cue.JOINS_NAMES,
    "a": Cue.BEFORE_NOUN,
    "i": Cue.NEVER_NAME,
}
LISTED = """
    good god happy angry dog so a i don't com www r cafe καλημερα twelve_bytes twelveletter
    thirteenbytes incomprehensibilities . , ! ? - : ; ( ) < > @ / :) :-) :( :d :p ;) <3 </3 ^_^
    :3 -_- >:( :'( =) :/ :)) 😀 ❤
""".split()  # noqa: SIM905
PIECES = """
    Joy JOY Hope B Good goooood happyy haaaapppyyy sooo dog's dogs' DON’T x 7 42 3 D P café café
    İ ß ǅ ﷺ ㌀ Ｊｏｙ 漢字 👍🏽 ❤️ … — ’ ‐ ` ' " _ + = ^ | [ ] # * % & \\ http:// https://t.co/Ab1
    www. WWW.x .com .org .co.uk .de/ me@mail.net @user r/ u/ /r/ &amp; &AMP;amp; &lt; &gt; &quot;
    &nbsp; &rsquo; &hellip; &mdash; &#39; &#x1F600; &#233; &#55357; &#1114112; &#; &#x; &#12a; &#0;
    #SoHappy #IAmJoy #aBé'sGood #sohappy #iangrydog #sox Miss cried Dog I ," ” donâ€™t don�t don?t
    <b> </em> <br/> <a href=x> <blockquote> &lt;i&gt; { $ (a): Hope:
""".split()  # noqa: SIM905
PIECES += [
    *LISTED,
    "a" * 31,
    "Ab" * 32,
    "o" * 70,
    "\n",
    "-\n",
    "\r\n",
    "\t",
    "\0",
    "\u200b",
    "\u200d",
    "\u0301",
]
BROKEN = [b"\x80", b"\xc3", b"\xe2\x80", b"\xf0\x9f\x98", b"\xff", b"\xc1\x81", b"\xf7\xbf\xbf\xbf"]

each_alphabet = pytest.mark.parametrize("alphabet", ALPHABETS.values(), ids=ALPHABETS)
with_and_without_growth = pytest.mark.parametrize("grow", [False, True], ids=["fixed", "growing"])


def packed(texts):
    offsets = np.cumsum([0, *map(len, texts)], dtype=np.int64)
    return Packed(offsets, np.frombuffer(b"".join(texts), np.uint8))


def thick_texts(seed, n):
    rng = random.Random(seed)
    pieces = [piece.encode() for piece in PIECES] + BROKEN
    plain = [piece for piece in pieces if piece.isalpha()]

    def text():
        chosen = pieces + plain * rng.choice([0, 0, 20])
        parts = rng.choices(chosen, k=rng.choice([0, 1, 2, 3, 8, 40]))
        spaces = rng.choice([0.1, 0.5, 0.9])
        return b"".join(b" " * (rng.random() < spaces) + part for part in parts)

    return [text() for _ in range(n)]


def model_vocabulary(grow=False):
    words = ["<unknown>", "<no word>", *HOMOGRAPHS, *LISTED]
    cues = np.array([CUES.get(word, 0) for word in words], np.uint8)
    end = 0 if grow else 2 + len(HOMOGRAPHS)
    return Vocabulary(pack(words), grow=grow, cues=cues, homographs_end=end)


def read(texts, alphabet, grow, spans):
    """Each text's words, spelt out since new ids come in no fixed order, and their spans."""
    vocabulary = model_vocabulary(grow)
    words = vocabulary.find(packed(texts), alphabet, spans)
    offsets, data, _ = vocabulary.packed
    spellings = [data[begin:end].tobytes() for begin, end in pairwise(offsets)]
    found = [spellings[i] for i in words.ids]
    return [found[begin:end] for begin, end in pairwise([0, *words.ends])], words.spans


def assert_all_paths_agree(on_both, texts, alphabet, grow):
    (expected, expected_spans), (words, spans) = on_both(read, texts, alphabet, grow, True)
    for other in words, *(found for found, _ in on_both(read, texts, alphabet, grow, False)):
        for text, *pair in zip(texts, other, expected, strict=True):
            assert pair[0] == pair[1], text
    assert_array_equal(spans, expected_spans)


@each_alphabet
@with_and_without_growth
def test_punctuation_addresses_entities_and_emoticons(on_both, alphabet, grow):
    assert_all_paths_agree(on_both, thick_texts(0, 4000), alphabet, grow)


@each_alphabet
@with_and_without_growth
def test_arbitrary_bytes(on_both, alphabet, grow):
    rng = np.random.default_rng(0)
    bounds = zip(rng.choice([128, 128, 224], 2000), rng.integers(0, 150, 2000), strict=True)
    texts = [rng.integers(0, top, size, np.uint8).tobytes() for top, size in bounds]
    assert_all_paths_agree(on_both, [*texts, rng.bytes(5000)], alphabet, grow)


@given(st.lists(st.text(st.characters())), st.sampled_from(sorted(ALPHABETS)), st.booleans())
def test_arbitrary_unicode(on_both, texts, name, grow):
    encoded = [text.encode(errors="surrogatepass") for text in texts]
    assert_all_paths_agree(on_both, encoded, ALPHABETS[name], grow)


@each_alphabet
def test_words_that_outgrow_the_dictionary(on_both, alphabet):
    many = " ".join(f"w{i}" + "x" * (i % 20) for i in range(9000))
    texts = [many.encode(), "ǆ㌀".encode() * 40_000, b"last"]
    assert_all_paths_agree(on_both, texts, alphabet, True)


def test_a_text_is_read_alike_beside_any_other(kernels, using):
    texts = [b"plan B", b"and", b"a", b"@dog", b"7", b":D", b"\xc3", b"\xa9", *thick_texts(1, 300)]
    with using(kernels):
        together, _ = read(texts, informal_writing(), False, False)
        alone = [read([text], informal_writing(), False, False)[0][0] for text in texts]
    assert together == alone


def test_informal_writing(kernels, using):
    text = "Sooo HAPPYY:-) @me, dog's at https://t.co/x. Joy met Joy &lt;3 Café❤️"
    with using(kernels):
        (words,), _ = read([text.encode()], informal_writing(), False, False)
    expected = "so happy :-) , dog <unknown> . joy <unknown> <unknown> <3 cafe ❤"
    assert b" ".join(words).decode() == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Miss Hope. miss Dog, Miss I", "mr hope . miss dog , miss i"),
        ('"So," Dog cried. dog cried', "so , dog <no word> . dog cried"),
        ("JOY: a Joy", "<unknown> : a joy"),
        ("so<br />happy <em>a</em> donâ€™t", "so happy a don't"),
        ("#soangry #soxyz", "so angry <unknown>"),
        ("i <3 a <3 dog so:3 so :3", "i <3 a < <no word> dog so : <no word> so :3"),
        ("so-\nhappy", "so happy"),
    ],
)
def test_context_decides_what_a_token_is(kernels, using, text, expected):
    with using(kernels):
        (words,), _ = read([text.encode()], informal_writing(), False, False)
    assert b" ".join(words).decode() == expected


def test_the_hash_tables_are_identical(on_both):
    rng = random.Random(0)
    words = [rng.randbytes(rng.randrange(1, 40)).replace(b"\0", b"0") for _ in range(3000)]
    first, second = on_both(lambda: Vocabulary(packed(words)).arrays)
    assert np.count_nonzero(first.slots[:, 3]) == len(set(words))
    assert_array_equal(first.slots, second.slots)
    assert_array_equal(first.sieve, second.sieve)


@given(
    st.lists(st.text(st.characters()) | st.text("ab\0é\ud83d\ude00😀") | st.none()),
    st.integers(0, 3),
    st.integers(0, 9),
    st.sampled_from([2, 9, 30, 9000]),
)
def test_pack_strings(kernels, strings, begin, most, capacity):
    begin = min(begin, len(strings))
    offsets, text = np.full(most + 1, 2, np.int64), np.zeros(capacity, np.uint8)
    n = kernels.pack_strings(strings, begin, np.empty(0, np.uint8), offsets, text)

    block = strings[begin : begin + most]
    encoded = [string.encode(errors="surrogatepass") for string in block[:n]]
    assert [text[a:b].tobytes() for a, b in pairwise(offsets[: n + 1])] == encoded
    assert not text[:2].any()
    assert n == len(block) or block[n] is None or offsets[n] + 4 * len(block[n]) > capacity


FOLDING = Folding(lambda c: {"é": "", "ж": "15 bytes: жжx"}.get(c, c.lower()))


STRETCHES = st.sampled_from(
    [*"aZ@[\0éÉжŁ漢\ud83d😀", "@AZ[`az{" * 2, "Plain ASCII, and a lot of it."]
)


@given(st.lists(st.lists(STRETCHES).map("".join)))
def test_strings_are_folded_as_they_are_packed(kernels, using, strings):
    with using(kernels):
        offsets, data, _ = pack(strings, capacity=1, folding=FOLDING)
    folded = [s.replace("é", "").replace("ж", "15 bytes: жжx").lower() for s in strings]
    expected = [string.encode(errors="surrogatepass") for string in folded]
    assert [data[a:b].tobytes() for a, b in pairwise(offsets)] == expected
