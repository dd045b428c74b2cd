// Assertions for what a caller inside the engine vouches for. They are on in the test and sanitizer builds.
// Outside data is checked by base/check.h instead, in every build.
#pragma once

#include <cstdio>
#include <cstdlib>

namespace jostle {

[[noreturn]] inline void failAssertion(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "%s:%d: Jostle's assertion failed: %s\n", file, line, condition);
  std::abort();
}

}  // namespace jostle

#ifdef JOSTLE_ASSERTIONS
#define JOSTLE_ASSERT(...) \
  ((__VA_ARGS__) ? static_cast<void>(0) : ::jostle::failAssertion(#__VA_ARGS__, __FILE__, __LINE__))
#else
// The condition is compiled but never run, so that it cannot rot.
#define JOSTLE_ASSERT(...) static_cast<void>(false && (__VA_ARGS__))
#endif
