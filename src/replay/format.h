// The `.jostle` file. docs/recording-format.md gives its layout.
#pragma once

#include "replay/journal.h"

namespace jostle {

/// Returns the bytes of a journal. Objects are renumbered from 0, in their order, and those that were never
/// met are left out.
std::vector<std::uint8_t> encode(const Journal& journal);

/// Reads a journal, or throws InputError. It allocates no more than a few times the size of `bytes`. Every id
/// in the result is that of one of its meshes. Its numbers are left for the engine to check.
Journal decode(std::span<const std::uint8_t> bytes);

}  // namespace jostle
