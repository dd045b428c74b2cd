// Between the engine and the interpreter: letting go of the GIL, and taking it back to hear Ctrl-C and to run
// callbacks.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include <optional>
#include <type_traits>

#include "jostle/seating.h"

namespace jostle::python {

namespace nb = nanobind;

/// Lets go of the GIL for as long as it lives.
class GilRelease {
 public:
  GilRelease() : state_(PyEval_SaveThread()) {}
  GilRelease(const GilRelease&) = delete;
  GilRelease& operator=(const GilRelease&) = delete;
  GilRelease(GilRelease&&) = delete;
  GilRelease& operator=(GilRelease&&) = delete;
  ~GilRelease();

 private:
  PyThreadState* state_;
};

/// Marks a short call that may have to wait for a lock that a long one holds.
using Unlocked = nb::call_guard<GilRelease>;

/// Runs `work` with the GIL, which this thread may or may not hold already.
void withGil(const std::function<void()>& work);

/// A function of Python's, or None.
template <class Signature>
using Callback = std::optional<nb::typed<nb::callable, Signature>>;
using ProgressIn = Callback<bool(double)>;
using PropOfIn = Callback<std::vector<ObjectId>(ObjectId)>;

/// The result refers to the callback, and so must not outlive it.
PropOf propOf(const PropOfIn& callback);

/// Runs `work` without the GIL, and takes that back now and then to hear Ctrl-C and to report.
void runWatched(const ProgressIn& callback, const std::function<void(const Progress&)>& work);

/// Does the same, and returns what `work(progress)` does.
template <class Work>
auto watched(const ProgressIn& callback, const Work& work) {
  using Result = std::invoke_result_t<Work, const Progress&>;
  if constexpr (std::is_void_v<Result>) {
    runWatched(callback, std::cref(work));
  } else {
    std::optional<Result> result;
    runWatched(callback, [&](const Progress& progress) { result.emplace(work(progress)); });
    return std::move(*result);
  }
}

/// Does the same for `work()`, which has no listener but Ctrl-C.
template <class Work>
auto unlocked(const Work& work) {
  return watched({}, [&](const Progress& /*progress*/) { return work(); });
}

/// Returns `call(arguments..., progress)` as a function of the arguments and then a progress callback or
/// None.
template <class... Arguments, class Call>
auto watching(Call call) {
  return [call](Arguments... arguments, const ProgressIn& callback) {
    return watched(callback, [&](const Progress& heard) { return std::invoke(call, arguments..., heard); });
  };
}

template <class... Arguments, class Call>
void defineWatched(nb::module_& module, const char* name, Call call) {
  module.def(name, watching<Arguments...>(call));
}

}  // namespace jostle::python
