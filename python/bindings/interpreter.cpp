#include "interpreter.h"

#include <chrono>
#include <thread>

namespace jostle::python {
namespace {

/// With no callback, the GIL is taken back no more often than this, since another thread may be using it.
constexpr std::chrono::milliseconds kSignalInterval{40};

/// Runs a step that may wait for the GIL. Once Python is exiting, it ends a daemon thread that does so by
/// unwinding its stack, which would abort the process at the first destructor that needs Python. Such a
/// thread sleeps here instead, as it does of itself from Python 3.14 on.
template <class Step>
NB_NOINLINE void sleepIfEnded(const Step& step) {
  struct Sleeper {
    bool is_ended = true;
    ~Sleeper() {
      while (is_ended) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  } sleeper;
  try {
    step();
  } catch (const std::exception&) {
    sleeper.is_ended = false;
    throw;
  }
  sleeper.is_ended = false;
}

}  // namespace

GilRelease::~GilRelease() {
  sleepIfEnded([this] { PyEval_RestoreThread(state_); });
}

void withGil(const std::function<void()>& work) {
  struct Held {
    PyGILState_STATE before{};
    ~Held() { PyGILState_Release(before); }
  } held;
  sleepIfEnded([&] {
    held.before = PyGILState_Ensure();
    work();
  });
}

PropOf propOf(const PropOfIn& callback) {
  if (!callback) return {};
  return [&callback](ObjectId id) {
    std::vector<ObjectId> ids;
    withGil([&] { ids = nb::cast<std::vector<ObjectId>>((*callback)(id)); });
    return ids;
  };
}

void runWatched(const ProgressIn& callback, const std::function<void(const Progress&)>& work) {
  using Clock = std::chrono::steady_clock;
  auto last = Clock::now();
  const Progress progress = [&](double share) {
    if (!callback && Clock::now() - last < kSignalInterval) return true;
    bool goes_on = true;
    withGil([&] {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      if (callback) goes_on = nb::cast<bool>((*callback)(share));
    });
    last = Clock::now();
    return goes_on;
  };
  const GilRelease released;
  withProgress(progress, work);
}

}  // namespace jostle::python
