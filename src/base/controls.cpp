// The parts of a table of controls that do not depend on its settings struct.
#include "jostle/controls.h"

#include <utility>

#include "base/check.h"

namespace jostle {
namespace {

/// A limit in body lengths is compared in the scene's units, and a value that was converted there and back
/// may have gained a rounding error.
constexpr double kBodyLengthsSlack = 1 + 1e-12;

void checkWholeControl(const ControlSpec& spec, const ControlValue& value) {
  const double number = toNumber(value);
  const auto* whole = std::get_if<std::int64_t>(&value);
  if (whole == nullptr) checkNumber(number, spec.name);
  if (number >= spec.limits.least && number <= spec.limits.most) return;
  const auto inDigits = [](double end) {
    return static_cast<std::int64_t>(std::clamp(end, -kMaxMagnitude, kMaxMagnitude));
  };
  refuse(spec.name, " is ", whole != nullptr ? *whole : inDigits(number), ", but must be from ",
         inDigits(spec.limits.least), " to ", inDigits(spec.limits.most));
}

void narrowSlider(ControlSpec& spec) {
  spec.slider = {std::max(spec.slider.least, spec.limits.least),
                 std::min(spec.slider.most, spec.limits.most)};
}

}  // namespace

double toNumber(const ControlValue& value) {
  if (const auto* number = std::get_if<double>(&value)) return *number;
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return static_cast<double>(*whole);
  if (const auto* on = std::get_if<bool>(&value)) return *on ? 1 : 0;
  refuse("the value of this control must be a number");
}

void checkControl(const ControlSpec& spec, const ControlValue& value, double length) {
  if (spec.optional && std::holds_alternative<std::monostate>(value)) return;
  switch (spec.kind) {
    case ControlKind::kChoice:
    case ControlKind::kWhole:
      checkWholeControl(spec, value);
      break;
    case ControlKind::kNumber:
      checkControlNumber(spec, toNumber(value), length, spec.name);
      break;
    case ControlKind::kPoint:
      checkVector(std::get<Vec3>(value), spec.name);
      break;
    case ControlKind::kDirection:
      checkedDirection(std::get<Vec3>(value), spec.name);
      break;
    case ControlKind::kSwitch:
    case ControlKind::kText:
      break;
  }
}

void checkControlNumber(const ControlSpec& spec, double value, double length, std::string_view name) {
  const double unit = spec.unit == ControlUnit::kBodyLengths ? length : 1;
  const double slack = spec.unit == ControlUnit::kBodyLengths ? kBodyLengthsSlack : 1;
  checkBetween(value, spec.limits.least * unit, spec.limits.most * unit * slack, name);
}

std::size_t findControl(std::span<const ControlSpec> specs, std::string_view name) {
  for (std::size_t k = 0; k < specs.size(); ++k) {
    if (specs[k].name == name) return k;
  }
  refuse("there is no control called ", name);
}

ControlSpec completeControl(ControlSpec spec, const ControlValue& in_new_settings) {
  spec.optional = std::holds_alternative<std::monostate>(in_new_settings);
  if (!spec.optional) spec.initial = in_new_settings;
  if (spec.kind == ControlKind::kChoice) spec.limits = {0, static_cast<double>(spec.choices.size()) - 1};
  narrowSlider(spec);
  return spec;
}

ControlSpec controlInHost(ControlSpec spec, ControlHosts host) {
  for (const ControlVariant& variant : std::exchange(spec.variants, {})) {
    if (variant.host != host) continue;
    if (variant.initial) spec.initial = *variant.initial;
    if (variant.limits) spec.limits = *variant.limits;
    if (variant.help != nullptr) spec.help = variant.help;
  }
  narrowSlider(spec);
  return spec;
}

}  // namespace jostle
