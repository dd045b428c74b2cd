// The checks on the moving obstacles, and the comparison that says what an edit of them leaves unchanged.
#include "school/moving_input.h"

#include "base/check.h"
#include "school/input_checks.h"

namespace jostle::school {
namespace {

/// A host that reads its scene again makes a new mesh of the same triangles, which outdates nothing.
bool hasSameTriangles(const Mesh& a, const Mesh& b) {
  return a == b ||
         (std::ranges::equal(a.points(), b.points()) && std::ranges::equal(a.triangles(), b.triangles()));
}

/// Returns a time up to which two lists of obstacles are sure to be in the same places.
double movingSameUntil(const std::vector<MovingMesh>& a, const std::vector<MovingMesh>& b) {
  if (a.size() != b.size()) return -kInfinity;
  double same = kInfinity;
  for (std::size_t k = 0; k < a.size(); ++k) {
    if (!hasSameTriangles(a[k].mesh(), b[k].mesh())) return -kInfinity;
    same = std::min(same, sameUntil(a[k].pose().keys(), b[k].pose().keys()));
  }
  return same;
}

Keys<Affine> checkedMatrices(const SchoolSpace& space, const Keys<Matrix4>& given, const std::string& name) {
  checkKeyTimes(given.times, given.values.size(), name + " ", "matrices");
  if (given.times.empty()) refuse(name, " has no keys");
  const Affine inward{toMat3(conjugate(space.turn)) * (1 / space.unit), {}};
  Keys<Affine> keys{given.times, {}};
  for (const Matrix4& matrix : given.values) {
    if (!isAffine(matrix)) checkMatrix(matrix, element(name + " matrices", keys.values.size()));
    keys.values.push_back(inward * shifted(toAffine(matrix), -space.origin));
  }
  return keys;
}

}  // namespace

double replaceMovingObstacles(Config& config, std::span<const MovingObstacle> obstacles) {
  std::vector<MovingMesh> inward;
  for (std::size_t k = 0; k < obstacles.size(); ++k) {
    const Keys<Affine> keys = checkedMatrices(config.space, obstacles[k].matrices, element("obstacles", k));
    if (config.settings.avoid && config.settings.style == SchoolStyle::kNatural &&
        !obstacles[k].mesh.triangles().empty())
      inward.emplace_back(obstacles[k].mesh, keys);
  }
  MovingObstacles& moving = config.moving_obstacles;
  const double same = movingSameUntil(moving.all, inward);
  moving.all = std::move(inward);
  // The extra tick allows for the rounding of times.
  return same - moving.look_ahead.seconds() - config.tick;
}

}  // namespace jostle::school
