// The three products that block Lanczos spends its time in. The dense ones are tall and narrow,
// a shape on which BLAS spends longer packing its operands than multiplying them.
#include "tiles.hpp"

namespace emofast {
namespace {

constexpr Index kGroup = 4;  // blocks whose sums stay in registers; more would fill a cache set

// The basis is far larger than the cache, so each turn fetches the tiles of the next. This is how
// far off they lie, when a turn takes `step` blocks.
template <class T>
EMOFAST_INLINE Index to_next_turn(Stack<const T> basis, Index block, Index step) {
  return (block + step < basis.count ? step * basis.rows : kTileRows - block * basis.rows) *
         basis.width;
}

}  // namespace

template <Isa, class T>
void multiply(Csr<T> x, Matrix<const T> dense, Matrix<T> out, Index begin, Index end) {
  with_vector<T>(dense.width,
                 [&]<class V>() { gather_rows<V>(x, begin, end, dense, out[begin], out[begin]); });
}

template <Isa, class T>
void project(Stack<const T> basis, Matrix<const T> block, Matrix<T> out, Index begin, Index end) {
  [[maybe_unused]] const FlushDenormals flush;
  with_vector<T>(block.width, [&]<class V>() {
    for (Index row = begin; row < end; row += kTileRows) {
      for (Index b = 0; b < basis.count; ++b) {
        product<V, T>({basis[b][row], 1, basis.width}, block[row], basis.width, kTileRows,
                      block.width, true, out[b * basis.width], 0, to_next_turn(basis, b, 1));
      }
    }
  });
}

// A tile is finished before it is stored, so `out` may be one of the basis's own blocks.
template <Isa, class T>
void combine(Stack<const T> basis, Matrix<const T> weights, bool add, Matrix<T> out, Index begin,
             Index end) {
  [[maybe_unused]] const FlushDenormals flush;
  Scratch<T> tile(kTileRows * out.width);
  with_vector<T>(out.width, [&]<class V>() {
    for (Index row = begin; row < end; row += kTileRows) {
      for (Index b = 0; b < basis.count; b += kGroup) {
        const Strided<T> group{basis[b][row], basis.width, 1, smaller(kGroup, basis.count - b),
                               basis.rows * basis.width};
        product<V, T>(group, weights[b * basis.width], kTileRows, basis.width, out.width, b > 0,
                      tile, 0, to_next_turn(basis, b, kGroup));
      }
      T *const from = tile, *const to = out[row];
      for (Index i = 0, size = tile.size(); i < size; i += kLanes<V>)
        store(to + i, add ? load<V>(from + i) + load<V>(to + i) : load<V>(from + i));
    }
  });
}

EMOFAST_EMIT_FLOATS(multiply);
EMOFAST_EMIT_FLOATS(project);
EMOFAST_EMIT_FLOATS(combine);

}  // namespace emofast
