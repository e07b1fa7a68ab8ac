// The half-step that PLSA and NMF with the Kullback-Leibler loss share, and the fit of a model to
// the stored entries.
#include "special.hpp"
#include "tiles.hpp"

namespace emofast {
namespace {

// Calls body<V, n>() for rows of n vectors, which then stay in registers. For longer rows n is 0.
template <class T, class Body>
EMOFAST_INLINE auto with_row_length(Index width, Body body) {
  return with_vector<T>(width, [&]<class V>() {
    switch (width / kLanes<V>) {
      case 1:
        return body.template operator()<V, 1>();
      case 2:
        return body.template operator()<V, 2>();
      case 3:
        return body.template operator()<V, 3>();
      case 4:
        return body.template operator()<V, 4>();
      case 8:
        return body.template operator()<V, 8>();
      default:
        return body.template operator()<V, 0>();
    }
  });
}

template <class V, class T>
EMOFAST_INLINE T dot(const T* a, const T* b, Index vectors) {
  V sum = load<V>(a) * load<V>(b);
  for (Index i = 1; i < vectors; ++i)
    sum += load<V>(a + i * kLanes<V>) * load<V>(b + i * kLanes<V>);
  return sum_lanes(sum);
}

}  // namespace

// With w = own[i] * scale:   out[i] = w * sum_j(x[i, j] / (w . h[j]) * h[j]) / (divisor + l2 w).
// That is the E-step and the M-step of one nonzero at a time, so no posterior is ever stored.
template <Isa, class T>
void update_kl(Csr<T> x, Matrix<const T> own, Matrix<const T> other, Span<const T> scale,
               Span<const T> divisor, double l2, double least_dot, double least_value,
               Matrix<T> out, Span<double> totals, Index begin, Index end) {
  [[maybe_unused]] const FlushDenormals flush;
  const Index width = own.width;
  Scratch<T> long_row(2 * width), earlier_runs(width), tile_totals(width);
  with_row_length<T>(width, [&]<class V, int n>() {
    constexpr int lanes = kLanes<V>;
    const Index vectors = n ? n : width / lanes;
    V short_row[n ? 2 * n : 1];
    V* const w = n ? short_row : reinterpret_cast<V*>(+long_row);
    V* const sums = w + vectors;
    for (Index row = begin; row < end; ++row) {
      for (Index i = 0; i < vectors; ++i) {
        w[i] = load<V>(own[row] + i * lanes) * load<V>(scale.data + i * lanes);
        sums[i] = V{};
      }
      const Index first = x.indptr[row], stop = x.indptr[row + 1];
      for (Index at = first; at < stop;) {
        for (const Index run = smaller(at + kRun, stop); at < run; ++at) {
          prefetch_row(other[later_columns(x, stop)[at]], vectors * lanes);
          const T* h = other[x.indices[at]];
          const T fitted = dot<V>(reinterpret_cast<const T*>(w), h, vectors);
          const T ratio = x.data[at] / larger(fitted, T(least_dot));
          for (Index i = 0; i < vectors; ++i) sums[i] += ratio * load<V>(h + i * lanes);
        }
        if (stop - first <= kRun) break;
        V* const earlier = reinterpret_cast<V*>(+earlier_runs);
        for (Index i = 0; i < vectors; ++i) {
          const V so_far = earlier[i] + sums[i];
          earlier[i] = at < stop ? so_far : V{}, sums[i] = at < stop ? V{} : so_far;
        }
      }
      for (Index i = 0; i < vectors; ++i) {
        const V below = load<V>(divisor.data + i * lanes) + T(l2) * w[i];
        V updated = w[i] * (sums[i] / (below == 0 ? splat<V>(__FLT_EPSILON__) : below));
        updated = updated < T(least_value) ? V{} : updated;
        store(out[row] + i * lanes, updated);
        store(tile_totals + i * lanes, load<V>(tile_totals + i * lanes) + updated);
      }
      if ((row + 1) % kTileRows == 0)
        for (Index c = 0; c < width; ++c) totals[c] += tile_totals[c], tile_totals[c] = 0;
    }
  });
}

template <Isa, class T>
double sum_fit(Csr<T> x, Matrix<const T> own, Matrix<const T> other, bool logarithm,
               double least_dot, Index begin, Index end) {
  [[maybe_unused]] const FlushDenormals flush;
  using Doubles = Vector<double>;
  constexpr int kBatch = 256;  // entries whose logarithms are taken together, in vectors
  double entries[kBatch], dots[kBatch];
  int held = 0;
  Doubles total = {};
  const auto add_batch = [&] {
    for (; held % kLanes<Doubles>; ++held) entries[held] = 0, dots[held] = 1;
    for (int i = 0; i < held; i += kLanes<Doubles>) {
      const auto fitted = larger(load<Doubles>(dots + i), splat<Doubles>(least_dot));
      total += load<Doubles>(entries + i) * (logarithm ? logarithms(fitted) : fitted);
    }
    held = 0;
  };
  with_row_length<T>(own.width, [&]<class V, int n>() {
    const Index vectors = n ? n : own.width / kLanes<V>;
    for (Index row = begin; row < end; ++row) {
      for (Index at = x.indptr[row], stop = x.indptr[row + 1]; at < stop; ++at) {
        prefetch_row(other[later_columns(x, stop)[at]], vectors * kLanes<V>);
        entries[held] = x.data[at];
        dots[held] = dot<V>(own[row], other[x.indices[at]], vectors);
        if (++held == kBatch) add_batch();
      }
    }
  });
  add_batch();
  return sum_lanes(total);
}

EMOFAST_EMIT_FLOATS(update_kl);
EMOFAST_EMIT_FLOATS(sum_fit);

}  // namespace emofast
