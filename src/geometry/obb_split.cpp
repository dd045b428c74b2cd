// The cuts and the axes of the boxes are chosen on a sample. One pass over the triangles then finds each
// one's part and measures the boxes, and a second deals them out, as in a sample sort (Frazer and McKellar).
#include "geometry/obb_split.h"

#include "base/executor.h"
#include "base/select.h"

namespace jostle {
namespace {

/// With this many samples, the parts come within about a tenth of the sizes that they were meant to have.
constexpr std::size_t kSplitSamples = 512;

/// A chunk takes a tenth of a millisecond, and five times that if its points lie all over a large array.
constexpr std::size_t kSplitChunk = 8192;

/// Triangles are fetched this many at a time, so that the waits for memory overlap. In most meshes so many in
/// a row lie together, and go to one part.
constexpr std::uint32_t kSplitBatch = 32;

/// Returns twice the middle of a triangle's box, which the two halves of a quad share.
inline Vec3 sortingPoint(const Triangle& t) {
  return min(min(t[0], t[1]), t[2]) + max(max(t[0], t[1]), t[2]);
}

inline Aabb extentOf(std::span<const Triangle> triangles, const Mat3& axes) {
  Aabb extent;
  for (const Triangle& t : triangles) {
    const Vec3 a = transposedTimes(axes, t[0]);
    const Vec3 b = transposedTimes(axes, t[1]);
    const Vec3 c = transposedTimes(axes, t[2]);
    extent = merged(extent, {min(min(a, b), c), max(max(a, b), c)});
  }
  return extent;
}

}  // namespace

ObbSplit::ObbSplit(std::span<const Vec3> points, std::span<const Corners> source, std::span<Corners> target)
    : points_(points),
      source_(source),
      target_(target),
      origin_(points[source[0][0]]),
      chunks_((source.size() + kSplitChunk - 1) / kSplitChunk) {
  JOSTLE_ASSERT(source.size() >= kSplitSamples && target.size() == source.size());
  chooseCuts();
}

void ObbSplit::chooseCuts() {
  struct Sample {
    Vec3 point;
    std::uint32_t index;
  };
  std::vector<Sample> samples(kSplitSamples);
  Picker picker;
  for (std::size_t k = 0; k < kSplitSamples; ++k) {
    const auto index = static_cast<std::uint32_t>(std::uint64_t{k} * source_.size() / kSplitSamples +
                                                  picker.below(source_.size() / kSplitSamples));
    samples[k] = {sortingPoint(shifted(triangleOf(points_, source_[index]), -origin_)), index};
  }

  // Cut the largest part until there are eight.
  int first_cut = 0;
  std::array<std::span<Sample>, kWidth> parts{std::span(samples)};
  std::array<int*, kWidth> links{&first_cut};
  for (int made = 1; made < kWidth; ++made) {
    const auto k =
        std::max_element(parts.begin(), parts.end(), [](auto a, auto b) { return a.size() < b.size(); }) -
        parts.begin();
    const std::span<Sample> part = parts[k];
    Aabb spread;
    for (const Sample& sample : part) spread.include(sample.point);
    Cut& cut = cuts_[made - 1];
    cut.axis = largestAxis(spread.extent());
    cut.key = {at(spread.centre(), cut.axis), 0};
    const auto keyOf = [&](const Sample& sample) { return Key(at(sample.point, cut.axis), sample.index); };
    std::size_t below = moveToFront(part, [&](const Sample& sample) { return keyOf(sample) < cut.key; });
    if (isLopsided(below, part.size())) {
      below = part.size() / 2;
      moveLeastToFront(part, below, keyOf);
      cut.key = keyOf(part[below]);
      for (const Sample& sample : part.subspan(below)) cut.key = std::min(cut.key, keyOf(sample));
    }
    cut.next = {~static_cast<int>(k), ~made};
    *links[k] = made - 1;
    links[k] = &cut.next[0];
    links[made] = &cut.next[1];
    parts[k] = part.first(below);
    parts[made] = part.subspan(below);
  }

  std::vector<Corners> sorted;
  sorted.reserve(kSplitSamples);
  std::vector<Vec3> storage(3 * kSplitSamples);
  for (int k = 0; k < kWidth; ++k) {
    for (const Sample& sample : parts[k]) sorted.push_back(source_[sample.index]);
    axes_[k] = chooseAxes(points_, std::span(sorted).last(parts[k].size()), storage);
  }
  whole_axes_ = chooseAxes(points_, sorted, storage);
}

int ObbSplit::partOf(Vec3 point, std::uint32_t index) const {
  const std::array coordinates{point.x, point.y, point.z};
  int next = 0;
  do {
    const Cut& cut = cuts_[next];
    const double along = coordinates[cut.axis];
    next = cut.next[along == cut.key.first ? index >= cut.key.second : along > cut.key.first];
  } while (next >= 0);
  return ~next;
}

std::span<const Corners> ObbSplit::sourceOf(const Chunk& chunk) const {
  const std::size_t first = (&chunk - chunks_.data()) * kSplitChunk;
  return source_.subspan(first, std::min(kSplitChunk, source_.size() - first));
}

void ObbSplit::finish() {
  forEachChunk(&Chunk::measured, &ObbSplit::measure);
  counted_.run([&] {
    for (const Chunk& chunk : chunks_) {
      for (int k = 0; k < kWidth; ++k) {
        counts_[k] += chunk.counts[k];
        extents_[k] = merged(extents_[k], chunk.extents[k]);
      }
    }
    std::array<std::uint32_t, kWidth> starts{};
    for (int k = 1; k < kWidth; ++k) starts[k] = starts[k - 1] + counts_[k - 1];
    for (Chunk& chunk : chunks_) {
      chunk.starts = starts;
      for (int k = 0; k < kWidth; ++k) starts[k] += chunk.counts[k];
    }
  });
  forEachChunk(&Chunk::dealt, &ObbSplit::deal);
}

void ObbSplit::forEachChunk(Once Chunk::*step, void (ObbSplit::*job)(Chunk&)) {
  parallelFor(chunks_.size(), [&](std::size_t k) {
    Once& once = chunks_[k].*step;
    if (!once.isDone()) once.offer([&] { (this->*job)(chunks_[k]); });
  });
  // Wait for those that another caller has in hand.
  for (Chunk& chunk : chunks_) (chunk.*step).run([&] { (this->*job)(chunk); });
}

void ObbSplit::measure(Chunk& chunk) {
  const std::span<const Corners> source = sourceOf(chunk);
  const auto first = static_cast<std::uint32_t>(source.data() - source_.data());
  if (source_.data() == target_.data()) chunk.copy.assign(source.begin(), source.end());
  chunk.parts.resize(source.size());
  chunk.extents.resize(kWidth);
  std::array<Triangle, kSplitBatch> batch;
  for (std::uint32_t begin = 0; begin < source.size(); begin += kSplitBatch) {
    const auto count = static_cast<std::uint32_t>(std::min<std::size_t>(kSplitBatch, source.size() - begin));
    Aabb spread;
    for (std::uint32_t k = 0; k < count; ++k) {
      const Corners& c = source[begin + k];
      batch[k] = {points_[c[0]] - origin_, points_[c[1]] - origin_, points_[c[2]] - origin_};
      spread.include(sortingPoint(batch[k]));
    }
    const auto include = [&](int part, std::uint32_t from, std::uint32_t size) {
      chunk.extents[part] =
          merged(chunk.extents[part], extentOf(std::span(batch).subspan(from, size), axes_[part]));
      chunk.counts[part] += size;
      std::fill_n(&chunk.parts[begin + from], size, static_cast<std::uint8_t>(part));
    };
    // A part is a box, so it holds all that lies between two of its points.
    const std::uint32_t index = first + begin;
    if (const int part = partOf(spread.low, index); part == partOf(spread.high, index + count - 1)) {
      include(part, 0, count);
    } else {
      for (std::uint32_t k = 0; k < count; ++k) include(partOf(sortingPoint(batch[k]), index + k), k, 1);
    }
  }
}

void ObbSplit::deal(Chunk& chunk) {
  chunk.extents = std::vector<Aabb>();
  const std::vector<std::uint8_t> parts = std::move(chunk.parts);
  const std::vector<Corners> copy = std::move(chunk.copy);
  const std::span<const Corners> source = copy.empty() ? sourceOf(chunk) : copy;
  for (std::size_t k = 0; k < parts.size(); ++k) target_[chunk.starts[parts[k]]++] = source[k];
}

Obb ObbSplit::boxOf(int part) const { return obbOf(origin_, axes_[part], extents_[part]); }

Obb ObbSplit::wholeBox() const {
  const Mat3 inward = transposed(whole_axes_);
  Aabb extent;
  for (int k = 0; k < kWidth; ++k) {
    const Obb box = boxOf(k);
    extent = merged(extent,
                    transformed({-box.half, box.half}, {inward * box.axes, inward * (box.centre - origin_)}));
  }
  return obbOf(origin_, whole_axes_, extent);
}

}  // namespace jostle
