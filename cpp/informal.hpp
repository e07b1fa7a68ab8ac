// What informal writing needs: addresses and handles are not words, stretched words and those of
// a hashtag are, and a capital in mid-sentence makes a name of "Joy".
#pragma once

#include "characters.hpp"
#include "dictionary.hpp"

namespace emofast {
namespace {

// The first ids of a model's dictionary; see emofast/emotion/table.py.
constexpr Id kUnknownWord = 0, kNoWord = 1;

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
  bool mail = false;
  for (const Index limit = at + 128; at < limit; ++at) {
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

// A capitalised word that does something, or that follows a comma or a word in lower case.
inline bool is_written_as_name(const Text& text, Index start) {
  static constexpr const char* kVerbs[] = {" is ", " was ", " has ", " said", " and i ", "'s "};
  if (!is_upper(text[start]) || !is_lower(text[start + 1])) return false;
  Index after = start + 1, before = start - 2;
  while (is_lower(text[after])) ++after;
  for (const char* verb : kVerbs)
    if (text.has(after, verb)) return true;
  if (text[start - 1] != ' ' || text.has(start - 4, " of ")) return false;
  while (is_lower(text[before])) --before;
  return text[start - 2] == ',' || (before < start - 2 && !is_upper(text[before]));
}

// The entry for a word that is not listed as it is spelt: that of its owner ("dog's"), or of the
// word with its stretched letters cut to two or to one ("goood", "angryyy", "happyy").
inline Id find_respelt(WordTable& table, const Byte* word, Index size) {
  constexpr Index kLongest = 64;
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
