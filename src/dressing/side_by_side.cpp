#include "dressing/side_by_side.h"

#include <optional>
#include <thread>

#include "base/executor.h"
#include "base/safepoint.h"

namespace jostle {
namespace {

struct NeedsCallersThread {};

/// Stands in front of a worker thread's supervisor, and refuses the callbacks of the host.
class CallbackGuard final : Supervisor {
 public:
  CallbackGuard() { stand(); }

 private:
  void stand() { scope_.emplace(static_cast<Supervisor*>(this)); }
  void atSafepoint() override {
    scope_.reset();
    safepoint();
    stand();
  }
  void onCallersThread(const std::function<void()>& /*callback*/) override { throw NeedsCallersThread(); }

  mutable std::optional<Scope> scope_;  // safepoints change it, even in a const guard
};

}  // namespace

void runSideBySide(std::size_t count, const std::function<void(std::size_t)>& job) {
  const std::thread::id caller = std::this_thread::get_id();
  std::vector<std::uint8_t> abandoned(count);
  parallelFor(count, [&](std::size_t k) {
    if (std::this_thread::get_id() == caller) return job(k);
    try {
      const CallbackGuard guard;
      job(k);
    } catch (const NeedsCallersThread&) {
      abandoned[k] = 1;
    }
  });
  for (std::size_t k = 0; k < count; ++k) {
    if (abandoned[k] != 0) job(k);
  }
}

}  // namespace jostle
