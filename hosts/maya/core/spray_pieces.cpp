#include "core/spray_pieces.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "core/algebra.h"
#include "core/euler.h"
#include "core/mesh_cache.h"

namespace jostle::maya {
namespace {

/// A hidden object is this share of its size, for the programs that ignore keys on visibility. It is not 0,
/// since renderers complain of a matrix that has no inverse.
constexpr double kHiddenScale = 1e-4;

/// A droplet, a ring or a crown.
struct Piece {
  std::int64_t id = 0;
  std::int32_t shape = 0;
  Vec3 position, velocity, scale;
  Quat orientation;
  double age = 0, strength = 0;
};

std::vector<Piece> piecesOf(const Spray& spray, SprayKind kind) {
  constexpr Vec3 kUnit{1, 1, 1};
  std::vector<Piece> pieces;
  if (kind == SprayKind::kDroplets) {
    for (const Droplet& one : spray.droplets)
      pieces.push_back(
          {one.id, 0, one.position, one.velocity, kUnit * one.radius, one.orientation, one.age, 1});
  } else if (kind == SprayKind::kRings) {
    for (const Ring& one : spray.rings)
      pieces.push_back(
          {one.id, one.shape, one.position, {}, kUnit * one.radius, one.orientation, one.age, one.strength});
  } else {
    for (const Crown& one : spray.crowns)
      pieces.push_back(
          {one.id, one.shape, one.position, {}, one.scale, one.orientation, one.age, one.strength});
  }
  return pieces;
}

Vec3 anglesOf(const Piece& piece, Vec3 near_by) {
  return toEuler(rotation(piece.orientation), RotateOrder::kXyz, near_by);
}

/// The choice follows from the id alone, so a piece is kept for all its life or not at all.
bool isKept(const Piece& piece, double share) {
  constexpr std::uint64_t kLots = 4096;
  const std::uint64_t lot = (Fingerprint().add<std::int64_t>(std::array{piece.id}).value() >> 32U) % kLots;
  return static_cast<double>(lot) < share * kLots;
}

/// The objects that show one mesh.
class MeshPool {
 public:
  explicit MeshPool(double step) : step_(step) {}

  /// Takes the pieces that have this mesh on the next frame.
  void show(double time, std::span<const Piece> pieces) {
    std::map<std::int64_t, Showing> before = std::exchange(showing_, {});
    for (const Piece& piece : pieces) {
      auto known = before.extract(piece.id);
      const std::size_t object = known ? known.mapped().object : begin(time, piece);
      addKey(showing_[piece.id] = {object, time, piece}, 0, true);
    }
    // An object that is hidden where its piece ended needs the next frame to get to another's place.
    idle_.insert(idle_.end(), resting_.begin(), resting_.end());
    resting_.clear();
    for (const auto& [id, ended] : before) {
      resting_.push_back(ended.object);
      addKey(ended, 0.5, false);
      addKey(ended, 1, false);
    }
  }

  std::vector<PooledObject> take() { return std::move(objects_); }

 private:
  struct Showing {
    std::size_t object = 0;
    double time = 0;
    Piece piece;
  };

  std::size_t begin(double time, const Piece& piece) {
    if (idle_.empty()) {
      idle_.push_back(objects_.size());
      objects_.emplace_back();
    }
    const Showing started{idle_.back(), time, piece};
    idle_.pop_back();
    addKey(started, -1, false);
    addKey(started, -0.5, true);
    return started.object;
  }

  /// The key is `frames` after the piece was seen. A piece is whole for half a frame each way, which covers a
  /// camera's shutter.
  void addKey(const Showing& seen, double frames, bool is_visible) {
    PooledObject& object = objects_[seen.object];
    const double later = frames * step_;
    object.rotations.push_back(anglesOf(seen.piece, object.times.empty() ? Vec3{} : object.rotations.back()));
    object.times.push_back(seen.time + later);
    object.positions.push_back(seen.piece.position + seen.piece.velocity * later);
    object.scales.push_back(seen.piece.scale * (std::abs(frames) < 1 ? 1 : kHiddenScale));
    object.ages.push_back(std::max(0.0, seen.piece.age + later));
    object.visible.push_back(is_visible ? 1 : 0);
  }

  double step_;
  std::vector<PooledObject> objects_;
  std::map<std::int64_t, Showing> showing_;
  std::vector<std::size_t> resting_, idle_;
};

/// Calls `visit` with each time, each kind's index and its pieces. It reports as the given half of the work.
template <class Visit>
void forEachFrameOfSpray(School& school, std::span<const double> times, int half, const Progress& progress,
                         const Visit& visit) {
  for (std::size_t k = 0; k < times.size(); ++k) {
    if (progress && !progress((half + static_cast<double>(k) / static_cast<double>(times.size())) / 2))
      throw Cancelled();
    const Spray spray = school.spray(times[k]);
    for (std::size_t kind = 0; kind < kSprayKinds.size(); ++kind)
      visit(times[k], kind, piecesOf(spray, kSprayKinds[kind]));
  }
}

}  // namespace

const SprayShapes& shapesOf(SprayKind kind) {
  if (kind == SprayKind::kDroplets) return dropletShapes();
  return kind == SprayKind::kRings ? ringShapes() : crownShapes();
}

std::array<InstanceArrays, kSprayKinds.size()> sprayInstances(School& school, double time,
                                                              double whole_frame) {
  const Spray now = school.spray(time), whole = time == whole_frame ? Spray() : school.spray(whole_frame);
  std::array<InstanceArrays, kSprayKinds.size()> all;
  for (std::size_t kind = 0; kind < all.size(); ++kind) {
    std::map<std::int64_t, Piece> on_frame;
    for (const Piece& piece : piecesOf(whole, kSprayKinds[kind])) on_frame[piece.id] = piece;
    InstanceArrays& arrays = all[kind];
    for (const Piece& piece : piecesOf(now, kSprayKinds[kind])) {
      const auto found = on_frame.find(piece.id);
      const Piece& steady = found != on_frame.end() ? found->second : piece;
      arrays.add(piece.position, anglesOf(piece, anglesOf(steady, {})), piece.scale, piece.id, steady.shape);
      arrays.velocities.push_back(piece.velocity);
      arrays.values["age"].push_back(piece.age);
      arrays.values["strength"].push_back(piece.strength);
    }
  }
  return all;
}

BakedSpray bakeSpray(School& school, std::span<const double> times, double step, const SprayBudget& budget,
                     const Progress& progress) {
  std::array<double, kSprayKinds.size()> shares{1, 1, 1}, totals{};
  forEachFrameOfSpray(
      school, times, 0, progress, [&](double /*time*/, std::size_t kind, const std::vector<Piece>& pieces) {
        if (pieces.empty()) return;
        const auto count = static_cast<double>(pieces.size());
        totals[kind] += count;
        shares[kind] = std::min({shares[kind], budget.at_once / count, budget.times_frames / totals[kind]});
      });

  std::array<std::vector<MeshPool>, kSprayKinds.size()> pools;
  for (std::size_t kind = 0; kind < pools.size(); ++kind)
    pools[kind].assign(shapesOf(kSprayKinds[kind]).meshes.size(), MeshPool(step));
  forEachFrameOfSpray(school, times, 1, progress,
                      [&](double time, std::size_t kind, const std::vector<Piece>& pieces) {
                        std::vector<std::vector<Piece>> by_mesh(pools[kind].size());
                        for (const Piece& piece : pieces) {
                          if (isKept(piece, shares[kind])) by_mesh.at(piece.shape).push_back(piece);
                        }
                        for (std::size_t mesh = 0; mesh < by_mesh.size(); ++mesh)
                          pools[kind][mesh].show(time, by_mesh[mesh]);
                      });

  BakedSpray baked{{}, std::ranges::min(shares)};
  for (std::vector<MeshPool>& of_kind : pools) {
    for (MeshPool& pool : of_kind) {
      pool.show(0, {});  // which ends the pieces of the last frame
      baked.pools.push_back(pool.take());
    }
  }
  return baked;
}

}  // namespace jostle::maya
