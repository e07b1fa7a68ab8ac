// Term weighting: a local function of the count, times a global weight, then a norm per row.
#include "simd.hpp"

namespace emofast {
namespace {

enum Local : Index { kCount, kOnePlusLog, kLog2OfOnePlus };

// A function of a count, read from a table for the small whole numbers that most counts are.
template <class Function>
class Tabulated {
 public:
  explicit Tabulated(Function function) : function_(function) {
    for (int count = 0; count < kSize; ++count) table_[count] = function(count);
  }

  template <class T>
  EMOFAST_INLINE double operator()(T count) const {
    const bool listed = count >= 0 && count < kSize && T(int(count)) == count;
    return listed ? table_[int(count)] : function_(double(count));
  }

 private:
  static constexpr int kSize = 64;
  Function function_;
  double table_[kSize];
};

}  // namespace

template <Isa, class T>
void sum_entropy(Csr<T> x, Matrix<double> sums, Index begin, Index end) {
  using Pair = Vector<double, 16>;
  const Tabulated times_log(
      [](double count) { return count > 0 ? count * __builtin_log(count) : 0; });
  for (Index at = x.indptr[begin], stop = x.indptr[end]; at < stop; ++at) {
    double* term = sums[x.indices[at]];
    store(term, load<Pair>(term) + Pair{double(x.data[at]), times_log(x.data[at])});
  }
}

template <Isa, class T, class Out>
void weigh_rows(Csr<T> x, Index local, Span<const Out> global, Index norm, Span<Out> out,
                Index begin, Index end) {
  const Tabulated weigh([local](double count) {
    if (local == kCount) return count;
    return local == kOnePlusLog ? 1 + __builtin_log(count)
                                : __builtin_log1p(count) * 1.4426950408889634;
  });
  for (Index row = begin; row < end; ++row) {
    const Index first = x.indptr[row], stop = x.indptr[row + 1];
    double size = 0;
    for (Index at = first; at < stop; ++at) {
      const Out count = local == kCount ? Out(x.data[at]) : Out(weigh(x.data[at]));
      const double weight = out[at] = global.size ? count * global[x.indices[at]] : count;
      size += norm == 1 ? __builtin_fabs(weight) : weight * weight;
    }
    if (norm == 0 || size == 0) continue;
    if (norm == 2) size = __builtin_sqrt(size);
    for (Index at = first; at < stop; ++at) out[at] = Out(out[at] / size);
  }
}

EMOFAST_EMIT(sum_entropy, Index);
EMOFAST_EMIT_FLOATS(sum_entropy);
EMOFAST_EMIT(weigh_rows, Index, double);
EMOFAST_EMIT(weigh_rows, float, float);
EMOFAST_EMIT(weigh_rows, double, double);

}  // namespace emofast
