// Every kernel. Each is one pass over rows [begin, end) or over a run of texts, and has a Numba
// twin with the same name and arguments. emofast/_kernels/_core.pyi says what each computes.
//
// Dense factors come from emofast/_kernels/layout.py: aligned to 64 bytes, and padded with zeros
// to whole vectors across and whole tiles down. `begin` and `end` then lie on tile edges.
#pragma once

#include "arrays.hpp"

namespace emofast {

enum class Isa { baseline, avx2, avx512 };

// words.cpp
template <Isa>
void index_words(Dictionary dictionary);
template <Isa>
Index find_words(Span<const Index> offsets, Span<const Byte> text, Alphabet alphabet,
                 Dictionary dictionary, bool grow, Span<Index> cursor, Span<Id> ids,
                 Span<Index> ends, Matrix<Index> spans);

// ngrams.cpp
template <Isa>
Index number_ngrams(Ngrams ngrams, Dictionary dictionary, Span<Id> ids, Index begin);
template <Isa>
void hash_ngrams(Ngrams ngrams, Index n_columns, bool alternate, Span<Id> keys);

// counts.cpp
template <Isa>
Index count_terms(Span<const Id> ids, Span<const Index> ends, Span<const Id> term_of, Index n_terms,
                  Span<Index> row_ends, Span<Id> terms, Span<Id> counts);
template <Isa>
Index sum_signs(Span<const Id> keys, Span<const Index> ends, Index n_columns, Span<Index> row_ends,
                Span<Id> columns, Span<Id> sums);

// sentences.cpp
template <Isa>
Index find_sentences(Span<const Index> offsets, Span<const Byte> text, Dictionary dictionary,
                     bool paragraphs, Span<Index> edges, Span<Index> ends);
template <Isa>
void trim_passages(Span<const Index> edges, Span<const Byte> text, Span<const Index> ends,
                   Span<Index> offsets, Span<Byte> trimmed, Matrix<Index> places);

// grammar.cpp
template <Isa>
void weigh_words(Span<Id> ids, Span<const Index> ends, Phrases phrases, Span<const Byte> roles,
                 Machine machine, Span<float> weights, Span<float> turns);

// table.cpp
template <Isa>
void sum_words(Span<const Id> ids, Span<const float> weights, Span<const Index> ends,
               Matrix<const float> table, float base_length, Span<const float> peak_weights,
               Matrix<float> sums);
template <Isa>
void soften_sums(Matrix<float> sums, Index n_classes, float lead, float caution);

// evidence.cpp
template <Isa>
Index find_evidence(Span<const Id> ids, Span<const float> weights, Span<const Index> ends,
                    Matrix<const float> table, Span<const Id> column_of, Span<const Id> labels,
                    Index most, float least_share, Span<Id> row_ends, Matrix<Index> places,
                    Span<float> leads);

// decision.cpp
template <Isa>
void pool_sentences(Matrix<const float> rows, Matrix<const float> probabilities,
                    Span<const float> turns, Span<const Index> ends, Span<const float> salience,
                    float least_weight, Matrix<float> pooled, Span<float> shares);
template <Isa>
void label_texts(Matrix<const float> rows, Span<const Id> column_of, bool additive, bool neutral,
                 float threshold, Matrix<float> columns, Span<Id> matched, Span<Id> labels);

// sparse.cpp
template <Isa>
Index inspect_rows(Span<const Index> indptr, Span<const Id> indices, Index n_columns, Index begin,
                   Index end);
template <Isa>
void count_columns(Span<const Id> indices, Span<Index> counts);
template <Isa, class T>
void scatter_rows(Csr<T> x, Span<Index> cursors, Span<Id> indices, Span<T> data, Index begin,
                  Index end);

// log_entropy.cpp
template <Isa, class T>
void sum_entropy(Csr<T> x, Matrix<double> sums, Index begin, Index end);
template <Isa, class T, class Out>
void weigh_rows(Csr<T> x, Index local, Span<const Out> global, Index norm, Span<Out> out,
                Index begin, Index end);

// nmf.cpp
template <Isa, class T>
void update_mu(Csr<T> x, Matrix<T> own, Matrix<const T> other, Matrix<const T> gram, double l1,
               Matrix<T> own_gram, Index begin, Index end);
template <Isa, class T>
double update_cd(Csr<T> x, Matrix<T> own, Matrix<const T> other, Matrix<const T> gram, double l1,
                 Span<const Id> order, Index sweeps, Matrix<T> own_gram, Index begin, Index end);
template <Isa, class T>
void update_online(Csr<T> x, Matrix<T> own, Matrix<const T> other, bool weighted,
                   Matrix<const T> gram, Span<const T> shifts, double least_value, double memory,
                   Stack<T> history, Matrix<T> own_gram, Span<double> sums, Index begin, Index end);

// plsa.cpp
template <Isa, class T>
void update_kl(Csr<T> x, Matrix<const T> own, Matrix<const T> other, Span<const T> scale,
               Span<const T> divisor, double l2, double least_dot, double least_value,
               Matrix<T> out, Span<double> totals, Index begin, Index end);
template <Isa, class T>
double sum_fit(Csr<T> x, Matrix<const T> own, Matrix<const T> other, bool logarithm,
               double least_dot, Index begin, Index end);

// lda.cpp
template <Isa, class T>
void weigh_terms(Matrix<const T> topics, double scale, double offset, Span<const T> totals,
                 Span<const Id> terms, Matrix<T> out);
template <Isa, class T>
void infer_mixtures(Csr<T> x, Matrix<const T> term_weights, double prior, Index max_iter,
                    double tolerance, Matrix<T> mixtures, Matrix<T> mixture_weights, Span<T> ratios,
                    Index begin, Index end);
template <Isa, class T>
void add_topic_counts(Csr<T> ratios, Matrix<const T> mixture_weights, Matrix<const T> term_weights,
                      double step, Matrix<T> topics, Span<double> totals, Index begin, Index end);
template <Isa>
double sum_dirichlet(Span<const double> parameters, double prior);

// lanczos.cpp
template <Isa, class T>
void multiply(Csr<T> x, Matrix<const T> dense, Matrix<T> out, Index begin, Index end);
template <Isa, class T>
void project(Stack<const T> basis, Matrix<const T> block, Matrix<T> out, Index begin, Index end);
template <Isa, class T>
void combine(Stack<const T> basis, Matrix<const T> weights, bool add, Matrix<T> out, Index begin,
             Index end);

}  // namespace emofast

// Emits a kernel for the instruction set that this file is being compiled for.
#define EMOFAST_EMIT(kernel, ...)                                        \
  template decltype(kernel<Isa::EMOFAST_ISA __VA_OPT__(, ) __VA_ARGS__>) \
      kernel<Isa::EMOFAST_ISA __VA_OPT__(, ) __VA_ARGS__>
#define EMOFAST_EMIT_FLOATS(kernel) \
  EMOFAST_EMIT(kernel, float);      \
  EMOFAST_EMIT(kernel, double)
