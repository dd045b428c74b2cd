// What the tests of the real plug-in share. They check our reading of Maya's reference, and not Maya.
//
// JOSTLE_MAYA_PLUGIN names another build of the plug-in to try. It must be for the same year's headers.
#pragma once

#include <gmock/gmock.h>

#include "standin/application.h"

namespace standin {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string pluginFile();

/// A fresh Maya with the plug-in loaded. Afterwards the plug-in is unloaded, and must leave nothing behind
/// and no error that the test has not taken.
class InMaya : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;
  [[nodiscard]] virtual Unknowns unknowns() const { return {}; }
};

/// Runs each test with one unknown flipped, by name, or with "none". Instantiate a suite with
/// `INSTANTIATE_TEST_SUITE_P(Each, Suite, sceneUnknowns(), nameOfFlip)`.
template <class Base = InMaya>
class EitherWay;

Unknowns flipped(const std::string& name);
/// Each list begins with "none".
testing::internal::ParamGenerator<std::string> toolUnknowns();
testing::internal::ParamGenerator<std::string> sceneUnknowns();
testing::internal::ParamGenerator<std::string> allUnknowns();
inline std::string nameOfFlip(const testing::TestParamInfo<std::string>& info) { return info.param; }

template <class Base>
class EitherWay : public Base, public testing::WithParamInterface<std::string> {
 protected:
  [[nodiscard]] Unknowns unknowns() const override { return flipped(GetParam()); }
};

/// Runs a line that must fail, and returns its error. It takes the errors that were shown.
std::string errorOf(const std::string& line);

Polygons boxOf(const MVector& size);
/// Each makes a transform with a mesh called NAMEShape, and returns the transform.
Node* addMesh(const std::string& name, const Polygons& polygons, const MVector& at = {},
              Node* parent = nullptr);
Node* addCube(const std::string& name, const MVector& at, Node* parent = nullptr);
/// A square 40 across, at a height of 0.
Node* addFloor();
Node* addSet(const std::string& name, const Words& members);

/// These take a plug's name, and work in centimetres, radians and seconds.
double get(const std::string& name);
void set(const std::string& name, double value);
MVector get3(const std::string& name);
void set3(const std::string& name, const MVector& value);
void link(const std::string& source, const std::string& destination);
void key(const std::string& name, double frame, double value);
void goToFrame(double frame);

/// The points of a transform's mesh in the world, and the height of the lowest.
std::vector<MVector> worldPoints(const std::string& name);
double lowest(const std::string& name);
bool exists(const std::string& name);
/// Every path, connection, key and channel as text, to compare a scene with itself after an undo.
std::string snapshot();

/// Whether a height is no lower than `level`, and no more than two gaps above it.
testing::Matcher<double> restsOn(double level);
testing::Matcher<MVector> isNear(const MVector& wanted, double tolerance = 1e-9);

}  // namespace standin
