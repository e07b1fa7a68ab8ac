// Finding the sentences and the paragraphs of UTF-8 texts.
//
// A sentence can end only at a gap. `Cutter::consider` decides each gap by what stands on either
// side of it, and `candidates` passes over the gaps after plain words, 64 bytes at a time.
#include "gaps.hpp"

namespace emofast {
namespace {

// What a word says of the full stop beside it; see emofast/text/sentences.py.
enum Stop : Byte { kAbbreviation = 1, kLeadsOn = 2, kBeforeNumber = 4, kOpensSentence = 8 };

constexpr Index kLongestAbbreviation = 8, kLongestPronoun = 3;

inline bool is_bullet(const Text& text, Index at) {
  const Index mark = at + 1 + is_digit(text[at + 1]);
  if (is_digit(text[at])) return is_one_of(text[mark], ".)") && text[mark + 1] == ' ';
  return (is_one_of(text[at], "-*") && text[at + 1] == ' ') || text.has(at, "•");
}

class Cutter {
 public:
  Cutter(const Dictionary& dictionary, bool paragraphs, Index* edges)
      : table_(dictionary), paragraphs_(paragraphs), edge_(edges) {}

  const Index* last_edge() const { return edge_; }
  void cut(Index at) { *++edge_ = at; }

  // Cuts after the gap at `at` if a sentence ends there. Returns how far the text is decided.
  Index consider(const Text& whole, const Index at) {
    const Text text = {whole.bytes, *edge_, whole.end};
    // By far the commonest cases, which the rest would decide alike.
    if (text.bytes[at] == ' ' && is_alnum(text[at - 2]) && !paragraphs_) {
      const Byte last = text.bytes[at - 1], next = text[at + 1];
      if (is_letter(next) && is_one_of(last, ".!?")) {
        if (last != '.' || is_full_stop(text, at - 1, at + 1)) cut(at + 1);
        return at + 1;
      }
      if ((is_alnum(next) || next == '[') && is_one_of(last, ")]\"'*_")) return at + 1;
    }
    const Index begin = text.before(at, is_space);
    Gap gap = read_gap(text, begin);
    if (gap.end == begin) {
      if (!paragraphs_ && lacks_its_space(text, at)) cut(at);
      return at;
    }
    // Emoji after a sentence belong to it.
    bool emoji = false;
    while (gap.line_breaks < 2) {
      const Index size = emoji_at(text, gap.end) + face_at(text, gap.end);
      if (!size) break;
      gap = read_gap(text, gap.end + size), emoji = true;
    }
    if (gap.end >= text.end) return gap.end;
    const bool ends =
        gap.line_breaks >= 2 || (!paragraphs_ && ends_sentence(text, begin, gap, emoji));
    if (ends && read_gap(text, text.begin).end < gap.end) cut(gap.end);
    return gap.end;
  }

 private:
  // "It was late.We left"
  bool lacks_its_space(const Text& text, Index at) const {
    const bool opens = is_capitalised(text, at) || (text[at] == 'I' && !is_alnum(text[at + 1]));
    if (!opens || !is_one_of(text[at - 1], ".!?")) return false;
    const Index stop =
        text.before(at, [](Byte b) { return is_one_of(b, "!?"); }) - (text[at - 1] == '.');
    return is_lower(text[stop - 1]) && is_lower(text[stop - 2]) &&
           cues_at(table_, text, at) & kOpensSentence && is_full_stop(text, stop, at);
  }

  bool ends_sentence(const Text& text, Index begin, Gap gap, bool emoji) const {
    if (gap.line_breaks && is_bullet(text, gap.end))
      if (text[begin - 1] == ':' || is_bullet(text, text.begin)) return true;
    const Index word = gap.end + (text[gap.end] == '(' ? 1 : quote_at(text, gap.end));
    if (is_one_of(text[gap.end], ".,;!?)") || (word > gap.end && text[word] <= ' ')) return false;
    const Closing closing = read_closing(text, begin);
    const Index stop = closing.begin - 1;
    if (closing.quotes && is_lower(text[word])) return false;  // "Stop!" she said.
    if (is_one_of(text[stop], "!?") || text.has(stop - 2, "‼")) return true;
    const bool dots = text[stop] == '.' && text[text.before(stop, is_space) - 1] == '.';
    if (dots || text.has(stop - 2, "…"))  // "I" has a capital in any place
      return is_upper(text[word]) && (text[word] != 'I' || is_letter(text[word + 1]));
    if (text[stop] == '.') return closing.quotes || is_full_stop(text, stop, word);
    if (!(emoji || closing.emoji) || !is_upper(text[word])) return false;
    return text.before(closing.begin, is_space) - text.begin > kLongestPronoun;  // "We ❤ Oslo"
  }

  // Whether the dot at `stop` ends a sentence, and not only an abbreviation, an initial or the
  // number of an item.
  bool is_full_stop(const Text& text, Index stop, Index next) const {
    Index start = stop;
    while (start >= stop - kLongestAbbreviation &&
           (is_letter(text[start - 1]) || text[start - 1] == '.'))
      --start;
    if (start == stop) {
      const Index number = text.before(stop, is_digit);
      return number == stop || stop - number > 2 || text.before(number, is_space) > text.begin;
    }
    const Byte before = text[start - 1];
    if (is_letter(before) || (before == '\'' && is_letter(text[start - 2]))) return true;
    if (before >= 0x80 && (!quote_before(text, start) || is_letter(text[start - 4]))) return true;
    const Byte cues = table_.cues_of(text, start, stop);
    if (cues & kLeadsOn || (cues & kBeforeNumber && is_digit(text[next]))) return false;
    const bool initial = text[stop - 2] == '.' || (stop - start == 1 && is_upper(text[start]));
    if (!initial && !(cues & kAbbreviation)) return true;
    return is_upper(text[next]) && text[text.after(next, is_letter)] != '.' &&
           cues_at(table_, text, next) & kOpensSentence;
  }

  const WordLookup table_;
  const bool paragraphs_;
  Index* edge_;
};

// The bytes from `window + 1` on at which a gap may end a sentence.
EMOFAST_INLINE Mask candidates(const Byte* window) {
  const Mask closers = mask_of(window, [](auto b) {
    return (b - '\'' < 4) | (b == '"') | (b == ']') | (b == '_') | (b == '>') | (b >= 0x80);
  });
  const Mask stops = mask_of(window, [](auto b) { return (b == '.') | (b == '!') | (b == '?'); });
  const Mask spaces = mask_of(window + 1, [](auto b) { return b <= ' '; });
  const Mask breaks = mask_of(window + 1, [](auto b) { return (b - '\n' < 4) | (b == '<'); });
  const Mask odd =
      mask_of(window + 1, [](auto b) { return (b - 'A' < 26) | (b >= 0x80) | (b == '&'); });
  return (spaces & (stops | closers)) | breaks | (stops & odd);
}

}  // namespace

template <Isa>
Index find_sentences(Span<const Index> offsets, Span<const Byte> text, Dictionary dictionary,
                     bool paragraphs, Span<Index> edges, Span<Index> ends) {
  edges[0] = offsets[0];
  Cutter cutter(dictionary, paragraphs, edges.data);
  const Index last = offsets[ends.size];
  Index i = 0, decided = offsets[0];
  const auto reach = [&](Index at) {
    for (; i < ends.size && offsets[i + 1] <= at; ends[i++] = cutter.last_edge() - edges.data)
      cutter.cut(decided = offsets[i + 1]);
  };
  for (Index first = offsets[0]; first < last; first += kWindow) {
    const Byte* window = &text[first];
    Byte padded[kWindow + 1];
    if (first + kWindow >= last) [[unlikely]] {
      std::memset(padded, 'a', sizeof padded);
      window = static_cast<const Byte*>(std::memcpy(padded, window, last - first));
    }
    for (Mask found = candidates(window); found; found &= found - 1) {
      const Index at = first + 1 + __builtin_ctzll(found);
      reach(at);
      if (at > decided && at < last)
        decided = cutter.consider({text.data, offsets[i], offsets[i + 1]}, at);
    }
  }
  reach(last);
  return cutter.last_edge() - edges.data;
}

template <Isa>
void trim_passages(Span<const Index> edges, Span<const Byte> text, Span<const Index> ends,
                   Span<Index> offsets, Span<Byte> trimmed, Matrix<Index> places) {
  const auto characters = [&](Index begin, Index end) {
    Index n = 0;
    for (Index at = begin; at < end; ++at) n += (text[at] & 0xC0) != 0x80;
    return n;
  };
  offsets[0] = 0;
  for (Index i = 0, passage = 0; i < ends.size; ++i) {
    for (Index passed = 0; passage < ends[i]; ++passage) {
      const Text whole = {text.data, edges[passage], edges[passage + 1]};
      Index begin = whole.begin, end = whole.end;
      for (Index size = 1; size <= 3 && end - size >= begin; ++size)
        if (space_at(whole, end - size) == size) end -= size, size = 0;
      while (begin < end && space_at(whole, begin)) begin += space_at(whole, begin);
      begin = smaller(begin, end);
      if (end > begin) std::memcpy(&trimmed[offsets[passage]], &text[begin], end - begin);
      offsets[passage + 1] = offsets[passage] + end - begin;
      places[0][passage] = passed += characters(whole.begin, begin);
      places[1][passage] = passed += characters(begin, end);
      passed += characters(end, whole.end);
    }
  }
}

EMOFAST_EMIT(find_sentences);
EMOFAST_EMIT(trim_passages);

}  // namespace emofast
