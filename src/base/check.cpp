#include "base/check.h"

#include <string>

namespace jostle {
namespace {

/// A matrix that went through an inversion or a float carries noise in its last row.
bool hasPlainLastRow(const Matrix4& m) {
  return std::abs(m[3][0]) <= 1e-9 && std::abs(m[3][1]) <= 1e-9 && std::abs(m[3][2]) <= 1e-9 &&
         std::abs(m[3][3] - 1) <= 1e-6;
}

}  // namespace

std::string element(std::string_view name, std::size_t index) {
  return std::string(name) + "[" + std::to_string(index) + "]";
}

bool isAffine(const Matrix4& matrix) {
  const Affine m = toAffine(matrix);
  const auto& [a, b, c] = m.linear.column;
  return inRange(a) && inRange(b) && inRange(c) && inRange(m.translation) && hasPlainLastRow(matrix);
}

void checkNumber(double value, std::string_view name) {
  if (!std::isfinite(value)) refuse(name, " is ", value, ", but must be finite");
  if (!inRange(value)) refuse(name, " is ", value, ", beyond the limit of ", kMaxMagnitude);
}

void checkBetween(double value, double low, double high, std::string_view name) {
  checkNumber(value, name);
  if (value < low || value > high) refuse(name, " is ", value, ", but must be from ", low, " to ", high);
}

void checkVector(Vec3 v, std::string_view name) {
  if (inRange(v)) return;
  for (int axis = 0; axis < 3; ++axis) checkNumber(at(v, axis), element(name, axis));
}

void checkMatrix(const Matrix4& matrix, std::string_view name) {
  if (isAffine(matrix)) return;
  for (int row = 0; row < 4; ++row) {
    for (int column = 0; column < 4; ++column) {
      checkNumber(matrix[row][column], element(element(name, row), column));
    }
  }
  const auto& last = matrix[3];
  const bool looks_transposed = toAffine(matrix).translation == Vec3{} && last[3] == 1;
  refuse(element(name, 3), " is (", last[0], ", ", last[1], ", ", last[2], ", ", last[3],
         "), but the last row must be (0, 0, 0, 1)",
         looks_transposed ? "; it looks transposed: the translation belongs in the last column" : "");
}

Vec3 checkedDirection(Vec3 v, std::string_view name) {
  checkVector(v, name);
  if (v == Vec3{}) refuse(name, " has no length, but must be a direction");
  return normalized(v / largest(abs(v)));
}

}  // namespace jostle
