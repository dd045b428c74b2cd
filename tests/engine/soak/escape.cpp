#include "escape.h"

#include "promise.h"

namespace jostle::soak {
namespace {

/// A way out goes on for this many gaps after the selection is clear.
constexpr double kBeyondGaps = 30;

/// What is this many times the selection's size must be left by its front, unless the way through its back is
/// this many times shorter.
constexpr double kGroundSizes = 3;
constexpr double kBackCost = 4;

constexpr int kOverlapSteps = 3000;

class Escape {
 public:
  Escape(const Recording& recording, const Engine& engine, Verdict& verdict)
      : probe_(plainGrab(recording)), engine_(engine), verdict_(verdict), start_(probe_, unreported_) {
    for (const ObjectId id : probe_.grabbed) gap_ = std::max(gap_, start_.body(id).gap());
    for (Pair* pair : start_.selectionPairs()) {
      if (pair->passesThrough()) continue;
      (pair->isGroundCover() ? cover_ : pair->startedIn() ? sunk_ : clear_).push_back(pair);
    }
  }

  void judge() {
    if (!cover_.empty()) return judgeLift();
    if (!sunk_.empty()) judgeLeave();
  }

 private:
  static Recording plainGrab(Recording recording) {
    GrabOptions options;
    options.pivot = recording.options.pivot;
    options.ignore = recording.options.ignore;
    recording.options = options;
    recording.events.clear();
    return recording;
  }

  /// Ground cover never traps a prop: it can be lifted straight out, if nothing else is in the way.
  void judgeLift() {
    double height = 0;
    for (const Pair* pair : cover_)
      height = std::max(height, pair->other().box().high.y - pair->mover().box().low.y);
    const Vec3 way = kUp * (height + kBeyondGaps * gap_);
    if (!isOpen(way)) return verdict_.excuse(Excuse::kNoWayOpen);
    verdict_.require(Check::kLift, moveBy(way).y >= height, "it cannot be lifted out of ground cover");
  }

  /// Of the straight ways out that go no deeper and meet nothing else, the engine must take at least one.
  void judgeLeave() {
    std::vector<Vec3> directions{kUp};
    for (Pair* pair : sunk_) {
      directions.push_back(normalized(pair->waysOut().front));
      directions.push_back(normalized(pair->waysOut().shortest));
    }
    bool was_open = false;
    for (const Vec3 direction : directions) {
      double distance = 0;
      for (const Pair* pair : sunk_) {
        const auto exit = exitAlong(pair->mover(), pair->other(), direction, kInfinity);
        distance = std::max(distance, length(exit.value_or(Vec3{})));
      }
      const Vec3 way = direction * (distance + kBeyondGaps * gap_);
      if (!isOutAfter(way)) continue;
      was_open = was_open || isOpen(way);
      const Vec3 moved = moveBy(way);
      if (dot(moved, direction) >= distance || isOutAfter(moved)) return verdict_.ran(Check::kLeave);
    }
    if (!was_open) return verdict_.excuse(Excuse::kNoWayOpen);
    if (std::any_of(sunk_.begin(), sunk_.end(), [](Pair* pair) { return !pair->exactWayOut(); }))
      return verdict_.excuse(Excuse::kTwoWaysOut);
    verdict_.require(Check::kLeave, false, "it cannot leave what it starts in, though a way out is open");
  }

  [[nodiscard]] bool isOutAfter(Vec3 shift) const {
    return std::none_of(sunk_.begin(), sunk_.end(),
                        [&](const Pair* pair) { return meets(pair->mover(), pair->other(), shift); });
  }

  /// The selection goes no deeper if it stays clear when it is also shifted by its way out. Where there are
  /// two, the engine may have taken either, so the way must be open by both.
  [[nodiscard]] bool isOpen(Vec3 way) const {
    const auto blocks = [&](Pair* pair) {
      const auto blocksFrom = [&](Vec3 out) {
        return sweepsInto(slideOf(pair->mover(), out, out + way), pair->other(), pair->mover().gap() / 100);
      };
      const WaysOut& ways = pair->waysOut();
      const bool must_be_front = pair->other().size() > kGroundSizes * pair->mover().size() &&
                                 length(ways.front) < kBackCost * length(ways.shortest);
      return blocksFrom(ways.front) || (!must_be_front && blocksFrom(ways.shortest));
    };
    // A sweep does not see two flush cubes slide into each other, since their sides stay in one plane.
    const auto overlaps = [&](const Pair* pair) {
      const Vec3 gap = Vec3{1, 1, 1} * pair->mover().gap();
      const Body end = pair->mover().placedAt(shifted(pair->mover().matrix(), way));
      return findClearing(end, pair->other(), {-gap, gap}, gap.x, kOverlapSteps).is_proved;
    };
    return std::none_of(clear_.begin(), clear_.end(), blocks) &&
           std::none_of(clear_.begin(), clear_.end(), overlaps) &&
           std::none_of(sunk_.begin(), sunk_.end(), blocks);
  }

  /// Returns how far the engine takes it.
  [[nodiscard]] Vec3 moveBy(Vec3 way) const {
    Recording probe = probe_;
    probe.events.emplace_back().vector = probe.room.linear * way;
    const ObjectId id = probe.grabbed[0];
    return inverse(probe.room.linear) *
           (engine_(probe).ended.at(id).translation - probe.objects.at(id).matrix.translation);
  }

  Recording probe_;
  const Engine& engine_;
  Verdict& verdict_;
  Verdict unreported_;
  Promise start_;
  double gap_ = 0;
  std::vector<Pair*> cover_;
  std::vector<Pair*> sunk_;
  std::vector<Pair*> clear_;
};

}  // namespace

void judgeEscape(const Recording& recording, const Engine& engine, Verdict& verdict) {
  Escape(recording, engine, verdict).judge();
}

}  // namespace jostle::soak
