// From each text's word ids to a sorted CSR row of term counts.
#include "simd.hpp"

namespace emofast {
namespace {

constexpr Index kShortRow = 12 * kLanes<Vector<Id>>;  // beyond it, the radix sort is quicker
constexpr int kMostDigitBits = 11;  // more buckets would not fit in the first-level cache

// Sorts values by counting the smaller ones. That is quadratic, but has no branch that depends on
// the data, and such branches are what sorting a short row otherwise costs. Of equal values, only
// the first place is written.
template <class T>
void sort_short(const T* values, Index n, T* sorted) {
  using V = Vector<T>;
  for (Index first = 0; first < n; first += 2 * kLanes<V>) {
    const V low = load<V>(values + first), high = load<V>(values + first + kLanes<V>);
    V ranks[2] = {};
    for (Index i = 0; i < n; ++i) {
      ranks[0] = low > values[i] ? ranks[0] + 1 : ranks[0];
      ranks[1] = high > values[i] ? ranks[1] + 1 : ranks[1];
    }
    const T* rank = reinterpret_cast<const T*>(ranks);
    for (Index i = 0; i < smaller<Index>(n - first, 2 * kLanes<V>); ++i)
      sorted[rank[i]] = values[first + i];
  }
}

// Radix sort from the lowest digit, with no more buckets than twice the values. It overwrites them.
template <class T>
void sort_long(T* values, Index n, Index bound, T* sorted) {
  const int bits = 64 - __builtin_clzll((bound - 1) | 1);
  const int widest = smaller(larger(64 - __builtin_clzll(n), 8), kMostDigitBits);
  const int passes = (bits + widest - 1) / widest, width = (bits + passes - 1) / passes;
  const T last = (1 << width) - 1;
  T *from = values, *to = sorted;
  for (int shift = 0; shift < bits; shift += width) {
    std::uint32_t starts[1 << kMostDigitBits];
    std::memset(starts, 0, sizeof *starts << width);
    for (Index i = 0; i < n; ++i) ++starts[from[i] >> shift & last];
    for (std::uint32_t digit = 0, start = 0; digit < 1u << width; ++digit) {
      const std::uint32_t size = starts[digit];
      starts[digit] = start, start += size;
    }
    for (Index i = 0; i < n; ++i) to[starts[from[i] >> shift & last]++] = from[i];
    T* const filled = to;
    to = from, from = filled;
  }
  if (from != sorted) std::memcpy(sorted, from, n * sizeof(T));
}

}  // namespace

template <Isa>
Index count_terms(Span<const Id> ids, Span<const Index> ends, Span<const Id> term_of, Index n_terms,
                  Span<Index> row_ends, Span<Id> terms, Span<Id> counts) {
  // Shifted by one, so that dropped words (-1) are tallied like any other, without a branch.
  Scratch<Id> tallies(n_terms + 1), distinct(smaller(ids.size, n_terms) + 2 * kLanes<Vector<Id>>);
  Id* const tally = tallies + 1;
  Index at = 0, stored = 0;
  for (Index text = 0; text < ends.size; ++text) {
    Index n = 0;
    for (tally[-1] = 1; at < ends[text]; ++at) {
      __builtin_prefetch(&term_of[ids[smaller(at + 32, ids.size - 1)]]);
      __builtin_prefetch(tally + term_of[ids[smaller(at + 16, ids.size - 1)]], 1);
      const Id term = distinct[n] = term_of[ids[at]];
      n += tally[term]++ == 0;
    }
    if (n <= kShortRow) {
      sort_short<Id>(distinct, n, terms.data + stored);
    } else {
      sort_long<Id>(distinct, n, n_terms, terms.data + stored);
    }
    for (row_ends[text] = stored + n; stored < row_ends[text]; ++stored) {
      counts[stored] = tally[terms[stored]];
      tally[terms[stored]] = 0;
    }
  }
  return stored;
}

// There may be two billion columns, which is too many for a tally. So whole rows are sorted.
template <Isa>
Index sum_signs(Span<const Id> keys, Span<const Index> ends, Index n_columns, Span<Index> row_ends,
                Span<Id> columns, Span<Id> sums) {
  using Key = std::uint32_t;
  Index longest = kShortRow;
  for (Index text = 0; text < ends.size; ++text)
    longest = larger(longest, ends[text] - (text ? ends[text - 1] : 0));
  Scratch<Key> kept(longest + 2 * kLanes<Vector<Key>>), sorted(longest);
  Index at = 0, stored = 0;
  for (Index text = 0; text < ends.size; ++text) {
    Index n = 0;
    for (; at < ends[text]; ++at) kept[n] = keys[at], n += keys[at] != -1;
    if (n <= kShortRow) {
      std::memset(sorted, 0, kShortRow * sizeof(Key));
      sort_short<Key>(kept, n, sorted);
    } else {
      sort_long<Key>(kept, n, 2 * n_columns, sorted);
    }
    Key key = 0;
    Id column = -1, sum = 0;
    for (Index i = 0; i < n; ++i) {
      key = larger(key, sorted[i]);  // fills the places that sort_short left out
      const Id is_new = Id(key >> 1) != column;
      stored += is_new;
      columns[stored - 1] = column = key >> 1;
      sums[stored - 1] = sum = (sum & (is_new - 1)) + 1 - 2 * Id(key & 1);
    }
    row_ends[text] = stored;
  }
  return stored;
}

EMOFAST_EMIT(count_terms);
EMOFAST_EMIT(sum_signs);

}  // namespace emofast
