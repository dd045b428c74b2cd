#include "base/safepoint.h"

#include <utility>

namespace jostle {
namespace {

thread_local Supervisor* current_supervisor = nullptr;

}  // namespace

Supervisor::Scope::Scope(Supervisor* supervisor) : previous_(std::exchange(current_supervisor, supervisor)) {}

Supervisor::Scope::~Scope() { current_supervisor = previous_; }

void safepoint() {
  if (current_supervisor != nullptr) current_supervisor->atSafepoint();
}

void onCallersThread(const std::function<void()>& callback) {
  current_supervisor != nullptr ? current_supervisor->onCallersThread(callback) : callback();
}

}  // namespace jostle
