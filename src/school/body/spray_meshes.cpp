// The meshes of spray. A crown is a thin wall whose rim breaks into jets, and the jets pinch off into beads
// (the Rayleigh-Plateau instability). A ring is strands and flecks of foam that thin until they part.
//
// Every step of a variant draws the same random numbers, so each jet and fleck keeps its place for life.
#include "school/body/spray_meshes.h"

#include "base/random.h"
#include "jostle/fish_body.h"
#include "jostle/spray.h"
#include "school/state/clamp.h"

namespace jostle {
namespace {

/// What has dwindled away keeps this share of its size, so that its faces still have normals.
constexpr double kVestige = 0.004;

Vec3 outwardAt(double angle) { return {portable::cos(angle), 0, -portable::sin(angle)}; }

/// A smooth random function of an angle, from about -1 to 1, that repeats after a whole turn.
class Wobble {
 public:
  /// It has about `waves` crests in a turn.
  Wobble(Random& random, int waves) {
    for (Harmonic& harmonic : harmonics_) {
      harmonic = {static_cast<double>(waves), random.uniform(0, 2 * kPi)};
      waves += 1 + waves * 2 / 3;
    }
  }
  double operator()(double angle) const {
    double sum = 0;
    double weight = 0.55;
    for (const Harmonic& harmonic : harmonics_) {
      sum += weight * portable::sin(harmonic.waves * angle + harmonic.phase);
      weight *= 0.65;
    }
    return sum;
  }

 private:
  struct Harmonic {
    double waves;
    double phase;
  };
  std::array<Harmonic, 3> harmonics_{};
};

class SprayMeshBuilder {
 public:
  using Uv = std::array<double, 2>;

  /// Adds a grid whose points and UVs come from `at(column, row)`. It faces the side from which columns run
  /// to the right and rows upward. A grid that `wraps` joins its last column to its first.
  template <class At>
  void addGrid(int columns, int rows, bool wraps, const At& at) {
    const auto first = static_cast<std::uint32_t>(points_.size());
    const auto index = [&](int column, int row) { return first + (column % columns) * rows + row; };
    for (int column = 0; column < columns; ++column) {
      for (int row = 0; row < rows; ++row) {
        const auto [point, uv] = at(column, row);
        points_.push_back(point);
        uvs_.push_back(uv);
        if (row == 0 || (column == columns - 1 && !wraps)) continue;
        triangles_.push_back({index(column, row - 1), index(column + 1, row - 1), index(column + 1, row)});
        triangles_.push_back({index(column, row - 1), index(column + 1, row), index(column, row)});
      }
    }
  }

  /// Adds triangles from a middle point to a rim. `rim` takes a level direction, and returns a point.
  template <class Rim>
  void addFan(Vec3 middle, std::uint32_t sides, Uv uv, const Rim& rim) {
    const auto first = static_cast<std::uint32_t>(points_.size());
    for (std::uint32_t side = 0; side < sides; ++side) {
      points_.push_back(rim(outwardAt(2 * kPi * side / sides)));
      triangles_.push_back({first + sides, first + side, first + (side + 1) % sides});
    }
    points_.push_back(middle);
    uvs_.resize(points_.size(), uv);
  }

  struct Section {
    Vec3 centre;
    double radius;
  };
  /// Adds a round thread of water through sections that follow one another roughly along `axis`.
  void addThread(std::span<const Section> sections, Vec3 axis, int sides, Uv from, Uv to) {
    const Vec3 first = normalized(cross(axis, {0.01, 0.02, 1}));
    const Vec3 second = cross(normalized(axis), first);
    const auto count = static_cast<int>(sections.size());
    addGrid(sides, count, true, [&](int side, int row) {
      const Vec3 round = outwardAt(2 * kPi * (side + 0.5 * row) / sides);
      const double share = row / (count - 1.0);
      return std::pair{sections[row].centre + (first * round.x - second * round.z) * sections[row].radius,
                       Uv{from[0] + (to[0] - from[0]) * side / sides, from[1] + (to[1] - from[1]) * share}};
    });
  }

  /// Adds an oval drop that reaches from `centre - half` to `centre + half`.
  void addBead(Vec3 centre, Vec3 half, double radius, int sides, Uv from, Uv to) {
    std::vector<Section> sections;
    const int rows = sides / 2 + 2;
    for (int row = 0; row < rows; ++row) {
      const Vec3 round = outwardAt(kPi * row / (rows - 1));
      sections.push_back({centre - half * round.x, radius * std::max(-round.z, kVestige)});
    }
    addThread(sections, half, sides, from, to);
  }

  SprayMesh finish() {
    std::vector<Vec3> normals = smoothNormals(points_, triangles_);
    std::ranges::replace(normals, Vec3{}, Vec3{0, 1, 0});
    return {Mesh(std::move(points_), std::move(triangles_)), std::move(normals), std::move(uvs_)};
  }

 private:
  std::vector<Vec3> points_;
  std::vector<Corners> triangles_;
  std::vector<Uv> uvs_;
};

/// A drop of radius 1 that flies along +Y, and the smaller ones that broke from the same jet.
SprayMesh dropletMesh() {
  SprayMeshBuilder builder;
  builder.addBead({}, {0, 1.2, 0}, 1, 8, {0, 0}, {1, 1});
  for (const auto& [centre, radius] : std::initializer_list<SprayMeshBuilder::Section>{
           {{0.3, -2.9, 0.1}, 0.5}, {{-0.5, -6.2, 0.7}, 0.33}, {{2.6, 2.4, -1.2}, 0.3}}) {
    builder.addBead(centre, {0, 1.25 * radius, 0}, radius, 5, {0, 0}, {1, 1});
  }
  return builder.finish();
}

/// `spent` runs from 0 to 1 through the ring's life.
SprayMesh ringMesh(int variant, double spent) {
  constexpr int kColumns = 44;
  constexpr int kFlecks = 40;
  constexpr double kClearance = 0.012;  // keeps the foam from flickering in the water's own surface
  struct Strand {
    double radius, half_width, half_arc;
  };
  // A young ring is small, and its foam is broad for its size.
  const double breadth = 1 + 0.25 / (spent + 0.12);
  Random random(1, variant);
  SprayMeshBuilder builder;
  for (const Strand& strand : {Strand{1, 0.019, school::kHalfArc}, Strand{0.87, 0.01, 0.8}}) {
    const Wobble wander(random, 5);
    const Wobble body(random, 11);
    builder.addGrid(kColumns, 3, false, [&](int column, int row) {
      const double u = column / (kColumns - 1.0);
      const double angle = (2 * u - 1) * strand.half_arc;
      // The thinnest places part first, so the gaps open one after another.
      const double whole = 4 * u * (1 - u) * (0.5 + 0.6 * body(angle));
      const double width =
          strand.half_width * std::max(kVestige, (whole - 0.5 * spent) * std::sqrt(1 - spent) * breadth);
      const double radius = strand.radius + 0.028 * wander(angle) + width * (1 - row);
      return std::pair{outwardAt(angle) * radius + Vec3{0, kClearance + (row == 1 ? width / 2 : 0), 0},
                       SprayMeshBuilder::Uv{u, 1 - row / 2.0}};
    });
  }
  for (int fleck = 0; fleck < kFlecks; ++fleck) {
    const double u = random.uniform();
    const double behind = random.uniform();
    const double lasts = random.uniform(0.45, 1);
    const double size =
        random.uniform(0.003, 0.012) * breadth * std::max(kVestige, 1 - school::smoothRamp(spent, 0, lasts));
    const Vec3 centre = outwardAt((2 * u - 1) * school::kHalfArc) * (1.02 - 0.6 * behind * behind);
    // A fleck is a low dome, which the ring draws out along itself.
    const Vec3 across = normalized(centre) * (0.7 * size);
    const Vec3 along = cross({0, random.uniform(1.2, 3), 0}, across);
    builder.addFan(centre + Vec3{0, kClearance + size / 3, 0}, 5, {u, 1 - behind}, [&](Vec3 round) {
      return centre + Vec3{0, kClearance, 0} + across * round.x - along * round.z;
    });
  }
  return builder.finish();
}

struct CrownRecipe {
  double foot;   // the radius at the water
  double flare;  // how much wider the rim is
  double lean;   // how far the rim is ahead of the foot
  double front;  // how much taller the wall is in front than behind
  double sides;  // how much taller it is at the sides than at either end
  double depth;  // how far the wall goes under the water, so that a tilt does not lift it out
};
/// These are in the order of CrownForm.
constexpr std::array<CrownRecipe, 7> kCrownRecipes{{{0.55, 0.6, 0, 0, 0, 0.3},
                                                    {0.5, 0.7, 0, 0.15, 0.1, 0.3},
                                                    {0.75, -0.15, 0, 0.1, 0, 0.6},
                                                    {0.5, 0.7, 0.7, 0.4, 0.3, 0.1},
                                                    {0.5, 0.85, 0.55, 0.25, 0.45, 0.1},
                                                    {0.55, 0.25, 1.0, 0.4, 0, 0.1},
                                                    {0.5, 0.4, 0.85, 0.3, 0.2, 0.1}}};

/// One crown at one moment. It is about 1 in radius and 1 tall, with its jets.
class CrownMesher {
 public:
  CrownMesher(int variant, double spent)
      : recipe_(kCrownRecipes[variant]), spent_(spent), random_(2, variant) {
    for (int k = 0; k < kJets; ++k) {
      jets_[k] = {2 * kPi * (k + random_.uniform(-0.35, 0.35)) / kJets, random_.uniform(0.05, 1),
                  random_.uniform(0.55, 1.1)};
    }
  }

  SprayMesh mesh() {
    addWall();
    for (const Jet& jet : jets_) addJet(jet);
    return builder_.finish();
  }

 private:
  static constexpr int kJets = 13;
  static constexpr int kColumnsPerJet = 4;
  struct Jet {
    double angle;
    double vigour;
    double sag;  // how far the rim hangs between it and the next
  };

  /// Returns a point of the surface that the water runs along. `rise` is 0 at the foot and 1 at a jet's tip.
  [[nodiscard]] Vec3 sheetAt(double angle, double rise) const {
    const Vec3 out = outwardAt(angle);
    const double reach =
        rise * (1 + recipe_.front * (out.x - 0.5) + recipe_.sides * (out.z * out.z - out.x * out.x)) *
        (1 + 0.22 * tall_(angle));
    const double flare = recipe_.flare * (0.6 + 0.7 * spent_) * reach * (0.4 + 0.6 * reach);
    const double skirt = 0.18 * std::max(0.0, 1 - 4 * rise);
    const double radius = (recipe_.foot + flare + skirt) * (1 + 0.1 * round_(angle + 0.6 * rise));
    return out * radius + Vec3{recipe_.lean * reach, reach, 0};
  }

  /// Returns how far up the sheet the wall reaches under a jet. It drains away before the jets do.
  [[nodiscard]] double cuspOf(double vigour) const {
    return (0.36 + 0.34 * vigour) * std::max(kVestige, 1 - school::smoothRamp(spent_, 0.3, 1));
  }

  void addWall() {
    // The section runs up the outside, over the rolled rim and down the inside: a rise, and a thickness.
    // Both sides have the same rises, or they would cross where the wall curves.
    static constexpr std::array<std::array<double, 2>, 10> kSection{{{-1, 0},
                                                                     {0, 2.5},
                                                                     {0.35, 0.6},
                                                                     {0.7, 0.5},
                                                                     {0.94, 1},
                                                                     {1, 0},
                                                                     {0.94, -1},
                                                                     {0.7, -0.5},
                                                                     {0.35, -0.6},
                                                                     {0, -1}}};
    const double thickness = 0.022 * std::max(kVestige, 1 - school::smoothRamp(spent_, 0.3, 1));
    builder_.addGrid(kJets * kColumnsPerJet, kSection.size(), true, [&](int column, int row) {
      const Jet& left = jets_[column / kColumnsPerJet];
      const Jet& right = jets_[(column / kColumnsPerJet + 1) % kJets];
      const double share = static_cast<double>(column % kColumnsPerJet) / kColumnsPerJet;
      const double angle = left.angle + std::fmod(right.angle - left.angle + 2 * kPi, 2 * kPi) * share;
      // The rim hangs between the jets, and sags more as it ages.
      const double sag = (0.25 + 0.6 * std::sqrt(spent_)) * left.sag * std::sqrt(4 * share * (1 - share));
      const double rim = cuspOf(left.vigour + (right.vigour - left.vigour) * share) * (1 - sag);
      const auto [rise, outward] = kSection[row];
      // The wall is ribbed under each jet, and rippled between them.
      const double bulge = outward * (share == 0 ? 1.8 : 1) + 1.1 * ripple_(angle + 1.7 * rise - spent_);
      const Vec3 point =
          rise < 0 ? sheetAt(angle, 0) - Vec3{0, recipe_.depth * cuspOf(0.5), 0} : sheetAt(angle, rise * rim);
      return std::pair{point + outwardAt(angle) * (bulge * thickness),
                       SprayMeshBuilder::Uv{aroundOf(angle), std::max(0.0, rise * rim)}};
    });
  }

  void addJet(const Jet& jet) {
    const double drift = random_.uniform(-0.25, 0.25);
    const double girth = random_.uniform(0.022, 0.04);
    const double root = cuspOf(jet.vigour);
    const double tip = root + (0.1 + 0.4 * jet.vigour) * (0.3 + school::smoothRamp(spent_, 0, 0.6));
    const auto along = [&](double share) {
      return sheetAt(jet.angle + drift * share * std::abs(share), root + (tip - root) * share);
    };
    const double u = aroundOf(jet.angle);
    const double thread = girth * std::max(kVestige, 1 - school::smoothRamp(spent_, 0.3, 0.8));
    const double neck = 0.7 - 0.55 * school::smoothRamp(spent_, 0.1, 0.5);
    const std::array<SprayMeshBuilder::Section, 6> sections{{{along(-0.25), thread},
                                                             {along(0.1), thread * 0.9},
                                                             {along(0.36), thread * neck},
                                                             {along(0.5), thread * 0.85},
                                                             {along(0.6), thread * 0.65},
                                                             {along(0.68), thread * kVestige}}};
    const Vec3 axis = normalized(along(1) - along(0));
    builder_.addThread(sections, axis, 4, {u, std::min(root, 1.0)}, {u, 1});
    const double bead = 1.1 * girth * std::max(kVestige, 1 - school::smoothRamp(spent_, 0.55, 1));
    builder_.addBead(along(0.7 + 0.5 * school::smoothRamp(spent_, 0.1, 0.7)), axis * (1.2 * bead), bead, 5,
                     {u, 1}, {u, 1});
  }

  /// Returns a u that runs from the front to the back on both sides, so that it has no seam.
  static double aroundOf(double angle) { return std::abs(std::remainder(angle, 2 * kPi)) / kPi; }

  CrownRecipe recipe_;
  double spent_;
  Random random_;
  Wobble tall_{random_, 2};
  Wobble round_{random_, 3};
  Wobble ripple_{random_, 7};
  std::array<Jet, kJets> jets_{};
  SprayMeshBuilder builder_;
};

constexpr SprayLook kWaterLook{"SplashWater", {0.93, 0.98, 1}, 0.08, 1.333, 0.72, 0.6, true};
constexpr SprayLook kFoamLook{"SplashFoam", {0.85, 0.9, 0.92}, 0.35, 1.333, 0.4, 0.7, false};

/// `mesh_at` takes a variant, and the share of its life that is spent.
template <class MeshAt>
SprayShapes sprayShapesOf(int variants, int steps, const SprayLook& look, const MeshAt& mesh_at) {
  SprayShapes shapes{{}, steps, 0, look};
  for (int k = 0; k < variants * steps; ++k) {
    shapes.meshes.push_back(mesh_at(k / steps, (k % steps) / std::max(1.0, steps - 1.0)));
    for (const Vec3 point : shapes.meshes.back().mesh.points())
      shapes.reach = std::max(shapes.reach, length(point));
  }
  return shapes;
}

}  // namespace

const SprayShapes& dropletShapes() {
  static const SprayShapes shapes =
      sprayShapesOf(1, 1, kWaterLook, [](int, double) { return dropletMesh(); });
  return shapes;
}

const SprayShapes& ringShapes() {
  static const SprayShapes shapes =
      sprayShapesOf(school::kRingVariants, school::kSpraySteps, kFoamLook, ringMesh);
  return shapes;
}

const SprayShapes& crownShapes() {
  static const SprayShapes shapes =
      sprayShapesOf(kCrownRecipes.size(), school::kSpraySteps, kWaterLook,
                    [](int variant, double spent) { return CrownMesher(variant, spent).mesh(); });
  return shapes;
}

}  // namespace jostle
