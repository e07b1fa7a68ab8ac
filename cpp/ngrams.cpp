// Numbering or hashing the n-grams of texts, which are runs of their bytes and need no copy.
#include "dictionary.hpp"

namespace emofast {
namespace {

// Calls visit(bytes, size, place) for each n-gram of one text, and stops if that returns false.
// A text that is too short for any is its own, if the offsets leave it a place.
EMOFAST_INLINE bool for_each_ngram(const Ngrams& ngrams, Index text, auto visit) {
  const Index* edges = ngrams.edges.data + ngrams.unit_offsets[text];
  const Index length = ngrams.unit_offsets[text + 1] - ngrams.unit_offsets[text];
  const Index gap = ngrams.gap, stop = ngrams.offsets[text + 1];
  const Byte* const bytes = ngrams.bytes.data;
  Index place = ngrams.offsets[text];
  for (Index n = smaller(ngrams.shortest, length); place < stop; ++n)
    for (const Index *edge = edges, *last = edges + length - n; edge <= last; ++edge)
      if (!visit(bytes + edge[0], edge[n] - edge[0] - gap, place++)) return false;
  return true;
}

EMOFAST_INLINE std::uint32_t rotated(std::uint32_t bits, int by) {
  return bits << by | bits >> (32 - by);
}

// Appleby's 32-bit MurmurHash3, with seed 0. It reads up to four bytes past the end.
EMOFAST_INLINE std::uint32_t murmur_hash(const Byte* bytes, Index size) {
  const auto scrambled = [](std::uint32_t four) {
    return rotated(four * 0xCC9E2D51, 15) * 0x1B873593;
  };
  std::uint32_t hash = 0;
  for (const Byte* end = bytes + (size & ~3); bytes < end; bytes += 4)
    hash = rotated(hash ^ scrambled(load<std::uint32_t>(bytes)), 13) * 5 + 0xE6546B64;
  hash ^= scrambled(load<std::uint32_t>(bytes) & ((1u << 8 * (size & 3)) - 1)) ^ size;
  hash = (hash ^ hash >> 16) * 0x85EBCA6B;
  hash = (hash ^ hash >> 13) * 0xC2B2AE35;
  return hash ^ hash >> 16;
}

}  // namespace

template <Isa>
Index number_ngrams(Ngrams ngrams, Dictionary dictionary, Span<Id> ids, Index begin) {
  // Lookups wait until their slots have had time to arrive in the cache.
  constexpr Index kBatch = 64;
  struct Waiting {
    Key key;
    Slot* home;
    const Byte* bytes;
    Index size;
  } waiting[kBatch];
  WordLookup table(dictionary);
  Index n_waiting = 0, first_place = ngrams.offsets[begin], done = begin;

  const auto look_up_waiting = [&] {
    for (Index i = 0; i < n_waiting; ++i) {
      const auto& [key, home, bytes, size] = waiting[i];
      Id id = table.probe(home, key, bytes, size)->id_plus_one - 1;
      if (id == kAbsent) [[unlikely]] {
        if (!table.has_room(1, size)) return false;
        id = table.find(bytes, size, true);
      }
      ids[first_place + i] = id;
    }
    first_place += n_waiting, n_waiting = 0;
    return true;
  };
  const auto wait = [&](const Byte* bytes, Index size, Index) {
    const Key key = key_of(bytes, size);
    waiting[n_waiting] = {key, table.home(key), bytes, size};
    __builtin_prefetch(waiting[n_waiting].home);
    return ++n_waiting < kBatch || look_up_waiting();
  };

  const Index n_texts = ngrams.offsets.size - 1;
  Index text = begin;
  while (text < n_texts && for_each_ngram(ngrams, text, wait)) ++text;
  if (text == n_texts && look_up_waiting()) return n_texts;
  while (ngrams.offsets[done + 1] <= first_place) ++done;
  return done;
}

template <Isa>
void hash_ngrams(Ngrams ngrams, Index n_columns, bool alternate, Span<Id> keys) {
  const std::uint32_t divisor = n_columns;
  const auto write_key = [=](const Byte* bytes, Index size, Index place) {
    const std::uint32_t hash = murmur_hash(bytes, size), negative = hash >> 31;
    const std::uint32_t magnitude = (hash ^ -negative) + negative;
    keys[place] = 2 * (magnitude % divisor) + (negative & alternate);
    return true;
  };
  for (Index text = 0; text < ngrams.offsets.size - 1; ++text)
    for_each_ngram(ngrams, text, write_key);
}

EMOFAST_EMIT(number_ngrams);
EMOFAST_EMIT(hash_ngrams);

}  // namespace emofast
