// From the rows of a text's sentences to the text's own row, and its label.
#include "rows.hpp"

namespace emofast {
namespace {

constexpr Id kAbsent = -1;
constexpr float kLeastEnglish = -1;

EMOFAST_INLINE float dot(const float* row, Span<const float> other) {
  Floats products = {};
  for (Index c = 0; c < other.size; c += kWide)
    products += load<Floats>(row + c) * load<Floats>(&other[c]);
  return sum_lanes(products);
}

}  // namespace

// A sentence weighs least_weight + (p . salience)^6, times the turn of the one after it.
template <Isa>
void pool_sentences(Matrix<const float> rows, Matrix<const float> probabilities,
                    Span<const float> turns, Span<const Index> ends, Span<const float> salience,
                    float least_weight, Matrix<float> pooled, Span<float> shares) {
  constexpr int kHalf = kWide / 2;
  using Narrow = Vector<float, kVectorBytes / 2>;
  using Doubles = Vector<double>;
  for (Index sentence = 0; sentence < shares.size; ++sentence) {
    const float feeling = dot(probabilities[sentence], salience), square = feeling * feeling;
    shares[sentence] =
        (least_weight + square * square * square) * float(rows[sentence][kKnown] > 0);
  }
  for (Index text = 0, begin = 0; text < ends.size; begin = ends[text++]) {
    const Index end = ends[text];
    if (end - begin == 1) {
      for (Index c = 0; c < rows.width; c += kWide)
        store(pooled[text] + c, load<Floats>(rows[begin] + c));
      shares[begin] = 1;
      continue;
    }
    double total = 0, english = 0, known = 0;
    float heaviest = 0;
    for (Index sentence = begin; sentence < end; ++sentence) {
      total += shares[sentence] *= sentence + 1 < end ? turns[sentence + 1] : 1;
      heaviest = larger(heaviest, shares[sentence]);
      english += rows[sentence][kEnglish], known += rows[sentence][kKnown];
    }
    const double inverse = total > 0 ? 1 / total : 0;
    for (Index column = 0; column < rows.width; column += kLine) {
      Doubles sums[kLine / kHalf] = {};
      for (Index sentence = begin; sentence < end; ++sentence) {
        EMOFAST_UNROLL for (int i = 0; i < kLine / kHalf; ++i) {
          const Narrow part = load<Narrow>(rows[sentence] + column + i * kHalf);
          sums[i] += double(shares[sentence]) * __builtin_convertvector(part, Doubles);
        }
      }
      EMOFAST_UNROLL for (int i = 0; i < kLine / kHalf; ++i) store(
          pooled[text] + column + i * kHalf, __builtin_convertvector(sums[i] * inverse, Narrow));
    }
    pooled[text][kEnglish] = float(english), pooled[text][kKnown] = float(known);
    for (Index sentence = begin; sentence < end; ++sentence)
      shares[sentence] /= heaviest > 0 ? heaviest : 1;
  }
}

// A lane is a text. The last class, and the last column of scores, are neutral.
template <Isa>
void label_texts(Matrix<const float> rows, Span<const Id> column_of, bool additive, bool neutral,
                 float threshold, Matrix<float> columns, Span<Id> matched, Span<Id> labels) {
  const Index n_classes = column_of.size, n_columns = columns.rows - 3;
  Scratch<Floats> row(rows.width), merged(n_columns);
  Floats* const scores = row + kScores;
  const Floats nothing = splat<Floats>(additive ? 0 : -__builtin_inff());
  for (Index text = 0; text < rows.rows; text += kWide) {
    transpose<Floats>(rows[text], kWide, rows.width, reinterpret_cast<float*>(+row));
    for (Index c = 0; c < n_columns; ++c) merged[c] = nothing;
    for (Index c = 0; c < n_classes; ++c) {
      Floats& into = merged[column_of[c]];
      into = additive ? smaller(into + scores[c], splat<Floats>(1)) : larger(into, scores[c]);
    }

    Floats best = merged[0];
    Ints label = {};
    for (Id c = 1; c < n_columns - 1; ++c) {
      label = merged[c] > best ? splat<Ints>(c) : label;
      best = larger(merged[c], best);
    }
    const Floats bar = splat<Floats>(threshold);
    const Floats needed = neutral ? larger(merged[n_columns - 1], bar) : bar;
    label = best < needed ? splat<Ints>(n_columns - 1) : label;
    label = row[kKnown] > 0 && row[kEnglish] >= kLeastEnglish ? label : splat<Ints>(kAbsent);

    store(&labels[text], label);
    store(&matched[text], __builtin_convertvector(row[kKnown], Ints));
    for (Index c = 0; c < n_columns; ++c) store(columns[c] + text, merged[c]);
    const auto has_norms = row[kNormWeight] > 0 && label != kAbsent;
    for (int c = kValence; c <= kDominance; ++c) {
      const Floats mean = 5 + row[c] / row[kNormWeight];
      const Floats norm = smaller(larger(mean, splat<Floats>(1)), splat<Floats>(9));
      store(columns[n_columns + c] + text, has_norms ? norm : Floats{});
    }
  }
}

EMOFAST_EMIT(pool_sentences);
EMOFAST_EMIT(label_texts);

}  // namespace emofast
