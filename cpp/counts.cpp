// From each text's word ids to a sorted CSR row of term counts.
#include "simd.hpp"

namespace emofast {
namespace {

using Ids = Vector<Id>;
constexpr Index kShortRow = 12 * kLanes<Ids>;

// Sorts distinct values by counting the smaller ones. That is quadratic, but has no branch that
// depends on the data, and such branches are what sorting a short row otherwise costs.
void sort_short(const Id* values, Index n, Id* sorted) {
  for (Index first = 0; first < n; first += 2 * kLanes<Ids>) {
    const Ids low = load<Ids>(values + first), high = load<Ids>(values + first + kLanes<Ids>);
    Ids ranks[2] = {};
    for (Index i = 0; i < n; ++i) {
      ranks[0] = low > values[i] ? ranks[0] + 1 : ranks[0];
      ranks[1] = high > values[i] ? ranks[1] + 1 : ranks[1];
    }
    const Id* rank = reinterpret_cast<const Id*>(ranks);
    for (Index i = 0; i < smaller<Index>(n - first, 2 * kLanes<Ids>); ++i)
      sorted[rank[i]] = values[first + i];
  }
}

// Radix sort, a byte at a time from the lowest. It overwrites `values`.
void sort_long(Id* values, Index n, Index bound, Id* sorted) {
  Id *from = values, *to = sorted;
  for (int shift = 0; (bound - 1) >> shift; shift += 8) {
    Id starts[257] = {};
    for (Index i = 0; i < n; ++i) ++starts[(from[i] >> shift & 255) + 1];
    for (int digit = 0; digit < 256; ++digit) starts[digit + 1] += starts[digit];
    for (Index i = 0; i < n; ++i) to[starts[from[i] >> shift & 255]++] = from[i];
    Id* const filled = to;
    to = from, from = filled;
  }
  if (from != sorted) std::memcpy(sorted, from, n * sizeof(Id));
}

}  // namespace

template <Isa>
Index count_terms(Span<const Id> ids, Span<const Index> ends, Span<const Id> term_of, Index n_terms,
                  Span<Index> row_ends, Span<Id> terms, Span<Id> counts) {
  // Shifted by one, so that dropped words (-1) are tallied like any other, without a branch.
  Scratch<Id> tallies(n_terms + 1), distinct(smaller(ids.size, n_terms) + 2 * kLanes<Ids>);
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
      sort_short(distinct, n, terms.data + stored);
    } else {
      sort_long(distinct, n, n_terms, terms.data + stored);
    }
    for (row_ends[text] = stored + n; stored < row_ends[text]; ++stored) {
      counts[stored] = tally[terms[stored]];
      tally[terms[stored]] = 0;
    }
  }
  return stored;
}

EMOFAST_EMIT(count_terms);

}  // namespace emofast
