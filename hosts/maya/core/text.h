// Names and numbers as they enter MEL and Python. Nothing here depends on the locale.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/channels.h"

namespace jostle::maya {

/// A string literal that means this text in MEL and in Python alike. Throws InputError for a control
/// character that MEL cannot spell.
std::string literal(std::string_view text);

/// With spaces between, and with enough digits to give the same bits.
std::string toText(std::span<const double> numbers);
/// Throws InputError unless there are twelve finite numbers.
Values valuesFromText(const std::string& text);

}  // namespace jostle::maya
