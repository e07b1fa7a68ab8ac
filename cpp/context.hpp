// What its surroundings make of a token: a name of "Joy", a title of "Miss", a number of "<3".
// Which words count is data, as cues; see `Cue` in emofast/text/words.py.
#pragma once

#include "dictionary.hpp"

namespace emofast {
namespace {

enum Cue : Byte {
  kVerb = 1,
  kBeforeNoun = 2,
  kJoinsNames = 4,
  kName = 8,
  kNeverName = 16,
  kTitle = 32,
  kSpeech = 64,
  kUnit = 128,
};
constexpr Id kPlainTitle = 2;  // the first homograph, which stands for every title

inline Byte cues_at(const WordLookup& table, const Text& text, Index start) {
  return table.cues_of(text, start, text.after(start, is_letter));
}

inline bool is_capitalised(const Text& text, Index at) {
  return is_upper(text[at]) && is_lower(text[at + 1]);
}

// The bytes of the quotation mark that starts at `at`, and of that which ends there.
inline Index quote_at(const Text& text, Index at) {
  if (is_one_of(text[at], "\"'")) return 1;
  return text.has(at, "\xE2\x80") && text[at + 2] >= 0x98 && text[at + 2] <= 0x9D ? 3 : 0;
}
inline Index quote_before(const Text& text, Index at) {
  return quote_at(text, at - 3) == 3 ? 3 : quote_at(text, at - 1) == 1;
}

// Whether the verb at [start, end) only says who spoke the quotation beside it.
inline bool tags_speech(const Text& text, Index start, Index end) {
  constexpr int kLongestSubject = 2;
  if (is_letter(text[start - 1])) return false;  // in a hashtag
  if (is_one_of(text[end], ",:") && quote_at(text, text.after(end + 1, is_space))) return true;
  for (int words = 0; words <= kLongestSubject; ++words) {
    start = text.before(start, is_space);
    const Index comma = text[start - 1] == ',';
    if (const Index size = quote_before(text, start - comma))
      return comma || is_one_of(text[start - size - 1], ",!?-");
    start = text.before(start, is_letter);
  }
  return false;
}

// The speaker of a line of a script or a chat: "JOY:", "[Joy]", "Joy (10:32):".
inline bool is_speaker(const Text& text, Index start, Index end) {
  const Index next = text.after(end, is_space);
  if (text[next] == ':') return !is_one_of(text[next + 1], "()-") && text[start - 1] != '#';
  if (is_one_of(text[next], "([")) {
    constexpr Index kLongestAside = 32;
    for (Index at = next; at < next + kLongestAside; ++at)
      if (is_one_of(text[at], ")]")) return text[at + 1] == ':';
  }
  return is_one_of(text[start - 1], "[<") && is_one_of(text[end], "]>");
}

// A capitalised word that does something, or that follows a comma or a word in lower case.
inline bool is_written_as_name(const WordLookup& table, const Text& text, Index start, Index end) {
  if (is_upper(text[start]) && is_speaker(text, start, end)) return true;
  if (!is_capitalised(text, start)) return false;
  if (const Index size = quote_at(text, end); size && text[end + size] == 's') return true;
  if (const Index next = text.after(end, is_space); next > end) {
    const Byte cues = cues_at(table, text, next);
    if (cues & (is_capitalised(text, next) ? kName : kVerb)) return true;
    if (cues & kJoinsNames && is_upper(text[text.after(text.after(next, is_letter), is_space)]))
      return true;
  }
  const Index gap = text.before(start, is_space);
  if (gap == start) return false;
  const Index previous = text.before(gap, is_letter);
  const Byte cues = table.cues_of(text, previous, gap);
  return text[gap - 1] == ',' || cues & kName ||
         (is_lower(text[previous]) && !(cues & kBeforeNoun));
}

// What the homograph at `start` stands for there.
inline Id sense_of(const WordLookup& table, Id id, const Text& text, Index start) {
  const Byte cues = table.cues_of(id);
  if (!(cues & kSpeech) && !is_upper(text[start])) return id;
  const Index end = text.after(start, is_letter);
  if (cues & kSpeech) return tags_speech(text, start, end) ? kNoWord : id;
  if (cues & kTitle) {
    const Index name = text.after(end + (text[end] == '.'), is_space);
    const bool titles = is_capitalised(text, start) && is_capitalised(text, name) &&
                        !(cues_at(table, text, name) & kNeverName);
    return titles ? kPlainTitle : id;
  }
  if (cues & kName) {  // but not in "Love: the colour"
    const bool heads_list = text[end] == ':' && is_lower(text[text.after(end + 1, is_space)]);
    return !heads_list && is_speaker(text, start, end) ? kUnknownWord : id;
  }
  return is_written_as_name(table, text, start, end) ? kUnknownWord : id;
}

// Whether what looks like an emoticon at [start, end) is part of a formula, a measure or a program.
inline bool is_notation(const WordLookup& table, const Text& text, Index start, Index end) {
  constexpr Index kLongestTerm = 24;
  const Byte before = text[start - 1], after = text[end];
  if (is_one_of(after, "]{}%/\\\"") && !(after == '"' && !is_alnum(text[end + 1]))) return true;
  if (after == ';' && text[end + 1] != ')') return true;
  if (is_one_of(before, ":;") || (is_alnum(before) && !is_alnum(text[start - 2]))) return true;
  for (Index at = start - 1; at >= start - kLongestTerm && text[at] > ' '; --at) {
    const bool in_face = is_one_of(text[at - 1], ":;-'(") || is_one_of(text[at + 1], "3)");
    if (is_one_of(text[at], "([{=<$") && !in_face) return true;
  }
  if (!is_digit(text[end - 1])) return false;
  if (is_alnum(before) && text[start] == ':') return true;
  if (is_one_of(after, ".,:-") && is_digit(text[end + 1])) return true;
  const Index next = text.after(end, is_space), gap = text.before(start, is_space);
  const bool follows_variable = is_alnum(text[gap - 1]) && !is_alnum(text[gap - 2]) &&
                                !(table.cues_of(text, gap - 1, gap) & kNeverName);
  return follows_variable || is_digit(text[gap - 1]) || cues_at(table, text, next) & kUnit;
}

}  // namespace
}  // namespace emofast
