#include "preview/ray_caster.h"

#include <algorithm>
#include <bit>

namespace jostle {
namespace {

/// Boxes are tested in floats, and so are grown by this share of the coordinates involved.
constexpr double kSlack = 1e-6;

std::array<float, 3> floats(Vec3 v) {
  return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}

/// When a ray is within each of eight boxes. The loops are plain, so that compilers vectorise them.
class Spans {
 public:
  explicit Spans(double limit) { leave_.fill(static_cast<float>(std::min(limit, 1e30) * (1 + kSlack))); }

  void clip(int k, float a, float b) {
    const float first = a < b ? a : b;
    const float last = a < b ? b : a;
    enter_[k] = first > enter_[k] ? first : enter_[k];
    leave_[k] = last < leave_[k] ? last : leave_[k];
  }

  /// Calls `visit` with each box that is met, nearest first, while it is within `limit`.
  template <class Visit>
  void inOrder(int count, const double& limit, const Visit& visit) const {
    unsigned bits = 0;
    for (int k = 0; k < kWidth; ++k) bits |= static_cast<unsigned>(enter_[k] <= leave_[k]) << k;
    bits &= (1U << count) - 1;
    while (bits != 0) {
      int best = std::countr_zero(bits);
      for (unsigned rest = bits & (bits - 1); rest != 0; rest &= rest - 1) {
        if (const int k = std::countr_zero(rest); enter_[k] < enter_[best]) best = k;
      }
      if (enter_[best] > limit * (1 + kSlack)) return;
      bits &= ~(1U << best);
      visit(best);
    }
  }

 private:
  Lanes enter_{};
  Lanes leave_{};
};

/// Neighbours compute the same volume for the edge they share, so no ray slips between them.
double crossingTime(Vec3 a, Vec3 b, Vec3 c, Vec3 direction) {
  const double u = dot(direction, cross(a, b));
  const double v = dot(direction, cross(b, c));
  if (u * v < 0) return kInfinity;
  const double w = dot(direction, cross(c, a));
  if ((u + v) * w < 0) return kInfinity;
  const Vec3 normal = cross(b - a, c - a);
  const double time = dot(a, normal) / dot(direction, normal);
  return time >= 0 ? time : kInfinity;
}

/// Walks a mesh's own tree, with the ray in the mesh's space.
template <class Hit>
void walk(const Tree& tree, Child parent, Vec3 origin, Vec3 direction, const double& limit, const Hit& hit) {
  if (parent.isLeaf()) {
    for (std::uint32_t k = parent.first(); k < parent.first() + parent.count(); ++k) {
      const Triangle t = tree.triangle(k);
      hit(crossingTime(t[0] - origin, t[1] - origin, t[2] - origin, direction), k);
    }
    return;
  }
  const Node& node = tree.nodes[parent.index()];
  const auto from = floats(origin - node.origin);
  const auto way = floats(direction);
  const auto slack = static_cast<float>(kSlack * (largest(abs(origin - node.origin)) + node.reach));
  Spans spans(limit);
  for (int a = 0; a < 3; ++a) {
    const auto& [x, y, z] = node.axis[a];
    for (int k = 0; k < kWidth; ++k) {
      const float ahead = x[k] * (node.centre[0][k] - from[0]) + y[k] * (node.centre[1][k] - from[1]) +
                          z[k] * (node.centre[2][k] - from[2]);
      const float slowness = 1 / (x[k] * way[0] + y[k] * way[1] + z[k] * way[2]);
      const float half = node.half[a][k] + slack;
      spans.clip(k, (ahead - half) * slowness, (ahead + half) * slowness);
    }
  }
  spans.inOrder(node.count, limit, [&](int k) { walk(tree, node.child[k], origin, direction, limit, hit); });
}

}  // namespace

struct RayCaster::Ray {
  Vec3 origin, direction;
  std::array<float, 3> from, slowness;
  float slack;
  double limit;
  ObjectId skip;
  bool any;
  std::optional<RayHit> hit;
};

RayCaster::RayCaster(const World& world) : world_(world) {
  for (ObjectId id = 0; id < world.idLimit(); ++id) {
    if (!world.hasTriangles(id)) continue;
    const Body body = world.body(id);
    const Mat3& linear = body.matrix.linear;
    const bool flattened = std::abs(determinant(linear)) <= 1e-9 * std::pow(largestEntry(linear), 3);
    const Mat3 back = flattened ? Mat3{} : inverse(linear);
    objects_.push_back({id, body.bounds(), {back, -(back * body.matrix.translation)}, flattened});
  }
  if (objects_.empty()) return;
  centre_ = objects_[objects_.size() / 2].box.centre();
  for (Object& object : objects_) {
    const Aabb box{object.box.low - centre_, object.box.high - centre_};
    object.box = grown(box, kSlack * largest(max(abs(box.low), abs(box.high))));
  }
  build(objects_);
}

std::int32_t RayCaster::build(std::span<Object> objects) {
  std::vector<std::span<Object>> parts{objects};
  while (parts.size() < std::min<std::size_t>(kWidth, objects.size())) {
    std::span<Object>& part =
        *std::max_element(parts.begin(), parts.end(), [](auto a, auto b) { return a.size() < b.size(); });
    Aabb centres;
    for (const Object& object : part) centres.include(object.box.centre());
    const Vec3 extent = centres.extent();
    int axis = 0;
    while (axis < 2 && at(extent, axis) < largest(extent)) ++axis;
    const std::span<Object> upper = part.subspan(part.size() / 2);
    std::nth_element(part.data(), upper.data(), part.data() + part.size(),
                     [&](const Object& a, const Object& b) {
                       return at(a.box.centre(), axis) < at(b.box.centre(), axis);
                     });
    part = part.first(part.size() / 2);
    parts.push_back(upper);
  }
  const auto index = static_cast<std::int32_t>(branches_.size());
  branches_.emplace_back();
  Branch branch{};
  for (const std::span<Object> part : parts) {
    Aabb box;
    for (const Object& object : part) box = merged(box, object.box);
    setLane(branch.low, branch.count, box.low);
    setLane(branch.high, branch.count, box.high);
    branch.child[branch.count++] =
        part.size() > 1 ? build(part) : -1 - static_cast<std::int32_t>(part.data() - objects_.data());
  }
  branches_[index] = branch;
  return index;
}

void RayCaster::open(const Branch& branch, Ray& ray) const {
  Spans spans(ray.limit);
  const std::array<float, 3> from = ray.from;
  const std::array<float, 3> slowness = ray.slowness;
  const float slack = ray.slack;
  for (int k = 0; k < kWidth; ++k) {
    for (int a = 0; a < 3; ++a) {
      spans.clip(k, (branch.low[a][k] - from[a] - slack) * slowness[a],
                 (branch.high[a][k] - from[a] + slack) * slowness[a]);
    }
  }
  spans.inOrder(branch.count, ray.limit, [&](int k) {
    const std::int32_t child = branch.child[k];
    child >= 0 ? open(branches_[child], ray) : meet(objects_[-1 - child], ray);
  });
}

void RayCaster::meet(const Object& object, Ray& ray) const {
  if (object.id == ray.skip) return;
  const auto hit = [&](double time, std::uint32_t triangle) {
    if (time >= ray.limit) return;
    ray.limit = ray.any ? -1 : time;
    ray.hit = {object.id, triangle, time};
  };
  const Body body = world_.body(object.id);
  if (object.flattened) {
    walkTriangles(body, {ray.origin, ray.direction}, ray.limit, [&](const Triangle& t, std::uint32_t index) {
      hit(crossingTime(t[0], t[1], t[2], ray.direction), index);
    });
    return;
  }
  walk(body.mesh->tree(), Child::node(0), object.inverse * ray.origin, object.inverse.linear * ray.direction,
       ray.limit, hit);
}

std::optional<RayHit> RayCaster::cast(Vec3 origin, Vec3 direction, double limit, ObjectId skip,
                                      bool any) const {
  const Vec3 from = origin - centre_;
  const auto slack = static_cast<float>(kSlack * largest(abs(from)));
  const auto way = floats(direction);
  Ray ray{origin, direction, floats(from), {1 / way[0], 1 / way[1], 1 / way[2]}, slack, limit, skip, any, {}};
  if (!branches_.empty()) open(branches_.front(), ray);
  return ray.hit;
}

std::optional<RayHit> RayCaster::first(Vec3 origin, Vec3 direction, double limit, ObjectId skip) const {
  return cast(origin, direction, limit, skip, false);
}

bool RayCaster::isBlocked(Vec3 origin, Vec3 direction, double limit, ObjectId skip) const {
  return cast(origin, direction, limit, skip, true).has_value();
}

}  // namespace jostle
