#include "geometry/content_hash.h"

#include <bit>

#include "base/safepoint.h"

namespace jostle {
namespace {

/// Hashing this many points takes about a tenth of a millisecond.
constexpr std::size_t kHashedPerSafepoint = 16384;

}  // namespace

/// Each step can be undone, so no difference is ever lost but by a later one that cancels it in both halves.
void ContentHash::include(std::uint64_t word) {
  auto& [a, b] = value_;
  a = (a ^ word) * 0x9E3779B97F4A7C15U;
  a ^= a >> 32U;
  b = (std::rotl(b, 29) + a) * 0xD1B54A32D192ED03U;
}

ContentHash::Value ContentHash::of(std::span<const Vec3> points, std::span<const Corners> triangles) {
  const std::size_t total = points.size() + triangles.size();
  for (;; safepoint()) {
    const std::lock_guard lock(mutex_);
    const std::size_t end = std::min(total, done_ + kHashedPerSafepoint);
    for (std::size_t k = done_; k < end; ++k) {
      if (k < points.size()) {
        for (const double x : {points[k].x, points[k].y, points[k].z})
          include(std::bit_cast<std::uint64_t>(x));
      } else {
        const auto [a, b, c] = triangles[k - points.size()];
        include(std::uint64_t{a} << 32U | b);
        include(c);
      }
    }
    done_ = end;
    if (done_ == total) return value_;
  }
}

}  // namespace jostle
