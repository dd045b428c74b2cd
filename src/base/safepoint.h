// Safepoints: the places in long loops where work may be paused or abandoned.
//
// The loops know nothing of budgets or of progress. Whoever starts the work installs a Supervisor on its
// thread, which then hears every safepoint, however deep. With no supervisor, a safepoint does nothing.
#pragma once

#include <functional>

#include "base/scoped_value.h"

namespace jostle {

class Supervisor {
 public:
  /// Makes a supervisor, or none, the one of this thread for as long as the scope lives.
  class Scope : ScopedValue<Supervisor*> {
   public:
    explicit Scope(Supervisor* supervisor);
  };

  Supervisor() = default;
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  Supervisor(Supervisor&&) = delete;
  Supervisor& operator=(Supervisor&&) = delete;
  virtual ~Supervisor() = default;

  /// May return at once, wait for as long as it likes, or throw.
  virtual void atSafepoint() = 0;
  /// Runs a callback of the host's on the thread that made the public call.
  virtual void onCallersThread(const std::function<void()>& callback) { callback(); }
};

/// Call this between a microsecond and a millisecond apart, in any loop whose length grows with the input.
///
/// It may throw, and calls on other scenes may use the same meshes before it returns. So hold
/// no lock of a mesh, leave every mesh and the broad phase whole, and never call it from a destructor. A
/// result must not depend on where the work was paused.
void safepoint();

/// Runs a callback of the host's, such as the source of a mesh on demand, on the thread that made the public
/// call. Maya and Blender may only be read from there.
void onCallersThread(const std::function<void()>& callback);

}  // namespace jostle
