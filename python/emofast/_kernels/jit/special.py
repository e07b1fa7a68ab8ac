"""Logarithms, exponentials and the digamma function, in float64, for loops that vectorise."""

import math

import numpy as np

from emofast._kernels.jit.compiling import inline, inner
from emofast._kernels.jit.memory import Pointer

_LN_2 = math.log(2)
_LN_2_HIGH = 0.693359375  # short, so its multiples are exact
_LN_2_LOW = -2.1219444005469058e-4  # the rest of ln 2
_ROOT_OF_HALF = 0x3FE6A09E667F3BCD  # the bits of the least mantissa that the series is given
_ATANH_SERIES = tuple(2 / odd for odd in range(19, 0, -2))  # the next term is below rounding
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(13, -1, -1))  # likewise
_ROUNDER = float(3 << 51)  # leaves the nearest whole number in a sum's low bits
_LEAST_EXPONENT = -708  # the logarithm of the least normal number
_THRESHOLD = 6  # from which scikit-learn trusts the digamma function's series
_TINY = 1e-30  # stands for 0, and keeps the one division finite


@inline
def logarithm(value: float) -> float:
    """Of a positive normal number. With v = 2^e m and m near 1,

    ln v = e ln 2 + 2 atanh((m - 1) / (m + 1)).
    """
    bits = np.float64(value).view(np.int64)
    exponent = (bits - _ROOT_OF_HALF) >> 52
    m = np.int64(bits - (exponent << 52)).view(np.float64)
    s, series = (m - 1) / (m + 1), 0.0
    for coefficient in _ATANH_SERIES:
        series = series * (s * s) + coefficient
    return np.int32(exponent) * _LN_2 + s * series


@inner
def take_logarithms(values: Pointer, n: int) -> None:
    for i in range(n):
        values[i] = logarithm(values[i])


@inline
def exponential(value: float) -> float:
    """With v = n ln 2 + r, e^v = 2^n e^r. What would be a denormal is 0; v must not be large."""
    rounded = value * (1 / _LN_2) + _ROUNDER
    n = rounded - _ROUNDER
    r, series = value - n * _LN_2_HIGH - n * _LN_2_LOW, 0.0
    for coefficient in _EXP_SERIES:
        series = series * r + coefficient
    bits = np.float64(series).view(np.int64) + (np.float64(rounded).view(np.int64) << 52)
    result = np.int64(bits).view(np.float64)
    return 0.0 if value < _LEAST_EXPONENT else result


@inline
def digamma_parts(value: float) -> tuple[float, float, float, float]:
    """`raised`, its inverse, `rest` and `product`, by Bernardo's algorithm AS 103:

    psi(x) = ln(raised) + rest,   Gamma(x) = Gamma(raised) / product.
    """
    raised = _TINY if value < _TINY else np.float64(value)
    numerator, product = 0.0, 1.0
    for _ in range(_THRESHOLD):
        low = raised < _THRESHOLD
        factor = raised if low else 1.0
        numerator = numerator * factor + (product if low else 0.0)
        product *= factor
        raised += 1.0 if low else 0.0
    both = 1 / (product * raised)
    inverse = both * product
    square = inverse * inverse
    series = 1 / 12 - square * (1 / 120 - square * (1 / 252))
    return raised, inverse, -(numerator * raised * both + 0.5 * inverse) - square * series, product
