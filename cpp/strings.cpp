// Between Python's strings and the offsets and bytes of an Arrow string array.
#include "casters.hpp"

namespace emofast {
namespace {

// Python's own encoder would leave a second copy inside every string that is not ASCII.
template <class Unit>
Byte* encode(const void* from, Index length, Byte* to) {
  for (Index i = 0; i < length; ++i) {
    const std::uint32_t code = static_cast<const Unit*>(from)[i];
    if (code < 0x80) {
      *to++ = code;
      continue;
    }
    const int more = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    *to++ = (0xFF80 >> more) | (code >> 6 * more);
    for (int shift = 6 * (more - 1); shift >= 0; shift -= 6) *to++ = 0x80 | (code >> shift & 0x3F);
  }
  return to;
}

}  // namespace

Index pack_strings(pybind11::list strings, Index begin, Span<Index> offsets, Span<Byte> text) {
  const Index n = std::min<Index>(offsets.size - 1, strings.size() - begin);
  for (Index i = 0; i < n; ++i) {
    if (i + 8 < n) {
      const char* soon = reinterpret_cast<char*>(PyList_GET_ITEM(strings.ptr(), begin + i + 8));
      __builtin_prefetch(soon), __builtin_prefetch(soon + 64), __builtin_prefetch(soon + 128);
    }
    PyObject* string = PyList_GET_ITEM(strings.ptr(), begin + i);
    if (!PyUnicode_Check(string)) return i;
    const Index length = PyUnicode_GET_LENGTH(string);
    const void* from = PyUnicode_DATA(string);
    const bool ascii = PyUnicode_IS_ASCII(string);
    const int unit = PyUnicode_KIND(string);
    if (offsets[i] + length * (ascii ? 1 : std::min(unit + 1, 4)) > text.size) return i;
    Byte* to = text.data + offsets[i];
    to = ascii       ? static_cast<Byte*>(std::memcpy(to, from, length)) + length
         : unit == 1 ? encode<Py_UCS1>(from, length, to)
         : unit == 2 ? encode<Py_UCS2>(from, length, to)
                     : encode<Py_UCS4>(from, length, to);
    offsets[i + 1] = to - text.data;
  }
  return n;
}

// Strings are made and hashed a batch ahead, so that the dict's cache misses can overlap.
void number_strings(Span<const Index> offsets, Span<const Byte> text, pybind11::dict numbers) {
  constexpr Index kBatch = 64;
  const Index first = numbers.size();
  for (Index begin = 0; begin < offsets.size - 1; begin += kBatch) {
    const Index n = std::min(kBatch, offsets.size - 1 - begin);
    pybind11::object keys[kBatch], values[kBatch];
    for (Index i = 0; i < n; ++i) {
      const Index* span = &offsets[begin + i];
      keys[i] =
          pybind11::str(reinterpret_cast<const char*>(text.data + span[0]), span[1] - span[0]);
      values[i] = pybind11::int_(first + begin + i);
      pybind11::hash(keys[i]);
    }
    for (Index i = 0; i < n; ++i) numbers[keys[i]] = values[i];
  }
}

}  // namespace emofast
