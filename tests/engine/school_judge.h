// Judges what every school promises, whatever its settings, by the oracle and by plain arithmetic.
#pragma once

#include <deque>

#include "school_stage.h"
#include "support/oracle.h"

namespace jostle::testing {

class SchoolJudge {
 public:
  SchoolJudge(const SchoolStage& stage, School& school)
      : stage_(stage), school_(school), width_(stage.settings.width.value_or(0.2 * stage.unit) / stage.unit) {
    for (const auto& [mesh, matrix] : stage.obstacles) fixed_.addObstacle(mesh, toMatrix(matrix));
    for (const SchoolStage::Boat& boat : stage.boats)
      boats_.emplace_back().addObstacle(boat.mesh, placedAt({}, boat.linear));
  }

  /// Judges evenly spaced frames from the start, and returns them. It stops at the first that fails.
  std::vector<SchoolFrame> judge(int samples, double step) {
    const double start = stage_.settings.start_time;
    const double end = start + (samples - 1) * step;
    misses_ = school_.misses(start - 1e3, end + step);
    std::vector<SchoolFrame> frames;
    for (int sample = 0; sample < samples; ++sample) {
      SCOPED_TRACE("sample " + std::to_string(sample));
      const double time = start + sample * step;
      frames.push_back(frameAt(time));
      if (!holds([&] { judgeFrame(frames, time, step); })) return frames;
    }
    const std::vector<Splash> splashes = school_.splashes(start, end);
    judgeSplashes(splashes, end, frames.back());
    judgeCues(splashes, end);
    return frames;
  }

  [[nodiscard]] const std::vector<Miss>& misses() const { return misses_; }

 private:
  /// Returns whether `check` added no failure.
  template <class Check>
  static bool holds(const Check& check) {
    const ::testing::TestResult& result = *::testing::UnitTest::GetInstance()->current_test_info()->result();
    const int before = result.total_part_count();
    check();
    return result.total_part_count() == before;
  }

  [[nodiscard]] SchoolFrame frameAt(double time) const { return stage_.inward(school_.at(time)); }

  void judgeFrame(const std::vector<SchoolFrame>& frames, double time, double step) {
    const SchoolFrame& frame = frames.back();
    judgeBodies(frame);
    if (!stage_.obstacles.empty()) {
      judgeSpines(fixed_, {}, frame, [](std::size_t) { return false; });
      if (frames.size() > 1) judgeSteps(frames[frames.size() - 2], frame, time - step, time);
    }
    // A fish that a boat has touched is excused from that moment, provided that the school has reported it.
    const auto reported = [&](std::size_t fish) {
      return isMissed(MissKind::kObstacle, fish, -kInfinity, time + 1e-6);
    };
    for (std::size_t k = 0; k < boats_.size(); ++k)
      judgeSpines(boats_[k], valueAt(stage_.boats[k].place, time), frame, reported);
  }

  [[nodiscard]] bool isMissed(MissKind kind, std::size_t fish, double from, double to) const {
    return std::any_of(misses_.begin(), misses_.end(), [&](const Miss& miss) {
      return miss.kind == kind && miss.fish == static_cast<std::int64_t>(fish) && miss.time >= from &&
             miss.time <= to;
    });
  }

  /// From the middle of the spine to its front.
  [[nodiscard]] Vec3 halfSpine(const SchoolFrame& frame, std::size_t k) const {
    return frame.orientations[k] * Vec3{frame.lengths[k] * (1 - width_) / 2, 0, 0};
  }

  /// The distance to a segment is convex along another, so a search by thirds finds its least.
  static double spineDistance(Vec3 apart, Vec3 u, Vec3 v) {
    const auto distance = [&](double s) {
      const Vec3 point = apart + u * s;
      return length(point - v * std::clamp(dot(point, v) / lengthSq(v), -1.0, 1.0));
    };
    double low = -1;
    double high = 1;
    while (high - low > 1e-6) {
      const double third = (high - low) / 3;
      if (distance(low + third) < distance(high - third)) {
        high -= third;
      } else {
        low += third;
      }
    }
    return distance(low);
  }

  void judgeBodies(const SchoolFrame& frame) const {
    for (std::size_t i = 0; i < frame.positions.size(); ++i) {
      const Vec3 joints = frame.joints[i][0] + frame.joints[i][3];
      ASSERT_TRUE(std::isfinite(length(frame.positions[i] + frame.velocities[i] + joints))) << "fish " << i;
      ASSERT_NEAR(length(frame.orientations[i] * Vec3{1, 0, 0}), 1, 1e-5) << "fish " << i;
      ASSERT_TRUE(frame.poses[i] >= 0 && frame.poses[i] < FishBody::kPoses) << "fish " << i;
      for (std::size_t j = 0; j < i; ++j) {
        const Vec3 apart = frame.positions[i] - frame.positions[j];
        const double reach = (frame.lengths[i] + frame.lengths[j]) / 2;
        if (lengthSq(apart) > reach * reach) continue;
        ASSERT_GT(spineDistance(apart, halfSpine(frame, i), halfSpine(frame, j)), reach * width_)
            << "fish " << i << " and " << j;
      }
    }
  }

  /// Gives the oracle segments as slivers. Each has a pair of points in `ends`.
  static void setSlivers(Oracle& oracle, const std::vector<Vec3>& ends) {
    std::vector<Vec3> points;
    std::vector<Corners> triangles;
    for (std::uint32_t k = 0; k < ends.size() / 2; ++k) {
      const Vec3 from = ends[std::size_t{2} * k];
      points.insert(points.end(), {from, ends[std::size_t{2} * k + 1], from + Vec3{1e-5, 2e-5, 3e-5}});
      triangles.push_back({3 * k, 3 * k + 1, 3 * k + 2});
    }
    oracle.setMover({points, triangles}, kIdentity);
  }

  /// Each capsule is clear of the oracle's obstacles, which stand at `place`.
  template <class Excuse>
  void judgeSpines(Oracle& oracle, Vec3 place, const SchoolFrame& frame, const Excuse& is_excused) const {
    std::map<double, std::vector<Vec3>> by_size;
    std::vector<Vec3> all;
    for (std::size_t k = 0; k < frame.positions.size(); ++k) {
      if (is_excused(k)) continue;
      const Vec3 centre = frame.positions[k] - place;
      for (std::vector<Vec3>* ends : {&all, &by_size[frame.lengths[k]]})
        ends->insert(ends->end(), {centre - halfSpine(frame, k), centre + halfSpine(frame, k)});
    }
    if (all.empty()) return;
    // One query settles it if every spine has the room that the largest fish needs.
    setSlivers(oracle, all);
    if (oracle.distance() > by_size.rbegin()->first * width_ / 2) return;
    for (const auto& [size, ends] : by_size) {
      setSlivers(oracle, ends);
      ASSERT_GT(oracle.distance(), size * width_ / 2 - 1e-4) << "near " << ends[0].x << " " << ends[0].z;
    }
  }

  /// No centre passes through an obstacle. A straight step may cut a corner that the fish went round, so one
  /// that crosses is halved until it does not.
  void judgeSteps(const SchoolFrame& from, const SchoolFrame& to, double begin, double end) {
    std::vector<Vec3> ends;
    for (std::size_t k = 0; k < to.positions.size(); ++k) {
      if (length(to.positions[k] - from.positions[k]) > 1e-3)
        ends.insert(ends.end(), {from.positions[k], to.positions[k]});
    }
    if (ends.empty()) return;
    setSlivers(fixed_, ends);
    if (!fixed_.crosses()) return;
    ASSERT_GT(end - begin, 1e-4) << "a fish crosses an obstacle at " << begin;
    const double time = (begin + end) / 2;
    const SchoolFrame middle = frameAt(time);
    if (holds([&] { judgeSteps(from, middle, begin, time); })) judgeSteps(middle, to, time, end);
  }

  /// Each fish leaves and enters by turns, on the surface, and ends on the side that its splashes say.
  void judgeSplashes(const std::vector<Splash>& splashes, double time, const SchoolFrame& last) const {
    const auto heightOver = [&](Vec3 point, double when) {
      return point.y - stage_.inward(school_.surface(std::vector{stage_.outward(point)}, when)[0]).y;
    };
    std::vector<bool> aloft(last.positions.size());
    for (const Splash& splash : splashes) {
      ASSERT_EQ(splash.entering, aloft[splash.fish]) << "fish " << splash.fish << " at " << splash.time;
      // At the edge of a surface the water steps, and a leaper may go through the face of that step.
      const Vec3 place = stage_.inward(splash.position);
      const Vec3 way = normalized(stage_.inward(splash.position + splash.velocity) - place);
      const Vec3 level = Vec3{way.x, 0, way.z} * 1e-4;
      if ((heightOver(place - level, splash.time) > 0) == (heightOver(place + level, splash.time) > 0)) {
        ASSERT_NEAR(heightOver(place, splash.time), 0, 1e-5);
      }
      aloft[splash.fish] = !splash.entering;
    }
    for (std::size_t k = 0; k < aloft.size(); ++k)
      ASSERT_EQ(heightOver(last.positions[k], time) > 0, aloft[k]) << "fish " << k;
    for (const Droplet& droplet : school_.spray(time).droplets)
      ASSERT_TRUE(std::isfinite(length(droplet.position)));
  }

  /// Each mark, cue and burst is either kept or reported.
  void judgeCues(const std::vector<Splash>& splashes, double end) const {
    const auto judgeExit = [&](int fish, double time, double spread) {
      const auto isOnTime = [&](const Splash& splash) {
        return splash.fish == fish && !splash.entering && splash.time >= time - 0.1 &&
               splash.time <= time + spread + 0.1;
      };
      if (time + spread + 0.1 >= end || std::any_of(splashes.begin(), splashes.end(), isOnTime)) return;
      EXPECT_TRUE(isMissed(MissKind::kLeap, fish, time, time))
          << "fish " << fish << " does not leap at " << time;
    };
    for (const auto& [fish, own] : stage_.overrides) {
      for (const double time : own.leaps) judgeExit(fish, time, 0);
      for (std::size_t k = 0; k < own.marks.times.size() && own.marks.times[k] < end; ++k) {
        const double time = own.marks.times[k];
        const double off = length(frameAt(time).positions[fish] - stage_.inward(own.marks.values[k]));
        EXPECT_TRUE(off < 0.1 || isMissed(MissKind::kMark, fish, time, time))
            << "fish " << fish << " is " << off << " off its mark at " << time;
      }
    }
    for (const double time : stage_.bursts.times) {
      for (int fish = 0; fish < stage_.settings.count; ++fish) {
        if (!holds([&] { judgeExit(fish, time, stage_.bursts.spread); })) return;
      }
    }
  }

  const SchoolStage& stage_;
  School& school_;
  double width_;
  Oracle fixed_;
  std::deque<Oracle> boats_;
  std::vector<Miss> misses_;
};

}  // namespace jostle::testing
