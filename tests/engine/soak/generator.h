// Makes random rooms of props, in awkward units, and random gestures in them. It knows nothing of the judge.
#pragma once

#include "base/random.h"
#include "recording.h"

namespace jostle::soak {

class Generator {
 public:
  explicit Generator(std::uint64_t seed);

  /// The next gesture. It usually starts where the one before it ended.
  Recording next();

 private:
  std::uint64_t seed_;
  std::uint64_t count_ = 0;
  Recording last_;
};

}  // namespace jostle::soak
