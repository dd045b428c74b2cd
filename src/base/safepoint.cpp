#include "base/safepoint.h"

namespace jostle {
namespace {

thread_local Supervisor* current_supervisor = nullptr;

}  // namespace

Supervisor::Scope::Scope(Supervisor* supervisor) : ScopedValue(current_supervisor, supervisor) {}

void safepoint() {
  if (current_supervisor != nullptr) current_supervisor->atSafepoint();
}

void onCallersThread(const std::function<void()>& callback) {
  current_supervisor != nullptr ? current_supervisor->onCallersThread(callback) : callback();
}

}  // namespace jostle
