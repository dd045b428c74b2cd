#include "core/options.h"

#include "core/text.h"

namespace jostle::maya {

double Option::number(const Options& options) const {
  return kind == kSwitch ? static_cast<double>(options.*std::get<0>(member)) : options.*std::get<1>(member);
}

void Option::setNumber(Options& options, double value) const {
  if (!(value >= 0 && value <= most)) {
    throw InputError(std::string(name) + " is " + toText({&value, 1}) + ", but must be from 0 to " +
                     toText({&most, 1}));
  }
  if (kind == kSwitch) {
    options.*std::get<0>(member) = value != 0;
  } else {
    options.*std::get<1>(member) = value;
  }
}

std::span<const Option> allOptions() {
  constexpr unsigned kWhenFalling = kForDrags | kForSettling | kForPouring;
  static constexpr std::array kOptions{
      Option{"giveWay", "gw", Option::kSwitch, &Options::give_way, kForDrags},
      Option{"tilt", "tl", Option::kSwitch, &Options::tilt, kForDrags},
      Option{"sink", "sk", Option::kDistance, &Options::sink, kForDrags},
      Option{"snapOffset", "so", Option::kDistance, &Options::snap_offset, kForDrags},
      Option{"snapAngle", "sa", Option::kAngle, &Options::snap_angle, kForDrags},
      Option{"snapFactor", "sf", Option::kNumber, &Options::snap_factor, kForDrags, 1e6},
      Option{"centerPivot", "cp", Option::kSwitch, &Options::center_pivot, kForDrags},
      Option{"ignoreSet", "is", Option::kText, &Options::ignore_set, kForAll},
      Option{"pushSet", "ps", Option::kText, &Options::push_set, kForDrags},
      Option{"settle", "st", Option::kSwitch, &Options::settle, kForDrags},
      Option{"recordFolder", "rf", Option::kText, &Options::record_folder, kForDrags},
      Option{"friction", "fr", Option::kNumber, &Options::friction, kWhenFalling, 10},
      Option{"upright", "ur", Option::kSwitch, &Options::upright, kWhenFalling},
      Option{"count", "cnt", Option::kWhole, &Options::count, kForPouring, 100'000},
      Option{"radius", "rad", Option::kDistance, &Options::radius, kForPouring},
      Option{"seed", "sd", Option::kWhole, &Options::seed, kForPouring, 2e9},
      Option{"sizeVariation", "sv", Option::kNumber, &Options::size_variation, kForPouring, 0.99},
      Option{"confine", "cf", Option::kSwitch, &Options::confine, kForTools},
      Option{"objectAxes", "oa", Option::kSwitch, &Options::object_axes, kForTools},
      Option{"showContacts", "sc", Option::kSwitch, &Options::show_contacts, kForTools},
      Option{"timeBudget", "tb", Option::kNumber, &Options::budget_ms, kForTools, 1000},
      Option{"flow", "fl", Option::kWhole, &Options::flow, kForTools, 1000},
  };
  return kOptions;
}

}  // namespace jostle::maya
