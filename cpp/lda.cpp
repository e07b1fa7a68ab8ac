// Variational Bayes for latent Dirichlet allocation, after Hoffman, Blei and Bach (2010).
//
// A document's mixture and a topic's terms each have a Dirichlet posterior. The weight of one of
// its parameters x is exp(psi(x) - psi(total)), which stands where PLSA has a probability.
#include "special.hpp"
#include "tiles.hpp"

namespace emofast {
namespace {

// Turns `size` parameters into weights, with no logarithm. `inverses` and `rests` are those of
// their totals' Digamma. In one loop, the chain of operations would be too long to overlap.
template <class V, class T>
EMOFAST_INLINE void weigh(Index size, auto parameters, auto inverses, auto rests, T* exponents,
                          T* out) {
  for (Index t = 0; t < size; t += kLanes<V>) {
    const Digamma<V> psi(parameters(t));
    store(out + t, psi.raised * inverses(t));
    store(exponents + t, psi.rest - rests(t));
  }
  for (Index t = 0; t < size; t += kLanes<V>)
    store(out + t, load<V>(out + t) * exponentials(load<V>(exponents + t)));
}

// Lane i of the result is the sum of the lanes of rows[i]. The rows are overwritten.
template <class V, int half = kLanes<V> / 2>
EMOFAST_INLINE V sum_each(V* rows) {
  [&]<int... i>(std::integer_sequence<int, i...>) {
    constexpr int n = kLanes<V>;
    EMOFAST_UNROLL for (int r = 0; r < half; ++r) {
      const V a = rows[r], b = rows[r + half];
      rows[r] = __builtin_shufflevector(a, b, (i & half ? n + i : i)...) +
                __builtin_shufflevector(a, b, (i & half ? n + i - half : i + half)...);
    }
  }(std::make_integer_sequence<int, kLanes<V>>{});
  if constexpr (half > 1) return sum_each<V, half / 2>(rows);
  return rows[0];
}

// One document, with a copy of its terms' weights in which a lane is a term. The copy is read at
// every iteration, so it is cut into panels that are used twice while they are in the cache.
template <class T>
class Document {
  using V = Vector<T>;
  static constexpr int kPanel = 8;  // vectors of terms: enough sums to hide an addition's delay

 public:
  Document(Index n_topics, Index most_entries)
      : depth_(n_topics + n_topics % 2),
        counts_(most_entries + kLanes<V>),
        ratios_(counts_.size()),
        square_((depth_ + kLanes<V>)*kLanes<V>),
        panels_(counts_.size() * depth_ + kPanel * kLanes<V> * kLanes<V>),
        sums_(depth_ + kLanes<V>) {}

  void read(const Csr<T>& x, Index row, Matrix<const T> term_weights) {
    const Index first = x.indptr[row], size = x.indptr[row + 1] - first;
    length_ = (size + kLanes<V> - 1) / kLanes<V> * kLanes<V>;
    for (Index j = 0; j < length_; ++j) counts_[j] = j < size ? x.data[first + j] : 0;
    const Id *terms = x.indices.data + first, *later = later_columns(x, first + size) + first;
    const Index width = term_weights.width;
    with_vector<T>(width, [&]<class W>() {
      for (Index j = 0; j < size; j += kLanes<W>) {
        for (Index i = 0; i < kLanes<W>; ++i) {
          const Index at = smaller(j + i, size - 1);
          prefetch_row(term_weights[later[at]], depth_);
          for (Index t = 0; t < depth_; t += kLanes<W>)
            store(square_ + t * kLanes<W> + i * kLanes<W>, load<W>(term_weights[terms[at]] + t));
        }
        // The last square may spill into the next panel, which is written later.
        const Index start = j - j % (kPanel * kLanes<V>);
        const Index stride = smaller<Index>(kPanel * kLanes<V>, length_ - start);
        T* to = panels_ + start * depth_ + (j - start);
        for (Index t = 0; t < depth_; t += kLanes<W>)
          transpose_square<W, T>(square_ + t * kLanes<W>, kLanes<W>, to + t * stride, stride);
      }
    });
  }

  // ratio[j] = count[j] / (weights . term[j] + epsilon);   out = sum_j(ratio[j] * term[j])
  EMOFAST_INLINE void share(const T* weights, T* out) {
    constexpr T kEpsilon = sizeof(T) == 4 ? __FLT_EPSILON__ : __DBL_EPSILON__;
    const Index depth = depth_;
    V* const sums = sums_;
    for_panels<V, kPanel>(0, length_, [&]<int n>(Index start) {
      const V* panel = reinterpret_cast<const V*>(panels_ + start * depth);
      V even[n] = {}, odd[n] = {}, ratios[n];
      for (Index t = 0; t < depth; t += 2) {
        EMOFAST_UNROLL for (int i = 0; i < n; ++i) {
          even[i] += weights[t] * panel[t * n + i];
          (2 * n <= kPanel ? odd : even)[i] += weights[t + 1] * panel[(t + 1) * n + i];
        }
      }
      EMOFAST_UNROLL for (int i = 0; i < n; ++i) {
        ratios[i] = load<V>(counts_ + start + i * kLanes<V>) / (even[i] + (odd[i] + kEpsilon));
        store(ratios_ + start + i * kLanes<V>, ratios[i]);
      }
      for (Index t = 0; t < depth; t += 2) {
        V first = sums[t], second = sums[t + 1];
        EMOFAST_UNROLL for (int i = 0; i < n; ++i) {
          if (n == kPanel) __builtin_prefetch(panel + (depth + t) * n + 2 * i);  // the next panel
          first += ratios[i] * panel[t * n + i];
          second += ratios[i] * panel[(t + 1) * n + i];
        }
        sums[t] = first, sums[t + 1] = second;
      }
    });
    for (Index t = 0; t < depth; t += kLanes<V>) {
      V rows[kLanes<V>];
      EMOFAST_UNROLL for (int i = 0; i < kLanes<V>; ++i) rows[i] = sums[t + i], sums[t + i] = V{};
      store(out + t, sum_each(rows));
    }
  }

  const T* ratios() const { return ratios_; }

 private:
  const Index depth_;  // the topics, made even
  Index length_ = 0;   // the entries, in whole vectors
  Scratch<T> counts_, ratios_, square_, panels_;
  Scratch<V> sums_;
};

}  // namespace

template <Isa, class T>
void weigh_terms(Matrix<const T> topics, double scale, double offset, Span<const T> totals,
                 Span<const Id> terms, Matrix<T> out) {
  [[maybe_unused]] const FlushDenormals flush;
  with_vector<T>(topics.width, [&]<class V>() {
    constexpr Index kAhead = 8;  // rows, which take about as long as a read from memory
    Scratch<T> exponents(topics.width);
    Scratch<T> inverses(topics.width), rests(topics.width);  // an inverse of 0 keeps padding 0
    for (Index t = 0; t < totals.size; ++t) {
      const Digamma<V> psi(splat<V>(totals[t]));
      inverses[t] = psi.inverse[0], rests[t] = psi.rest[0];
    }
    for (Index i = 0; i < terms.size; ++i) {
      const Id soon = terms[smaller(i + kAhead, terms.size - 1)];
      prefetch_row(topics[soon], totals.size), prefetch_row(out[soon], totals.size);
      const T* row = topics[terms[i]];
      weigh<V, T>(
          totals.size, [&](Index t) { return load<V>(row + t) * T(scale) + T(offset); },
          [&](Index t) { return load<V>(inverses + t); },
          [&](Index t) { return load<V>(rests + t); }, exponents, out[terms[i]]);
    }
  });
}

// For each document:   mixture <- prior + weights * sum_j(ratio[j] * term[j]),  until it settles.
template <Isa, class T>
void infer_mixtures(Csr<T> x, Matrix<const T> term_weights, double prior, Index max_iter,
                    double tolerance, Matrix<T> mixtures, Matrix<T> mixture_weights, Span<T> ratios,
                    Index begin, Index end) {
  [[maybe_unused]] const FlushDenormals flush;
  using V = Vector<T>;
  const Index k = mixtures.width, size = k + kLanes<V>;
  Index longest = 0;
  for (Index row = begin; row < end; ++row)
    longest = larger(longest, x.indptr[row + 1] - x.indptr[row]);
  Document<T> document(k, longest);
  Scratch<T> mixture(size), weights(size), shares(size), is_topic(size);
  for (Index t = 0; t < k; ++t) is_topic[t] = 1;
  const auto reweigh = [&](V totals) {
    const Digamma<V> total(splat<V>(sum_lanes(totals)));
    weigh<V, T>(
        k, [&](Index t) { return load<V>(mixture + t); },
        [&](Index t) { return total.inverse * load<V>(is_topic + t); },
        [&](Index) { return total.rest; }, shares, weights);
  };

  for (Index row = begin; row < end; ++row) {
    document.read(x, row, term_weights);
    std::memcpy(mixture, mixtures[row], k * sizeof(T));
    V totals = {};
    for (Index t = 0; t < k; t += kLanes<V>) totals += load<V>(mixture + t);
    reweigh(totals);
    for (Index iteration = 0; iteration < max_iter; ++iteration) {
      document.share(weights, shares);
      V changes = totals = V{};
      for (Index t = 0; t < k; t += kLanes<V>) {
        const V priors = T(prior) * load<V>(is_topic + t);
        const V updated = priors + load<V>(weights + t) * load<V>(shares + t);
        const V change = updated - load<V>(mixture + t);
        changes += larger(change, -change), totals += updated;
        store(mixture + t, updated);
      }
      reweigh(totals);
      if (sum_lanes(changes) < tolerance * k) break;
    }
    std::memcpy(mixtures[row], mixture, k * sizeof(T));
    if (mixture_weights.rows) std::memcpy(mixture_weights[row], weights, k * sizeof(T));
    if (ratios.size) {
      document.share(weights, shares);
      const Index first = x.indptr[row];
      std::memcpy(&ratios[first], document.ratios(), (x.indptr[row + 1] - first) * sizeof(T));
    }
  }
}

// [begin, end) is a range of terms, so that no two calls write the same row.
template <Isa, class T>
void add_topic_counts(Csr<T> ratios, Matrix<const T> mixture_weights, Matrix<const T> term_weights,
                      double step, Matrix<T> topics, Span<double> totals, Index begin, Index end) {
  [[maybe_unused]] const FlushDenormals flush;
  constexpr int kRoom = 512;  // entries that are picked out at a time, with no branch
  constexpr int kAhead = 12;  // entries, which take about as long as a read from memory
  struct {
    Index document;
    Id term;
    T ratio;
  } picked[kRoom];
  int n = 0;
  Scratch<T> added(topics.width);
  const auto add_picked = [&]<class V>() {
    const Index k = totals.size, width = topics.width;
    T* const sums = added;
    for (int i = 0, count = n; i < count; ++i) {
      const Index soon = picked[smaller(i + kAhead, count - 1)].term * width;
      prefetch_row(term_weights.data + soon, k), prefetch_row(topics.data + soon, k);
      const auto [document, term, ratio] = picked[i];
      const T *of_document = mixture_weights[document], *of_term = term_weights[term];
      T* const to = topics[term];
      for (Index t = 0; t < k; t += kLanes<V>) {
        const V counts = load<V>(of_document + t) * load<V>(of_term + t) * ratio;
        store(to + t, load<V>(to + t) + counts);
        store(sums + t, load<V>(sums + t) + counts);
      }
    }
    for (Index t = 0; t < k; ++t) totals[t] += added[t], added[t] = 0;
    n = 0;
  };
  for (Index row = 0; row + 1 < ratios.indptr.size; ++row) {
    for (Index at = ratios.indptr[row], stop = ratios.indptr[row + 1]; at < stop; ++at) {
      const Id term = ratios.indices[at];
      picked[n] = {row, term, ratios.data[at] * T(step)};
      n += (term >= begin) & (term < end);
      if (n == kRoom) with_vector<T>(topics.width, add_picked);
    }
  }
  with_vector<T>(topics.width, add_picked);
}

// ln Gamma comes from Stirling's series, at the same raised number as psi.
template <Isa>
double sum_dirichlet(Span<const double> parameters, double prior) {
  using V = Vector<double>;
  constexpr double kStirling[] = {1. / 156,  -691. / 360360, 1. / 1188, -1. / 1680,
                                  1. / 1260, -1. / 360,      1. / 12};
  constexpr double kHalfLnTwoPi = 0.9189385332046728;
  const auto terms = [&](V x) {
    const Digamma<V> psi(x);
    const V logarithm = logarithms(psi.raised);
    V series = {};
    EMOFAST_UNROLL for (const double c : kStirling) series =
        series * (psi.inverse * psi.inverse) + c;
    const V of_raised = (psi.raised - 0.5) * logarithm - psi.raised + series * psi.inverse;
    return (prior - x) * (logarithm + psi.rest) + of_raised + kHalfLnTwoPi -
           logarithms(psi.product);
  };
  V sums = {};
  Index at = 0;
  for (; at + kLanes<V> <= parameters.size; at += kLanes<V>)
    sums += terms(load<V>(&parameters[at]));
  for (; at < parameters.size; ++at) sums[0] += terms(splat<V>(parameters[at]))[0];
  return sum_lanes(sums);
}

EMOFAST_EMIT_FLOATS(weigh_terms);
EMOFAST_EMIT_FLOATS(infer_mixtures);
EMOFAST_EMIT_FLOATS(add_topic_counts);
EMOFAST_EMIT(sum_dirichlet);

}  // namespace emofast
