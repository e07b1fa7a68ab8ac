// The hash table of words: open addressing, four slots to a cache line.
#pragma once

#include "characters.hpp"

namespace emofast {
namespace {

// Beside kAbsent, the first ids of a model's dictionary; see emofast/emotion/reading/reader.py.
constexpr Id kAbsent = -1;
constexpr Id kUnknownWord = 0;
constexpr Id kNoWord = 1;

constexpr Index kInlineBytes = 12;    // what a 16-byte slot has left beside the id
constexpr Id kCommonWords = 1 << 15;  // a hashtag is cut into these alone

// A word of up to 12 bytes is its own key, padded with zeros, so finding it reads one slot and
// nothing else. A longer word's key is its hash, marked with bytes that UTF-8 never has.
struct Key {
  std::uint64_t low;
  std::uint32_t high;
};
constexpr std::uint32_t kLongWord = ~0u;

struct Slot {
  std::uint64_t low;
  std::uint32_t high;
  Id id_plus_one;
};

using Bytes = Vector<Byte, 16>;

// Reads 16 bytes, however short the word is.
EMOFAST_INLINE Bytes padded_word(const Byte* word, Index size) {
  static constexpr Byte kKeep[32] = {255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255};
  return load<Bytes>(word) & load<Bytes>(kKeep + kInlineBytes - size);
}

EMOFAST_INLINE Key short_key(const Byte* word, Index size) {
  const auto halves = Vector<std::uint64_t, 16>(padded_word(word, size));
  return {halves[0], std::uint32_t(halves[1])};
}

inline Key key_of(const Byte* word, Index size) {
  if (size <= kInlineBytes) {
    const Key key = short_key(word, size);
    const bool ends_like_padding = size && !word[size - 1];
    return ends_like_padding ? Key{key.low, kLongWord} : key;
  }
  std::uint64_t hash = size;
  for (Index at = 0; at < size; at += 8) {
    hash = (hash ^ load<std::uint64_t>(word + smaller(at, size - 8))) * 0x9E3779B97F4A7C15;
    hash ^= hash >> 29;
  }
  return {hash, kLongWord};
}

EMOFAST_INLINE std::uint64_t hash_of(Key key) {
  const std::uint64_t mixed = key.low + key.high * 0xD6E8FEB86659FD93;
  return (mixed ^ mixed >> 32) * 0x9E3779B97F4A7C15;
}

class WordLookup {
 public:
  explicit WordLookup(const Dictionary& dictionary)
      : words_(dictionary),
        slots_(reinterpret_cast<Slot*>(dictionary.slots.data)),
        last_(dictionary.slots.rows - 1),
        shift_(__builtin_clzll(last_)) {}

  EMOFAST_INLINE Slot* home(Key key) const { return slots_ + (hash_of(key) >> shift_); }

  // The sieve is small enough for the cache. It has only the short, common words.
  EMOFAST_INLINE bool may_have(Key key) const {
    const std::uint64_t bit = hash_of(key) >> (shift_ - 1);
    return words_.sieve[bit / 8] >> bit % 8 & 1;
  }
  void add_to_sieve(Key key) const {
    const std::uint64_t bit = hash_of(key) >> (shift_ - 1);
    words_.sieve[bit / 8] |= (key.high != kLongWord) << bit % 8;
  }

  // The slot that holds the word, or else the empty one where it belongs.
  EMOFAST_INLINE Slot* probe(Slot* slot, Key key, const Byte* word, Index size) const {
    for (; slot->id_plus_one; slot = slots_ + ((slot - slots_ + 1) & last_)) {
      if (slot->low != key.low || slot->high != key.high) continue;
      if (key.high != kLongWord || spells(slot->id_plus_one - 1, word, size)) break;
    }
    return slot;
  }

  // The id of a word that is its own key, or kAbsent.
  EMOFAST_INLINE Id find_short(Key key, Slot* from) const {
    return probe(from, key, nullptr, 0)->id_plus_one - 1;
  }
  EMOFAST_INLINE Id find_short(Key key) const { return find_short(key, home(key)); }

  // `word` must have 16 bytes that can be read.
  Id find(const Byte* word, Index size, bool add = false) {
    const Key key = key_of(word, size);
    Slot* slot = probe(home(key), key, word, size);
    if (add && !slot->id_plus_one) {
      const Index id = words_.size[0]++;
      std::memcpy(&words_.bytes[words_.offsets[id]], word, size);
      words_.offsets[id + 1] = words_.offsets[id] + size;
      *slot = {key.low, key.high, Id(id + 1)};
    }
    return slot->id_plus_one - 1;
  }

  // The cues of the ASCII word at [start, end), in any case; none if it is not listed.
  Byte cues_of(const Text& text, Index start, Index end) const {
    Byte word[sizeof(Bytes)] = {};
    if (end <= start || end - start > kInlineBytes) return 0;
    for (Index at = start; at < end; ++at) word[at - start] = text.bytes[at] | 32;
    return cues_of(find_short(short_key(word, end - start)));
  }

  Byte cues_of(Id id) const { return id >= 0 && id < words_.cues.size ? words_.cues[id] : 0; }

  bool has_room(Index words, Index bytes) const {
    const Index size = words_.size[0];
    return size + words < words_.offsets.size && words_.offsets[size] + bytes <= words_.bytes.size;
  }

 private:
  bool spells(Id id, const Byte* word, Index size) const {
    return words_.offsets[id + 1] - words_.offsets[id] == size &&
           std::memcmp(&words_.bytes[words_.offsets[id]], word, size) == 0;
  }

  const Dictionary words_;
  Slot* const slots_;
  const Index last_;
  const int shift_;
};

}  // namespace
}  // namespace emofast
