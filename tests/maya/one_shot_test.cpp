// The shot that every host must turn into the same fish, entered as the school node's plugs would give it.
#include <fstream>
#include <iterator>
#include <sstream>

#include "core/simulation.h"
#include "core/tracks.h"
#include "fake_host.h"

namespace jostle::maya {
namespace {

/// Returns the numbers of each line that starts with these words.
std::vector<std::vector<double>> shotRows(const std::string& words) {
  std::vector<std::vector<double>> rows;
  std::ifstream file(JOSTLE_ONE_SHOT);
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(words + " ")) continue;
    std::istringstream numbers(line.substr(words.size()));
    rows.emplace_back(std::istream_iterator<double>(numbers), std::istream_iterator<double>());
  }
  return rows;
}

double shotNumber(const std::string& words) { return shotRows(words).at(0).at(0); }

Vec3 pointFrom(const std::vector<double>& row, std::size_t first) {
  return {row.at(first), row.at(first + 1), row.at(first + 2)};
}

double shotUnit(const ControlSpec& spec) {
  return spec.unit == ControlUnit::kBodyLengths ? shotNumber("setting length") : 1;
}

void setAttributes(Controls& controls, std::span<const ControlSpec> attributes, const std::string& prefix) {
  for (const ControlSpec& spec : attributes) {
    for (const auto& row : shotRows(prefix + spec.name)) controls.at(spec.name) = row.at(0) / shotUnit(spec);
  }
}

/// Plays the shot's animation curves through, as the plug-in does, and returns what it would store.
std::vector<double> sampledShotKeys() {
  std::vector<TrackId> ids;
  std::vector<Keys<Vec3>> curves;
  const auto animate = [&](TrackId id, const std::string& words, double unit) {
    ids.push_back(id);
    Keys<Vec3>& curve = curves.emplace_back();
    for (const auto& row : shotRows(words)) {
      curve.times.push_back(row[0]);
      curve.values.push_back(row.size() == 2 ? Vec3{row[1] / unit, 0, 0} : pointFrom(row, 1));
    }
  };
  animate({TrackId::kLeader}, "target", 1);
  animate({TrackId::kRepeller, 2}, "repeller", 1);
  animate({TrackId::kFishTarget, 5}, "override_target", 1);
  for (const Control control : {Control::kSpeed, Control::kHeight}) {
    const ControlSpec& spec = specOf(control);
    animate({TrackId::kControl, static_cast<int>(control)}, std::string("key ") + spec.name, shotUnit(spec));
  }
  Tracks tracks;
  tracks.sample(ids, shotNumber("start_frame"), shotNumber("frame"), shotNumber("fps"), [&](double frame) {
    std::vector<Vec3> values;
    values.reserve(curves.size());
    for (const Keys<Vec3>& curve : curves) values.push_back(valueAt(curve, frame));
    return values;
  });
  return tracks.encode();
}

TEST(MayaSchool, TheSharedShotGivesTheSameFishAsInEveryHost) {
  const double fps = shotNumber("fps");
  SchoolInputs inputs;
  setAttributes(inputs.controls, schoolAttributes(), "setting ");
  inputs.controls.at("up_axis") = 1;
  inputs.start = pointFrom(shotRows("start").at(0), 0);
  inputs.start_time = shotNumber("start_frame") / fps;
  inputs.leader = Vec3{};
  inputs.repellers[2].radius = shotNumber("repeller_radius") / shotNumber("setting length");
  OverrideInput& hero = inputs.overrides[5];
  hero.fish = static_cast<std::int64_t>(shotNumber("override_fish"));
  setAttributes(hero.controls, overrideAttributes(), "override ");
  hero.target = Vec3{};
  hero.leap = shotNumber("override_leap") / fps;
  const std::vector<double> box = shotRows("obstacle").at(0);
  inputs.obstacles.try_emplace(
      0, cube(),
      Matrix4{{{box[3], 0, 0, box[0]}, {0, box[4], 0, box[1]}, {0, 0, box[5], box[2]}, {0, 0, 0, 1}}});
  inputs.keys = sampledShotKeys();

  std::vector<Vec3> found;
  Simulation().with(inputs, [&](School& school) { found = school.at(shotNumber("frame") / fps).positions; });
  const std::vector<std::vector<double>> expected = shotRows("fish");
  ASSERT_EQ(found.size(), expected.size());
  for (std::size_t k = 0; k < found.size(); ++k) {
    EXPECT_LE(length(found[k] - pointFrom(expected[k], 0)), shotNumber("tolerance")) << k;
  }
}

}  // namespace
}  // namespace jostle::maya
