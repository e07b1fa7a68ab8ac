// Checking and transposing CSR matrices.
#include "simd.hpp"

namespace emofast {
namespace {

enum Finding : Index { kClean, kDuplicates, kOutOfRange };

}  // namespace

template <Isa>
Index inspect_rows(Span<const Index> indptr, Span<const Id> indices, Index n_columns, Index begin,
                   Index end) {
  const Index first = indptr[begin], last = indptr[end];
  if (first == last) return kClean;
  std::uint32_t highest = indices[first];
  Index falls = 0;
  for (Index at = first + 1; at < last; ++at) {
    highest = larger(highest, std::uint32_t(indices[at]));
    falls += indices[at] <= indices[at - 1];
  }
  if (highest >= n_columns) return kOutOfRange;

  // In sorted rows, the index falls only where a row starts.
  for (Index row = begin + 1; row < end; ++row)
    if (const Index at = indptr[row]; at > first && at < indptr[row + 1])
      falls -= indices[at] <= indices[at - 1];
  if (falls == 0) return kClean;

  Scratch<Id> last_row(n_columns);
  bool repeated = false;
  for (Index row = begin; row < end; ++row) {
    for (Index at = indptr[row]; at < indptr[row + 1]; ++at) {
      repeated |= last_row[indices[at]] == row - begin + 1;
      last_row[indices[at]] = Id(row - begin + 1);
    }
  }
  return repeated ? kDuplicates : kClean;
}

template <Isa>
void count_columns(Span<const Id> indices, Span<Index> counts) {
  for (Index at = 0; at < indices.size; ++at) ++counts[indices[at]];
}

template <Isa, class T>
void scatter_rows(Csr<T> x, Span<Index> cursors, Span<Id> indices, Span<T> data, Index begin,
                  Index end) {
  for (Index row = begin; row < end; ++row) {
    for (Index at = x.indptr[row], stop = x.indptr[row + 1]; at < stop; ++at) {
      const Index soon = cursors[x.indices[smaller(at + 16, x.indices.size - 1)]];
      __builtin_prefetch(indices.data + soon, 1);
      __builtin_prefetch(data.data + soon, 1);
      const Index to = cursors[x.indices[at]]++;
      indices[to] = Id(row);
      data[to] = x.data[at];
    }
  }
}

EMOFAST_EMIT(inspect_rows);
EMOFAST_EMIT(count_columns);
EMOFAST_EMIT_FLOATS(scatter_rows);

}  // namespace emofast
