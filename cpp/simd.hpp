// Vectors as wide as the instruction set that this file is compiled for.
//
// All of it has internal linkage, and kernels use no container or algorithm of the standard
// library: the linker keeps one copy of shared inline code, and it might keep the AVX-512 one.
#pragma once

#include <cstring>
#include <new>
#include <type_traits>
#include <utility>

#include "kernels.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define EMOFAST_INLINE [[gnu::always_inline]] inline
#define EMOFAST_UNROLL _Pragma("GCC unroll 16")

namespace emofast {
namespace {

#if defined(__AVX512F__)
constexpr int kVectorBytes = 64;
#elif defined(__AVX2__)
constexpr int kVectorBytes = 32;
#else
constexpr int kVectorBytes = 16;
#endif

template <class T, int bytes>
struct VectorOf {
  typedef T type __attribute__((vector_size(bytes)));
};
template <class T, int bytes = kVectorBytes>
using Vector = typename VectorOf<T, bytes>::type;
template <class V>
using Lane = std::remove_cvref_t<decltype(V{}[0])>;
template <class V>
constexpr int kLanes = sizeof(V) / sizeof(Lane<V>);

template <class V>
EMOFAST_INLINE V load(const void* from) {
  V value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class V>
EMOFAST_INLINE void store(void* to, V value) {
  std::memcpy(to, &value, sizeof value);
}

template <class V>
EMOFAST_INLINE V splat(Lane<V> value) {
  return value - V{};
}

// For numbers and vectors alike.
template <class V>
EMOFAST_INLINE V larger(V a, V b) {
  return a > b ? a : b;
}

template <class V>
EMOFAST_INLINE V smaller(V a, V b) {
  return a < b ? a : b;
}

template <class V>
EMOFAST_INLINE Lane<V> sum_lanes(V v) {
  if constexpr (kLanes<V> == 2) {
    return v[0] + v[1];
  } else {
    return [&]<int... i>(std::integer_sequence<int, i...>) {
      return sum_lanes(__builtin_shufflevector(v, v, i...) +
                       __builtin_shufflevector(v, v, (i + kLanes<V> / 2)...));
    }(std::make_integer_sequence<int, kLanes<V> / 2>{});
  }
}

// Of rows a and b, swaps a's odd runs of `run` lanes with b's even ones.
template <int run, class V, int... i>
EMOFAST_INLINE void swap_runs(V& a, V& b, std::integer_sequence<int, i...>) {
  const V upper = __builtin_shufflevector(a, b, (i & run ? i - run + kLanes<V> : i)...);
  b = __builtin_shufflevector(a, b, (i & run ? i + kLanes<V> : i + run)...);
  a = upper;
}

// Transposes a square of vectors: swaps its off-diagonal quarters, then those of each quarter.
template <int run, class V>
EMOFAST_INLINE void swap_quarters(V* rows) {
  EMOFAST_UNROLL for (int i = 0; i < kLanes<V>; ++i) {
    if (!(i & run))
      swap_runs<run>(rows[i], rows[i + run], std::make_integer_sequence<int, kLanes<V>>{});
  }
  if constexpr (run > 1) swap_quarters<run / 2>(rows);
}

template <class V, class T>
EMOFAST_INLINE void transpose_square(const T* from, Index from_stride, T* to, Index to_stride) {
  constexpr int n = kLanes<V>;
  V rows[n];
  EMOFAST_UNROLL for (int i = 0; i < n; ++i) rows[i] = load<V>(from + i * from_stride);
  swap_quarters<n / 2>(rows);
  EMOFAST_UNROLL for (int i = 0; i < n; ++i) store(to + i * to_stride, rows[i]);
}

template <class V, class T>
void transpose(const T* from, Index rows, Index columns, T* to) {
  for (Index r = 0; r < rows; r += kLanes<V>)
    for (Index c = 0; c < columns; c += kLanes<V>)
      transpose_square<V>(from + r * columns + c, columns, to + c * rows + r, rows);
}

// Aligned working memory, zero at first.
template <class T>
class Scratch {
 public:
  explicit Scratch(Index size) { grow(size); }
  Scratch(const Scratch&) = delete;
  ~Scratch() { ::operator delete(data_, kAlignment); }
  operator T*() const { return data_; }
  Index size() const { return size_; }

  // Keeps the contents.
  void grow(Index size) {
    T* wider = static_cast<T*>(::operator new(size * sizeof(T), kAlignment));
    std::memset(static_cast<void*>(wider), 0, size * sizeof(T));
    if (data_) std::memcpy(wider, data_, size_ * sizeof(T));
    ::operator delete(data_, kAlignment);
    data_ = wider;
    size_ = size;
  }

 private:
  static constexpr std::align_val_t kAlignment{64};
  T* data_ = nullptr;
  Index size_ = 0;
};

// Multiplicative updates drive entries toward zero, through denormals, on which x86 is many times
// slower. The setting is undone on leaving, because the rest of the program may need them.
struct FlushDenormals {
#ifdef __x86_64__
  const unsigned saved = _mm_getcsr();
  FlushDenormals() { _mm_setcsr(saved | 0x8040); }
  ~FlushDenormals() { _mm_setcsr(saved); }
#endif
};

// w * ratio, for w >= 0, with denormals kept even under FlushDenormals. An entry that is flushed
// never comes back, where in scikit-learn it may. The product is formed 2^64 times larger, and
// denormals pass in and out as the mantissa of the least normal number at that scale.
template <class V>
EMOFAST_INLINE V multiply_gradually(V w, V ratio) {
  using T = Lane<V>;
  using Bits = decltype(w < w);
  constexpr T kScale = 0x1p64;
  constexpr T kLeast = kScale * (sizeof(T) == 4 ? __FLT_MIN__ : __DBL_MIN__);
  const V least = splat<V>(kLeast);
  const Bits mantissa = Bits(w) & (Bits(splat<V>(kLeast / kScale)) - 1);
  const V scaled = larger(V(mantissa | Bits(least)) - least, w * kScale) * ratio;
  return scaled < least ? V(Bits(scaled + least) - Bits(least)) : scaled * (1 / kScale);
}

}  // namespace
}  // namespace emofast
