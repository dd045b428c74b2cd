#include "base/processor.h"

#if defined(_M_X64) && !defined(__GNUC__)
#include <intrin.h>
#endif

namespace jostle {

#if defined(__x86_64__) && defined(__GNUC__)

bool hasSse4() {
  return __builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("pclmul") &&
         __builtin_cpu_supports("aes");
}

bool hasAvx2() {
  return hasSse4() && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
         __builtin_cpu_supports("bmi2");
}

#elif defined(_M_X64)

namespace {

bool hasBits(int leaf, int word, unsigned bits) {
  int words[4];
  __cpuidex(words, 0, 0);
  if (words[0] < leaf) return false;
  __cpuidex(words, leaf, 0);
  return (static_cast<unsigned>(words[word]) & bits) == bits;
}

}  // namespace

bool hasSse4() { return hasBits(1, 2, 1U << 20U | 1U << 1U | 1U << 25U); }  // SSE4.2, CLMUL, AES

bool hasAvx2() {
  return hasSse4() && hasBits(1, 2, 1U << 12U | 1U << 27U) &&  // FMA, OSXSAVE
         (_xgetbv(0) & 6U) == 6U &&                            // the system saves the wide registers
         hasBits(7, 1, 1U << 5U | 1U << 8U);                   // AVX2, BMI2
}

#else

bool hasSse4() { return false; }
bool hasAvx2() { return false; }

#endif

}  // namespace jostle
