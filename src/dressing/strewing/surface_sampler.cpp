// A face is drawn from a table of cumulative weights, and then a point on it (Osada and others, "Shape
// distributions"). The ball, the masks and the density then thin the points by rejection.
#include "dressing/strewing/surface_sampler.h"

#include "base/check.h"
#include "base/long_loops.h"
#include "collision/sphere_cast.h"
#include "geometry/closest_points.h"

namespace jostle {
namespace {

/// Ground that is exactly at the slope limit must pass it in spite of rounding.
constexpr double kSlopeSlack = 1e-9;

/// The density is asked about this many points at a time, at first and at most.
constexpr std::size_t kFirstDraws = 64;
constexpr std::size_t kMostDraws = 4096;
/// When this many draws in a row are rejected, the options are taken to leave no ground.
constexpr std::size_t kBarrenDraws = 200'000;

/// Returns the barycentric coordinates of a point in a triangle's plane.
Vec3 weightsOf(const Triangle& t, Vec3 point) {
  const Vec3 normal = areaNormal(t);
  const auto opposite = [&](int k) { return dot(normal, cross(edge(t, k), point - t[k])); };
  return Vec3{opposite(1), opposite(2), opposite(0)} / lengthSq(normal);
}

}  // namespace

Triangle SurfaceSampler::Surface::triangle(Corners corners) const {
  return matrix * Triangle{points[corners[0]], points[corners[1]], points[corners[2]]};
}

Vec3 SurfaceSampler::Surface::sharesAt(Corners corners) const {
  return shares.empty() ? Vec3{1, 1, 1} : Vec3{shares[corners[0]], shares[corners[1]], shares[corners[2]]};
}

SurfaceSampler::SurfaceSampler(const World& world, std::span<const ObjectId> on, const StrewOptions& options)
    : world_(world),
      options_(options),
      random_(options.seed),
      origin_(options.centre.value_or(Vec3{})),
      least_cosine_(std::max(portable::cos(options.max_slope.value_or(kPi)) - kSlopeSlack, kWallCosine)),
      draws_each_refill_(kFirstDraws) {
  const Aabb reach = grown({origin_, origin_}, options.radius.value_or(kInfinity));
  for (const ObjectId id : on) {
    if (world.hasBounds(id) && intersect(world.instance(id).bounds(), reach) && world.hasTriangles(id))
      addSurface(id);
  }
}

void SurfaceSampler::addSurface(ObjectId id) {
  const MeshInstance instance = world_.instance(id);
  surfaces_.push_back({id, shifted(instance.matrix, -origin_), world_.mesh(id).points(), {}});
  for (const DensityMask& mask : options_.masks) {
    if (mask.object == id) surfaces_.back().shares = mask.shares;
  }
  if (!options_.radius) {
    const std::span<const Corners> triangles = world_.mesh(id).triangles();
    longLoop(triangles.size(), [&](std::size_t k) { addFace(triangles[k]); });
    return;
  }
  // The tree finds the faces in the ball, so that a dab costs the same on a terrain of any size.
  const double radius = *options_.radius;
  std::vector<std::uint32_t> found;
  const auto collect = [&](const Triangle& triangle, std::uint32_t index) {
    if (length(triangle[0]) < radius || closestPoints({}, triangle).distance < radius) found.push_back(index);
  };
  castSphere(instance, {origin_, {}, radius}, 1.0, std::ref(collect));
  std::sort(found.begin(), found.end());
  longLoop(found.size(), [&](std::size_t k) { addFace(instance.mesh->tree().corners(found[k])); });
}

/// A face is ground whichever way it is wound. The caller rejects those that are the underside of a solid.
void SurfaceSampler::addFace(Corners corners) {
  const Triangle triangle = surfaces_.back().triangle(corners);
  const Vec3 twice = areaNormal(triangle);
  const Vec3 normal = normalized(twice);
  const double thickest = largest(surfaces_.back().sharesAt(corners));
  const double drawn_area = std::min(length(twice) / 2, kPi * discRadiusSq(triangle, normal));
  if (!(drawn_area * thickest > 0) || !(allowsSlope(normal) || allowsSlope(-normal))) return;
  faces_.push_back({static_cast<std::uint32_t>(surfaces_.size() - 1), corners});
  totals_.push_back(area() + drawn_area * thickest);
}

/// Returns the squared radius of the disc that the ball cuts from a triangle's plane.
double SurfaceSampler::discRadiusSq(const Triangle& triangle, Vec3 normal) const {
  const double radius = options_.radius.value_or(kInfinity);
  const double distance = dot(triangle[0], normal);
  return radius * radius - distance * distance;
}

std::optional<GroundPoint> SurfaceSampler::draw() {
  const auto found = std::upper_bound(totals_.begin(), totals_.end() - 1, random_.uniform(0, totals_.back()));
  const Face& face = faces_[found - totals_.begin()];
  const Surface& surface = surfaces_[face.surface];
  const Triangle triangle = surface.triangle(face.corners);
  const Vec3 twice = areaNormal(triangle);
  const Vec3 normal = normalized(twice);

  // Draw from the smaller of the triangle and the disc, and keep the point if it is in the other too.
  const double spread = std::sqrt(random_.uniform());
  const double along = random_.uniform();
  Vec3 weights{1 - spread, spread * (1 - along), spread * along};
  if (const double disc_sq = discRadiusSq(triangle, normal); kPi * disc_sq < length(twice) / 2) {
    const Vec3 arm = fromTurn(normal * (2 * kPi * along)) * perpendicular(normal);
    weights = weightsOf(triangle, normal * dot(triangle[0], normal) + arm * (spread * std::sqrt(disc_sq)));
  }
  const Vec3 point = blend(triangle, weights);
  if (largest(-weights) > 0 || length(point) > options_.radius.value_or(kInfinity)) return {};

  const Vec3 shares = surface.sharesAt(face.corners);
  if (!random_.chance(dot(shares, weights) / largest(shares))) return {};
  return GroundPoint{surface.id, point + origin_, dot(normal, world_.up()) > 0 ? normal : -normal};
}

void SurfaceSampler::refill() {
  safepoint();
  for (std::size_t k = 0; k < draws_each_refill_; ++k) {
    if (const auto drawn = draw()) ready_.push_back(*drawn);
  }
  draws_each_refill_ = std::min(2 * draws_each_refill_, kMostDraws);
  if (!options_.density || ready_.empty()) return;

  std::vector<Vec3> points;
  points.reserve(ready_.size());
  for (const GroundPoint& drawn : ready_) points.push_back(drawn.point);
  const std::vector<double> shares = options_.density(points);
  if (shares.size() != points.size())
    refuse("density returned ", shares.size(), " shares for ", points.size(), " points");
  std::vector<GroundPoint> kept;
  for (std::size_t k = 0; k < shares.size(); ++k) {
    checkBetween(shares[k], 0, 1, "a share that density returned");
    if (random_.chance(shares[k])) kept.push_back(ready_[k]);
  }
  ready_ = std::move(kept);
}

std::optional<GroundPoint> SurfaceSampler::next() {
  for (std::size_t draws = 0; ready_.empty() && !faces_.empty(); draws += draws_each_refill_) {
    if (draws > kBarrenDraws) {
      faces_.clear();
    } else {
      refill();
    }
  }
  if (ready_.empty()) return {};
  const GroundPoint drawn = ready_.back();
  ready_.pop_back();
  return drawn;
}

}  // namespace jostle
