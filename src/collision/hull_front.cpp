// A pair of hulls is clear if one plane parts it at both ends of the motion, or if the planes at the two ends
// can be blended into one that turns. Where hulls do meet, the meshes meet too if the closest points lie on
// their triangles. Otherwise the hull that has bridged a hollow is split.
#include "collision/hull_front.h"

#include <utility>

#include "geometry/closest_points.h"

namespace jostle {
namespace {

/// A front that needs more pairs than this is slower than the OBB trees.
constexpr std::size_t kMostFrontPairs = 64;

/// A pair of hulls is split if this many distances do not settle whether it meets.
constexpr int kMostProbes = 16;

/// A plane that leaves this share of the motion's reach as room is good enough, though a better may exist.
constexpr double kRoomShare = 0.1;

/// A test of nearness is content with a plane that leaves this many times its distance. Casts follow it, and
/// such a plane outlasts the shortest of them.
constexpr double kRoomDistances = 300;

/// What a test found out about a pair of hulls. The first two are the indices of the hulls.
enum class PairVerdict { kSplitMover, kSplitObstacle, kSettled };

struct FanPoint {
  std::uint32_t triangle = 0;
  Vec3 weights;
};

/// Returns a point of the mesh within `tolerance` of one side's closest point, if the triangles round the
/// corners of the simplex have one.
std::optional<FanPoint> findOnSurface(const PlacedHull& placed, const Simplex& simplex, std::size_t side,
                                      double tolerance) {
  const WeldedMesh& mesh = placed.hull.mesh();
  const std::span points(simplex.points[side].data(), simplex.count);
  for (const std::uint32_t triangle : mesh.fan(points[0])) {
    const Corners& corners = mesh.triangles[triangle];
    std::array<double, 4> weights{};  // the last gathers the points that are no corner
    for (std::size_t k = 0; k < points.size(); ++k)
      weights[std::find(corners.begin(), corners.end(), points[k]) - corners.begin()] += simplex.weights[k];
    if (weights[3] == 0) return FanPoint{triangle, {weights[0], weights[1], weights[2]}};
  }
  Vec3 closest;
  for (std::size_t k = 0; k < points.size(); ++k) closest += mesh.points[points[k]] * simplex.weights[k];
  std::optional<FanPoint> found;
  double least_sq = tolerance * tolerance;
  const std::span weights_used(simplex.weights.data(), simplex.count);
  const auto heaviest = std::max_element(weights_used.begin(), weights_used.end()) - weights_used.begin();
  for (const std::uint32_t triangle : mesh.fan(points[heaviest])) {
    const Triangle around = Affine{placed.matrix.linear, {}} * shifted(mesh.triangle(triangle), -closest);
    const Vec3 weights = nearestToOrigin(around);
    const double distance_sq = lengthSq(blend(around, weights));
    if (distance_sq > least_sq) continue;
    least_sq = distance_sq;
    found = {triangle, weights};
  }
  return found;
}

double frobeniusNorm(const Mat3& m) {
  return std::sqrt(lengthSq(m.column[0]) + lengthSq(m.column[1]) + lengthSq(m.column[2]));
}

}  // namespace

/// The tests of single pairs along one motion, which are made in a space centred on the front's origin.
class HullFront::Sweep {
 public:
  Sweep(const Motion& motion, const MeshInstance& obstacle, Vec3 origin, Gaps gaps, double tolerance)
      : motion_(motion),
        obstacle_instance_(obstacle),
        start_(shifted(motion.start.matrix, -origin)),
        end_(matrixAt(1)),
        obstacle_(shifted(obstacle.matrix, -origin)),
        gaps_(gaps),
        tolerance_(tolerance) {
    const Aabb& box = motion.start.mesh->bounds;
    const auto& [x, y, z] = motion.change.linear.column;
    const Vec3 half = box.extent() / 2;
    const Vec3 a = x * half.x;
    const Vec3 b = y * half.y;
    const Vec3 c = z * half.z;
    // No point travels further than a corner of the box does.
    const double swing_sq = lengthSq(a) + lengthSq(b) + lengthSq(c) +
                            2 * (std::abs(dot(a, b)) + std::abs(dot(b, c)) + std::abs(dot(c, a)));
    reach_ = length(motion.change * box.centre()) + std::sqrt(swing_sq);
  }

  /// Returns true if the hulls are further apart than the stop distance at the start.
  bool startsClear(Pair& pair, double enough) const {
    if (pair.start.distance <= gaps_.stop) pair.start = probe(pair, start_, pair.start.normal, enough);
    return pair.start.distance > gaps_.stop;
  }

  PairVerdict cast(Pair& pair, std::vector<ShapeHit>& hits) const {
    pair.end.distance = -kInfinity;
    if (!startsClear(pair, gaps_.stop + kRoomShare * reach_)) return castTriangles(pair, hits);
    Separation now = pair.start;
    if (now.distance - reach_ > gaps_.stop) {
      pair.end = {now.distance - reach_, now.normal, now.plane};
      return PairVerdict::kSettled;
    }
    double time = 0;
    double next = 1;
    for (int probes = 0; probes < kMostProbes; ++probes) {
      const Affine matrix = next == 1 ? end_ : matrixAt(next);
      Separation then{-PlacedHull{*pair.hulls[0], matrix}.highest(-now.normal) - now.plane, now.normal,
                      now.plane};
      if (then.distance <= gaps_.stop) {
        const double share = std::max(0.0, (now.distance - aim()) / (now.distance - then.distance));
        then = probe(pair, matrix, now.normal, gaps_.stop + kRoomShare * reach_);
        if (then.distance <= gaps_.stop)
          return findImpact(pair, {time, time + share * (next - time), next}, then, hits);
        if (!blendParts(pair, time, now, next, then)) {
          next = (time + next) / 2;
          continue;
        }
      }
      if (next == 1) {
        pair.end = then;
        return PairVerdict::kSettled;
      }
      now = then;
      time = std::exchange(next, 1);
    }
    return castTriangles(pair, hits);
  }

  /// Returns the verdict that splits the more concave hull, or kSettled if both are single triangles.
  [[nodiscard]] PairVerdict splitEither(const Pair& pair) const {
    const auto& [mover, obstacle] = pair.hulls;
    if (mover->isTriangle())
      return obstacle->isTriangle() ? PairVerdict::kSettled : PairVerdict::kSplitObstacle;
    const bool is_mover = mover->concavity() * frobeniusNorm(start_.linear) >=
                          obstacle->concavity() * frobeniusNorm(obstacle_.linear);
    return is_mover ? PairVerdict::kSplitMover : PairVerdict::kSplitObstacle;
  }

  static TrianglePair trianglesOf(const Pair& pair) {
    return {pair.hulls[0]->triangles()[0], pair.hulls[1]->triangles()[0]};
  }

 private:
  /// Two times that an impact lies between, and where to look for it first.
  struct Bracket {
    double clear;
    double guess;
    double blocked;
  };

  /// Returns the middle of the distances at which an impact is reported.
  [[nodiscard]] double aim() const { return (gaps_.stop + gaps_.rest + tolerance_) / 2; }

  [[nodiscard]] Affine matrixAt(double time) const {
    return {start_.linear + motion_.change.linear * time,
            start_.translation + motion_.change.translation * time};
  }

  Separation probe(Pair& pair, const Affine& matrix, Vec3 hint, double enough) const {
    return separateHulls({*pair.hulls[0], matrix}, {*pair.hulls[1], obstacle_}, hint, enough, pair.simplex);
  }

  /// Returns true if a plane whose normal changes evenly between two separations parts the hulls all the way.
  /// Each pair of points is then parted by a quadratic in time. Its outer Bernstein coefficients are at least
  /// the two distances, and the least middle one takes one search of each hull.
  [[nodiscard]] bool blendParts(const Pair& pair, double from, const Separation& first, double to,
                                const Separation& last) const {
    const Affine early = matrixAt(from);
    const Affine late = matrixAt(to);
    const Hull::Support low = pair.hulls[0]->support(
        -(transposedTimes(late.linear, first.normal) + transposedTimes(early.linear, last.normal)));
    const double mover =
        dot(late.translation, first.normal) + dot(early.translation, last.normal) - low.height - low.slack;
    const double obstacle = PlacedHull{*pair.hulls[1], obstacle_}.highest(first.normal + last.normal);
    const double middle = (mover - obstacle) / 2 - gaps_.stop;
    return middle > 0 || middle * middle < (first.distance - gaps_.stop) * (last.distance - gaps_.stop);
  }

  /// Leaves a pair that its hulls cannot settle to the narrow phase, or else has it split.
  PairVerdict castTriangles(const Pair& pair, std::vector<ShapeHit>& hits) const {
    const PairVerdict verdict = splitEither(pair);
    if (verdict != PairVerdict::kSettled) return verdict;
    const TrianglePair triangles = trianglesOf(pair);
    const PlacedPair placed(motion_.start, obstacle_instance_, triangles);
    const auto impact = timeOfImpact(placed.mover, velocityOf(motion_, triangles.mover), placed.obstacle,
                                     closestPoints(placed.mover, placed.obstacle), gaps_, 1);
    if (impact) hits.push_back({triangles, *impact});
    return verdict;
  }

  /// Closes in on where hulls meet, from their separation `found` at the time when they are blocked. It takes
  /// Newton's steps where they stay within the bracket, and bisects where they do not.
  PairVerdict findImpact(Pair& pair, Bracket bracket, Separation found, std::vector<ShapeHit>& hits) const {
    auto& [clear, guess, blocked] = bracket;
    double time = blocked;
    for (int probes = 0; probes < kMostProbes; ++probes) {
      if (found.distance > 0) {
        Vec3 point;
        for (std::size_t k = 0; k < pair.simplex.count; ++k)
          point += pair.hulls[0]->mesh().points[pair.simplex.points[0][k]] * pair.simplex.weights[k];
        const double closing = -dot(motion_.change * point, found.normal);
        if (closing > 0) {
          const bool meets = found.distance - closing * (1 - time) <= gaps_.stop;
          if (meets && found.distance <= gaps_.rest + tolerance_) return report(pair, time, found, hits);
          guess = time + (found.distance - aim()) / closing;
        }
      }
      (found.distance > gaps_.stop ? clear : blocked) = time;
      time = guess >= clear && guess < blocked ? guess : (clear + blocked) / 2;
      guess = kInfinity;
      found = probe(pair, matrixAt(time), found.normal, kInfinity);
    }
    return castTriangles(pair, hits);
  }

  /// Appends the impact of two hulls if it is also one of the meshes.
  PairVerdict report(const Pair& pair, double time, const Separation& found,
                     std::vector<ShapeHit>& hits) const {
    const auto mine = findOnSurface({*pair.hulls[0], start_}, pair.simplex, 0, tolerance_);
    if (!mine) return PairVerdict::kSplitMover;
    const auto theirs = findOnSurface({*pair.hulls[1], obstacle_}, pair.simplex, 1, tolerance_);
    if (!theirs) return PairVerdict::kSplitObstacle;
    hits.push_back(
        {{mine->triangle, theirs->triangle}, {time, 0, {found.distance, found.normal, mine->weights}}});
    return PairVerdict::kSettled;
  }

  const Motion& motion_;
  const MeshInstance& obstacle_instance_;
  Affine start_;
  Affine end_;
  Affine obstacle_;
  Gaps gaps_;
  double tolerance_;
  double reach_;
};

/// Keeps the separations that still hold for these poses.
void HullFront::moveTo(const MeshInstance& mover, const MeshInstance& obstacle) {
  if (pairs_.empty()) {
    origin_ = mover.centre();
    const Vec3 apart = normalized(origin_ - obstacle.centre());
    pairs_.push_back({roots_, {-kInfinity, apart == Vec3{} ? Vec3{1, 0, 0} : apart}, {}, {}});
  } else if (obstacle.matrix != obstacle_ || mover.matrix != start_) {
    const bool has_arrived = obstacle.matrix == obstacle_ && mover.matrix == end_;
    for (Pair& pair : pairs_) {
      pair.start.distance = -kInfinity;
      if (has_arrived && pair.end.distance > 0) pair.start = pair.end;
    }
  }
  start_ = mover.matrix;
  end_.reset();
  obstacle_ = obstacle.matrix;
}

/// Splits each pair until `test` settles it. If that takes too many, it empties the front and returns false.
template <class Test>
bool HullFront::refine(const Test& test) {
  const bool is_fresh = pairs_.size() == 1;
  for (std::size_t k = 0; k < pairs_.size();) {
    const PairVerdict verdict = test(pairs_[k]);
    if (verdict == PairVerdict::kSettled) {
      ++k;
      continue;
    }
    if (pairs_.size() == kMostFrontPairs) {
      // An old front may be full of places that the mover has left. A fresh one would only fill up again.
      pairs_.clear();
      if (is_fresh) roots_ = {};
      return false;
    }
    const auto side = static_cast<std::size_t>(verdict);
    const Hull& whole = *pairs_[k].hulls[side];
    Pair half = pairs_[k];
    half.simplex.count = 0;
    half.hulls[side] = &whole.half(0);
    pairs_[k] = half;
    half.hulls[side] = &whole.half(1);
    pairs_.push_back(half);
  }
  return true;
}

void HullFront::cast(const MeshInstance& mover, const Affine& end, const MeshInstance& obstacle, Gaps gaps,
                     double tolerance, std::vector<ShapeHit>& hits) {
  const Motion motion = motionTo(mover, end);
  if (roots_[0] != nullptr && roots_[1] != nullptr) {
    moveTo(mover, obstacle);
    const Sweep sweep(motion, obstacle, origin_, gaps, tolerance);
    if (refine([&](Pair& pair) { return sweep.cast(pair, hits); })) {
      end_ = end;
      return;
    }
  }
  double limit = 1;
  if (const auto hit = castShape(motion, obstacle, gaps, limit)) hits.push_back(*hit);
}

bool HullFront::isNear(const MeshInstance& mover, const MeshInstance& obstacle, double distance) {
  if (roots_[0] != nullptr && roots_[1] != nullptr) {
    moveTo(mover, obstacle);
    const Motion still{mover};
    const Sweep sweep(still, obstacle, origin_, {distance, distance}, 0);
    bool is_near = false;
    const auto test = [&](Pair& pair) {
      if (is_near || sweep.startsClear(pair, kRoomDistances * distance)) return PairVerdict::kSettled;
      const PairVerdict verdict = sweep.splitEither(pair);
      if (verdict != PairVerdict::kSettled) return verdict;
      const PlacedPair placed(mover, obstacle, Sweep::trianglesOf(pair));
      is_near = closestPoints(placed.mover, placed.obstacle).distance < distance;
      return verdict;
    };
    if (refine(test)) return is_near;
  }
  return jostle::isNear(mover, obstacle, distance);
}

}  // namespace jostle
