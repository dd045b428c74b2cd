// Plain data shared by every part of Jostle.
//
// Matrices are for column vectors, with the translation in the last column. Angles are radians, times
// are seconds, and lengths are the scene's own units.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <stdexcept>

namespace jostle {

struct Vec3 {
  double x = 0, y = 0, z = 0;
  friend bool operator==(const Vec3&, const Vec3&) = default;
};

/// A unit quaternion.
struct Quat {
  double x = 0, y = 0, z = 0, w = 1;
  friend bool operator==(const Quat&, const Quat&) = default;
};

/// Indexed as [row][column]. The last row is 0, 0, 0, 1.
using Matrix4 = std::array<std::array<double, 4>, 4>;

inline constexpr Matrix4 kIdentity = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};

/// Names an object in a Scene. Ids ascend from 0 and are never reused.
using ObjectId = std::int64_t;

/// Thrown for bad input. The message names the argument and the element, and nothing has changed.
class InputError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// Hears the share done, which goes from 0 to 1 and never falls, and returns false to cancel. It is called on
/// the caller's thread, at least five times a second, and must not call the object at work.
using Progress = std::function<bool(double)>;

/// Runs `work` under one Progress. Every call that it makes is heard and can be cancelled, even one that has
/// no such argument, like the event of a Drag. It is given the Progress to pass to those that have.
void withProgress(const Progress& progress, const std::function<void(const Progress&)>& work);

/// Thrown when a Progress returns false. A School keeps the work done so far; a Scene is unchanged.
class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("cancelled") {}
};

}  // namespace jostle
