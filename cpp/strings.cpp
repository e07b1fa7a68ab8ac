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

// A row of `folds` is what a code point becomes: up to 15 bytes, and last their count plus one.
constexpr Index kFoldBytes = 16;

// Folds change ASCII at most in case, so a stretch of it needs no table.
constexpr Index kStretch = 16;  // characters: the vector that every CPU has
typedef Byte Stretch __attribute__((vector_size(kStretch)));

// Writes one stretch, and says whether it was all ASCII.
template <class Unit>
bool fold_stretch(const Unit* from, Byte to_lower, Byte* to) {
  typedef Unit Units __attribute__((vector_size(kStretch * sizeof(Unit))));
  Units units;
  std::memcpy(&units, from, sizeof units);
  const Stretch raw = __builtin_convertvector(units, Stretch);
  const Stretch folded = raw | (Stretch(raw - 'A' < 26) & to_lower);
  std::memcpy(to, &folded, kStretch);
  std::uint64_t beyond[sizeof units / 8], any = 0;
  units &= Unit(~0x7F);
  std::memcpy(beyond, &units, sizeof units);
  for (const std::uint64_t bits : beyond) any |= bits;
  return !any;
}

// Null if the text may not fit, or has a character whose row is still empty.
template <class Unit>
Byte* fold(const void* text, Index length, const Byte* folds, Byte* to, const Byte* end) {
  const Unit* from = static_cast<const Unit*>(text);
  const Byte to_lower = folds[kFoldBytes * 'A'] - 'A';
  for (Index n; (n = std::min(length, kStretch)); from += n, length -= n) {
    if (end - to < kStretch * kFoldBytes) return nullptr;
    if (n == kStretch && fold_stretch(from, to_lower, to)) {
      to += kStretch;
      continue;
    }
    for (Index i = 0; i < n; ++i) {
      const Byte* row = folds + kFoldBytes * from[i];
      const Index size = row[kFoldBytes - 1] - 1;
      if (size < 0) return nullptr;
      std::memcpy(to, row, kFoldBytes);
      to += size;
    }
  }
  return to;
}

// Of at least one stretch. The last one overlaps, which saves a loop of unforeseeable length.
Byte* fold_ascii(const void* text, Index length, const Byte* folds, Byte* to) {
  const Byte to_lower = folds[kFoldBytes * 'A'] - 'A';
  for (Index next = 0; next < length; next += kStretch) {
    const Index at = std::min(next, length - kStretch);
    fold_stretch(static_cast<const Byte*>(text) + at, to_lower, to + at);
  }
  return to + length;
}

// Each returns where the string's bytes end, or null.
Byte* write_folded(PyObject* string, const Byte* folds, Byte* to, const Byte* end) {
  const Index length = PyUnicode_GET_LENGTH(string);
  const void* from = PyUnicode_DATA(string);
  const int unit = PyUnicode_KIND(string);
  if (PyUnicode_IS_ASCII(string) && length >= kStretch)
    return length > end - to ? nullptr : fold_ascii(from, length, folds, to);
  return unit == 1   ? fold<Py_UCS1>(from, length, folds, to, end)
         : unit == 2 ? fold<Py_UCS2>(from, length, folds, to, end)
                     : fold<Py_UCS4>(from, length, folds, to, end);
}

Byte* write_encoded(PyObject* string, Byte* to, const Byte* end) {
  const Index length = PyUnicode_GET_LENGTH(string);
  const void* from = PyUnicode_DATA(string);
  const bool ascii = PyUnicode_IS_ASCII(string);
  const int unit = PyUnicode_KIND(string);
  if (length * (ascii ? 1 : std::min(unit + 1, 4)) > end - to) return nullptr;
  return ascii       ? static_cast<Byte*>(std::memcpy(to, from, length)) + length
         : unit == 1 ? encode<Py_UCS1>(from, length, to)
         : unit == 2 ? encode<Py_UCS2>(from, length, to)
                     : encode<Py_UCS4>(from, length, to);
}

}  // namespace

Index pack_strings(pybind11::list strings, Index begin, Span<const Byte> folds, Span<Index> offsets,
                   Span<Byte> text) {
  const Index n = std::min<Index>(offsets.size - 1, strings.size() - begin);
  for (Index i = 0; i < n; ++i) {
    if (i + 8 < n) {
      const char* soon = reinterpret_cast<char*>(PyList_GET_ITEM(strings.ptr(), begin + i + 8));
      __builtin_prefetch(soon), __builtin_prefetch(soon + 64), __builtin_prefetch(soon + 128);
    }
    PyObject* string = PyList_GET_ITEM(strings.ptr(), begin + i);
    if (!PyUnicode_Check(string)) return i;
    Byte *to = text.data + offsets[i], *end = text.data + text.size;
    to = folds.size ? write_folded(string, folds.data, to, end) : write_encoded(string, to, end);
    if (!to) return i;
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
      const char* bytes = reinterpret_cast<const char*>(text.data + span[0]);
      keys[i] = pybind11::reinterpret_steal<pybind11::object>(
          PyUnicode_DecodeUTF8(bytes, span[1] - span[0], "surrogatepass"));
      if (!keys[i]) throw pybind11::error_already_set();
      values[i] = pybind11::int_(first + begin + i);
      pybind11::hash(keys[i]);
    }
    for (Index i = 0; i < n; ++i) numbers[keys[i]] = values[i];
  }
}

}  // namespace emofast
