// Half-steps of NMF with the Frobenius loss. `own` is W and `other` is H', or the reverse when x
// is the transpose. A tile of rows is gathered, updated and added to the next Gram matrix while it
// is in the first-level cache.
#include "tiles.hpp"

namespace emofast {
namespace {

// The upper triangle of gram += tile' * tile. An empty gram is not wanted.
template <class V, class T>
void add_to_gram(const T* tile, Matrix<T> gram) {
  constexpr Index band = kLanes<V> > 8 ? kLanes<V> : 8;
  for (Index row = 0; row < gram.rows; row += band)
    product<V>(Strided<T>{tile + row, 1, gram.width}, tile, smaller(band, gram.rows - row),
               kTileRows, gram.width, true, gram[row], row);
}

// One sweep of coordinate descent over a transposed tile, in which a lane is a row of W:
//   gradient = (G w)[t] - target[t];   w[t] <- max(w[t] - gradient / G[t, t], 0).
// Four gradients come from one product; the later ones then take in the earlier ones' steps.
// Returns the sum of the projected gradients' sizes.
template <class T>
double sweep(T* tile, const T* targets, Matrix<const T> gram, const T* step_sizes, Index k, T l1) {
  using V = Vector<T>;
  constexpr int n = kSumRegisters / 4;
  V violation = {};
  for (Index first = 0; first < k; first += 4) {
    for (Index lane = 0; lane < kTileRows; lane += n * kLanes<V>) {
      V gradients[4][n];
      EMOFAST_UNROLL for (int r = 0; r < 4; ++r) {
        EMOFAST_UNROLL for (int i = 0; i < n; ++i) {
          gradients[r][i] = l1 - load<V>(targets + (first + r) * kTileRows + lane + i * kLanes<V>);
        }
      }
      accumulate(gradients, {gram[first], gram.width, 1}, tile + lane, kTileRows, k);
      EMOFAST_UNROLL for (int r = 0; r < 4; ++r) {
        const Index t = first + r;
        if (t == k) break;
        EMOFAST_UNROLL for (int i = 0; i < n; ++i) {
          const Index at = t * kTileRows + lane + i * kLanes<V>;
          const V gradient = gradients[r][i];
          const V before = load<V>(tile + at);
          const V after = larger(before - gradient * step_sizes[t], V{});
          violation += larger(-gradient, before == 0 ? V{} : gradient);
          store(tile + at, after);
          EMOFAST_UNROLL for (int later = r + 1; later < 4; ++later) {
            gradients[later][i] += gram[first + later][t] * (after - before);
          }
        }
      }
    }
  }
  return sum_lanes(violation);
}

// Row t of `to` is row order[t] of `from`, or the reverse.
template <class T>
void reorder(const T* from, Span<const Id> order, bool reverse, T* to) {
  for (Index t = 0; t < order.size; ++t)
    std::memcpy(to + (reverse ? order[t] : t) * kTileRows,
                from + (reverse ? t : order[t]) * kTileRows, kTileRows * sizeof(T));
}

}  // namespace

// w <- w * (x H') / (w H H' + l1)
template <Isa, class T>
void update_mu(Csr<T> x, Matrix<T> own, Matrix<const T> other, Matrix<const T> gram, double l1,
               Matrix<T> own_gram, Index begin, Index end) {
  [[maybe_unused]] const FlushDenormals flush;
  const Index width = own.width, size = kTileRows * width;
  Scratch<T> numerators(size), denominators(size);
  with_vector<T>(width, [&]<class V>() {
    const V for_zero = splat<V>(__FLT_EPSILON__);
    const V largest = splat<V>(sizeof(T) == 4 ? __FLT_MAX__ : __DBL_MAX__);
    for (Index row = begin; row < end; row += kTileRows) {
      T* tile = own[row];
      gather_rows<V, T>(x, row, row + kTileRows, other, numerators, tile);
      product<V, T>({tile, width, 1}, gram.data, kTileRows, gram.rows, width, false, denominators);
      for (Index i = 0; i < size; i += kLanes<V>) {
        const V denominator = load<V>(denominators + i) + T(l1);
        // A row that has all but vanished could make the ratio infinite, and then 0 * inf.
        const V ratio = load<V>(numerators + i) / (denominator == 0 ? for_zero : denominator);
        store(tile + i, multiply_gradually(load<V>(tile + i), smaller(largest, ratio)));
      }
      add_to_gram<V>(tile, own_gram);
    }
  });
}

template <Isa, class T>
double update_cd(Csr<T> x, Matrix<T> own, Matrix<const T> other, Matrix<const T> gram, double l1,
                 Span<const Id> order, Index sweeps, Matrix<T> own_gram, Index begin, Index end) {
  [[maybe_unused]] const FlushDenormals flush;
  const Index width = own.width, size = kTileRows * width, k = order.size;
  Scratch<T> spare(size), targets(size), tile(size), step_sizes(width), ordered(width * width);
  bool shuffled = false;
  for (Index t = 0; t < k; ++t) {
    for (Index u = 0; u < k; ++u) ordered[t * width + u] = gram[order[t]][order[u]];
    if (const T curvature = ordered[t * width + t]) step_sizes[t] = 1 / curvature;
    shuffled |= order[t] != t;
  }
  Scratch<T> unordered(shuffled ? size : 0);
  return with_vector<T>(width, [&]<class V>() {
    const auto transpose_in_order = [&](const T* from, T* to) {
      transpose<V, T>(from, kTileRows, width, shuffled ? unordered : to);
      if (shuffled) reorder<T>(unordered, order, false, to);
    };
    double violation = 0;
    for (Index row = begin; row < end; row += kTileRows) {
      gather_rows<V, T>(x, row, row + kTileRows, other, spare, own[row]);
      transpose_in_order(spare, targets);
      transpose_in_order(own[row], tile);
      for (Index i = 0; i < sweeps; ++i)
        violation += sweep<T>(tile, targets, {ordered, width, width}, step_sizes, k, T(l1));
      if (shuffled) reorder<T>(tile, order, true, unordered);
      transpose<V, T>(shuffled ? unordered : tile, width, kTileRows, own[row]);
      add_to_gram<V>(own[row], own_gram);
    }
    return violation;
  });
}

// A multiplicative update that remembers earlier batches (Lefevre, Bach and Fevotte, 2011):
//   A <- memory A + w * gain;   B <- memory B + (w G + shift);   w <- A / B.
// The gains are x * other, or `other` itself if x has no rows. With `weighted` they are already
// multiplied by w. With no history A and B, nothing is remembered.
template <Isa, class T>
void update_online(Csr<T> x, Matrix<T> own, Matrix<const T> other, bool weighted,
                   Matrix<const T> gram, Span<const T> shifts, double least_value, double memory,
                   Stack<T> history, Matrix<T> own_gram, Span<double> sums, Index begin,
                   Index end) {
  [[maybe_unused]] const FlushDenormals flush;
  constexpr Index kBand = 8;  // rows: few enough that fetching the next tile overlaps the products
  const Index width = own.width, size = kTileRows * width, band = kBand * width;
  const bool is_product = x.indptr.size > 1, remembers = history.count;
  Scratch<T> gathered(size), scratch(band);
  with_vector<T>(width, [&]<class V>() {
    T* const denominators = scratch;
    const T *const shift = shifts.data, least = least_value, kept = memory;
    for (Index row = begin; row < end; row += kTileRows) {
      if (is_product) gather_rows<V, T>(x, row, row + kTileRows, other, gathered);
      const T* const gains = is_product ? gathered : other[row];
      T* const tile = own[row];
      T *const a = remembers ? history[0][row] : tile, *const b =
                                                           remembers ? history[1][row] : tile;
      V gained = {}, changes = {}, squares = {};
      for (Index first = 0; first < size; first += band) {
        product<V, T>({tile + first, width, 1}, gram.data, kBand, gram.rows, width, false,
                      denominators);
        for (Index i = first, c = 0; i < first + band; i += kLanes<V>) {
          __builtin_prefetch(tile + size + i), __builtin_prefetch(a + size + i),
              __builtin_prefetch(b + size + i);
          const V before = load<V>(tile + i), gain = load<V>(gains + i);
          V above = weighted ? gain : before * gain;
          V below = load<V>(denominators + (i - first)) + load<V>(shift + c);
          below = below == 0 ? splat<V>(__FLT_EPSILON__) : below;
          gained += above;
          if (remembers) {
            store(a + i, above += kept * load<V>(a + i));
            store(b + i, below += kept * load<V>(b + i));
          }
          V after = remembers || weighted ? above / below : before / below * gain;
          after = after < least ? V{} : after;
          store(tile + i, after);
          changes += (after - before) * (after - before), squares += after * after;
          c = c + kLanes<V> == width ? 0 : c + kLanes<V>;
        }
      }
      sums[0] += sum_lanes(gained), sums[1] += sum_lanes(changes), sums[2] += sum_lanes(squares);
      add_to_gram<V>(tile, own_gram);
    }
  });
}

EMOFAST_EMIT_FLOATS(update_online);
EMOFAST_EMIT_FLOATS(update_mu);
EMOFAST_EMIT_FLOATS(update_cd);

}  // namespace emofast
