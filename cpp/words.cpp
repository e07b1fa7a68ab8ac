// Finding the words of UTF-8 texts and looking them up.
//
// `read_plain` gives the same words as `read_token` for plain ASCII, 64 bytes at a time, and hands
// over for the one token that is anything else.
#include "token_reader.hpp"

namespace emofast {
namespace {

class Tokeniser : public TokenReader {
 public:
  using TokenReader::TokenReader;

  // Reads a text from `at` on. Stops short of its end, between tokens, if status() says why.
  Index read(const Index* offsets, Index at) {
    const Text text = {buffer_.data, offsets[0], offsets[1]};
    while (at < text.end) {
      if (grow_ && !has_room(0)) return status_ = kDictionaryFull, at;
      at += text.bytes[at] == ' ' && at + 1 < text.end && gaps_.has(' ');
      if (!is_odd(text, at)) {
        if (!read_plain(text, offsets, at)) continue;
        if (at >= text.end) break;
      }
      if (const Index next = alphabet_.informal && !grow_ ? read_social(text, at) : at; next > at) {
        at = next;
        continue;
      }
      const Index next = read_token(text, at);
      if (status_ != kDone) break;
      at = next;
    }
    return at;
  }

  // Lookups wait until their slots have had time to arrive in the cache.
  void look_up_waiting() {
    const WordLookup table = table_;
    for (const Waiting *word = waiting_, *end = word + n_waiting_; word < end; ++word) {
      const Key key = {word->low, std::uint32_t(word->high)};
      Id id = table.find_short(key, word->home);
      if (id == kAbsent) [[unlikely]] {
        const Byte* bytes = reinterpret_cast<const Byte*>(word);
        id = look_up(bytes, std::strlen(reinterpret_cast<const char*>(bytes)));
      }
      *word->id = in_context(id, {buffer_.data, word->text[0], word->text[1]}, word->start);
    }
    n_waiting_ = 0;
  }

 private:
  static constexpr Index kBatch = kMostWaiting - kWindow;  // leaves room for one more window

  struct Waiting {
    std::uint64_t low, high;  // the word, padded with zeros
    Slot* home;
    Id* id;
    const Index* text;  // its two offsets
    Index start;
  };

  // Whether the token at `at` is sure to need read_token.
  EMOFAST_INLINE bool is_odd(const Text& text, Index at) const {
    const Byte first = text.bytes[at];
    return (first >= 0x80 && !is_bytewise(alphabet_)) || first == '#' || first == '@' ||
           in_hashtag(text, at);
  }

  // The bytes that a line break follows.
  EMOFAST_INLINE static Mask wraps(const Byte* window) {
    return mask_of(window + 1, [](auto b) { return (b == '\n') | (b == '\r'); });
  }

  // Reads the plain tokens of one window and steps over them. Returns whether the next token
  // needs read_token.
  EMOFAST_INLINE bool read_plain(const Text& text, const Index* offsets, Index& at) {
    const Byte* window = text.bytes + at;
    __builtin_prefetch(window + 8 * kWindow);
    Byte padded[kWindow + sizeof(Bytes)];
    if (at + Index(sizeof padded) > buffer_.size) [[unlikely]] {
      std::memset(padded, 0, sizeof padded);
      window = static_cast<const Byte*>(std::memcpy(padded, window, buffer_.size - at));
    }
    const Index left = text.end - at;
    const Mask inside = left < kWindow ? (Mask{1} << left) - 1 : ~Mask{0};
    const Mask gaps = gaps_.test(window) | ~inside;
    Mask letters = letters_.test(window) & inside, marks = 0, joiners = 0;
    if (alphabet_.informal) {
      joiners = joiners_.test(window) & letters << 1 & letters >> 1;
      const Mask lone_faces = faces_.test(window) & gaps >> 1 & ~wraps(window);
      marks = ((marks_.test(window) & ~(letters << 1 & letters >> 1)) | lone_faces) & inside;
      letters |= joiners;
    } else if (is_bytewise(alphabet_)) {
      letters |= mask_of(window, [](auto b) { return b >= 0x80; }) & inside;
    }

    // Stop before the first odd byte, and before a word that touches it. What the last byte is
    // may depend on the next window.
    const Mask odd = ~(letters | marks | gaps);
    Index stop = __builtin_ctzll(odd | Mask{1} << 63);
    const bool hand_over = stop < 63 || (letters << 1 | 1) == ~Mask{0};
    const Mask breaks = ~letters & ((Mask{1} << stop) - 1);
    if (stop < left) stop = breaks ? 64 - __builtin_clzll(breaks) : 0;
    const Mask wanted = (Mask{1} << stop) - 1;

    Mask starts = ((letters & ~(letters << 1)) | marks) & wanted;
    Mask lasts = ((letters & ~(letters >> 1)) | marks) & wanted;
    if (spans_.rows) note_spans(at, starts, lasts);
    Waiting* waiting = waiting_ + n_waiting_;
    Id* id = ids_.data + n_ids_;
    const WordLookup table = table_;
    const Bytes to_lower = splat<Bytes>(Byte(alphabet_.characters['A']) & ('a' - 'A'));
    const Index shortest = alphabet_.shortest;
    for (; starts; starts &= starts - 1, lasts &= lasts - 1) {
      const int start = __builtin_ctzll(starts), size = __builtin_ctzll(lasts) + 1 - start;
      if (size > kInlineBytes) [[unlikely]] {
        if (size <= alphabet_.longest) *id++ = look_up_long(text, at + start, size);
        continue;
      }
      const Bytes raw = padded_word(window + start, size);
      const auto word = Vector<std::uint64_t, 16>(raw | (Bytes(raw - 'A' < 26) & to_lower));
      store(waiting, word);
      waiting->home = table.home({word[0], std::uint32_t(word[1])});
      waiting->id = id;
      waiting->text = offsets;
      waiting->start = at + start;
      __builtin_prefetch(waiting->home);
      waiting += size >= shortest;
      id += size >= shortest;
    }
    n_waiting_ = waiting - waiting_;
    n_ids_ = id - ids_.data;
    if (n_waiting_ >= kBatch) look_up_waiting();
    at = smaller(at + stop, text.end);
    return hand_over;
  }

  void note_spans(Index at, Mask starts, Mask lasts) {
    for (Index i = n_ids_; starts; starts &= starts - 1, lasts &= lasts - 1) {
      const Index start = at + __builtin_ctzll(starts), end = at + __builtin_ctzll(lasts) + 1;
      spans_[i][0] = start, spans_[i][1] = end;
      i += end - start >= alphabet_.shortest && end - start <= alphabet_.longest;
    }
  }

  Id look_up_long(const Text& text, Index start, Index size) {
    if (is_bytewise(alphabet_)) return in_context(look_up(text.bytes + start, size), text, start);
    for (Index i = 0; i < size; ++i) word_[i] = Byte(alphabet_.characters[text.bytes[start + i]]);
    return in_context(look_up(word_, size), text, start);
  }

  const ByteSet gaps_{alphabet_, kGap}, letters_{alphabet_, kLetter}, joiners_{alphabet_, kJoiner},
      marks_{alphabet_, kMark}, faces_{alphabet_, kFace};
  Waiting waiting_[kMostWaiting];
  Index n_waiting_ = 0;
};

}  // namespace

template <Isa>
void index_words(Dictionary dictionary) {
  constexpr Index kBatch = 64;  // words whose slots are fetched into the cache together
  const WordLookup table(dictionary);
  const Byte* const bytes = dictionary.bytes.data;
  const Index* const offsets = dictionary.offsets.data;
  for (Index first = 0; first < dictionary.size[0]; first += kBatch) {
    const Index last = smaller(first + kBatch, dictionary.size[0]);
    Key keys[kBatch];
    for (Index id = first; id < last; ++id) {
      const Byte* word = bytes + offsets[id];
      const Index size = offsets[id + 1] - offsets[id];
      Byte padded[sizeof(Bytes)] = {};
      if (offsets[id] + Index(sizeof padded) > dictionary.bytes.size) [[unlikely]]
        word = static_cast<const Byte*>(std::memcpy(padded, word, size));
      keys[id - first] = key_of(word, size);
      __builtin_prefetch(table.home(keys[id - first]), 1);
    }
    for (Index id = first; id < last; ++id) {
      const Key key = keys[id - first];
      const Index size = offsets[id + 1] - offsets[id];
      *table.probe(table.home(key), key, bytes + offsets[id], size) = {key.low, key.high,
                                                                       Id(id + 1)};
      if (id < kCommonWords) table.add_to_sieve(key);
    }
  }
}

// `cursor` holds the text, the byte and the number of ids reached, so that a call can go on after
// Python has grown the dictionary or the alphabet.
template <Isa>
Index find_words(Span<const Index> offsets, Span<const Byte> text, Alphabet alphabet,
                 Dictionary dictionary, bool grow, Span<Index> cursor, Span<Id> ids,
                 Span<Index> ends, Matrix<Index> spans) {
  Tokeniser tokeniser(text, alphabet, dictionary, grow, ids, cursor[2], spans);
  Index i = cursor[0], at = cursor[1];
  for (; i < ends.size; ++i) {
    at = tokeniser.read(&offsets[i], at);
    if (tokeniser.status() != kDone) break;
    ends[i] = tokeniser.n_ids();
  }
  tokeniser.look_up_waiting();
  cursor[0] = i, cursor[1] = at, cursor[2] = tokeniser.n_ids();
  return tokeniser.status();
}

EMOFAST_EMIT(index_words);
EMOFAST_EMIT(find_words);

}  // namespace emofast
