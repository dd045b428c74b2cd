// Checks a caller's SchoolSettings, and fills in the defaults that follow from the length of a fish.
#pragma once

#include <string_view>

#include "school/state/config.h"

namespace jostle::school {

/// Returns the config of a school that has no keys or obstacles yet. Throws InputError, naming the setting.
Config checkedConfig(const SchoolSettings& settings);

/// Returns the locator, in the world, of a school that is given none.
Vec3 horizonOf(const Config& config);

/// Returns a value of a keyed control in school space. Throws InputError, calling the value by `name`.
double checkedControl(const Config& config, Control which, double value, std::string_view name);

}  // namespace jostle::school
