// Reading UTF-8 through an alphabet: one character at a time, or 64 ASCII bytes at once.
#pragma once

#include "simd.hpp"

namespace emofast {
namespace {

// The kinds of emofast/text/alphabet.py.
enum Kind : Byte { kUnseen, kGap, kLetter, kSilent, kJoiner, kMark, kFace, kEscape };

struct Character {
  std::uint64_t entry;  // six bytes of folded UTF-8, their count, the kind
  Index next;
  Kind kind() const { return Kind(entry >> 56); }
  Index size() const { return entry >> 48 & 255; }
};

// Such an alphabet takes each byte for a character, and those beyond ASCII for letters.
EMOFAST_INLINE bool is_bytewise(const Alphabet& alphabet) {
  return alphabet.characters.size == 256;
}

constexpr bool is_digit(Byte b) { return b >= '0' && b <= '9'; }
constexpr bool is_upper(Byte b) { return b >= 'A' && b <= 'Z'; }
constexpr bool is_lower(Byte b) { return b >= 'a' && b <= 'z'; }
constexpr bool is_letter(Byte b) { return is_lower(b | 32); }
constexpr bool is_alnum(Byte b) { return is_letter(b) || is_digit(b); }
constexpr bool is_space(Byte b) { return b == ' ' || (b >= '\t' && b <= '\r'); }

template <Index n>
constexpr bool is_one_of(Byte b, const char (&members)[n]) {
  bool found = false;
  for (Index i = 0; i + 1 < n; ++i) found |= b == Byte(members[i]);
  return found;
}

// One text: bytes [begin, end) of the buffer.
struct Text {
  const Byte* bytes;
  Index begin, end;

  Byte operator[](Index at) const {
    return std::uint64_t(at - begin) < std::uint64_t(end - begin) ? bytes[at] : 0;
  }

  // Whether `lower` stands at `at`, in either case.
  bool has(Index at, const char* lower) const {
    for (; *lower; ++lower, ++at)
      if ((is_upper((*this)[at]) ? (*this)[at] | 32 : (*this)[at]) != Byte(*lower)) return false;
    return true;
  }

  // The end of the run of such bytes that starts at `at`, and the start of that which ends there.
  Index after(Index at, auto belongs) const {
    while (belongs((*this)[at])) ++at;
    return at;
  }
  Index before(Index at, auto belongs) const {
    while (belongs((*this)[at - 1])) --at;
    return at;
  }
};

// Decodes the code point at `at` and steps over it. A byte that starts none reads as U+FFFD.
EMOFAST_INLINE Index decode(const Text& text, Index& at) {
  const Byte first = text.bytes[at++];
  if (first < 0x80) return first;
  const int more = first >= 0xF0 ? 3 : first >= 0xE0 ? 2 : 1;
  if (first < 0xC0 || at + more > text.end) return 0xFFFD;
  Index code = first & (0x3F >> more);
  for (int i = 0; i < more; ++i) {
    if ((text.bytes[at + i] & 0xC0) != 0x80) return 0xFFFD;
    code = code << 6 | (text.bytes[at + i] & 0x3F);
  }
  at += more;
  return code > 0x10FFFF ? 0xFFFD : code;
}

// What the HTML entity after an ampersand stands for, stepping over it; or else the ampersand.
inline Index unescape(const Text& text, Index& at) {
  static constexpr struct {
    const char* name;
    Index code;
  } kNamed[] = {{"lt;", '<'},    {"gt;", '>'},        {"quot;", '"'},     {"apos;", '\''},
                {"nbsp;", ' '},  {"rsquo;", '\''},    {"lsquo;", '\''},   {"rdquo;", '"'},
                {"ldquo;", '"'}, {"hellip;", 0x2026}, {"mdash;", 0x2014}, {"ndash;", 0x2013}};
  while (text.has(at, "amp;")) at += 4;  // exports are often escaped twice
  for (const auto& [name, code] : kNamed)
    if (text.has(at, name)) return at += std::strlen(name), code;
  if (text[at] != '#') return '&';
  const Index base = text.has(at, "#x") ? 16 : 10, first = at + (base == 16 ? 2 : 1);
  Index code = 0, i = first;
  for (; i < first + 7 && is_alnum(text[i]); ++i) {
    const Index digit = is_digit(text[i]) ? text[i] - '0' : (text[i] | 32) - 'a' + 10;
    if (digit >= base) return '&';
    code = code * base + digit;
  }
  if (i == first || text[i] != ';' || code > 0x10FFFF) return '&';
  return at = i + 1, code;
}

using Mask = std::uint64_t;
constexpr Index kWindow = 64;  // the bytes that a mask describes

// Bit i says whether bytes[i] passes the test, which is given a vector of bytes.
EMOFAST_INLINE Mask mask_of(const Byte* bytes, auto test) {
  constexpr int n = kVectorBytes < 32 ? 16 : 32;
  Mask passed = 0;
  EMOFAST_UNROLL for (int at = 0; at < 64; at += n) {
    const auto results = test(load<Vector<Byte, n>>(bytes + at));
#if defined(__AVX2__)
    passed |= Mask(std::uint32_t(_mm256_movemask_epi8(__m256i(results)))) << at;
#elif defined(__x86_64__)
    passed |= Mask(_mm_movemask_epi8(__m128i(results))) << at;
#else
    for (int i = 0; i < n; ++i) passed |= Mask(results[i] & 1) << (at + i);
#endif
  }
  return passed;
}

// The ASCII bytes of one kind, as a test on 64 bytes at once.
class ByteSet {
 public:
  ByteSet(const Alphabet& alphabet, Kind kind) {
    for (int b = 0; b < 128; ++b) {
      // In a word's key, NUL would be taken for the padding.
      member_[b] = Kind(alphabet.characters[b] >> 56) == kind && (b || kind != kLetter);
      rows_[b & 15] |= member_[b] << (b >> 4);
    }
  }

  bool has(Byte b) const { return member_[b]; }

  // Bit i says whether bytes[i] is a member. The low half of a byte picks a row of eight bits
  // and the high half picks the bit, each by one shuffle.
  EMOFAST_INLINE std::uint64_t test(const Byte* bytes) const {
    std::uint64_t members = 0;
#if defined(__AVX512F__)
    const __m512i v = _mm512_loadu_si512(bytes);
    const __m512i rows = _mm512_maskz_broadcast_i32x4(-1, load<__m128i>(rows_));
    const __m512i bits = _mm512_set1_epi64(0x8040201008040201);
    const __m512i high = _mm512_srli_epi16(v, 4) & _mm512_set1_epi8(7);
    members = _mm512_test_epi8_mask(_mm512_shuffle_epi8(rows, v), _mm512_shuffle_epi8(bits, high));
#elif defined(__AVX2__)
    const __m256i rows = _mm256_broadcastsi128_si256(load<__m128i>(rows_));
    const __m256i bits = _mm256_set1_epi64x(0x8040201008040201);
    for (int half = 0; half < 64; half += 32) {
      const __m256i v = load<__m256i>(bytes + half);
      const __m256i bit = _mm256_shuffle_epi8(bits, _mm256_srli_epi16(v, 4) & _mm256_set1_epi8(7));
      const __m256i found = _mm256_cmpeq_epi8(_mm256_shuffle_epi8(rows, v) & bit, bit);
      members |= std::uint64_t(std::uint32_t(_mm256_movemask_epi8(found))) << half;
    }
#else
    for (int i = 0; i < 64; ++i) members |= std::uint64_t(member_[bytes[i]]) << i;
#endif
    return members;
  }

 private:
  Byte rows_[16] = {};
  bool member_[256] = {};
};

}  // namespace
}  // namespace emofast
