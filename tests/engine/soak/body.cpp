#include "body.h"

#include <set>

namespace jostle::soak {
namespace {

Mesh withoutSpoiledFaces(const Mesh& mesh) {
  std::set<Corners> seen;
  std::vector<Corners> triangles;
  for (const Corners& corners : mesh.triangles()) {
    Corners key = corners;
    std::sort(key.begin(), key.end());
    if (key[0] != key[1] && key[1] != key[2] && seen.insert(key).second) triangles.push_back(corners);
  }
  if (triangles.empty()) throw std::runtime_error("the soak cannot judge a mesh with no faces");
  return {{mesh.points().begin(), mesh.points().end()}, triangles};
}

Box boxOf(std::span<const Vec3> points) {
  Box box{points[0], points[0]};
  for (const Vec3 point : points) box = {min(box.low, point), max(box.high, point)};
  return box;
}

}  // namespace

Body::Shape::Shape(const Mesh& mesh) : surface(withoutSpoiledFaces(mesh)) {
  std::vector<Corners> triangles(surface.triangles().begin(), surface.triangles().end());
  addNodes(triangles);
  const Box box = boxOf(surface.points());
  extent = box.high - box.low;
}

void Body::Shape::addNodes(std::span<Corners> triangles) {
  const std::size_t node = nodes.size();
  nodes.push_back({0, triangles[0]});
  if (triangles.size() == 1) return;
  const std::span<const Vec3> points = surface.points();
  const auto centre = [&](const Corners& c) { return points[c[0]] + points[c[1]] + points[c[2]]; };
  std::vector<Vec3> centres(triangles.size());
  std::transform(triangles.begin(), triangles.end(), centres.begin(), centre);
  const Box box = boxOf(centres);
  const int axis = largestAxis(box.high - box.low);
  std::stable_sort(triangles.begin(), triangles.end(), [&](const Corners& a, const Corners& b) {
    return at(centre(a), axis) < at(centre(b), axis);
  });
  addNodes(triangles.first(triangles.size() / 2));
  nodes[node].second_child = nodes.size();
  addNodes(triangles.subspan(triangles.size() / 2));
}

Body::Body(const Mesh& mesh, const Affine& matrix) : Body(std::make_shared<Shape>(mesh), matrix) {}

Body::Body(std::shared_ptr<const Shape> shape, const Affine& matrix)
    : shape_(std::move(shape)), matrix_(matrix), boxes_(shape_->nodes.size()) {
  points_.reserve(surface().points().size());
  for (const Vec3 point : surface().points()) points_.push_back(matrix * point);
  for (std::size_t node = boxes_.size(); node-- > 0;) {
    const std::size_t second = secondChild(node);
    boxes_[node] =
        second == 0 ? boxOf(face(node))
                    : Box{min(box(node + 1).low, box(second).low), max(box(node + 1).high, box(second).high)};
  }
}

double Body::size() const {
  const auto [a, b, c] = (matrix_.linear * diagonal(shape_->extent)).column;
  return std::sqrt(lengthSq(a) + lengthSq(b) + lengthSq(c));
}

Vec3 Body::normal(std::size_t leaf) const {
  const auto [a, b, c] = face(leaf);
  return normalized(cross(b - a, c - a)) * (determinant(matrix_.linear) < 0 ? -1 : 1);
}

bool Body::encloses(Vec3 point) const {
  if (box().apartFrom({point, point}) > 0) return false;
  double solid_angle = 0;  // by the formula of Van Oosterom and Strackee
  for (const Corners& corners : surface().triangles()) {
    const auto toward = [&](int k) { return normalized(points_[corners[k]] - point); };
    const Vec3 a = toward(0);
    const Vec3 b = toward(1);
    const Vec3 c = toward(2);
    solid_angle += 2 * std::atan2(dot(a, cross(b, c)), 1 + dot(a, b) + dot(b, c) + dot(c, a));
  }
  return std::abs(solid_angle) > 0.99 * 4 * kPi;
}

}  // namespace jostle::soak
