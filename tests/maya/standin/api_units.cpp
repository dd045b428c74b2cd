// Lengths, angles and times.
#include <numbers>

#include "standin/api.h"

using namespace standin;

namespace {

constexpr double kTicksASecond = 141'120'000;

double centimetresIn(MDistance::Unit unit) {
  constexpr std::array<double, 8> kSizes{2.54, 30.48, 91.44, 160934.4, 0.1, 1, 1e5, 100};
  return kSizes.at(unit - MDistance::kInches);
}

double radiansIn(MAngle::Unit unit) {
  if (unit != MAngle::kRadians && unit != MAngle::kDegrees) refuse("this unit of angle");
  return unit == MAngle::kRadians ? 1 : std::numbers::pi / 180;
}

double ticksIn(MTime::Unit unit) {
  const std::map<MTime::Unit, double> rates{
      {MTime::kSeconds, 1}, {MTime::kFilm, 24}, {MTime::kPALFrame, 25}, {MTime::kNTSCFrame, 30}};
  if (!rates.contains(unit)) refuse("this unit of time");
  return kTicksASecond / rates.at(unit);
}

}  // namespace

MDistance::MDistance(double value, Unit its_unit) : val(value), valUnit(its_unit) {}
MDistance::~MDistance() = default;
double MDistance::asCentimeters() const { return val * centimetresIn(valUnit); }
MDistance::Unit MDistance::uiUnit() { return maya().length_unit; }
double MDistance::uiToInternal(double value) { return value * centimetresIn(uiUnit()); }
double MDistance::internalToUI(double value) { return value / centimetresIn(uiUnit()); }

MAngle::MAngle(double value, Unit its_unit) : val(value), valUnit(its_unit) {}
MAngle::~MAngle() = default;
double MAngle::asRadians() const { return val * radiansIn(valUnit); }
MAngle::Unit MAngle::uiUnit() { return maya().angle_unit; }
double MAngle::uiToInternal(double value) { return value * radiansIn(uiUnit()); }
double MAngle::internalToUI(double value) { return value / radiansIn(uiUnit()); }

MTime::MTime(double value, Unit its_unit)
    : val(std::llround(value * ticksIn(its_unit))), valUnit(its_unit), data(nullptr) {}
MTime::MTime(const MTime&) = default;
MTime::~MTime() = default;
MTime& MTime::operator=(const MTime&) = default;
double MTime::as(Unit other) const { return static_cast<double>(val) / ticksIn(other); }
MTime::Unit MTime::uiUnit() { return maya().time_unit; }
