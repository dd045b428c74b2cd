// Google Highway's settings for the vector kernels. Include this before any of Highway's headers.
#pragma once

// No kernel is wider than eight floats, and sizeless vectors cannot be members of a struct.
#if defined(__x86_64__) || defined(_M_X64)
#define HWY_DISABLED_TARGETS (~(HWY_AVX2 | HWY_SSE4 | HWY_SCALAR))
#else
#define HWY_COMPILE_ONLY_STATIC
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#endif

// Processors with no vectors get one lane at a time. Clang takes minutes to compile four emulated lanes.
#define HWY_BROKEN_EMU128 1

#include <hwy/base.h>

#include <type_traits>
#include <vector>

#include "base/processor.h"

// A kernel's helpers are forced inline, which keeps their vectors in registers. Under a sanitizer each copy
// brings its own checks, and the file would take many minutes to compile.
#if HWY_IS_ASAN || HWY_IS_TSAN
#define JOSTLE_SIMD_INLINE inline
#else
#define JOSTLE_SIMD_INLINE HWY_INLINE
#endif

// Gives a vector of what `name` stands for in each instruction set that this processor runs, fastest first.
// Highway's own dispatch lives in its shared library, which a host may have loaded in another version.
// Choosing here keeps Highway to its headers.
#define JOSTLE_SIMD_VERSIONS(name) \
  ::jostle::simd::runnableOf(HWY_CHOOSE_AVX2(name), HWY_CHOOSE_SSE4(name), &HWY_STATIC_DISPATCH(name))

namespace jostle::simd {

/// A version that was not compiled is null.
template <class Kernels>
std::vector<Kernels> runnableOf(std::type_identity_t<const Kernels*> avx2,
                                std::type_identity_t<const Kernels*> sse4, const Kernels* portable) {
  std::vector<Kernels> versions;
  if (avx2 != nullptr && hasAvx2()) versions.push_back(*avx2);
  if (sse4 != nullptr && hasSse4()) versions.push_back(*sse4);
  versions.push_back(*portable);
  return versions;
}

}  // namespace jostle::simd
