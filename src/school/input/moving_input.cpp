// The checks on the moving obstacles, and the comparison that says what an edit of them leaves unchanged.
#include "school/input/moving_input.h"

#include "base/check.h"
#include "base/safepoint.h"
#include "school/input/input_checks.h"
#include "school/input/moving_groups.h"

namespace jostle::school {
namespace {

Keys<Affine> checkedMatrices(const SchoolSpace& space, const Keys<Matrix4>& given, const std::string& name) {
  checkKeyTimes(given.times, given.values.size(), name + " ", "matrices");
  if (given.times.empty()) refuse(name, " has no keys");
  const Affine inward{space.inward(), {}};
  Keys<Affine> keys{given.times, {}};
  for (const Matrix4& matrix : given.values) {
    if (!isAffine(matrix)) checkMatrix(matrix, element(name + " matrices", keys.values.size()));
    keys.values.push_back(inward * shifted(toAffine(matrix), -space.origin));
  }
  return keys;
}

}  // namespace

double replaceMovingObstacles(Config& config, std::span<const MovingObstacle> obstacles) {
  const bool avoids = config.settings.avoid && config.settings.style == SchoolStyle::kNatural;
  std::vector<MovingPart> parts;
  for (std::size_t k = 0; k < obstacles.size(); ++k) {
    safepoint();
    const Keys<Affine> keys = checkedMatrices(config.space, obstacles[k].matrices, element("obstacles", k));
    if (avoids && !obstacles[k].mesh.triangles().empty())
      parts.push_back({obstacles[k].mesh, KeyedPose(keys)});
  }
  parts = joinedInGroups(std::move(parts));

  // An obstacle that has only new keys keeps its old mesh, and with it all that was measured of that.
  MovingObstacles& moving = config.moving_obstacles;
  double same = parts.size() == moving.all.size() ? kInfinity : -kInfinity;
  std::vector<MovingMesh> inward;
  for (MovingPart& part : parts) {
    const MovingMesh* old = inward.size() < moving.all.size() ? &moving.all[inward.size()] : nullptr;
    const bool is_old = old != nullptr && hasSameTriangles(old->mesh(), part.mesh);
    same = std::min(same, is_old ? sameUntil(old->pose().keys(), part.pose.keys()) : -kInfinity);
    inward.emplace_back(is_old ? old->mesh() : part.mesh, std::move(part.pose));
  }
  moving.all = std::move(inward);
  // The extra tick allows for the rounding of times.
  return same - moving.look_ahead.seconds() - config.tick;
}

}  // namespace jostle::school
