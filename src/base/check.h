// Checks on outside data. Each throws InputError, and calls the value by the name that it is given.
#pragma once

#include <sstream>
#include <string_view>

#include "base/tolerances.h"
#include "jostle/math.h"

namespace jostle {

/// Throws InputError with the parts joined into one message.
template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  std::ostringstream message;
  message.imbue(std::locale::classic());
  (message << ... << parts);
  throw InputError(message.str());
}

/// Returns true if the magnitude is within the engine's limit, which NaN and infinity are not.
inline bool inRange(double value) { return std::abs(value) <= kMaxMagnitude; }
inline bool inRange(Vec3 v) { return inRange(v.x) && inRange(v.y) && inRange(v.z); }
bool isAffine(const Matrix4& matrix);

void checkNumber(double value, std::string_view name);
void checkBetween(double value, double low, double high, std::string_view name);
void checkVector(Vec3 v, std::string_view name);
void checkMatrix(const Matrix4& matrix, std::string_view name);
/// Checks a direction, and returns it at unit length.
Vec3 checkedDirection(Vec3 v, std::string_view name);

/// Returns "name[index]".
std::string element(std::string_view name, std::size_t index);

}  // namespace jostle
