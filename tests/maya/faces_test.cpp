#include "core/faces.h"

#include <gmock/gmock.h>

#include "core/algebra.h"
#include "reference.h"

namespace jostle::maya {
namespace {

using Outline = std::vector<Vec3>;

/// One face. The first outline is its own, and the rest are its holes'.
Faces faceOf(const std::vector<Outline>& outlines) {
  Faces face;
  for (const Outline& outline : outlines) {
    const bool is_hole = !face.points.empty();
    if (is_hole) {
      face.holes.insert(face.holes.end(),
                        {0, static_cast<int>(outline.size()), static_cast<int>(face.hole_corners.size())});
    }
    for (const Vec3 point : outline) {
      face.corners.push_back(static_cast<int>(face.points.size()));
      if (is_hole) face.hole_corners.push_back(face.corners.back());
      face.points.push_back(point);
    }
  }
  face.counts = {static_cast<int>(face.corners.size())};
  return face;
}

/// By counting the edges that a ray along +X crosses.
bool isInOutline(const Outline& outline, Vec3 p) {
  bool inside = false;
  for (std::size_t k = 0; k < outline.size(); ++k) {
    const Vec3 a = outline[k], b = outline[(k + 1) % outline.size()];
    inside ^= (a.y > p.y) != (b.y > p.y) && p.x < a.x + (p.y - a.y) / (b.y - a.y) * (b.x - a.x);
  }
  return inside;
}

/// The outlines lie in the plane of X and Y, within 10 of the origin, and the first runs counter-clockwise.
/// The face is triangulated where `pose` puts it. Each point of it must be in one triangle, and no other in
/// any.
void expectCovered(const std::vector<Outline>& outlines, const Matrix4& pose, reference::Dice& dice) {
  const Faces flat = faceOf(outlines);
  Faces posed = flat;
  const bool in_floats = dice.chance(0.5);  // as Maya holds them
  for (Vec3& point : posed.points) {
    point = mapPoint(pose, point);
    for (int k = 0; in_floats && k < 3; ++k) at(point, k) = static_cast<float>(at(point, k));
  }
  std::vector<Outline> triangles;
  for (const auto [a, b, c] : trianglesOf(posed)) {
    triangles.push_back({flat.points[a], flat.points[b], flat.points[c]});
    ASSERT_GT(cross(flat.points[b] - flat.points[a], flat.points[c] - flat.points[a]).z, -1e-9);
  }
  for (int k = 0; k < 300; ++k) {
    const Vec3 point = dice.vector(-10, 10);
    const auto holds = [&](const Outline& outline) { return isInOutline(outline, point); };
    ASSERT_EQ(std::count_if(triangles.begin(), triangles.end(), holds),
              std::count_if(outlines.begin(), outlines.end(), holds) % 2);
  }
}

Outline starAround(Vec3 middle, double least, double most, int corners, reference::Dice& dice) {
  Outline star;
  for (int k = 0; k < corners; ++k) {
    const double angle = 2 * kPi * k / corners;
    star.push_back(middle + Vec3{std::cos(angle), std::sin(angle), 0} * dice.between(least, most));
  }
  return star;
}

TEST(MayaFaces, ConcaveFacesAndFacesWithHolesAreCoveredExactly) {
  reference::Dice dice(5);
  for (int trial = 0; trial < 300; ++trial) {
    SCOPED_TRACE(trial);
    const Matrix4 pose = reference::local(dice.channels());
    expectCovered({starAround({}, 1, 10, 4 + trial % 30, dice)}, pose, dice);
    std::vector<Outline> outlines{starAround({}, 7.5, 10, 8 + trial % 9, dice)};
    for (const Vec3 middle : {Vec3{3, 3, 0}, {0, 0, 0}, {-3, 3, 0}, {-3, -3, 0}, {3, -3, 0}}) {
      if (dice.chance(0.3)) continue;
      outlines.push_back(starAround(middle, 0.5, 2, 3 + trial % 7, dice));
      if (dice.chance(0.5)) std::reverse(outlines.back().begin(), outlines.back().end());
    }
    expectCovered(outlines, pose, dice);
  }
}

/// Modelled shapes have many corners in line, which random ones never do.
TEST(MayaFaces, CornersInLineSpoilNothingFromAnyStart) {
  reference::Dice dice(6);
  Outline comb{{-9, -9, 0}, {0, -9, 0}, {9, -9, 0}, {9, 0, 0},  {9, 9, 0},  {6, 9, 0},  {6, 0, 0}, {3, 0, 0},
               {3, 9, 0},   {0, 9, 0},  {0, 0, 0},  {-3, 0, 0}, {-3, 9, 0}, {-9, 9, 0}, {-9, 0, 0}};
  const auto square = [](double x, double y) {
    return Outline{{x, y, 0}, {x, y + 3, 0}, {x + 3, y + 3, 0}, {x + 3, y, 0}};
  };
  for (std::size_t start = 0; start < 10 * comb.size(); ++start) {
    SCOPED_TRACE(start);
    std::rotate(comb.begin(), comb.begin() + 1, comb.end());
    for (const Matrix4& pose : {kIdentity, reference::local(dice.channels())}) {
      expectCovered({comb}, pose, dice);
      expectCovered({comb, square(-6, -6), square(3, -6), square(-1.5, -6), square(-7.5, 3)}, pose, dice);
    }
  }
}

TEST(MayaFaces, BrokenFacesStillGetTheirTriangles) {
  for (const Outline& outline : {Outline{{0, 0, 0}, {1, 1, 0}, {1, 0, 0}, {0, 1, 0}},
                                 Outline{{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {3, 0, 0}}, Outline(4),
                                 Outline{{0, 0, 0}, {NAN, 0, 0}, {1, 1, 0}, {0, 1, 0}}}) {
    EXPECT_EQ(trianglesOf(faceOf({outline})).size(), 2);
  }
  EXPECT_THAT(trianglesOf(faceOf({Outline(2)})), ::testing::IsEmpty());
}

TEST(MayaFaces, JoiningFillsHolesAndRewindsWhatIsMirrored) {
  Faces part = faceOf({{{0, 0, 0}, {9, 0, 0}, {0, 9, 0}}, {{1, 1, 0}, {1, 2, 0}, {2, 1, 0}}});
  part.u = part.v = {0, 1, 2, 3, 4, 5};
  part.uv_counts = {6};
  part.uv_ids = {5, 4, 3, 2, 1, 0};
  Faces whole;
  appendFaces(whole, part, kIdentity);
  appendFaces(whole, part, scaling({-1, 1, 1}));
  EXPECT_EQ(whole.points[7], (Vec3{-9, 0, 0}));
  EXPECT_THAT(whole.counts, ::testing::ElementsAre(3, 3));
  EXPECT_THAT(whole.corners, ::testing::ElementsAre(0, 1, 2, 8, 7, 6));
  EXPECT_THAT(whole.uv_ids, ::testing::ElementsAre(5, 4, 3, 9, 10, 11));
}

}  // namespace
}  // namespace jostle::maya
