// Views of the NumPy arrays that kernels work on. They own nothing and check nothing.
#pragma once

#include <cstdint>

namespace emofast {

using Index = std::int64_t;
using Byte = std::uint8_t;
using Id = std::int32_t;

template <class T>
struct Span {
  T* data;
  Index size;
  [[gnu::always_inline]] T& operator[](Index i) const { return data[i]; }
};

template <class T>
struct Matrix {
  T* data;
  Index rows, width;
  [[gnu::always_inline]] T* operator[](Index row) const { return data + row * width; }
};

// Matrices of one shape, which stand for one wide matrix: all their columns, side by side.
template <class T>
struct Stack {
  T* data;
  Index count, rows, width;
  [[gnu::always_inline]] Matrix<T> operator[](Index i) const {
    return {data + i * rows * width, rows, width};
  }
};

template <class T>
struct Csr {
  Span<const Index> indptr;
  Span<const Id> indices;
  Span<const T> data;
};

// How to read characters; see emofast/text/alphabet.py.
struct Alphabet {
  Span<const std::uint64_t> characters;
  Index shortest, longest;
  bool informal;
};

// Words as an Arrow string array with room to grow, their hash table, and what each says of its
// neighbours; see emofast/text/words.py.
struct Dictionary {
  Matrix<std::uint32_t> slots;
  Span<Byte> sieve;
  Span<Index> offsets;
  Span<Byte> bytes;
  Span<Index> size;
  Span<const Byte> cues;
  Index homographs_end;
};

// The runs of neighbouring units, characters or words, of some texts; see emofast/text/ngrams.py.
struct Ngrams {
  Span<const Byte> bytes;
  Span<const Index> edges, unit_offsets, offsets;
  Index shortest, longest, gap;
};

// Phrases as (entry so far, next word, longer entry), sorted into hash buckets.
struct Phrases {
  Span<const std::uint32_t> filter;
  Span<const Id> buckets;
  Matrix<const Id> steps;
};

// A state machine over the roles of words; see emofast/emotion/reading/grammar.py.
struct Machine {
  Matrix<const Id> states;
  Matrix<const float> weights, turns;
  Span<const Byte> fences;
};

}  // namespace emofast
