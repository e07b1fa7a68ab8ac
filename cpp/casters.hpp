// How Python's arrays and tuples of arrays become the views of arrays.hpp. Nothing is converted
// or copied: an array of another type or layout is a TypeError.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include "arrays.hpp"

namespace emofast {

// Fills in the address and the shape of a C-contiguous array.
template <class T, class... Sizes>
bool view_array(pybind11::handle source, T*& data, Sizes&... sizes) {
  using Array = pybind11::array_t<std::remove_const_t<T>, pybind11::array::c_style>;
  if (!Array::check_(source)) return false;
  const auto array = pybind11::reinterpret_borrow<pybind11::array>(source);
  if (array.ndim() != sizeof...(sizes) || !(std::is_const_v<T> || array.writeable())) return false;
  data = static_cast<T*>(const_cast<void*>(array.data()));
  int axis = 0;
  ((sizes = array.shape()[axis++]), ...);
  return true;
}

template <class T>
bool view(pybind11::handle source, Span<T>& to) {
  return view_array(source, to.data, to.size);
}
template <class T>
bool view(pybind11::handle source, Matrix<T>& to) {
  return view_array(source, to.data, to.rows, to.width);
}
template <class T>
bool view(pybind11::handle source, Stack<T>& to) {
  return view_array(source, to.data, to.count, to.rows, to.width);
}
template <class T>
  requires std::is_integral_v<T>
bool view(pybind11::handle source, T& to) {
  return to = source.cast<T>(), true;
}

template <class... Fields>
bool view_tuple(pybind11::handle source, Fields&... fields) {
  if (!PyTuple_Check(source.ptr()) || pybind11::len(source) != sizeof...(fields)) return false;
  int i = 0;
  return (view(PyTuple_GetItem(source.ptr(), i++), fields) && ...);
}

template <class T>
bool view(pybind11::handle source, Csr<T>& to) {
  return view_tuple(source, to.indptr, to.indices, to.data);
}
inline bool view(pybind11::handle source, Alphabet& to) {
  return view_tuple(source, to.characters, to.shortest, to.longest, to.informal);
}
inline bool view(pybind11::handle source, Dictionary& to) {
  return view_tuple(source, to.slots, to.sieve, to.offsets, to.bytes, to.size, to.cues,
                    to.homographs_end);
}
inline bool view(pybind11::handle source, Ngrams& to) {
  return view_tuple(source, to.bytes, to.edges, to.unit_offsets, to.offsets, to.shortest,
                    to.longest, to.gap);
}
inline bool view(pybind11::handle source, Phrases& to) {
  return view_tuple(source, to.filter, to.buckets, to.steps);
}
inline bool view(pybind11::handle source, Machine& to) {
  return view_tuple(source, to.states, to.weights, to.turns, to.fences);
}

template <class T>
concept View = std::is_class_v<T> && requires(T to) { view(pybind11::handle(), to); };

}  // namespace emofast

template <emofast::View T>
struct pybind11::detail::type_caster<T> {
  PYBIND11_TYPE_CASTER(T, const_name("arrays"));
  bool load(handle source, bool) { return emofast::view(source, value); }
};
