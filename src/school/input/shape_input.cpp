// The checks on the shapes, and the reuse of patterns from one edit to the next.
#include "school/input/shape_input.h"

#include "base/check.h"
#include "school/input/input_checks.h"
#include "school/input/shape_patterns.h"
#include "school/state/keys.h"

namespace jostle::school {
namespace {

bool isSameShape(const SchoolShape& a, const SchoolShape& b) {
  if (a.kind != b.kind) return false;
  if (a.kind != ShapeKind::kMesh) return true;
  return a.mesh && b.mesh && toAffine(a.matrix).linear == toAffine(b.matrix).linear &&
         hasSameTriangles(*a.mesh, *b.mesh);
}

void checkShape(const SchoolShape& shape, const std::string& name) {
  checkBetween(static_cast<int>(shape.kind), 0, static_cast<int>(ShapeKind::kMesh), name + " kind");
  if (shape.kind != ShapeKind::kMesh) return;
  if (!shape.mesh) refuse(name, " is to be a mesh, but has none");
  checkMatrix(shape.matrix, name + " matrix");
}

/// Returns the pattern of a shape. It is made only if neither the config nor the keys so far have it.
std::shared_ptr<const Pattern> patternFor(const Config& config, const Shapes& so_far,
                                          const SchoolShape& shape, const std::string& name) {
  if (shape.kind == ShapeKind::kSchool) return nullptr;
  for (const Shapes* known : {&config.shapes, &so_far}) {
    for (const ShapeKey& key : known->keys) {
      if (isSameShape(key.given, shape)) return key.pattern;
    }
  }
  return std::make_shared<const Pattern>(makePattern(config, shape, name));
}

}  // namespace

double replaceShapes(Config& config, const Keys<SchoolShape>& shapes) {
  checkKeyTimes(shapes.times, shapes.values.size(), "", "shapes");
  Shapes inward;
  for (std::size_t k = 0; k < shapes.values.size(); ++k) {
    const std::string name = element("shapes", k);
    checkShape(shapes.values[k], name);
    std::shared_ptr<const Pattern> pattern = patternFor(config, inward, shapes.values[k], name);
    if (pattern.get() != inward.patternAfter(inward.keys.size()))
      inward.keys.push_back({shapes.times[k], shapes.values[k], std::move(pattern)});
  }

  const std::vector<ShapeKey>& old = config.shapes.keys;
  const auto [was, is] = std::ranges::mismatch(old, inward.keys, [](const ShapeKey& a, const ShapeKey& b) {
    return a.time == b.time && a.pattern == b.pattern;
  });
  const double first =
      std::min(was == old.end() ? kInfinity : was->time, is == inward.keys.end() ? kInfinity : is->time);
  config.shapes = std::move(inward);
  if (first == kInfinity) return first;
  return first <= config.start_time ? -kInfinity : std::nextafter(first, -kInfinity);
}

}  // namespace jostle::school
