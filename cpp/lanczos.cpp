// The three products that block Lanczos spends its time in. The dense ones are tall and narrow,
// a shape on which BLAS spends longer packing its operands than multiplying them.
#include "tiles.hpp"

namespace emofast {
namespace {

// The basis is far larger than the cache, so each block's rows are asked for one turn early.
template <class T>
EMOFAST_INLINE void prefetch_next(Stack<const T> basis, Index block, Index row, Index end) {
  if (++block == basis.count) block = 0, row += kTileRows;
  if (row == end) return;
  for (Index i = 0; i < kTileRows * basis.width; i += 64 / sizeof(T))
    __builtin_prefetch(basis[block][row] + i);
}

}  // namespace

template <Isa, class T>
void multiply(Csr<T> x, Matrix<const T> dense, Matrix<T> out, Index begin, Index end) {
  with_vector<T>(dense.width, [&]<class V>() { gather_rows<V>(x, begin, end, dense, out[begin]); });
}

template <Isa, class T>
void project(Stack<const T> basis, Matrix<const T> block, Matrix<T> out, Index begin, Index end) {
  [[maybe_unused]] const FlushDenormals flush;
  with_vector<T>(block.width, [&]<class V>() {
    for (Index row = begin; row < end; row += kTileRows) {
      for (Index b = 0; b < basis.count; ++b) {
        prefetch_next(basis, b, row, end);
        product<V, T>({basis[b][row], 1, basis.width}, block[row], basis.width, kTileRows,
                      block.width, true, out[b * basis.width]);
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
      for (Index b = 0; b < basis.count; ++b) {
        prefetch_next(basis, b, row, end);
        product<V, T>({basis[b][row], basis.width, 1}, weights[b * basis.width], kTileRows,
                      basis.width, out.width, b > 0, tile);
      }
      for (Index i = 0; i < tile.size(); i += kLanes<V>)
        store(out[row] + i, add ? load<V>(tile + i) + load<V>(out[row] + i) : load<V>(tile + i));
    }
  });
}

EMOFAST_EMIT_FLOATS(multiply);
EMOFAST_EMIT_FLOATS(project);
EMOFAST_EMIT_FLOATS(combine);

}  // namespace emofast
