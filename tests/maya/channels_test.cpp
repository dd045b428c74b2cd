#include <cstdlib>
#include <fstream>
#include <iterator>
#include <sstream>

#include "core/mover.h"
#include "fake_host.h"

namespace jostle::maya {
namespace {

using reference::Dice;
using reference::difference;
using ::testing::HasSubstr;

Matrix4 about(Vec3 pivot, const Matrix4& linear) {
  return translation(pivot) * linear * translation(pivot * -1);
}

/// A child with every term, under a parent with every term and an offset parent matrix.
void addFamily(FakeHost& host, Dice& dice) {
  host.add("|a", {}).channels = dice.channels();
  FakeNode& child = host.add("|a|b", {});
  child.channels = dice.channels();
  child.offset = reference::local(dice.channels());
  child.inherits = dice.chance(0.8);
}

TEST(MayaChannels, TheLocalMatrixIsTheDocumentedProduct) {
  Dice dice(1);
  for (int k = 0; k < 500; ++k) {
    Channels channels = dice.channels();
    if (k % 3 == 0) channels.joint = {dice.vector(-3, 3), dice.vector(0.5, 2)};
    EXPECT_LT(difference(localMatrix(channels), reference::local(channels)), 1e-12);
  }
}

TEST(MayaChannels, AnyWorldMoveIsHeldExactly) {
  Dice dice(2);
  for (int k = 0; k < 2000; ++k) {
    FakeHost host;
    addFamily(host, dice);
    if (k % 10 == 0) host.values("|a|b")[kScaleX + k % 3] = 0;
    const Matrix4 move =
        translation(dice.vector(-9, 9)) * fromEuler(dice.vector(-3, 3)) * scaling(dice.vector(0.3, 3));
    const Matrix4 wanted = reference::product({move, host.world("|a|b")});
    const Mover mover(host.open("|a|b"));
    host.values("|a|b") = mover.solve(move * mover.frame());
    ASSERT_LT(difference(host.world("|a|b"), wanted), 1e-8) << k;
  }
}

TEST(MayaChannels, EachGestureWritesOnlyItsOwnChannels) {
  Dice dice(3);
  for (int k = 0; k < 500; ++k) {
    FakeHost host;
    host.add("|a", dice.vector(-1e4, 1e4), {2, 2, 2}).channels.values[kRotateX] = 1;
    host.add("|a|b", {}).channels = dice.channels();
    const Mover mover(host.open("|a|b"));
    const Matrix4 own = withOrigin(mover.frame(), {});
    const std::array moves{translation(dice.vector(-9, 9)),
                           about(mover.rotatePivot(), fromEuler(dice.vector(-1, 1))),
                           about(mover.scalePivot(), own * scaling(dice.vector(0.3, 3)) * inverse(own))};
    for (int gesture = 0; gesture < 3; ++gesture) {
      const Values values = mover.solve(moves[gesture] * mover.frame());
      for (int channel = 0; channel < 12; ++channel) {
        ASSERT_EQ(values[channel] != mover.start()[channel], channel / 3 == gesture)
            << k << ' ' << gesture << ' ' << channel;
      }
    }
  }
}

TEST(MayaChannels, AJointTurnsButIsNeverSheared) {
  Dice dice(4);
  FakeHost host;
  Channels& joint = host.add("|joint", {}).channels = dice.channels();
  joint.joint = {dice.vector(-3, 3), {2, 2, 2}};
  const Mover mover(host.open("|joint"));
  const Matrix4 move = translation({1, 2, 3}) * fromEuler({0.3, 1, 2});
  const Matrix4 wanted = move * host.world("|joint");
  joint.values = mover.solve(move * mover.frame());
  EXPECT_LT(difference(host.world("|joint"), wanted), 1e-12);
  EXPECT_THAT(refusalOf([&] {
                return mover.solve(scaling({1, 2, 1}) * mover.frame());
              }),
              HasSubstr("would shear"));
}

TEST(MayaChannels, TheWorldMatrixOutranksWhatTheParentIsSaidToBe) {
  struct Custom : Object {
    Node stored;
    [[nodiscard]] const Node& node() const override { return stored; }
    void write(const Values& /*values*/) override {}
    void restore() override {}
  };
  const auto custom = std::make_shared<Custom>();
  custom->stored.channels = Channels{};
  custom->stored.world = scaling({2, 2, 2});
  const Mover mover(custom);
  EXPECT_EQ(mover.solve(translation({4, 0, 0}) * mover.frame())[kTranslateX], 2);
}

TEST(MayaChannels, AFlatParentIsRefused) {
  FakeHost host;
  host.add("|a", {}, {1, 0, 1});
  host.add("|a|b", {});
  EXPECT_EQ(refusalOf([&] { return Mover(host.open("|a|b")); }), "\"b\" has a parent that is scaled flat");
}

TEST(MayaEuler, TheNearestAnglesArePicked) {
  Dice dice(5);
  for (int k = 0; k < 6000; ++k) {
    const auto order = static_cast<RotateOrder>(k % 6);
    const Vec3 angles = dice.vector(-20, 20);
    const Matrix4 turn = reference::transposed(reference::turn(angles, order));
    ASSERT_LT(length(toEuler(turn, order, angles + dice.vector(-0.5, 0.5)) - angles), 1e-9) << k;
  }
}

TEST(MayaEuler, TheyAreExactAtAndNearGimbalLock) {
  Dice dice(6);
  for (int k = 0; k < 1200; ++k) {
    const auto order = static_cast<RotateOrder>(k % 6);
    Vec3 angles = dice.vector(-3, 3);
    const double off = k < 200 ? 0 : std::pow(10, -dice.between(3, 16));
    at(angles, axesOf(order)[1]) = (dice.chance(0.5) ? kPi : -kPi) / 2 + off;
    const Vec3 found = toEuler(fromEuler(angles, order), order, angles);
    ASSERT_LT(difference(reference::turn(found, order), reference::turn(angles, order)), 1e-11);
    ASSERT_LT(off == 0 ? length(found - angles) : 0, 1e-9);
  }
}

/// The numbers, however nested, that a key of compact JSON has.
std::vector<double> numbersOf(const std::string& json, const std::string& key) {
  const std::size_t found = json.find('"' + key + "\":");
  if (found == std::string::npos) return {};
  const std::size_t first = found + key.size() + 3;
  std::string text = json.substr(first, json.find_first_of("\"}", first) - first);
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c == '[' || c == ']' || c == ','; }, ' ');
  std::istringstream in(text);
  return {std::istream_iterator<double>(in), {}};
}

std::vector<std::string> piecesAfter(const std::string& text, const std::string& mark) {
  std::vector<std::string> pieces;
  for (std::size_t start = text.find(mark); start != std::string::npos;) {
    const std::size_t next = text.find(mark, start + 1);
    pieces.push_back(text.substr(start + mark.size(), next - start - mark.size()));
    start = next;
  }
  return pieces;
}

Channels channelsIn(const std::string& json) {
  const auto vector = [&](const std::string& key, double unit = 1) {
    const std::vector<double> numbers = numbersOf(json, key);
    return numbers.empty() ? Vec3{1, 1, 1} : Vec3{numbers[0], numbers[1], numbers[2]} * unit;
  };
  Channels c{toValues(fromColumns(vector("translate"), vector("rotate", kPi / 180), vector("scale"),
                                  vector("shear"))),
             {},
             vector("rotateAxis", kPi / 180),
             vector("rotatePivot"),
             vector("rotatePivotTranslate"),
             vector("scalePivot"),
             vector("scalePivotTranslate")};
  const std::string order = piecesAfter(json, R"("rotateOrder":")").at(0).substr(0, 3);
  c.order = static_cast<RotateOrder>(std::find(reference::kOrders.begin(), reference::kOrders.end(), order) -
                                     reference::kOrders.begin());
  if (json.starts_with("joint")) c.joint = {vector("jointOrient", kPi / 180), vector("inverseScale")};
  return c;
}

TEST(MayaChannels, TheyGiveWhatMayaItselfWrote) {
  const char* file = std::getenv("JOSTLE_MAYA_CASES");
  if (file == nullptr) GTEST_SKIP() << "JOSTLE_MAYA_CASES names no file of transforms exported from Maya";
  std::ostringstream json;
  json << std::ifstream(file).rdbuf();
  const std::vector<std::string> cases = piecesAfter(json.str(), R"("chain":)");
  ASSERT_FALSE(cases.empty());
  double worst = 0;
  for (const std::string& one : cases) {
    Matrix4 world = kIdentity;
    for (const std::string& node : piecesAfter(one, R"("type":")"))
      world = localMatrix(channelsIn(node)) * world;
    std::vector<double> expected = numbersOf(one, "world_matrix"), found;
    for (std::size_t k = 0; k < expected.size(); ++k) found.push_back(world[k % 4][k / 4]);
    const std::vector<double> points = numbersOf(one, "local_points");
    for (std::size_t k = 0; k < points.size(); k += 3) {
      const Vec3 point = mapPoint(world, {points[k], points[k + 1], points[k + 2]});
      found.insert(found.end(), {point.x, point.y, point.z});
    }
    if (expected.empty()) expected = numbersOf(one, "world_points");
    ASSERT_FALSE(found.empty());
    ASSERT_THAT(found,
                ::testing::Pointwise(::testing::DoubleNear(numbersOf(one, "tolerance").at(0)), expected));
    for (std::size_t k = 0; k < found.size(); ++k) worst = std::max(worst, std::abs(found[k] - expected[k]));
  }
  std::cout << cases.size() << " cases, worst error " << worst << " cm\n";
}

}  // namespace
}  // namespace jostle::maya
