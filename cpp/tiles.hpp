// The two inner loops of all the matrix kernels: a sparse row times a dense matrix, and a small
// dense product whose sums stay in registers.
#pragma once

#include "simd.hpp"

namespace emofast {
namespace {

constexpr Index kTileRows = 64;  // as in emofast/_kernels/layout.py
constexpr Index kRun = 4096;     // a long row is summed in runs, which keeps float32 accurate
constexpr int kSumRegisters = kVectorBytes == 64 ? 16 : 8;  // sums that keep the multipliers busy
constexpr int kPanelVectors = kVectorBytes == 64 ? 4 : 3;   // four rows of them fit the registers

// Calls body<V>() with the widest vector that a row fills. A row may end in half of AVX-512's.
template <class T, class Body>
EMOFAST_INLINE auto with_vector(Index width, Body body) {
  if constexpr (kVectorBytes > 32)
    if (width * sizeof(T) % kVectorBytes) return body.template operator()<Vector<T, 32>>();
  return body.template operator()<Vector<T>>();
}

// Calls body<n>(column) for panels of n <= most vectors that cover columns [column, width).
template <class V, int most, class Body>
EMOFAST_INLINE void for_panels(Index column, Index width, Body body) {
  for (; column + most * kLanes<V> <= width; column += most * kLanes<V>) {
    // A panel of one vector is slow, so four are taken as two and two.
    if (most == 3 && column + 4 * kLanes<V> == width) break;
    body.template operator()<most>(column);
  }
  if constexpr (most > 1) for_panels<V, most - 1>(column, width, body);
}

// For each nonzero before `stop`, the column of one far enough ahead to prefetch its dense row.
template <class T>
EMOFAST_INLINE const Id* later_columns(const Csr<T>& x, Index stop) {
  constexpr Index kAhead = 40;  // enough to hide a miss of the last-level cache
  return x.indices.data + (stop + kAhead <= x.indices.size ? kAhead : 0);
}

template <bool to_write = false, class T>
EMOFAST_INLINE void prefetch_row(const T* row, Index width) {
  for (Index c = 0; c < width; c += 64 / sizeof(T)) __builtin_prefetch(row + c, to_write);
}

// out = x[begin:end] * dense. `wanted`, if given, is shaped like `out` and will be written next.
// It is claimed on the way, since taking it back from other cores' caches is slow.
template <class V, class T>
void gather_rows(const Csr<T> x, Index begin, Index end, const Matrix<const T> dense, T* out,
                 const T* wanted = nullptr) {
  constexpr Index kLongRow = 32;      // entries; a shorter row does not gain from unrolling
  constexpr Index kStream = 256;      // how many entries ahead the matrix itself is fetched
  constexpr Index kCached = 1 << 24;  // bytes that the last-level cache may be expected to keep
  const bool large = x.data.size * Index(sizeof(Id) + sizeof(T)) > kCached;
  for_panels<V, 8>(0, dense.width, [&]<int n>(Index column) {
    // For half a cache line that is near, the processor looks far enough ahead by itself.
    const bool fetch = n * sizeof(V) > 32 || large;
    // Local copies stay in registers, whatever is stored.
    const T *const panel = dense.data + column, *const entries = x.data.data;
    const Id* const indices = x.indices.data;
    const Index width = dense.width;
    for (Index row = begin; row < end; ++row) {
      Index at = x.indptr[row];
      const Index stop = x.indptr[row + 1], place = (row - begin) * width + column;
      const Id* later = later_columns(x, stop);
      if (wanted) prefetch_row<true>(wanted + place, n * kLanes<V>);
      const auto fetch_entries = [&](Index from) __attribute__((always_inline)) {
        const auto* index = indices + from + kStream;
        const auto* entry = entries + from + kStream;
        // A large matrix is marked as read once, so that it leaves the caches to the factors.
        if (large)
          __builtin_prefetch(index, 0, 0), __builtin_prefetch(entry, 0, 0);
        else
          __builtin_prefetch(index), __builtin_prefetch(entry);
      };
      const auto add_next = [&](V* sums) __attribute__((always_inline)) {
        if (fetch) prefetch_row(panel + later[at] * width, n * kLanes<V>);
        const T *from = panel + indices[at] * width, entry = entries[at++];
        EMOFAST_UNROLL for (int i = 0; i < n; ++i) sums[i] += entry * load<V>(from + i * kLanes<V>);
      };
      V total[n] = {};
      while (at + kLongRow < stop) {
        // With few vectors, a second sum keeps each addition from waiting for the last.
        V even[n] = {}, odd[n] = {};
        for (const Index run = smaller(at + kRun, stop - 7); at < run;) {
          fetch_entries(at);
          EMOFAST_UNROLL for (int i = 0; i < 4; ++i) add_next(even), add_next(n <= 3 ? odd : even);
        }
        EMOFAST_UNROLL for (int i = 0; i < n; ++i) total[i] += even[i] + odd[i];
      }
      fetch_entries(at), fetch_entries(at + 8);
      while (at < stop) add_next(total);
      EMOFAST_UNROLL for (int i = 0; i < n; ++i) store(out + place + i * kLanes<V>, total[i]);
    }
  });
}

// A dense operand that may be read transposed: entry (i, j) is data[i * down + j * across].
// It may go on to the right in further pieces, each `jump` entries after the last.
template <class T>
struct Strided {
  const T* data;
  Index down, across;
  Index pieces = 1, jump = 0;
};

// sums += a[:rows, :depth] * b[:depth, :n vectors]. The rows share each load of b.
template <class V, int rows, int n, class T>
EMOFAST_INLINE void accumulate(V (&sums)[rows][n], Strided<T> a, const T* b, Index b_stride,
                               Index depth, Index ahead = 0) {
  const Index step = a.across == 1 ? rows : a.across;
  for (Index d = 0; d < depth; ++d) {
    if (ahead) __builtin_prefetch(a.data + ahead + d * step);
    V right[n];
    EMOFAST_UNROLL for (int i = 0; i < n; ++i) right[i] = load<V>(b + d * b_stride + i * kLanes<V>);
    EMOFAST_UNROLL for (int r = 0; r < rows; ++r) {
      const T left = a.data[r * a.down + d * a.across];
      EMOFAST_UNROLL for (int i = 0; i < n; ++i) sums[r][i] += left * right[i];
    }
  }
}

// out[:rows, first:] = a[:rows, :depth] * b[:depth, first:], or += with `add`. Four divides
// `rows`; b and out are `width` wide; `depth` is that of one piece of a. If given, the operand
// that lies `ahead` entries after a is fetched meanwhile.
template <class V, class T>
EMOFAST_INLINE void product(Strided<T> a, const T* b, Index rows, Index depth, Index width,
                            bool add, T* out, Index first = 0, Index ahead = 0) {
  for_panels<V, kPanelVectors>(
      first, width, [&]<int n>(Index column) __attribute__((always_inline)) {
        Index row = 0;
        const auto in_bands = [&]<int height>() __attribute__((always_inline)) {
          for (; row + height <= rows; row += height) {
            V sums[height][n] = {};
            for (Index p = 0; p < a.pieces; ++p)
              accumulate(sums, {a.data + row * a.down + p * a.jump, a.down, a.across},
                         b + p * depth * width + column, width, depth, ahead);
            EMOFAST_UNROLL for (int r = 0; r < height; ++r) {
              EMOFAST_UNROLL for (int i = 0; i < n; ++i) {
                T* to = out + (row + r) * width + column + i * kLanes<V>;
                store(to, add ? sums[r][i] + load<V>(to) : sums[r][i]);
              }
            }
          }
        };
        if constexpr (8 * n <= kSumRegisters) in_bands.template operator()<8>();
        in_bands.template operator()<4>();
      });
}

}  // namespace
}  // namespace emofast
