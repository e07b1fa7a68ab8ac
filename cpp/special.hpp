// Logarithms, exponentials and the digamma function, a vector at a time.
#pragma once

#include "simd.hpp"

namespace emofast {
namespace {

// The natural logarithm of positive normal numbers: with v = 2^e m and m near 1,
// ln v = e ln 2 + 2 atanh((m - 1) / (m + 1)).
EMOFAST_INLINE Vector<double> logarithms(Vector<double> v) {
  using Bits = Vector<std::int64_t>;
  constexpr std::int64_t kRootOfHalf = 0x3FE6A09E667F3BCD;
  const Bits exponent = (Bits(v) - kRootOfHalf) >> 52;
  const auto m = Vector<double>(Bits(v) - exponent * (std::int64_t{1} << 52));
  const auto s = (m - 1) / (m + 1);
  Vector<double> series = {};
  EMOFAST_UNROLL for (int odd = 19; odd > 0; odd -= 2) series = series * (s * s) + 2.0 / odd;
  return __builtin_convertvector(exponent, Vector<double>) * 0.6931471805599453 + s * series;
}

// With v = n ln 2 + r, e^v = 2^n e^r. What would be a denormal is 0, and v must not be large.
template <class V>
EMOFAST_INLINE V exponentials(V v) {
  using T = Lane<V>;
  using Bits = Vector<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>, sizeof(V)>;
  constexpr int kFraction = sizeof(T) == 4 ? 23 : 52;
  constexpr int kLastPower = sizeof(T) == 4 ? 7 : 13;         // the next is below rounding
  constexpr T kLeast = sizeof(T) == 4 ? -87 : -708;           // the logarithm of the least normal
  constexpr T kRounder = std::int64_t{3} << (kFraction - 1);  // leaves n in a sum's low bits
  constexpr double kLn2High = 0.693359375;                    // short, so its multiples are exact
  constexpr double kLn2Low = -2.1219444005469058e-4;
  const V rounded = v * T(1.4426950408889634) + kRounder, n = rounded - kRounder;
  const V r = v - n * T(kLn2High) - n * T(kLn2Low), square = r * r;
  double factorial = 1;
  EMOFAST_UNROLL for (int power = 2; power <= kLastPower; ++power) factorial *= power;
  V even = {}, odd = {};  // two chains, each half as long
  EMOFAST_UNROLL for (int power = kLastPower; power > 0; power -= 2) {
    odd = odd * square + T(1 / factorial), factorial /= power;
    even = even * square + T(1 / factorial), factorial /= larger(power - 1, 1);
  }
  return v < kLeast ? V{} : V(Bits(even + r * odd) + (Bits(rounded) << kFraction));
}

// Bernardo's algorithm AS 103, with the threshold and the terms that scikit-learn takes. Steps of
// psi(x) = psi(x + 1) - 1 / x raise x to 6 or more, where an asymptotic series holds:
//   psi(x) = ln(raised) + rest.
template <class V>
struct Digamma {
  V raised, inverse, rest;
  V product;  // of the numbers stepped over, so that Gamma(x) = Gamma(raised) / product

  EMOFAST_INLINE explicit Digamma(V x) {
    using T = Lane<V>;
    constexpr T kTiny = 1e-30;  // stands for 0, and keeps the one division finite
    const V one = splat<V>(1);
    raised = larger(splat<V>(kTiny), x);
    // Four steps, two and one are each taken at once if needed. They sum to slope / product.
    auto low = raised < 3;
    const V outer = raised * (raised + 3);
    V slope = low ? (2 * raised + 3) * (2 * outer + 2) : V{};
    product = low ? outer * (outer + 2) : one;
    const auto take = [&](V own_product, V own_slope) {
      const V factor = low ? own_product : one;
      slope = slope * factor + (low ? own_slope * product : V{}), product *= factor;
    };
    raised += low ? 4 * one : V{}, low = raised < 5;
    take(raised * raised + raised, 2 * raised + 1);
    raised += low ? 2 * one : V{}, low = raised < 6;
    take(raised, one);
    raised += low ? one : V{};

    const V both = 1 / (product * raised);
    inverse = both * product;
    const V square = inverse * inverse;
    const V series = T(1. / 12) - square * (T(1. / 120) - square * T(1. / 252));
    rest = -(slope * raised * both + T(0.5) * inverse) - square * series;
  }
};

}  // namespace
}  // namespace emofast
