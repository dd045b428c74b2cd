// Between NumPy arrays and the engine's plain types. The package has already checked shapes and dtypes.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <cstring>
#include <memory>
#include <span>
#include <vector>

#include "interpreter.h"

namespace nanobind::detail {

/// Any sequence of three numbers in, a tuple out.
template <>
struct type_caster<jostle::Vec3> {
  NB_TYPE_CASTER(jostle::Vec3, const_name("tuple[float, float, float]"))
  using Triple = std::tuple<double, double, double>;

  bool from_python(handle source, uint32_t flags, cleanup_list* cleanup) noexcept {
    make_caster<Triple> triple;
    if (!triple.from_python(source, flags, cleanup)) return false;
    std::tie(value.x, value.y, value.z) = static_cast<Triple>(triple);
    return true;
  }
  static handle from_cpp(jostle::Vec3 v, rv_policy policy, cleanup_list* cleanup) noexcept {
    return make_caster<Triple>::from_cpp(Triple(v.x, v.y, v.z), policy, cleanup);
  }
};

}  // namespace nanobind::detail

namespace jostle::python {

template <class Number>
using ArrayIn = nb::ndarray<const Number, nb::c_contig, nb::device::cpu>;
template <class Number>
using ArrayOut = nb::ndarray<nb::numpy, Number>;

template <class Number>
std::span<const Number> flat(const ArrayIn<Number>& array) {
  return {array.data(), array.size()};
}

/// Sees an array as records that consist of its number type alone.
template <class Record, class Number>
std::span<const Record> viewAs(const ArrayIn<Number>& array) {
  return {reinterpret_cast<const Record*>(array.data()), array.nbytes() / sizeof(Record)};
}

/// Copies an array into records that consist of its number type alone.
template <class Record, class Number>
std::vector<Record> records(const ArrayIn<Number>& array) {
  std::vector<Record> result(array.nbytes() / sizeof(Record));
  if (!result.empty())
    std::memcpy(static_cast<void*>(result.data()), array.data(), result.size() * sizeof(Record));
  return result;
}

/// Calls `take` with each row of a long argument, and reports now and then that the call has yet to begin.
template <class Take>
void forEachRow(std::size_t count, const Progress& heard, const Take& take) {
  constexpr std::size_t kRowsPerReport = 8192;
  for (std::size_t row = 0; row < count; ++row) {
    if (row % kRowsPerReport == 0 && !heard(0)) throw Cancelled();
    take(row);
  }
}

template <class Options>
void setMatrices(Options& options, const ArrayIn<double>& matrices) {
  options.matrices = records<Matrix4>(matrices);
}

/// Hands records to NumPy without a copy.
template <class Number, class Record>
ArrayOut<Number> toArray(std::vector<Record> values, std::initializer_list<std::size_t> shape) {
  values.reserve(1);  // NumPy wants an address even for an empty array
  auto kept = std::make_unique<std::vector<Record>>(std::move(values));
  const nb::capsule owner(kept.get(), [](void* p) noexcept { delete static_cast<std::vector<Record>*>(p); });
  return {kept.release()->data(), shape, owner};
}

/// One row a record; flat if a record is one number.
template <class Number, class Record>
ArrayOut<Number> toRows(std::vector<Record> values) {
  const std::size_t rows = values.size();
  constexpr std::size_t kColumns = sizeof(std::array<Record, 1>) / sizeof(Number);
  return kColumns == 1 ? toArray<Number>(std::move(values), {rows})
                       : toArray<Number>(std::move(values), {rows, kColumns});
}

/// An array that the engine is about to fill. Clearing it first would be a pass that threads cannot share.
template <class Number, class Record>
ArrayOut<Number> unfilled(std::span<Record>& records, std::initializer_list<std::size_t> shape) {
  std::size_t bytes = sizeof(Number);
  for (const std::size_t extent : shape) bytes *= extent;
  void* memory = ::operator new(bytes);
  const nb::capsule owner(memory, [](void* p) noexcept { ::operator delete(p); });
  records = {static_cast<Record*>(memory), bytes / sizeof(Record)};
  return {static_cast<Number*>(memory), shape, owner};
}

void bindAudit(nb::module_& module);
void bindControls(nb::module_& module);
void bindDressing(nb::module_& module);
void bindFishBody(nb::module_& module);
void bindPlacing(nb::module_& module);
void bindPreview(nb::module_& module);
void bindSchooling(nb::module_& module);
void bindShot(nb::module_& module);
void bindSpray(nb::module_& module);
void bindStrewing(nb::module_& module);

}  // namespace jostle::python
