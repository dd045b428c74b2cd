#include "judge.h"

#include "escape.h"
#include "promise.h"
#include "stops.h"

namespace jostle::soak {
namespace {

/// How far the selection may be off its line or plane, and off a locked channel or a pose that it reached.
constexpr double kStrayGaps = 5;
constexpr double kExactGaps = 0.01;
constexpr double kMostBeddedShare = 0.01;

double snapped(double value, double step) { return step > 0 ? std::round(value / step) * step : value; }

/// The directions in which the selection may move, in the scene's space and at right angles to each other.
/// They are also the axes of the grid that it snaps to.
std::vector<Vec3> freeAxes(const GrabOptions& options) {
  std::vector<Vec3> axes;
  for (const Locks& locks : options.locks) {
    for (int k = 0; k < 3; ++k) {
      if (locks.translate[k]) axes.push_back(normalized(locks.translate_axes[k]));
    }
  }
  const auto locked = static_cast<std::ptrdiff_t>(axes.size());
  const std::vector<Vec3> all{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  for (const Vec3 direction : options.within.empty() ? all : options.within) {
    Vec3 rest = normalized(direction);
    for (const Vec3 axis : axes) rest = across(rest, axis);
    if (length(rest) > 1e-5) axes.push_back(normalized(rest));
  }
  return {axes.begin() + locked, axes.end()};
}

/// Lengths are in the room's space.
class Trial {
 public:
  Trial(const Recording& recording, Verdict& verdict)
      : recording_(recording),
        options_(recording.options),
        verdict_(verdict),
        back_(inverse(recording.room.linear)),
        promise_(recording, verdict),
        stops_(verdict),
        grabbed_(promise_.body(recording.grabbed[0]).matrix()),
        pivot_(back_ * (options_.pivot.value_or(Vec3{}) - recording.room.translation)) {
    for (const Vec3 axis : freeAxes(options_)) axes_.push_back(normalized(back_ * axis));
    noteGaps();
  }

  /// Returns false once the promise is broken, since what follows would only show the same fault again.
  bool judgeEvent(const Event& event, const Performance::Played& played) {
    for (const Edit& edit : event.edits) promise_.edit(edit);
    want(event);
    const DragResult& result = played.result;
    verdict_.blocked += result.status == Status::kBlocked ? 1 : 0;
    verdict_.pushing += result.pushed.empty() ? 0 : 1;
    if (event.patience > 0 && result.status == Status::kUnfinished) {
      verdict_.excuse(Excuse::kImpatient);
    } else {
      verdict_.require(Check::kHang, result.status != Status::kUnfinished, "the event never ended");
    }
    verdict_.require(Check::kBystander, movesOnlyItsOwn(played), "something moved that was not reported");
    if (event.through) {
      verdict_.excuse(Excuse::kThrough);
      promise_.passThrough(played.path);
    } else if (!promise_.judgePath(played.path)) {
      return false;
    }
    noteGaps();
    judgeEnd(result);
    return true;
  }

 private:
  void noteGaps() {
    for (const ObjectId id : recording_.grabbed) gap_ = std::max(gap_, promise_.body(id).gap());
    if (axes_.size() == 3) return;
    for (Pair* pair : promise_.selectionPairs()) {
      const double depth = length(pair->waysOut().front);
      bedded_ = std::max(bedded_, std::min(depth, kMostBeddedShare * pair->mover().size()));
    }
  }

  /// Each call replaces one of the three totals.
  void want(const Event& event) {
    if (event.kind == EventKind::kMove) {
      offset_ = {};
      for (const Vec3 axis : freeAxes(options_))
        offset_ += back_ * axis * snapped(dot(event.vector, axis), options_.snap.offset);
    } else if (event.kind == EventKind::kRotate) {
      turn_ = normalized(back_ * event.vector) * snapped(event.angle, options_.snap.angle);
    } else {
      for (int k = 0; k < 3; ++k) at(factors_, k) = snapped(at(event.vector, k), options_.snap.factor);
    }
  }

  [[nodiscard]] bool movesOnlyItsOwn(const Performance::Played& played) const {
    std::vector<ObjectId> own = played.result.pushed;
    own.insert(own.end(), recording_.grabbed.begin(), recording_.grabbed.end());
    for (const Poses& poses : played.path) {
      for (const auto& [id, matrix] : poses) {
        if (std::find(own.begin(), own.end(), id) == own.end()) return false;
      }
    }
    return true;
  }

  [[nodiscard]] Vec3 alongAxes(Vec3 v) const {
    Vec3 sum;
    for (const Vec3 axis : axes_) sum += axis * dot(v, axis);
    return sum;
  }

  void judgeEnd(const DragResult& result) {
    const Affine now = promise_.body(recording_.grabbed[0]).matrix();
    const Mat3 change = now.linear * inverse(grabbed_.linear);
    const Vec3 moved = now.translation - change * (grabbed_.translation - pivot_) - pivot_;
    if (axes_.size() < 3) {
      const double most = options_.locks.empty() ? kStrayGaps * gap_ + bedded_ : kExactGaps * gap_;
      verdict_.require(Check::kLimits, length(moved - alongAxes(moved)) <= most, "it left its line or plane");
    }
    if (result.status == Status::kReached) {
      Mat3 own = grabbed_.linear;
      for (Vec3& column : own.column) column = normalized(column);
      const Mat3 wanted = toMat3(fromTurn(turn_)) * own * diagonal(factors_) * inverse(own);
      const bool is_there =
          length(offset_ - moved) <= kExactGaps * promise_.body(recording_.grabbed[0]).gap();
      verdict_.require(Check::kPose, is_there && largestEntry(wanted - change) <= 1e-8,
                       "it reached the wrong pose");
    } else if (result.status == Status::kBlocked) {
      verdict_.require(Check::kContact, !result.contacts.empty(), "it is blocked, and names no contact");
      stops_.judge(promise_.selectionPairs(), alongAxes(offset_ - moved), axes_, gap_);
    }
  }

  const Recording& recording_;
  const GrabOptions& options_;
  Verdict& verdict_;
  Mat3 back_;
  Promise promise_;
  Stops stops_;
  Affine grabbed_;
  Vec3 pivot_;
  std::vector<Vec3> axes_;
  /// The largest that any grabbed object has had.
  double gap_ = 0;
  /// The depth at which the selection started, as far as that lets it leave its line or plane.
  double bedded_ = 0;

  Vec3 offset_;
  Vec3 turn_;
  Vec3 factors_{1, 1, 1};
};

/// Where everything that has moved is, after each event.
std::vector<Poses> endsOf(const Performance& performance, const Recording& recording) {
  std::vector<Poses> ends;
  Poses poses;
  for (const auto& [id, object] : recording.objects) poses[id] = object.matrix;
  for (const Performance::Played& played : performance.events) {
    for (const Poses& moved : played.path) {
      for (const auto& [id, matrix] : moved) poses[id] = matrix;
    }
    ends.push_back(poses);
  }
  return ends;
}

bool restoresEverything(const Performance& performance, const Recording& recording) {
  std::vector<ObjectId> held = recording.grabbed;
  held.insert(held.end(), recording.options.push.begin(), recording.options.push.end());
  for (const auto& group : recording.options.push_groups) held.insert(held.end(), group.begin(), group.end());
  return std::all_of(held.begin(), held.end(), [&](ObjectId id) {
    return performance.cancelled.at(id) == recording.objects.at(id).matrix;
  });
}

}  // namespace

Verdict judge(const Recording& recording, const Engine& engine) {
  Verdict verdict;
  judgeEscape(recording, engine, verdict);

  // An event shows its path only when it is paused. That is the path it takes in one go if both end alike.
  const Performance asked = engine(recording);
  const bool has_budget = recording.options.time_budget > 0;
  Recording pausing = recording;
  pausing.options.time_budget = kEverySweep;
  pausing.options.record = false;
  const Performance paused = has_budget ? asked : engine(pausing);
  const std::vector<Poses> asked_ends = endsOf(asked, recording);
  const std::vector<Poses> paused_ends = endsOf(paused, recording);

  Trial trial(recording, verdict);
  bool holds = true;
  for (std::size_t k = 0; holds && k < recording.events.size(); ++k, ++verdict.events) {
    verdict.slowest_seconds = std::max(verdict.slowest_seconds, asked.events[k].seconds);
    holds = trial.judgeEvent(recording.events[k], paused.events[k]);
    if (has_budget) continue;
    const bool agree =
        asked_ends[k] == paused_ends[k] && asked.events[k].result.status == paused.events[k].result.status;
    verdict.require(Check::kPause, agree, "with pauses it ends differently");
  }
  verdict.require(Check::kCancel, restoresEverything(asked, recording), "cancel did not restore everything");
  if (recording.options.record) verdict.require(Check::kReplay, asked.replays, "the replay differs");
  return verdict;
}

}  // namespace jostle::soak
