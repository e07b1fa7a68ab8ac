// From a text's word ids to its scores and its label.
#include "simd.hpp"
#include "table.hpp"

namespace emofast {
namespace {

// The columns of a model's rules; see emofast/emotion/rules.py.
enum Effect { kBoost, kNegates, kKeeps, kDamps, kLevel };
constexpr Id kNoWord = 1, kAbsent = -1;
constexpr Byte kUnfinishedPhrase = 1;
constexpr float kLeastEnglish = -1, kNeutralLead = 4;

using Floats = Vector<float>;
using Ints = Vector<Id>;
constexpr int kWide = kLanes<Floats>;
constexpr Index kBatch = 512;
constexpr int kLine = 16;  // a table's width is a multiple of this

EMOFAST_INLINE std::uint32_t hash_step(Id entry, Id word) {
  return (std::uint32_t(entry) * 0x9E3779B1 + std::uint32_t(word)) * 0x85EBCA6B;
}

// The filter has two bits per hash, and turns away nearly every pair that is no phrase.
EMOFAST_INLINE bool passes_filter(const Phrases& phrases, std::uint32_t hash) {
  const std::uint32_t bits = phrases.filter[hash >> 16];
  return bits >> (hash >> 11 & 31) & bits >> (hash >> 6 & 31) & 1;
}

EMOFAST_INLINE const Id* bucket_of(const Phrases& phrases, std::uint32_t hash) {
  return &phrases.buckets[hash >> 15];
}

EMOFAST_INLINE Id extend(const Phrases& phrases, Id entry, Id word) {
  const Id* bucket = bucket_of(phrases, hash_step(entry, word));
  for (Id i = bucket[0]; i < bucket[1]; ++i)
    if (phrases.steps[i][0] == entry && phrases.steps[i][1] == word) return phrases.steps[i][2];
  return kAbsent;
}

// Puts each longest phrase in place of its first word, and gives its other words no weight.
// Candidates are first collected without a branch, so that their buckets can be fetched together.
void join_phrases(Span<Id> ids, Span<const Index> ends, const Phrases phrases,
                  Span<const Byte> roles, Span<float> weights) {
  constexpr float kStartsText = 2;
  for (Index at = 0; at < ids.size; ++at) weights[at] = 1;
  for (Index text = 0; text < ends.size && ends[text] < ids.size; ++text)
    weights[ends[text]] = kStartsText;

  for (Index first = 0; first + 1 < ids.size; first += kBatch) {
    const Index size = smaller(kBatch, ids.size - 1 - first);
    std::uint32_t hashes[kBatch];
    for (Index i = 0; i < size; ++i) hashes[i] = hash_step(ids[first + i], ids[first + i + 1]);
    Index candidates[kBatch], n = 0;
    for (Index i = 0; i < size; ++i) {
      candidates[n] = first + i;
      n += passes_filter(phrases, hashes[i]);
    }
    const auto bucket = [&](Index i) { return bucket_of(phrases, hashes[candidates[i] - first]); };
    for (Index i = 0; i < n; ++i) __builtin_prefetch(bucket(i));
    for (Index i = 0; i < n; ++i) __builtin_prefetch(phrases.steps[*bucket(i)]);
    for (Index i = 0; i < n; ++i) {
      const Index here = candidates[i];
      Id entry = ids[here];
      for (Index next = here + 1, joined = next; weights[here] && weights[next] != kStartsText;) {
        if ((entry = extend(phrases, entry, ids[next++])) == kAbsent) break;
        if (roles[entry] != kUnfinishedPhrase)
          for (ids[here] = entry; joined < next; ++joined)
            ids[joined] = kNoWord, weights[joined] = 0;
        if (next == ids.size || !passes_filter(phrases, hash_step(entry, ids[next]))) break;
      }
    }
  }
  for (Index at = 0; at < ids.size; ++at) weights[at] = smaller(weights[at], 1.0f);
}

constexpr bool is_fraction(float value) { return value > 0 && value < 1; }

// Applies one word's effects to the others of its text. Words inside a phrase do not count.
EMOFAST_INLINE void act(auto effect_at, Index here, Index begin, Index end, Span<float> weights) {
  const float* effect = effect_at(here);
  Index next = here + 1;
  while (next < end && weights[next] == 0) ++next;
  if (next < end) weights[next] *= effect[kBoost];
  for (Index at = next, left = Index(effect[kNegates]); left && at < end; ++at) {
    if (!effect_at(at)[kKeeps]) break;
    if (weights[at] != 0) weights[at] = -__builtin_fabsf(weights[at]), --left;
  }
  for (Index at = next; effect[kLevel] != 0 && at < end; ++at) {
    weights[at] *= effect[kLevel];
    if (effect_at(at)[kLevel] != 0) break;
  }
  for (Index at = here - 1; is_fraction(effect[kDamps]) && at >= begin; --at) {
    if (effect_at(at)[kDamps] < 1) break;
    weights[at] *= effect[kDamps];
  }
}

// exp(x) for x <= 0, as 2^n exp(r) with r in [-ln 2 / 2, ln 2 / 2].
EMOFAST_INLINE Floats exponentials(Floats x) {
  x = larger(x, splat<Floats>(-80));
  const Ints n = __builtin_convertvector(x * 1.44269504f - 0.5f, Ints);
  const Floats r = x - __builtin_convertvector(n, Floats) * 0.693147181f;
  Floats series = splat<Floats>(1);
  EMOFAST_UNROLL for (int term = 7; term > 0; --term) series = 1 + series * (r * (1.0f / term));
  return series * Floats((n + 127) << 23);
}

}  // namespace

template <Isa>
void weigh_words(Span<Id> ids, Span<const Index> ends, Phrases phrases, Span<const Byte> roles,
                 Matrix<const float> effects, Span<float> weights) {
  join_phrases(ids, ends, phrases, roles, weights);

  bool acts[256] = {};
  for (Index role = 0; role < effects.rows; ++role) {
    const float* effect = effects[role];
    acts[role] = effect[kBoost] != 1 || effect[kNegates] > 0 || is_fraction(effect[kDamps]) ||
                 (effect[kLevel] != 0 && effect[kLevel] != 1);
  }

  // Few words act on their neighbours. They too are collected first, without a branch.
  for (Index first = 0, text = 0; first < ids.size; first += kBatch) {
    Index actors[kBatch], n = 0;
    for (Index at = first, stop = smaller(first + kBatch, ids.size); at < stop; ++at) {
      actors[n] = at;
      n += acts[roles[ids[at]]];
    }
    for (Index i = 0; i < n; ++i) {
      while (ends[text] <= actors[i]) ++text;
      const auto effect_at = [&](Index at) { return effects[roles[ids[at]]]; };
      act(effect_at, actors[i], text ? ends[text - 1] : 0, ends[text], weights);
    }
  }
}

template <Isa>
void sum_words(Span<const Id> ids, Span<const float> weights, Span<const Index> ends,
               Matrix<const float> table, Matrix<const float> negation, Matrix<float> sums) {
  constexpr int n = kLine / kWide;
  constexpr Index kRun = 1024;  // a long text is summed in runs, which keeps float32 accurate
  Scratch<float> negated(table.width), counted(table.width);
  for (int c = kNormWeight; c < kScores; ++c) counted[c] = 1;

  for (Index text = 0; text < ends.size; ++text) {
    const Index begin = text ? ends[text - 1] : 0, end = ends[text];
    float lowest = 0;
    for (Index column = 0; column < table.width; column += kLine) {
      Floats total[n] = {}, total_negated[n] = {};
      for (Index run = begin; run < end; run += kRun) {
        Floats plain[n] = {}, weighted[n] = {}, denied[n] = {};
        for (Index at = run, stop = smaller(run + kRun, end); at < stop; ++at) {
          __builtin_prefetch(table[ids[smaller(at + 24, ids.size - 1)]] + column);
          const Floats weight = splat<Floats>(weights[at]), against = smaller(weight, Floats{});
          lowest = smaller(lowest, weights[at]);
          EMOFAST_UNROLL for (int i = 0; i < n; ++i) {
            const Floats row = load<Floats>(table[ids[at]] + column + i * kWide);
            plain[i] += row, weighted[i] += (weight - against) * row, denied[i] -= against * row;
          }
        }
        EMOFAST_UNROLL for (int i = 0; i < n; ++i) {
          total[i] += load<Floats>(counted + column + i * kWide) != 0 ? plain[i] : weighted[i];
          total_negated[i] += denied[i];
        }
      }
      std::memcpy(sums[text] + column, total, sizeof total);
      std::memcpy(negated + column, total_negated, sizeof total);
    }
    if (lowest == 0) continue;
    for (Index column = 0; column < table.width; column += kWide) {
      Floats sum = load<Floats>(sums[text] + column);
      for (Index c = 0; c < negation.rows; ++c)
        sum += negated[c] * load<Floats>(negation[c] + column);
      store(sums[text] + column, sum);
    }
  }
}

// A lane is a text. The last class, and the last column of scores, are neutral.
template <Isa>
void label_texts(Matrix<const float> sums, Span<const Id> column_of, bool softmax, bool neutral,
                 float threshold, Matrix<float> columns, Span<Id> matched, Span<Id> labels) {
  const Index n_classes = column_of.size, n_columns = columns.rows - 3;
  Scratch<Floats> sum(sums.width), merged(n_columns);
  Floats* const scores = sum + kScores;
  const Floats nothing = splat<Floats>(softmax ? 0 : -__builtin_inff());
  for (Index text = 0; text < sums.rows; text += kWide) {
    transpose<Floats>(sums[text], kWide, sums.width, reinterpret_cast<float*>(+sum));

    if (softmax) {
      // Only names and the like, which have no scores, leave the length at zero.
      scores[n_classes - 1] += sum[kLength] == 0 ? splat<Floats>(kNeutralLead) : Floats{};
      Floats highest = scores[0], total = {};
      for (Index c = 1; c < n_classes; ++c) highest = larger(highest, scores[c]);
      const Floats scale = 1 / (1 + sum[kLength]);
      for (Index c = 0; c < n_classes; ++c)
        total += scores[c] = exponentials((scores[c] - highest) * scale);
      for (Index c = 0; c < n_classes; ++c) scores[c] /= total;
    }
    for (Index c = 0; c < n_columns; ++c) merged[c] = nothing;
    for (Index c = 0; c < n_classes; ++c) {
      Floats& into = merged[column_of[c]];
      into = softmax ? smaller(into + scores[c], splat<Floats>(1)) : larger(into, scores[c]);
    }

    Floats best = merged[0];
    Ints label = {};
    for (Id c = 1; c < n_columns - 1; ++c) {
      label = merged[c] > best ? splat<Ints>(c) : label;
      best = larger(merged[c], best);
    }
    if (neutral)
      label = merged[n_columns - 1] > best || best < threshold ? splat<Ints>(n_columns - 1) : label;
    label = sum[kKnown] > 0 && sum[kEnglish] >= kLeastEnglish ? label : splat<Ints>(kAbsent);

    store(&labels[text], label);
    store(&matched[text], __builtin_convertvector(sum[kKnown], Ints));
    for (Index c = 0; c < n_columns; ++c) store(columns[c] + text, merged[c]);
    const auto has_norms = sum[kNormWeight] > 0 && label != kAbsent;
    for (int c = kValence; c <= kDominance; ++c) {
      const Floats mean = 5 + sum[c] / sum[kNormWeight];
      const Floats norm = smaller(larger(mean, splat<Floats>(1)), splat<Floats>(9));
      store(columns[n_columns + c] + text, has_norms ? norm : Floats{});
    }
  }
}

EMOFAST_EMIT(weigh_words);
EMOFAST_EMIT(sum_words);
EMOFAST_EMIT(label_texts);

}  // namespace emofast
