// What informal writing needs: addresses and handles are not words, while stretched words and those
// of a hashtag are.
#pragma once

#include "characters.hpp"
#include "dictionary.hpp"

namespace emofast {
namespace {

inline bool is_top_level_domain(const Text& text, Index at) {
  static constexpr const char* kDomains[] = {"com", "org", "net", "edu", "gov", "io", "co.uk"};
  for (const char* domain : kDomains)
    if (text.has(at, domain) && !is_alnum(text[at + std::strlen(domain)])) return true;
  return is_lower(text[at]) && is_lower(text[at + 1]) && text[at + 2] == '/';
}

// Whether the word at [start, at) begins a URL, a domain, an e-mail address or a forum path.
inline bool starts_address(const Text& text, Index start, Index at) {
  if (text[at] <= ' ') return false;
  if (text.has(at, "://") || (text.has(start, "www.") && is_alnum(text[start + 4]))) return true;
  if (text.has(start, "r/") || text.has(start, "u/")) return is_alnum(text[start + 2]);
  constexpr Index kLongestAddress = 128;  // bytes in which to find the domain
  bool mail = false;
  for (const Index limit = at + kLongestAddress; at < limit; ++at) {
    const Byte b = text[at];
    if (is_alnum(b)) continue;
    const bool joins = b == '.' || b == '@' || b == '-' || b == '_' || b == '+';
    if (!joins || !is_alnum(text[at + 1])) return false;
    if (b == '.' && (mail || is_top_level_domain(text, at + 1))) return true;
    mail |= b == '@';
  }
  return false;
}

// Punctuation at the end of an address belongs to the sentence.
inline Index skip_address(const Text& text, Index at) {
  Index end = at;
  for (; text[at] > ' ' && text[at] < 127; ++at)
    if (is_alnum(text[at]) || text[at] == '/') end = at + 1;
  return end;
}

inline Index skip_handle(const Text& text, Index at) {
  for (const Index start = at;; ++at) {
    const bool joins = (text[at] == '-' || text[at] == '.') && at > start && is_lower(text[at + 1]);
    if (!is_alnum(text[at]) && text[at] != '_' && !joins) return at;
  }
}

// Whether a capital starts a word in mid-run, as twice in "#IAmHappy".
inline bool is_hump(const Text& text, Index at) {
  const Byte before = text[at - 1];
  return is_upper(text[at]) && (is_lower(before) || (is_upper(before) && is_lower(text[at + 1])));
}

// Of a token's start. Only a hashtag's earlier word can have ended at a hump.
inline bool is_in_hashtag(const Text& text, Index start) {
  return text[start - 1] == '#' || is_hump(text, start);
}

// The text, cut off at the next hump if that is where the word at `start` ends.
inline Text up_to_hump(const Text& text, Index start) {
  for (Index at = start + 1; is_alnum(text[at]); ++at)
    if (is_hump(text, at)) return {text.bytes, text.begin, at};
  return text;
}

constexpr Index kLongestHashtag = 32;  // letters that are cut into words: two vectors of 16

// Cuts a run of letters into the likeliest listed words. Entries stand in order of frequency, so a
// word costs the logarithm of its id. Writes the word that starts at each cut, and where it ends.
inline bool cut_into_words(const WordLookup& table, const Byte* letters, Index size,
                           Id first_common, Id* words, Index* ends) {
  // Nearly any two or three letters are some rare word.
  constexpr Id kRanksByLength[] = {0, 1 << 6, 1 << 10, 1 << 13};
  constexpr int kCostOfCut = 4;                  // bits, so that fewer and longer words win
  constexpr int kCheapestWord = kCostOfCut + 8;  // the first 256 entries all cost 8 bits
  constexpr int kUnreached = 1 << 20;            // more than any cut costs
  int costs[kLongestHashtag + 1] = {};
  Id last_words[kLongestHashtag + 1];
  Index last_starts[kLongestHashtag + 1];
  for (Index at = 1; at <= size; ++at) costs[at] = kUnreached;
  for (Index start = 0; start < size; ++start) {
    if (costs[start] + kCheapestWord >= costs[size]) continue;
    // Most runs of letters are no word. They are sifted out first, without a branch.
    const Index longest = smaller(size - start, kInlineBytes);
    unsigned lengths = 0;
    for (Index n = 1; n <= longest; ++n)
      lengths |= table.may_have(short_key(letters + start, n)) << n;
    for (unsigned left = lengths; left; left &= left - 1)
      __builtin_prefetch(table.home(short_key(letters + start, __builtin_ctz(left))));
    for (; lengths; lengths &= lengths - 1) {
      const Index n = __builtin_ctz(lengths);
      const Id id = table.find_short(short_key(letters + start, n));
      if (id == kAbsent || id >= kCommonWords) continue;
      if (n < 4 && id >= first_common + kRanksByLength[n]) continue;
      const int cost = costs[start] + kCostOfCut + 32 - __builtin_clz(id | 255);
      if (cost < costs[start + n])
        costs[start + n] = cost, last_words[start + n] = id, last_starts[start + n] = start;
    }
  }
  if (costs[size] == kUnreached) return false;
  for (Index end = size; end; end = last_starts[end])
    words[last_starts[end]] = last_words[end], ends[last_starts[end]] = end;
  return true;
}

// The entry for a word that is not listed as it is spelt: that of its owner ("dog's"), or of the
// word with its stretched letters cut to two or to one ("goood", "angryyy", "happyy").
inline Id find_respelt(WordLookup& table, const Byte* word, Index size) {
  constexpr Index kLongest = 64;  // bytes; anything longer is not a stretched word
  if (word[0] < 0x80 && !is_lower(word[0])) return kNoWord;
  if (size > 2 && word[size - 2] == '\'' && word[size - 1] == 's')
    if (const Id id = table.find(word, size - 2); id != kAbsent) return id;
  if (size > kLongest || word[size - 1] >= 0x80) return kUnknownWord;
  for (int singles = 0, stretches = 0; singles < 1 << smaller(stretches, 3); ++singles) {
    Byte shorter[kLongest] = {};
    Index n = 0;
    stretches = 0;
    for (Index at = 0, run; at < size; at += run) {
      for (run = 1; at + run < size && word[at + run] == word[at];) ++run;
      const bool stretched = run > 2 || (run == 2 && at + run == size && size > 4);
      const bool single = stretched && (singles >> smaller(stretches++, 2) & 1);
      shorter[n++] = word[at];
      if (run > 1 && !single) shorter[n++] = word[at];
    }
    if (n < size)
      if (const Id id = table.find(shorter, n); id != kAbsent) return id;
  }
  return kUnknownWord;
}

}  // namespace
}  // namespace emofast
