#include "jostle/turn_lock.h"

#include "base/assert.h"
#include "base/check.h"
#include "base/fork.h"
#include "base/progress.h"

namespace jostle {
namespace {

constexpr unsigned kUserCountBits = 32;

std::uint32_t countOfUsers(std::uint64_t users) { return static_cast<std::uint32_t>(users); }

}  // namespace

TurnLock::~TurnLock() {
  if (!isOrphaned()) std::destroy_at(&mutex_);
}

bool TurnLock::isOrphaned() const {
  const std::uint64_t users = users_;
  return countOfUsers(users) > 0 && users >> kUserCountBits != forkGeneration();
}

void TurnLock::lock() {
  while (!tryLock(kLongestDeafWait)) safepoint();
}

/// A thread is counted before it touches the mutex and until it has let go, so no fork can miss it.
void TurnLock::countUser() {
  const std::uint64_t process = std::uint64_t{forkGeneration()} << kUserCountBits;
  std::uint64_t users = users_;
  while (!users_.compare_exchange_weak(users, process | (countOfUsers(users) + 1))) {
  }
}

void TurnLock::wait() {
  JOSTLE_ASSERT(!isMine() && !isOrphaned());
  countUser();
  mutex_.lock();
  holder_.store(std::this_thread::get_id(), std::memory_order_relaxed);
}

bool TurnLock::tryLock(std::chrono::microseconds patience) {
  if (isOrphaned()) {
    refuse("this ", owner_, " was in use when the process forked, so the child cannot use it; ",
           "fork between calls, or send the child a pickled copy");
  }
  if (isMine()) refuse("a callback must not call the ", owner_, " that is calling it");
  countUser();
  // The thread sanitizer does not see a wait by the steady clock.
  if (!mutex_.try_lock() && !mutex_.try_lock_until(std::chrono::system_clock::now() + patience)) {
    --users_;
    return false;
  }
  holder_.store(std::this_thread::get_id(), std::memory_order_relaxed);
  return true;
}

void TurnLock::unlock() {
  holder_.store({}, std::memory_order_relaxed);
  mutex_.unlock();
  --users_;
}

}  // namespace jostle
