// Writes the geometry file that goes beside a school's settings.
#pragma once

#include <functional>
#include <string_view>

#include "jostle/shot.h"

namespace jostle {

/// Fowler, Noll and Vo's 64-bit hash, FNV-1a. Any change of one byte changes it.
class Checksum {
 public:
  void add(std::string_view bytes);
  /// Returns sixteen hexadecimal digits.
  [[nodiscard]] std::string text() const;

 private:
  static constexpr std::uint64_t kPrime = 0x100000001b3;
  std::uint64_t value_ = 0xcbf29ce484222325;
};

using ByteSink = std::function<void(std::string_view)>;

bool hasGeometry(const ShotDescription& shot);

/// Gives `sink` the file piece by piece, since the water alone may take 600 MB. Returns its checksum.
std::string writeGeometry(const ShotDescription& shot, const ByteSink& sink);

}  // namespace jostle
