// The ready-made meshes. A body is lofted from elliptical cross-sections, and a fin is a fan of rays. Both
// have points all along their length, so that they bend smoothly.
#include "jostle/fish_body.h"
#include "school/body/flying_fish.h"

namespace jostle {
namespace school {

BodySection flyingFishSection(double along) {
  // A flying fish has a blunt head, a long straight trunk and a slender wrist.
  static constexpr std::array<BodySection, 12> kOutline{{{0.5, 0, 0, 0.004},
                                                         {0.494, 0.013, 0.011, 0.004},
                                                         {0.475, 0.029, 0.024, 0.003},
                                                         {0.44, 0.046, 0.037, 0.002},
                                                         {0.38, 0.062, 0.048, 0},
                                                         {0.29, 0.074, 0.055, -0.001},
                                                         {0.17, 0.079, 0.056, -0.002},
                                                         {0.03, 0.074, 0.051, -0.002},
                                                         {-0.11, 0.058, 0.038, 0},
                                                         {-0.23, 0.035, 0.021, 0.001},
                                                         {-0.305, 0.023, 0.011, 0},
                                                         {-0.35, 0.02, 0, 0}}};
  const double x = kFishNose + (kFishTailRoot - kFishNose) * along;
  std::size_t k = 1;
  while (k + 1 < kOutline.size() && kOutline[k].x > x) ++k;
  const BodySection& a = kOutline[k - 1];
  const BodySection& b = kOutline[k];
  const Vec3 between = lerp(Vec3{a.half_height, a.half_width, a.middle},
                            Vec3{b.half_height, b.half_width, b.middle}, (x - a.x) / (b.x - a.x));
  return {x, between.x, between.y, between.z};
}

}  // namespace school

namespace {

using school::BodySection;

/// A point of a ready-made fish, in the water and in the air.
struct FishPoint {
  Vec3 folded;
  Vec3 open;
  std::array<double, 2> uv{};
};

/// A fin's rays run from its root, which is a straight line, to these tips. It has at least two.
using RayTips = std::vector<Vec3>;

struct FinOutline {
  Vec3 first_root;
  Vec3 last_root;
  RayTips folded;
  RayTips open{};     // if it differs in the air
  double camber = 0;  // how far the open fin bellies upward
};

struct FishMeshBuilder {
  std::vector<Vec3> points;
  std::vector<Vec3> open;
  std::vector<std::array<double, 2>> uvs;
  std::vector<Corners> triangles;

  /// Joins rows of points into a sheet, or with `wraps` into a tube.
  template <class Point>
  void addGrid(std::uint32_t rows, std::uint32_t columns, bool wraps, const Point& point) {
    const auto first = static_cast<std::uint32_t>(points.size());
    for (std::uint32_t k = 0; k < rows * columns; ++k) {
      const std::uint32_t row = k / columns;
      const std::uint32_t column = k % columns;
      const FishPoint made = point(row, column);
      points.push_back(made.folded);
      open.push_back(made.open);
      uvs.push_back(made.uv);
      if (row + 1 == rows || (column + 1 == columns && !wraps)) continue;
      const std::uint32_t beside = first + row * columns + (column + 1) % columns;
      triangles.push_back({first + k, beside + columns, beside});
      triangles.push_back({first + k, first + k + columns, beside + columns});
    }
  }

  /// Adds a tube through sections that run from the nose to the tail.
  void addBody(const std::vector<BodySection>& sections, std::uint32_t sides) {
    const double nose = sections.front().x;
    addGrid(static_cast<std::uint32_t>(sections.size()), sides, true,
            [&](std::uint32_t row, std::uint32_t side) {
              const double angle = 2 * kPi * side / sides;
              const BodySection& s = sections[row];
              const Vec3 point{s.x, s.middle + s.half_height * portable::cos(angle),
                               s.half_width * portable::sin(angle)};
              const double along = (nose - s.x) / (nose - sections.back().x);
              return FishPoint{point, point, school::kBodyPatch.uv(along, std::abs(1 - angle / kPi))};
            });
  }

  /// Adds a sheet of rays, which each have `steps` pieces. A `side` of -1 mirrors it to the left.
  void addFin(const FinOutline& fin, const school::TexturePatch& patch, std::uint32_t steps,
              double side = 1) {
    const auto rays = static_cast<std::uint32_t>(fin.folded.size());
    addGrid(steps + 1, rays, false, [&](std::uint32_t step, std::uint32_t column) {
      const std::uint32_t ray = side > 0 ? column : rays - 1 - column;
      const double out = 1.0 * step / steps;
      const double over = 1.0 * ray / (rays - 1);
      const Vec3 root = lerp(fin.first_root, fin.last_root, over);
      FishPoint point{lerp(root, fin.folded[ray], out), {}, patch.uv(out, over)};
      // A paired fin that is folded lies against the flank, and not inside it.
      if (!fin.open.empty() && step > 0) point.folded.z = std::max(point.folded.z, flankAt(point.folded));
      point.open = fin.open.empty() ? point.folded : lerp(root, fin.open[ray], out);
      point.open.y += fin.camber * 4 * out * (1 - out) * (1 - over);
      point.folded.z *= side;
      point.open.z *= side;
      return point;
    });
  }

  /// Returns a little more than the flying fish's half width at a point's place along it and height.
  static double flankAt(Vec3 point) {
    const BodySection s = school::flyingFishSection((school::kFishNose - point.x) /
                                                    (school::kFishNose - school::kFishTailRoot));
    const double height = (point.y - s.middle) / s.half_height;
    return s.half_width * std::sqrt(std::max(0.0, 1 - height * height)) + 0.005;
  }
};

/// Returns the tips of a paired fin's rays as it lies folded. They keep their lengths, and close up between
/// two directions.
RayTips foldedRays(const FinOutline& fin, Vec3 first_way, Vec3 last_way) {
  RayTips tips;
  for (std::size_t ray = 0; ray < fin.open.size(); ++ray) {
    const double over = static_cast<double>(ray) / static_cast<double>(fin.open.size() - 1);
    const Vec3 root = lerp(fin.first_root, fin.last_root, over);
    tips.push_back(root + normalized(lerp(first_way, last_way, over)) * length(fin.open[ray] - root));
  }
  return tips;
}

FlyingFish makeFlyingFish() {
  FishMeshBuilder builder;
  std::vector<BodySection> sections;
  for (const double along : {0.0, 0.007, 0.03, 0.07, 0.105, 0.14, 0.19, 0.25, 0.32, 0.39, 0.47, 0.55, 0.63,
                             0.72, 0.79, 0.86, 0.905, 0.95, 1.0}) {
    sections.push_back(school::flyingFishSection(along));
  }
  builder.addBody(sections, 14);

  // The tail is forked, and its lower lobe, which sculls as the fish takes off, is the longer.
  builder.addFin({{-0.305, 0.021, 0},
                  {-0.305, -0.021, 0},
                  {{-0.47, 0.112, 0},
                   {-0.457, 0.072, 0},
                   {-0.428, 0.034, 0},
                   {-0.395, 0, 0},
                   {-0.438, -0.04, 0},
                   {-0.482, -0.088, 0},
                   {-0.5, -0.125, 0}}},
                 school::kFinPatch, 4);
  // The dorsal and anal fins are low and far back.
  builder.addFin({{-0.08, 0.058, 0},
                  {-0.25, 0.028, 0},
                  {{-0.14, 0.108, 0}, {-0.19, 0.098, 0}, {-0.235, 0.07, 0}, {-0.28, 0.048, 0}}},
                 school::kFinPatch, 2);
  builder.addFin(
      {{-0.14, -0.048, 0}, {-0.25, -0.027, 0}, {{-0.19, -0.09, 0}, {-0.235, -0.068, 0}, {-0.275, -0.044, 0}}},
      school::kFinPatch, 2);

  // The pectoral fins are the wings, and the pelvic fins are a smaller second pair.
  FinOutline wing{.first_root = {0.3, 0.036, 0.044},
                  .last_root = {0.245, 0.016, 0.052},
                  .folded = {},
                  .open = {{0.17, 0.105, 0.5},
                           {0.1, 0.105, 0.535},
                           {0.05, 0.088, 0.47},
                           {0.02, 0.07, 0.385},
                           {0.01, 0.054, 0.295},
                           {0.02, 0.04, 0.21},
                           {0.05, 0.028, 0.135},
                           {0.1, 0.018, 0.07}},
                  .camber = 0.02};
  wing.folded = foldedRays(wing, {-1, -0.01, 0}, {-1, -0.16, 0.02});
  FinOutline pelvic{
      .first_root = {0.02, -0.05, 0.034},
      .last_root = {-0.02, -0.054, 0.026},
      .folded = {},
      .open = {{-0.09, -0.035, 0.2}, {-0.15, -0.04, 0.19}, {-0.175, -0.048, 0.125}, {-0.16, -0.056, 0.055}},
      .camber = 0.006};
  pelvic.folded = foldedRays(pelvic, {-1, 0.08, -0.03}, {-1, -0.02, -0.03});
  for (const double side : {-1.0, 1.0}) {
    builder.addFin(wing, school::kWingPatch, 6, side);
    builder.addFin(pelvic, school::kWingPatch, 3, side);
  }

  std::vector<Vec3> colours;
  colours.reserve(builder.uvs.size());
  for (const auto& [u, v] : builder.uvs) colours.push_back(school::flyingFishColour(u, v));
  const Mesh mesh(builder.points, builder.triangles);
  return {FishBody(mesh, {1, 0, 0}, {0, 1, 0}, {.air = builder.open}), builder.uvs, colours};
}

}  // namespace

Mesh coneMesh() {
  std::vector<BodySection> sections;
  for (int k = 0; k <= 8; ++k) sections.push_back({0.5 - k / 8.0, 0.1 * k / 8, 0.1 * k / 8});
  sections.push_back({-0.5, 0, 0});
  FishMeshBuilder builder;
  builder.addBody(sections, 10);
  return {builder.points, builder.triangles};
}

const FlyingFish& flyingFish() {
  static const FlyingFish fish = makeFlyingFish();
  return fish;
}

Mesh fishMesh() { return flyingFish().body.mesh(); }

}  // namespace jostle
