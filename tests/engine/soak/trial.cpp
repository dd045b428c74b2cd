#include "trial.h"

#include <ctime>

#include "jostle/math.h"
#include "jostle/replay.h"
#include "judge.h"

namespace jostle::testing {
namespace {

/// An event that needs more sweeps than this has hung.
constexpr int kMaxSweeps = 100000;
constexpr int kSweepsPerCall = 20000;

class Trial {
 public:
  Trial(Set& set, Random& random) : set_(set), random_(random) {
    chooseObjects();
    chooseOptions();
  }

  Verdict run() {
    std::map<ObjectId, Matrix4> before;
    for (const ObjectId id : held_) before[id] = set_.scene.matrix(id);
    for (const ObjectId id : ids_) grabbed_.push_back(set_.matrix(id));
    Drag drag(set_.scene, ids_, options_);
    Judge judge(set_, ids_, options_.ignore, options_.sink / set_.unit());
    for (int count = 5 + random_.below(50); count > 0 && verdict_.fault.empty(); --count) {
      if (random_.chance(0.01) && set_.edit(random_, held_)) judge.restart();
      verdict_.fault = playOne(drag, judge);
    }
    if (!verdict_.fault.empty() || deformed_ || passed_through_ || random_.chance(0.2)) {
      drag.cancel();
      for (const auto& [id, matrix] : before) {
        if (set_.scene.matrix(id) != matrix) verdict_.fault = "cancel did not restore everything";
      }
    }
    if (verdict_.fault.empty() && random_.chance(0.1) && replay(drag.recording()).first_difference)
      verdict_.fault = "the replay differs";
    if (!verdict_.fault.empty()) verdict_.recording = drag.recording();
    return verdict_;
  }

 private:
  void chooseObjects() {
    std::vector<ObjectId> rest = set_.props();
    const auto take = [&] {
      std::swap(rest[random_.below(static_cast<int>(rest.size()))], rest.back());
      const ObjectId id = rest.back();
      rest.pop_back();
      held_.push_back(id);
      return id;
    };
    ids_ = {take()};
    if (random_.chance(0.15)) ids_.push_back(take());
    if (random_.chance(0.05)) options_.ignore = {take()};
    if (!random_.chance(0.25)) return;
    if (rest.size() >= 2 && random_.chance(0.3)) options_.push_groups = {{take(), take()}};
    while (!rest.empty() && random_.chance(0.85)) options_.push.push_back(take());
  }

  void chooseOptions() {
    options_.record = true;
    options_.tilt = random_.chance(0.2);
    options_.give_way = random_.chance(0.7);
    deforms_ = random_.chance(0.4);
    const MeshInstance body = set_.body(ids_[0]);
    pivot_ = body.centre() + random_.inBall(random_.chance(0.3) ? body.size() : 0);
    options_.pivot = set_.point(pivot_);
    if (random_.chance(0.05)) options_.sink = random_.uniform(0, 0.2) * body.size() * set_.unit();
    if (random_.chance(0.1)) options_.time_budget = 1e-12;  // a pause after every sweep, on any machine
    if (random_.chance(0.05)) options_.snap = {0.25 * set_.unit(), kPi / 12, 0.25};
    if (random_.chance(0.2)) {
      const Vec3 first = random_.chance(0.5) ? axes_[random_.below(3)] : random_.direction();
      axes_ = {first};
      if (random_.chance(0.6)) axes_.push_back(perpendicular(first));
      for (const Vec3 axis : axes_) options_.within.push_back(set_.offset(axis));
    } else if (random_.chance(0.05)) {
      Locks& locks = options_.locks.emplace_back();
      const int locked = random_.below(3);
      locks.translate[locked] = true;
      locks.origin = *options_.pivot;
      for (int k = 0; k < 3; ++k) locks.translate_axes[k] = set_.offset(axes_[k]);
      axes_.erase(axes_.begin() + locked);
    }
  }

  [[nodiscard]] Vec3 alongAxes(Vec3 v) const {
    Vec3 sum;
    for (const Vec3 axis : axes_) sum += axis * dot(v, axis);
    return sum;
  }

  void wander() {
    const double size = set_.body(ids_[0]).size();
    if (largest(abs(pivot_ + offset_)) > 1.5 * kRoom) offset_ = {};
    if (random_.chance(0.1)) {  // onto the kit's grid, or toward a neighbour
      const std::vector<ObjectId> props = set_.props();
      const Vec3 other = set_.body(props[random_.below(static_cast<int>(props.size()))]).centre();
      offset_ = other - pivot_ + (random_.chance(0.5) ? Vec3{} : Mat3{}.column[random_.below(3)]);
    } else {
      const double stride = random_.chance(0.05) ? 40 : size * std::pow(10, random_.uniform(-3, -0.2));
      offset_ += random_.inBall(stride) - Vec3{0, 0.1 * stride, 0};
    }
  }

  std::function<DragResult(bool)> chooseEvent(Drag& drag) {
    if (!deforms_ || random_.chance(0.5)) {
      wander();
      return [&](bool through) { return drag.move(set_.offset(offset_), through); };
    }
    if (random_.chance(0.6)) {
      if (random_.chance(0.2))
        axis_ = random_.chance(0.5) ? random_.direction() : Mat3{}.column[random_.below(3)];
      angle_ += random_.uniform(-1, 1) * (random_.chance(0.1) ? 7 : 0.2);
      return [&](bool through) { return drag.rotate(set_.offset(axis_), angle_, through); };
    }
    deformed_ = true;
    factors_ = Vec3{1, 1, 1} * random_.uniform(0.5, 2) + random_.inBall(random_.chance(0.5) ? 0.3 : 0);
    return [&](bool through) { return drag.scale(factors_, through); };
  }

  std::string playOne(Drag& drag, Judge& judge) {
    const auto event = chooseEvent(drag);
    const bool through = random_.chance(0.005);
    const bool paused = options_.time_budget > 0;
    const bool impatient = paused && random_.chance(0.3);
    const int most_calls = impatient ? 1 + random_.below(20) : kMaxSweeps / (paused ? 1 : kSweepsPerCall);
    const std::clock_t began = std::clock();
    DragResult result = event(through);
    for (int calls = 1; calls < most_calls && result.status == Status::kUnfinished; ++calls)
      result = event(through);
    const double seconds = static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC;
    verdict_.slowest_seconds = std::max(verdict_.slowest_seconds, seconds);
    ++verdict_.events;
    verdict_.blocked += static_cast<int>(result.status == Status::kBlocked);
    verdict_.pushing += static_cast<int>(!result.pushed.empty());
    if (result.status == Status::kUnfinished && !impatient) return "hung";
    if (through) {
      passed_through_ = true;
      judge.restart();
    }
    const std::string fault = judge.brokenPromise(result.pushed);
    return fault.empty() ? wrongPose(result, judge) : fault;
  }

  std::string wrongPose(const DragResult& result, Judge& judge) {
    const Affine now = set_.matrix(ids_[0]);
    const Mat3 change = now.linear * inverse(grabbed_[0].linear);
    const Vec3 moved = now.translation - change * (grabbed_[0].translation - pivot_) - pivot_;
    const double gap = 1e-4 * set_.body(ids_[0]).size();
    const double widest =
        std::max(gap, 1e-4 * sizeUnder(set_.body(ids_[0]).mesh->bounds, grabbed_[0].linear));
    widest_ = std::max({widest_, widest, 1e-4 * set_.body(ids_.back()).size()});
    if (length(moved - alongAxes(moved)) > (options_.locks.empty() ? 5 : 0.01) * widest_)
      return "left its line or plane";

    const bool snaps = options_.snap.offset > 0;
    const Vec3 pull = alongAxes(offset_ - moved);
    if (result.status == Status::kReached && !snaps) {
      Mat3 own = grabbed_[0].linear;
      for (Vec3& column : own.column) column = normalized(column);
      const Mat3 wanted = toMat3(fromTurn(axis_ * angle_)) * own * diagonal(factors_) * inverse(own);
      if (length(pull) > 0.01 * gap || largestEntry(wanted - change) > 1e-8) return "reached the wrong pose";
    }
    if (result.status != Status::kBlocked) return {};
    if (result.contacts.empty()) return "blocked with no contact";
    if (judge.isBuried(result.contacts)) return {};
    if (std::string fault = judge.stopInThinAir(); !fault.empty()) return fault;
    return snaps ? "" : judge.falseStop(pull, axes_, random_);
  }

  Set& set_;
  Random& random_;
  std::vector<ObjectId> ids_;
  std::vector<ObjectId> held_;
  std::vector<Affine> grabbed_;
  GrabOptions options_;
  std::vector<Vec3> axes_{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  Vec3 pivot_;
  double widest_ = 0;
  bool deforms_ = false;
  /// Such gestures are cancelled, so that props neither dwindle nor leave the room.
  bool deformed_ = false;
  bool passed_through_ = false;

  Vec3 offset_;
  Vec3 axis_{0, 1, 0};
  double angle_ = 0;
  Vec3 factors_{1, 1, 1};
  Verdict verdict_;
};

}  // namespace

Verdict tryGesture(Set& set, Random& random) { return Trial(set, random).run(); }

}  // namespace jostle::testing
