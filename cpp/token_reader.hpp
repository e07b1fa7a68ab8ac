// Reading one token at a time, whatever it is. This defines what a word is.
#pragma once

#include "context.hpp"
#include "informal.hpp"
#include "markup.hpp"

namespace emofast {
namespace {

// A reader's status is one of these, or a code point that the alphabet has yet to describe.
constexpr Index kDone = -1;
constexpr Index kDictionaryFull = -2;

// The words that may have been read and not yet looked up, for which a dictionary must keep room.
constexpr Index kMostWaiting = 192;

class TokenReader {
 public:
  TokenReader(Span<const Byte> buffer, const Alphabet& alphabet, const Dictionary& dictionary,
              bool grow, Span<Id> ids, Index n_ids, Matrix<Index> spans)
      : buffer_(buffer),
        alphabet_(alphabet),
        table_(dictionary),
        homographs_end_(dictionary.homographs_end),
        grow_(grow),
        ids_(ids),
        n_ids_(n_ids),
        spans_(spans) {}

  Index n_ids() const { return n_ids_; }
  Index status() const { return status_; }

 protected:
  // Reads up to one token and returns where it ends.
  Index read_token(const Text& text, Index start) {
    Character c = character(text, start);
    while (c.kind() == kGap && c.next < text.end) c = character(text, start = c.next);
    if (c.kind() == kLetter) {
      const bool tagged = in_hashtag(text, start);
      return read_word(tagged ? up_to_hump(text, start) : text, start, tagged);
    }
    if (c.kind() == kFace) {
      if (text[start] == '@' && !is_alnum(text[start - 1]))
        if (const Index end = skip_handle(text, c.next); end > c.next) return end;
      if (Byte(c.entry) == '<')
        if (const Index end = read_tag(text, c.next).end; end > c.next) return end;
      if (const Index end = read_face(text, start); end > start || status_ != kDone) return end;
      // A hyphen that leads into a word divides no clauses, even if the line ends there.
      const bool wraps = is_letter(text[start - 1]) && is_one_of(text[c.next], "\r\n");
      const Index next = wraps ? text.after(c.next, is_space) : c.next;
      if (Byte(c.entry) == '-' && character(text, next).kind() == kLetter) return c.next;
    }
    if ((c.kind() != kMark && c.kind() != kFace) || status_ != kDone) return c.next;
    const Id id = table_.find(word_, append(0, c), grow_);
    return emit(id == kAbsent ? kNoWord : id, start, c.next);
  }

  // Short cuts for hashtags and emoji. Returns where they end, or else `at`.
  EMOFAST_INLINE Index read_social(const Text& text, Index at) {
    if (text.bytes[at] == '#') return read_plain_hashtag(text, at);
    while (at < text.end && text.bytes[at] >= 0xE2) {
      Index next = at;
      const Character c = {alphabet_.characters[decode(text, next)], 0};
      if (c.kind() == kMark) {
        const Id id = table_.find_short({c.entry << 16 >> 16, 0});
        emit(id == kAbsent ? kNoWord : id, at, next);
      } else if (c.kind() != kSilent) {
        break;
      }
      at = next;
    }
    return at;
  }

  bool has_room(Index bytes) const {
    return table_.has_room(kMostWaiting + 1, kMostWaiting * kInlineBytes + bytes);
  }

  EMOFAST_INLINE bool in_hashtag(const Text& text, Index start) const {
    return alphabet_.informal && is_in_hashtag(text, start);
  }

  EMOFAST_INLINE Id in_context(Id id, const Text& text, Index start) const {
    if ((id > kNoWord) & (id < homographs_end_)) [[unlikely]]
      return sense_of(table_, id, text, start);
    return id;
  }

  Id look_up(const Byte* word, Index size) {
    const Id id = table_.find(word, size, grow_);
    if (id != kAbsent) return id;
    return alphabet_.informal ? find_respelt(table_, word, size) : kUnknownWord;
  }

  const Span<const Byte> buffer_;
  const Alphabet alphabet_;
  WordLookup table_;
  const Index homographs_end_;
  const bool grow_;
  const Span<Id> ids_;
  Index n_ids_;
  const Matrix<Index> spans_;
  Index status_ = kDone;
  Scratch<Byte> word_{kLeastRoom};

 private:
  static constexpr Index kLeastRoom = 512;  // bytes of `word_`, which grows for a longer word

  EMOFAST_INLINE Character character(const Text& text, Index at) {
    if (at >= text.end) return {std::uint64_t{kGap} << 56, at};
    Index code = is_bytewise(alphabet_) ? text.bytes[at++] : decode(text, at);
    if (code == '&' && alphabet_.informal) code = unescape(text, at);
    const Character found = {alphabet_.characters[code], at};
    if (found.kind() == kUnseen) status_ = code;
    return found;
  }

  EMOFAST_INLINE Index append(Index size, const Character& c) {
    if (size + 8 > word_.size()) word_.grow(2 * word_.size());
    store(word_ + size, c.entry);
    return size + c.size();
  }

  Index emit(Id id, Index start, Index end) {
    if (spans_.rows) spans_[n_ids_][0] = start, spans_[n_ids_][1] = end;
    ids_[n_ids_++] = id;
    return end;
  }

  // A short cut through letters of one or two bytes: Latin, Greek, Cyrillic, Hebrew and Arabic.
  EMOFAST_INLINE void read_short_letters(Text text, Index& at, Index& size, Index& length) const {
    const std::uint64_t* const characters = alphabet_.characters.data;
    Byte* const word = word_;
    for (const Index stop = smaller(text.end - 1, at + kLeastRoom / 8); at < stop; ++length) {
      const Byte first = text.bytes[at], second = text.bytes[at + 1];
      const bool two = (first & 0xE0) == 0xC0 && (second & 0xC0) == 0x80;
      const Character c = {characters[two ? (first & 0x1F) << 6 | (second & 0x3F) : first], 0};
      if ((first >= 0x80) != two || c.kind() != kLetter) break;
      store(word + size, c.entry);
      size += c.size(), at += 1 + two;
    }
  }

  // Reads a listed contraction, whatever has become of its apostrophe: "don’t", "donâ€™t", "don?t".
  Index read_contraction(const Text& text, Index start) {
    constexpr Index kLongestDamage = 24;  // an apostrophe that was decoded wrongly more than once
    const Index head = text.after(start, is_letter);
    Index tail = head;
    while (tail < head + kLongestDamage && (text[tail] >= 0x80 || is_one_of(text[tail], "?;")))
      ++tail;
    const bool accent = tail == head + 2 && text[head] > 0xC2;
    if (head == start || tail == head || accent) return start;
    const Index end = text.after(tail, is_letter), size = head - start + 1 + end - tail;
    if (end == tail || end > tail + 2 || size > kInlineBytes || is_digit(text[end])) return start;
    Byte* to = word_;
    for (Index at = start; at < end; at = at == head ? tail : at + 1)
      *to++ = at == head ? '\'' : text.bytes[at] | 32;
    const Id id = table_.find(word_, size);
    return id == kAbsent ? start : emit(id, start, end);
  }

  Index read_hashtag(Index start, Index size) {
    Id words[kLongestHashtag];
    Index ends[kLongestHashtag];
    if (!cut_into_words(table_, word_, size, Id(homographs_end_), words, ends))
      return emit(kUnknownWord, start, start + size);
    for (Index at = 0; at < size; at = ends[at]) emit(words[at], start + at, start + ends[at]);
    return start + size;
  }

  EMOFAST_INLINE Index read_word(const Text& text, Index start, bool tagged) {
    if (alphabet_.informal && !grow_)
      if (const Index end = tagged ? start : read_contraction(text, start); end > start) return end;
    Index size = 0, length = 0, end = start;
    if (!is_bytewise(alphabet_)) read_short_letters(text, end, size, length);
    for (Character c = character(text, end);; c = character(text, end = c.next)) {
      if (c.kind() == kSilent) continue;
      if (c.kind() != kLetter && (c.kind() != kJoiner || character(text, c.next).kind() != kLetter))
        break;
      size = append(size, c), ++length;
    }
    if (grow_ && !has_room(size)) status_ = kDictionaryFull;
    if (status_ != kDone || length < alphabet_.shortest || length > alphabet_.longest) return end;
    if (alphabet_.informal && starts_address(text, start, end))
      return larger(end, skip_address(text, end));
    return emit_word(text, start, end, size, tagged);
  }

  // Of the word in `word_`.
  EMOFAST_INLINE Index emit_word(const Text& text, Index start, Index end, Index size,
                                 bool tagged) {
    const Id id = look_up(word_, size);
    if (id == kUnknownWord && tagged && !grow_ && size == end - start && size <= kLongestHashtag)
      return read_hashtag(start, size);
    return emit(in_context(id, text, start), start, end);
  }

  // Reads the longest listed emoticon that does not run into a word or out of a number.
  Index read_face(const Text& text, Index start) {
    constexpr int kLongestFace = 5;  // characters, as in ">:-))"
    Id face = kAbsent;
    Index size = 0, end = start;
    Character c = character(text, start);
    for (int length = 1; length <= kLongestFace && c.kind() != kGap; ++length) {
      const Index here = c.next;
      const bool letter = c.kind() == kLetter;
      size = append(size, c);
      c = character(text, here);
      if (length == 1 || !size || (letter && is_digit(text[start - 1]))) continue;
      if (c.kind() == kLetter && c.entry << 56 >> 56 != word_[size - 1]) continue;
      if (const Id id = table_.find(word_, size); id != kAbsent) face = id, end = here;
    }
    if (face == kAbsent || status_ != kDone || is_notation(table_, text, start, end)) return start;
    return emit(face, start, end);
  }

  // A hashtag of letters alone, with a space after it.
  Index read_plain_hashtag(const Text& text, const Index sign) {
    const Index first = sign + 1;
    if (first + kWindow > buffer_.size) return sign;
    const Byte* window = text.bytes + first;
    const Mask inside = text.end - first < kWindow ? (Mask{1} << (text.end - first)) - 1 : ~Mask{0};
    const Mask lower = mask_of(window, [](auto b) { return b - 'a' < 26; }) & inside;
    const Mask upper = mask_of(window, [](auto b) { return b - 'A' < 26; }) & inside;
    const Index size = __builtin_ctzll(~(lower | upper) | Mask{1} << 63);
    if (!size || size > kLongestHashtag || text[first + size] > ' ') return sign;
    const Mask humps = upper & (lower << 1 | (upper << 1 & lower >> 1));
    Index start = 0;
    for (Mask ends = (humps & ((Mask{1} << size) - 1)) | Mask{1} << size; ends; ends &= ends - 1) {
      const Index end = __builtin_ctzll(ends);
      store(+word_, load<Vector<Byte, 16>>(window + start) | 32);
      store(word_ + 16, load<Vector<Byte, 16>>(window + start + 16) | 32);
      const Text piece = {text.bytes, text.begin, end < size ? first + end : text.end};
      emit_word(piece, first + start, first + end, end - start, true);
      start = end;
    }
    return first + size;
  }
};

}  // namespace
}  // namespace emofast
